"""The cells under a symbol to values in SI."""

import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from functools import cached_property

from formulasheet.errors import SheetError, located
from formulasheet.quantities.reading import decimal_mark, read_quantity
from formulasheet.quantities.unit import Unit, parse_unit, require_convertible, unit_beside
from formulasheet.tables.accounting import RunOfRows
from formulasheet.tables.appearance import NOT_CALCULATED
from formulasheet.tables.cells import (
    Cell,
    StoredNumber,
    as_unit,
    is_bare_number,
    is_missing,
    read_cell,
    whole_text,
)
from formulasheet.tables.decimals import refuse_ambiguous, usual_mark
from formulasheet.tables.headers import is_time_format
from formulasheet.tables.table import QUOTED_CHARACTERS

_TWO_PART_TIME = re.compile(r"\d+:\d\d")
_HOUR = 3600


@dataclass(frozen=True)
class SymbolColumn:
    """One symbol's filled cells under one header, by line.

    `own` is the symbol's unit, and `stated` the one that the table gives on `line`. `decimal` is the mark of the
    cells that were typed. `guard` is entered with the file and the line of each cell that is read, and may catch
    that cell's error.
    """

    name: str
    own: Unit | None
    stated: str | None
    file: str
    line: int
    cells: Mapping[int, str]
    guard: Callable[[str, int], AbstractContextManager[None]] = located
    decimal: str = "."

    def unit(self) -> Unit | None:
        """The unit of a bare number in this column."""
        if self.own is None or not self.stated or self._is_clock:
            return self.own
        with located(self.file, self.line):
            unit = unit_beside("1" if is_missing(self.stated) else self.stated, self.own)
            require_convertible(unit, self.own)
        return unit

    def unit_on(self, line: int) -> Unit | None:
        """The unit of a bare number that belongs to this line's value, such as its uncertainty."""
        cell, unit = self.cells[line], self.unit()
        number = self.read(cell)
        if unit is None or self.stated or ":" in cell or not (number and (given := as_unit(number.unit))):
            return unit
        if given.pretty != "%" or _is_same(given, unit):
            return given
        if isinstance(cell, StoredNumber):  # The % is only its format.
            return unit
        cause = f"the uncertainty of {self.name} = {cell} could be in % or a pure number"
        raise SheetError(cause, f"Give the unit in the header, as in 'u({self.name}) (1)', or in the cell")

    def doubt(self, is_worksheet: bool) -> str:
        """What was assumed, if anything. It continues a check's title."""
        if is_worksheet and not self.stated and self.own and self.own.pretty == "%" and self.cells:
            numbers = map(read_cell, self.cells.values())
            # A spreadsheet stores 5 % as 0.05, and a copy may lose the format that says so.
            if all(number and not number.unit and abs(number.value) <= 1 for number in numbers):
                cell = next(iter(self.cells.values()))
                return f"reads {self.name} = {cell} as {cell} %. Say in the header what is meant: (%) or (1)"
        time = next(filter(_TWO_PART_TIME.fullmatch, self.cells.values()), None)
        if time is None or self.stated:
            return ""
        meaning = "hours and minutes" if self._leads_with_hours else "minutes and seconds"
        return f"reads {self.name} = {time} as {meaning}. Say which in the header: (h:mm) or (m:ss)"

    def read(self, cell: str) -> Cell | None:
        return read_cell(cell, "." if isinstance(cell, StoredNumber) else self.decimal)

    def values(self) -> dict[int, float]:
        unit = self.unit()
        numbers = {}
        for line, cell in self.cells.items():
            with self.guard(self.file, line):
                numbers[line] = self._number(line, cell)
        typed = {number.unit for number in numbers.values()} - {""}
        values = {}
        for line, number in numbers.items():
            with self.guard(self.file, line):
                if unit is None:
                    values[line] = number.value
                elif number.unit:
                    values[line] = read_quantity(number.value, self._beside(self.cells[line], number, unit))
                else:
                    if typed and number.value != 0:
                        self._require_alike(self.cells[line], typed, unit)
                    values[line] = read_quantity(number.value, unit)
        return values

    @cached_property
    def _is_clock(self) -> bool:
        return is_time_format(self.stated or "")

    @cached_property
    def _leads_with_hours(self) -> bool:
        if self.stated and self._is_clock:
            return "h" in self.stated.lower()
        return (unit := self.unit()) is not None and unit.scale >= _HOUR

    def _number(self, line: int, cell: str) -> Cell:
        if _TWO_PART_TIME.fullmatch(cell) and self._leads_with_hours:
            cell += ":00"
        number = self.read(cell)
        if number and not (number.unit and (self.own is None or not as_unit(number.unit))):
            return number
        if cell == NOT_CALCULATED:
            remedy = "Open the workbook in a spreadsheet program, and save it"
            raise SheetError(f"the formula in the column {self.name} has no saved result", remedy, line=line)
        remedy = "Mend or empty it, or start the line with '# ' to make it a comment"
        if re.search(r"\d ?[ij]\)?$", cell):
            remedy = "Write complex values as rows in the record"
        raise SheetError(
            f"'{cell[:QUOTED_CHARACTERS]}' in the column {self.name} is no number", remedy, line=line
        )

    def _beside(self, cell: str, number: Cell, unit: Unit) -> Unit:
        """The unit that a cell gives for itself, unless it contradicts the header."""
        given = parse_unit(number.unit)
        require_convertible(given, unit)
        if not self.stated or self._is_clock or _is_same(given, unit) or _is_plain_number(unit):
            return given
        # A spreadsheet takes 1:30 for hours and minutes, even under a header that says (min).
        is_time = ":" in cell or (isinstance(cell, StoredNumber) and number.unit == "s")
        if is_time and (self._leads_with_hours or cell.count(":") == 1):
            return given
        cause = f"the header gives {self.name} in {self.stated}, and the cell holds '{cell}'"
        raise SheetError(cause, "Give the unit in the header or in the cells, and not in both")

    def _require_alike(self, cell: str, typed: set[str], unit: Unit) -> None:
        """Among cells with units, a bare number may be in one of those, or in the symbol's."""
        if typed == {"%"} and isinstance(cell, StoredNumber):
            is_clear = _is_plain_number(unit)  # Otherwise 0.05 may have lost its format, and so mean 5 %.
        elif self.stated:
            is_clear = not self._is_clock
        else:
            is_clear = all(_is_same(parse_unit(text), unit) for text in typed)
        if not is_clear:
            cause = f"'{cell}' in the column {self.name} has no unit, where other cells are in {min(typed)}"
            raise SheetError(cause, "Write or format all of them alike")


