"""The arguments of a `call`: numbers, words, expressions in the record's symbols, and lists of these."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np

from formulasheet.equations import tree
from formulasheet.equations.dimensions import UnitMismatch
from formulasheet.equations.symbol_names import GREEK, find_name, spelled_out
from formulasheet.equations.tokens import is_name
from formulasheet.equations.values import evaluate
from formulasheet.errors import SheetError, about, nearest_word, suggest
from formulasheet.quantities.mixed import si_units, units_in
from formulasheet.quantities.unit import Unit, parse_unit, require_convertible
from formulasheet.records.meaning import dimensions_of, read_expression
from formulasheet.records.symbols import Declared, Symbol, declared_name

#: A word has no brackets, dots, slashes or quotes, so a library cannot take it for a program or a path.
_WORD = re.compile(r"[^\W_]+(?:[-_ ][^\W_]+)*")
_LARGEST_EXACT = 2**53  # Beyond it, every float is a whole number.


@dataclass(frozen=True)
class InUnit:
    """A symbol, and the unit in which the library takes or gives it. None is SI, where a whole number stays one."""

    name: str
    unit: Unit | None = None

    def from_si(self, value: Any) -> Any:
        return self.unit.from_si(value) if self.unit else value

    def to_si(self, value: Any) -> Any:
        if self.unit is None:
            return value
        return self.unit.to_si(np.array(value) if isinstance(value, list | tuple) else value)


@dataclass(frozen=True)
class ExpressionArgument:
    """An expression, and the unit in which the library takes it. None is SI."""

    text: str
    node: tree.Node
    unit: Unit | None

    def value(self, values: Mapping[str, Any]) -> Any:
        """Its value at one point. A whole number that comes from `integer` symbols alone is an integer."""
        value = value_at(self.node, values)
        if not np.isfinite(value).all():
            remedy = "Keep the check's points to where it has one, with vary"
            raise SheetError(f"the argument '{self.text}' has no finite value", remedy)
        of_integers = all(np.asarray(values[name]).dtype.kind == "i" for name in tree.names(self.node))
        if self.unit:
            value = self.unit.from_si(value)
        elif of_integers and np.all((value == value.round()) & (np.abs(value) <= _LARGEST_EXACT)):
            value = value.astype(int)
        return value if value.ndim else value.item()


Argument: TypeAlias = "int | float | str | InUnit | ExpressionArgument | tuple[Argument, ...]"


def is_word(text: str) -> bool:
    return bool(_WORD.fullmatch(text))


def value_at(node: tree.Node, values: Mapping[str, Any]) -> Any:
    """A tree's value at one point, where every axis of a value is a vector's or a matrix's."""
    return evaluate(node, values, {name: np.ndim(value) for name, value in values.items()})


def filled(argument: Argument, values: Mapping[str, Any]) -> Any:
    """What the library is given at one point."""
    if isinstance(argument, InUnit):
        return argument.from_si(values[argument.name])
    if isinstance(argument, ExpressionArgument):
        return argument.value(values)
    if isinstance(argument, tuple):
        return tuple(filled(part, values) for part in argument)
    return argument


def leaves(arguments: Iterable[Argument]) -> Iterator[Argument]:
    """The arguments, with each list replaced by its entries."""
    for argument in arguments:
        if isinstance(argument, tuple):
            yield from leaves(argument)
        else:
            yield argument


def names_taken(arguments: Iterable[Argument]) -> tuple[str, ...]:
    """The inputs that the arguments need, each once."""
    names: list[str] = []
    for leaf in leaves(arguments):
        if isinstance(leaf, InUnit):
            names.append(leaf.name)
        elif isinstance(leaf, ExpressionArgument):
            names += tree.names(leaf.node)
    return tuple(dict.fromkeys(names))


def read_argument(given: Any, known: Declared) -> Argument:
    """One argument as it was typed. `known` has the symbols, and None for each name that is only in `vary`."""
    match given:
        case int() | float():
            return given
        case list():
            return tuple(read_argument(entry, known) for entry in given)
        case str():
            return _read_text(given.strip(), known)
        case {"word": str(word)} if len(given) == 1:
            if not is_word(word):
                remedy = "Use letters and digits, joined by a space, - or _. For other text, use run"
                raise SheetError(f"'{word}' cannot be a word", remedy)
            return word
    remedy = 'Give a number, true or false, a symbol, an expression, { word = "..." } or a list'
    raise SheetError(f"{given!r} cannot be an argument", remedy)


