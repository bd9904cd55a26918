"""What a stated correlation does to a result's uncertainty and its degrees of freedom."""

import itertools
import math

import numpy as np
import pytest

from formulasheet import Normal, Rectangular


def test_three_rectangles_that_cancel_have_no_uncertainty(pure):
    inputs = dict.fromkeys("abc", Rectangular(1, 1))
    correlations = dict.fromkeys(itertools.combinations("abc", 2), -0.5)
    model = pure("y = a + b + c", y="", a="", b="", c="")
    with pytest.warns(UserWarning, match="a, b.* c cannot be drawn") as caught:
        total = model.solve("y", inputs, correlations=correlations, method="monte-carlo", draws=4096)
    assert (total.value, total.u, len(caught)) == pytest.approx((3, 0, 1), abs=1e-12)


def test_a_slight_correlation_changes_the_degrees_of_freedom_slightly(pure):
    model, inputs = pure("y = a + b", y="", a="", b=""), {"a": Normal(1, 1), "b": Normal(1, 0.006, dof=1)}
    alone, tied = (model.solve("y", inputs, correlations={("a", "b"): r}, draws=0) for r in (0, 0.001))
    assert alone.dof == pytest.approx((1 + 0.006**2) ** 2 / 0.006**4)
    assert tied.dof == pytest.approx(alone.dof * (0.006 / 0.007) ** 2, rel=1e-4)
    assert tied.interval == pytest.approx(alone.interval, abs=1e-4)


@pytest.mark.parametrize("r", [-0.3, 0.2, 0.9])
def test_the_degrees_of_freedom_match_the_scatter_of_simulated_uncertainties(pure, r):
    """A variance with ν degrees of freedom scatters by √(2/ν) of itself."""
    inputs = {"a": Normal(1, 1, dof=400), "b": Normal(1, 0.7, dof=100)}
    found = pure("y = a + b", y="", a="", b="").solve("y", inputs, correlations={("a", "b"): r}, draws=0)
    rng, count = np.random.default_rng(0), 200_000
    a, b = (each.u * np.sqrt(rng.chisquare(each.dof, count) / each.dof) for each in inputs.values())
    variances = a**2 + b**2 + 2 * r * a * b
    # Five standard errors of a sample variance, and the second order, which is under 1 / 100.
    assert found.dof == pytest.approx(2 * found.u**4 / variances.var(), rel=5 * math.sqrt(2 / count) + 0.01)


@pytest.mark.filterwarnings("error")
def test_normals_that_cancel_at_zero_draw_no_warning(pure):
    inputs = {name: Normal(0, 1) for name in "abc"}
    correlations = dict.fromkeys(itertools.combinations("abc", 2), -0.5)
    total = pure("y = a + b + c", y="", a="", b="", c="").solve(
        "y", inputs, correlations=correlations, draws=4096
    )
    assert (total.u, total.monte_carlo.u) == pytest.approx((0, 0), abs=1e-14)
