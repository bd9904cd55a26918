"""Linear algebra on a batch of vectors or matrices."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from formulasheet.equations.numerics import Ranked, entry_axes, raised, snapped

_MANY = 8  # From so many matrices on, `_exponentials` is used in place of SciPy.
_TAYLOR_TERMS = 18  # 1 / 19! is 8e-18.


def matrix_product(left: Ranked, right: Ranked) -> Ranked:
    """The product left @ right. A vector is a row on the left and a column on the right."""
    rows = left.value[..., None, :] if left.rank == 1 else left.value
    added_axes = tuple(axis for axis, operand in ((-2, left), (-1, right)) if operand.rank == 1)
    return Ranked(np.squeeze(np.matmul(rows, _columns(right)), axis=added_axes), 2 - len(added_axes))


def transpose(array: Ranked) -> Ranked:
    return Ranked(np.swapaxes(array.value, -1, -2), 2) if array.rank == 2 else array


def trace(matrix: Ranked) -> Ranked:
    return Ranked(np.trace(matrix.value, axis1=-2, axis2=-1), 0)


def inner(first: Ranked, second: Ranked) -> Ranked:
    """The sum of the products of like entries. A complex entry counts as its two parts."""
    products = np.real(np.conj(first.value) * second.value)
    return Ranked(np.sum(products, axis=entry_axes(first.rank)), 0)


def norm(array: Ranked) -> Ranked:
    return Ranked(np.sqrt(inner(array, array).value), 0)


def span(array: Ranked) -> Ranked:
    """A size on which to scale a small step: the norm, or 1 where that is 0."""
    size = norm(array).value
    return Ranked(np.where(size > 0, size, 1.0), 0)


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
    """Solve each system of a batch. One that is singular, or is so but for rounding, gives NaN."""
    regular = np.isfinite(np.linalg.slogdet(matrix.value).logabsdet)[..., None, None]
    solvable = np.where(regular, matrix.value, np.eye(matrix.value.shape[-1]))
    # How far the determinant moves, as a share of itself, when each entry is rounded. No choice of units changes it.
    shares = np.abs(solvable * np.swapaxes(np.linalg.inv(solvable), -1, -2)) * np.finfo(float).eps
    regular &= shares.sum(axis=(-2, -1), keepdims=True) < 1
    solution = np.where(regular, np.linalg.solve(solvable, _columns(right)), np.nan)
    return Ranked(solution[..., 0] if right.rank == 1 else solution, right.rank)


def outer(first: Ranked, second: Ranked) -> Ranked:
    return Ranked(first.value[..., :, None] * second.value[..., None, :], 2)


def skew(vector: Ranked) -> Ranked:
    """The matrix for which skew(a) @ b is a × b."""
    return Ranked(np.cross(np.eye(3), vector.value[..., None, :]), 2)


def diag(array: Ranked) -> Ranked:
    """The matrix with a vector on its diagonal, or the diagonal of a matrix."""
    if array.rank == 2:
        return Ranked(np.diagonal(array.value, axis1=-2, axis2=-1), 1)
    return Ranked(np.where(np.eye(array.value.shape[-1], dtype=bool), array.value[..., None], 0), 2)


def mean(array: Ranked) -> Ranked:
    return Ranked(np.mean(array.value, axis=entry_axes(array.rank)), 0)


def pinv(matrix: Ranked) -> Ranked:
    return _where_finite(np.linalg.pinv, matrix)


def expm(matrix: Ranked) -> Ranked:
    """The matrix exponential. SciPy takes one matrix at a time, so a large batch goes to `_exponentials`."""
    if math.prod(matrix.value.shape[:-2]) >= _MANY:
        return _where_finite(_exponentials, matrix)
    from scipy import linalg

    return _where_finite(linalg.expm, matrix)


def _exponentials(stack: Any) -> Any:
    """Halve each matrix until Taylor's series is exact to rounding, and square the sum as often."""

    def size(matrices: Any) -> Any:
        return np.abs(matrices).sum(axis=-1).max(axis=-1)

    flat, eye = stack.reshape(-1, *stack.shape[-2:]), np.eye(stack.shape[-1])
    # A high power measures the last terms better than the norm does, which mixed units can make huge.
    growth = np.fmin(size(flat), size(np.linalg.matrix_power(np.abs(flat), 16)) ** (1 / 16))
    halvings = np.maximum(np.frexp(growth)[1], 0)
    small, result = flat * 0.5 ** halvings[:, None, None], eye
    for order in range(_TAYLOR_TERMS, 0, -1):
        result = eye + small @ result / order
    for done in range(halvings.max()):
        unfinished = halvings > done
        result[unfinished] = result[unfinished] @ result[unfinished]
    return result.reshape(stack.shape)


def power(matrix: Ranked, exponent: Ranked) -> Ranked:
    """A whole power, by repeated squaring, with its own exponent at each point. Any other power is NaN."""
    times = raised(Ranked(snapped(exponent.value), 0), 2)
    is_whole = np.isfinite(times) & (times == np.rint(times))
    square = np.where(times < 0, inv(matrix).value, matrix.value) if np.any(times < 0) else matrix.value
    left, result = np.where(is_whole, np.abs(times), 0), np.eye(square.shape[-1]) + 0 * square
    while np.any(left > 0):
        result = np.where(left % 2 == 1, result @ square, result)
        left, square = left // 2, square @ square
    return Ranked(np.where(is_whole, result, np.nan), 2)


def doubled(diagonal: Ranked, above: Ranked) -> Ranked:
    """The block matrix [[diagonal, above], [0, diagonal]]."""
    first, second = np.broadcast_arrays(diagonal.value, above.value)
    return Ranked(np.block([[first, second], [np.zeros_like(first), first]]), 2)


def corner(matrix: Ranked) -> Ranked:
    """The upper right quarter."""
    half = matrix.value.shape[-1] // 2
    return Ranked(matrix.value[..., :half, half:], 2)


def joined(rows: Sequence[Sequence[Ranked]], lying: Sequence[bool]) -> Ranked:
    """A matrix of blocks. A vector is a column, except in a row of blocks that is `lying`."""

    def as_matrix(block: Ranked, lies: bool) -> Any:
        return block.value[..., None, :] if lies and block.rank == 1 else raised(block, 2)

    blocks = [[as_matrix(block, lies) for block in row] for row, lies in zip(rows, lying, strict=True)]
    points = np.broadcast_shapes(*(block.shape[:-2] for row in blocks for block in row))
    spread = [[np.broadcast_to(block, points + block.shape[-2:]) for block in row] for row in blocks]
    return Ranked(np.block(spread), 2)


def _where_finite(function: Callable[[Any], Any], matrix: Ranked) -> Ranked:
    """Apply a function that would fail for a whole batch if one matrix of it held NaN."""
    finite = np.isfinite(matrix.value).all(axis=(-2, -1), keepdims=True)
    return Ranked(np.where(finite, function(np.where(finite, matrix.value, 0)), np.nan), 2)


def _columns(array: Ranked) -> Any:
    return array.value[..., None] if array.rank == 1 else array.value
