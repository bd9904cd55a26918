"""Sampled evidence judged over all its points at once, where a bias shows that is too small for any one of them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from formulasheet.judge.comparison import STANDARD_ERRORS, standard_error
from formulasheet.judge.links import JudgedLink
from formulasheet.quantities.arrays import Floats

# Gaps of independent points scatter by one standard error. If they scatter far less, the points share their draws.
_LEAST_VARIANCE = 0.1


@dataclass(frozen=True)
class Bias:
    """A bias in sampled evidence: over `points`, the sides of `link` differ by so many standard errors."""

    link: JudgedLink
    points: int
    standard_errors: float


def pooled_bias(judged: Sequence[JudgedLink]) -> Bias | None:
    """The largest bias that exceeds the allowance, if there is one."""
    alike: dict[Any, list[JudgedLink]] = {}
    for link in judged:
        if link.batch.u and link.comparison.compares == "values":
            alike.setdefault((link.number, link.equation, link.pairs, link.gaps[0].shape[1]), []).append(link)
    with np.errstate(all="ignore"):
        found = [bias for links in alike.values() for bias in _biases(links)]
    return max(found, key=lambda bias: bias.standard_errors, default=None)


def _biases(links: Sequence[JudgedLink]) -> Iterator[Bias]:
    """The biases that exceed the allowance. Each entry is pooled by itself, for an offset and for a wrong factor."""
    gaps, sides, allowances = (
        np.concatenate(parts) for parts in zip(*map(_in_standard_errors, links), strict=True)
    )
    for gap, side, allowed in zip(gaps.T, sides.T, allowances.T, strict=True):
        usable = np.isfinite(gap) & np.isfinite(side) & np.isfinite(allowed)
        if usable.sum() < 2 or (usable.sum() > 4 and np.var(gap[usable], ddof=1) < _LEAST_VARIANCE):
            continue
        for weights in (np.ones(usable.sum()), side[usable]):
            unit = weights / np.linalg.norm(weights)
            bias = abs(float(unit @ gap[usable]))
            if bias > STANDARD_ERRORS + np.abs(unit) @ allowed[usable]:
                yield Bias(links[0], int(usable.sum()), bias)


def _in_standard_errors(link: JudgedLink) -> tuple[Floats, Floats, Floats]:
    """The gap, the mean of the sides, and the allowance that is not for sampling, for each point and entry."""
    (pair,), (gap,) = link.pairs, link.gaps
    error = np.broadcast_to(standard_error(link.equation.link(*pair), link.batch), gap.shape)
    middle = link.values[pair[0]].reshape(link.batch.size, -1) - gap / 2
    stated = np.maximum(link.check.tolerance * link.comparison.size, link.check.absolute)
    return gap / error, middle / error, np.maximum(stated, link.rounding)[:, None] / error
