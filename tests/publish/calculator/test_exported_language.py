"""Exported code for the whole language: sums, integrals, cases, entries, blocks, complex numbers and functions."""

import numpy as np
import pytest
from scipy import special

import random_equations
from exported_code import RUNNERS, Given, calls_of, in_each_language
from formulasheet.equations import tree
from formulasheet.equations.parser import parse_expression
from formulasheet.equations.printers.code import C, Matlab, Python
from formulasheet.equations.values import evaluate
from formulasheet.loading.sheet import load_sheet
from formulasheet.publish.calculator.exports import exports, exports_html, omissions
from formulasheet.publish.calculator.functions import cases_by_name
from regime_records import claimed, formula_of, record_of

#: The helpers aim at 1e-11 of the integral of the integrand's size for each piece, of which there are some ten.
METHOD = 1e-10


@pytest.fixture(scope="module")
def drawn(tmp_path_factory):
    cases = random_equations.with_formulas(tmp_path_factory.mktemp("sheet"))
    return [(each, formula, each.allowance(METHOD)) for each, formula in cases]


@in_each_language
def test_random_equations_agree_with_their_exports(drawn, language, tmp_path):
    values = random_equations.VALUES | {
        name: Given(random_equations.SYMBOLS[name].of, body)
        for name, body in random_equations.FUNCTION_TREES.items()
    }
    calls, expected = [], []
    for each, formula, allowance in drawn:
        own = [call for _, call in calls_of(formula, language, values)]
        is_possible = language is not C or (each.is_scalar and not each.has(tree.Integral))
        assert [name for _, name, _ in own] == [f"{formula.id}_y"] * is_possible, each.text
        calls += own
        expected += [(each, allowance)] * is_possible
    wrong = [
        (each.text, found, each.value, allowance)
        for (each, allowance), found in zip(expected, RUNNERS[language](calls, tmp_path), strict=True)
        if isinstance(found, str)
        or np.shape(found) != each.value.shape
        or not np.abs(found - each.value).max() <= allowance
    ]
    assert not wrong, "\n".join(map(str, wrong))


def formula_for(write_sheet, *equations, **symbols):
    return formula_of(write_sheet, record_of(*equations, **symbols))


def outcomes(language, calls, tmp_path):
    """The value of each call, which is NaN where the code raises."""
    if language is not Python:
        return [np.nan if isinstance(each, str) else each for each in RUNNERS[language](calls, tmp_path)]
    found = []
    for call in calls:
        try:
            found += RUNNERS[Python]([call], tmp_path)
        except (ValueError, IndexError):
            found.append(np.nan)
    return found


def assert_values(language, known, write_sheet, tmp_path, relative):
    """`known` has the value of each text at a = 0.6 and x = [1, 2, 4]."""
    symbols = {"y": "1", "a": "1", "x": 'unit = "1", shape = ["n"]'}
    formula = formula_for(write_sheet, *(f"y = {text}" for text in known), **symbols)
    calls = [call for _, call in calls_of(formula, language, {"a": 0.6, "x": np.array([1.0, 2.0, 4.0])})]
    found = dict(zip(known, map(float, outcomes(language, calls, tmp_path)), strict=True))
    assert found == pytest.approx(known, rel=relative, abs=0, nan_ok=True)


with_arrays = pytest.mark.parametrize("language", [Python, Matlab], ids=lambda each: each.title)
ROOT_PI = np.sqrt(np.pi)


@with_arrays
def test_each_block_of_a_side_has_its_function(language, write_sheet, tmp_path):
    square, tall = (f'unit = "1", shape = ["n", "{width}"]' for width in "nm")
    hold = "[[A_d, B_d], [0, eye]] = exp([[A, B], [0, 0]] * T)"
    formula = formula_for(write_sheet, hold, A_d=square, B_d=tall, A=square, B=tall, T="1")
    values = {"A": np.array([[0.0, 1], [0, 0]]), "B": np.array([[0.0], [1]]), "T": 0.5}
    known = {"A_d": np.array([[1, 0.5], [0, 1]]), "B_d": np.array([[0.125], [0.5]])}
    calls = {function.result: call for function, call in calls_of(formula, language, values | known)}
    assert list(calls) == ["residual", *known]
    for wanted, found in zip(
        known.values(), RUNNERS[language]([calls[n] for n in known], tmp_path), strict=True
    ):
        assert np.ravel(found) == pytest.approx(wanted.ravel())


