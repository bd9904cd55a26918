"""Choosing, for one function, which of its docstring's equalities to check, and how."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from formulasheet.drafting.documents import Findings
from formulasheet.drafting.library.bindings import Binding, Origin, SymbolBinder
from formulasheet.drafting.library.claims import DocumentedClaim, Equality, claims_of, equalities_of
from formulasheet.drafting.library.comparing import Confrontation, confront, guessed
from formulasheet.drafting.library.docstrings import Description
from formulasheet.drafting.library.names import Likeness
from formulasheet.drafting.library.probing import Subject, WorkingPoint, is_list, is_number
from formulasheet.drafting.notes import likely_words, rows_of
from formulasheet.drafting.reader.atoms import Unreadable, atoms_of
from formulasheet.drafting.reader.letters import defined_words
from formulasheet.drafting.reader.scope import Vocabulary
from formulasheet.drafting.reader.spelling import key_of
from formulasheet.drafting.reader.statements import ReadLine, Statement, Transcript, transcribe
from formulasheet.equations import tree
from formulasheet.markup.scanner import LatexFault

_MOST_DOUBTS = 4  # So many other readings are tried.
_MOST_EQUALITIES = 24


@dataclass(frozen=True)
class DocstringMath:
    """A docstring's math. The first `displayed` lines are its displays, and the rest are equations in its prose."""

    transcript: Transcript
    displayed: int

    @property
    def lines(self) -> tuple[ReadLine, ...]:
        return self.transcript.lines[: self.displayed]

    @property
    def equalities(self) -> list[Equality]:
        inline = [each for line in self.transcript.lines[self.displayed :] for each in line.stated]
        return equalities_of([each for line in self.lines for each in line.stated], inline)


@dataclass(frozen=True)
class Examination:
    """The confrontations to write as checks. `unbound` are the symbols for want of which there is none."""

    reading: DocstringMath
    chosen: tuple[Confrontation, ...] = ()
    #: Those that disagree, where another equation for the same result agrees.
    set_aside: tuple[Confrontation, ...] = ()
    unbound: tuple[str, ...] = ()

    @property
    def agrees(self) -> bool:
        return bool(self.chosen) and all(each.closeness.agrees for each in self.chosen)


def reading_of(
    findings: Findings, description: Description, names: Sequence[str], otherwise: Sequence[str] = ()
) -> DocstringMath:
    lines: list[str] = []
    for display in findings.displays:
        try:
            lines += [row.latex for row in rows_of(display)]
        except LatexFault:
            lines.append(display.latex)
    words = {
        word
        for name in (*names, *(each.name for each in description.results))
        for word in re.findall(r"[^\W_]+", name)[:1]
    }
    likely = {word for word in defined_words(lines) if not words.issuperset(word)} | likely_words(
        findings.inline
    )
    inline = [latex for latex in findings.inline if "=" in latex]
    transcript = transcribe(
        [*lines, *inline], Vocabulary(words=words, likely_words=likely, otherwise=otherwise)
    )
    return DocstringMath(_with_plain_functions(transcript), len(lines))


def _with_plain_functions(transcript: Transcript) -> Transcript:
    """An f(x) that is only ever taken at its own x is a plain value, which a call can give."""
    nodes = [node for each in transcript.stated for node in tree.walk(each.equation)]
    applied = {node.name for node in nodes if isinstance(node, tree.Applied)}

    def plain(node: tree.Node) -> tree.Node:
        return tree.Name(node.name) if isinstance(node, tree.Name) and node.name not in applied else node

    def of(stated: Statement) -> Statement:
        return replace(stated, equation=stated.equation.map(lambda side: tree.transform(side, plain)))

    symbols = {
        name: each if name in applied else replace(each, of=()) for name, each in transcript.symbols.items()
    }
    lines = (replace(line, stated=tuple(map(of, line.stated))) for line in transcript.lines)
    return replace(transcript, symbols=symbols).of_lines(lines)


