"""One check's evidence against a formula: its result, and what it could catch."""

import math
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from formulasheet.deadline import time_limit
from formulasheet.equations.conditions import condition_text, names_in
from formulasheet.equations.tree import Applied, Pair, names, walk
from formulasheet.errors import Failure, SheetError, suggest
from formulasheet.judge.batches import Batch
from formulasheet.judge.comparison import STANDARD_ERRORS
from formulasheet.judge.links import JudgedLink, describe, entry_shape, judge_batch
from formulasheet.judge.mishaps import mishap, seconds_for
from formulasheet.judge.parts import Part
from formulasheet.judge.planting import PlantedError
from formulasheet.judge.pooling import pooled_bias
from formulasheet.judge.regimes import regimes
from formulasheet.judge.results import Allowances, CheckResult, Flaw, Series
from formulasheet.judge.stacking import stack
from formulasheet.points import Evidence
from formulasheet.quantities.arrays import Span, for_json
from formulasheet.quantities.formatting import PLAIN
from formulasheet.records.formula import Check, Formula

_PLOTTED_POINTS = 60


@dataclass(frozen=True)
class Trial:
    """One check's result, and what is needed to try planted errors on it. It `counts` if it may earn the mark.

    `compared` has the pairs that it judged, each with the number of its equation. An experiment keeps those
    links as `judged`. A proof has tried the planted errors and the parts already: it lists the errors that it
    `refuted`, has the resolution of each part that it `resolved`, and the span over which it `covers` each symbol.
    """

    result: CheckResult
    counts: bool = False
    compared: Collection[tuple[int, Pair]] = ()
    judged: tuple[JudgedLink, ...] = ()
    refuted: Collection[str] = ()
    resolved: Mapping[Part, float] = field(default_factory=dict)
    covers: Mapping[str, Span] = field(default_factory=dict)
    is_derived: bool = False  # It is a proof from other formulas.
    notices: tuple[str, ...] = ()
    flaws: tuple[Flaw, ...] = ()

    def catches(self, error: PlantedError, is_theorem: bool = False) -> bool:
        """Whether this check rejects the planted error.

        A bound that holds everywhere (`is_theorem`) has no points at which it fails, and a check that gives no `holds`
        names none. An error in such a bound is also caught if it moves the bound off a point where its sides are equal.
        """
        if error.text in self.refuted:
            return True
        for link in self.judged:
            wrong = link.with_side(error.number, error.index, error.side)
            is_sharp = is_theorem or link.batch.holds is None
            if wrong and (wrong.is_caught or (is_sharp and wrong.leaves_equality)):
                return True
        return False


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
    """The trial. Whatever goes wrong in it is this check's failure."""
    if isinstance(evidence, Failure):
        return failed_trial(check, evidence)
    try:
        with time_limit(seconds_for(formula)):
            return _trial(formula, check, evidence)
    except Exception as error:
        return failed_trial(check, Failure(str(mishap(error)), is_sentence=True))


