"""Fixed points within a formula's ranges, at which two sides are told apart or found to be the same."""

from __future__ import annotations

import math
import zlib
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property, lru_cache

import numpy as np
from numpy.typing import NDArray

from formulasheet.deadline import keep_time
from formulasheet.equations.conditions import Condition, bounds_on, made_equal, names_in, satisfied
from formulasheet.equations.numerics import Ranked
from formulasheet.equations.parser import apply_rule
from formulasheet.equations.printers.text import to_text
from formulasheet.equations.search import EVERYWHERE
from formulasheet.equations.shapes import Shape, shape_of
from formulasheet.equations.tree import (
    Applied,
    Array,
    Binary,
    Block,
    BoundName,
    Call,
    Derivative,
    Entry,
    Evaluated,
    Filled,
    Iterated,
    Name,
    Node,
    applied,
    children,
    has_derivative,
    names,
    terms,
    unbound,
    walk,
    with_children,
)
from formulasheet.equations.values import constant_value, evaluate_ranked, has_nested_integrals
from formulasheet.judge.batches import Batch, Missing
from formulasheet.judge.branches import regions_of
from formulasheet.quantities.arrays import Floats, Span, overlap, spread_over
from formulasheet.records.formula import Formula
from formulasheet.records.symbols import Symbol

COUNT = 96
#: The first probes are plausible values, fit to suggest to an author. The rest go far wider where no range
#: forbids it, because a term that is negligible near the example is still part of the formula.
PLAUSIBLE = 48
#: The later probes: some are huge or tiny, the others are near 1 in SI, and the last 32 may be negative.
_EXTREME, _NEAR_ONE, _EITHER_SIGN = slice(PLAUSIBLE, 72), slice(72, COUNT), slice(64, COUNT)
_SMALL_SIZE = 3  # What a size such as n is taken to be, and a large one too.
_LARGEST_SIZE = 12
_MOST_TERMS = 40
_STRIDE = 12  # Where integrals are nested, one probe stands for so many.
_FIRST_FEW = 8
#: What a function symbol does away from the point: it is 1 at 0, lopsided, and dies away so that integrals exist.
_ANY_FUNCTION = "exp(1 - sqrt(1 + x^2)) * (1 + 0.3 * tanh(x))"
_AT_ANY_SCALE = "2 + sin(ln(abs(x) + 1e-300)) + sign(x) / 2"
_ROUNDS = 40  # How many points are tried for each probe, to find one that meets a condition.


