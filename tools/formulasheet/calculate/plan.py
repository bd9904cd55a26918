"""Which links lead from the known symbols to the others, and in what order."""

import itertools
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache, partial

import numpy as np

from formulasheet.calculate.blocks import link_of_part
from formulasheet.calculate.discontinuities import counts_in
from formulasheet.calculate.rearranging import Branch, rearrange
from formulasheet.equations import tree
from formulasheet.equations.complex_numbers import is_complex
from formulasheet.equations.search import can_be_flat
from formulasheet.equations.shapes import Shape, has_arrays, shape_of
from formulasheet.equations.tree import Equation, Link, Node
from formulasheet.equations.values import evaluate
from formulasheet.errors import SheetError
from formulasheet.quantities.arrays import Floats


@dataclass(frozen=True)
class Move:
    """Finding one symbol from one link. With no `branches`, it is found by a numerical search."""

    symbol: str
    equation: int  # Counted from 1.
    link: Link
    branches: tuple[Branch, ...]
    shaped: bool = False  # Whether the link holds vectors or matrices.
    partner: int | None = None  # The equation by which another unknown was eliminated from the link.
    is_complex: bool = False  # Whether a side is complex.
    is_count: bool = False  # Whether only whole numbers are tried, as for the limit of a sum.
    complex_names: frozenset[str] = frozenset()
    part_of: Link | None = None  # The record's link, if this one is only a block or an entry of it.

    @property
    def equations(self) -> tuple[int, ...]:
        return (self.equation,) if self.partner is None else (self.equation, self.partner)

    @property
    def needs(self) -> tuple[str, ...]:
        return tuple(name for name in tree.names(self.link) if name != self.symbol)

    @property
    def is_direct(self) -> bool:
        """Whether the symbol stands alone on one side, so that there is nothing to solve."""
        return bool(self.branches) and self.symbol in self.link.lone_names

    @property
    def is_array_formula(self) -> bool:
        """Whether it holds vectors or matrices, and has one solution in closed form."""
        return self.shaped and len(self.branches) == 1

    @property
    def is_boundary(self) -> bool:
        return self.link.is_bound


#: The moves that lead to a symbol, which the last of them finds.
Route = tuple[Move, ...]


def all_moves(
    equations: Sequence[Equation], shapes: Mapping[str, Shape], complex_names: Collection[str] = ()
) -> tuple[Move, ...]:
    """Every way to find a symbol from the rest of one link. An inequality gives its boundary."""
    links = [(number, link) for number, equation in enumerate(equations, 1) for link in _links(equation)]
    found = (
        _move(symbol, number, link, shapes, complex_names)
        or _move_of_part(symbol, number, link, shapes, complex_names)
        for number, link in links
        for symbol in tree.names(link)
    )
    return tuple(filter(None, found))


def inequalities(equations: Mapping[int, Equation]) -> list[tuple[int, Link]]:
    """Each inequality between neighbours in a chain, with the number of its equation."""
    links = [(number, link) for number, equation in equations.items() for link in equation.links()]
    return [(number, link) for number, link in links if link.is_bound and not tree.has_derivative(link)]


def _links(equation: Equation) -> Iterator[Link]:
    """The links that can be solved. Sides with two inequalities between them share no boundary."""
    for link in equation.all_links():
        inequalities_between = sum(step.is_bound for step in equation.part(*link.pair).links())
        if inequalities_between <= 1 and not tree.has_derivative(link):
            yield link


