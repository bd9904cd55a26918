"""Evidence for the formulas of robot arms: our own routines on one side, MuJoCo on the other."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from numpy.random import Generator

from arm.dynamics import gravity_torques, mass_matrix, newton_euler, velocity_torques
from arm.reading import load
from arm.robot import Array, Robot
from arm.urdf import read_robot
from formulasheet import Estimate, SheetError

PLANAR_ARM = str(Path(__file__).parent / "models" / "arm_planar.urdf")
FINE_ROUNDING = 1e-10 / 5
"""In rad/s². Five standard errors of this size fit into what the records allow an acceleration."""
Point = dict[str, Any]


def inverse_dynamics(urdf: str, states: int, rng: Generator, from_zero: bool = False) -> list[Point]:
    """Draw random positions, speeds and accelerations, and ask MuJoCo what torque each takes.

    From our own reading of the file, work out M by composite rigid bodies, c by recursive Newton-Euler
    without gravity, and g by statics.
    """
    robot, simulator = load(urdf)
    points = [
        {**_terms(robot, q, q_dot), "q_ddot": q_ddot, "tau": simulator.torque(q, q_dot, q_ddot)}
        for q, q_dot, q_ddot in random_states(robot, states, rng, from_zero)
    ]
    return with_assumptions(robot, points)


def planar_inverse_dynamics(states: int, rng: Generator) -> list[Point]:
    """Draw random states of three rods in a vertical plane, and ask MuJoCo what torque each takes."""
    return inverse_dynamics(PLANAR_ARM, states, rng, from_zero=True)


def forward_dynamics(urdf: str, states: int, rng: Generator) -> list[Point]:
    """In random moving states, apply to MuJoCo's robot the torque that one Newton-Euler pass asks for.

    Read the acceleration that results. M, c and g come from our own reading of the file.
    """
    robot, simulator = load(urdf)
    points = []
    for q, q_dot, wanted in random_states(robot, states, rng):
        tau = newton_euler(robot, q, q_dot, wanted)
        points.append(
            {**_terms(robot, q, q_dot), "q_ddot": simulator.acceleration(q, q_dot, tau), "tau": tau}
        )
    return with_assumptions(robot, points)


def round_trip(seed: int) -> list[Point]:
    """Put the planar arm at rest in five poses, drawn uniformly from ±π with a fixed seed.

    Take the Newton-Euler bias as the holding torque, subtract the gravity vector, and solve with the
    composite-rigid-body mass matrix for the acceleration that is left.
    """
    robot, rest = read_robot(Path(PLANAR_ARM)), np.zeros(3)
    points: list[Point] = []
    for q in np.random.default_rng(seed).uniform(-np.pi, np.pi, (5, 3)):
        bias, g = newton_euler(robot, q, rest, rest), gravity_torques(robot, q)
        left = np.linalg.solve(mass_matrix(robot, q), bias - g).astype(float)
        points.append({"tau_hold": bias, "g": g, "q_ddot_hold": left})
    return points


def holding_still(urdf: str, states: int, rng: Generator, from_zero: bool = False) -> list[Point]:
    """Put MuJoCo's robot at rest in random poses, and ask what torque keeps it there.

    Then apply our own gravity vector instead, found by statics, and read the acceleration.
    """
    robot, simulator = load(urdf)
    rest = np.zeros(len(robot.joints))
    points: list[Point] = []
    roundings = []
    for q, _, _ in random_states(robot, states, rng, from_zero):
        g = gravity_torques(robot, q)
        needed = simulator.torque(q, rest, rest)
        points.append({"tau_hold": needed, "g": g, "q_ddot_hold": simulator.acceleration(q, rest, g)})
        roundings.append(simulator.rounding(q, needed))
    return allowing_for_rounding(robot, points, "q_ddot_hold", roundings)


def pushed_from_rest(urdf: str, states: int, rng: Generator, from_zero: bool = False) -> list[Point]:
    """Put MuJoCo's robot at rest in random poses, apply a torque that does not hold it, and see it start.

    M and g come from our own reading of the file.
    """
    robot, simulator = load(urdf)
    rest = np.zeros(len(robot.joints))
    points: list[Point] = []
    for q, _, wanted in random_states(robot, states, rng, from_zero):
        tau = simulator.torque(q, rest, wanted)  # A torque to the scale of this robot, whatever its size.
        M, g = mass_matrix(robot, q), gravity_torques(robot, q)
        points.append({"M": M, "g": g, "tau": tau, "q_ddot": simulator.acceleration(q, rest, tau)})
    return with_assumptions(robot, points)


def planar_at_rest(states: int, rng: Generator) -> list[Point]:
    """Put three rods in a vertical plane at rest in random poses. Hold them still in MuJoCo, and then push them."""
    return [
        *holding_still(PLANAR_ARM, states, rng, from_zero=True),
        *pushed_from_rest(PLANAR_ARM, states, rng, from_zero=True),
    ]


def kinetic_energy(urdf: str, states: int, rng: Generator, from_zero: bool = False) -> list[Point]:
    """In random moving states, add up each link's energy of travel and of spin from MuJoCo's velocities.

    That sum uses no mass matrix. M comes from our own reading of the file, by composite rigid bodies.
    """
    robot, simulator = load(urdf)
    points = [
        {"T": simulator.kinetic_energy(q, q_dot), "M": mass_matrix(robot, q), "q_dot": q_dot}
        for q, q_dot, _ in random_states(robot, states, rng, from_zero)
    ]
    return with_assumptions(robot, points)


def planar_kinetic_energy(states: int, rng: Generator) -> list[Point]:
    """In random states of three rods in a plane, add up the rods' energies from MuJoCo's velocities."""
    return kinetic_energy(PLANAR_ARM, states, rng, from_zero=True)


def with_assumptions(robot: Robot, points: list[Point], *more: str) -> list[Point]:
    """The points, the first of which also says what was assumed of the robot."""
    return [{**points[0], "assumed": [*robot.assumed, *more]}, *points[1:]]


def allowing_for_rounding(
    robot: Robot, points: list[Point], name: str, roundings: list[Array]
) -> list[Point]:
    """The points, with a standard error on the acceleration `name` if rounding could exceed the records' allowance.

    That allowance suits an arm. A gram of finger on a heavy body magnifies the rounding of the torques far more.
    """
    if np.max(roundings) <= FINE_ROUNDING:
        return with_assumptions(robot, points)
    rounded = [point | {name: Estimate(point[name], u)} for point, u in zip(points, roundings, strict=True)]
    note = "the robot's inertias differ so widely that each acceleration is given its rounding as a standard error"
    return with_assumptions(robot, rounded, note)


def random_states(
    robot: Robot, count: int, rng: Generator, from_zero: bool = False
) -> Iterator[tuple[Array, Array, Array]]:
    """q within ±π rad, q̇ within ±3 rad/s and q̈ within ±5 rad/s². A slide goes 0.1 m for each radian.

    With `from_zero` the first pose is q = 0. There the planar arm is level and outstretched, so M and g are largest.
    """
    if not isinstance(count, int) or count < 1:
        raise SheetError(f"states is {count!r}", "Give a whole number, 1 or more")
    scale = joint_scales(robot)
    for index in range(count):
        q, q_dot, q_ddot = (scale * rng.uniform(-reach, reach, len(scale)) for reach in (np.pi, 3, 5))
        yield (np.zeros_like(q) if from_zero and index == 0 else q), q_dot, q_ddot


def joint_scales(robot: Robot) -> Array:
    return np.array([joint.scale for joint in robot.joints])


def _terms(robot: Robot, q: Array, q_dot: Array) -> Point:
    return {
        "M": mass_matrix(robot, q),
        "c": velocity_torques(robot, q, q_dot),
        "g": gravity_torques(robot, q),
    }
