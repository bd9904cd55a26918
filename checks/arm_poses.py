"""Evidence from arms in space, posed in MuJoCo: where the tool is, and how each joint moves it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import mujoco
import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike, NDArray

import rig
from formulasheet import guarded

Array = NDArray[np.float64]
Point = dict[str, Any]

NUDGE = 1e-3


def four_moves(theta: float, d: float, a: float, alpha: float) -> Point:
    """Nest four bodies in MuJoCo: a hinge about z, a slider along z, a slider along x and a hinge about x.

    Set their joints to the four parameters, and read the position and the axes of the last body.
    """
    moves = [("hinge", "0 0 1"), ("slide", "0 0 1"), ("slide", "1 0 0"), ("hinge", "1 0 0")]
    model = _arm([f'<body><joint type="{kind}" axis="{axis}"/>' for kind, axis in moves], "")
    return {"A": _tool(_posed(model, [theta, d, a, alpha]))}


def home_and_posed(hinges: float, rng: Generator) -> Point:
    """Build an arm in MuJoCo from hinges with random places and axes.

    With every joint at zero, read each axis, a point on it, the tool's pose, and the velocity that each joint gives
    to the point at the base's origin. Then set random angles, and read the tool's pose again.
    """
    joints = int(hinges)
    model = _random_arm(["hinge"] * joints, rng)
    if joints == 3:  # As on many a real arm, its first axis is upright.
        model.body_quat[1], model.jnt_axis[0] = (1, 0, 0, 0), (0, 0, 1)
    home, q = _posed(model, np.zeros(joints)), rng.uniform(-np.pi, np.pi, joints)
    at_origin = np.zeros((3, joints))
    mujoco.mj_jac(model, home, at_origin, None, np.zeros(3), model.nbody - 1)
    screws = {"omega": home.xaxis.copy(), "p": home.xanchor.copy(), "v": at_origin.T}
    return {**screws, "M": _tool(home), "q": q, "T": _tool(_posed(model, q))}


def nudged_joints(rng: Generator) -> list[Point]:
    """Build an arm of four hinges and three sliders in MuJoCo, with random places and axes, in a random pose.

    Move one joint at a time a little each way, and take five-point differences of the tool's position and of the
    angle through which it has turned. MuJoCo's own Jacobian is not used. Do the same with every place and axis
    of the arm reversed, so that each takes both signs.
    """
    kinds = ["hinge", "slide"] * 3 + ["hinge"]
    model = _random_arm(kinds, rng)
    q = np.array(
        [rng.uniform(-np.pi, np.pi) if kind == "hinge" else rng.uniform(-0.2, 0.2) for kind in kinds]
    )
    points = _nudged(model, kinds, q)
    for vectors in (model.body_pos, model.site_pos, model.jnt_axis):
        vectors *= -1
    return points + _nudged(model, kinds, np.where(np.array(kinds) == "hinge", -q, q))


def _nudged(model: mujoco.MjModel, kinds: Sequence[str], q: Array) -> list[Point]:
    data = _posed(model, q)
    pose = _tool(data)
    points = []
    for joint, (kind, alone) in enumerate(zip(kinds, np.eye(len(kinds)), strict=True)):
        moves = [_move(pose, _tool(_posed(model, q + steps * NUDGE * alone))) for steps in (-2, -1, 1, 2)]
        column = np.array([1, -8, 8, -1]) @ np.array(moves) / (12 * NUDGE)
        place = {"z": data.xaxis[joint].copy(), "p_i": data.xanchor[joint].copy(), "p": pose[:3, 3]}
        points.append({**place, "J_hinge" if kind == "hinge" else "J_slider": column})
    return points


def best_compromise(lambda_: float, rng: Generator) -> list[Point]:
    """Take MuJoCo's Jacobians of random arms of two, three and six hinges, for two or three coordinates of the tip.

    Ask each for a random tip velocity. List the tip's errors and the weighted joint speeds, and let NumPy find
    the joint speeds that make the sum of their squares least.
    """
    points = []
    for joints in (2, 3, 6):
        model, J = _random_arm(["hinge"] * joints, rng), np.zeros((3, joints))
        mujoco.mj_jacSite(model, _posed(model, np.zeros(joints)), J, None, model.site("tool").id)
        points += [_least_cost(J[:rows], rng.uniform(-0.5, 0.5, rows), lambda_) for rows in (2, 3)]
    return points


def _least_cost(J: Array, x_dot: Array, damping: float) -> Point:
    """The joint speeds for which the squares of the tip's errors and of the damped speeds have the least sum."""
    joints = J.shape[1]
    effects, wishes = np.vstack([J, damping * np.eye(joints)]), np.append(x_dot, np.zeros(joints))
    return {"J": J, "x_dot": x_dot, "lambda": damping, "q_dot": np.linalg.lstsq(effects, wishes)[0]}


def _random_arm(kinds: Sequence[str], rng: Generator) -> mujoco.MjModel:
    def numbers(count: int, reach: float) -> str:
        return " ".join(map(str, rng.uniform(-reach, reach, count)))

    def frame() -> str:
        return f'pos="{numbers(3, 0.2)}" quat="{numbers(4, 1)}"'

    return _arm([f'<body {frame()}><joint type="{kind}" axis="{numbers(3, 1)}"/>' for kind in kinds], frame())


def _arm(openings: Sequence[str], tool: str) -> mujoco.MjModel:
    """Nest the bodies whose opening tags and joints are given. `tool` places a site on the last."""
    bodies = "".join(f'{opening}<geom size="0.02"/>' for opening in openings)
    return rig.build(f'{bodies}<site name="tool" {tool}/>' + "</body>" * len(openings))


def _posed(model: mujoco.MjModel, q: ArrayLike) -> mujoco.MjData:
    data = mujoco.MjData(model)
    data.qpos[:] = q
    with guarded(data):
        mujoco.mj_forward(model, data)
    return data


def _tool(data: mujoco.MjData) -> Array:
    pose = np.eye(4)
    pose[:3, :3], pose[:3, 3] = data.site("tool").xmat.reshape(3, 3), data.site("tool").xpos
    return pose


def _move(start: Array, end: Array) -> Array:
    """The shift and then the rotation vector that lead from one pose to another, in the base's axes."""
    quaternion, turn = np.zeros(4), np.zeros(3)
    mujoco.mju_mat2Quat(quaternion, (end[:3, :3] @ start[:3, :3].T).ravel())
    mujoco.mju_quat2Vel(turn, quaternion, 1)
    return np.append(end[:3, 3] - start[:3, 3], turn)
