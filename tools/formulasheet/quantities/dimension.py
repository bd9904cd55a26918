"""Dimensions, as powers of the seven SI base units."""

from __future__ import annotations

import operator
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import cache

BASE_UNITS = ("kg", "m", "s", "A", "K", "mol", "cd")
#: The names of the units that are multiplied to make another, each with its power.
Factors = tuple[tuple[str, Fraction], ...]

# A power is held as a whole number of 1/_STEPS, so that sums compare exactly. 1 to 12 all divide 27,720.
_STEPS = 27_720 * 10_000


@dataclass(frozen=True, slots=True)
class Dimension:
    """A product of powers of the base units. It multiplies as a quantity does, and prints as its SI unit."""

    steps: tuple[int, ...] = (0,) * len(BASE_UNITS)

    @classmethod
    def of(cls, powers: Mapping[str, float]) -> Dimension:
        return cls(tuple(round(powers.get(name, 0) * _STEPS) for name in BASE_UNITS))

    def __mul__(self, other: Dimension) -> Dimension:
        return Dimension(tuple(map(operator.add, self.steps, other.steps)))

    def __truediv__(self, other: Dimension) -> Dimension:
        return Dimension(tuple(map(operator.sub, self.steps, other.steps)))

    def __pow__(self, power: float) -> Dimension:
        return Dimension(tuple(round(step * power) for step in self.steps))

    @property
    def factors(self) -> Factors:
        """The base units that it holds, those with a positive power first."""
        powers = ((name, Fraction(step, _STEPS)) for name, step in zip(BASE_UNITS, self.steps, strict=True))
        return tuple(sorted((each for each in powers if each[1]), key=lambda each: each[1] < 0))

    def __str__(self) -> str:
        return _spelled(self)


@cache  # Each planted error that breaks the units is worded, and a sheet has few dimensions.
def _spelled(dimension: Dimension) -> str:
    return as_fraction(dimension.factors, spelled_factor, " ") or "1"


def as_fraction(factors: Factors, factor: Callable[[str, Fraction], str], space: str) -> str:
    """The factors, each written by `factor` from its name and power, above and below one '/'."""
    above = space.join(factor(name, power) for name, power in factors if power > 0)
    below = [factor(name, -power) for name, power in factors if power < 0]
    if not below:
        return above
    return f"{above or 1}/" + (below[0] if len(below) == 1 else f"({space.join(below)})")


def spelled_factor(name: str, power: Fraction) -> str:
    if power == 1:
        return name
    if power.denominator == 1:
        return f"{name}^{power}"
    return f"{name}^({power})" if power.denominator < 13 else f"{name}^{float(power):g}"


DIMENSIONLESS = Dimension()
