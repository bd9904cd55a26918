"""Proving a formula from what is known exactly. SymPy may take for ever over it, so only a worker imports this."""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import sympy

from formulasheet.equations.conditions import links_of
from formulasheet.equations.printers.symbolic import to_sympy
from formulasheet.equations.printers.text import to_text
from formulasheet.equations.shapes import has_arrays
from formulasheet.equations.tree import Equation, Link, Node, names
from formulasheet.errors import Failure
from formulasheet.judge.known import Known
from formulasheet.judge.least_allowance import ROUNDINGS
from formulasheet.judge.links import describe
from formulasheet.judge.parts import Part, parts_of
from formulasheet.judge.planting import plant
from formulasheet.judge.probes import PLAUSIBLE, Probes
from formulasheet.judge.results import Flaw
from formulasheet.judge.trial import Trial, check_result, failed_trial
from formulasheet.judge.witnesses import differ, is_identically_zero, witnesses_for
from formulasheet.quantities.arrays import for_json
from formulasheet.records.formula import Check, Formula

_NUDGE = 1.001  # A proof is exact, so if it notices a part changed by this factor, it notices any change.


def prove(formula: Formula, check: Check, known_of: Callable[[Formula], Known]) -> Trial:
    """Prove each link that the check speaks of, and find which planted errors are false in the same case."""
    known, probes = known_of(formula), Probes(formula)
    links = list(_links(formula, check, known, probes))
    if not links:
        return failed_trial(check, Failure(_why_nothing_is_judged(formula, check), label="the proof"))
    fields: dict[str, Any] = {}
    unproved = []
    remaining: set[str] = set()
    for (number, link), reduce in itertools.product(links, known.reductions):
        left, right = (_within_ranges(_reduced(side, known, reduce), formula) for side in link.sides)
        remaining.update(symbol.name for side in (left, right) for symbol in side.free_symbols)
        witnesses = witnesses_for((left, right), probes.of_equation(number))
        against = next((at for at in witnesses if differ(left, right, at)), None)
        if against is None and not is_identically_zero(left - right):
            unproved.append(link)
            witnesses = witnesses_for((left, right), probes.of_equation(number), PLAUSIBLE)
            against = next((at for at in witnesses if differ(left, right, at)), None)
        fields = _shown(left, right, against or witnesses[0])
        fields["link"] = describe(formula, number, formula.equations[number - 1], (link.pair,))
        if error := _why_it_fails(left, right, is_false=against is not None):
            return Trial(check_result(check, passed=False, error=error, **fields))
    if unproved:
        notice = (
            f"'{check.title}' agrees with {to_text(unproved[0])} wherever it was tried, but could not be proved, "
            "so it earns nothing. Narrow the symbols' ranges, or check it by values"
        )
        return Trial(check_result(check, passed=True, **fields), notices=(notice,))
    no_error = {"relative_error": 0.0, "allowed": 0.0, "allowed_relative": 0.0}
    result = check_result(check, passed=True, proved=True, **no_error, **fields)
    if not check.is_independent:
        return Trial(result)
    if known.objections:
        line = formula.document.line("checks", check.number - 1)
        flaws = (
            Flaw(cause=f"'{check.title}' {each.cause}", remedy=each.remedy, line=line)
            for each in known.objections
        )
        return Trial(result, flaws=tuple(flaws))
    errors = (error for error in plant(formula, probes) if not error.breaks_units)
    return Trial(
        result,
        counts=True,
        compared={(number, link.pair) for number, link in links},
        refuted={
            e.text for e in errors if _refutes(known, _with_side(links, e.number, e.index, e.side), probes)
        },
        resolved={
            part: ROUNDINGS
            for part in parts_of(formula)
            if _catches_scaling(part, known, known_of, links, probes)
        },
        # A case that comes down to 0 = 0 says nothing of the symbols that it leaves free.
        covers={name: span for name, span in known.covers.items() if name in remaining or span[0] == span[1]},
    )


def _why_nothing_is_judged(formula: Formula, check: Check) -> str:
    for equation in formula.equations_for(check).values():
        if has_arrays(equation, formula.shapes):
            return (
                f"judges nothing: a proof cannot handle vectors or matrices, and {to_text(equation)} holds them. "
                "Check it by values, with run or rows."
            )
    return (
        "judges nothing: it speaks of no symbol of a scalar equality that is claimed in this case. "
        "A proof cannot handle derivatives, function symbols or inequalities; otherwise, check the symbols' names."
    )


def _reduced(side: Node, known: Known, reduce: Callable[[Any], Any]) -> Any:
    """The side in the case at hand, with its sums and integrals worked out where SymPy can."""
    reduced = reduce(to_sympy(side, known.symbols))
    return reduced.doit() if reduced.has(sympy.Sum, sympy.Product, sympy.Integral) else reduced


