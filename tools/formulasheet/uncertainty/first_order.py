"""The law of propagation of uncertainty (GUM 5, G.4), and whether it can be trusted (JCGM 101, section 8)."""

from collections.abc import Mapping, Sequence
from statistics import NormalDist

import numpy as np
from numpy.typing import NDArray

from formulasheet.quantities.arrays import Floats, Value
from formulasheet.uncertainty.correlations import Correlations, group_inputs
from formulasheet.uncertainty.monte_carlo import MonteCarlo


def combine(
    contributions: Mapping[str, Floats], dofs: Mapping[str, Value], correlations: Correlations | None = None
) -> tuple[Floats, Floats]:
    """An output's standard uncertainty and its degrees of freedom, at each point of a batch.

    A contribution is an input's `u` times the output's derivative by that input.

    The Welch-Satterthwaite formula weighs each input's part of the variance. With correlations, that part is its
    contribution times its covariance with the output. Correlated inputs of equal degrees of freedom count as one
    term, which is exact for readings taken together.
    """
    terms = dict(zip(contributions, np.broadcast_arrays(*contributions.values()), strict=True))
    largest = np.max(np.abs(list(terms.values())), axis=0, initial=0)
    scale = np.where(largest > 0, largest, 1)  # Fourth powers could otherwise leave the range of a float.
    variance, weighted, fewest = np.zeros_like(scale), np.zeros_like(scale), np.asarray(np.inf)
    with np.errstate(all="ignore"):
        for group in group_inputs(list(terms), correlations):
            scaled = np.array([terms[name] / scale for name in group.names])
            parts = np.einsum("i...,ij,j...->i...", scaled, group.matrix, scaled)
            variance += parts.sum(axis=0).clip(min=0)
            for dof, part in _by_dof(parts, [dofs[name] for name in group.names]):
                weighted += part**2 / dof
                fewest = np.minimum(fewest, dof)
        # Where correlated parts cancel, the formula could give fewer than any input has.
        effective = np.where(
            (weighted > 0) & (variance > 0), np.maximum(variance**2 / weighted, fewest), np.inf
        )
        return scale * np.sqrt(variance), effective


def _by_dof(parts: Floats, dofs: Sequence[Value]) -> list[tuple[Value, Floats]]:
    """Each number of degrees of freedom, and the sum of the parts that have it."""
    if len(dofs) == 1:  # Only these can differ from point to point.
        return [(dofs[0], parts[0])]
    each = np.array(dofs)
    return [(dof, parts[each == dof].sum(axis=0)) for dof in np.unique(each)]


def coverage_factor(coverage: float, dof: float | Floats) -> Floats:
    """How many standard uncertainties cover this probability. `dof` is rounded down, as in GUM G.6.4."""
    if np.isinf(dof).all():
        return np.full(np.shape(dof), NormalDist().inv_cdf((1 + coverage) / 2))
    from scipy import special

    whole = np.floor(np.multiply(dof, 1 + 1e-12))  # A 4 that was computed as 3.999... stays 4.
    return np.asarray(special.stdtrit(whole, (1 + coverage) / 2))


# JCGM 101 lets the ends differ by half the second digit of u: 0.5 % to 5 % of u. A fixed 5 % suits every unit.
_SHARE_OF_U = 0.05
_STANDARD_ERRORS = 4  # Sampling noise alone must not raise the warning.
_ROUNDING = 1e-14


def methods_agree(value: Value, u: Value, dof: Value, sampled: MonteCarlo, size: Value) -> NDArray[np.bool_]:
    """For each entry, whether the ends of the first-order interval match those of Monte Carlo's symmetric one.

    `size` is that of the terms from which the value was made. Where they cancel, their rounding is all that is left.
    """
    reach = coverage_factor(sampled.coverage, dof) * u
    tolerance = _SHARE_OF_U * u + _STANDARD_ERRORS * sampled.interval_error + _ROUNDING * size
    low, high = sampled.symmetric
    return np.asarray(np.maximum(abs(value - reach - low), abs(value + reach - high)) <= tolerance)
