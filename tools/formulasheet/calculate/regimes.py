"""Equations that are claimed only somewhere: which are regimes of one law, and the plans that they allow."""

import itertools
import math
from collections import deque
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass

from formulasheet.calculate.plan import Move, Route, cost, joined, routes
from formulasheet.equations.conditions import bounds_on, names_in
from formulasheet.equations.search import POSITIVE
from formulasheet.equations.tree import Equation, names
from formulasheet.quantities.mixed import units_in
from formulasheet.records.formula import Formula

_MOST_TRIES = 512  # Each symbol that has regimes multiplies the number of plans.


@dataclass(frozen=True)
class SolvingPlan:
    """A route, and how to tell whether its equations are claimed at a point.

    `checks` are further moves, which find symbols that only a `when` needs. `claims` has the number of each
    equation in use that has a `when`.
    """

    route: Route
    checks: Route = ()
    claims: tuple[int, ...] = ()

    def reads(self, formula: Formula) -> tuple[str, ...]:
        """The symbols that it takes from outside, for its moves and for its conditions."""
        moves = (*self.route, *self.checks)
        needed = (*(name for move in moves for name in move.needs), *condition_names(formula, self.claims))
        found = {move.symbol for move in moves}
        return tuple(name for name in dict.fromkeys(needed) if name not in found)


def condition_names(formula: Formula, numbers: Iterable[int]) -> tuple[str, ...]:
    return names_in(tuple(chain for number in numbers for chain in formula.when(number)))


def other_regimes(formula: Formula, number: int, fixed: int | None = None) -> tuple[int, ...]:
    """The equations that say the same kind of thing as this one, under another `when`.

    There are none if the caller has `fixed` this equation as the one to use.
    """
    if number == fixed:
        return ()
    own, when = formula.equations[number - 1], formula.when(number)
    return tuple(
        other
        for other, equation in enumerate(formula.equations, 1)
        if when and formula.when(other) not in ((), when) and _are_alike(own, equation, formula.constants)
    )


def _are_alike(first: Equation, second: Equation, constants: Collection[str]) -> bool:
    """Whether both give one symbol, or both bound one. With no symbol alone on a side, it may give any."""

    def given_by(equation: Equation) -> set[str]:
        alone = [] if equation.is_bound else equation.lone_names
        return set(alone or names(equation)).difference(constants)

    return first.is_bound == second.is_bound and not given_by(first).isdisjoint(given_by(second))


def plans(
    formula: Formula,
    routes_without: Callable[[Collection[int]], list[Route]],
    helpers: Sequence[Move],
    known: Collection[str],
) -> list[SolvingPlan]:
    """The best plan, and all that could stand in for it where a `when` does not hold, best first.

    `routes_without` gives the best routes that avoid some equations. The checks are made from `helpers`.
    """
    found: dict[SolvingPlan, None] = {}
    waiting, tried = deque([frozenset[int]()]), {frozenset[int]()}
    while waiting:
        avoided = waiting.popleft()
        usable = [move for move in helpers if move.equation not in avoided]
        for route in routes_without(avoided):
            plan = with_checks(formula, route, usable, known)
            # Avoiding an equation must not turn a condition that can be told into one that cannot.
            in_full = with_checks(formula, route, helpers, known) if avoided else plan
            is_blind = not _untold(formula, plan, known) <= _untold(formula, in_full, known)
            if not is_blind and not exclude_each_other(formula, plan.claims):
                found[plan] = None
            for fewer in (avoided | {number} for number in plan.claims):
                if fewer not in tried and len(tried) < _MOST_TRIES:
                    tried.add(fewer)
                    waiting.append(fewer)
    return sorted(found, key=lambda plan: cost(plan.route))


def with_checks(
    formula: Formula, route: Route, helpers: Sequence[Move], known: Collection[str], also: Iterable[int] = ()
) -> SolvingPlan:
    """The plan for a route. `also` has other equations whose `when` matters, such as an inequality to judge."""
    checks: Route = ()
    while True:
        in_use = {*also, *(number for move in (*route, *checks) for number in move.equations)}
        claims = tuple(sorted(filter(formula.when, in_use)))
        have = {*known, *(move.symbol for move in (*route, *checks))}
        lacking = [name for name in condition_names(formula, claims) if name not in have]
        more = _routes_to(formula, lacking, helpers, have, claims) if lacking else ()
        if not more:
            return SolvingPlan(route, checks, claims)
        checks += more


def _routes_to(
    formula: Formula, wanted: list[str], moves: Sequence[Move], known: set[str], claims: tuple[int, ...]
) -> Route:
    """Equations that hold everywhere come first. Another regime of an equation in use is no help at all."""
    barred = {other for number in claims for other in other_regimes(formula, number)}
    general = [move for move in moves if not formula.when(move.equation)]
    for usable in (general, [move for move in moves if move.equation not in barred]):
        reached = routes(usable, known)
        if route := joined(reached.get(name, ()) for name in wanted):
            return route
    return ()


def _untold(formula: Formula, plan: SolvingPlan, known: Collection[str]) -> set[str]:
    return set(plan.reads(formula)).difference(known)


def exclude_each_other(formula: Formula, claims: Sequence[int]) -> bool:
    """Whether two of their conditions leave a symbol no room, as `Re < 2300` and `Re > 4000` do."""
    for pair, name in itertools.product(itertools.combinations(claims, 2), condition_names(formula, claims)):
        spans = [bounds_on(name, formula.when(number), formula.constants) for number in pair]
        (_, below), (above, _) = sorted(spans)
        if below < above or (below == above and all(low < high for low, high in spans)):
            return True
    return False


def admits_negative(formula: Formula, move: Move) -> bool:
    """Whether its symbol is `signed`, complex or a level in dB, or its range or a condition lets it be."""
    symbol = formula.symbols[move.symbol]
    if symbol.signed or symbol.is_complex or any(unit.levels for unit in units_in(symbol.unit)):
        return True
    conditions = (formula.assumes, *map(formula.when, move.equations))
    spans = (bounds_on(move.symbol, condition, formula.constants) for condition in conditions)
    return any(high <= 0 or -math.inf < low < 0 for low, high in (*spans, symbol.range or POSITIVE))
