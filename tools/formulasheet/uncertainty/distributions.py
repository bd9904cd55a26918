"""What is known about a number: an estimate, or one of the distributions of JCGM 101, section 6.4."""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from functools import lru_cache
from numbers import Real
from statistics import NormalDist
from typing import ClassVar, Self

import numpy as np

from formulasheet.errors import SheetError
from formulasheet.quantities.arrays import Floats, as_floats
from formulasheet.quantities.formatting import PLAIN

_CELLS = 2**13  # For speed, a quantile function is tabulated as a straight line in each of this many cells.
_EXACT_CELLS = 2**6  # So many cells at each end curve too much for a line, and use the exact function.


@dataclass(frozen=True)
class Distribution(ABC):
    """A best estimate `value`, its standard uncertainty `u`, and the degrees of freedom `dof` of that `u`."""

    value: float
    u: float
    dof: float = field(default=math.inf, kw_only=True)

    name: ClassVar[str]

    def __post_init__(self) -> None:
        for part in ("value", "u", "dof"):
            object.__setattr__(self, part, _number(getattr(self, part), f"a {self.name} input's {part}"))
        if not math.isfinite(self.value):
            raise SheetError(f"a {self.name} input has the value {self.value}", "Give a finite number")
        if not 0 <= self.u < math.inf:
            remedy = "An uncertainty is finite, and zero or more"
            raise SheetError(f"a {self.name} input has the uncertainty {PLAIN.value(self.u)}", remedy)
        if not self.dof >= 1:
            remedy = "Give 1 or more"
            raise SheetError(f"a {self.name} input has {PLAIN.value(self.dof)} degrees of freedom", remedy)

    @abstractmethod
    def standard_quantile(self, probability: Floats) -> Floats:
        """A new array of the quantiles of this shape, for a value of 0 and a `u` of 1."""


@dataclass(frozen=True)
class Normal(Distribution):
    """A Gaussian with standard deviation `u`."""

    name = "normal"

    def standard_quantile(self, probability: Floats) -> Floats:
        return student_quantile(probability, math.inf)


@dataclass(frozen=True)
class Student(Distribution):
    """Student's t, scaled by `u`: the mean of `dof + 1` readings, with `u` = s/√n.

    First-order propagation takes `u` as it is (GUM 4.2.3). Draws spread wider, by √(dof/(dof − 2))
    (JCGM 101, 6.4.9).
    """

    dof: float = field()  # Required and positional here, unlike in the base class.

    name = "student"

    def standard_quantile(self, probability: Floats) -> Floats:
        return student_quantile(probability, self.dof)


@dataclass(frozen=True)
class Bounded(Distribution):
    """A distribution between two limits, which are often better known than its `u`."""

    half_width_per_u: ClassVar[float]

    @classmethod
    def within(cls, value: float, half_width: float, *, dof: float = math.inf) -> Self:
        """The distribution that reaches from `value - half_width` to `value + half_width`."""
        half_width = _number(half_width, f"a {cls.name} input's half-width")
        if not 0 <= half_width < math.inf:
            remedy = "A half-width is finite, and zero or more"
            raise SheetError(f"a {cls.name} input has the half-width {PLAIN.value(half_width)}", remedy)
        return cls(value, half_width / cls.half_width_per_u, dof=dof)


@dataclass(frozen=True)
class Rectangular(Bounded):
    """Equally likely anywhere between two limits, as a rounded reading is."""

    name = "rectangular"
    half_width_per_u = math.sqrt(3)

    def standard_quantile(self, probability: Floats) -> Floats:
        return (probability - 0.5) * (2 * self.half_width_per_u)


@dataclass(frozen=True)
class Triangular(Bounded):
    """Most likely in the middle, as the difference of two rounded readings is."""

    name = "triangular"
    half_width_per_u = math.sqrt(6)

    def standard_quantile(self, probability: Floats) -> Floats:
        side = 2 * probability - 1
        share: Floats = np.copysign(1 - np.sqrt(1 - np.abs(side)), side)
        return share * self.half_width_per_u


@dataclass(frozen=True)
class Arcsine(Bounded):
    """Most likely near the limits, as a sinusoid at an unknown phase is."""

    name = "arcsine"
    half_width_per_u = math.sqrt(2)

    def standard_quantile(self, probability: Floats) -> Floats:
        return np.cos(np.pi * probability) * -self.half_width_per_u


_SHAPES: list[type[Distribution]] = [Normal, Rectangular, Triangular, Arcsine, Student]
SHAPES = {shape.name: shape for shape in _SHAPES}


def _number(given: object, what: str) -> float:
    if isinstance(given, np.ndarray) and given.ndim == 0:
        given = given.item()
    if isinstance(given, bool) or not isinstance(given, Real):
        remedy = "Give one plain number"
        if isinstance(given, list | tuple | np.ndarray):
            remedy += "; for an array, use Estimate(values, u) or a list of distributions"
        raise SheetError(f"{what} is {given!r}", remedy)
    return float(given)


@dataclass(frozen=True)
class Estimate:
    """A value with its standard uncertainty `u`. Both are floats, or both are arrays of one shape."""

    value: float | Floats
    u: float | Floats

    def __post_init__(self) -> None:
        value, u = _real(self.value, "value"), _real(self.u, "u")
        unusable = ~(np.isfinite(u) & (u >= 0))
        if unusable.any():
            remedy = "An uncertainty is finite, and zero or more"
            raise SheetError(f"an Estimate has u = {PLAIN.value(u[unusable].flat[0])}", remedy)
        try:
            u = np.broadcast_to(u, value.shape).copy()
        except ValueError:
            cause = f"an Estimate has a value of shape {value.shape} and a u of shape {u.shape}"
            raise SheetError(cause, "Give one u, or one for each value") from None
        object.__setattr__(self, "value", value if value.ndim else float(value))
        object.__setattr__(self, "u", u if u.ndim else float(u))


def _real(given: object, name: str) -> Floats:
    array = as_floats(given)
    if array is None:
        raise SheetError(f"an Estimate has {name} = {given!r}", "Give a real number, or an array of them")
    return array


def student_quantile(probability: Floats, dof: float) -> Floats:
    """Quantiles of Student's t, which for infinite `dof` is the standard normal, strictly between 0 and 1."""
    intercepts, slopes = _table(dof)
    cells = (probability * _CELLS).astype(np.intp)
    values: Floats = slopes.take(cells)
    values *= probability
    values += intercepts.take(cells)
    tails = np.flatnonzero(np.isnan(values))
    values[tails] = _exact_quantile(probability[tails], dof)
    return values


def _exact_quantile(probability: Floats, dof: float) -> Floats:
    if math.isinf(dof):  # Importing SciPy would take longer than most calculations.
        return np.fromiter(map(NormalDist().inv_cdf, probability.tolist()), float, len(probability))
    from scipy import special

    return np.asarray(special.stdtrit(dof, probability))


@lru_cache(maxsize=32)
def _table(dof: float) -> tuple[Floats, Floats]:
    """The intercept and slope of each cell's line. They are NaN in the cells at the ends, which have none."""
    middles = (np.arange(_CELLS) + 0.5) / _CELLS
    reach = 0.5 / math.sqrt(3) / _CELLS  # A line through the two Gauss points keeps the cell's mean.
    below = _exact_quantile(middles - reach, dof)
    above = -below[::-1]  # The distribution is symmetric.
    slopes = (above - below) / (2 * reach)
    slopes[:_EXACT_CELLS] = slopes[-_EXACT_CELLS:] = np.nan
    return (above + below) / 2 - slopes * middles, slopes
