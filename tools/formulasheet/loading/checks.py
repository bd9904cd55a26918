"""A record's checks and sweeps."""

from __future__ import annotations

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from formulasheet.equations.spelling import find_name
from formulasheet.errors import SheetError
from formulasheet.evidence.function_source import find_function
from formulasheet.evidence.rows import read_rows
from formulasheet.quantities.arrays import spread_over
from formulasheet.quantities.reading import read_quantity, split_quantity
from formulasheet.quantities.unit import parse_unit, require_convertible
from formulasheet.records.document import Document
from formulasheet.records.formula import Check, Consequence, Method, Run, Sampling, Sweep
from formulasheet.records.methods import (
    check_inputs,
    read_call,
    read_expression,
    read_sampling,
    read_settings,
    read_special_case,
)
from formulasheet.records.models import CheckRecord, SweepRecord
from formulasheet.records.symbols import Declared, read_point, read_span
from formulasheet.records.toml import KeyPath

#: The key that chooses each way of getting evidence, and the further keys that it uses.
_METHOD_KEYS = {
    "run": {"vary", "points", "samples", "settings"},
    "rows": set(),
    "call": {"arguments", "keywords", "returns", "vary", "points", "samples"},
    "gives": {"given", "limit"},
    "follows_from": {"substitute"},
}


class CheckReader:
    """Reads the [[checks]] and [[sweeps]] of one record, noting problems in its document."""

    def __init__(self, document: Document, root: Path, symbols: Declared, equation_count: int) -> None:
        self.document = document
        self.root = root
        self.symbols = symbols
        self.equation_count = equation_count

    def check(self, index: int, table: Any) -> Check | None:
        path = ("checks", index)
        before = len(self.document.problems)
        record = self.document.salvage(CheckRecord, table, *path)
        faulty = len(self.document.problems) > before
        if record is None and isinstance(table, dict):  # Look further, as if its title and kind were right.
            stand_in = {key: table[key] for key in table.keys() & CheckRecord.model_fields.keys()}
            record = self.document.salvage(CheckRecord, stand_in | {"title": "-", "kind": "reference"}, *path)
        if record is None:
            return None
        tolerance, absolute = (
            self._allowance(getattr(record, key), *path, key) for key in ("tolerance", "absolute")
        )
        equations = self._equations(record.equations, path)
        key = self._method_key(record, path, faulty)
        if key is None:
            return None
        with self.document.reading(*path, key):
            method, code = self._method(key, record, path)
            return Check(
                index + 1,
                record.title,
                record.kind,
                method,
                code or self._as_typed(index),
                tolerance,
                absolute,
                record.why,
                record.goal,
                record.limits,
                equations,
                record.timeout,
            )
        return None

    def sweep(self, index: int, table: Any) -> Sweep | None:
        path = ("sweeps", index)
        record = self.document.salvage(SweepRecord, table, *path)
        if record is None:
            return None
        with self.document.reading(*path):
            over = find_name(record.over, self.symbols) or record.over
            symbol = self.symbols.get(over)
            unit = parse_unit(record.unit or (symbol.unit.text if symbol else "1"))
            if symbol:
                require_convertible(unit, symbol.unit)
            span = read_span(record.range, unit)
            steps = spread_over(span, np.linspace(0, 1, record.steps))
            if symbol and symbol.integer:
                steps = np.unique(steps.round())
            others = read_point(record.at, self.symbols)
            sampling = Sampling(
                {}, tuple({**others, over: float(step)} for step in steps), 0, only_points=True
            )
            run, code = self._run(record.run, sampling, record.settings)
            equations = self._equations(record.equations, path)
            check = Check(
                index + 1, record.title, "consistency", run, code, equations=equations, timeout=record.timeout
            )
            return Sweep(over, unit, record.meaning or (symbol.meaning if symbol else over), check)
        return None

    def _method_key(self, record: CheckRecord, path: KeyPath, faulty: bool) -> str | None:
        used = record.model_fields_set
        chosen = [key for key in _METHOD_KEYS if key in used] or ["gives"] * bool(
            used & _METHOD_KEYS["gives"]
        )
        if len(chosen) != 1:
            cause = f"the check has both {' and '.join(chosen)}" if chosen else "the check has no evidence"
            if chosen or not faulty:
                self.document.report(path, cause, f"Give it exactly one of {', '.join(_METHOD_KEYS)}")
            return None
        for key in sorted(used & set().union(*_METHOD_KEYS.values()) - _METHOD_KEYS[chosen[0]]):
            self.document.report((*path, key), f"'{key}' has no effect beside '{chosen[0]}'", "Remove it")
        return chosen[0]

    def _method(self, key: str, record: CheckRecord, path: KeyPath) -> tuple[Method, str]:
        if key == "rows":
            return read_rows(self.document, (*path, key), record.rows, self.symbols, self.root), ""
        if key == "gives":
            return read_special_case(record, self.symbols), ""
        if key == "follows_from":
            if not record.follows_from:
                raise SheetError(
                    "follows_from is empty", "List the IDs of the formulas that this one follows from"
                )
            substitute = {
                name: read_expression(value, self.symbols) for name, value in record.substitute.items()
            }
            return Consequence(tuple(record.follows_from), substitute), ""
        sampling = read_sampling(self.document, path, record, self.symbols)
        if key == "call":
            return read_call(record, sampling, self.symbols), ""
        return self._run(record.run, sampling, record.settings)

    def _run(self, target: str, sampling: Sampling, settings: Mapping[str, Any]) -> tuple[Run, str]:
        file, name, found = find_function(self.root, target)
        settings = read_settings(settings, self.symbols)
        unused: tuple[str, ...] = ()
        if found.parameters is not None:
            unused = check_inputs(found.parameters, sampling, settings, self.symbols, name)
        return Run(file, name, found.line, found.docstring, sampling, settings, unused), found.code

    def _allowance(self, given: str | float, *path: str | int) -> float:
        with self.document.reading(*path):
            if path[-1] == "tolerance":
                value = read_quantity(given, parse_unit("1"))
            else:  # A difference, so a temperature scale's offset does not apply.
                unit = split_quantity(given)[1] if isinstance(given, str) else None
                value = read_quantity(given, None) - (unit.offset if unit else 0)
            if value < 0:
                raise SheetError(f"'{path[-1]}' cannot be negative", "Give 0 or more")
            return value
        return 0.0

    def _equations(self, numbers: list[int], path: KeyPath) -> tuple[int, ...]:
        for number in numbers:
            if not 1 <= number <= self.equation_count:
                remedy = f"Count from 1 to {self.equation_count}"
                self.document.report((*path, "equations"), f"there is no equation {number}", remedy)
        return tuple(numbers)

    def _as_typed(self, index: int) -> str:
        """The check's table, cut from the record."""
        tables = re.split(
            r"(?m)^(?=[ \t]*\[(?!checks\.)\[?[ \t]*[A-Za-z][^\n,]*\][ \t]*(?:#.*)?$)", self.document.text
        )
        checks = [table.strip() for table in tables if re.match(r"\s*\[\[\s*checks\s*\]\]", table)]
        return (
            checks[index] if len(checks) == len(self.document.data["checks"]) else self.document.text.strip()
        )
