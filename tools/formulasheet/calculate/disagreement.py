"""Whether another equation gives another value for a symbol than the one that was used."""

from collections.abc import Iterator, Mapping, Sequence
from functools import reduce

import numpy as np

from formulasheet.calculate.batches import (
    Mask,
    at_points,
    batch_shape,
    first_point,
    in_every_entry,
    index_text,
    point_warning,
)
from formulasheet.calculate.blocks import links_of_parts
from formulasheet.calculate.candidates import SearchGivenUp
from formulasheet.calculate.choice import BatchPiece
from formulasheet.calculate.claims import equation_name
from formulasheet.calculate.method_errors import errors_along
from formulasheet.calculate.plan import Move, Route, joined, routes
from formulasheet.calculate.regimes import with_checks
from formulasheet.calculate.roots import attempt
from formulasheet.calculate.trials import run_checks, standing
from formulasheet.equations.conditions import satisfied
from formulasheet.equations.numerics import entry_axes
from formulasheet.equations.printers.text import to_text
from formulasheet.equations.search import EVERYWHERE
from formulasheet.equations.tree import Node, names
from formulasheet.equations.values import evaluate, evaluate_ranked, method_error
from formulasheet.errors import SheetError
from formulasheet.quantities.arrays import Floats
from formulasheet.quantities.formatting import PLAIN
from formulasheet.records.formula import Formula

#: By how much of its largest term the other equation may be off before there is a warning, and before a refusal.
_ROUNDING, _TYPED_SHORT = 1e-6, 0.05
#: An approximation draws only a warning; and if it has no `when`, only if it is off by a factor 2.
_ANOTHER_LAW = 0.5
#: Each block of a matrix may carry so much of the largest entry as rounding.
_OF_THE_WHOLE = 1e-12


def disagreements(
    formula: Formula, moves: Sequence[Move], piece: BatchPiece, known: Mapping[str, Floats]
) -> Iterator[str]:
    """A warning for each other equation that a step's value does not satisfy.

    It raises if the inputs cannot explain the gap: that is, if the gap is wide and one of the two equations rests on
    all the inputs of the other.
    """
    route = piece.trial.plan.route
    in_use = {number for move in route for number in move.equations}
    others = [move for move in moves if not move.link.is_bound and move.equation not in in_use]
    for index, move in enumerate(route):
        if move.link.is_bound:
            continue
        values = {**known, **{each.symbol: piece.trial.values[each.symbol] for each in route[: index + 1]}}
        yield from _other_parts(formula, move, values, piece.points)
        for rival in _rivals(move.symbol, others, values.keys() - {move.symbol}):
            yield from _against_rival(formula, route[: index + 1], rival, moves, values, piece.points)


def _against_rival(
    formula: Formula,
    route: Route,
    rival_route: Route,
    helpers: Sequence[Move],
    values: Mapping[str, Floats],
    points: Mask,
) -> Iterator[str]:
    """Compare two routes that end in the same symbol. The first was used, and gave the `values`."""
    earlier, used, rival = route[:-1], route[-1], rival_route[-1]
    seen, applies = _tried(formula, rival_route, helpers, values)

    def is_off_by(share: float) -> Mask:
        return ~satisfied((rival.link,), seen, formula.ranks, share)

    def warning(marked: Mask, advice: str) -> str:
        text = _worded(formula, used, rival, seen, marked)
        remedy = f"Choose with --equation N, or {advice}"
        return point_warning(marked, _gist(formula, used, rival), f"{text}; the first is used. {remedy}")

    off = points & applies & is_off_by(_ROUNDING)
    if off.any():
        off = off & ~_is_method_error(formula, (*route, *rival_route[:-1]), rival, {**values, **seen})
    far = off & is_off_by(_TYPED_SHORT)
    ours, theirs = (_sources(formula, earlier, each) for each in ((used,), rival_route))
    is_nested = ours <= theirs or theirs <= ours
    if "~=" in (used.link.relation, rival.link.relation):
        if not formula.when(rival.equation):
            far = far & is_off_by(_ANOTHER_LAW)
        if is_nested and far.any():
            yield warning(far, "narrow the claims with `when`")
        return
    if is_nested and far.any():
        remedy = "Choose one with --equation N, or add `when` to the record to say where each holds"
        raise SheetError(_worded(formula, used, rival, seen, far), remedy)
    # After an approximation, exact equations may differ by its error.
    if off.any() and all(each.link.relation == "=" for each in earlier):
        yield warning(off, "add `when` to the record" if is_nested else "leave out an input")


def _gist(formula: Formula, used: Move, rival: Move) -> str:
    ours, theirs = (equation_name(formula, move.equation) for move in (used, rival))
    return f"{ours} is used, and {theirs} disagrees with it on {used.symbol}"


