"""Evidence for the force and the energy of a spring, and for the stiffness of two together."""

from __future__ import annotations

import math

import mujoco
import numpy as np

import rig
from formulasheet import guarded


def stretched(k: float, x: float) -> dict[str, float]:
    """Stretch one of MuJoCo's springs, and read the force that holds it and the energy that it stores."""
    data = rig.state(rig.spring(1, k), x)
    return {"F": -float(data.qfrc_passive[0]), "U": float(data.energy[0])}


def hanging_weight(mass: float, length: float, angle: float) -> dict[str, float]:
    """Pull a pendulum's bob a little to one side in MuJoCo, and read the level force that holds it there.

    Let go. The stiffness is the mass times the square of the timed angular frequency. The energy that was
    stored is the kinetic energy at the bottom.
    """
    model = rig.build(
        f"""<body><joint axis="0 1 0"/>
        <inertial pos="0 0 {-length}" mass="{mass}" diaginertia="1e-12 1e-12 1e-12"/></body>"""
    )
    model.opt.timestep = rig.step_for(rig.inertia(model), rig.stiffness(model), phase=0.02)
    swing = rig.release(model, angle)
    return {
        "x": length * math.sin(angle),
        "F": float(rig.state(model, angle).qfrc_bias[0]) / (length * math.cos(angle)),
        "k": mass * (math.tau / swing.period()) ** 2,
        "U": float(rig.state(model, 0.0, swing.crossing_speeds()[0]).energy[1]),
    }


def two_springs(k_1: float, k_2: float) -> dict[str, float]:
    """Tie a cart to a wall in MuJoCo by two springs: side by side, then end to end with a second cart between.

    Pull it with 1 N, and solve for the places at which nothing accelerates. The stiffness is that pull over
    the distance moved.
    """
    cart, between = '<joint joint="c0" coef="1"/>', '<joint joint="c1" coef="1"/>'
    gap = cart + '<joint joint="c1" coef="-1"/>'
    return {
        "k_parallel": 1 / _give(1, [(k_1, cart), (k_2, cart)]),
        "k_series": 1 / _give(2, [(k_1, between), (k_2, gap)]),
    }


def _give(carts: int, springs: list[tuple[float, str]]) -> float:
    """How far 1 N moves the first cart. Each spring is a stiffness, and the joints that stretch it."""
    bodies = "".join(
        f'<body><joint name="c{cart}" type="slide" axis="1 0 0"/><geom size="0.1" mass="1"/></body>'
        for cart in range(carts)
    )
    tendons = "".join(f'<fixed stiffness="{k}">{joints}</fixed>' for k, joints in springs)
    model = rig.build(bodies, more=f"<tendon>{tendons}</tendon>")
    data, responses = mujoco.MjData(model), []
    with guarded(data):
        for data.qpos[:] in np.eye(carts):
            mujoco.mj_forward(model, data)
            responses.append(data.qacc.copy())
    return float(np.linalg.solve(np.transpose(responses), -rig.state(model, force=1.0).qacc)[0])
