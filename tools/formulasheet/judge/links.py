"""Which links a batch of evidence judges, and which links of a formula no evidence has judged."""

from __future__ import annotations

import itertools
import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass

from formulasheet.equations.meaning import UnitMismatch
from formulasheet.equations.printers.text import to_text
from formulasheet.equations.tree import (
    Derivative,
    Equation,
    Name,
    Node,
    children,
    is_inequality,
    names,
    ungrouped,
)
from formulasheet.judge.batches import Batch
from formulasheet.judge.comparison import Comparison, Pair, compare
from formulasheet.judge.derivatives import Missing, whole_name
from formulasheet.judge.results import LinkResult
from formulasheet.quantities.arrays import Floats
from formulasheet.quantities.dimension import DIMENSIONLESS
from formulasheet.quantities.unit import parse_unit
from formulasheet.records.formula import Check, Formula
from formulasheet.records.symbols import definition_of

_NAMED = ("N", "Pa", "W", "C", "V", "ohm", "F", "H", "T", "Wb")


@dataclass(frozen=True)
class Judged:
    """One link, or one whole bound, on one batch. `number` is None for a constant held against its value."""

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
        return compare(self.equation.with_member(index, member), self.pairs, self.batch, self.check, sides)


def judge_batch(batch: Batch, check: Check) -> Iterator[Judged]:
    formula = batch.formula
    complete = batch.with_constants()
    for number, equation in formula.equations_for(check).items():
        yield from _judge_equation(number, equation, complete, check)
    if not formula.is_definition:
        for name in formula.constants:
            if name in batch.found:
                yield from _judge_equation(None, definition_of(formula.symbols[name]), batch, check)


def _judge_equation(number: int | None, equation: Equation, batch: Batch, check: Check) -> Iterator[Judged]:
    sides, informed = {}, set()
    for index, member in enumerate(equation.members):
        try:
            sides[index] = batch.evaluate(member)
        except Missing:
            continue
        if not batch.found.isdisjoint(_needs(member, batch)):
            informed.add(index)
    says_whether = batch.holds is not None or batch.rate is not None
    groups: list[tuple[Pair, ...]] = []
    bound: list[Pair] = []
    for pair in itertools.combinations(sides, 2):
        if not is_inequality(equation.relation(*pair)):
            groups += [(pair,)] * bool(informed.intersection(pair))
        elif says_whether or informed.intersection(pair):
            bound.append(pair)
    spanned = {link for first, second in bound for link in range(first, second)}
    if batch.denies and any(is_inequality(r) and i not in spanned for i, r in enumerate(equation.relations)):
        bound = []  # That a chain fails says nothing of a part of it.
    for pairs in [*groups, tuple(bound)]:
        if pairs:
            own = {index: sides[index] for pair in pairs for index in pair}
            yield Judged(
                number, equation, pairs, batch, check, own, compare(equation, pairs, batch, check, own)
            )


def _needs(node: Node, batch: Batch) -> set[str]:
    """The names on which the node's value rests; a derivative also rests on the rates of its chain rule."""
    if isinstance(node, Derivative):
        return {*names(node.operand), *map(whole_name, names(batch.derivative(node)))}
    if isinstance(node, Name):
        return {node.name}
    return set().union(*(_needs(child, batch) for child in children(node)))


def describe(formula: Formula, number: int | None, equation: Equation, pairs: tuple[Pair, ...]) -> LinkResult:
    first, last = min(pairs)[0], max(second for _, second in pairs)
    left, right = equation.members[first], equation.members[last]
    chain = Equation(equation.members[first : last + 1], equation.relations[first:last])
    whole = chain if len(pairs) > 1 else Equation((left, right), (equation.relation(first, last),))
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


def _si_unit(formula: Formula, link: Equation) -> str:
    """The coherent SI unit of the sides, spelt as one of the symbols spells it: N m, and not kg m^2/s^2."""
    try:
        dimension = formula.dimensions.of_equation(link) or DIMENSIONLESS
    except UnitMismatch:
        return ""
    lone = [member.name for member in map(ungrouped, link.members) if isinstance(member, Name)]
    others = () if dimension == DIMENSIONLESS else names(link)  # A ratio is no angle.
    for unit in (formula.symbols[name].unit for name in (*lone, *others)):
        if (unit.dimension, unit.scale, unit.offset) == (dimension, 1, 0):
            return unit.text
    energy = (
        "J"
        if any(re.search("J|eV|Wh|cal", formula.symbols[name].unit.text) for name in names(link))
        else "N m"
    )
    return next(
        (text for text in (energy, *_NAMED) if parse_unit(text).dimension == dimension), str(dimension)
    )


def unjudged_links(formula: Formula, compared: Collection[tuple[int, Pair]]) -> list[str]:
    """The links that do not follow from the compared pairs: a = b and a = c together judge b = c."""
    unjudged = []
    for number, equation in enumerate(formula.equations, 1):
        pairs = [pair for own, pair in compared if own == number]
        group = list(range(len(equation.members)))
        for first, second in pairs:
            if not is_inequality(equation.relation(first, second)):
                group = [group[first] if entry == group[second] else entry for entry in group]
        joined = {(group[first], group[second]) for first, second in pairs}
        for index, relation in enumerate(equation.relations):
            if group[index] != group[index + 1] and (group[index], group[index + 1]) not in joined:
                unjudged.append(to_text(Equation(equation.members[index : index + 2], (relation,))))
    return unjudged
