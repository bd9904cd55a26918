"""Least squares with uncertainties that stay honest when data are few or their errors are correlated.

Every `u` here is widened by Student's factor, so that ±1.96 u is a 95 % interval whatever the number of
degrees of freedom.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import special

from formulasheet.quantities.arrays import Floats

COVERAGE_FACTOR = 1.959963984540054
_ENOUGH_TO_DOUBT_WEIGHTS = 20  # degrees of freedom; from here on, u does not rely on the weights


@dataclass(frozen=True)
class Measured:
    """A number and its standard uncertainty."""

    value: float
    u: float

    def exceeds(self, times_u: float) -> bool:
        """Whether it is farther from zero than this many standard uncertainties."""
        return abs(self.value) > times_u * self.u

    def times(self, factor: float) -> Measured:
        return Measured(self.value * factor, self.u * abs(factor))


def fit_linear(columns: list[Floats], observed: Floats, precision: Floats) -> list[Measured]:
    """The factor of each column, by least squares.

    `precision` weights each observation: it is proportional to one over its error.
    """
    design = np.column_stack(columns) * precision[:, None]
    norms = np.maximum(np.linalg.norm(design, axis=0), 1e-300)
    solver = np.linalg.pinv(design / norms, rcond=1e-13) / norms[:, None]
    values = solver @ (observed * precision)
    residuals = observed * precision - design @ values
    freedom = max(len(observed) - len(columns), 1)
    scatter = np.sqrt(residuals @ residuals / freedom) * _student(freedom) * wander(residuals)
    errors = scatter * np.linalg.norm(solver, axis=1)
    if freedom >= _ENOUGH_TO_DOUBT_WEIGHTS:  # Each observation is then a block of its own.
        errors = block_uncertainties(design, residuals, np.arange(len(observed))) * wander(residuals)
    return [Measured(float(value), float(u)) for value, u in zip(values, errors, strict=True)]


def block_uncertainties(jacobian: Floats, residuals: Floats, starts: NDArray[np.intp]) -> Floats:
    """Each parameter's u, if errors may be correlated in any way within blocks that begin at `starts`.

    Each block's residuals pull a parameter by some amount, and u is the root sum of squares of those pulls.
    With few blocks, that is too small: the fit absorbs a share of each block's error, its leverage. So the
    residuals are scaled back by 1 / √(1 - leverage), and Student's factor is applied (Bell and McCaffrey).
    """
    norms = np.maximum(np.linalg.norm(jacobian, axis=0), 1e-12)
    # The columns of `left` are orthonormal, so each block's leverage is a small square matrix.
    left, singular, right = np.linalg.svd(jacobian / norms, full_matrices=False)
    to_parameters = right.T / np.maximum(singular, 1e-12) / norms[:, None]
    leverage = np.stack([np.add.reduceat(left * column[:, None], starts) for column in left.T], axis=1)
    scores = np.add.reduceat(left * residuals[:, None], starts)
    shares, axes = np.linalg.eigh(leverage)
    restore = (axes / np.sqrt(np.maximum(1 - shares, 1e-3))[:, None, :]) @ axes.transpose(0, 2, 1)
    result = []
    for row in to_parameters:
        weights = restore @ row
        pulled = np.einsum("bij,bj->bi", leverage, weights)
        # The mean of the estimated variance is own - shared, and `squares` is half of its own variance.
        own, shared = np.sum(weights * pulled, axis=1), np.sum(pulled**2, axis=1)
        squares = np.sum(own**2 - 2 * own * shared) + np.sum((pulled.T @ pulled) ** 2)
        freedom = max(np.sum(own - shared) ** 2 / max(squares, 1e-300), 1)  # Satterthwaite's approximation
        result.append(np.linalg.norm(np.sum(weights * scores, axis=1)) * _student(freedom))
    return np.array(result)


def wander(residuals: Floats) -> float:
    """By how much a drift that neighbours share widens an uncertainty; 1 unless the drift is significant."""
    power = float(residuals @ residuals)
    if len(residuals) < 8 or power == 0:
        return 1.0
    # Lobes on the same side are compared, since what alternates between the sides says nothing of drift.
    shared = float(residuals[2:] @ residuals[:-2]) / power
    if shared < 2.5 / np.sqrt(len(residuals)):
        return 1.0
    return float(np.sqrt(min(2 * (1 + shared) / max(1 - shared, 1e-9), len(residuals) / 2)))


def _student(freedom: float) -> float:
    return float(special.stdtrit(freedom, 0.975)) / COVERAGE_FACTOR
