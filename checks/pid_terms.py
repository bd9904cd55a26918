"""Evidence for the three terms of a PID controller, and for its two times."""

from __future__ import annotations

from typing import Any

import mujoco
import numpy as np

import rig
import servo
from formulasheet import guarded

HEAVY = 1e18  # kg m²: a wheel that no controller can disturb


def _output(controller: str, t: float, angle: float, speed: float = 0.0, acceleration: float = 0.0) -> float:
    """The controller's torque at the time t, on a heavy wheel that is made to move so. The target is 0."""
    model = servo.joint(HEAVY, actuator=controller, step=t / 4)
    data = mujoco.MjData(model)
    data.qpos[0], data.qvel[0], data.qfrc_applied[0] = angle, speed, HEAVY * acceleration
    with guarded(data):
        mujoco.mj_step(model, data, nstep=4)
        mujoco.mj_forward(model, data)
    return float(data.actuator_force[0])


def _in_time(coefficients: Any) -> Any:
    import sympy

    return sympy.Poly(list(coefficients[::-1]), sympy.Symbol("t")).as_expr()


def forced_error(
    k_p: float, k_i: float, k_d: float, t: float, rng: np.random.Generator
) -> list[dict[str, Any]]:
    """Force a heavy wheel along a random parabola in time, and along its mirror image, away from a target of 0.

    Read the torque with which MuJoCo's `pid` actuator objects at the time t.
    """
    path = rng.uniform(0.1, 0.5, 3)
    return [
        {"e": _in_time(-sign * path), "tau": _output(servo.pid(k_p, k_d, k_i), t, *(sign * path * [1, 1, 2]))}
        for sign in (1, -1)
    ]


def mechanical_twin(k_p: float, k_i: float, k_d: float, push: float) -> list[dict[str, Any]]:
    """Build no controller, but a wheel whose damper, spring and inertia have the three gains as their numbers.

    Push it with a steady torque, each way, and call its speed the error: the damper feels that speed, the spring its
    integral and the inertia its derivative. Fit a polynomial to 40 ms of the logged speed, and give the middle time.
    """
    model, points = servo.joint(k_d, b=k_p, spring=k_i, step=2e-4), []
    for tau in (push, -push):
        motion = rig.run(model, 0.0, 200, force=tau)
        fit = np.polynomial.Polynomial.fit(motion.time, motion.speed, 8).convert()
        points.append({"tau": tau, "e": _in_time(fit.coef), "t": float(motion.time[100])})
    return points


def two_times(k_p: float, k_i: float, k_d: float) -> dict[str, float]:
    """Hold an error on MuJoCo's PI controller, and find when its torque has doubled.

    Then let an error run down steadily under its PD controller, to vanish at 1 s, and find how much earlier
    the torque vanishes. Both torques are straight lines in time, so two readings give each.
    """

    def reaches(share: float, controller: str, speed: float) -> float:
        times = [0.25, 0.5]
        slope, start = np.polyfit(times, [_output(controller, t, -0.1, speed) for t in times], 1)
        return float((share - 1) * start / slope)

    return {"t_i": reaches(2, servo.pid(k_p, k_i=k_i), 0), "t_d": 1 - reaches(0, servo.pid(k_p, k_d), 0.1)}
