"""What a check function returns, made into plain points or refused with the cause."""

from __future__ import annotations

import sys
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from formulasheet import limits
from formulasheet.equations.tree import Array, Node
from formulasheet.errors import SheetError
from formulasheet.points import Point
from formulasheet.quantities.arrays import Floats
from formulasheet.uncertainty.distributions import Estimate


def read_returned(returned: Any, passed: Mapping[str, Floats], label: str) -> Iterator[Point]:
    several = isinstance(returned, list | tuple | Iterator)
    for number, item in enumerate(returned if several else [returned], 1):
        if not isinstance(item, Mapping) or not all(isinstance(name, str) for name in item):
            raise SheetError(
                f"the check returned {type(item).__name__}, not symbols by name",
                'Return a dict such as {"T": period}, or a list of such dicts',
            )
        if number > limits.ROWS:
            raise SheetError(
                f"the check returned more than {limits.ROWS:,} points", "Return arrays, as a batch"
            )
        yield _point(item, passed, f"{label}, item {number}" if several else label)


def _point(item: Mapping[str, Any], passed: Mapping[str, Floats], label: str) -> Point:
    values, u, expressions = {}, {}, {}
    for name, value in item.items():
        if name == "holds":
            continue
        if isinstance(value, Estimate):
            values[name], u[name] = np.broadcast_arrays(_numbers(name, value.value), _numbers(name, value.u))
        elif _is_symbolic(value):
            expressions[name] = _tree(value)
        else:
            values[name] = _numbers(name, value)
    return Point(label, passed, values, u, expressions, _holds(item["holds"]) if "holds" in item else None)


def _numbers(name: str, value: Any) -> Floats:
    if hasattr(value, "units") or hasattr(value, "unit"):
        raise SheetError(f"the check returned {name} with a unit", "Return plain numbers in coherent SI")
    try:
        array = np.asarray(value)
        if array.size and (array.dtype.kind in "fiu" or (array.dtype.kind == "O" and value is not None)):
            return np.array(array, dtype=np.float64)
    except (TypeError, ValueError, OverflowError):
        pass
    raise SheetError(
        f"the check returned {repr(value)[:60]} for {name}",
        "Return a real number, an array of them, or an Estimate",
    )


def _holds(value: Any) -> Floats:
    array = np.asarray(value)
    if array.size and array.dtype.kind in "bfiu":
        is_rate = array.ndim == 0 and 0 <= array <= 1
        if is_rate or np.isin(array, (0, 1)).all():
            return array.astype(np.float64)
    raise SheetError(
        f"the check returned {repr(value)[:60]} for holds",
        "Return True, False, an array of them, or a rate from 0 to 1",
    )


def _is_symbolic(value: Any) -> bool:
    if isinstance(value, list | tuple):
        return "sympy" in sys.modules and any(map(_is_symbolic, value))
    return bool(getattr(value, "free_symbols", None))


def _tree(value: Any) -> Node:
    import sympy

    from formulasheet.equations.printers.symbolic import from_sympy

    if isinstance(value, sympy.MatrixBase):
        value = list(value) if value.cols == 1 else value.tolist()
    if isinstance(value, list | tuple):
        return Array(tuple(map(_tree, value)))
    return from_sympy(sympy.S.Zero + value)
