"""The ways in which a check gets its evidence, read from its keys."""

from __future__ import annotations

import math
import re
import sys
from collections.abc import Mapping
from typing import Any

from formulasheet import limits
from formulasheet.equations.parser import parse_equation, parse_expression
from formulasheet.equations.spelling import find_name, input_name, is_name
from formulasheet.equations.tree import Name, Negative, Node, Number, names
from formulasheet.errors import SheetError, suggest
from formulasheet.quantities.arrays import Span, Value
from formulasheet.quantities.reading import read_quantity
from formulasheet.quantities.unit import parse_unit, require_convertible
from formulasheet.records.document import Document
from formulasheet.records.formula import InUnit, LibraryCall, Sampling, SpecialCase
from formulasheet.records.models import CheckRecord
from formulasheet.records.symbols import Declared, declared_name, read_point, read_span
from formulasheet.records.toml import KeyPath

#: The standard library holds functions that act on the machine, and a record is data.
NUMERIC_STANDARD_MODULES = ("math", "cmath", "statistics")


def read_sampling(document: Document, path: KeyPath, record: CheckRecord, symbols: Declared) -> Sampling:
    if record.samples + len(record.points) > limits.POINTS:
        key = "samples" if record.samples > len(record.points) else "points"
        document.report(
            (*path, key), f"the check has more than {limits.POINTS:,} points", "Return a batch instead"
        )
    vary: dict[str, Span] = {}
    for written, ends in record.vary.items():
        name = find_name(written, symbols) or written
        symbol = symbols.get(name)
        vary[name] = (0.0, 0.0)  # Stands in for a faulty range, so that its uses raise no further problems.
        with document.reading(*path, "vary", written):
            if symbol and symbol.value is not None:
                raise SheetError(
                    f"{name} is a constant, so it cannot vary", "Give it an example in place of its value"
                )
            vary[name] = read_span(ends, symbol.unit if symbol else None)
    points: list[dict[str, Value]] = []
    for index, point in enumerate(record.points[: limits.POINTS]):
        with document.reading(*path, "points", index):
            points.append(read_point(point, symbols))
    return Sampling(vary, tuple(points), record.samples)


def read_settings(settings: Mapping[str, Any], symbols: Declared) -> dict[str, Any]:
    """Settings go to the function as they are, except that one which fixes a symbol arrives in SI."""
    of_symbols = {name: value for name, value in settings.items() if find_name(name, symbols)}
    others = {name: value for name, value in settings.items() if name not in of_symbols}
    fixed = {name: 0.0 for name in of_symbols if name in symbols} | read_point(of_symbols, symbols)
    return others | fixed


def check_inputs(
    parameters: Mapping[str, bool],
    sampling: Sampling,
    settings: Mapping[str, Any],
    symbols: Declared,
    function: str,
) -> tuple[str, ...]:
    """Raise unless each required parameter will get a value. Return the values that no parameter takes."""
    given = {**sampling.vary, **{name: None for point in sampling.points for name in point}, **settings}
    errors = []
    for parameter, required in parameters.items():
        name = input_name(parameter, {**symbols, **given, "rng": None})
        if name is None and required:
            errors.append(
                SheetError(
                    f"{function} takes '{parameter}', which is no symbol and not in vary, points or settings",
                    suggest(parameter, {**symbols, **given}, "Declare it, or give it a default"),
                )
            )
        elif name and required and not _has_value(name, sampling, settings, symbols):
            remedy = "Give the symbol an example or a range, or put it in vary or in every point"
            errors.append(SheetError(f"{function} takes '{parameter}', which has no value", remedy))
    taken = {input_name(parameter, given) for parameter in parameters}
    unused = tuple(name for name in given if name not in taken)
    for name in unused:
        if name not in symbols and (nearest := suggest(name, parameters.keys() - given.keys())):
            errors.append(SheetError(f"{function} does not take '{name}'", nearest))
    if errors:
        raise SheetError.of(problem for error in errors for problem in error.problems)
    return unused


def _has_value(name: str, sampling: Sampling, settings: Mapping[str, Any], symbols: Declared) -> bool:
    if (
        name == "rng"
        or name in settings
        or (sampling.points and all(name in point for point in sampling.points))
    ):
        return True
    if name not in symbols:
        return name in sampling.vary
    symbol = symbols[name]
    if symbol is None or symbol.example is not None or symbol.value is not None:
        return True
    return (name in sampling.vary or symbol.range is not None) and all(
        type(size) is int for size in symbol.shape
    )


