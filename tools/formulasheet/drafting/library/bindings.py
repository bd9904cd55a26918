"""Giving the open symbols of a claim their values, as far as their names tell: parameters, results and constants."""

import itertools
import math
import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple, TypeAlias

from scipy import constants

from formulasheet.drafting.library.docstrings import Described
from formulasheet.drafting.library.names import Likeness, is_ratio_of, likeness, matches
from formulasheet.drafting.library.probing import Prober
from formulasheet.drafting.library.subject import Subject, WorkingPoint, is_list, is_number
from formulasheet.quantities.unit import UNKNOWN_UNIT, Unit, parse_unit
from formulasheet.records.symbols import Symbol

#: Where a parameter is the ratio of two symbols, the lower one is given this value. With 1, a product would pass too.
DENOMINATOR = 0.37
#: A value within this share of a usual constant is that constant, with fewer digits.
_ROUNDED = 0.005
USUAL_CONSTANTS = {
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
OriginKind: TypeAlias = Literal[
    "parameter",
    "result",
    "constant",
    "length",  # Of a list.
    "numerator",  # This and the next are the two symbols whose ratio is a parameter.
    "denominator",
    "half",  # These four are of parameters, and only ever guessed.
    "double",
    "ratio",
    "difference",
]


class Origin(NamedTuple):
    """Where a symbol's value comes from. `number` is a constant's value, or a result's place."""

    kind: OriginKind
    parameters: tuple[str, ...] = ()
    number: float = 0


Binding: TypeAlias = Mapping[str, Origin]


def parameters_in(binding: Binding) -> set[str]:
    return {name for origin in binding.values() for name in origin.parameters}


@dataclass(frozen=True)
class SymbolBinder:
    """Binds the symbols of one docstring at one working point."""

    prober: Prober
    symbols: Mapping[str, Symbol]
    #: The symbols that the docstring gives a definition, which no guess may replace.
    defined: Collection[str]
    #: The symbols that its prose gives to each parameter and result.
    signs: Mapping[Origin, Sequence[str]]

    @property
    def subject(self) -> Subject:
        return self.prober.subject

    @property
    def point(self) -> WorkingPoint:
        return self.prober.point

    @property
    def results(self) -> list[Origin]:
        return [
            Origin("result", number=n) for n, value in enumerate(self.point.results) if math.isfinite(value)
        ]

    def described(self, origin: Origin) -> Described:
        description = self.subject.description
        if origin.kind == "parameter":
            return description.parameters.get(origin.parameters[0]) or Described(origin.parameters[0])
        if origin.kind == "length":
            return Described("", f"number of values in {origin.parameters[0]}", parse_unit("1"))
        is_told = origin.kind == "result" and len(description.results) == len(self.point.results)
        return description.results[int(origin.number)] if is_told else Described("")

    def unit(self, name: str, origin: Origin) -> Unit:
        if origin.kind == "constant":
            value, unit = USUAL_CONSTANTS.get(name, (0, ""))
            return parse_unit(unit) if math.isclose(value, origin.number, rel_tol=_ROUNDED) else UNKNOWN_UNIT
        return self.described(origin).unit

    def by_name(self, free: Sequence[str], up_to: Likeness) -> dict[str, Origin]:
        """The symbols whose names tell what they are. One that names a parameter with no value is left out."""
        found = matches(free, self._names, Likeness.SAME)
        undefined = [name for name in free if name not in self.defined]
        found |= self._ratios([name for name in undefined if name not in found], found)
        found |= {
            name: self._constant(name)
            for name in undefined
            if name in self.subject.constants and name not in found
        }
        taken = parameters_in(found)
        usable = {
            origin: own
            for origin, own in self._names.items()
            if self._has_value(origin)
            and origin not in found.values()
            and taken.isdisjoint(origin.parameters)
        }
        likely = matches([name for name in free if name not in found], usable, up_to)
        found |= {
            name: origin for name, origin in likely.items() if name in undefined or origin.kind == "result"
        }
        found = {
            name: origin
            for name, origin in found.items()
            if self._has_value(origin) and self.fits(name, origin)
        }
        found |= self._lengths([name for name in undefined if name not in found], found)
        return {name: found[name] for name in free if name in found}

    @cached_property
    def _names(self) -> dict[Origin, list[str]]:
        """The names of each parameter and result. A function may return whichever parameter it is not given."""
        names = {origin: re.findall(r"\w+", self.described(origin).name) for origin in self.results}
        names = {
            origin: [name for name in own if name not in self.point.numeric] for origin, own in names.items()
        }
        returned = {name for own in names.values() for name in own}
        names |= {
            Origin("parameter", (name,)): [name] for name in self.subject.parameters if name not in returned
        }
        return {origin: [*own, *self.signs.get(origin, ())] for origin, own in names.items()}

    def _constant(self, name: str) -> Origin:
        """The code's constant of this name; or the usual one, if the code's is near it but no rounding of it."""
        own = self.subject.constants[name]
        usual = USUAL_CONSTANTS.get(name, (own,))[0]
        is_misprinted = math.isclose(own, usual, rel_tol=0.2) and not math.isclose(
            own, usual, rel_tol=_ROUNDED
        )
        return Origin("constant", number=usual if is_misprinted else own)

    def _ratios(self, free: Sequence[str], found: Binding) -> dict[str, Origin]:
        for name in sorted(self.point.numeric.keys() - parameters_in(found)):
            for above, below in itertools.permutations(free, 2):
                others = (likeness(below, other) for other in self.point.numeric if other != name)
                is_ratio = is_ratio_of(above, below, name) and is_number(self.point.arguments[name])
                if is_ratio and min(others, default=Likeness.NONE) > Likeness.ABBREVIATED:
                    return {above: Origin("numerator", (name,)), below: Origin("denominator", (name,))}
        return {}

    def _lengths(self, free: Sequence[str], found: Binding) -> dict[str, Origin]:
        lists = {size: origin for name, origin in found.items() for size in self.symbols[name].shape}
        return {name: Origin("length", lists[name].parameters) for name in free if name in lists}

    def by_elimination(self, free: Sequence[str], bound: Binding) -> Binding:
        """The last symbol for the last parameter, if just one of each is left."""
        left = [
            name for name in self.point.passed if name in self.point.numeric.keys() - parameters_in(bound)
        ]
        left = [name for name in left if name not in self.point.whole]
        sizes = {size for name in free for size in self.symbols[name].shape}
        names = [name for name in free if name not in bound and name not in sizes]
        if len(names) != 1 or len(left) != 1 or names[0] in self.defined or self.unavailable(names):
            return {}
        last = {names[0]: Origin("parameter", (left[0],))}
        if not self.fits(names[0], last[names[0]]):
            return {}
        return last | self._lengths([name for name in free if name not in bound], last)

    def unavailable(self, free: Sequence[str]) -> set[str]:
        """The symbols that name a parameter to which this example gives no number."""
        names = {name: [name] for name in self.subject.parameters if name not in self.point.numeric}
        return set(matches(free, names, Likeness.SAME))

    def _has_value(self, origin: Origin) -> bool:
        return all(name in self.point.numeric for name in origin.parameters)

    def fits(self, name: str, origin: Origin) -> bool:
        takes_list = origin.kind == "parameter" and is_list(self.point.arguments[origin.parameters[0]])
        return len(self.symbols[name].shape) == takes_list