def _move(
    symbol: str, number: int, link: Link, shapes: Mapping[str, Shape], complex_names: Collection[str]
) -> Move | None:
    if symbol in shapes:
        link = _sized_by_others(link, symbol, shapes)
    branches = rearrange(link, symbol, {name: len(shape) for name, shape in shapes.items()}, complex_names)
    if not branches and any(isinstance(node, tree.Applied) for node in tree.walk(link)):
        return None  # A function that is not known yet cannot be searched.
    counts = _counts_with(link, symbol)
    move = Move(
        symbol,
        number,
        link,
        branches,
        shaped=has_arrays(link, shapes),
        is_complex=is_complex(link.difference, complex_names),
        is_count=bool(counts),
        complex_names=frozenset(complex_names),
    )
    if not branches and symbol in complex_names:  # A search along the real line would miss most roots.
        return None
    if move.is_array_formula:
        return move if _has_rank(branches[0].expression, len(shapes.get(symbol, ())), shapes) else None
    if move.shaped and (symbol in shapes or not _has_rank(link.difference, 0, shapes)):
        return None
    if counts:
        return move if not link.is_bound and all(_is_shifted(each, symbol) for each in counts) else None
    return None if not branches and not move.shaped and _cancels(link, symbol) else move


def _move_of_part(
    symbol: str, number: int, link: Link, shapes: Mapping[str, Shape], complex_names: Collection[str]
) -> Move | None:
    part = link_of_part(link, symbol, shapes)
    move = _move(symbol, number, part, shapes, complex_names) if part else None
    return replace(move, part_of=link) if move else None


def _sized_by_others(link: Link, symbol: str, shapes: Mapping[str, Shape]) -> Link:
    """The link, with each length of the sought array read off another array of that size, if it has one."""
    others = (name for name in tree.names(link) if name != symbol)
    axes = {size: (name, axis) for name in others for axis, size in enumerate(shapes.get(name, ()))}

    def resized(node: Node) -> Node:
        if not isinstance(node, tree.Length) or node.array != tree.Name(symbol) or node.name not in axes:
            return node
        name, axis = axes[node.name]
        return tree.Length(tree.Name(name), axis, node.name)

    return link.map(partial(tree.transform, rule=resized))


def _counts_with(link: Link, symbol: str) -> list[Node]:
    return [count for count, _ in counts_in(link) if symbol in tree.names(count)]


def _is_shifted(count: Node, symbol: str) -> bool:
    """Whether it is whole just where the symbol is, as n - 1 and n - k are."""
    rest = [term for _, term in tree.terms(count) if term != tree.Name(symbol)]
    is_whole = (
        isinstance(t, tree.BoundName) or (isinstance(t, tree.Number) and not t.value % 1) for t in rest
    )
    return all(is_whole)


def _has_rank(node: Node, rank: int, shapes: Mapping[str, Shape]) -> bool:
    try:
        return len(shape_of(node, shapes)) == rank
    except SheetError:
        return False


@lru_cache(maxsize=1024)
def _cancels(link: Link, symbol: str) -> bool:
    """Whether the symbol drops out, as T does from `dT / T = dt / (N * T)`.

    It does if varying it from 0.1 to 1.5 leaves the ratio of the sides unchanged, or else their difference.
    """
    inner_scopes = (
        isinstance(node, tree.Iterated | tree.Integral | tree.Applied) for node in tree.walk(link)
    )
    sizes = (n.arguments[0] for n in tree.walk(link) if isinstance(n, tree.Call) and n.function == "abs")
    has_kink = any(symbol in tree.names(each) and len(list(tree.terms(each))) > 1 for each in sizes)
    # The symbol may then matter outside the values that are tried, or trying may take too long.
    if can_be_flat(link) or has_kink or any(inner_scopes):
        return False
    rng = np.random.default_rng(0)
    values = {name: rng.uniform(0.1, 1.5, (24, 6 if name == symbol else 1)) for name in tree.names(link)}
    left, right = np.broadcast_arrays(*(evaluate(side, values) for side in link.sides))
    usable = np.isfinite(left).all(axis=1) & np.isfinite(right).all(axis=1)
    left, right = left[usable], right[usable]
    with np.errstate(all="ignore"):
        same_ratio = _spread(left / right) < 1e-12 * np.abs(left / right).max(axis=1)
        movement = np.maximum(_spread(left), _spread(right))
        # Each side is taken from its own start, so that a large one does not round away the moves of a small one.
        same_gap = _spread((left - left[:, :1]) - (right - right[:, :1])) < 1e-12 * movement
    return bool(usable.any() and (same_ratio.all() or same_gap.all()))


