"""The pages and files from which the site is built."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

from formulasheet.bibliography.export import bibtex
from formulasheet.interruption import give_way
from formulasheet.publish.calculator.assets import script_files
from formulasheet.publish.calculator.tools import CachedTools
from formulasheet.publish.lessons.folder import started_lessons
from formulasheet.publish.page import Page, to_markdown
from formulasheet.publish.pages.formula import Relations, formula_pages
from formulasheet.publish.pages.formula_index import formula_index
from formulasheet.publish.pages.indexes import index_pages
from formulasheet.publish.pdf.document import can_print
from formulasheet.publish.pictures import attached_files
from formulasheet.publish.site.font import font_files
from formulasheet.publish.site.page_assets import asset_files
from formulasheet.publish.site.sheet_json import sheet_json
from formulasheet.records.formula import Sheet
from formulasheet.verification.results import Results

_DOWNLOADS = {"sheet.pdf": "PDF", "sheet.json": "JSON", "sources.bib": "BibTeX"}


@dataclass(frozen=True)
class Outline:
    """What one page needs to know of the others. `pages`, by path, and `lessons` have no bodies."""

    pages: Mapping[str, Page]
    lessons: Sequence[Page]
    #: By ID, the formulas that each formula uses.
    uses: Mapping[str, Sequence[str]]


def site_files(sheet: Sheet, results: Results, cache: bool = True) -> dict[str, bytes]:
    """The content of build/pages but for the PDF, by path."""
    files: dict[str, bytes] = {}
    make_content(sheet, results, files.__setitem__, cache)
    return files


def make_content(sheet: Sheet, results: Results, write: Callable[[str, bytes], None], cache: bool) -> Outline:
    """Hand each of the `site_files` to `write`, as soon as it can be. A formula that has no result is left out."""
    by_id, tools = results.by_id(), CachedTools(sheet.root, read=cache)
    written: dict[str, Page] = {}
    characters: set[str] = set()

    def write_page(page: Page) -> None:
        give_way()
        characters.update(page.body)
        write(page.path, to_markdown(page).encode())
        written[page.path] = replace(page, body="")

    # The lessons' worked examples run in other processes meanwhile.
    with started_lessons(sheet, results, cache) as finish_lessons:
        sheet = replace(sheet, formulas={id_: each for id_, each in sheet.formulas.items() if id_ in by_id})
        own = {}
        for id_, formula in sheet.formulas.items():
            own[id_], *reports = formula_pages(sheet, formula, by_id[id_], results, tools)
            for report in reports:
                write_page(report)
        lessons, files = finish_lessons()
    tools.store.drop_old()
    uses = {id_: page.uses for id_, page in own.items()}
    relations = Relations(sheet, uses, lessons)
    for id_ in uses:
        write_page(relations.added_to(own.pop(id_), id_))
    files |= _files_of_the_sheet(sheet, results)
    offered = {*files, "sheet.pdf"} if can_print() else set(files)
    downloads = {path: label for path, label in _DOWNLOADS.items() if path in offered}
    for page in (*index_pages(sheet, results, lessons, downloads), *lessons):
        write_page(page)
    files |= asset_files() | font_files(characters, sheet.root / "build" / "cache" / "math-font")
    for path, content in files.items():
        write(path, content)
    return Outline(written, [written[lesson.path] for lesson in lessons], uses)


def content_of_some(
    sheet: Sheet, results: Results, outline: Outline
) -> tuple[list[Page], dict[str, bytes], Outline]:
    """The pages and the attached files of the formulas in `results`, and the outline as they change it."""
    made = {each.id: formula_pages(sheet, sheet[each.id], each, results) for each in results.formulas}
    outline = replace(outline, uses={**outline.uses, **{id_: own.uses for id_, (own, *_) in made.items()}})
    relations = Relations(sheet, outline.uses, outline.lessons)
    pages = [
        page for id_, (own, *reports) in made.items() for page in (relations.added_to(own, id_), *reports)
    ]
    return pages, attached_files(sheet, [sheet[id_] for id_ in made]), outline


def _files_of_the_sheet(sheet: Sheet, results: Results) -> dict[str, bytes]:
    files = attached_files(sheet, sheet.formulas.values())
    files["sheet.json"] = sheet_json(sheet, results).encode()
    files["assets/formula-index.js"] = formula_index(sheet).encode()
    files |= {path: text.encode() for path, text in script_files().items()}
    if sheet.sources:
        files["sources.bib"] = bibtex(sheet).encode()
    return files
