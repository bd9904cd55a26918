"""Calculating every row of a table, each as a single calculation would.

Rows that give the same symbols are solved as one batch. A batch is divided where its rows take different equations,
and where it is refused, until the refusal is that of one row.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TypeAlias

import numpy as np

from formulasheet.calculate.answer import unused_warnings, verdict_warnings
from formulasheet.calculate.batches import PointWarning, batch_shape
from formulasheet.calculate.calculator import Ends, exact_result, read_interval
from formulasheet.calculate.choice import RefusedPoints
from formulasheet.calculate.claims import equation_name
from formulasheet.calculate.entry_units import require_all_convertible
from formulasheet.calculate.given import Input
from formulasheet.calculate.inputs import (
    read_inputs,
    symbol_named,
    uncertain_constants,
    values_of,
    with_lengths,
)
from formulasheet.calculate.method_errors import with_error_warning
from formulasheet.calculate.plan import inequalities
from formulasheet.calculate.propagate import Settings, propagate
from formulasheet.calculate.result import Result, all_hold
from formulasheet.calculate.solver import Solver
from formulasheet.calculate.tracing import trace
from formulasheet.equations.tree import names
from formulasheet.errors import Problem, SheetError, about
from formulasheet.quantities.arrays import Value
from formulasheet.quantities.mixed import parse_any_unit
from formulasheet.quantities.unit import parse_unit
from formulasheet.tables.input_rows import InputRow

_LARGEST_BATCH = 2_000  # A search for roots holds thousands of numbers for each row.
_PIECES = 8  # A batch whose refusal names no points is cut into so many.
_SIDES = {"<": "below", "<=": "up to", ">": "above", ">=": "from"}


@dataclass(frozen=True)
class RowAnswer:
    """One row's result, or whether its inequalities hold. `remark` says in what sense, if it is no plain equality.

    Each of the `warnings` is in words that fit every row that draws it.
    """

    value: Value | bool
    u: Value = 0.0
    remark: str = ""
    warnings: tuple[str, ...] = ()


RowOutcome: TypeAlias = RowAnswer | Problem


@dataclass(frozen=True)
class RowQuestion:
    """What is asked of every row: a `symbol`, or with None whether the inequalities hold.

    `shared` are the inputs that hold for all rows. `is_named` tells that the user chose the symbol.
    """

    solver: Solver
    symbol: str | None
    is_named: bool
    shared: Mapping[str, Input]
    unit: str | None
    within: Ends | None

    @classmethod
    def of(
        cls,
        solver: Solver,
        asked: str | None,
        columns: Sequence[str],
        shared: Mapping[str, Input],
        unit: str | None,
        within: Ends | None,
    ) -> RowQuestion:
        """It refuses a question that not even a full row could answer."""
        formula, solver = solver.formula, replace(solver, is_by_rows=True)
        if twice := [name for name in columns if name in shared]:
            raise SheetError(f"{twice[0]} is given both by a column and as {twice[0]}=VALUE", "Give it once")
        if batch_shape(values_of(shared), formula.ranks):
            raise SheetError(
                "a value that holds for all rows is a list", "Give one value, or make it a column"
            )
        given = [*with_lengths(formula, shared, asked), *columns]
        known = {*given, *formula.constants}
        can_judge = any(known.issuperset(names(link)) for _, link in inequalities(solver.equations))
        if asked is None and can_judge and not solver.unknowns(given):
            if unit or within:
                raise SheetError("--unit and --within need a symbol to find", "Name one with --for")
            return cls(solver, None, False, shared, None, None)
        symbol = symbol_named(formula, solver.usual_unknown(given) if asked is None else asked)
        if symbol.name in shared:
            raise SheetError(f"{symbol.name} is both given and asked for", f"Leave out {symbol.name}=VALUE")
        if not solver.plans(symbol.name, given):
            with about(f"the table gives {', '.join(columns) or 'no values'}", "; "):
                raise solver.unreachable(symbol.name, given)
        read_interval(symbol, within)
        if unit is not None and not symbol.shape:
            require_all_convertible(parse_any_unit(unit, parse_unit), symbol.unit, ())
        return cls(solver, symbol.name, asked is not None, shared, unit, within)

    def outcomes(self, rows: Sequence[InputRow]) -> dict[int, RowOutcome]:
        """By line, for each row of data that could be read."""
        alike: dict[tuple[frozenset[str], frozenset[str]], list[InputRow]] = {}
        for row in rows:
            if row.values is not None and not row.fault:
                uncertain = frozenset(name for name, u in row.u.items() if u)
                alike.setdefault((frozenset(row.values), uncertain), []).append(row)
        return {line: outcome for group in alike.values() for line, outcome in self._of_group(group)}

    def _of_group(self, rows: Sequence[InputRow]) -> Iterator[tuple[int, RowOutcome]]:
        size = _LARGEST_BATCH
        if self.symbol:
            given = [*with_lengths(self.solver.formula, self.shared, self.symbol), *(rows[0].values or ())]
            plans = self.solver.plans(self.symbol, given)
            if not plans:
                cause = self.solver.unreachable(self.symbol, given).problems[0].cause
                yield from ((row.line, Problem(cause, "Fill in the empty cell")) for row in rows)
                return
            if any(plan.route[-1].is_boundary for plan in plans):
                size = 1  # Only a single calculation finds all the boundaries.
        for start in range(0, len(rows), size):
            yield from self._of_batch(rows[start : start + size])

    def _of_batch(self, rows: Sequence[InputRow]) -> Iterator[tuple[int, RowOutcome]]:
        try:
            inputs = self._inputs(rows)
            if self.symbol is None:
                yield from self._judged(rows, inputs)
                return
            result = self._solved(self.symbol, inputs)
        except RefusedPoints as refusal:  # Each goes alone, to get its own cause.
            pieces = np.where(refusal.points, np.arange(len(rows)), -1)
        except SheetError as error:
            if len(rows) == 1:
                yield rows[0].line, error.problems[0]
                return
            pieces = np.arange(len(rows)) * _PIECES // len(rows)
        else:
            used = [np.broadcast_to(step.points, len(rows)) for step in result.steps]
            if all(map(np.all, used)):
                yield from self._answers(rows, inputs, result)
                return
            pieces = np.unique(used, axis=1, return_inverse=True)[1].ravel()
        divided: dict[int, list[InputRow]] = {}
        for piece, row in zip(pieces.tolist(), rows, strict=True):
            divided.setdefault(piece, []).append(row)
        for part in divided.values():
            yield from self._of_batch(part)

    def _inputs(self, rows: Sequence[InputRow]) -> dict[str, Input]:
        """A single row is no batch, so that what is said of it names no index."""
        shape = (len(rows),) if len(rows) > 1 else ()
        columns = {
            name: Input(
                np.reshape([(row.values or {})[name] for row in rows], shape),
                np.reshape([row.u.get(name, 0.0) for row in rows], shape),
            )
            for name in rows[0].values or ()
        }
        return {**self.shared, **read_inputs(self.solver.formula, columns)}

    def _solved(self, symbol: str, inputs: Mapping[str, Input]) -> Result:
        formula = self.solver.formula
        read = uncertain_constants(formula, symbol) | with_lengths(formula, inputs, symbol)
        exact, solution, used = exact_result(self.solver, symbol, read, self.within, is_named=self.is_named)
        exact = exact if self.unit is None else exact.to(self.unit)
        return with_error_warning(propagate(exact, solution, used, trace(formula, read), Settings(draws=0)))

    def _answers(
        self, rows: Sequence[InputRow], inputs: Mapping[str, Input], result: Result
    ) -> Iterator[tuple[int, RowOutcome]]:
        shape = np.shape(result.value)[int(result.is_batch) :]
        values, us = (np.broadcast_to(figure, (len(rows), *shape)) for figure in (result.value, result.u))
        warnings = _by_row([*result.warnings, *unused_warnings(inputs, result.read)], len(rows))
        remark = _remark(result)
        for index, row in enumerate(rows):
            yield row.line, RowAnswer(values[index], us[index], remark, warnings[index])

    def _judged(
        self, rows: Sequence[InputRow], inputs: Mapping[str, Input]
    ) -> Iterator[tuple[int, RowOutcome]]:
        known = with_lengths(self.solver.formula, inputs, None)
        verdicts, warnings = self.solver.verdicts(values_of(known), all_of_them=True)
        warnings += verdict_warnings(inputs)
        warnings += (warning for each in inputs.values() for warning in each.warnings)
        holds, by_row = np.broadcast_to(all_hold(verdicts), len(rows)), _by_row(warnings, len(rows))
        for index, row in enumerate(rows):
            yield row.line, RowAnswer(bool(holds[index]), warnings=by_row[index])


def _remark(result: Result) -> str:
    if result.relation == "~=":
        numbers = dict.fromkeys(step.equation for step in result.steps if step.link.relation == "~=")
        return f"approximate, by {' and '.join(equation_name(result.formula, number) for number in numbers)}"
    if result.relation in _SIDES:
        return f"the inequality holds {_SIDES[result.relation]} this value"
    return ""


def _by_row(warnings: Sequence[str], count: int) -> list[tuple[str, ...]]:
    """A warning that names no points is about all of them."""
    found: list[dict[str, None]] = [{} for _ in range(count)]
    for warning in warnings:
        gist, points = (
            (warning.gist, warning.points) if isinstance(warning, PointWarning) else (warning, True)
        )
        for index in np.flatnonzero(np.broadcast_to(points, count)):
            found[index][gist] = None
    return list(map(tuple, found))
