"""The judge on evidence that is handed to it, with no worker in between."""

import math

import numpy as np
import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st

from formulasheet import Estimate
from formulasheet.loading.sheet import load_sheet
from formulasheet.verification.run import Options, select
from sheets import OHM, OHM_ROWS, check, record, result_of, write_files

ANY = 'run = "c.py:f"\n'


def test_a_typed_setting_reaches_the_sweeps_too(write_sheet):
    run = 'run = "c.py:f"\nsettings = { n = 1 }\n'
    sweep = f'[[sweeps]]\ntitle = "s"\nover = "I"\nrange = [1, 2]\n{run}'
    sheet = load_sheet(
        write_sheet({"formulas/a.toml": OHM + check(run) + sweep, "checks/c.py": "def f(I, n): ..."})
    )
    (formula,) = select(sheet, Options(settings={"n": "2"}))
    assert formula.sweeps[0].check.method.settings == formula.checks[0].method.settings == {"n": 2}


def test_the_four_statuses(verified):
    good = check(OHM_ROWS)
    assert verified(OHM + good + "tolerance = 0.001").mark == "✓ 1/1 checked, to 0.1 %"
    assert verified(OHM + good + "tolerance = 0.2").mark == "◐ weak"
    assert verified(OHM).mark == "○ unchecked"
    assert verified(OHM + good.replace("6", "7")).mark == "✗ failed"


def test_wrong_units_fail_a_formula_and_nothing_is_planted_in_it(verified):
    result = verified(OHM.replace("I * R", "I / R") + check("rows = [{ V = 2, I = 2, R = 1 }]"))
    assert (result.status, result.units_ok, result.planted.total) == ("failed", False, 0)
    assert "'I / R'" in result.unit_errors[0]


def test_the_reported_point_is_the_one_that_uses_most_of_its_allowance(verified):
    rows = "rows = [{ V = 600.3, I = 200, R = 3 }, { V = 6.005, I = 2, R = 3 }]\ntolerance = '0.1 %'"
    (result,) = verified(OHM + check(rows)).checks
    assert (result.passed, result.points, result.got, result.expected) == (True, 2, 6.005, 6)
    assert (result.relative_error, result.point_label) == (pytest.approx(0.005 / 6.005), "row 2")


def test_the_default_tolerance_is_a_few_roundings_and_the_larger_allowance_applies(verified):
    rows = check("rows = [{ V = 0.3, I = 0.1, R = 3 }, { V = 1e-13, I = 0, R = 3 }]")
    assert verified(OHM + rows).status == "failed"
    assert verified(OHM + rows + "tolerance = 1e-15").checks[0].relative_error is None
    assert verified(OHM + rows + "absolute = 1e-12").checks[0].passed


@pytest.mark.parametrize("value", [math.nan, math.inf])
def test_nan_and_infinity_never_pass(judge, value):
    result = judge(OHM + check(ANY + "tolerance = 2\nabsolute = 1e300"), {"V": value, "I": value, "R": 1})
    assert (result.status, result.checks[0].got) == ("failed", None)


@pytest.mark.parametrize(("off", "passes"), [(2.49, True), (2.51, False)])
def test_estimates_add_five_standard_errors_of_the_difference(judge, off, passes):
    returned = {"V": Estimate(6 + off, 0.4), "I": Estimate(2, 0.1), "R": 3}
    assert judge(OHM + check(ANY), returned).checks[0].passed is passes


def test_a_check_that_only_echoes_its_inputs_or_leans_on_examples_judges_nothing(judge):
    echoed = judge(OHM + check(ANY), {"V": 6}, passed={"V": 6, "I": 2, "R": 3})
    assert "returned no symbol of a link that it was not passed" in echoed.checks[0].error
    assert "lacks I, R" in judge(OHM + check(ANY), {"V": 6}).checks[0].error
    assert echoed.status == "failed"


def test_what_is_returned_overrides_what_was_passed(judge):
    assert judge(OHM + check(ANY), {"V": 6, "I": 2}, passed={"I": 99, "R": 3}).checks[0].passed


