"""Plots of a formula against its evidence, and of an approximation's error along a sweep."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from markupsafe import Markup

from formulasheet.equations.complex_numbers import is_complex
from formulasheet.equations.shapes import shape_of
from formulasheet.equations.tree import names
from formulasheet.judge.results import LEVELS, LinkResult, Series, SweepCurve
from formulasheet.publish.figures.drawing import Axis, Chart, Graph, Level, figure
from formulasheet.publish.mathml import mathml
from formulasheet.quantities.formatting import TEXT
from formulasheet.quantities.mixed import MixedUnit
from formulasheet.quantities.unit import declared_unit
from formulasheet.records.formula import Formula, Sweep

Numbers = Sequence[float | None]

_ONE_POINT_HEIGHT = 115
_LONG_SIDE = 60


@dataclass(frozen=True)
class _Along:
    """The x axis of a plot of evidence, and each point's x. With `is_side`, x is the link's right side."""

    axis: Axis
    name: str
    values: Numbers
    is_side: bool = False


def series_figures(formula: Formula, series: Series, caption: str = "") -> Markup:
    """The two sides against each other, and what is left between them beside what was allowed."""
    if not series.got:
        return Markup()
    make = {"values": _value_plots, "bound": _bound_plots, "rate": _rate_plots}[series.compares]
    first, *others = make(formula, series)
    return Markup().join(map(figure, [replace(first, caption=caption), *others]))


def _value_plots(formula: Formula, series: Series) -> list[Chart]:
    along = _along(formula, series)
    residuals = _residual_plot(series, along)
    if len(series.got) == 1:
        return [residuals]
    link = series.link
    left, right = _sides(link)
    y = Axis(in_unit(left, link.unit), spans_decades([*series.got, *series.expected]))
    extent = _extent(series.got, link.unit)
    description = f"{link.left_text} against {along.name} at {len(series.got)} points, {extent}"
    if not along.is_side:
        line = Graph(right, *_in_order(along.values, series.expected))
        curves = [Graph(left, along.values, series.got, "points"), line]
        sides = Chart(along.axis, y, curves, f"{description}, with a line for {link.right_text}.")
    else:
        sides = Chart(
            Axis(in_unit(right, link.unit), y.log),
            y,
            [Graph("evidence", series.expected, series.got, "points")],
            f"{description}, with the line on which the two are equal.",
            diagonal="the equation",
        )
    return [sides, residuals]


def _residual_plot(series: Series, along: _Along) -> Chart:
    """Each point's error, as relative, absolute or a share of its allowance: whichever gives all points one band."""
    differences, sizes = _differences_and_sizes(series)
    # A point with both sides 0 and no allowance lies within any band, so it has no say in the choice.
    deciding = [pair for pair in zip(series.allowed, sizes, strict=True) if pair != (0, 0)] or [(0, 0)]
    allowed, their_sizes = zip(*deciding, strict=True)
    values: Numbers
    if (band := _common(_ratios(allowed, their_sizes))) is not None:
        label, values = "relative error", _ratios(differences, sizes)
    elif (band := _common(allowed)) is not None or not all(allowed):
        label, values = f"difference{_unit_text(series.link.unit)}", differences
        band = band or 0.0
    else:
        band, label, values = 1.0, "difference ÷ allowed difference", _ratios(differences, series.allowed)
    largest = max((abs(value) for value in values if value is not None), default=0.0)
    return Chart(
        along.axis,
        Axis(label),
        [Graph("residual", along.values, values, "points")],
        f"Residuals of {series.link.text}: the largest {label} is {TEXT.value(largest, 2)}, "
        f"where {TEXT.value(band, 2)} is allowed.",
        band=(-band, band),
        band_label="allowed" if band else "no error is allowed",
        height=Chart.height if len(values) > 1 else _ONE_POINT_HEIGHT,
    )


def _differences_and_sizes(series: Series) -> tuple[Numbers, Numbers]:
    """At each point, the left side minus the right, and the size of the larger one."""
    sides = list(zip(series.got, series.expected, strict=True))
    differences = [None if got is None or expected is None else got - expected for got, expected in sides]
    return differences, [max(abs(got or 0), abs(expected or 0)) for got, expected in sides]


def _bound_plots(_: Formula, series: Series) -> list[Chart]:
    link = series.link
    left, right = _sides(link)
    holds = series.holds or [True] * len(series.got)
    log = spans_decades([*series.got, *series.expected])
    differences, sizes = _differences_and_sizes(series)
    margins = _ratios(differences, sizes)
    band = max(filter(None, _ratios(series.allowed, sizes)), default=0.0)

    def by_verdict(values: Numbers) -> list[Graph]:
        graphs = []
        for label, wanted in (("holds in the evidence", True), ("does not hold", False)):
            if wanted in holds:
                own = [value if said == wanted else None for value, said in zip(values, holds, strict=True)]
                graphs.append(Graph(label, series.expected, own, "points"))
        return graphs

    x = Axis(in_unit(right, link.unit), log)
    counts = f"it holds at {sum(holds)} of {len(holds)} points"
    return [
        Chart(
            x,
            Axis(in_unit(left, link.unit), log),
            by_verdict(series.got),
            f"{link.left_text} against {link.right_text}: {counts}.",
            diagonal="the boundary",
        ),
        Chart(
            x,
            Axis("relative distance from the boundary"),
            by_verdict(margins),
            f"The relative distance from the boundary of {link.text}, {_extent(margins, '')}.",
            band=(-band, band),
            band_label=f"passes either way: ±{TEXT.value(band, 2)}" if band else "",
        ),
    ]


