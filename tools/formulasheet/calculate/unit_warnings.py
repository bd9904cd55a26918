"""Warnings about units that convert without an error, and may yet give a wrong number."""

from collections.abc import Iterator

from formulasheet.quantities.mistakes import doubtful_names
from formulasheet.quantities.mixed import units_in
from formulasheet.records.conversions import typed_conversions
from formulasheet.records.formula import Formula
from formulasheet.records.symbols import Symbol


def conversion_warnings(formula: Formula, number: int) -> list[str]:
    """Where an equation seems to convert a unit that is converted already, as 2π does beside a symbol in rpm."""
    units = (unit for symbol in formula.symbols.values() for unit in units_in(symbol.unit))
    if all(unit.is_coherent and not unit.doubt for unit in units):
        return []
    return list(typed_conversions(formula, formula.equations[number - 1]))


def spelling_warnings(symbol: Symbol, given: object) -> Iterator[str]:
    """Where a typed value has a unit with a second meaning, such as 'ton'."""
    if isinstance(given, str):
        own = {name for unit in units_in(symbol.unit) for name, _ in unit.factors}
        yield from (f"{symbol.name}: {doubt}" for doubt in doubtful_names(given, own))
    elif isinstance(given, list | tuple):
        for entry in given:
            yield from spelling_warnings(symbol, entry)
