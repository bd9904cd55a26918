"""What other formulas say of this one's symbols."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import sympy

from formulasheet.equations.printers.symbolic import to_sympy
from formulasheet.equations.tree import Equation, Name, names
from formulasheet.errors import SheetError
from formulasheet.judge.algebra import (
    Reduction,
    exact,
    is_identically_zero,
    is_scalar,
    unknown_for,
    witnesses_for,
)
from formulasheet.judge.probes import PLAUSIBLE, Probes
from formulasheet.records.formula import Check, Consequence, Formula, Symbol


def solve_premises(
    formula: Formula, check: Check, premises: Sequence[Formula], symbols: Mapping[str, Any]
) -> tuple[set[str], list[Reduction]]:
    """Solve the premises one by one: first for symbols that this formula lacks, then for its own."""
    method = check.method
    assert isinstance(method, Consequence)
    for name in method.substitute.keys() - {name for premise in premises for name in premise.symbols}:
        raise SheetError(f"none of {', '.join(method.premises)} has a symbol '{name}'", "Mend substitute")
    residuals = []
    for premise in premises:
        theirs = {name: _ours(formula, method, symbols, symbol) for name, symbol in premise.symbols.items()}
        links = _usable_links(premise, approximate=_is_approximate(formula, check))
        if not links:
            raise SheetError(
                f"{premise.id} has no scalar equality that is as exact as this formula's",
                "An approximation proves only ~=; limit the check to such equations",
            )
        residuals += [tuple(to_sympy(member, theirs) for member in link.members) for link in links]
    branches: list[dict[Any, Any]] = [{}]
    for left, right in residuals:
        branches = [
            more for solved in branches for more in _eliminate(left, right, solved, set(symbols.values()))
        ]
    branches = [solved for solved in branches if _can_be_in_range(solved, formula)]
    if not branches:
        raise SheetError(
            f"{', '.join(method.premises)} have no solution together", "Check substitute and the ranges"
        )
    known = {name for name, symbol in symbols.items() if any(symbol in solved for solved in branches)}
    return known, [lambda side, solved=solved: side.subs(solved) for solved in branches]  # type: ignore[misc]


def overreach(formula: Formula, check: Check, premises: Sequence[Formula]) -> Iterator[str]:
    """Where the formula claims more than an approximation that it rests on: beyond that one's ranges."""
    assert isinstance(check.method, Consequence)
    probes = Probes(formula)
    for premise in premises if _is_approximate(formula, check) else ():
        rough = [link for link in _usable_links(premise, approximate=True) if link.relations == ("~=",)]
        for name in dict.fromkeys(name for link in rough for name in names(link)):
            span = premise.symbols[name].range
            if span and (name in check.method.substitute or name in formula.symbols):
                values = probes.evaluate(check.method.substitute.get(name, Name(name)))
                slack = 1e-9 * (span[1] - span[0])
                if np.any((values < span[0] - slack) | (values > span[1] + slack)):
                    yield f"{name} stays within its range in the approximation {premise.id}"


def _is_approximate(formula: Formula, check: Check) -> bool:
    return not any("=" in equation.relations for equation in formula.equations_for(check).values())


def _usable_links(premise: Formula, approximate: bool) -> list[Equation]:
    return [
        Equation(pair, (relation,))
        for equation in premise.equations
        for pair, relation in zip(itertools.pairwise(equation.members), equation.relations, strict=True)
        if is_scalar(premise, equation) and (relation == "=" or (approximate and relation == "~="))
    ]


def _can_be_in_range(solved: Mapping[Any, Any], formula: Formula) -> bool:
    """False for a root that lies outside its symbol's range wherever it is tried, as π − asin(x) does."""
    for unknown, root in solved.items():
        span = formula.symbols[unknown.name].range if unknown.name in formula.symbols else None
        values = (
            [root.evalf(subs=at) for at in witnesses_for([root], Probes(formula), PLAUSIBLE)] if span else []
        )
        real = [float(value) for value in values if value.is_real]
        if span and real and not any(span[0] <= value <= span[1] for value in real):
            return False
    return True


def _ours(formula: Formula, method: Consequence, symbols: Mapping[str, Any], theirs: Symbol) -> Any:
    if theirs.name in method.substitute:
        node = method.substitute[theirs.name]
        dimension, value = formula.dimensions.of(node), exact(node, symbols)
    elif theirs.name in symbols and theirs.value is None:
        dimension, value = formula.symbols[theirs.name].unit.dimension, symbols[theirs.name]
    else:
        return unknown_for(theirs)
    if dimension not in (None, theirs.unit.dimension):
        raise SheetError(
            f"the premises' {theirs.name} is in {theirs.unit}, but here it stands for something in {dimension}",
            "Say in substitute what it is, with its unit",
        )
    return value


def _eliminate(left: Any, right: Any, solved: dict[Any, Any], own: set[Any]) -> Iterator[dict[Any, Any]]:
    residual = (left - right).subs(solved)
    if is_identically_zero(residual):
        yield solved
        return
    for unknown in sorted(
        residual.free_symbols, key=lambda s: (s in own, s != left, residual.count(s), s.name)
    ):
        try:
            roots = sympy.solve(residual, unknown)
        except NotImplementedError:
            continue
        for root in roots:
            yield {name: value.subs(unknown, root) for name, value in solved.items()} | {unknown: root}
        if roots:
            return
