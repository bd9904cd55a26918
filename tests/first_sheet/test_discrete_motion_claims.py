"""The records of module 1 claim what is true, warn outside it, and take real inputs."""

import warnings

import numpy as np
import pytest
from pytest import approx

import formulasheet
import integrators
from formulasheet.equations.conditions import satisfied
from formulasheet.equations.values import evaluate
from formulasheet.loading.sheet import load_sheet
from sheets import results_of

IDS = [f"F1.0{number}" for number in range(10)]
DRAWS = 400_000


@pytest.fixture(scope="module")
def root(copy_sheet, tmp_path_factory):
    return copy_sheet(tmp_path_factory.mktemp("discrete"), *IDS)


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
def test_each_is_checked_to_one_percent_with_no_notice(results, id_):
    assert (results[id_].status, results[id_].notices) == ("checked", [])
    assert results[id_].resolution <= 0.01


def test_every_equation_has_a_caption_of_its_own(records):
    for formula in records.formulas.values():
        assert len(set(filter(None, formula.captions))) == len(formula.equations)


@pytest.mark.parametrize(
    ("id_", "symbol", "inputs", "warning"),
    [
        ("F1.05", "E_max", {"E_0": 1, "omega": 10, "h": 0.5}, r"only where omega \* h < 2, not at"),
        ("F1.05", "E_min", {"E_0": 1, "omega": 10, "h": 0.5}, r"only where omega \* h < 2, not at"),
        ("F1.05", "epsilon_T", {"omega": 10, "h": 0.1}, r"only where omega \* h <= 0.2, not at"),
        ("F1.04", "epsilon_2", {"epsilon": 0.5, "h": 0.01, "h_2": 0.001}, "not at epsilon = 0.5"),
        ("F1.04", "x_next", {"x": 1, "v": 1, "h": -0.1}, "assumes h > 0"),
    ],
)
def test_an_answer_outside_the_claim_comes_with_a_warning(sheet, id_, symbol, inputs, warning):
    with pytest.warns(UserWarning, match=warning):
        sheet[id_].solve(symbol, inputs)


@pytest.mark.parametrize(
    ("id_", "symbol", "inputs", "known"),
    [
        ("F1.01", "theta_prev", {"theta_now": -500, "theta_dot": 2, "theta_ddot": 0, "h": 1}, -502),
        ("F1.02", "h", {"s": 0.5, "s_v": 0.5}, 2**0.5),
        ("F1.03", "v_bias", {"Delta_x": -7200, "h": 60, "N": 60}, -2),
        ("F1.04", "x", {"x_next": -40, "v": 30, "h": 2}, -100),
        ("F1.08", "V", {"L": 500, "T": 100}, -400),
        ("F1.05", "h", {"E_0": 1, "E_max": 2, "omega": 1e-3}, 1000),
        ("F1.07", "m", {"h_Euler": 0.02, "k": 5e7}, 5000),
    ],
)
def test_inputs_far_from_the_bench_are_solved_for(sheet, id_, symbol, inputs, known):
    with warnings.catch_warnings():
        warnings.filterwarnings("error", ".*(range|claimed|assumes)")
        assert sheet[id_].solve(symbol, inputs).si == approx(known)


def test_the_example_stages_of_rk4_give_mujocos_step_of_the_example_spring(records, sheet):
    symbols = records["F1.06"].symbols
    given = {name: symbols[name].example for name in ("y_n", "h", "k_1", "k_2", "k_3", "k_4")}
    step = integrators.one_step("RK4", *given["y_n"], given["h"], symbols["omega"].example)
    # The stages are typed to 5e-8, and the step is 0.002.
    assert sheet["F1.06"].solve("y_next", given).si == approx([step["x_next"], step["v_next"]], abs=1e-10)


def test_readings_are_summed_into_a_position(sheet):
    assert sheet["F1.03"].solve("x_N", {"x_0": 2, "h": 0.5, "v": [1, 2, -4]}).si == approx(1.5)


def log_uniform(rng, low, high):
    return np.exp(rng.uniform(np.log(low), np.log(high), DRAWS))


def sinusoids(rng):
    """Exact readings of sin(t), at any phase and step."""
    t, h = rng.uniform(-np.pi, np.pi, DRAWS), log_uniform(rng, 1e-3, 1)
    now, before, speed = np.sin(t), np.sin(t - h), np.cos(t)
    readings = {"theta_now": now, "theta_prev": before, "epsilon": speed - (now - before) / h}
    return {**readings, "theta_dot": speed, "theta_ddot": -now, "theta_dddot": -speed, "h": h, "omega": 1.0}


def explicit_state(h, steps):
    return (1 - 1j * h) ** steps


def semi_implicit_state(h, steps):
    half_turn = np.arcsin(h / 2)
    return (np.cos((2 * steps + 1) * half_turn) - 1j * np.sin(2 * steps * half_turn)) / np.cos(half_turn)


def rk4_state(h, steps):
    return np.polyval([1 / 24, 1 / 6, 1 / 2, 1, 1], -1j * h) ** steps


def springs(state):
    """Errors of a spring of 1 rad/s at two steps. `state` solves a method's recurrence for x + iv."""

    def draw(rng):
        h, steps = log_uniform(rng, 1e-3, 1), log_uniform(rng, 1, 1e3).round()
        t = h * steps
        steps_2 = np.ceil(t / log_uniform(rng, 1e-3, 1))
        epsilon, epsilon_2 = (np.abs(state(t / n, n) - np.exp(-1j * t)) for n in (steps, steps_2))
        above_rounding = np.minimum(epsilon, epsilon_2) > 1e-10
        values = {"h": h, "h_2": t / steps_2, "t": t, "epsilon": epsilon, "epsilon_2": epsilon_2}
        return {"omega": 1.0, "N": 1} | {name: value[above_rounding] for name, value in values.items()}

    return draw


@pytest.mark.parametrize(
    ("id_", "number", "draw"),
    [
        ("F1.01", 1, sinusoids),
        ("F1.01", 2, sinusoids),
        ("F1.04", 4, springs(explicit_state)),
        ("F1.05", 6, springs(semi_implicit_state)),
        ("F1.06", 1, springs(rk4_state)),
    ],
)
def test_an_approximation_is_within_its_tolerance_wherever_it_is_claimed(records, id_, number, draw):
    """Far more points than a check can simulate. The worst also comes near the tolerance, so none is slack."""
    formula = records[id_]
    values = {name: np.asarray(value) for name, value in draw(np.random.default_rng(0)).items()}
    claimed = satisfied((*formula.when(number), *formula.assumes), values, {})
    left, right = (evaluate(side, values, {})[claimed] for side in formula.equations[number - 1].sides)
    worst = np.max(np.abs(left - right) / np.maximum(np.abs(left), np.abs(right)))
    tolerance = max(check.tolerance for check in formula.checks if number in formula.equations_for(check))
    assert 0.8 * tolerance < worst <= tolerance
