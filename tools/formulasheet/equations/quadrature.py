"""Definite integrals, with their own limits at each point of a flat batch.

The range is cut where the integrand may jump or peak, and each stretch in two. Each half is measured from its
outer end, on a scale that a probe finds, so a pole at an end, a narrow peak and an infinite limit are all made
smooth. Rules on SciPy's nodes are then applied to ever smaller pieces, until cutting a piece no longer changes it.
The outermost pieces get Gauss's rule, which keeps clear of a pole. The others get Lobatto's, which takes in their
ends, so that no jump can hide between two of them.
"""

from collections.abc import Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from formulasheet.equations.breaks import Integrand, before_overflow
from formulasheet.equations.numerics import Estimated, Ranked, entry_axes, raised
from formulasheet.quantities.arrays import Floats

_FAILURE = "does not converge: it diverges, swings too fast, or is undefined on the way"
_NODES = 10
#: As shares of the integral of the integrand's size: the error that is aimed at, and the most that is accepted.
_AIM, _ACCEPTED = 1e-11, 1e-6
_ROUNDS, _PIECES = 50, 2_000
_CUT = 0.47  # Off centre, so that the two sides of a pole cannot cancel.
#: An integrand that may jump starts from many pieces, of which the outermost are too small to matter.
_FOR_JUMPS = np.array([0, 1e-5, 1e-2, *np.linspace(0.1, 0.9, 9), 1 - 1e-2, 1 - 1e-5, 1])
_POINTS_AT_ONCE = 1_000
#: Integrals inside each other multiply their work, so each is first tried with rules of so many nodes alone.
_NODES_AT_ONCE = (8, 24)
_SHARES_PROBED = 10.0 ** -np.array([0, 1, 2, 3, 4, 6, 8, 10, 12])
_DISTANCES_PROBED = 10.0 ** np.arange(-40, 41)


class _Halves(NamedTuple):
    """Stretches of the range, each of one `point`, running from `end` for `length` in a `direction` of ±1."""

    point: Any
    end: Floats
    direction: Floats
    length: Floats

    def taken(self, which: Any) -> "_Halves":
        return _Halves(*(each[which] for each in self))


def integrated(
    integrand: Integrand, low: Floats, high: Floats, breaks: Sequence[Floats], may_jump: bool, is_nested: bool
) -> Estimated:
    """The integral, or NaN where its error cannot be brought down. `breaks` are places at which to cut the range."""
    value, error = _within(integrand, low, high, breaks, may_jump, is_nested)
    axes = tuple(range(1, value.ndim))
    if not is_nested and (failed := np.flatnonzero(np.isnan(value).any(axis=axes))).size:
        end = before_overflow(integrand, low[failed], high[failed], failed)
        if (again := failed[~np.isnan(end)]).size:
            value[again], error[again] = _within(
                lambda places, which: integrand(places, again[which]),
                low[again],
                end[~np.isnan(end)],
                [places[again] for places in breaks],
                may_jump,
                is_nested,
            )
    return Estimated(value, error, _FAILURE if np.isnan(value).any() else "")


def _within(
    integrand: Integrand, low: Floats, high: Floats, breaks: Sequence[Floats], may_jump: bool, is_nested: bool
) -> tuple[Any, Floats]:
    """The integral and its error."""
    sample, rank = integrand(np.full((1, len(low[:1])), np.nan), np.arange(len(low[:1])))
    value = np.zeros((len(low), *sample.shape[2:]), sample.dtype)
    error, size = np.zeros(value.shape), np.zeros(value.shape)
    halves = _halves(np.minimum(low, high), np.maximum(low, high), breaks)
    for first in range(0, len(low), _POINTS_AT_ONCE):
        some = halves.taken((halves.point >= first) & (halves.point < first + _POINTS_AT_ONCE))
        if is_nested and not may_jump:
            for count in _NODES_AT_ONCE:
                some = _in_one_piece(integrand, some, count, value, error, size)
        if len(some.point):
            _refine(integrand, some, _FOR_JUMPS if may_jump else np.array([0.0, 1.0]), value, error, size)
    is_settled = np.all(error <= _ACCEPTED * _floored(size), axis=entry_axes(rank))
    sign = np.where(is_settled, np.where(low == high, 1, np.sign(high - low)), np.nan)
    return value * raised(Ranked(sign, 0), rank), error + _AIM * size


def _halves(low: Floats, high: Floats, breaks: Sequence[Floats]) -> _Halves:
    inner = [np.where((low < place) & (place < high), place, low) for place in breaks]
    edges = np.sort([low, *inner, high], axis=0)
    for row in range(1, len(edges) - 1):  # Places that differ only by rounding are one place.
        for other in (edges[row - 1], edges[-1]):
            is_same = np.abs(edges[row] - other) < 1e-13 * np.abs(edges[row])  # Never so at −∞.
            edges[row] = np.where(is_same, other, edges[row])
    stretch, point = np.nonzero(edges[:-1] < edges[1:])
    left, right = edges[stretch, point], edges[stretch + 1, point]
    ends = np.concatenate([left, right])
    halves = _Halves(
        np.tile(point, 2), ends, np.repeat([1.0, -1.0], len(point)), np.tile((right - left) / 2, 2)
    )
    return halves.taken(np.isfinite(ends))


