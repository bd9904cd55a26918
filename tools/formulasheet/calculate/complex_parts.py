"""Complex values as pairs of real numbers, which is how their uncertainty is followed.

The parts lie along an extra last axis. In a result's figures, such as its `u`, they are packed into one complex number.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from formulasheet.quantities.arrays import Floats
from formulasheet.uncertainty.sources import entry_name

_NOISE = 1e-14


@dataclass(frozen=True)
class NumberForm:
    """How real numbers make up the value of an input. With no `parts`, there is one for each entry."""

    parts: tuple[str, ...] = ()
    is_complex: bool = False

    @property
    def axes(self) -> int:
        """How many axes the parts add."""
        return int(bool(self.parts))

    def joined(self, numbers: Floats) -> Floats:
        if self == POLAR:
            return np.asarray(numbers[..., 0] * np.exp(1j * numbers[..., 1]))
        if self.parts:
            return packed(numbers)
        return np.asarray(numbers + 0j) if self.is_complex else numbers

    def rate(self, numbers: Floats, rates: Floats) -> Floats:
        """How fast the value moves while its numbers move at these rates."""
        if self != POLAR:
            return self.joined(rates)
        return np.asarray(
            (rates[..., 0] + 1j * numbers[..., 0] * rates[..., 1]) * np.exp(1j * numbers[..., 1])
        )

    def label(self, name: str, entry: tuple[int, ...]) -> str:
        """The name of one number, such as 'x[2]' or 'im(Z)'."""
        if not self.parts:
            return entry_name(name, entry)
        return f"{self.parts[entry[-1]]}({entry_name(name, entry[:-1])})"


REAL = NumberForm()
#: A real number that is given for a complex symbol.
ON_REAL_AXIS = NumberForm((), is_complex=True)
CARTESIAN = NumberForm(("re", "im"), is_complex=True)
POLAR = NumberForm(("abs", "arg"), is_complex=True)


def form_of(value: Any) -> NumberForm:
    return CARTESIAN if np.iscomplexobj(value) else REAL


def unpacked(value: Any) -> Floats:
    """A complex value as its parts. A real one stays as it is."""
    value = np.asarray(value)
    return np.stack([value.real, value.imag], axis=-1) if np.iscomplexobj(value) else value


def packed(parts: Any) -> Floats:
    """The reverse of `unpacked`. A part that is not finite leaves the other alone."""
    whole: Any = np.ascontiguousarray(parts, dtype=np.float64).view(np.complex128)
    return np.asarray(whole[..., 0])


def partwise(function: Callable[..., Any], *values: Any) -> Floats:
    """A function of real numbers, applied to the real parts and to the imaginary parts."""
    if not any(map(np.iscomplexobj, values)):
        return np.asarray(function(*values))
    parts = (function(*map(part, values)) for part in (np.real, np.imag))
    return packed(np.stack(np.broadcast_arrays(*parts), axis=-1))


def without_noise(value: Any) -> Floats:
    """The value, less any part that is only the rounding of the other."""
    if not np.iscomplexobj(value):
        return np.asarray(value)
    return partwise(lambda part: np.where(np.abs(part) < _NOISE * np.abs(value), 0, part), value)
