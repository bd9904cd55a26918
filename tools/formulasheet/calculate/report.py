"""An answer as text and as JSON."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from typing import Any

import numpy as np

from formulasheet.calculate.answer import Answer
from formulasheet.calculate.result import Result, Term, Verdict, all_hold, quantity_text
from formulasheet.equations.printers.text import to_text
from formulasheet.quantities.unit import parse_unit
from formulasheet.records.formula import Formula
from formulasheet.uncertainty.monte_carlo import MonteCarlo
from formulasheet.uncertainty.rounding import plus_minus, round_to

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
        found["holds"] = _json(all_hold(answer.verdicts))
    return found


def _result_json(result: Result) -> Any:
    fields = ("value", "u", "unit", "relation", "method", "dof", "coverage", "interval", "warnings")
    return _json(
        {
            **{name: getattr(result, name) for name in fields},
            "equations": sorted({step.equation for step in result.steps}),
            "budget": [
                {key: each for key, each in vars(term).items() if key != "origin"} for term in result.budget
            ],
            "monte_carlo": result.monte_carlo and asdict(result.monte_carlo),
        }
    )


def _json(value: Any) -> Any:
    """Plain data, with null for infinity, which JSON lacks."""
    if isinstance(value, dict):
        return {key: _json(each) for key, each in value.items()}
    if isinstance(value, np.ndarray):
        return _json(value.tolist())
    if isinstance(value, list | tuple):
        return [_json(each) for each in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


def _verdict_lines(formula: Formula, verdict: Verdict) -> Iterator[str]:
    unit = parse_unit(str(formula.dimensions.of_equation(verdict.link) or "1"))
    words = np.where(verdict.holds, "holds", "does not hold")
    yield f"{', '.join(words.ravel())}: {to_text(verdict.link)}"
    left, right = (quantity_text(side, 0, unit) for side in (verdict.left, verdict.right))
    yield f"{_INDENT}left {left}, right {right}"


def _result_lines(result: Result) -> Iterator[str]:
    yield str(result)
    for step in result.steps:
        yield f"{_INDENT}from {to_text(step.link)}"
    if np.ndim(result.value) or not (result.budget or result.monte_carlo):
        return
    unit = f" {parse_unit(result.unit).pretty}".rstrip()
    if result.budget:
        yield ""
        yield from _table(_budget_rows(result.budget, unit))
    for (first, second), coefficient in result.correlations.items():
        yield f"{_INDENT}correlation of {first} and {second}: {coefficient:.3g}"
    yield ""
    if result.method == "first-order":
        dof = f", {result.dof:.3g} degrees of freedom" if math.isfinite(result.dof) else ""
        relative = f"u is {100 * result.u / abs(float(result)):.2g} % of the value, " if result.value else ""
        ends = _interval((float(result.interval[0]), float(result.interval[1])), float(result.u), unit)
        yield f"{_INDENT}First order: {relative}{100 * result.coverage:g} % from {ends}{dof}"
    if result.monte_carlo:
        yield from _monte_carlo_lines(result.monte_carlo, unit, result.method == "monte-carlo")


def _monte_carlo_lines(sampled: MonteCarlo, unit: str, in_full: bool) -> Iterator[str]:
    share, ends = f"{100 * sampled.coverage:g} %", _interval(sampled.symmetric, sampled.u, unit)
    yield f"{_INDENT}Monte Carlo: {plus_minus(sampled.value, sampled.u)}{unit}, {share} from {ends}"
    if in_full:
        yield f"{_INDENT}Shortest {share} interval: {_interval(sampled.shortest, sampled.u, unit)}"
        yield (
            f"{_INDENT}Standard errors after {sampled.draws:,} draws: value {sampled.value_error:.1g}, "
            f"u {sampled.u_error:.1g}, ends of the symmetric interval {sampled.interval_error:.1g}"
        )


def _interval(ends: tuple[float, float], u: float, unit: str) -> str:
    # With heavy tails, u can be far wider than the interval.
    low, high = (round_to(end, min(u, (ends[1] - ends[0]) / 2)) for end in ends)
    return f"{low} to {high}{unit}"


def _budget_rows(budget: Sequence[Term], unit: str) -> list[list[str]]:
    rows = [["input", "value", "distribution", "sensitivity", "contribution", "share"]]
    for term in budget:
        dof = f", {term.dof:.3g} dof" if math.isfinite(term.dof) else ""
        rows.append(
            [
                term.symbol,
                quantity_text(term.value, term.u, parse_unit(term.unit)),
                term.distribution + dof,
                f"{term.sensitivity + 0.0:.4g}",
                round_to(size := abs(float(term.contribution)), size) + unit,
                f"{100 * term.share:.1f} %",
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
