"""What directives put on a page: worked steps, budgets, plots and citations, as HTML."""

from typing import cast, get_args

from markupsafe import Markup

from formulasheet.errors import SheetError, suggest
from formulasheet.loading.sheet import SOURCES_FILE
from formulasheet.publish.figures.drawing import Axis, Chart, Graph, Plot, figure
from formulasheet.publish.lessons.values import Quantity, Solved, single
from formulasheet.publish.reference import Reference
from formulasheet.publish.templating import render
from formulasheet.quantities.formatting import LATEX, TEXT, to_decimals, to_digits
from formulasheet.quantities.unit import declared_unit
from formulasheet.records.formula import Formula, Sheet
from formulasheet.records.models import Citation, SourceStatus


def worked_steps(formula: Formula, result: Solved, unit: str | None, digits: int | None, top: str) -> Markup:
    answer = result.answer
    if result.quantity or unit or digits or not answer:
        quantity = single(result)  # Raises for a batch, and for an array that is given a unit or digits.
        answer = quantity.to(unit or quantity.unit).written(LATEX, digits)
    if not result.lines:
        raise SheetError(f"{result.symbol} is a constant, with no step to show", "Show it with @value")
    *earlier, (*parts, last) = result.lines
    lines = [*earlier, [*parts, last + answer]]
    return render(
        "lesson-step.html",
        formula=formula,
        lines=lines,
        claims=result.claims,
        warnings=result.warnings,
        top=top,
    )


def budget_table(formula: Formula, result: Solved) -> Markup:
    """The table of a budget. Effects are relative, unless the result is 0 or its scale has an arbitrary 0."""
    total = single(result)
    if total.imaginary:
        remedy = "Solve for a real quantity, such as its size or its angle"
        raise SheetError(f"{result.symbol} is complex, so it has no single budget", remedy)
    if not result.budget:
        remedy = "Give an input as '168 ± 0.5 mm'"
        raise SheetError(f"{result.symbol} has no uncertainty to break down", remedy)
    variance = sum(row.contribution**2 for row in result.budget)
    shares = [100 * row.contribution**2 / variance if variance else 0.0 for row in result.budget]

    def effect(u: float) -> str:
        if total.value and not declared_unit(total.unit).offset:
            return TEXT.percent(to_digits(100 * abs(u / total.value), 2))
        return Quantity(abs(u), unit=total.unit).written(TEXT, 2)

    return render(
        "lesson-budget.html",
        symbol=formula.symbols[result.symbol],
        result=result,
        rows=[
            (row, row.given.written(TEXT), effect(row.contribution), share, _percent(share))
            for row, share in zip(result.budget, shares, strict=True)
        ],
        total=total.written(TEXT),
        total_effect=effect(total.u),
    )


def _percent(share: float) -> str:
    if share < 0.01:
        return "< 0.01 %"
    return TEXT.percent(to_decimals(share, 0) if share >= 10 else to_digits(share, 2))


def plot_figure(plot: Plot) -> Markup:
    curves = [Graph(curve.label, curve.x, curve.y, curve.style) for curve in plot.curves]
    x, y = Axis(plot.x_label, plot.log_x), Axis(plot.y_label, plot.log_y)
    return figure(Chart(x, y, curves, plot.description, caption=plot.description, height=220))


class Citations:
    """One page's citations, numbered by first use."""

    def __init__(self, sheet: Sheet, top: str) -> None:
        self._sheet, self._top = sheet, top
        self._by_key: dict[str, list[Citation]] = {}

    @property
    def keys(self) -> tuple[str, ...]:
        return tuple(self._by_key)

    @property
    def anchors(self) -> list[str]:
        """The anchors in the page's list of sources, to which links may lead."""
        numbered = [f"source.{number}" for number in range(1, len(self._by_key) + 1)]
        return ["page_sources", *numbered] if numbered else []

    def cite(self, key: str, where: str, status: str) -> Markup:
        """The mark in the text, such as [1, §2.1]."""
        reference = self._reference(key)
        statuses = get_args(SourceStatus)
        if status not in statuses:
            remedy = suggest(status, statuses, f"Use one of {', '.join(statuses)}")
            raise SheetError(f"'{status}' is no status of a citation", remedy)
        citation = Citation(key=key, where=where, status=cast(SourceStatus, status))
        if citation not in self._by_key.setdefault(key, []):
            self._by_key[key].append(citation)
        number = list(self._by_key).index(key) + 1
        return render("lesson-citation.html", number=number, where=where, item=reference)

    def in_full(self, key: str, where: str) -> Markup:
        return render("lesson-source.html", item=self._reference(key), where=where)

    def listed(self) -> Markup:
        """The page's last section; nothing if it cites nothing."""
        sources = [(self._reference(key), uses) for key, uses in self._by_key.items()]
        return render("lesson-sources.html", sheet=self._sheet, sources=sources, top=self._top)

    def _reference(self, key: str) -> Reference:
        if key not in self._sheet.sources:
            remedy = suggest(key, self._sheet.sources, f"Add it to {SOURCES_FILE}")
            raise SheetError(f"no source has the key '{key}'", remedy)
        return Reference(key, self._sheet.sources[key])
