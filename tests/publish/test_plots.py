import math
import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from formulasheet.judge.results import LinkResult, Series
from formulasheet.publish.figures.drawing import Axis, Chart, Graph, Scale, figure
from formulasheet.publish.figures.evidence import series_figures
from formulasheet.publish.templating import number, share
from formulasheet.quantities.formatting import COMPACT

LINK = LinkResult(
    equation=1,
    left=0,
    right=1,
    text="y = x",
    left_text="y",
    right_text="x",
    left_latex="y",
    right_latex="x",
    unit="m",
)


def drawn(*curves, log=False):
    return str(figure(Chart(Axis("x", log), Axis("y", log), curves, "A plot.")))


def path(svg, kind):
    return re.search(rf'class="{kind}[^"]*" d="([^"]*)"', svg)[1]


@pytest.mark.parametrize(
    ("value", "text"),
    [(1500.0, "1500"), (-0.0, "0"), (-3.086e-6, "−3.1e−6"), (2.5e11, "2.5e11"), (0.25, "0.25")],
)
def test_numbers_are_short(value, text):
    assert COMPACT.value(value, 2) == text


def test_an_error_takes_the_form_of_the_allowance_beside_it():
    assert share(9.2e-5, beside=1.2e-4) == "0.0092\u00a0%"
    assert share(0.5, beside=1e-7) == "0.5"


def test_arrays_and_undefined_numbers_can_be_shown():
    assert number(np.array([[1.0, 2.0], [3.0, 4.5]])) == "[[1, 2], [3, 4.5]]"
    assert number(None) == "undefined"


@pytest.mark.parametrize(
    ("values", "log", "labels"),
    [
        ([0, 0.3], False, ["0", "0.1", "0.2", "0.3"]),
        ([9.80665, 9.80669], False, ["9.80665", "9.80666", "9.80667", "9.80668", "9.80669"]),
        ([1e-12, 1], True, ["1e−12", "1e−9", "1e−6", "0.001", "1"]),
        ([1, 20], True, ["1", "2", "5", "10", "20"]),
    ],
)
def test_ticks_are_round_and_distinct(values, log, labels):
    assert [label for _, label in Scale.around(values, log, 0, 100).ticks()] == labels


@given(st.lists(st.tuples(st.floats(), st.floats() | st.none()), max_size=5), st.booleans())
def test_any_values_are_drawn_inside_the_plot(points, log):
    svg = drawn(Graph("", [x for x, _ in points], [y for _, y in points], "both"), log=log)
    assert not re.search(r"\b(nan|inf)\b", svg)
    for x, y in re.findall(r"M([-\d.]+) ([-\d.]+)", svg):
        assert 0 <= float(x) <= 400
        assert 0 <= float(y) <= 220


def test_a_line_breaks_where_a_value_is_undefined():
    assert path(drawn(Graph("", [1, 2, 3, 4, 5], [1, 2, math.nan, 4, 5])), "fs-line").count("M") == 2


def test_a_long_curve_is_light_and_keeps_its_spike():
    y = np.zeros(50_000)
    y[12_345] = 1
    svg = drawn(Graph("", np.arange(y.size), y))
    assert len(svg) < 15_000
    assert len(set(path(svg, "fs-line").split()[1::2])) == 2


def test_labels_and_the_text_alternative_stay_text():
    svg = str(figure(Chart(Axis("<x>"), Axis("<y>"), [Graph("<c>", [1], [1])], '"><d>', "<e>")))
    assert not re.search("<[xycde]>", svg)


@pytest.mark.parametrize(
    ("allowed", "measure"),
    [
        ([0.01005, 0.021, 0.04], "relative error"),
        ([0.02, 0.02, 0.02], "difference (m)"),
        ([0.05, 0.02, 0.03], "difference ÷ allowed difference"),
    ],
)
def test_a_residual_lies_outside_the_band_exactly_where_it_passes_its_allowance(allowed, measure):
    series = Series(link=LINK, compares="values", got=[1.005, 2.1, 3.99], expected=[1, 2, 4], allowed=allowed)
    residuals = str(series_figures(None, series)).split("<figure")[-1]
    bottom, top = map(float, re.match(r"M\S+ (\S+)H\S+V(\S+)H", path(residuals, "fs-band")).groups())
    heights = [float(y) for y in re.findall(r"M\d+ (\d+)", path(residuals, "fs-points"))]
    within = [d <= a for d, a in zip([0.005, 0.1, 0.01], allowed, strict=True)]
    assert measure in residuals
    assert [top <= y <= bottom for y in heights] == within


def test_a_point_where_both_sides_are_zero_leaves_the_band_relative():
    values = [0.0, 1.0, 2.0]
    series = Series(link=LINK, compares="values", got=values, expected=values, allowed=[0, 0.01, 0.02])
    assert "the largest relative error is 0, where 0.01 is allowed" in series_figures(None, series)
