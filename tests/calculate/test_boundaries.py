"""Inequalities: judged on their limit, and solved for every boundary with the side that holds."""

import random
from fractions import Fraction

import pytest

import formulasheet
from formulasheet import SheetError
from formulasheet.calculate.answer import answer, as_json, as_text
from formulasheet.calculate.inputs import read_inputs
from regime_records import BUCKLING, claimed
from solved_cases import FINELY_ON_THE_LIMIT, ON_THE_LIMIT, REGIONS, SIGNED

pytestmark = pytest.mark.filterwarnings("error")


def asked(model, symbol, options=(), **inputs):
    return answer(model.formula, symbol, read_inputs(model.formula, inputs), None, **dict(options))


def headline(*arguments, **inputs):
    return as_text(asked(*arguments, **inputs)).splitlines()[0]


@pytest.fixture(scope="module")
def agreement(repository):
    return formulasheet.load(repository)["F9.07"]


def test_bench_and_model_agree_on_the_limit(agreement):
    assert headline(agreement, None, x_bench=1.1, x_model=1, u_bench=0.05, u_model=0).startswith("holds")


@pytest.mark.parametrize(("bound", "values", "holds"), ON_THE_LIMIT + FINELY_ON_THE_LIMIT)
def test_a_bound_on_its_limit_does_not_depend_on_binary_rounding(formula, bound, values, holds):
    assert formula(bound, a="1", b="1", c="1").holds(**dict(zip("abc", values, strict=True))) is holds


def test_decimals_are_judged_as_exact_fractions_are(formula):
    rng = random.Random(0)
    model = formula("abs(a - b) <= 2 * sqrt(c^2 + d^2)", a="mm", b="mm", c="mm", d="mm")
    points = []
    for _ in range(300):
        unit = Fraction(rng.randint(1, 99), 10 ** rng.randint(1, 4))
        b, past = Fraction(rng.randint(1, 10**7), 100), rng.choice([-1, 0, 0, 1]) * Fraction(1, 10**7)
        points.append((b + 10 * unit + past, b, 3 * unit, 4 * unit, past <= 0))
    a, b, c, d, wanted = ([float(each) for each in column] for column in zip(*points, strict=True))
    assert model.holds(a=a, b=b, c=c, d=d).tolist() == wanted


def test_the_rounding_of_an_earlier_step_counts(formula):
    model = formula("e = a - b", "abs(e) <= c", e=SIGNED, a="1", b="1", c="1")
    assert model.holds(a=[1001.1, 1001.1000001], b=1001, c=0.1).tolist() == [True, False]


@pytest.mark.parametrize(("bound", "region"), REGIONS)
def test_every_boundary_is_given_with_its_side(formula, bound, region):
    assert headline(formula(bound, x=SIGNED, y="1"), "x", y=2) == region


@pytest.mark.parametrize(
    ("bound", "region"),
    [
        ("y <= x < 2 * y", "2 ≤ x < 4"),
        ("y <= x <= 4 / y", "x = 2"),
        ("2 * y <= x <= y", "holds for no x above zero"),
        ("3 <= y <= x", "holds for no x above zero"),
        ("-y >= x^2 >= y", "holds for no x above zero"),
        ("1 / x <= y", "x ≥ 0.5"),
        ("x^2 >= 2 * y", "x ≥ 2"),
        ("abs(x - 1) <= y", "-1 ≤ x ≤ 3"),
    ],
)
def test_chains_and_symbols_that_are_not_signed(formula, bound, region):
    assert headline(formula(bound, x="1", y="1"), "x", y=2) == region


def test_the_measured_value_has_two_boundaries(agreement, sheet):
    for rule in (agreement, sheet["F9.07"]):
        found = asked(rule, "x_bench", x_model=0.01, u_bench=0.03, u_model=0.04)
        assert as_text(found).splitlines()[0] == "-0.09 ≤ x_bench ≤ 0.11"
        listed = [(each["relation"], each["value"]) for each in as_json(found)["x_bench"]["boundaries"]]
        assert listed == [(">=", pytest.approx(-0.09)), ("<=", pytest.approx(0.11))]


def test_each_boundary_has_its_uncertainty_in_the_unit_asked_for(formula):
    model = formula("abs(x - m) <= d", x='unit = "m", signed = true', m="m", d="m")
    found = asked(model, "x", {"unit": "mm", "draws": 0}, m="10 ± 0.3 mm", d="2 ± 0.4 mm")
    assert [str(each) for each in found.results] == ["x ≥ 8.00 ± 0.50 mm", "x ≤ 12.00 ± 0.50 mm"]
    assert as_text(found).startswith("8 mm ≤ x ≤ 12 mm") and not found.warnings
    stepped = asked(formula("floor(x) <= y", x="1", y="1"), "x", y="2.5 ± 0.1")
    assert stepped.warnings == ("this answer takes no account of the ± of y",)


def test_a_regime_ends_a_region(formula):
    model = formula(claimed("x <= y", "x < 5"), claimed("x >= 4 * y", "x >= 5"), x="1", y="1")
    assert [headline(model, "x", y=y) for y in (1, 2, 6)] == [
        "x ≤ 1 or x ≥ 5",
        "x ≤ 2 or x ≥ 8",
        "x < 5 or x ≥ 24",
    ]


def test_a_wave_needs_a_range(formula):
    ranged = formula("sin(x) <= y", x='unit = "deg", range = [0, 360]', y="1")
    lines = as_text(asked(ranged, "x", y=0.5)).splitlines()
    assert (lines[0], lines[-1]) == ("x ≤ 30 deg or x ≥ 150 deg", "  among the values from 0 to 360 deg")
    with pytest.raises(SheetError, match="may never end"):
        asked(formula("sin(x) <= y", x="deg", y="1"), "x", y=0.5)


def test_a_bound_on_a_vector_has_a_side(pure):
    assert str(pure("norm(v) <= x", v="2", x="").evaluate("x", v=[3, 4])) == "x ≥ 5"


def test_one_result_never_hides_the_rest_of_its_region(formula):
    with pytest.warns(UserWarning, match="holds for 0 ≤ x ≤ 4"):
        assert str(formula("sqrt(x) <= y", x=SIGNED, y="1").evaluate("x", y=2)) == "x ≤ 4"
    with pytest.raises(SheetError, match="holds for no x"):
        formula("3 <= y <= x", x="1", y="1").evaluate("x", y=2)


def test_options_for_a_result_are_not_dropped_beside_a_verdict(formula):
    found = asked(formula("x <= y", x="m", y="m"), None, {"unit": "mm"}, x=1, y=2)
    assert found.warnings == ("not used, as no symbol is found: --unit",)


def test_where_no_inequality_applies_none_is_said_to_fail(loaded):
    with pytest.raises(SheetError, match="no equation of X1 gives F here"):
        asked(loaded(BUCKLING), "F", a=1, L=300)
