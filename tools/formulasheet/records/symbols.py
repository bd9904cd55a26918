"""A record's symbols, and values given for them."""

import operator
import re
from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from formulasheet import limits
from formulasheet.equations import unit_grids
from formulasheet.equations.shapes import Shape
from formulasheet.equations.symbol_names import find_name, spelled_out, symbol_latex
from formulasheet.equations.tokens import is_name
from formulasheet.equations.tree import IMAGINARY, Array, Binary, Equation, Name, Negative, Node, Number
from formulasheet.errors import SheetError, suggest
from formulasheet.quantities import constants
from formulasheet.quantities.arrays import Span, Value
from formulasheet.quantities.complex_reading import is_typed_complex, read_complex, typed_parts
from formulasheet.quantities.constants import NamedConstant
from formulasheet.quantities.dimension import Dimension
from formulasheet.quantities.mixed import AnyUnit, MixedUnit, is_unknown, unit_at, units_in
from formulasheet.quantities.reading import read_quantity, split_quantity
from formulasheet.quantities.unit import Unit, declared_unit, require_convertible, si_unit
from formulasheet.records.document import Document
from formulasheet.records.models import SymbolRecord

#: As in 'combined standard uncertainty' or 'variance of the noise', but not 'change in variance' or 'variance ratio'.
_UNCERTAINTY = re.compile(
    r"(?:(?:the|its|their|absolute|relative|combined|expanded|standard|sample) )*"
    r"(?:uncertaint(?:y|ies)|standard (?:deviation|error)s?|variances?)(?:$|[,:;]| (?:of|in) )"
)


@dataclass(frozen=True)
class Symbol:
    """A declared symbol. `latex` is the author's, or the default for the name. A `value` makes it a constant."""

    name: str
    unit: AnyUnit
    meaning: str
    latex: str
    example: Value | None = None
    range: Span | None = None
    value: Value | None = None
    integer: bool = False
    shape: Shape = ()
    rate_of: str = ""
    signed: bool = False
    #: Its `example` and `value` are then complex, and its `range` is that of each of its two parts.
    is_complex: bool = False
    #: The symbols of which it is a function.
    of: tuple[str, ...] = ()
    #: The published constant that is its `value`, if it names one.
    codata: NamedConstant | None = None
    #: The unit in which its `example` is typed, if that names one.
    example_unit: Unit | None = None

    @property
    def is_uncertainty(self) -> bool:
        """Whether its meaning calls it an uncertainty or a spread, and nothing says that it may be negative."""
        may_be_negative = self.signed or self.is_complex or (self.range is not None and self.range[0] < 0)
        return not may_be_negative and len(self.shape) < 2 and bool(_UNCERTAINTY.match(self.meaning.lower()))


#: A symbol whose own declaration is faulty is None: it is declared, so its uses raise no further problems.
Declared = Mapping[str, Symbol | None]

_RESERVED = {"holds": "what a check says of an inequality", "rng": "a check's random generator"}


def read_symbols(document: Document, tables: Mapping[str, object], faulty: Collection[str] = ()) -> Declared:
    """`faulty` has further symbols that the tables may name."""
    symbols: dict[str, Symbol | None] = dict.fromkeys(faulty)
    spellings: dict[str, str] = {}
    for name, table in tables.items():
        symbols[name] = None
        record = document.salvage(SymbolRecord, table, "symbols", name)
        with document.reading("symbols", name):
            _check_name(name, spellings.setdefault(spelled_out(name), name))
        if record is not None:
            with document.reading("symbols", name, "unit"):
                symbols[name] = _read_symbol(document, name, record, _read_unit(record.unit))
    for name, symbol in symbols.items():
        if symbol and symbol.rate_of:
            with document.reading("symbols", name, "rate_of"):
                symbols[name] = symbol = _as_rate(symbol, symbols)
        if symbol and symbol.of:
            with document.reading("symbols", name, "of"):
                symbols[name] = _as_function(symbol, symbols)
    return symbols


def _check_name(name: str, first_spelling: str) -> None:
    if not is_name(name):
        remedy = "Use letters, digits and _, starting with a letter"
        raise SheetError(f"'{name}' cannot be a symbol's name", remedy)
    if name in _RESERVED:
        raise SheetError(f"the name '{name}' is kept for {_RESERVED[name]}", "Rename the symbol")
    if first_spelling != name:
        remedy = "Rename one of them"
        raise SheetError(f"'{name}' and '{first_spelling}' are one name, spelt in two ways", remedy)


def _read_unit(typed: Any) -> AnyUnit:
    if isinstance(typed, str):
        return declared_unit(typed)
    if isinstance(typed, dict):
        return MixedUnit.of_ratios(
            *([_entry_unit(text) for text in typed[key]] for key in ("rows", "columns"))
        )
    return MixedUnit.of(np.frompyfunc(_entry_unit, 1, 1)(np.array(typed, dtype=object)))


