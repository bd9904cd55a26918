"""Evidence from arms at rest in MuJoCo: what their joints carry, and how freely their tips can move."""

from __future__ import annotations

from typing import Any

import mujoco
import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

import rig
from formulasheet import guarded

Array = NDArray[np.float64]
Point = dict[str, Any]

LATITUDES = 80
MOST_ELONGATED = 4


def pushed_tip(rng: Generator) -> list[Point]:
    """Hold weightless arms of two, three and six hinges still in MuJoCo, while a random force pushes back on the tip.

    Read a torque sensor at each hinge, about its axis. The sensors balance forces and moments link by link, and
    use no Jacobian.
    """
    points = []
    for joints in (2, 3, 6):
        model, F = _arm(joints), rng.uniform(-10, 10, 3)
        data, J = _reshaped(model, rng)
        data.body("tip").xfrc_applied[:3] = -F
        with guarded(data):
            mujoco.mj_inverse(model, data)
        points.append({"J": J, "F": F, "tau": data.sensordata[2::3].copy()})
    return points


def reachable_velocities(rng: Generator) -> list[Point]:
    """Draw arms of three, four and six hinges, whose best and worst directions differ by under a factor of 4.

    In each of 12 800 directions, let NumPy find the least joint speeds that move the tip that way, and so the top
    speed for joint speeds of norm 1. The mean of its cube is the volume within reach, over that of a unit ball.
    """
    heights, weights = np.polynomial.legendre.leggauss(LATITUDES)
    z, longitude = np.meshgrid(heights, np.arange(2 * LATITUDES) * np.pi / LATITUDES)
    ring = np.sqrt(1 - z**2)
    directions = np.array([ring * np.cos(longitude), ring * np.sin(longitude), z]).reshape(3, -1)
    points = []
    for joints in (3, 4, 6):
        model = _arm(joints)
        while np.linalg.cond(J := _reshaped(model, rng)[1]) > MOST_ELONGATED:
            pass
        top_speeds = 1 / np.linalg.norm(np.linalg.lstsq(J, directions)[0], axis=0)
        points.append({"J": J, "w": np.mean(top_speeds.reshape(z.shape) ** 3 @ weights) / 2})
    return points


def nearly_singular(rng: Generator) -> list[Point]:
    """Draw arms of three hinges, and keep three whose best and worst directions differ by a factor of 50 or more.

    Multiply the semi-axes that NumPy's singular value decomposition finds. It forms neither J Jᵀ nor a determinant.
    """
    model = _arm(3)
    points: list[Point] = []
    while len(points) < 3:
        J = _reshaped(model, rng)[1]
        longest, middle, shortest = np.linalg.svd(J, compute_uv=False)
        if longest >= 50 * shortest and longest**2 < 2000 * middle * shortest:
            points.append({"J": J, "w": longest * middle * shortest})
    return points


def _arm(joints: int) -> mujoco.MjModel:
    """Each link turns about its own z axis, and has a torque sensor there."""
    frame = 'pos="0.1 0 0" euler="10 20 30"'
    links = "".join(f'<body {frame}><joint/><geom size="0.02"/><site name="{i}"/>' for i in range(joints))
    tip = f'<body name="tip" {frame}><geom size="0.02"/></body>'
    sensors = "".join(f'<torque site="{i}"/>' for i in range(joints))
    return rig.build(links + tip + "</body>" * joints, g=0, more=f"<sensor>{sensors}</sensor>")


def _reshaped(model: mujoco.MjModel, rng: Generator) -> tuple[mujoco.MjData, Array]:
    """Give the links random offsets and directions. Returns the arm at rest, and the Jacobian of its tip."""
    turns = rng.normal(size=(model.nbody - 1, 4))
    model.body_quat[1:] = turns / np.linalg.norm(turns, axis=1, keepdims=True)
    model.body_pos[1:] = rng.uniform(-0.2, 0.2, (model.nbody - 1, 3))
    data, J = mujoco.MjData(model), np.zeros((3, model.nv))
    mujoco.mj_kinematics(model, data)
    mujoco.mj_comPos(model, data)
    mujoco.mj_jacBody(model, data, J, None, model.body("tip").id)
    return data, J
