"""Evidence for the motion, the work and the energy of a cart that is pushed along a rail."""

from __future__ import annotations

from typing import Any

import mujoco
import numpy as np

import rig
from formulasheet import guarded, simulate


def steady_push(x_0: float, v_0: float, a: float, t: float) -> dict[str, float]:
    """Stand a rail in a uniform field of strength a, launch a cart along it, and take 50 steps of RK4 in MuJoCo."""
    model = rig.spring(1.7, 0, step=t / 50)
    model.opt.gravity[:] = (a, 0, 0)
    motion = rig.run(model, x_0, steps=50, speed=v_0)
    return {"x": motion.angle[-1], "v": motion.speed[-1]}


def lopsided_spring(m: float, x_1: float, launch: float) -> dict[str, Any]:
    """Launch a cart against a spring that stiffens unevenly, with a steady push of 2 N besides.

    Run MuJoCo for 0.4 s, and read the cart's place and its kinetic energy at both ends. Hand over the force as
    an expression in the position, with nothing integrated.
    """
    import sympy

    model = rig.build(
        f"""<body><joint type="slide" axis="1 0 0" stiffness="3 -4 9"/>
        <inertial pos="0 0 0" mass="{m}" diaginertia="1 1 1"/></body>""",
        step=2e-4,
    )
    motion = rig.run(model, x_1, steps=2000, speed=launch, force=2.0)
    first, last = (rig.state(model, motion.angle[at], motion.speed[at]).energy[1] for at in (0, -1))
    x = sympy.Symbol("x")
    return {"F_net": 2 - 3 * x + 4 * x**2 - 9 * x**3, "x_2": motion.angle[-1], "E_1": first, "E_2": last}


def work_put_in(m: float, I_c: float, F: float, tau: float) -> dict[str, float]:
    """From rest, push a body along a rail and twist it about its centre for 0.3 s in MuJoCo. Read both speeds.

    The energy that it must now hold is the force times the distance, and the torque times the angle.
    """
    trace = simulate(_sliding_wheel(m, I_c), 30, force=[F, tau])
    return {"E": float(trace.qpos[-1] @ [F, tau]), "v": trace.qvel[-1, 0], "omega": trace.qvel[-1, 1]}


def energy_gained(m: float, I_c: float, F: float, tau: float, v: float, omega: float) -> dict[str, float]:
    """Push and twist a body that is already sliding and spinning, and log MuJoCo's kinetic energy for 40 ms.

    The power is the slope, at the start, of the parabola that NumPy fits through that log.
    """
    model = _sliding_wheel(m, I_c)
    trace = simulate(model, 4, qvel=[v, omega], force=[F, tau])
    data, energies = mujoco.MjData(model), []
    with guarded(data):
        for data.qvel[:] in trace.qvel:
            mujoco.mj_forward(model, data)
            energies.append(float(data.energy[1]))
    return {"P": float(np.polyfit(trace.time, energies, deg=2)[1])}


def _sliding_wheel(m: float, I_c: float) -> mujoco.MjModel:
    return rig.build(
        f"""<body><joint type="slide" axis="1 0 0"/><joint axis="0 1 0"/>
        <inertial pos="0 0 0" mass="{m}" diaginertia="{0.6 * I_c} {I_c} {0.7 * I_c}"/></body>""",
        step=0.01,
    )
