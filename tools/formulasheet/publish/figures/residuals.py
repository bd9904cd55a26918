"""The plot of a measurement's residuals, with their error bars."""

from markupsafe import Markup

from formulasheet.judge.measured.mark import unit_of_sides
from formulasheet.judge.results import LawResult
from formulasheet.publish.figures.drawing import Axis, Chart, Graph, Level, figure
from formulasheet.publish.figures.evidence import in_unit, spans_decades
from formulasheet.publish.mathml import mathml
from formulasheet.quantities.formatting import TEXT
from formulasheet.records.formula import Formula

_MOST_PLOTS = 2


def residual_figures(formula: Formula, law: LawResult) -> Markup:
    """The residuals against each of the first inputs that vary, or else against the rows' order."""
    unit = unit_of_sides(formula, law)
    scales = [row.size / 100 if law.residual_is_share else unit.scale for row in law.rows]
    residuals = [row.residual / scale for row, scale in zip(law.rows, scales, strict=True)]
    bars = [2 * row.u / scale for row, scale in zip(law.rows, scales, strict=True)]
    y = Axis(in_unit(Markup("left side − right side"), "%" if law.residual_is_share else unit.text))
    axes = []
    for name in [name for name, (low, high) in law.spans.items() if low < high][:_MOST_PLOTS]:
        symbol = formula.symbols[name]
        values = [float(symbol.unit.from_si(row.inputs[name])) for row in law.rows]
        axes.append(
            (name, Axis(in_unit(mathml(symbol.latex), symbol.unit.text), spans_decades(values)), values)
        )
    order = ("their order", Axis("row", whole=True), list(map(float, range(1, len(law.rows) + 1))))
    thinned = f"{len(law.rows)} of the {law.points:,} rows are shown." if len(law.rows) < law.points else ""
    charts = (
        Chart(
            x,
            y,
            [Graph("residual ± 2 standard uncertainties", values, residuals, "points", bars)],
            f"Residuals of {law.link.text} against {name}: the largest is {TEXT.value(law.largest_e_n, 2)} "
            "times the reach of its error bar.",
            caption=thinned,
            levels=[Level(0, "")],
        )
        for name, x, values in axes or [order]
    )
    return Markup().join(map(figure, charts))
