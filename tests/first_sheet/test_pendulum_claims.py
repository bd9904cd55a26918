"""Modules 6 and 8 answer for any real pendulum, warn where a law does not hold, and catch a mistyped digit."""

import math

import numpy as np
import pytest
from pytest import approx

import formulasheet
import friction
from formulasheet.loading.sheet import load_sheet
from sheets import results_of

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")  # The tests read them from the results.

IDS = [*(f"F6.{number:02}" for number in range(1, 11)), *(f"F8.{number:02}" for number in range(1, 5))]
I, K = 0.0058208, 0.344331


@pytest.fixture(scope="module")
def root(copy_sheet, tmp_path_factory):
    return copy_sheet(tmp_path_factory.mktemp("pendulum"), *IDS)


@pytest.fixture(scope="module")
def sheet(root):
    return formulasheet.load(root)


@pytest.fixture(scope="module")
def records(root):
    return load_sheet(root)


@pytest.fixture(scope="module")
def results(root):
    return results_of(root, jobs=1)


@pytest.mark.parametrize("id_", IDS)
def test_each_is_checked_finely_and_without_a_notice(results, id_):
    result = results[id_]
    assert (result.status, result.notices, result.omissions) == ("checked", [], [])
    assert result.resolution < 1e-3


@pytest.mark.parametrize("id_", IDS)
def test_each_example_lies_within_the_evidence_of_every_equation(records, results, id_):
    for tested in results[id_].tested_by_equation:
        for name, (low, high) in tested.items():
            example = records[id_].symbols[name].example
            assert example is None or low <= np.min(example) <= np.max(example) <= high, name


@pytest.mark.parametrize("id_", IDS)
def test_several_equations_each_have_a_caption_of_their_own(records, id_):
    captions = records[id_].captions
    assert len(captions) == 1 or (all(captions) and len(set(captions)) == len(captions))


@pytest.fixture(scope="module")
def mistyped(copy_sheet, repository, tmp_path_factory):
    """F6.09 with each wrong divisor in place of 3072, and only its derivations, which are quick."""
    root = copy_sheet(tmp_path_factory.mktemp("mistyped"))
    text = (repository / "formulas/pendulum/large-swing-period.toml").read_text(encoding="utf-8")
    tables = text.split("[[sweeps]]")[0].split("[[checks]]")
    quick = "[[checks]]".join(table for table in tables if "kind =" not in table or "derivation" in table)
    for divisor in ("3027", "3071", "3072", "3073"):
        record = quick.replace("A^4 / 3072", f"A^4 / {divisor}").replace('id = "F6.09"', f'id = "D{divisor}"')
        (root / f"formulas/{divisor}.toml").write_text(record, encoding="utf-8")
    return root


@pytest.mark.parametrize("seed", range(20))
def test_a_mistyped_coefficient_of_the_longer_series_fails(mistyped, seed):
    statuses = {id_: result.status for id_, result in results_of(mistyped, seed=seed, jobs=1).items()}
    assert statuses == {"D3027": "failed", "D3071": "failed", "D3072": "checked", "D3073": "failed"}


@pytest.mark.parametrize(
    ("id_", "symbol", "inputs", "expected"),
    [
        ("F6.07", "I", {"T": "1593 ms", "k": 3.661}, 0.235),
        ("F6.07", "k", {"T": 4, "I": 2000}, 4935),
        ("F6.01", "d_2", {"d": 0, "m_1": 900, "d_1": 30, "m_2": 2700}, -10),
        ("F6.02", "m", {"I_axis": 50, "r": 0.5}, 400),
        (
            "F6.05",
            "theta_ddot",
            {"I": 0.2, "b": 0, "theta_dot": 0, "k": 3, "theta": "30 deg", "tau": 0},
            -7.5,
        ),
        ("F6.09", "A", {"T": 4, "T_0": 1}, 179.1),
        ("F8.01", "b", {"sigma": 0.5, "I": 40}, 40),
        ("F8.02", "N", {"delta": 0.001, "A_0": 5, "A_N": 5 / math.e}, 1000),
        ("F8.03", "f", {"k": 50, "A_0": 90, "A_1": 60}, 9.549),
        ("F8.04", "n", {"I": 2, "I_link": 1, "I_rotor": 4e-6}, 500),
    ],
)
def test_a_real_input_is_neither_refused_nor_warned_of(sheet, id_, symbol, inputs, expected):
    result = sheet[id_].solve(symbol, inputs)
    assert result.value == approx(expected, rel=2e-3)
    assert not result.warnings


