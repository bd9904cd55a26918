"""The pendulum that MuJoCo sees on one hinge of an MJCF or URDF file.

Its stiffness and inertia are measured on the compiled model. They are given out only if that model, when it is
simulated, swings as they predict. So whatever else acts on the hinge is refused without having to be known here.
"""

import copy
import hashlib
import math
from dataclasses import dataclass
from pathlib import Path

import mujoco
import numpy as np
from scipy.special import ellipj

from formulasheet.errors import SheetError, suggest
from formulasheet.model_files import read_model
from formulasheet.quantities.arrays import Floats
from formulasheet.quantities.formatting import PLAIN
from formulasheet.simulation import SimulationError, guarded

#: In m/s², from a high peak near the equator to the poles.
_EARTH = (9.76, 9.84)
#: In kg/m³, above that of the coldest air.
_AIR = 2.0
_AMPLITUDE = math.radians(5)
_STEPS = 200
#: Of the amplitude. Over one period, Runge-Kutta's own error is 2π (2π / _STEPS)⁴ / 120 = 5e-8.
_ALLOWED = 1e-6
#: An armature of this many times the model's largest inertia locks a joint, far beyond what `_ALLOWED` can show.
_LOCK = 1e12

#: Only to word a refusal: MuJoCo's forces, then its kinds of constraint, each with its cause and remedy.
_FORCES = {
    "qfrc_spring": ("it has a spring, on the joint or on a tendon", "Remove the stiffness"),
    "qfrc_gravcomp": ("gravcomp bears some of its weight", "Remove gravcomp"),
    "qfrc_fluid": ("a fluid acts on it", "Remove density and wind from <option>"),
    "qfrc_actuator": ("an actuator drives it even with no control", 'Add <flag actuation="disable"/>'),
}
_CONSTRAINTS = {
    "EQUALITY": ("an equality constraint or a mimic joint ties it", "Remove that"),
    "LIMIT": ("it meets a limit", "Widen the range, so that it can hang and swing"),
    "CONTACT": ("it touches something", 'Move that away, or add <flag contact="disable"/>'),
}
_UNKNOWN = (
    "its inertia changes as it swings, or some other force acts",
    "Leave only rigid bodies on the hinge",
)


class HingeError(SheetError):
    """The model does not have the one hinge that was asked for."""


@dataclass(frozen=True)
class Pendulum:
    """Everything beyond the hinge, with any further joints locked in the model's reference pose."""

    joint: str
    mass: float
    depth: float  # of the centre of mass below the hinge when it hangs
    inertia: float  # about the hinge, without the armature
    armature: float  # of the joint, its actuators and its tendons together
    sha256: str
    warnings: tuple[str, ...] = ()  # what was set aside


def read_pendulum(path: Path, joint: str | None) -> Pendulum:
    """Read the pendulum on a hinge. The file's gravity only says which way is down; the caller supplies g."""
    compiled = read_model(path)
    model = compiled.model
    index = _hinge(model, joint)
    name, body, dof = model.joint(index).name, model.jnt_bodyid[index], model.jnt_dofadr[index]
    subject = f"the joint '{name}'" if name else "the hinge"
    for part, mesh in compiled.unweighed.items():
        if _carries(model, body, part):
            remedy = "Put the mesh where the model looks for it, or give that body an <inertial>"
            raise SheetError(f"the pendulum's mass depends on the mesh {mesh}, which cannot be read", remedy)
    notes = _on_earth(model)
    gravity = float(np.linalg.norm(model.opt.gravity))
    try:
        with guarded():
            depth, hanging = _hang(model, index)
            if depth < 1e-9:
                remedy = "Check that its axis is level and that the centre of mass is off it"
                raise SheetError(f"gravity exerts no torque about {subject}", remedy)
            whole, inertia = (_masses(each, hanging)[dof, dof] for each in (model, _without_armature(model)))
        mass = float(model.body_subtreemass[body])
        omega = math.sqrt(mass * gravity * depth / whole)
        fault = _trial_swing(_without_stops(model), index, hanging, omega)
        if not fault and (stop := _trial_swing(model, index, hanging, omega)):
            notes.append(
                f"In MuJoCo, {subject} cannot swing freely: {stop[0]}. k and I are those without that."
            )
    except SimulationError as error:
        fault = f"its simulation fails ({error})", "Leave only rigid bodies on the hinge"
    if fault:
        cause, remedy = fault
        raise SheetError(
            f"in MuJoCo, {subject} does not swing as a free pendulum: {cause}",
            f"{remedy}. The bench measures only gravity's stiffness and a constant inertia",
        )
    sha256 = hashlib.sha256(path.read_bytes()).hexdigest()
    return Pendulum(name, mass, depth, float(inertia), float(whole - inertia), sha256, tuple(notes))


def _hinge(model: mujoco.MjModel, wanted: str | None) -> int:
    hinges = [int(index) for index in np.flatnonzero(model.jnt_type == mujoco.mjtJoint.mjJNT_HINGE)]
    names = [model.joint(index).name for index in hinges]
    if not hinges:
        raise HingeError("the model has no hinge", "Give the pendulum a hinge or revolute joint")
    listed = ", ".join(filter(None, names))
    choices = f"Set joint to one of {listed}" if listed else "Name it, and set joint"
    if wanted is None and len(hinges) > 1:
        raise HingeError(f"the model has {len(hinges)} hinges", choices)
    if wanted is not None and wanted not in names:
        raise HingeError(f"the model has no hinge '{wanted}'", suggest(wanted, names, choices))
    return hinges[0 if wanted is None else names.index(wanted)]


def _carries(model: mujoco.MjModel, body: int, part: int) -> bool:
    while part > body:  # A parent precedes its children.
        part = model.body_parentid[part]
    return part == body


