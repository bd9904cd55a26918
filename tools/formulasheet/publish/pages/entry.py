"""A formula's entry and its list of sources, which several kinds of page show."""

from __future__ import annotations

from collections.abc import Iterable

from markupsafe import Markup

from formulasheet.judge.results import FormulaResult
from formulasheet.publish.prose import prose
from formulasheet.publish.reference import Reference
from formulasheet.publish.templating import render
from formulasheet.records.formula import Formula, Sheet
from formulasheet.records.models import Citation


def cited(sheet: Sheet, citations: Iterable[Citation]) -> list[tuple[Reference, Citation]]:
    return [(Reference(citation.key, sheet.sources[citation.key]), citation) for citation in citations]


def formula_entry(
    sheet: Sheet, formula: Formula, result: FormulaResult, top: str = "../", notes: bool = True
) -> Markup:
    """A formula as it stands on the sheet. With `notes`, its symbols and notes are shown too."""
    return render(
        "entry.html",
        formula=formula,
        result=result,
        top=top,
        full=notes,
        notes=prose(formula.notes, sheet.formulas, top) if notes else "",
        sources=cited(sheet, formula.sources),
    )


def source_list(sheet: Sheet, citations: Iterable[Citation], top: str = "../") -> Markup:
    """Full references, each with its status."""
    return render("source-list.html", sheet=sheet, sources=cited(sheet, citations), top=top)
