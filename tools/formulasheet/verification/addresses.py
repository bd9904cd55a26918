"""The pages and anchors that a sheet's site has, and where a link in a record leads."""

import os
import posixpath
import re
import unicodedata
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from importlib.util import find_spec
from pathlib import Path
from urllib.parse import quote, unquote, urlsplit

from formulasheet.errors import SheetError, suggest
from formulasheet.files import read_text
from formulasheet.records.formula import Formula, Sheet, id_order
from formulasheet.verification.attachments import Attachment, attachment, checked

PAGE_BYTES = 2_000_000


def module_anchor(module: str) -> str:
    return "module-" + "".join(c if c.isalnum() or c == "-" else f"_{ord(c):x}" for c in module)


def source_anchor(key: str) -> str:
    """The prefix keeps it from clashing with the theme's anchors."""
    return "source-" + quote(key, safe="").replace("%", "~")


def citation_anchor(number: int) -> str:
    """On a formula's page, for the entry of its `sources` that has this number, counted from 1."""
    return f"citation-{number}"


def lesson_files(root: Path) -> list[str]:
    """Each file's path within site/, less drafts, editors' files and notes about the folder itself."""
    names, folder = [], root / "site"
    for parent, subfolders, files in os.walk(folder):
        subfolders[:] = [name for name in subfolders if name[0] not in "._"]
        kept = (name for name in files if name[0] not in "._~" and name.lower() != "readme.md")
        names += [Path(parent, name).relative_to(folder).as_posix() for name in kept]
    return sorted(names, key=id_order)


def require_anchor(anchor: str, anchors: Collection[str], page: str) -> None:
    if anchor and anchor not in anchors:
        remedy = suggest(anchor, anchors, "Write a heading in lower case, with - between its words")
        raise SheetError(f"'{page}' has no heading '#{anchor}'", remedy)


@dataclass(frozen=True)
class Destination:
    """`page` is a path from the top of the site, and `file` must be published there, if there is one."""

    page: str
    query: str = ""
    anchor: str = ""
    file: Attachment | None = None

    @property
    def address(self) -> str:
        query, anchor = (
            f"{sign}{part}" if part else "" for sign, part in (("?", self.query), ("#", self.anchor))
        )
        return quote(self.page) + query + anchor


