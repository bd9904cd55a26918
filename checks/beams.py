"""Slender beams as chains of rigid links in MuJoCo: how they sag, ring and buckle.

A beam is cut into equal pieces, and each piece's bending is lumped in a sprung hinge at its middle. That is all that
the chain knows. Its error falls as the square of the pieces' length, so two chains are extrapolated to none.
"""

from __future__ import annotations

from collections.abc import Callable

import mujoco
import numpy as np

import rig
from formulasheet import guarded
from rig import Array

PIECES = 12
#: What each support holds still, under the length factor that the tables give for it.
SUPPORTS = {
    2.0: ("root angle",),
    1.0: ("tip",),
    0.699: ("root angle", "tip"),
    0.5: ("root angle", "tip", "tip angle"),
}


class _Chain:
    """It lies along x, from a free hinge at its root, and bends along z. Gravity is 1 m/s², along +z."""

    def __init__(
        self, pieces: int, rigidity: float, length: float, mass: float = 1, tip_mass: float = 0
    ) -> None:
        piece = length / pieces
        links = [piece / 2, *[piece] * (pieces - 1), piece / 2]
        bodies, start = "", 0.0
        for index, link in enumerate(links):
            share = mass * link / length
            spin = share * link**2 / 12
            bodies += f"""<body pos="{start} 0 0"><joint axis="0 -1 0" stiffness="{rigidity / piece if index else 0}"/>
                <inertial pos="{link / 2} 0 0" mass="{share}" diaginertia="{spin} {spin} {spin}"/>"""
            if 2 * index == pieces:
                bodies += f'<site name="middle" pos="{link / 2} 0 0"/>'
            start = link
        bodies += f"""<body pos="{start} 0 0"><site name="tip"/>
            <inertial pos="0 0 0" mass="{tip_mass}" diaginertia="0 0 0"/></body>"""
        self.model = rig.build(bodies + "</body>" * len(links), g=-1)
        self.data = mujoco.MjData(self.model)
        self.stiffness = np.diag(self.model.jnt_stiffness)
        with guarded(self.data):
            mujoco.mj_forward(self.model, self.data)

    def levers(self, site: str, angles: Array | float = 0) -> Array:
        """How far a site moves along x, y and z for each radian of each hinge, in the given pose."""
        self.data.qpos[:] = angles
        mujoco.mj_kinematics(self.model, self.data)
        mujoco.mj_comPos(self.model, self.data)
        levers = np.zeros((3, self.model.nv))
        mujoco.mj_jacSite(self.model, self.data, levers, None, self.model.site(site).id)
        return levers

    def yielding(self, *held: str) -> Array:
        """The hinges' angles for a unit torque on each, while the supports hold these things still."""
        size = self.model.nv
        rows = {"root angle": np.eye(size)[0], "tip": self.levers("tip")[2], "tip angle": np.ones(size)}
        ways = np.linalg.svd(np.array([rows[name] for name in held]))[2][len(held) :].T
        return np.asarray(ways @ np.linalg.solve(ways.T @ self.stiffness @ ways, ways.T))


def _refined(measure: Callable[[int], Array]) -> Array:
    """Richardson's extrapolation from two chains, which cancels the error of second order."""
    coarse, fine = measure(PIECES), measure(2 * PIECES)
    return fine + (fine - coarse) / 3


def deflections(F: float, w: float, L: float, E: float, I_A: float) -> dict[str, float]:
    """Build the beam as a chain of sprung hinges in MuJoCo, and solve for its balance, linearised about straight.

    Clamp it and load its tip; clamp it and let a weight of w on each metre pull on it; then rest it on both ends
    and load its middle. Extrapolate from chains of 12 and 24 pieces.
    """

    def measure(pieces: int) -> Array:
        chain = _Chain(pieces, E * I_A, L, mass=w * L)
        weight, tip, middle = -chain.data.qfrc_bias, chain.levers("tip")[2], chain.levers("middle")[2]
        clamped, resting = chain.yielding("root angle"), chain.yielding("tip")
        return np.array([tip @ clamped @ (F * tip), tip @ clamped @ weight, middle @ resting @ (F * middle)])

    return dict(zip(("delta_tip", "delta_w", "delta_mid"), _refined(measure), strict=True))


def large_deflection(F: float, L: float, E: float, I_A: float) -> dict[str, float]:
    """Hang a load on the clamped chain's tip, and let its lever arms follow the bent shape until that settles."""

    def measure(pieces: int) -> Array:
        chain = _Chain(pieces, E * I_A, L)
        clamped, angles = chain.yielding("root angle"), np.zeros(chain.model.nv)
        for _ in range(200):
            angles, before = clamped @ (F * chain.levers("tip", angles)[2]), angles
            if np.abs(angles - before).max() < 1e-10:
                return np.array(chain.data.site("tip").xpos)
        raise ValueError("the chain's shape does not settle under this load")

    return {"delta_tip": _refined(measure)[2]}


def _lowest_frequency(rigidity: float, L: float, m: float, tip_mass: float) -> float:
    def measure(pieces: int) -> Array:
        chain = _Chain(pieces, rigidity, L, m, tip_mass)
        inertia = np.zeros_like(chain.stiffness)
        mujoco.mj_fullM(chain.model, chain.data, inertia)
        return np.asarray(np.linalg.eigvals(chain.yielding("root angle") @ inertia).real.max() ** -0.5)

    return float(_refined(measure))


def bare_mode(E: float, I_A: float, L: float, m: float) -> dict[str, float]:
    """Build the clamped beam as a chain of sprung hinges, and take the slowest mode of MuJoCo's mass matrix on them.

    Extrapolate from chains of 12 and 24 pieces.
    """
    return {"omega_1": _lowest_frequency(E * I_A, L, m, 0)}


def loaded_mode(E: float, I_A: float, L: float, m: float, share: float) -> dict[str, float]:
    """Put a point mass on the tip of the clamped chain, and take the slowest mode of MuJoCo's mass matrix.

    Extrapolate from chains of 12 and 24 pieces.
    """
    return {"m_t": share * m, "omega_t": _lowest_frequency(E * I_A, L, m, share * m)}


def buckling(E: float, I_A: float, L: float) -> list[dict[str, float]]:
    """Build the column as a chain of sprung hinges in MuJoCo. Nudge each, and see what torques a thrust then exerts.

    The column buckles at the least thrust whose torques match the springs' in some shape, which is an eigenvalue. Find
    it on four kinds of support, and report each with the tables' K. Extrapolate from chains of 12 and 24 pieces.
    """

    def measure(pieces: int) -> Array:
        chain, nudge = _Chain(pieces, E * I_A, L), 1e-6
        upsetting = np.array(
            [-chain.levers("tip", step)[0] / nudge for step in nudge * np.eye(chain.model.nv)]
        )
        gains = [
            np.linalg.eigvals(chain.yielding(*held) @ upsetting).real.max() for held in SUPPORTS.values()
        ]
        return np.asarray(1 / np.array(gains))

    return [{"K": K, "F_cr": load} for K, load in zip(SUPPORTS, _refined(measure), strict=True)]
