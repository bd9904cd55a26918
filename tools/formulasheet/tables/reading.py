"""A file to a table."""

from __future__ import annotations

import hashlib
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from pathlib import Path

import numpy as np

from formulasheet.errors import SheetError
from formulasheet.files import WESTERN, decode, read_bytes
from formulasheet.quantities.numbers import decimal_mark
from formulasheet.tables.cells import is_missing, read_cell
from formulasheet.tables.columns import ColumnReader, Tally
from formulasheet.tables.layout import HEAD_ROWS, find_layout, is_comment
from formulasheet.tables.table import MAX_CELLS, MAX_FILE_BYTES, Grid, GridRow, Table, too_large
from formulasheet.tables.text import text_grid

_BLOCK_CELLS = 40_000


def read_table(
    path: Path, *, strict: bool = False, shown_as: str | None = None, code_pages: Sequence[str] = WESTERN
) -> Table:
    """Read a text table or an xlsx workbook; the content decides which, not the name.

    Titles, comments and empty rows are passed over. Any other row or cell that is not numbers is counted in
    `skipped` or `unreadable`, or with `strict` is refused. A column that holds only words is never refused.
    """
    file = shown_as or str(path)
    try:
        grid, sha256 = _open(path, file, code_pages)
        table = _read_grid(grid, sha256, strict)
        if strict:
            _refuse_omissions(table)
    except SheetError as error:
        raise error.at(file) from None
    return table


def _open(path: Path, file: str, code_pages: Sequence[str]) -> tuple[Grid, str]:
    """The file's cells, and its hash."""
    data = read_bytes(path, file, MAX_FILE_BYTES)
    sha256 = hashlib.sha256(data).hexdigest()
    if data.startswith(b"\xd0\xcf\x11\xe0"):
        raise SheetError(
            "this is an old or a password-protected Excel file", "Save it as plain xlsx or as CSV"
        )
    if data.startswith(b"PK\x03\x04"):
        from formulasheet.tables.workbook import workbook_grid

        return workbook_grid(data), sha256
    # A logger's output may start with line noise, which is then one row that does not fit.
    return text_grid(decode(data, file, code_pages, errors="replace")), sha256


def _read_grid(grid: Grid, sha256: str, strict: bool) -> Table:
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
        marks = [reader.decimal for reader in readers if reader.decimal]
        usual = max(marks, key=marks.count, default=None)
        if usual is None and grid.separator == ";" and any("," in cell for cell in chain(*columns)):
            usual = ","
        for reader, cells in zip(readers, columns, strict=True):
            reader.blocks.append(reader.read(cells, lines, usual, strict))
        kept_lines.append(np.array(lines, np.int64))
    if not kept_lines:
        raise SheetError(
            "no row of numbers fits the header", "Give each column a name", line=layout.header_line
        )
    return Table(
        tuple(reader.column() for reader in readers),
        np.concatenate(kept_lines),
        layout.header_line,
        layout.preamble,
        left_out.skipped,
        sha256,
        grid.worksheet,
    )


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


def _refuse_omissions(table: Table) -> None:
    if table.skipped:
        raise SheetError(
            f"the row '{table.skipped.text}' does not fit the table's {len(table.columns)} columns of numbers",
            "Mend it, or start it with # to make it a comment",
            line=table.skipped.line,
        )
    for column in table.columns:
        if column.unreadable and column.has_numbers:
            raise SheetError(
                f"'{column.unreadable.text}' in column '{column.name or column.number}' is not a number"
                " in the column's unit",
                "Write a plain number, and give the unit in the header",
                line=column.unreadable.line,
            )
