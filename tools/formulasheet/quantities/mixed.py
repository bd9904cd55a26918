"""The unit of a vector or a matrix whose entries have units of their own, such as a state in m and m/s."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from formulasheet.quantities.arrays import Floats
from formulasheet.quantities.dimension import Dimension, as_fraction, spelled_factor
from formulasheet.quantities.unit import Unit, coherent_relative, declared_unit, si_unit


@dataclass(frozen=True)
class MixedUnit:
    """A unit for each entry, with the arithmetic of `Unit` entry by entry.

    In a matrix, a single row or a single column of `units` stands for all of them.
    """

    units: tuple[Unit, ...] | tuple[tuple[Unit, ...], ...]

    @classmethod
    def of(cls, entries: NDArray[Any]) -> MixedUnit:
        return cls(tuple(map(tuple, entries)) if entries.ndim == 2 else tuple(entries))

    @classmethod
    def of_ratios(cls, rows: Sequence[Unit], columns: Sequence[Unit]) -> MixedUnit:
        """Each entry has its row's unit over its column's."""
        is_plain = not any(column.factors for column in columns)
        return cls(
            tuple(tuple(row if is_plain else _ratio(row, column) for column in columns) for row in rows)
        )

    @property
    def entries(self) -> NDArray[Any]:
        return np.array(self.units, dtype=object)

    def at(self, *place: int) -> Unit | MixedUnit:
        """The unit of an entry, or the units of a row. The place is counted from 0."""
        found = self.entries
        for index in place:
            found = found[index if len(found) > 1 else 0]
        return found if isinstance(found, Unit) else MixedUnit.of(found)

    def each(self, of_unit: Callable[[Unit], Any]) -> NDArray[Any]:
        found: NDArray[Any] = np.frompyfunc(of_unit, 1, 1)(self.entries)
        return found

    @property
    def dimension(self) -> NDArray[Any]:
        return self.each(lambda unit: unit.dimension)

    @property
    def scale(self) -> Floats:
        return self.each(lambda unit: unit.scale).astype(float)

    @property
    def offset(self) -> Floats:
        return self.each(lambda unit: unit.offset).astype(float)

    def to_si(self, value: Any) -> Any:
        return value * self.scale + self.offset

    def from_si(self, value: Any) -> Any:
        return (value - self.offset) / self.scale

    @property
    def is_coherent(self) -> bool:
        return all(unit.is_coherent for unit in self.entries.flat)

    @property
    def text(self) -> str:
        """As '[m, m/s]' or '[[1, s], [1/s, 1]]', which `parse_any_unit` reads."""
        return _listed(self.each(lambda unit: unit.text))

    @property
    def pretty(self) -> str:
        return _listed(self.each(lambda unit: unit.pretty or "1"))

    def __str__(self) -> str:
        return self.text


#: The unit of any symbol.
AnyUnit: TypeAlias = Unit | MixedUnit


def unit_at(unit: AnyUnit, place: Sequence[int]) -> Unit:
    """The unit of one entry, counted from 0."""
    found = unit.at(*place) if isinstance(unit, MixedUnit) else unit
    assert isinstance(found, Unit)
    return found


def units_in(unit: AnyUnit) -> list[Unit]:
    return list(unit.entries.flat) if isinstance(unit, MixedUnit) else [unit]


def is_unknown(unit: AnyUnit) -> bool:
    """Whether it is "?", which no entry of a mixed unit can be."""
    return isinstance(unit, Unit) and unit.is_unknown


def si_units(dimension: Dimension | NDArray[Any] | None) -> AnyUnit:
    """The coherent unit of a dimension, or of each of a grid of them."""
    if isinstance(dimension, np.ndarray):
        return MixedUnit.of(np.frompyfunc(si_unit, 1, 1)(dimension))
    return si_unit(dimension)


def coherent_relatives(unit: AnyUnit) -> AnyUnit:
    """`coherent_relative` of a unit, or of each entry's."""
    return (
        MixedUnit.of(unit.each(coherent_relative)) if isinstance(unit, MixedUnit) else coherent_relative(unit)
    )


def parse_any_unit(text: str, parse: Callable[[str], Unit] = declared_unit) -> AnyUnit:
    """A symbol's unit, or a list of them as `MixedUnit.text` writes it."""
    inner = text.strip()
    if not (inner.startswith("[") and inner.endswith("]")):
        return parse(text)
    rows = [row.strip(" ,[").split(",") for row in inner[1:-1].split("]") if row.strip()]
    if len({len(row) for row in rows}) != 1:
        return parse(text)  # It words the refusal.
    units = tuple(tuple(map(parse, row)) for row in rows)
    return MixedUnit(units if "[" in inner[1:] else units[0])


def _ratio(above: Unit, below: Unit) -> Unit:
    powers: dict[str, Fraction] = {}
    for unit, sign in ((above, 1), (below, -1)):
        for name, power in unit.factors:
            # What is multiplied or divided is a step of temperature.
            step = f"delta_{next(iter(unit.bases))}" if unit.offset else name
            powers[step] = powers.get(step, Fraction(0)) + sign * power
    return declared_unit(as_fraction(tuple(powers.items()), spelled_factor, " ") or "1")


def _listed(texts: NDArray[Any]) -> str:
    return f"[{', '.join(_listed(row) if texts.ndim > 1 else row for row in texts)}]"
