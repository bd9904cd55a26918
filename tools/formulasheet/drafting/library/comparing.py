"""Holding one claim against the function around one working point.

This only chooses what to write into the record. The judge then gives the verdict, on points of its own.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from formulasheet.drafting.library import digits
from formulasheet.drafting.library.bindings import DENOMINATOR, Binding, Origin, SymbolBinder
from formulasheet.drafting.library.claims import DocumentedClaim
from formulasheet.drafting.library.names import Likeness
from formulasheet.drafting.library.probing import NARROW, WIDE, Neighbourhood
from formulasheet.equations import tree
from formulasheet.equations.conditions import satisfied
from formulasheet.equations.printers.text import to_text
from formulasheet.equations.values import evaluate
from formulasheet.errors import SheetError
from formulasheet.quantities.arrays import Floats
from formulasheet.records.meaning import read_equation

_NEAR = 0.05  # A guess is tried around the working point only if it is so near at the point itself.
_MOST_TRIED = 4
_MOST_INTEGRATED = 8  # Guesses for a formula with an integral or an endless sum, which is slow to work out.


@dataclass(frozen=True, eq=False)
class Confrontation:
    """A claim with its symbols bound, and the function's values to hold it against.

    With `in_units`, the formula takes the numbers that the function does, and otherwise their values in SI.
    """

    claim: DocumentedClaim
    binder: SymbolBinder
    binding: Binding
    in_units: bool
    probes: Neighbourhood
    #: Whether the function leaves the formula further from the working point than the `probes` go.
    is_narrowed: bool = False

    @cached_property
    def values(self) -> dict[str, Floats]:
        """Each symbol's, at the probes at which the equality is claimed."""
        values = {
            name: _value(self.binder, origin, self.probes, self.in_units)
            for name, origin in self.binding.items()
        }
        is_claimed = np.broadcast_to(satisfied(self.claim.when, values, self.ranks), len(self.probes.results))
        return {name: value[is_claimed] for name, value in values.items()}

    @property
    def ranks(self) -> dict[str, int]:
        return _ranks(self.binder, self.claim)

    @cached_property
    def numbers(self) -> list[tree.Number]:
        """Each that was printed. One in a definition is the same object wherever that is written out."""
        nodes = (node for side in self._trees for node in tree.walk(side))
        return list({id(node): node for node in nodes if isinstance(node, tree.Number)}.values())

    @cached_property
    def _trees(self) -> tuple[tree.Node, ...]:
        return _evaluable(self.binder, self.claim)

    def sides(self, changed: Mapping[int, float]) -> tuple[Floats, Floats]:
        others = {id(self.numbers[place]): tree.number(value) for place, value in changed.items()}

        def other(node: tree.Node) -> tree.Node:
            return others.get(id(node), node)

        return self._at(
            [tree.transform(side, other) for side in self._trees] if changed else self._trees, self.values
        )

    def scaled(self, name: str, factor: Floats | float) -> tuple[Floats, Floats]:
        """The sides with one symbol's values scaled."""
        return self._at(self._trees, {**self.values, name: self.values[name] * factor})

    def _at(self, trees: Sequence[tree.Node], values: Mapping[str, Floats]) -> tuple[Floats, Floats]:
        left, right, _ = np.broadcast_arrays(
            *(evaluate(side, values, self.ranks) for side in trees), self._result
        )
        return left, right

    def depends_on(self, name: str) -> bool:
        """Whether the sides would be much further apart if this symbol had other values."""
        usual, moved = (np.abs(digits.gaps(*self.scaled(name, factor))).max() for factor in (1, 1 + WIDE))
        return bool(moved > 2 * usual + 100 * digits.SAME_NUMBERS)

    @cached_property
    def absent(self) -> list[str]:
        """The parameters with which the function's value changes, and which the formula lacks."""
        point, subject = self.binder.point, self.binder.subject
        unused = {name: ends for name, ends in self.probes.box.items() if name not in self.used}
        return [
            name
            for name, ends in unused.items()
            if any(subject.moved(point, {name: end}) != point.results for end in ends)
        ]

    @cached_property
    def misprints(self) -> list[tuple[tree.Number, float]]:
        return [] if self.claim.is_slow else digits.misprints(self.sides, self.numbers, self.closeness.gap)

    @property
    def _result(self) -> Floats:
        return next(self.values[name] for name, origin in self.binding.items() if origin.kind == "result")

    @property
    def is_claimed(self) -> bool:
        return bool(len(self._result))

    @cached_property
    def closeness(self) -> digits.Closeness:
        return digits.closeness(self.sides, self.numbers)

    @cached_property
    def factor(self) -> tuple[str, float] | None:
        """The symbol that only a constant factor keeps from agreeing, and that factor. The result is tried first."""
        results = [name for name, origin in self.binding.items() if origin.kind == "result"]
        inputs = [name for name, origin in self.binding.items() if origin.kind in ("parameter", "numerator")]
        for name in results if self.ranks or self.claim.is_slow else (*results, *inputs):
            if factor := digits.constant_factor(partial(self.scaled, name)):
                return name, factor
        return None

    @property
    def used(self) -> set[str]:
        return _used(self.binding)


