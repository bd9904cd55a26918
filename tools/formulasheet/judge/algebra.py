"""Exact arithmetic for proofs: SymPy symbols with what their ranges say, and telling two sides apart."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import sympy
from sympy.core.evalf import PrecisionExhausted

from formulasheet.equations.printers.symbolic import to_sympy
from formulasheet.equations.tree import Equation, Node, Number, has_derivative, names
from formulasheet.judge.probes import Probes
from formulasheet.records.formula import Formula, Symbol

#: What is known, as a function from a side to what it becomes. Premises with several roots give several.
Reduction = Callable[[Any], Any]


def unknown_for(symbol: Symbol) -> Any:
    """A symbol is positive unless its range or its example says otherwise."""
    if symbol.value is not None:
        return sympy.Rational(repr(symbol.value))
    low, high = symbol.range or (symbol.example if isinstance(symbol.example, float) else 1, math.inf)
    sign = "negative" if high <= 0 else "positive" if low > 0 or (symbol.range and low == 0) else "real"
    return sympy.Symbol(symbol.name, **{sign: True})


def exact(node: Node, symbols: Mapping[str, Any]) -> Any:
    if isinstance(node, Number):
        if math.isinf(node.value):
            return math.copysign(1, node.value) * sympy.oo
        degrees = round(math.degrees(node.value), 6)  # "90 deg" arrives as a float, and means π/2.
        if degrees and math.isclose(math.radians(degrees), node.value, rel_tol=1e-15) and degrees % 0.5 == 0:
            return sympy.pi * sympy.Rational(repr(degrees)) / 180
    return to_sympy(node, symbols)


def within_ranges(side: Any, formula: Formula) -> Any:
    """asin(sin(x)) is x where the range of x says so. SymPy's assumptions cannot hold a range."""
    quarter = math.pi / 2
    principal = {
        (sympy.asin, sympy.sin): -quarter,
        (sympy.atan, sympy.tan): -quarter,
        (sympy.acos, sympy.cos): 0,
    }
    for angle in side.free_symbols:
        span = formula.symbols[angle.name].range if angle.name in formula.symbols else None
        for (inverse, function), low in principal.items():
            if span and low <= span[0] and span[1] <= low + math.pi:
                side = side.subs(inverse(function(angle)), angle)
    return side


def is_identically_zero(expression: Any) -> bool:
    return bool(expression == 0 or sympy.simplify(expression) == 0)


def witnesses_for(sides: Sequence[Any], probes: Probes, count: int = 4) -> list[dict[Any, Any]]:
    """A few exact points within the ranges. A symbol that the formula lacks takes arbitrary values."""
    free = sorted(set().union(*(side.free_symbols for side in sides)), key=str)
    values = probes.batch.values
    return [
        {
            symbol: sympy.Rational(
                f"{values[symbol.name][index]:.6g}" if symbol.name in values else f"1.{index}{place}7"
            )
            for place, symbol in enumerate(free)
        }
        for index in range(count)
    ]


def differ(left: Any, right: Any, at: Mapping[Any, Any]) -> bool:
    """Whether the sides surely differ there. SymPy raises its precision until it can tell, or gives up."""
    try:
        difference = (left - right).evalf(15, subs=dict(at), strict=True)
    except (PrecisionExhausted, ZeroDivisionError):
        return False
    return bool(difference.is_number and difference != 0)


def is_scalar(formula: Formula, equation: Equation) -> bool:
    return not has_derivative(equation) and formula.shapes.keys().isdisjoint(names(equation))
