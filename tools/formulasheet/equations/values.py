"""The value of a tree, on NumPy arrays.

A value is a batch: any leading axes count points, and the last `rank` axes are a vector's or a matrix's.
Where a result is undefined it is NaN; nothing here warns, or turns complex without a complex operand.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, assert_never

import numpy as np
from numpy.typing import ArrayLike

from formulasheet.deadline import keep_time
from formulasheet.equations import matrices, numerics, quadrature, series, tree
from formulasheet.equations.breaks import zero_of
from formulasheet.equations.functions import ALL_FUNCTIONS
from formulasheet.equations.numerics import Estimated, Ranked, entrywise
from formulasheet.equations.printers.text import to_text
from formulasheet.equations.switches import kinks, may_jump
from formulasheet.equations.tree import Link, Node
from formulasheet.equations.work import count_work
from formulasheet.errors import SheetError
from formulasheet.quantities.arrays import Floats, as_numbers

#: Sides that differ by less than this share are equal. So 10° is on the bound '10 deg', however it was rounded.
SLACK = 1e-12

_ENTRYWISE: dict[str, Callable[..., Any]]
_ENTRYWISE = {"+": np.add, "-": np.subtract, "*": np.multiply, "/": np.divide, "^": numerics.power}
_CONSTANTS = {"pi": np.float64(np.pi), "j": np.complex128(1j), "inf": np.float64(np.inf)}


def evaluate(node: Node, values: Mapping[str, ArrayLike], ranks: Mapping[str, int] | None = None) -> Floats:
    """The value at `values`, which are in coherent SI. `ranks` gives 1 for a vector and 2 for a matrix."""
    value: Floats = evaluate_ranked(node, values, ranks or {}).value
    return value


def evaluate_ranked(
    node: Node,
    values: Mapping[str, ArrayLike],
    ranks: Mapping[str, int],
    of_derivative: Callable[[tree.Derivative], Ranked] | None = None,
) -> Ranked:
    """The value and its rank. `of_derivative` evaluates each `diff` and `partial`; without it, they raise."""
    with np.errstate(all="ignore"):
        result = _Evaluator(values, ranks, of_derivative).of(node)
    return Ranked(as_numbers(result.value), result.rank)


def link_holds(link: Link, values: Mapping[str, Any], ranks: Mapping[str, int], slack: float) -> Any:
    """Whether a relation holds, at each point of a batch. Where a side is undefined, it does not."""
    with np.errstate(all="ignore"):
        return _Evaluator(values, ranks).truth(link, slack) == 1


def constant_value(node: Node) -> float | None:
    """The value of a real scalar that holds no symbol, or None."""
    if isinstance(node, tree.Number):
        return node.value
    if tree.names(node) or tree.unbound(node):
        return None
    try:
        value = evaluate(node, {})
    except (ValueError, IndexError):  # Shapes that do not fit; the shape check words the message.
        return None
    return None if value.ndim or np.iscomplexobj(value) else float(value)


def method_error(node: Node, values: Mapping[str, ArrayLike], ranks: Mapping[str, int]) -> Floats | float:
    """How far the value may be off because its integrals and endless sums are only approximated."""
    total: Any = 0.0
    node = tree.without_bars(node)
    for part in tree.walk(node, into=lambda each: not _is_estimated(each)):
        if _is_estimated(part):
            with np.errstate(all="ignore"):
                moved = _Evaluator(values, ranks, moved=part).of(node).value
                total = total + np.nan_to_num(np.abs(moved - evaluate(node, values, ranks)))
    return total  # type: ignore[no-any-return]


def _is_estimated(node: Node) -> bool:
    return isinstance(node, tree.Integral) or tree.is_endless(node)


def has_nested_integrals(root: Node | tree.Equation) -> bool:
    integrals = (node for node in tree.walk(root) if isinstance(node, tree.Integral))
    return any(isinstance(part, tree.Integral) for node in integrals for part in tree.walk(node.body))


def is_approximated(root: Node | tree.Equation) -> bool:
    """Whether it holds an integral or an endless sum."""
    return any(isinstance(node, tree.Integral) or node == tree.INFINITY for node in tree.walk(root))


def why_undefined(node: Node, values: Mapping[str, ArrayLike], ranks: Mapping[str, int]) -> str:
    """What is wrong with a sum, an integral, an index or a list of cases that has no value here, if one has none."""
    evaluator = _Evaluator(values, ranks)
    with np.errstate(all="ignore"):
        evaluator.of(node)
    if not evaluator.failures:
        return ""
    part, cause = evaluator.failures[0]
    return f"'{to_text(part)}' {cause}"


@dataclass(slots=True)
class _Evaluator:
    """One evaluation of a tree. It notes in `failures` why a part has no value."""

    values: Mapping[str, ArrayLike]
    ranks: Mapping[str, int]
    of_derivative: Callable[[tree.Derivative], Ranked] | None = None
    #: The variables of the sums and integrals around the part at hand.
    bound: Mapping[str, Any] = field(default_factory=dict)
    #: The product of the numbers of terms of the sums around it.
    terms_around: int = 1
    is_in_integral: bool = False
    #: The sum or integral whose value is to be moved by its own error.
    moved: Node | None = None
    failures: list[tuple[Node, str]] = field(default_factory=list)

    def of(self, part: Node) -> Ranked:
        match part:
            case tree.Name():
                return Ranked(as_numbers(self.values[part.name]), self.ranks.get(part.name, 0))
            case tree.Binary():
                left, right = self.of(part.left), self.of(part.right)
                if part.operator == "@":
                    return matrices.matrix_product(left, right)
                return entrywise(_ENTRYWISE[part.operator], left, right)
            case tree.Number():
                return Ranked(np.float64(part.value), 0)
            case tree.Group():
                return self.of(part.inner)
            case tree.Call():
                function, operands = ALL_FUNCTIONS[part.function], map(self.of, part.arguments)
                if function.shape == "entrywise":
                    return entrywise(function.value, *operands)
                return Ranked(*function.value(*operands))
            case tree.Negative():
                return entrywise(np.negative, self.of(part.operand))
            case tree.Constant():
                return Ranked(_CONSTANTS[part.name], 0)
            case tree.Entry():
                return self.entry(part)
            case tree.Length():
                array = self.of(part.array)
                return Ranked(np.float64(array.value.shape[part.axis - array.rank]), 0)
            case tree.Array():
                return numerics.stacked(*map(self.of, part.entries))
            case tree.Block():
                whole = matrices.joined([list(map(self.of, row)) for row in part.rows], part.lying)
                return Ranked(whole.value[..., 0], 1) if part.is_vector else whole
            case tree.Filled():
                sizes = [int(self.of(size).value) for size in part.sizes]
                return (
                    Ranked(np.eye(sizes[0]), 2) if part.kind == "eye" else Ranked(np.zeros(sizes), len(sizes))
                )
            case tree.Iterated() | tree.Integral():
                return self.over_limits(part)
            case tree.Evaluated():
                return self.of(tree.put_in(part))
            case tree.Cases():
                return self.chosen(part)
            case tree.Rescaled():
                return entrywise(part.unit.to_si if part.to_si else part.unit.from_si, self.of(part.operand))
            case tree.BoundName():
                if part.name not in self.bound:
                    raise tree.unsupported("the evaluator", part)
                return Ranked(self.bound[part.name], 0)
            case tree.Derivative():
                if self.of_derivative is None:
                    remedy = "Use a formula without one"
                    raise SheetError("a derivative has no value at a single point", remedy)
                return self.of_derivative(part)
            case tree.Applied():
                cause = f"{part.name} is a function of {', '.join(part.parameters)}, and no number"
                raise SheetError(cause, f"Give {part.name} as an expression")
        assert_never(part)

    def entry(self, node: tree.Entry) -> Ranked:
        array = self.of(node.array)
        index = [self.of(place).value for place in node.index]
        found = numerics.entry(array, *index)
        if np.isnan(found.value).any() and not any(np.isnan(each).any() for each in (array.value, *index)):
            self.failures.append((node, f"reaches for an entry that {to_text(node.array)} does not have"))
        return found

    def truth(self, link: Link, slack: float = SLACK) -> Any:
        """1 where the relation holds for every entry, 0 where it does not, and NaN where a side is undefined."""
        gap, rank = self.of(link.difference)
        size = np.zeros(())
        for _, term in tree.terms(link.difference):
            value, own_rank = self.of(term)
            size = np.maximum(size, np.abs(value).max(axis=numerics.entry_axes(own_rank)))
        margin = (slack * np.where(np.isfinite(size), size, 0)).reshape(size.shape + (1,) * rank)
        beyond = -gap if link.relation in (">", ">=") else gap
        match link.relation:
            case "<" | ">":
                holds = beyond < -margin
            case "<=" | ">=":
                holds = beyond <= margin
            case "=" | "~=":
                holds = np.abs(gap) <= margin
            case "!=":  # One entry that differs is enough.
                holds = (np.abs(gap) > margin).any(axis=numerics.entry_axes(rank), keepdims=True)
        return np.min(np.where(np.isnan(gap), np.nan, holds), axis=numerics.entry_axes(rank))

    def chosen(self, node: tree.Cases) -> Ranked:
        values = [self.of(value) for value in node.values]
        result = values.pop() if len(values) > len(node.conditions) else Ranked(np.float64(np.nan), 0)
        is_covered = np.asarray(len(node.values) > len(node.conditions))
        for value, chains in zip(reversed(values), reversed(node.conditions), strict=True):
            truths = np.array(
                np.broadcast_arrays(*(self.truth(link) for each in chains for link in each.links()))
            )
            holds = np.where((truths == 0).any(axis=0), 0, truths.min(axis=0))
            is_covered = is_covered | (holds != 0)
            result = entrywise(_either, Ranked(holds, 0), value, result)
        if not is_covered.all():
            self.failures.append((node, "has no case for these values"))
        return result

    def over_limits(self, node: tree.Iterated | tree.Integral) -> Ranked:
        """A sum, a product or an integral. The batch is laid out flat, so that each point can have its own limits."""
        limits = [self.of(limit).value for limit in node.limits]
        known = {name: self.of(tree.Name(name)) for name in tree.names(node.body) if name in self.values}
        shapes = [value.shape[: value.ndim - rank] for value, rank in known.values()]
        points = np.broadcast_shapes(*shapes, *map(np.shape, (*limits, *self.bound.values())))
        flat = {name: numerics.flattened(value, points) for name, value in known.items()}
        bound = {name: numerics.flattened(Ranked(value, 0), points) for name, value in self.bound.items()}
        low, high = (np.broadcast_to(limit, points).ravel() for limit in limits)

        inner_failures: list[tuple[Node, str]] = []

        def inside(part: Node, variable: Any, which: Any, terms: int = 1) -> Ranked:
            """A part of the body, at the points `which`. The last axis of `variable` goes with them."""
            keep_time()
            count_work(node, variable.size)
            picked = {name: numerics.picked(value, which) for name, value in bound.items()}
            value, rank = replace(
                self,
                values={name: numerics.picked(value, which) for name, value in flat.items()},
                bound=picked | {node.variable: variable},
                terms_around=self.terms_around * terms,
                is_in_integral=self.is_in_integral or isinstance(node, tree.Integral),
                failures=inner_failures,
            ).of(part)
            entries = np.shape(value)[np.ndim(value) - rank :]
            return Ranked(np.broadcast_to(value, variable.shape + entries), rank)

        def body(variable: Any, which: Any, terms: int = 1) -> Ranked:
            return inside(node.body, variable, which, terms)

        if isinstance(node, tree.Iterated) and node.operator == "each":
            indices = np.arange(limits[0], limits[1] + 1)[:, None] + np.zeros(len(low))
            found = Estimated(np.moveaxis(body(indices, np.arange(len(low))).value, 0, 1), 0.0, "")
        elif isinstance(node, tree.Iterated) and node.operator != "each":
            found = series.accumulated(node.operator, body, low, high, self.terms_around)
        else:
            assert isinstance(node, tree.Integral)
            is_nested = self.is_in_integral or has_nested_integrals(node)
            breaks = [zero_of(partial(inside, kink), low, high, not is_nested) for kink in kinks(node)]
            found = quadrature.integrated(body, low, high, breaks, may_jump(node), is_nested)
        if np.isnan(found.value).any():
            self.failures += [(node, found.failure)] if found.failure else inner_failures[-1:]
        value = found.value + found.error if node is self.moved else found.value
        return Ranked(value.reshape(points + value.shape[1:]), value.ndim - 1)


def _either(holds: Any, value: Any, otherwise: Any) -> Any:
    return np.where(holds == 1, value, np.where(holds == 0, otherwise, np.nan))
