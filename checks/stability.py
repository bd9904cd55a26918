"""Evidence for the step at which a simulated spring explodes."""

from __future__ import annotations

import mujoco
import numpy as np

import rig
from formulasheet import SimulationError

KICK = 1e-3  # m/s


def contact(m: float, k: float, b: float, h: float, integrator: str = "Euler") -> mujoco.MjModel:
    """A mass on a spring and a damper, with MuJoCo's implicit treatment of that damper switched off."""
    model = rig.spring(m, k, b=b, step=h, integrator=integrator)
    model.opt.disableflags |= mujoco.mjtDisableBit.mjDSBL_EULERDAMP.value
    return model


def growth(model: mujoco.MjModel) -> float:
    """The most that a motion grows in each step, in the long run: the largest eigenvalue of one step."""
    nudge = 1e-9
    runs = rig.run(model, nudge, steps=1), rig.run(model, 0.0, steps=1, speed=nudge)
    step = np.array([[run.angle[1], run.speed[1]] for run in runs]).T / nudge
    return float(np.abs(np.linalg.eigvals(step)).max())


def largest_stable_step(model: mujoco.MjModel) -> float:
    """The step beyond which some motion grows by more than 1e-10 in each step. Changes the model's step."""

    def stable(h: float) -> bool:
        model.opt.timestep = h
        return growth(model) <= 1 + 1e-10

    return rig.boundary(stable, start=1e-6)


def survives(model: mujoco.MjModel, steps: int = 4000) -> bool:
    """Whether a kick of 1 mm/s stays under 100 m/s. A stable run gains at most twice its number of steps."""
    try:
        return bool(np.abs(rig.run(model, 0.0, steps, speed=KICK).speed).max() < 1e5 * KICK)
    except SimulationError:
        return False


def step_limits(m: float, k: float) -> dict[str, float]:
    """Take one MuJoCo step of a mass on a spring from a small stretch, and one from a small speed.

    Together they make the matrix of one step. Bisect on the step, from both sides, for where its largest
    eigenvalue passes 1. Do so for Euler and for RK4.
    """
    return {f"h_{name}": largest_stable_step(rig.spring(m, k, integrator=name)) for name in ("Euler", "RK4")}


def kicked(m: float, k: float, b: float, h: float) -> dict[str, bool]:
    """Kick a mass on a spring and a damper, and run MuJoCo's Euler for 4,000 steps with `eulerdamp` off.

    The run has exploded if its speed grows 100,000-fold, or if MuJoCo reports divergence.
    """
    return {"holds": survives(contact(m, k, b, h))}
