"""A number that a worked example gives, and how many of its digits a page shows."""

from __future__ import annotations

import math
from dataclasses import dataclass

from formulasheet.quantities.formatting import Notation, Rounded, to_at_most, to_digits, to_uncertainty
from formulasheet.quantities.unit import parse_unit, require_convertible

_USUAL_DIGITS = 4


@dataclass(frozen=True)
class Quantity:
    """`value` and `u` are in `unit`. `digits` counts those that the author typed, if it was given as text."""

    value: float
    u: float = 0.0
    unit: str = "1"
    digits: int | None = None

    def to(self, unit: str) -> Quantity:
        old, new = parse_unit(self.unit), parse_unit(unit)
        require_convertible(old, new)
        factor, shift = old.conversion_to(new)
        return Quantity(self.value * factor + shift, self.u * factor, unit, None if shift else self.digits)

    def written(self, notation: Notation, digits: int | None = None) -> str:
        """With `digits`, the value alone, to so many."""
        return notation.quantity(self.rounded(digits), parse_unit(self.unit))

    def rounded(self, digits: int | None = None) -> Rounded:
        if digits is None and self.u:
            return to_uncertainty(self.value, self.u)
        if wanted := digits or self.digits:
            return to_digits(self.value, wanted)
        if float(self.value).is_integer() and abs(self.value) < 1e6:
            return to_at_most(self.value)
        return to_telling_digits(self.value, _USUAL_DIGITS)


def to_telling_digits(value: float, digits: int) -> Rounded:
    """So many digits, with zeros at the end only where they tell of rounding: 0.168, but 0.2000 for 0.20002."""
    short = to_at_most(value, digits)
    return short if math.isclose(float(short), value, rel_tol=1e-13) else to_digits(value, digits)
