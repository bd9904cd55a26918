"""The values of a symbol that satisfy one link, and how one of them moves with the inputs."""

import math
from collections.abc import Mapping
from functools import partial, reduce

import numpy as np

from formulasheet.calculate.batches import Mask, at_points, batch_shape, in_every_entry, over_entries
from formulasheet.calculate.cancellation import is_lost
from formulasheet.calculate.discontinuities import marks_of_jumps, with_jumps_widened
from formulasheet.calculate.plan import Move
from formulasheet.calculate.rearranging import REAL_ENOUGH, Branch
from formulasheet.calculate.result import Step
from formulasheet.equations import tree
from formulasheet.equations.derivative import ONE, ZERO, derivative
from formulasheet.equations.parser import apply_rule
from formulasheet.equations.search import can_be_flat, follow, residual, search
from formulasheet.equations.tree import Link
from formulasheet.equations.values import SLACK, evaluate, evaluate_ranked, link_holds
from formulasheet.equations.work import TooMuchWork, work_limit
from formulasheet.errors import SheetError
from formulasheet.quantities.arrays import Floats, Indices, Span, is_inside
from formulasheet.records.formula import Formula

#: So many whole numbers are tried for the limit of a sum, on each side of zero.
MOST_COUNTED = 1_000
GIVE_ENDS = "Give --within LOW HIGH, or give the symbol a range that holds the root"
_FITS = 1e-9  # The share of its terms by which a link may be off at a root.
_WAVES = {"sin", "cos", "tan", "sec", "csc", "cot", "besselj", "mod"}
_SAME_ROOT = 1e-6
_ROUNDING = 1e-13  # The share of its terms that rounding may leave of a link.
_SAME_ON_JUMP = 1e-10  # The two sides of a jump are nearer to each other than this share.
_MOST_WORK = 2e9  # The operations that a search without ends may spend in sums and integrals: a few seconds.
_SLOPE = "slope at the root"  # No symbol's name has a space.


class SearchGivenUp(SheetError):
    """A search without ends would take too long."""


def branch_value(branch: Branch, values: Mapping[str, Floats], ranks: Mapping[str, int]) -> Floats:
    """The value of one closed-form solution. It is NaN where the branch's conditions do not hold."""
    found, rank = evaluate_ranked(branch.expression, values, ranks)
    for condition in branch.conditions:
        margin, own_rank = evaluate_ranked(condition, values, ranks)
        holds = in_every_entry(margin >= 0, own_rank)
        found = np.where(over_entries(holds, rank), found, np.nan)
    return np.asarray(found)


def closed_form(formula: Formula, move: Move, values: Mapping[str, Floats]) -> Floats:
    """The value of a move's only branch. It is NaN where a real symbol would be complex."""
    raw = branch_value(move.branches[0], values, formula.ranks)
    found = _of_its_kind(formula, move, raw)
    rank = formula.ranks.get(move.symbol, 0)
    there = {**values, move.symbol: found}
    unusable = is_lost(move.link, there, formula.ranks)
    if np.iscomplexobj(raw) and not np.iscomplexobj(found):
        is_real = in_every_entry(np.abs(raw.imag) <= REAL_ENOUGH * np.abs(raw), rank)
        unusable = unusable | ~(is_real | link_holds(move.link, there, formula.ranks, SLACK))
    return np.where(over_entries(unusable, rank), np.nan, found) if unusable.any() else found


def _of_its_kind(formula: Formula, move: Move, value: Floats) -> Floats:
    """The value as complex or as real, whichever the move's symbol is."""
    return np.asarray(value + 0j if move.symbol in formula.complex_names else value.real)


def roots_of(
    formula: Formula, move: Move, values: Mapping[str, Floats], count: int, within: Span
) -> tuple[Indices, Floats]:
    """Every root of a scalar, and the point to which it belongs. Each value is an array of `count` points."""
    if needs_bounds(move, within):
        return np.empty(0, np.intp), np.empty(0)
    if move.branches or move.is_count or math.isfinite(within[1] - within[0]):
        return _all_roots(formula, move, values, count, within)
    try:
        with work_limit(_MOST_WORK * max(count, 1)):
            return _all_roots(formula, move, values, count, within)
    except TooMuchWork:
        cause = f"{move.symbol} is inside a sum or an integral that takes too long to try at all its values"
        raise SearchGivenUp(cause, GIVE_ENDS) from None


