"""What reading a table gives, and how large one may be."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from formulasheet.errors import SheetError

MAX_FILE_BYTES = 200_000_000
MAX_UNPACKED_BYTES = 200_000_000
MAX_MEMBERS = 10_000
MAX_ROWS = 5_000_000
MAX_COLUMNS = 1_000
MAX_CELLS = 25_000_000
MAX_WORKBOOK_CELLS = 5_000_000  # A workbook is held in memory whole, empty cells included.
MAX_LINE_CHARACTERS = 100_000
QUOTED_CHARACTERS = 60  # of a line or a cell, in a message

# A line number and its cells. A comment keeps its mark at the start of its first cell.
GridRow = tuple[int, list[str]]


class Grid(NamedTuple):
    """A file cut into cells, before anything is known about what they mean."""

    rows: Iterator[GridRow]
    separator: str  # "" in a workbook, " " for any run of blanks
    line_count: int = 0  # known before the rows are read, so that a refusal is quick


@dataclass(frozen=True)
class Skipped:
    """How many cells or rows were left out, and the first of them."""

    count: int
    line: int
    text: str


@dataclass(frozen=True, eq=False)
class Column:
    """One column. Its values are NaN where a cell is empty or is not a number."""

    number: int  # from 1
    header: str  # as written, with a unit from a row of units or from the cells added in brackets
    name: str  # the header without its unit; "" if there is no header
    unit: str | None  # from `x (mm)`, `x [mm]` or `x / mm`; never from `x_mm`, which may be a symbol
    values: NDArray[np.float64]
    unreadable: Skipped | None = None

    @property
    def has_numbers(self) -> bool:
        """False for a column that is empty or holds only words."""
        return not bool(np.isnan(self.values).all())


@dataclass(frozen=True, eq=False)
class Table:
    """Columns of equal length."""

    columns: tuple[Column, ...]
    lines: NDArray[np.int64]  # each row's line in the file, or its row in the worksheet
    header_line: int | None
    preamble: tuple[str, ...]  # titles, comments and settings above the data
    skipped: Skipped | None  # rows among the data that hold no number, or too many
    sha256: str
    part: str = ""  # where in its file it is, such as "worksheet 'Run 1'"; empty for a text file
    member: str = ""  # its file's name, in an archive
    others: tuple[str, ...] = ()  # worksheets that hold tables too, if none was named


def too_large(what: str, limit: int, unit: str) -> SheetError:
    """The refusal for anything past one of the limits above."""
    remedy = "Keep only the rows and columns that you need"
    return SheetError(f"{what} is past the limit of {limit:,} {unit}", remedy)
