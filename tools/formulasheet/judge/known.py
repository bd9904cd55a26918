"""What a proof may assume, and a formula's symbols and values as SymPy has them."""

from __future__ import annotations

import math
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import sympy

from formulasheet.equations.printers.symbolic import to_sympy
from formulasheet.equations.tree import Node, Number
from formulasheet.errors import Problem
from formulasheet.judge.witnesses import exactly
from formulasheet.quantities.arrays import Span
from formulasheet.records.formula import Formula
from formulasheet.records.symbols import Symbol


@dataclass(frozen=True)
class Known:
    """What a proof may assume. `symbols` has a SymPy symbol or value for each symbol of the formula.

    Only links that contain one of `names` are proved. Each of `reductions` rewrites a side by what is assumed; there
    is one for each solution of the premises. `covers` has the span of each symbol in the case. Any of the
    `objections`, which continue the check's title, withholds the mark.
    """

    symbols: Mapping[str, Any]
    names: set[str]
    reductions: Sequence[Callable[[Any], Any]]
    objections: Sequence[Problem] = ()
    covers: Mapping[str, Span] = field(default_factory=dict)


def unknowns_of(formula: Formula, freed: Collection[str] = ()) -> dict[str, Any]:
    """A SymPy symbol for each symbol. A constant is its value, unless it is `freed` or the formula defines it."""
    return {
        name: sympy.Symbol(name, real=True)
        if formula.is_definition or (name in freed and symbol.value is not None)
        else unknown_for(symbol)
        for name, symbol in formula.symbols.items()
    }


def unknown_for(symbol: Symbol) -> Any:
    """A constant's value, or a SymPy symbol. That is positive unless the record says otherwise."""
    if symbol.value is not None and not symbol.shape:
        return exactly(symbol.value, "")
    if symbol.is_complex:
        return sympy.Symbol(symbol.name, complex=True)
    if symbol.range and symbol.range[1] <= 0:
        return sympy.Symbol(symbol.name, negative=True)
    may_be_negative = symbol.signed or (isinstance(symbol.example, float) and symbol.example <= 0)
    is_positive = symbol.range[0] >= 0 if symbol.range else not may_be_negative
    return sympy.Symbol(symbol.name, positive=True) if is_positive else sympy.Symbol(symbol.name, real=True)


def exact(node: Node, symbols: Mapping[str, Any]) -> Any:
    """What a check sets a symbol to, in SymPy."""
    if isinstance(node, Number):
        if math.isinf(node.value):
            return math.copysign(1, node.value) * sympy.oo
        degrees = round(math.degrees(node.value), 6)  # "90 deg" arrives as a float, and means π/2.
        is_round = 0 < abs(degrees) < 1e6 and degrees % 0.5 == 0  # Every huge float would look round.
        if is_round and math.isclose(math.radians(degrees), node.value, rel_tol=1e-15):
            return sympy.pi * sympy.Rational(repr(degrees)) / 180
    return to_sympy(node, symbols)


def limit(side: Any, symbol: Any, target: Any, span: Span | None) -> Any:
    """The limit from inside the symbol's range, and otherwise from above."""
    from_below = span is not None and target.is_number and float(target) >= span[1]
    return sympy.limit(side, symbol, target, "-" if from_below else "+")
