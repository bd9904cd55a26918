"""Evidence for what an accelerometer reads, from a proof mass in a case and from MuJoCo's own sensor."""

from __future__ import annotations

import functools
import math

import mujoco
import numpy as np

import rig
from formulasheet import guarded

PROOF_MASS = 0.003  # kg


@functools.cache
def _case() -> mujoco.MjModel:
    """A case that slides along the world's axes and then yaws, pitches and rolls. The proof mass slides inside it."""
    axes = ("1 0 0", "0 1 0", "0 0 1")
    slides = "".join(f'<joint type="slide" axis="{axis}"/>' for axis in axes)
    hinges = "".join(f'<joint axis="{axis}"/>' for axis in reversed(axes))
    inertial = f'<inertial pos="0 0 0" mass="{PROOF_MASS}" diaginertia="1e-6 1e-6 1e-6"/>'
    return rig.build(
        f'<body name="case">{slides}{hinges}{inertial}<site name="chip"/><body>{slides}{inertial}</body></body>',
        more='<sensor><accelerometer site="chip"/></sensor>',
    )


def _carried(angles: rig.Array, a: rig.Array, gravity: rig.Array) -> mujoco.MjData:
    model = _case()
    model.opt.gravity[:] = gravity
    data = mujoco.MjData(model)
    data.qpos[3:6], data.qacc[:3] = angles, a
    with guarded(data):
        mujoco.mj_inverse(model, data)
    return data


def proof_mass(a: rig.Array, g: rig.Array, rng: np.random.Generator) -> list[dict[str, rig.Array]]:
    """Accelerate a case in MuJoCo, level and turned at random. Inside it a small mass can slide along the case's axes.

    Read the force that must act along each slide to carry the mass along, for each kilogram of it.
    """
    carried = (_carried(angles, a, g) for angles in (np.zeros(3), rng.uniform(-math.pi, math.pi, 3)))
    return [
        {"R": data.body("case").xmat.reshape(3, 3).copy(), "f": data.qfrc_inverse[6:] / PROOF_MASS}
        for data in carried
    ]


def built_in_sensor(a: rig.Array, g: rig.Array, rng: np.random.Generator) -> dict[str, rig.Array]:
    """Turn a case at random and accelerate it, and read MuJoCo's own accelerometer on it."""
    data = _carried(rng.uniform(-math.pi, math.pi, 3), a, g)
    return {"R": data.body("case").xmat.reshape(3, 3).copy(), "f": data.sensordata.copy()}


def tilted(yaw: float, theta: float, phi: float, gravity: float) -> dict[str, float]:
    """Set a case in gimbals to this yaw, pitch and roll, at rest, in MuJoCo.

    Read the force that holds its proof mass along each of the case's axes, for each kilogram.
    """
    data = _carried(np.array([yaw, theta, phi]), np.zeros(3), np.array([0, 0, -gravity]))
    return dict(zip(("f_x", "f_y", "f_z"), data.qfrc_inverse[6:] / PROOF_MASS, strict=True))
