"""Comparing the sides of a link on one batch of evidence."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from formulasheet.equations.derivative import derivative
from formulasheet.equations.tree import Link, Name
from formulasheet.judge.batches import Batch
from formulasheet.judge.results import Compares
from formulasheet.quantities.arrays import Floats
from formulasheet.records.formula import Check

STANDARD_ERRORS = 5
_DIRECTION = "the direction"  # It has a space, so no symbol can have this name.


@dataclass(frozen=True)
class Comparison:
    """Two sides held against each other, at each point of a batch or as a single rate. `size` is the larger side.

    For a bound, `error` is how far the point lies on the wrong side: negative where it lies on the right one.
    """

    compares: Compares
    got: Floats
    expected: Floats
    error: Floats
    allowed: Floats
    size: Floats

    @property
    def passed(self) -> bool:
        return bool((self.error <= self.allowed).all())

    def usage(self) -> Floats:
        """How much of its allowance each point uses. Above 1 fails, and an undefined point uses infinitely much."""
        with np.errstate(all="ignore"):
            used = np.where(self.error > 0, self.error / self.allowed, self.error / self.size)
        return np.where(np.isnan(self.error), np.inf, np.nan_to_num(used, nan=0.0, posinf=1e300))


def compare(links: Sequence[Link], members: Mapping[int, Floats], batch: Batch, check: Check) -> Comparison:
    """Judge one equality, or all the links of a bound. `members` has the value of each side, by its place."""
    with np.errstate(all="ignore"):
        sides = [_sides(link, members, batch, check) for link in links]
        if not links[0].is_bound:
            left, right, allowed, size = sides[0]
            return _worst_entries("values", left, right, np.abs(left - right), allowed, size)
        left, right, allowed, size = (np.concatenate(parts, axis=1) for parts in zip(*sides, strict=True))
        beyond = left - right if links[0].relation in ("<", "<=") else right - left
        bound = _worst_entries("bound", left, right, beyond, allowed, size)
        if batch.rate is not None:
            return _rate(bound, batch.rate)
        if batch.holds is None:
            return bound
        # Where the bound should not hold, one entry that breaks it, or lies on its boundary, is enough.
        nearest = _worst_entries("bound", left, right, beyond, -allowed, size)
        return Comparison(
            "bound",
            np.where(batch.holds, bound.got, nearest.got),
            np.where(batch.holds, bound.expected, nearest.expected),
            np.where(batch.holds, bound.error, -nearest.error),
            np.where(batch.holds, bound.allowed, -nearest.allowed),
            np.where(batch.holds, bound.size, nearest.size),
        )


def _sides(
    link: Link, members: Mapping[int, Floats], batch: Batch, check: Check
) -> tuple[Floats, Floats, Floats, Floats]:
    """Left, right, allowance and larger side, each with a row for every point and a column for every entry."""
    left, right = _in_rows(*(members[place] for place in link.pair))
    size = np.maximum(np.abs(left), np.abs(right))
    if size.shape[1] > 1:
        size = np.broadcast_to(size.max(axis=1, keepdims=True), size.shape)
    allowed = np.maximum(check.tolerance * size, check.absolute)
    if batch.u:
        allowed = allowed + STANDARD_ERRORS * _standard_error(link, batch)
    return left, right, allowed, size


def _in_rows(left: Floats, right: Floats) -> tuple[Floats, Floats]:
    left, right = left.reshape(len(left), -1), right.reshape(len(right), -1)
    if left.shape != right.shape:
        left, right = np.broadcast_arrays(left, right)
    return left, right


def _standard_error(link: Link, batch: Batch) -> Floats:
    """The standard error of left minus right, to first order in independent estimates."""
    difference = batch.without_derivatives(link.difference)
    variance: Any = 0.0
    for name, u in batch.u.items():
        slope = derivative(difference, {name: Name(_DIRECTION)})
        if slope is None:
            continue
        ranks = {**batch.formula.ranks, _DIRECTION: u.ndim - 1}
        for entry in np.ndindex(u.shape[1:]):
            direction = np.zeros(u.shape[1:])
            direction[entry] = 1
            along = batch.at_every_point(batch.ranked(slope, {**batch.values, _DIRECTION: direction}, ranks))
            own_u = u[(..., *entry)][:, None]
            variance = variance + np.where(own_u > 0, along.reshape(batch.size, -1) * own_u, 0) ** 2
    return np.asarray(np.sqrt(variance))


def _worst_entries(
    compares: Literal["values", "bound"],
    left: Floats,
    right: Floats,
    error: Floats,
    allowed: Floats,
    size: Floats,
) -> Comparison:
    """For each point, the entry that is furthest beyond its allowance. NaN and infinity never pass."""
    error = np.where(np.isfinite(size) & np.isfinite(allowed), error, np.nan)
    if error.shape[1] == 1:
        return Comparison(compares, left[:, 0], right[:, 0], error[:, 0], allowed[:, 0], size[:, 0])
    worst = (np.arange(len(error)), np.argmax(error - allowed, axis=1))
    return Comparison(compares, left[worst], right[worst], error[worst], allowed[worst], size[worst])


def _rate(bound: Comparison, stated: float) -> Comparison:
    """How often the bound holds, against the stated rate. Points on the boundary count whichever way agrees."""
    draws = len(bound.error)
    surely, perhaps = (
        np.count_nonzero(bound.error < -bound.allowed),
        np.count_nonzero(bound.error <= bound.allowed),
    )
    observed = math.nan if np.isnan(bound.error).any() else min(max(stated, surely / draws), perhaps / draws)
    allowed = STANDARD_ERRORS * math.sqrt(stated * (1 - stated) / draws)
    numbers = (observed, stated, abs(observed - stated), allowed, max(observed, stated))
    return Comparison("rate", *(np.array([number], dtype=np.float64) for number in numbers))
