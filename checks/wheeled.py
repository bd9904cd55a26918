"""Evidence from wheeled robots in MuJoCo: driven over a floor, or held to rolling without slip for an instant.

A chassis has x forward and y to the left. It can slide, rise and yaw, but not tilt, and so needs no caster.
Wheels are spheres, which touch the floor at one point.
"""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import mujoco
import numpy as np
from numpy.typing import NDArray

from formulasheet import guarded

Array = NDArray[np.float64]
Point = dict[str, Any]

STEP = 5e-4
#: The inertia on a wheel's axle, in kg m², which holds its speed whatever the chassis does.
FLYWHEEL = 1e4
CAR_WHEEL = 0.04


def driven(r: float, w: float, omega_L: float, omega_R: float) -> Point:
    """Spin up the two wheels of a robot that stands on a floor in MuJoCo, and let friction carry it along.

    Once it runs steadily, read the wheels' speeds, and the forward speed and the yaw rate of the chassis.
    """
    _, data = _under_way(r, w, omega_L, omega_R)
    wheels = {"omega_L": data.joint("left").qvel[0], "omega_R": data.joint("right").qvel[0]}
    return {**wheels, **_speeds(data)}


def driven_along_an_arc(omega_L: float, omega_R: float, heading: float, h: float) -> Point:
    """Drive a two-wheeled robot over a floor in MuJoCo, with its wheels at steady, unequal speeds.

    Read its heading, its forward speed and its yaw rate, and then how its pose has changed after the time h.
    """
    model, data = _under_way(0.04, 0.2, omega_L, omega_R, heading)
    start, speeds, steps = data.qpos[:3].copy(), _speeds(data), round(h / STEP)
    with guarded(data):
        mujoco.mj_step(model, data, nstep=steps)
    change = dict(zip(("Delta_x", "Delta_y", "Delta_theta"), data.qpos[:3] - start, strict=True))
    return {"theta": start[2], "h": steps * STEP, **speeds, **change}


def summed_along_an_arc(v: float, omega: float, theta: float, h: float) -> Point:
    """Turn the forward velocity with the heading at 16 instants of the step, and integrate it by Gauss's rule."""
    shift = _travelled(v * np.exp(1j * theta), omega, h)
    return {"Delta_x": shift.real, "Delta_y": shift.imag}


def two_wheels_without_slip(r: float, w: float, omega_L: float, omega_R: float) -> Point:
    """Take the points at which the two wheels of a robot in MuJoCo touch the floor.

    Given the wheels' speeds, solve for the motion of the chassis that leaves both points at rest.
    """
    motion = _without_slip(_two_wheeler(r, w), {"left": omega_L, "right": omega_R})
    return {"v": motion["x"], "omega": motion["yaw"]}


def bicycle(L: float, delta: float, v: float) -> Point:
    """Stand a bicycle on a floor in MuJoCo, with its front wheel steered, and push it along.

    Solve for the yaw rate, the sideways speed and the wheels' speeds that leave both points of contact at rest.
    """
    return {"theta_dot": _without_slip(_bicycle(L, delta), {"x": v})["yaw"]}


def outer_wheel(L: float, w: float, delta_i: float) -> Point:
    """Stand a car in MuJoCo on its two rear wheels and its steered inner front wheel, and roll it without slip.

    Read the direction in which the hub of the missing outer wheel travels. That wheel must point the same way.
    """
    rear = _wheel("left", 0, w / 2, CAR_WHEEL) + _wheel("right", 0, -w / 2, CAR_WHEEL)
    hub = f'<site name="hub" pos="{L} {-w / 2} 0"/>'
    model = _robot(rear + _wheel("inner", L, w / 2, CAR_WHEEL, delta_i) + hub, CAR_WHEEL)
    jacobian = np.zeros((3, model.nv))
    mujoco.mj_jacSite(model, _standing(model), jacobian, None, model.site("hub").id)
    forward, leftward, _ = jacobian @ list(_without_slip(model, {"x": 1.0}).values())
    return {"delta_o": np.arctan2(leftward, forward)}


def point_reached(L: float, delta: float, distance: float) -> Point:
    """Roll a bicycle in MuJoCo without slip and with its steering fixed, and integrate its velocity over a distance.

    Report how far the point that the rear wheel reaches lies from the start, and on what bearing.
    """
    motion = _without_slip(_bicycle(L, delta), {"x": 1.0})
    goal = _travelled(complex(motion["x"], motion["y"]), motion["yaw"], distance)
    return {"l_d": abs(goal), "alpha": np.angle(goal)}