def table_mark(columns: Sequence[SymbolColumn], runs: Sequence[RunOfRows], separator: str) -> str | None:
    """The decimal mark for a column that proves none.

    Columns of no symbol can vouch only for the comma, as a label such as 1.2 has a point in any locale.
    """
    typed = [list(map(whole_text, cells.values())) for cells in _typed_cells(columns).values()]
    if usual := usual_mark((decimal_mark("\n".join(cells)) for cells in typed), typed, separator):
        return usual
    cells = (cell for run in runs for _, row in run.rows for cell in row if "," in cell)
    has_commas = separator != "," and any(is_bare_number(cell) and decimal_mark(cell) for cell in cells)
    return "," if has_commas else None


def with_marks(columns: Sequence[SymbolColumn], usual: str | None) -> list[SymbolColumn]:
    """Each column with its decimal mark. All of a symbol's typed cells have the same."""
    marks = {}
    for name, cells in _typed_cells(columns).items():
        marks[name] = decimal_mark("\n".join(map(whole_text, cells.values())))
        if marks[name] is None:
            refuse_ambiguous([cell.lstrip("± ") for cell in cells.values()], cells, usual)
    return [replace(column, decimal=marks[column.name] or usual or ".") for column in columns]


def _typed_cells(columns: Sequence[SymbolColumn]) -> dict[str, dict[int, str]]:
    """The cells that were typed as text, and not stored as numbers, by symbol and line."""
    typed: dict[str, dict[int, str]] = {column.name: {} for column in columns}
    for column in columns:
        typed[column.name] |= {
            line: cell for line, cell in column.cells.items() if not isinstance(cell, StoredNumber)
        }
    return typed


def _is_same(first: Unit, second: Unit) -> bool:
    return (first.exact_scale, first.exact_offset) == (second.exact_scale, second.exact_offset)


def _is_plain_number(unit: Unit) -> bool:
    return not unit.factors
