"""The tables that one file holds: a workbook's worksheets, or an archive's files. Which of them is read."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice

from formulasheet.errors import SheetError, suggest
from formulasheet.files import decode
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
    """A worksheet, or a file in an archive."""

    name: str
    grid: Callable[[], Grid]
    is_worksheet: bool
    is_hidden: bool = False


@dataclass(frozen=True)
class PartChoice:
    """The part that the user has named, if any, and the flag or key with which one is named."""

    name: str | None = None
    option: str = "--table NAME"


def open_grid(data: bytes, file: str, code_pages: Sequence[str], choice: PartChoice) -> Grid:
    """A file's cells. Its content shows what kind of file it is; its name does not matter."""

    def from_text(content: bytes) -> Grid:
        # A logger's output may start with line noise, which is then one row that does not fit.
        return text_grid(decode(content, file, code_pages, errors="replace"))

    def from_member(archive: Archive, name: str) -> Grid:
        return from_text(archive.read(name))

    archive = Archive(data) if data.startswith(ZIP_SIGNATURE) else None
    if archive and not _WORKBOOK_MEMBERS.intersection(archive.names):
        names = filter(_TEXT_TABLE.fullmatch, archive.names)
        parts = [FilePart(name, partial(from_member, archive, name), is_worksheet=False) for name in names]
        if not parts:
            raise SheetError("the archive holds no CSV, TSV or text file", "Unpack it and name the table")
    elif archive or data.startswith(_XLS_SIGNATURE):
        from formulasheet.tables.workbook import Workbook

        book = Workbook(data, archive)
        parts = [FilePart(name, partial(book.grid, name), True, hidden) for name, hidden in book.worksheets()]
    elif choice.name is not None:
        remedy = f"Leave out {choice.option}"
        raise SheetError(f"this is no workbook or archive, so it has no table '{choice.name}'", remedy)
    else:
        return from_text(data)
    chosen, others = (
        _guessed(parts, choice.option) if choice.name is None else (_named(parts, choice.name), [])
    )
    if chosen.is_worksheet:
        return chosen.grid()._replace(worksheet=chosen.name, others=tuple(others))
    return chosen.grid()._replace(member=chosen.name)


def _named(parts: list[FilePart], name: str) -> FilePart:
    """The part of that name. Case may differ, and a file's folder and ending may be left out."""

    def short(part: FilePart) -> str:
        return part.name if part.is_worksheet else part.name.rpartition("/")[2].rpartition(".")[0]

    found = [part for part in parts if part.name == name] or [
        part for part in parts if name.casefold() in (part.name.casefold(), short(part).casefold())
    ]
    if len(found) > 1:
        raise SheetError(f"'{name}' could be {_listed(found)}", "Give the whole name")
    if not found:
        remedy = suggest(name, [part.name for part in parts], "Name one of them")
        raise SheetError(f"there is no table '{name}' among {_listed(parts)}", remedy)
    return found[0]


def _guessed(parts: list[FilePart], option: str) -> tuple[FilePart, list[str]]:
    """The part to read, and the names of the others that hold tables too.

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
        raise SheetError(f"the archive holds several tables: {_listed(tables)}", f"Choose one with {option}")
    return best, [part.name for part in tables if part is not best]


def _rows_of_numbers(part: FilePart) -> int:
    return sum(any(map(read_cell, cells)) for _, cells in islice(part.grid().rows, HEAD_ROWS))


def _listed(parts: list[FilePart]) -> str:
    names = ", ".join(f"'{part.name}'" for part in parts[:_MOST_NAMED])
    return f"{names} and {len(parts) - _MOST_NAMED} more" if len(parts) > _MOST_NAMED else names