@with_arrays
def test_an_integral_finds_narrow_peaks_steps_and_poles_at_its_ends(language, write_sheet, tmp_path):
    known = {
        "integral(t^2, t, a, 0)": -0.072,
        "1 + integral(1 / (t - a), t, a, a)": 1,
        "integral(ln(t - a), t, a, a + 1)": -1,
        "integral(1 / sqrt(1 - t^2), t, -1, 1)": np.pi,
        "integral(1 / sqrt(cos(t) - cos(a)), t, 0, a)": np.sqrt(2) * special.ellipk(np.sin(0.3) ** 2),
        "integral(t^4 * exp(t) / (exp(t) - 1)^2, t, 0, inf)": 4 * np.pi**4 / 15,
        "integral(t^-1.5, t, 1, inf)": 2,
        "integral(exp(-t / 1e-19), t, 0, inf)": 1e-19,
        "integral(exp(-t / 1e-7), t, 0, 1)": 1e-7,
        "integral(exp(-(t / 3e14)^2), t, -inf, inf)": 3e14 * ROOT_PI,
        "integral(exp(-((t - 1000) / 0.01)^2), t, -inf, inf)": 0.01 * ROOT_PI,
        "integral(1 + exp(-((t - a) / 1e-6)^2), t, 0, 1)": 1 + 1e-6 * ROOT_PI,
        "integral(exp(-(3 * t - 1000)^2 * 1e4), t, 0, 1e6)": 0.01 * ROOT_PI / 3,
        "integral(exp(-1e8 * ln(t / 50)^2) / t, t, 0, inf)": 1e-4 * ROOT_PI,
        "integral(cases(1, abs(t - a) < 1e-4, 0), t, 0, 100)": 2e-4,
        "integral(cases(1, t^2 < a, 0), t, -3, 100)": 2 * np.sqrt(0.6),
        "integral(1 / ((1 - r^2)^2 + (0.002 * r)^2), r, 0, inf)": np.pi / 0.004,
        "integral(floor(t), t, 0, 4.001)": 6.004,
        "integral(mod(t, a), t, 0, 6.1)": 1.805,
        "integral(exp(-730 - t^2), t, -inf, inf) + 1": 1,
        "integral(sin(40 * t)^2, t, 0, 2 * pi)": np.pi,
        "integral(sin(pi * t) * exp(-t / 5), t, 0, inf)": np.pi / (np.pi**2 + 0.04),
        "integral(integral(1, q, -sqrt(1 - p^2), sqrt(1 - p^2)), p, -1, 1)": np.pi,
    }
    assert_values(language, known, write_sheet, tmp_path, METHOD)


@with_arrays
def test_an_integral_that_has_no_value_gives_none(language, write_sheet, tmp_path):
    texts = [
        *(
            "1 / t, t, 0, 1",
            "1 / t, t, -1, 1",
            "t^-1.5, t, 0, 1",
            "1 / (t - a)^2, t, 0, 1",
            "1 / (t - a), t, a, 1",
        ),
        *("1 / (t^2 - a), t, 0, 1", "1 / t, t, 1, inf", "tan(t), t, 0, pi / 2", "1 / cos(t)^2, t, 0, 2"),
        *("sin(t), t, 0, inf", "t, t, -inf, inf", "exp(t), t, 0, inf", "1 + 1e-5 / t, t, 0, 1"),
        *("exp(-t) + 1e-20, t, 0, inf", "1 / (t * ln(t)), t, 2, inf", "1 + 1e-12 / t, t, 0, 1"),
    ]
    assert_values(language, {f"integral({text})": np.nan for text in texts}, write_sheet, tmp_path, 0)


@with_arrays
def test_a_narrow_peak_of_a_function_that_is_passed_in_is_found(language, write_sheet, tmp_path):
    formula = formula_for(
        write_sheet, "y = integral(f, t, 0, 1000)", y="1", t="1", f='unit = "1", of = ["t"]'
    )
    peaks = [f"{floor} + exp(-((t - 137.3) / 0.05)^2)" for floor in (0, 1)]
    calls = [(formula, "X1_y", [Given(("t",), parse_expression(text, ["t"]))]) for text in peaks]
    expected = [0.05 * ROOT_PI, 1000 + 0.05 * ROOT_PI]
    assert outcomes(language, calls, tmp_path) == pytest.approx(expected, rel=METHOD)


