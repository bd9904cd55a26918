"""What directives put on a page: worked steps, budgets and plots, as HTML."""

from markupsafe import Markup

from formulasheet.errors import SheetError
from formulasheet.publish.figures.drawing import Axis, Chart, Graph, Plot, figure
from formulasheet.publish.lessons.values import Quantity, Solved, single
from formulasheet.publish.templating import render
from formulasheet.quantities.formatting import LATEX, TEXT, to_decimals, to_digits
from formulasheet.quantities.unit import declared_unit
from formulasheet.records.formula import Formula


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
