"""The value of a tree, on NumPy arrays.

A value is a batch: any leading axes count points, and the last `rank` axes are a vector's or a matrix's.
Where a result is undefined it is NaN; nothing here warns or turns complex.
"""

from collections.abc import Callable, Mapping
from typing import Any, assert_never

import numpy as np
from numpy.typing import ArrayLike

from formulasheet.equations import numerics, tree
from formulasheet.equations.functions import ALL_FUNCTIONS
from formulasheet.equations.numerics import Ranked, entrywise
from formulasheet.equations.tree import Node
from formulasheet.errors import SheetError
from formulasheet.quantities.arrays import Floats

_ENTRYWISE: dict[str, Callable[..., Any]]
_ENTRYWISE = {"+": np.add, "-": np.subtract, "*": np.multiply, "/": np.divide, "^": numerics.power}


def evaluate(node: Node, values: Mapping[str, ArrayLike], ranks: Mapping[str, int] | None = None) -> Floats:
    """The value at `values`, which are in coherent SI. `ranks` gives 1 for a vector and 2 for a matrix."""
    value: Floats = evaluate_ranked(node, values, ranks or {}).value
    return value


def evaluate_ranked(
    node: Node,
    values: Mapping[str, ArrayLike],
    ranks: Mapping[str, int],
    of_derivative: Callable[[tree.Derivative], Ranked] | None = None,
) -> Ranked:
    """The value and its rank. `of_derivative` evaluates each `diff` and `partial`; without it, they raise."""

    def value_of(part: Node) -> Ranked:
        match part:
            case tree.Name():
                return Ranked(np.asarray(values[part.name], dtype=np.float64), ranks.get(part.name, 0))
            case tree.Binary():
                left, right = value_of(part.left), value_of(part.right)
                if part.operator == "@":
                    return numerics.matrix_product(left, right)
                return entrywise(_ENTRYWISE[part.operator], left, right)
            case tree.Number():
                return Ranked(np.float64(part.value), 0)
            case tree.Group():
                return value_of(part.inner)
            case tree.Call():
                function, operands = ALL_FUNCTIONS[part.function], map(value_of, part.arguments)
                if function.shape == "entrywise":
                    return entrywise(function.value, *operands)
                return Ranked(*function.value(*operands))
            case tree.Negative():
                return entrywise(np.negative, value_of(part.operand))
            case tree.Pi():
                return Ranked(np.float64(np.pi), 0)
            case tree.Entry():
                return Ranked(value_of(part.array).value[(..., *part.index)], 0)
            case tree.Array():
                return numerics.stacked(*map(value_of, part.entries))
            case tree.Derivative():
                if of_derivative is None:
                    remedy = "Use a formula without one"
                    raise SheetError("a derivative has no value at a single point", remedy)
                return of_derivative(part)
            case tree.BoundName():
                raise tree.unsupported("the evaluator", part)
        assert_never(part)

    with np.errstate(all="ignore"):
        result = value_of(node)
    return Ranked(np.asarray(result.value, dtype=np.float64), result.rank)


def constant_value(node: Node) -> float | None:
    """The value of a scalar that holds no symbol, or None."""
    if isinstance(node, tree.Number):
        return node.value
    if tree.names(node):
        return None
    try:
        value = evaluate(node, {})
    except (ValueError, IndexError):  # Shapes that do not fit; the shape check words the message.
        return None
    return None if value.ndim else float(value)
