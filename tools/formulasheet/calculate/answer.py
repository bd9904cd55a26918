"""Everything that a formula says about some inputs, and how `eval` prints it as text or as JSON."""

import itertools
import math
import textwrap
from collections.abc import Collection, Iterator, Mapping
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from formulasheet.calculate.batches import in_every_entry
from formulasheet.calculate.boundaries import SolvedBounds, solved_bounds
from formulasheet.calculate.budget_table import SHOWN_TERMS, budget_rows
from formulasheet.calculate.calculator import Calculator
from formulasheet.calculate.claims import caption
from formulasheet.calculate.complex_parts import unpacked, without_noise
from formulasheet.calculate.given import Input
from formulasheet.calculate.inputs import values_of, with_lengths
from formulasheet.calculate.result import Result, Verdict, all_hold, entry_of
from formulasheet.calculate.roots import span_text
from formulasheet.calculate.solver import Solver
from formulasheet.calculate.tested import TestedSpans
from formulasheet.calculate.unfinished import unfinished_warnings
from formulasheet.equations.conditions import condition_text
from formulasheet.equations.printers.text import to_text
from formulasheet.errors import SheetError
from formulasheet.quantities.arrays import Value, for_json
from formulasheet.quantities.formatting import PLAIN, aligned
from formulasheet.quantities.mixed import si_units
from formulasheet.quantities.unit import Unit, declared_unit
from formulasheet.records.formula import Formula
from formulasheet.uncertainty.monte_carlo import MonteCarlo

_INDENT = "  "
_SHOWN_ENTRIES = 9  # So many entries of a vector or a matrix get their own budget.


@dataclass(frozen=True)
class Answer:
    """What `eval` found for one set of inputs: results, verdicts on inequalities, and warnings."""

    formula: Formula
    results: tuple[Result, ...]
    verdicts: tuple[Verdict, ...]
    warnings: tuple[str, ...]
    bounds: SolvedBounds | None = None  # If the symbol that was asked for has boundaries, and no value.


def answer(
    formula: Formula,
    symbol: str | None,
    inputs: Mapping[str, Input],
    equation: int | None,
    tested: TestedSpans = (),
    **options: Any,
) -> Answer:
    """Solve for `symbol`. If it is None, find every symbol that the inputs determine and judge the inequalities.

    `options` are those of `Calculator.solve`. `unit` and `within` apply only to the first result.
    """
    calculator, known = Calculator(formula, tested=tested), with_lengths(formula, inputs, symbol)
    solver = Solver.of(formula, tested).with_inputs(known).only(equation)
    if symbol and (bounds := solved_bounds(calculator, solver, symbol, known, equation=equation, **options)):
        found = tuple(bounds.results.values())
        read = (*bounds.read, *(name for result in found for name in result.read))
        unfinished = (each for number, _ in bounds.links for each in unfinished_warnings(formula, number))
        distinct = dict.fromkeys((*bounds.warnings, *unfinished, *unused_warnings(inputs, read)))
        return Answer(formula, found, (), tuple(distinct), bounds)
    verdicts, warnings = solver.verdicts(values_of(known)) if symbol is None else ([], [])
    unknowns = solver.unknowns(known) if symbol is None else []
    if formula.is_definition and symbol is None and not inputs:
        unknowns = list(formula.constants)
    results = []
    if unknowns or not verdicts:
        results.append(calculator.solve(symbol, inputs, equation=equation, **options))
    elif idle := [f"--{name}" for name in ("unit", "within") if options.get(name)]:
        warnings.append(f"not used, as no symbol is found: {', '.join(idle)}")
    options.update(unit=None, within=None)
    for other in unknowns[1:]:
        try:
            results.append(
                _agreeing(calculator.solve(other, inputs, equation=equation, **options), results[0])
            )
        except SheetError as error:  # Nobody asked for this symbol, so it does not spoil the others.
            warnings.append(error.problems[0].cause)
    warnings += [warning for result in results for warning in result.warnings]
    warnings += [warning for each in inputs.values() for warning in each.warnings]
    warnings += _ignored(inputs, results, verdicts)
    return Answer(formula, tuple(results), tuple(verdicts), tuple(dict.fromkeys(warnings)))


