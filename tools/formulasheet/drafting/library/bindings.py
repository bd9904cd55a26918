"""Giving each open symbol of a claim its value: a parameter, a result, a constant, or a guess that proves right."""

import itertools
import math
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple, TypeAlias

from scipy import constants

from formulasheet.drafting.library.docstrings import Described
from formulasheet.drafting.library.names import Likeness, is_ratio_of, matches
from formulasheet.drafting.library.probing import Subject, WorkingPoint, is_list, is_number
from formulasheet.quantities.unit import UNKNOWN_UNIT, Unit, parse_unit
from formulasheet.records.symbols import Symbol

#: Where a parameter is the ratio of two symbols, the lower one is given this value. With 1, a product would pass too.
DENOMINATOR = 0.37
_MOST_GUESSES = 5_000
_USUAL_CONSTANTS = {
    "g": (constants.g, "m/s^2"),
    "R": (constants.R, "J/(mol K)"),
    "k_B": (constants.k, "J/K"),
    "k": (constants.k, "J/K"),
    "h": (constants.h, "J s"),
    "hbar": (constants.hbar, "J s"),
    "c": (constants.c, "m/s"),
    "G": (constants.G, "m^3/(kg s^2)"),
    "N_A": (constants.N_A, "1/mol"),
    "sigma": (constants.sigma, "W/(m^2 K^4)"),
    "epsilon_0": (constants.epsilon_0, "F/m"),
    "mu_0": (constants.mu_0, "H/m"),
    "e": (constants.e, "C"),
}


class Origin(NamedTuple):
    """Where a symbol's value comes from.

    A "half", a "ratio" or a "difference" is of the `parameters`. A "numerator" and a "denominator" are the two
    symbols whose ratio is a parameter. `number` is a constant's value, or a result's place.
    """

    kind: Literal[
        "parameter", "result", "constant", "half", "double", "ratio", "difference", "numerator", "denominator"
    ]
    parameters: tuple[str, ...] = ()
    number: float = 0


Binding: TypeAlias = Mapping[str, Origin]


