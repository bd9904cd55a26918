"""From an MJCF file to a robot. MuJoCo's compiler reads the file, and our routines take its tree of bodies.

That shares the reading with MuJoCo's side of a check, but no dynamics: only masses, places and axes are taken.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import mujoco
import numpy as np

from arm import assumptions
from arm.dynamics import GRAVITY
from arm.robot import MASSLESS, Array, Inertial, Joint, Link, Robot, chain, joints_of, skew
from formulasheet import CompiledModel, read_model

_KINDS = {0: "floating", 1: "spherical", 2: "prismatic", 3: "revolute"}
"""MuJoCo's free, ball, slide and hinge joints."""
_ON_A_JOINT = (mujoco.mjtTrn.mjTRN_JOINT.value, mujoco.mjtTrn.mjTRN_JOINTINPARENT.value)


def read_mjcf(path: Path) -> tuple[Robot, mujoco.MjModel]:
    """The robot, with its coordinates in MuJoCo's order, and the model that it was taken from."""
    compiled = read_model(path)
    model = compiled.model
    others = _keep_plain_armature(model)
    links: list[Link] = []
    places: dict[int, int] = {}
    origins = np.zeros(
        (model.nbody, 3)
    )  # Our frame of a body is at its last joint, and MuJoCo's need not be.
    for body in range(1, model.nbody):
        parent, axes = model.body_parentid[body], _rotation(model.body_quat[body])
        joints: list[Joint] = []
        for index in range(model.body_jntadr[body], model.body_jntadr[body] + model.body_jntnum[body]):
            first, *rest = _joints(model, index, axes)
            joints += [replace(first, offset=model.jnt_pos[index] - origins[body]), *rest]
            origins[body] = model.jnt_pos[index]
        first, *rest = joints or joints_of("fixed", "", None, np.zeros(3))
        offset = model.body_pos[body] - origins[parent] + axes @ first.offset
        joints = [replace(first, rotation=axes, offset=offset), *rest]
        links += chain(
            links, _body_name(model, body), _inertial(model, body, origins[body]), joints, places.get(parent)
        )
        places[body] = len(links) - 1
    return Robot(tuple(links), tuple(_assumed(compiled, others))), model


def _joints(model: mujoco.MjModel, index: int, axes: Array) -> list[Joint]:
    kind = _KINDS[model.jnt_type[index]]
    joints = joints_of(kind, _joint_name(model, index), None, model.jnt_axis[index].copy())
    if kind == "floating":  # It slides along the world's axes, and not along the body's.
        joints[:3] = (replace(joint, slide=joint.slide @ axes) for joint in joints[:3])
    return [replace(joint, armature=float(model.dof_armature[model.jnt_dofadr[index]])) for joint in joints]


def _inertial(model: mujoco.MjModel, body: int, origin: Array) -> Inertial:
    if not model.body_weldid[body]:
        return MASSLESS
    axes = _rotation(model.body_iquat[body])
    inertia = axes @ np.diag(model.body_inertia[body]) @ axes.T
    return Inertial(float(model.body_mass[body]), model.body_ipos[body] - origin, inertia)


def _rotation(quaternion: Array) -> Array:
    across = skew(quaternion[1:])
    rotation: Array = np.eye(3) + 2 * (quaternion[0] * across + across @ across) / (quaternion @ quaternion)
    return rotation


def _keep_plain_armature(model: mujoco.MjModel) -> bool:
    """Put the rotors of each hinge or slide into its own armature, and remove all others. Says if there were any."""
    plain = model.jnt_type >= mujoco.mjtJoint.mjJNT_SLIDE.value
    for index in np.flatnonzero(np.isin(model.actuator_trntype, _ON_A_JOINT)):
        actuator = model.actuator(index)
        model.dof_armature[model.jnt_dofadr[actuator.trnid[0]]] += (
            model.actuator_armature[index] * actuator.gear.flat[0] ** 2
        )
        model.actuator_armature[index] = 0
    others = ~plain[model.dof_jntid]
    found = model.dof_armature[others].any() or model.tendon_armature.any() or model.actuator_armature.any()
    model.dof_armature[others] = model.tendon_armature[:] = model.actuator_armature[:] = 0
    return bool(found)


def _assumed(compiled: CompiledModel, other_armature: bool) -> Iterator[str]:
    model = compiled.model
    yield "MuJoCo's compiler read the MJCF file for both sides, so the dynamics are compared, but not the reading"
    yield from (f"this warning of MuJoCo's can be ignored: {warning}" for warning in compiled.warnings)
    kinds = [(_joint_name(model, index), _KINDS[model.jnt_type[index]]) for index in range(model.njnt)]
    yield from assumptions.of_joints(kinds)
    if meshes := {file for body, file in compiled.unweighed.items() if model.body_weldid[body]}:
        yield (
            f"a 5 cm cube stands in for {assumptions.named('the absent mesh', sorted(meshes), 'es')}, "
            "so some masses or inertias are not the robot's"
        )
    if model.dof_armature.any():
        yield "the armature of hinges, slides and their actuators counts in M and in the kinetic energy"
    if (
        np.abs(model.opt.gravity - GRAVITY).max() > 0.05
        or model.opt.disableflags & mujoco.mjtDisableBit.mjDSBL_GRAVITY
    ):
        yield "gravity is 9.80665 m/s² along −z, and not what the file says"
    present = {
        "equality constraints": model.neq,
        "tendons": model.ntendon,
        "actuators": len(model.actuator_trntype),
        "gravcomp": model.body_gravcomp.any(),
        "springs": model.jnt_stiffness.any() or model.jnt_stiffnesspoly.any() or model.nflex,
        "damping": model.dof_damping.any() or model.dof_dampingpoly.any(),
        "friction": model.dof_frictionloss.any(),
        "the fluid": model.opt.density or model.opt.viscosity,
        "plugins": model.nplugin,
        "limits": model.jnt_limited.any(),
        "contacts": model.geom_contype.any() or model.npair,
        "the armature of tendons, ball joints and free joints": other_armature,
    }
    yield from assumptions.left_out([name for name, found in present.items() if found])


def _body_name(model: mujoco.MjModel, body: int) -> str:
    return str(model.body(body).name or f"body {body}")


def _joint_name(model: mujoco.MjModel, index: int) -> str:
    return str(model.joint(index).name or f"joint of {_body_name(model, model.jnt_bodyid[index])}")