def _all_roots(
    formula: Formula, move: Move, values: Mapping[str, Floats], count: int, within: Span
) -> tuple[Indices, Floats]:
    ranks = formula.ranks
    if move.branches:
        owners, roots = _by_branches(formula, move, values, count, within)
    elif move.is_count:
        owners, roots = _by_counting(move, values, ranks, count, within)
    elif move.is_complex:
        owners, roots = _by_parts(move, values, ranks, count, within)
    else:
        marks = marks_of_jumps(move.link, move.symbol)
        owners, roots = search(move.link, move.symbol, values, count, within, ranks, marks)
        if marks:  # On a coarse grid, a small jump looks like a crossing.
            roots = np.where(
                _is_lost_beside_zero(move, _at_roots(move, values, owners, roots), ranks), 0, roots
            )
            kept = _is_no_jump(move, _at_roots(move, values, owners, roots), ranks)
            owners, roots = _distinct(move, values, ranks, owners[kept], roots[kept], _SAME_ON_JUMP)
    kept = np.broadcast_to(~is_lost(move.link, _at_roots(move, values, owners, roots), ranks), roots.shape)
    return owners[kept], roots[kept]


def needs_bounds(move: Move, within: Span) -> bool:
    """Whether a search would have to integrate a wave through ever more turns, which takes minutes."""
    if move.branches or math.isfinite(within[1] - within[0]):
        return False
    integrals = (
        n for n in tree.walk(move.link) if isinstance(n, tree.Integral) and move.symbol in tree.names(n)
    )
    return any(tree.functions_in(n.body) & _WAVES or tree.IMAGINARY in tree.walk(n.body) for n in integrals)


def is_flat(
    formula: Formula, move: Move, values: Mapping[str, Floats], owners: Indices, roots: Floats
) -> Mask:
    """Which roots are only one point of a whole stretch of them."""
    flat = np.zeros(len(roots), dtype=bool)
    if move.branches or move.is_count or not can_be_flat(move.link):
        return flat
    for nudge in (-1e-11, 1e-11):
        there = _at_roots(move, values, owners, roots + nudge * np.where(roots, np.abs(roots), 1))
        flat |= (gap_slope(move, there, formula.ranks) == 0) & _fits(move.link, there, formula.ranks)
    return flat


def _at_roots(move: Move, values: Mapping[str, Floats], owners: Indices, roots: Floats) -> dict[str, Floats]:
    return {**{name: value[owners] for name, value in values.items()}, move.symbol: roots}


def gap_slope(move: Move, values: Mapping[str, Floats], ranks: Mapping[str, int]) -> Floats:
    """The derivative of the link's left side less its right, by the move's symbol."""
    return evaluate(derivative(move.link.difference, {move.symbol: ONE}) or ZERO, values, ranks)


def _fits(link: Link, values: Mapping[str, Floats], ranks: Mapping[str, int]) -> Mask:
    gap, size = residual(link, values, ranks)
    return np.asarray(np.abs(gap) <= _FITS * size)


def _is_lost_beside_zero(move: Move, there: Mapping[str, Floats], ranks: Mapping[str, int]) -> Mask:
    """Whether the link has a slope, and yet only rounding lies between the root and 0, as in 1 + 1e-17 = 1."""
    root, (_, size) = there[move.symbol], residual(move.link, there, ranks)
    reach = np.abs(gap_slope(move, there, ranks) * root)
    nearer, _ = residual(move.link, {**there, move.symbol: root / 1000}, ranks)
    return np.asarray((reach > 0) & (np.maximum(reach, np.abs(nearer)) <= _ROUNDING * size))


def _is_no_jump(move: Move, there: Mapping[str, Floats], ranks: Mapping[str, int]) -> Mask:
    """Whether the gap is no more than the rounding of the terms and of the root leaves.

    It must be so on the jump itself too, if the root lies only a rounding beside one.
    """
    gap, size = residual(move.link, there, ranks)
    reach = np.abs(gap_slope(move, there, ranks) * there[move.symbol])
    scale = size + np.nan_to_num(reach, nan=0)
    on_jump, _ = residual(with_jumps_widened(move.link), there, ranks)
    return np.asarray((np.abs(gap) <= _ROUNDING * scale) & (np.abs(on_jump) <= _SAME_ON_JUMP * scale))


def _by_branches(
    formula: Formula, move: Move, values: Mapping[str, Floats], count: int, within: Span
) -> tuple[Indices, Floats]:
    if move.is_direct:
        each = [closed_form(formula, move, values)]
    else:
        each = [_of_its_kind(formula, move, branch_value(b, values, formula.ranks)) for b in move.branches]
    found = np.sort([np.broadcast_to(value, count) for value in each], axis=0)
    # Undoing a division can give a value at which the link itself is undefined.
    gap, _ = residual(move.link, {**values, move.symbol: found}, formula.ranks)
    usable = np.isfinite(found) & ~np.isnan(gap) & is_inside(found, within)
    usable[1:] &= found[1:] != found[:-1]  # Two branches that give the same value are one root.
    return np.nonzero(usable)[1], found[usable]