def _agreeing(later: Result, first: Result) -> Result:
    """The later result, unless it rests on another root than the one that `within` chose for the first."""
    for step in later.steps:
        if step.symbol != first.symbol:
            continue
        is_same = in_every_entry(
            np.isclose(step.si, first.si, atol=0), first.formula.ranks.get(step.symbol, 0)
        )
        if np.any(step.points & ~is_same):
            raise SheetError(f"{later.symbol} is left out; give {first.symbol} as an input to find it")
    return later


def _ignored(inputs: Mapping[str, Input], results: list[Result], verdicts: list[Verdict]) -> Iterator[str]:
    judged = {name for verdict in verdicts for name in verdict.read}
    yield from unused_warnings(inputs, (*judged, *(name for result in results for name in result.read)))
    yield from verdict_warnings({name: each for name, each in inputs.items() if name in judged})


def verdict_warnings(judged: Mapping[str, Input]) -> Iterator[str]:
    """A warning if inputs of an inequality are uncertain."""
    if uncertain := [name for name, each in judged.items() if each.is_uncertain]:
        yield f"whether an inequality holds takes no account of the ± of {', '.join(uncertain)}"


def unused_warnings(inputs: Mapping[str, Input], read: Collection[str]) -> Iterator[str]:
    if unused := [name for name in values_of(inputs) if name not in read]:
        yield f"not used: {', '.join(unused)}"


def as_text(answer: Answer) -> str:
    blocks = [_result_lines(result) for result in answer.results]
    if answer.bounds and not answer.bounds.is_one_sided:
        # A boundary gets a block of its own only to show its uncertainty.
        uncertain = (_result_lines(result) for result in answer.results if np.any(result.u))
        blocks = [_region_lines(answer.formula, answer.bounds), *uncertain]
    blocks += [_verdict_lines(answer.formula, verdict) for verdict in answer.verdicts]
    return "\n\n".join("\n".join(line.rstrip() for line in block) for block in blocks)


def as_json(answer: Answer) -> dict[str, Any]:
    """An entry for each symbol that was found, and `holds` if an inequality was judged."""
    found: dict[str, Any] = {result.symbol: _result_json(result) for result in answer.results}
    if answer.bounds:
        found = {answer.bounds.symbol.name: _bounds_json(answer.bounds)}
    if answer.verdicts:
        found["holds"] = for_json(all_hold(answer.verdicts))
    return found


def _bounds_json(bounds: SolvedBounds) -> dict[str, Any]:
    """The keys of a result are those of the one boundary in the symbol's usual span, if there is just one."""
    listed = {
        edge: _result_json(bounds.results[edge])
        if edge in bounds.results
        else {"value": for_json(bounds.unit.from_si(edge.si)), "u": None, "unit": bounds.unit.text}
        for edge in bounds.region.edges
    }
    usual = bounds.region.usual_roots
    return (listed[usual[0]] if len(usual) == 1 else {"unit": bounds.unit.text}) | {
        "holds_for": bounds.text,
        "boundaries": [each | {"relation": edge.relation} for edge, each in listed.items()],
    }


def _region_lines(formula: Formula, bounds: SolvedBounds) -> Iterator[str]:
    yield bounds.text if bounds.region.edges else f"holds for {bounds.text}"
    for number, link in bounds.links:
        yield f"{_INDENT}from {to_text(link)}{_claimed(formula, number)}"
    if bounds.region.edges and math.isfinite(bounds.region.span[1]):
        yield f"{_INDENT}among the values{span_text(bounds.symbol, bounds.region.span)}"


def _result_json(result: Result) -> Any:
    fields = (
        "value",
        "u",
        "unit",
        "relation",
        "method",
        "dof",
        "coverage",
        "interval",
        "warnings",
        "method_error",
    )
    found = {name: getattr(result, name) for name in fields}
    found["equations"] = sorted({n for step in result.steps for n in (step.equation, step.partner) if n})
    found["budget"] = [{k: v for k, v in vars(term).items() if k != "origin"} for term in result.budget]
    found["monte_carlo"] = asdict(result.monte_carlo) if result.monte_carlo else None
    return for_json(found)


