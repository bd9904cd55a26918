"""Evidence from MuJoCo's contacts for bodies that collide, and for a wheel on a slope."""

from __future__ import annotations

import math

import mujoco
import numpy as np

import rig
from formulasheet import simulate

STEP = 5e-5  # s: a bounce takes up to 63 steps


def collision(m_1: float, m_2: float, v_1: float, v_2: float, lossiness: float) -> dict[str, float]:
    """Find e by throwing a 1 kg ball at a fixed one at 1 m/s in MuJoCo: it is the speed of the rebound, in m/s.

    Then let two free balls with the same surface meet on a rail, and read their speeds once they have parted.
    `lossiness` is the damping ratio of the contact.
    """
    rebound = -_bounced([1.0], [1.0], lossiness)[0]
    after = _bounced([m_1, m_2], [v_1, v_2], lossiness)
    return {"e": float(rebound), "v_1_after": after[0], "v_2_after": after[1]}


def _bounced(masses: list[float], speeds: list[float], lossiness: float) -> rig.Array:
    """Two balls start half a step apart. With one mass given, the second ball is fixed."""
    ball = f'size="0.05" condim="1" solref="-1e6 {-2e3 * lossiness}" solimp="0.99 0.99 0.001"'
    closing = speeds[0] - sum(speeds[1:])
    places = [0, 0.1 + closing * STEP / 2]
    bodies = [
        f'<body pos="{x} 0 0"><joint type="slide" axis="1 0 0"/><geom {ball} mass="{m}"/></body>'
        for x, m in zip(places, masses, strict=False)
    ]
    fixed = f'<geom {ball} pos="{places[1]} 0 0"/>' if len(masses) == 1 else ""
    model = _touching(rig.build("".join(bodies) + fixed, g=0, step=STEP, integrator="Euler"))
    return np.array(simulate(model, 120, qvel=speeds).qvel[-1])


def wheel_on_a_slope(m: float, r: float, I_c: float, beta: float, g: float, mu: float) -> dict[str, float]:
    """Rest a round body on a floor in MuJoCo, free to slide, sink and turn. Tilt gravity, and read its acceleration.

    Then bisect on the coefficient of friction, for where it starts to spin up more slowly than with ample grip.
    """
    contact = 'solimp="0.9999 0.9999 0.001"'
    model = rig.build(
        f"""<geom type="plane" size="1 1 1" {contact}/><body pos="0 0 {r - 1e-12}">
        <joint type="slide" axis="1 0 0"/><joint type="slide" axis="0 0 1"/><joint axis="0 1 0"/>
        <geom size="{r}" {contact}/><inertial pos="0 0 0" mass="{m}" diaginertia="{I_c} {I_c} {I_c}"/></body>"""
    )
    _touching(model).opt.cone = mujoco.mjtCone.mjCONE_ELLIPTIC
    model.opt.gravity[:] = (g * math.sin(beta), 0, -g * math.cos(beta))

    def motion(friction: float) -> rig.Array:
        model.geom_friction[:, 0] = friction
        return np.array(rig.state(model).qacc)

    gripping_spin = motion(10)[2]
    least = rig.boundary(lambda friction: motion(friction)[2] < (1 - 1e-6) * gripping_spin, start=1e-4)
    return {"a": float(motion(mu)[0]), "mu_min": least}


def _touching(model: mujoco.MjModel) -> mujoco.MjModel:
    """Switch contacts on, and have them solved as finely as rounding allows."""
    model.opt.disableflags &= ~mujoco.mjtDisableBit.mjDSBL_CONTACT.value
    model.opt.tolerance = 1e-15
    return model
