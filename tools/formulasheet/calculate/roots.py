"""Carrying out one move: finding its roots for a whole batch of inputs, and insisting on exactly one.

Without a closed form, the interval is scanned on a grid. Two kinds of grid point are first moved to where a
root could hide between points: to the bottom of a dip, and to the edge of the region where the link is defined.
Each change of sign is then bisected to the last bit. calculator-math.js does the same in the browser.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Mapping

import numpy as np
from numpy.typing import NDArray

from formulasheet.calculate.plan import Branch, Move
from formulasheet.calculate.result import Step, plain
from formulasheet.equations import tree
from formulasheet.equations.functions import FUNCTIONS
from formulasheet.equations.printers.text import to_text
from formulasheet.equations.tree import Link, Node
from formulasheet.equations.values import evaluate
from formulasheet.errors import SheetError
from formulasheet.quantities.arrays import Floats, Span
from formulasheet.quantities.formatting import PLAIN
from formulasheet.records.formula import Formula
from formulasheet.records.symbols import Symbol

Indices = NDArray[np.intp]
#: The residual and the size of its terms, at values of the unknown, each for one point of the batch.
Residual = Callable[[Floats, Indices], tuple[Floats, Floats]]

POSITIVE: Span = (0.0, math.inf)
EVERYWHERE: Span = (-math.inf, math.inf)

_STEPS = 2048
_DECADES = 40  # An unbounded interval is scanned from 1e-40 to 1e40.
_NOISE = 4 * float(np.finfo(np.float64).eps)
_HAIR = 1e-9  # How far an end of the grid is nudged to see if it is a root, as a share of one step.
_CELLS = 2**20  # The most values (grid points times batch points) evaluated at once, to bound memory.
_RANGE_SLACK = 1e-9  # A value this near an end of its range, as 90° is after rounding, is inside.
_SHOWN_ROOTS = 6


def residual(link: Link, values: Mapping[str, Floats]) -> tuple[Floats, Floats]:
    """Left minus right, and the summed size of their terms, which says how much of that is rounding."""
    difference, size = np.zeros(()), np.zeros(())
    with np.errstate(all="ignore"):
        for sign, term in _terms(link.difference, 1):
            value = evaluate(term, values)
            difference, size = difference + sign * value, size + np.abs(value)
    return np.where(np.isfinite(size), difference, np.nan), size


def _terms(node: Node, sign: int) -> Iterator[tuple[int, Node]]:
    match node:
        case tree.Binary("+" | "-" as operator, left, right):
            yield from _terms(left, sign)
            yield from _terms(right, sign if operator == "+" else -sign)
        case tree.Negative(operand):
            yield from _terms(operand, -sign)
        case tree.Group(inner):
            yield from _terms(inner, sign)
        case _:
            yield sign, node


def search(
    link: Link, symbol: str, values: Mapping[str, Floats], count: int, within: Span
) -> tuple[Indices, Floats]:
    """All roots, and for each the point that it belongs to. Each value is an array of `count` points."""

    def at(x: Floats, points: Indices) -> tuple[Floats, Floats]:
        return residual(link, {**{name: value[points] for name, value in values.items()}, symbol: x})

    grid = _grid(*within)
    rows = max(_CELLS // len(grid), 1)
    with np.errstate(all="ignore"):
        chunks = (np.arange(start, min(start + rows, count)) for start in range(0, count or 1, rows))
        found = [_scan(at, grid, points, can_be_flat(link)) for points in chunks]
    return np.concatenate([points for points, _ in found]), np.concatenate([roots for _, roots in found])


def can_be_flat(link: Link) -> bool:
    """Whether a whole stretch of values could be roots, as in max(x, 0) = 0."""
    return any(FUNCTIONS[name].has_plateaus for name in tree.functions_in(link))


def follow(link: Link, symbol: str, values: Mapping[str, Floats], root: float) -> Floats:
    """Where a known root moves to at nearby inputs, by the secant method; NaN where it is lost."""
    before, after = np.asarray(root), np.asarray(root + 1e-6 * (abs(root) or 1e-3))
    with np.errstate(all="ignore"):
        earlier, _ = residual(link, {**values, symbol: before})
        for _ in range(50):
            later, size = residual(link, {**values, symbol: after})
            moving = (np.abs(later) > _NOISE * size) & (later != earlier)
            if not moving.any():
                break
            step = np.where(moving, later * (after - before) / (later - earlier), 0)
            before, earlier, after = after, later, after - step
    return np.where(np.abs(later) <= 1e-9 * size, after, np.nan)


def _grid(low: float, high: float) -> Floats:
    if math.isfinite(high - low):
        even = np.linspace(low, high, _STEPS + 1)
        if not 0 < 100 * low < high:
            return even
        return np.geomspace(low, high, 2 * _STEPS + 1)
    # Finest near 1, where most answers are.
    sizes = 10.0 ** (_DECADES * np.sinh(np.linspace(-3, 3, 2 * _STEPS + 1)) / math.sinh(3))
    return sizes if low == 0 else np.concatenate([-sizes[::-1], sizes])


def _scan(at: Residual, grid: Floats, points: Indices, has_plateaus: bool) -> tuple[Indices, Floats]:
    """The roots for these points of the batch. Arrays have a row for each of them, and a column for each of `grid`."""
    x = np.tile(grid, (len(points), 1))
    f, size = at(x, points[:, None])

    def move(rows: Indices, columns: Indices, to: Floats) -> None:
        x[rows, columns] = to
        f[rows, columns], size[rows, columns] = at(to, points[rows])

    # Move each undefined grid point that lies beside a defined one to the edge between them.
    defined = ~np.isnan(f)
    rows, columns = np.nonzero(defined[:, 1:] != defined[:, :-1])
    inside = np.where(defined[rows, columns], columns, columns + 1)
    outside = np.where(defined[rows, columns], columns + 1, columns)
    edges, _ = _bisect(lambda t: ~np.isnan(at(t, points[rows])[0]), x[rows, inside], x[rows, outside])
    move(rows, outside, edges)

    # Move each grid point in a dip to its bottom, where the residual may touch or cross zero.
    sign = np.sign(f[:, 1:-1])
    left, middle, right, noise = sign * f[:, :-2], sign * f[:, 1:-1], sign * f[:, 2:], _NOISE * size[:, 1:-1]
    dips = (middle > noise) & (middle < left) & (middle <= right) & (left + right - 2 * middle > 8 * noise)
    rows, columns = np.nonzero(dips)
    signs = sign[rows, columns]
    bottoms = _lowest(lambda t: signs * at(t, points[rows])[0], x[rows, columns], x[rows, columns + 2])
    move(rows, columns + 1, bottoms)

    sign = np.where(np.abs(f) <= _NOISE * size, 0, np.sign(f))
    # A root at an end of the interval: cos(90°) is not 0 in floating point, but a hair's move makes it so.
    for end, inner in ((0, 1), (-1, -2)):
        nudged, _ = at(x[:, end] + _HAIR * (x[:, inner] - x[:, end]), points)
        sign[np.abs(f[:, end]) <= np.minimum(np.abs(nudged - f[:, end]), np.abs(f[:, inner])), end] = 0
    # Where every term is 0 at several grid points in a row, that is underflow and no root, unless it is a plateau.
    zeros = (sign == 0) & ((size > 0) | _stands_alone(sign == 0) | has_plateaus)

    # Bisect each change of sign.
    rows, columns = np.nonzero(sign[:, 1:] * sign[:, :-1] < 0)
    signs = sign[rows, columns]
    near, far = _bisect(lambda t: signs * at(t, points[rows])[0] > 0, x[rows, columns], x[rows, columns + 1])
    (f_near, scale), (f_far, _) = at(near, points[rows]), at(far, points[rows])
    jump = np.abs(f[rows, columns] - f[rows, columns + 1])
    crossing = np.abs(f_near - f_far) <= 1e-6 * jump + 4 * _NOISE * scale  # Not a pole or a step.
    roots = np.where(np.abs(f_near) < np.abs(f_far), near, far)
    owners = np.concatenate([np.nonzero(zeros)[0], rows[crossing]])
    return points[owners], np.concatenate([x[zeros], roots[crossing]])


def _stands_alone(marked: NDArray[np.bool_]) -> NDArray[np.bool_]:
    padded = np.pad(marked, ((0, 0), (1, 1)))
    return ~(padded[:, :-2] | padded[:, 2:])


def _bisect(holds: Callable[[Floats], NDArray[np.bool_]], yes: Floats, no: Floats) -> tuple[Floats, Floats]:
    """Narrow each pair down to the two neighbours between which `holds` stops being true."""
    for _ in range(100):
        middle = yes + (no - yes) / 2
        if np.all((middle == yes) | (middle == no)):
            break
        held = holds(middle)
        yes, no = np.where(held, middle, yes), np.where(held, no, middle)
    return yes, no


def _lowest(height: Callable[[Floats], Floats], low: Floats, high: Floats) -> Floats:
    """The bottom of each dip, by ternary search."""
    if not len(low):
        return low
    for _ in range(90):
        first, second = low + (high - low) / 3, high - (high - low) / 3
        falling = height(first) > height(second)
        low, high = np.where(falling, first, low), np.where(falling, high, second)
    return (low + high) / 2


def take_step(formula: Formula, move: Move, values: Mapping[str, Floats], within: Span | None) -> Step:
    """Find the move's symbol at every point of a batch.

    With `within`, only a root in there will do. Without, the roots in the symbol's range come first; failing
    those the positive ones, and failing those any.
    """
    symbol = formula.symbols[move.symbol]
    inputs = {name: values[name] for name in move.needs}
    if move.shaped or (move.is_direct and within is None):
        found = evaluate(move.branches[0].expression, inputs, formula.ranks)
        if not np.isfinite(found).all():
            where = _place(np.flatnonzero(~np.isfinite(found))[0], found.shape)
            cause = f"{move.symbol} has no finite value{where}: {to_text(move.link)} is undefined here"
            remedy = "Look for a division by zero, a singular matrix or the root of a negative number"
            raise SheetError(cause, remedy)
    else:
        found = _only_root(move, symbol, inputs, [within] if within else _preferences(symbol))
    taken = (b.expression for b in move.branches if move.shaped or np.array_equal(_value(b, inputs), found))
    shown = {name: plain(value) for name, value in inputs.items()}
    return Step(move.symbol, move.equation, move.link, next(taken, None), shown, plain(found))


def retrace(move: Move, step: Step, values: Mapping[str, Floats]) -> Floats:
    """The same root as in `step`, at nearby inputs; NaN where it does not exist."""
    for branch in move.branches:
        if branch.expression == step.expression:
            return _value(branch, values)
    return follow(move.link, move.symbol, values, float(step.si))


def is_inside(values: Floats, within: Span) -> NDArray[np.bool_]:
    low, high = within
    if high == math.inf:
        return values > low
    below, above = (_RANGE_SLACK * (abs(end) or high - low) for end in within)
    return (low - below <= values) & (values <= high + above)


def show(symbol: Symbol, *values: float, between: str = ", ") -> str:
    """Values in SI, as a list that ends in the symbol's unit."""
    numbers = between.join(PLAIN.value(symbol.unit.from_si(float(value))) for value in values)
    return numbers + PLAIN.suffix(symbol.unit)


