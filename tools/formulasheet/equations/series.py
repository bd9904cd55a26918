"""Sums and products of terms, with their own limits at each point of a flat batch."""

from collections.abc import Callable
from typing import Any, Literal, TypeAlias

import numpy as np

from formulasheet import limits
from formulasheet.equations.numerics import Estimated, Ranked, entry_axes, raised, snapped
from formulasheet.quantities.arrays import Floats

#: The terms at some indices, for some of the points, in a sum of so many terms.
Terms: TypeAlias = Callable[[Any, Any, int], Ranked]

_AT_ONCE = 100_000  # Terms worked out in one array.
_FIRST_STRIDE, _LAST_TERM = 32, 2**17
_NEGLIGIBLE = 1e-17
_SETTLED = 1e-11
_ROUNDING = 4 * np.finfo(float).eps


def accumulated(
    operator: Literal["+", "*", "@"], terms: Terms, low: Floats, high: Floats, terms_around: int
) -> Estimated:
    """The sum or the product at each point. With the upper limit below the lower, a sum is 0 and a product 1."""
    low, high = snapped(low), snapped(high)
    sample = terms(np.full((1, len(low[:1])), np.nan), np.arange(len(low[:1])), 1)  # For its shape and type.
    entries = sample.value.shape[2:]
    neutral = np.eye(entries[0]) if operator == "@" else np.full(entries, float(operator == "*"))
    value = np.repeat(neutral[None].astype(sample.value.dtype), len(low), axis=0)
    error = np.zeros(value.shape)

    is_whole = (low == np.rint(low)) & (high == np.rint(high))
    is_endless = is_whole & (high - low == np.inf) & (operator == "+")
    is_short = is_whole & ((high - low + 1) * terms_around <= limits.TERMS)
    value[~is_short] = np.nan
    if (which := np.flatnonzero(is_short & (high >= low))).size:
        value[which] = _finite(operator, terms, low[which], high[which], which, value[which])
    if (which := np.flatnonzero(is_endless)).size:
        value[which], error[which] = _both_ways(terms, low[which], high[which], which)

    failure = ""
    if (~is_whole & ~np.isnan(low + high)).any():
        failure = "has a limit that is no whole number"
    elif (is_whole & ~is_short & ~is_endless).any():
        failure = f"has more than {limits.TERMS:,} terms"
    elif np.isnan(value[is_endless]).any():
        failure = f"does not settle within {_LAST_TERM:,} terms; it may diverge"
    return Estimated(value, error, failure)


def _finite(operator: str, terms: Terms, low: Floats, high: Floats, which: Any, neutral: Any) -> Any:
    count, total = int(np.max(high - low)) + 1, neutral
    stride = max(1, _AT_ONCE // neutral.size)
    for start in range(0, count, stride):
        index = low + np.arange(start, min(count, start + stride))[:, None]
        found, rank = terms(np.minimum(index, high), which, count)
        found = np.where(raised(Ranked(index <= high, 0), rank), found, neutral)
        if operator == "@":
            for factor in found:
                total = total @ factor
        else:
            total = total + found.sum(axis=0) if operator == "+" else total * found.prod(axis=0)
    return total


def _both_ways(terms: Terms, low: Floats, high: Floats, which: Any) -> tuple[Any, Any]:
    """A sum with one infinite limit or two. The part towards −∞ is summed downwards."""
    start = np.where(np.isfinite(low), low, np.where(np.isfinite(high), high + 1, 0))
    value, error = None, None
    for first, direction, goes in ((start, 1, np.isinf(high)), (start - 1, -1, np.isinf(low))):
        if goes.any():
            part, part_error = _endless(terms, first[goes], direction, which[goes])
            if value is None or error is None:
                value = np.zeros((len(which), *part.shape[1:]), part.dtype)
                error = np.zeros(value.shape)
            value[goes] += part
            error[goes] += part_error
    return value, error


def _without_overflow(terms: Any, size: Floats, rank: int) -> tuple[Any, Any]:
    """The terms with 0 for those that overflow after they have become negligible, and the points where they do.

    A term such as xᵏ/k! turns into ∞/∞ long after it has ceased to count.
    """
    sizes = np.abs(terms).max(axis=entry_axes(rank))
    is_lost = np.logical_or.accumulate(~np.isfinite(sizes), axis=0)
    last_few = np.maximum((~is_lost).sum(axis=0) - np.arange(1, 5)[:, None], 0)
    has_ceased = is_lost[-1] & (np.take_along_axis(sizes, last_few, axis=0).max(axis=0) < _NEGLIGIBLE * size)
    return np.where(raised(Ranked(is_lost & has_ceased, 0), rank), 0, terms), has_ceased


def _endless(terms: Terms, first: Floats, direction: int, which: Any) -> tuple[Any, Any]:
    """Add terms until they no longer count, or until the partial sums can be extrapolated.

    Where terms fall as a whole power of 1/k, the sum of the first N is a series in 1/N, whose limit Richardson's
    method finds from the sums at N = 32, 64, 128 and so on.
    """
    sample, rank = terms(first[None], which, 1)
    total, size = np.zeros(sample.shape[1:], sample.dtype), np.zeros(sample.shape[1:])
    value, error = np.full_like(total, np.nan), np.zeros(total.shape)
    is_open, last_term = np.ones(len(which), dtype=bool), np.zeros(len(which))
    done, estimates = 0, list[Any]()

    def close(where: Any, estimate: Any, off: Any) -> None:
        closing = is_open & where
        value[closing], error[closing] = estimate[closing], (off + _ROUNDING * size)[closing]
        is_open[closing] = False

    def largest(array: Any) -> Any:
        return np.abs(array).max(axis=entry_axes(rank))

    while done < _LAST_TERM and is_open.any():
        stride = max(_FIRST_STRIDE, 2 ** (done.bit_length() - 1) // 4 if done else 0)
        index = first[is_open] + direction * np.arange(done, done + stride)[:, None]
        found = terms(index, which[is_open], done + stride).value
        found, has_ceased = _without_overflow(found, largest(size[is_open]), rank)
        is_spent = np.zeros(len(which), dtype=bool)
        is_spent[is_open] = has_ceased
        added = np.zeros(size.shape)
        added[is_open] = np.abs(found).sum(axis=0)
        total[is_open] += found.sum(axis=0)
        size, done = size + added, done + stride
        is_open &= np.isfinite(largest(size))
        close(is_spent, total, 0)
        # Terms that are all 0 so far may yet rise, as those of a Poisson distribution with a large mean do.
        close(
            (largest(added) <= _NEGLIGIBLE * largest(size)) & ((largest(size) > 0) | (done >= 4096)),
            total,
            added,
        )
        if done.bit_count() == 1:
            earlier, estimates = estimates, [total.copy()]
            for order, before in enumerate(earlier[:8], 1):
                estimates.append(estimates[-1] + (estimates[-1] - before) / (2**order - 1))
            mean_term = largest(added) / stride
            if len(earlier) > 2:
                off = np.abs(estimates[-1] - earlier[-1])
                # 1 − 1 + 1 − … has steady partial sums too, but its terms do not fall.
                close(
                    (largest(off) <= _SETTLED * largest(size)) & (mean_term < 0.75 * last_term),
                    estimates[-1],
                    off,
                )
            last_term = mean_term
    return value, error
