"""Comparing sides: how far they are apart, and how far they may be."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from formulasheet.equations import tree
from formulasheet.equations.derivative import derivative
from formulasheet.equations.tree import Link, Pair
from formulasheet.judge.batches import Batch
from formulasheet.judge.results import Compares
from formulasheet.quantities.arrays import Floats
from formulasheet.records.formula import Check

STANDARD_ERRORS = 5
#: Where units are mixed, the entries grouped by dimension. Each group has their places, counted along the rows.
Kinds: TypeAlias = Sequence[Any]
_DIRECTION = "the direction"  # It has a space, so no symbol can have this name.


@dataclass(frozen=True)
class Comparison:
    """Two sides held against each other, at each point of a batch or as a single rate. `size` is the larger side.

    For a bound, `error` is the distance from the boundary: positive on the wrong side of it, and else negative.
    """

    compares: Compares
    got: Floats
    expected: Floats
    error: Floats
    allowed: Floats
    size: Floats
    #: Which entry each point shows, counted along the rows. Imaginary parts follow all the real ones.
    entry: NDArray[np.intp] | None = None

    @property
    def failing(self) -> NDArray[np.bool_]:
        return ~(self.error <= self.allowed)

    @property
    def passed(self) -> bool:
        return not self.failing.any()

    def usage(self) -> Floats:
        """How much of its allowance each point uses. Above 1 fails, and an undefined point uses infinitely much."""
        with np.errstate(all="ignore"):
            # Where a bound is met, the result is negative, and highest for the point nearest the boundary.
            used = np.where(self.error > 0, self.error / self.allowed, self.error / self.size)
        return np.where(np.isnan(self.error), np.inf, np.nan_to_num(used, nan=0.0, posinf=1e300))


def compare(
    links: Sequence[Link],
    values: Mapping[int, Floats],
    batch: Batch,
    check: Check,
    rounding: Floats,
    kinds: Kinds = (),
) -> Comparison:
    """Judge one equality, or all the links of a bound. `values` has the value of each side, by its place.

    `rounding` is the least allowance at each point. An entry's tolerance is a share of the largest of its kind.
    """
    with np.errstate(all="ignore"):
        terms = [_terms(link, values, batch, check, rounding, kinds) for link in links]
        if not links[0].is_bound:
            left, right, allowed, size = terms[0]
            return _worst_entries("values", left, right, np.abs(left - right), allowed, size)
        left, right, allowed, size = (np.concatenate(parts, axis=1) for parts in zip(*terms, strict=True))
        beyond = left - right if links[0].relation in ("<", "<=") else right - left
        if batch.holds is None:
            bound = _worst_entries("bound", left, right, beyond, allowed, size)
            return bound if batch.rate is None else _rate(bound, batch.rate)
        # Where the bound should fail, being inside it is the error, and one entry outside it is enough.
        error = np.where(batch.holds[:, None], beyond, -beyond)
        return _worst_entries("bound", left, right, error, allowed, size, best_at=~batch.holds)


def gap(values: Mapping[int, Floats], pair: Pair) -> Floats:
    """Left minus right, with a row for every point and a column for every entry."""
    left, right = (values[place].reshape(len(values[place]), -1) for place in pair)
    with np.errstate(all="ignore"):
        return left - right


def _terms(
    link: Link, values: Mapping[int, Floats], batch: Batch, check: Check, rounding: Floats, kinds: Kinds
) -> tuple[Floats, Floats, Floats, Floats]:
    """Left, right, allowance and larger side, each with a row for every point and a column for every entry."""
    left, right = np.broadcast_arrays(*(values[place].reshape(batch.size, -1) for place in link.pair))
    size = np.maximum(np.abs(left), np.abs(right))
    if size.shape[1] > 1:
        for kind in kinds or [slice(None)]:
            size[:, kind] = size[:, kind].max(axis=1, keepdims=True)
    allowed = np.maximum(check.tolerance * size, np.maximum(rounding, check.absolute)[:, None])
    if batch.u:
        allowed = allowed + STANDARD_ERRORS * standard_error(link, batch)
    if np.iscomplexobj(left) or np.iscomplexobj(right):
        left, right = (np.hstack([side.real, side.imag]) for side in (left, right))
        allowed, size = np.tile(allowed, 2), np.tile(size, 2)
    return left, right, allowed, size


def standard_error(link: Link, batch: Batch) -> Floats:
    """The standard error of left minus right, to first order in independent estimates."""
    difference = batch.without_derivatives(batch.expanded(link.difference))
    variance: Any = 0.0
    for name, u in batch.u.items():
        slope = derivative(difference, {name: tree.Name(_DIRECTION)})
        if slope is None:
            continue
        ranks = {**batch.formula.ranks, _DIRECTION: u.ndim - 1}
        for entry in np.ndindex(u.shape[1:]):
            direction = np.zeros(u.shape[1:])
            direction[entry] = 1
            along = batch.at_every_point(batch.ranked(slope, {**batch.values, _DIRECTION: direction}, ranks))
            own_u = np.abs(u[(..., *entry)][:, None])
            variance = variance + np.where(own_u > 0, np.abs(along.reshape(batch.size, -1)) * own_u, 0) ** 2
    return np.asarray(np.sqrt(variance))


def _worst_entries(
    compares: Literal["values", "bound"],
    left: Floats,
    right: Floats,
    error: Floats,
    allowed: Floats,
    size: Floats,
    best_at: ArrayLike = False,
) -> Comparison:
    """For each point, the entry that is furthest beyond its allowance; at the points of `best_at`, the least."""
    error = np.where(np.isfinite(size) & np.isfinite(allowed), error, np.nan)  # These never pass.
    if error.shape[1] == 1:
        return Comparison(compares, left[:, 0], right[:, 0], error[:, 0], allowed[:, 0], size[:, 0])
    excess = error - allowed
    worst = (np.arange(len(error)), np.where(best_at, excess.argmin(axis=1), excess.argmax(axis=1)))
    return Comparison(
        compares, left[worst], right[worst], error[worst], allowed[worst], size[worst], worst[1]
    )


def _rate(bound: Comparison, stated: float) -> Comparison:
    """How often the bound holds, against the stated rate. Points on the boundary count whichever way agrees."""
    draws = len(bound.error)
    surely = np.count_nonzero(bound.error < -bound.allowed)
    perhaps = np.count_nonzero(bound.error <= bound.allowed)
    observed = math.nan if np.isnan(bound.error).any() else min(max(stated, surely / draws), perhaps / draws)
    allowed = STANDARD_ERRORS * math.sqrt(stated * (1 - stated) / draws)
    numbers = (observed, stated, abs(observed - stated), allowed, max(observed, stated))
    got, expected, error, most, size = (np.array([number], dtype=np.float64) for number in numbers)
    return Comparison("rate", got, expected, error, most, size)
