"""The pages about the whole sheet: the sheet itself and the indexes."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

from formulasheet.interruption import give_way
from formulasheet.judge.results import MARKS
from formulasheet.publish.page import Page
from formulasheet.publish.pages.formula import formula_entry
from formulasheet.publish.pages.modules import modules_of
from formulasheet.publish.pages.overview import overview_page
from formulasheet.publish.pages.source_index import source_index
from formulasheet.publish.symbol_view import symbol_views
from formulasheet.publish.templating import render
from formulasheet.records.formula import Sheet
from formulasheet.verification.results import Results


def index_pages(
    sheet: Sheet, results: Results, lessons: Sequence[Page], downloads: Mapping[str, str]
) -> list[Page]:
    """`downloads` gives the label of each file that the front page offers."""
    modules = modules_of(sheet, results)
    shown = [result for module in modules for _, result in module.formulas]
    statuses = Counter(result.status for result in shown)
    front = render(
        "sheet.html",
        sheet=sheet,
        modules=modules,
        statuses=statuses,
        marks=MARKS,
        measured=sum(result.validated for result in shown),
        lessons=lessons,
        downloads=downloads,
        entry=lambda formula, result: formula_entry(sheet, formula, result, top="", full=False),
    )
    pages = [
        Page("index.md", sheet.title, front, summary=sheet.description, searchable=False),
        overview_page(sheet, modules),
        Page("symbols.md", "Symbols", render("symbols.html", symbols=_symbols(sheet)), searchable=False),
        source_index(sheet, lessons),
    ]
    if lessons:
        pages.append(Page("lessons.md", "Lessons", render("lessons.html", lessons=lessons), searchable=False))
    return pages


def _symbols(sheet: Sheet) -> list[tuple[tuple[str, str, str, str], list[str]]]:
    """Each name with its LaTeX, meaning and unit, and the IDs of the formulas that use it so."""
    found = defaultdict(list)
    for formula in sheet.formulas.values():
        give_way()
        for view in symbol_views(formula):
            found[view.symbol.name, view.latex, view.symbol.meaning, view.unit].append(formula.id)
    return sorted(found.items(), key=lambda item: (item[0][0].casefold(), item[0]))