def test_an_array_is_a_batch_and_a_bad_entry_is_named(judge):
    (result,) = judge(OHM + check(ANY), {"V": [3, 6, 10], "I": [1, 2, 3], "R": 3}).checks
    assert (result.passed, result.points, result.point_label) == (False, 3, "here, entry 3")
    assert "batch of 3" in judge(OHM + check(ANY), {"V": [3, 6, 9], "I": [1, 2], "R": 3}).checks[0].error


CHAIN = {"a": "m", "b": "m", "c": "s", "d": "m/s"}


def test_any_two_members_of_a_chain_are_compared_and_an_unjudged_link_is_weak(verified):
    ends = check("rows = [{ a = 6, c = 2, d = 3 }]")
    weak = verified(record("a = 2 * b = c * d", ends, **CHAIN))
    assert (weak.status, weak.unjudged) == ("weak", ["a = 2 * b", "2 * b = c * d"])
    assert (
        verified(record("a = 2 * b = c * d", ends, check("rows = [{ a = 8, b = 4 }]"), **CHAIN)).status
        == "checked"
    )


def test_a_check_can_be_limited_to_some_equations(verified):
    rows = check("rows = [{ a = 6, b = 1, c = 2, d = 3 }]\nequations = [2]")
    result = verified(record(["a = 2 * b", "a = c * d"], rows, **CHAIN))
    assert (result.checks[0].passed, result.unjudged) == (True, ["a = 2 * b"])


def test_consistency_checks_never_earn_the_mark(verified):
    result = verified(OHM + check("rows = [{ V = 6, I = 2, R = 3 }]", kind="consistency"))
    assert (result.status, result.planted.caught) == ("weak", result.planted.by_units)


def test_a_constant_is_in_all_evidence_and_one_that_is_returned_is_held_against_its_value(verified):
    symbols = {"W": "N", "m": "kg", "g": "m/s^2; value = 9.5"}
    assert verified(record("W = m * g", check("rows = [{ W = 19, m = 2 }]"), **symbols)).status == "checked"
    assert (
        verified(record("W = m * g", check("rows = [{ W = 19, m = 2, g = 9 }]"), **symbols)).status
        == "failed"
    )


def test_errors_are_planted_in_a_definition(verified):
    result = verified(record([], check("rows = [{ c = '-2 km' }]"), c="mm; value = -2e6"))
    assert result.status == "checked"
    assert "c = -4000 m" in [error.text for error in result.planted.errors]
    assert verified(record([], check("rows = [{ c = 3 }]"), c="m; value = 2")).status == "failed"


@pytest.mark.parametrize(
    ("row", "passes"),
    [
        ("a = 3, b = 2", True),
        ("a = 5, b = 2", False),
        ("a = 5, b = 2, holds = false", True),
        ("a = 1, b = 2, holds = false", True),
        ("a = 3, b = 2, holds = false", False),
        ("a = 4.001, b = 2", True),
        ("a = 3.999, b = 2, holds = false", True),
    ],
)
def test_a_bound_holds_as_the_evidence_says_and_either_way_near_its_boundary(verified, row, passes):
    text = record("b < a <= 2 * b", check(f"rows = [{{ {row} }}]\ntolerance = 1e-3"), a="m", b="m")
    assert verified(text).checks[0].passed is passes


@pytest.mark.parametrize(("stated", "passes"), [(0.5, True), (0.524, True), (0.526, False)])
def test_a_rate_is_judged_within_five_binomial_standard_errors(judge, stated, passes):
    returned = {"a": np.linspace(0, 2, 10_000), "b": 1, "holds": stated}
    (result,) = judge(record("a < b", check(ANY), a="m", b="m"), returned).checks
    assert (result.passed, result.expected, result.got) == (passes, stated, 0.5)


def test_vectors_are_compared_relative_to_their_largest_entry(judge):
    text = record(
        "y = M @ x",
        check(ANY + "tolerance = 1e-6"),
        y="m; shape = [2]",
        M="1; shape = [2, 2]",
        x="m; shape = [2]",
    )
    assert judge(text, {"y": [7, 1e-7], "M": [[1, 2], [3, -1]], "x": [1, 3]}).status == "checked"
    assert judge(text, {"y": [7, 1e-4], "M": [[1, 2], [3, -1]], "x": [1, 3]}).status == "failed"
    assert "declared as [2]" in judge(text, {"y": [7, 0, 0], "M": np.eye(2), "x": [1, 3]}).checks[0].error


