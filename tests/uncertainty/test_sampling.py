"""Draws have the distributions and correlations that were asked for."""

import itertools
import math

import numpy as np
import pytest
from scipy import stats

from formulasheet import (
    Arcsine,
    Estimate,
    Normal,
    Rectangular,
    SheetError,
    Student,
    Triangular,
    draw,
    from_readings,
)
from formulasheet.uncertainty.distributions import student_quantile


@pytest.mark.parametrize(
    ("ours", "scipys"),
    [
        (Normal(3, 2), stats.norm(3, 2)),
        (Rectangular.within(3, 2), stats.uniform(1, 4)),
        (Triangular.within(3, 2), stats.triang(0.5, 1, 4)),
        (Arcsine.within(3, 2), stats.arcsine(1, 4)),
        (Student(3, 2, 5), stats.t(5, 3, 2)),
    ],
    ids=lambda each: getattr(each, "name", ""),
)
def test_each_draw_falls_in_its_own_share_of_the_distribution(ours, scipys):
    shares = scipys.cdf(np.sort(draw({"x": ours}, draws=4096)["x"])) * 4096
    assert np.abs(shares - np.arange(4096) - 0.5).max() < 0.501
    assert ours.u == pytest.approx(2 if isinstance(ours, Student) else scipys.std())


def test_tabulated_quantiles_are_as_close_as_their_docstring_says():
    probabilities = (np.arange(2**20) + 0.5) / 2**20
    exact, tabulated = stats.norm.ppf(probabilities), student_quantile(probabilities, math.inf)
    assert np.abs(tabulated - exact).max() < 1e-5
    assert abs(np.mean(tabulated**2 - exact**2)) < 1e-10


def test_a_seed_repeats_and_a_generator_moves_on():
    inputs, rng = {"x": Normal(0, 1)}, np.random.default_rng(1)
    assert np.array_equal(draw(inputs, 7, draws=8)["x"], draw(inputs, 7, draws=8)["x"])
    assert not np.array_equal(draw(inputs, rng, draws=8)["x"], draw(inputs, rng, draws=8)["x"])


def test_exact_inputs_stay_exact_and_draws_round_up_to_a_power_of_two():
    draws = draw({"g": 9.81, "m": Normal(2, 0), "x": Normal(0, 1)}, draws=1000)
    assert (draws["g"].tolist(), draws["m"].tolist()) == ([9.81] * 1024, [2] * 1024)


@pytest.mark.parametrize(
    ("first", "second", "r"),
    [
        (Normal(0, 1), Normal(5, 2), -0.7),
        (Normal(0, 1), Normal(5, 2), 1),
        (Rectangular(0, 1), Rectangular(5, 2), 0.6),  # An unadjusted copula gives 0.582.
        (Arcsine(0, 1), Normal(5, 2), 0.8),
        (Student(0, 1, 12), Student(5, 2, 12), 0.5),
    ],
)
def test_draws_have_the_stated_correlation(first, second, r):
    draws = draw({"a": first, "free": Normal(0, 1), "b": second}, correlations={("a", "b"): r})
    found = np.corrcoef([draws["a"], draws["b"], draws["free"]])
    assert found[0, 1:] == pytest.approx([r, 0], abs=1 / math.sqrt(2**16))  # One plain standard error.


@pytest.mark.parametrize("dof", [1, 2, 2.1])
def test_heavy_tails_leave_a_correlation_alone(dof):
    """Two normals with correlation r agree in sign at the rate 1/2 + asin(r)/π, whatever their tails become."""
    draws = draw({"a": Student(0, 1, dof), "b": Normal(0, 1)}, correlations={("a", "b"): 0.5})
    agreeing = np.mean(draws["a"] * draws["b"] > 0)
    assert agreeing == pytest.approx(0.5 + math.asin(0.5) / math.pi, abs=0.5 / math.sqrt(2**16))