def _spread(rows: Floats) -> Floats:
    return np.asarray(np.hypot(np.ptp(rows.real, axis=1), np.ptp(rows.imag, axis=1)))


def routes(moves: Sequence[Move], known: Collection[str]) -> dict[str, Route]:
    """The best route to each symbol that can be reached: the fewest approximations, then the fewest moves.

    Inequalities are left out: a bound on a symbol is not its value, so no other symbol can be found from it.
    """
    found: dict[str, Route] = dict.fromkeys(known, ())
    equalities = [move for move in moves if not move.is_boundary]
    while True:
        candidates = _next_routes(equalities, found) or _next_routes(_eliminations(equalities, found), found)
        if not candidates:
            return {symbol: route for symbol, route in found.items() if route}
        best = min(candidates, key=cost)
        found[best[-1].symbol] = best


def boundaries(moves: Sequence[Move], known: Collection[str], symbol: str) -> list[Route]:
    """A route to each bound that an inequality puts on `symbol`."""
    found: dict[str, Route] = {**dict.fromkeys(known, ()), **routes(moves, known)}
    return _next_routes((move for move in moves if move.is_boundary and move.symbol == symbol), found)


def joined(parts: Iterable[Route]) -> Route:
    """Several routes as one, with each move once."""
    return tuple({move.symbol: move for part in parts for move in part}.values())


def _next_routes(moves: Iterable[Move], found: Mapping[str, Route]) -> list[Route]:
    ready = (move for move in moves if move.symbol not in found and found.keys() >= set(move.needs))
    return [(*joined(found[name] for name in move.needs), move) for move in ready]


def cost(route: Route) -> tuple[int, ...]:
    """A key that sorts routes, the best first."""
    approximations = sum(move.link.relation == "~=" for move in route)
    return approximations, len(route), len(route[-1].branches) != 1, route[-1].equation


def _is_plain(move: Move) -> bool:
    return not (move.shaped or move.is_complex or move.is_count)


def _eliminations(moves: Sequence[Move], found: Collection[str]) -> Iterator[Move]:
    """Two exact links with the same two unknowns, made into one link with one of them."""
    yield from _through_complex(moves, found)
    by_unknowns: dict[frozenset[str], list[Move]] = {}
    for move in moves:
        unknowns = frozenset(tree.names(move.link)).difference(found)
        if move.link.relation == "=" and _is_plain(move) and move.symbol in unknowns and len(unknowns) == 2:
            by_unknowns.setdefault(unknowns, []).append(move)
    pairs = (pair for group in by_unknowns.values() for pair in itertools.permutations(group, 2))
    for first, second in pairs:
        is_reversible = len(first.branches) == 1 and not first.branches[0].conditions
        if is_reversible and first.symbol != second.symbol and first.link != second.link:
            replacement = {first.symbol: first.branches[0].expression}
            link = second.link.map(partial(tree.substitute, values=replacement))
            if not _counts_with(link, second.symbol) and not _cancels(link, second.symbol):
                yield Move(second.symbol, second.equation, link, (), partner=first.equation)


def _through_complex(moves: Sequence[Move], found: Collection[str]) -> Iterator[Move]:
    """A complex unknown's own expression, put into a real link such as G = abs(H), to find a real symbol of it."""
    exact = [move for move in moves if move.link.relation == "=" and not move.shaped]
    real_links = {move.link: move.equation for move in exact if not move.is_complex}
    for first in (move for move in exact if move.is_direct and move.symbol in move.complex_names):
        unknowns = set(first.needs).difference(found)
        if first.symbol in found or len(unknowns) != 1 or unknowns & first.complex_names:
            continue
        (sought,), replacement = unknowns, {first.symbol: first.branches[0].expression}
        for link, number in real_links.items():
            if set(tree.names(link)).difference(found, unknowns) == {first.symbol}:
                link = link.map(partial(tree.substitute, values=replacement))
                if not _counts_with(link, sought) and not _cancels(link, sought):
                    yield Move(sought, number, link, (), partner=first.equation)
