"""Comparing sides: which links a batch of evidence can judge, and how far their sides are apart."""

import math
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from formulasheet.equations import tree
from formulasheet.equations.derivative import derivative
from formulasheet.equations.meaning import UnitMismatch
from formulasheet.equations.printers.text import to_text
from formulasheet.equations.tree import Equation, Link, Node, Pair
from formulasheet.judge.batches import Batch, Missing
from formulasheet.judge.results import Compares, LinkResult
from formulasheet.quantities.arrays import Floats
from formulasheet.quantities.dimension import DIMENSIONLESS
from formulasheet.quantities.unit import derived_unit
from formulasheet.records.formula import Check, Formula
from formulasheet.records.symbols import definition_of

STANDARD_ERRORS = 5
_DIRECTION = "the direction"  # It has a space, so no symbol can have this name.


@dataclass(frozen=True)
class Comparison:
    """Two sides held against each other, at each point of a batch or as a single rate. `size` is the larger side.

    For a bound, `error` is the distance from the boundary: positive on the wrong side of it, and else negative.
    """

    compares: Compares
    got: Floats
    expected: Floats
    error: Floats
    allowed: Floats
    size: Floats

    @property
    def passed(self) -> bool:
        return bool((self.error <= self.allowed).all())

    def usage(self) -> Floats:
        """How much of its allowance each point uses. Above 1 fails, and an undefined point uses infinitely much."""
        with np.errstate(all="ignore"):
            # Where a bound is met, the result is negative, and highest for the point nearest the boundary.
            used = np.where(self.error > 0, self.error / self.allowed, self.error / self.size)
        return np.where(np.isnan(self.error), np.inf, np.nan_to_num(used, nan=0.0, posinf=1e300))


def compare(links: Sequence[Link], values: Mapping[int, Floats], batch: Batch, check: Check) -> Comparison:
    """Judge one equality, or all the links of a bound. `values` has the value of each side, by its place."""
    with np.errstate(all="ignore"):
        terms = [_terms(link, values, batch, check) for link in links]
        if not links[0].is_bound:
            left, right, allowed, size = terms[0]
            return _worst_entries("values", left, right, np.abs(left - right), allowed, size)
        left, right, allowed, size = (np.concatenate(parts, axis=1) for parts in zip(*terms, strict=True))
        beyond = left - right if links[0].relation in ("<", "<=") else right - left
        if batch.holds is None:
            bound = _worst_entries("bound", left, right, beyond, allowed, size)
            return bound if batch.rate is None else _rate(bound, batch.rate)
        # Where the bound should fail, being inside it is the error, and one entry outside it is enough.
        error = np.where(batch.holds[:, None], beyond, -beyond)
        return _worst_entries("bound", left, right, error, allowed, size, best_at=~batch.holds)


def _terms(
    link: Link, values: Mapping[int, Floats], batch: Batch, check: Check
) -> tuple[Floats, Floats, Floats, Floats]:
    """Left, right, allowance and larger side, each with a row for every point and a column for every entry."""
    left, right = np.broadcast_arrays(*(values[place].reshape(batch.size, -1) for place in link.pair))
    size = np.maximum(np.abs(left), np.abs(right))
    if size.shape[1] > 1:
        size = np.broadcast_to(size.max(axis=1, keepdims=True), size.shape)
    allowed = np.maximum(check.tolerance * size, check.absolute)
    if batch.u:
        allowed = allowed + STANDARD_ERRORS * _standard_error(link, batch)
    return left, right, allowed, size


def _standard_error(link: Link, batch: Batch) -> Floats:
    """The standard error of left minus right, to first order in independent estimates."""
    difference = batch.without_derivatives(link.difference)
    variance: Any = 0.0
    for name, u in batch.u.items():
        slope = derivative(difference, {name: tree.Name(_DIRECTION)})
        if slope is None:
            continue
        ranks = {**batch.formula.ranks, _DIRECTION: u.ndim - 1}
        for entry in np.ndindex(u.shape[1:]):
            direction = np.zeros(u.shape[1:])
            direction[entry] = 1
            along = batch.at_every_point(batch.ranked(slope, {**batch.values, _DIRECTION: direction}, ranks))
            own_u = u[(..., *entry)][:, None]
            variance = variance + np.where(own_u > 0, along.reshape(batch.size, -1) * own_u, 0) ** 2
    return np.asarray(np.sqrt(variance))


def _worst_entries(
    compares: Literal["values", "bound"],
    left: Floats,
    right: Floats,
    error: Floats,
    allowed: Floats,
    size: Floats,
    best_at: ArrayLike = False,
) -> Comparison:
    """For each point, the entry that is furthest beyond its allowance; at the points of `best_at`, the least."""
    error = np.where(np.isfinite(size) & np.isfinite(allowed), error, np.nan)  # These never pass.
    if error.shape[1] == 1:
        return Comparison(compares, left[:, 0], right[:, 0], error[:, 0], allowed[:, 0], size[:, 0])
    excess = error - allowed
    worst = (np.arange(len(error)), np.where(best_at, excess.argmin(axis=1), excess.argmax(axis=1)))
    return Comparison(compares, left[worst], right[worst], error[worst], allowed[worst], size[worst])


def _rate(bound: Comparison, stated: float) -> Comparison:
    """How often the bound holds, against the stated rate. Points on the boundary count whichever way agrees."""
    draws = len(bound.error)
    surely = np.count_nonzero(bound.error < -bound.allowed)
    perhaps = np.count_nonzero(bound.error <= bound.allowed)
    observed = math.nan if np.isnan(bound.error).any() else min(max(stated, surely / draws), perhaps / draws)
    allowed = STANDARD_ERRORS * math.sqrt(stated * (1 - stated) / draws)
    numbers = (observed, stated, abs(observed - stated), allowed, max(observed, stated))
    return Comparison("rate", *(np.array([number], dtype=np.float64) for number in numbers))


