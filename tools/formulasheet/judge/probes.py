"""Fixed points within a formula's ranges, at which two sides are told apart or found to be the same."""

import zlib
from collections.abc import Collection, Mapping
from contextlib import suppress
from functools import lru_cache

import numpy as np

from formulasheet.equations.meaning import Shape, shape_of
from formulasheet.equations.numerics import Ranked
from formulasheet.equations.printers.text import to_text
from formulasheet.equations.tree import Derivative, Node, names
from formulasheet.equations.values import evaluate_ranked
from formulasheet.judge.batches import Batch, Missing
from formulasheet.quantities.arrays import Floats, spread_over
from formulasheet.records.formula import Formula
from formulasheet.records.symbols import Symbol

COUNT = 96
#: The first probes are plausible values, fit to suggest to an author. The rest go far wider where no range
#: forbids it, because a term that is negligible near the example is still part of the formula.
PLAUSIBLE = 48
#: The later probes: some are huge or tiny, the others are near 1 in SI, and the last 32 may be negative.
_EXTREME, _NEAR_ONE, _EITHER_SIGN = slice(PLAUSIBLE, 72), slice(72, COUNT), slice(64, COUNT)
_NAMED_SIZE = 3  # What a size such as n is taken to be.


class Probes:
    """A batch of fixed points for one formula.

    `functions` names the symbols that evidence gives as expressions, whose derivatives may be anything.
    """

    def __init__(self, formula: Formula, functions: Collection[str] = ()) -> None:
        self.functions = set(functions)
        values = {name: _values(symbol, formula.is_definition) for name, symbol in formula.symbols.items()}
        self.batch = Batch(formula, COUNT, values, frozenset())

    def evaluate(self, node: Node, changed: Mapping[str, Floats] | None = None) -> Floats:
        """The node's value, flattened to one row for each probe. `changed` overrides some symbols' values."""
        values = {**self.batch.values, **(changed or {})}
        value, rank = evaluate_ranked(node, values, self.batch.formula.ranks, self._derivative)
        return value.reshape(COUNT, -1) if value.ndim > rank else np.tile(value.reshape(-1), (COUNT, 1))

    def _derivative(self, node: Derivative) -> Ranked:
        """The derivative by the chain rule if that settles it; otherwise random values, seeded by its text."""
        if self.functions.isdisjoint(names(node)):
            with suppress(Missing):
                return self.batch.ranked(node, self.batch.values)
        shape = _sizes(shape_of(node, self.batch.formula.shapes))
        return Ranked(_fractions(to_text(node), shape)[0] - 0.5, len(shape))


def _sizes(shape: Shape) -> tuple[int, ...]:
    return tuple(_NAMED_SIZE if isinstance(size, str) else size for size in shape)


@lru_cache(maxsize=1024)
def _fractions(name: str, shape: tuple[int, ...]) -> Floats:
    """Random numbers from 0 to 1, seeded by the name: one array for the probes' sizes, and one for their signs."""
    return np.random.default_rng(zlib.crc32(name.encode())).random((2, COUNT, *shape))


def _values(symbol: Symbol, is_definition: bool) -> Floats:
    if symbol.value is not None and not is_definition:
        return np.full(COUNT, symbol.value)
    along, for_sign = _fractions(symbol.name, _sizes(symbol.shape))
    if symbol.range is not None:
        along = along.copy()
        along[_EXTREME] = along[_EXTREME].round()  # The two ends of the range are probed too.
        values = spread_over(symbol.range, along)
        return values.round() if symbol.integer else values
    typical = float(np.abs(symbol.example).max() or 1) if symbol.example is not None else 1.0
    is_negative = symbol.example is not None and bool(np.all(np.asarray(symbol.example) < 0))
    powers = 2 * along - 1  # From -1 to 1, so 4**powers is within a factor 4 of 1.
    values = (-typical if is_negative else typical) * 4**powers
    values[_EXTREME] = typical * 1e9 ** powers[_EXTREME]
    values[_NEAR_ONE] = 4 ** powers[_NEAR_ONE]
    values[_EITHER_SIGN] *= np.sign(for_sign[_EITHER_SIGN] - 0.4)  # Negates 40 % of them.
    return np.asarray(np.ceil(values) if symbol.integer else values)
