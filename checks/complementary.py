"""Evidence for the complementary filter, from a mechanism that does the same job."""

from __future__ import annotations

import math
from collections.abc import Callable

import mujoco

import rig
import servo
from formulasheet import guarded


def _pointer(t_c: float, h: float) -> Callable[[float, float, float], float]:
    """A weightless pointer, dragged by a damper at the gyro's rate and by a spring to the accelerometer's angle.

    Gives a function that finds the angle at which MuJoCo's two torques balance at the end of a step.
    """
    model = servo.joint(1.0, b=t_c, spring=1.0)
    data = mujoco.MjData(model)

    def advance(before: float, gyro: float, accelerometer: float) -> float:
        def torque(angle: float) -> float:
            data.qpos[0], data.qvel[0] = angle - accelerometer, (angle - before) / h - gyro
            mujoco.mj_passive(model, data)
            return float(data.qfrc_passive[0])

        unmoved = torque(before)
        return before + unmoved / (
            unmoved - torque(before + 1)
        )  # The torque is linear, so one secant finds its zero.

    return advance


def one_step(t_c: float, h: float, theta_prev: float, omega: float, theta_acc: float) -> dict[str, float]:
    """Build no filter, but a weightless pointer in MuJoCo, with a damper and a spring whose ratio is t_c.

    The damper's far end turns at the gyro's rate, and the spring's is held at the accelerometer's angle. Find the angle
    at which their torques balance after one step. The weight is what remains of 1 rad when both sensors read 0.
    """
    with guarded():
        advance = _pointer(t_c, h)
        return {"theta": advance(theta_prev, omega, theta_acc), "alpha": advance(1, 0, 0)}


def biased_gyro(t_c: float, h: float, omega_b: float) -> dict[str, float]:
    """Turn a wheel steadily in MuJoCo, with a gyro and an accelerometer on its axis, and add a bias to the gyro.

    Let the two readings drive a pointer through a damper and a spring, for 25 time constants and 25 steps.
    Then see how far it is ahead of the wheel.
    """
    body = """<body><joint axis="0 1 0"/><inertial pos="0 0 0" mass="1" diaginertia="1 1 1"/>
        <site name="imu"/></body>"""
    sensors = '<sensor><gyro site="imu"/><accelerometer site="imu"/></sensor>'
    model = rig.build(body, step=h, integrator="Euler", more=sensors)
    data, advance, estimate = mujoco.MjData(model), _pointer(t_c, h), 0.0
    data.qvel[0] = 0.05
    with guarded(data):
        for _ in range(math.ceil(25 * (t_c / h + 1))):
            angle = float(data.qpos[0])
            mujoco.mj_step(model, data)  # It leaves the readings of the state that it started from.
            _, rate, _, forward, _, up = data.sensordata
            estimate = advance(estimate, rate + omega_b, math.atan2(-forward, up))
    return {"e_b": estimate - angle}