def read_symbol_in_unit(text: str, known: Declared) -> InUnit:
    written, _, unit_text = text.strip().partition(" in ")
    if not is_name(written.strip()):
        raise SheetError(f"'{text}' is no symbol", 'Write a symbol as "x" or "x in mm"')
    name = declared_name(written.strip(), known)
    if not unit_text:
        return InUnit(name)
    unit = parse_unit(unit_text)
    if symbol := known[name]:
        for own in units_in(symbol.unit):
            require_convertible(unit, own)
    return InUnit(name, None if unit.is_coherent else unit)


def _read_text(text: str, known: Declared) -> Argument:
    written, _, unit_text = (part.strip() for part in text.partition(" in "))
    is_lone_name = is_name(written) and spelled_out(written) != "pi"
    if find_name(written, known) or (is_lone_name and unit_text):
        return read_symbol_in_unit(text, known)
    could_be_word = is_word(text) and text[0].isalpha()
    if could_be_word and not any(_may_be_symbol(part, known) for part in re.split("[- ]", text)):
        return text
    as_word = f'For a word, write {{ word = "{text}" }}'
    if could_be_word and is_lone_name:
        remedy = suggest(text, known, "Declare it under [symbols].")
        raise SheetError(f"undeclared symbol '{text}'", f"{remedy} {as_word}")
    try:
        with about(f"in the argument '{text}'"):
            return _read_expression(written, unit_text, known)
    except SheetError as error:
        if not could_be_word:
            raise
        first = error.problems[0]
        raise SheetError(first.cause, f"{first.remedy}. {as_word}") from None


def _may_be_symbol(text: str, known: Declared) -> bool:
    """Whether it is near a known name, or is made like one: a Latin or Greek letter, perhaps with a subscript."""
    base = spelled_out(text).partition("_")[0].rstrip("0123456789")
    return len(base) == 1 or base in GREEK.values() or nearest_word(text, known) is not None


def _read_expression(text: str, unit_text: str, known: Declared) -> ExpressionArgument:
    node = read_expression(text, known)
    if tree.has_derivative(node):
        raise SheetError("a derivative has no value at a single point", "Use run")
    symbols = []
    for name in tree.names(node):
        symbol = known[name]
        if symbol is None:
            raise SheetError(f"{name} has no unit to check", "Declare it under [symbols], with its unit")
        symbols.append(symbol)
    dimensions = dimensions_of({symbol.name: symbol for symbol in symbols})
    try:
        dimension = dimensions.of(node)
    except UnitMismatch as mismatch:
        remedy = "Mend the expression, or the symbols' units"
        raise SheetError(f"units disagree: {mismatch}", remedy) from None
    if not unit_text:
        return ExpressionArgument(text, node, None)
    unit = parse_unit(unit_text)
    if unknown := dimensions.unknown_in(node):
        cause = f"it cannot be converted to '{unit}', as the unit of {unknown[0]} is not known yet"
        raise SheetError(cause, f"Leave out 'in {unit}', or give {unknown[0]} its unit")
    for own in units_in(si_units(unit.dimension if dimension is None else dimension)):
        require_convertible(unit, own)
    _require_unambiguous(unit, symbols)
    return ExpressionArgument(text, node, None if unit.is_coherent else unit)


def _require_unambiguous(unit: Unit, symbols: Iterable[Symbol]) -> None:
    """A dimension tells neither a temperature from a difference of two, nor cycles from radians."""
    if unit.offset:
        cause = f"an expression may be a temperature difference, which '{unit}' would shift"
        raise SheetError(cause, "Give it in K, or use run")
    for own in (own for symbol in symbols for own in units_in(symbol.unit)):
        if own.dimension == unit.dimension and not own.offset:
            try:
                require_convertible(unit, own)
            except SheetError as error:
                remedy = f"Leave out 'in {unit}', and the expression is given in SI as it stands"
                raise SheetError(error.problems[0].cause, remedy) from None
