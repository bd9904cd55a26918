"""A workbook's worksheets to cells: xlsx, xls, xlsb and ods."""

import io
import re
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from formulasheet.errors import SheetError
from formulasheet.tables.archive import Archive
from formulasheet.tables.table import MAX_WORKBOOK_CELLS, Grid, GridRow, too_large

_COLUMN_LETTERS = re.compile(rb"""\sr=["']([A-Za-z]+)\d""")
_ROW_NUMBER = re.compile(rb"""\sr=["'][A-Za-z]*(\d{1,12})""")


class Workbook:
    """An open workbook. `archive` is the same data, for every format but xls."""

    def __init__(self, data: bytes, archive: Archive | None) -> None:
        if archive:
            _check_size(archive)
        with _reading():
            self._book = CalamineWorkbook.from_filelike(io.BytesIO(data))

    def worksheets(self) -> list[tuple[str, bool]]:
        """Each one's name, and whether it is hidden."""
        entries = (entry for entry in self._book.sheets_metadata if entry.typ == SheetTypeEnum.WorkSheet)
        return [(entry.name, entry.visible != SheetVisibleEnum.Visible) for entry in entries]

    def grid(self, name: str) -> Grid:
        with _reading():
            return Grid(_rows(self._book.get_sheet_by_name(name)), "")


@contextmanager
def _reading() -> Iterator[None]:
    try:
        yield
    except (CalamineError, RuntimeError) as error:
        remedy = "Save it again as xlsx or CSV, without a password"
        raise SheetError(f"the workbook cannot be read ({error})", remedy) from None


def _check_size(archive: Archive) -> None:
    """Refuse before the reader allocates: it holds the whole rectangle up to the farthest cell."""
    for name in archive.names:
        rows = columns = 0
        for block in archive.blocks(name):  # Reading to the end also proves the declared size.
            if "worksheets/" not in name:
                continue
            rows = max(rows, *map(int, set(_ROW_NUMBER.findall(block))), 0)
            columns = max(columns, *map(_column_number, set(_COLUMN_LETTERS.findall(block))), 0)
            if rows * columns > MAX_WORKBOOK_CELLS:
                what = f"a worksheet of {rows:,} rows by {columns:,} columns"
                raise too_large(what, MAX_WORKBOOK_CELLS, "cells")


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * int(26**place) for place, letter in enumerate(reversed(letters[:8].upper())))


def _rows(sheet: CalamineSheet) -> Iterator[GridRow]:
    if sheet.start is None:
        return
    for number, values in enumerate(sheet.iter_rows(), 1):
        cells = [repr(value) if type(value) is float else _as_text(value) for value in values]
        if any(cells):
            yield number, cells


def _as_text(value: object) -> str:
    if isinstance(value, timedelta):
        return f"{value.total_seconds()} s"
    return value.isoformat() if isinstance(value, datetime) else " ".join(str(value).split())