def examine(findings: Findings, subject: Subject, points: Sequence[WorkingPoint]) -> Examination:
    """With the usual reading of each doubt, unless it takes the other of one to agree with the code."""

    def with_reading(*otherwise: str) -> Examination:
        reading = reading_of(findings, subject.description, list(subject.parameters), otherwise)
        return _examined(reading, [_binder(reading, subject, point) for point in points])

    usual = with_reading()
    keys = [doubt.key for doubt in usual.reading.transcript.doubts if doubt.key][:_MOST_DOUBTS]
    others = () if usual.agrees or not points else map(with_reading, keys)
    return next((each for each in others if each.agrees), usual)


def _binder(reading: DocstringMath, subject: Subject, point: WorkingPoint) -> SymbolBinder:
    symbols = reading.transcript.symbols
    code = getattr(subject.function, "__code__", None)
    known: dict[str, Any] = getattr(subject.function, "__globals__", {})
    constants = {
        name: float(known[name]) for name in (code.co_names if code else ()) if is_number(known.get(name))
    }
    binder = SymbolBinder(subject, point, symbols, {}, constants)
    by_key = {_key(symbol.latex): name for name, symbol in symbols.items()}
    origins = (*(Origin("parameter", (name,)) for name in subject.parameters), *binder.results)
    signs = {
        origin: [by_key[key] for sign in binder.described(origin).signs if (key := _key(sign)) in by_key]
        for origin in origins
    }
    return replace(binder, signs=signs)


def _key(latex: str) -> str:
    with suppress(Unreadable):
        return key_of(atoms_of(latex))
    return latex


def _examined(reading: DocstringMath, binders: Sequence[SymbolBinder]) -> Examination:
    equalities = reading.equalities[:_MOST_EQUALITIES]
    mains = [each for each in equalities if not each.is_inline]
    found = [best for main in mains for binder in binders if (best := _best(main, equalities, binder))]
    agreeing = [each for each in found if each.closeness.agrees]
    differing = [each for each in found if not each.closeness.agrees]
    counted = (
        [each for each in differing if _counts_beside(each, agreeing)]
        if agreeing
        else sorted(differing, key=_remoteness)[:1]
    )
    chosen = _compatible([*agreeing, *counted])
    set_aside = [each for each in differing if all(each.claim.main != other.claim.main for other in chosen)]
    unbound = _unbound(mains, equalities, binders[0]) if binders and not chosen else ()
    return Examination(reading, tuple(chosen), tuple(set_aside), unbound)


def _best(main: Equality, equalities: Sequence[Equality], binder: SymbolBinder) -> Confrontation | None:
    """One that agrees; or else one that disagrees although the names leave no doubt of what is meant."""
    given = binder.by_name(list(binder.symbols), Likeness.SAME)
    claims = claims_of(
        main, equalities, [name for name, origin in given.items() if origin.kind != "constant"]
    )
    named = [
        each
        for claim in claims
        for binding in _named(claim, equalities, binder)
        for each in confront(claim, binder, binding)
    ]
    if agreeing := next((each for each in named if each.closeness.agrees), None):
        return agreeing
    differing = [each for each in named if _is_sure(each)]
    for each in (found for claim in claims for found in guessed(claim, binder)):
        if each.closeness.agrees:
            return each
        differing += [] if _has_remark(each) else [each]
    return min(differing, key=_remoteness, default=None)


def _remoteness(differing: Confrontation) -> tuple[bool, float]:
    return differing.factor is None, differing.closeness.gap


def _named(claim: DocumentedClaim, equalities: Sequence[Equality], binder: SymbolBinder) -> Iterator[Binding]:
    """By the names. A result that no name tells is the symbol that the docstring leads up to."""
    if any(binder.symbols[name].of for name in claim.free if name in binder.symbols):
        return
    head = _head(equalities)
    for takes_head in (False, True) if head in claim.free and len(binder.results) == 1 else (False,):
        if takes_head and head in binder.by_name([head], Likeness.SAME):
            return
        binding = binder.by_name(
            [name for name in claim.free if not takes_head or name != head], Likeness.ABBREVIATED
        )
        has_result = any(origin.kind == "result" for origin in binding.values())
        if takes_head and not has_result:
            binding[head] = binder.results[0]
        binding |= binder.by_elimination(claim.free, binding)
        if binding.keys() == set(claim.free) and has_result != takes_head:
            yield binding
            return


