"""Which links lead from the known symbols to the others, and in what order."""

from __future__ import annotations

import itertools
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial

import numpy as np

from formulasheet.calculate.rearrange import Branch, rearrange
from formulasheet.equations.meaning import Shape, has_arrays, shape_of
from formulasheet.equations.tree import (
    Equation,
    Link,
    has_derivative,
    names,
    substitute,
)
from formulasheet.equations.values import evaluate
from formulasheet.errors import SheetError


@dataclass(frozen=True)
class Move:
    """Finding one symbol from one link. With no `branches`, it is found by a numerical search."""

    symbol: str
    equation: int  # Counted from 1.
    link: Link
    branches: tuple[Branch, ...]
    shaped: bool = False  # Whether the link holds vectors or matrices.

    @property
    def needs(self) -> tuple[str, ...]:
        return tuple(name for name in names(self.link) if name != self.symbol)

    @property
    def is_direct(self) -> bool:
        """Whether the symbol stands alone on one side, so that there is nothing to solve."""
        return bool(self.branches) and self.symbol in self.link.lone_names

    @property
    def is_boundary(self) -> bool:
        return self.link.is_bound


#: The moves that lead to a symbol, which the last of them finds.
Route = tuple[Move, ...]


def all_moves(equations: Sequence[Equation], shapes: Mapping[str, Shape]) -> tuple[Move, ...]:
    """Every way to find a symbol from the rest of one link. An inequality gives its boundary."""
    found = (
        _move(symbol, number, link, shapes)
        for number, equation in enumerate(equations, 1)
        for link in _links(equation)
        for symbol in names(link)
    )
    return tuple(filter(None, found))


def inequalities(equations: Mapping[int, Equation]) -> list[tuple[int, Link]]:
    """Each inequality between neighbours in a chain, with the number of its equation."""
    return [
        (number, link)
        for number, equation in equations.items()
        for link in equation.links()
        if link.is_bound and not has_derivative(link)
    ]


def _links(equation: Equation) -> Iterator[Link]:
    """The links that can be solved. Members with two inequalities between them share no boundary."""
    for link in equation.all_links():
        inequalities_between = sum(step.is_bound for step in equation.part(*link.pair).links())
        if inequalities_between <= 1 and not has_derivative(link):
            yield link


def _move(symbol: str, number: int, link: Link, shapes: Mapping[str, Shape]) -> Move | None:
    branches = rearrange(link, symbol, {name: len(shape) for name, shape in shapes.items()})
    if has_arrays(link, shapes):
        fits = len(branches) == 1 and _has_shape(branches[0], shapes.get(symbol, ()), shapes)
        return Move(symbol, number, link, branches, shaped=True) if fits else None
    return None if not branches and _cancels(link, symbol) else Move(symbol, number, link, branches)


def _has_shape(branch: Branch, shape: Shape, shapes: Mapping[str, Shape]) -> bool:
    try:
        return len(shape_of(branch.expression, shapes)) == len(shape)
    except SheetError:
        return False


@lru_cache(maxsize=1024)
def _cancels(link: Link, symbol: str) -> bool:
    """Whether the symbol drops out, as T does from `dT / T = dt / (N * T)`.

    It does if, at arbitrary values of the others, it changes neither the sides' ratio nor their difference.
    """
    rng = np.random.default_rng(0)
    values = {name: rng.uniform(0.1, 1.5, (24, 6 if name == symbol else 1)) for name in names(link)}
    left, right = np.broadcast_arrays(*(evaluate(member, values) for member in link.members))
    usable = np.isfinite(left).all(axis=1) & np.isfinite(right).all(axis=1)
    left, right = left[usable], right[usable]
    with np.errstate(all="ignore"):
        same_ratio = np.ptp(left / right, axis=1) < 1e-12 * np.abs(left / right).max(axis=1)
        same_gap = np.ptp(left - right, axis=1) < 1e-12 * np.maximum(
            np.ptp(left, axis=1), np.ptp(right, axis=1)
        )
    return bool(usable.any() and (same_ratio.all() or same_gap.all()))


def routes(moves: Sequence[Move], known: Collection[str]) -> dict[str, Route]:
    """The best route to each symbol that can be reached: the fewest approximations, then the fewest moves.

    A boundary is no value of its symbol, so nothing further is built on one.
    """
    found: dict[str, Route] = dict.fromkeys(known, ())
    equalities = [move for move in moves if not move.is_boundary]
    while True:
        candidates = _next_routes(equalities, found) or _next_routes(_eliminations(equalities, found), found)
        if not candidates:
            return {symbol: route for symbol, route in found.items() if route}
        best = min(candidates, key=_cost)
        found[best[-1].symbol] = best


def boundaries(moves: Sequence[Move], known: Collection[str], symbol: str) -> list[Route]:
    """A route to each bound that an inequality puts on `symbol`."""
    found: dict[str, Route] = {**dict.fromkeys(known, ()), **routes(moves, known)}
    return _next_routes((move for move in moves if move.is_boundary and move.symbol == symbol), found)


def joined(parts: Iterable[Route]) -> Route:
    """Several routes as one, with each move once."""
    return tuple({move.symbol: move for part in parts for move in part}.values())


def _next_routes(moves: Iterable[Move], found: Mapping[str, Route]) -> list[Route]:
    return [
        (*joined(found[name] for name in move.needs), move)
        for move in moves
        if move.symbol not in found and all(name in found for name in move.needs)
    ]


def _cost(route: Route) -> tuple[int, ...]:
    approximations = sum(move.link.relation == "~=" for move in route)
    return approximations, len(route), len(route[-1].branches) != 1, route[-1].equation


def _eliminations(moves: Sequence[Move], found: Collection[str]) -> Iterator[Move]:
    """Two exact links with the same two unknowns, made into one link with one of them."""
    by_unknowns: dict[frozenset[str], list[Move]] = {}
    for move in moves:
        unknowns = frozenset(names(move.link)).difference(found)
        if move.link.relation == "=" and not move.shaped and move.symbol in unknowns and len(unknowns) == 2:
            by_unknowns.setdefault(unknowns, []).append(move)
    pairs = (pair for group in by_unknowns.values() for pair in itertools.permutations(group, 2))
    for first, second in pairs:
        is_reversible = len(first.branches) == 1 and not first.branches[0].conditions
        if is_reversible and first.symbol != second.symbol and first.link != second.link:
            link = second.link.map(partial(substitute, values={first.symbol: first.branches[0].expression}))
            if not _cancels(link, second.symbol):
                yield Move(second.symbol, second.equation, link, ())
