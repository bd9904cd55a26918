"""The roots of a link in one of its symbols, found numerically for a whole batch of inputs.

The interval is scanned on a grid, which both sides of each jump join. scanning.py finds the roots among its points.
The calculator's roots.js does the same in the browser.
"""

import math
from collections.abc import Callable, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from formulasheet.equations import tree
from formulasheet.equations.functions import ALL_FUNCTIONS
from formulasheet.equations.numerics import entry_axes
from formulasheet.equations.rounding import with_rounding
from formulasheet.equations.scanning import Gap, bisect, scan
from formulasheet.equations.tree import Link
from formulasheet.equations.values import evaluate, evaluate_ranked, is_approximated
from formulasheet.quantities.arrays import Floats, Indices, Span

Ranks = Mapping[str, int] | None

POSITIVE: Span = (0.0, math.inf)
EVERYWHERE: Span = (-math.inf, math.inf)

_STEPS = 2048
_DECADES = 40  # An unbounded interval is scanned from 1e-40 to 1e40.
_NOISE = 4 * float(np.finfo(np.float64).eps)
_QUADRATURE_NOISE = 1e-11
_CELLS = 2**20  # The most values (grid points times batch points) evaluated at once, to bound memory.


def residual(link: Link, values: Mapping[str, Floats], ranks: Ranks = None) -> tuple[Floats, Floats]:
    """Left minus right, and the summed size of their terms, which says how much of that is rounding."""
    difference, size = np.zeros(()), np.zeros(())
    with np.errstate(all="ignore"):
        for sign, term in tree.terms(link.difference):
            value = evaluate(term, values, ranks)
            difference, size = difference + sign * value, size + np.abs(value)
    return np.where(np.isfinite(size), difference, np.nan), size


def search(
    link: Link,
    symbol: str,
    values: Mapping[str, Floats],
    count: int,
    within: Span,
    ranks: Ranks = None,
    marks: Sequence[tree.Node] = (),
) -> tuple[Indices, Floats]:
    """All roots, and for each the point that it belongs to. Each value is an array of `count` points.

    The `marks` change their values where the link jumps. A root there may be listed for both of its sides.
    """

    def there(x: Floats, points: Indices) -> dict[str, Floats]:
        return {**{name: value[points] for name, value in values.items()}, symbol: x}

    def gap(x: Floats, points: Indices) -> Floats:
        return residual(link, there(x, points), ranks)[0]

    def rounded_gap(x: Floats, points: Indices) -> tuple[Floats, Floats]:
        value, _, error = with_rounding(link.difference, there(x, points), ranks or {})
        return np.where(np.isfinite(value), value, np.nan), np.array(error)

    def marks_at(x: Floats, points: Indices) -> Floats:
        each = (evaluate_ranked(mark, there(x, points), ranks or {}) for mark in marks)
        return np.array(
            [np.broadcast_to(value.real.sum(axis=entry_axes(rank)), x.shape) for value, rank in each]
        )

    def scanned(points: Indices) -> tuple[Indices, Floats]:
        x = np.tile(grid, (len(points), 1))
        jumps = _jumps(marks_at, x, points) if marks else x[:, :0]
        x = np.sort(np.hstack([x, jumps])) if marks else x
        return scan(curve, x, jumps, points)

    curve = Gap(gap, rounded_gap, can_be_flat(link), has_ends=math.isfinite(within[1] - within[0]))
    grid = grid_over(*within)
    rows = max(_CELLS // len(grid), 1)
    with np.errstate(all="ignore"):
        chunks = (np.arange(start, min(start + rows, count)) for start in range(0, count or 1, rows))
        found = list(map(scanned, chunks))
    owners, roots = (np.concatenate(each) for each in zip(*found, strict=True))
    if marks and grid[0] <= 0 <= grid[-1]:  # The sides of a jump at 0 stand for it.
        step = np.diff(grid)[max(int(np.searchsorted(grid, 0)) - 1, 0)]
        roots = np.where(np.abs(roots) < _NOISE * step, 0.0, roots)
    return owners, roots


def can_be_flat(link: Link) -> bool:
    """Whether a whole stretch of values could be roots, as in max(x, 0) = 0."""
    has_cases = any(isinstance(node, tree.Cases) for node in tree.walk(link))
    return has_cases or any(ALL_FUNCTIONS[name].has_plateaus for name in tree.functions_in(link))


def follow(link: Link, symbol: str, values: Mapping[str, Floats], root: float, ranks: Ranks = None) -> Floats:
    """Where a known root moves to at nearby inputs, by the secant method; NaN where it is lost."""
    before, after = np.asarray(root), np.asarray(root + 1e-6 * (abs(root) or 1e-3))
    noise, least_size = _QUADRATURE_NOISE if is_approximated(link) else _NOISE, None
    with np.errstate(all="ignore"):
        earlier, _ = residual(link, {**values, symbol: before}, ranks)
        for _ in range(50):
            later, size = residual(link, {**values, symbol: after}, ranks)
            if least_size is None:  # In sum(...) = 0 the terms vanish at the root, but their slope does not.
                least_size = 1e6 * np.abs(later - earlier)
            size = np.fmax(size, least_size)
            moving = (np.abs(later) > noise * size) & (later != earlier)
            if not moving.any():
                break
            step = np.where(moving, later * (after - before) / (later - earlier), 0)
            before, earlier, after = after, later, after - step
    return np.where(np.abs(later) <= 1e-9 * size, after, np.nan)


def grid_over(low: float, high: float) -> Floats:
    """The values that a search tries. An interval without ends is POSITIVE or EVERYWHERE."""
    if math.isfinite(high - low):
        even = np.linspace(low, high, _STEPS + 1)
        if not 0 < 100 * low < high:
            return even
        return np.geomspace(low, high, 2 * _STEPS + 1)
    # Finest near 1, where most answers are.
    sizes = 10.0 ** (_DECADES * np.sinh(np.linspace(-3, 3, 2 * _STEPS + 1)) / math.sinh(3))
    return sizes if low == 0 else np.concatenate([-sizes[::-1], sizes])


def _jumps(marks_at: Callable[[Floats, Indices], Floats], x: Floats, points: Indices) -> Floats:
    """More points for each step of the grid in which any row jumps: the two sides of its jump, if it has one."""
    marks = marks_at(x, points[:, None])
    changes = _differ(marks[..., 1:], marks[..., :-1])
    steps = np.flatnonzero(changes.any(axis=0))
    low, high = x[:, steps], x[:, steps + 1]
    near, far = low + (high - low) / 3, high - (high - low) / 3
    jumping = rows, columns = np.nonzero(changes[:, steps])
    before = marks[:, rows, steps[columns]]
    near[jumping], far[jumping] = bisect(
        lambda t: ~_differ(marks_at(t, points[rows]), before), low[jumping], high[jumping]
    )
    is_zero = np.abs(near) < _NOISE * (high - low)  # Bisection only comes near a jump at 0.
    return np.hstack([near, far, np.where(is_zero, 0.0, near)[:, is_zero.any(axis=0)]])


def _differ(marks: Floats, others: Floats) -> NDArray[np.bool_]:
    return np.asarray((np.abs(marks - others) > 0).any(axis=0))
