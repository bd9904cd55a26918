"""The terms of M(q) q̈ + c(q, q̇) + g(q) = τ, each by an algorithm of its own.

Each link's quantities are in its own frame and about its own origin. MuJoCo works in world axes, about the
robot's centre of mass, so the two share neither code nor rounding errors.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from arm.robot import Array, Inertial, Link, Robot, rotation_about, skew

GRAVITY = np.array([0.0, 0.0, -9.80665])


class _Motion(NamedTuple):
    omega: Array
    alpha: Array
    acceleration: Array


def newton_euler(robot: Robot, q: Array, q_dot: Array, q_ddot: Array, gravity: Array = GRAVITY) -> Array:
    """The joint torques that a motion takes: accelerations outwards from the base, then forces inwards."""
    base = _Motion(np.zeros(3), np.zeros(3), -gravity)  # Gravity acts as an upward acceleration of the base.
    placements = [_placement(link, q) for link in robot.links]
    motions: list[_Motion] = []
    forces, moments = np.zeros((2, len(robot.links), 3))
    for i, (link, (rotation, offset)) in enumerate(zip(robot.links, placements, strict=True)):
        carrier = base if link.parent is None else motions[link.parent]
        omega, alpha = carrier.omega @ rotation, carrier.alpha @ rotation
        acceleration = _acceleration_at(offset, carrier) @ rotation
        if (j := link.coordinate) is not None:
            turn, slide, spin = link.joint.turn, link.joint.slide, skew(omega)
            acceleration = acceleration + slide * q_ddot[j] + 2 * spin @ slide * q_dot[j]
            alpha = alpha + turn * q_ddot[j] + spin @ turn * q_dot[j]
            omega = omega + turn * q_dot[j]
        motions.append(_Motion(omega, alpha, acceleration))
        body = link.inertial
        forces[i] = body.mass * _acceleration_at(body.centre, motions[i])
        gyroscopic = skew(omega) @ body.inertia @ omega
        moments[i] = body.inertia @ alpha + gyroscopic + skew(body.centre) @ forces[i]

    tau = np.zeros(len(q))
    for i, link in reversed(list(enumerate(robot.links))):
        if link.coordinate is not None:
            tau[link.coordinate] = link.joint.turn @ moments[i] + link.joint.slide @ forces[i]
            tau[link.coordinate] += link.joint.armature * q_ddot[link.coordinate]
        if link.parent is not None:
            rotation, offset = placements[i]
            force = rotation @ forces[i]
            forces[link.parent] += force
            moments[link.parent] += rotation @ moments[i] + skew(offset) @ force
    return tau


def velocity_torques(robot: Robot, q: Array, q_dot: Array) -> Array:
    """c(q, q̇): the centrifugal, Coriolis and gyroscopic torques."""
    return newton_euler(robot, q, q_dot, np.zeros(len(q)), gravity=np.zeros(3))


def mass_matrix(robot: Robot, q: Array) -> Array:
    """M(q) by composite rigid bodies: each joint accelerates all that lies beyond it as one body."""
    to_parent = [_wrench_transform(*_placement(link, q)) for link in robot.links]
    axes = [np.concatenate([link.joint.turn, link.joint.slide]) for link in robot.links]
    composites = [_spatial_inertia(link.inertial) for link in robot.links]
    M = np.zeros((len(q), len(q)))
    for i, link in reversed(list(enumerate(robot.links))):
        if link.parent is not None:
            composites[link.parent] += to_parent[i] @ composites[i] @ to_parent[i].T
        if link.coordinate is None:
            continue
        wrench = composites[i] @ axes[i]
        carrier: int | None = i
        while carrier is not None:
            if (j := robot.links[carrier].coordinate) is not None:
                M[link.coordinate, j] = M[j, link.coordinate] = axes[carrier] @ wrench
            wrench, carrier = to_parent[carrier] @ wrench, robot.links[carrier].parent
        M[link.coordinate, link.coordinate] += link.joint.armature
    return M


def gravity_torques(robot: Robot, q: Array) -> Array:
    """g(q) by statics: each joint bears the weight of all that lies beyond it, at that centre of mass."""
    placements = [_placement(link, q) for link in robot.links]
    ups: list[Array] = []
    for link, (rotation, _) in zip(robot.links, placements, strict=True):
        ups.append((-GRAVITY if link.parent is None else ups[link.parent]) @ rotation)
    masses = [link.inertial.mass for link in robot.links]
    first_moments = [link.inertial.mass * link.inertial.centre for link in robot.links]
    g = np.zeros(len(q))
    for i, link in reversed(list(enumerate(robot.links))):
        if link.coordinate is not None:
            lever = skew(link.joint.turn) @ first_moments[i] + link.joint.slide * masses[i]
            g[link.coordinate] = lever @ ups[i]
        if link.parent is not None:
            rotation, offset = placements[i]
            masses[link.parent] += masses[i]
            first_moments[link.parent] += rotation @ first_moments[i] + masses[i] * offset
    return g


def _placement(link: Link, q: Array) -> tuple[Array, Array]:
    """The axes and the origin of a link, in its parent's frame."""
    joint = link.joint
    if link.coordinate is None:
        return joint.rotation, joint.offset
    position = q[link.coordinate]
    return (
        joint.rotation @ rotation_about(joint.turn, position),
        joint.offset + joint.rotation @ joint.slide * position,
    )


def _acceleration_at(point: Array, motion: _Motion) -> Array:
    spin = skew(motion.omega)
    return motion.acceleration + (skew(motion.alpha) + spin @ spin) @ point


def _wrench_transform(rotation: Array, offset: Array) -> Array:
    """Carries a (moment, force) pair from a link's frame to its parent's."""
    transform = np.zeros((6, 6))
    transform[:3, :3] = transform[3:, 3:] = rotation
    transform[:3, 3:] = skew(offset) @ rotation
    return transform


def _spatial_inertia(body: Inertial) -> Array:
    """Maps a link's (angular, linear) acceleration from rest to the (moment, force) that it takes."""
    about_centre = np.diag([0.0, 0.0, 0.0, body.mass, body.mass, body.mass])
    about_centre[:3, :3] = body.inertia
    shift = _wrench_transform(np.eye(3), body.centre)
    return shift @ about_centre @ shift.T
