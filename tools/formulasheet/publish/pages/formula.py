"""A formula's own page, the page of its verification reports, and its entry, which other pages show."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial

from markupsafe import Markup

from formulasheet.errors import SheetError
from formulasheet.files import is_device
from formulasheet.judge.results import FormulaResult
from formulasheet.publish.calculator.tools import ToolMaker, tools_of
from formulasheet.publish.figures.evidence import sweep_figure, sweep_label
from formulasheet.publish.page import Page
from formulasheet.publish.pages.check_view import check_views
from formulasheet.publish.pictures import figure_of
from formulasheet.publish.prose import mentions, notes_html
from formulasheet.publish.reference import Reference
from formulasheet.publish.templating import render
from formulasheet.records.formula import Formula, Sheet
from formulasheet.records.models import Citation
from formulasheet.verification.addresses import module_anchor
from formulasheet.verification.results import Results


def _uses(sheet: Sheet, formula: Formula) -> tuple[str, ...]:
    """The formulas that this one follows from, or that its notes name."""
    ids = dict.fromkeys((*formula.premises, *mentions(formula.notes, sheet.formulas)))
    return tuple(id_ for id_ in ids if id_ != formula.id and id_ in sheet.formulas)


def formula_pages(
    sheet: Sheet, formula: Formula, result: FormulaResult, run: Results, tools: ToolMaker = tools_of
) -> list[Page]:
    """Its page, with the formulas that it `uses`, and its reports if it has checks."""
    if formula.id == "README":
        cause = "the site builders give a page named README another address"
        raise SheetError(cause, "Choose another ID", formula.file, formula.document.line("id"))
    if is_device(f"{formula.id}.html"):
        cause = f"this system takes the page {formula.id}.html for a device"
        remedy = "Choose another ID, or build the site on another system"
        raise SheetError(cause, remedy, formula.file, formula.document.line("id"))
    views = check_views(sheet, formula, result)
    shared = {"sheet": sheet, "formula": formula, "result": result, "views": views}
    calculator, exports = ("", "") if result.status == "failed" else tools(formula, result.tested_by_equation)
    body = render(
        "formula.html",
        **shared,
        notes=notes_html(sheet, formula),
        picture=figure_of(sheet, formula),
        module_anchor=module_anchor(formula.module),
        sweeps=[
            (sweep, swept, sweep_label(formula, sweep), partial(sweep_figure, formula, sweep))
            for sweep, swept in zip(formula.sweeps, result.sweeps, strict=False)
        ],
        calculator=calculator,
        exports=exports,
        sources=render("source-list.html", sheet=sheet, sources=cited(sheet, formula.sources), top="../"),
    )
    pages = [Page(f"formulas/{formula.id}.md", f"{formula.id} {formula.title}", body, _uses(sheet, formula))]
    if views:
        report = render("report.html", **shared, run=run)
        title = f"Verification of {formula.id}: {formula.title}"
        pages.append(Page(f"reports/{formula.id}.md", title, report, searchable=False))
    return pages


class Relations:
    """Which formulas and lessons use each formula. `uses` gives, by ID, the IDs that each formula's page uses."""

    def __init__(self, sheet: Sheet, uses: Mapping[str, Sequence[str]], lessons: Sequence[Page]) -> None:
        self._sheet = sheet
        self._used_by: defaultdict[str, list[Formula]] = defaultdict(list)
        self._taught_in: defaultdict[str, list[Page]] = defaultdict(list)
        for user, formula in sheet.formulas.items():
            for id_ in uses.get(user, ()):
                self._used_by[id_].append(formula)
        for lesson in lessons:
            for id_ in dict.fromkeys(lesson.uses):
                self._taught_in[id_].append(lesson)

    def added_to(self, page: Page, id_: str) -> Page:
        """A formula's page, ending with what it uses and is used by."""
        uses = [self._sheet.formulas[other] for other in page.uses]
        related = render("related.html", uses=uses, used_by=self._used_by[id_], lessons=self._taught_in[id_])
        return replace(page, body=f"{page.body}\n{related}")


def cited(sheet: Sheet, citations: Iterable[Citation]) -> list[tuple[Reference, Citation]]:
    return [(Reference(citation.key, sheet.sources[citation.key]), citation) for citation in citations]


def formula_entry(
    sheet: Sheet, formula: Formula, result: FormulaResult, top: str = "../", full: bool = True
) -> Markup:
    """A formula as it stands on the sheet. If `full`, it has its figure and notes, and opens to its checks."""
    return render(
        "entry.html",
        formula=formula,
        result=result,
        top=top,
        full=full,
        views=check_views(sheet, formula, result) if full else [],
        notes=notes_html(sheet, formula, top) if full else "",
        picture=figure_of(sheet, formula) if full else None,
        sources=cited(sheet, formula.sources),
    )
