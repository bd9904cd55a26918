"""Evidence on rotations from first principles. All that it knows is that a turning point has the velocity ω × r.

A frame is followed as four markers, one to a row: its origin and the tips of its three unit axes.
"""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

Array = NDArray[np.float64]
Point = dict[str, Any]

TERMS = 32  # Of the series in `turned`. For half a turn, the first that is left out is π³³/33! = 3e-21.
MARKERS = np.vstack([np.zeros(3), np.eye(3)])


def direction(rng: Generator, size: int = 3) -> Array:
    """A unit vector, with every direction equally likely."""
    vector = rng.normal(size=size)
    return vector / np.linalg.norm(vector)


def turned(points: Array, axis: Array, angle: float) -> Array:
    """Solve dr/dθ = axis × r for each row, by its Taylor series, for up to half a turn either way."""
    total, term = points, points
    for order in range(1, TERMS + 1):
        term = np.cross(axis, term) * angle / order
        total = total + term
    return total


class Move(NamedTuple):
    """A turn about an axis through the origin, and then a shift."""

    axis: Array
    angle: float
    shift: Array

    @classmethod
    def assorted(cls, rng: Generator, reach: float) -> list[Move]:
        """Four random moves, and then one whose entries are as large as they can be: half a turn about z."""
        moves = [
            cls(direction(rng), rng.uniform(-np.pi, np.pi), rng.uniform(-reach, reach, 3)) for _ in range(4)
        ]
        return [*moves, cls(MARKERS[3], np.pi, np.array([reach, -reach, 0]))]

    def carry(self, points: Array) -> Array:
        return turned(points, self.axis, self.angle) + self.shift

    def undo(self, points: Array) -> Array:
        return turned(points - self.shift, self.axis, -self.angle)


def turned_axes(theta: float, rng: Generator) -> Point:
    """Turn the three unit vectors about a random axis, by solving dr/dθ = n × r. They are the columns of R.

    No sine, cosine or quaternion is used.
    """
    n = direction(rng)
    return {"n": n, "R": turned(np.eye(3), n, theta).T}


def turned_frames(rng: Generator) -> list[Point]:
    """Start with three frames together. Turn c away from b, and then turn b, which carries c and a point with it.

    Each turn solves dr/dθ = n × r, and each matrix lists where a frame's axes have got to. To see a from b,
    turn both back until b is where it started. No matrices are multiplied or inverted.
    """
    points = []
    for first, second in zip(Move.assorted(rng, 0), reversed(Move.assorted(rng, 0)), strict=True):
        p_b = rng.uniform(-0.5, 0.5, 3)
        frames = {f"R_{name}": pose[:3, :3] for name, pose in _poses(first, second).items()}
        points.append({**frames, "p_b": p_b, "p_a": second.carry(p_b)})
    return points


def moved_frames(rng: Generator) -> list[Point]:
    """Start with three frames together. Turn and shift c away from b, and then b, which carries c and a point.

    Each turn solves dr/dθ = n × r, and each pose lists where a frame's axes and origin have got to. To see a from
    b, move both back until b is where it started. No matrices are multiplied or inverted.
    """
    points = []
    for first, second in zip(Move.assorted(rng, 0.5), reversed(Move.assorted(rng, 0.5)), strict=True):
        r_b = rng.uniform(-0.5, 0.5, 3)
        poses = {f"T_{name}": pose for name, pose in _poses(first, second).items()}
        b = poses.pop("T_ab")
        points.append({**poses, "R": b[:3, :3], "p": b[:3, 3], "r_b": r_b, "r_a": second.carry(r_b)})
    return points


def seen_from_both(rng: Generator) -> list[Point]:
    """Lay out a spin, a slide and three forces as arrows in frame b, and move b with all its arrows away from a.

    In each frame, work from the arrows' ends alone: find the velocity of the body's point at the origin, and add
    up the forces and their moments about the origin.
    """
    points = []
    for move in Move.assorted(rng, 0.5):
        tails = rng.uniform(-0.5, 0.5, (5, 3))
        arrows = np.array([tails, tails + rng.uniform(-1, 1, (5, 3))])
        (V_b, F_b), (V_a, F_a) = _at_origin(arrows), _at_origin(move.carry(arrows))
        b = _pose(move.carry(MARKERS))
        points.append({"R": b[:3, :3], "p": b[:3, 3], "V_a": V_a, "V_b": V_b, "F_a": F_a, "F_b": F_b})
    return points


def _at_origin(arrows: Array) -> tuple[Array, Array]:
    """The twist of a spin about the first arrow with a slide along the second, and the wrench of the others."""
    tails, vectors = arrows[0], arrows[1] - arrows[0]
    spin, slide, forces = vectors[0], vectors[1], vectors[2:]
    twist = np.append(spin, np.cross(spin, -tails[0]) + slide)
    return twist, np.append(np.cross(tails[2:], forces).sum(axis=0), forces.sum(axis=0))


def _poses(first: Move, second: Move) -> dict[str, Array]:
    """Each frame as another sees it, when `first` has taken c from b, and `second` has taken both from a."""
    c = first.carry(MARKERS)
    seen = {"bc": c, "ab": second.carry(MARKERS), "ac": second.carry(c), "ba": second.undo(MARKERS)}
    return {name: _pose(markers) for name, markers in seen.items()}


def _pose(markers: Array) -> Array:
    pose = np.eye(4)
    pose[:3, :3], pose[:3, 3] = (markers[1:] - markers[0]).T, markers[0]
    return pose
