"""What stands with a formula's mark, on a page or in the PDF: how wide the test was, and what it caught."""

from collections.abc import Iterable
from typing import NamedTuple

from formulasheet.judge.results import FormulaResult, Planted
from formulasheet.quantities.formatting import TEXT
from formulasheet.records.formula import Formula
from formulasheet.records.symbols import Symbol


class Extent(NamedTuple):
    """How widely one symbol was tested, such as 'from 1° to 10° in (2), at 5° in (3)'."""

    symbol: Symbol
    words: str
    names_equations: bool


def extents(formula: Formula, result: FormulaResult) -> list[Extent]:
    """In the record's order of symbols. Equations are named only where their spans differ."""
    found = []
    for name, symbol in formula.symbols.items():
        groups: dict[str, list[str]] = {}
        for number, spans in enumerate(result.tested_by_equation, 1):
            if name in spans:
                groups.setdefault(TEXT.span(spans[name], symbol.unit), []).append(str(number))
        each = [f"{words} in ({', '.join(numbers)})" for words, numbers in groups.items()]
        if groups:
            words = ", ".join(each if len(groups) > 1 else groups)
            found.append(Extent(symbol, words + _what_varied(symbol), len(groups) > 1))
    return found


def _what_varied(symbol: Symbol) -> str:
    if symbol.is_complex:
        return " in its entries' parts" if symbol.shape else " in its two parts"
    return " in its entries" if symbol.shape else ""


def is_uncrossed_bound(formula: Formula, result: FormulaResult) -> bool:
    """Whether all that lacks a resolution is in inequalities, and no evidence says where those stop holding."""
    numbers = {part.equation for part in result.parts if part.resolution is None}
    plotted = (series for check in result.checks for series in check.series)
    crossed = {each.link.equation for each in plotted if each.compares == "rate" or not all(each.holds)}
    bounds = {number for number, equation in enumerate(formula.equations, 1) if equation.is_bound}
    return bool(numbers) and numbers <= bounds - crossed


class PlantedCounts(NamedTuple):
    """Planted errors. `caught` and `total` leave out those that the units catch."""

    caught: int
    total: int
    by_units: int
    excused: int


def planted_counts(planted: Iterable[Planted]) -> PlantedCounts:
    rows = [(p.caught - p.by_units, p.total - p.by_units, p.by_units, len(p.excused)) for p in planted]
    return PlantedCounts(*map(sum, zip((0, 0, 0, 0), *rows, strict=True)))
