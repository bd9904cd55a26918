"""What the form's script must know of a symbol to read it and to show it."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from formulasheet.quantities.arrays import Value
from formulasheet.quantities.families import PREFIXES, related_units
from formulasheet.quantities.formatting import UNIT_NOT_KNOWN
from formulasheet.quantities.mixed import MixedUnit
from formulasheet.quantities.unit import Unit
from formulasheet.records.formula import Formula
from formulasheet.records.symbols import Symbol

#: Of a vector or a matrix that has a grid. scripts/grids.js allows as many for a named size.
MOST_ENTRIES = 1_000
_TAKE_PREFIXES = {"ohm", "Ω", "V", "A", "H", "Wb", "N", "K", "m", "Pa", "rad", "deg", "rpm"}


def kind_of(symbol: Symbol) -> str:
    return "function" if symbol.of else "grid" if symbol.shape else "scalar"


def fits_a_form(symbol: Symbol) -> bool:
    return math.prod(size for size in symbol.shape if isinstance(size, int)) <= MOST_ENTRIES


def field_scripts(symbol: Symbol) -> Iterator[str]:
    if symbol.of or symbol.shape:
        yield "expressions" if symbol.of else "grids"
    if symbol.is_complex:
        yield "complex"


def value_data(value: Value) -> Any:
    """A number, a table of two parts for a complex one, or nested lists of those."""
    array = np.asarray(value)
    if array.ndim:
        return [value_data(row) for row in array]
    number = array.item()
    return {"re": number.real, "im": number.imag} if isinstance(number, complex) else number


def field_data(formula: Formula, symbol: Symbol, example: Value | None) -> dict[str, Any]:
    if example is not None and (not np.isfinite(example).all() or np.size(example) > MOST_ENTRIES):
        example = None
    if example is not None and symbol.integer:
        example = np.rint(example)
    if example is not None and symbol.is_complex:
        example = np.asarray(example) + 0j
    choices = unit_choices(symbol)
    data = {
        "name": symbol.name,
        "kind": kind_of(symbol),
        "meaning": symbol.meaning,
        "example": None if example is None else value_data(example),
        "range": symbol.range,
        "integer": symbol.integer,
        "isComplex": symbol.is_complex,
        "shape": symbol.shape,
        "isUncertainty": symbol.is_uncertainty,
        "units": list(map(unit_data, choices)) or [{"text": "", "label": "", "scale": 1, "offset": 0}],
        "exampleUnit": unit_data(_example_choice(symbol, choices))["text"] if choices else "",
        "unlistedUnits": _unlisted(choices),
    }
    if symbol.of:
        data["parameters"] = [(name, formula.ranks.get(name, 0)) for name in symbol.of]
    elif isinstance(symbol.unit, MixedUnit):
        data["entryUnits"] = symbol.unit.each(unit_data).tolist()
    return data


def unit_choices(symbol: Symbol) -> tuple[Unit, ...]:
    """Its own unit, the usual others, and its example's. A function is in SI, and mixed units are fixed."""
    if symbol.of or isinstance(symbol.unit, MixedUnit):
        return ()
    if symbol.integer:
        return (symbol.unit,)
    usual, typed = related_units(symbol.unit), symbol.example_unit
    return usual if typed is None or typed.pretty in (unit.pretty for unit in usual) else (*usual, typed)


def _example_choice(symbol: Symbol, choices: Sequence[Unit]) -> Unit:
    typed = symbol.example_unit or choices[0]
    return next((unit for unit in choices if unit.pretty == typed.pretty), choices[0])


def _unlisted(choices: Sequence[Unit]) -> list[dict[str, Any]]:
    """An address may also name the symbol's own unit with a prefix, in the record's spelling: kΩ for kohm."""
    if not (choices and choices[0].factors):
        return []
    own, listed = choices[0], {unit.text for unit in choices}
    name, power = own.factors[0]
    if name not in _TAKE_PREFIXES or power != 1 or not own.text[0].isalpha():
        return []
    return [
        {"text": prefix + own.text, "label": prefix + own.pretty, "scale": size * own.scale, "offset": 0}
        for prefix, size in PREFIXES.items()
        if prefix + own.text not in listed
    ]


def unit_data(unit: Unit) -> dict[str, Any]:
    if unit.is_unknown:  # In a page's address, "?" is a unit that the reader has yet to choose.
        return {"text": "unknown", "label": f"({UNIT_NOT_KNOWN})", "scale": 1, "offset": 0}
    return {"text": unit.text, "label": unit.pretty, "scale": unit.scale, "offset": unit.offset}
