"""Points of evidence stacked into batches, so that a side is evaluated once for many points."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from formulasheet.equations import tree
from formulasheet.equations.derivative import worked_out
from formulasheet.equations.meaning import fit_shape
from formulasheet.equations.numerics import Ranked
from formulasheet.equations.printers.text import to_text
from formulasheet.equations.symbol_names import find_name
from formulasheet.equations.tree import Node
from formulasheet.equations.values import evaluate, evaluate_ranked
from formulasheet.errors import SheetError, about
from formulasheet.points import Point
from formulasheet.quantities.arrays import Floats
from formulasheet.records.formula import Formula


class Missing(Exception):
    """The evidence lacks this name, so it has nothing to say of a side that needs it."""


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
        """The tree with each derivative worked out."""
        if isinstance(node, tree.Derivative):
            return self.derivative(node)
        return tree.with_children(node, [self.without_derivatives(child) for child in tree.children(node)])

    @cached_property
    def _derivatives(self) -> dict[tree.Derivative, Node]:
        return {}

    def _work_out(self, node: tree.Derivative) -> Node:
        variables = {part.variable for part in tree.walk(node) if isinstance(part, tree.Derivative)}
        for name in tree.names(node):
            if name not in self.values and name not in variables:
                raise Missing(name)
        shapes = {name: value.shape[1:] for name, value in self.values.items()}
        result = worked_out(node, self.expressions, self.formula.rates, shapes)
        # A symbol that came as a number, not an expression, looks constant. A derivative of 0 is then no evidence.
        vanishes = all(isinstance(part, tree.Array) or tree.is_zero(part) for part in tree.walk(result))
        if vanishes and self.expressions.keys().isdisjoint(tree.names(node)):
            raise Missing(to_text(node))
        return result

    def with_constants(self) -> Batch:
        """The batch with the record's constants, which take the place of any that the check gave."""
        if self.formula.is_definition:
            return self
        constants = {name: np.full(self.size, value) for name, value in self.formula.constants.items()}
        u = {name: value for name, value in self.u.items() if name not in constants}
        return replace(self, values={**self.values, **constants}, u=u)

    def label(self, index: int) -> str:
        """What to call one entry, such as 'sample 3, entry 17'."""
        position = int(np.searchsorted(self.ends, index, side="right"))
        start = self.ends[position - 1] if position else 0
        entry = f", entry {index - start + 1}" if self.ends[position] - start > 1 else ""
        return self.labels[position] + entry


def stack(formula: Formula, points: Iterable[Point]) -> tuple[list[Batch], list[str]]:
    """The points as batches, and the names that were returned but are neither a symbol nor an input."""
    alike: dict[Any, list[Batch]] = {}
    ignored: dict[str, None] = {}
    for number, point in enumerate(points):
        with about(f"at {point.label}", ", "):
            batch = _batch(formula, point, ignored)
        layout = frozenset((name, value.shape[1:]) for name, value in batch.values.items())
        expressions = frozenset(batch.expressions.items())
        form = (layout, batch.found, frozenset(batch.u), expressions, batch.holds is None, batch.denies)
        # A rate is about its own draws, so a point that states one is joined to no other.
        alike.setdefault(form if batch.rate is None else number, []).append(batch)
    return [_joined(batches) for batches in alike.values()], list(ignored)