def _preferences(symbol: Symbol) -> list[Span]:
    return [symbol.range, POSITIVE, EVERYWHERE] if symbol.range else [POSITIVE, EVERYWHERE]


def _value(branch: Branch, values: Mapping[str, Floats]) -> Floats:
    found = evaluate(branch.expression, values)
    for condition in branch.conditions:
        found = np.where(evaluate(condition, values) >= 0, found, np.nan)
    return found


def _only_root(move: Move, symbol: Symbol, inputs: Mapping[str, Floats], intervals: list[Span]) -> Floats:
    shape = np.broadcast_shapes(*(value.shape for value in inputs.values()))
    flat = {name: np.broadcast_to(value, shape).ravel() for name, value in inputs.items()}
    found, waiting = np.empty(math.prod(shape)), np.arange(math.prod(shape))
    for within in intervals:
        points, roots = _roots(move, {name: v[waiting] for name, v in flat.items()}, len(waiting), within)
        counts = np.bincount(points, minlength=len(waiting))
        if (counts > 1).any():
            point = int(np.argmax(counts > 1))
            raise several_roots(symbol, roots[points == point], within, _place(waiting[point], shape))
        found[waiting[points]] = roots
        waiting = waiting[counts == 0]
        if not len(waiting):
            return found.reshape(shape)
    first = {name: value[waiting[:1]] for name, value in flat.items()}
    raise _no_root(move, symbol, first, intervals[-1], _place(waiting[0], shape))


