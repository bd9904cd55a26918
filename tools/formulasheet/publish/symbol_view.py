"""A symbol as the tables of symbols show it, on a page or in the PDF.

Its unit is the one in which its number enters the equations, which need not be the one that its record declares.
An amplitude that is declared in degrees is listed in rad, and its example as 0.08726646 (5°).
"""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
from markupsafe import Markup, escape

from formulasheet.equations.tree import Name, names
from formulasheet.publish.amounts import MOST_IN_A_LINE, typeset_amount, units_latex
from formulasheet.publish.mathml import mathml
from formulasheet.quantities.arrays import Value
from formulasheet.quantities.formatting import HTML, LATEX, UNIT_NOT_KNOWN, USUAL_DIGITS, to_at_most
from formulasheet.quantities.mixed import AnyUnit, MixedUnit, coherent_relatives, is_unknown, units_in
from formulasheet.records.formula import Formula
from formulasheet.records.meaning import units_of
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

    @cached_property
    def _is_counted(self) -> set[bool]:
        """For the equations that hold it, or for all if none does: whether they are `in_units`."""
        equations = self.formula.equations
        holding = [equation for equation in equations if self.symbol.name in names(equation)]
        return {bool(units_of(equation)) for equation in holding or equations}

    @cached_property
    def needed(self) -> AnyUnit:
        """The unit that its equations need: coherent SI, unless all of them are `in_units`."""
        return self.symbol.unit if self._is_counted == {True} else coherent_relatives(self.symbol.unit)

    @property
    def is_converted(self) -> bool:
        """Whether its number in the equations is another than in its declared unit."""
        return self.needed.is_coherent and not self.symbol.unit.is_coherent

    @property
    def is_unknown(self) -> bool:
        return is_unknown(self.symbol.unit)

    @property
    def is_mixed(self) -> bool:
        return isinstance(self.needed, MixedUnit)

    @property
    def has_grid(self) -> bool:
        """Whether it is a matrix whose entries have units of their own."""
        return self.is_mixed and len(self.symbol.shape) == 2

    @property
    def caveat(self) -> str:
        """What must follow the needed unit, where that alone would mislead."""
        declared = self.symbol.unit.pretty
        if self.is_converted and True in self._is_counted:
            return f", or {declared} where the equation says so"
        return f", not {declared}" if self.is_converted and not self.needed.pretty else ""

    @property
    def plain_unit(self) -> str:
        """The needed unit as text; empty for a pure number that needs no word."""
        if self.is_unknown:
            return UNIT_NOT_KNOWN
        return (self.needed.pretty or ("pure number" if self.caveat else "")) + self.caveat

    @property
    def unit(self) -> Markup:
        if self.has_grid:
            return mathml(units_latex(self.needed))
        if self.is_mixed:
            entries = (_unbroken(unit.pretty or "1") for unit in units_in(self.needed))
            return Markup("[{}]").format(Markup(", ").join(entries))
        return escape(self.plain_unit or "1")

    @property
    def example(self) -> Markup:
        return self._amount(self.symbol.example, USUAL_DIGITS, with_unit=False)

    def constant(self, with_unit: bool = False) -> Markup:
        return self._amount(self.symbol.value, _OF_A_CONSTANT, with_unit or self.is_converted)

    @property
    def published(self) -> Markup:
        """Where a named constant is from, and how well it is known."""
        assert self.symbol.codata is not None
        name, _, u = self.symbol.codata
        in_unit = HTML.value(u / self.needed.scale, 2, self.needed if self.is_converted else None)
        known = Markup("standard uncertainty ") + Markup(in_unit) if u else "exact"
        return Markup("CODATA: {}; {}").format(name, known)

    @property
    def range(self) -> Markup:
        """A range is the same for every entry, and for both parts of a complex number."""
        if self.symbol.range is None:
            return Markup("either sign" if self.symbol.signed else "")
        needed, declared = units_in(self.needed)[0], self.symbol.unit
        digits = USUAL_DIGITS if self.is_converted and np.any(declared.offset) else _OF_A_RANGE  # 233.15 K
        low, high = (HTML.value(needed.from_si(end), digits) for end in self.symbol.range)
        words = Markup(f"{low} to&nbsp;{high}{' in each part' if self.symbol.is_complex else ''}")
        if not self.is_converted or isinstance(declared, MixedUnit):
            return words
        return _beside(
            words, Markup(HTML.span(self.symbol.range, declared, _OF_A_RANGE).removeprefix("from "))
        )

    @property
    def unit_latex(self) -> str:
        """Its unit, after its value if it is a constant; empty for a pure number that is none."""
        si = self.symbol.value
        if si is None:
            return units_latex(self.needed)
        if self.is_unknown:
            return rf"{_latex(si, self.needed)}\text{{, {UNIT_NOT_KNOWN}}}"
        units = (self.needed, self.symbol.unit) if self.is_converted else (self.needed,)
        return " = ".join(_latex(si, unit) for unit in units)

    def _amount(self, si: Value | None, digits: int, with_unit: bool) -> Markup:
        """In the needed unit, and then in the declared one if that differs."""
        if si is None:
            return Markup()
        needed = _html(self.needed.from_si(si), digits, self.needed if with_unit else None)
        if not self.is_converted:
            return needed
        return _beside(needed, _html(self.symbol.unit.from_si(si), digits, self.symbol.unit))


def _unbroken(text: str) -> Markup:
    return Markup('<span class="fs-unbroken">{}</span>').format(text)


def _beside(needed: Markup, declared: Markup) -> Markup:
    return Markup('{} <span class="fs-declared">({})</span>').format(needed, declared)


def _html(value: Value, digits: int, unit: AnyUnit | None) -> Markup:
    if _is_small_matrix(value):
        return mathml(_as_matrix(value, digits, unit))
    return Markup(HTML.value(value, digits, unit))


def _latex(constant: Value, unit: AnyUnit) -> str:
    if _is_small_matrix(constant):
        return _as_matrix(unit.from_si(constant), _OF_A_CONSTANT, unit)
    return LATEX.si_value(constant, unit, _OF_A_CONSTANT)


def _is_small_matrix(value: Value) -> bool:
    """A larger one is written as lists, which can wrap and so leave nothing out."""
    return np.ndim(value) == 2 and max(np.shape(value)) <= MOST_IN_A_LINE


def _as_matrix(value: Value, digits: int, unit: AnyUnit | None) -> str:
    return typeset_amount(value, unit, partial(to_at_most, digits=digits)).latex


def symbol_views(formula: Formula) -> list[SymbolView]:
    return [SymbolView(formula, symbol) for symbol in formula.symbols.values()]


def unit_grids(views: Iterable[SymbolView]) -> list[list[SymbolView]]:
    """The matrices in mixed units, grouped by their grid of units. A grid is large, so each is shown once."""
    groups: dict[str, list[SymbolView]] = {}
    for view in views:
        if view.has_grid:
            groups.setdefault(view.needed.pretty, []).append(view)
    return list(groups.values())
