"""Whether the uncertainty of the inputs reaches past a jump, or past the edge of a `when`."""

import itertools
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from functools import reduce
from typing import TypeVar

import numpy as np

from formulasheet.calculate.batches import Mask, in_every_entry, point_warning
from formulasheet.calculate.candidates import retrace
from formulasheet.calculate.claims import claim
from formulasheet.calculate.discontinuities import jumps_in
from formulasheet.calculate.given import Input
from formulasheet.calculate.inputs import entry_shape
from formulasheet.calculate.replay import retraced
from formulasheet.calculate.solution import ExactSolution
from formulasheet.calculate.trials import PlanTrial, follow_plan, standing
from formulasheet.equations.printers.text import to_text
from formulasheet.equations.tree import Node
from formulasheet.equations.values import evaluate, evaluate_ranked, is_approximated
from formulasheet.quantities.arrays import Floats
from formulasheet.quantities.formatting import PLAIN, first_few

T = TypeVar("T")

_NAMED_CAUSES = 12
_JUMP_REACH = 4  # In standard uncertainties; about as far as the draws of Monte Carlo go.
_BESIDE = 0.37  # A move that is unlikely to end on a round number.
_UNSEEN = "which first order leaves out"


class _Jumps:
    """The parts of a trial's links that can jump."""

    def __init__(self, trial: PlanTrial) -> None:
        self._ranks = trial.formula.ranks
        jumps = (jump for move in trial.plan.route for jump in jumps_in(move.link))
        self.marks = {(part, mark): evaluate(mark, trial.values, self._ranks) for part, mark in jumps}

    def passed(self, values: Mapping[str, Floats]) -> Iterator[tuple[Node, Mask]]:
        """Each part, and where these values lie on another side of a jump than the best estimates."""
        for (part, mark), best in self.marks.items():
            found, rank = evaluate_ranked(mark, values, self._ranks)
            yield part, ~in_every_entry((found == best) | np.isnan(best), rank)


class Crossings:
    """Counts the Monte Carlo draws that pass a jump, or break a condition that holds at the best estimates."""

    def __init__(self, trial: PlanTrial) -> None:
        self.trial = trial
        self._watched = [number for number, each in trial.standings.items() if each.holds]
        self._outside = Counter[int]()
        self._jumps, self._beyond = _Jumps(trial), Counter[Node]()

    def count(self, drawn: Mapping[str, Floats]) -> None:
        """Add some draws, given with all that the route found from them."""
        formula, values = self.trial.formula, dict(drawn)
        for move, step in zip(self.trial.plan.checks, self.trial.checks, strict=True):
            values[move.symbol] = retrace(formula, move, step, values)
        self._beyond.update({part: int(passed.sum()) for part, passed in self._jumps.passed(values)})
        for number in self._watched:
            self._outside[number] += int(standing(formula, number, values).fails.sum())

    def warnings(self, draws: int) -> Iterator[str]:
        for number, count in self._outside.items():
            if count:
                share = f"{PLAIN.share(count / draws, 2)} of the Monte Carlo draws"
                yield f"{claim(self.trial.formula, number)}; {share} lie outside, and use it all the same"
        for part, count in self._beyond.items():
            if count:
                share = f"{PLAIN.share(count / draws, 2)} of the Monte Carlo draws"
                yield f"{share} pass a step of {to_text(part)}, {_UNSEEN}"


def nearby_edges(solution: ExactSolution, uncertain: Mapping[str, Input]) -> Iterator[str]:
    """In place of Monte Carlo: a warning for each `when` and each jump that one input can pass within its u."""
    for number, (points, inputs) in _gathered(_broken_claims(solution, uncertain)).items():
        near = f"{claim(solution.formula, number)}, whose edge is within two standard uncertainties of"
        yield point_warning(points, f"{near} an input", f"{near} {inputs}")
    for part, (points, inputs) in _gathered(_passed_jumps(solution, uncertain)).items():
        near = f"{to_text(part)} has a step within {_JUMP_REACH} standard uncertainties of"
        yield point_warning(points, f"{near} an input, {_UNSEEN}", f"{near} {inputs}, {_UNSEEN}")


def _broken_claims(
    solution: ExactSolution, uncertain: Mapping[str, Input]
) -> Iterator[tuple[int, str, Mask]]:
    """An equation, an input, and the points at which moving that by twice its u breaks the equation's `when`."""
    for piece in solution.pieces:
        trial = piece.trial
        for name, value, label in _moved(solution, uncertain, 2) if trial.plan.claims else ():
            moved = follow_plan(solution.formula, trial.plan, {**trial.values, name: value}, solution.wanted)
            for number, each in moved.standings.items():
                yield number, label, piece.points & trial.standings[number].holds & each.fails


def _passed_jumps(
    solution: ExactSolution, uncertain: Mapping[str, Input]
) -> Iterator[tuple[Node, str, Mask]]:
    """A part that can jump, an input, and the points at which moving that passes a jump."""
    for piece in solution.pieces:
        jumps = _Jumps(piece.trial)
        for name, value, label in _moved(solution, uncertain, _JUMP_REACH) if jumps.marks else ():
            for part, passed in jumps.passed(retraced(piece.trial, {name: value})):
                yield part, label, piece.points & passed


def _gathered(crossings: Iterable[tuple[T, str, Mask]]) -> dict[T, tuple[Mask, str]]:
    """For each thing that is crossed anywhere: the points at which it is, and a list of the inputs that cross it."""
    by_input: dict[T, dict[str, Mask]] = {}
    for crossed, label, points in crossings:
        if np.any(points):
            causes = by_input.setdefault(crossed, {})
            causes[label] = points | causes.get(label, False)
    return {
        crossed: (reduce(np.logical_or, causes.values()), first_few(list(causes), _NAMED_CAUSES))
        for crossed, causes in by_input.items()
    }


def is_isolated(solution: ExactSolution, uncertain: Mapping[str, Input]) -> bool:
    """Whether an endless sum or an integral has a value at the best estimates only. Draws would be slow to show it."""
    trial = solution.pieces[0].trial
    if not any(is_approximated(move.link) for move in trial.plan.route):
        return False
    lost: dict[str, bool] = {}
    for name, value, label in _moved(solution, uncertain, _BESIDE):
        is_lost = bool(np.isnan(retraced(trial, {name: value})[solution.symbol]).any())
        lost[label] = lost.get(label, True) and is_lost
    return any(lost.values())


def _moved(
    solution: ExactSolution, uncertain: Mapping[str, Input], times: float
) -> Iterator[tuple[str, Floats, str]]:
    """Each input with one entry moved by so many times its u, and the name of that entry."""
    for name, given in uncertain.items():
        for entry, reach in itertools.product(
            np.ndindex(entry_shape(solution.formula, name, given)), (-times, times)
        ):
            if (u := given.u[(..., *entry)]).any():
                value = np.array(given.value)
                value[(..., *entry)] += reach * u
                yield name, given.form.joined(value), given.form.label(name, entry)
