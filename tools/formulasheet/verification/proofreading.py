"""Misprints: the LaTeX, pictures and links in a sheet that the site cannot show as they are meant.

What depends on a text alone is cached, so that a cached run loads no parser. Files are looked for on every run.
"""

import json
import posixpath
import re
from collections.abc import Callable, Iterator
from functools import partial
from typing import TYPE_CHECKING, Any, TypeAlias
from urllib.parse import unquote

from formulasheet.errors import SheetError
from formulasheet.files import read_text
from formulasheet.judge.results import Flaw
from formulasheet.loading.layout import SHEET_FILE
from formulasheet.records.document import Document
from formulasheet.records.formula import Formula, Sheet
from formulasheet.records.toml import KeyPath, line_within
from formulasheet.running.cache import Cache
from formulasheet.running.fingerprints import digest
from formulasheet.verification.addresses import PAGE_BYTES, SiteMap, lesson_files, require_anchor
from formulasheet.verification.attachments import figure_file
from formulasheet.verification.results import SheetMisprint

if TYPE_CHECKING:
    from formulasheet.markup.definitions import Macros
    from formulasheet.markup.markdown import Misprint

#: The paths of the keys whose text is shown as it is typed.
_PLAIN = re.compile(
    r"title|description|sources_note|modules/.*|figure/caption|equations/\d+/title|symbols/[^/]+/meaning"
    r"|(checks|sweeps|excused|sources)/\d+/(title|why|goal|limits|meaning|where|claim)|keywords(/\d+)?"
)
#: The cause, remedy and line of each misprint; and the address, kind and line of each link and picture.
_Proofs: TypeAlias = tuple[list[tuple[str, str, int]], list[tuple[str, bool, int]]]


class Proofreader:
    """`code` is a digest of the engine's code."""

    def __init__(self, sheet: Sheet, cache: Cache, code: str) -> None:
        self._sheet, self._cache, self._code = sheet, cache, code
        # A draft's page is only in the preview, where it may link to other drafts.
        self._map, self._preview_map = SiteMap(sheet.without_drafts()), SiteMap(sheet)

    def of_record(self, formula: Formula) -> list[Flaw]:
        document = formula.document
        found, links = self._remembered(
            ["record", document.text], partial(_reading, document, self._sheet.macros)
        )
        misprints = [Flaw(cause=cause, remedy=remedy, line=line) for cause, remedy, line in found]
        look_ups: list[tuple[Callable[[], object], int]] = [
            (partial(self._follow, formula, address, is_picture), line) for address, is_picture, line in links
        ]
        if formula.figure:
            look_ups.append((partial(figure_file, self._sheet, formula), document.line("figure", "file")))
        for look_up, line in look_ups:
            try:
                look_up()
            except SheetError as error:
                misprints += [
                    Flaw(cause=each.cause, remedy=each.remedy, line=line) for each in error.problems
                ]
        return sorted(misprints, key=lambda misprint: misprint.line)

    def of_sheet_file(self) -> list[SheetMisprint]:
        path = self._sheet.root / SHEET_FILE
        try:
            document = Document(path, SHEET_FILE)
        except SheetError:  # There is none, or its faults are reported by the loader.
            return []
        found, _ = self._remembered(document.text, lambda: _reading(document, {}))
        return [SheetMisprint(cause=c, remedy=r, file=SHEET_FILE, line=line) for c, r, line in found]

    def of_lessons(self) -> Iterator[SheetMisprint]:
        """Their LaTeX, and their links into the sheet's pages. Any other fault is named when the site is built."""
        for name in (name for name in lesson_files(self._sheet.root) if name.endswith(".md")):
            file = f"site/{name}"
            try:
                text = read_text(self._sheet.root / file, file, PAGE_BYTES)
            except SheetError:
                continue
            found, links = self._remembered(
                ["lesson's proofs", text], partial(_lesson_reading, text, self._sheet.macros)
            )
            for address, _, line in links:
                try:
                    self._follow_from_lesson(name, address)
                except SheetError as error:
                    found += [(each.cause, each.remedy, line) for each in error.problems]
            yield from (SheetMisprint(cause=c, remedy=r, file=file, line=line) for c, r, line in found)

    def _follow_from_lesson(self, name: str, address: str) -> None:
        path, _, anchor = map(unquote, address.partition("#"))
        page = posixpath.normpath(posixpath.join("lessons", posixpath.dirname(name), path.partition("?")[0]))
        self._map.refuse_draft(path, page)
        if (anchors := self._map.anchors(page)) is not None:
            require_anchor(anchor, anchors, page)

    def _follow(self, formula: Formula, address: str, is_picture: bool) -> None:
        site = self._preview_map if formula.is_draft else self._map
        found = site.destination(formula, address, is_picture)
        if found and found.anchor and found.page.endswith(".html"):
            text = site.lesson_text(found.page)
            own = site.anchors(found.page) or []
            anchors = (
                own if text is None else self._remembered(["lesson", text], lambda: _lesson_anchors(text))
            )
            require_anchor(unquote(found.anchor), anchors, found.page)

    def _remembered(self, subject: object, make: Callable[[], Any]) -> Any:
        key = digest("proofreading", self._code, repr(self._sheet.macros), subject)
        if not (stored := self._cache.get(key)):
            self._cache.put(key, stored := json.dumps(make()).encode())
        return json.loads(stored)


def _reading(document: Document, macros: "Macros") -> _Proofs:
    from formulasheet.markup import markdown

    def line(path: KeyPath, text: str, line_in_text: int, culprit: str) -> int:
        start = sum(len(each) + 1 for each in text.split("\n")[:line_in_text])
        return line_within(document.text, document.line(*path), text, max(start, text.find(culprit, start)))

    found: list[tuple[str, str, int]] = []
    links: list[tuple[str, bool, int]] = []
    for path, text in _texts((), document.data):
        misprints: list[Misprint] = []
        if path == ("notes",):
            tokens = markdown.parsed(text, macros)
            misprints += markdown.misprints(tokens)
            for token, attribute, number in markdown.links(tokens):
                address = str(token.attrs[attribute])
                typed = f"({unquote(address)}" if f"({unquote(address)}" in text.split("\n")[number] else ""
                links.append((address, token.type == "image", line(path, text, number, typed)))
        elif path[0] == "shown":
            misprints += markdown.misprints_of_latex(text, macros)
        elif _PLAIN.fullmatch("/".join(map(str, path))):
            key = next(step for step in reversed(path) if isinstance(step, str))
            misprints += markdown.misprints_of_plain_text(text, key)
        found += [(each.cause, each.remedy, line(path, text, each.line, each.culprit)) for each in misprints]
    return found, links


def _texts(path: KeyPath, value: object) -> Iterator[tuple[KeyPath, str]]:
    if isinstance(value, str):
        yield path, value
    elif isinstance(value, dict | list) and len(path) < 3:
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _texts((*path, key), item)


def _lesson_reading(text: str, macros: "Macros") -> _Proofs:
    from formulasheet.markup import markdown

    tokens = markdown.parsed(markdown.without_front_matter(text), macros)
    found = [(each.cause, each.remedy, each.line + 1) for each in markdown.misprints(tokens)]
    return found, [(str(token.attrs[key]), False, line + 1) for token, key, line in markdown.links(tokens)]


def _lesson_anchors(text: str) -> list[str]:
    from formulasheet.markup import markdown

    tokens = markdown.shared_parser().parse(markdown.without_front_matter(text))
    markdown.take_title(tokens)
    return [anchor for _, anchor in markdown.headings(tokens)]
