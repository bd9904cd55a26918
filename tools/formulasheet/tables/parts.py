"""The tables that one file holds: a workbook's worksheets, or an archive's files. Which of them is read."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, partial
from itertools import islice

from formulasheet.errors import SheetError, suggest
from formulasheet.files import decode
from formulasheet.quantities.formatting import first_few
from formulasheet.tables.archive import ZIP_SIGNATURE, Archive
from formulasheet.tables.cells import read_cell
from formulasheet.tables.layout import HEAD_ROWS
from formulasheet.tables.table import Grid
from formulasheet.tables.text import text_grid

_XLS_SIGNATURE = b"\xd0\xcf\x11\xe0"
_WORKBOOK_MEMBERS = {"xl/workbook.xml", "xl/workbook.bin", "content.xml"}
_TEXT_TABLE = re.compile(r"(?!(?:.*/)?\.).*\.(?:csv|tsv|txt|dat)", re.IGNORECASE)  # but no hidden file
#: Where phyphox and its like describe the device and the pauses of a run.
_METADATA = re.compile(r"(?:^|/)meta(?:data)?[/ .]|^metadata$", re.IGNORECASE)
_MOST_NAMED = 12


@dataclass(frozen=True)
class FilePart:
    """A worksheet, a file in an archive, or the whole of a text file, which has no name.

    `stored` gives its cells quickly. `shown` gives them as their author sees them, and takes a text's separator.
    """

    name: str
    stored: Callable[[], Grid]
    shown: Callable[[str | None], Grid]
    is_worksheet: bool = False
    is_hidden: bool = False

    @property
    def label(self) -> str:
        """Such as "worksheet 'Run 1'"; empty for a text file."""
        return self.name and f"{'worksheet' if self.is_worksheet else 'file'} '{self.name}'"


@dataclass(frozen=True)
class PartChoice:
    """The part that the user has named, if any, and the flag or key with which one is named."""

    name: str | None = None
    option: str = "--table NAME"


def file_parts(data: bytes, file: str, code_pages: Sequence[str]) -> list[FilePart]:
    """The parts of a file. Its content shows what kind of file it is; its name does not matter."""

    def text_part(name: str, content: Callable[[], bytes]) -> FilePart:
        # A logger's output may start with line noise, which is then one row that does not fit.
        text = cache(lambda: decode(content(), file, code_pages, errors="replace"))
        return FilePart(name, lambda: text_grid(text()), lambda separator: text_grid(text(), separator))

    archive = Archive(data) if data.startswith(ZIP_SIGNATURE) else None
    if archive and not _WORKBOOK_MEMBERS.intersection(archive.names):
        names = list(filter(_TEXT_TABLE.fullmatch, archive.names))
        if not names:
            raise SheetError("the archive holds no CSV, TSV or text file", "Unpack it and name the table")
        return [text_part(name, partial(archive.read, name)) for name in names]
    if archive or data.startswith(_XLS_SIGNATURE):
        from formulasheet.tables.workbook import Workbook

        book = Workbook(data, archive)

        def worksheet(name: str, is_hidden: bool) -> FilePart:
            return FilePart(name, lambda: book.stored(name), lambda _: book.shown(name), True, is_hidden)

        return [worksheet(*each) for each in book.worksheets()]
    return [text_part("", lambda: data)]


def named_part(parts: list[FilePart], choice: PartChoice) -> FilePart:
    """The part of that name. Case may differ, and a file's folder and ending may be left out."""
    name = choice.name or ""
    if not any(part.name for part in parts):
        remedy = f"Leave out {choice.option}"
        raise SheetError(f"this is no workbook or archive, so it has no table '{name}'", remedy)

    def short(part: FilePart) -> str:
        return part.name if part.is_worksheet else part.name.rpartition("/")[2].rpartition(".")[0]

    found = [part for part in parts if part.name == name] or [
        part for part in parts if name.casefold() in (part.name.casefold(), short(part).casefold())
    ]
    if len(found) > 1:
        raise SheetError(f"'{name}' could be {listed(found)}", "Give the whole name")
    if not found:
        remedy = suggest(name, [part.name for part in parts], "Name one of them")
        raise SheetError(f"there is no table '{name}' among {listed(parts)}", remedy)
    return found[0]


def likeliest_part(parts: list[FilePart], option: str) -> tuple[FilePart, list[str]]:
    """The part of a log to read, and the names of the others that hold tables too.

    A workbook's author has put its worksheets in order, so the first long one is taken, or else the longest.
    An archive has no such order.
    """
    shown = [part for part in parts if not part.is_hidden]
    shown = [part for part in shown if not _METADATA.search(part.name)] or shown
    if not shown:
        raise SheetError("the workbook has no visible worksheet", f"Name one with {option}")
    if len(shown) == 1:
        return shown[0], []
    lengths = {part: min(_rows_of_numbers(part), HEAD_ROWS // 2 + 1) for part in shown}
    best = max(shown, key=lengths.__getitem__)
    tables = [part for part in shown if part is best or lengths[part] > 1]
    if len(tables) > 1 and not best.is_worksheet:
        raise SheetError(f"the archive holds several tables: {listed(tables)}", f"Choose one with {option}")
    return best, [part.name for part in tables if part is not best]


def _rows_of_numbers(part: FilePart) -> int:
    return sum(any(map(read_cell, cells)) for _, cells in islice(part.stored().rows, HEAD_ROWS))


def listed(parts: list[FilePart]) -> str:
    return first_few([f"'{part.name}'" for part in parts], _MOST_NAMED)
