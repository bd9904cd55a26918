"""The places at which to cut an integral's range, and where to end it, for each point of a flat batch."""

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np

from formulasheet.equations.numerics import Ranked, entry_axes
from formulasheet.quantities.arrays import Floats

#: A part of an integrand at some values of its variable, for some of the points.
Integrand: TypeAlias = Callable[[Any, Any], Ranked]

_HUGE = 1e100
_HALVINGS = 56
_SHARES, _DISTANCES = 2.0 ** np.arange(-60, 0.1, 0.5)[:, None], 2.0 ** np.arange(-130, 131, 0.5)[:, None]


def zero_of(part: Integrand, low: Floats, high: Floats, may_search: bool) -> Floats:
    """Where a real scalar is zero, if it is linear in the variable or has opposite signs at the limits; else NaN."""
    every = np.arange(len(low))
    start = np.where(np.isfinite(low), low, np.where(np.isfinite(high), high, 0))
    step = np.where(np.isfinite(high - low), high - low, np.maximum(np.abs(start), 1))
    value, rank = part(start + step * np.array([[0], [0.5], [1]]), every)
    if rank or np.iscomplexobj(value):
        return np.full(len(low), np.nan)
    first, middle, last = value
    is_linear = np.isfinite(value).all(axis=0) & (
        np.abs(first - 2 * middle + last) <= 1e-9 * np.abs(value).max(axis=0)
    )
    zero = start - first * step / (last - first)
    again = part(zero[None], every).value[0]  # A second step mends the rounding of the first.
    found = np.where(is_linear, zero - again * step / (last - first), np.nan)
    if may_search and not is_linear.all():
        ends = np.clip([low, high], -_HUGE, _HUGE)
        signs = np.sign(part(ends, every).value)
        if (which := np.flatnonzero(~is_linear & (signs[0] * signs[1] < 0))).size:
            found[which] = _bisected(part, ends[:, which], signs[0, which], which)
    return found


def _bisected(part: Integrand, ends: Floats, first_sign: Floats, which: Any) -> Any:
    """The zero between each pair of ends, by bisection. It halves the logarithm, so it finds a zero of any size."""
    near, far = np.arcsinh(ends * _HUGE)
    for _ in range(_HALVINGS):
        middle = (near + far) / 2
        is_before = np.sign(part(np.sinh(middle)[None] / _HUGE, which).value[0]) == first_sign
        near, far = np.where(is_before, middle, near), np.where(is_before, far, middle)
    return np.sinh(near) / _HUGE


def before_overflow(integrand: Integrand, low: Floats, high: Floats, which: Any) -> Floats:
    """An upper limit beyond which the integrand has died away and then turns into ∞/∞ or ∞ · 0; or NaN."""
    limit = np.full(len(low), np.nan)
    for chosen, offsets in (
        (np.isfinite(high), _SHARES * (high - low)),
        (high == np.inf, _DISTANCES + 0 * low),
    ):
        if (own := np.flatnonzero(chosen & np.isfinite(low) & (high > low))).size:
            offsets = offsets[:, own]
            value, rank = integrand(low[own] + offsets, which[own])
            weight = np.abs(value).max(axis=entry_axes(rank)) * offsets
            is_alive = weight > 1e-20 * np.fmax.reduce(weight, axis=0)
            # The second place after the last that counts must still have a value. One alone may be an edge's 0.
            place = np.minimum(len(weight) - np.argmax(is_alive[::-1], axis=0) + 1, len(weight) - 1)
            column = np.arange(len(own))
            is_dead = is_alive.any(axis=0) & ~is_alive[place, column] & np.isfinite(weight[place, column])
            limit[own] = np.where(is_dead & np.isnan(weight[-1]), low[own] + offsets[place, column], np.nan)
    return limit
