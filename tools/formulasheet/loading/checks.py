"""A record's [[checks]] and [[sweeps]]."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
from pydantic import Field

from formulasheet import limits
from formulasheet.equations.symbol_names import find_name
from formulasheet.errors import SheetError
from formulasheet.evidence import MEASURING, METHODS, CheckRecord
from formulasheet.evidence.function import Arguments, SheetFunction
from formulasheet.evidence.sampling import Sampling
from formulasheet.quantities.arrays import spread_over
from formulasheet.quantities.mixed import MixedUnit, units_in
from formulasheet.quantities.reading import read_quantity, split_quantity
from formulasheet.quantities.unit import declared_unit, parse_unit, require_convertible
from formulasheet.records.document import Model
from formulasheet.records.formula import Check, CheckTable, Method, Sweep
from formulasheet.records.models import (
    EquationNumbers,
    Range,
    Text,
    TextOrWhole,
    Timeout,
)
from formulasheet.records.symbols import read_point, read_span

_KEYS_OF_METHODS = {key for method in (*METHODS, *MEASURING) for key in method.keys.model_fields}
_KEYS_OF_MEASURING = _KEYS_OF_METHODS.difference(*(method.keys.model_fields for method in METHODS))


class SweepRecord(Model):
    """One [[sweeps]] table."""

    title: Text
    run: Text = Field(description='A function in checks/, as "file.py:function".')
    over: Text = Field(description="The input to sweep.")
    range: Range
    unit: TextOrWhole = Field("", description="The unit of the range and the plot; by default the symbol's.")
    meaning: str = Field("", description="What the input is, if it is no symbol.")
    steps: int = Field(24, ge=2, le=limits.POINTS)
    at: dict[str, Any] = Field({}, description="Values of the other inputs; by default their examples.")
    equations: EquationNumbers = []
    settings: Arguments = {}
    timeout: Timeout = 60


def read_check(table: CheckTable, typed: Any, number: int, equation_count: int) -> Check | None:
    """The check, or None if it is too faulty to build. Every problem is noted in the document."""
    document = table.document
    earlier_problems = len(document.problems)
    record = document.salvage(CheckRecord, typed, *table.path)
    has_faulty_keys = len(document.problems) > earlier_problems
    if record is None and isinstance(typed, dict):
        # Look for more problems, as if its title and kind were right.
        known = {key: typed[key] for key in typed.keys() & CheckRecord.model_fields.keys()}
        kind = "measurement" if known.keys() & _KEYS_OF_MEASURING else "reference"
        record = document.salvage(CheckRecord, known | {"title": "-", "kind": kind}, *table.path)
    if record is None:
        return None
    tolerance = _read_tolerance(table, "tolerance", record.tolerance, _relative)
    absolute = _read_tolerance(table, "absolute", record.absolute, _absolute)
    equations = _equation_numbers(table, record.equations, equation_count)
    chosen = _chosen_method(table, record, has_faulty_keys)
    if chosen is None:
        return None
    with document.reading(*table.path, chosen.key):
        method = chosen.read(record, table)
        return Check(
            number=number,
            title=record.title,
            kind=record.kind,
            method=method,
            tolerance=tolerance,
            absolute=absolute,
            why=record.why,
            goal=record.goal,
            limits=record.limits,
            equations=equations,
            timeout=record.timeout,
        )
    return None


def read_sweep(table: CheckTable, typed: Any, number: int, equation_count: int) -> Sweep | None:
    record = table.document.salvage(SweepRecord, typed, *table.path)
    if record is None:
        return None
    with table.document.reading(*table.path):
        over = find_name(record.over, table.symbols) or record.over
        symbol = table.symbols.get(over)
        unit = declared_unit(record.unit or (units_in(symbol.unit)[0].text if symbol else "1"))
        if symbol:
            if isinstance(symbol.unit, MixedUnit):
                raise SheetError(f"{over} has mixed units, so no one range can sweep it", "Sweep a scalar")
            require_convertible(unit, symbol.unit)
            unit = replace(unit, is_difference=symbol.unit.is_difference)
        steps = spread_over(read_span(record.range, unit), np.linspace(0, 1, record.steps))
        if symbol and symbol.integer:
            steps = np.unique(steps.round())
        others = read_point(record.at, table.symbols)
        sampling = Sampling({}, tuple({**others, over: float(step)} for step in steps), 0, only_points=True)
        method = SheetFunction.named(record.run, sampling, record.settings, table)
        equations = _equation_numbers(table, record.equations, equation_count)
        title, timeout = record.title, record.timeout
        check = Check(
            number, title, "consistency", method, equations=equations, timeout=timeout, is_sweep=True
        )
        return Sweep(over, unit, record.meaning or (symbol.meaning if symbol else over), check)
    return None


def _chosen_method(table: CheckTable, record: CheckRecord, has_faulty_keys: bool) -> type[Method] | None:
    """The one method whose key the check uses; None, with a problem noted, if there is not just one."""
    document, used = table.document, record.model_fields_set & _KEYS_OF_METHODS
    if record.kind != "measurement" and (misplaced := used & _KEYS_OF_MEASURING):
        remedy = 'Remove it, or set kind = "measurement"'
        document.report(
            (*table.path, min(misplaced)), f"'{min(misplaced)}' is only for a measurement", remedy
        )
        return None
    if record.kind == "measurement" and "rows" not in used:
        if not has_faulty_keys:
            document.report(table.path, "the measurement has no rows", "Add rows, or choose another kind")
        return None
    methods = MEASURING if record.kind == "measurement" else METHODS
    remedy = f"Give it exactly one of {', '.join(method.key for method in METHODS)}"
    chosen = [method for method in methods if method.key in used]
    if len(chosen) > 1:
        document.report(table.path, f"the check has both {' and '.join(each.key for each in chosen)}", remedy)
        return None
    if not chosen:
        fitting = [method for method in METHODS if used <= method.keys.model_fields.keys()]
        if len(fitting) == 1:
            remedy = f"Add '{fitting[0].key}' beside '{min(used)}'"
        if not has_faulty_keys:  # A misspelt key is the likely cause, and has been reported.
            document.report(table.path, "the check has no evidence", remedy)
        return None
    (method,) = chosen
    for key in sorted(used - method.keys.model_fields.keys()):
        document.report((*table.path, key), f"'{key}' has no effect beside '{method.key}'", "Remove it")
    return method


def _read_tolerance(
    table: CheckTable, key: str, given: str | float, read: Callable[[str | float], float]
) -> float:
    with table.document.reading(*table.path, key):
        value = read(given)
        if value < 0:
            raise SheetError(f"'{key}' cannot be negative", "Give 0 or more")
        return value
    return 0.0


def _relative(given: str | float) -> float:
    return read_quantity(given, parse_unit("1"))


def _absolute(given: str | float) -> float:
    """An absolute tolerance is a difference, so the offset of a temperature scale does not apply."""
    unit = split_quantity(given)[1] if isinstance(given, str) else None
    return read_quantity(given, None) - (unit.offset if unit else 0)


def _equation_numbers(table: CheckTable, numbers: list[int], count: int) -> tuple[int, ...]:
    for number in numbers:
        if not 1 <= number <= count:
            cause = f"there is no equation {number}"
            table.document.report((*table.path, "equations"), cause, f"Count from 1 to {count}")
    return tuple(numbers)
