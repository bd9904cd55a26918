"""Evidence on attitude from MuJoCo: hinges, gimbals, ball joints and a spinning sphere."""

from __future__ import annotations

from typing import Any

import mujoco
import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike, NDArray

import rig
from formulasheet import guarded, simulate
from turning import direction

Array = NDArray[np.float64]
Point = dict[str, Any]

INSTANT = 2e-4
_GIMBAL = ['axis="0 0 1"', 'axis="0 1 0"', 'axis="1 0 0"']
_BALL = 'type="ball"'
_UP = np.array([0, 0, 1.0])
_NO_TURN = np.array([1.0, 0, 0, 0])


def point_on_robot(x_0: float, y_0: float, theta: float, x_b: float, y_b: float) -> Point:
    """Give a MuJoCo body two sliders and a hinge about z, fix a site on it, pose it, and read where the site is."""
    joints = ['type="slide" axis="1 0 0"', 'type="slide" axis="0 1 0"', 'axis="0 0 1"']
    x, y, _ = _posed(_nested(joints, f"{x_b} {y_b} 0"), [x_0, y_0, theta]).site("tip").xpos
    return {"x": x, "y": y}


def gimbal(phi: float, theta: float, psi: float) -> Point:
    """Nest three hinges in MuJoCo, about z, y and x from the outside in. Set them, and read the inner body's axes."""
    return {"R": _axes(_posed(_nested(_GIMBAL), [psi, theta, phi]))}


def skew_hinge(theta: float, rng: Generator) -> list[Point]:
    """Turn a MuJoCo body on a hinge, and read its axes. MuJoCo gets them through a quaternion.

    The hinge points in a random direction, then up and then down.
    """
    return [{"n": n, "R": _axes(_hinged(n, theta))} for n in (direction(rng), _UP, -_UP)]


def hinge_quaternion(theta: float, rng: Generator) -> Point:
    """Turn a MuJoCo body on a hinge with a random axis, and read its quaternion and its axes."""
    n = direction(rng)
    data = _hinged(n, theta)
    return {"n": n, "R": _axes(data), **_parts(data.xquat[-1])}


def two_ball_joints(rng: Generator) -> list[Point]:
    """Nest two ball joints in MuJoCo, set each to a quaternion, and read the inner body's quaternion."""
    model, points = _nested([_BALL, _BALL]), []
    pairs = [(direction(rng, 4), direction(rng, 4)) for _ in range(12)]
    for outer, inner in [*pairs, (_NO_TURN, -_NO_TURN), (-_NO_TURN, _NO_TURN)]:
        both = _posed(model, np.append(outer, inner)).xquat[-1]
        points.append({**_parts(outer, "_1"), **_parts(inner, "_2"), **_parts(both)})
    return points


def through_matrices(rng: Generator) -> list[Point]:
    """Convert two random quaternions to rotation matrices, multiply those, and convert the product back.

    A matrix leaves the sign open. So the second quaternion is led from no turn at all to its value in small steps,
    and the result keeps the sign that lies nearer to the step before. No quaternions are multiplied.
    """
    points = []
    for _ in range(6):
        first, second = direction(rng, 4), direction(rng, 4)
        halfway = np.append(0, second[1:]) / np.linalg.norm(second[1:])  # Keeps the path clear of zero.
        both = first
        for step in np.vstack([np.linspace(_NO_TURN, halfway, 8), np.linspace(halfway, second, 8)]):
            found = np.zeros(4)
            mujoco.mju_mat2Quat(found, (_matrix(first) @ _matrix(step)).ravel())
            both = found if found @ both > 0 else -found
        points.append({**_parts(first, "_1"), **_parts(second, "_2"), **_parts(both)})
    return points


def steady_spin(theta: float, s: float, rng: Generator) -> list[Point]:
    """Spin a sphere in MuJoCo about a random axis at θ radians a second, from level and from a random attitude.

    Read its quaternion after one second, and in a second run after s seconds.
    """
    model, spin = _nested([_BALL]), theta * direction(rng)

    def after(q_0: Array, time: float) -> Array:
        model.opt.timestep = time / 20
        return np.array(simulate(model, 20, qpos=q_0, qvel=spin).qpos[-1])

    starts = (_NO_TURN, direction(rng, 4))
    return [{"q_0": q_0, "q_1": after(q_0, 1), "q": after(q_0, s)} for q_0 in starts]