def _head(equalities: Sequence[Equality]) -> str:
    """The first symbol that is defined and that no other definition needs; else the one on the left of the first."""
    definitions = [found for each in equalities if not each.is_inline and (found := each.equation.definition)]
    needed = {
        name for each in equalities for name in tree.names(each.equation.sides[1]) if not each.is_inline
    }
    first = tree.names(equalities[0].equation.sides[0])
    heads = (name for name, _ in definitions if name not in needed)
    return first[0] if len(first) == 1 and not equalities[0].equation.definition else next(heads, "")


def _is_sure(confrontation: Confrontation) -> bool:
    """Whether a disagreement is the docstring's, and not that of a wrong guess at what it means."""
    claim, binder = confrontation.claim, confrontation.binder
    if _has_remark(confrontation):
        return False
    same = binder.by_name(claim.free, Likeness.SAME)
    is_by_same_names = all(
        name in same or origin.kind == "result" for name, origin in confrontation.binding.items()
    )
    return is_by_same_names or confrontation.probes.box.keys() <= confrontation.used


def _has_remark(confrontation: Confrontation) -> bool:
    """Words beside an equation may be a condition that the working point does not meet."""
    return any(each.stated.remark for each in confrontation.claim.equalities)


def _counts_beside(differing: Confrontation, agreeing: Sequence[Confrontation]) -> bool:
    """Whether it is a disagreement although others agree. A docstring may list formulas that its code does not use."""
    main, point = differing.claim.main, differing.binder.point
    rivals = [each for each in agreeing if _results(each) == _results(differing)]
    of_its_chain = [each for each in rivals if each.claim.main.chain == main.chain]
    here = [each for each in rivals if each.binder.point == point]
    if not rivals or (main.stated.when and not here):
        return True
    if any(each.claim.main == main for each in rivals):  # It agrees at another example.
        return not here and any(each.binder.point.options == point.options for each in of_its_chain)
    is_exact = main.equation.relations == ("=",)
    return is_exact and bool(of_its_chain) and all(each in of_its_chain for each in here)


def _results(confrontation: Confrontation) -> set[Origin]:
    return {origin for origin in confrontation.binding.values() if origin.kind == "result"}


def _compatible(confrontations: Sequence[Confrontation]) -> list[Confrontation]:
    """Those that one record can hold: each symbol has one origin, each origin one symbol, and one definition."""
    kept: list[Confrontation] = []
    for each in sorted(confrontations, key=lambda each: each.closeness.agrees):
        if all(_fit_together(each, other) for other in kept):
            kept.append(each)
    return sorted(kept, key=lambda each: each.claim.main.chain)


def _fit_together(first: Confrontation, second: Confrontation) -> bool:
    pairs = ((one, other) for one in first.binding.items() for other in second.binding.items())
    are_bound_alike = all((name == its_name) == (origin == its) for (name, origin), (its_name, its) in pairs)
    own, theirs = first.claim.definitions, second.claim.definitions
    are_defined_alike = all(own[name] == theirs[name] for name in own.keys() & theirs.keys())
    overlaps = own.keys() & second.binding.keys() or theirs.keys() & first.binding.keys()
    lists = [
        {
            name: each.binder.point.arguments[name]
            for name in each.used
            if is_list(each.binder.point.arguments[name])
        }
        for each in (first, second)
    ]
    return (
        lists[0] == lists[1]
        and are_bound_alike
        and are_defined_alike
        and not overlaps
        and first.in_units == second.in_units
    )


def _unbound(
    mains: Sequence[Equality], equalities: Sequence[Equality], binder: SymbolBinder
) -> tuple[str, ...]:
    head = _head(equalities) if equalities else ""
    main = next((each for each in mains if head in tree.names(each.equation)), None)
    if not main:
        return ()
    free = claims_of(main, equalities, [head, *binder.by_name(list(binder.symbols), Likeness.SAME)])[0].free
    return tuple(
        name for name in free if name != head and name not in binder.by_name(free, Likeness.BUT_FOR_CASE)
    )
