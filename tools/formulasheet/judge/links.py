"""Which links a batch of evidence judges, and what that evidence would say of a changed equation."""

from __future__ import annotations

import zlib
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from formulasheet.equations import tree
from formulasheet.equations.derivative import CannotVary
from formulasheet.equations.dimensions import UnitMismatch
from formulasheet.equations.printers.text import to_text
from formulasheet.equations.tree import Equation, Link, Node, Pair
from formulasheet.errors import SheetError
from formulasheet.judge.batches import Batch, Missing
from formulasheet.judge.comparison import Comparison, Kinds, compare, gap
from formulasheet.judge.higher_precision import judged_again
from formulasheet.judge.least_allowance import method_allowance, rounding_allowance
from formulasheet.judge.probes import counted_names
from formulasheet.judge.regimes import regimes
from formulasheet.judge.results import LinkResult
from formulasheet.quantities.arrays import Floats
from formulasheet.quantities.dimension import DIMENSIONLESS, Dimension
from formulasheet.quantities.mixed import units_in
from formulasheet.quantities.unit import UNKNOWN_UNIT, derived_unit
from formulasheet.records.formula import Check, Formula
from formulasheet.records.symbols import definition_of


@dataclass(frozen=True)
class JudgedLink:
    """One equality, or all the links of one bound, compared on one batch.

    `number` is the equation's, or None where a check measured one of the constants. `values` has the value of
    each side that took part, by its place, and `needs` the names that those sides need. `rounding` is what
    rounding can do to `values` at each point; it is infinite where they mean nothing.
    """

    number: int | None
    equation: Equation
    pairs: tuple[Pair, ...]
    batch: Batch
    check: Check
    values: Mapping[int, Floats]
    needs: frozenset[str]
    rounding: Floats
    comparison: Comparison
    kinds: Kinds = ()

    @cached_property
    def rests_on(self) -> dict[int, str]:
        """The symbols that were worked out for it, by the numbers of the equations that define them."""
        return {each.number: name for name, each in self.batch.definitions.items() if name in self.needs}

    @cached_property
    def gaps(self) -> list[Floats]:
        return [gap(self.values, pair) for pair in self.pairs]

    @cached_property
    def _for_changes(self) -> Batch:
        """The batch on which changed sides are evaluated, where a partial derivative of 0 counts as evidence.

        It counts for the variables that the true equation differentiates by. If the check gave no expressions, it
        counts for all symbols.
        """
        variables = (node.variable for node in tree.walk(self.equation) if isinstance(node, tree.Derivative))
        independent = frozenset(variables if self.batch.expressions else self.batch.formula.symbols)
        return replace(self.batch, independent=independent, _derivatives={})

    def shows(self, number: int | None, index: int) -> bool:
        """Whether a change in this side of this equation could show here."""
        return (number == self.number and index in self.values) or (number in self.rests_on and index < 2)

    def with_side(self, number: int | None, index: int, side: Node) -> ChangedLink | None:
        """The link with one side of an equation changed; None if this evidence has nothing to say of that."""
        if not self.shows(number, index):
            return None
        batch = self._for_changes
        try:
            if number is None or number not in self.rests_on:
                values = {**self.values, index: batch.evaluate(side)}
                return ChangedLink(self, self.equation.with_side(index, side), batch, values)
            name = self.rests_on[number]
            changed = self.batch.definitions[name].with_side(name, index, side)
            return self.on(batch.with_definition(name, changed))
        except CannotVary:
            return ChangedLink(
                self, self.equation, batch, {place: np.nan * v for place, v in self.values.items()}
            )
        except (Missing, SheetError):
            return None

    def on(self, batch: Batch) -> ChangedLink:
        """The link on a batch with other values."""
        values = {place: batch.evaluate(self.equation.sides[place]) for place in self.values}
        return ChangedLink(self, self.equation, batch, values)


