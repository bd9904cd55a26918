"""What can be told of a tree without its values, so that code takes care only where it must."""

from collections.abc import Iterator, Mapping

from formulasheet.equations import tree
from formulasheet.equations.functions import ALL_FUNCTIONS
from formulasheet.equations.parser import apply_to_arguments
from formulasheet.equations.switches import switches_of
from formulasheet.equations.tree import Link, Node
from formulasheet.equations.values import constant_value

#: For each function that has steps, what is zero at them.
_AT_STEPS = {
    "floor": "sin(pi * x)",
    "ceil": "sin(pi * x)",
    "round": "cos(pi * x)",
    "mod": "sin(pi * x / y)",
    "atan2": "x",
    "arg": "im(x)",
}


def least_whole(node: Node, indices: Mapping[str, float]) -> float | None:
    """The least value of a node that is surely a whole number, which may be −∞; None for any other node.

    `indices` has the least value of each index.
    """
    parts = [least_whole(part, indices) for part in tree.children(node)]
    known = [part for part in parts if part is not None]
    match node:
        case tree.Number(value):
            return value if value.is_integer() and value < 1e15 else None
        case tree.Length():
            return 1
        case tree.BoundName(name):
            return indices.get(name)
        case _ if len(known) < len(parts):
            return None
        case tree.Rescaled() if node.unit.is_coherent:
            return known[0]
        case tree.Group() | tree.Binary("+"):
            return sum(known)
        case tree.Binary("*") if min(known) >= 0:
            return known[0] * known[1]
        case tree.Negative(tree.Number()):
            return -known[0]
        case tree.Binary("-", _, tree.Number()):
            return known[0] - known[1]
        case tree.Binary("-" | "*") | tree.Negative():
            return -float("inf")
    return None


def rounded_sides(link: Link, indices: Mapping[str, float]) -> tuple[Node, Node] | None:
    """The two values to compare with an allowance for rounding; None where a plain comparison is exact."""

    def is_exact(node: Node) -> bool:
        match node:
            case tree.Number():
                return node.unit is None or node.unit.is_coherent
            case tree.Group(inner) | tree.Negative(inner) | tree.Entry(inner) | tree.Call("abs", (inner,)):
                return is_exact(inner)
            case tree.Rescaled(inner, unit):
                return unit.is_coherent and is_exact(inner)
            case tree.Name() | tree.BoundName() | tree.Constant():
                return True
        return least_whole(node, indices) is not None

    if is_exact(link.left) and is_exact(link.right):
        return None
    match tree.ungrouped(link.left), tree.ungrouped(link.right):
        case tree.Binary("+" | "-" as sign, first, second), tree.Number(0):
            return first, second if sign == "-" else tree.negated(second)
        case tree.Number(0), tree.Binary("+" | "-" as sign, first, second):
            return second if sign == "-" else tree.negated(second), first
        case (_, tree.Number(0)) | (tree.Number(0), _):
            return None
    return link.left, link.right


def can_be_undefined(root: Node) -> bool:
    """Whether finite inputs may leave it without a value."""

    def is_partial(node: Node) -> bool:
        match node:
            case tree.Binary("/", _, divisor):
                return not constant_value(divisor)
            case tree.Binary("^", _, exponent):
                return not (constant_value(exponent) or 0.5).is_integer()
            case tree.Call(function):
                return bool(ALL_FUNCTIONS[function].edge) or function in ("factorial", "binomial", "besselj")
        return isinstance(node, tree.Cases | tree.Iterated | tree.Applied)

    return any(map(is_partial, tree.walk(root)))


def landmarks(integral: tree.Integral) -> list[Node]:
    """The parts of the integrand at whose zeros it may jump, bend or peak, such as x − μ in exp(−(x − μ)²)."""

    def inside(node: Node, is_bent: bool, is_exponent: bool) -> Iterator[Node]:
        if integral.variable not in tree.unbound(node):
            return
        yield from switches_of(node)
        if isinstance(node, tree.Call) and node.function in _AT_STEPS:
            yield apply_to_arguments(_AT_STEPS[node.function], node)
        bends = [is_bent] * len(tree.children(node))
        match node:
            case tree.Binary("+" | "-") if is_bent and not _keeps_its_sign(node):
                yield node
            case tree.Binary("^", base, _):
                bends = [True, True]
                if is_exponent:
                    yield base
            case tree.Binary("/"):
                bends[1] = True
            case tree.Call(function):
                bends = [function not in ("sin", "cos")] * len(bends)
                is_exponent = is_exponent or function == "exp"
            case tree.Applied():
                bends = [True] * len(bends)
        for part, bent in zip(tree.children(node), bends, strict=True):
            yield from inside(part, bent, is_exponent)

    around = tree.unbound(integral) | {integral.variable}
    found = dict.fromkeys(map(tree.without_groups, inside(integral.body, False, False)))
    return [
        part for part in found if integral.variable in tree.unbound(part) and tree.unbound(part) <= around
    ]


def plain_zero(part: Node, variable: str) -> Node | None:
    """Where it is zero, if that takes no division: μ for x − μ, and 0 for x / σ."""
    match part:
        case tree.BoundName():
            return tree.number(0)
        case tree.Negative(inner):
            return plain_zero(inner, variable)
        case tree.Binary("*" | "/", inner, other) if variable not in tree.unbound(other):
            return plain_zero(inner, variable)
        case tree.Binary("*", other, inner) if variable not in tree.unbound(other):
            return plain_zero(inner, variable)
        case tree.Binary("+" | "-" as sign, left, right):
            for own, other in ((left, right), (right, left)):
                if own == tree.BoundName(variable) and variable not in tree.unbound(other):
                    return other if sign == "-" else tree.negated(other)
    return None


def _keeps_its_sign(node: Node) -> bool:
    """Whether its terms cannot cancel, as in 1 + x²."""

    def is_never_negative(part: Node) -> bool:
        match part:
            case tree.Binary("^", _, tree.Number(power)):
                return power % 2 == 0
            case tree.Binary("*" | "/" | "+") | tree.Group():
                return all(map(is_never_negative, tree.children(part)))
        return isinstance(part, tree.Number) or (
            isinstance(part, tree.Call) and part.function in ("exp", "abs")
        )

    signs, terms = zip(*tree.terms(node), strict=True)
    return len(set(signs)) == 1 and all(map(is_never_negative, terms))