def _other_parts(formula: Formula, move: Move, values: Mapping[str, Floats], points: Mask) -> Iterator[str]:
    """Where a symbol was read off one block of a matrix equation, check that the other blocks hold too.

    It raises if one is far off and holds no symbol beyond those of the move.
    """
    if move.part_of is None or move.link.relation != "=":
        return

    def largest(node: Node) -> Floats:
        value, rank = evaluate_ranked(node, values, formula.ranks)
        return np.asarray(np.abs(value).max(axis=entry_axes(rank)))

    parts = links_of_parts(move.part_of, formula.shapes)
    told = [part for part in parts if values.keys() >= set(names(part))]
    whole = reduce(np.maximum, (largest(part.right) for part in told))
    for part in told:
        size, gap = largest(part.left), largest(part.difference) - _OF_THE_WHOLE * whole
        size = np.where(size > 0, size, whole)
        off, far = (points & (gap > share * size) for share in (_ROUNDING, _TYPED_SHORT))
        is_refused = far.any() and {move.symbol, *move.needs}.issuperset(names(part))
        if off.any():
            where = index_text(first_point(far if is_refused else off, off.shape), off.shape)
            text = (
                f"{move.symbol} is one part of {to_text(move.part_of)}, "
                f"whose sides differ{where} in the part {to_text(part.left)}"
            )
            if is_refused:
                raise SheetError(text, "Check the inputs")
            yield point_warning(
                off, f"the sides of {to_text(move.part_of)} differ in the part {to_text(part.left)}", text
            )


def _is_method_error(formula: Formula, route: Route, rival: Move, values: Mapping[str, Floats]) -> Mask:
    """Where the rival's sides differ by no more than its own integrals and those of the route may be off."""
    difference, ranks = rival.link.difference, formula.ranks
    gap, rank = evaluate_ranked(difference, values, ranks)
    reach = np.asarray(method_error(difference, values, ranks))
    for name, error in errors_along(formula, route, values).items():
        reach = reach + np.abs(evaluate(difference, {**values, name: values[name] + error}, ranks) - gap)
    return in_every_entry(np.abs(gap) <= reach, rank)


def _rivals(symbol: str, moves: Sequence[Move], known: set[str]) -> Iterator[Route]:
    """For each other equation that gives the symbol, a route on which no earlier move has a choice of roots."""
    own = [move for move in moves if move.symbol == symbol]
    plain = [move for move in moves if len(move.branches) == 1 and symbol not in (move.symbol, *move.needs)]
    reached = {**dict.fromkeys(known, ()), **routes(plain, known)} if own else {}
    seen = set()
    for move in own:
        if move.equation not in seen and reached.keys() >= set(move.needs):
            route = (*joined(reached[name] for name in move.needs), move)
            if all(each.branches for each in route[:-1]):
                seen.add(move.equation)
                yield route


def _tried(
    formula: Formula, rival: Route, helpers: Sequence[Move], known: Mapping[str, Floats]
) -> tuple[dict[str, Floats], Mask]:
    """The values that the rival's last link and its conditions read, and where it is defined and claimed."""
    plan, symbol = with_checks(formula, rival, helpers, known), rival[-1].symbol
    values = {name: known[name] for name in (symbol, *plan.reads(formula)) if name in known}
    for move in rival[:-1]:
        values[move.symbol] = np.asarray(attempt(formula, move, values, None, None).step.si)
    run_checks(formula, plan, values)
    gap = evaluate(rival[-1].link.difference, values, formula.ranks)
    link_shape = batch_shape({name: values[name] for name in (symbol, *rival[-1].needs)}, formula.ranks)
    applies = in_every_entry(np.isfinite(gap), gap.ndim - len(link_shape))
    for number in plan.claims:
        applies = applies & standing(formula, number, values).holds
    return values, applies


def _sources(formula: Formula, earlier: Route, route: Route) -> set[str]:
    """The inputs on which the last move of a route rests."""
    needed = {route[-1].symbol}
    for move in reversed((*earlier, *route)):
        if move.symbol in needed:
            needed = needed - {move.symbol} | set(move.needs)
    return needed.difference(formula.constants)


def _nearest_by(formula: Formula, rival: Move, there: Mapping[str, Floats]) -> str:
    """As text, the rival's value for its symbol that is nearest to the one that was used."""
    ours, unit = there[rival.symbol], formula.symbols[rival.symbol].unit
    try:
        found = attempt(formula, rival, there, EVERYWHERE, None)
    except SearchGivenUp:
        return "another value"
    if rival.is_array_formula:
        return PLAIN.si_value(found.step.si, unit)
    if len(found.roots):
        return PLAIN.si_value(found.roots[np.argmin(np.abs(found.roots - ours))], unit)
    return "no value"


def _worded(formula: Formula, used: Move, rival: Move, values: Mapping[str, Floats], marked: Mask) -> str:
    shape = np.broadcast_shapes(batch_shape(values, formula.ranks), np.shape(marked))
    point, unit = first_point(marked, shape), formula.symbols[used.symbol].unit
    there = at_points(values, formula.ranks, shape, point)
    ours, theirs = there[used.symbol], _nearest_by(formula, rival, there)
    return (
        f"two equations disagree on {used.symbol}{index_text(point, shape)}: "
        f"{equation_name(formula, used.equation)} gives {PLAIN.si_value(ours, unit)}, "
        f"and {equation_name(formula, rival.equation)} gives {theirs}"
    )
