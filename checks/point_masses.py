"""Evidence for the laws of a rigid body, from point masses that are joined by weightless rods.

Each point obeys F = ma, and each rod keeps its length. Nothing here knows how a rigid body turns.
"""

from __future__ import annotations

from itertools import combinations

import mujoco
import numpy as np

import rig

_CORNERS = 0.1 * np.array([[1, 1, 1], [1, -1, -1], [-1, 1, -1], [-1, -1, 1]])


def pushed_frame(m: float, forces: float, rng: np.random.Generator) -> dict[str, float | rig.Array]:
    """Join four unequal point masses by rods, and push some of them at random. Solve for the rods' tensions.

    Left free, the frame gives the acceleration of its centre of mass. Tied by more rods to two fixed points on
    the z axis, it gives the angular acceleration. The torque is the work that the forces do for each radian of
    a tiny turn about each axis. The inertia is mass times squared distance from the z axis, summed.
    """
    masses, places = _frame(m, rng)
    count = round(forces)
    pushes = np.zeros((4, 3))
    pushes[:count] = rng.uniform(-5, 5, (count, 3))
    free = _accelerations(1 / masses, places, np.zeros((4, 3)), pushes)
    hinged = _accelerations(
        np.append(1 / masses, [0, 0]),
        np.vstack([places, [[0, 0, 0.2], [0, 0, -0.2]]]),
        np.zeros((6, 3)),
        np.vstack([pushes, np.zeros((2, 3))]),
    )
    nudge = 1e-5
    work = [np.sum(pushes * (places @ (turn(by) - turn(-by)).T)) for by in nudge * np.eye(3)]
    return {
        "F": pushes[:count],
        "r": places[:count],
        "a": np.average(free, axis=0, weights=masses),
        "tau": np.array(work) / (2 * nudge),
        "I": float(masses @ np.sum(places[:, :2] ** 2, axis=1)),
        "alpha": float(_angular_acceleration(places, hinged[:4])[2]),
    }


def tumbling_frame(mass: float, omega: rig.Array, rng: np.random.Generator) -> dict[str, rig.Array]:
    """Join four unequal point masses by rods, set the frame spinning, and push each point at random.

    Solve for the rods' tensions, and fit the angular acceleration to the accelerations of the points. Each
    column of the inertia is the points' angular momentum at a unit spin about one axis.
    """
    masses, places = _frame(mass, rng)
    places -= np.average(places, axis=0, weights=masses)
    pushes = rng.uniform(-5, 5, (4, 3))
    found = _accelerations(1 / masses, places, np.cross(omega, places), pushes)
    return {
        "I_c": _inertia(masses, places),
        "tau": np.cross(places, pushes).sum(axis=0),
        "alpha": _angular_acceleration(places, found),
    }


def moved_frame(m: float, d: rig.Array, rng: np.random.Generator) -> list[dict[str, rig.Array]]:
    """Take four unequal point masses, centred on the origin. Turn them, about z or any axis, and carry them to d.

    Before and after, spin them at 1 rad/s about each axis through the origin. Their summed angular momentum is
    one column of the inertia.
    """
    masses, places = _frame(m, rng)
    places -= np.average(places, axis=0, weights=masses)
    turns = [turn(rng.uniform(-2, 2, 3) * axes) for axes in ([1, 1, 1], [0, 0, 1])]
    I_c = _inertia(masses, places)
    return [{"R": R, "I_c": I_c, "I_O": _inertia(masses, places @ R.T + d)} for R in turns]


def turn(by: rig.Array) -> rig.Array:
    """The matrix of a turn about the vector `by`, through its length in radians."""
    quaternion, matrix = np.array([1.0, 0, 0, 0]), np.empty(9)
    mujoco.mju_quatIntegrate(quaternion, by, 1.0)
    mujoco.mju_quat2Mat(matrix, quaternion)
    return matrix.reshape(3, 3)


def _frame(mass: float, rng: np.random.Generator) -> tuple[rig.Array, rig.Array]:
    """The masses and places of a lopsided tetrahedron, which is never nearly flat."""
    shares = rng.uniform(1, 4, 4)
    return mass * shares / shares.sum(), _CORNERS + rng.uniform(-0.04, 0.04, (4, 3))


def _inertia(masses: rig.Array, places: rig.Array) -> rig.Array:
    return np.transpose([masses @ np.cross(places, np.cross(spin, places)) for spin in np.eye(3)])


def _accelerations(
    lightness: rig.Array, places: rig.Array, speeds: rig.Array, pushes: rig.Array
) -> rig.Array:
    """With a rod between every two points. `lightness` is one over each mass, and 0 for a fixed point."""
    pairs = list(combinations(range(len(places)), 2))
    rods = np.zeros((len(pairs), *places.shape))
    for rod, (one, other) in zip(rods, pairs, strict=True):
        rod[one], rod[other] = places[one] - places[other], places[other] - places[one]
    along, yields = rods.reshape(len(pairs), -1), np.repeat(lightness, 3)
    # The second derivative of each rod's squared length must vanish.
    swinging = np.array([np.sum((speeds[one] - speeds[other]) ** 2) for one, other in pairs])
    stretching = along @ (yields * pushes.ravel()) + swinging
    tensions = np.linalg.lstsq(along * yields @ along.T, stretching, rcond=1e-10)[0]
    return np.reshape(yields * (pushes.ravel() - tensions @ along), places.shape)


def _angular_acceleration(places: rig.Array, accelerations: rig.Array) -> rig.Array:
    """Half the curl of the linear field through four points' accelerations."""
    slopes = np.linalg.solve(places[1:] - places[0], accelerations[1:] - accelerations[0])
    twist = (slopes - slopes.T) / 2
    return np.array([twist[1, 2], twist[2, 0], twist[0, 1]])
