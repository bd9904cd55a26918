"""The pictures and other files of a sheet that its records show or link to."""

import os
import posixpath
import re
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree

from formulasheet.errors import SheetError, suggest
from formulasheet.files import announce_read, read_bytes
from formulasheet.records.formula import Formula, Sheet

PICTURES = (".png", ".jpg", ".jpeg", ".gif", ".svg", ".webp", ".avif")
#: Files that a browser shows as text or saves, and never runs as a page of the site.
_DOWNLOADS: tuple[str, ...] = (
    ".pdf",
    ".csv",
    ".tsv",
    ".txt",
    ".dat",
    ".json",
    ".toml",
    ".py",
    ".ipynb",
    ".m",
    ".c",
    ".tex",
)
_DOWNLOADS += (".bib", ".xlsx", ".xls", ".ods", ".zip", ".npy", ".npz", ".urdf", ".stl", ".mp4", ".webm")
_SIGNATURES = {
    "png": rb"\x89PNG",
    "jpg": rb"\xff\xd8\xff",
    "gif": rb"GIF8",
    "webp": rb"RIFF.{4}WEBP",
    "avif": rb".{4}ftyp",
}
_MOST_BYTES = 50_000_000


@dataclass(frozen=True)
class Attachment:
    """A file that may be published. `name` is its path from the sheet's root, and `address` from the site's top."""

    path: Path
    name: str
    address: str

    def content(self) -> bytes:
        return read_bytes(self.path, self.name, _MOST_BYTES)


def attachment(sheet: Sheet, formula: Formula, typed: str, is_picture: bool) -> Attachment:
    """The file at this path from the record's folder. Raises if it is missing, or must not be published."""
    name = posixpath.normpath(posixpath.join(posixpath.dirname(formula.file), typed))
    what = f"the picture '{typed}'" if is_picture else f"the link to '{typed}'"
    return checked(sheet, Attachment(sheet.root / name, name, f"files/{name}"), what, is_picture)


def figure_file(sheet: Sheet, formula: Formula) -> Attachment | None:
    """None if the record has no figure. Raises as `attachment` does."""
    if formula.figure is None:
        return None
    typed = formula.figure.file
    if "://" in typed:
        raise SheetError(f"the picture '{typed}' is on another host", "Save it beside the record")
    return attachment(sheet, formula, typed.replace("\\", "/"), is_picture=True)


def checked(sheet: Sheet, file: Attachment, what: str, is_picture: bool) -> Attachment:
    """`what` is the start of any problem's cause."""
    parts, suffix = file.name.split("/"), posixpath.splitext(file.name)[1].lower()
    announce_read(file.path)
    if parts[0] in ("", "..") or "\0" in file.name or not _is_inside(file.path, sheet.root, parts[0]):
        remedy = "Copy the file into it" + ("" if is_picture else ", or give an https address")
        raise SheetError(f"{what} leads out of the sheet", remedy)
    if not os.path.isfile(file.path):  # noqa: PTH113 - Path.is_file raises for a name that is too long.
        beside = next(os.walk(file.path.parent), ("", [], []))[2]
        otherwise = "Give a path from the record's folder" + (
            "" if is_picture else ", a formula's ID or a page"
        )
        remedy = suggest(file.path.name, [*beside, *(() if is_picture else sheet.formulas)], otherwise)
        raise SheetError(f"{what} {'is missing' if is_picture else 'leads nowhere'}", remedy)
    if parts[0] == "build" or any(part.startswith(".") for part in parts):
        raise SheetError(f"{what} is hidden or in build/, and is not published", "Put it beside the record")
    if suffix not in (kinds := PICTURES if is_picture else (*PICTURES, *_DOWNLOADS)):
        raise SheetError(f"{what} is of a kind that is not published", f"Use one of {' '.join(kinds)}")
    try:
        content = file.content()
    except SheetError as error:
        raise SheetError(f"{what}: {error.problems[0].cause}", error.problems[0].remedy) from None
    if suffix in PICTURES and not picture_format(content, suffix):
        raise SheetError(f"{what} is no {suffix} file, whatever its name", "Save it as one again")
    return file


def _is_inside(path: Path, root: Path, top_folder: str) -> bool:
    """With its symbolic links followed. The folders of records and of lessons may be links themselves."""
    homes = (root, root / top_folder) if top_folder in ("formulas", "site") else (root,)
    return any(Path(os.path.realpath(path)).is_relative_to(os.path.realpath(home)) for home in homes)


def picture_format(content: bytes, suffix: str) -> str:
    """Such as 'png'; '' if a browser would show nothing. It takes only an SVG by its name."""
    if suffix == ".svg":
        return "" if svg_attributes(content) is None else "svg"
    return next((name for name, start in _SIGNATURES.items() if re.match(start, content, re.DOTALL)), "")


def svg_attributes(content: bytes) -> dict[str, str] | None:
    """Those of its outermost element; None if it is no SVG."""
    try:
        root = ElementTree.fromstring(content)
    except (ElementTree.ParseError, ValueError, LookupError):
        return None
    return root.attrib if root.tag == "{http://www.w3.org/2000/svg}svg" else None
