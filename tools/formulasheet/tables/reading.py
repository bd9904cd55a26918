"""A file to a table. Cells become numbers a block of rows at a time, so that a long log is never held as cells."""

from __future__ import annotations

import hashlib
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, islice
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from formulasheet.errors import SheetError, located
from formulasheet.files import WESTERN, read_bytes
from formulasheet.quantities.reading import decimal_mark
from formulasheet.tables.cells import is_clock_format, is_missing, read_cell
from formulasheet.tables.decimals import refuse_ambiguous, usual_mark
from formulasheet.tables.layout import HEAD_ROWS, find_layout, is_comment, split_header
from formulasheet.tables.parts import PartChoice, file_parts, likeliest_part, named_part
from formulasheet.tables.table import (
    MAX_CELLS,
    MAX_FILE_BYTES,
    QUOTED_CHARACTERS,
    Column,
    Grid,
    GridRow,
    Skipped,
    Table,
    too_large,
)

_BLOCK_CELLS = 40_000


def read_table(
    path: Path,
    *,
    shown_as: str | None = None,
    code_pages: Sequence[str] = WESTERN,
    choice: PartChoice | None = None,
) -> Table:
    """Read a log: a text table, or one table of a workbook or a zip archive.

    Titles, comments and empty rows are passed over. Any other row or cell that is not numbers is counted in
    `skipped` or `unreadable`.
    """
    file = shown_as or str(path)
    with located(file):
        data = read_bytes(path, file, MAX_FILE_BYTES)
        sha256 = hashlib.sha256(data).hexdigest()
        parts, choice = file_parts(data, file, code_pages), choice or PartChoice()
        if choice.name is None:
            part, others = likeliest_part(parts, choice.option)
        else:
            part, others = named_part(parts, choice), []
        grid, label, member = part.stored(), part.label, "" if part.is_worksheet else part.name
        del data, parts, part  # A long log is not held twice.
        return replace(_read_grid(grid, sha256), part=label, member=member, others=tuple(others))


def _read_grid(grid: Grid, sha256: str) -> Table:
    head = list(islice(grid.rows, HEAD_ROWS))
    layout = find_layout(head, grid.separator)
    readers = [ColumnReader(number, header) for number, header in enumerate(layout.headers, 1)]
    width = len(readers)
    if (grid.line_count - layout.start) * width > MAX_CELLS:
        raise too_large("the table", MAX_CELLS, "cells")
    rows = chain(head[layout.start :], grid.rows)
    kept_lines = []
    left_out = Tally()
    fitting = _fitting(rows, width, grid.separator, left_out)
    while block := list(islice(fitting, max(HEAD_ROWS, _BLOCK_CELLS // width))):
        lines = [line for line, _ in block]
        columns = list(zip(*(cells for _, cells in block), strict=True))
        for reader, cells in zip(readers, columns, strict=True):
            reader.decimal = reader.decimal or _decimal_of(cells, grid.separator)
        usual = usual_mark((reader.decimal for reader in readers), columns, grid.separator)
        for reader, cells in zip(readers, columns, strict=True):
            reader.blocks.append(reader.read(cells, lines, usual))
        kept_lines.append(np.array(lines, np.int64))
    if not kept_lines:
        remedy = "Give each column a name"
        raise SheetError("no row of numbers fits the header", remedy, line=layout.header_line)
    read, all_lines = tuple(reader.column() for reader in readers), np.concatenate(kept_lines)
    return Table(read, all_lines, layout.header_line, layout.preamble, left_out.skipped, sha256)


def _decimal_of(cells: tuple[str, ...], separator: str) -> str | None:
    joined = "\n".join(cells)
    # A workbook's own numbers arrive with a point, whatever the locale of any that were typed as text.
    if not separator and "," not in joined and "." in joined:
        return "."
    return decimal_mark(joined)


def _fitting(rows: Iterator[GridRow], width: int, separator: str, left_out: Tally) -> Iterator[GridRow]:
    """Rows of the table's width, without comments. Those that do not fit are counted in `left_out`."""
    for line, cells in rows:
        if len(cells) == width and cells[0][-1:].isdigit() and cells[0][0] in "-0123456789":  # The usual row.
            yield line, cells
        elif is_comment(cells[0]) or not "".join(cells).strip():
            continue
        elif (
            any(map(read_cell, cells[width:]))
            or not (any(map(read_cell, cells[:width])) or all(map(is_missing, cells)))
            # Between blanks an empty cell leaves no trace, so the others may have moved.
            or (separator == " " and len(cells) < width)
        ):
            left_out.add(line, (separator or " ").join(cells))
        else:
            yield line, (cells + [""] * width)[:width]


@dataclass
class Tally:
    """Counts what is left out, and keeps the first."""

    skipped: Skipped | None = None

    def add(self, line: int, text: str) -> None:
        first = self.skipped or Skipped(0, line, text.strip()[:QUOTED_CHARACTERS])
        self.skipped = replace(first, count=first.count + 1)


@dataclass
class ColumnReader:
    """Gathers one column, and what its cells have shown of their decimal mark and unit."""

    number: int
    header: str
    decimal: str | None = None
    cell_unit: str | None = None  # "" if the numbers are bare; None until a number was read
    unreadable: Tally = field(default_factory=Tally)
    blocks: list[NDArray[np.float64]] = field(default_factory=list)

    def read(
        self, cells: Sequence[str], lines: Sequence[int], table_decimal: str | None
    ) -> NDArray[np.float64]:
        """The next block's values. `table_decimal` is the mark that the other columns use."""
        joined = "\n".join(cells)
        decimal = self.decimal or table_decimal
        if self.decimal is None:
            refuse_ambiguous(cells, lines, table_decimal)
        # NumPy reads a block of plain numbers at once. It would take '1_000' for a number too.
        thousands = "." if decimal == "," else ","
        if "_" not in joined and thousands not in joined and not self.cell_unit:
            try:
                values = np.array(joined.replace(",", ".").split("\n") if "," in joined else cells, float)
            except ValueError:
                pass
            else:
                if not np.isinf(values).any():
                    self.cell_unit = ""
                    return values
        return self._read_each(cells, lines, decimal or ".")

    def column(self) -> Column:
        name, unit = split_header(self.header)
        header = self.header
        if self.cell_unit == "s" and is_clock_format(unit):
            unit = "s"
        elif self.cell_unit and unit is None:
            header, unit = f"{header} ({self.cell_unit})".strip(), self.cell_unit
        values = np.concatenate(self.blocks)
        self.blocks.clear()
        return Column(self.number, header, name, unit, values, self.unreadable.skipped)

    def _read_each(self, cells: Sequence[str], lines: Sequence[int], decimal: str) -> NDArray[np.float64]:
        known = {cell: read_cell(cell, decimal) for cell in set(cells)}
        stated = split_header(self.header)[1]
        stated = None if is_clock_format(stated) else stated
        if self.cell_unit is None:
            units = Counter(number.unit for cell in cells if (number := known[cell]))
            self.cell_unit = units.most_common(1)[0][0] if units else None
            if stated and self.cell_unit and self.cell_unit != stated:
                cause = f"column '{self.header}' holds values in {self.cell_unit}"
                raise SheetError(cause, "Give the unit in the header only", line=lines[0])
        allowed = {self.cell_unit, stated, ""}  # A bare number is taken to be in the column's unit.
        values = [np.nan] * len(cells)
        for index, cell in enumerate(cells):
            number = known[cell]
            if number and number.unit in allowed:
                values[index] = number.value
            elif not is_missing(cell):
                self.unreadable.add(lines[index], cell)
        return np.array(values)