def read_call(record: CheckRecord, sampling: Sampling, symbols: Declared) -> LibraryCall:
    parts = re.split("[.:]", record.call)
    if len(parts) < 2 or record.call.count(":") > 1 or not all(part.isidentifier() for part in parts):
        raise SheetError(f"'{record.call}' is no import path", 'Write it like "scipy.special:ellipk"')
    standard = parts[0] in sys.stdlib_module_names and parts[0] not in NUMERIC_STANDARD_MODULES
    if standard or any(part.startswith("__") for part in parts):
        raise SheetError(
            f"a record cannot call '{record.call}'", "Wrap it in a function in checks/, and use run"
        )
    if not record.returns:
        raise SheetError("the check does not say what the call returns", 'Add returns = "g", or "g in mGal"')
    taken: dict[str, bool] = {}

    def argument(given: Any) -> Any:
        if isinstance(given, list):
            return tuple(map(argument, given))
        if isinstance(given, str):
            symbol = _in_unit(given, symbols, sampling)
            taken[symbol.name] = True
            return symbol
        if not isinstance(given, int | float):
            raise SheetError(
                f"{given!r} cannot be an argument", "Give numbers, true or false, symbols and lists"
            )
        return given

    arguments = argument(record.arguments)
    keywords = {key: argument(value) for key, value in record.keywords.items()}
    check_inputs(taken, sampling, {}, symbols, record.call)
    returns = tuple(None if text == "_" else _in_unit(text, symbols, sampling) for text in record.returns)
    return LibraryCall(record.call, arguments, keywords, returns, tuple(taken), sampling)


def _in_unit(text: str, symbols: Declared, sampling: Sampling) -> InUnit:
    written, _, unit_text = text.strip().partition(" in ")
    if not is_name(written.strip()):
        raise SheetError(
            f"'{text}' is no symbol", 'Write a number without quotes, and a symbol as "x" or "x in mm"'
        )
    name = declared_name(written.strip(), {**sampling.vary, **symbols})
    if not unit_text:
        return InUnit(name)
    unit = parse_unit(unit_text)
    if symbol := symbols.get(name):
        require_convertible(unit, symbol.unit)
    return InUnit(name, unit.scale, unit.offset)


def read_special_case(record: CheckRecord, symbols: Declared) -> SpecialCase:
    if not record.gives:
        raise SheetError(
            "the check does not say what is known of this case", 'Add gives = "symbol = expression"'
        )
    given, limit = (
        {
            (name := declared_name(key, symbols)): read_expression(value, symbols, name)
            for key, value in table.items()
        }
        for table in (record.given, record.limit)
    )
    gives = {}
    for text in record.gives:
        known = parse_equation(text, symbols)
        subject = known.members[0]
        if (
            known.relations != ("=",)
            or not isinstance(subject, Name)
            or subject.name in names(known.members[1])
        ):
            raise SheetError(
                f"'{text}' does not give one symbol in terms of others", 'Write it like "x = v * t"'
            )
        gives[subject.name] = known.members[1]
    for name in given.keys() & limit.keys() | gives.keys() & (given.keys() | limit.keys()):
        raise SheetError(f"{name} is set twice", "Keep it in one of given, limit and gives")
    for name, node in given.items():
        if isinstance(node, Number) and math.isinf(node.value):
            raise SheetError(f"{name} cannot be infinite", "Move it from given to limit")
    return SpecialCase(given, limit, gives)


def read_expression(given: str | float, symbols: Declared, name: str = "") -> Node:
    """What a symbol is set to: an expression in the symbols, a quantity, a number in its unit, or infinity."""
    symbol = symbols.get(name)
    unit = symbol.unit if symbol else None
    if isinstance(given, str):
        if infinite := re.fullmatch(r"\s*([-+−]?)(inf|infinity|oo|∞)\s*", given):
            return Number(math.inf if infinite[1] in "+" else -math.inf, given)
        try:
            node = parse_expression(given, symbols)
        except SheetError:
            if not re.match(r"\s*[-+−]?[\d.]+(e[-+]?\d+)?\s*[^-+*/^\d\s]", given):
                raise
        else:
            if not isinstance(node.operand if isinstance(node, Negative) else node, Number):
                return node
    value = read_quantity(given, unit)
    return Number(value, repr(value), unit and parse_unit(str(unit.dimension)))