class Probes:
    """A batch of fixed points for one formula, which meet `condition` as far as such points can be found.

    `functions` names the symbols that evidence gives as expressions, whose derivatives may be anything. A few
    probes lie in each of `regions`, however narrow it is.
    """

    def __init__(
        self,
        formula: Formula,
        functions: Collection[str] = (),
        condition: Condition = (),
        regions: tuple[Condition, ...] = (),
    ) -> None:
        self.formula = formula
        self.functions = set(functions)
        self.condition = condition
        self.regions = regions
        self._narrowed = {(condition, regions): self}

    def of_equation(self, number: int) -> Probes:
        """The probes within what is claimed of one equation."""
        condition = (*self.formula.assumes, *self.formula.when(number))
        regions = tuple(regions_of(self.formula.equations[number - 1]))
        if (condition, regions) not in self._narrowed:
            self._narrowed[condition, regions] = Probes(self.formula, self.functions, condition, regions)
        return self._narrowed[condition, regions]

    def without_extremes(self) -> Probes:
        """The same probes, with plausible ones in place of the huge and the tiny."""
        chosen = np.arange(COUNT)
        chosen[_EXTREME] -= PLAUSIBLE
        mild = Probes(self.formula, self.functions, self.condition, self.regions)
        mild.batch = replace(
            self.batch, values={name: each[chosen] for name, each in self.batch.values.items()}
        )
        return mild

    @cached_property
    def batch(self) -> Batch:
        values = {name: self._column(name, 0) for name in self.formula.symbols}
        values |= self._meeting_condition()
        spare = iter(range(COUNT - 1, _FIRST_FEW, -1))
        for region in self.regions:
            found = Probes(self.formula, condition=self.condition + region)._meeting_condition()
            if not found:
                continue
            for source, target in zip((0, 1), spare, strict=False):
                for name, column in found.items():
                    values[name][target] = column[source]
        return Batch(self.formula, COUNT, values, frozenset())

    def evaluate(self, node: Node, changed: Mapping[str, Floats] | None = None) -> Floats:
        """The node's value, flattened to one row for each probe. `changed` overrides some symbols' values."""
        keep_time()
        ranks = self.formula.ranks
        values = {**self.batch.values, **changed} if changed else self.batch.values
        if self.formula.has_inner_scopes:
            derivatives: dict[str, Ranked] = {}
            node = self._closed(node, derivatives)
            values = {**values, **{name: each.value for name, each in derivatives.items()}}
            ranks = ranks | {name: each.rank for name, each in derivatives.items()}
        if self._is_costly:
            value, rank = evaluate_ranked(
                node, {name: each[::_STRIDE] for name, each in values.items()}, ranks
            )
            value = np.repeat(value, _STRIDE, axis=0) if value.ndim > rank else value
        else:
            value, rank = evaluate_ranked(node, values, ranks, self._derivative)
        return value.reshape(COUNT, -1) if value.ndim > rank else np.tile(value.reshape(-1), (COUNT, 1))

    @cached_property
    def _is_costly(self) -> bool:
        return self.formula.has_inner_scopes and any(map(has_nested_integrals, self.formula.equations))

    def _closed(self, node: Node, derivatives: dict[str, Ranked]) -> Node:
        """The tree with a stand-in for each function, and a name for each derivative, whose value is noted."""
        if isinstance(node, Derivative):
            name = f"the value of {to_text(node)}"
            derivatives[name] = self._derivative(node)
            return Name(name)
        if isinstance(node, Evaluated) and has_derivative(node.body):  # It must matter where it is taken.
            varying = apply_rule(_AT_ANY_SCALE, {"x": BoundName(node.variable)})
            node = replace(node, body=Binary("*", node.body, varying))
        node = with_children(node, [self._closed(child, derivatives) for child in children(node)])
        if not isinstance(node, Applied):
            return node
        stated = self.formula.function_definitions
        if node.name in stated and node.name not in names(stated[node.name]):
            return self._closed(applied(node, stated), derivatives)
        found: Node = Name(node.name)
        for parameter, argument in zip(node.parameters, node.arguments, strict=True):
            distance = apply_rule("inner(x - y, y) / span(y)^2", {"x": argument, "y": Name(parameter)})
            found = Binary("*", found, apply_rule(_ANY_FUNCTION, {"x": distance}))
        return found

    def _derivative(self, node: Derivative) -> Ranked:
        """The derivative by the chain rule if that settles it; otherwise random values, seeded by its text."""
        if self.functions.isdisjoint(names(node)) and not unbound(node):
            with suppress(Missing):
                return self.batch.ranked(node, self.batch.values)
        shape = self._sizes(shape_of(node, self.formula.shapes))
        return Ranked(_fractions(to_text(node), shape)[0] - 0.5, len(shape))

    def _sizes(self, shape: Shape) -> tuple[int, ...]:
        """A large size is shrunk, which changes no algebra, unless an equation spells out an array of it."""
        return tuple(
            size
            if isinstance(size, int) and (size <= _LARGEST_SIZE or size in self._spelt_out)
            else self._any_size
            for size in shape
        )

    @cached_property
    def _counted(self) -> set[str]:
        return counted_names(self.formula)

    @cached_property
    def _any_size(self) -> int:
        """What a size such as n is taken to be. It is large enough for any entry that an equation names by a number."""
        entries = (
            node for chain in self.formula.equations for node in walk(chain) if isinstance(node, Entry)
        )
        places = (constant_value(index) or 0 for node in entries for index in node.index)
        return max(_SMALL_SIZE, int(max(places, default=0)) + 1)

    @cached_property
    def _spelt_out(self) -> set[int]:
        nodes = (node for chain in (*self.formula.equations, *self.condition) for node in walk(chain))
        sizes = {size for name in self.formula.constants for size in self.formula.symbols[name].shape}
        for node in nodes:
            if isinstance(node, Array):
                sizes.add(len(node.entries))
            elif isinstance(node, Block | Entry | Filled | Iterated):
                sizes.update(size for shape in self.formula.shapes.values() for size in shape)
        return {size for size in sizes if isinstance(size, int)}

    def _column(self, name: str, round_: int) -> Floats:
        symbol = self.formula.symbols[name]
        if symbol.value is not None and not self.formula.is_definition:
            return np.full((COUNT, *np.shape(symbol.value)), symbol.value)
        if name in self.formula.lengths:
            return np.full(COUNT, float(self._sizes((name,))[0]))
        low, high = claimed_span(self.formula, name, self.condition)
        if math.isfinite(high - low):
            symbol = replace(symbol, range=(low, high))
        elif bound := next((end for end in (low, high) if math.isfinite(end)), 0):
            symbol = replace(symbol, example=bound)
        if name in self._counted:  # A sum of a billion terms would tell no more than one of a few.
            first = math.ceil(low) if math.isfinite(low) else min(1, high)
            symbol = replace(symbol, range=(first, min(high, first + _MOST_TERMS)), integer=True)
        seed, shape = name + " " * round_, self._sizes(symbol.shape)
        values = _values(symbol, _fractions(seed, shape))
        return (
            values + 1j * _values(symbol, _fractions(f"imaginary {seed}", shape))
            if symbol.is_complex
            else values
        )

    def _candidates(self, named: Sequence[str], rounds: int) -> tuple[dict[str, Floats], NDArray[np.bool_]]:
        """The values of the first rounds, one after another, and which of them meet the condition."""
        symbols, ranks = self.formula.symbols, self.formula.ranks
        pool = {name: np.concatenate([self._column(name, each) for each in range(rounds)]) for name in named}
        movable = [name for name in named if symbols[name].value is None and not symbols[name].integer]
        movable = [name for name in movable if not symbols[name].is_complex]
        pool = made_equal(self.condition, pool, ranks, movable)
        meets = satisfied(self.condition, pool, ranks, slack=1e-14)
        for name in movable:
            low, high = symbols[name].range or EVERYWHERE
            in_range = (low <= pool[name]) & (pool[name] <= high)
            meets = meets & in_range.reshape(len(in_range), -1).all(axis=1)
        return pool, meets

    def _meeting_condition(self) -> dict[str, Floats]:
        """Values for the condition's symbols. Each probe takes its first round that meets it, or another's."""
        if not (named := names_in(self.condition)):
            return {}
        pool, meets = self._candidates(named, 1)
        if meets.all():
            return pool
        pool, meets = self._candidates(named, _ROUNDS)
        if not meets.any():
            return {}
        by_round = np.broadcast_to(meets, _ROUNDS * COUNT).reshape(_ROUNDS, COUNT)
        own = by_round.argmax(axis=0) * COUNT + np.arange(COUNT)
        chosen = np.where(by_round.any(axis=0), own, np.resize(np.flatnonzero(by_round), COUNT))
        return {name: column[chosen] for name, column in pool.items()}


