"""What a worked example returns, as plain data that a page can show: numbers, worked steps and budgets."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from formulasheet.calculate.result import Result
from formulasheet.equations import tree
from formulasheet.errors import SheetError, suggest
from formulasheet.publish.figures.drawing import Plot
from formulasheet.publish.lessons.steps import answer_latex, step_lines, to_shown_digits
from formulasheet.quantities.formatting import (
    FLOAT_DIGITS,
    TEXT,
    Notation,
    Rounded,
    parts_of,
    to_digits,
    to_uncertainty,
)
from formulasheet.quantities.reading import parse_quantity, read_measurement
from formulasheet.quantities.unit import Unit, declared_unit, parse_unit, require_convertible
from formulasheet.records.formula import Formula
from formulasheet.records.meaning import read_expression
from formulasheet.uncertainty.distributions import Distribution, Estimate


@dataclass(frozen=True)
class Quantity:
    """`value` and `u` are in `unit`. `digits` counts those that the author typed, if it was given as text.

    For a complex one, they are the real part, and `imaginary` has the other in the same unit.
    """

    value: float
    u: float = 0.0
    unit: str = "1"
    digits: int | None = None
    imaginary: Quantity | None = None

    def to(self, unit: str) -> Quantity:
        old, new = declared_unit(self.unit), parse_unit(unit)
        require_convertible(old, new)
        factor, shift = old.conversion_to(new)
        imaginary = self.imaginary and Quantity(self.imaginary.value * factor, self.imaginary.u * factor)
        digits = None if shift else self.digits
        return Quantity(self.value * factor + shift, self.u * factor, unit, digits, imaginary)

    def written(self, notation: Notation, digits: int | None = None) -> str:
        """The quantity as text. With `digits`, it has that many significant digits, and no uncertainty."""
        unit = declared_unit(self.unit)
        if self.imaginary:
            return notation.complex_quantity(self.rounded(digits), self.imaginary.rounded(digits), unit)
        return notation.quantity(self.rounded(digits), unit)

    def rounded(self, digits: int | None = None) -> Rounded:
        if digits is None and self.u:
            return to_uncertainty(self.value, self.u)
        if wanted := digits or self.digits:
            return to_digits(self.value, wanted)
        return to_shown_digits(self.value)


@dataclass(frozen=True)
class BudgetRow:
    """One input of a budget. `contribution` is in the unit of the result."""

    latex: str
    meaning: str
    given: Quantity
    contribution: float


@dataclass(frozen=True)
class Solved:
    """A result, ready for a page to show as a value, as worked steps or as a budget.

    Only a scalar has a `quantity`. `answer` is the value in LaTeX, and the last of the `lines` stops just before
    it. Each line is in parts, between which a narrow screen may break it. A batch has no answer and no lines.
    `claims` gives, for the first line of each step, the number of its equation.
    """

    formula: str
    symbol: str
    quantity: Quantity | None
    answer: str
    lines: list[list[str]]
    claims: dict[int, int]
    budget: list[BudgetRow]
    is_correlated: bool
    warnings: tuple[str, ...]
    breaches: tuple[str, ...]


def solved(result: Result) -> Solved:
    formula, symbol = result.formula, result.formula.symbols[result.symbol]
    is_batch, is_scalar = np.ndim(result.value) > len(symbol.shape), not np.ndim(result.value)
    lines: list[list[str]] = []
    claims = {}
    for step in () if is_batch else result.steps:
        claims[len(lines)] = step.equation
        lines += step_lines(formula, step, result.relation if step.link.is_bound else step.link.relation)
        if step is not result.steps[-1]:
            lines[-1][-1] += answer_latex(formula, step.symbol, step.si, step.link)
    last_link = result.steps[-1].link if result.steps else None
    is_real = is_scalar and not np.iscomplexobj(result.value)
    return Solved(
        formula=formula.id,
        symbol=symbol.name,
        quantity=_quantity_of(result) if is_scalar else None,
        answer="" if is_batch else answer_latex(formula, symbol.name, result.si, last_link),
        lines=lines,
        claims=claims,
        budget=sorted(_rows(result), key=lambda row: -abs(row.contribution)) if is_real else [],
        is_correlated=bool(_correlated(result)),
        warnings=result.warnings,
        breaches=result.breaches,
    )


def _quantity_of(result: Result) -> Quantity:
    value, u = (complex(np.asarray(each)) for each in (result.value, result.u))
    imaginary = Quantity(parts_of(value)[1], u.imag) if np.iscomplexobj(result.value) else None
    return Quantity(parts_of(value)[0], u.real, result.unit, imaginary=imaginary)


def _rows(result: Result, factor: float = 1.0) -> Iterator[BudgetRow]:
    """The budget's rows. An input that is itself a result is replaced by its inputs, if their variances add up."""
    correlated = _correlated(result)
    for term in result.budget:
        contribution, origin = factor * float(term.contribution), term.origin
        adds_up = origin and origin.method == "first-order" and not _correlated(origin)
        if origin and origin.budget and adds_up and term.symbol not in correlated:
            yield from _rows(origin, contribution / float(origin.u))
        else:
            given = Quantity(float(term.value), float(term.u), term.unit)
            yield BudgetRow(*_named(result.formula, term.symbol), given, contribution)


