"""A rope that slides round a post."""

from __future__ import annotations

import cmath
import math

import mujoco
import numpy as np

import rig
from formulasheet import guarded

BEADS = 10_000


def beads(F_1: float, mu: float, theta: float) -> dict[str, float]:
    """Lay the rope round the post as a string of 10,000 beads, each of which rubs on it.

    Balance the forces on each bead in the plane: the pull from behind, the pull ahead, the post's push and its
    friction. That gives each pull from the one before.
    """
    outward = np.exp(1j * theta * (np.arange(BEADS) + 0.5) / BEADS)
    strings = 1j * np.exp(1j * theta * np.arange(BEADS + 1) / BEADS)
    unknown = np.column_stack([strings[1:], outward - mu * 1j * outward])
    behind = strings[:-1, np.newaxis]
    forces = np.linalg.solve(
        np.stack([unknown.real, unknown.imag], 1), np.stack([behind.real, behind.imag], 1)
    )
    return {"F_2": F_1 * float(np.prod(forces[:, 0, 0]))}


def tendon(F_1: float, mu: float, theta: float, radius: float) -> dict[str, float]:
    """Wrap a MuJoCo tendon round a cylinder, between two heavy carriages that draw it along.

    Tension its trailing end with a motor, and read the pull at each end from its carriage's acceleration.
    """
    mass, carriages = 1000 * F_1, ""
    for name, side in (("trailing", 1), ("leading", -1)):
        outward = cmath.rect(1, (math.pi + side * theta) / 2)
        away = side * 1j * outward
        place = radius * (outward + 3 * away)
        carriages += f"""<body pos="{place.real} {place.imag} 0"><site name="{name}"/>
            <joint type="slide" axis="{away.real} {away.imag} 0"/>
            <inertial pos="0 0 0" mass="{mass}" diaginertia="1 1 1"/></body>"""
    post = f'<geom name="post" type="cylinder" size="{radius} 1"/><site name="over" pos="0 {2 * radius} 0"/>'
    rope = f"""<tendon><spatial name="rope" tensionref="first"><site site="trailing"/>
        <geom geom="post" sidesite="over" capstan="{mu}"/><site site="leading"/></spatial></tendon>
        <actuator><motor tendon="rope"/></actuator>"""
    model = rig.build(post + carriages, g=0, integrator="Euler", more=rope)
    data = mujoco.MjData(model)
    data.qvel[:], data.ctrl[0] = (-1, 1), -F_1
    with guarded(data):
        mujoco.mj_forward(model, data)
    return {"F_1": -mass * data.qacc[0], "F_2": -mass * data.qacc[1]}
