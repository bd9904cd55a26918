"""Proving a formula from what is known exactly. SymPy may take for ever over it, so only a worker imports this."""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeAlias

import sympy
from sympy.core.evalf import PrecisionExhausted

from formulasheet.equations.conditions import links_of
from formulasheet.equations.printers.symbolic import to_sympy
from formulasheet.equations.printers.text import to_text
from formulasheet.equations.shapes import has_arrays
from formulasheet.equations.tree import Equation, Link, Node, Number, names
from formulasheet.errors import Failure, Problem
from formulasheet.judge.least_allowance import ROUNDINGS
from formulasheet.judge.links import describe
from formulasheet.judge.parts import Part, parts_of
from formulasheet.judge.planting import plant
from formulasheet.judge.probes import PLAUSIBLE, Probes
from formulasheet.judge.results import Flaw
from formulasheet.judge.trial import Trial, check_result, failed_trial
from formulasheet.quantities.arrays import Span, for_json
from formulasheet.records.formula import Check, Formula
from formulasheet.records.symbols import Symbol

#: The value of each SymPy symbol that has been solved for.
Solution: TypeAlias = dict[Any, Any]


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
        witnesses = _witnesses_for((left, right), probes.of_equation(number))
        against = next((at for at in witnesses if _differ(left, right, at)), None)
        if against is None and not _is_identically_zero(left - right):
            unproved.append(link)
            witnesses = _witnesses_for((left, right), probes.of_equation(number), PLAUSIBLE)
            against = next((at for at in witnesses if _differ(left, right, at)), None)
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
    exactly = {"relative_error": 0.0, "allowed": 0.0, "allowed_relative": 0.0}
    result = check_result(check, passed=True, proved=True, **exactly, **fields)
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
        witnesses = _witnesses_for((left, right), probes.of_equation(number), PLAUSIBLE)
        if any(_differ(left, right, at) for at in witnesses):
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
            gap.evalf(subs=at) for gap in gaps for at in _witnesses_for([gap], probes.of_equation(number))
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
                _differ(left, right, at) for at in _witnesses_for((left, right), probes.of_equation(number))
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


@dataclass(frozen=True)
class Known:
    """What a proof may assume. `symbols` has a SymPy symbol or value for each symbol of the formula.

    Only links that contain one of `names` are proved. Each of `reductions` rewrites a side by what is assumed; there
    is one for each solution of the premises. `covers` has the span of each symbol in the case. Any of the
    `objections`, which continue the check's title, withholds the mark.
    """

    symbols: Mapping[str, Any]
    names: set[str]
    reductions: Sequence[Callable[[Any], Any]]
    objections: Sequence[Problem] = ()
    covers: Mapping[str, Span] = field(default_factory=dict)


def unknowns_of(formula: Formula, freed: Collection[str] = ()) -> dict[str, Any]:
    """A SymPy symbol for each symbol. A constant is its value, unless it is `freed` or the formula defines it."""
    return {
        name: sympy.Symbol(name, real=True)
        if formula.is_definition or (name in freed and symbol.value is not None)
        else unknown_for(symbol)
        for name, symbol in formula.symbols.items()
    }


def unknown_for(symbol: Symbol) -> Any:
    """A constant's value, or a SymPy symbol. That is positive unless the record says otherwise."""
    if symbol.value is not None and not symbol.shape:
        return _exactly(symbol.value, "")
    if symbol.is_complex:
        return sympy.Symbol(symbol.name, complex=True)
    if symbol.range and symbol.range[1] <= 0:
        return sympy.Symbol(symbol.name, negative=True)
    may_be_negative = symbol.signed or (isinstance(symbol.example, float) and symbol.example <= 0)
    is_positive = symbol.range[0] >= 0 if symbol.range else not may_be_negative
    return sympy.Symbol(symbol.name, positive=True) if is_positive else sympy.Symbol(symbol.name, real=True)


def _exactly(value: Any, digits: str) -> Any:
    """A real or complex number as its decimal, which `digits` may round."""
    real, imaginary = (
        sympy.Rational(format(part, digits)) for part in (complex(value).real, complex(value).imag)
    )
    return real + sympy.I * imaginary


def exact(node: Node, symbols: Mapping[str, Any]) -> Any:
    """What a check sets a symbol to, in SymPy."""
    if isinstance(node, Number):
        if math.isinf(node.value):
            return math.copysign(1, node.value) * sympy.oo
        degrees = round(math.degrees(node.value), 6)  # "90 deg" arrives as a float, and means π/2.
        is_round = 0 < abs(degrees) < 1e6 and degrees % 0.5 == 0  # Every huge float would look round.
        if is_round and math.isclose(math.radians(degrees), node.value, rel_tol=1e-15):
            return sympy.pi * sympy.Rational(repr(degrees)) / 180
    return to_sympy(node, symbols)


def limit(side: Any, symbol: Any, target: Any, span: Span | None) -> Any:
    """The limit from inside the symbol's range, and otherwise from above."""
    from_below = span is not None and target.is_number and float(target) >= span[1]
    return sympy.limit(side, symbol, target, "-" if from_below else "+")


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


def _is_identically_zero(expression: Any) -> bool:
    return bool(expression == 0 or sympy.simplify(expression) == 0)


def _witnesses_for(sides: Sequence[Any], probes: Probes, count: int = 4) -> list[dict[Any, Any]]:
    """A few exact points within the ranges. A symbol that the formula lacks takes arbitrary values."""
    free = sorted(set().union(*(side.free_symbols for side in sides)), key=str)
    values = probes.batch.values

    def value(name: str, index: int, place: int) -> Any:
        arbitrary = f"1.{index}{place}7"  # Different for each symbol and each point, and never round.
        return _exactly(values[name][index], ".6g") if name in values else sympy.Rational(arbitrary)

    return [{s: value(s.name, index, place) for place, s in enumerate(free)} for index in range(count)]


def _differ(left: Any, right: Any, at: Mapping[Any, Any]) -> bool:
    """Whether the sides surely differ there. SymPy raises its precision until it can tell, or gives up."""
    try:
        difference = (left - right).evalf(15, subs=dict(at), strict=True)
    except (PrecisionExhausted, ZeroDivisionError):
        return False
    return bool(difference.is_number and difference != 0)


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
    if _is_identically_zero(residual):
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
        values = [root.evalf(subs=at) for at in _witnesses_for([root], Probes(formula), PLAUSIBLE)]
        real = [float(value) for value in values if value.is_real]
        if real and not any(span[0] <= value <= span[1] for value in real):
            return False
    return True