def _on_earth(model: mujoco.MjModel) -> list[str]:
    """Give the model a gravity, if it has none. A note says if its own is not Earth's."""
    switch = mujoco.mjtDisableBit.mjDSBL_GRAVITY.value
    gravity = 0.0 if model.opt.disableflags & switch else float(np.linalg.norm(model.opt.gravity))
    model.opt.disableflags &= ~switch
    if not model.opt.gravity.any():
        model.opt.gravity[2] = -_EARTH[0]
    if _EARTH[0] <= gravity <= _EARTH[1]:
        return []
    return [
        f"The model's gravity is {PLAIN.value(gravity)} m/s². Its stiffness was worked out at the site's."
    ]


def _without_stops(model: mujoco.MjModel) -> mujoco.MjModel:
    """A copy without limits and contacts. They may block a swing, but change neither k nor I."""
    model = copy.copy(model)
    model.opt.disableflags |= (
        mujoco.mjtDisableBit.mjDSBL_LIMIT.value | mujoco.mjtDisableBit.mjDSBL_CONTACT.value
    )
    return model


def _hang(model: mujoco.MjModel, joint: int) -> tuple[float, Floats]:
    """The depth of the centre of mass, and the pose in which it is lowest: of those, the one nearest the range."""
    data = _placed(model, model.qpos0)
    axis, down = data.xaxis[joint], model.opt.gravity / np.linalg.norm(model.opt.gravity)
    arm = np.cross(data.subtree_com[model.jnt_bodyid[joint]] - data.xanchor[joint], axis)
    lowest = np.cross(down, axis)
    pose, place = model.qpos0.copy(), model.jnt_qposadr[joint]
    pose[place] += math.atan2(np.cross(arm, lowest) @ axis, arm @ lowest)
    if model.jnt_limited[joint]:
        pose[place] += math.tau * round((model.jnt_range[joint].mean() - pose[place]) / math.tau)
    return float(np.linalg.norm(arm) * np.linalg.norm(lowest)), pose


def _placed(model: mujoco.MjModel, pose: Floats) -> mujoco.MjData:
    data = mujoco.MjData(model)
    data.qpos[:] = pose
    mujoco.mj_fwdPosition(model, data)
    return data


def _masses(model: mujoco.MjModel, pose: Floats) -> Floats:
    masses = np.zeros((model.nv, model.nv))
    mujoco.mj_fullM(model, _placed(model, pose), masses)
    return masses


def _without_armature(model: mujoco.MjModel) -> mujoco.MjModel:
    bare = copy.copy(model)
    bare.dof_armature[:] = bare.tendon_armature[:] = bare.actuator_armature[:] = 0
    return bare


def _trial_swing(model: mujoco.MjModel, joint: int, hanging: Floats, omega: float) -> tuple[str, str] | None:
    """Release the model and follow it for a period. If it leaves the exact pendulum's path, say why."""
    model = _free_to_swing(model, model.jnt_dofadr[joint])
    model.opt.timestep = math.tau / omega / _STEPS
    data, place = mujoco.MjData(model), model.jnt_qposadr[joint]
    data.qpos[:] = hanging
    data.qpos[place] += _AMPLITUDE
    modulus = math.sin(_AMPLITUDE / 2)
    _, cn, dn, _ = ellipj(np.arange(1, _STEPS + 1) * math.tau / _STEPS, modulus**2)
    with guarded(data):
        for expected in hanging[place] + 2 * np.arcsin(modulus * cn / dn):
            mujoco.mj_step(model, data)
            if not abs(data.qpos[place] - expected) <= _ALLOWED * _AMPLITUDE:
                return _largest_force(data, model.jnt_dofadr[joint])
    return None


def _free_to_swing(model: mujoco.MjModel, dof: int) -> mujoco.MjModel:
    """A copy with the other joints locked, and without damping and friction, which change neither k nor I."""
    model = copy.copy(model)
    model.dof_armature[np.arange(model.nv) != dof] = _LOCK * model.dof_M0.max()
    for owner in ("dof", "tendon", "actuator"):
        getattr(model, f"{owner}_damping")[:] = getattr(model, f"{owner}_dampingpoly")[:] = 0
    model.actuator_biasprm[model.actuator_biastype == mujoco.mjtBias.mjBIAS_AFFINE, 2] = 0
    model.opt.disableflags |= mujoco.mjtDisableBit.mjDSBL_FRICTIONLOSS.value
    if model.opt.density <= _AIR and not model.opt.wind.any():  # Still air only damps.
        model.opt.density = model.opt.viscosity = 0
    # Beside a locked joint that presses on a stop, the solver would take a stale or unfinished answer for exact.
    model.opt.disableflags |= mujoco.mjtDisableBit.mjDSBL_WARMSTART.value
    model.opt.tolerance = 0
    model.opt.enableflags &= mujoco.mjtEnableBit.mjENBL_OVERRIDE.value
    model.opt.integrator = mujoco.mjtIntegrator.mjINT_RK4
    return model


def _largest_force(data: mujoco.MjData, dof: int) -> tuple[str, str]:
    torques = {wording: abs(getattr(data, name)[dof]) for name, wording in _FORCES.items()}
    for row, kind in enumerate(data.efc_type):
        forces, torque = np.zeros(data.nefc), np.zeros(len(data.qvel))
        forces[row] = data.efc_force[row]
        mujoco.mj_mulJacTVec(data.model, data, torque, forces)
        wording = _CONSTRAINTS.get(mujoco.mjtConstraint(kind).name.split("_")[1], _UNKNOWN)
        torques[wording] = torques.get(wording, 0) + abs(torque[dof])
    return max(torques, key=torques.__getitem__) if any(torques.values()) else _UNKNOWN