def _batch(formula: Formula, point: Point, ignored: dict[str, None]) -> Batch:
    """One point, which may itself hold arrays of points. Returned names that mean nothing go into `ignored`."""
    known = {**point.passed, **formula.symbols}

    def by_known_name(given: Mapping[str, Any]) -> dict[str, Any]:
        named = {written: find_name(written, known) for written in given}
        ignored.update({written: None for written, name in named.items() if name is None})
        return {name: given[written] for written, name in named.items() if name is not None}

    returned, u, expressions = map(by_known_name, (point.returned, point.u, point.expressions))
    sizes: dict[str, int] = {}
    values = {
        name: _with_batch_axis(formula, name, value, sizes)
        for name, value in {**point.passed, **returned}.items()
        if name not in expressions and (name in formula.symbols or value.ndim == 0)
    }
    rate, holds = None, None
    if point.holds is not None and point.holds.ndim == 0 and 0 < point.holds < 1:
        rate = float(point.holds)
    elif point.holds is not None:
        holds = point.holds.reshape(-1) > 0
    size = _common_length(values if holds is None else {**values, "holds": holds})
    u = {name: _repeated(u[name].reshape(values[name].shape), size) for name in u if name in values}
    values = {name: _repeated(value, size) for name, value in values.items()}
    for name, expression in expressions.items():
        values[name] = _repeated(_expression_value(formula, name, expression, values, sizes), size)
    constants = formula.constants
    altered = {name for name in returned if name in constants and np.any(returned[name] != constants[name])}
    found = ({*returned, *expressions} - point.passed.keys()) | altered
    holds = None if holds is None else _repeated(holds, size)
    labels, ends = (point.label,), (size,)
    return Batch(formula, size, values, frozenset(found), u, expressions, holds, rate, labels, ends)


def _common_length(arrays: Mapping[str, Any]) -> int:
    """The length of the batch. An array of one entry stands for all its points."""
    lengths = {name: len(array) for name, array in arrays.items()}
    size = max([1, *lengths.values()])
    if uneven := [name for name, length in lengths.items() if 1 < length < size]:
        longest = max(lengths, key=lengths.__getitem__)
        cause = f"{longest} is a batch of {size}, but {uneven[0]} is one of {lengths[uneven[0]]}"
        raise SheetError(cause, "Return arrays of one length, or give the symbol a shape")
    return size


def _repeated(value: Any, size: int) -> Any:
    return value if len(value) == size else np.broadcast_to(value, (size, *value.shape[1:]))


def _with_batch_axis(formula: Formula, name: str, value: Floats, sizes: dict[str, int]) -> Floats:
    """The value with one leading axis, if it has its symbol's shape. `sizes` collects sizes such as n."""
    shape = formula.shapes.get(name, ())
    if not fit_shape(value.shape, shape, sizes):
        named = "".join(f", with {size} = {length}" for size, length in sizes.items() if size in shape)
        cause = f"{name} has the shape {list(value.shape)}, but is declared as {list(shape)}{named}"
        raise SheetError(cause, "Mend the check or the symbol's shape")
    return value.reshape(-1, *value.shape[value.ndim - len(shape) :])


def _expression_value(
    formula: Formula, name: str, expression: Node, values: Mapping[str, Floats], sizes: dict[str, int]
) -> Floats:
    shapes = {known: value.shape[1:] for known, value in values.items()}
    shapes = dict.fromkeys(formula.constants, ()) | shapes
    if lacking := next(_lacking_values(expression, shapes), None):
        raise SheetError(
            f"the expression for {name} holds '{lacking}', for which the evidence has no value",
            f"Use only symbols that are passed or returned as numbers; it has {', '.join(tree.names(expression))}",
        )
    value = evaluate(expression, {**formula.constants, **values}, formula.ranks)
    return _with_batch_axis(formula, name, value, sizes)


def _lacking_values(expression: Node, shapes: Mapping[str, tuple[int, ...]]) -> Iterator[str]:
    """Each `x` or `x[i]` in a check's expression that has no value, given the shapes of the values at hand."""
    for node in tree.walk(expression, into=lambda part: not isinstance(part, tree.Entry)):
        match node:
            case tree.Name(name) if shapes.get(name) != ():
                yield name
            case tree.Entry(tree.Name(name), index):
                shape = shapes.get(name, ())
                if len(index) != len(shape) or any(i >= size for i, size in zip(index, shape, strict=True)):
                    yield f"{name}{list(index)}"


def _joined(batches: list[Batch]) -> Batch:
    first = batches[0]
    if len(batches) == 1:
        return first
    return replace(
        first,
        size=sum(batch.size for batch in batches),
        values={name: np.concatenate([batch.values[name] for batch in batches]) for name in first.values},
        u={name: np.concatenate([batch.u[name] for batch in batches]) for name in first.u},
        holds=None if first.holds is None else np.concatenate([batch.holds for batch in batches]),
        labels=tuple(batch.labels[0] for batch in batches),
        ends=tuple(np.cumsum([batch.size for batch in batches]).tolist()),
    )
