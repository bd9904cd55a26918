"""Finding any one symbol, and saying so when there are several roots or none."""

import math

import numpy as np
import pytest
from scipy import special

from formulasheet import SheetError

pytestmark = pytest.mark.filterwarnings("error")
WIDE = 'unit = "1", range = [-10, 10]'


@pytest.mark.parametrize(
    ("expression", "x"),
    [
        ("-(3 - x) / 7 + 1", -2.5),
        ("5 / (2 * x - 1)", 0.3),
        ("x^3", -2),
        ("x^-0.5", 4),
        ("2^x", -3),
        ("sqrt(exp(x) + 1)", 1.5),
        ("ln(x) * 2", 0.2),
        ("log10(x)", 7),
        ("log2(x)", 7),
        ("asin(x)", -0.4),
        ("acos(x)", -0.4),
        ("atan(x)", 9),
        ("tanh(x / 4)", -3),
        ("ellipk(x)", 0.99999),  # Between the last grid point and the edge of where it is defined.
        ("x + exp(x)", -0.75),
        ("max(x, 0)", 2),
    ],
)
def test_solving_undoes_evaluating(formula, expression, x):
    model = formula(f"y = {expression}", y="1", x=WIDE)
    assert model.evaluate("x", y=model.evaluate(x=x)).value == pytest.approx(x, rel=1e-12)


@pytest.mark.parametrize(
    ("equation", "y", "message"),
    [
        ("y = x^2", 4, "several roots from -10 to 10: -2, 2"),
        ("y = abs(x - 1)", 2, "several roots .*: -1, 3"),
        ("y = sin(x)", 0, "several roots .*: -9.424778, .* and more"),
        ("y = (x - 1.0001) * (x - 1.0002)", 0, "several roots .*: 1.0001, 1.0002"),  # Within one grid cell.
        ("y = min(x, 1)", 1, "several roots"),
        ("y = max(0, x)", 0, "several roots"),
        ("y = x^2", -4, "no root .*no real value"),
        ("y = sqrt(x)", -2, "no root .*no real value"),
        ("y = x^0.5", -2, "no root .*no real value"),
        ("y = asin(x)", 2, "no root .*no real value"),
        ("y = 0 / x", 1, "no root .*no real value"),
        ("y = (x^2 + 1) / (x - 0.3)", 0, "no root"),  # The sign changes at a pole.
        ("y = sign(x - 0.3) * (1 + x^2)", 0.5, "no root"),  # And here at a step.
        ("y = x * exp(-x^2 * 1000) / x^2", 0, "no root"),  # It only underflows.
        ("y = x^2", 400, "no root from -10 to 10; outside there: -20, 20"),
        ("y * x = x * 3", 2, "cancels out"),
    ],
)
def test_no_root_or_several_are_said(formula, equation, y, message):
    with pytest.raises(SheetError, match=message):
        formula(equation, y="1", x=WIDE).evaluate("x", y=y)


def test_a_symbol_behind_a_tiny_factor_does_not_count_as_cancelled(formula):
    model = formula("y = 6.626e-34 * (x + x^1.5)", y="1", x="1")
    assert model.evaluate("x", y=12 * 6.626e-34).value == pytest.approx(4)


def test_a_double_root_is_one_root(formula):
    model = formula("x^2 - 2 * a * x + a^2 = 0", a="1", x=WIDE)
    assert model.evaluate("x", a=1.2345).value == pytest.approx(1.2345, rel=1e-7)  # The root of the rounding.
    assert formula("y = x^2", y="1", x=WIDE).evaluate("x", y=0).value == 0


def test_without_a_range_the_root_is_positive_at_any_scale(formula):
    model = formula("y = x^2 - a * x", y="1", a="1", x="1")
    for a in (3e-19, 1.0, 7e22):
        assert model.evaluate("x", y=2 * a**2, a=a).value == pytest.approx(2 * a, rel=1e-14, abs=0)
    with pytest.raises(SheetError, match="no root above zero; outside there: -2, -1"):
        model.evaluate("x", y=-2, a=-3)


def test_a_variable_exponent_keeps_its_negative_root(formula):
    model = formula("y = x^n", y="1", n="1", x=WIDE)
    assert model.evaluate("x", y=[-8, 8, 8], n=[3, 3, 1.5]).value == pytest.approx([-2, 2, 4])


