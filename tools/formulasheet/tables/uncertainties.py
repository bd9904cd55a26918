"""The uncertainties in a measurement's table: in a column `u(T)` beside `T`, or in a cell such as `0.92 ± 0.01`."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import TypeAlias

from formulasheet.errors import SheetError
from formulasheet.quantities.reading import decimal_mark, read_measurement, read_uncertainty
from formulasheet.tables.accounting import RunOfRows
from formulasheet.tables.cells import StoredNumber, UncertainNumber, is_missing
from formulasheet.tables.symbol_column import SymbolColumn
from formulasheet.tables.table import QUOTED_CHARACTERS, GridRow

NumbersByLine: TypeAlias = dict[int, dict[str, float]]

_UNCERTAIN = re.compile(r"\s*\(?\s*(?P<value>[-+−]?[.,]?\d[\d.,]*)(?:\(\d[\d.,]*\)|[^±]*?(?:±|\+/?-))")
_THOUSANDS_POINT = re.compile(r"(?<=\d)\.(?=\d{3}(?!\d))")


def uncertainty_of(name: str) -> str:
    """The name of the column that holds a symbol's uncertainty."""
    return f"u({name})"


def with_uncertain_numbers(rows: Iterable[GridRow]) -> Iterator[GridRow]:
    """The rows, in which each cell with an uncertainty passes for a plain number."""
    for line, cells in rows:
        found = zip(cells, map(_UNCERTAIN.match, cells), strict=True)
        yield line, [UncertainNumber(match["value"], cell) if match else cell for cell, match in found]


def values_and_uncertainties(
    runs: Sequence[RunOfRows], columns: Sequence[SymbolColumn], u_columns: Sequence[SymbolColumn]
) -> tuple[NumbersByLine, NumbersByLine]:
    """The values and the uncertainties of every row of data, in SI."""
    values: NumbersByLine = {line: {} for run in runs for line, _ in run.rows}
    u: NumbersByLine = {line: {} for line in values}
    for column in columns:
        for line, value in column.values().items():
            values[line][column.name] = value
        for line, value, amount in _read_uncertain_cells(column):
            values[line][column.name], u[line][column.name] = value, amount
    for column in u_columns:
        for line, name, amount in _read_uncertainty_column(column, columns, values):
            u[line][name] = amount
    return values, u


def _read_uncertain_cells(column: SymbolColumn) -> Iterator[tuple[int, float, float]]:
    """The line, the value and the uncertainty of each of the column's cells that has one."""
    typed = {line: cell.whole for line, cell in column.cells.items() if isinstance(cell, UncertainNumber)}
    unit = column.unit()
    if unit is None:
        return
    for line, text in typed.items():
        has_commas = column.decimal == "," and decimal_mark(text) != "."
        with column.guard(column.file, line):
            yield line, *read_measurement(_with_decimal_points(text) if has_commas else text, unit)


def _with_decimal_points(text: str) -> str:
    return _THOUSANDS_POINT.sub("", text).replace(",", ".")


def _read_uncertainty_column(
    column: SymbolColumn, others: Sequence[SymbolColumn], rows: NumbersByLine
) -> Iterator[tuple[int, str, float]]:
    """The line, the symbol and the uncertainty of each cell. A bare number is in the unit of the symbol's value."""
    owners = [each for each in others if uncertainty_of(each.name) == column.name]
    for line, cell in column.cells.items():
        with column.guard(column.file, line):
            owner = next((each for each in owners if line in each.cells), None)
            if owner is None or (unit := owner.unit()) is None:
                raise SheetError(f"{column.name} has no value beside it", "Give the value, or remove it")
            number = column.read(cell if isinstance(cell, StoredNumber) else cell.lstrip("± "))
            if number is None or isinstance(cell, UncertainNumber):
                cause = f"'{cell[:QUOTED_CHARACTERS]}' in the column {column.name} is no uncertainty"
                raise SheetError(cause, "Give one number")
            if isinstance(owner.cells[line], UncertainNumber):
                raise SheetError(f"{owner.name} has two uncertainties in this row", "Remove one")
            stated = "" if is_missing(column.stated or "") else column.stated
            if not (number.unit or column.stated):
                unit = owner.unit_on(line) or unit
            amount, is_share = read_uncertainty(f"{number.value!r} {number.unit or stated}", unit)
            if owner.name in rows[line]:  # Otherwise the value has a fault of its own.
                yield line, owner.name, amount * abs(rows[line][owner.name]) if is_share else amount
