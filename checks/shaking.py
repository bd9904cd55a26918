"""The steady motion of a mass on a spring and a damper, when it is shaken."""

from __future__ import annotations

import math

import mujoco
import numpy as np

import rig
from formulasheet import simulate

STEPS = 400  # in each cycle
_PHASES = math.tau * np.arange(STEPS) / STEPS


def _steady_cycle(model: mujoco.MjModel, start: rig.Array, force: rig.Array | None = None) -> rig.Array:
    """The positions in the cycle that repeats itself. `start` holds the positions and the speeds, as two rows.

    The last joint's start is solved for, from where three trial cycles end, so no transient has to die away.
    """

    def cycle(last: rig.Array) -> tuple[rig.Array, rig.Array]:
        state = start.copy()
        state[:, -1] = last
        trace = simulate(model, STEPS, qpos=state[0], qvel=state[1], force=force)
        return trace.qpos[:-1], np.array([trace.qpos[-1, -1], trace.qvel[-1, -1]]) - last

    drift = cycle(np.zeros(2))[1]
    slopes = np.column_stack([cycle(unit)[1] - drift for unit in np.eye(2)])
    return cycle(np.linalg.solve(slopes, -drift).astype(np.float64))[0]


def _amplitude(samples: rig.Array) -> float:
    return float(2 * abs(np.mean(samples * np.exp(-1j * _PHASES))))


def _mass_and_damper(k: float, omega_n: float, zeta: float) -> tuple[float, float]:
    """What the natural frequency and the damping ratio stand for."""
    m = k / omega_n**2
    return m, 2 * zeta * m * omega_n


def forced(F: float, k: float, omega_n: float, zeta: float, ratio: float) -> dict[str, float]:
    """Push a mass on a spring and a damper to and fro in MuJoCo. Find the cycle that repeats, and read its amplitude.

    Also time a free swing without the damper, and count the force's cycles in it.
    """
    omega = ratio * omega_n
    m, damper = _mass_and_damper(k, omega_n, zeta)
    model = rig.spring(m, k, b=damper, step=math.tau / omega / STEPS)
    places = _steady_cycle(model, np.zeros((2, 1)), F * np.cos(_PHASES)[:, np.newaxis])
    free = rig.release(rig.spring(m, k, step=0.04 / omega_n), 1e-3).period()
    return {"omega": omega, "r": free / (STEPS * model.opt.timestep), "X": _amplitude(places[:, 0])}


def shaken_base(k: float, omega_n: float, zeta: float, ratio: float) -> dict[str, float]:
    """Mount the mass by its spring and damper on a table in MuJoCo, which is 1e10 times as heavy and swings freely.

    Find the cycle that repeats, and compare the mass's amplitude with the table's.
    """
    omega = ratio * omega_n
    m, damper = _mass_and_damper(k, omega_n, zeta)
    table = 1e10 * m
    bodies = f"""<body><joint type="slide" axis="1 0 0" stiffness="{table * omega**2}"/>
        <inertial pos="0 0 0" mass="{table}" diaginertia="1 1 1"/>
        <body><joint type="slide" axis="1 0 0" stiffness="{k}" damping="{damper}"/>
        <inertial pos="0 0 0" mass="{m}" diaginertia="1 1 1"/></body></body>"""
    model = rig.build(bodies, step=math.tau / omega / STEPS)
    places = _steady_cycle(model, np.array([[1e-3, 0], [0, 0]]))
    return {"omega": omega, "T_r": _amplitude(places.sum(axis=1)) / _amplitude(places[:, 0])}
