"""A robot as a tree of rigid links, each of which is fixed, turns or slides."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]


@dataclass(frozen=True, eq=False)
class Inertial:
    """A link's mass, its centre of mass, and its inertia about that centre, in the axes of the link."""

    mass: float
    centre: Array
    inertia: Array


MASSLESS = Inertial(0.0, np.zeros(3), np.zeros((3, 3)))


@dataclass(frozen=True, eq=False)
class Joint:
    """Where a link sits on its parent at q = 0, and its unit axis in the link's own frame.

    A joint turns about `turn` or slides along `slide`. The other is zero, and both are if it is fixed.
    Random states move it by `scale` for each radian of an ordinary hinge. `armature` is the inertia of its rotor.
    """

    name: str
    line: int | None
    rotation: Array
    offset: Array
    turn: Array
    slide: Array
    scale: float = 1.0
    armature: float = 0.0

    @property
    def moves(self) -> bool:
        return bool(self.turn.any() or self.slide.any())


@dataclass(frozen=True, eq=False)
class Link:
    """A link with the joint that carries it.

    `parent` is a place in `Robot.links`, or None on the base. `coordinate` is a place in q, or None if fixed.
    """

    name: str
    inertial: Inertial
    joint: Joint
    parent: int | None
    coordinate: int | None


@dataclass(frozen=True, eq=False)
class Robot:
    """Every link but the base, depth first and in the order of the file, so parents precede children.

    `assumed` says where the robot is not simply what its file states.
    """

    links: tuple[Link, ...]
    assumed: tuple[str, ...] = ()

    @property
    def joints(self) -> tuple[Joint, ...]:
        """The moving joints, in the order of q."""
        return tuple(link.joint for link in self.links if link.coordinate is not None)


def joints_of(kind: str, name: str, line: int | None, axis: Array) -> list[Joint]:
    """A joint of any URDF type, as simple joints in a row that all sit at their parent's origin."""
    none = np.zeros(3)

    def turn(about: Array, scale: float = 1.0) -> Joint:
        return Joint(name, line, np.eye(3), none, about, none, scale)

    def slide(along: Array) -> Joint:
        return Joint(name, line, np.eye(3), none, none, along, 0.1)

    x, y, z = np.eye(3)
    gimbal = [turn(x), turn(y, 0.25), turn(z)]  # It would lock with its middle angle at 90°.
    match kind:
        case "fixed":
            return [turn(none)]
        case "revolute" | "continuous":
            return [turn(axis)]
        case "prismatic":
            return [slide(axis)]
        case "planar":  # It slides along x and y, as they lie after the least turn that takes z to the axis.
            across = np.cross(z, axis)
            sine = float(np.linalg.norm(across))
            plane = rotation_about(across / sine if sine else x, np.arctan2(sine, axis[2]))
            return [slide(plane[:, 0]), slide(plane[:, 1]), turn(axis)]
        case "spherical":
            return gimbal
        case "floating":
            return [slide(x), slide(y), slide(z), *gimbal]
    raise ValueError(f"'{kind}' is no type of joint")


def chain(
    before: Sequence[Link], name: str, inertial: Inertial, joints: Sequence[Joint], parent: int | None
) -> list[Link]:
    """The links that follow those `before` for one body: the last has its mass, and any others are frames."""
    coordinate = sum(link.coordinate is not None for link in before)
    links: list[Link] = []
    for joint in joints:
        body = inertial if joint is joints[-1] else MASSLESS
        links.append(Link(name, body, joint, parent, coordinate if joint.moves else None))
        parent, coordinate = len(before) + len(links) - 1, coordinate + joint.moves
    return links


def skew(vector: Array) -> Array:
    """The matrix for which `skew(a) @ b` is the cross product a × b."""
    x, y, z = vector.tolist()
    return np.array([[0.0, -z, y], [z, 0.0, -x], [-y, x, 0.0]])


def rotation_about(axis: Array, angle: float) -> Array:
    """Rodrigues' rotation about a unit axis. A zero axis gives the identity."""
    across = skew(axis)
    rotation: Array = np.eye(3) + np.sin(angle) * across + (1 - np.cos(angle)) * across @ across
    return rotation
