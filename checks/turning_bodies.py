"""Evidence from MuJoCo for one rigid body that is pushed, turns or spins."""

from __future__ import annotations

import math

import mujoco
import numpy as np

import rig
from formulasheet import guarded
from point_masses import turn

_SLIDES = "".join(f'<joint type="slide" axis="{axis}"/>' for axis in ("1 0 0", "0 1 0", "0 0 1"))
_BALL = '<joint type="ball"/>'
_LUMP = '<geom size="0.1" mass="1"/>'


def pushed_body(m: float, forces: float, rng: np.random.Generator) -> dict[str, float | rig.Array]:
    """Apply random forces at random points of a lopsided body in MuJoCo, with no gravity.

    With the body free, read the acceleration of its centre of mass, and the torque about the origin. With it
    hinged on the z axis, read its angular acceleration. Measure the inertia by a unit torque on that hinge.
    """
    pushes, places = rng.uniform(-5, 5, (round(forces), 3)), rng.uniform(-0.2, 0.2, (round(forces), 3))
    inertial = f"""<inertial pos="0.03 -0.05 0.02" euler="20 35 50" mass="{m}"
        diaginertia="{0.004 * m} {0.006 * m} {0.009 * m}"/>"""

    def pushed(joint: str) -> tuple[mujoco.MjModel, mujoco.MjData]:
        model = rig.build(f"<body>{joint}{inertial}</body>", g=0)
        data = rig.state(model)
        with guarded(data):
            for push, place in zip(pushes, places, strict=True):
                mujoco.mj_applyFT(model, data, push, np.zeros(3), place, 1, data.qfrc_applied)
            mujoco.mj_forward(model, data)
            mujoco.mj_rnePostConstraint(model, data)
        return model, data

    (_, free), (hinge, hinged) = pushed("<freejoint/>"), pushed('<joint axis="0 0 1"/>')
    return {
        "F": pushes,
        "r": places,
        "a": free.cacc[1, 3:].copy(),
        "tau": free.qfrc_applied[3:].copy(),
        "I": rig.inertia(hinge),
        "alpha": float(hinged.qacc[0]),
    }


def marked_wheel(omega: float, r: float) -> dict[str, float]:
    """Let a wheel coast in MuJoCo, and log the place of a mark on it at five instants, 0.01 rad apart.

    A polynomial through those places gives the mark's speed, and its acceleration toward the axle.
    """
    model = rig.build(f'<body><joint/>{_LUMP}<site pos="{r} 0 0"/></body>', step=0.01 / omega)
    angles = rig.run(model, 0.7, steps=4, speed=omega).angle
    places = np.array([rig.state(model, angle).site_xpos[0].copy() for angle in angles])
    speed, acceleration = _rates(places, model.opt.timestep)
    inward = -places[2] / np.linalg.norm(places[2])
    return {"v": float(np.linalg.norm(speed)), "a_c": float(acceleration @ inward)}


def carried_accelerometer(
    a_O: rig.Array, spin: rig.Array, alpha: rig.Array, p: rig.Array, v_rel: rig.Array, a_rel: rig.Array
) -> dict[str, rig.Array]:
    """Mount an accelerometer on three sliders, on a body that is free to move and turn in MuJoCo.

    Give every joint its speed and acceleration, with no gravity, and read the accelerometer.
    """
    model = rig.build(
        f'<body>{_SLIDES}{_BALL}{_LUMP}<body>{_SLIDES}{_LUMP}<site name="point"/></body></body>',
        g=0,
        more='<sensor><accelerometer site="point"/></sensor>',
    )
    data = mujoco.MjData(model)
    data.qpos[-3:] = p
    data.qvel[:] = np.concatenate([[0.3, -0.8, 0.5], spin, v_rel])
    data.qacc[:] = np.concatenate([a_O, alpha, a_rel])
    with guarded(data):
        mujoco.mj_inverse(model, data)
    return {"a": data.sensordata.copy()}


def traced_point(
    a_O: rig.Array, spin: rig.Array, alpha: rig.Array, p: rig.Array, v_rel: rig.Array, a_rel: rig.Array
) -> dict[str, rig.Array]:
    """Move and turn a body, and move a point across it. Note the point's place in the room at five instants.

    They are 1 ms apart. A polynomial through those places gives its acceleration at the middle one.
    """
    places = [
        a_O * t**2 / 2 + turn(spin * t + alpha * t**2 / 2) @ (p + v_rel * t + a_rel * t**2 / 2)
        for t in 1e-3 * np.arange(-2, 3)
    ]
    return {"a": _rates(np.array(places), 1e-3)[1]}


