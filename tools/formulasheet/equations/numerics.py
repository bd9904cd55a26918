"""The values of the functions that NumPy lacks, or does not offer for a batch of vectors or matrices."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

_AGM_STEPS = 14  # Enough for any two floats: the digits double at each step.


class Ranked(NamedTuple):
    """A batch of scalars (rank 0), vectors (1) or matrices (2). Any axes before the last `rank` count points."""

    value: Any
    rank: int


def entrywise(function: Callable[..., Any], *operands: Ranked) -> Ranked:
    """Apply a function of scalars. A scalar beside a vector or a matrix goes with each of its entries."""
    rank = max(operand.rank for operand in operands)
    if rank == 0:
        return Ranked(function(*(operand.value for operand in operands)), 0)
    return Ranked(function(*(_raised(operand, rank) for operand in operands)), rank)


def stacked(*entries: Ranked) -> Ranked:
    """Scalars as a vector, or vectors as the rows of a matrix. A scalar among vectors fills its row."""
    rank = max(entry.rank for entry in entries)
    parts = np.broadcast_arrays(*(_raised(entry, rank) for entry in entries))
    return Ranked(np.stack(parts, axis=-1 - rank), rank + 1)


def power(base: Any, exponent: Any) -> Any:
    """A power that is NaN for 1^∞, 1^NaN and NaN^0. IEEE makes them 1, which would hide a division by zero."""
    result = np.power(base, exponent)
    if np.ndim(exponent) == 0 and 0 < abs(exponent) < np.inf:
        return result
    return np.where(np.isnan(base) | (~np.isfinite(exponent) & (result == 1)), np.nan, result)


def ellipk(parameter: Any) -> Any:
    """K(m) = π / (2 AGM(1, √(1 − m))). Importing SciPy for this would double the time of a cached run."""
    arithmetic, geometric = np.ones_like(parameter), np.sqrt(1 - parameter)
    for _ in range(_AGM_STEPS):
        arithmetic, geometric = (arithmetic + geometric) / 2, np.sqrt(arithmetic * geometric)
    return np.where(parameter == 1, np.inf, np.pi / (2 * arithmetic))


def ellipk_slope(parameter: Any) -> Any:
    """dK/dm. Its usual form in K and E is 0/0 at m = 0; this one is not."""
    from scipy import special

    return np.pi / 8 * special.hyp2f1(1.5, 1.5, 2, parameter)


def matrix_product(left: Ranked, right: Ranked) -> Ranked:
    """A vector is a row on the left and a column on the right."""
    rows = left.value[..., None, :] if left.rank == 1 else left.value
    added_axes = tuple(axis for axis, operand in ((-2, left), (-1, right)) if operand.rank == 1)
    return Ranked(np.squeeze(np.matmul(rows, _columns(right)), axis=added_axes), 2 - len(added_axes))


def transpose(array: Ranked) -> Ranked:
    return Ranked(np.swapaxes(array.value, -1, -2), 2) if array.rank == 2 else array


def trace(matrix: Ranked) -> Ranked:
    return Ranked(np.trace(matrix.value, axis1=-2, axis2=-1), 0)


def inner(first: Ranked, second: Ranked) -> Ranked:
    """The sum of the products of like entries."""
    return Ranked(np.sum(first.value * second.value, axis=tuple(range(-first.rank, 0))), 0)


def norm(array: Ranked) -> Ranked:
    return Ranked(np.sqrt(inner(array, array).value), 0)


def det(matrix: Ranked) -> Ranked:
    return Ranked(np.linalg.det(matrix.value), 0)


def det_slope(matrix: Ranked, change: Ranked) -> Ranked:
    """The determinant's slope, with no inverse: put in each row of `change` in turn, and add the determinants."""
    rows = np.arange(matrix.value.shape[-1])[:, None]
    return Ranked(sum(np.linalg.det(np.where(rows == row, change.value, matrix.value)) for row in rows), 0)


def cross(first: Ranked, second: Ranked) -> Ranked:
    return Ranked(np.cross(first.value, second.value), 1)


def inv(matrix: Ranked) -> Ranked:
    return solve(matrix, Ranked(np.eye(matrix.value.shape[-1]), 2))


def solve(matrix: Ranked, right: Ranked) -> Ranked:
    """Solve each system of a batch. A singular one gives NaN, and leaves the others alone."""
    regular = np.isfinite(np.linalg.slogdet(matrix.value).logabsdet)[..., None, None]
    solvable = np.where(regular, matrix.value, np.eye(matrix.value.shape[-1]))
    solution = np.where(regular, np.linalg.solve(solvable, _columns(right)), np.nan)
    return Ranked(solution[..., 0] if right.rank == 1 else solution, right.rank)


def _columns(array: Ranked) -> Any:
    return array.value[..., None] if array.rank == 1 else array.value


def _raised(operand: Ranked, rank: int) -> Any:
    """The value with axes of length 1 added, up to this rank."""
    value = np.asarray(operand.value)
    return value.reshape(value.shape + (1,) * (rank - operand.rank))