def gyro_on_gimbal(phi: float, theta: float, rng: Generator) -> list[Point]:
    """Drive the three hinges of a MuJoCo gimbal at random speeds, each way, and read a gyro on the inner body.

    The rate of R is a five-point difference of that body's axes, just before and just after.
    """
    model = _nested(_GIMBAL, sensors='<gyro site="tip"/>')
    angles, forwards = np.array([rng.uniform(-np.pi, np.pi), theta, phi]), rng.uniform(-2, 2, 3)
    names, points = ["psi_dot", "theta_dot", "phi_dot", "omega_x", "omega_y", "omega_z"], []
    for rates in (forwards, -forwards):
        data = _posed(model, angles, rates)
        near = [_axes(_posed(model, angles + steps * INSTANT * rates)) for steps in (-2, -1, 1, 2)]
        R_dot = np.tensordot([1, -8, 8, -1], near, 1) / (12 * INSTANT)
        speeds = dict(zip(names, [*rates, *data.sensordata], strict=True))
        points.append({"R": _axes(data), "R_dot": R_dot, **speeds})
    return points


def sensors_at_two_sites(rng: Generator) -> list[Point]:
    """Fix two sites at random on a MuJoCo body, which swings on a ball joint, in a random state.

    At each, read a gyro, a velocimeter, a torque sensor and a force sensor. Further sensors give b's pose from a.
    """
    sensors = "".join(
        f'<{kind} site="{site}"/>' for site in "ab" for kind in ("gyro", "velocimeter", "torque", "force")
    )
    sensors += "".join(
        f'<frame{part} objtype="site" objname="b" reftype="site" refname="a"/>'
        for part in ("xaxis", "yaxis", "zaxis", "pos")
    )

    def site(name: str) -> str:
        pos, quat = (" ".join(map(str, part)) for part in (rng.uniform(-0.3, 0.3, 3), direction(rng, 4)))
        return f'<site name="{name}" pos="{pos}" quat="{quat}"/>'

    points = []
    for _ in range(4):
        body = f'<body><joint {_BALL}/><geom size="0.05" pos="0.1 0 0"/>{site("a")}{site("b")}</body>'
        model = rig.build(body, more=f"<sensor>{sensors}</sensor>")
        read = _posed(model, direction(rng, 4), rng.uniform(-2, 2, 3)).sensordata.copy()
        (V_a, F_a, V_b, F_b), pose = read[:24].reshape(4, 6), read[24:].reshape(4, 3)
        points.append({"R": pose[:3].T, "p": pose[3], "V_a": V_a, "V_b": V_b, "F_a": F_a, "F_b": F_b})
    return points


def _nested(joints: list[str], tip: str = "0 0 0", sensors: str = "") -> mujoco.MjModel:
    """Spheres about one centre, each jointed to the one before, with a site on the last."""
    bodies = "".join(f'<body><joint {joint}/><geom size="0.05"/>' for joint in joints)
    bodies += f'<site name="tip" pos="{tip}"/>' + "</body>" * len(joints)
    return rig.build(bodies, more=f"<sensor>{sensors}</sensor>")


def _posed(model: mujoco.MjModel, positions: ArrayLike, speeds: ArrayLike = 0) -> mujoco.MjData:
    data = mujoco.MjData(model)
    data.qpos[:], data.qvel[:] = positions, speeds
    with guarded(data):
        mujoco.mj_forward(model, data)
    return data


def _hinged(axis: Array, angle: float) -> mujoco.MjData:
    return _posed(_nested([f'axis="{axis[0]} {axis[1]} {axis[2]}"']), [angle])


def _axes(data: mujoco.MjData) -> Array:
    return np.array(data.site("tip").xmat).reshape(3, 3)


def _matrix(quaternion: Array) -> Array:
    entries = np.zeros(9)
    mujoco.mju_quat2Mat(entries, quaternion / np.linalg.norm(quaternion))
    return entries.reshape(3, 3)


def _parts(quaternion: Array, suffix: str = "") -> Point:
    return {f"w{suffix}": float(quaternion[0]), f"v{suffix}": quaternion[1:].copy()}
