"""One check's evidence against a formula: its result, what it could catch, and its error along a sweep."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from formulasheet.equations.tree import Pair, names
from formulasheet.errors import Failure, SheetError, suggest
from formulasheet.judge.batches import Batch, stack
from formulasheet.judge.comparison import JudgedLink, describe, judge_batch
from formulasheet.judge.planting import PlantedError
from formulasheet.judge.results import CheckResult, Series, SweepCurve, SweepResult
from formulasheet.points import Evidence
from formulasheet.quantities.arrays import Floats, for_json
from formulasheet.records.formula import Check, Formula, Sweep

_PLOTTED_POINTS = 60
LEVELS = {"0.1 %": 1e-3, "1 %": 1e-2}


@dataclass(frozen=True)
class Trial:
    """One check's result, and what is needed to try planted errors on it. It `counts` if it may earn the mark.

    `compared` has the pairs that it judged, each with the number of its equation. An experiment keeps those
    links as `judged`. A proof has tried the planted errors already, and lists the ones that it `refuted`.
    """

    result: CheckResult
    counts: bool = False
    compared: Collection[tuple[int, Pair]] = ()
    judged: tuple[JudgedLink, ...] = ()
    refuted: Collection[str] = ()
    notices: tuple[str, ...] = ()

    def catches(self, error: PlantedError) -> bool:
        if error.text in self.refuted:
            return True
        links = (link for link in self.judged if link.number == error.number)
        own = (link.with_side(error.index, error.side) for link in links)
        return any(comparison is not None and not comparison.passed for comparison in own)


def check_result(check: Check, **fields: Any) -> CheckResult:
    return CheckResult(
        title=check.title, kind=check.kind, tolerance=check.tolerance, absolute=check.absolute, **fields
    )


def failed_trial(check: Check, failure: Failure) -> Trial:
    result = check_result(
        check,
        passed=False,
        error=failure.error,
        error_is_sentence=failure.is_sentence,
        traceback=failure.traceback,
        point=dict(failure.point),
        point_label=failure.label,
    )
    return Trial(result)


def try_evidence(formula: Formula, check: Check, evidence: Evidence | Failure) -> Trial:
    if isinstance(evidence, Failure):
        return failed_trial(check, evidence)
    try:
        batches, ignored = stack(formula, evidence.points)
        judged = tuple(link for batch in batches for link in judge_batch(batch, check))
    except SheetError as error:
        return failed_trial(check, Failure(str(error), is_sentence=True))
    has_bound = any(equation.is_bound for equation in formula.equations)
    if any(batch.denies for batch in batches) and not has_bound:
        cause = "'holds' is for an inequality, and the formula has none. Remove it"
        return failed_trial(check, Failure(cause, is_sentence=True))
    if not judged:
        return failed_trial(check, Failure(_why_nothing_is_judged(formula, check, batches, ignored)))
    used = {link.batch.labels: link.batch for link in judged}  # The labels identify a batch and its copies.
    notices = [f"'{check.title}' returned '{name}', which is no symbol and was ignored" for name in ignored]
    notices += [f"'{check.title}' {notice}" for notice in check.method.notices()]
    if idle := [label for batch in batches if batch.labels not in used for label in batch.labels]:
        more = f" and {len(idle) - 1} more" if len(idle) > 1 else ""
        notices.append(f"'{check.title}' judges nothing at {idle[0]}{more}: a symbol is missing there")
    result = check_result(
        check,
        passed=all(link.comparison.passed for link in judged),
        points=sum(batch.size for batch in used.values()),
        series=_series(formula, judged),
        **_worst(formula, judged),
    )
    compared = {(link.number, pair) for link in judged if link.number for pair in link.pairs}
    return Trial(result, check.is_independent, compared, judged, notices=tuple(notices))


def _why_nothing_is_judged(formula: Formula, check: Check, batches: list[Batch], ignored: list[str]) -> str:
    if not batches:
        return "judges nothing: it gave no points"
    if ignored:
        remedy = suggest(ignored[0], formula.symbols, "Return symbols by name")
        return f"judges nothing: it returned '{ignored[0]}', which is no symbol. {remedy}"
    held = batches[0].with_constants().values
    equations = formula.equations_for(check).values()
    lacking = min(([name for name in names(equation) if name not in held] for equation in equations), key=len)
    if lacking:
        remedy = "Examples are no evidence: pass or return each symbol"
        return f"judges nothing: the evidence lacks {', '.join(lacking)}. {remedy}"
    return (
        "judges nothing: it returned no symbol of a link that it was not passed. "
        "Return what it measures, 'holds' for a bound, or an expression for a symbol that is differentiated"
    )


def _worst(formula: Formula, judged: tuple[JudgedLink, ...]) -> dict[str, Any]:
    """The fields of the result that describe the link and point that use most of their allowance."""
    link = max(judged, key=lambda link: link.comparison.usage().max())
    comparison, batch = link.comparison, link.batch
    index = int(np.argmax(comparison.usage()))
    is_rate = comparison.compares == "rate"
    with np.errstate(all="ignore"):
        size = comparison.size[index]
        against_zero = comparison.expected[index] == 0 or (comparison.got[index] == 0 and comparison.passed)
        relative = None if against_zero else float(np.maximum(comparison.error[index], 0) / size)
        allowed_relative = None if against_zero else float(comparison.allowed[index] / size)
    # A rate is about all its draws, so only the inputs that they share describe its point.
    shown = {
        name: for_json(value[index])
        for name, value in batch.values.items()
        if (name in batch.found or name not in formula.constants)
        and not (is_rate and np.ptp(value, axis=0).any())
    }
    return {
        "expected": float(comparison.expected[index]),
        "got": float(comparison.got[index]),
        "relative_error": relative,
        "allowed": float(comparison.allowed[index]),
        "allowed_relative": allowed_relative,
        "compares": comparison.compares,
        "holds": bool(batch.holds is None or batch.holds[index]) if comparison.compares == "bound" else None,
        "link": describe(formula, link.number, link.equation, link.pairs),
        "point": shown,
        "point_label": batch.labels[0] if is_rate else batch.label(index),
    }


def _series(formula: Formula, judged: tuple[JudgedLink, ...]) -> list[Series]:
    """The points to plot for each link: some at even steps, and the worst."""
    by_link: dict[Any, list[JudgedLink]] = {}
    for link in judged:
        key = (link.number, link.equation, link.pairs, link.comparison.compares)
        by_link.setdefault(key, []).append(link)
    return [_one_series(formula, links) for links in by_link.values()]


def _one_series(formula: Formula, links: list[JudgedLink]) -> Series:
    first = links[0]
    usage = np.concatenate([link.comparison.usage() for link in links])
    evenly = np.linspace(0, len(usage) - 1, min(len(usage), _PLOTTED_POINTS)).astype(int)
    kept = sorted({*evenly.tolist(), int(np.argmax(usage))})

    def column(parts: list[Any]) -> list[Any]:
        return list(np.concatenate(parts)[kept].tolist())

    def inputs_of(link: JudgedLink) -> Mapping[str, Any]:
        scalars = {name: value for name, value in link.batch.values.items() if value.ndim == 1}
        if link.comparison.compares != "rate":
            return scalars
        return {name: value[:1] for name, value in scalars.items() if not np.ptp(value)}

    inputs = [inputs_of(link) for link in links]
    in_all = [name for name in inputs[0] if all(name in each for each in inputs)]
    shared = {name: column([each[name] for each in inputs]) for name in in_all}
    batches = [link.batch for link in links]
    said = [np.ones(batch.size, bool) if batch.holds is None else batch.holds for batch in batches]
    return Series(
        link=describe(formula, first.number, first.equation, first.pairs),
        compares=first.comparison.compares,
        got=column([link.comparison.got for link in links]),
        expected=column([link.comparison.expected for link in links]),
        allowed=column([link.comparison.allowed for link in links]),
        holds=column(said) if first.comparison.compares == "bound" else [],
        inputs={name: values for name, values in shared.items() if len(set(values)) > 1},
    )


def judge_sweep(formula: Formula, sweep: Sweep, evidence: Evidence | Failure) -> SweepResult:
    trial = try_evidence(formula, sweep.check, evidence)
    by_link: dict[Any, list[JudgedLink]] = {}
    for link in trial.judged:
        if link.number and link.comparison.compares == "values" and sweep.over in link.batch.values:
            by_link.setdefault((link.number, link.pairs), []).append(link)
    curves = [_curve(formula, sweep, links) for links in by_link.values()]
    error = trial.result.error or ("" if curves else f"compares no two sides along {sweep.over}")
    return SweepResult(title=sweep.check.title, over=sweep.over, curves=curves, error=error)


def _curve(formula: Formula, sweep: Sweep, links: list[JudgedLink]) -> SweepCurve:
    batches = [link.batch for link in links]
    values = np.concatenate([batch.values[sweep.over].reshape(batch.size, -1)[:, 0] for batch in batches])
    with np.errstate(all="ignore"):
        errors = np.concatenate([link.comparison.error / link.comparison.size for link in links])
    order = [index for index in np.argsort(values, kind="stable") if np.isfinite(values[index])]
    values, errors = values[order], errors[order]
    return SweepCurve(
        link=describe(formula, links[0].number, links[0].equation, links[0].pairs),
        values=values.tolist(),
        relative_error=errors.tolist(),
        reaches={name: _crossing(values, errors, level) for name, level in LEVELS.items()},
    )


def _crossing(values: Floats, errors: Floats, level: float) -> float | None:
    """Where the error first reaches `level`, from the sweep's better end. Interpolated log-log where possible."""
    values, errors = values[np.isfinite(errors)], errors[np.isfinite(errors)]
    if len(errors) and errors[0] > errors[-1]:
        values, errors = values[::-1], errors[::-1]
    steps = np.flatnonzero((errors[:-1] < level) & (errors[1:] >= level))
    if not steps.size:
        return None
    x, y = values[steps[0] : steps[0] + 2], errors[steps[0] : steps[0] + 2]
    if x.min() > 0 and y.min() > 0:
        return float(np.exp(np.interp(np.log(level), np.log(y), np.log(x))))
    return float(np.interp(level, y, x))
