"""Conditions: the `when` of an equation and the `assumes` of a record. All their relations must hold."""

from collections.abc import Collection, Iterator, Mapping
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from formulasheet.equations import tree
from formulasheet.equations.printers.text import to_text
from formulasheet.equations.tree import Equation, Link
from formulasheet.equations.values import SLACK, evaluate_ranked, link_holds
from formulasheet.quantities.arrays import Floats, Indices, Span, Value

#: Chains that must all hold. With none, it is always true.
Condition: TypeAlias = tuple[Equation, ...]

_NEWTON_STEPS = 40
_LAST_STEP = 1e-11  # The slopes are good to 1e-7, so a step this small leaves only rounding.
_MOST_ENTRIES = 100  # With more to move, `made_equal` would take too long.


def links_of(condition: Condition) -> Iterator[Link]:
    return (link for chain in condition for link in chain.links())


def names_in(condition: Condition) -> tuple[str, ...]:
    """The symbols that appear, each once."""
    return tuple(dict.fromkeys(name for chain in condition for name in tree.names(chain)))


def condition_text(condition: Condition) -> str:
    return " and ".join(map(to_text, condition))


def satisfied(
    condition: Condition, values: Mapping[str, Any], ranks: Mapping[str, int], slack: float = SLACK
) -> NDArray[np.bool_]:
    """Whether it holds, at each point of a batch. Where a side is undefined, it does not."""
    holds = np.asarray(True)
    for link in links_of(condition):
        holds = holds & link_holds(link, values, ranks, slack)
    return np.asarray(holds)


def bounds_on(name: str, condition: Condition, constants: Mapping[str, Value]) -> Span:
    """The interval to which relations such as `4000 < Re` confine a symbol. Its ends may be infinite."""
    low, high = -np.inf, np.inf
    constants = {name: value for name, value in constants.items() if isinstance(value, int | float)}
    for link in links_of(condition):
        for own, other, is_left in ((link.left, link.right, True), (link.right, link.left, False)):
            if (
                link.relation == "!="
                or tree.ungrouped(own) != tree.Name(name)
                or not constants.keys() >= set(tree.names(other))
            ):
                continue
            value, rank = evaluate_ranked(other, constants, {})
            is_below = (link.relation in ("<", "<=")) == is_left
            if not rank and (is_below or not link.is_bound):
                high = min(high, float(value))
            if not rank and (not is_below or not link.is_bound):
                low = max(low, float(value))
    return low, high


def made_equal(
    condition: Condition, values: Mapping[str, Floats], ranks: Mapping[str, int], movable: Collection[str]
) -> dict[str, Floats]:
    """The points, moved as little as will make the condition's equalities true: norm(k) = 1 rescales k.

    Each value has one leading axis. A point for which Newton's method fails stays wrong; `satisfied` tells.
    """
    gaps = [link.difference for link in links_of(condition) if not link.is_bound]
    moved = [name for name in movable if any(name in tree.names(gap) for gap in gaps)]
    if not moved or sum(values[name][0].size for name in moved) > _MOST_ENTRIES:
        return dict(values)
    count = len(values[moved[0]])
    rows = [values[name].reshape(count, -1) for name in moved]
    ends = np.cumsum([row.shape[1] for row in rows])[:-1]

    def unpacked(flat: Floats, points: Indices) -> dict[str, Floats]:
        parts = zip(moved, np.split(flat, ends, axis=1), strict=True)
        others = {name: value[points] for name, value in values.items()}
        return others | {name: part.reshape(others[name].shape) for name, part in parts}

    def residuals(flat: Floats, points: Indices) -> Floats:
        found = (evaluate_ranked(gap, unpacked(flat, points), ranks) for gap in gaps)
        at_each = (np.broadcast_to(v, (len(points), *v.shape[v.ndim - rank :])) for v, rank in found)
        joined: Floats = np.hstack([each.reshape(len(points), -1) for each in at_each])
        return np.nan_to_num(joined, posinf=0, neginf=0)

    flat, moving = np.hstack(rows), np.arange(count)
    sizes = np.hstack([np.broadcast_to(np.abs(row).max(axis=1, keepdims=True), row.shape) for row in rows])
    sizes = np.where(sizes > 0, sizes, 1)
    with np.errstate(all="ignore"):
        for _ in range(_NEWTON_STEPS):
            now = residuals(flat[moving], moving)
            nudged = (flat[moving] + 1e-7 * sizes[moving] * axis for axis in np.eye(flat.shape[1]))
            slopes = np.stack([(residuals(each, moving) - now) / 1e-7 for each in nudged], axis=-1)
            inverse = np.linalg.pinv(np.nan_to_num(slopes, posinf=0, neginf=0), rcond=1e-6)
            step = (inverse @ now[..., None])[..., 0]
            flat[moving] -= step * sizes[moving]
            moving = moving[np.abs(step).max(axis=1) > _LAST_STEP]
            if not len(moving):
                break
    return unpacked(flat, np.arange(count))