def _trial(formula: Formula, check: Check, evidence: Evidence) -> Trial:
    points = tuple(evidence.points)
    batches, ignored = stack(formula, points)
    by_batch = [list(judge_batch(batch, check)) for batch in batches]
    judged = tuple(link for links in by_batch for link in links)
    if any(batch.denies for batch in batches) and not any(each.is_bound for each in formula.equations):
        raise SheetError("'holds' is for an inequality, and the formula has none. Remove it")
    if not judged:
        return failed_trial(check, Failure(_why_nothing_is_judged(formula, check, batches, ignored)))
    idle = [(batch, _idle_points(batch, links)) for batch, links in zip(batches, by_batch, strict=True)]
    notices = [f"returned '{name}', which is no symbol and was ignored" for name in ignored]
    notices += [*check.method.notices(), *_idle_notice(formula, check, idle)]
    passed = all(link.comparison.passed for link in judged)
    result = check_result(
        check,
        passed=passed,
        points=sum(batch.size - len(indices) for batch, indices in idle),
        series=_series(formula, judged),
        **_worst_point(formula, judged),
    )
    if not passed and (cause := _why_undefined(judged)):
        result = result.model_copy(update={"error": cause, "error_is_sentence": True})
    if passed and (bias := pooled_bias(judged)):
        cause = (
            f"pooled over its {bias.points:,} points, the sides differ by {PLAIN.value(bias.standard_errors, 2)} "
            f"standard errors, where {STANDARD_ERRORS} are allowed. If the equation is right, look for a bias in "
            "the estimate, or for draws that the points share"
        )
        worst = _worst_point(formula, (bias.link,))
        result = result.model_copy(
            update={**worst, "passed": False, "error": cause, "error_is_sentence": True}
        )
    compared = {(link.number, pair) for link in judged if link.number for pair in link.pairs}
    compared |= {(number, (0, 1)) for link in judged for number in link.rests_on if number != link.number}
    about_it = tuple(f"'{check.title}' {notice}" for notice in notices)
    assumed = dict.fromkeys(f"assumed: {text}" for point in points for text in point.assumed)
    return Trial(result, check.is_independent, compared, judged, notices=(*about_it, *assumed))


def _worst_link(judged: Sequence[JudgedLink]) -> JudgedLink:
    """The link that uses the most of its allowance at any point."""
    return max(judged, key=lambda link: link.comparison.usage().max())


def _why_undefined(judged: Sequence[JudgedLink]) -> str:
    """Why a sum, an integral or a list of cases has no value at the worst point, if that is what failed."""
    link = _worst_link(judged)
    index = int(np.argmax(link.comparison.usage()))
    for place, value in link.values.items():
        if np.isnan(value[index]).any() and (
            cause := link.batch.why_undefined(link.equation.sides[place], index)
        ):
            return f"at {link.batch.label(index)}, {cause}"
    return ""


def _idle_points(batch: Batch, links: Sequence[JudgedLink]) -> Sequence[int]:
    """The indices of the points at which nothing was judged."""
    if any(link.batch.size == batch.size for link in links):
        return ()
    is_idle = np.ones(batch.size, bool)
    for link in links:
        is_idle[link.batch.indices] = False
    return list(np.flatnonzero(is_idle))


def _idle_notice(
    formula: Formula, check: Check, idle: Sequence[tuple[Batch, Sequence[int]]]
) -> Iterator[str]:
    places = [(batch, indices[0]) for batch, indices in idle if indices]
    if places:
        count = sum(len(indices) for _, indices in idle)
        more = f" and {count - 1:,} more" if count > 1 else ""
        has_when = any(map(formula.when, formula.equations_for(check)))
        why = (
            "no equation is claimed there, or a symbol is missing"
            if has_when
            else "a symbol is missing there"
        )
        yield f"judges nothing at {places[0][0].label(places[0][1])}{more}: {why}"


def _why_nothing_is_judged(formula: Formula, check: Check, batches: list[Batch], ignored: list[str]) -> str:
    if not batches:
        return "judges nothing: it gave no points"
    if ignored:
        remedy = suggest(ignored[0], formula.symbols, "Return symbols by name")
        return f"judges nothing: it returned '{ignored[0]}', which is no symbol. {remedy}"
    parts = [regime for batch in batches for regime in regimes(batch, check)]
    held, equations = parts[0].batch.values, formula.equations_for(check)
    needed = ((*names(equation), *names_in(formula.when(number))) for number, equation in equations.items())
    lacking = min(([name for name in dict.fromkeys(each) if name not in held] for each in needed), key=len)
    applied = (node.name for each in equations.values() for node in walk(each) if isinstance(node, Applied))
    if function := next((name for name in applied if name not in parts[0].batch.functions), None):
        return f"judges nothing: {function} is a function. Return it as a SymPy expression in its parameters"
    lacking = [name for name in lacking if name not in parts[0].batch.functions]
    if not lacking and not any(part.claimed.intersection(equations) for part in parts):
        conditions = " or ".join(condition_text(formula.when(number)) for number in equations)
        return f"judges nothing: none of its points lies where {conditions}. Move them there"
    if not lacking:  # A symbol that was only worked out is still lacking.
        lacking = list(parts[0].batch.definitions)
    if lacking:
        remedy = "Examples are no evidence: pass or return each symbol"
        return f"judges nothing: the evidence lacks {', '.join(lacking)}. {remedy}"
    return (
        "judges nothing: it returned no symbol of a link that it was not passed. "
        "Return what it measures, 'holds' for a bound, or an expression for a symbol that is differentiated"
    )


