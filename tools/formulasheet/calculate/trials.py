"""Following one plan for a whole batch, and noting where it gives no value or is not claimed."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from formulasheet.calculate.batches import BatchShape, Mask, at_points, batch_shape, in_every_entry
from formulasheet.calculate.regimes import SolvingPlan, other_regimes
from formulasheet.calculate.result import Step
from formulasheet.calculate.roots import Attempt, Sieve, attempt, preferred_spans
from formulasheet.equations.conditions import links_of, satisfied
from formulasheet.equations.tree import names
from formulasheet.errors import SheetError
from formulasheet.quantities.arrays import Floats, Indices, Span
from formulasheet.records.formula import Formula


@dataclass(frozen=True)
class Standing:
    """How one `when` fares at each point: how many of its relations fail, and whether any cannot be told."""

    faults: Indices
    has_gaps: Mask

    @property
    def fails(self) -> Mask:
        return np.asarray(self.faults > 0)

    @property
    def is_open(self) -> Mask:
        return np.asarray(self.has_gaps & ~self.fails)

    @property
    def holds(self) -> Mask:
        return np.asarray(~self.has_gaps & ~self.fails)


def standing(formula: Formula, number: int, values: Mapping[str, Floats]) -> Standing:
    """How an equation's `when` fares. A relation cannot be told if one of its symbols has no value, or is NaN."""
    faults, has_gaps = np.zeros((), dtype=np.intp), np.asarray(False)
    for link in links_of(formula.when(number)):
        if not values.keys() >= set(names(link)):
            has_gaps = has_gaps | True
            continue
        is_told = np.asarray(True)
        for name in names(link):
            is_told = is_told & in_every_entry(np.isfinite(values[name]), formula.ranks.get(name, 0))
        faults = faults + (is_told & ~satisfied((link,), values, formula.ranks))
        has_gaps = has_gaps | ~is_told
    return Standing(np.asarray(faults), np.asarray(has_gaps))


@dataclass(frozen=True)
class PlanTrial:
    """A plan, followed. `values` has all that it read and found, and `attempts` each move of its route."""

    formula: Formula
    plan: SolvingPlan
    values: Mapping[str, Floats]
    attempts: tuple[Attempt, ...]
    checks: tuple[Step, ...]

    @property
    def steps(self) -> tuple[Step, ...]:
        return tuple(each.step for each in self.attempts)

    @cached_property
    def shape(self) -> BatchShape:
        return batch_shape(self.values, self.formula.ranks)

    @cached_property
    def standings(self) -> dict[int, Standing]:
        return {number: standing(self.formula, number, self.values) for number in self.plan.claims}

    @cached_property
    def is_solved(self) -> Mask:
        """Where every move has a root."""
        return ~self._anywhere([each.counts == 0 for each in self.attempts])

    @cached_property
    def is_ambiguous(self) -> Mask:
        return self._anywhere([each.counts > 1 for each in self.attempts])

    def fails(self, numbers: tuple[int, ...] | None = None) -> Mask:
        """Where the `when` of one of these equations does not hold; by default, of any in use."""
        wanted = self.plan.claims if numbers is None else numbers
        return self._anywhere([self.standings[number].fails for number in wanted])

    @cached_property
    def is_open(self) -> Mask:
        return self._anywhere([each.is_open for each in self.standings.values()])

    def replaceable(self, fixed: int | None) -> tuple[int, ...]:
        """The equations in use for which another regime could stand in."""
        return tuple(number for number in self.plan.claims if other_regimes(self.formula, number, fixed))

    def error(self, where: str | None = None) -> SheetError | None:
        """Why the first move with no single root has none. `where` names the point, in place of its index."""
        return next((each.error(where) for each in self.attempts if (each.counts != 1).any()), None)

    def _anywhere(self, masks: list[Mask]) -> Mask:
        found = np.zeros(self.shape, dtype=bool)
        for mask in masks:
            found |= mask
        return found


@dataclass(frozen=True)
class Wanted:
    """Where the last root of a route must lie.

    That is `within`, if given. Otherwise, with `strict`, it is the first of the symbol's `preferred_spans`.
    """

    within: Span | None = None
    strict: bool = False


def follow_plan(
    formula: Formula, plan: SolvingPlan, known: Mapping[str, Floats], wanted: Wanted
) -> PlanTrial:
    values = {name: known[name] for name in plan.reads(formula) if name in known}
    attempts = []
    for move in plan.route:
        within = wanted.within if move is plan.route[-1] else None
        if move is plan.route[-1] and within is None and wanted.strict and not move.is_direct:
            within = preferred_spans(formula, move)[0]
        sieve = _sieve(formula, plan, move.symbol, dict(values)) if plan.claims or formula.assumes else None
        attempts.append(attempt(formula, move, values, within, sieve))
        values[move.symbol] = np.asarray(attempts[-1].step.si)
    checks = run_checks(formula, plan, values)
    return PlanTrial(formula, plan, values, tuple(attempts), checks)


def run_checks(formula: Formula, plan: SolvingPlan, values: dict[str, Floats]) -> tuple[Step, ...]:
    """Add to `values` what the plan's checks can find from them: NaN, where there is no single root."""
    steps = []
    for move in plan.checks:
        if values.keys() >= set(move.needs):
            found = attempt(formula, move, values, None, None)
            si = np.asarray(found.step.si)
            values[move.symbol] = si if move.is_array_formula else np.where(found.counts == 1, si, np.nan)
            steps.append(found.step)
    return tuple(steps)


def _sieve(formula: Formula, plan: SolvingPlan, symbol: str, known: Mapping[str, Floats]) -> Sieve:
    shape = batch_shape(known, formula.ranks)

    def faults(points: Indices, roots: Floats) -> Indices:
        values = {**at_points(known, formula.ranks, shape, points), symbol: roots}
        run_checks(formula, plan, values)
        each = (standing(formula, number, values).faults for number in plan.claims)
        told = (link for link in links_of(formula.assumes) if values.keys() >= set(names(link)))
        broken = (~satisfied((link,), values, formula.ranks) for link in told if link.is_bound)
        counts = (*each, *(mask.astype(np.intp) for mask in broken))
        return sum(counts, np.zeros(len(roots), dtype=np.intp))

    return Sieve(shape, faults)
