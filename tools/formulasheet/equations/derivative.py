"""The one differentiator. It takes a tree and gives a tree, so every evaluator and printer can use its results."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import assert_never

from formulasheet import limits
from formulasheet.equations import tree
from formulasheet.equations.functions import ALL_FUNCTIONS
from formulasheet.equations.parser import apply_rule
from formulasheet.equations.shapes import Shape, shape_of
from formulasheet.equations.switches import STEPPED, switches_of
from formulasheet.equations.tree import Node, Operator
from formulasheet.errors import SheetError

ZERO, ONE = tree.number(0), tree.number(1)
_SIGNS: tuple[Operator, Operator] = ("+", "-")

#: Like the `slopes` of a function: how much x ∘ y moves when x moves by dx, and when y moves by dy.
_OPERATOR_SLOPES: dict[Operator, tuple[str, str]] = {
    "+": ("dx", "dy"),
    "-": ("dx", "-dy"),
    "*": ("dx * y", "x * dy"),
    "@": ("dx @ y", "x @ dy"),
    "/": ("dx / y", "-(x / y) * (dy / y)"),
    # 1 - abs(sign(x)) is 1 at x = 0 and 0 elsewhere. It avoids ln(0), so that 0^y has the slope 0 in y.
    "^": ("y * x^(y - 1) * dx", "x^y * ln(x + (1 - abs(sign(x)))) * dy"),
}


class CannotVary(SheetError):
    """A partial derivative is undefined, since what it holds fixed pins its variable too."""


def derivative(node: Node, rates: Mapping[str, Node]) -> Node | None:
    """How fast the node moves while each symbol in `rates` moves at its rate; None if it does not move.

    With {"a": ONE} this is the partial derivative by a. With each symbol's velocity it is the total one in time.
    """
    match node:
        case tree.Name():
            return rates.get(node.name)
        case tree.Number() | tree.Constant() | tree.BoundName() | tree.Length() | tree.Filled():
            return None
        case tree.Group():
            return derivative(node.inner, rates)
        case tree.Negative():
            return _chain_rule(["-dx"], [node.operand], rates)
        case tree.Binary():
            return _chain_rule(_OPERATOR_SLOPES[node.operator], [node.left, node.right], rates)
        case tree.Call():
            return _chain_rule(ALL_FUNCTIONS[node.function].slopes, node.arguments, rates)
        case tree.Array():
            return _array([derivative(entry, rates) for entry in node.entries])
        case tree.Entry():
            return _entry(derivative(node.array, rates), node.index)
        case tree.Block():
            moves = [derivative(block, rates) for block in tree.children(node)]
            return tree.with_children(node, _or_zero(moves, tree.children(node))) if any(moves) else None
        case tree.Cases():
            moves = [derivative(value, rates) for value in node.values]
            return replace(node, values=_or_zero(moves, node.values)) if any(moves) else None
        case tree.Iterated():
            return _of_iterated(node, rates)
        case tree.Integral():
            return _of_integral(node, rates)
        case tree.Evaluated():
            return derivative(tree.put_in(node), rates)
        case tree.Rescaled():
            scale = node.unit.scale if node.to_si else 1 / node.unit.scale
            moved = derivative(node.operand, rates)
            return moved and _simplified(tree.Binary("*", tree.number(scale), moved))
        case tree.Derivative() | tree.Applied():
            # They depend on the evidence, so `worked_out` must come first.
            raise tree.unsupported("the differentiator", node)
    assert_never(node)


def _or_zero(moves: Sequence[Node | None], parts: Sequence[Node]) -> tuple[Node, ...]:
    """The slopes, with zeros of its own shape for each part that does not move."""
    return tuple(moved or tree.Binary("*", ZERO, part) for moved, part in zip(moves, parts, strict=True))


def _of_iterated(node: tree.Iterated, rates: Mapping[str, Node]) -> Node | None:
    """The slope of a sum or a product. Its limits are whole numbers, so they add nothing."""
    moved = derivative(node.body, rates)
    if moved is None or node.operator in ("+", "each"):
        return moved and replace(node, body=moved)
    # A product's slope is taken with no division, since a factor may be 0.
    if node.operator == "@":
        return tree.Call("corner", (replace(node, body=tree.Call("doubled", (node.body, moved))),))
    dual = tree.Array((tree.Array((node.body, moved)), tree.Array((ZERO, node.body))))
    return tree.Entry(replace(node, operator="@", body=dual), (ONE, tree.number(2)))


def _of_integral(node: tree.Integral, rates: Mapping[str, Node]) -> Node | None:
    """Leibniz's rule, where it holds."""
    if _breaks_leibniz(node, rates):
        return _by_differences(node, rates)
    inside = derivative(node.body, rates)
    terms: list[Node] = [replace(node, body=inside)] if inside else []
    for limit, is_upper in zip(node.limits, (False, True), strict=True):
        if moved := derivative(limit, rates):
            term = tree.Binary("*", tree.with_bound(node.body, node.variable, limit), moved)
            terms.append(term if is_upper else tree.Negative(term))
    return tree.sum_of(terms) if terms else None


