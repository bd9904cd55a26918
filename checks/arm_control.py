"""Evidence for computed-torque control, with MuJoCo as the robot."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from arm.dynamics import gravity_torques, mass_matrix, newton_euler, velocity_torques
from arm.reading import load
from arm.robot import Array, Robot
from arm.simulator import Simulator
from arm_motion import PLANAR_ARM, Point, allowing_for_rounding, joint_scales, random_states, with_assumptions

TICK = 0.004
TICKS = 100


@dataclass(frozen=True, eq=False)
class Wave:
    """The motion Re(centre + amplitude exp(rate t)) of each joint: a steady wave, or one that dies away."""

    centre: Array
    amplitude: NDArray[np.inexact[Any]]
    rate: complex

    def at(self, time: float) -> Array:
        """The position, the speed and the acceleration, as three rows."""
        swing = self.amplitude * np.exp(self.rate * time)
        return np.real([self.centre + swing, self.rate * swing, self.rate**2 * swing])


def closed_loop(urdf: str, K_p: float, K_d: float, rng: Generator) -> list[Point]:
    """Start MuJoCo's robot off a moving target, and let the controller run it for 0.4 s at 250 Hz.

    The controller is one Newton-Euler pass, as on a real robot, and never forms M, c or g. At every tick,
    record both positions, the error in speed, and the error in the acceleration that MuJoCo gave the robot.
    """
    robot, simulator = load(urdf)
    target = _random_target(robot, rng)
    q, q_dot = target.at(0)[:2] + joint_scales(robot) * rng.uniform(-0.3, 0.3, (2, len(robot.joints)))
    points: list[Point] = []
    roundings = []
    for tick in range(TICKS):
        q_d, q_dot_d, q_ddot_d = target.at(tick * TICK)
        e, e_dot = q_d - q, q_dot_d - q_dot
        tau = newton_euler(robot, q, q_dot, q_ddot_d + K_p * e + K_d * e_dot)
        q_next, q_dot, q_ddot = simulator.step(q, q_dot, tau, TICK)
        points.append({"q_d": q_d, "q": q, "e_dot": e_dot, "e_ddot": q_ddot_d - q_ddot})
        roundings.append(simulator.rounding(q, tau))
        q = q_next
    return allowing_for_rounding(robot, points, "e_ddot", roundings)


def prescribed_decay(urdf: str, decay: float, ringing: float, rng: Generator) -> list[Point]:
    """Work backwards, with no controller: prescribe an error that dies away, and ask MuJoCo for the torque.

    The robot is moved along a target less that error, whose poles are −decay ± i ringing. The gains are the
    product and the negated sum of those poles. M, c and g come from our own reading of the file.
    """
    robot, simulator = load(urdf)
    target, size = _random_target(robot, rng), len(robot.joints)
    error = Wave(np.zeros(size), joint_scales(robot) * rng.uniform(-0.3, 0.3, size), complex(-decay, ringing))
    return _torques_along(robot, simulator, target, error)


def planar_prescribed_decay(decay: float, ringing: float, rng: Generator) -> list[Point]:
    """Prescribe an error that dies away for three rods in a vertical plane, and ask MuJoCo for the torque.

    The arm starts level and outstretched, where its weight and its inertia count most.
    """
    level = np.zeros(3)
    target = Wave(level, 1j * rng.uniform(-1, 1, 3), 3j)
    error = Wave(level, 1j * rng.uniform(-0.3, 0.3, 3), complex(-decay, ringing))
    return _torques_along(*load(PLANAR_ARM), target, error)


def _torques_along(robot: Robot, simulator: Simulator, target: Wave, error: Wave) -> list[Point]:
    """Eight moments of the motion that is the target less the error, over two of the error's time constants."""
    poles = np.array([error.rate, error.rate.conjugate()])
    gains = {"K_p": poles.prod().real, "K_d": -poles.sum().real}
    points: list[Point] = []
    for time in np.linspace(0, -2 / error.rate.real, 8):
        q, q_dot, q_ddot = target.at(time) - error.at(time)
        e, e_dot, e_ddot = error.at(time)
        motion = {"e": e, "e_dot": e_dot, "e_ddot": e_ddot, "q_ddot_d": target.at(time)[2]}
        M, c, g = mass_matrix(robot, q), velocity_torques(robot, q, q_dot), gravity_torques(robot, q)
        points.append({**gains, **motion, "M": M, "c": c, "g": g, "tau": simulator.torque(q, q_dot, q_ddot)})
    return with_assumptions(robot, points)


def _random_target(robot: Robot, rng: Generator) -> Wave:
    """Every joint swings about a random pose at 3 rad/s, by up to 1 rad and with a phase of its own."""
    centre, speed, _ = next(random_states(robot, 1, rng))
    return Wave(centre, speed / 3 * np.exp(2j * np.pi * rng.uniform(size=len(centre))), 3j)
