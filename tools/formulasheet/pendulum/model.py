"""What an MJCF or URDF file says about the pendulum on one of its hinges."""

import hashlib
from dataclasses import dataclass
from pathlib import Path

import mujoco
import numpy as np

from formulasheet.errors import SheetError, suggest
from formulasheet.simulation import SimulationError, guarded


class HingeError(SheetError):
    """The model does not have the one hinge that was asked for."""


@dataclass(frozen=True)
class Pendulum:
    """Everything beyond the hinge, with any further joints locked in the model's reference pose."""

    joint: str
    mass: float
    depth: float  # of the centre of mass below the hinge when it hangs
    inertia: float  # about the hinge, without the armature
    armature: float
    sha256: str


def read_pendulum(path: Path, joint: str | None) -> Pendulum:
    """Read the pendulum on a hinge. The file's gravity only says which way is down; the caller supplies g."""
    try:
        with guarded():
            model = _compile(mujoco.MjSpec.from_file(str(path)))
            data = mujoco.MjData(model)
            mujoco.mj_kinematics(model, data)
            mujoco.mj_comPos(model, data)
            mujoco.mj_makeM(model, data)
    except (ValueError, SimulationError) as error:
        cause = " ".join(str(error).split())
        raise SheetError(f"MuJoCo cannot load {path.name} ({cause})", "Give an MJCF or URDF file") from None
    index = _hinge(model, joint)
    name, body, dof = model.joint(index).name, model.jnt_bodyid[index], model.jnt_dofadr[index]
    if model.jnt_stiffness[index].any():
        raise SheetError(f"the joint '{name}' has a spring", "The balance measures gravity's stiffness only")
    masses = np.zeros((model.nv, model.nv))
    mujoco.mj_fullM(model, data, masses)
    axis, gravity = data.xaxis[index], model.opt.gravity
    down = gravity / np.linalg.norm(gravity) if gravity.any() else np.array([0.0, 0.0, -1.0])
    arm = np.linalg.norm(np.cross(data.subtree_com[body] - data.xanchor[index], axis))
    depth = float(arm * np.linalg.norm(np.cross(down, axis)))
    if depth < 1e-9:
        remedy = "Check that its axis is level and that the centre of mass is off it"
        raise SheetError(f"gravity exerts no torque about the joint '{name}'", remedy)
    armature = float(model.dof_armature[dof])
    sha256 = hashlib.sha256(path.read_bytes()).hexdigest()
    inertia = float(masses[dof, dof]) - armature
    return Pendulum(name, float(model.body_subtreemass[body]), depth, inertia, armature, sha256)


def _compile(spec: mujoco.MjSpec) -> mujoco.MjModel:
    """Meshes that give no mass are left out, since a model often travels without them."""
    meshed = [geom for geom in spec.geoms if geom.meshname]
    from_shapes = spec.compiler.inertiafromgeom == mujoco.mjtInertiaFromGeom.mjINERTIAFROMGEOM_TRUE
    # A geom's mass is NaN unless it is given, and overrides its density if it is.
    heavy = [geom for geom in meshed if (geom.density if np.isnan(geom.mass) else geom.mass) != 0]
    massless = all(geom.parent.explicitinertial or geom.parent.name == "world" for geom in heavy)
    if massless and not from_shapes:
        for element in (*meshed, *spec.meshes):
            spec.delete(element)
    return spec.compile()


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
