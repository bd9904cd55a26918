"""Conversions of units that an author has typed into an equation. Values arrive in SI, so each would count twice."""

import math
from collections.abc import Iterator

from formulasheet.equations import tree
from formulasheet.equations.printers.text import to_text
from formulasheet.equations.tree import Equation, Node
from formulasheet.equations.values import constant_value
from formulasheet.quantities.mixed import MixedUnit, units_in
from formulasheet.records.formula import Formula
from formulasheet.records.meaning import units_of

#: For each kind of unit, by Pint's name: what an equation gets, and the numbers that would convert it.
_CONVERSIONS = {
    "degree": ("in radians", (180, 360, 180 / math.pi, math.pi / 180)),
    "percent": ("as a share of 1", (100, 0.01)),
    "permille": ("as a share of 1", (1e3, 1e-3)),
    "ppm": ("as a share of 1", (1e6, 1e-6)),
    "revolutions_per_minute": ("in rad/s", (60, 30 / math.pi, math.pi / 30, 30_000 / math.pi)),
    "minute": ("in seconds", (60, 30 / math.pi, math.pi / 30, 30_000 / math.pi)),
    "degree_Celsius": ("in kelvin", (273.15,)),
}
_TURNING = {"revolutions_per_minute", "revolutions_per_second", "turn"}
_ROUNDED_WITHIN = 3e-3  # So that 57.3 and 0.0175 count.


def typed_conversions(formula: Formula, equation: Equation) -> Iterator[str]:
    """A warning, with its remedy, for each symbol whose unit is doubtful, or seems to be converted by the equation."""
    for name in tree.names(equation):
        units = units_in(formula.symbols[name].unit) if name in formula.symbols else ()
        yield from (f"{name}: {unit.doubt}" for unit in units if unit.doubt)
    named = () if units_of(equation) else tree.names(equation)
    constants = {name: value for name in named if isinstance(value := formula.constants.get(name), float)}
    numbers = {n.text: n.value for n in tree.walk(equation) if isinstance(n, tree.Number) and not n.unit}
    numbers |= {name: value for name, value in constants.items() if formula.symbols[name].unit.text == "1"}
    for name in named:
        unit = formula.symbols[name].unit
        if unit.is_coherent or isinstance(unit, MixedUnit):
            continue
        is_turning = bool(unit.bases & _TURNING)
        kind = "revolutions_per_minute" if is_turning and "minute" in unit.bases else min(unit.bases)
        given_as, factors = _CONVERSIONS.get(kind, ("with its 2π", ()))
        suspects = dict(numbers)
        if unit.offset:  # Subtracting the ice point is how a fit in °C is written. Adding it is the mistake.
            suspects |= {other: constants[other] for other in _added_to(equation, name) if other in constants}
        typed = [
            text
            for text, value in suspects.items()
            if any(math.isclose(value, factor, rel_tol=_ROUNDED_WITHIN) for factor in factors)
        ]
        if is_turning and _is_multiplied_by_pi(equation, name):
            typed.insert(0, "2π")
        if typed:
            yield (
                f"{name} is in {unit}, and {to_text(equation)} gets it {given_as} already. "
                f"If the {typed[0]} there converts it, that is done twice: take it out"
            )


def _added_to(equation: Equation, name: str) -> Iterator[str]:
    """The other symbols that are terms of a sum with this one, and have its sign."""
    for node in tree.walk(equation):
        signs = {term.name: sign for sign, term in tree.terms(node) if isinstance(term, tree.Name)}
        yield from (other for other, sign in signs.items() if other != name and sign == signs.get(name))


def _is_multiplied_by_pi(equation: Equation, name: str) -> bool:
    """Whether π goes with the symbol, as in `P = 2 * pi * n * M`. In `T = 2 * pi / n` it rightly undoes a turn."""
    products = [term for side in equation.sides for _, term in tree.terms(side) if term != tree.Name(name)]
    if name in equation.lone_names:  # In n = v / (pi * D), it goes with what is divided by.
        products = [tree.Binary("/", tree.Name(name), product) for product in products]
    return any(
        _power_of(tree.PI, product) == _power_of(tree.Name(name), product) != 0 for product in products
    )


def _power_of(factor: Node, product: Node) -> float:
    match product:
        case tree.Binary("*" | "/" as operator, left, right):
            return _power_of(factor, left) + (1 if operator == "*" else -1) * _power_of(factor, right)
        case tree.Binary("^", base, exponent):
            return _power_of(factor, base) * (constant_value(exponent) or 0)
        case tree.Group(inner) | tree.Negative(inner):
            return _power_of(factor, inner)
    return float(product == factor)