def _by_counting(
    move: Move, values: Mapping[str, Floats], ranks: Mapping[str, int], count: int, within: Span
) -> tuple[Indices, Floats]:
    start = np.ceil(np.clip(0, *within))
    tried = start + np.arange(-MOST_COUNTED, MOST_COUNTED + 1.0)
    tried = tried[is_inside(tried, within)]
    owners, roots = np.repeat(np.arange(count), len(tried)), np.tile(tried, count)
    kept = _fits(move.link, _at_roots(move, values, owners, roots), ranks)
    return owners[kept], roots[kept]


def _by_parts(
    move: Move, values: Mapping[str, Floats], ranks: Mapping[str, int], count: int, within: Span
) -> tuple[Indices, Floats]:
    """The real roots of a complex link: those of either part at which the other vanishes too."""
    marks = marks_of_jumps(move.link, move.symbol)
    roots_in = partial(
        search, symbol=move.symbol, values=values, count=count, within=within, ranks=ranks, marks=marks
    )
    found = [roots_in(_part(move.link, part)) for part in ("re", "im")]
    owners, roots = (np.concatenate(each) for each in zip(*found, strict=True))
    there = _at_roots(move, values, owners, roots)
    kept = _fits(move.link, there, ranks)
    if marks:
        kept &= _fits(with_jumps_widened(move.link), there, ranks)
    return _distinct(move, values, ranks, owners[kept], roots[kept], _SAME_ROOT, 1e-30)


def _distinct(
    move: Move,
    values: Mapping[str, Floats],
    ranks: Mapping[str, int],
    owners: Indices,
    roots: Floats,
    share: float,
    distance: float = 0,
) -> tuple[Indices, Floats]:
    """Of the roots that differ by less than this share or this distance, the one that fits best."""
    gap, _ = residual(move.link, _at_roots(move, values, owners, roots), ranks)
    kept: list[int] = []
    for index in np.lexsort((roots, owners)):
        is_near = kept and math.isclose(roots[index], roots[kept[-1]], rel_tol=share, abs_tol=distance)
        if not is_near or owners[index] != owners[kept[-1]]:
            kept.append(index)
        elif abs(gap[index]) < abs(gap[kept[-1]]):
            kept[-1] = index
    return owners[kept], roots[kept]


def _part(link: Link, part: str) -> Link:
    def of_side(side: tree.Node) -> tree.Node:
        terms = (tree.Call(part, (t if sign > 0 else tree.Negative(t),)) for sign, t in tree.terms(side))
        return reduce(lambda total, term: tree.Binary("+", total, term), terms, ZERO)

    return link.map(of_side)


def retrace(formula: Formula, move: Move, step: Step, values: Mapping[str, Floats]) -> Floats:
    """The same root as in `step`, at nearby inputs; NaN where it does not exist. Draws add a first axis.

    A real symbol of a complex link takes the real value that comes nearest to satisfying it.
    """
    ranks = formula.ranks
    if move.is_direct or (move.is_array_formula and move.is_complex):
        return _of_its_kind(formula, move, evaluate(move.branches[0].expression, values, ranks))
    if move.symbol in formula.complex_names:  # Across a branch cut, the nearest root is another branch's.
        each = np.array(np.broadcast_arrays(*(branch_value(b, values, ranks) + 0j for b in move.branches)))
        nearest = np.nan_to_num(np.abs(each - step.si), nan=np.inf).argmin(axis=0)
        return np.asarray(np.take_along_axis(each, nearest[np.newaxis], axis=0)[0])
    if move.is_count:  # Nothing on which it rests is uncertain.
        return np.asarray(step.si)
    link, needed = move.link, {name: values[name] for name in move.needs}
    if move.is_complex:
        at_root = {name: np.asarray(value) for name, value in {**step.inputs, move.symbol: step.si}.items()}
        needed[_SLOPE] = gap_slope(move, at_root, ranks)
        link = Link((apply_rule("re(x / y)", {"x": link.difference, "y": tree.Name(_SLOPE)}), ZERO), ("=",))
    elif taken := next((branch for branch in move.branches if branch.expression == step.expression), None):
        return branch_value(taken, values, ranks)
    if not np.ndim(step.si):
        return follow(link, move.symbol, needed, float(step.si), ranks)
    shape = np.broadcast_shapes(batch_shape(needed, ranks), np.shape(step.si))
    starts, found = np.broadcast_to(step.si, shape).ravel(), np.full(math.prod(shape), np.nan)
    for start in np.unique(starts[np.isfinite(starts)]):
        points = np.flatnonzero(starts == start)
        found[points] = follow(link, move.symbol, at_points(needed, ranks, shape, points), start, ranks)
    return found.reshape(shape)
