"""Measured rows: the rule, the fit, and what the second mark needs."""

from dataclasses import replace

import numpy as np
import pytest
from pytest import approx

from formulasheet.judge.measured.fitting import Misfit, best_fit
from formulasheet.judge.measured.laws import laws_of
from formulasheet.judge.results import FormulaResult
from formulasheet.loading.sheet import load_sheet
from formulasheet.verification.messages import details, measured_text
from regime_records import formula_of
from sheets import OHM, OHM_ROWS, measurement, record, result_of

#: Amplitudes in degrees and periods in seconds, from the log of Kaheman et al., arXiv:2205.06231.
PENDULUM = {
    "A": [89.29, 73.02, 61.31, 52.01, 44.22, 37.64, 31.79, 26.42, 20.84, 15.30],
    "T": [0.92396, 0.87308, 0.84531, 0.82758, 0.81541, 0.80683, 0.80030, 0.79538, 0.79113, 0.78791],
}
EXACT = "T = T_0 * (2 / pi) * ellipk(sin(A / 2)^2)"
SERIES = "T ~= T_0 * (1 + A^2 / 16)"
CURRENTS = np.array([0.5, 1, 1.5, 2, 2.5, 3])
#: Six errors with a mean of 0 and a sum of squares of 5.
SCATTER = np.array([0.5, -1, 1, -0.5, 0.5, -0.5]) * (5 / 3) ** 0.5
RESISTOR = {"I": CURRENTS, "V": 4 * CURRENTS + 0.02 * SCATTER}
VOLTMETER = 'uncertainty = { V = "20 mV" }\n'


def pendulum(equations, model_error="0.05 %", more=""):
    keys = f'uncertainty = {{ A = 0.009, T = "45 us" }}\nfit = ["T_0"]\nmodel_error = "{model_error}"\n{more}'
    return record(equations, measurement(PENDULUM, keys), T="s", T_0="s", A="deg; range = [0, 180]")


def laws(result):
    return result.checks[-1].measurement.laws


def outcomes(result):
    return {error.text: error.outcome for error in laws(result)[0].planted}


def test_the_real_pendulum_validates_the_exact_law(verified):
    result = verified(pendulum(EXACT))
    (law,), (check,) = laws(result), result.checks
    assert result.validated and check.passed and not result.notices
    assert (law.chi_squared, law.freedom, law.limit) == (approx(3.8, abs=0.05), 9, approx(27.9, abs=0.05))
    assert law.largest_e_n == approx(0.67, abs=0.005)
    assert law.least_model_error == approx(0.00018, abs=5e-6)
    assert check.fitted["T_0"].value == approx(0.78493, abs=5e-6)
    assert check.fitted["T_0"].u == approx(0.78493 * 5e-4 / 10**0.5, rel=0.02)
    assert outcomes(result)["T = T_0 * ellipk(sin(A / 2)^2)"] == "absorbed"
    assert outcomes(result)["T = T_0 * (2 / pi) * ellipk(sin(A / 2))"] == "caught"


@pytest.mark.parametrize(
    ("equation", "model_error", "chi_squared", "least"),
    [
        (EXACT, "0", 292, 0.00018),
        ("T ~= T_0 * (1 + A^2 / 16 + 11 * A^4 / 3072)", "0.05 %", 51, 0.00068),
        (SERIES, "0.05 %", 1700, 0.0039),
        ("T = T_0", "0.05 %", 87_000, 0.028),
    ],
)
def test_the_real_pendulum_rejects(verified, equation, model_error, chi_squared, least):
    result = verified(pendulum(equation, model_error))
    assert result.status == "failed" and not result.validated and not result.checks[0].passed
    # The figures are given to two digits.
    assert (laws(result)[0].chi_squared, laws(result)[0].least_model_error) == approx(
        (chi_squared, least), rel=0.03
    )


def test_an_approximation_is_judged_only_where_it_is_claimed(verified):
    result = verified(pendulum([EXACT, {"is": SERIES, "when": "A <= '41 deg'"}]))
    assert result.validated
    assert [(law.points, law.chi_squared) for law in laws(result)][1] == (5, approx(5.85, abs=0.05))


