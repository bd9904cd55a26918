"""Special cases, limits and consequences, proved by SymPy. It may take for ever, so a worker runs it."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import sympy

from formulasheet.equations.printers.symbolic import to_sympy
from formulasheet.equations.tree import Equation, is_inequality, names
from formulasheet.errors import SheetError
from formulasheet.judge.algebra import (
    Reduction,
    differ,
    exact,
    is_identically_zero,
    is_scalar,
    unknown_for,
    within_ranges,
    witnesses_for,
)
from formulasheet.judge.comparison import Pair
from formulasheet.judge.links import describe
from formulasheet.judge.planting import plant
from formulasheet.judge.premises import overreach, solve_premises
from formulasheet.judge.probes import Probes
from formulasheet.judge.trial import Trial, check_result
from formulasheet.records.formula import Check, Formula, SpecialCase


def prove(formula: Formula, check: Check, premises: Sequence[Formula]) -> Trial:
    """Prove each link that the check speaks of, and find which planted errors are false in the same case."""
    symbols = {name: unknown_for(symbol) for name, symbol in formula.symbols.items()}
    if formula.is_definition:
        symbols = {name: sympy.Symbol(name, real=True) for name in symbols}
    if isinstance(check.method, SpecialCase):
        known, reductions = set(check.method.gives), [_special_case(formula, check.method, symbols)]
    else:
        known, reductions = solve_premises(formula, check, premises, symbols)
    links = list(_links(formula, check, known))
    if not links:
        raise SheetError(
            "judges nothing: it speaks of no symbol of a scalar equality", "Check the symbols' names"
        )
    probes = Probes(formula)
    fields: dict[str, Any] = {}
    for (number, equation, pair), reduce in itertools.product(links, reductions):
        left, right = (reduce(to_sympy(equation.members[index], symbols)) for index in pair)
        left, right = (within_ranges(side, formula) for side in (left, right))
        witnesses = witnesses_for((left, right), probes)
        against = next((at for at in witnesses if differ(left, right, at)), None)
        fields = _shown(left, right, against or witnesses[0]) | {
            "link": describe(formula, number, equation, (pair,))
        }
        if against is not None or not is_identically_zero(left - right):
            verb = "is false" if against is not None else "could not be proved"
            hint = " Narrow the symbols' ranges, or check it by values." * (against is None)
            if any(side.has(sympy.nan, sympy.zoo) for side in (left, right)):
                hint = " Use limit for a value at which a side is undefined."
            error = f"{verb}: it leaves {left} = {right}.{hint}"
            return Trial(check_result(check, passed=False, error=error, **fields))
    refuted = set(_refuted(formula, links, reductions, symbols, probes))
    result = check_result(
        check, passed=True, proved=True, relative_error=0.0, allowed=0.0, allowed_relative=0.0, **fields
    )
    unmet = list(overreach(formula, check, premises)) if premises else []
    notices = tuple(f"'{check.title}' catches no planted errors until {condition}" for condition in unmet)
    compared = {(number, pair) for number, _, pair in links}
    return Trial(result, check.is_independent and not unmet, compared, refuted=refuted, notices=notices)


def _special_case(formula: Formula, case: SpecialCase, symbols: dict[str, Any]) -> Reduction:
    for name in (*case.given, *case.limit, *case.gives):  # A constant may tend to a limit too: c to infinity.
        if not symbols[name].is_Symbol:
            symbols[name] = sympy.Symbol(name, real=True)
    gives, given = (
        {symbols[n]: exact(e, symbols) for n, e in part.items()} for part in (case.gives, case.given)
    )

    def settled(side: Any) -> Any:
        for _ in range(len(gives) + len(given)):  # One value may be given in terms of another.
            side = side.subs(gives | given, simultaneous=True)
        return side

    def reduce(side: Any) -> Any:
        side = settled(side)
        for name, node in case.limit.items():
            target, span = settled(exact(node, symbols)), formula.symbols[name].range
            from_below = span is not None and target.is_number and float(target) >= span[1]
            side = sympy.limit(side, symbols[name], target, "-" if from_below else "+")
        return side

    return reduce


def _links(formula: Formula, check: Check, known: set[str]) -> Iterator[tuple[int, Equation, Pair]]:
    for number, equation in formula.equations_for(check).items():
        if is_scalar(formula, equation):
            for first, second in itertools.combinations(range(len(equation.members)), 2):
                spoken_of = known.intersection(
                    [*names(equation.members[first]), *names(equation.members[second])]
                )
                if spoken_of and not is_inequality(equation.relation(first, second)):
                    yield number, equation, (first, second)


def _shown(left: Any, right: Any, at: Mapping[Any, Any]) -> dict[str, Any]:
    got, expected = (side.subs(at).evalf(20) for side in (left, right))
    return {
        "got": float(got) if got.is_real and got.is_number else None,
        "expected": float(expected) if expected.is_real and expected.is_number else None,
        "point": {symbol.name: float(value) for symbol, value in at.items()},
    }


def _refuted(
    formula: Formula,
    links: Sequence[tuple[int, Equation, Pair]],
    reductions: Sequence[Reduction],
    symbols: Mapping[str, Any],
    probes: Probes,
) -> Iterator[str]:
    for mutant in plant(formula, probes):
        for (number, equation, pair), reduce in itertools.product(links, reductions):
            if number == mutant.number and mutant.index in pair and not mutant.breaks_units:
                wrong = equation.with_member(mutant.index, mutant.member)
                try:
                    left, right = (reduce(to_sympy(wrong.members[index], symbols)) for index in pair)
                except (NotImplementedError, ValueError, sympy.PoleError):
                    continue  # A limit that SymPy cannot take refutes nothing.
                if any(differ(left, right, at) for at in witnesses_for((left, right), probes)):
                    yield mutant.text
                    break