def _named(formula: Formula, term: str) -> tuple[str, str]:
    """The LaTeX and the meaning of a budget's line, which is named as in 'm', 'R[2, 1]' or 're(Z)'."""
    node = read_expression(term, formula.symbols)
    return formula.latex(node), formula.symbols[tree.names(node)[0]].meaning


def _correlated(result: Result) -> set[str]:
    return {*result.linked, *(name for pair, r in result.correlations.items() if r for name in pair)}


Shown: TypeAlias = str | Quantity | Solved | Plot


@dataclass(frozen=True)
class Values:
    """The values of the example in `file`; None for `by_name` if there is no such file."""

    file: str
    by_name: Mapping[str, Shown] | None

    def text(self, name: str, unit: str | None, digits: int | None) -> str:
        value = self._named(name)
        if isinstance(value, Plot):
            raise SheetError(f"'{name}' is a plot", f"Show it with @plot({name})")
        if isinstance(value, str):
            if unit or digits:
                raise SheetError(f"'{name}' is words, not a quantity", "Leave out unit and digits")
            return value
        quantity = value if isinstance(value, Quantity) else single(value)
        return quantity.to(unit or quantity.unit).written(TEXT, digits)

    def result(self, name: str) -> Solved:
        value = self._named(name)
        if not isinstance(value, Solved):
            raise SheetError(f"'{name}' was not solved from a formula", "Return what sheet[ID].solve gives")
        return value

    def breaches(self, name: str) -> tuple[str, ...]:
        value = self._named(name)
        return value.breaches if isinstance(value, Solved) else ()

    def plot(self, name: str) -> Plot:
        value = self._named(name)
        if not isinstance(value, Plot):
            raise SheetError(f"'{name}' is no plot", "Return a formulasheet.Plot under that name")
        return value

    def _named(self, name: str) -> Shown:
        if self.by_name is None:
            raise SheetError(f"the page has no worked example to give '{name}'", f"Write one in {self.file}")
        if name not in self.by_name:
            remedy = suggest(name, self.by_name, "Add it to what example() returns")
            raise SheetError(f"{self.file} gives no value '{name}'", remedy)
        return self.by_name[name]


def read_value(returned: object) -> Shown:
    match returned:
        case Result():
            return solved(returned)
        case Plot():
            return returned
        case str():
            return returned if returned[:1].isalpha() else _from_text(returned)
        case (number, str(unit)):
            return _from_number(number, parse_unit(unit))
    return _from_number(returned, parse_unit("1"))


def single(result: Solved) -> Quantity:
    if result.quantity is None:
        raise SheetError(f"{result.symbol} is an array here", "Return one number of it, or plot it")
    return result.quantity


def _from_number(number: object, unit: Unit) -> Quantity:
    value, u = (number.value, number.u) if isinstance(number, Estimate | Distribution) else (number, 0.0)
    is_number = isinstance(value, int | float | np.number | np.ndarray) and not np.ndim(value)
    if not is_number or np.asarray(value).dtype.kind not in "iuf":
        remedy = "Return a result of solve, a number, (number, 'unit'), text such as '168 mm', or a Plot"
        raise SheetError(f"a {type(value).__name__} cannot be shown", remedy)
    quantity = Quantity(float(np.asarray(value)), float(u), unit.text)
    if not math.isfinite(quantity.value):
        raise SheetError(f"it is {quantity.value}", "Check the calculation")
    return quantity


def _from_text(text: str) -> Quantity:
    """A quantity given as text. It keeps the first unit that it names, and its digits."""
    written = parse_quantity(text)
    unit = written.unit or written.u_unit or parse_unit("1")
    si, u = read_measurement(text, unit)
    return Quantity(unit.from_si(si), u / unit.scale, unit.text, min(written.digits, FLOAT_DIGITS) or None)
