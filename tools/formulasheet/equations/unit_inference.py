"""What the equations say about units that are not known yet.

The dimension check runs as usual, but notes each demand that it would have tested. A demand is linear in the powers
of the base units, so all of them are solved together, by elimination.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from formulasheet.equations import tree
from formulasheet.equations.dimensions import Dimensions, UnitMismatch, UnitPass
from formulasheet.equations.functions import ALL_FUNCTIONS
from formulasheet.equations.tree import Equation, Node
from formulasheet.equations.unit_grids import Dimensional, are_same, tidied
from formulasheet.quantities.dimension import DIMENSIONLESS, Dimension

_ROUNDING = 1e-9  # A smaller power is what is left of one that has cancelled.


class Inference(NamedTuple):
    """What the equations say about the unknown units.

    `needed` has each dimension that they determine. `hopeless` is an equation that no choice of units makes agree.
    `is_with_others` is set if that one could agree by itself, but not together with the equations before it.
    """

    needed: dict[str, Dimension]
    hopeless: Equation | None = None
    is_with_others: bool = False


def infer_units(equations: Iterable[Equation], dimensions: Dimensions) -> Inference:
    symbols = {name: _Open(powers=((name, 1.0),)) for name in dimensions.unknown}
    opened = replace(dimensions, symbols={**dimensions.symbols, **symbols})
    solved: dict[str, _Open] = {}
    for equation in filter(dimensions.unknown_in, equations):
        check = _Demands(opened)
        with suppress(_MixedUnits, UnitMismatch):  # The demands that were noted until then still stand.
            check.shared(equation.sides)
        if not _eliminate(check.demands, solved):
            if any(name in dimensions.shapes for name in dimensions.unknown):
                return Inference({})  # A unit for each entry might mend it.
            return Inference({}, equation, is_with_others=_eliminate(check.demands, {}))
    determined = (name for name in dimensions.unknown if name in solved and not solved[name].powers)
    return Inference({name: Dimension(solved[name].steps) for name in determined})


@dataclass(frozen=True, slots=True)
class _Open(Dimension):
    """A dimension, times powers of the unknown dimensions of some symbols."""

    powers: tuple[tuple[str, float], ...] = ()

    def __mul__(self, other: Dimension) -> _Open:
        powers = dict(self.powers)
        for name, power in _opened(other).powers:
            powers[name] = powers.get(name, 0) + power
        left = sorted((name, power) for name, power in powers.items() if abs(power) > _ROUNDING)
        return _Open(Dimension.__mul__(self, other).steps, tuple(left))

    def __rmul__(self, other: Dimension) -> _Open:
        return self * other

    def __truediv__(self, other: Dimension) -> _Open:
        return self * other**-1

    def __rtruediv__(self, other: Dimension) -> _Open:
        return self**-1 * other

    def __pow__(self, power: float) -> _Open:
        powers = tuple((name, own * power) for name, own in self.powers if power)
        return _Open(Dimension.__pow__(self, power).steps, powers)

    def with_known(self, name: str, dimension: _Open) -> _Open:
        power = dict(self.powers).get(name, 0)
        return self * (dimension / _Open(powers=((name, 1.0),))) ** power if power else self


def _opened(dimension: Dimension) -> _Open:
    return dimension if isinstance(dimension, _Open) else _Open(dimension.steps)


class _MixedUnits(Exception):
    """The entries of a vector or a matrix differ in their units, so no one demand speaks for them."""


@dataclass
class _Demands(UnitPass):
    """A pass that notes, in `demands`, each dimension that must be that of a pure number."""

    demands: list[_Open] = field(default_factory=list)

    def of(self, node: Node) -> Dimensional:
        found = tidied(super().of(node), keeps_zeros=False)
        if isinstance(found, np.ndarray):
            raise _MixedUnits
        return found

    def shared(self, parts: Sequence[Node], role: str = "") -> Dimensional:
        fixed = [found for found in map(self.of, parts) if isinstance(found, Dimension)]
        self.demands += [_opened(other) / fixed[0] for other in fixed[1:]]
        return fixed[0] if fixed else None

    def require_pure(self, node: Node, role: str) -> None:
        if isinstance(found := self.of(node), Dimension):
            self.demands.append(_opened(found))

    def call(self, call: tree.Call) -> Dimensional:
        """A matrix in mixed units has an exponential too, so an unknown one need not be of pure numbers."""
        if ALL_FUNCTIONS[call.function].unit == "exponential" and any(
            name in self.known.shapes for name in self.known.unknown_in(call)
        ):
            raise _MixedUnits
        return super().call(call)

    def power(self, base: Dimensional, exponent: Node) -> Dimensional:
        """A quantity to a power that varies has no fixed dimension, so nothing follows from it."""
        varying = (
            isinstance(node, tree.BoundName | tree.Length | tree.Entry | tree.Applied)
            or (isinstance(node, tree.Name) and node.name not in self.known.constants)
            for node in tree.walk(exponent)
        )
        if base is None or (base != DIMENSIONLESS and any(varying)):
            self.require_pure(exponent, "an exponent")
            return None
        return super().power(base, exponent)


def _eliminate(demands: Iterable[_Open], solved: dict[str, _Open]) -> bool:
    """Add to `solved`, which gives some symbols' dimensions by those of the others. False if a demand cannot be met."""
    for demand in demands:
        for name, dimension in solved.items():
            demand = demand.with_known(name, dimension)
        if demand.powers:
            name, power = demand.powers[0]
            found = _Open(powers=((name, 1.0),)) / demand ** (1 / power)
            solved |= {other: its.with_known(name, found) for other, its in solved.items()} | {name: found}
        elif not are_same(demand, DIMENSIONLESS):
            return False
    return True
