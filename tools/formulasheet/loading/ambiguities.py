"""Refusing what would be worked out in another way than its author, or a reader, would take it."""

import math
from collections.abc import Iterator, Sequence

from formulasheet.equations import tree
from formulasheet.equations.functions import ALL_FUNCTIONS
from formulasheet.equations.printers.text import to_text
from formulasheet.equations.tree import Equation, Link, Node
from formulasheet.errors import SheetError
from formulasheet.quantities.mixed import is_unknown, units_in
from formulasheet.records.meaning import units_of
from formulasheet.records.symbols import Declared

_GIVING_ANGLES = {"asin", "acos", "atan", "atan2", "arg"}


def refuse_bare_numbers(equation: Equation, symbols: Declared) -> None:
    """In a condition, as a limit or as an argument, a bare number beside a symbol in degrees or °C is ambiguous."""
    for node in tree.walk(equation):
        match node:
            case tree.Cases():
                for link in node.links:
                    refuse_bare_bounds(link, symbols)
            case tree.Integral() | tree.Evaluated():
                for limit in node.limits:
                    for beside in (tree.BoundName(node.variable), *node.limits):
                        _refuse_bare_bound(beside, limit, symbols)
            case tree.Applied():
                for parameter, argument in zip(node.parameters, node.arguments, strict=True):
                    _refuse_bare_bound(tree.Name(parameter), argument, symbols)


def refuse_bare_bounds(link: Link, symbols: Declared) -> None:
    _refuse_bare_bound(link.left, link.right, symbols)
    _refuse_bare_bound(link.right, link.left, symbols)


def _refuse_bare_bound(side: Node, bound: Node, symbols: Declared) -> None:
    """`A < 10` would mean 10 rad, where the author of a symbol in degrees surely means 10°."""
    while isinstance(side, tree.Group | tree.Negative) or (
        isinstance(side, tree.Call) and side.function == "abs"
    ):
        (side,) = tree.children(side)
    number = bound.operand if isinstance(bound, tree.Negative) else bound
    if not isinstance(number, tree.Number):
        return
    for _, term in tree.terms(side):
        named = term.array if isinstance(term, tree.Entry) else term
        symbol = symbols.get(named.name) if isinstance(named, tree.Name | tree.BoundName) else None
        for unit in units_in(symbol.unit) if symbol else ():
            if number.unit:
                if unit.is_unknown and not number.unit.is_coherent:
                    cause = f"the unit of {to_text(term)} is not known, so {to_text(bound)} cannot be converted to it"
                    raise SheetError(cause, "Write a bare number, or give the symbol its unit")
            elif not unit.is_coherent and (number.value or (unit.offset and term == side)):
                cause = f"{to_text(term)} is in {unit}, so the bare {to_text(bound)} beside it is ambiguous"
                raise SheetError(cause, f"Write it with its unit, in quotes: '{to_text(bound)} {unit}'")


def refuse_unknown_time(equation: Equation, symbols: Declared) -> None:
    """`diff` uses the symbols' `rate_of` only if its variable is a time, which an unknown unit does not tell."""
    if not any(symbol and symbol.rate_of for symbol in symbols.values()):
        return
    for node in tree.walk(equation):
        if isinstance(node, tree.Derivative) and node.kind == "diff" and not node.by_bound_name:
            variable = symbols.get(node.variable)
            if variable and is_unknown(variable.unit):
                cause = (
                    f"the unit of {variable.name} is not known, so it may or may not be the time of 'rate_of'"
                )
                raise SheetError(cause, f'Give {variable.name} its unit, such as "s"')


def refuse_degrees_as_radians(equation: Equation) -> None:
    """In an equation `in_units`, the number of an angle in degrees must be converted for a sine, or from an arcsine."""
    degrees = {name for name, unit in units_of(equation).items() if unit.is_degree}
    for node in tree.walk(equation):
        if isinstance(node, tree.Call) and ALL_FUNCTIONS[node.function].takes_angle and not _converts(node):
            for name in degrees.intersection(tree.names(node)):
                cause = f"{name} is counted in degrees, and {node.function} takes radians"
                raise SheetError(cause, f"Write {name} * pi / 180 there, or leave in_units out")
    for name in degrees.intersection(equation.lone_names):
        for side in equation.sides:
            if (giving := tree.functions_in(side) & _GIVING_ANGLES) and not _converts(side):
                cause = f"{name} is counted in degrees, and {min(giving)} gives radians"
                raise SheetError(cause, "Multiply it by 180 / pi, or leave in_units out")


def _converts(root: Node) -> bool:
    numbers = (node.value for node in tree.walk(root) if isinstance(node, tree.Number))
    factors = (180 / math.pi, math.pi / 180)
    return tree.PI in tree.walk(root) or any(
        math.isclose(n, f, rel_tol=0.01) for n in numbers for f in factors
    )


def refuse_held_fixed(equation: Equation, equations: Sequence[Equation], symbols: Declared) -> None:
    """Inside a sum, an integral or a function, a plain symbol is held fixed. So the record must not let it vary."""
    for variable, body, place in _scopes(equation, equations):
        plain = [node.name for node in tree.walk(body) if isinstance(node, tree.Name)]
        changing, tied = _moving_with(variable, equations, symbols)
        for name in plain:
            symbol = symbols.get(name)
            if name == variable or not symbol or symbol.value is not None or variable in symbol.of:
                continue
            remedy = f'with of = ["{variable}"]'
            if name in changing:
                cause = f"{name} changes with {variable}, but would be held fixed in '{to_text(place)}'"
                raise SheetError(cause, f"Declare it {remedy}")
            if name in tied:
                cause = (
                    f"{to_text(tied[name])} ties {name} to {variable}, but '{to_text(place)}' holds it fixed"
                )
                raise SheetError(cause, f"Declare each symbol that changes with {variable} {remedy}")


def _scopes(equation: Equation, equations: Sequence[Equation]) -> Iterator[tuple[str, Node, Node]]:
    """Each variable that is taken away from its value, with the tree in which it is, and the part that does so."""
    for node in tree.walk(equation):
        if isinstance(node, tree.Binder):
            yield node.variable, node.body, node
        elif isinstance(node, tree.Applied):
            for parameter, argument in zip(node.parameters, node.arguments, strict=True):
                if argument != tree.Name(parameter):
                    definitions = filter(None, (each.definition for each in equations))
                    yield from ((parameter, side, node) for name, side in definitions if name == node.name)


def _moving_with(
    variable: str, equations: Sequence[Equation], symbols: Declared
) -> tuple[set[str], dict[str, Equation]]:
    """The symbols that are defined through the variable; and those of which one must follow it, with the reason."""
    changing = {variable, *(name for name, each in symbols.items() if each and variable in each.of)}
    for _ in equations:
        for name, side in filter(None, (each.definition for each in equations)):
            if changing.intersection(tree.names(side)):
                changing.add(name)
    tied: dict[str, Equation] = {}
    for each in equations:
        is_plain = not each.is_bound and not any(isinstance(node, tree.Binder) for node in tree.walk(each))
        if is_plain and changing.intersection(tree.names(each)) == {variable}:
            tied |= dict.fromkeys(tree.names(each), each)
    return changing, tied