def _worst_point(formula: Formula, judged: tuple[JudgedLink, ...]) -> dict[str, Any]:
    """The fields of the result that describe the link and point that use most of their allowance."""
    link = _worst_link(judged)
    comparison, batch = link.comparison, link.batch
    usage = comparison.usage()
    # Of points that fail equally, rounding does not choose: the first is named.
    index = int(np.argmax(usage if comparison.passed else usage >= usage.max() * (1 - 1e-12)))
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
    place, entry = _entry(link, index)
    return {
        "entry": entry,
        "expected": float(comparison.expected[index]),
        "got": float(comparison.got[index]),
        "relative_error": relative,
        "allowed": float(comparison.allowed[index]),
        "allowed_relative": allowed_relative,
        "allowances": _allowances(link, judged),
        "compares": comparison.compares,
        "holds": bool(batch.holds is None or batch.holds[index]) if comparison.compares == "bound" else None,
        "link": describe(formula, link.number, link.equation, link.pairs, place),
        "point": shown,
        "point_label": batch.labels[0] if is_rate else batch.label(index),
    }


def _allowances(shown: JudgedLink, judged: Sequence[JudgedLink]) -> Allowances:
    same = [link.comparison for link in judged if _identity(link) == _identity(shown)]
    amounts = np.concatenate([comparison.allowed for comparison in same])
    with np.errstate(all="ignore"):
        relative = amounts / np.concatenate([comparison.size for comparison in same])
    return Allowances(
        amounts=(float(amounts.min()), float(amounts.max())),
        relative=(float(relative.min()), float(relative.max())),
        has_standard_errors=any(u.any() for link in judged for u in link.batch.u.values()),
    )


def _identity(link: JudgedLink) -> object:
    """A key that is the same for one link in all batches."""
    return link.number, link.equation, link.pairs, link.comparison.compares


def _entry(link: JudgedLink, index: int) -> tuple[tuple[int, ...], str]:
    """The place of the entry that a point shows, and the words for it: 'the imaginary part of entry [2]'."""
    if link.comparison.entry is None:
        return (), ""
    shape = entry_shape(link.values)
    is_imaginary, flat = divmod(int(link.comparison.entry[index]), math.prod(shape))
    place = tuple(map(int, np.unravel_index(flat, shape)))
    words = [f"entry {[each + 1 for each in place]}"] if place else []
    if any(map(np.iscomplexobj, link.values.values())):
        words.insert(0, "the imaginary part" if is_imaginary else "the real part")
    return place, " of ".join(words)


def _series(formula: Formula, judged: tuple[JudgedLink, ...]) -> list[Series]:
    """The points to plot for each link: some at even steps, and the worst."""
    by_link: dict[Any, list[JudgedLink]] = {}
    for link in judged:
        by_link.setdefault(_identity(link), []).append(link)
    return [_one_series(formula, links) for links in by_link.values()]


def _one_series(formula: Formula, links: list[JudgedLink]) -> Series:
    first = links[0]
    usage = np.concatenate([link.comparison.usage() for link in links])
    evenly = np.linspace(0, len(usage) - 1, min(len(usage), _PLOTTED_POINTS)).astype(int)
    kept = sorted({*evenly.tolist(), int(np.argmax(usage))})

    def column(parts: list[Any]) -> list[Any]:
        return list(np.concatenate(parts)[kept].tolist())

    def inputs_of(link: JudgedLink) -> Mapping[str, Any]:
        scalars = {
            name: value
            for name, value in link.batch.values.items()
            if value.ndim == 1 and np.isrealobj(value)
        }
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