@dataclass(frozen=True)
class ChangedLink:
    """A link with a wrong side or a wrong constant, on the evidence that judged the `true` one."""

    true: JudgedLink
    equation: Equation
    batch: Batch
    values: Mapping[int, Floats]

    @cached_property
    def comparison(self) -> Comparison:
        links = [self.equation.link(*pair) for pair in self.true.pairs]
        return compare(links, self.values, self.batch, self.true.check, self.true.rounding, self.true.kinds)

    @cached_property
    def moved(self) -> Floats:
        """How far the change alone moves the sides apart at each point. It is NaN where it makes one undefined."""
        gaps = zip(self.true.pairs, self.true.gaps, strict=True)
        with np.errstate(all="ignore"):
            moves = [np.abs(gap(self.values, pair) - true).max(axis=1) for pair, true in gaps]
        return np.asarray(np.max(moves, axis=0))

    @property
    def is_caught(self) -> bool:
        """Whether the check would fail, at a point where the change alone exceeds the allowance.

        So an equation that uses up its allowance gains nothing by that.
        """
        wrong = self.comparison
        if wrong.compares == "rate":
            return (
                not wrong.passed and not abs(wrong.got[0] - self.true.comparison.got[0]) <= wrong.allowed[0]
            )
        return bool((wrong.failing & self._stands_out).any())

    @property
    def leaves_equality(self) -> bool:
        """Whether it takes a bound away from a point at which the true sides are equal."""
        true, wrong = self.true.comparison, self.comparison
        if true.compares != "bound":
            return False
        is_attained, still_is = (np.abs(each.error) <= each.allowed for each in (true, wrong))
        return bool((is_attained & ~still_is & self._stands_out).any())

    @property
    def _stands_out(self) -> NDArray[np.bool_]:
        # A side that has become infinite makes the allowance infinite too.
        is_within = np.isfinite(self.moved) & (self.moved <= self.comparison.allowed)
        return np.asarray(~is_within & np.isfinite(self.true.rounding))


def judge_batch(batch: Batch, check: Check) -> Iterator[JudgedLink]:
    """Every comparison that the batch allows: of the equations, and of any constant that the check returned."""
    formula = batch.formula
    for part, claimed in regimes(batch, check):
        for number, equation in formula.equations_for(check).items():
            if number in claimed:
                yield from _judge_equation(number, equation, part, check)
    if not formula.is_definition:
        for name in formula.constants:
            if name in batch.found:
                yield from _judge_equation(None, definition_of(formula.symbols[name]), batch, check)


def _judge_equation(
    number: int | None, equation: Equation, batch: Batch, check: Check
) -> Iterator[JudgedLink]:
    """Compare each two sides that the evidence gives, if the check found out something about one of them."""
    values = {}
    for index, side in enumerate(equation.sides):
        with suppress(Missing):
            values[index] = batch.evaluate(side)
    if any(definition.number == number for definition in batch.definitions.values()):
        del values[0]  # This very equation gave it.
    needs = {index: batch.needs(equation.sides[index]) for index in values}
    informed = {index for index in values if batch.found & needs[index]}
    says_whether = batch.holds is not None or batch.rate is not None
    links = [link for link in equation.all_links() if values.keys() >= set(link.pair)]
    links = [link for link in links if not _follows_from_definitions(link, batch, needs)]
    groups = [[link] for link in links if not link.is_bound and informed.intersection(link.pair)]
    bound = [link for link in links if link.is_bound and (says_whether or informed.intersection(link.pair))]
    # Evidence that a < b < c is false does not say which link is, so it can only judge the whole chain.
    if bound and (not batch.denies or _covers_every_inequality(bound, equation)):
        groups.append(bound)
    used = {index for group in groups for link in group for index in link.pair}
    roundings = {
        i: rounding_allowance(batch, equation.sides[i], values[i], needs[i])
        + method_allowance(batch, equation.sides[i], values[i])
        for i in used
    }
    for group in groups:
        own = {index: values[index] for link in group for index in link.pair}
        rounding = np.sum([roundings[index] for index in own], axis=0)
        kinds = _kinds(batch.formula, equation, entry_shape(own))
        comparison, rounding = _compared(group, own, batch, check, rounding, kinds)
        pairs, needed = tuple(link.pair for link in group), frozenset[str]().union(*(needs[i] for i in own))
        yield JudgedLink(number, equation, pairs, batch, check, own, needed, rounding, comparison, kinds)


def entry_shape(values: Mapping[int, Floats]) -> tuple[int, ...]:
    """The shape of the sides at one point. A 0 among them may stand for a whole array."""
    return max((value.shape[1:] for value in values.values()), key=len)


def _kinds(formula: Formula, equation: Equation, shape: tuple[int, ...]) -> Kinds:
    grid = _grid(formula, equation, shape) if shape else None
    return (
        () if grid is None else [np.flatnonzero(grid == dimension) for dimension in dict.fromkeys(grid.flat)]
    )


def _grid(formula: Formula, equation: Equation, shape: tuple[int, ...]) -> NDArray[Any] | None:
    """The dimension of each entry, where they differ. Blocks of named sizes have no fixed places, and give None."""
    with suppress(UnitMismatch, ValueError):
        if isinstance(found := formula.dimensions.of_equation(equation), np.ndarray):
            return np.broadcast_to(found, shape)
    return None