def test_an_energy_gives_a_fast_speed_either_way(sheet):
    inputs = {"E": 250, "I": 0.2, "k": 3, "theta": 0}
    with pytest.raises(formulasheet.SheetError, match="several roots: -50, 50 rad/s"):
        sheet["F6.10"].solve("theta_dot", inputs)
    result = sheet["F6.10"].solve("theta_dot", inputs, within=(0, 100))
    assert result.value == approx(50)
    assert not result.warnings


def test_a_wide_swing_takes_the_exact_period(sheet):
    result = sheet["F6.09"].solve("T", {"T_0": 1, "A": 170})
    assert result.value == approx(2.43936, rel=1e-5)
    assert not result.warnings


@pytest.mark.parametrize(("equation", "edge", "shortfall"), [(2, 41, 0.36), (3, 72, 0.25)])
def test_a_series_is_good_to_its_edge_and_warns_beyond(sheet, equation, edge, shortfall):
    def tried(degrees):
        exact, series = (
            sheet["F6.09"].solve("T", {"T_0": 1, "A": degrees}, equation=n) for n in (1, equation)
        )
        return 1 - series.value / exact.value, series.warnings

    error, warnings = tried(edge)
    assert 0 < error < 1e-3
    assert not warnings
    assert tried(edge + 1)[1]
    error, (warning,) = tried(170)
    assert error == approx(shortfall, abs=0.005)
    assert f"claimed only where A <= {edge} deg, not at A = 170 deg" in warning


@pytest.mark.parametrize(
    ("id_", "symbol", "inputs", "words"),
    [
        ("F6.07", "T", {"I": -1, "k": -1}, "assumes I > 0"),
        ("F6.08", "L_eq", {"I": 0.001, "m": 1, "d": 1}, "assumes I >= m * d^2"),
        ("F8.01", "sigma", {"b": 1, "I": I, "k": K}, "assumes b^2 < 4 * I * k"),
        ("F8.02", "delta", {"A_0": 2, "A_N": 5, "N": 16}, "assumes A_N <= A_0"),
        ("F8.02", "delta", {"A_0": 60, "A_N": 20, "N": 16}, "not at A_0 = 60 deg"),
        ("F8.03", "Delta_A", {"f": 5e-4, "k": K, "A_0": 90}, "not at A_0 = 90 deg"),
        ("F8.03", "Delta_A", {"f": 5e-4, "k": K, "A_0": 0.05}, "not at A_0 = 0.05 deg"),
        ("F8.03", "A_1", {"f": 0.01, "k": K, "A_0": 179}, "claimed only where f < k * sin(A_0)"),
    ],
)
def test_inputs_at_which_a_law_does_not_hold_draw_a_warning(sheet, id_, symbol, inputs, words):
    assert words in " ".join(sheet[id_].solve(symbol, inputs).warnings)


@pytest.mark.parametrize("b", [1e-5, 1e-3, 0.01, 0.05, 0.08])
def test_the_decrement_at_ten_degrees_is_good_to_its_caption_under_any_damping(b):
    release = math.radians(10)
    found = friction.decrement_from(release, b, 1)
    by_peaks = math.log(release / found["A_N"])
    assert [by_peaks, found["sigma"] * found["T_d"]] == approx([found["delta"]] * 2, rel=0.0035)
