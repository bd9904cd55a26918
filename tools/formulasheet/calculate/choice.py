"""Which plan gives the symbol at each point of a batch. The calculator's regimes.js chooses in the same way.

A plan whose conditions all hold comes first, then one whose conditions cannot be told. Last comes one that is not
claimed there, and only if the equations at fault have no other regime.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from formulasheet.calculate.batches import (
    BatchShape,
    Mask,
    at_points,
    first_point,
    in_every_entry,
    index_text,
)
from formulasheet.calculate.claims import broken_claim, claim, none_claimed, open_regimes, untold_names
from formulasheet.calculate.regimes import SolvingPlan, other_regimes
from formulasheet.calculate.result import Step
from formulasheet.calculate.roots import several_roots
from formulasheet.calculate.trials import PlanTrial, Wanted, follow_plan, run_checks, standing
from formulasheet.equations.search import EVERYWHERE
from formulasheet.equations.tree import names
from formulasheet.errors import SheetError
from formulasheet.quantities.arrays import Floats, Indices
from formulasheet.records.formula import Formula

_CLAIMED, _OPEN, _UNCLAIMED, _UNUSABLE = range(4)
_SAME = 1e-9  # Two regimes that meet at their edge give one root, but for rounding.


@dataclass(frozen=True)
class BatchPiece:
    """A trial, and the points of the batch at which it gives the result."""

    trial: PlanTrial
    points: Mask

    @property
    def steps(self) -> tuple[Step, ...]:
        return tuple(replace(step, points=self.points) for step in self.trial.steps)


class RefusedPoints(Exception):
    """The points of a batch that have no one answer, for a caller that goes on without them."""

    def __init__(self, points: Mask) -> None:
        self.points = points


def choose(
    formula: Formula,
    plans: Sequence[SolvingPlan],
    known: Mapping[str, Floats],
    wanted: Wanted,
    fixed: int | None,
    is_by_rows: bool = False,
) -> list[BatchPiece]:
    """A piece for each plan that is used. `fixed` is the equation that the caller chose, if any."""
    choice = _Choice(formula, [follow_plan(formula, plan, known, wanted) for plan in plans], fixed)
    if (refused := choice.is_refused).any():
        if is_by_rows and refused.size > 1:
            raise RefusedPoints(refused)
        if len(plans) == 1 and (error := choice.trials[0].error()):
            raise error
        point = first_point(refused, choice.shape)
        alone = [at_points(trial.values, formula.ranks, choice.shape, point) for trial in choice.trials]
        read = {name: value for values in alone for name, value in values.items() if name in known}
        trials = [follow_plan(formula, plan, read, wanted) for plan in plans]
        raise _Choice(formula, trials, fixed).refusal(index_text(point, choice.shape), {*known}, wanted)
    used = [(trial, np.asarray(choice.best == index)) for index, trial in enumerate(choice.trials)]
    pieces = [BatchPiece(trial, points) for trial, points in used if points.any()]
    if len(pieces) > 1:
        return pieces
    trial = pieces[0].trial if pieces else choice.trials[0]  # A batch may be empty.
    return [BatchPiece(trial, np.asarray(True))]


@dataclass(frozen=True)
class _Choice:
    """Picks the best trial for each point of a batch, and explains why a point has no one answer."""

    formula: Formula
    trials: list[PlanTrial]
    fixed: int | None

    @cached_property
    def shape(self) -> BatchShape:
        return np.broadcast_shapes(*(trial.shape for trial in self.trials))

    @cached_property
    def grades(self) -> Indices:
        """A row for each trial; the lower, the better."""
        rows = []
        for trial in self.trials:
            replaceable = trial.replaceable(self.fixed)
            cases = [~trial.is_solved | trial.fails(replaceable), trial.fails(), trial.is_open]
            rows.append(
                np.broadcast_to(np.select(cases, [_UNUSABLE, _UNCLAIMED, _OPEN], _CLAIMED), self.shape)
            )
        return np.array(rows)

    @cached_property
    def best(self) -> Indices:
        return np.asarray(self.grades.argmin(axis=0))

    @cached_property
    def contends(self) -> Mask:
        """A row for each trial: where it is the best, or as good and another answer."""
        found = np.array([self.best == index for index in range(len(self.trials))])
        is_as_good = (self.grades == self.grades.min(axis=0)) & (self.grades != _UNUSABLE)
        for best in map(int, np.flatnonzero(np.bincount(self.best.ravel()))):
            for other in range(best + 1, len(self.trials)):
                if (both := (self.best == best) & is_as_good[other]).any():
                    found[other] |= both & self._is_another_answer(self.trials[best], self.trials[other])
        return found

    @cached_property
    def is_refused(self) -> Mask:
        is_ambiguous = np.array([np.broadcast_to(trial.is_ambiguous, self.shape) for trial in self.trials])
        has_several = (self.contends.sum(axis=0) > 1) | (self.contends & is_ambiguous).any(axis=0)
        return np.asarray(has_several | (self.grades.min(axis=0) == _UNUSABLE))

    def _is_another_answer(self, best: PlanTrial, other: PlanTrial) -> Mask:
        """Where the two differ, and are either two boundaries or two regimes that exclude each other's result."""
        first, second = best.plan.route[-1], other.plan.route[-1]
        is_close = np.isclose(best.values[first.symbol], other.values[first.symbol], rtol=_SAME, atol=0)
        is_same = in_every_entry(is_close, self.formula.ranks.get(first.symbol, 0)) & ~other.is_ambiguous
        if first.is_boundary and first.link != second.link:
            return np.asarray(~is_same)
        return np.asarray(~is_same & ~self._covers(best, other) & ~self._covers(other, best))

    def _covers(self, trial: PlanTrial, other: PlanTrial) -> Mask:
        """Where the conditions of one trial hold at the other's values. Conditions that both share are skipped."""
        values = {**trial.values, **other.values}
        run_checks(self.formula, trial.plan, values)
        shared = [self.formula.when(number) for number in other.plan.claims]
        holds = np.asarray(True)
        for number in trial.plan.claims:
            if self.formula.when(number) not in shared:
                holds = holds & standing(self.formula, number, values).holds
        return holds

    def refusal(self, where: str, known: set[str], wanted: Wanted) -> SheetError:
        """Why there is no one answer, when the trials are of a single point."""
        formula, symbol = self.formula, self.formula.symbols[self.trials[0].plan.route[-1].symbol]
        if self.grades.min() == _UNUSABLE:
            return self._none_usable(symbol.name, where, known)
        rivals = [trial for trial, contends in zip(self.trials, self.contends, strict=True) if contends]
        untold = sorted({n for trial in rivals for n, each in trial.standings.items() if each.is_open})
        if len({formula.when(number) for number in untold}) > 1:
            lacking = (name for t in rivals for name in untold_names(formula, t.plan.claims, t.values))
            return open_regimes(formula, untold, tuple(dict.fromkeys(lacking)))
        for trial in rivals:
            is_early = any(each.counts > 1 for each in trial.attempts[:-1])
            if (is_early or len(rivals) == 1) and (error := trial.error(where)):
                return error
        if symbol.shape:
            cause = f"several equations are claimed{where}, and they disagree on {symbol.name}"
            return SheetError(cause, "Choose one with --equation N")
        roots = np.unique(np.concatenate([trial.attempts[-1].roots for trial in rivals]))
        return several_roots(symbol, roots, wanted.within or EVERYWHERE, where)

    def _none_usable(self, symbol: str, where: str, known: set[str]) -> SheetError:
        formula, reasons = self.formula, dict[int, str]()
        for trial in self.trials:
            for number in trial.replaceable(self.fixed):
                if trial.standings[number].fails:
                    reasons.setdefault(number, broken_claim(formula, number, trial.values, np.asarray(True)))
        if not reasons and (error := self.trials[0].error(where)):
            return error
        others = {other for failed in reasons for other in other_regimes(formula, failed, self.fixed)}
        for number in others.difference(reasons):
            reasons[number] = f"{claim(formula, number)}{self._obstacle(number, known, where)}"
        opening = f"no equation of {formula.id} gives {symbol}{where or ' here'}"
        return none_claimed(opening, (reasons[number] for number in sorted(reasons)))

    def _obstacle(self, number: int, known: set[str], where: str) -> str:
        """What stopped a regime whose own `when` was not at fault."""
        for trial in self.trials:
            if number in trial.plan.claims:
                error = trial.error(where)
                return f", and by it {error.problems[0].cause}" if error else ""
        have = known.union(*(trial.values for trial in self.trials))
        lacking = [name for name in names(self.formula.equations[number - 1]) if name not in have]
        return f", and needs {', '.join(lacking)}" if lacking else ", and cannot be solved from these inputs"
