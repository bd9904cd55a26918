"""Fast quantile functions for the distributions that have none in closed form.

SciPy's exact ones cost more than all the rest of a Monte Carlo run. Here the middle 98 % comes from a table
of straight lines, within 1e-5 of the exact normal quantile, and only the tails are computed exactly. Each
line passes through its cell's two Gauss-Legendre points, so its error averages to zero over the cell and
moves the variance by less than 1e-10.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import lru_cache, partial

import numpy as np

from formulasheet.quantities.arrays import Floats

_CELLS = 2**13
_EXACT_CELLS = 2**6  # At each end.


def student_quantile(probability: Floats, dof: float) -> Floats:
    """Quantiles of Student's t, which for infinite `dof` is the standard normal, strictly between 0 and 1."""
    intercepts, slopes = _table(dof)
    cells = (probability * _CELLS).astype(np.intp)
    values: Floats = slopes.take(cells)
    values *= probability
    values += intercepts.take(cells)
    tails = np.flatnonzero(np.isnan(values))
    values[tails] = exact_quantile(dof)(probability[tails])
    return values


def exact_quantile(dof: float) -> Callable[[Floats], Floats]:
    """SciPy's quantile function of Student's t, or of the standard normal."""
    from scipy import special

    quantile: Callable[[Floats], Floats] = special.ndtri if math.isinf(dof) else partial(special.stdtrit, dof)
    return quantile


@lru_cache(maxsize=32)
def _table(dof: float) -> tuple[Floats, Floats]:
    quantile = exact_quantile(dof)
    middles = (np.arange(_CELLS) + 0.5) / _CELLS
    reach = 0.5 / math.sqrt(3) / _CELLS
    below = quantile(middles - reach)
    above = -below[::-1]
    slopes = (above - below) / (2 * reach)
    slopes[:_EXACT_CELLS] = slopes[-_EXACT_CELLS:] = np.nan
    return (above + below) / 2 - slopes * middles, slopes
