"""MuJoCo's answers for a robot, with everything switched off but the rigid-body dynamics that the formulas describe.

MuJoCo keeps its own ball and free joints, with their quaternions and angular velocities. Each stands for three
of our coordinates, the turns of a gimbal, and states and torques are converted on the way in and out.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import mujoco
import numpy as np

from arm.robot import Array
from formulasheet import SheetError, SimulationError, guarded

STANDARD_GRAVITY = 9.80665
_OFF = ("CONSTRAINT", "CONTACT", "SPRING", "DAMPER", "ACTUATION", "SENSOR")


class Simulator:
    """A robot in MuJoCo. Every vector is in the order of `bodies`, and q is 0 in the model's reference pose."""

    def __init__(self, model: mujoco.MjModel, bodies: Iterable[int], path: Path) -> None:
        self.model, self.data, self._path = model, mujoco.MjData(model), path
        with self._guarded():
            _leave_rigid_bodies(model)
        self._order = [dof for body in bodies for dof in np.flatnonzero(model.dof_bodyid == body)]
        self._scalars: list[tuple[int, int]] = []  # Each has a place in q, and one in qpos.
        self._gimbals: list[tuple[int, int]] = []
        for joint, kind in enumerate(model.jnt_type):
            first, place = self._order.index(model.jnt_dofadr[joint]), model.jnt_qposadr[joint]
            scalars = {mujoco.mjtJoint.mjJNT_FREE.value: 3, mujoco.mjtJoint.mjJNT_BALL.value: 0}.get(kind, 1)
            self._scalars += [(first + i, place + i) for i in range(scalars)]
            if scalars != 1:
                self._gimbals.append((first + scalars, place + scalars))

    def torque(self, q: Array, q_dot: Array, q_ddot: Array) -> Array:
        """Inverse dynamics: the joint torques that give this acceleration."""
        rates, drift = self._place(q, q_dot)
        self.data.qacc[self._order] = rates @ q_ddot + drift
        with self._guarded():
            mujoco.mj_inverse(self.model, self.data)
        return self._ordered(self.data.qfrc_inverse) @ rates

    def acceleration(self, q: Array, q_dot: Array, tau: Array) -> Array:
        """Forward dynamics: the acceleration that these joint torques give."""
        rates, drift = self._place(q, q_dot)
        inverse: Array = np.linalg.inv(rates).astype(float)
        self.data.qfrc_applied[self._order] = tau @ inverse
        with self._guarded():
            mujoco.mj_forward(self.model, self.data)
        return inverse @ (self._ordered(self.data.qacc) - drift)

    def step(self, q: Array, q_dot: Array, tau: Array, duration: float) -> tuple[Array, Array, Array]:
        """Take one semi-implicit Euler step. Gives the new q and q̇, and MuJoCo's acceleration at its start."""
        q_ddot = self.acceleration(q, q_dot, tau)
        q_dot = q_dot + duration * q_ddot
        return q + duration * q_dot, q_dot, q_ddot

    def kinetic_energy(self, q: Array, q_dot: Array) -> float:
        """The energies of travel and spin, summed link by link and rotor by rotor with no use of a mass matrix."""
        self.acceleration(q, q_dot, np.zeros(len(q)))
        energy, velocity = float(self.model.dof_armature @ self.data.qvel**2), np.zeros(6)
        for body in range(1, self.model.nbody):
            # Taken at the centre of mass, in the principal axes of the link.
            mujoco.mj_objectVelocity(self.model, self.data, mujoco.mjtObj.mjOBJ_BODY, body, velocity, 1)
            spin, travel = velocity[:3], velocity[3:]
            energy += self.model.body_inertia[body] @ spin**2 + self.model.body_mass[body] * travel @ travel
        return energy / 2

    def mass_matrix(self, q: Array) -> Array:
        rates, _ = self._place(q, np.zeros(len(q)))
        with self._guarded():
            mujoco.mj_fwdPosition(self.model, self.data)
        M = np.zeros((len(q), len(q)))
        mujoco.mj_fullM(self.model, self.data, M)
        return rates.T @ M[np.ix_(self._order, self._order)] @ rates

    def rounding(self, q: Array, tau: Array) -> Array:
        """How far rounding moves each acceleration: one rounding of the largest torque at every joint, through M⁻¹.

        MuJoCo takes moments about the robot's centre of mass, so a finger's torque is rounded as coarsely as the
        shoulder's, and the moments of the weights are rounded even where they cancel.
        """
        compliance = np.abs(np.linalg.inv(self.mass_matrix(q))).sum(axis=1)
        levers = np.linalg.norm(self.data.xipos - self.data.subtree_com[self.model.body_rootid], axis=1)
        largest = max(np.abs(tau).max(), STANDARD_GRAVITY * self.model.body_mass @ levers)
        rounding: Array = np.finfo(float).eps * largest * compliance
        return rounding

    @contextmanager
    def _guarded(self) -> Iterator[None]:
        """Whatever keeps MuJoCo from giving rigid-body dynamics is the fault of the file, and not of a formula."""
        try:
            with guarded(self.data):
                yield
        except SimulationError as error:
            cause = f"MuJoCo cannot simulate the robot ({str(error).removeprefix('MuJoCo: ')})"
            raise SheetError(
                cause, "Look for a mass or an inertia that is far out of scale", self._path
            ) from None
        if self.data.qfrc_passive.any() or self.data.qfrc_actuator.any() or self.data.qfrc_constraint.any():
            cause = "a force acts on the robot that cannot be switched off"
            raise SheetError(cause, "Give the rigid bodies and their joints alone", self._path)

    def _place(self, q: Array, q_dot: Array) -> tuple[Array, Array]:
        """Set the state. Gives E and Ė q̇, where MuJoCo's velocity is E q̇."""
        rates, drift = np.eye(len(q)), np.zeros(len(q))
        for index, place in self._scalars:
            self.data.qpos[place] = self.model.qpos0[place] + q[index]
        for index, place in self._gimbals:
            turns, quaternion, turned = slice(index, index + 3), slice(place, place + 4), np.zeros(4)
            mujoco.mju_euler2Quat(turned, q[turns], "xyz")
            mujoco.mju_mulQuat(self.data.qpos[quaternion], self.model.qpos0[quaternion], turned)
            rates[turns, turns], drift[turns] = _gimbal_rates(q[turns], q_dot[turns])
        self.data.qvel[self._order] = rates @ q_dot
        return rates, drift

    def _ordered(self, vector: Array) -> Array:
        return vector[self._order]