def _rates(places: rig.Array, step: float) -> tuple[rig.Array, rig.Array]:
    """The velocity and the acceleration at the middle of five places."""
    terms = np.polynomial.polynomial.polyfit(np.arange(-2, 3), places - places[2], deg=4)
    return terms[1] / step, 2 * terms[2] / step**2


def body_on_a_ball_joint(m: float, d: rig.Array, rng: np.random.Generator) -> dict[str, rig.Array]:
    """Fix a lopsided body at the place d, turned at random, to a ball joint at the origin in MuJoCo.

    Read the joint's mass matrix. Read I_c in the same way, with the body unturned and centred on the joint.
    """
    inertial, orientation, matrix = _lopsided(m, rng), rng.normal(size=4), np.empty(9)
    orientation /= np.linalg.norm(orientation)
    mujoco.mju_quat2Mat(matrix, orientation)
    moved = f'<body pos="{_text(d)}" quat="{_text(orientation)}">{inertial}</body>'
    return {
        "R": matrix.reshape(3, 3),
        "I_c": _mass_matrix(_on_a_ball_joint(inertial)),
        "I_O": _mass_matrix(_on_a_ball_joint(moved)),
    }


def twisted_body(mass: float, omega: rig.Array, rng: np.random.Generator) -> dict[str, rig.Array]:
    """Spin a lopsided body on a ball joint at its centre of mass in MuJoCo, and apply a random torque.

    Read its angular acceleration, and the joint's mass matrix.
    """
    model = _on_a_ball_joint(_lopsided(mass, rng))
    data, torque = mujoco.MjData(model), rng.uniform(-1, 1, 3)
    data.qvel[:], data.qfrc_applied[:] = omega, torque
    with guarded(data):
        mujoco.mj_forward(model, data)
    return {"tau": torque, "alpha": data.qacc.copy(), "I_c": _mass_matrix(model)}


def steady_top(
    m: float, g: float, d: float, I_s: float, I_t: float, omega_s: float, tilt: float
) -> dict[str, float]:
    """Mount a spinning top in a gimbal in MuJoCo, with its axis tilted from the upward vertical.

    Swing it round the vertical, and bisect for the slowest rate at which it neither drops nor rises.
    """
    across, axle = I_t - m * d**2, np.array([math.sin(tilt), 0, math.cos(tilt)])
    model = rig.build(
        f"""<body><joint axis="0 0 1"/><joint axis="0 1 0"/><joint axis="{_text(axle)}"/>
        <inertial pos="{_text(d * axle)}" zaxis="{_text(axle)}" mass="{m}"
        diaginertia="{across} {across} {I_s}"/></body>""",
        g=g,
    )
    data = mujoco.MjData(model)

    def drops(rate: float) -> bool:
        data.qvel[:] = (rate, 0, omega_s - rate * math.cos(tilt))
        mujoco.mj_forward(model, data)
        return bool(data.qacc[1] > 0)

    with guarded(data):
        return {"Omega": rig.boundary(drops, start=1e-4)}


def _lopsided(mass: float, rng: np.random.Generator) -> str:
    """A body centred on its origin, with three different principal inertias along random axes."""
    moments = mass * (np.array([0.005, 0.007, 0.009]) + rng.uniform(0, 0.001, 3))
    axes = _text(rng.normal(size=4))
    return f'<inertial pos="0 0 0" quat="{axes}" mass="{mass}" diaginertia="{_text(moments)}"/>'


def _on_a_ball_joint(contents: str) -> mujoco.MjModel:
    return rig.build(f"<body>{_BALL}{contents}</body>", g=0)


def _mass_matrix(model: mujoco.MjModel) -> rig.Array:
    data, matrix = mujoco.MjData(model), np.empty((3, 3))
    with guarded(data):
        mujoco.mj_forward(model, data)
        for row, unit in zip(matrix, np.eye(3), strict=True):
            mujoco.mj_mulM(model, data, row, unit)
    return matrix


def _text(numbers: rig.Array) -> str:
    return " ".join(map(str, numbers))
