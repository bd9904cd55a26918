"""Bias and coverage of `formulasheet swing` on logs simulated in MuJoCo.

Each trial releases the reference pendulum from 4.8 to 5.2°, with up to 4 % more inertia than nominal, and logs
16 cycles with a 12-bit encoder at 1 kHz. The encoder's zero is 2.5 to 3.5 counts off. The stiffness is taken as
exact, so the error in I is that of the period, doubled.

    python benchmarks/swing_accuracy.py [--trials 200] [--seed 0]
"""

from __future__ import annotations

import argparse
import math
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import mujoco
import numpy as np

from formulasheet import guarded, simulate
from formulasheet.pendulum.columns import SignalUnit
from formulasheet.pendulum.readings import Readings
from formulasheet.pendulum.regression import COVERAGE_FACTOR, Measured
from formulasheet.pendulum.swing import analyse_swing

MODEL = Path(__file__).parent.parent / "checks" / "models" / "pendulum.xml"
COUNT = math.tau / 4096
INERTIA, STIFFNESS, DAMPING = 0.0058208, 0.344331, 1e-3
STEP = 1e-3
NOISES = (0.0, 0.5)  # counts
FRICTIONS = (0.0, 5e-4)  # N m


@dataclass(frozen=True)
class Trial:
    inertia_error: float  # relative
    period_score: float  # the period's error over its stated u
    period_covered: bool
    viscous_covered: bool
    dry_covered: bool
    warned: bool


def trials(friction: float, count: int, seed: int) -> Iterator[list[Trial]]:
    """For each simulated swing, a trial at each level of noise."""
    rng = np.random.default_rng(seed)
    with guarded():
        model = mujoco.MjModel.from_xml_string(MODEL.read_text(encoding="utf-8"))
    model.opt.timestep = STEP
    model.dof_damping[0], model.dof_frictionloss[0] = DAMPING, friction
    # As hard as this step allows: MuJoCo's default friction creeps and never sticks.
    model.dof_solimp[0, :2], model.dof_solref[0, 0] = 0.9999, 2 * STEP
    for _ in range(count):
        model.dof_armature[0] = INERTIA * rng.uniform(0, 0.04)
        inertia = INERTIA + model.dof_armature[0]
        period = math.tau * math.sqrt(inertia / STIFFNESS)
        run = simulate(model, round(16.5 * period / STEP), qpos=math.radians(rng.uniform(4.8, 5.2)))
        counts = run.qpos[:, 0] / COUNT + rng.uniform(2.5, 3.5)
        results = []
        for noise in NOISES:
            logged = np.round(counts + rng.normal(0, noise, len(counts)))
            swing = analyse_swing(Readings(run.time, logged, "angle", SignalUnit("counts", COUNT)))
            assert swing.viscous and swing.dry_angle
            results.append(
                Trial(
                    (swing.period.value / period) ** 2 - 1,
                    (swing.period.value - period) / swing.period.u,
                    _covers(swing.period, period),
                    _covers(swing.viscous, DAMPING / (2 * inertia)),
                    _covers(swing.dry_angle, friction / STIFFNESS),
                    bool(swing.warnings),
                )
            )
        yield results


def _covers(estimate: Measured, truth: float) -> bool:
    return abs(estimate.value - truth) <= COVERAGE_FACTOR * estimate.u


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=200)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    print("| Dry friction, N m | Noise, counts | Error of I, ppm | Period | Viscous | Dry | Warned |")
    print("|---|---|---|---|---|---|---|")
    for friction in FRICTIONS:
        by_noise = zip(*trials(friction, arguments.trials, arguments.seed), strict=True)
        for noise, done in zip(NOISES, by_noise, strict=True):
            errors = 1e6 * np.array([trial.inertia_error for trial in done])
            shares = np.mean(
                [[t.period_covered, t.viscous_covered, t.dry_covered, t.warned] for t in done], 0
            )
            cells = " | ".join(f"{100 * share:.1f} %" for share in shares)
            print(f"| {friction:g} | {noise:g} | {errors.mean():+.1f} ± {errors.std(ddof=1):.1f} | {cells} |")


if __name__ == "__main__":
    main()