def _roots(move: Move, values: Mapping[str, Floats], count: int, within: Span) -> tuple[Indices, Floats]:
    if not move.branches:
        return search(move.link, move.symbol, values, count, within)
    found = np.sort([np.broadcast_to(_value(branch, values), count) for branch in move.branches], axis=0)
    # Undoing a division can give a value at which the link itself is undefined.
    usable = np.isfinite(found) & ~np.isnan(residual(move.link, {**values, move.symbol: found})[0])
    usable[1:] &= found[1:] != found[:-1]  # Two branches that give the same value are one root.
    usable &= is_inside(found, within)
    return np.nonzero(usable)[1], found[usable]


def several_roots(symbol: Symbol, roots: Floats, within: Span, where: str = "") -> SheetError:
    cause = f"{symbol.name} has several roots{_scope(symbol, within)}{where}: {_listed_roots(symbol, roots)}"
    return SheetError(cause, "Choose one with --within LOW HIGH")


def _no_root(
    move: Move, symbol: Symbol, values: Mapping[str, Floats], within: Span, where: str
) -> SheetError:
    cause = f"{symbol.name} has no root{_scope(symbol, within)}{where}"
    _, elsewhere = _roots(move, values, 1, EVERYWHERE)
    if move.is_boundary and not len(elsewhere):
        remedy = f"It holds for every {symbol.name} or for none; give one to see which"
        return SheetError(f"{cause}: the sides of {to_text(move.link)} are never equal", remedy)
    if not len(elsewhere):
        remedy = "Check the inputs and their units"
        return SheetError(f"{cause}: no real value fits {to_text(move.link)}", remedy)
    nearest = elsewhere[np.argsort(np.abs(elsewhere - np.clip(elsewhere, *within)))]
    cause = f"{cause}; outside there: {_listed_roots(symbol, nearest[: _SHOWN_ROOTS + 1])}"
    remedy = "Check the inputs and their units, or look there with --within LOW HIGH"
    return SheetError(cause, remedy)


def _listed_roots(symbol: Symbol, roots: Floats) -> str:
    more = " and more" if len(roots) > _SHOWN_ROOTS else ""
    return show(symbol, *np.sort(roots)[:_SHOWN_ROOTS]) + more


def _scope(symbol: Symbol, within: Span) -> str:
    if within in (POSITIVE, EVERYWHERE):
        return " above zero" if within == POSITIVE else ""
    return f" from {show(symbol, *within, between=' to ')}"


def _place(index: int, shape: tuple[int, ...]) -> str:
    return f" at index {[int(each) for each in np.unravel_index(index, shape)]}" if shape else ""