def _verdict_lines(formula: Formula, verdict: Verdict) -> Iterator[str]:
    unit = si_units(
        formula.dimensions.of_equation(formula.equations[verdict.equation - 1].link(*verdict.link.pair))
    )
    words = np.where(verdict.judged, np.where(verdict.holds, "holds", "does not hold"), "does not apply")
    yield f"{', '.join(words.ravel())}: {to_text(verdict.link)}{_claimed(formula, verdict.equation)}"
    left, right = (PLAIN.measurement(side, 0, unit) for side in (verdict.left, verdict.right))
    yield f"{_INDENT}left {left}, right {right}"


def _claimed(formula: Formula, number: int) -> str:
    """What follows an equation, such as ', where Re < 2300 (equation 1: Laminar)'."""
    title, when = caption(formula, number), condition_text(formula.when(number))
    condition = f", where {when}" if when else ""
    if title:
        return f"{condition} (equation {number}: {title})"
    return f"{condition} (equation {number})" if when else ""


def _result_lines(result: Result) -> Iterator[str]:
    yield str(result)
    sources = (to_text(step.link) + _claimed(result.formula, step.equation) for step in result.steps)
    for source in dict.fromkeys(sources):
        yield f"{_INDENT}from {source}"
    if not np.ndim(result.value) and result.method_error and not result.u:
        error = PLAIN.value(result.method_error, 1, declared_unit(result.unit))
        yield f"{_INDENT}found numerically, to within {error}"
    if result.is_batch or not (result.budget or result.monte_carlo):
        return
    if not unpacked(result.value).ndim:
        yield from _uncertainty_lines(result)
        return
    varies = unpacked(result.u) > 0
    if result.monte_carlo:
        varies |= unpacked(without_noise(result.monte_carlo.u)) > 0
    for entry in np.argwhere(varies)[:_SHOWN_ENTRIES].tolist():
        one = entry_of(result, tuple(entry))
        yield ""
        yield f"{_INDENT}{one}"
        yield from (textwrap.indent(line, _INDENT) for line in _uncertainty_lines(one) if line)
    if (more := int(varies.sum()) - _SHOWN_ENTRIES) > 0:
        yield ""
        yield f"{_INDENT}--json has the budgets of the other {more:,} uncertain entries"


def _uncertainty_lines(result: Result) -> Iterator[str]:
    """The budget and the intervals of one number."""
    unit = declared_unit(result.unit)
    if result.budget:
        yield ""
        yield textwrap.indent(aligned(budget_rows(result, PLAIN), text_columns=3), _INDENT)
    for (first, second), coefficient in itertools.islice(result.correlations.items(), SHOWN_TERMS):
        yield f"{_INDENT}correlation of {first} and {second}: {PLAIN.value(coefficient, 3)}"
    if (more := len(result.correlations) - SHOWN_TERMS) > 0:
        yield f"{_INDENT}and {more:,} more correlations"
    yield ""
    if result.method == "first-order":
        dof = f", {PLAIN.value(result.dof, 3)} degrees of freedom" if math.isfinite(result.dof) else ""
        relative = ""
        if result.value:
            relative = f"u is {PLAIN.share(float(result.u) / abs(float(result)), 2)} of the value, "
        ends = _interval(result.interval, result.u, unit)
        yield f"{_INDENT}First order: {relative}{PLAIN.share(result.coverage)} from {ends}{dof}"
    if result.monte_carlo:
        yield from _monte_carlo_lines(result.monte_carlo, unit, result.method == "monte-carlo")


def _monte_carlo_lines(sampled: MonteCarlo, unit: Unit, in_full: bool) -> Iterator[str]:
    share, ends = PLAIN.share(sampled.coverage), _interval(sampled.symmetric, sampled.u, unit)
    yield f"{_INDENT}Monte Carlo: {PLAIN.measurement(sampled.value, sampled.u, unit)}, {share} from {ends}"
    if in_full:
        yield f"{_INDENT}Shortest {share} interval: {_interval(sampled.shortest, sampled.u, unit)}"
        yield (
            f"{_INDENT}Standard errors after {sampled.draws:,} draws: "
            f"value {PLAIN.value(sampled.value_error, 1)}, u {PLAIN.value(sampled.u_error, 1)}, "
            f"ends of the symmetric interval {PLAIN.value(sampled.interval_error, 1)}"
        )


def _interval(ends: tuple[Value, Value], u: Value, unit: Unit) -> str:
    low, high = map(float, ends)
    # With heavy tails, u can be far wider than the interval.
    return PLAIN.interval((low, high), min(float(u), (high - low) / 2), unit)