def _compared(
    group: Sequence[Link],
    values: Mapping[int, Floats],
    batch: Batch,
    check: Check,
    rounding: Floats,
    kinds: Kinds,
) -> tuple[Comparison, Floats]:
    """The comparison, and the rounding with the judge's own added where higher precision has shown it."""
    comparison = compare(group, values, batch, check, rounding, kinds)
    if comparison.passed or comparison.compares == "rate":
        return comparison, rounding
    sides = {place: side for link in group for place, side in zip(link.pair, link.sides, strict=True)}
    comparison, own_error = judged_again(
        batch, sides, values, comparison, lambda better: compare(group, better, batch, check, rounding, kinds)
    )
    return comparison, rounding + 4 * own_error  # A changed side may be rounded worse still.


def _follows_from_definitions(link: Link, batch: Batch, needs: Mapping[int, set[str]]) -> bool:
    """Whether the link would hold the record against itself, as `d = 2 * r` and `r = d / 2` do with only r given."""
    left, right = (needs[place] for place in link.pair)
    if link.is_bound or batch.definitions.keys().isdisjoint(left | right):
        return False
    given = batch.values.keys() - batch.definitions.keys() - batch.formula.constants.keys()
    # Two expressions for one symbol, in the same inputs: nothing has been measured.
    if not batch.definitions.keys().isdisjoint(link.lone_names) and left & given == right & given:
        return True
    # Or its sides agree whatever the evidence says.
    factors = {name: 0.8 + zlib.crc32(name.encode()) / 2**32 / 6 for name in given}
    factors |= dict.fromkeys(given & counted_names(batch.formula), 1.0)
    shaken = batch.with_values({name: batch.values[name] * factor for name, factor in factors.items()})
    first, second = (shaken.evaluate(side).reshape(batch.size, -1) for side in link.sides)
    with np.errstate(all="ignore"):
        apart = np.abs(first - second) > 1e-9 * np.maximum(np.abs(first), np.abs(second))
    return bool(np.isfinite(first + second).any() and not apart.any())


def _covers_every_inequality(links: Sequence[Link], equation: Equation) -> bool:
    covered = {index for link in links for index in range(*link.pair)}
    return all(link.pair[0] in covered for link in equation.links() if link.is_bound)


def describe(
    formula: Formula,
    number: int | None,
    equation: Equation,
    pairs: tuple[Pair, ...],
    place: tuple[int, ...] = (),
) -> LinkResult:
    """The link as results.json has it. Where entries differ in their units, it has that of the entry at `place`."""
    first, last = min(pairs)[0], max(second for _, second in pairs)
    left, right = equation.sides[first], equation.sides[last]
    whole = equation.part(first, last) if len(pairs) > 1 else equation.link(first, last)
    return LinkResult(
        equation=number,
        left=first,
        right=last,
        text=to_text(whole),
        left_text=to_text(left),
        right_text=to_text(right),
        left_latex=formula.latex(left),
        right_latex=formula.latex(right),
        unit=_si_unit(formula, whole, place),
    )


def _si_unit(formula: Formula, compared: Equation, place: tuple[int, ...]) -> str:
    """The coherent SI unit of the sides, spelt as one of the symbols spells it: N m, and not kg m^2/s^2."""
    if formula.dimensions.unknown_in(compared):
        return UNKNOWN_UNIT.text
    try:
        found = formula.dimensions.of_equation(compared)
    except UnitMismatch:
        return ""
    if isinstance(found, np.ndarray):
        if not place:
            return ""
        found = found[tuple(min(index, size - 1) for index, size in zip(place, found.shape, strict=True))]
    dimension = found if isinstance(found, Dimension) else DIMENSIONLESS
    units = [unit for name in tree.names(compared) for unit in units_in(formula.symbols[name].unit)]
    candidates = [unit for name in compared.lone_names for unit in units_in(formula.symbols[name].unit)]
    if dimension != DIMENSIONLESS:  # A ratio of angles is not in rad.
        candidates += units
    fitting = (unit for unit in candidates if unit.dimension == dimension and unit.is_coherent)
    return (next(fitting, None) or derived_unit(dimension, units)).text


def unjudged_links(formula: Formula, compared: Collection[tuple[int, Pair]]) -> list[str]:
    """The links that do not follow from the compared pairs: a = b and a = c together judge b = c."""
    unjudged = []
    for number, equation in enumerate(formula.equations, 1):
        pairs = [pair for own, pair in compared if own == number]
        # Sides that were found equal get one label.
        labels = list(range(len(equation.sides)))
        for first, second in pairs:
            if not equation.link(first, second).is_bound:
                labels = [labels[first] if label == labels[second] else label for label in labels]
        joined = {(labels[first], labels[second]) for first, second in pairs}
        for link in equation.links():
            left, right = (labels[index] for index in link.pair)
            if left != right and (left, right) not in joined:
                unjudged.append(to_text(link))
    return unjudged