def _used(binding: Binding) -> set[str]:
    return {name for origin in binding.values() for name in origin.parameters}


def _ranks(binder: SymbolBinder, claim: DocumentedClaim) -> dict[str, int]:
    return {name: len(shape) for name in claim.free if (shape := binder.symbols[name].shape)}


def _evaluable(binder: SymbolBinder, claim: DocumentedClaim) -> tuple[tree.Node, ...]:
    """The sides as a record would load them, with the limits of each sum filled in."""
    if not _ranks(binder, claim):
        return claim.sides
    return read_equation(to_text(tree.Equation(claim.sides, ("=",))), binder.symbols).sides


def _value(binder: SymbolBinder, origin: Origin, probes: Neighbourhood, in_units: bool) -> Floats:
    def converted(own: Origin, value: Floats) -> Floats:
        return value if in_units else binder.described(own).unit.to_si(value)

    given = [converted(Origin("parameter", (name,)), probes.inputs[name]) for name in origin.parameters]
    with np.errstate(all="ignore"):
        match origin.kind:
            case "result":
                return converted(origin, probes.results[:, int(origin.number)])
            case "constant" | "denominator":
                return np.full(
                    len(probes.results), origin.number if origin.kind == "constant" else DENOMINATOR
                )
            case "ratio" | "difference":
                return given[0] / given[1] if origin.kind == "ratio" else given[0] - given[1]
        return given[0] * {"parameter": 1, "half": 0.5, "double": 2, "numerator": DENOMINATOR}[origin.kind]


def _modes(binder: SymbolBinder) -> list[bool]:
    """SI, and also the function's own units if any is not SI."""
    described = (*binder.subject.description.parameters.values(), *binder.subject.description.results)
    if any(each.unit.levels for each in described):
        return [True]
    return [False] if all(each.unit.is_coherent for each in described) else [False, True]


def confront(claim: DocumentedClaim, binder: SymbolBinder, binding: Binding) -> list[Confrontation]:
    """In each way of counting that could be meant. There is none if the equality is not claimed there."""
    return list(map(_narrowed, _widely(claim, binder, binding)))


def _widely(claim: DocumentedClaim, binder: SymbolBinder, binding: Binding) -> list[Confrontation]:
    probes = binder.subject.probes(binder.point, _used(binding))
    try:
        found = (Confrontation(claim, binder, binding, in_units, probes) for in_units in _modes(binder))
        return [each for each in found if each.is_claimed and _is_telling(each)]
    except (SheetError, ValueError):  # Its shapes do not fit the example's lists.
        return []