def _gimbal_rates(angles: Array, speeds: Array) -> tuple[Array, Array]:
    """The three axes of a gimbal as columns, in the frame of its load, and the acceleration due to their turning."""
    (_, sin_y, sin_z), (_, cos_y, cos_z) = np.sin(angles), np.cos(angles)
    axes = np.array([[cos_y * cos_z, sin_z, 0], [-cos_y * sin_z, cos_z, 0], [sin_y, 0, 1]])
    x, y, z = (axes * speeds).T
    return axes, np.cross(x, y) + np.cross(x + y, z)


def _leave_rigid_bodies(model: mujoco.MjModel) -> None:
    model.opt.gravity = [0, 0, -STANDARD_GRAVITY]
    model.opt.disableflags = sum(getattr(mujoco.mjtDisableBit, f"mjDSBL_{name}").value for name in _OFF)
    model.opt.enableflags = 0
    model.opt.integrator = mujoco.mjtIntegrator.mjINT_EULER
    model.opt.density = model.opt.viscosity = model.body_gravcomp[:] = 0
    mujoco.mj_setConst(model, mujoco.MjData(model))
    # For speed, MuJoCo treats an inertial frame that is very near the link's frame as that frame, which turns
    # the small offsets of a CAD export into errors of up to 1e-6. This and `simple` switch the shortcut off.
    model.body_sameframe[:] = mujoco.mjtSameFrame.mjSAMEFRAME_NONE
