"""Evidence from chains of links in a plane: their Lagrangians and their Jacobians.

Each angle is measured from the link before. At q = 0 the chain lies along x, and gravity pulls that way.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

import mujoco
import numpy as np
import sympy
from numpy.random import Generator
from numpy.typing import NDArray

from formulasheet import guarded, simulate

Array = NDArray[np.float64]
Point = dict[str, Any]

STEP = 1e-4


class Bar(NamedTuple):
    """A link: its length, its mass, how far along that is centred, and its inertia about that centre."""

    length: float
    mass: float = 1.0
    depth: float = 0.1
    inertia: float = 0.01


def single_pendulum(m_1: float, d_1: float, I_1: float, g: float, rng: Generator) -> list[Point]:
    """Hand over a rigid pendulum's Lagrangian as an expression, with no derivative taken.

    Then push the same pendulum in MuJoCo with random torques, in random states, and read its acceleration
    and its two energies.
    """
    m, d, I, gravity, angle, speed = sympy.symbols(["m_1", "d_1", "I_1", "g", "q[0]", "q_dot[0]"])
    L = (I + m * d**2) * speed**2 / 2 + m * gravity * d * sympy.cos(angle)
    return [{"L": L, **state} for state in _pushed(_chain([Bar(d_1, m_1, d_1, I_1)], g), rng)]


def double_pendulum(
    m_1: float,
    d_1: float,
    I_1: float,
    l_1: float,
    m_2: float,
    d_2: float,
    I_2: float,
    g: float,
    rng: Generator,
) -> list[Point]:
    """Hand over a double pendulum's Lagrangian as an expression, with no derivative taken.

    Then push both joints of the same pendulum in MuJoCo with random torques, in random states, and read its
    accelerations and its two energies.
    """
    m1, d1, I1, l1, m2, d2, I2, gravity = sympy.symbols("m_1 d_1 I_1 l_1 m_2 d_2 I_2 g")
    shoulder, elbow, upper_speed, elbow_speed = sympy.symbols(["q[0]", "q[1]", "q_dot[0]", "q_dot[1]"])
    lower_speed = upper_speed + elbow_speed
    L = (
        (I1 + m1 * d1**2 + m2 * l1**2) * upper_speed**2 / 2
        + (I2 + m2 * d2**2) * lower_speed**2 / 2
        + m2 * l1 * d2 * upper_speed * lower_speed * sympy.cos(elbow)
        + (m1 * d1 + m2 * l1) * gravity * sympy.cos(shoulder)
        + m2 * d2 * gravity * sympy.cos(shoulder + elbow)
    )
    model = _chain([Bar(l_1, m_1, d_1, I_1), Bar(d_2, m_2, d_2, I_2)], g)
    return [{"L": L, **state} for state in _pushed(model, rng)]


def two_link_tip(l_1: float, l_2: float, q_1: float, q_2: float) -> Point:
    """Pose a two-link arm in MuJoCo and read where its tip is."""
    x, y, _ = _posed(_chain([Bar(l_1), Bar(l_2)]), np.array([q_1, q_2])).site("tip").xpos
    return {"x": x, "y": y}


def both_elbows(l_1: float, l_2: float, shoulder: float, bend: float) -> list[Point]:
    """Pose a two-link arm in MuJoCo with its elbow bent one way and then the other, and read where its tip is."""
    poses = [(side, side * shoulder, side * bend) for side in (1, -1)]
    return [{"s": s, "q_1": q_1, "q_2": q_2, **two_link_tip(l_1, l_2, q_1, q_2)} for s, q_1, q_2 in poses]


def tip_velocity(l_1: float, l_2: float, l_3: float, rng: Generator) -> Point:
    """Let a three-link chain swing in MuJoCo from a random state, and time its tip over four short steps.

    The velocity is a five-point difference of the tip's positions. J is MuJoCo's at the middle instant.
    """
    model = _chain([Bar(l_1), Bar(l_2), Bar(l_3)])
    trace = simulate(model, 4, qpos=rng.uniform(-np.pi, np.pi, 3), qvel=rng.uniform(-3, 3, 3))
    tips = np.array([_posed(model, q).site("tip").xpos[:2] for q in trace.qpos])
    x_dot = np.array([1, -8, 0, 8, -1]) @ tips / (12 * STEP)
    return {"x_dot": x_dot, "J": _jacobian(model, trace.qpos[2]), "q_dot": trace.qvel[2]}


def tip_position(l_1: float, l_2: float, l_3: float, rng: Generator) -> Point:
    """Hand over where the tip of a three-link chain is, as an expression with no derivative taken.

    J is MuJoCo's for the same chain in a random pose, built from the joints' axes without differentiating.
    """
    headings = np.cumsum(sympy.symbols(["q[0]", "q[1]", "q[2]"]))
    links = list(zip(sympy.symbols("l_1 l_2 l_3"), headings, strict=True))
    x = [sum(length * along(heading) for length, heading in links) for along in (sympy.cos, sympy.sin)]
    q = rng.uniform(-np.pi, np.pi, 3)
    return {"x": x, "q": q, "J": _jacobian(_chain([Bar(l_1), Bar(l_2), Bar(l_3)]), q)}


def two_link_jacobian(l_1: float, l_2: float, q_1: float, q_2: float) -> Point:
    """Pose a two-link arm in MuJoCo and read the Jacobian of its tip."""
    return {"J_2": _jacobian(_chain([Bar(l_1), Bar(l_2)]), np.array([q_1, q_2]))}


def _chain(bars: Sequence[Bar], g: float = 9.81) -> mujoco.MjModel:
    spec = mujoco.MjSpec()
    spec.option.gravity = [g, 0, 0]
    spec.option.timestep = STEP
    spec.option.integrator = mujoco.mjtIntegrator.mjINT_RK4
    spec.option.enableflags |= mujoco.mjtEnableBit.mjENBL_ENERGY.value
    body, reach = spec.worldbody, 0.0
    for bar in bars:
        body = body.add_body(
            pos=[reach, 0, 0],
            mass=bar.mass,
            ipos=[bar.depth, 0, 0],
            inertia=[bar.inertia] * 3,
            explicitinertial=True,
        )
        body.add_joint(axis=[0, 0, 1])
        reach = bar.length
    body.add_site(name="tip", pos=[reach, 0, 0])
    with guarded():
        return spec.compile()


def _posed(model: mujoco.MjModel, q: Array, q_dot: Array | int = 0, tau: Array | int = 0) -> mujoco.MjData:
    data = mujoco.MjData(model)
    data.qpos[:], data.qvel[:], data.qfrc_applied[:] = q, q_dot, tau
    with guarded(data):
        mujoco.mj_forward(model, data)
    return data


def _pushed(model: mujoco.MjModel, rng: Generator, states: int = 4) -> list[Point]:
    points = []
    for _ in range(states):
        q, q_dot, tau = (rng.uniform(-reach, reach, model.nv) for reach in (np.pi, 3, 2))
        data = _posed(model, q, q_dot, tau)
        V, T = data.energy
        points.append({"q": q, "q_dot": q_dot, "q_ddot": data.qacc.copy(), "tau": tau, "T": T, "V": V})
    return points


def _jacobian(model: mujoco.MjModel, q: Array) -> Array:
    J = np.zeros((3, model.nv))
    mujoco.mj_jacSite(model, _posed(model, q), J, None, model.site("tip").id)
    return J[:2]