@in_each_language
def test_sums_settle_or_give_no_number(language, write_sheet, tmp_path):
    known = {
        "sum(20^k / factorial(k), k, 0, inf)": np.exp(20),
        "sum(1 / k^2, k, -inf, -1)": np.pi**2 / 6,
        "sum((-1)^k / (2 * k + 1), k, 0, inf)": np.pi / 4,
        "sum(1 / (k^2 + a^2), k, -inf, inf)": np.pi / 0.6 / np.tanh(0.6 * np.pi),
        "sum(k, k, -2, a / 0.2)": 3,
        "sum(sum(i * k, k, 1, i), i, 1, 3)": 25,
        "sum(a, a, 1, 5 * a) + a": 6.6,
        "product(k, k, 3, 2) + sum(k, k, 3, 2)": 1,
        "sqrt(product(k, k, 1, 30)) * sum(ln(2^k), k, 100, 100)": np.sqrt(special.gamma(31))
        * np.log(2.0**100),
        "sum(2^(-k) + k^(-k), k, 1, 2)": 2,
        "sum(1 / k, k, 1, inf)": np.nan,
        "sum((-1)^k, k, 0, inf)": np.nan,
        "sum(2^k, k, 0, inf)": np.nan,
        "sum(k, k, 1, a)": np.nan,
    }
    assert_values(language, known, write_sheet, tmp_path, METHOD)


@in_each_language
def test_cases_and_steps_forgive_rounding_and_are_undefined_where_their_condition_is(
    language, write_sheet, tmp_path
):
    known = {
        "cases(1, a / 0.2 >= 3, 2)": 1,
        "cases(1, a / 0.2 - 3 < 0, 2)": 2,
        "cases(1, a / 0.2 = 3, 2)": 1,
        "cases(1, a / 0.2 != 3, 2, a != 1)": 2,
        "cases(1, ln(-a) != 0, 2)": np.nan,
        "2 * cases(1 / (a - 0.6), a > 0.6, 5) + 1": 11,
        "cases(1, a < 0, 2, a > 1)": np.nan,
        "cases(1, ln(-a) < 0, 2)": np.nan,
        "cases(1, a > 0 and ln(-a) < 0, 2)": np.nan,
        "cases(1, a < 0 and ln(-a) < 0, 2)": 2,
        "floor(a / 0.2) + ceil(3 * (a - 0.5) / 0.3 + 2)": 6,
        "1 + mod(a, 0.2)": 1,
        "mod(-a, 1)": 0.4,
        "round(-a - 1.9)": -3,
    }
    with np.errstate(invalid="ignore"):
        assert_values(language, known, write_sheet, tmp_path, 1e-15)


@with_arrays
def test_entries_are_counted_from_1_and_never_wrap_round(language, write_sheet, tmp_path):
    known = {
        "x[1] + 10 * x[n]": 41,
        "x[a / 0.2]": 4,
        "sum(x[i] - x[i - 1], i, 2, n)": 3,
        "sum(i * x[n + 1 - i], i, 1, n)": 11,
        "sum(cases(x[i - 1], i > 1, 0), i, 1, n)": 3,
        "([[1, 1], [1, 0]]^100)[1, 2]": 354224848179261915075,
        "norm(sum(x, k, 2, 1)) + trace(product([[a, 0], [0, a]], k, 2, 1))": 2,
        **dict.fromkeys(["x[n - 3]", "x[a - 0.6]", "x[n + 1]", "x[1 + a]", "(2 * x)[n - 4]"], np.nan),
        **dict.fromkeys(["sum(x[i], i, 0, 2)", "sum(x[i - 1], i, 1, n)", "sum(x[-i], i, 1, 2)"], np.nan),
    }
    assert_values(language, known, write_sheet, tmp_path, 1e-14)


WIDE = {
    "besselj": [(order, x) for order in (0, 1, -3, 2.5, -1.3, 40) for x in (1e-3, 0.7, 33, 400)]
    + [(3, -2), (0, 0)],
    "binomial": [(5, 2), (5, 7), (5, -1), (-3, 2), (0.5, 3), (4.2, 1.7), (60, 30), (1000, 998), (300, 2.5)],
    "lambertw": [(-0.36,), (-1e-9,), (0,), (1,), (1e300,), (-1,)],
    "ellipe": [(-50,), (0,), (0.5,), (0.999999,), (1,), (2,)],
    "normal_quantile": [(1e-300,), (1e-12,), (0.1,), (0.5,), (0.975,), (0,), (2,)],
    "student_pdf": [(0, 1), (-3, 2.5), (2, 339), (2, 341)],
    "student_cdf": [(t, freedom) for t in (-30, -1.5, -1.4, 0, 1e-3, 2) for freedom in (0.5, 1, 9, 400)],
    "student_quantile": [(p, freedom) for p in (1e-9, 0.3, 0.5, 0.975) for freedom in (1, 9, 400)] + [(1, 3)],
}


