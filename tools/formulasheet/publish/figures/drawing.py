"""Small plots as inline SVG, and the public `Plot` that a worked example returns.

Plots take their colours from the page, and their labels are HTML.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Literal, TypeAlias, get_args

import numpy as np
from markupsafe import Markup
from numpy.typing import ArrayLike

from formulasheet.errors import SheetError
from formulasheet.publish.templating import render
from formulasheet.quantities.formatting import COMPACT, to_fewest

Style: TypeAlias = Literal["line", "points", "both"]
_Place: TypeAlias = tuple[float, float]
_WIDTH = 400
_CHARACTER = 6.8  # The width of a character in a tick's label, in pixels.
_MARKERS = (  # SVG paths around a point: a circle, a square, a triangle and a diamond.
    "m-3.4 0a3.4 3.4 0 1 0 6.8 0a3.4 3.4 0 1 0-6.8 0",
    "m-3-3h6v6h-6z",
    "m0-4.2l4 7h-8z",
    "m0-4.4l4.4 4.4-4.4 4.4-4.4-4.4z",
)
_MARGIN = 0.05
_MOST_TICKS = 6


@dataclass(frozen=True, init=False)
class Curve:
    """One series of a plot: as many `y` as `x`."""

    label: str
    x: list[float]
    y: list[float]
    style: Style

    def __init__(self, label: str, x: ArrayLike, y: ArrayLike, style: Style = "line") -> None:
        x, y = np.asarray(x, dtype=float), np.asarray(y, dtype=float)
        if x.ndim != 1 or x.shape != y.shape or not x.size:
            remedy = "Give two lists of numbers, equally long and not empty"
            raise SheetError(f"the curve '{label}' has x of shape {x.shape} and y of shape {y.shape}", remedy)
        if not (np.isfinite(x).all() and np.isfinite(y).all()):
            raise SheetError(f"the curve '{label}' holds NaN or infinity", "Leave those points out")
        if style not in get_args(Style):
            raise SheetError(f"'{style}' is no style of curve", f"Use one of {', '.join(get_args(Style))}")
        vars(self).update(label=str(label), x=x.tolist(), y=y.tolist(), style=style)  # The class is frozen.


@dataclass(frozen=True)
class Plot:
    """A figure for `@plot`. `description` says what it shows, and is its caption and text alternative."""

    x_label: str
    y_label: str
    curves: Sequence[Curve]
    description: str
    log_x: bool = False
    log_y: bool = False

    def __post_init__(self) -> None:
        if not self.curves or not all(isinstance(curve, Curve) for curve in self.curves):
            raise SheetError("a plot needs a list of curves", "Give curves=[Curve(label, x, y)]")
        if not all(isinstance(text, str) for text in (self.x_label, self.y_label, self.description)):
            raise SheetError("a plot's labels and description are text", "Name its arguments")
        if not self.description.strip():
            remedy = "Say what it shows, for readers who cannot see it"
            raise SheetError("the plot has no description", remedy)
        for curve in self.curves:
            for axis, is_log, values in (("x", self.log_x, curve.x), ("y", self.log_y, curve.y)):
                if is_log and min(values) <= 0:
                    cause = f"the curve '{curve.label}' has a {axis} of 0 or less, on a logarithmic axis"
                    raise SheetError(cause, "Plot its size, or leave those points out")


@dataclass(frozen=True)
class Axis:
    """One axis of a chart. If it counts things, it is `whole`, and has ticks at whole numbers only."""

    label: str
    log: bool = False
    whole: bool = False


@dataclass(frozen=True)
class Graph:
    """One series of a chart. Unlike a `Curve`, it may hold values that cannot be drawn, which leave gaps.

    `bars` has the reach of each point's error bar, up and down.
    """

    label: str
    x: Iterable[float | None]
    y: Iterable[float | None]
    style: Style = "line"
    bars: Sequence[float] = ()


@dataclass(frozen=True)
class Level:
    """A labelled horizontal line, with a drop to the axis where a curve `reaches` it."""

    y: float
    label: str
    reaches: float | None = None


@dataclass(frozen=True)
class Chart:
    """What is drawn, whether for a check or for an author's `Plot`.

    `description` is for those who cannot see it. `band` shades a range of y, and `diagonal` labels y = x.
    """

    x: Axis
    y: Axis
    graphs: Sequence[Graph]
    description: str
    caption: str = ""
    band: tuple[float, float] | None = None
    band_label: str = ""
    diagonal: str = ""
    levels: Sequence[Level] = ()
    height: int = 190


@dataclass(frozen=True)
class Scale:
    """Maps `low`..`high` (powers of ten, if `log`) to the pixels `start`..`end`."""

    low: float
    high: float
    log: bool
    start: float
    end: float

    @classmethod
    def around(cls, values: Sequence[float], log: bool, start: float, end: float) -> Scale:
        ends = [min(values, default=1.0), max(values, default=1.0)]
        low, high = map(math.log10, ends) if log else ends
        if high - low <= max(1e-13 * abs(high), 1e-300):  # All values are the same.
            margin = 1.0 if log or abs(high) < 1e-300 else 0.1 * abs(high)
        else:
            margin = _MARGIN * high - _MARGIN * low
        return cls(low - margin, high + margin, log, start, end)

    def __call__(self, value: float) -> float:
        share = ((math.log10(value) if self.log else value) - self.low) / (self.high - self.low)
        return round(self.start + share * (self.end - self.start), 1)

    def ticks(self, whole: bool = False) -> list[tuple[float, str]]:
        """Each tick's pixel and label; with `whole`, only at the numbers 0, 1, 2 and so on."""
        values = self._decades() if self.log else _round_values(self.low, self.high)
        if whole:
            values = [value for value in values if value >= 0 and value % 1 == 0]
        return [(self(value), COMPACT.number(to_fewest(value))) for value in values]

    def _decades(self) -> list[float]:
        """The ticks of a log axis: powers of ten, or finer steps where it spans fewer than three of them."""
        powers = range(math.ceil(max(self.low, -307)), math.floor(min(self.high, 308)) + 1)
        if len(powers) >= 3:
            stride = math.ceil(len(powers) / _MOST_TICKS)
            return [10.0**power for power in powers if power % stride == 0]
        if self.high - self.low < 1:
            return [value for value in _round_values(10**self.low, 10**self.high) if value > 0]
        steps = (1, 2, 5) if self.high - self.low < 2 else (1, 3)
        values = (step * 10.0**power for power in (powers[0] - 1, *powers) for step in steps)
        return [value for value in values if self.low <= math.log10(value) <= self.high]


