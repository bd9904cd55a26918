"""The dimensions of a vector or a matrix whose entries differ in their units, and their linear algebra.

A grid is an array of objects, with as many axes as its value has. An axis of length 1 stands for all places
along it. None is the dimension of 0, which fits any.
"""

import operator
from collections.abc import Callable, Iterable
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from formulasheet.quantities.dimension import DIMENSIONLESS, Dimension

UnitGrid: TypeAlias = NDArray[Any]
#: One dimension for all entries, or a grid.
Dimensional: TypeAlias = Dimension | UnitGrid | None

_ROUNDING = 100  # In steps of a power. Only an exponent that is no simple fraction leaves any.


class Clash(Exception):
    """Two dimensions that must be one are not. `place` is the entry at which they meet, counted from 0."""

    def __init__(self, place: tuple[int, ...], first: Dimension, second: Dimension) -> None:
        self.place, self.first, self.second = place, first, second


def are_same(first: Dimension, second: Dimension) -> bool:
    return first == second or all(
        abs(a - b) <= _ROUNDING for a, b in zip(first.steps, second.steps, strict=True)
    )


def as_grid(dimension: Dimensional, rank: int) -> UnitGrid:
    return dimension if isinstance(dimension, np.ndarray) else np.full((1,) * rank, dimension, dtype=object)


def tidied(dimension: Dimensional, keeps_zeros: bool = True) -> Dimensional:
    """One dimension in place of a grid whose entries all have it."""
    if not isinstance(dimension, np.ndarray):
        return dimension
    found = set(dimension.flat) - (set() if keeps_zeros else {None})
    return dimension if len(found) > 1 else next(iter(found), None)


def each(function: Callable[..., Dimension], *operands: Dimensional) -> Dimensional:
    """A product, a quotient or a power, entry by entry. With 0 as an operand it fits any dimension."""
    if any(isinstance(operand, np.ndarray) for operand in operands):
        return tidied(np.frompyfunc(lambda *entries: each(function, *entries), len(operands), 1)(*operands))
    return None if any(operand is None for operand in operands) else function(*operands)


def common(dimensions: Iterable[Dimension | None], place: tuple[int, ...] = ()) -> Dimension | None:
    """The dimension that they all have, apart from zeros. It raises a `Clash` at `place` if two differ."""
    known = [dimension for dimension in dimensions if dimension is not None]
    for dimension in known[1:]:
        if not are_same(known[0], dimension):
            raise Clash(place, known[0], dimension)
    return known[0] if known else None


def summed(grid: UnitGrid, axis: int) -> Dimensional:
    """The dimensions of the sums along an axis."""
    terms = np.moveaxis(grid, axis, -1)
    sums = np.empty(terms.shape[:-1], dtype=object)
    for place in np.ndindex(sums.shape):
        sums[place] = common(terms[place], place)
    return tidied(sums)


def merged(first: Dimensional, second: Dimensional) -> Dimensional:
    """The dimensions of a sum of two."""
    if isinstance(first, np.ndarray) or isinstance(second, np.ndarray):
        return summed(np.array(np.broadcast_arrays(as_grid(first, 0), as_grid(second, 0))), 0)
    return common((first, second))


def product(left: UnitGrid, right: UnitGrid) -> Dimensional:
    """The dimensions of left @ right. A vector is a row on the left and a column on the right."""
    rows = left[..., None] if right.ndim == 2 else left
    terms = each(operator.mul, rows, right)
    return summed(terms, left.ndim - 1) if isinstance(terms, np.ndarray) else terms


def diagonal(entries: UnitGrid) -> UnitGrid:
    grid = np.full((len(entries),) * 2, None, dtype=object)
    np.fill_diagonal(grid, entries)
    return grid


def skew(vector: UnitGrid) -> UnitGrid:
    x, y, z = np.broadcast_to(vector, 3)
    return np.array([[None, z, y], [z, None, x], [y, x, None]], dtype=object)


def inverse(matrix: UnitGrid) -> Dimensional:
    rows, columns = _factors(matrix)
    return tidied(
        np.array([[c / r if own == other else None for other, r in rows] for own, c in columns], object)
    )


def determinant(matrix: UnitGrid) -> Dimension:
    result = DIMENSIONLESS
    for (_, row), (_, column) in zip(*_factors(matrix), strict=True):
        result *= row / column
    return result


def exponential(matrix: UnitGrid) -> Dimensional:
    """The dimensions that 1, A, A² and all further powers share."""
    with_one = merged(diagonal(np.full(len(matrix), DIMENSIONLESS)), matrix)
    return inverse(np.broadcast_to(with_one, matrix.shape)) if isinstance(with_one, np.ndarray) else with_one


def _factors(matrix: UnitGrid) -> tuple[list[tuple[int, Dimension]], list[tuple[int, Dimension]]]:
    """Dimensions for the rows and the columns such that each entry has its row's over its column's.

    Each comes with the number of its group. Only zeros lie between the rows and the columns of different groups.
    """
    rows: dict[int, tuple[int, Dimension]] = {}
    columns: dict[int, tuple[int, Dimension]] = {}
    for start in range(len(matrix)):
        waiting = [] if start in rows else [start]
        rows.setdefault(start, (start, DIMENSIONLESS))
        while waiting:
            row = waiting.pop()
            for column, entry in enumerate(matrix[row]):
                if entry is not None and column not in columns:
                    columns[column] = (start, rows[row][1] / entry)
                    for other, below in enumerate(matrix[:, column]):
                        if below is not None and other not in rows:
                            rows[other] = (start, below * columns[column][1])
                            waiting.append(other)
    for (row, column), entry in np.ndenumerate(matrix):
        if entry is not None:
            common((rows[row][1] / columns[column][1], entry), (row, column))
    height, width = matrix.shape
    return [rows[row] for row in range(height)], [columns.get(c, (-1, DIMENSIONLESS)) for c in range(width)]