@in_each_language
def test_special_functions_hold_over_their_whole_range(language, write_sheet, tmp_path):
    """Logarithms of up to 1,500 and recurrences of 500 steps each lose some three digits."""
    equations = [f"y = {name}({', '.join('ab'[: len(points[0])])})" for name, points in WIDE.items()]
    formula = formula_for(write_sheet, *equations, y="1", a="1", b="1")
    calls, expected = [], {}
    for name, (function, points) in zip(cases_by_name(formula), WIDE.items(), strict=True):
        for point in points:
            calls.append((formula, name, point))
            values = dict(zip("ab", point, strict=False))
            expected[function, point] = float(evaluate(cases_by_name(formula)[name][0].expression, values))
    found = dict(zip(expected, map(float, RUNNERS[language](calls, tmp_path)), strict=True))
    assert found == pytest.approx(expected, rel=2e-12, abs=0, nan_ok=True)


@in_each_language
def test_an_equation_in_units_takes_and_gives_si(language, write_sheet, tmp_path):
    antoine = '{ is = "p = 10^(8.07131 - 1730.63 / (233.426 + T))", in_units = true }'
    formula = formula_for(write_sheet, antoine, p="mmHg", T="degC")
    (boiling,) = RUNNERS[language]([(formula, "X1_p", [373.15])], tmp_path)
    assert boiling == pytest.approx(101325, rel=2e-4)  # The fit gives 760.09 mmHg.
    code = exports(formula)[language.title]
    assert "counts p in mmHg, T in degC" in code and "T (K, not degC)" in code


@in_each_language
def test_complex_values_keep_the_evaluators_side_of_a_branch_cut(language, write_sheet, tmp_path):
    number = 'unit = "1", complex = true'
    equations = "y = sqrt(-I)", "y = ln(-I)", "y = j * arg(-I)", "y = c * I", "y = sum((c / 10)^k, k, 0, inf)"
    formula = formula_for(write_sheet, *equations, y=number, I=number, c=f'{number}, value = "3-4j"')
    calls = [call for _, call in calls_of(formula, language, {"I": 4})]
    expected = [2j, np.log(4) + np.pi * 1j, np.pi * 1j, 12 - 16j, 1 / (0.7 + 0.4j)]
    assert list(map(complex, RUNNERS[language](calls, tmp_path))) == pytest.approx(expected, rel=1e-14)


@with_arrays
def test_mixed_units_and_constant_arrays_are_in_si(language, write_sheet, tmp_path):
    state = 'unit = ["mm", "km/h"]'
    formula = formula_for(
        write_sheet, "y = [[1, T], [0, 1]] @ x + b", y=state, x=state, T="s", b=f"{state}, value = [5, 36]"
    )
    (found,) = RUNNERS[language]([(formula, "X1_y", [[1, 2], 3])], tmp_path)
    assert found == pytest.approx([7.005, 12])
    assert "x ([m, m/s], not [mm, km/h])" in exports(formula)[language.title]


@with_arrays
def test_a_declared_size_is_read_off_the_arrays_which_must_agree_on_it(language, write_sheet, tmp_path):
    readings = 'unit = "1", shape = ["n"]'
    entry = claimed("y = sum(w[i] * x[i], i) / n", "n > 1")
    formula = formula_for(write_sheet, entry, y="1", n="1", w=readings, x=readings)
    calls = [(formula, "X1_y", each) for each in ([[1, 2], [3, 4]], [[1], [3]], [[1, 2], [3, 4, 5]])]
    assert outcomes(language, calls, tmp_path) == pytest.approx([5.5, np.nan, np.nan], nan_ok=True)


@in_each_language
def test_a_function_symbol_is_passed_in_and_called(language, write_sheet, tmp_path):
    symbols = {"y": "1", "f": 'unit = "1", of = ["t", "x"]', "t": "1", "x": "1", "h": "1"}
    formula = formula_for(write_sheet, "y = x + h * f(t + h / 2, x + h / 2 * f(t, x))", **symbols)
    slope = Given(("t", "x"), parse_expression("t - 2 * x", ["t", "x"]))
    assert RUNNERS[language]([(formula, "X1_y", [slope, 1, 2, 0.5])], tmp_path) == [1.375]
    assert "f(t, x), a function" in exports(formula)[language.title]


