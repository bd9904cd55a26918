"""What a worksheet shows beyond its stored values. The workbook reader reports none of it."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

from formulasheet.tables.table import MAX_WORKBOOK_CELLS, too_large

#: A cell's row and column, from 0.
CellAddress = tuple[int, int]

#: Stands in a cell whose formula was saved without its result.
NOT_CALCULATED = "=(not calculated)"
#: The formats that every Excel file knows by number, as far as they show a unit.
BUILT_IN_FORMATS = {9: "0%", 10: "0.00%"}

#: In a number format: quoted or escaped text, a colour or condition, padding, or any other character.
_FORMAT_TOKEN = re.compile(r'"(?P<quoted>[^"]*)"|\\(?P<escaped>.)|\[[^\]]*\]|[_*].|(?P<code>.)')


class Suffix(NamedTuple):
    """What a format writes after a number. A true percent format also shows 0.05 as 5."""

    text: str
    is_hundredfold: bool = False


PERCENT = Suffix("%", is_hundredfold=True)


@dataclass
class Appearance:
    """One worksheet's suffixes, the text of its cells that hold no value, and the corners of its merged cells."""

    suffixes: dict[CellAddress, Suffix] = field(default_factory=dict)
    faults: dict[CellAddress, str] = field(default_factory=dict)
    merged: list[tuple[CellAddress, CellAddress]] = field(default_factory=list)
    rows: int = 0
    columns: int = 0

    def add(self, cell: CellAddress, suffix: Suffix | None = None, fault: str = "") -> None:
        """Note a cell that is not empty."""
        self.rows, self.columns = max(self.rows, cell[0] + 1), max(self.columns, cell[1] + 1)
        require_small(self.rows, self.columns)
        if fault:
            self.faults[cell] = fault
        elif suffix:
            self.suffixes[cell] = suffix


def require_small(rows: int, columns: int) -> None:
    """Refuse before the workbook reader allocates: it holds the whole rectangle up to the farthest cell."""
    if rows * columns > MAX_WORKBOOK_CELLS:
        raise too_large(f"a worksheet of {rows:,} rows by {columns:,} columns", MAX_WORKBOOK_CELLS, "cells")


def suffixes_by_style(formats: dict[int, str], used: list[int]) -> dict[int, Suffix | None]:
    """The suffix of each cell style, by the style's number. `used` has the number of each style's format."""
    return {style: suffix_of(formats.get(number, "")) for style, number in enumerate(used)}


def suffix_of(number_format: str) -> Suffix | None:
    """What an Excel format, such as `0.0%` or `0 "mm"`, shows after a positive number."""
    text, codes = "", ""
    for token in _FORMAT_TOKEN.finditer(number_format.replace("General", "0")):
        code = token["code"] or ""
        if code == ";":
            break
        codes += code
        text = "" if code and code in "0#?" else text + (token["quoted"] or token["escaped"] or code)
    if "%" in codes:
        return PERCENT
    # A comma after the digits shows thousands, and the text then names those and not the stored number.
    return Suffix(text.strip()) if text.strip() and not text.startswith(",") else None
