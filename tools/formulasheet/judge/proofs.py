"""Proving a formula from what is known exactly. SymPy may take for ever over it, so a worker runs this."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import sympy

from formulasheet.equations.printers.symbolic import to_sympy
from formulasheet.equations.tree import Link, names
from formulasheet.errors import Failure
from formulasheet.judge.algebra import Known, differ, is_identically_zero, within_ranges, witnesses_for
from formulasheet.judge.links import describe
from formulasheet.judge.planting import PlantedError, plant
from formulasheet.judge.probes import Probes
from formulasheet.judge.trial import Trial, check_result, failed_trial
from formulasheet.records.formula import Check, Formula


def prove(formula: Formula, check: Check, known: Known) -> Trial:
    """Prove each link that the check speaks of, and find which planted errors are false in the same case."""
    links = list(_links(formula, check, known.names))
    if not links:
        error = "judges nothing: it speaks of no symbol of a scalar equality. Check the symbols' names."
        return failed_trial(check, Failure(error, label="the proof"))
    probes = Probes(formula)
    fields: dict[str, Any] = {}
    for (number, link), reduce in itertools.product(links, known.reductions):
        left, right = (within_ranges(reduce(to_sympy(side, known.symbols)), formula) for side in link.members)
        witnesses = witnesses_for((left, right), probes)
        against = next((at for at in witnesses if differ(left, right, at)), None)
        fields = _shown(left, right, against or witnesses[0])
        fields["link"] = describe(formula, number, formula.equations[number - 1], (link.pair,))
        if against is not None or not is_identically_zero(left - right):
            error = _why_not_proved(left, right, is_false=against is not None)
            return Trial(check_result(check, passed=False, error=error, **fields))
    exactly = {"relative_error": 0.0, "allowed": 0.0, "allowed_relative": 0.0}
    return Trial(
        check_result(check, passed=True, proved=True, **exactly, **fields),
        counts=check.is_independent and not known.unmet,
        compared={(number, link.pair) for number, link in links},
        refuted={
            error.text for error in plant(formula, probes) if _refutes(known, links, error, formula, probes)
        },
        notices=tuple(f"'{check.title}' catches no planted errors until {each}" for each in known.unmet),
    )


def _links(formula: Formula, check: Check, spoken_of: set[str]) -> Iterator[tuple[int, Link]]:
    """The scalar equalities that hold one of these symbols, each with the number of its equation."""
    for number, equation in formula.equations_for(check).items():
        if formula.is_scalar(equation):
            for link in equation.all_links():
                if not link.is_bound and spoken_of.intersection(names(link)):
                    yield number, link


def _why_not_proved(left: Any, right: Any, is_false: bool) -> str:
    message = f"{'is false' if is_false else 'could not be proved'}: it leaves {left} = {right}."
    if any(side.has(sympy.nan, sympy.zoo) for side in (left, right)):
        return f"{message} Use limit for a value at which a side is undefined."
    return message if is_false else f"{message} Narrow the symbols' ranges, or check it by values."


def _shown(left: Any, right: Any, at: Mapping[Any, Any]) -> dict[str, Any]:
    """The fields of the result that give both sides at one point."""
    got, expected = (side.subs(at).evalf(20) for side in (left, right))
    return {
        "got": float(got) if got.is_real and got.is_number else None,
        "expected": float(expected) if expected.is_real and expected.is_number else None,
        "point": {symbol.name: float(value) for symbol, value in at.items()},
    }


def _refutes(
    known: Known, links: Sequence[tuple[int, Link]], error: PlantedError, formula: Formula, probes: Probes
) -> bool:
    if error.breaks_units:
        return False  # The units have caught it already.
    pairs = [link.pair for number, link in links if number == error.number and error.index in link.pair]
    for pair, reduce in itertools.product(pairs, known.reductions):
        wrong = error.equation(formula).link(*pair)
        try:
            left, right = (reduce(to_sympy(side, known.symbols)) for side in wrong.members)
        except (NotImplementedError, ValueError, sympy.PoleError):
            continue  # A limit that SymPy cannot take refutes nothing.
        if any(differ(left, right, at) for at in witnesses_for((left, right), probes)):
            return True
    return False
