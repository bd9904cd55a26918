"""The forms that are typed like functions but have nodes of their own: derivatives, sums, integrals, eye, zeros."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Literal

from formulasheet import limits
from formulasheet.equations import tree
from formulasheet.equations.printers.text import to_text
from formulasheet.equations.switches import switches_of
from formulasheet.equations.tree import Node
from formulasheet.equations.values import constant_value
from formulasheet.errors import SheetError
from formulasheet.quantities.formatting import counted

#: The forms that bind a variable, each with examples for a remedy.
BINDERS = {
    "sum": "sum(x[i], i) or sum(1 / k^2, k, 1, n)",
    "product": "product(x[i], i) or product(k, k, 1, n)",
    "integral": "integral(f * x, x, 0, L)",
    "at": "at(diff(f, x), x, 0), or at(x^3 / 3, x, a, b) for a difference",
}
_EARLY = 16  # An endless sum always takes in more terms than this.
FORMS = (*BINDERS, "diff", "partial", "cases", "eye", "zeros")


def derivative(kind: Literal["diff", "partial"], arguments: tuple[Node, ...]) -> tree.Derivative:
    orders = range(1, limits.DERIVATIVE_ORDER + 1)
    match arguments:
        case (operand, tree.Name() | tree.BoundName() as by):
            return tree.Derivative(kind, operand, by.name, 1, isinstance(by, tree.BoundName))
        case (operand, tree.Name() | tree.BoundName() as by, tree.Number(order)) if order in orders:
            return tree.Derivative(kind, operand, by.name, int(order), isinstance(by, tree.BoundName))
    cause = f"{kind} takes an expression, a symbol and perhaps an order from 1 to {limits.DERIVATIVE_ORDER}"
    raise SheetError(cause, f"Write {kind}(x, t) or {kind}(x, t, 2)")


def holding(node: tree.Derivative, held: tuple[Node, ...], parameters: Mapping[str, tuple[str, ...]]) -> Node:
    """`partial(S, T)_p`. With k symbols held, all must be functions of the same k + 1 coordinates."""
    state = [node.variable, *(each.name for each in held if isinstance(each, tree.Name))]
    if node.kind != "partial" or node.by_bound_name or len(set(state)) != len(held) + 1:
        remedy = "Write partial(S, T)_p, or partial(U, S)_(V, N)"
        raise SheetError("only a partial derivative holds symbols fixed, and not its own variable", remedy)
    functions = [name for name in tree.names(node.operand) if name in parameters]
    coordinates = tuple(
        dict.fromkeys(each for name in (*functions, *state) for each in parameters.get(name, (name,)))
    )
    node = replace(node, held=tuple(state[1:]), coordinates=coordinates)
    if len(coordinates) != len(state) or parameters.keys() & set(coordinates):
        cause = (
            f"'{to_text(node)}' needs a state of {len(state)} coordinates, and has {', '.join(coordinates)}"
        )
        raise SheetError(
            cause, f"Choose {len(state)} plain symbols, and declare the others with of = [...] of those"
        )
    return node


def misused(form: str) -> SheetError:
    wanted = {"integral": "and two limits", "at": "and one or two values"}.get(form, "and perhaps two limits")
    return SheetError(
        f"{form} takes an expression, the name of its variable {wanted}", f"Write {BINDERS[form]}"
    )


def over_limits(form: str, body: Node, variable: str, ends: tuple[Node, ...]) -> Node:
    """A sum, a product, an integral or an evaluation bar."""
    if form == "at":
        if len(ends) not in (1, 2):
            raise misused(form)
        return tree.Evaluated(body, variable, ends)
    if len(ends) != 2 and (ends or form == "integral"):
        raise misused(form)
    if form == "integral":
        integral = tree.Integral(body, variable, ends)
        _refuse_trains_of_pulses(integral)
        if _nesting(integral) > limits.INTEGRAL_NESTING:
            cause = f"integrals are nested more than {limits.INTEGRAL_NESTING} deep"
            raise SheetError(cause, "Work out the innermost, and state it as an equation of its own")
        return integral
    if form == "product" and any(map(tree.is_infinite, ends)):
        raise SheetError("a product cannot be endless", "Write exp(sum(ln(...), k, 1, inf))")
    iterated = tree.Iterated("+" if form == "sum" else "*", body, variable, ends)
    if tree.is_endless(iterated):
        _refuse_late_switches(iterated)
    for end in ends:
        if (
            (value := constant_value(end)) is not None
            and not tree.is_infinite(end)
            and not value.is_integer()
        ):
            raise SheetError(f"the limit {to_text(end)} of a {form} is no whole number", "Use floor or ceil")
    if _fixed_terms(iterated) > limits.TERMS:
        remedy = "Use fewer, or inf for a series"
        raise SheetError(f"'{to_text(iterated)}' has more than {limits.TERMS:,} terms", remedy)
    return iterated


def filled(kind: Literal["eye", "zeros"], sizes: tuple[Node, ...]) -> tree.Filled:
    def is_size(size: Node) -> bool:
        is_whole = isinstance(size, tree.Number) and size.value in range(1, limits.MATRIX_SIDE + 1)
        return is_whole or isinstance(size, tree.Name)

    if len(sizes) > (1 if kind == "eye" else 2) or not all(map(is_size, sizes)):
        cause = (
            f"a size of {kind} is a whole number up to {limits.MATRIX_SIDE:,}, or a size of a symbol's shape"
        )
        raise SheetError(
            cause, "Write eye, eye(3) or eye(n)" if kind == "eye" else "Write zeros(3) or zeros(2, n)"
        )
    return tree.Filled(kind, sizes)


def applied(name: str, parameters: tuple[str, ...], arguments: tuple[Node, ...]) -> Node:
    if len(arguments) != len(parameters):
        cause = f"{name} is a function of {', '.join(parameters)}, and is given {counted(len(arguments), 'argument')}"
        raise SheetError(cause, f"Write {name}({', '.join(parameters)})")
    if arguments == tuple(map(tree.Name, parameters)):
        return tree.Name(name, shown_with=parameters)
    return tree.Applied(name, parameters, arguments)


def named_alone(name: str, parameters: tuple[str, ...], bound: Mapping[str, str]) -> Node:
    """A symbol without arguments. In an integral over one of its parameters, it is taken at that variable."""
    if not bound.keys() & set(parameters):
        return tree.Name(name)
    arguments = (tree.BoundName(each) if each in bound else tree.Name(each) for each in parameters)
    return tree.Applied(name, parameters, tuple(arguments), is_bare=True)


def _refuse_late_switches(series: tree.Iterated) -> None:
    """Refuse an endless sum whose terms could die away and then come back. A case for an early index is safe."""
    for node in tree.walk(series.body):
        moving: list[Node] = []
        if isinstance(node, tree.Cases):
            moving = [link.difference for link in node.links if not _names_an_early_term(link)]
        elif isinstance(node, tree.Call) and node.function in ("min", "max", "sign", "mod"):
            moving = list(node.arguments)
        if any(series.variable in tree.unbound(part) for part in moving):
            cause = f"'{to_text(node)}' switches with {series.variable}, so the endless sum could seem to settle early"
            raise SheetError(cause, "Write one sum for each case, as with 2 * k + 1 for the odd terms")


def _names_an_early_term(link: tree.Link) -> bool:
    value = constant_value(link.right)
    is_index = isinstance(link.left, tree.BoundName) and link.relation in ("=", "!=")
    return is_index and value is not None and abs(value) <= _EARLY


def _refuse_trains_of_pulses(integral: tree.Integral) -> None:
    """Refuse an integrand that switches periodically. Its pulses could all fall between the nodes of the rule."""
    for node in tree.walk(integral.body):
        for part in (part for gap in switches_of(node) for part in tree.walk(gap)):
            is_stepped = isinstance(part, tree.Call) and part.function in ("mod", "floor", "ceil", "round")
            if is_stepped and integral.variable in tree.unbound(part):
                cause = f"'{to_text(node)}' switches again and again with {integral.variable}"
                raise SheetError(
                    cause, f"Integrate over one period, with plain bounds on {integral.variable}"
                )


def _nesting(node: Node) -> int:
    inner = [_nesting(child) for child in tree.children(node)]
    if isinstance(node, tree.Integral):
        inner[0] += 1
    return max(inner, default=0)


def _fixed_terms(node: Node) -> float:
    """How many terms its sums have, as far as their limits are plain numbers."""
    inner = max(map(_fixed_terms, tree.children(node)), default=1)
    if isinstance(node, tree.Iterated) and node.limits and not tree.is_endless(node):
        low, high = map(constant_value, node.limits)
        if low is not None and high is not None:
            return inner * (high - low + 1)
    return inner
