import pytest

from formulasheet.equations.parser import parse_equation
from formulasheet.equations.values import evaluate
from formulasheet.judge.planting import plant
from formulasheet.judge.probes import Probes
from regime_records import formula_of
from sheets import check, record, result_of, rows


@pytest.fixture
def planted(write_sheet):
    def texts(equation, **symbols):
        formula = formula_of(write_sheet, record(equation, **symbols))
        return {error.text: error.breaks_units for error in plant(formula, Probes(formula))}

    return texts


def test_every_kind_of_error_is_planted(planted):
    errors = planted("y = a * sin(x)^2 + sqrt(b)", y="m", a="m", b="m^2", x="1")
    by_evidence = [
        "y = 2 * a * sin(x)^2 + sqrt(b)",
        "y = a * sin(0.5 * x)^2 + sqrt(b)",
        "y = a * sin(x)^2 - sqrt(b)",
        "y = a * sin(x)^2",
        "y = sqrt(b)",
        "y = a * sin(x)^3 + sqrt(b)",
        "y = a * cos(x)^2 + sqrt(b)",
        "y = y * sin(x)^2 + sqrt(b)",
        "y = 1.1 * (a * sin(x)^2 + sqrt(b))",
        "1.1 * y = a * sin(x)^2 + sqrt(b)",
    ]
    assert [errors[text] for text in by_evidence] == [False] * 10
    assert errors["y = a * sin(x)^2 + b"] is True


def test_what_is_no_error_or_a_repeat_is_discarded(planted):
    errors = planted("y = a * cos(x)", y="m", a="m", x="1")
    assert "y = 0.5 * a * cos(x)" in errors
    assert not {"y = a * cos(-x)", "2 * y = a * cos(x)"} & errors.keys()
    assert "y = y" not in planted("y = a", y="m", a="m")


def test_a_change_that_only_rounds_in_another_way_is_discarded(planted):
    errors = planted("y = abs(mod(a + b / 2, b) - b / 2)", y="1", a="1", b="1")
    assert "y = abs(mod(a - b / 2, b) - b / 2)" not in errors
    assert "y = abs(mod(a + b / 2, b) + b / 2)" in errors


def test_an_error_is_discarded_only_where_the_ranges_hide_it(planted):
    assert "y = 2 * x" in planted("y = 2 * abs(x)", y="m", x="m")
    assert "y = 2 * x" in planted("y = 2 * abs(x)", y="m", x="m; range = [-1, 1]")
    assert "y = 2 * x" not in planted("y = 2 * abs(x)", y="m", x="m; range = [1, 2]")


def test_a_term_that_is_negligible_at_the_example_is_still_planted_in(planted):
    errors = planted("y = 1 + (v / c)^2", y="1", v="m/s; example = 1", c="m/s; value = 3e8")
    assert "y = 1" in errors


def test_a_term_of_an_integral_that_only_extreme_probes_show_is_still_planted_in(planted):
    symbols = {"y": "s", "T": "s", "v": "m/s; example = 1", "c": "m/s; value = 3e8"}
    assert "y = integral(1, t, 0, T)" in planted("y = integral(1 + (v / c)^2, t, 0, T)", **symbols)


def test_multiples_and_powers_of_a_side_set_to_zero_are_discarded(planted):
    errors = planted("(a - b) * c = 0", a="1", b="1", c="1")
    assert "(a + b) * c = 0" in errors
    assert not {"2 * (a - b) * c = 0", "-(a - b) * c = 0", "(a - b) * c^2 = 0"} & errors.keys()
    bound = planted("a - b >= 0", a="1", b="1")
    assert "-(a - b) >= 0" in bound
    assert "2 * (a - b) >= 0" not in bound


FALL = {"x": "m", "v_0": "m/s; range = [0, 30]", "a": "m/s^2; range = [1, 10]", "t": "s; range = [0.5, 10]"}
FROM_REST = "{ x = 18, v_0 = 0, a = 4, t = 3 }"


