"""A batch: points of evidence that hold the same names, and the value of any tree at all of them."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from formulasheet.deadline import keep_time
from formulasheet.equations import tree
from formulasheet.equations.derivative import of_workable_size, worked_out
from formulasheet.equations.numerics import Ranked
from formulasheet.equations.printers.text import to_text
from formulasheet.equations.tree import Node
from formulasheet.equations.values import evaluate_ranked, method_error, why_undefined
from formulasheet.quantities.arrays import Floats
from formulasheet.quantities.dimension import Dimension
from formulasheet.records.formula import Formula

_TIME = Dimension.of({"s": 1})


class Missing(Exception):
    """The evidence lacks a name, so it cannot judge a side that needs it."""


class Definition(NamedTuple):
    """The side that gives a symbol its value, and the number of its equation."""

    number: int
    side: Node

    def with_side(self, name: str, index: int, side: Node) -> Definition:
        """The definition of `name`, once this side of its equation is changed."""
        changed = tree.substitute(side, {name: self.side})
        if index == 0:  # What the change adds to the left side, it takes from the symbol's value.
            changed = tree.Binary("+", self.side, tree.Binary("-", self.side, changed))
        return Definition(self.number, changed)


def through_definitions(names: Iterable[str], definitions: Mapping[str, Definition]) -> set[str]:
    """These names, and all that their definitions need. A definition may use those before it."""
    needed = set(names)
    for name, definition in reversed(list(definitions.items())):
        if name in needed:
            needed.update(tree.names(definition.side))
    return needed


@dataclass(frozen=True)
class Batch:
    """Points that hold the same names. Each of `values` has one leading axis, of length `size`.

    `found` names what the check returned without being passed it, and any constant that it returned altered.
    `holds` says at each point whether a bound holds, if the check said; `rate` is set if it stated one instead.
    `ends` has, for each of `labels`, the index after that point's last entry.
    """

    formula: Formula
    size: int
    values: Mapping[str, Floats]
    found: frozenset[str]
    u: Mapping[str, Floats] = field(default_factory=dict)
    expressions: Mapping[str, Node] = field(default_factory=dict)
    holds: Any = None
    rate: float | None = None
    labels: tuple[str, ...] = ()
    ends: tuple[int, ...] = ()
    #: The constants whose values the check took from the record.
    handed: frozenset[str] = frozenset()
    #: The symbols that the evidence lacks and the record defines, in the order in which they were worked out.
    definitions: Mapping[str, Definition] = field(default_factory=dict)
    #: For a part of a batch, the index of each of its points in the whole.
    places: NDArray[np.intp] | None = None
    #: The symbols that depend on no other, so that a partial derivative of them is truly 0.
    independent: frozenset[str] = frozenset()
    _derivatives: dict[tree.Derivative, Node] = field(default_factory=dict, repr=False)

    @property
    def denies(self) -> bool:
        """Whether the check said of some points that a bound does not hold."""
        return self.rate is not None or (self.holds is not None and not self.holds.all())

    def evaluate(self, node: Node, values: Mapping[str, Floats] | None = None) -> Floats:
        """The node at every point. Raises `Missing` if the batch lacks something that it needs."""
        return self.at_every_point(self.ranked(node, self.values if values is None else values))

    def ranked(
        self, node: Node, values: Mapping[str, Floats], ranks: Mapping[str, int] | None = None
    ) -> Ranked:
        """The node at these values, with its derivatives worked out from the batch's expressions."""

        def of_derivative(derivative: tree.Derivative) -> Ranked:
            return self.ranked(self.derivative(derivative), values, ranks)

        keep_time()
        if self.formula.has_inner_scopes:
            node = self.without_derivatives(node)
        try:
            return evaluate_ranked(node, values, ranks or self.formula.ranks, of_derivative)
        except KeyError as error:
            if error.args[0] not in tree.names(node):
                raise
            raise Missing(error.args[0]) from None

    def at_every_point(self, found: Ranked) -> Floats:
        """The value, repeated for each point if it is the same at all of them."""
        value: Floats = found.value
        return value if value.ndim > found.rank else np.broadcast_to(value, (self.size, *value.shape))

    def derivative(self, node: tree.Derivative) -> Node:
        """The derivative as a tree without one. Raises `Missing` if this evidence cannot say what it is."""
        if node not in self._derivatives:
            self._derivatives[node] = self._work_out(node)
        return self._derivatives[node]

    def without_derivatives(self, node: Node) -> Node:
        """The tree with each derivative worked out, and each function applied."""
        if isinstance(node, tree.Derivative):
            return self.derivative(node)
        node = tree.with_children(node, [self.without_derivatives(child) for child in tree.children(node)])
        if not isinstance(node, tree.Applied):
            return node
        if node.name not in self.functions or node.name in tree.names(self.functions[node.name]):
            raise Missing(node.name)
        return self.without_derivatives(tree.applied(node, self.functions))

    @cached_property
    def functions(self) -> Mapping[str, Node]:
        """What stands for each symbol that is a function of others: the check's expression, or else the record's."""
        found, stated = dict(self.expressions), dict(self.formula.function_definitions)

        def write_out(name: str) -> None:
            if name in found or (side := stated.pop(name, None)) is None:
                return
            others = [other for other in tree.names(side) if self.formula.symbols[other].of]
            for other in others:
                write_out(other)
            if not tree.has_derivative(side):
                found[name] = tree.substitute(side, found)
            elif others and found.keys() >= set(others):  # One that came as a number would look constant.
                found[name] = tree.substitute(self._carried_out(side, found), found)

        for name in list(stated):
            write_out(name)
        return found

    def method_error(self, node: Node) -> Floats | float:
        """How far the node may be off because its integrals and endless sums are approximated."""
        if not self.formula.has_inner_scopes:
            return 0.0
        return method_error(self.without_derivatives(self.expanded(node)), self.values, self.formula.ranks)

    def why_undefined(self, node: Node, index: int) -> str:
        """What is wrong with a sum, an integral or a list of cases at one point; empty if nothing is."""
        point = {name: value[index] for name, value in self.values.items()}
        return why_undefined(self.without_derivatives(self.expanded(node)), point, self.formula.ranks)

    def expanded(self, node: Node, kept: frozenset[str] = frozenset()) -> Node:
        """The tree with its definition in place of each symbol that was worked out, except those `kept`."""
        if not self.definitions:
            return node
        trees: dict[str, Node] = {}
        for name, definition in self.definitions.items():
            if name not in kept:
                trees[name] = tree.substitute(definition.side, trees)
        return of_workable_size(tree.substitute(node, trees))

    def needs(self, node: Node) -> set[str]:
        """The names whose values the node needs, through its derivatives and through any definitions."""
        needed = set(tree.names(self.without_derivatives(node)))
        for part in tree.walk(node, into=lambda outer: not isinstance(outer, tree.Derivative)):
            if isinstance(part, tree.Derivative):
                needed.update(tree.names(part if part.held else part.operand))
            elif isinstance(part, tree.Applied):
                needed.add(part.name)
        return through_definitions(needed, self.definitions)

    def _work_out(self, node: tree.Derivative) -> Node:
        variables = frozenset(part.variable for part in tree.walk(node) if isinstance(part, tree.Derivative))
        whole = self.expanded(node, kept=variables)
        for name in tree.names(whole):
            if name not in self.values and name not in variables and name not in self.functions:
                raise Missing(name)
        for part in tree.walk(whole):
            if isinstance(part, tree.Applied) and part.name not in self.functions:
                raise Missing(part.name)
            if isinstance(part, tree.Derivative) and part.held:
                for name in tree.names(part):
                    if self.formula.symbols[name].of and name not in self.functions:
                        raise Missing(name)
        result = self._carried_out(whole, self.functions)
        # A symbol that came as a number, not an expression, looks constant. A derivative of 0 is then no evidence.
        vanishes = all(isinstance(part, tree.Array) or tree.is_zero(part) for part in tree.walk(result))
        is_trusted = node.kind == "partial" and self.independent.issuperset(tree.names(whole))
        if vanishes and not is_trusted and self.functions.keys().isdisjoint(tree.names(whole)):
            raise Missing(to_text(node))
        return result

    def _carried_out(self, node: Node, functions: Mapping[str, Node]) -> Node:
        shapes = {name: value.shape[1:] for name, value in self.values.items()}
        totals = (
            part
            for part in tree.walk(node)
            if isinstance(part, tree.Derivative) and part.kind == "diff" and not part.by_bound_name
        )
        is_in_time = all(self.formula.symbols[part.variable].unit.dimension == _TIME for part in totals)
        return worked_out(node, functions, self.formula.rates if is_in_time else {}, shapes)

    def with_constants(self) -> Batch:
        """The batch with the record's constants, which take the place of any that the check gave."""
        if self.formula.is_definition:
            return self
        constants = {
            name: np.full((self.size, *np.shape(value)), value)
            for name, value in self.formula.constants.items()
        }
        u = {name: value for name, value in self.u.items() if name not in constants}
        return replace(self, values={**self.values, **constants}, u=u, _derivatives={})

    def with_values(self, changed: Mapping[str, Floats]) -> Batch:
        """The batch with other values for some symbols, and with its definitions worked out anew."""
        values = {**self.values, **changed}
        for name, definition in self.definitions.items():
            values[name] = self.evaluate(definition.side, values)
        return replace(self, values=values)

    def with_definition(self, name: str, definition: Definition) -> Batch:
        """The batch with one more symbol worked out, or with another definition of one. It may raise `Missing`."""
        definitions = {**self.definitions, name: definition}
        return replace(self, definitions=definitions, _derivatives={}).with_values({})

    def part(self, chosen: NDArray[np.bool_]) -> Batch:
        """Some of its points."""
        return replace(
            self,
            size=int(chosen.sum()),
            values={name: value[chosen] for name, value in self.values.items()},
            u={name: value[chosen] for name, value in self.u.items()},
            holds=None if self.holds is None else self.holds[chosen],
            places=self.indices[chosen],
        )

    @property
    def indices(self) -> NDArray[np.intp]:
        """The index of each point in the whole batch."""
        return np.arange(self.size) if self.places is None else self.places

    def label(self, index: int) -> str:
        """What to call one entry, such as 'sample 3, entry 17'."""
        index = int(self.indices[index])
        position = int(np.searchsorted(self.ends, index, side="right"))
        start = self.ends[position - 1] if position else 0
        entry = f", entry {index - start + 1}" if self.ends[position] - start > 1 else ""
        return self.labels[position] + entry
