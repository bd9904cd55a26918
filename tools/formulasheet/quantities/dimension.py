"""Dimensions, as powers of the seven SI base units."""

from __future__ import annotations

import operator
from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction

BASE_UNITS = ("kg", "m", "s", "A", "K", "mol", "cd")

# Powers are whole multiples of this step, so that sums of thirds or of decimals compare exactly.
_STEPS = 27_720 * 10_000


@dataclass(frozen=True, slots=True)
class Dimension:
    """Multiply, divide and raise it as the quantity would be. It prints as its coherent SI unit."""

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

    def __str__(self) -> str:
        powers = [(name, Fraction(step, _STEPS)) for name, step in zip(BASE_UNITS, self.steps, strict=True)]
        above = [_factor(name, power) for name, power in powers if power > 0]
        below = [_factor(name, -power) for name, power in powers if power < 0]
        text = " ".join(above) or "1"
        if len(below) > 1:
            return f"{text}/({' '.join(below)})"
        return f"{text}/{below[0]}" if below else text


def _factor(name: str, power: Fraction) -> str:
    if power == 1:
        return name
    if power.denominator == 1:
        return f"{name}^{power}"
    return f"{name}^({power})" if power.denominator < 13 else f"{name}^{float(power):g}"


DIMENSIONLESS = Dimension()