def _rate_plots(_: Formula, series: Series) -> list[Chart]:
    along = _counting(series)
    curves = [Graph("observed", along.values, series.got, "points")]
    curves.append(Graph("stated", along.values, series.expected, "both"))
    observed, stated = _extent(series.got, ""), _extent(series.expected, "")
    description = f"How often {series.link.text} holds: observed {observed}; stated {stated}."
    rates = Chart(along.axis, Axis("share of trials in which it holds"), curves, description)
    if len(set(series.expected)) == 1 and (rate := series.expected[0]) and (band := _common(series.allowed)):
        rates = replace(rates, band=(rate - band, rate + band), band_label="allowed")
    return [rates, _residual_plot(series, along)]


def sweep_figure(formula: Formula, sweep: Sweep, curve: SweepCurve) -> Markup:
    values = [sweep.unit.from_si(value) for value in curve.values]
    errors = [None if error is None else 100 * abs(error) for error in curve.relative_error]
    reaches = {name: sweep.unit.from_si(si) for name, si in curve.reaches.items() if si is not None}
    levels = [Level(100 * level, name, reaches.get(name)) for name, level in LEVELS.items()]
    findings = "; ".join(
        f"it does not cross {level.label}"
        if level.reaches is None
        else f"it reaches {level.label} at {TEXT.value(level.reaches, 3, sweep.unit)}"
        for level in levels
    )
    return figure(
        Chart(
            Axis(in_unit(sweep_label(formula, sweep), sweep.unit.text), spans_decades(values)),
            Axis("relative error (%)", log=True),
            [Graph("", values, errors, "both")],
            f"The error of {curve.link.text} against {sweep.meaning or sweep.over}: {findings}.",
            levels=levels,
        )
    )


def sweep_label(formula: Formula, sweep: Sweep) -> Markup:
    symbol = formula.symbols.get(sweep.over)
    return mathml(symbol.latex) if symbol else Markup("{}").format(sweep.meaning or sweep.over)


def _along(formula: Formula, series: Series) -> _Along:
    """The input that varies, if there is just one; otherwise the right side, or else the points' order."""
    link = series.link
    inputs = [name for name in series.inputs if name not in (link.left_text, link.right_text)]
    if len(inputs) == 1 and inputs[0] in formula.symbols and not parts_shown(formula, link):
        symbol = formula.symbols[inputs[0]]
        values = [None if si is None else symbol.unit.from_si(si) for si in series.inputs[symbol.name]]
        axis = Axis(in_unit(mathml(symbol.latex), symbol.unit.text), spans_decades(values))
        return _Along(axis, symbol.name, values)
    if 1 in (len(set(series.expected)), len(set(series.got))):  # One side never varies.
        return _counting(series)
    axis = Axis(in_unit(_sides(link)[1], link.unit), spans_decades([*series.got, *series.expected]))
    return _Along(axis, link.right_text, series.expected, is_side=True)


def parts_shown(formula: Formula, link: LinkResult) -> str:
    """For sides that are arrays or complex, what a point stands for. No line can join such points."""
    if link.equation is None:
        return ""
    equation = formula.equations[link.equation - 1]
    sides = (equation.sides[link.left], equation.sides[link.right])
    has_entries = any(shape_of(side, formula.shapes) for side in sides)
    has_parts = any(is_complex(side, formula.complex_names) for side in sides)
    if not (has_entries or has_parts):
        return ""
    what = "real or imaginary part" if has_parts else "entry"
    is_mixed = any(isinstance(formula.symbols[name].unit, MixedUnit) for name in names(equation))
    return f"Each point is the {what} that is furthest off{', in its own SI unit' if is_mixed else ''}."


def _counting(series: Series) -> _Along:
    return _Along(Axis("point", whole=True), "the point's number", range(1, len(series.got) + 1))


def _sides(link: LinkResult) -> tuple[Markup, Markup]:
    """The two sides as labels. One that is too long for an axis is called "left side" or "right side"."""
    return (
        mathml(link.left_latex) if len(link.left_text) <= _LONG_SIDE else Markup("left side"),
        mathml(link.right_latex) if len(link.right_text) <= _LONG_SIDE else Markup("right side"),
    )


def in_unit(label: Markup, unit: str) -> Markup:
    return label + _unit_text(unit)


def _unit_text(unit: str) -> str:
    pretty = declared_unit(unit).pretty if unit else ""
    return f" ({pretty})" if pretty else ""


def spans_decades(values: Iterable[float | None]) -> bool:
    defined = [value for value in values if value is not None]
    return bool(defined) and 0 < 30 * min(defined) < max(defined)


def _ratios(above: Numbers, below: Numbers) -> list[float | None]:
    """Each quotient, or None where it is undefined. 0 divided by anything, even by 0, is 0."""
    pairs = zip(above, below, strict=True)
    return [0.0 if a == 0 else a / b if a is not None and b else None for a, b in pairs]


def _common(values: Numbers) -> float | None:
    """The value that all of them have, to plotting accuracy."""
    first = values[0]
    if first is not None and all(v is not None and math.isclose(v, first, rel_tol=0.01) for v in values):
        return first
    return None


def _in_order(xs: Numbers, ys: Numbers) -> tuple[Numbers, Numbers]:
    order = sorted(range(len(xs)), key=lambda index: xs[index] or 0.0)
    return [xs[index] for index in order], [ys[index] for index in order]


def _extent(values: Numbers, unit: str) -> str:
    defined = [value for value in values if value is not None]
    if not defined:
        return "all undefined"
    return f"from {TEXT.value(min(defined), 4)} to {TEXT.value(max(defined), 4)}{_unit_text(unit)}"
