"""A formula's status, from its units, its trials, its planted errors and the doubts that remain."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from formulasheet.deadline import time_limit
from formulasheet.equations.dimensions import UnitMismatch
from formulasheet.equations.printers.text import to_text
from formulasheet.judge import doubts
from formulasheet.judge.branches import untaken
from formulasheet.judge.catching import plant_and_catch
from formulasheet.judge.coverage import coverage_of, single_lengths, span_doubts
from formulasheet.judge.links import unjudged_links
from formulasheet.judge.mishaps import mishap, seconds_for
from formulasheet.judge.parts import Part
from formulasheet.judge.poles import pole_in
from formulasheet.judge.probes import Probes
from formulasheet.judge.resolution import resolutions
from formulasheet.judge.results import Flaw, FormulaResult, PartResult, Planted, SweepResult
from formulasheet.judge.trial import Trial
from formulasheet.quantities.arrays import hull
from formulasheet.quantities.unit import Unit
from formulasheet.records.formula import Formula
from formulasheet.records.models import Status
from formulasheet.records.toml import KeyPath


def unit_errors(formula: Formula) -> list[str]:
    errors = []
    for equation in formula.equations:
        try:
            formula.dimensions.of_equation(equation)
        except UnitMismatch as mismatch:
            errors.append(f"units disagree in {to_text(equation)}: {mismatch}")
    return errors


def verdict(formula: Formula, trials: Sequence[Trial], sweeps: Sequence[SweepResult] = ()) -> FormulaResult:
    """The formula's result, from a trial for each of its checks. What stops the judge withholds the mark."""
    errors = unit_errors(formula)
    has_failed = bool(errors) or not all(trial.result.passed for trial in trials)
    is_verified = any(trial.result.kind != "measurement" for trial in trials)
    found: list[Flaw | str] = [flaw for trial in trials for flaw in trial.flaws]
    found += [notice for trial in trials for notice in trial.notices]
    fields: dict[str, Any] = {"planted": Planted(), "unjudged": []}
    try:
        with time_limit(seconds_for(formula)):
            found += doubts.of_record(formula, trials)
            if is_verified and not has_failed:
                found += _weigh(
                    formula, {n: trial for n, trial in enumerate(trials, 1) if trial.counts}, fields
                )
    except Exception as error:
        problem, line = mishap(error), formula.document.line("equations")
        cause = f"the judge could not finish: {problem.cause}"
        found.append(Flaw(cause=cause, remedy=problem.remedy, line=line, is_unfinished=True))
    found += [f"the sweep '{sweep.title}' {sweep.error}" for sweep in sweeps if sweep.error]
    flaws = [doubt for doubt in dict.fromkeys(found) if isinstance(doubt, Flaw)]
    status: Status = "weak" if flaws or fields["unjudged"] or fields["planted"].survivors else "checked"
    if has_failed or not is_verified:
        status = "failed" if has_failed else "unchecked"
    first_to_catch = Counter(error.caught_by for error in fields["planted"].errors)
    return FormulaResult(
        id=formula.id,
        file=formula.file,
        status=status,
        draft=formula.is_draft,
        units_ok=not errors,
        unit_errors=errors,
        checks=[t.result.model_copy(update={"caught": first_to_catch[n]}) for n, t in enumerate(trials, 1)],
        omissions=[text for _, text in omissions(formula)],
        flaws=flaws,
        notices=[doubt for doubt in dict.fromkeys(found) if isinstance(doubt, str)],
        sweeps=list(sweeps),
        validated=not has_failed and any(trial.result.validates for trial in trials),
        **fields,
    )


def _weigh(formula: Formula, counted: Mapping[int, Trial], fields: dict[str, Any]) -> Iterator[Flaw | str]:
    """Plant the errors, find the resolution and the tested spans, and yield the doubts.

    Each finding goes into `fields` at once, so that it is kept if the judge runs out of time later.
    """
    trials = list(counted.values())
    probes = Probes(
        formula, {name for trial in trials for link in trial.judged for name in link.batch.expressions}
    )
    compared = {pair for trial in trials for pair in trial.compared}
    fields["unjudged"] = unjudged_links(formula, compared)
    fields["planted"], idle_excuses = plant_and_catch(formula, counted, compared, probes)
    yield from idle_excuses
    if not trials:
        return
    parts = resolutions(formula, trials, probes)
    fields["parts"] = [_part_result(formula, part, resolution) for part, resolution in parts.items()]
    figures = [resolution for resolution in parts.values() if resolution is not None]
    fields["resolution"] = max(figures) if figures and len(figures) == len(parts) else None
    yield from doubts.of_parts(formula, parts)
    coverages = [coverage_of(formula, number, trials) for number in range(1, len(formula.equations) + 1)]
    # One span for entries in mixed units is held against the claim, but would tell a reader nothing.
    plain = {name for name, symbol in formula.symbols.items() if isinstance(symbol.unit, Unit)}
    spans = [{name: span for name, span in each.tested.items() if name in plain} for each in coverages]
    fields["tested_by_equation"] = spans
    by_name = {name: [each[name] for each in spans if name in each] for name in formula.symbols}
    fields["tested"] = {name: hull(found) for name, found in by_name.items() if found}
    for coverage in coverages:
        if pole := pole_in(formula, coverage.number, probes):
            yield pole
        if not coverage.has_proof:
            yield from untaken(formula, coverage.number, coverage.batches)
        if formula.shapes:
            yield from single_lengths(formula, coverage)
        yield from span_doubts(formula, coverage, probes)
        yield from doubts.of_inputs(formula, coverage, list(parts), probes)
    for trial in trials:
        yield from doubts.of_check(formula, trial)


def _part_result(formula: Formula, part: Part, resolution: float | None) -> PartResult:
    text, latex = to_text(part.node), formula.latex(part.node)
    return PartResult(equation=part.number, kind=part.kind, text=text, latex=latex, resolution=resolution)


def omissions(formula: Formula) -> list[tuple[KeyPath, str]]:
    """What --strict asks for besides the mark, each with its place in the record."""
    found: list[tuple[KeyPath, str]] = []
    if not formula.sources:
        found.append((("sources",), "the record cites no source"))
    for index, check in enumerate(formula.checks):
        if not check.why.strip():
            found.append((("checks", index), f"the check '{check.title}' has no why"))
    return found
