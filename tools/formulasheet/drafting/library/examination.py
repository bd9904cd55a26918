"""Holding each equality of a docstring against its function, at each working point."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from formulasheet.drafting.documents import Findings, Gloss
from formulasheet.drafting.library.bindings import Binding, Origin, SymbolBinder
from formulasheet.drafting.library.claims import DocumentedClaim, Equality, claims_of, heads_of
from formulasheet.drafting.library.confrontation import Confrontation, confront, narrowed
from formulasheet.drafting.library.docstring_math import DocstringMath, reading_of
from formulasheet.drafting.library.guesses import guessed
from formulasheet.drafting.library.names import Likeness
from formulasheet.drafting.library.probing import Prober
from formulasheet.drafting.library.selection import is_sure, remoteness, selected
from formulasheet.drafting.library.subject import Subject, WorkingPoint, is_number
from formulasheet.drafting.library.working_points import beside_switch
from formulasheet.drafting.reader.atoms import Unreadable, atoms_of
from formulasheet.drafting.reader.spelling import key_of
from formulasheet.equations import tree
from formulasheet.equations.conditions import links_of
from formulasheet.equations.values import evaluate

_MOST_DOUBTS = 4  # So many other readings are tried.
_MOST_EQUALITIES = 24
_MOST_SWITCHES = 4


@dataclass(frozen=True)
class Examination:
    """What came of holding one docstring against its function.

    `chosen` are the confrontations to write as checks. If there are none, `unbound` has the symbols to blame.
    """

    reading: DocstringMath
    chosen: tuple[Confrontation, ...] = ()
    #: Those that disagree, but may be meant for another case, or have their symbols mistaken.
    set_aside: tuple[Confrontation, ...] = ()
    unbound: tuple[str, ...] = ()
    #: The key of the doubt whose other reading it took.
    otherwise: str = ""

    @property
    def agrees(self) -> bool:
        return bool(self.chosen) and all(each.closeness.agrees for each in self.chosen)


def examine(findings: Findings, subject: Subject, points: Sequence[WorkingPoint]) -> Examination:
    """Examine with the usual reading of each doubt. If that disagrees, try the other reading of one doubt at a time."""
    probers = [Prober(subject, point) for point in points]
    glosses = [gloss for display in findings.displays for gloss in display.glosses]

    def with_reading(otherwise: str) -> Examination:
        reading = reading_of(findings, subject.description, list(subject.parameters), [otherwise])
        binders = [_binder(reading, prober, glosses) for prober in probers]
        if binders and not points[0].is_made_up:
            beside = _beside_switches(reading.equalities, binders[0])
            binders += [replace(binders[0], prober=Prober(subject, point)) for point in beside]
        return replace(_examined(reading, binders), otherwise=otherwise)

    usual = with_reading("")
    keys = [doubt.key for doubt in usual.reading.transcript.doubts if doubt.key][:_MOST_DOUBTS]
    others = () if usual.agrees or not points else map(with_reading, keys)
    return next((each for each in others if each.agrees), usual)


def _binder(reading: DocstringMath, prober: Prober, glosses: Sequence[Gloss]) -> SymbolBinder:
    """A binder that knows the symbols which the prose gives to each parameter, as in "where w is the load"."""
    symbols = reading.transcript.symbols
    defined = {found[0] for each in reading.equalities if (found := each.equation.definition)}
    binder = SymbolBinder(prober, symbols, defined, {})
    by_key = {_key(symbol.latex): name for name, symbol in symbols.items()}

    def signs_of(origin: Origin) -> list[str]:
        described = binder.described(origin)
        own = {_words(described.name), _words(described.meaning)} - {""}
        latexes = (*described.signs, *(gloss.latex for gloss in glosses if _words(gloss.meaning) in own))
        return [by_key[key] for key in map(_key, latexes) if key in by_key]

    origins = (*(Origin("parameter", (name,)) for name in prober.subject.parameters), *binder.results)
    return replace(binder, signs={origin: signs_of(origin) for origin in origins})


def _words(text: str) -> str:
    return " ".join(word for word in re.findall(r"[^\W_]+", text.lower()) if word not in ("the", "a", "an"))


def _key(latex: str) -> str:
    with suppress(Unreadable):
        return key_of(atoms_of(latex))
    return latex


def _beside_switches(equalities: Sequence[Equality], binder: SymbolBinder) -> list[WorkingPoint]:
    """For each condition on a parameter itself, the first example with that moved to the other side."""
    cases = (node for each in equalities for node in tree.walk(each.equation) if isinstance(node, tree.Cases))
    links = [link for each in equalities for link in links_of(each.stated.when)]
    links += (link for node in cases for link in node.links)
    bound = binder.by_name(list(binder.symbols), Likeness.SUBSCRIPT)
    parameters = {name: origin.parameters[0] for name, origin in bound.items() if origin.kind == "parameter"}
    values = {
        name: value for name, own in parameters.items() if is_number(value := binder.point.arguments[own])
    }
    switches: dict[tuple[str, float], None] = {}
    for side, other in (sides for link in links if link.is_bound for sides in (link.sides, link.sides[::-1])):
        inner = side.arguments[0] if isinstance(side, tree.Call) and side.function == "abs" else side
        if isinstance(inner, tree.Name) and values.keys() >= {inner.name, *tree.names(other)}:
            unit = binder.described(bound[inner.name]).unit
            switch = evaluate(other, values)
            if np.isfinite(switch).all() and np.isrealobj(switch) and not switch.ndim:
                has_unit = isinstance(other, tree.Number) and other.unit
                as_passed = unit.from_si(float(switch)) if has_unit else float(switch)
                switches[parameters[inner.name], as_passed] = None
    found = (beside_switch(binder.subject, binder.point, *each) for each in list(switches)[:_MOST_SWITCHES])
    return list(filter(None, found))


def _examined(reading: DocstringMath, binders: Sequence[SymbolBinder]) -> Examination:
    equalities = reading.equalities[:_MOST_EQUALITIES]
    mains = [each for each in equalities if not each.is_inline]
    found = [best for main in mains for binder in binders if (best := _best(main, equalities, binder))]
    chosen = selected(found, mains)
    unused = (each for each in found if all(each.claim.main != other.claim.main for other in chosen))
    set_aside = tuple(each for each in unused if not each.closeness.agrees)
    unbound = _unbound(mains, binders[0]) if binders and not chosen else ()
    return Examination(reading, tuple(chosen), set_aside, unbound)


def _best(main: Equality, equalities: Sequence[Equality], binder: SymbolBinder) -> Confrontation | None:
    """A confrontation that agrees, or else the likeliest of those that do not."""
    given = binder.by_name(list(binder.symbols), Likeness.SAME)
    claims = claims_of(main, equalities, given)
    heads = heads_of(equalities)
    named = [
        narrowed(each)
        for claim in claims
        for binding in _named(claim, heads, binder)
        for each in confront(claim, binder, binding)
    ]
    if agreeing := next((each for each in named if each.closeness.agrees), None):
        return agreeing
    for each in (found for claim in claims for found in guessed(claim, binder)):
        if each.closeness.agrees:
            return each
        named.append(each)
    return min(named, key=lambda each: (not is_sure(each), *remoteness(each)), default=None)


def _named(claim: DocumentedClaim, heads: Sequence[str], binder: SymbolBinder) -> Iterator[Binding]:
    """The binding that the names suggest, if complete. Unnamed results are the `heads`, in their order."""
    if any(binder.symbols[name].of for name in claim.free):
        return
    binding = binder.by_name(claim.free, Likeness.STEM)
    if not any(origin.kind == "result" for origin in binder.by_name(claim.free, Likeness.SUBSCRIPT).values()):
        named = binder.by_name(list(binder.symbols), Likeness.SAME)
        can_be_told = len(binder.results) in (1, len(heads))
        pairs = zip(heads if can_be_told else (), binder.results, strict=False)
        results = {name: origin for name, origin in pairs if name in claim.free and name not in named}
        others = binder.by_name([name for name in claim.free if name not in results], Likeness.STEM)
        binding = {name: origin for name, origin in others.items() if origin.kind != "result"} | results
    binding |= binder.by_elimination(claim.free, binding)
    if binding.keys() == set(claim.free) and any(origin.kind == "result" for origin in binding.values()):
        yield binding


def _unbound(mains: Sequence[Equality], binder: SymbolBinder) -> tuple[str, ...]:
    head = next(iter(heads_of(mains)), "")
    main = next((each for each in mains if head in tree.names(each.equation)), None)
    if not main:
        return ()
    free = claims_of(main, mains, [head, *binder.by_name(list(binder.symbols), Likeness.SAME)])[0].free
    return tuple(
        name for name in free if name != head and name not in binder.by_name(free, Likeness.SUBSCRIPT)
    )
