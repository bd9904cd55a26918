"""Guessing what a symbol stands for where its name does not tell. A guess counts only if the code bears it out."""

import itertools
import re
from collections.abc import Iterator, Sequence

import numpy as np

from formulasheet.drafting.library import digits
from formulasheet.drafting.library.bindings import (
    USUAL_CONSTANTS,
    Binding,
    Origin,
    OriginKind,
    SymbolBinder,
    parameters_in,
)
from formulasheet.drafting.library.claims import DocumentedClaim
from formulasheet.drafting.library.confrontation import (
    Confrontation,
    confront,
    narrowed,
    value_of,
    ways_to_count,
)
from formulasheet.drafting.library.names import Likeness
from formulasheet.drafting.library.subject import is_number
from formulasheet.equations.values import evaluate
from formulasheet.errors import SheetError
from formulasheet.quantities.formatting import to_at_most

_MOST_GUESSES = 5_000
_MOST_FOR_INTEGRALS = 8
_MOST_DERIVED = 2  # Symbols of one claim that are guessed to be made of parameters.
_NEAR = 0.05  # A guess is tried around the working point only if it is so near at the point itself.
_MOST_TRIED = 4
#: The letters that may be half or twice a length, unless that length is said to be the same thing.
_SCALED: dict[str, tuple[OriginKind, str]] = {"r": ("half", "radi"), "d": ("double", "diam")}


def guessed(claim: DocumentedClaim, binder: SymbolBinder) -> Iterator[Confrontation]:
    """Each binding with which the claim agrees, or would but for one misprinted number.

    A symbol keeps the parameter that its name suggests, and one that is defined is never guessed. Otherwise a
    docstring that mixes two up, or defines one amiss, would be put right here and pass.
    """
    sure = binder.by_name(claim.free, Likeness.SUBSCRIPT)
    if any(binder.symbols[name].shape or binder.symbols[name].of for name in claim.free):
        return
    most = _MOST_FOR_INTEGRALS if claim.is_slow else _MOST_GUESSES
    bindings = list(itertools.islice(_bindings(binder, claim.free, sure), most))
    likely = binder.by_name(claim.free, Likeness.STEM)
    bindings.sort(key=lambda binding: len(likely.items() - binding.items()))
    for binding in _near(claim, binder, bindings)[:_MOST_TRIED] if bindings else ():
        unsure = {name: origin for name, origin in binding.items() if name not in sure}
        for wide in confront(claim, binder, binding):
            is_varied = (
                np.ptp(wide.probes.results, axis=0).any() and parameters_in(unsure) <= wide.probes.box.keys()
            )
            if is_varied and all(map(wide.depends_on, unsure)):
                each = narrowed(wide)
                if each.closeness.agrees or each.misprints:
                    yield each


def _bindings(binder: SymbolBinder, free: Sequence[str], sure: Binding) -> Iterator[Binding]:
    """Ways to bind the other symbols, each with a result. The plainest come first."""
    rest, unavailable = [name for name in free if name not in sure], binder.unavailable(free)
    results = [origin for origin in binder.results if origin not in sure.values()]
    parameters = [
        Origin("parameter", (name,)) for name in binder.point.numeric if name not in parameters_in(sure)
    ]
    if not rest or len(rest) > len(results) + len(parameters) + _MOST_DERIVED + 1:
        return
    plain, derived = [], []
    for name in rest:
        is_open = name not in unavailable and name not in binder.defined
        own = [each for each in parameters if binder.fits(name, each)] + _constants(name)
        plain.append([*results, *own] if is_open else results)
        derived.append(_derived(binder, name) if is_open else [])
    chosen = (
        places
        for count in range(_MOST_DERIVED + 1)
        for places in itertools.combinations(range(len(rest)), count)
    )
    choices = (
        itertools.product(*(derived[n] if n in places else plain[n] for n in range(len(rest))))
        for places in chosen
    )
    for origins in itertools.islice(itertools.chain.from_iterable(choices), 4 * _MOST_GUESSES):
        binding = {**sure, **dict(zip(rest, origins, strict=True))}
        if len(set(origins)) == len(origins) and any(origin.kind == "result" for origin in binding.values()):
            yield binding


def _constants(name: str) -> list[Origin]:
    """A usual constant, with all its digits and with as few as code often has."""
    usual = [USUAL_CONSTANTS[name][0]] if name in USUAL_CONSTANTS else []
    rounded = (float(to_at_most(value, count)) for value in usual for count in (5, 4, 3, 2))
    close = [value for value in rounded if abs(value / usual[0] - 1) < 0.002]
    return [Origin("constant", number=value) for value in dict.fromkeys((*usual, *close))]


def _derived(binder: SymbolBinder, name: str) -> list[Origin]:
    """What docstrings leave undefined as too plain: a radius, a ratio of diameters, a pressure drop."""
    passed = [each for each in binder.point.passed if is_number(binder.point.arguments[each])]
    described = {each: binder.described(Origin("parameter", (each,))) for each in passed}
    units = {each: described[each].unit for each in passed}
    pairs = [
        (a, b) for a, b in itertools.permutations(passed, 2) if units[a] == units[b] and units[a].factors
    ]
    found = [Origin(kind, pair) for kind in ("ratio", "difference") for pair in pairs]
    if letter := re.fullmatch(r"([rd])(_\w+)?", name.lower()):
        kind, same = _SCALED[letter[1]]
        found += [
            Origin(kind, (each,))
            for each in passed
            if same not in f"{each} {described[each].meaning}".lower()
        ]
    return found


def _near(claim: DocumentedClaim, binder: SymbolBinder, bindings: Sequence[Binding]) -> list[Binding]:
    """Those with which the sides nearly agree at the working point, the nearest first. All are tried in one batch."""
    probes = binder.prober.around(())
    origins = {origin for binding in bindings for origin in binding.values()}
    gaps = np.full(len(bindings), np.inf)
    for in_units in ways_to_count(binder):
        by_origin = {origin: value_of(binder, origin, probes, in_units)[0] for origin in origins}
        values = {name: np.array([by_origin[each[name]] for each in bindings]) for name in claim.free}
        try:
            gaps = np.minimum(gaps, np.abs(digits.gaps(*(evaluate(side, values) for side in claim.sides))))
        except (SheetError, ValueError):
            return []
    nearest = np.argsort(np.maximum(gaps, digits.SAME_NUMBERS), kind="stable")
    return [bindings[place] for place in nearest if gaps[place] <= _NEAR]