def follows_at_once(formula: Formula, check: Check, known: Known) -> bool:
    """Whether every link that the check speaks of is true wherever it is tried, by what is `known`."""
    probes = Probes(formula)
    for (number, link), reduce in itertools.product(_links(formula, check, known, probes), known.reductions):
        left, right = (_reduced(side, known, reduce) for side in link.sides)
        witnesses = witnesses_for((left, right), probes.of_equation(number), PLAUSIBLE)
        if any(differ(left, right, at) for at in witnesses):
            return False
    return True


def _links(formula: Formula, check: Check, known: Known, probes: Probes) -> Iterator[tuple[int, Link]]:
    """The scalar equalities that the proof speaks of, each with the number of its equation."""
    for number, equation in formula.equations_for(check).items():
        if formula.can_be_proved(equation) and _can_be_claimed(formula, number, known, probes):
            for link in equation.all_links():
                if not link.is_bound and known.names.intersection(names(link)):
                    yield number, link


def _can_be_claimed(formula: Formula, number: int, known: Known, probes: Probes) -> bool:
    """False if the case lies outside the equation's `when`. Its edge counts as inside, since a limit may end there."""
    for link in filter(formula.is_scalar, links_of(formula.when(number))):
        gaps = [reduce(to_sympy(link.difference, known.symbols)) for reduce in known.reductions]
        values = [
            gap.evalf(subs=at) for gap in gaps for at in witnesses_for([gap], probes.of_equation(number))
        ]
        signs = [sympy.sign(value) for value in values if value.is_extended_real]
        outside = {"<": (1,), "<=": (1,), ">": (-1,), ">=": (-1,), "!=": ()}.get(link.relation, (1, -1))
        if signs and all(sign in outside for sign in signs):
            return False
    return True


def _why_it_fails(left: Any, right: Any, is_false: bool) -> str:
    leaves = f"it leaves {left} = {right}."
    if any(side.has(sympy.nan, sympy.zoo) for side in (left, right)):
        return f"could not be proved: {leaves} Use limit for a value at which a side is undefined."
    if is_false:
        return f"is false: {leaves}"
    is_infinite = any(side.has(sympy.oo, -sympy.oo, sympy.AccumBounds, sympy.Limit) for side in (left, right))
    return f"could not be proved: {leaves} Check it by values." if is_infinite else ""


def _shown(left: Any, right: Any, at: Mapping[Any, Any]) -> dict[str, Any]:
    """The fields of the result that give both sides at one point."""
    got, expected = (side.subs(at).evalf(20) for side in (left, right))
    return {
        "got": float(got) if got.is_real and got.is_number else None,
        "expected": float(expected) if expected.is_real and expected.is_number else None,
        "point": {
            symbol.name: float(value) if value.is_real else for_json(complex(value))
            for symbol, value in at.items()
        },
    }


def _with_side(
    links: Sequence[tuple[int, Link]], number: int, index: int, side: Node
) -> list[tuple[int, Equation]]:
    """The links that hold one side of one equation, with another in its place."""
    own = (link for own_number, link in links if own_number == number and index in link.pair)
    return [(number, link.with_side(link.pair.index(index), side)) for link in own]


def _refutes(known: Known, wrong: Sequence[tuple[int, Equation]], probes: Probes) -> bool:
    """Whether any of these wrong links is false in the case at hand."""
    for (number, link), reduce in itertools.product(wrong, known.reductions):
        try:
            left, right = (_reduced(side, known, reduce) for side in link.sides)
            if any(
                differ(left, right, at) for at in witnesses_for((left, right), probes.of_equation(number))
            ):
                return True
        except (NotImplementedError, ValueError, TypeError, sympy.PoleError):
            continue  # A limit, a sum or an integral that SymPy cannot take refutes nothing.
    return False


def _catches_scaling(
    part: Part,
    known: Known,
    known_of: Callable[[Formula], Known],
    links: Sequence[tuple[int, Link]],
    probes: Probes,
) -> bool:
    """Whether the proof fails with this part scaled. A constant is scaled in what is known too."""
    formula = probes.formula
    if part.number is None:
        return _refutes(known_of(part.scaled_formula(formula, _NUDGE)), links, probes)
    return _refutes(
        known, _with_side(links, part.number, part.index, part.scaled_side(formula, _NUDGE)), probes
    )


def _within_ranges(side: Any, formula: Formula) -> Any:
    """Simplify asin(sin(x)), acos(cos(x)) and atan(tan(x)) to x if x's range allows it. SymPy knows no ranges."""
    quarter = math.pi / 2
    principal = {
        (sympy.asin, sympy.sin): -quarter,
        (sympy.atan, sympy.tan): -quarter,
        (sympy.acos, sympy.cos): 0,
    }
    for angle in side.free_symbols:
        span = formula.symbols[angle.name].range if angle.name in formula.symbols else None
        for (inverse, function), low in principal.items():
            if span and low <= span[0] and span[1] <= low + math.pi:
                side = side.subs(inverse(function(angle)), angle)
    return side
