"""Solving the formulas from which another is said to follow."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import Any, TypeAlias

import sympy

from formulasheet.judge.probes import PLAUSIBLE, Probes
from formulasheet.judge.witnesses import is_identically_zero, witnesses_for
from formulasheet.records.formula import Formula

#: The value of each SymPy symbol that has been solved for.
Solution: TypeAlias = dict[Any, Any]


def solve_together(
    equalities: Iterable[tuple[Any, Any]], formula: Formula, own: Collection[Any]
) -> list[Solution]:
    """Every solution within the formula's ranges. Its `own` symbols are solved for only if no other can be."""
    solutions: list[Solution] = [{}]
    for left, right in equalities:
        solutions = [more for solved in solutions for more in _eliminate(left, right, solved, own)]
    return [solved for solved in solutions if _can_be_in_range(solved, formula)]


def _eliminate(left: Any, right: Any, solved: Solution, own: Collection[Any]) -> Iterator[Solution]:
    """Each way to extend a solution so that it satisfies one more equality."""
    residual = (left - right).subs(solved)
    if is_identically_zero(residual):
        yield solved
        return
    unknowns = residual.free_symbols
    # Prefer a symbol that the formula lacks, then one that is the whole left side, then the one that occurs least.
    easiest_first = sorted(unknowns, key=lambda s: (s in own, s != left, residual.count(s), s.name))
    for unknown in easiest_first:
        try:
            roots = sympy.solve(residual, unknown)
        except NotImplementedError:
            continue
        for root in roots:
            yield {name: value.subs(unknown, root) for name, value in solved.items()} | {unknown: root}
        if roots:
            return


def _can_be_in_range(solved: Mapping[Any, Any], formula: Formula) -> bool:
    """False for a root that lies outside its symbol's range wherever it is tried, as π − asin(x) does."""
    for unknown, root in solved.items():
        span = formula.symbols[unknown.name].range if unknown.name in formula.symbols else None
        if span is None:
            continue
        values = [root.evalf(subs=at) for at in witnesses_for([root], Probes(formula), PLAUSIBLE)]
        real = [float(value) for value in values if value.is_real]
        if real and not any(span[0] <= value <= span[1] for value in real):
            return False
    return True
