"""The errors planted in a formula: every change, less those that are no error and those that repeat another."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from formulasheet.equations.meaning import UnitMismatch, check_shapes, has_arrays
from formulasheet.equations.printers.text import chained, to_text
from formulasheet.equations.tree import Equation, Name, Node, Number, is_zero, names, number
from formulasheet.errors import SheetError
from formulasheet.judge.changes import Change, Context, changes
from formulasheet.judge.probes import PLAUSIBLE, Probes
from formulasheet.quantities.arrays import Floats
from formulasheet.quantities.dimension import Dimension
from formulasheet.quantities.formatting import to_digits
from formulasheet.quantities.unit import si_unit
from formulasheet.records.formula import Formula

# Two forms of one expression differ by a few roundings; anything above this is a real difference.
_ROUNDING = 1e-13


@dataclass(frozen=True)
class PlantedError:
    """A wrong equation: number `number`, with `member` in the place `index`."""

    number: int
    index: int
    member: Node
    text: str
    description: str
    breaks_units: bool

    def equation(self, formula: Formula) -> Equation:
        return formula.equations[self.number - 1].with_member(self.index, self.member)


def plant(formula: Formula, probes: Probes) -> list[PlantedError]:
    planted = []
    with np.errstate(all="ignore"):
        for index in range(len(formula.equations)):
            planter = _Planter(formula, index + 1, probes)
            planted += list(planter.errors()) or list(planter.offset())
    return planted


class _Planter:
    """Plants errors in one equation. It tells sides apart by their values at the probes."""

    def __init__(self, formula: Formula, number: int, probes: Probes) -> None:
        self.formula, self.number, self.probes = formula, number, probes
        self.equation = formula.equations[number - 1]
        self.has_arrays = has_arrays(self.equation, formula.shapes)
        self.sides = [probes.evaluate(member) for member in self.equation.members]

    def errors(self) -> Iterator[PlantedError]:
        equation, context = self.equation, self._context()
        texts = [to_text(member) for member in equation.members]
        seen: set[Any] = set()
        for index in reversed(
            range(len(texts))
        ):  # Of two equivalent errors, the one on the right reads better.
            position = self._position(index)
            for change in changes(equation.members[index], context):
                if self.has_arrays and not self._shapes_fit(index, change.node):
                    continue
                value = self.probes.evaluate(change.node)
                if self._is_still_true(position, change, value):
                    continue
                breaks_units = self._breaks_units(change.node, position.dimension)
                text = chained(
                    [*texts[:index], to_text(change.node), *texts[index + 1 :]], equation.relations
                )
                fingerprint = (
                    breaks_units,
                    self._fingerprint(index, value) if position.defined.any() else text,
                )
                if seen.isdisjoint((fingerprint, text)):
                    seen |= {fingerprint, text}
                    yield PlantedError(
                        self.number, index, change.node, text, change.description, breaks_units
                    )

    def offset(self) -> Iterator[PlantedError]:
        """For `F = 0`, where every change leaves the equation true: a tenth of a typical F in place of the 0."""
        index = next((place for place, member in enumerate(self.equation.members) if is_zero(member)), None)
        if index is None:
            return
        sizes = np.abs(self.sides[index - 1][:PLAUSIBLE])
        sizes = sizes[np.isfinite(sizes)]
        if sizes.size and (size := float(to_digits(float(np.median(sizes)) / 10, 1))):
            member = number(size, si_unit(self.formula.dimensions.of(self.equation.members[index - 1])))
            text = to_text(self.equation.with_member(index, member))
            yield PlantedError(self.number, index, member, text, "not quite 0", breaks_units=False)

    def _context(self) -> Context:
        symbols = [self.formula.symbols[name] for name in names(self.equation)]
        kinds = {symbol.name: (symbol.unit.dimension, symbol.shape) for symbol in symbols}
        alike = {
            name: [other for other in kinds if other != name and kinds[other] == kinds[name]]
            for name in kinds
        }
        return Context(alike, self.formula.shapes)

    def _position(self, index: int) -> _Position:
        members = self.equation.members
        others = [*members[:index], *members[index + 1 :]]
        lone = (
            other.name
            for other in others
            if isinstance(other, Name) and other.name not in names(members[index])
        )
        return _Position(
            original=self.sides[index],
            defined=np.asarray(np.isfinite(self.sides[index]).all(axis=1)),
            dimension=next(filter(None, map(self.formula.dimensions.of, others)), None),
            against_zero=all(map(is_zero, others)),
            against_one=all(isinstance(other, Number) and other.value == 1 for other in others),
            subject=None if self.equation.is_bound or self.has_arrays else next(lone, None),
        )

    def _is_still_true(self, position: _Position, change: Change, value: Floats) -> bool:
        """Whether the changed equation holds wherever the original does, so that no evidence could catch it."""
        defined = position.defined
        # The side has not changed, or has become another side.
        if any(_same(value, side, defined) for side in self.sides):
            return True
        # 2 F = 0 has the solutions of F = 0.
        if position.against_zero and self._keeps_the_zeros(
            change, value[defined], position.original[defined]
        ):
            return True
        # x^2 = 1 has the solutions of x = 1, if x is never negative.
        if position.against_one and self._is_a_power_of(value[defined], position.original[defined]):
            return True
        # y = abs(x) implies y = abs(y).
        if position.subject is not None and position.subject in names(change.node):
            implied = self.probes.evaluate(change.node, {position.subject: position.original[:, 0]})
            return _same(implied, position.original, defined)
        return False

    def _keeps_the_zeros(self, change: Change, value: Floats, original: Floats) -> bool:
        """Whether the value is a multiple or a power of the original. In a bound, it must keep the sign too."""
        ratios = value / original
        ratios = ratios[np.isfinite(ratios)]
        keeps_sign = bool(np.all(ratios > 0))
        return (change.rescales or _is_constant(ratios)) and (keeps_sign or not self.equation.is_bound)

    def _is_a_power_of(self, value: Floats, original: Floats) -> bool:
        """Whether the value is one fixed power of the original. In a bound, that power must be positive."""
        powers = np.log(value) / np.log(original)
        # At 0 and near 1 any power fits. A negative original is kept, since its NaN rules out every power.
        telling = ((original != 0) & (np.abs(np.log(original)) > 1e-3)) | (original < 0)
        powers = powers[telling]
        return _is_constant(powers) and (powers[0] > 0 or not self.equation.is_bound)

    def _shapes_fit(self, index: int, member: Node) -> bool:
        try:
            check_shapes(self.equation.with_member(index, member), self.formula.shapes)
        except SheetError:
            return False
        return True

    def _breaks_units(self, member: Node, dimension: Dimension | None) -> bool:
        try:
            own = self.formula.dimensions.of(member)
        except UnitMismatch:
            return True
        return own is not None and dimension is not None and own != dimension

    def _fingerprint(self, index: int, value: Floats) -> Any:
        """The same for errors that say the same, such as 2 a = b and a = b / 2."""
        place: int | None = index
        if len(self.sides) == 2 and not self.equation.is_bound and all(side.any() for side in self.sides):
            # The ratio of right to left does not depend on which side was changed.
            left, right = (self.sides[0], value) if index else (value, self.sides[1])
            place, value = None, right / left
        mantissa, exponent = np.frexp(np.where(np.isfinite(value), value, np.inf))
        return place, (mantissa * 2.0**36).round().tobytes(), exponent.tobytes()


class _Position(NamedTuple):
    """One member of an equation, and what the other members make of it."""

    original: Floats
    #: The probes at which it has a value.
    defined: NDArray[np.bool_]
    #: The dimension that it must have, if the others say.
    dimension: Dimension | None
    against_zero: bool
    against_one: bool
    #: The symbol that it gives the value of.
    subject: str | None


def _same(first: Floats, second: Floats, defined: NDArray[np.bool_]) -> bool:
    """Whether two sides agree at every probe at which the original side is defined."""
    agree = np.abs(first - second) <= _ROUNDING * np.abs(second)
    return bool(agree[defined].all() and defined.any() and np.isfinite(second[defined]).all())


def _is_constant(values: Floats) -> bool:
    """Whether they are all one number, other than 0."""
    return values.size > 1 and bool(np.all(np.abs(values / values[0] - 1) <= 1e3 * _ROUNDING))
