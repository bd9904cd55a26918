"""How far rounding may have moved the value of a tree. The calculator's rounding.js does the same in the browser.

Each number and each operation errs by a few units in the last place. Those errors are carried up the tree, so that
they show where terms cancel, or where a large power magnifies them.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from formulasheet.equations import tree
from formulasheet.equations.numerics import Ranked, entrywise
from formulasheet.equations.switches import STEPPED
from formulasheet.equations.values import evaluate_ranked
from formulasheet.quantities.arrays import Floats

#: The share by which one number may be off: enough for a typed decimal that was converted to SI, or for a function.
ROUNDING = 2 * float(np.finfo(np.float64).eps)


class Inexact(NamedTuple):
    """A value as `Ranked` has it, and how far each of its entries may be off."""

    value: Floats
    rank: int
    error: Floats


def with_rounding(node: tree.Node, values: Mapping[str, ArrayLike], ranks: Mapping[str, int]) -> Inexact:
    """The node's value, and how far rounding may have moved it.

    A sum over an index, an integral and a function with steps each count as one operation on exact numbers.
    """
    with np.errstate(all="ignore"):
        return _rounded(tree.ungrouped(node), values, ranks)


def _rounded(node: tree.Node, values: Mapping[str, ArrayLike], ranks: Mapping[str, int]) -> Inexact:
    operands = {f" {place}": with_rounding(part, values, ranks) for place, part in enumerate(_operands(node))}
    operation = tree.with_children(node, (*map(tree.Name, operands), *tree.children(node)[len(operands) :]))
    known = {**values, **{name: each.value for name, each in operands.items()}}
    ranks = {**ranks, **{name: each.rank for name, each in operands.items()}}
    value, rank = evaluate_ranked(operation, known, ranks)
    is_exact = isinstance(node, tree.Number) and float(node.value).is_integer()
    error = (0 if is_exact else ROUNDING) * np.abs(value)
    match node, tuple(operands.values()):
        case tree.Binary("+" | "-"), (left, right):
            lesser = entrywise(np.minimum, *(Ranked(np.abs(each.value), each.rank) for each in (left, right)))
            carried = entrywise(np.add, Ranked(left.error, left.rank), Ranked(right.error, right.rank))
            # A sum cannot lose more than its lesser term: 1 + x loses x at most.
            return Inexact(value, rank, carried.value + np.minimum(error, lesser.value))
        case tree.Binary("^"), (base, power) if not rank:
            # A large power is far from linear within one rounding, so it has a rule of its own.
            size = np.abs(base.value)
            share = np.abs(power.value) * base.error / size + np.abs(np.log(size)) * power.error
            return Inexact(
                value, rank, error + np.where(size > 0, np.abs(value) * share, base.error**power.value.real)
            )

    def effect(name: str, step: Floats) -> Floats:
        there = {**known, name: operands[name].value + step}
        return np.asarray(np.abs(evaluate_ranked(operation, there, ranks).value - value))

    for name, operand in operands.items():
        if operand.error.any():
            # A step below one rounding would not change the operand.
            step = np.maximum(operand.error, ROUNDING * np.abs(operand.value))
            outward = np.copysign(step, operand.value.real)
            moved = effect(name, outward)
            if np.isinf(moved).any():
                moved = np.where(np.isinf(moved), effect(name, -outward), moved)
            if not operand.rank and not rank:
                moved = np.where(operand.error < step, moved * operand.error / step, moved)
            error = error + np.fmax(moved, 0)  # A step beyond where it is defined counts as 0.
    return Inexact(value, rank, error)


def _operands(node: tree.Node) -> tuple[tree.Node, ...]:
    """The leading children, whose errors are carried into the node's own."""
    match node:
        case tree.Cases(values):
            return values
        case tree.Call(function) if function in STEPPED:
            return ()
        case tree.Binary() | tree.Call() | tree.Negative() | tree.Rescaled() | tree.Array():
            return tree.children(node)
    return ()
