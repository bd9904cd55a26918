"""Where inequalities hold, in words and signs."""

from collections.abc import Callable
from functools import partial

import numpy as np

from formulasheet.calculate.regions import MOST_SHOWN, Edge, Region
from formulasheet.calculate.roots import scope
from formulasheet.quantities.formatting import PLAIN
from formulasheet.quantities.unit import Unit
from formulasheet.records.symbols import Symbol


def region_text(symbol: Symbol, region: Region, unit: Unit) -> str:
    """Such as '-0.09 ≤ x ≤ 0.11', 'x < 1 m or x ≥ 2 m', or 'every x above zero'."""
    if not region.edges:
        return f"{'every' if region.is_all else 'no'} {symbol.name}{scope(symbol, region.span)}"
    pieces = list(region.pieces())
    texts = (_piece(symbol.name, *piece, partial(_value, unit)) for piece in pieces[:MOST_SHOWN])
    return " or ".join(texts) + (" and more" if len(pieces) > MOST_SHOWN else "")


def _piece(name: str, low: Edge | None, high: Edge | None, value: Callable[[Edge], str]) -> str:
    if low and low == high:
        return f"{name} = {value(low)}"
    if low and not high:
        return f"{name} {'≥' if low.on else '>'} {value(low)}"
    opening = f"{value(low)} {'≤' if low.on else '<'} " if low else ""
    return f"{opening}{name} {'≤' if high.on else '<'} {value(high)}" if high else name


def _value(unit: Unit, edge: Edge) -> str:
    return PLAIN.measurement(unit.from_si(np.asarray(edge.si)) + 0.0, 0, unit)
