"""Holding one claim against the function around one working point.

This only chooses what to write into the record. The judge then gives the verdict, on points of its own.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from formulasheet.drafting.library import digits
from formulasheet.drafting.library.bindings import DENOMINATOR, Binding, Origin, SymbolBinder, parameters_in
from formulasheet.drafting.library.claims import DocumentedClaim
from formulasheet.drafting.library.probing import NARROW, WIDE, Neighbourhood
from formulasheet.equations import tree
from formulasheet.equations.conditions import satisfied
from formulasheet.equations.dimensions import UnitMismatch
from formulasheet.equations.printers.text import to_text
from formulasheet.equations.values import evaluate
from formulasheet.errors import SheetError
from formulasheet.quantities.arrays import Floats
from formulasheet.records.meaning import dimensions_of, read_equation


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
        """Each symbol's values, at the probes at which the equality is claimed."""
        values = {
            name: value_of(self.binder, own, self.probes, self.in_units) for name, own in self.binding.items()
        }
        is_claimed = np.broadcast_to(satisfied(self.claim.when, values, self.ranks), len(self.probes.results))
        return {name: value[is_claimed] for name, value in values.items()}

    @cached_property
    def ranks(self) -> dict[str, int]:
        return {name: len(shape) for name in self.binding if (shape := self.binder.symbols[name].shape)}

    @cached_property
    def trees(self) -> tuple[tree.Node, ...]:
        """The sides as a record would load them, with the limits of each sum filled in."""
        if not self.ranks:
            return self.claim.sides
        return read_equation(to_text(tree.Equation(self.claim.sides, ("=",))), self.binder.symbols).sides

    @cached_property
    def numbers(self) -> list[tree.Number]:
        """Each number that was printed. One in a definition is the same object wherever that is written out."""
        nodes = (node for side in self.trees for node in tree.walk(side))
        return list({id(node): node for node in nodes if isinstance(node, tree.Number)}.values())

    @property
    def results(self) -> list[str]:
        return [name for name, origin in self.binding.items() if origin.kind == "result"]

    @property
    def used(self) -> set[str]:
        return parameters_in(self.binding)

    @property
    def is_claimed(self) -> bool:
        return bool(len(self.values[self.results[0]]))

    def sides(self, changed: Mapping[int, float]) -> tuple[Floats, Floats]:
        """The values of the two sides, with some of the `numbers` changed. Those are given by their places."""
        others = {id(self.numbers[place]): tree.number(value) for place, value in changed.items()}
        trees = [
            tree.transform(side, lambda node: others.get(id(node), node)) if others else side
            for side in self.trees
        ]
        return self._at(trees, self.values)

    def scaled(self, name: str, factor: Floats | float) -> tuple[Floats, Floats]:
        """The sides with one symbol's values scaled."""
        return self._at(self.trees, {**self.values, name: self.values[name] * factor})

    def _at(self, trees: Sequence[tree.Node], values: Mapping[str, Floats]) -> tuple[Floats, Floats]:
        sides = (evaluate(side, values, self.ranks) for side in trees)
        left, right, _ = np.broadcast_arrays(*sides, self.values[self.results[0]])
        return left, right

    @cached_property
    def gaps(self) -> Floats:
        return np.abs(digits.gaps(*self.sides({})))

    def depends_on(self, name: str) -> bool:
        """Whether the sides would be much further apart if this symbol had other values."""
        moved = np.abs(digits.gaps(*self.scaled(name, 1 + WIDE))).max()
        return bool(moved > 2 * self.gaps.max() + 100 * digits.SAME_NUMBERS)

    @cached_property
    def closeness(self) -> digits.Closeness:
        found = digits.closeness(self.sides, self.numbers)
        lone = next((name for name in self.results if tree.Name(name) in self.trees), None)
        if found.agrees or not lone:
            return found
        origin = self.binding[lone]
        scale = 1 if self.in_units else self.binder.described(origin).unit.scale
        returned = self.probes.results[:, int(origin.number)]
        return digits.by_rounded_results(returned, self.sides({}), scale) or found

    @cached_property
    def factor(self) -> tuple[str, float] | None:
        """The symbol that only a constant factor keeps from agreeing, and that factor. The result is tried first."""
        held = tree.names(tree.Equation(self.trees, ()))  # Others stand only in its `when`.
        inputs = [
            name
            for name, origin in self.binding.items()
            if name in held and origin.kind in ("parameter", "numerator")
        ]
        for name in self.results if self.ranks or self.claim.is_slow else (*self.results, *inputs):
            if factor := digits.constant_factor(partial(self.scaled, name)):
                return name, factor
        return None

    @cached_property
    def misprints(self) -> list[tuple[tree.Number, float]]:
        """Each number that could be changed to make the claim agree, and to what. A 1, as in 1/x, is left out."""
        found = [] if self.claim.is_slow else digits.misprints(self.sides, self.numbers, self.closeness.gap)
        return [(number, value) for number, value in found if number.value != 1]

    @cached_property
    def absent(self) -> list[str]:
        """The parameters of the example with which the function's value changes, and which the formula lacks."""
        return self.binder.prober.influential([name for name in self.probes.box if name not in self.used])

    @cached_property
    def units_agree(self) -> bool | None:
        """Whether the documented units fit the claim. None if one of them is not known."""
        units = {name: self.binder.unit(name, origin) for name, origin in self.binding.items()}
        if any(unit.is_unknown for unit in units.values()):
            return None
        symbols = {name: replace(self.binder.symbols[name], unit=unit) for name, unit in units.items()}
        try:
            dimensions_of(symbols).of_equation(tree.Equation(self.trees, ("=",)))
        except UnitMismatch:
            return False
        return True

    @property
    def has_only_plain_numbers(self) -> bool:
        """Whether none of its numbers could convert a unit, or carry one."""
        return all(number.value < 10 and (4 * number.value).is_integer() for number in self.numbers)


