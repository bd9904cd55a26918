"""Whether inequalities hold, each where its `when` claims it."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from formulasheet.calculate.batches import Mask, at_points, batch_shape, first_point, index_text
from formulasheet.calculate.claims import broken_claim, none_claimed, open_regimes, untold_names
from formulasheet.calculate.regimes import other_regimes
from formulasheet.calculate.result import Verdict, plain
from formulasheet.calculate.solution import COMPARE, ExactSolution
from formulasheet.calculate.trials import standing
from formulasheet.calculate.undefined import inner_fault
from formulasheet.equations.complex_numbers import is_complex
from formulasheet.equations.printers.text import to_text
from formulasheet.equations.rounding import with_rounding
from formulasheet.equations.tree import Link, substitute
from formulasheet.equations.values import evaluate, method_error
from formulasheet.errors import SheetError
from formulasheet.quantities.arrays import Floats
from formulasheet.records.formula import Formula


def where_judged(formula: Formula, number: int, values: Mapping[str, Floats], fixed: int | None) -> Mask:
    """The points at which an inequality applies: all, unless it has other regimes.

    If it has, this raises where none of them is claimed, or where the values do not tell which is.
    """
    others = other_regimes(formula, number, fixed)
    if not others:
        return np.asarray(True)
    standings = {each: standing(formula, each, values) for each in sorted((number, *others))}
    holding = np.asarray(sum(each.holds.astype(int) for each in standings.values()))
    undecided = [each for each, found in standings.items() if (found.is_open & (holding == 0)).any()]
    if len({formula.when(each) for each in undecided}) > 1:
        raise open_regimes(formula, undecided, untold_names(formula, undecided, values))
    failing = np.asarray(sum(each.fails.astype(int) for each in standings.values()))
    if (unclaimed := np.asarray(failing == len(standings))).any():
        shape = batch_shape(values, formula.ranks)
        point = first_point(unclaimed, shape)
        there = at_points(values, formula.ranks, shape, point)
        reasons = (broken_claim(formula, each, there, np.asarray(True)) for each in standings)
        raise none_claimed(
            f"no inequality of {formula.id} applies{index_text(point, shape) or ' here'}", reasons
        )
    return np.asarray(standings[number].holds | (standings[number].is_open & (holding == 0)))


class Sides(NamedTuple):
    """How the sides of an inequality compare, entry by entry. They are even if only rounding parts them."""

    gap: Floats
    rank: int
    is_even: Mask
    holds: Mask


def compared(link: Link, values: Mapping[str, Floats], ranks: Mapping[str, int]) -> Sides:
    """Compare the sides of an inequality.

    If they are equal but for rounding, `<=` holds and `<` does not. If a side is undefined, neither holds.
    """
    gap, rank, error = with_rounding(link.difference, values, ranks)
    is_even = np.isfinite(gap) & (np.abs(gap) <= error)
    holds = np.isfinite(gap) & COMPARE[link.relation](np.where(is_even, 0, gap), 0)
    return Sides(gap, rank, is_even, holds)


def verdict(
    formula: Formula,
    number: int,
    link: Link,
    values: Mapping[str, Floats],
    judged: Mask,
    read: tuple[str, ...],
    found: Sequence[ExactSolution],
) -> Verdict:
    """Judge one inequality. `found` has the solutions by which some of the values were worked out."""
    left, right = (evaluate(side, values, formula.ranks) for side in link.sides)
    if np.any(judged & ~(np.isfinite(left) & np.isfinite(right))):
        why = inner_fault(formula, link, values)
        cause = f"{to_text(link)} is undefined for these inputs{why and ': '}{why}"
        raise SheetError(cause, "Check them and their units")
    error = method_error(link.difference, values, formula.ranks)
    if np.any(judged & (np.abs(left - right) < error)):
        cause = f"the sides of {to_text(link)} are closer than the error of its integrals and endless sums"
        raise SheetError(cause, "At these inputs it cannot be told whether it holds")
    holds = np.asarray(compared(*_in_full(link, values, found), formula.ranks).holds | ~judged)
    return Verdict(
        number, link, plain(left), plain(right), holds if holds.ndim else bool(holds), judged, read
    )


def _in_full(
    link: Link, values: Mapping[str, Floats], found: Sequence[ExactSolution]
) -> tuple[Link, Mapping[str, Floats]]:
    """The link with the closed forms of earlier steps put in, so that their rounding counts too; and its values."""
    for solution in (each for each in found if len(each.pieces) == 1):
        complex_names = solution.formula.complex_names
        for step in reversed(solution.steps):
            if step.expression is not None and not is_complex(step.expression, complex_names):
                link = link.map(partial(substitute, values={step.symbol: step.expression}))
        values = {**solution.values, **values}
    return link, values
