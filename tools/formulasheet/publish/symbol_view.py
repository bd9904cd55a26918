"""A symbol as the tables of symbols show it, on a page or in the PDF."""

from dataclasses import dataclass
from functools import partial

import numpy as np
from markupsafe import Markup, escape

from formulasheet.equations.tree import Name
from formulasheet.publish.amounts import MOST_IN_A_LINE, typeset_amount, units_latex
from formulasheet.publish.mathml import mathml
from formulasheet.quantities.arrays import Value
from formulasheet.quantities.formatting import HTML, LATEX, USUAL_DIGITS, to_at_most
from formulasheet.quantities.mixed import AnyUnit, MixedUnit, units_in
from formulasheet.records.formula import Formula
from formulasheet.records.symbols import Symbol

_OF_A_CONSTANT = 14  # Digits.
_OF_A_RANGE = 4


@dataclass(frozen=True)
class SymbolView:
    formula: Formula
    symbol: Symbol

    @property
    def latex(self) -> str:
        """Its sign, with its parameters if it is a function."""
        return self.formula.latex(Name(self.symbol.name, shown_with=self.symbol.of))

    @property
    def kind(self) -> str:
        """Such as 'complex, 2 × 2 matrix'; empty for a real scalar."""
        shape = self.symbol.shape
        size = shape and " × ".join(map(str, shape)) + (" matrix" if len(shape) > 1 else " entries")
        return ", ".join(word for word in (self.symbol.is_complex and "complex", size) if word)

    @property
    def unit(self) -> Markup:
        unit = self.symbol.unit
        is_grid = isinstance(unit, MixedUnit) and unit.entries.ndim == 2
        return mathml(units_latex(unit)) if is_grid else escape(unit.pretty or "1")

    @property
    def example(self) -> Markup:
        return self._html(self.symbol.example, USUAL_DIGITS, None)

    def constant(self, with_unit: bool = False) -> Markup:
        return self._html(self.symbol.value, _OF_A_CONSTANT, self.symbol.unit if with_unit else None)

    @property
    def published(self) -> Markup:
        """Where a named constant is from, and how well it is known."""
        assert self.symbol.codata is not None
        name, _, u = self.symbol.codata
        known = (
            Markup("standard uncertainty ") + Markup(HTML.value(u / self.symbol.unit.scale, 2))
            if u
            else "exact"
        )
        return Markup("CODATA: {}; {}").format(name, known)

    @property
    def range(self) -> Markup:
        """A range is the same for every entry, and for both parts of a complex number."""
        if self.symbol.range is None:
            return Markup("either sign" if self.symbol.signed else "")
        unit, *others = units_in(self.symbol.unit)
        named = (
            unit if any((each.scale, each.offset) != (unit.scale, unit.offset) for each in others) else None
        )
        low, high = (HTML.value(unit.from_si(end), _OF_A_RANGE, named) for end in self.symbol.range)
        return Markup(f"{low} to&nbsp;{high}{' in each part' if self.symbol.is_complex else ''}")

    @property
    def unit_latex(self) -> str:
        """Its unit, after its value if it is a constant; empty for a pure number that is none."""
        unit, si = self.symbol.unit, self.symbol.value
        if si is None:
            return units_latex(unit)
        if _is_small_matrix(si):
            return _as_matrix(unit.from_si(si), _OF_A_CONSTANT, unit)
        return LATEX.si_value(si, unit, _OF_A_CONSTANT)

    def _html(self, si: Value | None, digits: int, shown_unit: AnyUnit | None) -> Markup:
        if si is None:
            return Markup()
        value = self.symbol.unit.from_si(si)
        if _is_small_matrix(value):
            return mathml(_as_matrix(value, digits, shown_unit))
        return Markup(HTML.value(value, digits, shown_unit))


def _is_small_matrix(value: Value) -> bool:
    """A larger one is written as lists, which can wrap and so leave nothing out."""
    return np.ndim(value) == 2 and max(np.shape(value)) <= MOST_IN_A_LINE


def _as_matrix(value: Value, digits: int, unit: AnyUnit | None) -> str:
    return typeset_amount(value, unit, partial(to_at_most, digits=digits)).latex


def symbol_views(formula: Formula) -> list[SymbolView]:
    return [SymbolView(formula, symbol) for symbol in formula.symbols.values()]