def test_an_equation_with_too_few_rows_of_its_own(verified):
    equations = [EXACT, {"is": SERIES, "when": "A <= '21 deg'"}]
    assert "21 deg, and has 2" in verified(pendulum(equations)).notices[0]
    assert "and has 2" in verified(pendulum(equations, more="equations = [1, 2]")).checks[0].error


def test_a_rival_must_be_rejected(verified):
    result = verified(pendulum(EXACT, more=f'rivals = ["T = T_0", "{SERIES}"]'))
    assert result.validated and all(rival.rejected for rival in result.checks[0].measurement.rivals)
    result = verified(pendulum(EXACT, "0.5 %", f'rivals = ["{SERIES}"]'))
    assert not result.validated and "do not reject the rival" in result.checks[0].error


def test_a_rival_is_fitted_with_its_own_parameters(verified):
    rival = 'rivals = [{ is = "T = T_0 * (1 + b * A^2 + c * A^4)", fit = ["b", "c"] }]'
    (found,) = verified(pendulum(EXACT, more=rival)).checks[0].measurement.rivals
    assert not found.rejected and found.fitted == ["T_0", "b", "c"]


def test_the_two_marks_are_apart(write_sheet):
    alone = OHM + measurement(RESISTOR, VOLTMETER + 'fit = ["R"]')
    root = write_sheet({"formulas/a.toml": alone})
    result, formula = result_of(root), load_sheet(root)["E1"]
    assert (result.status, result.validated) == ("unchecked", True)
    assert "no check but a measurement" in details(formula, result, strict=True)
    assert measured_text(formula, result)[0] == "◆ measured: within 0.7 % from 0.5 to 3 A, R fitted"
    both = f'{alone}\n[[checks]]\ntitle = "Rows"\nkind = "reference"\n{OHM_ROWS}'
    result = result_of(write_sheet({"formulas/a.toml": both}))
    assert result.validated and result.mark.startswith("✓ 1/1")
    assert not result_of(write_sheet({"formulas/a.toml": both.replace("V = 45", "V = 46")})).validated


def test_results_that_say_nothing_of_measurements_open():
    check = {"title": "A", "kind": "reference", "passed": True}
    stored = {"id": "A", "file": "a.toml", "status": "checked", "units_ok": True, "checks": [check]}
    assert not FormulaResult.model_validate(stored).validated


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        (pendulum(EXACT, more="simulated = true"), "simulated"),
        (pendulum(SERIES, "30 %"), "uncertain by more than 10 %"),
        (
            OHM + measurement(RESISTOR, VOLTMETER + 'common = { R = "5 ± 0.45 ohm" }'),
            "differ by more than 10 %",
        ),
        (
            OHM
            + measurement({"I": [1, 2, 3], "V": [4.02, 7.98, "20 ± 9"]}, VOLTMETER + "common = { R = 4 }"),
            "row 3 is uncertain by more than 10 %",
        ),
        (pendulum(SERIES, "8 %"), "catches only"),
        (pendulum("T = T_0", "3 %"), "catches only 0"),
        (pendulum(SERIES, "0").replace('"45 us"', '"0.2 s"'), "uncertain by more than 10 %"),
        (pendulum(EXACT, "0").replace('"45 us"', '"5 ms"'), "scatter far less"),
        (
            OHM + measurement({"I": CURRENTS, "V": 4 * CURRENTS}, VOLTMETER + 'fit = ["R"]'),
            "scatter far less",
        ),
        (
            OHM + measurement({"I": [2] * 6, "V": 8 + 0.02 * SCATTER}, VOLTMETER + 'fit = ["R"]'),
            "absorbs every planted error",
        ),
        (
            record(
                "y = a + b * x + c * x^2 + d * x^3",
                measurement(
                    {"x": [*CURRENTS, 3.5], "y": 2 + np.sin([*CURRENTS, 3.5]) / 3},
                    'uncertainty = { y = 0.01 }\nfit = ["a", "b", "c", "d"]',
                ),
                **dict.fromkeys("yxabcd", "1"),
            ),
            "4 parameters would fit many laws",
        ),
    ],
    ids=lambda value: value if len(value) < 40 else "",
)
def test_an_agreement_that_could_hardly_fail_validates_nothing(verified, text, reason):
    result = verified(text)
    assert result.checks[0].passed and not result.validated
    assert reason in result.notices[0]