def _is_telling(confrontation: Confrontation) -> bool:
    """Whether its sides are real, and move with the result. They do not where a definition only rearranges it."""
    sides = confrontation.sides({})
    if not all(side.ndim == 1 and np.isrealobj(side) for side in sides):
        return False
    usual = digits.gaps(*sides)
    results = (name for name, origin in confrontation.binding.items() if origin.kind == "result")
    moved = (digits.gaps(*confrontation.scaled(name, 1 + WIDE)) for name in results)
    is_rearranged = np.abs(usual).max() <= digits.SAME_NUMBERS and all(
        np.abs(each).max() <= digits.SAME_NUMBERS for each in moved
    )
    return not is_rearranged


def _narrowed(wide: Confrontation) -> Confrontation:
    """Functions often clamp an input, or change their method, beyond a range that the docstring gives in words."""
    if wide.closeness.agrees or abs(digits.gaps(*wide.sides({}))[0]) > _NEAR:
        return wide
    binder = wide.binder
    narrow = replace(wide, probes=binder.subject.probes(binder.point, wide.used, NARROW), is_narrowed=True)
    is_exact = narrow.is_claimed and narrow.closeness.gap <= digits.SAME_NUMBERS
    return (
        narrow
        if is_exact
        and narrow.probes.box.keys() >= {n for n in wide.probes.box if not binder.subject.is_whole(n)}
        else wide
    )


def guessed(claim: DocumentedClaim, binder: SymbolBinder) -> Iterator[Confrontation]:
    """Bindings that the names do not tell, and with which the claim agrees, or would but for one misprinted number.

    A symbol that has a parameter's name keeps it, and no two trade the parameters that their names suggest.
    Otherwise a docstring that mixes two up would be put right here, and pass.
    """
    sure = binder.by_name(claim.free, Likeness.BUT_FOR_CASE)
    likely = binder.by_name(claim.free, Likeness.ABBREVIATED)
    suggested = {origin: name for name, origin in likely.items() if name not in sure}
    bindings = [
        binding
        for binding in binder.guesses(claim.free, sure)
        if not any(name in likely and suggested.get(origin, name) != name for name, origin in binding.items())
    ]
    bindings.sort(key=lambda binding: len(likely.items() - binding.items()))
    if claim.is_slow:
        del bindings[_MOST_INTEGRATED:]
    for binding in _near(claim, binder, bindings)[:_MOST_TRIED] if bindings else ():
        unsure = {name: origin for name, origin in binding.items() if name not in sure}
        for wide in _widely(claim, binder, binding):
            is_varied = np.ptp(wide.probes.results, axis=0).any() and _used(unsure) <= wide.probes.box.keys()
            if is_varied and all(map(wide.depends_on, unsure)):
                each = _narrowed(wide)
                if each.closeness.agrees or each.misprints:
                    yield each


def _near(claim: DocumentedClaim, binder: SymbolBinder, bindings: Sequence[Binding]) -> list[Binding]:
    """Those with which the sides nearly agree at the working point, the nearest first. All are tried in one batch."""
    at_point = binder.subject.probes_in(binder.point, {})
    assert at_point
    origins = {origin for binding in bindings for origin in binding.values()}
    gaps = np.full(len(bindings), np.inf)
    for in_units in _modes(binder):
        by_origin = {origin: _value(binder, origin, at_point, in_units)[0] for origin in origins}
        try:
            values = {name: np.array([by_origin[each[name]] for each in bindings]) for name in claim.free}
            left, right = (
                evaluate(side, values, _ranks(binder, claim)) for side in _evaluable(binder, claim)
            )
            gaps = np.minimum(gaps, np.abs(digits.gaps(left, right)))
        except (SheetError, ValueError):
            return []
    nearest = np.argsort(np.maximum(gaps, digits.SAME_NUMBERS), kind="stable")
    return [bindings[place] for place in nearest if gaps[place] <= _NEAR]
