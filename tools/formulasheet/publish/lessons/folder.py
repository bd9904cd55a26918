"""The folder `site/` to pages and the files that they link to. No link may be broken."""

import os
import posixpath
import re
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import unquote, urlsplit

from formulasheet.errors import Problem, SheetError, in_order, noting, require_legible, suggest
from formulasheet.files import announce_read, read_bytes, read_text
from formulasheet.publish.lessons.example import ByName, started_examples
from formulasheet.publish.lessons.lesson import Hyperlink, Lesson, LessonReader
from formulasheet.publish.lessons.values import Values
from formulasheet.publish.page import Page
from formulasheet.publish.pictures import served
from formulasheet.records.formula import Sheet
from formulasheet.verification.addresses import PAGE_BYTES, SiteMap, lesson_files, require_anchor
from formulasheet.verification.attachments import PICTURES
from formulasheet.verification.results import Results

#: The pages, and other files by their path in the site.
Published = tuple[list[Page], dict[str, bytes]]


@contextmanager
def started_lessons(sheet: Sheet, results: Results, cache: bool = True) -> Iterator[Callable[[], Published]]:
    """The worked examples run during the block. Its function waits for them, and raises with every problem."""
    names = lesson_files(sheet.root)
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
    wanted = {name for name in names if name.lower().endswith(PICTURES)}
    for link in (link for lesson in lessons.values() for link in lesson.links):
        with noting(problems, f"site/{link.page}", link.line):
            if linked := _linked_file(link, sheet, lessons, names):
                wanted.add(linked)
    files = {}
    for name in sorted(wanted):
        with noting(problems):
            files[f"lessons/{name}"] = served(
                f"site/{name}", read_bytes(_within(sheet, name), f"site/{name}")
            )
    return files


def _within(sheet: Sheet, name: str) -> Path:
    """The path of a file of site/. A symbolic link out of the sheet is refused, lest it publish another file."""
    announce_read(sheet.root / "site" / name)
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
        require_anchor(unquote(address.fragment), lesson.anchors, lesson.page.title)
        return None
    if target in files:
        return target
    page = target.removeprefix("../")
    if page != target and SiteMap(sheet).anchors(page) is not None:
        return None
    SiteMap(sheet).refuse_draft(unquote(address.path), page)
    known = [*lessons, *files, *sheet.formulas]
    remedy = suggest(target, known, "Link to a file in site/, or to a formula's ID")
    raise SheetError(f"the link to '{unquote(link.address)}' leads nowhere", remedy)