def mecanum(r: float, l_x: float, l_y: float, v_x: float, v_y: float, omega: float) -> Point:
    """Stand a robot in MuJoCo on four wheels, each with a free roller at its lowest point, set at 45°.

    Move the chassis, and solve for the speeds of wheels and rollers that leave all four points of contact at rest.
    """
    corners = {"FL": (1, 1), "FR": (1, -1), "RL": (-1, 1), "RR": (-1, -1)}
    wheels = "".join(
        f"""<body pos="{front * l_x} {left * l_y} 0"><joint name="{name}" axis="0 1 0"/>
        <inertial pos="0 0 0" mass="0.1" diaginertia="1e-4 1e-4 1e-4"/>
        <body pos="0 0 {-0.75 * r}"><joint name="roller {name}" axis="{left} {-front} 0"/>
        <geom size="{0.25 * r}" contype="0"/></body></body>"""
        for name, (front, left) in corners.items()
    )
    motion = _without_slip(_robot(wheels, r), {"x": v_x, "y": v_y, "yaw": omega})
    return {f"omega_{name}": motion[name] for name in corners}


def _robot(wheels: str, height: float) -> mujoco.MjModel:
    text = f"""<mujoco><size memory="256K"/>
        <option timestep="{STEP}" integrator="RK4" cone="elliptic"/>
        <default><geom friction="2" solref="{2 * STEP} 1" solimp="0.9999 0.9999 0.001" mass="0.1"/></default>
        <worldbody><geom type="plane" size="0 0 1"/><body pos="0 0 {height}">
        <joint name="x" type="slide" axis="1 0 0"/><joint name="y" type="slide" axis="0 1 0"/>
        <joint name="yaw" axis="0 0 1"/><joint name="z" type="slide" axis="0 0 1"/>
        <inertial pos="0 0 0" mass="1" diaginertia="0.002 0.002 0.002"/>{wheels}</body></worldbody></mujoco>"""
    with guarded():
        return mujoco.MjModel.from_xml_string(text)


def _wheel(name: str, x: float, y: float, r: float, steering: float = 0.0) -> str:
    return f"""<body pos="{x} {y} 0" euler="0 0 {np.degrees(steering)}">
        <joint name="{name}" axis="0 1 0" armature="{FLYWHEEL}"/>
        <geom size="{r}" contype="0"/></body>"""


def _two_wheeler(r: float, w: float) -> mujoco.MjModel:
    return _robot(_wheel("left", 0, w / 2, r) + _wheel("right", 0, -w / 2, r), r)


def _bicycle(L: float, delta: float) -> mujoco.MjModel:
    return _robot(_wheel("rear", 0, 0, CAR_WHEEL) + _wheel("front", L, 0, CAR_WHEEL, delta), CAR_WHEEL)


def _standing(model: mujoco.MjModel) -> mujoco.MjData:
    """The robot at rest. A margin makes MuJoCo list contacts that only just touch."""
    model.geom_margin[:] = 1e-3
    data = mujoco.MjData(model)
    with guarded(data):
        mujoco.mj_forward(model, data)
    return data


def _without_slip(model: mujoco.MjModel, given: Mapping[str, float]) -> dict[str, float]:
    """The speeds of all joints, where some are given and no point that touches the floor may move."""
    data = _standing(model)
    slips = np.zeros((data.ncon, 3, model.nv))
    for slip, contact in zip(slips, data.contact, strict=True):
        mujoco.mj_jac(model, data, slip, None, contact.pos, model.geom_bodyid[contact.geom2])
    slips = slips.reshape(-1, model.nv)
    names = [model.joint(joint).name for joint in range(model.nv)]
    speeds = np.array([given.get(name, 0.0) for name in names], dtype=np.float64)
    free = [name not in given for name in names]
    speeds[free], _, rank, _ = np.linalg.lstsq(slips[:, free], -slips @ speeds)
    if rank < sum(free) or np.abs(slips @ speeds).max() > 1e-10:
        raise ValueError("the wheels do not allow exactly one motion without slip")
    return dict(zip(names, speeds, strict=True))


def _under_way(
    r: float, w: float, omega_L: float, omega_R: float, heading: float = 0.0
) -> tuple[mujoco.MjModel, mujoco.MjData]:
    """A two-wheeled robot that has been brought up to speed in 0.1 s, and has then had 0.02 s to settle."""
    model, ramp = _two_wheeler(r, w), 0.1
    data = mujoco.MjData(model)
    data.joint("yaw").qpos = heading
    data.joint("left").qfrc_applied = FLYWHEEL * omega_L / ramp
    data.joint("right").qfrc_applied = FLYWHEEL * omega_R / ramp
    with guarded(data):
        mujoco.mj_step(model, data, nstep=round(ramp / STEP))
        data.qfrc_applied[:] = 0
        mujoco.mj_step(model, data, nstep=round(0.02 / STEP))
    return model, data


def _travelled(velocity: complex, yaw_rate: float, time: float) -> complex:
    """The integral of a velocity, x + iy, that turns steadily."""
    nodes, weights = np.polynomial.legendre.leggauss(16)
    return complex(time / 2 * weights @ (velocity * np.exp(1j * yaw_rate * time * (nodes + 1) / 2)))


def _speeds(data: mujoco.MjData) -> Point:
    heading = data.qpos[2]
    return {"v": data.qvel[:2] @ [np.cos(heading), np.sin(heading)], "omega": data.qvel[2]}