def _entry_unit(text: str) -> Unit:
    unit = declared_unit(text)
    if unit.is_unknown:
        remedy = 'Give every entry its unit; or write unit = "?" for the whole symbol, with its shape'
        raise SheetError("the unit of a single entry cannot be unknown", remedy)
    return unit


def _shape_with(unit: AnyUnit, typed: Shape) -> Shape:
    """The shape as it is typed, or else as a list of units shows it."""
    if not isinstance(unit, MixedUnit):
        return typed
    listed = unit.entries.shape
    if max(listed) > limits.MIXED_SIDE:
        raise SheetError(
            f"mixed units are for at most {limits.MIXED_SIDE} entries a side", "Split the symbol"
        )
    if not typed and (len(listed) == 1 or 1 not in listed):
        return listed
    if len(typed) == len(listed) and all(
        n == size or (n == 1 and len(typed) == 2) for n, size in zip(listed, typed, strict=True)
    ):
        return typed
    remedy = "List one unit for each entry of a vector. For a matrix, write { rows = [...], columns = [...] }"
    if not typed:
        raise SheetError("these units do not show the matrix's shape", "Add its shape")
    raise SheetError(f"the units have the shape {list(listed)}, and the symbol {list(typed)}", remedy)


def _read_symbol(document: Document, name: str, record: SymbolRecord, unit: AnyUnit) -> Symbol:
    shape = _shape_with(unit, tuple(record.shape))
    if isinstance(unit, Unit) and unit.dimension == Dimension.of({"K": 1}) and _is_difference(name, record):
        if unit.offset:  # A rise of 10 °C would be read as 283.15 K.
            remedy = 'Use unit = "K"; or, if it is a temperature, add difference = false'
            raise SheetError(f"{name} is a temperature difference, but '{unit}' is for a temperature", remedy)
        unit = replace(unit, is_difference=True)
    latex = record.latex.strip().strip("$") or symbol_latex(name, bold=bool(shape))
    symbol = Symbol(name, unit, record.meaning, latex, shape=shape)
    symbol = replace(symbol, integer=record.integer, rate_of=record.rate_of, signed=record.signed)
    symbol = replace(symbol, is_complex=record.complex, of=tuple(record.of))
    if record.complex and (record.integer or np.any(unit.offset)):
        cause = "a complex symbol is " + (
            "no whole number" if record.integer else "no temperature on a scale"
        )
        document.report(("symbols", name, "complex"), cause, "Remove complex = true")
    if record.example is not None:
        with document.reading("symbols", name, "example"):
            symbol = replace(symbol, example=read_value(record.example, unit, shape, record.complex))
            symbol = replace(symbol, example_unit=_typed_unit(record.example))
    if record.range is not None:
        with document.reading("symbols", name, "range"):
            symbol = replace(symbol, range=read_span(record.range, unit))
    if record.signed and (record.range is not None or record.value is not None):
        other = "range" if record.range is not None else "value"
        document.report(("symbols", name, "signed"), f"'signed' has no effect beside '{other}'", "Remove one")
    if record.value is not None:
        with document.reading("symbols", name, "value"):
            if not all(isinstance(size, int) for size in shape):
                raise SheetError("a constant has a fixed shape", "Give its sizes as numbers")
            symbol = _with_value(symbol, record.value)
    return symbol


def _typed_unit(example: Any) -> Unit | None:
    """The unit that an example names. Of a vector or a matrix, the first that an entry names."""
    if isinstance(example, list | dict):
        entries = example.values() if isinstance(example, dict) else example
        return next(filter(None, map(_typed_unit, entries)), None)
    if isinstance(example, str):
        size = example.partition("∠")[0]
        with suppress(SheetError):  # A doubtful unit serves only as the symbol's own.
            return split_quantity((typed_parts(size) or [size])[0])[1]
    return None


def _with_value(symbol: Symbol, typed: Any) -> Symbol:
    if not (isinstance(typed, str) and typed.lower().startswith(constants.PREFIX)):
        return replace(symbol, value=read_value(typed, symbol.unit, symbol.shape, symbol.is_complex))
    if symbol.shape or symbol.is_complex or isinstance(symbol.unit, MixedUnit):
        raise SheetError("a constant of CODATA is one real number", "Remove the symbol's shape or complex")
    found = constants.named_constant(typed[len(constants.PREFIX) :].strip(), symbol.unit)
    return replace(symbol, value=found.value, codata=found)


def _is_difference(name: str, record: SymbolRecord) -> bool:
    """Whether it is a temperature difference: as the record states, or else as its name or meaning suggests."""
    if record.difference is not None:
        return record.difference
    step = "(difference|rise|change|increase|decrease|uncertainty)"
    phrases = rf"temperature ({step}|drop|step)\b|{step} (in|of) (the )?temperature"
    worded = re.search(phrases, record.meaning.lower())
    return bool(worded or re.match("[Dd]elta.|d_?T", spelled_out(name)))


