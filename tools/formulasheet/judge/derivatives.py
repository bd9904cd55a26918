"""Applying the derivatives that an equation displays to the expressions that a check gave."""

from __future__ import annotations

import re
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

import numpy as np

from formulasheet.equations.printers.text import to_text
from formulasheet.equations.tree import Array, Derivative, Node, names, walk
from formulasheet.equations.values import Ranked, evaluate_ranked


class Missing(Exception):
    """The evidence lacks this name, so it has nothing to say of a side that needs it."""


def whole_name(name: str) -> str:
    """'q' for the component 'q[0]'."""
    return name.partition("[")[0]


def evaluate_expression(expression: Node, values: Mapping[str, Any], ranks: Mapping[str, int]) -> Ranked:
    """Evaluate a tree whose names are scalars or components, such as 'q[0]' and 'M[0, 1]'."""
    scalars = {}
    for name in names(expression):
        index = [int(number) for number in re.findall(r"\d+", name.partition("[")[2])]
        if whole_name(name) not in values or len(index) != ranks.get(whole_name(name), 0):
            raise Missing(name)
        try:
            entry: Any = (..., *index)
            scalars[name] = np.asarray(values[whole_name(name)])[entry]
        except IndexError:
            raise Missing(name) from None
    return evaluate_ranked(expression, scalars, {})


@lru_cache(maxsize=1024)
def differentiate(
    node: Derivative,
    shapes: tuple[tuple[str, tuple[int, ...]], ...],
    expressions: tuple[tuple[str, Node], ...],
    rates: tuple[tuple[str, str], ...],
) -> Node:
    """The derivative as a tree of scalars and components. `shapes` lists what the evidence holds."""
    import sympy

    from formulasheet.equations.printers.symbolic import entries_of, from_sympy, to_sympy

    sizes, given = dict(shapes), dict(expressions)
    for name in names(node.operand):
        if name not in sizes and name not in _variables(node):
            raise Missing(name)
    for _ in rates:  # A rate that the evidence lacks must still turn up in the result, to be missed there.
        sizes |= {rate: sizes[name] for name, rate in rates if name in sizes and rate not in sizes}
    sizes |= {name: () for name in names(node) if name not in sizes}
    symbols = {name: _unknown(name, shape) for name, shape in sizes.items()}
    components = {str(entry): entry for value in symbols.values() for entry in entries_of(value)}
    for name, expression in given.items():
        symbols[name] = to_sympy(
            expression, {n: components.get(n, sympy.Symbol(n)) for n in names(expression)}
        )
    result = to_sympy(node, symbols, dict(rates))
    if not any(entries_of(result)) and given.keys().isdisjoint(names(node)):
        raise Missing(to_text(node))  # Plain numbers say nothing of how a symbol changes.
    if not isinstance(result, sympy.MatrixBase):
        return from_sympy(result)
    rows = [Array(tuple(map(from_sympy, row))) for row in result.tolist()]
    is_vector = result.cols == 1 and not (
        sizes[node.variable] and _is_array(node.operand, symbols, dict(rates))
    )
    return Array(tuple(row.entries[0] for row in rows) if is_vector else tuple(rows))


def _is_array(node: Node, symbols: Mapping[str, Any], rates: Mapping[str, str]) -> bool:
    from formulasheet.equations.printers.symbolic import to_sympy

    return bool(to_sympy(node, symbols, rates).is_Matrix)


def _variables(node: Node) -> set[str]:
    return {part.variable for part in walk(node) if isinstance(part, Derivative)}


def _unknown(name: str, shape: tuple[int, ...]) -> Any:
    import sympy

    if not shape:
        return sympy.Symbol(name, real=True)
    entries = [sympy.Symbol(f"{name}{list(index)}", real=True) for index in np.ndindex(shape)]
    return sympy.Matrix(shape[0], shape[1] if len(shape) > 1 else 1, entries)
