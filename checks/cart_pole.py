"""Evidence for the linear model of a pole on a cart."""

from __future__ import annotations

import math

import mujoco
import numpy as np

import rig
import servo
from formulasheet import guarded


def build(M: float, m: float, l: float, g: float) -> mujoco.MjModel:
    """A cart on a level rail, and a point mass on a weightless pole, which leans toward +x at a positive angle."""
    bodies = f"""<body><joint type="slide" axis="1 0 0"/><inertial pos="0 0 0" mass="{M}" diaginertia="1 1 1"/>
        <body><joint axis="0 1 0"/><inertial pos="0 0 {l}" mass="{m}" diaginertia="1e-14 1e-14 1e-14"/></body>
        </body>"""
    return rig.build(bodies, g=g)


def _rates(model: mujoco.MjModel, state: rig.Array, force: float) -> rig.Array:
    data = mujoco.MjData(model)
    with guarded(data):
        return servo.rates(model, data, state, force)


def nudged(
    M: float, m: float, l: float, g: float, rng: np.random.Generator
) -> list[dict[str, float | rig.Array]]:
    """Nudge each state of MuJoCo's cart and pole in turn, and then the force, and read the rates.

    Read them also in a random state within 10 µrad of upright, and in its mirror image. The force, gentle or hard,
    opposes the lean, so that no terms cancel.
    """
    model = build(M, m, l, g)
    A, B = servo.linearised(model)
    state, gentle, hard = (
        rng.uniform(0.2, 1, 4) * [1, 1e-5, 1, 1e-5],
        rng.uniform(2e-5, 1e-4),
        rng.uniform(1, 5),
    )
    points: list[dict[str, float | rig.Array]] = []
    for z, F in ((state, -gentle), (-state, gentle), (state, -hard), (-state, hard)):
        z_dot = _rates(model, z, F)
        scalars = {"F": F, "theta": z[1], "x_ddot": z_dot[2], "theta_ddot": z_dot[3]}
        points.append({"A": A, "B": B, "z": z, "z_dot": z_dot, **scalars})
    return points


def leaning(M: float, m: float, l: float, g: float, theta: float, push: float = 0.0) -> dict[str, float]:
    """Let MuJoCo's pole go from rest at the angle, push the cart away from the lean, and read both accelerations."""
    force = -math.copysign(push, theta)
    rates = _rates(build(M, m, l, g), np.array([0, theta, 0, 0]), force)
    return {"F": force, "x_ddot": rates[2], "theta_ddot": rates[3]}
