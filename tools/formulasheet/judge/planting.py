"""The errors planted in a formula: every change at every place, less those that are no error or repeat another."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from formulasheet.equations import tree
from formulasheet.equations.complex_numbers import with_complex_meaning
from formulasheet.equations.dimensions import UnitMismatch
from formulasheet.equations.printers.text import chained, to_text
from formulasheet.equations.shapes import Shape, check_shapes, has_arrays
from formulasheet.equations.tree import Equation, Node
from formulasheet.equations.unit_grids import Clash, Dimensional, merged
from formulasheet.equations.values import is_approximated
from formulasheet.errors import SheetError
from formulasheet.judge.changes import Change, Context, changes
from formulasheet.judge.higher_precision import in_higher_precision
from formulasheet.judge.probes import PLAUSIBLE, Probes
from formulasheet.quantities.arrays import Floats
from formulasheet.quantities.formatting import to_digits
from formulasheet.quantities.mixed import si_units, units_in
from formulasheet.records.formula import Formula
from formulasheet.records.meaning import units_of

# Two forms of one expression differ by a few roundings; anything above this is a real difference.
_ROUNDING = 1e-13
# The same for two forms of one integral, each of which is accepted with an error of up to this share.
_METHOD_ERROR = 1e-6
# A symbol is swapped for at most so many others, the nearest in the equation. Every pair would cost its square.
_MOST_SWAPS = 8


@dataclass(frozen=True)
class PlantedError:
    """A wrong version of equation `number`, which has `side` in place of its side at `index`."""

    number: int
    index: int
    side: Node
    text: str
    description: str
    breaks_units: bool

    def equation(self, formula: Formula) -> Equation:
        return formula.equations[self.number - 1].with_side(self.index, self.side)


def plant(formula: Formula, probes: Probes) -> list[PlantedError]:
    planted = []
    with np.errstate(all="ignore"):
        for index in range(len(formula.equations)):
            planter = Planter(formula, index + 1, probes)
            planted += list(planter.errors()) or list(planter.offset())  # The offset is the last resort.
    return planted


class Planter:
    """Plants errors in one equation. It tells sides apart by their values at the probes."""

    def __init__(self, formula: Formula, number: int, probes: Probes) -> None:
        self.formula, self.number, self.probes = formula, number, probes.of_equation(number)
        self.equation = formula.equations[number - 1]
        self.has_arrays = has_arrays(self.equation, formula.shapes)
        self.is_complex = bool(formula.complex_names) or tree.IMAGINARY in tree.walk(self.equation)
        self.is_approximated = formula.has_inner_scopes and is_approximated(self.equation)
        self.has_unknown_units = bool(formula.dimensions.unknown_in(self.equation))
        self.values = [self.probes.evaluate(side) for side in self.equation.sides]

    def errors(self) -> Iterator[PlantedError]:
        equation, context = self.equation, self._context()
        texts = [to_text(side) for side in equation.sides]
        seen: set[Any] = set()
        # An integral may take seconds at an extreme probe, so those are asked only if the others show no change.
        planters = [self]
        if self.is_approximated:
            planters.insert(0, Planter(self.formula, self.number, self.probes.without_extremes()))
        # From the right: of two equivalent errors, the one on the right reads better.
        for index in reversed(range(len(texts))):
            positions = [planter._position(index) for planter in planters]
            for change in changes(self._as_shown(index, context), context):
                if (self.has_arrays or self.is_complex) and not self._has_meaning(index, change.node):
                    continue
                for planter, position in zip(planters, positions, strict=True):
                    value = planter.probes.evaluate(change.node)
                    if not planter._is_still_true(position, change, value):
                        break
                else:
                    continue
                breaks_units = self._breaks_units(change.node, position.dimension)
                written = [*texts[:index], to_text(change.node), *texts[index + 1 :]]
                text = chained(written, equation.relations)
                effect = planter._fingerprint(index, value) if position.defined.any() else text
                fingerprint = (breaks_units, effect)
                if seen.isdisjoint((fingerprint, text)):
                    seen |= {fingerprint, text}
                    description = change.description
                    yield PlantedError(self.number, index, change.node, text, description, breaks_units)

    def offset(self) -> Iterator[PlantedError]:
        """An error for `F = 0` where every other change leaves it true: a tenth of a typical F in place of the 0."""
        index = next((i for i, side in enumerate(self.equation.sides) if tree.is_zero(side)), None)
        if index is None:
            return
        sizes = np.abs(self.values[index - 1][:PLAUSIBLE])  # For `0 = F` this is index -1: F again.
        sizes = sizes[np.isfinite(sizes)]
        if sizes.size and (size := float(to_digits(float(np.median(sizes)) / 10, 1))):
            unit = si_units(self._dimension(self.equation.sides[index - 1]))
            side = tree.number(size, units_in(unit)[0])
            text = to_text(self.equation.with_side(index, side))
            yield PlantedError(self.number, index, side, text, "not quite 0", breaks_units=False)

    def is_no_error(self, index: int, side: Node) -> bool:
        """Whether the equation says the same with this side in place of its own."""
        with np.errstate(all="ignore"):
            return self._is_still_true(self._position(index), Change(side, ""), self.probes.evaluate(side))

    def _context(self) -> Context:
        by_kind: dict[tuple[Any, Shape, tuple[str, ...]], list[str]] = {}
        for name in tree.names(self.equation):
            symbol = self.formula.symbols[name]
            dimensions = tuple(unit.dimension for unit in units_in(symbol.unit))
            # Where the units catch nothing, any symbol may be mistaken for any other.
            by_kind.setdefault(
                (() if self.has_unknown_units else dimensions, symbol.shape, symbol.of), []
            ).append(name)
        alike, equal = {}, self._stated_equal()
        for kind in by_kind.values():
            for place, name in enumerate(kind):
                first = max(0, min(place - _MOST_SWAPS // 2, len(kind) - _MOST_SWAPS - 1))
                near = kind[first : first + _MOST_SWAPS + 1]
                alike[name] = [other for other in near if other != name and {name, other} not in equal]
        indices = (node.variable for node in tree.walk(self.equation) if isinstance(node, tree.Iterated))
        return Context(
            alike=alike,
            shapes=self.formula.shapes,
            functions=frozenset(self.probes.functions),
            counts=frozenset((*self.formula.lengths, *indices)),
            units=units_of(self.equation),
            parameters={name: symbol.of for name, symbol in self.formula.symbols.items() if symbol.of},
            complex_names=self.formula.complex_names,
        )

    def _stated_equal(self) -> list[set[str]]:
        """The pairs of symbols that another equation sets equal wherever this one is claimed, as k = f(t, y) does."""
        claimed = set(self.formula.when(self.number))
        return [
            set(link.lone_names)
            for number, equation in enumerate(self.formula.equations, 1)
            if number != self.number and claimed.issuperset(self.formula.when(number))
            for link in equation.all_links()
            if link.relation == "="
        ]

    def _as_shown(self, index: int, context: Context) -> Node:
        """In an equation `in_units`, a symbol that stands alone is a number in its unit too."""
        side = self.equation.sides[index]
        if not context.units or isinstance(side, tree.Rescaled):
            return side
        unit = context.units[tree.names(side)[0]]
        return tree.Rescaled(tree.Rescaled(tree.ungrouped(side), unit), unit, to_si=True)

    def _position(self, index: int) -> _Position:
        sides = self.equation.sides
        others = [*sides[:index], *sides[index + 1 :]]
        lone_names = (other.name for other in others if isinstance(other, tree.Name))
        subjects = (name for name in lone_names if name not in tree.names(sides[index]))
        return _Position(
            side=sides[index],
            original=self.values[index],
            defined=np.asarray(np.isfinite(self.values[index]).all(axis=1)),
            dimension=next((each for each in map(self._dimension, others) if each is not None), None),
            against_zero=all(map(tree.is_zero, others)),
            against_one=all(isinstance(other, tree.Number) and other.value == 1 for other in others),
            subject=None if self.equation.is_bound else next(subjects, None),
        )

    def _is_still_true(self, position: _Position, change: Change, value: Floats) -> bool:
        """Whether the changed equation holds wherever the original does, so that no evidence could catch it."""
        defined, share = position.defined, _METHOD_ERROR if self.is_approximated else _ROUNDING
        # At an extreme probe one form of an integral may converge where another does not, or a term of 0 be 0 · ∞.
        if self.formula.has_inner_scopes:
            has_value = defined & np.isfinite(value).all(axis=1)
            defined = has_value if 2 * has_value.sum() > defined.sum() else defined
        # The side has not changed, or has become another side.
        if any(_same(value, side, defined, share) for side in self.values):
            return True
        if self._differs_by_rounding(position, change.node, value):
            return True
        # 2 F = 0 is no error in F = 0: both have the same solutions.
        changed, original = value[defined], position.original[defined]
        if position.against_zero and self._is_a_rescaling(change, changed, original):
            return True
        # Nor is x^2 = 1 in x = 1, if x is never negative.
        if position.against_one and self._is_a_power_of(changed, original):
            return True
        # y = abs(x) implies y = abs(y).
        if position.subject is not None and position.subject in tree.names(change.node):
            shape = self.probes.batch.values[position.subject].shape
            if math.prod(shape) == position.original.size:  # Not so for a 0 that stands for a vector.
                given = (
                    position.original
                    if position.subject in self.formula.complex_names
                    else position.original.real
                )
                implied = self.probes.evaluate(change.node, {position.subject: given.reshape(shape)})
                return _same(implied, position.original, defined, share)
        return False

    def _differs_by_rounding(self, position: _Position, side: Node, value: Floats) -> bool:
        """Whether the two agree in higher precision at each probe where they did not, as where digits cancel."""
        defined, batch = position.defined, self.probes.batch
        is_plausible = np.arange(len(defined)) < PLAUSIBLE
        if self.is_approximated or not _same(value, position.original, defined & is_plausible, _METHOD_ERROR):
            return False
        sides = (side, position.side)
        if any(map(tree.needs_expressions, sides)):
            return False  # The probes have only stand-ins for these.
        for index in np.flatnonzero(defined & ~_agree(value, position.original, _ROUNDING)):
            new, old = (in_higher_precision(batch, each, int(index)) for each in sides)
            if new is None or old is None or not _agree(new.reshape(1, -1), old.reshape(1, -1), _ROUNDING):
                return False
        return True

    def _is_a_rescaling(self, change: Change, value: Floats, original: Floats) -> bool:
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

    def _has_meaning(self, index: int, side: Node) -> bool:
        """Whether the changed equation would load: its shapes fit, and what must be real is."""
        changed = self.equation.with_side(index, side)
        try:
            check_shapes(changed, self.formula.shapes)
            with_complex_meaning(changed, self.formula.complex_names)
        except SheetError:
            return False
        return True

    def _dimension(self, side: Node) -> Dimensional:
        """One unknown unit suspends the check on all sides of the equation."""
        return None if self.has_unknown_units else self.formula.dimensions.of(side)

    def _breaks_units(self, side: Node, dimension: Dimensional) -> bool:
        try:
            merged(self._dimension(side), dimension)
        except (UnitMismatch, Clash):
            return True
        return False

    def _fingerprint(self, index: int, value: Floats) -> Any:
        """The same for errors that say the same, such as 2 a = b and a = b / 2."""
        place: int | None = index
        if len(self.values) == 2 and not self.equation.is_bound and all(side.any() for side in self.values):
            # The ratio of right to left does not depend on which side was changed.
            left, right = (self.values[0], value) if index else (value, self.values[1])
            place, value = None, right / left
        if np.iscomplexobj(value):
            value = np.hstack([value.real, value.imag])
        mantissa, exponent = np.frexp(np.where(np.isfinite(value), value, np.inf))
        rounded = (mantissa * 2.0**36).round()  # To 36 bits, about 11 digits, so that rounding errors vanish.
        return place, rounded.tobytes(), exponent.tobytes()


class _Position(NamedTuple):
    """One side's values at the probes, and what is known of it from the other sides."""

    side: Node
    original: Floats
    #: The probes at which it has a value.
    defined: NDArray[np.bool_]
    #: The dimension that it must have, if the others say.
    dimension: Dimensional
    against_zero: bool  # Every other side is 0.
    against_one: bool  # Every other side is 1.
    #: The symbol that it gives the value of: y, for the right side of y = 2 * x.
    subject: str | None


def _agree(first: Floats, second: Floats, share: float) -> NDArray[np.bool_]:
    """At each probe, whether all entries agree to this share of the largest."""
    near = np.abs(first - second) <= share * np.abs(second).max(axis=1, keepdims=True)
    return np.asarray(near.all(axis=1))


def _same(first: Floats, second: Floats, defined: NDArray[np.bool_], share: float) -> bool:
    """Whether two sides agree at every probe at which the original side is defined."""
    agree = _agree(first, second, share)
    return bool(agree[defined].all() and defined.any() and np.isfinite(second[defined]).all())


def _is_constant(values: Floats) -> bool:
    """Whether they are all one number, other than 0."""
    return values.size > 1 and bool(np.all(np.abs(values / values[0] - 1) <= 1e3 * _ROUNDING))
