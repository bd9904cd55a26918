"""An answer as text and as JSON."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from typing import Any

import numpy as np

from formulasheet.calculate.answer import Answer
from formulasheet.calculate.result import Result, Term, Verdict, all_hold
from formulasheet.equations.printers.text import to_text
from formulasheet.quantities.arrays import for_json
from formulasheet.quantities.formatting import PLAIN, to_decimals, to_place_of
from formulasheet.quantities.unit import Unit, parse_unit, si_unit
from formulasheet.records.formula import Formula
from formulasheet.uncertainty.monte_carlo import MonteCarlo

_INDENT = "  "


def as_text(answer: Answer) -> str:
    blocks = [
        *(_result_lines(result) for result in answer.results),
        *(_verdict_lines(answer.formula, verdict) for verdict in answer.verdicts),
    ]
    return "\n\n".join("\n".join(line.rstrip() for line in block) for block in blocks)


def as_json(answer: Answer) -> dict[str, Any]:
    """An entry for each symbol that was found, and `holds` if an inequality was judged."""
    found: dict[str, Any] = {result.symbol: _result_json(result) for result in answer.results}
    if answer.verdicts:
        found["holds"] = for_json(all_hold(answer.verdicts))
    return found


def _result_json(result: Result) -> Any:
    fields = ("value", "u", "unit", "relation", "method", "dof", "coverage", "interval", "warnings")
    return for_json(
        {
            **{name: getattr(result, name) for name in fields},
            "equations": sorted({step.equation for step in result.steps}),
            "budget": [
                {key: each for key, each in vars(term).items() if key != "origin"} for term in result.budget
            ],
            "monte_carlo": result.monte_carlo and asdict(result.monte_carlo),
        }
    )


def _verdict_lines(formula: Formula, verdict: Verdict) -> Iterator[str]:
    unit = si_unit(formula.dimensions.of_equation(verdict.link))
    words = np.where(verdict.holds, "holds", "does not hold")
    yield f"{', '.join(words.ravel())}: {to_text(verdict.link)}"
    left, right = (PLAIN.measurement(side, 0, unit) for side in (verdict.left, verdict.right))
    yield f"{_INDENT}left {left}, right {right}"


def _result_lines(result: Result) -> Iterator[str]:
    yield str(result)
    for step in result.steps:
        yield f"{_INDENT}from {to_text(step.link)}"
    if np.ndim(result.value) or not (result.budget or result.monte_carlo):
        return
    unit = parse_unit(result.unit)
    if result.budget:
        yield ""
        yield from _table(_budget_rows(result.budget, unit))
    for (first, second), coefficient in result.correlations.items():
        yield f"{_INDENT}correlation of {first} and {second}: {PLAIN.value(coefficient, 3)}"
    yield ""
    if result.method == "first-order":
        dof = f", {PLAIN.value(result.dof, 3)} degrees of freedom" if math.isfinite(result.dof) else ""
        relative = ""
        if result.value:
            relative = f"u is {PLAIN.share(float(result.u) / abs(float(result)), 2)} of the value, "
        ends = _interval((float(result.interval[0]), float(result.interval[1])), float(result.u), unit)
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


def _interval(ends: tuple[float, float], u: float, unit: Unit) -> str:
    # With heavy tails, u can be far wider than the interval.
    return PLAIN.interval(ends, min(u, (ends[1] - ends[0]) / 2), unit)


def _budget_rows(budget: Sequence[Term], unit: Unit) -> list[list[str]]:
    rows = [["input", "value", "distribution", "sensitivity", "contribution", "share"]]
    for term in budget:
        dof = f", {PLAIN.value(term.dof, 3)} dof" if math.isfinite(term.dof) else ""
        size = abs(float(term.contribution))
        rows.append(
            [
                term.symbol,
                PLAIN.measurement(term.value, term.u, parse_unit(term.unit)),
                term.distribution + dof,
                PLAIN.value(term.sensitivity, 4),
                PLAIN.quantity(to_place_of(size, size), unit),
                PLAIN.percent(to_decimals(100 * float(term.share), 1)),
            ]
        )
    return rows


def _table(rows: list[list[str]], text_columns: int = 3) -> Iterator[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        cells = (
            cell.ljust(width) if index < text_columns else cell.rjust(width)
            for index, (cell, width) in enumerate(zip(row, widths, strict=True))
        )
        yield _INDENT + "  ".join(cells)