def figure(chart: Chart) -> Markup:
    """The chart as HTML. Its graphs differ in dashes and markers as well as in colour."""
    runs = [_drawable(graph, chart) for graph in chart.graphs]
    xs = [x for graph in runs for run in graph for x, _ in run]
    ys = [y for graph in runs for run in graph for _, y in run]
    bars = [bar for graph in chart.graphs for bar in _error_bars(graph)]
    ys += [end for _, *ends in bars for end in ends]
    ys += [*(chart.band or ()), *(level.y for level in chart.levels)]
    if chart.diagonal:
        xs = ys = xs + ys
    y = Scale.around(ys, chart.y.log, chart.height - 22, 6)
    y_ticks = y.ticks()
    left = round(10 + _CHARACTER * max([5, *(len(label) for _, label in y_ticks)]))
    x = Scale.around(xs, chart.x.log, left, _WIDTH - 12)
    x_ticks = _apart(x.ticks(chart.x.whole))
    in_pixels = [[[(x(a), y(b)) for a, b in run] for run in graph] for graph in runs]
    drawn = [_drawn(index, graph, in_pixels[index]) for index, graph in enumerate(chart.graphs)]
    axes = {"x": x, "y": y, "x_ticks": x_ticks, "y_ticks": y_ticks}
    # The points are drawn at whole pixels.
    outline = "".join(f"M{round(x(at))} {y(low)}h-3h6h-3V{y(high)}h-3h6" for at, low, high in bars)
    return render("plot.html", chart=chart, width=_WIDTH, curves=drawn, bars=outline, **axes)


def _error_bars(graph: Graph) -> list[tuple[float, float, float]]:
    """The x of each, and its lower and upper end."""
    points = zip(graph.x, graph.y, graph.bars, strict=True) if graph.bars else ()
    return [(x, y - reach, y + reach) for x, y, reach in points if x is not None and y is not None]


def _drawable(graph: Graph, chart: Chart) -> list[list[_Place]]:
    """The graph's unbroken runs."""
    runs: list[list[_Place]] = [[]]
    for x, y in zip(graph.x, graph.y, strict=True):
        if x is not None and y is not None and _fits(x, chart.x) and _fits(y, chart.y):
            runs[-1].append((float(x), float(y)))
        elif runs[-1]:
            runs.append([])
    return [run for run in runs if run]


def _fits(value: float, axis: Axis) -> bool:
    return abs(value) < 1e300 and (value > 1e-300 or not axis.log)


def _apart(ticks: list[tuple[float, str]]) -> list[tuple[float, str]]:
    """Fewer ticks, where long labels would touch."""
    if len(ticks) < 2:
        return ticks
    room = (ticks[-1][0] - ticks[0][0]) / (len(ticks) - 1)
    return ticks[:: math.ceil(_CHARACTER * (1 + max(len(label) for _, label in ticks)) / room)]


def _drawn(index: int, graph: Graph, runs: list[list[_Place]]) -> dict[str, object]:
    marker = _MARKERS[index % len(_MARKERS)] if graph.style != "line" else ""
    lines = ("M" + " ".join(f"{x:g} {y:g}" for x, y in _thinned(run)) for run in runs)
    places = dict.fromkeys((round(x), round(y)) for run in runs for x, y in run) if marker else {}
    return {
        "label": graph.label,
        "number": index % 4,  # plots.css has four styles, .fs-curve-0 to .fs-curve-3.
        "marker": marker,
        "line": "".join(lines) if graph.style != "points" else "",
        "points": "".join(f"M{x} {y}{marker}" for x, y in places),
    }


def _thinned(run: list[_Place]) -> list[_Place]:
    """Of the points that follow one another in a column of pixels, keep the ends and the extremes."""
    kept: list[_Place] = []
    for _, points in groupby(run, key=lambda place: int(place[0])):
        column = list(points)
        by_height = sorted(range(len(column)), key=lambda index: column[index][1])
        kept += [column[index] for index in sorted({0, by_height[0], by_height[-1], len(column) - 1})]
    return kept


def _round_values(low: float, high: float) -> list[float]:
    if not 0 < high - low < math.inf:
        return []
    decade = 10.0 ** math.floor(math.log10((high - low) / _MOST_TICKS))
    step = next(size * decade for size in (1, 2, 5, 10, 20) if (high - low) / (size * decade) <= _MOST_TICKS)
    return [index * step for index in range(math.ceil(low / step), math.floor(high / step) + 1)]