def counted_names(formula: Formula) -> set[str]:
    """The symbols that must be whole: a limit of a sum, an index or the power of a matrix, alone or with a number."""
    if not formula.has_inner_scopes and not formula.shapes:
        return set()
    nodes = (node for equation in formula.equations for node in walk(equation))
    takers = (node for node in nodes if isinstance(node, Iterated | Entry) or _is_matrix_power(node))
    counts = (term for node in takers for whole in children(node)[1:] for _, term in terms(whole))
    return {count.name for count in counts if isinstance(count, Name)}


def _is_matrix_power(node: Node) -> bool:
    return isinstance(node, Call) and node.function == "matrix_power"


def claimed_span(formula: Formula, name: str, condition: Condition) -> Span:
    """The symbol's range, narrowed by the plain bounds of a condition. Its ends may be infinite."""
    stated = formula.symbols[name].range or EVERYWHERE
    return overlap(stated, bounds_on(name, condition, formula.constants)) or stated


@lru_cache(maxsize=1024)
def _fractions(name: str, shape: tuple[int, ...]) -> Floats:
    """Random numbers from 0 to 1, seeded by the name: one array for the probes' sizes, and one for their signs."""
    return np.random.default_rng(zlib.crc32(name.encode())).random((2, COUNT, *shape))


def _values(symbol: Symbol, fractions: Floats) -> Floats:
    along, for_sign = fractions
    if symbol.range is not None:
        along = along.copy()
        along[_EXTREME] = along[_EXTREME].round()  # The two ends of the range are probed too.
        values = spread_over(symbol.range, along)
        return values.round() if symbol.integer else values
    typical = float(np.abs(symbol.example).max() or 1) if symbol.example is not None else 1.0
    is_negative = symbol.example is not None and bool(np.all(np.asarray(symbol.example).real < 0))
    powers = 2 * along - 1  # From -1 to 1, so 4**powers is within a factor 4 of 1.
    values = (-typical if is_negative else typical) * 4**powers
    values[_EXTREME] = typical * 1e9 ** powers[_EXTREME]
    values[_NEAR_ONE] = 4 ** powers[_NEAR_ONE]
    values[_EITHER_SIGN] *= np.sign(for_sign[_EITHER_SIGN] - 0.4)  # Negates 40 % of them.
    if symbol.signed:
        signs = np.sign(for_sign[:PLAUSIBLE] - 0.5)
        signs[1] = -signs[0]  # A proof tries only the first few.
        values[:PLAUSIBLE] *= signs
    return np.asarray(np.ceil(values) if symbol.integer else values)
