"""Which links a batch of evidence judges, and which links of a formula no evidence has judged."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass

from formulasheet.equations.meaning import UnitMismatch
from formulasheet.equations.printers.text import to_text
from formulasheet.equations.tree import (
    Derivative,
    Equation,
    Link,
    Node,
    Pair,
    names,
    walk,
)
from formulasheet.judge.batches import Batch, Missing
from formulasheet.judge.comparison import Comparison, compare
from formulasheet.judge.results import LinkResult
from formulasheet.quantities.arrays import Floats
from formulasheet.quantities.dimension import DIMENSIONLESS
from formulasheet.quantities.families import derived_unit
from formulasheet.records.formula import Check, Formula
from formulasheet.records.symbols import definition_of


@dataclass(frozen=True)
class Judged:
    """One equality, or all the links of one bound, compared on one batch.

    `number` is the equation's, or None for a constant that is held against its value. `sides` has the value of
    each member that took part, by its place.
    """

    number: int | None
    equation: Equation
    pairs: tuple[Pair, ...]
    batch: Batch
    check: Check
    sides: Mapping[int, Floats]
    comparison: Comparison

    def with_member(self, index: int, member: Node) -> Comparison | None:
        """The comparison with one member changed; None if this evidence has nothing to say of that."""
        if index not in self.sides:
            return None
        try:
            sides = {**self.sides, index: self.batch.evaluate(member)}
        except Missing:
            return None
        changed = self.equation.with_member(index, member)
        return compare([changed.link(*pair) for pair in self.pairs], sides, self.batch, self.check)


def judge_batch(batch: Batch, check: Check) -> Iterator[Judged]:
    """Every comparison that the batch allows: of the equations, and of any constant that the check returned."""
    formula = batch.formula
    complete = batch.with_constants()
    for number, equation in formula.equations_for(check).items():
        yield from _judge_equation(number, equation, complete, check)
    if not formula.is_definition:
        for name in formula.constants:
            if name in batch.found:
                yield from _judge_equation(None, definition_of(formula.symbols[name]), batch, check)


def _judge_equation(number: int | None, equation: Equation, batch: Batch, check: Check) -> Iterator[Judged]:
    """Compare each two members that the evidence gives, if the check found out something about one of them."""
    sides = {}
    for index, member in enumerate(equation.members):
        with suppress(Missing):
            sides[index] = batch.evaluate(member)
    informed = {index for index in sides if batch.found & _needs(equation.members[index], batch)}
    says_whether = batch.holds is not None or batch.rate is not None
    links = [link for link in equation.all_links() if sides.keys() >= set(link.pair)]
    groups = [[link] for link in links if not link.is_bound and informed.intersection(link.pair)]
    bound = [link for link in links if link.is_bound and (says_whether or informed.intersection(link.pair))]
    # That a whole chain fails says nothing of a part of it.
    if bound and (not batch.denies or _covers_every_inequality(bound, equation)):
        groups.append(bound)
    for group in groups:
        own = {index: sides[index] for link in group for index in link.pair}
        pairs = tuple(link.pair for link in group)
        yield Judged(number, equation, pairs, batch, check, own, compare(group, own, batch, check))


def _covers_every_inequality(links: Sequence[Link], equation: Equation) -> bool:
    covered = {index for link in links for index in range(*link.pair)}
    return all(link.pair[0] in covered for link in equation.links() if link.is_bound)


def _needs(node: Node, batch: Batch) -> set[str]:
    """The names whose values the node needs. A derivative also needs the rates that its chain rule brings in."""
    needed = set(names(batch.without_derivatives(node)))
    for part in walk(node, into=lambda outer: not isinstance(outer, Derivative)):
        if isinstance(part, Derivative):
            needed.update(names(part.operand))
    return needed


def describe(formula: Formula, number: int | None, equation: Equation, pairs: tuple[Pair, ...]) -> LinkResult:
    first, last = min(pairs)[0], max(second for _, second in pairs)
    left, right = equation.members[first], equation.members[last]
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
        unit=_si_unit(formula, whole),
    )


def _si_unit(formula: Formula, compared: Equation) -> str:
    """The coherent SI unit of the sides, spelt as one of the symbols spells it: N m, and not kg m^2/s^2."""
    try:
        dimension = formula.dimensions.of_equation(compared) or DIMENSIONLESS
    except UnitMismatch:
        return ""
    units = [formula.symbols[name].unit for name in names(compared)]
    candidates = [formula.symbols[name].unit for name in compared.lone_names]
    if dimension != DIMENSIONLESS:  # A ratio of angles is not in rad.
        candidates += units
    fitting = (unit for unit in candidates if unit.dimension == dimension and unit.is_coherent)
    return (next(fitting, None) or derived_unit(dimension, units)).text


def unjudged_links(formula: Formula, compared: Collection[tuple[int, Pair]]) -> list[str]:
    """The links that do not follow from the compared pairs: a = b and a = c together judge b = c."""
    unjudged = []
    for number, equation in enumerate(formula.equations, 1):
        pairs = [pair for own, pair in compared if own == number]
        # Members that were found equal get one label.
        labels = list(range(len(equation.members)))
        for first, second in pairs:
            if not equation.link(first, second).is_bound:
                labels = [labels[first] if label == labels[second] else label for label in labels]
        joined = {(labels[first], labels[second]) for first, second in pairs}
        for link in equation.links():
            left, right = (labels[index] for index in link.pair)
            if left != right and (left, right) not in joined:
                unjudged.append(to_text(link))
    return unjudged
