"""The least allowance of a comparison, whatever the tolerance: for rounding, and for approximated integrals."""

from collections.abc import Collection

import numpy as np

from formulasheet.equations.tree import Name, Node
from formulasheet.judge.batches import Batch
from formulasheet.quantities.arrays import Floats

#: A few roundings, as a share of a value.
ROUNDINGS = 4 * float(np.finfo(np.float64).eps)
_STEP = 1e-6


def rounding_allowance(batch: Batch, side: Node, value: Floats, needs: Collection[str]) -> Floats:
    """How far a side moves at each point if it, and each number of the evidence, is rounded a few times.

    That is far more than a few roundings of the side where the side is a small difference of large numbers.
    """
    total = _largest(value)
    if not isinstance(side, Name) or side.name in batch.definitions:
        for name in sorted(batch.values.keys() & needs - batch.definitions.keys()):
            own = batch.values[name]
            # Entries move every which way.
            signs = np.cos(np.arange(own[0].size) ** 2).reshape(own.shape[1:])
            with np.errstate(all="ignore"):
                steps = (batch.with_values({name: own * (1 + step * signs)}) for step in (_STEP, -_STEP))
                up, down = (_largest(moved.evaluate(side) - value) for moved in steps)
            # The lesser, as one step may cross a jump or a pole.
            total = total + np.minimum(up, down) / _STEP
    return ROUNDINGS * total


def method_allowance(batch: Batch, side: Node, value: Floats) -> Floats | float:
    """The numerical error of the side's own integrals and endless sums, at each point."""
    error = batch.method_error(side)
    return _largest(np.broadcast_to(error, value.shape)) if np.any(error) else 0.0


def _largest(values: Floats) -> Floats:
    """The size of the largest entry at each point; 0 where that is undefined."""
    sizes = np.abs(values.reshape(len(values), -1)).max(axis=1)
    return np.where(np.isfinite(sizes), sizes, 0)
