"""MuJoCo's answers for a URDF file, which it parses and compiles for itself.

It is given the links' <inertial> and the joints' type, place and axis, as the file words them, and nothing
else. So no mesh is opened, nothing collides, and no limit, damping, friction or <mujoco> option applies:
what is left is the rigid-body dynamics that the formulas describe.
"""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from xml.etree.ElementTree import Element, SubElement, tostring

import mujoco
import numpy as np

from arm.document import Tag, read_document
from arm.elements import ROUNDING
from arm.robot import Array
from formulasheet import SheetError, SimulationError, guarded

STANDARD_GRAVITY = 9.80665
_KEPT = {"link": ("inertial",), "joint": ("parent", "child", "origin", "axis")}


class Simulator:
    """A robot in MuJoCo. Every vector is in the order of `joints`, whatever MuJoCo's own order is."""

    def __init__(self, path: Path, joints: Sequence[str]) -> None:
        document = read_document(path)
        try:
            with guarded():
                self.model = _compile(_rigid_bodies(document))
        except (ValueError, SimulationError) as error:
            cause = f"MuJoCo refuses the robot ({' '.join(str(error).split())})"
            raise SheetError(cause, "Correct the element that it names", path) from None
        self.data = mujoco.MjData(self.model)
        self._order = [int(self.model.joint(name).dofadr[0]) for name in joints]

    def torque(self, q: Array, q_dot: Array, q_ddot: Array) -> Array:
        """Inverse dynamics: the joint torques that give this acceleration."""
        self._place(q, q_dot)
        self.data.qacc[self._order] = q_ddot
        with guarded(self.data):
            mujoco.mj_inverse(self.model, self.data)
        return self._ordered(self.data.qfrc_inverse)

    def acceleration(self, q: Array, q_dot: Array, tau: Array) -> Array:
        """Forward dynamics: the acceleration that these joint torques give."""
        self._place(q, q_dot)
        self.data.qfrc_applied[self._order] = tau
        with guarded(self.data):
            mujoco.mj_forward(self.model, self.data)
        return self._ordered(self.data.qacc)

    def step(self, q: Array, q_dot: Array, tau: Array, duration: float) -> tuple[Array, Array, Array]:
        """Take one Euler step. Gives the new q and q̇, and the acceleration with which the step began."""
        self._place(q, q_dot)
        self.data.qfrc_applied[self._order] = tau
        self.model.opt.timestep = duration
        with guarded(self.data):
            mujoco.mj_step(self.model, self.data)
        return self._ordered(self.data.qpos), self._ordered(self.data.qvel), self._ordered(self.data.qacc)

    def kinetic_energy(self, q: Array, q_dot: Array) -> float:
        """The energies of travel and spin, summed link by link with no use of a mass matrix."""
        self.acceleration(q, q_dot, np.zeros(len(q)))
        energy, velocity = 0.0, np.zeros(6)
        for body in range(1, self.model.nbody):
            # Taken at the centre of mass, in the principal axes of the link.
            mujoco.mj_objectVelocity(self.model, self.data, mujoco.mjtObj.mjOBJ_BODY, body, velocity, 1)
            spin, travel = velocity[:3], velocity[3:]
            energy += self.model.body_inertia[body] @ spin**2 + self.model.body_mass[body] * travel @ travel
        return energy / 2

    def mass_matrix(self, q: Array) -> Array:
        self.acceleration(q, np.zeros(len(q)), np.zeros(len(q)))
        M = np.zeros((len(q), len(q)))
        mujoco.mj_fullM(self.model, self.data, M)
        return M[np.ix_(self._order, self._order)]

    def _place(self, q: Array, q_dot: Array) -> None:
        self.data.qpos[self._order] = q
        self.data.qvel[self._order] = q_dot

    def _ordered(self, vector: Array) -> Array:
        return vector[self._order]


def _rigid_bodies(document: Tag) -> str:
    robot = Element("robot", name="robot")
    for tag in document.children():
        if tag.tag in _KEPT:
            copy = SubElement(robot, tag.tag, tag.attrib)
            copy.extend(child for child in tag if child.tag in _KEPT[tag.tag])
    return tostring(robot, encoding="unicode")


def _compile(urdf: str) -> mujoco.MjModel:
    spec = mujoco.MjSpec.from_string(urdf)
    spec.option.gravity = [0, 0, -STANDARD_GRAVITY]
    spec.compiler.fusestatic = False
    # The compiler refuses a massless link in a gimbal, a point mass and an ideal rod, though the dynamics
    # are well defined. They pass it with the least values that it allows, which are then taken back out.
    spec.compiler.boundmass = spec.compiler.boundinertia = mujoco.mjMINVAL
    for body in spec.bodies:
        body.simple = False
        _admit_flat_plate(body)
    model = spec.compile()
    for values in (model.body_mass, model.body_inertia):
        values[values <= mujoco.mjMINVAL] = 0
    mujoco.mj_setConst(model, mujoco.MjData(model))
    # For speed, MuJoCo treats an inertial frame that is very near the link's frame as that frame, which turns
    # the small offsets of a CAD export into errors of up to 1e-6. This and `simple` switch the shortcut off.
    model.body_sameframe[:] = mujoco.mjtSameFrame.mjSAMEFRAME_NONE
    return model


def _admit_flat_plate(body: mujoco.MjsBody) -> None:
    """Keep A + B = C from failing the compiler's exact test by rounding, as 0.1 + 0.7 < 0.8 does."""
    xx, yy, zz, xy, xz, yz = body.fullinertia
    if not np.isnan(xx):
        least, middle, most = np.linalg.eigvalsh([[xx, xy, xz], [xy, yy, yz], [xz, yz, zz]])
        if abs(least + middle - most) <= 2 * ROUNDING * most:
            body.fullinertia[:3] += 4 * ROUNDING * most
