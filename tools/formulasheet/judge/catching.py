"""What becomes of each planted error: which check catches it, or why none does."""

from collections.abc import Collection, Mapping

import numpy as np

from formulasheet.equations.conditions import satisfied
from formulasheet.equations.printers.text import to_text
from formulasheet.equations.tree import Pair, needs_expressions, without_groups
from formulasheet.errors import SheetError
from formulasheet.judge.advice import explain
from formulasheet.judge.planting import PlantedError, plant
from formulasheet.judge.probes import Probes
from formulasheet.judge.results import Catcher, Planted, PlantedResult
from formulasheet.judge.trial import Trial
from formulasheet.records.formula import Formula
from formulasheet.records.meaning import read_equation

_MANY_POINTS = 10_000  # A check with more is tried last on each planted error.


def plant_and_catch(
    formula: Formula, trials: Mapping[int, Trial], compared: Collection[tuple[int, Pair]], probes: Probes
) -> tuple[Planted, list[str]]:
    """What became of each planted error, and a notice for each excuse that was not needed."""
    judged = [link for trial in trials.values() for link in trial.judged]
    theorems = {n for n in range(1, len(formula.equations) + 1) if _is_theorem(formula, n, probes)}
    excuses = {_as_plain_text(excuse.error, formula): excuse for excuse in formula.excused}
    cheapest_first = sorted(trials, key=lambda number: trials[number].result.points > _MANY_POINTS)
    outcomes: list[PlantedResult] = []
    survivors: list[PlantedError] = []
    for error in plant(formula, probes):
        caught_by: Catcher = "units"
        why = ""
        if not error.breaks_units:
            is_theorem = error.number in theorems
            caught_by = next((n for n in cheapest_first if trials[n].catches(error, is_theorem)), None)
        if caught_by is None:
            if excuse := excuses.pop(to_text(error.equation(formula).map(without_groups)), None):
                caught_by, why = "excused", excuse.why
            else:
                survivors.append(error)
        number, text, change = error.number, error.text, error.description
        outcomes.append(
            PlantedResult(equation=number, text=text, change=change, caught_by=caught_by, excuse=why)
        )
    excused = [outcome.text for outcome in outcomes if outcome.caught_by == "excused"]
    planted = Planted(
        total=len(outcomes) - len(excused),
        caught=len(outcomes) - len(excused) - len(survivors),
        by_units=sum(outcome.caught_by == "units" for outcome in outcomes),
        survivors=[error.text for error in survivors],
        excused=excused,
        groups=explain(formula, survivors, judged, compared, probes),
        errors=outcomes,
    )
    idle = [f"the excuse for '{each.error}' matches no survivor; remove it" for each in excuses.values()]
    return planted, idle


def _as_plain_text(typed: str, formula: Formula) -> str:
    """An excused equation as the engine would print it, whatever its spaces, its spelling and its spare brackets."""
    try:
        return to_text(read_equation(typed, formula.symbols, allows_levels=True).map(without_groups))
    except SheetError:  # A constant's definition has a unit, which the parser does not read.
        return " ".join(typed.split())


def _is_theorem(formula: Formula, number: int, probes: Probes) -> bool:
    """Whether the equation is a bound that holds for all values of its symbols, as the triangle inequality does."""
    equation = formula.equations[number - 1]
    if not equation.is_bound or needs_expressions(equation):
        return False
    return bool(np.all(satisfied((equation,), probes.of_equation(number).batch.values, formula.ranks)))
