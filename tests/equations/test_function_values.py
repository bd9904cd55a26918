"""The further functions at values that are known in closed form, and at the edges where libraries differ."""

import math

import numpy as np
import pytest

from expressions import value_of


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("sec(pi / 3) + csc(pi / 6) + cot(pi / 4)", 5),
        ("asinh(0.75) + acosh(1.25) + atanh(0.6)", 3 * math.log(2)),
        ("cbrt(-27)", -3),
        ("floor(0.3 / 0.1)", 3),
        ("ceil(1.1 / 0.1 - 1e-15)", 11),
        ("floor(-2.5) + ceil(-2.5)", -5),
        ("round(2.5)", 3),
        ("round(-0.5)", -1),
        ("mod(-1, 3)", 2),
        ("mod(0.3, 0.1)", 0),
        ("factorial(0) + factorial(5)", 121),
        ("gamma(0.5)^2", math.pi),
        ("binomial(52, 5)", 2_598_960),
        ("binomial(3, 5) + binomial(3, -1)", 0),
        ("binomial(-2, 3)", -4),
        ("binomial(0.5, 2)", -0.125),
        ("2 * ellipe(0.5) * ellipk(0.5) - ellipk(0.5)^2", math.pi / 2),
        ("lambertw(2 * exp(2))", 2),
        ("lambertw(-exp(-1))", -1),
        ("besselj(0.5, 1)", math.sqrt(2 / math.pi) * math.sin(1)),
        ("normal_pdf(1)", math.exp(-0.5) / math.sqrt(2 * math.pi)),
        ("normal_cdf(-10)", math.erfc(10 / math.sqrt(2)) / 2),
        ("normal_quantile((1 + erf(sqrt(2))) / 2)", 2),
        ("student_pdf(2, 1)", 1 / (5 * math.pi)),
        ("student_cdf(2, 2)", 0.5 + 1 / math.sqrt(6)),
        ("student_quantile(0.975, 1)", math.tan(0.475 * math.pi)),
        ("student_quantile(0.975, 2)", 0.95 / math.sqrt(2 * 0.975 * 0.025)),
        ("student_cdf(student_quantile(0.00094875, 24), 24)", 0.00094875),
    ],
)
def test_the_value_is_the_known_one(text, expected):
    assert value_of(text) == pytest.approx(expected, rel=1e-13, abs=0)


@pytest.mark.parametrize(
    "text",
    [
        "gamma(0)",
        "factorial(-1)",
        "factorial(-3)",
        "lambertw(-1)",
        "acosh(0)",
        "mod(1, 0)",
        "student_quantile(2, 3)",
    ],
)
def test_outside_its_domain_it_has_no_value(text):
    assert np.isnan(value_of(text))