def _scales(integrand: Integrand, halves: _Halves) -> Floats:
    """For each half, the distance from its end at which the most of its integral lies, to a power of ten."""
    scales = np.zeros(len(halves.point))
    is_finite = np.isfinite(halves.length)
    for chosen, probed in ((is_finite, _SHARES_PROBED), (~is_finite, _DISTANCES_PROBED)):
        if chosen.any():
            point, end, direction, length = halves.taken(chosen)
            distances = probed[:, None] * np.where(np.isfinite(length), length, 1)
            value, rank = integrand(end + direction * distances, point)
            weight = np.nan_to_num(np.abs(value).max(axis=entry_axes(rank)) * distances, posinf=0)
            scales[chosen] = np.take_along_axis(distances, weight.argmax(axis=0)[None], axis=0)[0]
    return scales


@cache
def _rules(count: int = _NODES) -> tuple[Floats, Floats]:
    """The nodes and the weights from 0 to 1: Gauss's in the first column, and Lobatto's in the second."""
    from scipy import special

    nodes, weights = special.roots_legendre(count)
    inner, jacobi = special.roots_jacobi(count - 2, 1, 1)
    at_ends = 2 / (count * (count - 1))
    closed, closed_weights = np.r_[-1, inner, 1], np.r_[at_ends, jacobi / (1 - inner**2), at_ends]
    return (np.column_stack([nodes, closed]) + 1) / 2, np.column_stack([weights, closed_weights]) / 2


def _in_one_piece(
    integrand: Integrand, halves: _Halves, count: int, value: Any, error: Floats, size: Floats
) -> _Halves:
    """Settle the points on whose every stretch Gauss's and Lobatto's rules agree, and give the others' halves."""
    endless = halves.point[np.isinf(halves.length)]
    point, left, _, half = halves.taken((halves.direction > 0) & ~np.isin(halves.point, endless))
    if not len(point):
        return halves
    nodes, weights = (each.T.reshape(-1, 1) for each in _rules(count))
    found, rank = integrand(left + 2 * half * nodes, point)
    by_gauss, by_lobatto = np.split(found * raised(Ranked(2 * half * weights, 0), rank), 2)
    whole, whole_size = by_gauss.sum(axis=0), np.abs(by_gauss).sum(axis=0)
    doubt, axes = np.abs(whole - by_lobatto.sum(axis=0)), entry_axes(rank)
    agrees = (doubt <= _AIM * _floored(whole_size)).all(axis=axes) & whole_size.any(axis=axes)
    is_undefined = np.isnan(whole).any(axis=axes)  # No finer rule will mend that.
    is_done = ~np.isin(point, point[~agrees]) | np.isin(point, point[is_undefined])
    for total, part in ((value, whole), (error, doubt), (size, whole_size)):
        np.add.at(total, point[is_done], part[is_done])
    return halves.taken(~np.isin(halves.point, point[is_done]))


def _refine(
    integrand: Integrand, halves: _Halves, cuts: Floats, value: Any, error: Floats, size: Floats
) -> None:
    """Add these halves to their points' integrals, errors and sizes. Along a half, u runs from 0 to 1.

    The first pieces lie between the `cuts`.
    """
    scales = _scales(integrand, halves)

    def summed(half: Any, start: Floats, stop: Floats) -> tuple[Any, Floats]:
        (point, end, direction, length), scale = halves.taken(half), scales[half]
        nodes, weights = (each[:, ((start > 0) & (stop < 1)).astype(int)] for each in _rules())
        u = start + (stop - start) * nodes
        rising, falling = u**2 * (3 - 2 * u), (1 - u) ** 2 * (1 + 2 * u)
        below = falling + rising * scale / length
        found, rank = integrand(end + direction * scale * rising / below, point)
        weight = weights * (stop - start) * scale * 6 * u * (1 - u) / below**2
        terms = found * raised(Ranked(weight, 0), rank)
        return terms.sum(axis=0), np.abs(terms).sum(axis=0)

    half = np.repeat(np.arange(len(scales)), len(cuts) - 1)
    start, stop = np.tile(cuts[:-1], len(scales)), np.tile(cuts[1:], len(scales))
    whole, whole_size = summed(half, start, stop)
    doubt, axes = np.full(whole.shape, np.inf), tuple(range(1, whole.ndim))
    for left in reversed(range(_ROUNDS)):
        point, cut = halves.point[half], start + _CUT * (stop - start)
        (first, first_size), (second, second_size) = summed(half, start, cut), summed(half, cut, stop)
        # Where a cut runs into a pole or out of the integrand's domain, the piece stays as it was.
        is_cut = np.isfinite(first + second).all(axis=axes, keepdims=True)
        doubt = np.where(is_cut, np.nan_to_num(np.abs(first + second - whole), nan=np.inf), doubt)
        whole = np.where(is_cut, first + second, whole)
        whole_size = np.nan_to_num(np.where(is_cut, first_size + second_size, whole_size), posinf=0)
        so_far = size.copy()
        np.add.at(so_far, point, whole_size)
        goes_on = is_cut.ravel() & (doubt > _AIM * _floored(so_far)[point]).any(axis=axes) & (left > 0)
        goes_on &= np.bincount(point, goes_on)[point] <= _PIECES
        # Beside a pole the error falls slowly, and so is some times the last change.
        for total, part in ((value, whole), (error, 10 * doubt), (size, whole_size)):
            np.add.at(total, point[~goes_on], part[~goes_on])
        if not goes_on.any():
            break
        pairs = (
            (half, half),
            (start, cut),
            (cut, stop),
            (first, second),
            (first_size, second_size),
            (doubt, doubt),
        )
        half, start, stop, whole, whole_size, doubt = (
            np.concatenate([a[goes_on], b[goes_on]]) for a, b in pairs
        )


def _floored(size: Floats) -> Floats:
    """An entry that is only the rounding of the others is judged by their size."""
    floored: Floats = np.maximum(size, 1e-5 * size.max(axis=tuple(range(1, size.ndim)), keepdims=True))
    return floored
