"""The roots of a function among the points of a grid, told apart from what rounding makes of it.

Two kinds of grid point are first moved to where a root could hide between points: to the edge of the region where
the function is defined, and to the bottom of a dip. A point has a sign only if its value exceeds its rounding error.
Each change of sign is then bisected to the last bit.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from formulasheet.quantities.arrays import Floats, Indices

_HAIR = 1e-9  # How far an end of the grid is nudged to see if it is a root, as a share of one step.
_CLEAR = 1e6  # A value is clear if it is so many times its error.
#: A value can fall within its error just because the error has grown, as in (1 + x)^2 - x^2 at 1e20. So at a root
#: the error must be under a share of the nearest clear values: `_CROSSED` if the sign changes, and else `_FADED`.
_FADED, _CROSSED = 1e-5, 0.1


@dataclass(frozen=True)
class Gap:
    """The function whose roots are sought, without its rounding error and with it.

    Both take values of the unknown, and for each value the point of the batch that it belongs to.
    """

    value: Callable[[Floats, Indices], Floats]
    with_error: Callable[[Floats, Indices], tuple[Floats, Floats]]
    has_plateaus: bool
    has_ends: bool  # If not, the ends of the grid stand for 0 and infinity.


def scan(gap: Gap, x: Floats, jumps: Floats, points: Indices) -> tuple[Indices, Floats]:
    """The roots, and the point that each belongs to. Arrays have a row for each point, and a column for each value."""
    f, error = _adjusted(gap, x, points)
    sign = np.where(np.abs(f) <= error, 0, np.sign(f))
    # A root at an end of the interval: cos(90°) is not 0 in floating point, but a hair's move makes it so.
    for end, inner in ((0, 1), (-1, -2)):
        nudged = gap.value(x[:, end] + _HAIR * (x[:, inner] - x[:, end]), points)
        sign[np.abs(f[:, end]) <= np.minimum(np.abs(nudged - f[:, end]), np.abs(f[:, inner])), end] = 0
    is_clear = np.abs(f) > _CLEAR * error
    scale = _nearest(np.abs(f), is_clear)
    zeros = (sign == 0) & (error <= _FADED * scale)

    rows, lows = np.nonzero(sign[:, 1:] * sign[:, :-1] < 0)
    brackets = [np.array([rows, lows, lows + 1])]
    for row, first, end in _runs(sign == 0):
        run, beside = slice(first, end), [c for c in (first - 1, end) if 0 <= c < x.shape[1]]
        if zeros[row, run].any() and (gap.has_plateaus or end - first == 1):
            continue
        zeros[row, run] &= (error[row, run] > 0) | np.isin(x[row, run], jumps[row])  # Not by underflow.
        sides = sign[row, beside]
        is_at_an_end = np.isnan(sides).any() or (gap.has_ends and len(beside) < 2) or not beside
        if zeros[row, run].any() and (is_at_an_end or is_clear[row, beside].any()):
            continue  # A whole stretch fits.
        middle = first + np.argmin(np.abs(x[row, run]))
        spans_zero = (
            x[row, first] <= 0 <= x[row, end - 1] and error[row, middle] <= _FADED * scale[row, middle]
        )
        faded = first + np.flatnonzero(zeros[row, run])
        zeros[row, run] = False
        if spans_zero and np.less_equal(*np.abs(gap.with_error(np.zeros(1), points[[row]]))).all():
            x[row, middle], zeros[row, middle] = 0, True
        elif len(sides) == 2 and sides.prod() < 0:
            brackets.append(np.array([[row], [first - 1], [end]]))
        elif len(sides) == 2 and len(faded) and not spans_zero:
            zeros[row, faded[len(faded) // 2]] = True

    rows, lows, highs = np.hstack(brackets)
    between, values = (x[rows, lows], x[rows, highs]), (f[rows, lows], f[rows, highs])
    allowed = _CROSSED * np.maximum(scale[rows, lows], scale[rows, highs])
    roots = _crossings(gap, between, values, points[rows], allowed, is_blurred=highs - lows > 1)
    owners = np.concatenate([np.nonzero(zeros)[0], rows[~np.isnan(roots)]])
    return points[owners], np.concatenate([x[zeros], roots[~np.isnan(roots)]])


def _adjusted(gap: Gap, x: Floats, points: Indices) -> tuple[Floats, Floats]:
    """Move points of the grid to edges and to the bottoms of dips, and give the values and errors at all of them."""
    f, error = gap.with_error(x, points[:, None])

    def move(rows: Indices, columns: Indices, to: Floats) -> None:
        x[rows, columns] = to
        f[rows, columns], error[rows, columns] = gap.with_error(to, points[rows])

    defined = ~np.isnan(f)
    rows, columns = np.nonzero(defined[:, 1:] != defined[:, :-1])
    inside = np.where(defined[rows, columns], columns, columns + 1)
    outside = np.where(defined[rows, columns], columns + 1, columns)
    edges, _ = bisect(lambda t: ~np.isnan(gap.value(t, points[rows])), x[rows, inside], x[rows, outside])
    move(rows, outside, edges)

    sign = np.sign(f[:, 1:-1])
    left, middle, right, noise = sign * f[:, :-2], sign * f[:, 1:-1], sign * f[:, 2:], error[:, 1:-1]
    dips = (middle > noise) & (middle < left) & (middle <= right) & (left + right - 2 * middle > 8 * noise)
    rows, columns = np.nonzero(dips)
    signs = sign[rows, columns]
    bottoms = _lowest(lambda t: signs * gap.value(t, points[rows]), x[rows, columns], x[rows, columns + 2])
    move(rows, columns + 1, bottoms)
    return f, error


def _nearest(sizes: Floats, is_clear: NDArray[np.bool_]) -> Floats:
    """For each column, the larger of the nearest clear sizes to its left and right. Infinite if its row has none."""

    def from_left(sizes: Floats, is_clear: NDArray[np.bool_]) -> Floats:
        last = np.maximum.accumulate(np.where(is_clear, np.arange(sizes.shape[1]), 0), axis=1)
        return np.take_along_axis(np.where(is_clear, sizes, 0), last, axis=1)

    larger = np.maximum(from_left(sizes, is_clear), from_left(sizes[:, ::-1], is_clear[:, ::-1])[:, ::-1])
    return np.where(larger > 0, larger, np.inf)


def _runs(marked: NDArray[np.bool_]) -> Iterator[tuple[int, int, int]]:
    """The row of each run of marked columns, its first column, and the one after its last."""
    rows, columns = np.nonzero(np.diff(marked, axis=1, prepend=False, append=False))
    return zip(rows[::2].tolist(), columns[::2].tolist(), columns[1::2].tolist(), strict=True)


def _crossings(
    gap: Gap,
    between: tuple[Floats, Floats],
    values: tuple[Floats, Floats],
    points: Indices,
    allowed: Floats,
    is_blurred: NDArray[np.bool_],
) -> Floats:
    """The root between each pair of places whose values differ in sign; NaN for a pole or a step.

    At a root the value must be within `allowed`. Where rounding hid the sign at grid points between the pair
    (`is_blurred`), the rounding error must be within it too.
    """
    near, far = bisect(lambda t: np.sign(values[0]) * gap.value(t, points) > 0, *between)
    (f_near, near_error), (f_far, far_error) = gap.with_error(near, points), gap.with_error(far, points)
    jump, error = np.abs(values[0] - values[1]), near_error + far_error
    left = np.maximum(np.abs(f_near), np.abs(f_far))
    is_rounding = (left <= np.minimum(error, jump)) & (np.where(is_blurred, error, left) <= allowed)
    is_root = is_rounding | (~is_blurred & (left <= np.minimum(1e-6 * jump, allowed)))
    is_root |= gap.has_plateaus & (f_far == 0)  # A plateau that lies between two grid points.
    return np.where(is_root, np.where(np.abs(f_near) < np.abs(f_far), near, far), np.nan)


def bisect(holds: Callable[[Floats], NDArray[np.bool_]], yes: Floats, no: Floats) -> tuple[Floats, Floats]:
    """Narrow each pair down to the two neighbours between which `holds` stops being true."""
    for _ in range(100):
        middle = yes + (no - yes) / 2
        if np.all((middle == yes) | (middle == no)):
            break
        held = holds(middle)
        yes, no = np.where(held, middle, yes), np.where(held, no, middle)
    return yes, no


def _lowest(height: Callable[[Floats], Floats], low: Floats, high: Floats) -> Floats:
    """The bottom of each dip, by ternary search."""
    if not len(low):
        return low
    for _ in range(90):
        first, second = low + (high - low) / 3, high - (high - low) / 3
        falling = height(first) > height(second)
        low, high = np.where(falling, first, low), np.where(falling, high, second)
    return (low + high) / 2
