"""Points of evidence stacked into batches, so that a side is evaluated once for many points."""

import sys
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from formulasheet.equations import tree
from formulasheet.equations.shapes import fit_shape
from formulasheet.equations.symbol_names import find_name
from formulasheet.equations.tree import Node
from formulasheet.equations.values import constant_value, evaluate
from formulasheet.errors import SheetError, about
from formulasheet.judge.batches import Batch
from formulasheet.points import Point
from formulasheet.quantities.arrays import Floats, as_numbers, has_imaginary_part
from formulasheet.records.formula import Formula


def stack(formula: Formula, points: Iterable[Point]) -> tuple[list[Batch], list[str]]:
    """The points as batches, and the names that were returned but are neither a symbol nor an input."""
    alike: dict[Any, list[Batch]] = {}
    ignored: dict[str, None] = {}
    for number, point in enumerate(points):
        with about(f"at {point.label}", ", "):
            batch = _batch(formula, point, ignored)
        layout = frozenset((name, value.shape[1:]) for name, value in batch.values.items())
        expressions = frozenset(batch.expressions.items())
        kinds = (batch.found, batch.handed, frozenset(batch.u))
        form = (layout, kinds, expressions, batch.holds is None, batch.denies)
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
    values |= {name: np.full(size, length) for name, length in _lengths(formula, values, sizes).items()}
    for name, expression in expressions.items():
        if (value := _expression_value(formula, name, expression, values, sizes)) is not None:
            values[name] = _repeated(value, size)
    constants = formula.constants
    altered = {name for name in returned if name in constants and np.any(returned[name] != constants[name])}
    found = ({*returned, *expressions} - point.passed.keys()) | altered
    holds = None if holds is None else _repeated(holds, size)
    taken = {*point.passed, *(name for expression in expressions.values() for name in tree.names(expression))}
    handed = frozenset(taken.intersection(constants) - altered)
    return Batch(
        formula,
        size,
        values,
        found=frozenset(found),
        u=u,
        expressions=expressions,
        holds=holds,
        rate=rate,
        labels=(point.label,),
        ends=(size,),
        handed=handed,
    )


def _lengths(formula: Formula, values: Mapping[str, Floats], sizes: Mapping[str, int]) -> dict[str, float]:
    """The value of each symbol that is the length of an array, where the evidence has that array and not it."""
    for name in formula.lengths.keys() & sizes.keys() & values.keys():
        if formula.symbols[name].integer and np.any(values[name] != sizes[name]):
            cause = (
                f"{name} is {values[name][0]:g}, but {formula.lengths[name][0][0]} has {sizes[name]} entries"
            )
            raise SheetError(cause, f"Leave {name} out; or, if it is no length, rename the size in the shape")
    return {name: float(sizes[name]) for name in formula.lengths if name in sizes and name not in values}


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
    if np.iscomplexobj(value) and name not in formula.complex_names:
        if has_imaginary_part(value):
            raise SheetError(f"{name} is complex, but is declared real", "Declare it with complex = true")
        value = value.real
    elif name in formula.complex_names:
        value = as_numbers(value + 0j)
    if not fit_shape(value.shape, shape, sizes):
        named = "".join(f", with {size} = {length}" for size, length in sizes.items() if size in shape)
        cause = f"{name} has the shape {list(value.shape)}, but is declared as {list(shape)}{named}"
        raise SheetError(cause, "Mend the check or the symbol's shape")
    return value.reshape(-1, *value.shape[value.ndim - len(shape) :])


def _expression_value(
    formula: Formula, name: str, expression: Node, values: Mapping[str, Floats], sizes: dict[str, int]
) -> Floats | None:
    """None for a function that the evidence gives only as a whole, with no value for one of its parameters."""
    shapes = {known: np.shape(value) for known, value in formula.constants.items()}
    shapes |= {known: value.shape[1:] for known, value in values.items()}
    parameters = formula.symbols[name].of if name in formula.symbols else ()
    free = [each for each in parameters if each not in shapes and each in tree.names(expression)]
    for each in free:
        shapes[each] = tuple(
            size if isinstance(size, int) else sys.maxsize for size in formula.symbols[each].shape
        )
    if lacking := next(_lacking_values(expression, shapes), None):
        raise SheetError(
            f"the expression for {name} holds '{lacking}', for which the evidence has no value",
            f"Use only symbols that are passed or returned as numbers; it has {', '.join(tree.names(expression))}",
        )
    if free:
        return None
    value = evaluate(expression, {**formula.constants, **values}, formula.ranks)
    return _with_batch_axis(formula, name, value, sizes)


def _lacking_values(expression: Node, shapes: Mapping[str, tuple[int, ...]]) -> Iterator[str]:
    """Each `x` or `x[i]` in a check's expression that has no value, given the shapes of the values at hand."""
    for node in tree.walk(expression, into=lambda part: not isinstance(part, tree.Entry)):
        match node:
            case tree.Name(name) if shapes.get(name) != ():
                yield name
            case tree.Entry(tree.Name(name), places):
                index = [int(constant_value(place) or 0) - 1 for place in places]  # A check counts from 0.
                shape = shapes.get(name, ())
                if len(index) != len(shape) or any(i >= size for i, size in zip(index, shape, strict=True)):
                    yield f"{name}{index}"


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