@pytest.mark.parametrize(
    ("equations", "keys", "cause"),
    [
        ("V = I * a * b", 'fit = ["a", "b"]', "cannot fix a and b"),
        ("V = I * (a + b)", 'fit = ["a", "b"]', "cannot fix a and b"),
        ("a * V = b * I", 'fit = ["a", "b"]', "cannot fix a and b"),
        ("V = 4 * I * a / a", 'fit = ["a"]', "cannot fix a"),
        ("V = I * a", 'fit = ["a", "b"]', "cannot fix b, which is in no equation"),
        ("V = I * a * b", 'fit = ["a"]', "the rows lack b"),
        ("V = a * sqrt(1 - I)", 'fit = ["a"]', "is undefined"),
        ("V = -I * p", 'fit = ["p"]', "lies outside its range"),
        ("V = -I * a", 'fit = ["a"]', "breaks the assumption a > 0"),
        (["V = I * a", "V = 2 * I * a"], 'fit = ["a"]', "but V = 2 * I * a needs a = 1.99"),
        ("V <= I * a", 'fit = ["a"]', "equalities of real scalars"),
        ("V = I * a", 'fit = ["a"]\nmodel_error = "1 mm"', "the model error is in mm"),
        (["a = 4 * I + V", "a = V + 4 * I"], "", "judges nothing"),
    ],
)
def test_rows_that_cannot_decide_fail_at_their_check(write_sheet, equations, keys, cause):
    symbols = {**dict.fromkeys("VIab", "1"), "p": "1; range = [1, 9]"}
    check = measurement(RESISTOR, "uncertainty = { V = 0.02 }\n" + keys)
    root = write_sheet({"formulas/a.toml": record(equations, check, top='assumes = ["a > 0"]', **symbols)})
    result = result_of(root)
    assert result.status == "failed" and cause in result.checks[0].error
    assert details(load_sheet(root)["X1"], result).startswith("formulas/a.toml:12: the check")


def test_a_fit_that_runs_away_is_refused(verified):
    rows = {"x": CURRENTS, "y": CURRENTS + 0.01 * CURRENTS**2}
    check = measurement(rows, 'uncertainty = { y = 0.01 }\nfit = ["a", "b"]')
    result = verified(record("y = a * (1 - exp(-x / b^2))", check, **dict.fromkeys("yxab", "1")))
    assert "does not converge" in result.checks[0].error or "cannot fix a and b" in result.checks[0].error


def test_an_output_needs_its_uncertainty(verified):
    result = verified(OHM + measurement(RESISTOR, 'uncertainty = { I = 0.01 }\nfit = ["R"]'))
    assert "V has no uncertainty" in result.checks[0].error


@pytest.mark.parametrize(("volts", "passes"), [(8.039, True), (8.041, False)])
def test_one_row_passes_up_to_an_e_n_of_1(verified, volts, passes):
    result = verified(OHM + measurement({"I": [2], "R": [4], "V": [volts]}, VOLTMETER))
    assert result.checks[0].passed == result.validated == passes


def test_a_shared_error_gives_the_chi_squared_and_the_fit_of_its_covariance_matrix(verified):
    volts = RESISTOR["V"] + 0.07
    keys = VOLTMETER + 'shared_uncertainty = { V = "50 mV" }\nfit = ["R"]'
    result = verified(OHM + measurement({"I": CURRENTS, "V": volts}, keys))
    weights = np.linalg.inv(0.02**2 * np.eye(6) + 0.05**2)
    variance = 1 / (CURRENTS @ weights @ CURRENTS)
    ohms = variance * (CURRENTS @ weights @ volts)
    residuals = volts - ohms * CURRENTS
    assert laws(result)[0].chi_squared == approx(residuals @ weights @ residuals)
    assert dict(result.checks[0].fitted["R"]) == approx({"value": ohms, "u": variance**0.5})
    assert laws(result)[0].rows[0].u == approx(np.hypot(0.02, 0.05))