MOTION = {"L": "J", "t": "s", "x": "m", "v": "m/s; rate_of = 'x'", "a": "m/s^2; rate_of = 'v'", "F": "N"}
LAGRANGE = "diff(partial(L, v), t) - partial(L, x) = F"


def test_the_displayed_derivatives_are_applied_to_the_returned_expression(judge):
    x, v = sympy.symbols("x v")
    returned = {"L": 3 * v**2 / 2 - 5 * x**2 / 2, "x": 2, "v": 7, "a": 4, "F": 22}
    assert judge(record(LAGRANGE, check(ANY), **MOTION), returned).status == "checked"
    assert judge(record(LAGRANGE.replace(" - ", " + "), check(ANY), **MOTION), returned).status == "failed"


def test_the_derivative_of_a_plain_number_is_not_taken_for_zero(judge):
    result = judge(record(LAGRANGE, check(ANY), **MOTION), {"L": 1, "x": 2, "v": 7, "a": 4, "F": 0})
    assert "judges nothing" in result.checks[0].error


def test_a_time_derivative_is_the_symbol_that_is_declared_as_the_rate(verified):
    rows = check("rows = [{ x = 1, a = 4, m = 3, F = 12 }]")
    assert verified(record("F = m * diff(x, t, 2)", rows, m="kg", **MOTION)).checks[0].passed


LENGTHS = {"m": 1, "mm": 1000, "km": 0.001, "inch": 1 / 0.0254}
TIMES = {"s": 1, "ms": 1000, "min": 1 / 60}


@settings(max_examples=40)
@given(
    st.sampled_from(list(LENGTHS)),
    st.sampled_from(list(TIMES)),
    st.sampled_from([0, 3]),
    st.sampled_from([0, 1e-5]),
)
def test_a_change_of_units_changes_no_verdict(tmp_path_factory, length, time, speed, off):
    def outcome(length, time):
        metre, second = LENGTHS[length], TIMES[time]
        x, v = (2 * speed + 10) * (1 + off) * metre, speed * metre / second
        row = f"x = {x}, v = {v}, t = {2 * second}, a = '5 m/s2'"
        text = record(
            "x = v * t + a * t^2 / 2",
            check(f"rows = [{{ {row} }}]\ntolerance = 1e-9"),
            x=length,
            v=f"{length}/{time}",
            t=f"{time}; example = {second}",
            a=f"{length}/{time}^2",
        )
        root = tmp_path_factory.mktemp("units")
        result = result_of(write_files(root, {"formulas/a.toml": text}))
        return result.status, result.planted.total, result.planted.survivors

    in_si = outcome("m", "s")
    assert outcome(length, time) == in_si
    assert in_si[0] == ("failed" if off else "checked" if speed else "weak")


def test_what_a_check_is_given_or_returns_to_no_purpose_is_pointed_out(judge):
    result = judge(
        OHM + check(ANY + "settings = { model = 'a.xml' }"), [{"V": 6, "I": 2, "R": 3, "P": 12}, {"V": 1}]
    )
    assert result.checks[0].passed
    assert result.notices == [
        "'A check' returned 'P', which is no symbol and was ignored",
        "'A check' gives 'model', which its function does not take",
        "'A check' judges nothing at here, item 2: a symbol is missing there",
    ]


def test_a_constant_that_is_passed_in_and_returned_changed_fails(judge):
    text = record("W = m * g", check(ANY), W="N", m="kg", g="m/s^2; value = 9.5")
    assert judge(text, {"W": 19, "g": 1.62}, passed={"m": 2, "g": 9.5}).status == "failed"
    assert "judges nothing" in judge(text, {"g": 9.5}, passed={"g": 9.5}).checks[0].error


def test_holds_false_is_refused_for_an_equality_and_says_nothing_of_part_of_a_chain(verified):
    assert (
        "for an inequality"
        in verified(OHM + check("rows = [{ V = 6, I = 2, R = 3, holds = false }]")).checks[0].error
    )
    rows = check("rows = [{ a = 0, x = 5, holds = false }, { a = 0, x = 1, b = 2 }]")
    result = verified(record("a < x < b", rows, a="m", x="m", b="m"))
    assert (result.checks[0].passed, result.checks[0].points) == (True, 1)