def _as_rate(rate: Symbol, symbols: Declared) -> Symbol:
    name = declared_name(rate.rate_of, symbols)
    base = symbols[name]
    integral = unit_grids.each(operator.mul, rate.unit.dimension, Dimension.of({"s": 1}))
    are_known = base is not None and not is_unknown(base.unit) and not is_unknown(rate.unit)
    if base and (rate.shape != base.shape or (are_known and np.any(integral != base.unit.dimension))):
        remedy = f"Give it the shape of {name}" + (f" and a unit like ({base.unit})/s" if are_known else "")
        raise SheetError(f"{rate.name} cannot be the time derivative of {name}", remedy)
    return replace(rate, rate_of=name)


def _as_function(function: Symbol, symbols: Declared) -> Symbol:
    parameters = tuple(declared_name(name, symbols) for name in function.of)
    if function.name in parameters or len(set(parameters)) < len(parameters):
        raise SheetError(
            f"{function.name} cannot be a function of {', '.join(parameters)}",
            "List other symbols, each once",
        )
    if function.value is not None:
        raise SheetError("a constant is no function", "Remove 'of' or 'value'")
    return replace(function, of=parameters)


def declared_name(name: str, names: Mapping[str, object]) -> str:
    found = find_name(name, names)
    if found is None:
        raise SheetError(f"undeclared symbol '{name}'", suggest(name, names, "Declare it under [symbols]"))
    return found


def read_value(given: Any, unit: AnyUnit | None, shape: Shape = (), is_complex: bool = False) -> Value:
    """A number, a quantity or, for a vector or a matrix, nested lists of them. A complex one is always an array."""
    if not shape:
        assert not isinstance(unit, MixedUnit)
        if is_complex:
            return np.array(read_complex(given, unit))
        if is_typed_complex(given):
            raise SheetError(
                f"{given!r} is complex, and its symbol is real", "Declare the symbol with complex = true"
            )
        if isinstance(given, bool) or not isinstance(given, int | float | str):
            remedy = 'Give a number, or a quantity such as "168 mm"'
            raise SheetError(f"{given!r} is no value of a scalar", remedy)
        return read_quantity(given, unit)
    if isinstance(given, list) and (isinstance(shape[0], str) or len(given) == shape[0]):
        units = [unit.at(place) if isinstance(unit, MixedUnit) else unit for place in range(len(given))]
        entries = [
            read_value(entry, own, shape[1:], is_complex) for entry, own in zip(given, units, strict=True)
        ]
        if len({np.shape(entry) for entry in entries}) == 1:
            return np.array(entries)
    remedy = "Give a list, or a list of equal rows"
    raise SheetError(f"the value does not have the shape {list(shape)}", remedy)


def read_span(ends: list[Any], unit: AnyUnit | None) -> Span:
    """A range is the same for every entry of a vector or a matrix."""
    if isinstance(unit, MixedUnit):
        spans = {read_span(ends, own) for own in units_in(unit)}
        if len(spans) > 1:
            remedy = (
                "Give the entries SI units; or leave the range out, and let the check draw its own values"
            )
            raise SheetError(f"one range cannot serve entries in {unit}", remedy)
        return spans.pop()
    if unit is None:
        units = [split_quantity(end)[1] if isinstance(end, str) else None for end in ends]
        if units[0] and units[1]:
            require_convertible(units[1], units[0])
        elif (units[0] or units[1]) and 0 not in ends:
            raise SheetError("one end of the range has a unit and the other has none", "Give both their unit")
    low, high = (read_quantity(end, unit) for end in ends)
    if low > high:
        raise SheetError(f"the range from {ends[0]} to {ends[1]} runs backwards", "Put the lower end first")
    return low, high


def read_point(given: Mapping[str, Any], symbols: Declared) -> dict[str, Value]:
    """Values in SI. A bare number is in its symbol's unit, or in SI if its name is no symbol."""
    point: dict[str, Value] = {}
    for written, value in given.items():
        name = find_name(written, symbols) or written
        if symbol := symbols.get(name):
            point[name] = read_value(value, symbol.unit, symbol.shape, symbol.is_complex)
        elif name not in symbols:
            point[name] = read_value(value, None, ("n",) if isinstance(value, list) else ())
    return point


def definition_of(symbol: Symbol) -> Equation:
    """A constant's definition, in coherent SI where its own unit is not."""
    values = np.asarray(symbol.value)

    def real(value: float, unit: Unit) -> Node:
        size = Number(abs(value), repr(abs(value)).removesuffix(".0"), unit)
        return Negative(size) if value < 0 else size

    def written(place: tuple[int, ...]) -> Node:
        if len(place) < values.ndim:
            return Array(tuple(written((*place, index)) for index in range(values.shape[len(place)])))
        own, value = unit_at(symbol.unit, place), complex(values[place])
        unit = own if own.is_coherent else si_unit(own.dimension)
        if not value.imag:
            return real(value.real, unit)
        imaginary = Binary("*", IMAGINARY, real(abs(value.imag), unit))
        return Binary("+" if value.imag > 0 else "-", real(value.real, unit), imaginary)

    return Equation((Name(symbol.name), written(())), ("=",))
