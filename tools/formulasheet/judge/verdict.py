"""A formula's status, from its units, its trials and its planted errors."""

from collections import Counter
from collections.abc import Sequence

from formulasheet.equations.meaning import UnitMismatch
from formulasheet.equations.parser import parse_equation
from formulasheet.equations.printers.text import to_text
from formulasheet.equations.tree import Pair, without_groups
from formulasheet.errors import SheetError
from formulasheet.judge.advice import explain
from formulasheet.judge.comparison import unjudged_links
from formulasheet.judge.planting import PlantedError, plant
from formulasheet.judge.probes import Probes
from formulasheet.judge.results import Catcher, FormulaResult, Planted, PlantedResult, Status, SweepResult
from formulasheet.judge.trial import Trial
from formulasheet.records.formula import Formula
from formulasheet.records.toml import KeyPath

_MANY_POINTS = 10_000  # A check with more is tried last on each planted error.


def unit_errors(formula: Formula) -> list[str]:
    errors = []
    for equation in formula.equations:
        try:
            formula.dimensions.of_equation(equation)
        except UnitMismatch as mismatch:
            errors.append(f"units disagree in {to_text(equation)}: {mismatch}")
    return errors


def verdict(formula: Formula, trials: Sequence[Trial], sweeps: Sequence[SweepResult] = ()) -> FormulaResult:
    """The formula's result, from a trial for each of its checks."""
    errors = unit_errors(formula)
    counted = {number: trial for number, trial in enumerate(trials, 1) if trial.counts}
    planted, unjudged = Planted(), []
    notices = [notice for trial in trials for notice in trial.notices]
    status: Status
    if errors or not all(trial.result.passed for trial in trials):
        status = "failed"
    elif not trials:
        status = "unchecked"
    else:
        compared = {pair for trial in counted.values() for pair in trial.compared}
        unjudged = unjudged_links(formula, compared)
        planted, idle_excuses = _plant_and_catch(formula, counted, compared)
        notices += idle_excuses
        status = "weak" if unjudged or planted.survivors else "checked"
    first_to_catch = Counter(error.caught_by for error in planted.errors)
    return FormulaResult(
        id=formula.id,
        file=formula.file,
        status=status,
        units_ok=not errors,
        unit_errors=errors,
        checks=[t.result.model_copy(update={"caught": first_to_catch[n]}) for n, t in enumerate(trials, 1)],
        planted=planted,
        unjudged=unjudged,
        omissions=[text for _, text in omissions(formula)],
        notices=notices + [f"the sweep '{sweep.title}' {sweep.error}" for sweep in sweeps if sweep.error],
        sweeps=list(sweeps),
    )


def omissions(formula: Formula) -> list[tuple[KeyPath, str]]:
    """What --strict asks for besides the mark, each with its place in the record."""
    found: list[tuple[KeyPath, str]] = []
    if not formula.sources:
        found.append((("sources",), "the record cites no source"))
    for index, check in enumerate(formula.checks):
        if not check.why.strip():
            found.append((("checks", index), f"the check '{check.title}' has no why"))
    return found


def _plant_and_catch(
    formula: Formula, trials: dict[int, Trial], compared: set[tuple[int, Pair]]
) -> tuple[Planted, list[str]]:
    """What became of each planted error, and a notice for each excuse that was not needed."""
    judged = [link for trial in trials.values() for link in trial.judged]
    probes = Probes(formula, {name for link in judged for name in link.batch.expressions})
    excuses = {_as_plain_text(excuse.error, formula): excuse for excuse in formula.excused}
    cheapest_first = sorted(trials, key=lambda number: trials[number].result.points > _MANY_POINTS)
    outcomes: list[PlantedResult] = []
    survivors: list[PlantedError] = []
    for error in plant(formula, probes):
        caught_by: Catcher = "units"
        why = ""
        if not error.breaks_units:
            caught_by = next((number for number in cheapest_first if trials[number].catches(error)), None)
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
        return to_text(parse_equation(typed, formula.symbols).map(without_groups))
    except SheetError:  # A constant's definition has a unit, which the parser does not read.
        return " ".join(typed.split())