def test_a_shared_factor_widens_a_fit_and_does_not_move_it(verified):
    plain, scaled = (
        verified(OHM + measurement(RESISTOR, f'{VOLTMETER}{keys}\nfit = ["R"]')).checks[0].fitted["R"]
        for keys in ("", 'shared_uncertainty = { V = "5 %" }')
    )
    assert scaled.value == approx(plain.value, abs=0.01 * plain.u)
    assert scaled.u == approx(np.hypot(plain.u, 0.05 * plain.value), rel=1e-4)


def test_a_common_value_has_one_error_for_all_rows(verified):
    """An error of 1.5 uncertainties in R is one term of χ², and not one for each row."""
    result = verified(OHM + measurement(RESISTOR, VOLTMETER + 'common = { R = "4.15 ± 0.1 ohm" }'))
    assert laws(result)[0].chi_squared == approx(5 + 1.5**2, abs=0.15)


def test_a_fit_finds_parameters_far_from_1(verified):
    times = np.linspace(1, 40, 6) * 1e-6
    check = measurement(
        {"t": times, "V": 320 * np.exp(-times / 15e-6) + 0.2 * SCATTER},
        'uncertainty = { V = 0.2 }\nfit = ["V_0", "tau"]',
    )
    result = verified(record("V = V_0 * exp(-t / tau)", check, V="V", V_0="V", t="s", tau="s"))
    fitted = result.checks[0].fitted
    assert result.validated
    assert abs(fitted["tau"].value - 15e-6) < 3 * fitted["tau"].u < 2e-7


def test_errors_in_a_definition_show_in_the_law_that_uses_it(verified):
    check = measurement(
        {"r": CURRENTS, "F": 40 * np.pi * CURRENTS**2 + SCATTER}, 'uncertainty = { F = 1 }\nfit = ["p"]'
    )
    result = verified(record(["F = p * A", "A = pi * r^2"], check, F="N", p="Pa", A="m^2", r="m"))
    assert result.validated
    assert (outcomes(result)["A = 2 * pi * r^2"], outcomes(result)["A = pi * r"]) == ("absorbed", "caught")


@pytest.mark.parametrize(
    "keys",
    [
        "uncertainty = { y = 0.05 }\ncommon = { a = 3, b = 0.4 }",
        'uncertainty = { y = 0.05, x = "2 %" }\ncommon = { a = 3, b = 0.4 }',
        'uncertainty = { y = 0.05 }\nshared_uncertainty = { y = "3 %", x = 0.1 }\ncommon = { a = 3, b = 0.4 }',
        'uncertainty = { y = 0.05 }\nfit = ["a", "b"]',
        'uncertainty = { y = 0.05, x = "2 %" }\nshared_uncertainty = { y = 0.1 }\nfit = ["a", "b"]',
    ],
    ids=["outputs", "inputs", "shared", "fitted", "all"],
)
def test_under_1_percent_of_tables_that_obey_a_law_are_rejected(write_sheet, keys):
    rejected, mean = simulated_tables(write_sheet, keys, 300)
    assert rejected < 0.01
    assert mean == approx(
        1, abs=4 * (2 / 8 / 300) ** 0.5
    )  # Four standard errors: so the rule is not lax either.


def simulated_tables(write_sheet, keys, count):
    """The share of tables that are rejected, and their mean χ² for each degree of freedom."""
    x = np.linspace(0.5, 5, 10)
    truth = {"x": x, "y": 3 * np.exp(0.4 * x)}
    text = record(
        "y = a * exp(b * x)", measurement(truth, keys), x="1", y="1", a="1; example = 2", b="1; example = 0.5"
    )
    formula = formula_of(write_sheet, text)
    rows = formula.checks[0].method.observations
    (law,) = laws_of(formula, formula.checks[0], rows)
    rng, fits = np.random.default_rng(0), []
    for _ in range(count):
        values = dict(rows.values)
        for name, u in rows.u.items():
            values[name] = values[name] + rng.normal(0, u)
        for name, margin in rows.shared.items():
            values[name] = values[name] + rng.normal() * margin.of(values[name])
        typical = {name: formula.symbols[name].example for name in rows.fit}
        with np.errstate(all="ignore"):
            fits.append(best_fit(Misfit(law, replace(rows, values=values), {}, typical)))
    freedom = len(x) - len(rows.fit)
    return np.mean([not fit.passes for fit in fits]), np.mean([fit.chi_squared / freedom for fit in fits])
