"""Checks that pass and yet could not fail come out weak, and the result names what survives."""

import pytest

from sheets import check, record, results_of

CODE = """
import math
import numpy as np
import budget, ringdown, timing

def inertia_at_five_degrees(I, k):
    found = ringdown.frequencies(I, k, zeta=0.011, A=math.radians(5))
    return {"omega_d": found["omega_d"], "sigma": found["sigma"]}

def budget_at_the_bench(m_read, delta_m, L_s, delta_L, T, delta_T, g, delta_g, rng):
    from formulasheet import Estimate
    pairs = [(m_read, delta_m), (L_s, delta_L), (T, delta_T), (g, delta_g)]
    spread = budget.measured_inertia(*(rng.normal(value, u, 400_000) for value, u in pairs)).std()
    return {"I": budget.measured_inertia(m_read, L_s, T, g), "delta_I": Estimate(spread, spread / 800_000**0.5)}
"""


@pytest.fixture(scope="module")
def results(copy_sheet, repository, tmp_path_factory):
    def with_only(name, *checks):
        text = (repository / f"formulas/validation/{name}.toml").read_text(encoding="utf-8")
        return text.split("[[checks]]")[0] + "".join(checks)

    records = {
        "inertia": record(
            "I = k / (omega_d^2 + sigma^2)",
            check('run = "weak.py:inertia_at_five_degrees"\ntolerance = 1e-3', kind="simulation"),
            I="kg m^2; example = 0.0058208",
            k="N m/rad; example = 0.344331",
            omega_d="rad/s",
            sigma="1/s",
        ),
        "budget": with_only(
            "inertia-budget", check('run = "weak.py:budget_at_the_bench"', kind="monte-carlo")
        ),
        "gravity": with_only(
            "local-gravity", check("rows = [{ phi = 45, h = 0, g = 9.806197769 }]\ntolerance = 1e-9")
        ),
        "cycles": with_only(
            "period-uncertainty",
            check(
                'run = "timing.py:best_count"\npoints = [{ zeta = 0.05 }]\ntolerance = 2e-7',
                kind="simulation",
            ),
        ),
    }
    root = copy_sheet(tmp_path_factory.mktemp("weak"))
    (root / "checks/weak.py").write_text(CODE)
    for name, text in records.items():
        (root / f"formulas/{name}.toml").write_text(text, encoding="utf-8")
    return results_of(root)


@pytest.mark.parametrize(
    ("id_", "survivor", "cause"),
    [
        ("X1", "I = k / (omega_d^2)", "smaller than the checks allow"),
        ("X1", "I = k / (omega_d^2 + 2 * sigma^2)", "smaller than the checks allow"),
        (
            "F9.03",
            "(delta_I / I)^2 ~= (delta_m / m_read)^2 + (delta_L / L_s)^2 + (2 * delta_T / T)^2",
            "smaller than",
        ),
        (
            "F9.04",
            "g ~= g_e * (1 + k_s * cos(phi)^2) / sqrt(1 - e2 * sin(phi)^2) - c * h",
            "phi is 45 deg in every row",
        ),
        (
            "F9.04",
            "g ~= g_e * (1 + k_s * sin(phi)^2) / sqrt(1 - e2 * sin(phi)^2) + c * h",
            "h is 0 in every row",
        ),
        ("F9.06", "delta_T / T = 2 * sqrt(delta_t0^2 + delta_tN^2) / (N * T)", "no independent check judges"),
    ],
)
def test_a_weak_design_passes_but_earns_no_mark(results, id_, survivor, cause):
    result = results[id_]
    assert result.status == "weak"
    (group,) = [group for group in result.planted.groups if survivor in group.survivors]
    assert cause in group.cause