@with_arrays
def test_a_function_may_take_and_give_vectors(language, write_sheet, tmp_path):
    state = 'unit = "1", shape = ["n"]'
    symbols = {"y": state, "f": f'{state}, of = ["x"]', "x": state, "h": "1"}
    formula = formula_for(write_sheet, "y = x + cases(h * f(x + h * f), h > 0, 0)", **symbols)
    slope = Given(("x",), parse_expression("-2 * x", ["x"]), {"x": ("n",)})
    calls = [(formula, "X1_y", [slope, [1, 2], step]) for step in (0.25, -1)]
    assert np.array(RUNNERS[language](calls, tmp_path)).tolist() == [[0.75, 1.5], [1, 2]]


@in_each_language
def test_no_symbol_hides_what_the_code_calls(language, write_sheet, tmp_path):
    symbols = dict.fromkeys(
        ["y", "last", "whole", "range", "arrayfun", "series", "tgamma", "add_term", "k"], "1"
    )
    equation = "y = k + sum(whole * range * arrayfun, k, 1, last) * sum(series * add_term / gamma(i), i, tgamma, inf)"
    formula = formula_for(write_sheet, claimed(equation, "sum(i, i, 1, last) < 5"), **symbols)
    calls = [(formula, "X1_y", [last, 3, 5, 7, 1, 1, 2, 100]) for last in (2, 3)]
    found = list(map(float, RUNNERS[language](calls, tmp_path)))
    assert found == pytest.approx([100 + 420 * np.e, np.nan], rel=1e-14, nan_ok=True)


@in_each_language
def test_an_inequality_may_hold_a_sum(language, write_sheet, tmp_path):
    entries = "a < sum(k, k, 1, N) < 2 * a", claimed("a < product(k, k, 1, N)", "N > 1")
    formula = formula_for(write_sheet, *entries, a="1", N="1")
    calls = [call for n in (2, 3, 4) for _, call in calls_of(formula, language, {"a": 4, "N": n})]
    assert list(map(bool, RUNNERS[language](calls, tmp_path))) == [False, False, True, True, False, True]


def test_python_takes_arrays_of_points_where_it_chooses_or_integrates(write_sheet, tmp_path):
    formula = formula_for(write_sheet, "y = cases(0, a < 0, integral(t, t, 0, a))", y="1", a="1")
    (found,) = RUNNERS[Python]([(formula, "X1_y", [[-1, 1, 3]])], tmp_path)
    assert found == pytest.approx([0, 0.5, 4.5])


def test_python_has_only_what_it_needs_and_renames_only_what_it_must(write_sheet):
    readings = 'unit = "1", shape = ["n"]'
    formula = formula_for(write_sheet, "y = gamma * sum(x[i]^2, i) / n", y="1", gamma="1", x=readings)
    lines = [line for line in exports(formula)["Python"].splitlines() if line and "#" not in line]
    assert lines == [
        "import numpy as np",
        "def X1_y(gamma, x):",
        "    x = np.asarray(x, float)",
        "    n = len(x)",
        "    return gamma * sum(x[i - 1]**2 for i in range(1, n + 1)) / n",
    ]


def test_the_page_says_what_each_language_lacks_and_why(write_sheet):
    equations = "y = 2 * t", "y = norm(v)", "y = integral(s, s, 0, t)", "2 = diff(y, t)", "y = v[1]"
    page = exports_html(formula_for(write_sheet, *equations, y="1", t="1", v='unit = "1", shape = [2]'))
    assert 'data-language="C"' in page
    assert "No C for equations 2 and 5. The language has no arithmetic of vectors and matrices." in page
    assert "No C for equation 3. Its standard library cannot integrate." in page
    assert "No Python, C or MATLAB for equation 4. A derivative has no value at a single point." in page


def test_every_equation_of_a_sheet_has_code_or_a_reason_in_each_language(frozen_sheet):
    for formula in load_sheet(frozen_sheet).formulas.values():
        explained = {language for omission in omissions(formula) for language in omission.languages}
        assert {*exports(formula), *explained} == {"LaTeX", "Python", "C", "MATLAB"}, formula.id
