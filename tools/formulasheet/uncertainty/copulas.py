"""Correlated draws, with values of 0 and uncertainties of 1, from points of the unit cube."""

import itertools
import math
from collections.abc import Callable, Sequence
from functools import lru_cache

import numpy as np

from formulasheet.quantities.arrays import Floats
from formulasheet.quantities.formatting import PLAIN, first_few
from formulasheet.uncertainty.correlations import CorrelatedGroup
from formulasheet.uncertainty.distributions import Distribution, Normal, Student, student_quantile

#: With fewer degrees of freedom, a Student input has no variance, or one that rare draws decide. A correlation is
#: then that of the normal errors behind it, as in a multivariate t.
_HEAVY_TAILS = 3
_MISSED = 1e-5  # A correlation that is off by less has been met.
_EDGE = 2.0**-31  # No probability is nearer to 0 or 1.
_TERMS = 16
_NAMED = 6


def _factor(matrix: Floats) -> Floats:
    """It gives independent normals these correlations, or near ones if no normals can have them."""
    spreads, axes = _principal_axes(matrix)  # Cholesky would fail at a correlation of ±1.
    # Reversed, so that Sobol's first coordinates, which are the most even, drive the largest variances.
    factor = (axes * spreads)[:, ::-1]
    return np.asarray(factor / np.linalg.norm(factor, axis=1, keepdims=True))


def _normals(factor: Floats, cube: Floats) -> Floats:
    return np.asarray(factor @ student_quantile(cube.ravel(), math.inf).reshape(cube.shape))


def multivariate_t(matrix: Floats, dof: float) -> Callable[[Floats], Floats]:
    """Means of readings taken together. Their spreads come from one sample, so they share a chi-square."""
    from scipy import special

    factor = _factor(matrix)
    return lambda cube: _normals(factor, cube[1:]) * np.sqrt(dof / special.chdtri(dof, cube[0]))


class GaussianCopula:
    """Correlated normal draws, each bent into the shape of its input.

    The normals' correlations are chosen to give the stated ones once they are bent. Not all can be reached so: two
    different shapes never have ±1, nor three rectangles -0.5. The draws are then mixed as little as will meet the
    correlations, so that the u of a linear result is right, at some cost to the shapes. `doubt` says so.
    """

    def __init__(self, group: CorrelatedGroup, inputs: Sequence[Distribution]) -> None:
        self._inputs = inputs
        series = {
            (row, column): _bent_correlation(inputs[row], inputs[column])
            for row, column in itertools.combinations(range(len(inputs)), 2)
            if not (isinstance(inputs[row], Normal) and isinstance(inputs[column], Normal))
        }
        needed, grid = group.matrix.copy(), np.linspace(-1, 1, 2001)
        for pair, bent in series.items():
            needed[pair] = needed[pair[::-1]] = np.interp(group.matrix[pair], bent(grid), grid)
        self._factor = _factor(needed)
        reached = self._factor @ self._factor.T
        for pair, bent in series.items():
            reached[pair] = reached[pair[::-1]] = bent(reached[pair])
        self._mixing: Floats | None = None
        self.doubt = ""
        if (miss := float(np.abs(reached - group.matrix).max())) <= _MISSED:
            return
        names = first_few(list(group.names), _NAMED)
        self.doubt = f"{names} cannot be drawn with both their shapes and their correlations"
        if any(isinstance(each, Student) for each in inputs):  # Mixing would spread its tails to the others.
            self.doubt += f": a correlation is off by {PLAIN.value(miss, 1)}, so prefer first order"
        else:
            self.doubt += ": the draws keep each u and each correlation, and may pass an input's limits"
            self._mixing = _least_mixing(reached, group.matrix)

    def __call__(self, cube: Floats) -> Floats:
        from scipy import special

        rows = _normals(self._factor, cube)
        for row, each in zip(rows, self._inputs, strict=True):
            if not isinstance(each, Normal):
                row[:] = each.standard_quantile(special.ndtr(row).clip(_EDGE, 1 - _EDGE))
        return rows if self._mixing is None else self._mixing @ rows


def _least_mixing(reached: Floats, wanted: Floats) -> Floats:
    """The linear map from one correlation matrix to another that moves the draws least (optimal transport)."""
    root = _matrix_root(wanted)
    return np.asarray(root @ np.linalg.pinv(_matrix_root(root @ reached @ root), hermitian=True) @ root)


def _matrix_root(matrix: Floats) -> Floats:
    spreads, axes = _principal_axes(matrix)
    return np.asarray(axes * spreads @ axes.T)


def _principal_axes(matrix: Floats) -> tuple[Floats, Floats]:
    """The standard deviation along each, and the axes as columns."""
    variances, axes = np.linalg.eigh(matrix)
    is_real = variances > 1e-14 * len(matrix)  # The root of a rounding would be far larger than a rounding.
    return np.sqrt(np.where(is_real, variances, 0)), axes


def _bent_correlation(first: Distribution, second: Distribution) -> np.polynomial.Polynomial:
    """The correlation of two normals that were bent into these shapes, as a series in their own (Mehler's formula)."""
    return np.polynomial.Polynomial(_hermite(type(first), first.dof) * _hermite(type(second), second.dof))


@lru_cache(maxsize=64)
def _hermite(shape: type[Distribution], dof: float) -> Floats:
    from scipy import special

    if shape is Normal or (shape is Student and dof < _HEAVY_TAILS):
        return np.asarray(np.eye(_TERMS + 1)[1])
    nodes, weights = special.roots_hermitenorm(4 * _TERMS)
    values = shape(0, 1, dof=dof).standard_quantile(special.ndtr(nodes).clip(_EDGE, 1 - _EDGE))
    basis = np.polynomial.hermite_e.hermevander(nodes, _TERMS) / np.sqrt(special.factorial(range(_TERMS + 1)))
    coefficients: Floats = (weights * values) @ basis
    return coefficients / np.linalg.norm(coefficients)