@pytest.mark.parametrize(
    ("shapes", "r"),
    [
        ([Rectangular] * 3, -0.5),
        ([Rectangular] * 3, -0.49),
        ([Arcsine] * 4, -1 / 3),
        ([Rectangular, Normal], -1),
        ([Triangular, Arcsine, Normal], 0.99),
    ],
)
def test_correlations_that_the_shapes_cannot_reach_are_kept_with_a_warning(shapes, r):
    inputs = {f"x{place}": shape(5, 1) for place, shape in enumerate(shapes)}
    with pytest.warns(
        UserWarning, match="x0, x1.* cannot be drawn with both their shapes and their correlations"
    ):
        draws = draw(inputs, correlations=dict.fromkeys(itertools.combinations(inputs, 2), r))
    count = len(shapes)
    wanted = np.full((count, count), r) + (1 - r) * np.eye(count)
    assert np.cov(list(draws.values())) == pytest.approx(wanted, abs=1 / math.sqrt(2**16))
    assert sum(draws.values()).std() == pytest.approx(math.sqrt(abs(wanted.sum())), rel=2**-8, abs=1e-7)


def test_a_correlation_that_heavy_tails_cannot_reach_is_named():
    with pytest.warns(UserWarning, match=r"a correlation is off by 0\.2"):
        draw({"a": Student(0, 1, 3), "b": Arcsine(0, 1)}, correlations={("a", "b"): 1})


def test_a_sum_of_readings_taken_together_is_students_t():
    a, b = np.array([1.0, 1.4, 0.7, 1.2, 0.9]), np.array([3.0, 2.5, 3.1, 3.0, 3.3])
    inputs, correlations = from_readings(a=a, b=b)
    draws = draw(inputs, correlations=correlations)
    wanted = stats.t(4, np.mean(a + b), stats.sem(a + b))
    assert stats.kstest(draws["a"] + draws["b"], wanted.cdf).statistic < 1 / math.sqrt(2**16)


def test_equal_readings_have_no_uncertainty_and_no_correlation():
    inputs, correlations = from_readings(a=[0.1, 0.1, 0.1], b=[1, 2, 4])
    assert (inputs["a"].value, inputs["a"].u, correlations) == (0.1, 0, {})


THREE = dict.fromkeys("abc", Normal(0, 1))


@pytest.mark.parametrize(
    ("attempt", "message"),
    [
        (lambda: Normal(1, -0.1), "uncertainty -0.1"),
        (lambda: Normal(1, math.nan), "uncertainty nan"),
        (lambda: Normal(math.inf, 1), "value inf"),
        (lambda: Normal("1 m", 1), "plain number"),
        (lambda: Student(1, 1, 0), "0 degrees of freedom"),
        (lambda: Rectangular.within(1, -2), "half-width -2"),
        (lambda: Estimate(1, -1), "u = -1"),
        (lambda: Estimate([1, 2], [1, math.nan]), "u = nan"),
        (lambda: Estimate([1, 2], [1, 2, 3]), "shape"),
        (lambda: Estimate(1j, 1), "real number"),
        (lambda: from_readings(a=[1]), "two or more"),
        (lambda: from_readings(a=[1, 2], b=[1, 2, 3]), "2 of a, 3 of b"),
        (lambda: draw(THREE, draws=0), "cannot make 0 draws"),
        (lambda: draw(THREE, -1), "seed"),
        (lambda: draw(THREE, correlations={("a", "b"): 1.1}), "from -1 to 1"),
        (lambda: draw(THREE, correlations={("a", "z"): 0.1}), "'z'"),
        (lambda: draw(THREE, correlations={("a", "a"): 0.1}), "two different inputs"),
        (lambda: draw(THREE, correlations={("a", "b"): 0.1, ("b", "a"): 0.2}), "two different correlations"),
        (lambda: draw(THREE, correlations={("a", "b"): 0.9, ("b", "c"): 0.9}), "contradict"),
    ],
)
def test_unusable_input_is_refused(attempt, message):
    with pytest.raises(SheetError, match=message):
        attempt()
