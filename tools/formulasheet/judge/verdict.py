"""A formula's status, from its units, its trials and its planted errors."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from formulasheet.equations.meaning import UnitMismatch
from formulasheet.equations.parser import parse_equation
from formulasheet.equations.printers.text import to_text
from formulasheet.equations.tree import Equation, Group, Node, children, with_children
from formulasheet.errors import SheetError
from formulasheet.judge.advice import explain
from formulasheet.judge.links import unjudged_links
from formulasheet.judge.planting import PlantedError, plant
from formulasheet.judge.probes import Probes
from formulasheet.judge.results import FormulaResult, Planted, PlantedResult, Status, SweepResult
from formulasheet.judge.trial import Trial
from formulasheet.records.formula import Formula


def unit_errors(formula: Formula) -> list[str]:
    errors = []
    for equation in formula.equations:
        try:
            formula.dimensions.of_equation(equation)
        except UnitMismatch as mismatch:
            errors.append(f"units disagree in {to_text(equation)}: {mismatch}")
    return errors


def verdict(formula: Formula, trials: Sequence[Trial], sweeps: Sequence[SweepResult] = ()) -> FormulaResult:
    """`trials` has one entry for each check."""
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
        unjudged = unjudged_links(formula, {pair for trial in counted.values() for pair in trial.compared})
        planted = _plant_and_catch(formula, counted, notices)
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
        omissions=_omissions(formula),
        notices=notices + [f"the sweep '{sweep.title}' {sweep.error}" for sweep in sweeps if sweep.error],
        sweeps=list(sweeps),
    )


def _omissions(formula: Formula) -> list[str]:
    lacking = [] if formula.sources else ["the record cites no source"]
    return lacking + [
        f"the check '{check.title}' has no why" for check in formula.checks if not check.why.strip()
    ]


def _plant_and_catch(formula: Formula, trials: dict[int, Trial], notices: list[str]) -> Planted:
    judged = [link for trial in trials.values() for link in trial.judged]
    probes = Probes(formula, {name for link in judged for name in link.batch.expressions})
    excuses = {_plain(excuse.error, formula): excuse for excuse in formula.excused}
    cheapest_first = sorted(trials, key=lambda number: trials[number].result.points > 10_000)
    errors: list[PlantedResult] = []
    survivors: list[PlantedError] = []
    for mutant in plant(formula, probes):
        fields = {"equation": mutant.number, "text": mutant.text, "change": mutant.change}
        catcher = (
            "units"
            if mutant.breaks_units
            else next((n for n in cheapest_first if trials[n].catches(mutant)), None)
        )
        excuse = excuses.pop(_plain(mutant.text, formula), None) if excuses and catcher is None else None
        if excuse:
            errors.append(
                PlantedResult.model_validate(fields | {"caught_by": "excused", "excuse": excuse.why})
            )
        else:
            errors.append(PlantedResult.model_validate(fields | {"caught_by": catcher}))
            survivors += [mutant] * (catcher is None)
    notices += [
        f"the excuse for '{excuse.error}' matches no survivor; remove it" for excuse in excuses.values()
    ]
    excused = [error.text for error in errors if error.caught_by == "excused"]
    compared = {pair for trial in trials.values() for pair in trial.compared}
    return Planted(
        total=len(errors) - len(excused),
        caught=len(errors) - len(excused) - len(survivors),
        by_units=sum(error.caught_by == "units" for error in errors),
        survivors=[mutant.text for mutant in survivors],
        excused=excused,
        groups=explain(formula, survivors, judged, compared, probes),
        errors=errors,
    )


def _plain(text: str, formula: Formula) -> str:
    """An equation's text, whatever its spaces, its spelling and its spare brackets."""
    try:
        equation = parse_equation(text, formula.symbols)
    except SheetError:
        return " ".join(text.split())
    return to_text(Equation(tuple(map(_without_groups, equation.members)), equation.relations))


def _without_groups(node: Node) -> Node:
    parts = [_without_groups(child) for child in children(node)]
    return parts[0] if isinstance(node, Group) else with_children(node, parts)
