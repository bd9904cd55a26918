"""Evidence for how a loop responds: its poles, its step response, its steady error and its answer to a sine."""

from __future__ import annotations

from collections.abc import Callable

import mujoco
import numpy as np
from numpy.typing import ArrayLike

import rig
import servo
from formulasheet import guarded, simulate

INERTIA = 0.01  # kg m², wherever the formula does not name it
STEP_SIZE = 0.1  # rad
SETTLING = 1000  # steps of 20 ms
TICK = 0.01  # s, of the digital controller


def pd_poles(I: float, b: float, k_p: float, k_d: float) -> dict[str, float]:
    """Put MuJoCo's PD controller on a damped wheel. Nudge its angle and its speed, and read the accelerations.

    The eigenvalues of that matrix are the loop's poles, which give its frequency and its damping ratio.
    """
    matrix, _ = servo.linearised(servo.joint(I, b=b, actuator=servo.pid(k_p, k_d)))
    return servo.frequency_and_damping(matrix)


def step_response(omega_n: float, zeta: float) -> list[dict[str, float]]:
    """Tune MuJoCo's PD controller on a wheel by F11.02, start it 0.1 rad short of its target, and log the error.

    Read the time and height of the first peak, and the last time at which the error is outside a band.
    The error touches its envelope wherever it falls at the same relative rate as its peaks do, and the exponential
    through two such points is the envelope. The bands are 2 %, 5 % and the height of one of those points.
    """
    controller = servo.pid(INERTIA * omega_n**2, 2 * zeta * omega_n * INERTIA)
    run = rig.run(servo.joint(INERTIA, actuator=controller, step=0.02 / omega_n), -STEP_SIZE, 2250)
    error = rig.Swing(run.time, run.angle / STEP_SIZE, run.speed / STEP_SIZE)
    times, heights = error.peaks()
    decay = np.log(-heights[0] / heights[1]) / (times[1] - times[0])
    touches, levels = rig.Swing(error.time, error.angle, error.speed + decay * error.angle).peaks()
    touches, levels = touches[1:3], np.abs(levels[1:3])
    envelope = np.polyfit(np.log(levels), touches, 1)
    return [
        {
            "M_p": float(heights[0]),
            "t_p": float(times[0]),
            "epsilon": band,
            "t_s": float(max([*error.crossings(band), *error.crossings(-band)])),
            "t_env": float(np.polyval(envelope, np.log(band))),
        }
        for band in (0.02, 0.05, levels[0])
    ]


def against_a_spring(k_p: float, spring: float, r: float) -> dict[str, float]:
    """Let MuJoCo's P controller turn a damped wheel against a spring, and read the error that is left after 20 s.

    Then open the loop: apply the controller's first torque for good, and see how far the wheel goes for each
    radian of the error that caused it.
    """
    closed = servo.joint(INERTIA, b=0.3, spring=spring, actuator=servo.pid(k_p), step=0.02)
    torque = float(rig.state(closed, -r).actuator_force[0])
    opened = servo.settled(servo.joint(INERTIA, b=0.3, spring=spring, step=0.02), SETTLING, force=torque)
    return {"K_0": opened.qpos[0] / r, "e_step": r - servo.settled(closed, SETTLING, target=r).qpos[0]}


def load_and_ramp(k_p: float, k_d: float, b: float, tau_L: float, omega: float) -> dict[str, float]:
    """Load a damped wheel under MuJoCo's PD controller, and read its error after 20 s.

    Then take the load off and let the target turn steadily, by MuJoCo's `intvelocity` actuator, and read it again.
    """
    holding = servo.joint(INERTIA, b=b, actuator=servo.pid(k_p, k_d), step=0.02)
    ramp = f'<intvelocity joint="hinge" kp="{k_p}" kv="{k_d}" actrange="-1e3 1e3"/>'
    following = servo.settled(servo.joint(INERTIA, b=b, actuator=ramp, step=0.02), SETTLING, target=omega)
    return {
        "e_load": -servo.settled(holding, SETTLING, force=-tau_L).qpos[0],
        "e_ramp": following.act[0] - following.qpos[0],
    }


def _controller(k_p: float, k_d: float) -> Callable[[float], float]:
    """A digital PD controller with a smoothed output, at rest."""
    last = torque = 0.0

    def tick(error: float) -> float:
        nonlocal last, torque
        last, torque = error, (torque + k_p * error + k_d * (error - last) / TICK) / 2
        return torque

    return tick


def driven_by_sines(k_p: float, k_d: float, omega: float) -> dict[str, complex]:
    """Feed a cosine to a sprung wheel in MuJoCo, to a digital controller, and to the two in a row.

    Then close the loop, with the cosine as its target, and log the angle and the error. Each run lasts 7 s.
    A cosine and a sine fitted to its last half second give the phasor of each response.
    """
    model = servo.joint(INERTIA, b=0.15, spring=1.0, step=TICK)
    phase = omega * TICK * np.arange(700)
    drive = np.cos(phase)

    def phasor(response: ArrayLike) -> complex:
        waves = np.column_stack([drive, -np.sin(phase)])
        return complex(*np.linalg.lstsq(waves[-50:], np.asarray(response)[-50:])[0])

    torques = np.array(list(map(_controller(k_p, k_d), drive)))
    alone, in_a_row = (simulate(model, len(drive), force=each).qpos[:-1, 0] for each in (drive, torques))
    data, controller, angles = mujoco.MjData(model), _controller(k_p, k_d), []
    with guarded(data):
        for target in drive:
            angles.append(float(data.qpos[0]))
            data.qfrc_applied[0] = controller(target - angles[-1])
            mujoco.mj_step(model, data)
    responses: dict[str, ArrayLike] = {
        "P": alone,
        "C": torques,
        "L": in_a_row,
        "T": angles,
        "S": drive - angles,
    }
    return {name: phasor(response) for name, response in responses.items()}