def value_of(binder: SymbolBinder, origin: Origin, probes: Neighbourhood, in_units: bool) -> Floats:
    def converted(own: Origin, value: Floats) -> Floats:
        return value if in_units else binder.described(own).unit.to_si(value)

    given = [converted(Origin("parameter", (name,)), probes.inputs[name]) for name in origin.parameters]
    count = len(probes.results)
    with np.errstate(all="ignore"):
        match origin.kind:
            case "result":
                return converted(origin, probes.results[:, int(origin.number)])
            case "constant" | "denominator":
                return np.full(count, origin.number if origin.kind == "constant" else DENOMINATOR)
            case "length":
                return np.full(count, float(given[0].shape[1]))
            case "ratio" | "difference":
                return given[0] / given[1] if origin.kind == "ratio" else given[0] - given[1]
        return given[0] * {"parameter": 1, "half": 0.5, "double": 2, "numerator": DENOMINATOR}[origin.kind]


def ways_to_count(binder: SymbolBinder) -> list[bool]:
    """Each value of `in_units` to try: SI, and also the function's own units if any is not SI."""
    described = (*binder.subject.description.parameters.values(), *binder.subject.description.results)
    if any(each.unit.levels for each in described):
        return [True]
    return [False] if all(each.unit.is_coherent for each in described) else [False, True]


def confront(claim: DocumentedClaim, binder: SymbolBinder, binding: Binding) -> list[Confrontation]:
    """A confrontation for each choice of units that could be meant. There is none if the equality is not claimed there.

    A law whose units agree, and which has no number to convert them, is meant in SI. Code that puts km/h or °C into it
    as they are is wrong.
    """
    probes = binder.prober.around(parameters_in(binding))
    try:
        found = [Confrontation(claim, binder, binding, each, probes) for each in ways_to_count(binder)]
        in_si = found[0]
        if found[1:] and in_si.has_only_plain_numbers and in_si.units_agree and not _counts_turns(in_si):
            del found[1]
        return [each for each in found if each.is_claimed and _is_telling(each)]
    except (SheetError, ValueError):  # Its shapes do not fit the example's lists.
        return []


def _counts_turns(confrontation: Confrontation) -> bool:
    """Whether all its units are SI, but for turns in place of radians. Many laws are written for those."""
    units = (confrontation.binder.unit(*each) for each in confrontation.binding.items())
    return all(unit.is_coherent or math.isclose(unit.scale, math.tau**unit.angle) for unit in units)


def _is_telling(confrontation: Confrontation) -> bool:
    """Whether its sides are real, and move with the result. They do not where a definition only rearranges it."""
    if not all(side.ndim == 1 and np.isrealobj(side) for side in confrontation.sides({})):
        return False
    is_zero = not confrontation.values[confrontation.results[0]].any()
    is_exact = confrontation.gaps.max() <= digits.SAME_NUMBERS
    return is_zero or not is_exact or any(map(confrontation.depends_on, confrontation.results))


def narrowed(wide: Confrontation) -> Confrontation:
    """The same on a smaller neighbourhood, if it agrees only there.

    Functions often clamp an input, or change their method, beyond a range that the docstring gives in words.
    A formula with conditions of its own says where it holds, and is not narrowed.
    """
    has_cases = any(isinstance(node, tree.Cases) for side in wide.trees for node in tree.walk(side))
    if wide.gaps[0] > digits.SAME_NUMBERS or wide.closeness.agrees or wide.claim.when or has_cases:
        return wide
    narrow = replace(wide, probes=wide.binder.prober.around(wide.used, NARROW), is_narrowed=True)
    varies_as_much = narrow.probes.box.keys() >= wide.probes.box.keys() - wide.binder.point.whole
    return (
        narrow if varies_as_much and narrow.probes.box and narrow.gaps.max() <= digits.SAME_NUMBERS else wide
    )