def test_within_chooses_among_roots(formula):
    model = formula("y = sin(x)", y="1", x="deg")
    assert model.solve("x", {"y": 0.5}, within=(90, "3.2 rad")).value == pytest.approx(150, rel=1e-14)


@pytest.mark.parametrize("named", [None, "x"])
@pytest.mark.parametrize("side", ["2 * x", "x + abs(x)"])
def test_a_single_root_outside_the_range_is_an_answer_with_a_warning(formula, side, named):
    model = formula(f"y = {side}", y="1", x=WIDE)
    with pytest.warns(UserWarning, match="x = 25 is outside its range, -10 to 10"):
        assert model.evaluate(named, y=[50, 2]).value == pytest.approx([25, 1])
    with pytest.raises(SheetError, match="no root from 0 to 5; outside there: 25"):
        model.solve(named, {"y": 50}, within=(0, 5))


def test_a_single_negative_root_is_an_answer_with_a_warning(formula):
    with pytest.warns(UserWarning, match="x = -3 m is negative, though the record does not mark x as signed"):
        assert formula("y = 2 * x", y="m", x="m").evaluate("x", y=-6).value == -3


def test_a_batch_is_searched_point_by_point(sheet):
    amplitudes = np.linspace(1, 89, 600).reshape(2, 300)
    periods = 2 / math.pi * special.ellipk(np.sin(np.radians(amplitudes) / 2) ** 2)
    assert sheet["F6.09"].evaluate("A", T=periods, T_0=1).value == pytest.approx(amplitudes, rel=1e-10)
    with pytest.raises(SheetError, match=r"no root .* at index \[1\]"):
        sheet["F6.09"].evaluate("A", T=[1.01, 0.9], T_0=1)


def test_the_exact_equation_is_preferred_and_another_can_be_chosen(sheet):
    inputs = {"T_0": 1, "A": 30}
    exact, series = sheet["F6.09"].solve("T", inputs), sheet["F6.09"].solve("T", inputs, equation=2)
    assert (exact.relation, exact.steps[0].equation) == ("=", 1)
    assert (series.relation, series.value) == ("~=", pytest.approx(1 + (math.pi / 6) ** 2 / 16))


def test_any_two_members_of_a_chain_make_a_link(sheet):
    reading = sheet["F9.01"].evaluate("m_read", m="220 g", d=0.0351 / 0.22, g=9.81, L_s="168 mm")
    assert reading.to("g").value == pytest.approx(208.9285714, rel=1e-9)


def test_one_equation_feeds_the_next(sheet):
    inertia = sheet["F9.02"].evaluate(k=0.344331, omega_d=7.690766681, sigma=0.08589884552)
    assert [step.symbol for step in inertia.steps] == ["omega_n", "I"]
    assert inertia.si == pytest.approx(0.0058208, rel=1e-9)


def test_two_equations_with_the_same_two_unknowns_are_solved_together(formula):
    model = formula("v = u + a * t", "s = u * t + a * t^2 / 2", v="m/s", u="m/s", a="m/s^2", t="s", s="m")
    assert model.evaluate("a", v=7, u=3, s=10).value == pytest.approx(2)
    assert model.evaluate("t", v="7 ± 0.001", u=3, s=10).u == pytest.approx(0.001 * 2 * 10 / 10**2)


def test_equations_that_only_repeat_each_other_ask_for_an_input(sheet):
    with pytest.raises(SheetError, match="missing input"):
        sheet["F9.01"].evaluate("m", d=0.16, g=9.81, L_s=0.168)


def test_the_latitude_where_gravity_is_9_81(sheet):
    found = sheet["F9.04"].solve("phi", {"g": 9.81, "h": 0}, within=(0, 90))
    assert found.to("deg").value == pytest.approx(49.214649, rel=1e-7)


def test_constants_are_known_and_can_be_solved_for_or_replaced(formula, sheet):
    assert sheet["F9.08"].evaluate().value == 9.80665
    model = formula("W = m * g", W="N", m="kg", g='unit = "m/s^2", value = 9.80665')
    assert model.evaluate(m=2).value == 2 * 9.80665
    with pytest.warns(UserWarning, match="g is a constant"):
        assert model.evaluate("g", W=3.24, m=2).value == 1.62
    with pytest.warns(UserWarning, match="g is a constant"):
        assert model.evaluate(m=2, g=1.62).value == 3.24


