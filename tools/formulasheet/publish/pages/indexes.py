"""The pages about the whole sheet: the sheet itself, the evidence overview and the indexes."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial

from formulasheet.judge.results import MARKS, FormulaResult
from formulasheet.publish.page import Page
from formulasheet.publish.pages.check_view import KINDS, check_views
from formulasheet.publish.pages.formula import formula_entry
from formulasheet.publish.pages.source_index import source_index
from formulasheet.publish.symbol_view import symbol_views
from formulasheet.publish.templating import render
from formulasheet.records.formula import Formula, Sheet
from formulasheet.verification.addresses import module_anchor
from formulasheet.verification.results import Results


@dataclass(frozen=True)
class Module:
    anchor: str
    title: str
    formulas: list[tuple[Formula, FormulaResult]]


def index_pages(
    sheet: Sheet, results: Results, lessons: Sequence[Page], downloads: Mapping[str, str]
) -> list[Page]:
    """`downloads` gives the label of each file that the front page offers."""
    modules = _modules(sheet, results)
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
    evidence = render(
        "evidence.html",
        modules=modules,
        kinds=KINDS,
        statuses=statuses,
        results=shown,
        views=partial(check_views, sheet),
    )
    pages = [
        Page("index.md", sheet.title, front, summary=sheet.description, searchable=False),
        Page("evidence.md", "Evidence", evidence, searchable=False),
        Page("symbols.md", "Symbols", render("symbols.html", symbols=_symbols(sheet)), searchable=False),
        source_index(sheet, lessons),
    ]
    if lessons:
        pages.append(Page("lessons.md", "Lessons", render("lessons.html", lessons=lessons), searchable=False))
    return pages


def _modules(sheet: Sheet, results: Results) -> list[Module]:
    by_id = results.by_id()
    grouped = defaultdict(list)
    for formula in sheet.formulas.values():
        grouped[formula.module].append((formula, by_id[formula.id]))
    return [Module(module_anchor(name), sheet.modules[name], pairs) for name, pairs in grouped.items()]


def _symbols(sheet: Sheet) -> list[tuple[tuple[str, str, str, str], list[str]]]:
    """Each name with its LaTeX, meaning and unit, and the IDs of the formulas that use it so."""
    found = defaultdict(list)
    for formula in sheet.formulas.values():
        for view in symbol_views(formula):
            found[view.symbol.name, view.latex, view.symbol.meaning, view.unit].append(formula.id)
    return sorted(found.items(), key=lambda item: (item[0][0].casefold(), item[0]))
