"""Right formulas pass, and nothing in one formula stops the judge or the run."""

import math
import tracemalloc

import numpy as np
import pytest
import sympy

from formulasheet import limits
from formulasheet.judge import catching, trial
from formulasheet.judge.planting import plant
from formulasheet.judge.probes import Probes
from regime_records import formula_of
from sheets import OHM, OHM_ROWS, along_x, check, record, results_of, rows

RUN = 'run = "c.py:f"\n'
LIGHT = 299_792_458


def test_a_derivative_of_an_expression_earns_the_mark(judge):
    text = record(
        "s = partial(w, x)", check(RUN + "tolerance = 1e-12"), s="1", w="m", x="m; range = [0.1, 1]"
    )
    x = np.array([0.15, 0.4, 0.9])
    result = judge(text, {"w": sympy.Symbol("x") ** 2 / 3, "s": 2 * x / 3}, passed={"x": x})
    assert (result.status, result.notices) == ("checked", [])


def test_explicit_derivatives_are_judged_on_rows(verified):
    second = rows(lambda x: -(x**-1.5) / 4, *along_x(1.2, 1.9))
    assert verified(record("y = partial(partial(sqrt(x), x), x)", second, y="1", x="1")).status == "checked"
    of_max = rows(lambda x, a: float(x > a), {"x": 1.9, "a": 1.2}, {"x": 1.1, "a": 1.5})
    assert verified(record("y = partial(max(x, a), x)", of_max, y="1", x="1", a="1")).checks[0].passed


def test_a_rate_counts_only_in_a_derivative_by_time(verified):
    table = check("rows = [{ x = 2, v = 7, s = 5, y = 2 }]")
    text = record("y = diff(x * s, s)", table, y="m", x="m", v="m/s; rate_of = 'x'", s="m")
    assert verified(text).checks[0].passed


TRIANGLE = [(2, 3), (-2, -3.5), (4, -1.5), (-0.3, 0.2), (0.2, 0.3), (0, 4), (4, 0)]


@pytest.mark.parametrize(
    ("bound", "points", "status"),
    [
        ("abs(a + b) <= abs(a) + abs(b)", TRIANGLE, "checked"),
        ("abs(a + b) <= abs(a) + abs(b)", [(4, -1.5), (-4, 3)], "weak"),
        ("abs(a + b) <= 2 * abs(a) + 2 * abs(b)", TRIANGLE, "weak"),
        ("a <= 2 * b", [(4, 2), (3, 1.5), (-4, 3)], "weak"),
    ],
    ids=["tight", "never tight", "loose", "no theorem"],
)
def test_a_bound_that_always_holds_is_tested_where_it_is_an_equality(verified, bound, points, status):
    table = ", ".join(f"{{ a = {a}, b = {b}, holds = true }}" for a, b in points)
    span = "m; range = [-5, 5]"
    assert verified(record(bound, check(f"rows = [{table}]"), a=span, b=span)).status == status


def test_a_bound_that_a_measured_value_reaches_earns_the_mark(verified):
    code = "def f(pull, mu, N):\n    return {'F': sorted([pull, mu * N])[0]}"
    pulled = check(RUN + "vary = { pull = [0, 100] }\ntolerance = 1e-12")
    text = record("F <= mu * N", pulled, F="N", mu="1; range = [0.1, 0.9]", N="N; range = [10, 90]")
    assert verified(text, code).status == "checked"


@pytest.mark.parametrize(("factor", "status"), [(1, "checked"), (1 + 1e-8, "failed")])
def test_a_point_is_judged_again_in_higher_precision(verified, factor, status):
    def energy(v):  # The same, with the cancellation worked out of it.
        root = math.sqrt(1 - (v / LIGHT) ** 2)
        return 3 * v**2 / (root * (1 + root)) * (factor if v < 1e3 else 1)

    evidence = rows(energy, *({"v": v} for v in (1, 300, 4e5, 2e8)), gives="E", tolerance=1e-9)
    symbols = {"E": "J", "v": "m/s", "m": "kg; value = 3", "c": f"m/s; value = {LIGHT}"}
    result = verified(record("E = m * c^2 * (1 / sqrt(1 - v^2 / c^2) - 1)", evidence, **symbols))
    assert result.checks[0].passed is (status == "checked")


def test_matrices_are_judged_again_too(verified):
    table = check("rows = [{ A = [[1e8, 99999999], [100000001, 1e8]], y = 1 }]\ntolerance = 1e-9")
    assert verified(record("y = det(A)", table, y="1", A="1; shape = [2, 2]")).checks[0].passed


@pytest.mark.parametrize(
    ("equation", "row", "passes"),
    [
        ("y = a * b", "a = 470, b = '3 mm/m', y = 1.41", True),
        ("y = a - b", "a = 100.3, b = 100.1, y = 0.2", True),
        ("y = a - b - 0.2", "a = 0.3, b = 0.1, y = 0", True),
        ("y = sin(pi * a) * b", "a = 3, b = 2, y = 0", True),
        ("y = a * b", "a = 470, b = 0.003, y = 1.41000000000002", False),
        ("y = a - b", "a = 100.3, b = 100.1, y = 0.20000000001", False),
        ("y = a^b", "a = 1.000001, b = 1e6, y = 2.7183", False),
        ("y = sign(a - b)", "a = 2, b = 2, y = 0.001", False),
    ],
)
def test_a_tolerance_of_zero_means_a_few_roundings(verified, equation, row, passes):
    assert (
        verified(record(equation, check(f"rows = [{{ {row} }}]"), y="1", a="1", b="1")).checks[0].passed
        is passes
    )


