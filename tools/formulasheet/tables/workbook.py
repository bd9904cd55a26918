"""An xlsx workbook to cells."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from datetime import datetime, timedelta
from itertools import islice

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from formulasheet.errors import SheetError
from formulasheet.tables.cells import read_cell
from formulasheet.tables.layout import HEAD_ROWS
from formulasheet.tables.table import MAX_UNPACKED_BYTES, MAX_WORKBOOK_CELLS, Grid, GridRow, too_large

_COLUMN_LETTERS = re.compile(rb"""\sr=["']([A-Za-z]+)\d""")
_ROW_NUMBER = re.compile(rb"""\sr=["'][A-Za-z]*(\d{1,12})""")


def workbook_grid(data: bytes) -> Grid:
    """The first visible worksheet with a long table, or else the one with most rows of numbers."""
    try:
        _check_size(data)
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(data))
        best, most = None, -1
        for entry in workbook.sheets_metadata:
            if entry.typ != SheetTypeEnum.WorkSheet or entry.visible != SheetVisibleEnum.Visible:
                continue
            sheet = workbook.get_sheet_by_name(entry.name)
            count = sum(any(map(read_cell, cells)) for _, cells in islice(_rows(sheet), HEAD_ROWS))
            if count > most:
                best, most = sheet, count
            if count > HEAD_ROWS // 2:
                break
    except (CalamineError, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise SheetError(f"the workbook cannot be read ({error})", "Save it again as xlsx or CSV") from None
    return Grid(iter(()), "") if best is None else Grid(_rows(best), "", best.name)


def _check_size(data: bytes) -> None:
    """Refuse before the reader allocates: it holds the whole rectangle up to the farthest cell."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        members = archive.infolist()
        if sum(member.file_size for member in members) > MAX_UNPACKED_BYTES:
            raise too_large("the unpacked workbook", MAX_UNPACKED_BYTES, "bytes")
        if "xl/workbook.xml" not in archive.namelist():
            remedy = "Unpack it and name the table, or save it as xlsx or CSV"
            raise SheetError("this archive is not an xlsx workbook", remedy)
        for member in members:
            rows = columns = 0
            with archive.open(member) as stream:  # Reading to the end also proves the declared size.
                while block := stream.read(1 << 22):
                    if "worksheets/" not in member.filename:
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