def _breaks_leibniz(node: tree.Integral, rates: Mapping[str, Node]) -> bool:
    """Whether the integrand may jump at a place that moves, or have a pole at a limit that moves."""

    def moves(*parts: Node) -> bool:
        is_inside = any(node.variable in tree.unbound(part) for part in parts)
        return is_inside and any(name in rates for part in parts for name in tree.names(part))

    limits_move = any(name in rates for limit in node.limits for name in tree.names(limit))
    for part in tree.walk(node.body):
        match part:
            case tree.Cases() if any(map(moves, switches_of(part))):
                return True
            case tree.Call(function, arguments) if function in STEPPED and moves(*arguments):
                return True
            case tree.Binary("/", _, edge) | tree.Binary(
                "^", edge, tree.Negative() | tree.Group(tree.Negative())
            ):
                if limits_move and moves(edge) and set(tree.names(edge)) & set(_limit_names(node)):
                    return True
    return False


def _limit_names(node: tree.Integral) -> list[str]:
    return [name for limit in node.limits for name in tree.names(limit)]


def _by_differences(node: Node, rates: Mapping[str, Node]) -> Node:
    """The slope by central differences, symbol by symbol, each moved by a ten-thousandth of its size."""
    terms: list[Node] = []
    for name in (name for name in tree.names(node) if name in rates):
        step = apply_rule("1e-4 * span(x) / span(y)", {"x": tree.Name(name), "y": rates[name]})
        shift = tree.Binary("*", step, rates[name])
        above, below = (
            tree.substitute(node, {name: tree.Binary(sign, tree.Name(name), shift)}) for sign in _SIGNS
        )
        terms.append(tree.Binary("/", tree.Binary("-", above, below), tree.Binary("*", tree.number(2), step)))
    return tree.sum_of(terms)


def worked_out(
    root: Node,
    expressions: Mapping[str, Node],
    rate_names: Mapping[str, str],
    shapes: Mapping[str, tuple[int, ...]],
) -> Node:
    """The tree with each `diff` and `partial` carried out, and each function applied.

    Inside a derivative, and where it is applied, a symbol in `expressions` stands for that function of others.
    `rate_names` names each symbol's time derivative, and `shapes` has the shape of each vector and matrix.
    """
    velocities = {name: expressions.get(rate, tree.Name(rate)) for name, rate in rate_names.items()}

    def carried_out(node: Node) -> Node:
        if not isinstance(node, tree.Derivative):
            node = tree.with_children(node, [carried_out(child) for child in tree.children(node)])
            return tree.applied(node, expressions) if isinstance(node, tree.Applied) else node
        if node.by_bound_name:
            free = f"bound {node.variable}"  # No symbol's name has a space in it.
            operand = tree.with_bound(carried_out(node.operand), node.variable, tree.Name(free))
            found = carried_out(tree.Derivative("partial", operand, free, node.order))
            return tree.substitute(found, {free: tree.BoundName(node.variable)})
        if node.variable in expressions and not node.held:
            cause = f"cannot differentiate by {node.variable}, which is given as an expression"
            raise SheetError(cause, f"Give {node.variable} as a number")
        result: Node | None = tree.substitute(tree.without_groups(carried_out(node.operand)), expressions)
        if node.held:
            return of_workable_size(_with_held(node, result, expressions))
        also_moving = velocities if node.kind == "diff" else {}
        for _ in range(node.order):
            if result is not None:
                result = _by_symbol(
                    of_workable_size(result), node.variable, shapes.get(node.variable, ()), also_moving
                )
        return of_workable_size(result or _zeros(shape_of(node, shapes)))

    return carried_out(root)


