"""Reading one <link> or <joint>. What cannot be taken as it stands is refused, never repaired."""

from __future__ import annotations

import difflib
import math
import re
from collections.abc import Collection
from dataclasses import replace

import numpy as np

from arm.document import Tag
from arm.robot import Array, Inertial, Joint, joints_of, rotation_about
from formulasheet import SheetError, suggest

JOINT_TYPES = ("revolute", "continuous", "prismatic", "fixed", "floating", "planar", "spherical")
ROUNDING = 8 * np.finfo(float).eps
"""How far an eigenvalue solver may push the moments of a rod or a flat plate past what is possible."""

_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?", re.ASCII)


def read_inertial(link: Tag, moves: bool) -> Inertial | None:
    """A link's <inertial>, if it has one. An impossible one is refused if the link `moves` on a joint of its own.

    On the base or a fixed joint it is as a rule a placeholder for a frame, and is taken as it is written.
    """
    refuse_misspelt(link, ["inertial"])
    inertial = _optional(link, "inertial")
    if inertial is None:
        refuse_misspelt(link, ["collision"])
        return None
    refuse_misspelt(inertial, ["origin", "mass", "inertia"])
    weight, tensor = _required(inertial, "mass"), _required(inertial, "inertia")
    mass = number(weight, "value")
    if mass < 0:
        raise SheetError(f"its mass is negative ({mass:g} kg)", "Correct the mass", line=weight.line)
    xx, yy, zz, xy, xz, yz = (number(tensor, name) for name in ("ixx", "iyy", "izz", "ixy", "ixz", "iyz"))
    inertia = np.array([[xx, xy, xz], [xy, yy, yz], [xz, yz, zz]])
    if moves and (fault := impossibility(mass, inertia)):
        raise SheetError(f"its inertia is impossible: {fault[0]}", fault[1], line=tensor.line)
    axes, centre = read_origin(inertial)
    return Inertial(mass, centre, axes @ inertia @ axes.T)


def read_joint(joint: Tag) -> list[Joint]:
    """A joint's place and axes. Its limits, damping and friction are no part of rigid-body dynamics."""
    refuse_misspelt(joint, ["origin", "axis", "parent", "child", "mimic"])
    kind = attribute(joint, "type")
    if kind not in JOINT_TYPES:
        remedy = suggest(kind, JOINT_TYPES, f"Use one of {', '.join(JOINT_TYPES)}")
        raise SheetError(f"the joint type '{kind}' is not supported", remedy, line=joint.line)
    axis = np.zeros(3) if kind in ("fixed", "floating", "spherical") else _axis(joint)
    first, *rest = joints_of(kind, attribute(joint, "name"), joint.line, axis)
    rotation, offset = read_origin(joint)
    return [replace(first, rotation=rotation, offset=offset), *rest]


def read_end(joint: Tag, end: str, links: Collection[str]) -> str:
    """The name of the link that is a joint's "parent" or "child"."""
    tag = _required(joint, end)
    name = attribute(tag, "link")
    if name not in links:
        remedy = suggest(name, links, "Add that <link>")
        raise SheetError(f"its {end} '{name}' is not a link of this robot", remedy, line=tag.line)
    return name


def attribute(tag: Tag, name: str) -> str:
    if not (text := tag.get(name)):
        raise SheetError(f"<{tag.tag}> has no {name}", f'Add {name}="..."', line=tag.line)
    return text


def refuse_misspelt(tag: Tag, known: Collection[str]) -> None:
    """URDF readers skip unknown tags, so two of them would agree on a robot that has lost its <intertial>."""
    for child in tag.children():
        nearest = difflib.get_close_matches(child.tag.lower(), known, n=1, cutoff=0.75)
        if nearest and child.tag not in known:
            cause = f"<{child.tag}> means nothing inside <{tag.tag}>"
            raise SheetError(cause, f"Did you mean <{nearest[0]}>?", line=child.line)


def impossibility(mass: float, inertia: Array) -> tuple[str, str] | None:
    """Why no body has this mass and inertia, and the remedy; None if one can."""
    least, middle, most = np.linalg.eigvalsh(inertia)
    slack = ROUNDING * abs(most)
    remedy = "Recompute the inertia about the centre of mass, and keep all its digits"
    if least < -slack:
        return f"a principal moment is negative ({least:.6g} kg m^2)", remedy
    if least + middle < most - slack:
        return (
            f"the principal moments {least:.6g} + {middle:.6g} fall short of {most:.6g} kg m^2"
            f" by {most - least - middle:.2g}, which no body can do"
        ), remedy
    if mass == 0 and most > 0:
        return "it has inertia but no mass", "Give it a mass, or set the inertia to zero as well"
    return None


def read_origin(owner: Tag) -> tuple[Array, Array]:
    """The rotation and offset of an <origin>. Roll, pitch and yaw are about the fixed x, y and z, in turn."""
    origin = _optional(owner, "origin")
    if origin is None:
        return np.eye(3), np.zeros(3)
    for name in origin.attrib:
        if name not in ("xyz", "rpy") and not name.startswith("xmlns"):
            raise SheetError(f"'{name}' is not supported in <origin>", "Use xyz and rpy", line=origin.line)
    offset, angles = (
        vector(origin, name) if name in origin.attrib else np.zeros(3) for name in ("xyz", "rpy")
    )
    roll, pitch, yaw = map(rotation_about, np.eye(3), angles)
    return yaw @ pitch @ roll, offset


def _axis(joint: Tag) -> Array:
    tag = _optional(joint, "axis")
    if tag is None:
        return np.array([1.0, 0.0, 0.0])
    axis = vector(tag, "xyz")
    if not axis.any():
        raise SheetError("its axis is zero", 'Give a direction, such as xyz="0 0 1"', line=tag.line)
    return axis / math.hypot(*axis)


def _optional(owner: Tag, name: str) -> Tag | None:
    found = owner.children(name)
    if len(found) > 1:
        raise SheetError(f"<{owner.tag}> has a second <{name}>", "Keep one", line=found[1].line)
    return found[0] if found else None


def _required(owner: Tag, name: str) -> Tag:
    found = _optional(owner, name)
    if found is None:
        raise SheetError(f"<{owner.tag}> has no <{name}>", "Add one", line=owner.line)
    return found


def number(tag: Tag, name: str) -> float:
    return _numbers(tag, name, 1, "a number")[0]


def vector(tag: Tag, name: str) -> Array:
    return np.array(_numbers(tag, name, 3, "three numbers"))


def _numbers(tag: Tag, name: str, count: int, wanted: str) -> list[float]:
    text = attribute(tag, name)
    words = text.split()
    if len(words) == count and all(_NUMBER.fullmatch(word) and math.isfinite(float(word)) for word in words):
        return [float(word) for word in words]
    remedy = "Use SI units with no unit names, a point for decimals and spaces between numbers"
    if "$" in text:
        remedy = "Expand the template first: xacro robot.xacro > robot.urdf"
    raise SheetError(f'{name}="{text}" in <{tag.tag}> is not {wanted}', remedy, line=tag.line)
