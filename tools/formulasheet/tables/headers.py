"""Which rows of a check's table are headers. The formula's symbols tell, so that nothing is guessed from counts."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from formulasheet.equations.symbol_names import find_name
from formulasheet.quantities.unit import Unit
from formulasheet.tables.cells import (
    StoredNumber,
    UncertainNumber,
    as_unit,
    is_bare_number,
    is_clock_format,
    is_missing,
    read_cell,
)
from formulasheet.tables.layout import is_comment, split_header, unbracket, unmarked
from formulasheet.tables.table import GridRow

#: The names that a column may have, each with its unit if it has a single one.
ColumnNames = Mapping[str, Unit | None]

HOLDS = "holds"
_UNCERTAINTY = re.compile(r"u ?\( ?(?P<symbol>\w+) ?\)(?P<rest> ?[(\[/].*|)")
_HOURS_AND_MINUTES = re.compile(r"\[?h+\]?:(?:m+|min)", re.IGNORECASE)


@dataclass(frozen=True)
class HeaderRow:
    """A row of names. `index` is its place among the table's rows, and `symbols` are by column, from 0."""

    index: int
    line: int
    cells: Sequence[str]
    symbols: Mapping[int, str]

    @cached_property
    def width(self) -> int:
        return max(column for column, cell in enumerate(self.cells) if cell) + 1

    def under_symbols(self, cells: Sequence[str]) -> list[str]:
        """A row's cells in the symbols' columns."""
        found = (cells[column] if column < len(cells) else "" for column in self.symbols)
        return [cell if isinstance(cell, StoredNumber | UncertainNumber) else cell.strip() for cell in found]

    def is_units(self, cells: Sequence[str]) -> bool:
        """Whether a row has some units under the symbols, and nothing else."""
        filled = [unbracket(cell) for cell in self.under_symbols(unmarked(cells)) if not is_missing(cell)]
        are_units = all(is_missing(cell) or as_unit(cell) or is_time_format(cell) for cell in filled)
        return are_units and bool(set(filled) - {"1"})


def is_time_format(unit: str) -> bool:
    """Whether a header says, in place of a unit, how its times are written."""
    return is_clock_format(unit) or bool(_HOURS_AND_MINUTES.fullmatch(unit))


def rows_of_names(rows: Sequence[GridRow], names: ColumnNames) -> list[HeaderRow]:
    """The rows that name a symbol and hold no number."""
    found: list[HeaderRow] = []
    for index, (line, typed) in enumerate(rows):
        if any(map(is_bare_number, typed)):
            continue
        cells = unmarked(typed)
        symbols = {column: name for column, cell in enumerate(cells) if (name := _symbol(cell, names))}
        row = HeaderRow(index, line, cells, symbols)
        if symbols and not (found and _gives_units(row, found[-1])):
            found.append(row)
    return found


def find_headers(rows: Sequence[GridRow], names: ColumnNames) -> list[HeaderRow]:
    """The header of each run of data. A title or a comment that happens to name a symbol is none."""
    named = rows_of_names(rows, names)
    plain = [row for row in named if not is_comment(rows[row.index][1][0]) or _is_label_mark(row)]
    if not any(_fits_next_numbers(row, rows) for row in plain) and _most(named) > _most(plain):
        headers = [row for row in named if len(row.symbols) == _most(named)]
    else:
        headers = [row for row in plain if len(row.symbols) == _most(plain) or _fits_next_numbers(row, rows)]
        if headers:  # An earlier run may have the same header, as a comment.
            above = (row for row in named if row.index < headers[0].index and _fits_next_numbers(row, rows))
            headers = [*(row for row in above if sorted(row.cells) == sorted(headers[0].cells)), *headers]
    ends = [*(row.index for row in headers[1:]), len(rows)]
    filled = [_most_numbers(row, rows[row.index : end]) for row, end in zip(headers, ends, strict=False)]
    # Beside a header that has whole rows, one with other names and only a stray number below it is a title.
    sure = [sorted(row.cells) for row, count in zip(headers, filled, strict=True) if count > 1]
    with_data = [
        row
        for row, count in zip(headers, filled, strict=True)
        if count and (not sure or sorted(row.cells) in sure or row.width == len(row.symbols))
    ]
    return with_data or headers[-1:]


def name_and_unit(cell: str, names: ColumnNames) -> tuple[str, str | None]:
    """A header's name and unit, as `split_header` gives them. The brackets of a known `u(T)` hold no unit."""
    found = _UNCERTAINTY.fullmatch(cell)
    if found and (name := find_name(f"u({found['symbol']})", names)):
        return name, split_header(f"u{found['rest']}")[1]
    return split_header(cell)


def _symbol(cell: str, names: ColumnNames) -> str | None:
    name = name_and_unit(cell, names)[0]
    return HOLDS if name.lower() == HOLDS else find_name(name, names)


def _gives_units(row: HeaderRow, above: HeaderRow) -> bool:
    """Whether names such as V and m are the units of the row above."""
    is_next = row.index == above.index + 1 and len(row.symbols) <= len(above.symbols)
    return is_next and row.cells != above.cells and above.is_units(row.cells)


def _is_label_mark(row: HeaderRow) -> bool:
    """Whether the first column is headed by nothing but #, as numbered rows are."""
    return not row.cells[0]


def _most(rows: Sequence[HeaderRow]) -> int:
    """The most symbols that any of these rows names."""
    return max((len(row.symbols) for row in rows), default=0)


def _fits_next_numbers(header: HeaderRow, rows: Sequence[GridRow]) -> bool:
    """Whether the next row of numbers has one under each symbol, which a title would manage only by chance."""
    if len(header.symbols) == 1 and header.width > 1:
        return False
    for index in range(header.index + 1, min(header.index + 20, len(rows))):
        if any(map(is_bare_number, cells := rows[index][1])):
            return all(map(read_cell, header.under_symbols(cells)))
    return False


def _most_numbers(header: HeaderRow, rows: Sequence[GridRow]) -> int:
    """The most numbers that any one row has under the header's symbols."""
    return max(sum(bool(read_cell(cell)) for cell in header.under_symbols(cells)) for _, cells in rows)