@dataclass(frozen=True)
class SymbolBinder:
    """Binds the symbols of one docstring at one working point. `signs` has further names for parameters and results."""

    subject: Subject
    point: WorkingPoint
    symbols: Mapping[str, Symbol]
    signs: Mapping[Origin, Sequence[str]]
    #: The numbers that the function's code names.
    constants: Mapping[str, float]

    @property
    def results(self) -> list[Origin]:
        return [
            Origin("result", number=place)
            for place, value in enumerate(self.point.results)
            if math.isfinite(value)
        ]

    def described(self, origin: Origin) -> Described:
        description = self.subject.description
        if origin.kind == "parameter":
            return description.parameters.get(origin.parameters[0]) or Described(origin.parameters[0])
        is_told = origin.kind == "result" and len(description.results) == len(self.point.results)
        return description.results[int(origin.number)] if is_told else Described("")

    def unit(self, name: str, origin: Origin) -> Unit:
        if origin.kind == "constant":
            value, unit = _USUAL_CONSTANTS.get(name, (0, ""))
            return parse_unit(unit) if math.isclose(value, origin.number, rel_tol=1e-2) else UNKNOWN_UNIT
        return self.described(origin).unit

    def by_name(self, free: Sequence[str], up_to: Likeness) -> dict[str, Origin]:
        """The symbols whose names tell what they are. One that names a parameter with no value is left out."""
        found = matches(free, self._names, Likeness.SAME)
        found |= self._ratios([name for name in free if name not in found], found)
        taken = {Origin("parameter", each.parameters) if each.parameters else each for each in found.values()}
        for name in self.constants.keys() & set(free) - found.keys():
            found[name] = Origin("constant", number=self.constants[name])
        usable = {
            origin: own
            for origin, own in self._names.items()
            if self._has_value(origin) and origin not in taken
        }
        found |= matches([name for name in free if name not in found], usable, up_to)
        return {
            name: found[name]
            for name in free
            if name in found and self._has_value(found[name]) and self._fits(name, found[name])
        }

    @cached_property
    def _names(self) -> dict[Origin, list[str]]:
        """Those of each parameter and result. A function may return whichever of its parameters it is not given."""
        of_results = {
            origin: [
                name
                for name in re.findall(r"\w+", self.described(origin).name)
                if name not in self.point.numeric
            ]
            for origin in self.results
        }
        returned = {name for own in of_results.values() for name in own}
        of_parameters = {
            Origin("parameter", (name,)): [name] for name in self.subject.parameters if name not in returned
        }
        return {
            origin: [*own, *self.signs.get(origin, ())]
            for origin, own in (of_parameters | of_results).items()
        }

    def by_elimination(self, free: Sequence[str], bound: Binding) -> Binding:
        """The last symbol for the last parameter, if just one of each is left."""
        taken = {name for origin in bound.values() for name in origin.parameters}
        left = [
            name for name in self.point.passed if is_number(self.point.arguments[name]) and name not in taken
        ]
        names = [name for name in free if name not in bound]
        if len(names) != 1 or len(left) != 1 or self.subject.is_whole(left[0]) or self.unavailable(names):
            return {}
        return {} if self.symbols[names[0]].shape else {names[0]: Origin("parameter", (left[0],))}

    def unavailable(self, free: Sequence[str]) -> set[str]:
        """The symbols that name a parameter to which this example gives no number."""
        names = {name: [name] for name in self.subject.parameters if name not in self.point.numeric}
        return set(matches(free, names, Likeness.SAME))

    def _ratios(self, free: Sequence[str], found: Binding) -> dict[str, Origin]:
        taken = {name for origin in found.values() for name in origin.parameters}
        for name, (above, below) in itertools.product(
            sorted(self.point.numeric.keys() - taken), itertools.permutations(free, 2)
        ):
            if is_ratio_of(above, below, name) and is_number(self.point.arguments[name]):
                return {above: Origin("numerator", (name,)), below: Origin("denominator", (name,))}
        return {}

    def _has_value(self, origin: Origin) -> bool:
        return all(name in self.point.numeric for name in origin.parameters)

    def _fits(self, name: str, origin: Origin) -> bool:
        takes_list = origin.kind == "parameter" and is_list(self.point.arguments[origin.parameters[0]])
        return len(self.symbols[name].shape) == takes_list

    def guesses(self, free: Sequence[str], sure: Binding) -> Iterator[Binding]:
        """Ways to bind the other symbols, each with a result. The plainest come first."""
        taken = {name for origin in sure.values() for name in origin.parameters}
        open_ones = [Origin("parameter", (name,)) for name in self.point.numeric if name not in taken]
        open_ones += [origin for origin in self.results if origin not in sure.values()]
        rest, unavailable = [name for name in free if name not in sure], self.unavailable(free)
        if len(rest) > len(open_ones) + 3:
            return
        plain = [
            [o for o in open_ones if self._fits(name, o) and (name not in unavailable or o.kind == "result")]
            + self._constants(name)
            for name in rest
        ]
        derived = [
            [] if name in unavailable or self.symbols[name].shape else self._derived() for name in rest
        ]
        choices = [itertools.product(*plain)]
        for count in (1, 2):
            for places in itertools.combinations(range(len(rest)), count):
                choices.append(
                    itertools.product(*(derived[n] if n in places else plain[n] for n in range(len(rest))))
                )
        for origins in itertools.islice(itertools.chain(*choices), _MOST_GUESSES):
            binding = {**sure, **dict(zip(rest, origins, strict=True))}
            if len(set(origins)) == len(origins) and any(
                origin.kind == "result" for origin in binding.values()
            ):
                yield binding

    def _constants(self, name: str) -> list[Origin]:
        return [Origin("constant", number=_USUAL_CONSTANTS[name][0])] if name in _USUAL_CONSTANTS else []

    def _derived(self) -> list[Origin]:
        """What docstrings leave undefined as too plain: a radius, a ratio of diameters, a pressure drop."""
        units = {
            name: self.described(Origin("parameter", (name,))).unit
            for name in self.point.passed
            if is_number(self.point.arguments[name])
        }
        lengths = [name for name, unit in units.items() if unit.dimension == parse_unit("m").dimension]
        pairs = [
            pair
            for pair in itertools.permutations(units, 2)
            if units[pair[0]] == units[pair[1]] and units[pair[0]].factors
        ]
        scaled = [Origin(kind, (name,)) for kind in ("half", "double") for name in lengths]
        return scaled + [Origin(kind, pair) for kind in ("ratio", "difference") for pair in pairs]
