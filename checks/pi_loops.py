"""Evidence for the gains of a PI controller on a motor's speed and on its current."""

from __future__ import annotations

import mujoco
import numpy as np

import rig
import servo
from formulasheet import guarded


def _closed(own_rate: float, input_rate: float, proportional: float, integral: float) -> rig.Array:
    """The state matrix of a plant's output and of the integral of its error, under a PI controller with target 0."""
    plant, command = np.array([own_rate, 0]), np.array([-proportional, integral])
    return np.array([plant + input_rate * command, [-1, 0]])


def speed_loop(I: float, b: float, K_p: float, K_i: float) -> dict[str, float]:
    """Read from MuJoCo how a damped wheel accelerates for each unit of speed, and for each unit of torque.

    Close a PI loop round its speed, and find the poles as eigenvalues.
    """
    matrix, push = servo.linearised(servo.joint(I, b=b))
    loop = _closed(matrix[1, 1], push[1], K_p, K_i)
    return {"a": -matrix[1, 1], "b_u": push[1], **servo.frequency_and_damping(loop)}


def current_loop(R: float, L: float, K_pc: float) -> dict[str, float]:
    """Read from MuJoCo's motor, at rest, how its current changes for each ampere and for each volt.

    Close a PI loop round it, and step the target. Bisect on the integral gain until the current and the integrator
    slow down at the same relative rate, so that the response is a single exponential. That rate is the bandwidth.
    """
    motor = f'<dcmotor joint="hinge" resistance="{R}" motorconst="0.02" inductance="{L} 0"/>'
    model = servo.joint(1.0, actuator=motor, step=1e-7 * L / R)
    own_rate = servo.linearised(model)[0][2, 2]
    data = mujoco.MjData(model)
    data.ctrl[0] = 1.0
    with guarded(data):
        input_rate = servo.rates(model, data, np.zeros(3))[2]
    start = np.array([input_rate * K_pc, 1.0])  # the two rates just after a step of 1 A

    def slowing(integral: float) -> rig.Array:
        return np.asarray(-_closed(own_rate, input_rate, K_pc, integral) @ start / start)

    integral = rig.boundary(lambda gain: bool(slowing(gain)[0] > slowing(gain)[1]), start=1e-3)
    return {"K_ic": integral, "omega_c": float(slowing(integral)[0])}