def test_survivors_are_grouped_by_cause_and_the_suggested_point_exposes_them(write_sheet):
    def verified(rows):
        text = record("x = v_0 * t + a * t^2 / 2", check(f"rows = [{rows}]\ntolerance = 1e-12"), **FALL)
        return result_of(write_sheet({"formulas/a.toml": text}))

    weak = verified(FROM_REST)
    (group,) = weak.planted.groups
    assert (weak.status, group.cause) == ("weak", "v_0 is 0 in every row")
    assert "x = a * t^2 / 2" in group.survivors
    point = group.suggested_point
    assert 0 <= point["v_0"] <= 30 and f"v_0 = {point['v_0']:g} m/s" in group.remedy
    x = point["v_0"] * point["t"] + point["a"] * point["t"] ** 2 / 2
    row = ", ".join(f"{name} = {value}" for name, value in {"x": x, **point}.items())
    assert verified(f"{FROM_REST}, {{ {row} }}").status == "checked"


def test_the_suggested_tolerance_catches_every_survivor(write_sheet):
    def verified(tolerance):
        rows = check(f"rows = [{{ x = 18.03, v_0 = 0.01, a = 4, t = 3 }}]\ntolerance = {tolerance}")
        return result_of(write_sheet({"formulas/a.toml": record("x = v_0 * t + a * t^2 / 2", rows, **FALL)}))

    (group,) = verified(0.05).planted.groups
    assert group.cause == "the change is smaller than the checks allow"
    assert not verified(group.suggested_tolerance).planted.survivors


def test_every_survivor_really_fits_the_evidence_and_every_caught_error_does_not(write_sheet):
    text = record("x = v_0 * t + a * t^2 / 2", check(f"rows = [{FROM_REST}]"), **FALL)
    for error in result_of(write_sheet({"formulas/a.toml": text})).planted.errors:
        left, right = (
            evaluate(side, {"x": 18, "v_0": 0, "a": 4, "t": 3})
            for side in parse_equation(error.text, FALL).sides
        )
        assert error.caught_by == "units" or (left == right) == (error.caught_by is None)


def test_an_excuse_sets_one_survivor_aside_and_a_stale_one_is_pointed_out(write_sheet):
    excuses = "excused = [{ error = 'y=2*(x)', why = 'x is a length' }, { error = 'y = 9*x', why = 'old' }]"
    text = record("y = 2 * abs(x)", check("rows = [{ y = 6, x = 3 }]"), top=excuses, y="m", x="m")
    result = result_of(write_sheet({"formulas/a.toml": text}))
    assert (result.status, result.planted.excused) == ("checked", ["y = 2 * x"])
    assert result.notices == ["the excuse for 'y = 9*x' matches no survivor; remove it"]


@pytest.mark.parametrize(
    ("equation", "same", "x"),
    [
        ("x < 1", "x^2 < 1", "1; range = [0, 3]"),
        ("sqrt(x^2 + y^2) = 1", "x^2 + y^2 = 1", "1"),
        ("y = abs(x)", "y = abs(y)", "1"),
        ("y = max(0, x)", "y = max(0, y)", "1"),
    ],
)
def test_a_change_that_is_true_wherever_the_equation_is_true_is_no_error(planted, equation, same, x):
    errors = planted(equation, y="1", x=x)
    assert errors and same not in errors


def test_a_power_beside_1_is_an_error_where_the_base_can_be_negative(planted):
    assert "x^2 < 1" in planted("x < 1", x="1; range = [-3, 3]")


def test_an_error_that_shows_only_in_a_sliver_of_the_range_is_planted(planted):
    assert "y = 2 * x" in planted("y = 2 * abs(x)", y="m", x="m; range = [-0.02, 10]")


def test_a_lone_zero_earns_its_mark_only_with_a_check_that_can_fail(write_sheet):
    def status(allowed):
        text = record(
            "F = 0", check(f"rows = [{{ F = 1e-12 }}]\nabsolute = {allowed}"), F="N; range = [-5, 5]"
        )
        return result_of(write_sheet({"formulas/a.toml": text})).status

    assert (status(1e-9), status(1e9)) == ("checked", "weak")


def test_an_error_that_makes_a_side_infinite_is_caught(verified):
    """Here that is T_h for the second T_c, which divides by T_h - T_h."""
    points = [{"T_c": 250, "T_h": 300}, {"T_c": 77, "T_h": 293}, {"T_c": 280, "T_h": 350}]
    evidence = rows(lambda T_c, T_h: 1 / (T_h / T_c - 1), *points)
    result = verified(record("y = T_c / (T_h - T_c)", evidence, y="1", T_c="K", T_h="K"))
    assert result.status == "checked"
