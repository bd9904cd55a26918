"""The value of a tree, on NumPy arrays.

A value is a batch: any leading axes count points, and the last `rank` axes are a vector's or a matrix's.
Where a result is undefined it is NaN; nothing here warns or turns complex.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from formulasheet.equations.functions import FUNCTIONS
from formulasheet.equations.tree import (
    Array,
    Binary,
    Call,
    Derivative,
    Group,
    Name,
    Negative,
    Node,
    Number,
    Pi,
    names,
)
from formulasheet.errors import SheetError
from formulasheet.quantities.arrays import Floats

Ranked: TypeAlias = tuple[Any, int]
Differentiate: TypeAlias = Callable[[Derivative], Ranked]


def _power(base: Any, exponent: Any) -> Any:
    """IEEE arithmetic makes 1 of 1^∞, 1^NaN and NaN^0, and so would hide a division by zero."""
    result = np.power(base, exponent)
    if np.ndim(exponent) == 0 and 0 < abs(exponent) < np.inf:
        return result
    return np.where(np.isnan(base) | (~np.isfinite(exponent) & (result == 1)), np.nan, result)


_ENTRYWISE: dict[str, Callable[..., Any]] = {
    "+": np.add,
    "-": np.subtract,
    "*": np.multiply,
    "/": np.divide,
    "^": _power,
}


def evaluate(node: Node, values: Mapping[str, ArrayLike], ranks: Mapping[str, int] | None = None) -> Floats:
    """The value at `values`, which are in coherent SI. `ranks` gives 1 for a vector and 2 for a matrix."""
    return evaluate_ranked(node, values, ranks or {})[0]


def evaluate_ranked(
    node: Node,
    values: Mapping[str, ArrayLike],
    ranks: Mapping[str, int],
    differentiate: Differentiate | None = None,
) -> tuple[Floats, int]:
    """The value and its rank. Derivatives are left to `differentiate`."""

    def value_of(part: Node) -> Ranked:
        match part:
            case Name(name):
                return np.asarray(values[name], dtype=np.float64), ranks.get(name, 0)
            case Binary(operator, left, right):
                if operator == "@":
                    return _matrix_product(value_of(left), value_of(right))
                return _entrywise(_ENTRYWISE[operator], value_of(left), value_of(right))
            case Number(value):
                return np.float64(value), 0
            case Group(inner):
                return value_of(inner)
            case Call(function, arguments):
                numeric = FUNCTIONS[function].numeric
                operands = map(value_of, arguments)
                return _entrywise(numeric, *operands) if numeric else _linear_algebra(function, *operands)
            case Negative(operand):
                return _entrywise(np.negative, value_of(operand))
            case Pi():
                return np.float64(np.pi), 0
            case Array(entries):
                parts, inner_ranks = zip(*map(value_of, entries), strict=True)
                return np.stack(np.broadcast_arrays(*parts), axis=-1 - inner_ranks[0]), inner_ranks[0] + 1
            case Derivative():
                if differentiate is None:
                    raise SheetError(
                        "a derivative has no value at a single point", "Use a formula without one"
                    )
                return differentiate(part)

    with np.errstate(all="ignore"):
        result, rank = value_of(node)
    return np.asarray(result, dtype=np.float64), rank


def constant_value(node: Node) -> float | None:
    """The value of a scalar that holds no symbol, or None."""
    if isinstance(node, Number):
        return node.value
    if names(node):
        return None
    try:
        value = evaluate(node, {})
    except (ValueError, IndexError):  # Shapes that do not fit; the shape check words the message.
        return None
    return None if value.ndim else float(value)


def _entrywise(function: Callable[..., Any], *operands: Ranked) -> Ranked:
    rank = max(own for _, own in operands)
    if rank == 0:
        return function(*(value for value, _ in operands)), 0
    return function(*(np.asarray(value)[(..., *(None,) * (rank - own))] for value, own in operands)), rank


def _matrix_product(left: Ranked, right: Ranked) -> Ranked:
    """A vector is a row on the left and a column on the right."""
    product = np.matmul(left[0][..., None, :] if left[1] == 1 else left[0], _as_columns(right))
    dropped = (-2,) * (left[1] == 1) + (-1,) * (right[1] == 1)
    return np.squeeze(product, axis=dropped), 2 - len(dropped)


def _as_columns(operand: Ranked) -> Any:
    return operand[0][..., None] if operand[1] == 1 else operand[0]


def _linear_algebra(function: str, first: Ranked, second: Ranked = (None, 0)) -> Ranked:
    value, rank = first
    match function:
        case "transpose":
            return (np.swapaxes(value, -1, -2) if rank == 2 else value), rank
        case "trace":
            return np.trace(value, axis1=-2, axis2=-1), 0
        case "norm":
            return np.sqrt(np.sum(value**2, axis=tuple(range(-rank, 0)))), 0
        case "det":
            return np.linalg.det(value), 0
        case "cross":
            return np.cross(value, second[0]), 1
        case "inv":
            return _solve(value, np.eye(value.shape[-1])), 2
    solution = _solve(value, _as_columns(second))
    return (solution[..., 0] if second[1] == 1 else solution), second[1]


def _solve(matrix: Any, columns: Any) -> Any:
    """Solve each system of a batch; a singular one gives NaN and leaves the others alone."""
    regular = np.isfinite(np.linalg.slogdet(matrix).logabsdet)[..., None, None]
    solution = np.linalg.solve(np.where(regular, matrix, np.eye(matrix.shape[-1])), columns)
    return np.where(regular, solution, np.nan)
