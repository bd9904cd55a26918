"""A workbook's worksheets to cells: xlsx, xls, xlsb and ods."""

import io
import re
import struct
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta
from decimal import Decimal
from itertools import product
from xml.etree.ElementTree import ParseError

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from formulasheet.errors import SheetError
from formulasheet.tables.appearance import PERCENT, Appearance, Suffix
from formulasheet.tables.archive import Archive
from formulasheet.tables.binary_workbooks import xls_appearances, xlsb_appearances
from formulasheet.tables.cells import StoredNumber, TidiedText, as_unit, is_bare_number
from formulasheet.tables.table import Grid, GridRow
from formulasheet.tables.xml_workbooks import ods_appearances, require_small_xlsx, xlsx_appearance

_ISO_DURATION = re.compile(r"(-?)PT(\d+)H(\d+)M([\d.]+)S")  # as ods stores a time past 24 hours
_FIRST_REAL_YEAR = 1905  # Spreadsheets count days from 1900 or 1904.
_DAMAGE = (CalamineError, RuntimeError, ParseError, struct.error, LookupError, ValueError, OverflowError)


class Workbook:
    """An open workbook. `archive` is the same data, for every format but xls."""

    def __init__(self, data: bytes, archive: Archive | None) -> None:
        self._xlsx: Archive | None = None
        self._appearances: list[Appearance] = []
        with _reading():  # Each of these also bounds the worksheets' size.
            if archive is None:
                self._appearances = xls_appearances(data)
            elif "xl/workbook.bin" in archive.names:
                self._appearances = xlsb_appearances(archive)
            elif "content.xml" in archive.names:
                self._appearances = ods_appearances(archive)
            else:
                self._xlsx = archive
                require_small_xlsx(archive)
            self._book = CalamineWorkbook.from_filelike(io.BytesIO(data))

    def worksheets(self) -> list[tuple[str, bool]]:
        """Each one's name, and whether it is hidden."""
        entries = (entry for entry in self._book.sheets_metadata if entry.typ == SheetTypeEnum.WorkSheet)
        return [(entry.name, entry.visible != SheetVisibleEnum.Visible) for entry in entries]

    def stored(self, name: str) -> Grid:
        """A worksheet's bare values. An error is an empty cell."""
        with _reading():
            return Grid(_stored_rows(self._book.get_sheet_by_name(name)), "")

    def shown(self, name: str) -> Grid:
        """A worksheet as its author sees it, with percent signs, errors and merged cells, but unrounded."""
        with _reading():
            index = self._book.sheet_names.index(name)
            appearance = xlsx_appearance(self._xlsx, index) if self._xlsx else self._appearances[index]
            values = self._book.get_sheet_by_name(name).to_python(skip_empty_area=False)
        texts = {
            (row, column): _shown_text(value, appearance.suffixes.get((row, column)))
            for row, cells in enumerate(values)
            for column, value in enumerate(cells)
            if value != ""
        } | appearance.faults
        if not texts:
            return Grid(iter(()), "")
        rows = sorted({row for row, _ in texts})
        columns = range(min(column for _, column in texts), max(column for _, column in texts) + 1)
        for (top, left), (bottom, right) in appearance.merged:
            if isinstance(number := texts.get((top, left)), StoredNumber):
                covered = product(
                    range(top, min(bottom, rows[-1]) + 1), range(left, min(right + 1, columns.stop))
                )
                texts |= dict.fromkeys(covered, number)
        return Grid(((row + 1, [texts.get((row, column), "") for column in columns]) for row in rows), "")


@contextmanager
def _reading() -> Iterator[None]:
    try:
        yield
    except SheetError:
        raise
    except BaseException as error:
        # The reader is compiled Rust. It reports some damage as a panic, whose class cannot be imported.
        if not isinstance(error, _DAMAGE) and type(error).__name__ != "PanicException":
            raise
        remedy = "Save it again as xlsx or CSV, without a password"
        raise SheetError(f"the workbook cannot be read ({error})", remedy) from None


def _stored_rows(sheet: CalamineSheet) -> Iterator[GridRow]:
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


def _shown_text(value: object, suffix: Suffix | None) -> str:
    if isinstance(value, str) and (duration := _ISO_DURATION.fullmatch(value)):
        sign, hours, minutes, seconds = duration.groups()
        return StoredNumber(f"{sign}{3600 * int(hours) + 60 * int(minutes) + Decimal(seconds)} s")
    if isinstance(value, timedelta):
        return StoredNumber(_as_text(value))
    if isinstance(value, datetime) and value.year < _FIRST_REAL_YEAR:
        return f"{value:%d %b %Y %H.%M}"  # A duration that overran its format, and no moment to count from.
    if isinstance(value, str) and suffix == PERCENT and is_bare_number(value):
        return f"{value} (text in a percent cell)"  # It shows no sign, and so may mean 0.05 or 0.05 %.
    if isinstance(value, str):
        return TidiedText(value)
    if type(value) not in (int, float):
        return _as_text(value)
    if suffix and suffix.is_hundredfold:
        return StoredNumber(f"{Decimal(repr(value)).scaleb(2) + 0} %")  # The sum writes 5E+1 as 50.
    return StoredNumber(f"{value!r} {suffix.text}" if suffix and as_unit(suffix.text) else repr(value))
