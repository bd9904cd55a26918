"""Evidence for where a loop turns unstable: by its integral gain, by a lag of phase and by a delay."""

from __future__ import annotations

from collections.abc import Callable

import mujoco
import numpy as np
from numpy.typing import ArrayLike

import rig
import servo
from formulasheet import guarded

QUEUE = 24  # ticks for which a torque waits
SIDES = (0.5, 1 - 1e-6, 1 + 1e-6, 2)  # of a boundary


def _decays(matrix: ArrayLike) -> bool:
    return bool(np.linalg.eigvals(np.asarray(matrix)).real.max() < 0)


def _around_boundary(name: str, stable: Callable[[float], bool]) -> list[dict[str, float]]:
    edge = rig.boundary(stable, start=1e-3)
    return [{name: side * edge, "holds": stable(side * edge)} for side in SIDES]


def cubic_roots(a_3: float, a_2: float, a_1: float) -> list[dict[str, float]]:
    """Find the cubic's roots numerically, and bisect on a_0 for where one crosses into the right half plane.

    Report whether all roots decay at a millionth on either side of that, and at half and twice it.
    """
    return _around_boundary("a_0", lambda a_0: bool(np.roots([a_3, a_2, a_1, a_0]).real.max() < 0))


def integral_limit(I: float, b: float, k_p: float, k_d: float) -> list[dict[str, float]]:
    """Put MuJoCo's PID controller on a damped wheel, and nudge its angle, its speed and its integrator.

    Bisect on the integral gain for where an eigenvalue of the rates begins to grow. Report whether the loop is
    stable at a millionth on either side of that, and at half and twice it.
    """
    model = servo.joint(I, b=b, actuator=servo.pid(k_p, k_d, k_i=1))

    def stable(k_i: float) -> bool:
        model.actuator_gainprm[0, 0] = k_i
        return _decays(servo.linearised(model)[0])

    return _around_boundary("k_i", stable)


def lagged_loop(I: float, b: float, k_p: float, k_d: float) -> dict[str, complex]:
    """Take the state matrices of a wheel from MuJoCo, and close a PD loop round them.

    Turn the feedback back by a phase, and bisect for the phase at which a pole begins to grow: that is the margin.
    Separately, bisect for the frequency at which the open loop's gain falls to 1, and read its response there.
    """
    matrix, push = servo.linearised(servo.joint(I, b=b))
    feedback = np.outer(push, [k_p, k_d])

    def response(omega: float) -> complex:
        return complex(np.dot([k_p, k_d], np.linalg.solve(1j * omega * np.eye(2) - matrix, push)))

    omega_c = rig.boundary(lambda omega: abs(response(omega)) > 1, start=0.1)
    margin = rig.boundary(lambda lag: lag < np.pi and _decays(matrix - np.exp(-1j * lag) * feedback), 1e-3)
    return {"phi_m": margin, "omega_c": omega_c, "L_c": response(omega_c)}


def undamped_loop(I: float, k_p: float, k_d: float) -> dict[str, complex]:
    """Find the margin and the crossover by bisection, on MuJoCo's wheel with no damping of its own.

    The frequency and the damping ratio come from the poles of the same wheel under MuJoCo's PD controller.
    """
    matrix, _ = servo.linearised(servo.joint(I, actuator=servo.pid(k_p, k_d)))
    return {**lagged_loop(I, 0, k_p, k_d), **servo.frequency_and_damping(matrix)}


def delayed_loop(I: float, b: float, k_p: float, k_d: float) -> dict[str, complex]:
    """Let each torque of a digital PD controller wait 24 ticks before it turns MuJoCo's wheel.

    One MuJoCo step from each unit state, with the queue of torques, makes the matrix of one tick. Lengthen the tick
    until an eigenvalue passes 1. The delay is then 24½ ticks, since a held torque is half a tick old on average.
    The phase margin and the crossover are found by bisection on the loop with no delay.
    """
    model = servo.joint(I, b=b)
    data, tick = mujoco.MjData(model), np.eye(2 + QUEUE, k=-1)
    tick[2, :2] = -k_p, -k_d

    def stable(h: float) -> bool:
        model.opt.timestep = h
        for column, start in zip((0, 1, -1), np.eye(3), strict=True):
            data.qpos[0], data.qvel[0], data.qfrc_applied[0] = start
            mujoco.mj_step(model, data)
            tick[:2, column] = data.qpos[0], data.qvel[0]
        return bool(np.abs(np.linalg.eigvals(tick)).max() < 1)

    with guarded(data):
        longest = rig.boundary(stable, start=1e-5)
    return {**lagged_loop(I, b, k_p, k_d), "t_max": (QUEUE + 0.5) * longest}