class SiteMap:
    def __init__(self, sheet: Sheet) -> None:
        self._sheet = sheet

    @cached_property
    def _lesson_files(self) -> list[str]:
        return lesson_files(self._sheet.root)

    def anchors(self, page: str) -> list[str] | None:
        """Those of a page or a file that every build has, besides the lessons. None for any other path."""
        sheet = self._sheet
        folder, name = posixpath.split(page.removesuffix(".html"))
        if page.endswith(".html") and (formula := sheet.formulas.get(name)):
            checks = [f"check-{check.number}" for check in formula.checks]
            count = len(formula.equations)
            equations = [f"equation-{number}" for number in range(1, count + 1) if count > 1]
            if folder == "formulas":
                citations = map(citation_anchor, range(1, len(formula.sources) + 1))
                return [*checks, *equations, *citations, *_sections_of(formula)]
            if folder == "reports" and checks:
                title = f"Verification of {formula.id}: {formula.title}"
                return [*checks, *equations, "planted-errors", "resolution", _slug(title)]
        match page:
            case "index.html":
                return [*map(module_anchor, sheet.modules), _slug(sheet.title)]
            case "sources.html":
                return [*map(source_anchor, sheet.sources), name]
            case "evidence.html":
                return ["kinds", "ran-on", name]
            case "symbols.html" | "sheet.json":
                return [name]
            case "lessons.html" if any(file.endswith(".md") for file in self._lesson_files):
                return [name]
            case "sources.bib" if sheet.sources:
                return []
        return None

    def destination(self, formula: Formula, address: str, is_picture: bool) -> Destination | None:
        """Where an address in a record leads; None if to another host. Raises if it leads nowhere.

        It is a formula's ID, an address from the formula's page, or a path from the record's folder.
        """
        parts = urlsplit(address)
        if parts.scheme or parts.netloc:
            return None
        typed = unquote(parts.path)
        self._sheet.refuse_unpublished(self.draft_linked_from(formula, address))
        page = "" if is_picture else self._page(formula, typed)
        if page:
            return Destination(page, parts.query, parts.fragment)
        of_lessons = posixpath.normpath(posixpath.join("formulas", typed)).partition("lessons/")
        if not of_lessons[0] and (name := of_lessons[2]) in self._lesson_files:
            found = Attachment(self._sheet.root / "site" / name, f"site/{name}", f"lessons/{name}")
            file = checked(self._sheet, found, f"the file '{typed}'", is_picture)
        else:
            file = attachment(self._sheet, formula, typed, is_picture)
        return Destination(file.address, anchor=parts.fragment, file=file)

    def draft_linked_from(self, formula: Formula, address: str) -> str:
        """The ID of the draft to which an address in a record leads, if that is left out of the site."""
        parts = urlsplit(address)
        if not self._sheet.unpublished or parts.scheme or parts.netloc:
            return ""
        typed = unquote(parts.path)
        starts = ("formulas", posixpath.dirname(formula.file))
        return self._draft_at(typed, *(posixpath.normpath(posixpath.join(start, typed)) for start in starts))

    def refuse_draft(self, *paths: str) -> None:
        """Raise if one of these is a draft's ID, page or file, and it is left out of the site."""
        self._sheet.refuse_unpublished(self._draft_at(*paths))

    def _draft_at(self, *paths: str) -> str:
        names = {re.sub(r"^(?:formulas|reports)/(.*)\.(?:html|md)$", r"\1", path) for path in paths}
        return next((id_ for id_, file in self._sheet.unpublished.items() if {id_, file} & names), "")

    def _page(self, formula: Formula, typed: str) -> str:
        if not typed or typed in self._sheet.formulas:
            return f"formulas/{typed or formula.id}.html"
        page = re.sub(r"\.md$", ".html", posixpath.normpath(posixpath.join("formulas", typed)))
        page = "index.html" if page == "." else page
        if (
            self.anchors(page) is not None
            or self._lesson(page)
            or (page == "sheet.pdf" and find_spec("typst"))
        ):
            return page
        # The file of a lesson or of another record stands for its page.
        file = posixpath.normpath(posixpath.join(posixpath.dirname(formula.file), typed))
        page = re.sub(r"^site/(.*)\.md$", r"lessons/\1.html", file)
        if page != file and self._lesson(page):
            return page
        return next(
            (f"formulas/{id_}.html" for id_, each in self._sheet.formulas.items() if each.file == file), ""
        )

    def _lesson(self, page: str) -> str:
        """The path within site/ of the lesson at this address, if there is one."""
        found = re.fullmatch(r"lessons/(.*)\.html", page)
        return f"{found[1]}.md" if found and f"{found[1]}.md" in self._lesson_files else ""

    def lesson_text(self, page: str) -> str | None:
        name = self._lesson(page)
        return read_text(self._sheet.root / "site" / name, f"site/{name}", PAGE_BYTES) if name else None


def _sections_of(formula: Formula) -> list[str]:
    limits = ["limits"] if formula.sweeps else []
    return [
        _slug(f"{formula.id} {formula.title}"),
        *(["calculate", "copy"] if formula.equations else []),
        *limits,
        "evidence",
        "sources",
        "related",
    ]


def _slug(title: str) -> str:
    """The anchor that the site builder gives a page's title."""
    plain = unicodedata.normalize("NFKD", title).encode("ascii", "ignore").decode()
    return re.sub(r"[-\s]+", "-", re.sub(r"[^\w\s-]", "", plain).strip().lower())
