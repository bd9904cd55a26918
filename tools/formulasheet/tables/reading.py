"""A file to a table."""

from __future__ import annotations

import hashlib
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path

import numpy as np

from formulasheet.errors import SheetError
from formulasheet.tables.cells import decimal_mark, is_missing, read_number
from formulasheet.tables.columns import ColumnReader, add_skipped
from formulasheet.tables.layout import HEAD_ROWS, find_layout, is_comment
from formulasheet.tables.table import MAX_CELLS, MAX_FILE_BYTES, Grid, GridRow, Skipped, Table, too_large
from formulasheet.tables.text import text_grid

_BLOCK_CELLS = 40_000


def read_table(path: Path, *, strict: bool = False, shown_as: str | None = None) -> Table:
    """Read a text table or an xlsx workbook; the content decides which, not the name.

    Titles, comments and empty rows are passed over. Any other row or cell that is not numbers is counted in
    `skipped` or `unreadable`, or with `strict` is refused. A column that holds only words is never refused.
    """
    try:
        data = _read_bytes(path)
        table = _read_grid(_grid(data), hashlib.sha256(data).hexdigest(), strict)
        if strict:
            _refuse_omissions(table)
    except SheetError as error:
        raise error.at(shown_as or path) from None
    return table


def _read_bytes(path: Path) -> bytes:
    try:
        if path.stat().st_size <= MAX_FILE_BYTES:
            with path.open("rb") as stream:
                data = stream.read(MAX_FILE_BYTES + 1)  # A pipe does not tell its size.
            if len(data) <= MAX_FILE_BYTES:
                return data
    except OSError as error:
        raise SheetError(
            f"cannot read the file ({error.strerror})", "Check its name and permissions"
        ) from None
    raise too_large("the file", MAX_FILE_BYTES, "bytes")


def _grid(data: bytes) -> Grid:
    if data.startswith(b"\xd0\xcf\x11\xe0"):
        raise SheetError(
            "this is an old or a password-protected Excel file", "Save it as plain xlsx or as CSV"
        )
    if data.startswith(b"PK\x03\x04"):
        from formulasheet.tables.workbook import workbook_grid

        return workbook_grid(data)
    return text_grid(data)


def _read_grid(grid: Grid, sha256: str, strict: bool) -> Table:
    head = list(islice(grid.rows, HEAD_ROWS))
    layout = find_layout(head, grid.separator)
    readers = [ColumnReader(number, header) for number, header in enumerate(layout.headers, 1)]
    width = len(readers)
    if (grid.line_count - layout.start) * width > MAX_CELLS:
        raise too_large("the table", MAX_CELLS, "cells")
    rows = chain(head[layout.start :], grid.rows)
    kept_lines = []
    left_out: list[Skipped] = []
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
        left_out[0] if left_out else None,
        sha256,
        grid.worksheet,
    )


def _decimal_of(cells: tuple[str, ...], separator: str) -> str | None:
    joined = "\n".join(cells)
    # A workbook's own numbers arrive with a point, whatever the locale of any that were typed as text.
    if not separator and "," not in joined and "." in joined:
        return "."
    return decimal_mark(joined)


def _fitting(
    rows: Iterator[GridRow], width: int, separator: str, left_out: list[Skipped]
) -> Iterator[GridRow]:
    """Rows of the table's width, without comments. `left_out` receives the tally of those that do not fit."""
    for line, cells in rows:
        if len(cells) == width and cells[0][-1:].isdigit() and cells[0][0] in "-0123456789":
            yield line, cells
        elif is_comment(cells[0]) or not "".join(cells).strip():
            continue
        elif (
            any(map(read_number, cells[width:]))
            or not (any(map(read_number, cells[:width])) or all(map(is_missing, cells)))
            # Between blanks an empty cell leaves no trace, so the others may have moved.
            or (separator == " " and len(cells) < width)
        ):
            text = (separator or " ").join(cells)
            left_out[:] = [add_skipped(left_out[0] if left_out else None, line, text)]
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
