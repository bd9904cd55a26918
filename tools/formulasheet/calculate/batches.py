"""The points of a batch, whose values may be scalars, vectors or matrices, and warnings about some of them."""

from collections.abc import Mapping
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from formulasheet.equations.numerics import entry_axes
from formulasheet.quantities.arrays import Floats

#: For each point of a batch, yes or no.
Mask: TypeAlias = NDArray[np.bool_]
BatchShape: TypeAlias = tuple[int, ...]


def batch_shape(values: Mapping[str, Floats], ranks: Mapping[str, int]) -> BatchShape:
    shapes = (value.shape[: value.ndim - ranks.get(name, 0)] for name, value in values.items())
    return np.broadcast_shapes(*shapes)


def at_every_point(value: Floats, rank: int, shape: BatchShape) -> Floats:
    """The value at every point of a batch of this shape."""
    return np.broadcast_to(value, shape + value.shape[value.ndim - rank :])


def at_points(
    values: Mapping[str, Floats], ranks: Mapping[str, int], shape: BatchShape, points: Any
) -> dict[str, Floats]:
    """The values at one point or at several, which are counted along the flattened batch."""
    padded = shape or (1,)
    index = np.unravel_index(points, padded)
    return {
        n: np.asarray(at_every_point(value, ranks.get(n, 0), padded)[index]) for n, value in values.items()
    }


def at_entry(value: Floats, entry: tuple[int, ...]) -> Floats:
    """A view of one entry of a vector or a matrix, at every point."""
    index: Any = (..., *entry)
    return np.asarray(value[index])


def in_every_entry(marked: Mask, rank: int) -> Mask:
    """For each point, whether all the entries of its vector or matrix are marked."""
    return np.asarray(np.all(marked, axis=entry_axes(rank)))


def in_any_entry(marked: Mask, rank: int) -> Mask:
    """For each point, whether any entry of its vector or matrix is marked."""
    return np.asarray(np.any(marked, axis=entry_axes(rank)))


def over_entries(per_point: NDArray[Any], rank: int) -> NDArray[Any]:
    """With `rank` axes of length 1 added, so that it broadcasts against each point's vector or matrix."""
    return per_point.reshape(per_point.shape + (1,) * rank)


def first_point(marked: Mask, shape: BatchShape) -> int:
    """The first marked point, counted along the flattened batch."""
    return int(np.argmax(np.broadcast_to(marked, shape)))


def index_text(point: int, shape: BatchShape) -> str:
    """Such as ' at index [2]'; nothing if there is only the one point."""
    return f" at index {[int(each) for each in np.unravel_index(point, shape)]}" if shape else ""


class PointWarning(str):
    """A warning that knows which `points` of a batch it is about, so that a table can show it by row.

    `gist` is the same warning without the values at any one point.
    """

    __slots__ = ("gist", "points")
    gist: str
    points: Mask


def point_warning(points: Mask, gist: str, text: str = "") -> PointWarning:
    """A warning about the marked `points`. Its text is the gist, unless a fuller one is given."""
    warning = PointWarning(text or gist)
    warning.gist, warning.points = gist, points
    return warning
