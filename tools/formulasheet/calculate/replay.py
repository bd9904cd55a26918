"""Repeating a solution for many draws of its inputs. Each keeps to the route and root of the best estimates."""

from collections.abc import Mapping, Sequence

import numpy as np

from formulasheet.calculate.batches import over_entries
from formulasheet.calculate.candidates import retrace
from formulasheet.calculate.complex_parts import NumberForm, unpacked
from formulasheet.calculate.solution import ExactSolution
from formulasheet.calculate.trials import PlanTrial
from formulasheet.quantities.arrays import Floats


def replay(solution: ExactSolution, forms: Mapping[str, NumberForm], *drawn: Floats) -> Floats:
    """The symbol in SI, or its parts, from draws of the inputs that have these forms. The first axis counts them."""
    ranks, batch, count = solution.formula.ranks, solution.shape, len(drawn[0])
    values = {}
    for name, draws in joined_draws(forms, drawn).items():
        lacking = len(batch) + ranks.get(name, 0) - (draws.ndim - 1)
        values[name] = draws.reshape(count, *(1,) * lacking, *draws.shape[1:])
    found: Floats = np.zeros(())
    for piece in solution.pieces:
        points = over_entries(piece.points, ranks.get(solution.symbol, 0))
        found = np.where(points, retraced(piece.trial, values)[solution.symbol], found)
    return unpacked(np.broadcast_to(found, (count, *solution.si.shape)))


def joined_draws(forms: Mapping[str, NumberForm], drawn: Sequence[Floats]) -> dict[str, Floats]:
    return {name: form.joined(each) for (name, form), each in zip(forms.items(), drawn, strict=True)}


def retraced(trial: PlanTrial, drawn: Mapping[str, Floats]) -> dict[str, Floats]:
    """All that the trial read and that its route found, with these draws in place of the best estimates."""
    values = {**trial.values, **drawn}
    for move, step in zip(trial.plan.route, trial.steps, strict=True):
        values[move.symbol] = retrace(trial.formula, move, step, values)
    return values