@pytest.mark.parametrize(
    ("side", "value", "passes"),
    [
        ("sin(pi * a) / (pi * a)", 1, True),
        ("(1 - cos(a)) / a", 0, True),
        ("1 + a * ln(a)", 1, True),
        ("sin(pi * a) / (pi * a)", 1.01, False),
        ("a / b", 1, False),
        ("a / abs(a)", 1, False),
        ("1 / a", 1e300, False),
        ("sqrt(a - 1)", 1, False),
        ("exp(exp(exp(100 + a)))", 1, False),
    ],
)
def test_zero_over_zero_takes_its_limit_if_it_has_just_one(verified, side, value, passes):
    table = check(f"rows = [{{ a = 0, b = 0, y = {value} }}]\ntolerance = 1e-9")
    assert verified(record(f"y = {side}", table, y="1", a="1", b="1")).checks[0].passed is passes


def test_a_removable_point_that_the_engine_chose_does_not_cost_the_mark(verified):
    library = check('call = "numpy:sinc"\narguments = ["x"]\nreturns = "y"\ntolerance = 1e-12')
    assert (
        verified(record("y = sin(pi * x) / (pi * x)", library, y="1", x="1; range = [-3, 3]")).status
        == "checked"
    )


@pytest.mark.parametrize(("power", "passes"), [(2, True), (3, False)])
def test_a_true_consequence_that_sympy_cannot_prove_does_not_fail(write_sheet, power, passes):
    symbols = {"M": "1; range = [0.17, 0.37]", "zeta": "1; range = [0.3, 0.5]"}
    files = {
        "formulas/p.toml": record(
            "M = exp(-pi * zeta / sqrt(1 - zeta^2))", id="P", M="1", zeta="1; range = [0.05, 0.9]"
        ),
        "formulas/x.toml": record(
            f"zeta = -ln(M) / sqrt(pi^{power} + ln(M)^2)", check('follows_from = ["P"]'), **symbols
        ),
    }
    assert results_of(write_sheet(files))["X1"].checks[0].passed is passes


def long_sum(count):
    names = [f"x{index}" for index in range(count)]
    side = " + ".join(f"{a}*{b}" for a, b in zip(names[::2], names[1::2], strict=True))
    row = ", ".join(f"{name} = 1.5" for name in names)
    table = check(f"rows = [{{ {row}, y = {2.25 * count / 2} }}]")
    return record(f"y = {side}", table, y="1", **dict.fromkeys(names, "1"))


def test_the_number_of_planted_errors_is_in_proportion_to_the_equation(write_sheet):
    def planted(count):
        formula = formula_of(write_sheet, long_sum(count))
        return len(plant(formula, Probes(formula)))

    assert planted(60) < 3.2 * planted(20)


def test_many_equal_inputs_get_one_piece_of_advice(verified, monkeypatch):
    monkeypatch.setattr(limits, "ADVICE_SECONDS", 600)  # However busy the machine is.
    (group,) = verified(long_sum(20)).planted.groups
    assert group.cause == "many inputs are equal in every row" and len(group.suggested_point) == 20


def test_a_large_matrix_is_probed_as_a_small_one(write_sheet):
    vector = "1; shape = [1000]"
    text = record("y = A @ x + b", y=vector, x=vector, b=vector, A="1; shape = [1000, 1000]")
    formula = formula_of(write_sheet, text)
    tracemalloc.start()
    planted = plant(formula, Probes(formula))
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert len(planted) > 10 and peak < 8e6  # Less than one such matrix.


def test_a_derivative_that_grows_without_end_is_that_checks_failure(verified):
    side = "partial(partial(" + "sin(x * exp(" * 4 + "x" + "))" * 4 + ", x, 4), x, 4)"
    (result,) = verified(record(f"y = {side}", rows(lambda x: 1, {"x": 0.1}), y="1", x="1")).checks
    assert not result.passed and "a derivative grows to more than" in result.error


def stumble(*_):
    raise ZeroDivisionError("no such luck")


@pytest.mark.parametrize(
    ("module", "name", "status"), [(trial, "stack", "failed"), (catching, "plant", "weak")]
)
def test_a_fault_of_the_judge_is_one_formulas_result_and_is_not_kept(
    write_sheet, monkeypatch, module, name, status
):
    root = write_sheet(
        {"formulas/a.toml": OHM + check(OHM_ROWS), "formulas/b.toml": record("y = x", y="m", x="m")}
    )
    with monkeypatch.context() as patched:
        patched.setattr(module, name, stumble)
        results = results_of(root)
    assert (results["E1"].status, results["X1"].status) == (status, "unchecked")
    assert "ZeroDivisionError: no such luck" in results["E1"].model_dump_json()
    assert results_of(root)["E1"].status == "checked"


def test_judging_and_advice_stop_at_their_time_limits(verified, monkeypatch):
    monkeypatch.setattr(limits, "ADVICE_SECONDS", -1)
    (group,) = verified(OHM + check(OHM_ROWS + "\ntolerance = 0.2")).planted.groups
    assert group.cause == "they are too many to trace"
    monkeypatch.setattr(trial, "seconds_for", lambda formula: -1)
    assert "judging took more than" in verified(OHM + check(OHM_ROWS)).checks[0].error


def test_an_error_that_differentiates_an_independent_variable_is_caught(verified):
    """One of the planted errors has x for w, and x is no expression of the evidence."""
    text = record(
        "M = k * partial(partial(w, x), x)",
        check(RUN + "tolerance = 1e-12"),
        M="N m",
        k="N m^2; range = [2, 9]",
        w="m",
        x="m; range = [0.1, 1]",
    )
    code = "import sympy\ndef f(k, x):\n    return {'w': sympy.Symbol('x') ** 3, 'M': sum([k * x] * 6)}"
    assert verified(text, code).status == "checked"