def test_an_inequality_is_judged_and_solved_for_its_boundary(sheet):
    rule, errors = sheet["F9.07"], {"u_bench": 0.003, "u_model": 0.004}
    assert rule.holds(x_bench=1.009, x_model=1, **errors) is True
    assert rule.holds(x_bench=[1.011, 0.991], x_model=1, **errors).tolist() == [False, True]
    boundary = rule.evaluate("u_bench", x_bench=1.01, x_model=1, u_model=0.004)
    assert (boundary.relation, boundary.value) == (">=", pytest.approx(0.003))
    with pytest.raises(SheetError, match=r"several roots.*0\.99 ≤ x_bench ≤ 1\.01"):
        rule.evaluate("x_bench", x_model=1, **errors)
    with pytest.raises(SheetError, match="needs x_bench"):
        rule.holds(x_model=1, **errors)


def test_a_chain_of_bounds_has_two_boundaries(formula):
    model = formula("a <= x < b", a="m", x="m", b="m")
    assert model.holds(a=1, x=[0, 1, 2], b=2).tolist() == [False, True, False]
    assert str(model.solve("x", {"a": 1, "b": 2}, within=(1.5, 9))) == "x < 2 m"
    with pytest.raises(SheetError, match="several roots: the inequality holds for 1 m ≤ x < 2 m"):
        model.evaluate("x", a=1, b=2)


def test_a_matrix_equation_is_solved_for_a_vector(sheet):
    arm = {"M": [[2, 1], [1, 3]], "c": [1, 0], "g": [0, -1]}
    assert sheet["F10.01"].evaluate(q_ddot=[1, 2], **arm).value.tolist() == [5, 6]
    found = sheet["F10.01"].evaluate(tau=[[5, 6], [1, -1]], **arm)
    assert found.value == pytest.approx(np.array([[1, 2], [0, 0]]))
    for more, message in [
        ({"tau": [1, 2, 3]}, "has shape .3., but needs .n., where n is 2"),
        ({"tau": [1, 2], "M": [[1, 1], [1, 1]]}, "singular matrix"),
    ]:
        with pytest.raises(SheetError, match=message):
            sheet["F10.01"].evaluate(**arm | more)
    with pytest.raises(SheetError, match="cannot be isolated"):
        sheet["F10.01"].evaluate("M", q_ddot=[1, 2], tau=[5, 6], c=[1, 0], g=[0, -1])


def test_derivatives_and_wrong_units_are_refused(sheet, formula):
    with pytest.raises(SheetError, match="hold derivatives"):
        sheet["F1.08"].evaluate("tau")
    with pytest.raises(SheetError, match=r"x\.toml:3: X1 cannot be used, as its units disagree"):
        formula("v = s * t", v="m/s", s="m", t="s").evaluate(s=1, t=1)


def test_a_root_at_the_end_of_a_range_is_found(formula):
    quarter = 'unit = "deg", range = [0, 90]'
    assert formula("y = cos(x)", y="1", x=quarter).evaluate("x", y=0).value == pytest.approx(90, rel=1e-15)
    with pytest.raises(SheetError, match=r"several roots .*: 0, 90"):
        formula("y = sin(2 * x)", y="1", x=quarter).evaluate("x", y=0)
    with pytest.raises(SheetError, match="no root"):
        formula("y = tan(x)", y="1", x=quarter).evaluate("x", y=-1)


@pytest.mark.parametrize("signed", ["", ", signed = true"])
@pytest.mark.parametrize("x", [1e-4, 0.03, 0.9])
@pytest.mark.parametrize(
    ("side", "exact"),
    [
        ("(1 + x)^(1 / x)", lambda x: np.exp(np.log1p(x) / x)),
        ("(1 - x)^(0.2 / x)", lambda x: np.exp(0.2 * np.log1p(-x) / x)),
        ("(exp(x) - 1) / x", lambda x: np.expm1(x) / x),
        ("ln(1 + x) / x", lambda x: np.log1p(x) / x),
    ],
)
def test_rounding_near_zero_makes_no_false_roots(formula, side, exact, x, signed):
    found = formula(f"y = {side}", y="1", x=f'unit = "1"{signed}').evaluate("x", y=exact(x))
    assert found.value == pytest.approx(x, rel=1e-6)
