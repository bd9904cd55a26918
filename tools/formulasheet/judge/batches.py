"""Points of evidence stacked into batches, so that a side is evaluated once for many points."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from formulasheet.equations.spelling import find_name
from formulasheet.equations.tree import Derivative, Node, names
from formulasheet.equations.values import Ranked, evaluate_ranked
from formulasheet.errors import SheetError
from formulasheet.judge.derivatives import Missing, differentiate, evaluate_expression
from formulasheet.points import Point
from formulasheet.quantities.arrays import Floats
from formulasheet.records.formula import Formula


@dataclass(frozen=True)
class Batch:
    """Points that hold the same names. Each of `values` has one leading axis, of length `size`.

    `found` names what the check returned without being passed it. `holds` is None where the check did not say;
    `rate` is set where it stated one. `ends` has, for each of `labels`, the index after that point's last entry.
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
        at = self.values if values is None else values

        def derivative(part: Derivative) -> Ranked:
            return evaluate_expression(self.derivative(part), at, self.formula.ranks)

        try:
            result, rank = evaluate_ranked(node, at, self.formula.ranks, derivative)
        except KeyError as error:
            raise Missing(error.args[0]) from None
        return result if result.ndim > rank else np.broadcast_to(result, (self.size, *result.shape))

    def derivative(self, node: Derivative) -> Node:
        shapes = tuple((name, value.shape[1:]) for name, value in self.values.items())
        return differentiate(node, shapes, tuple(self.expressions.items()), tuple(self.formula.rates.items()))

    def with_constants(self) -> Batch:
        """The batch with the record's constants, which take the place of any that the check gave."""
        if self.formula.is_definition:
            return self
        constants = {name: np.full(self.size, value) for name, value in self.formula.constants.items()}
        u = {name: value for name, value in self.u.items() if name not in constants}
        return replace(self, values={**self.values, **constants}, u=u)

    def label(self, index: int) -> str:
        position = int(np.searchsorted(self.ends, index, side="right"))
        start = self.ends[position - 1] if position else 0
        entry = f", entry {index - start + 1}" if self.ends[position] - start > 1 else ""
        return self.labels[position] + entry


def stack(formula: Formula, points: Iterable[Point]) -> tuple[list[Batch], list[str]]:
    """The batches, and the returned names that were ignored as no symbol and no input."""
    alike: dict[Any, list[Batch]] = {}
    ignored: dict[str, None] = {}
    for number, point in enumerate(points):
        try:
            batch = _batch(formula, point, ignored)
        except SheetError as error:
            cause, remedy = error.problems[0].cause, error.problems[0].remedy
            raise SheetError(f"at {point.label}, {cause}", remedy) from None
        layout = frozenset((name, value.shape[1:]) for name, value in batch.values.items())
        expressions = frozenset(batch.expressions.items())
        kind = (layout, batch.found, frozenset(batch.u), expressions, batch.holds is None, batch.denies)
        alike.setdefault(number if batch.rate is not None else kind, []).append(batch)
    return [_joined(batches) for batches in alike.values()], list(ignored)


def _batch(formula: Formula, point: Point, ignored: dict[str, None]) -> Batch:
    known = {**point.passed, **formula.symbols}

    def by_known_name(given: Mapping[str, Any]) -> dict[str, Any]:
        named = {written: find_name(written, known) for written in given}
        ignored.update({written: None for written, name in named.items() if name is None})
        return {name: given[written] for written, name in named.items() if name is not None}

    returned, u, expressions = map(by_known_name, (point.returned, point.u, point.expressions))
    values = {name: value for name, value in {**point.passed, **returned}.items() if name not in expressions}
    sizes: dict[str, int] = {}
    values = {
        name: _with_batch_axis(formula, name, value, sizes)
        for name, value in values.items()
        if name in formula.symbols or value.ndim == 0
    }
    is_rate = point.holds is not None and point.holds.ndim == 0 and 0 < point.holds < 1
    holds = None if point.holds is None or is_rate else point.holds.reshape(-1) > 0
    lengths = {
        name: len(value) for name, value in {**values, "holds": [] if holds is None else holds}.items()
    }
    size = max(1, *lengths.values())
    if uneven := [name for name, length in lengths.items() if 1 < length < size]:
        longest = max(lengths, key=lengths.__getitem__)
        raise SheetError(
            f"{longest} is a batch of {size}, but {uneven[0]} is one of {lengths[uneven[0]]}",
            "Return arrays of one length, or give the symbol a shape",
        )
    u = {name: _repeated(u[name].reshape(values[name].shape), size) for name in u.keys() & values.keys()}
    values = {name: _repeated(value, size) for name, value in values.items()}
    for name, expression in expressions.items():
        values[name] = _repeated(_expression_value(formula, name, expression, values, sizes), size)
    altered = {
        name
        for name in returned
        if name in formula.constants and np.any(returned[name] != formula.constants[name])
    }
    found = frozenset({*returned, *expressions} - point.passed.keys() | altered)
    rate = float(point.holds) if is_rate and point.holds is not None else None
    holds = None if holds is None else _repeated(holds, size)
    return Batch(formula, size, values, found, u, expressions, holds, rate, (point.label,), (size,))


def _repeated(value: Any, size: int) -> Any:
    return value if len(value) == size else np.broadcast_to(value, (size, *value.shape[1:]))


def _with_batch_axis(formula: Formula, name: str, value: Floats, sizes: dict[str, int]) -> Floats:
    """Check a value against its symbol's shape. `sizes` collects what named sizes such as n stand for."""
    shape = formula.shapes.get(name, ())
    own = value.shape[max(0, value.ndim - len(shape)) :]
    wanted = [sizes.setdefault(s, n) if isinstance(s, str) else s for s, n in zip(shape, own, strict=False)]
    if len(own) < len(shape) or list(own) != wanted:
        named = "".join(f", with {size} = {length}" for size, length in sizes.items() if size in shape)
        raise SheetError(
            f"{name} has the shape {list(value.shape)}, but is declared as {list(shape)}{named}",
            "Mend the check or the symbol's shape",
        )
    return value.reshape(-1, *own)


def _expression_value(
    formula: Formula, name: str, expression: Node, values: Mapping[str, Floats], sizes: dict[str, int]
) -> Floats:
    try:
        value, _ = evaluate_expression(expression, formula.constants | dict(values), formula.ranks)
    except Missing as missing:
        raise SheetError(
            f"the expression for {name} holds '{missing}', for which the evidence has no value",
            f"Use only symbols that are passed or returned as numbers; it has {', '.join(names(expression))}",
        ) from None
    return _with_batch_axis(formula, name, value, sizes)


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