def _with_held(node: tree.Derivative, operand: Node | None, expressions: Mapping[str, Node]) -> Node:
    """(∂f/∂x)ₕ is the Jacobian ∂(f, h) over the Jacobian ∂(x, h), both by the coordinates."""
    variable, *held = (expressions.get(name, tree.Name(name)) for name in (node.variable, *node.held))
    below = _jacobian([variable, *held], node.coordinates)
    if below is None:
        cause = f"{node.variable} cannot change while {', '.join(node.held)} stays fixed"
        raise CannotVary(cause, f"Return each as an expression in {', '.join(node.coordinates)}")
    for _ in range(node.order):
        above = operand and _jacobian([of_workable_size(operand), *held], node.coordinates)
        operand = above and tree.Binary("/", above, below)
    return operand or ZERO


def _jacobian(functions: Sequence[Node], coordinates: Sequence[str]) -> Node | None:
    """The determinant, expanded along its first row."""
    if not functions:
        return ONE
    total: Node | None = None
    for place, name in enumerate(coordinates):
        slope = derivative(functions[0], {name: ONE})
        minor = slope and _jacobian(functions[1:], [*coordinates[:place], *coordinates[place + 1 :]])
        if slope and minor:
            term = _simplified(tree.Binary("*", slope, minor))
            term = tree.Negative(term) if place % 2 else term
            total = tree.Binary("+", total, term) if total else term
    return total


def of_workable_size(node: Node) -> Node:
    """Give the tree back, or raise if it is too large. Derivatives and definitions can multiply a tree's size."""
    if tree.is_larger_than(node, limits.DERIVATIVE_NODES):
        cause = f"a derivative grows to more than {limits.DERIVATIVE_NODES:,} operations"
        raise SheetError(cause, "Split the equation, and name its parts")
    return node


def _by_symbol(
    node: Node, variable: str, shape: tuple[int, ...], also_moving: Mapping[str, Node]
) -> Node | None:
    """The derivative by a scalar. By a vector, it is a gradient, or a Jacobian with a column for each entry."""
    if not shape:
        return derivative(node, {**also_moving, variable: ONE})
    places = range(shape[0])
    axes = (tree.Array(tuple(ONE if place == axis else ZERO for place in places)) for axis in places)
    columns = _array([derivative(node, {variable: axis}) for axis in axes])
    return None if columns is None else tree.Call("transpose", (columns,))


def _chain_rule(slopes: Sequence[str], arguments: Sequence[Node], rates: Mapping[str, Node]) -> Node | None:
    parts = dict(zip("xy", arguments, strict=False))
    total = None
    for slope, (name, argument) in zip(slopes, parts.items(), strict=True):
        if moves := derivative(argument, rates):
            term = apply_rule(slope, {**parts, f"d{name}": moves}, _simplified)
            if not tree.is_zero(term):
                total = term if total is None else tree.Binary("+", total, term)
    return total


def _simplified(node: Node) -> Node:
    """Drop factors of 1 and work out exponents, so that repeated slopes of x² end in 0, and not in 0 · x⁻¹."""
    match node:
        case tree.Binary("-", tree.Number(first), tree.Number(second)):
            return tree.number(first - second)
        case tree.Binary("*", tree.Number(1), other) | tree.Binary("*" | "^", other, tree.Number(1)):
            return other
        case tree.Binary("^", _, tree.Number(0)):
            return ONE
    return node


def _array(entries: Sequence[Node | None]) -> Node | None:
    return tree.Array(tuple(entry or ZERO for entry in entries)) if any(entries) else None


def _entry(array: Node | None, index: tuple[Node, ...]) -> Node | None:
    while index and isinstance(array, tree.Array) and isinstance(index[0], tree.Number):
        if index[0].value not in range(1, len(array.entries) + 1):
            break
        array, index = array.entries[int(index[0].value) - 1], index[1:]
    if array is None or tree.is_zero(array):
        return None
    return tree.Entry(array, index) if index else array


def _zeros(shape: Shape) -> Node:
    return tree.Array((_zeros(shape[1:]),) * int(shape[0])) if shape else ZERO
