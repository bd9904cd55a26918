"""MuJoCo's own reading of a URDF file.

It is given the joints' type, place and axis and what gives each link its mass, as the file words them, and
nothing else. So no mesh is opened, and no limit, damping, friction, <mimic> or <mujoco> option applies.
"""

from __future__ import annotations

from collections.abc import Collection
from pathlib import Path
from xml.etree.ElementTree import Element, SubElement, tostring

import mujoco
import numpy as np

from arm import shapes
from arm.document import Tag
from arm.elements import ROUNDING
from formulasheet import SheetError, SimulationError, guarded

_KEPT = {"link": ("inertial",), "joint": ("parent", "child", "origin", "axis")}


def compile_urdf(document: Tag, moving: Collection[str], path: Path) -> mujoco.MjModel:
    """The model, in which only the joints named in `moving` move."""
    try:
        with guarded():
            return _compile(_rigid_bodies(document, moving))
    except (ValueError, SimulationError) as error:
        cause = f"MuJoCo refuses the robot ({' '.join(str(error).split())})"
        raise SheetError(cause, "Correct the element that it names", path) from None


def _rigid_bodies(document: Tag, moving: Collection[str]) -> str:
    robot = Element("robot", name="robot")
    for tag in document.children():
        if tag.tag in _KEPT:
            copy = SubElement(robot, tag.tag, tag.attrib)
            copy.extend(child for child in tag if child.tag in _KEPT[tag.tag])
            if tag.tag == "joint" and tag.attrib["name"] not in moving:
                copy.set("type", "fixed")
            for collision, shape in shapes.solids(tag):
                solid = SubElement(copy, "collision")
                solid.extend(collision.children("origin"))
                SubElement(solid, "geometry").append(shape)
    return tostring(robot, encoding="unicode")


def _compile(urdf: str) -> mujoco.MjModel:
    spec = mujoco.MjSpec.from_string(urdf)
    spec.compiler.fusestatic = False
    # The compiler refuses a massless link in a gimbal, a point mass and an ideal rod, though the dynamics
    # are well defined. They pass it with the least values that it allows, which are then taken back out.
    spec.compiler.boundmass = spec.compiler.boundinertia = mujoco.mjMINVAL
    for joint in spec.joints:
        if joint.type == mujoco.mjtJoint.mjJNT_FREE:
            _float_anywhere(spec, joint)
    added = {}
    for body in spec.bodies:
        body.simple = False
        added[body.name] = _admit_any_inertia(body)
    model = spec.compile()
    for name, moment in added.items():
        model.body(name).inertia -= moment
    for values in (model.body_mass, model.body_inertia):
        values[np.abs(values) <= mujoco.mjMINVAL] = 0
    return model


def _float_anywhere(spec: mujoco.MjSpec, joint: mujoco.MjsJoint) -> None:
    """MuJoCo has free joints only on the world. Three slides and a ball do the same on any link."""
    body = joint.parent
    spec.delete(joint)
    for axis in np.eye(3):
        body.add_joint(type=mujoco.mjtJoint.mjJNT_SLIDE, axis=axis)
    body.add_joint(type=mujoco.mjtJoint.mjJNT_BALL)


def _admit_any_inertia(body: mujoco.MjsBody) -> float:
    """Add as much to each principal moment as passes the compiler's exact test of A + B ≥ C, and give that amount.

    A placeholder needs it, and so may a flat plate: by rounding, 0.1 + 0.7 < 0.8.
    """
    xx, yy, zz, xy, xz, yz = body.fullinertia
    if np.isnan(xx):
        return 0.0
    moments = np.linalg.eigvalsh([[xx, xy, xz], [xy, yy, yz], [xz, yz, zz]])
    largest = float(np.abs(moments).max())
    if moments[0] + moments[1] - moments[2] > 2 * ROUNDING * largest:
        return 0.0
    body.fullinertia[:3] += 4 * largest
    return 4 * largest
