"""Judging a point again in higher precision, so that the judge's own rounding fails no formula."""

from collections.abc import Callable, Mapping

import numpy as np

from formulasheet.deadline import keep_time
from formulasheet.equations.tree import Node, names
from formulasheet.errors import SheetError
from formulasheet.judge.batches import Batch
from formulasheet.judge.comparison import Comparison
from formulasheet.quantities.arrays import Floats

_MOST_ENTRIES = 400  # A point with a larger matrix is not judged again: it would take minutes.


def judged_again(
    batch: Batch,
    sides: Mapping[int, Node],
    values: Mapping[int, Floats],
    failed: Comparison,
    compare: Callable[[Mapping[int, Floats]], Comparison],
) -> tuple[Comparison, Floats]:
    """The comparison with its failing points in higher precision, and how far off the sides were at each point.

    The worst points come first, and one that still fails ends the work.
    """
    better = {place: np.array(value) for place, value in values.items()}
    comparison, count = failed, 1
    waiting = np.argsort(-failed.usage(), kind="stable")[: np.count_nonzero(failed.failing)]
    while len(waiting):
        chosen, waiting, count = waiting[:count], waiting[count:], 4 * count
        for index in chosen:
            for place, side in sides.items():
                found = in_higher_precision(batch, side, int(index))
                if (
                    found is not None
                    and np.isfinite(found).all()
                    and np.can_cast(found.dtype, better[place].dtype)
                ):
                    better[place][index] = found
        comparison = compare(better)
        if comparison.failing[chosen].any():
            break
    with np.errstate(all="ignore"):
        changes = [
            np.abs(better[place] - values[place]).reshape(batch.size, -1).max(axis=1) for place in sides
        ]
    return comparison, np.nan_to_num(np.sum(changes, axis=0), nan=np.inf, posinf=np.inf)


def in_higher_precision(batch: Batch, side: Node, index: int) -> Floats | None:
    """The side at one point, free of the judge's own rounding; None where that cannot be had."""
    from formulasheet.equations.precise import precise_value

    keep_time()
    needs = batch.needs(side)
    trees = {
        name: batch.without_derivatives(d.side) for name, d in batch.definitions.items() if name in needs
    }
    needs.update(name for definition in trees.values() for name in names(definition))
    point = {name: batch.values[name][index] for name in batch.values.keys() & needs - trees.keys()}
    if any(value.size > _MOST_ENTRIES or not np.isfinite(value).all() for value in point.values()):
        return None
    try:
        return precise_value(batch.without_derivatives(side), point, trees)
    except SheetError:  # It holds a function that has no form in higher precision.
        return None
