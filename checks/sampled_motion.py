"""Evidence for motions that are read, or driven, only once in each step."""

from __future__ import annotations

import math

import mujoco
import numpy as np

import rig


def readings_of_a_shaft(omega: float, h: float, swing: float, phase: float) -> dict[str, float]:
    """Let a shaft swing on a torsion spring in MuJoCo, and read its angle three times, h apart.

    Take its true speed and jerk at the middle reading. The error is that speed less the slope of the line that
    NumPy fits through the readings.
    """
    model = rig.build(
        f'<body><joint stiffness="{omega**2}"/><inertial pos="0 0 0" mass="1" diaginertia="1 1 1"/></body>'
    )
    return _three_readings(model, h, swing * math.sin(phase), swing * omega * math.cos(phase))


def readings_of_a_pendulum(h: float) -> dict[str, float]:
    """Release a pendulum of 7.69 rad/s from 5°. Read its angle after 0.1 s, and the time h before and after.

    Take its true speed and jerk at 0.1 s from MuJoCo. The error is that speed less the slope of the line that
    NumPy fits through the readings.
    """
    model = rig.pendulum(0.0058208, 0.344331, step=1e-3)
    lead = rig.run(model, math.radians(5), steps=100)
    return _three_readings(model, h, lead.angle[-1], lead.speed[-1])


def _three_readings(model: mujoco.MjModel, h: float, angle: float, speed: float) -> dict[str, float]:
    """Without friction a motion can be played backwards, which gives the earlier reading."""
    model.opt.timestep = h / 20
    before, after = (rig.run(model, angle, steps=20, speed=way * speed).angle[-1] for way in (-1, 1))
    nudge = 1e-5
    behind, ahead = (float(rig.state(model, angle + speed * t).qacc[0]) for t in (-nudge, nudge))
    return {
        "theta_prev": before,
        "theta_next": after,
        "theta_dot": speed,
        "theta_dddot": (ahead - behind) / (2 * nudge),
        "epsilon": speed - np.polyfit([-h, 0, h], [before, angle, after], deg=1)[0],
    }


def held_force(
    mass: float, stiffness: float, damping: float, gain: float, h: float, u: float, rng: np.random.Generator
) -> dict[str, rig.Array]:
    """Put a mass on a spring and a damper in MuJoCo. Try a unit stretch, a unit speed and a unit input in turn.

    The input pushes through a lever of ratio `gain`. The rates at that instant are the columns of A and B. The
    states that 1,000 steps of RK4 reach after the time h are the columns of A_d and B_d. Then run once more,
    from a random state under the input u.
    """
    model = rig.spring(mass, 0, b=damping, step=h / 1000)
    model.jnt_stiffness[0] = stiffness

    def rates(position: float, speed: float, force: float) -> list[float]:
        return [speed, rig.state(model, position, speed, gain * force).qacc[0]]

    def reached(position: float, speed: float, force: float) -> list[float]:
        motion = rig.run(model, position, steps=1000, speed=speed, force=gain * force)
        return [motion.angle[-1], motion.speed[-1]]

    now, later = (np.transpose([read(*unit) for unit in np.eye(3)]) for read in (rates, reached))
    start = rng.uniform(-1, 1, 2)
    return {
        "A": now[:, :2],
        "B": now[:, 2],
        "A_d": later[:, :2],
        "B_d": later[:, 2],
        "x": start,
        "x_next": np.array(reached(start[0], start[1], u)),
    }