@dataclass(frozen=True)
class JudgedLink:
    """One equality, or all the links of one bound, compared on one batch.

    `number` is the equation's, or None where a check measured one of the constants. `values` has the value of
    each side that took part, by its place.
    """

    number: int | None
    equation: Equation
    pairs: tuple[Pair, ...]
    batch: Batch
    check: Check
    values: Mapping[int, Floats]
    comparison: Comparison

    def with_side(self, index: int, side: Node) -> Comparison | None:
        """The comparison with one side changed; None if this evidence has nothing to say of that."""
        if index not in self.values:
            return None
        try:
            values = {**self.values, index: self.batch.evaluate(side)}
        except Missing:
            return None
        changed = self.equation.with_side(index, side)
        return compare([changed.link(*pair) for pair in self.pairs], values, self.batch, self.check)


def judge_batch(batch: Batch, check: Check) -> Iterator[JudgedLink]:
    """Every comparison that the batch allows: of the equations, and of any constant that the check returned."""
    formula = batch.formula
    complete = batch.with_constants()
    for number, equation in formula.equations_for(check).items():
        yield from _judge_equation(number, equation, complete, check)
    if not formula.is_definition:
        for name in formula.constants:
            if name in batch.found:
                yield from _judge_equation(None, definition_of(formula.symbols[name]), batch, check)


def _judge_equation(
    number: int | None, equation: Equation, batch: Batch, check: Check
) -> Iterator[JudgedLink]:
    """Compare each two sides that the evidence gives, if the check found out something about one of them."""
    values = {}
    for index, side in enumerate(equation.sides):
        with suppress(Missing):
            values[index] = batch.evaluate(side)
    informed = {index for index in values if batch.found & _needs(equation.sides[index], batch)}
    says_whether = batch.holds is not None or batch.rate is not None
    links = [link for link in equation.all_links() if values.keys() >= set(link.pair)]
    groups = [[link] for link in links if not link.is_bound and informed.intersection(link.pair)]
    bound = [link for link in links if link.is_bound and (says_whether or informed.intersection(link.pair))]
    # Evidence that a < b < c is false does not say which link is, so it can only judge the whole chain.
    if bound and (not batch.denies or _covers_every_inequality(bound, equation)):
        groups.append(bound)
    for group in groups:
        own = {index: values[index] for link in group for index in link.pair}
        pairs = tuple(link.pair for link in group)
        yield JudgedLink(number, equation, pairs, batch, check, own, compare(group, own, batch, check))


def _covers_every_inequality(links: Sequence[Link], equation: Equation) -> bool:
    covered = {index for link in links for index in range(*link.pair)}
    return all(link.pair[0] in covered for link in equation.links() if link.is_bound)


def _needs(node: Node, batch: Batch) -> set[str]:
    """The names whose values the node needs. A derivative also needs the rates that its chain rule brings in."""
    needed = set(tree.names(batch.without_derivatives(node)))
    for part in tree.walk(node, into=lambda outer: not isinstance(outer, tree.Derivative)):
        if isinstance(part, tree.Derivative):
            needed.update(tree.names(part.operand))
    return needed


def describe(formula: Formula, number: int | None, equation: Equation, pairs: tuple[Pair, ...]) -> LinkResult:
    first, last = min(pairs)[0], max(second for _, second in pairs)
    left, right = equation.sides[first], equation.sides[last]
    whole = equation.part(first, last) if len(pairs) > 1 else equation.link(first, last)
    return LinkResult(
        equation=number,
        left=first,
        right=last,
        text=to_text(whole),
        left_text=to_text(left),
        right_text=to_text(right),
        left_latex=formula.latex(left),
        right_latex=formula.latex(right),
        unit=_si_unit(formula, whole),
    )


def _si_unit(formula: Formula, compared: Equation) -> str:
    """The coherent SI unit of the sides, spelt as one of the symbols spells it: N m, and not kg m^2/s^2."""
    try:
        dimension = formula.dimensions.of_equation(compared) or DIMENSIONLESS
    except UnitMismatch:
        return ""
    units = [formula.symbols[name].unit for name in tree.names(compared)]
    candidates = [formula.symbols[name].unit for name in compared.lone_names]
    if dimension != DIMENSIONLESS:  # A ratio of angles is not in rad.
        candidates += units
    fitting = (unit for unit in candidates if unit.dimension == dimension and unit.is_coherent)
    return (next(fitting, None) or derived_unit(dimension, units)).text


def unjudged_links(formula: Formula, compared: Collection[tuple[int, Pair]]) -> list[str]:
    """The links that do not follow from the compared pairs: a = b and a = c together judge b = c."""
    unjudged = []
    for number, equation in enumerate(formula.equations, 1):
        pairs = [pair for own, pair in compared if own == number]
        # Sides that were found equal get one label.
        labels = list(range(len(equation.sides)))
        for first, second in pairs:
            if not equation.link(first, second).is_bound:
                labels = [labels[first] if label == labels[second] else label for label in labels]
        joined = {(labels[first], labels[second]) for first, second in pairs}
        for link in equation.links():
            left, right = (labels[index] for index in link.pair)
            if left != right and (left, right) not in joined:
                unjudged.append(to_text(link))
    return unjudged
