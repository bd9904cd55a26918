"""The folder `site/` to pages and the files that they link to. No link may be broken."""

import os
import posixpath
import re
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import unquote, urlsplit

from formulasheet.errors import Problem, SheetError, in_order, noting, require_legible, suggest
from formulasheet.files import read_bytes, read_text
from formulasheet.publish.lessons.example import ByName, started_examples
from formulasheet.publish.lessons.lesson import Hyperlink, Lesson, LessonReader
from formulasheet.publish.lessons.values import Values
from formulasheet.publish.page import Page
from formulasheet.records.formula import Sheet, id_order
from formulasheet.verification.results import Results

PAGE_BYTES = 2_000_000
_IMAGES = (".png", ".jpg", ".jpeg", ".gif", ".svg", ".webp", ".avif")
_GENERATED = ("index.html", "lessons.html", "evidence.html", "symbols.html", "sources.html", "sheet.json")

#: The pages, and other files by their path in the site.
Published = tuple[list[Page], dict[str, bytes]]


@contextmanager
def started_lessons(sheet: Sheet, results: Results, cache: bool = True) -> Iterator[Callable[[], Published]]:
    """The worked examples run during the block. Its function waits for them, and raises with every problem."""
    names = _names(sheet.root / "site")
    pages = (name for name in names if name.endswith(".md"))
    examples = [f"site/{_example(page)}" for page in pages if _example(page) in names]
    tested = {result.id: result.tested_by_equation for result in results.formulas}
    with started_examples(sheet, examples, cache, tested) as finish:

        def published() -> Published:
            gathered, problems = finish()
            lessons = _lessons(sheet, results, names, gathered, problems)
            files = _files(sheet, lessons, names, problems)
            if problems:
                raise SheetError.of(in_order(problems))
            return [lesson.page for lesson in lessons.values()], files

        yield published


def _lessons(
    sheet: Sheet, results: Results, names: list[str], gathered: Mapping[str, ByName], problems: list[Problem]
) -> dict[str, Lesson]:
    lessons, by_id = {}, results.by_id()
    for name in (name for name in names if name.endswith(".md")):
        example = f"site/{_example(name)}"
        has_failed = _example(name) in names and example not in gathered
        values = None if has_failed else Values(example, gathered.get(example))
        with noting(problems):
            require_legible(f"site/{name}")
            text = read_text(_within(sheet, name), f"site/{name}", PAGE_BYTES)
            lessons[name] = LessonReader(sheet, by_id, name, values).read(text)
            problems += lessons[name].problems
    return lessons


def _files(
    sheet: Sheet, lessons: Mapping[str, Lesson], names: list[str], problems: list[Problem]
) -> dict[str, bytes]:
    """Every image, and each other file that a page links to."""
    wanted = {name for name in names if name.lower().endswith(_IMAGES)}
    for link in (link for lesson in lessons.values() for link in lesson.links):
        with noting(problems, f"site/{link.page}", link.line):
            if linked := _linked_file(link, sheet, lessons, names):
                wanted.add(linked)
    files = {}
    for name in sorted(wanted):
        with noting(problems):
            files[f"lessons/{name}"] = read_bytes(_within(sheet, name), f"site/{name}")
    return files


def _names(folder: Path) -> list[str]:
    """Each file's path within the folder, less drafts, editors' files and notes about the folder itself."""
    names = []
    for parent, subfolders, files in os.walk(folder):
        subfolders[:] = [name for name in subfolders if name[0] not in "._"]
        kept = (name for name in files if name[0] not in "._~" and name.lower() != "readme.md")
        names += [Path(parent, name).relative_to(folder).as_posix() for name in kept]
    return sorted(names, key=id_order)


def _within(sheet: Sheet, name: str) -> Path:
    """The path of a file of site/. A symbolic link out of the sheet is refused, lest it publish another file."""
    path = Path(os.path.realpath(sheet.root / "site" / name))  # Unlike `resolve`, it bears a link to itself.
    if not path.is_relative_to(sheet.root) and not path.is_relative_to((sheet.root / "site").resolve()):
        remedy = "Copy the file here"
        raise SheetError("this is a link to a file outside the sheet", remedy, f"site/{name}", 1)
    return path


def _example(page: str) -> str:
    return page.removesuffix(".md") + ".py"


def _linked_file(
    link: Hyperlink, sheet: Sheet, lessons: Mapping[str, Lesson], files: Collection[str]
) -> str | None:
    """The file of site/ that the link needs published, if any. `lessons` and `files` are by path within site/."""
    address = urlsplit(link.address)
    if address.scheme or address.netloc:
        return None
    target = link.page
    if address.path:
        target = posixpath.normpath(posixpath.join(posixpath.dirname(link.page), unquote(address.path)))
    if lesson := lessons.get(re.sub(r"\.html$", ".md", target)):
        _require_anchor(unquote(address.fragment), lesson)
        return None
    if target in files:
        return target
    if target.startswith("../") and target.removeprefix("../") in _generated(sheet):
        return None
    known = [*lessons, *files, *sheet.formulas]
    remedy = suggest(target, known, "Link to a file in site/, or to a formula's ID")
    raise SheetError(f"the link to '{unquote(link.address)}' leads nowhere", remedy)


def _generated(sheet: Sheet) -> Iterator[str]:
    """The addresses that every build of this sheet has, besides its lessons. The PDF is optional."""
    yield from _GENERATED
    if sheet.sources:
        yield "sources.bib"
    for id_, formula in sheet.formulas.items():
        yield f"formulas/{id_}.html"
        if formula.checks:
            yield f"reports/{id_}.html"


def _require_anchor(anchor: str, lesson: Lesson) -> None:
    if anchor and anchor not in lesson.anchors:
        remedy = suggest(anchor, lesson.anchors, "Write a heading in lower case, with - between its words")
        raise SheetError(f"'{lesson.page.title}' has no heading '#{anchor}'", remedy)
