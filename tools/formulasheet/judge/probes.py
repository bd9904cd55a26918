"""Fixed points within a formula's ranges, at which two sides are told apart or found to be the same."""

from __future__ import annotations

import zlib
from collections.abc import Collection, Mapping
from functools import lru_cache

import numpy as np

from formulasheet.equations.meaning import Shape, shape_of
from formulasheet.equations.printers.text import to_text
from formulasheet.equations.tree import Derivative, Node, names
from formulasheet.equations.values import Ranked, evaluate_ranked
from formulasheet.judge.batches import Batch
from formulasheet.judge.derivatives import Missing, evaluate_expression
from formulasheet.quantities.arrays import Floats, spread_over
from formulasheet.records.formula import Formula, Symbol

COUNT = 96
#: The first probes are plausible values, fit to suggest to an author. The rest go far wider where no range
#: forbids it, because a term that is negligible near the example is still part of the formula.
PLAUSIBLE = 48
_AT_ENDS = slice(PLAUSIBLE, PLAUSIBLE + 24)
_NAMED_SIZE = 3


class Probes:
    """`functions` names the symbols that evidence gives as expressions; their derivatives may be anything."""

    def __init__(self, formula: Formula, functions: Collection[str] = ()) -> None:
        self.functions = set(functions)
        values = {name: _values(symbol, formula.is_definition) for name, symbol in formula.symbols.items()}
        self.batch = Batch(formula, COUNT, values, frozenset())

    def evaluate(self, node: Node, changed: Mapping[str, Floats] | None = None) -> Floats:
        """The node's entries in a row for each probe."""
        value, rank = evaluate_ranked(
            node, {**self.batch.values, **(changed or {})}, self.batch.formula.ranks, self._derivative
        )
        return value.reshape(COUNT, -1) if value.ndim > rank else np.tile(value.reshape(-1), (COUNT, 1))

    def _derivative(self, node: Derivative) -> Ranked:
        formula = self.batch.formula
        if self.functions.isdisjoint(names(node)):
            try:
                return evaluate_expression(self.batch.derivative(node), self.batch.values, formula.ranks)
            except Missing:
                pass
        shape = _sizes(shape_of(node, formula.shapes))
        return _fractions(to_text(node), shape)[0] - 0.5, len(shape)


def _sizes(shape: Shape) -> tuple[int, ...]:
    return tuple(_NAMED_SIZE if isinstance(size, str) else size for size in shape)


@lru_cache(maxsize=1024)
def _fractions(name: str, shape: tuple[int, ...]) -> Floats:
    return np.random.default_rng(zlib.crc32(name.encode())).random((2, COUNT, *shape))


def _values(symbol: Symbol, is_definition: bool) -> Floats:
    if symbol.value is not None and not is_definition:
        return np.full(COUNT, symbol.value)
    along, sign = _fractions(symbol.name, _sizes(symbol.shape))
    if symbol.range is not None:
        along = along.copy()
        along[_AT_ENDS] = along[
            _AT_ENDS
        ].round()  # A sliver of the range, such as a little below 0, counts too.
        values = spread_over(symbol.range, along)
        return values.round() if symbol.integer else values
    typical = float(np.abs(symbol.example).max() or 1) if symbol.example is not None else 1.0
    is_negative = symbol.example is not None and bool(np.all(np.asarray(symbol.example) < 0))
    values = (-typical if is_negative else typical) * 4 ** (2 * along - 1)
    wide = slice(PLAUSIBLE, PLAUSIBLE + 24)
    values[wide] = typical * 1e9 ** (2 * along[wide] - 1)
    values[wide.stop :] = 4 ** (2 * along[wide.stop :] - 1)
    values[wide.stop - 8 :] *= np.sign(sign[wide.stop - 8 :] - 0.4)
    return np.asarray(np.ceil(values) if symbol.integer else values)
