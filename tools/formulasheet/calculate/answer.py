"""Everything that a formula says about some inputs: what `eval` prints."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from formulasheet.calculate.calculator import Calculator
from formulasheet.calculate.inputs import Input, values_of
from formulasheet.calculate.result import Result, Verdict
from formulasheet.calculate.solver import Solver
from formulasheet.equations.tree import names
from formulasheet.errors import SheetError
from formulasheet.records.formula import Formula


@dataclass(frozen=True)
class Answer:
    formula: Formula
    results: tuple[Result, ...]
    verdicts: tuple[Verdict, ...]
    warnings: tuple[str, ...]


def answer(
    formula: Formula, symbol: str | None, inputs: Mapping[str, Input], equation: int | None, **options: Any
) -> Answer:
    """Solve for `symbol`; or, with none, for all that the inputs determine, and judge the inequalities.

    `options` are those of `Calculator.solve`. `unit` and `within` are about the first result.
    """
    calculator, solver = Calculator(formula), Solver.of(formula).only(equation)
    verdicts, warnings = solver.verdicts(values_of(inputs)) if symbol is None else ([], [])
    unknowns = solver.unknowns(inputs) if symbol is None else []
    if formula.is_definition and symbol is None and not inputs:
        unknowns = list(formula.constants)
    results = []
    if unknowns or not verdicts:
        results.append(calculator.solve(symbol, inputs, equation=equation, **options))
    options.update(unit=None, within=None)
    for other in unknowns[1:]:
        try:
            results.append(calculator.solve(other, inputs, equation=equation, **options))
        except SheetError as error:  # Nobody asked for this symbol, so it does not spoil the others.
            warnings.append(error.problems[0].cause)
    warnings += [warning for result in results for warning in result.warnings]
    warnings += _ignored(inputs, results, verdicts)
    return Answer(formula, tuple(results), tuple(verdicts), tuple(dict.fromkeys(warnings)))


def _ignored(inputs: Mapping[str, Input], results: list[Result], verdicts: list[Verdict]) -> Iterator[str]:
    judged = {name for verdict in verdicts for name in names(verdict.link)}
    used = judged | {name for result in results for step in result.steps for name in step.inputs}
    if unused := [name for name in inputs if name not in used]:
        yield f"not used: {', '.join(unused)}"
    if uncertain := [name for name, each in inputs.items() if name in judged and each.is_uncertain]:
        yield f"whether an inequality holds takes no account of the ± of {', '.join(uncertain)}"
