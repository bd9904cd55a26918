"""A calculated table as `eval` prints it: as CSV, and as messages that name each row's line."""

from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np

from formulasheet.calculate.complex_parts import form_of, unpacked
from formulasheet.calculate.rows import RowAnswer, RowOutcome, RowQuestion
from formulasheet.errors import Problem
from formulasheet.quantities.formatting import PLAIN, counted, first_few, to_exact
from formulasheet.quantities.mixed import parse_any_unit, unit_at
from formulasheet.quantities.unit import parse_unit
from formulasheet.tables.headers import HOLDS
from formulasheet.tables.input_rows import InputRow, InputTable
from formulasheet.tables.layout import split_header
from formulasheet.tables.uncertainties import uncertainty_of
from formulasheet.tables.writing import csv_text

_MOST_MESSAGES = 10  # Of faults, of warnings and of notices, each.
_MOST_LINES = 8


class TableReport:
    """A table with the outcome of each row."""

    def __init__(self, file: str, table: InputTable, question: RowQuestion) -> None:
        self._file, self._table, self._question = file, table, question
        outcomes: dict[int, RowOutcome] = {row.line: row.fault for row in table.rows if row.fault}
        outcomes |= question.outcomes(table.rows)
        self._answers = {line: each for line, each in outcomes.items() if isinstance(each, RowAnswer)}
        self.faults = {line: each for line, each in sorted(outcomes.items()) if isinstance(each, Problem)}

    def as_csv(self) -> str:
        """The table with its results. It has semicolons if the input has those or decimal commas."""
        table, headers = self._table, self._headers()
        width = max(len(row.cells) for row in table.rows)
        notes = {row.line: self._note(row) for row in table.rows}
        added_width = len(headers) + 1 if any(notes.values()) else len(headers)
        rows = []
        for row in table.rows:
            if row.is_header:
                added = _apart_from(row.cells, [*headers, "note"])
            else:
                added = [*self._figures(row, len(headers)), notes[row.line]]
            rows.append([*row.cells, *[""] * (width - len(row.cells)), *added[:added_width]])
        return csv_text(rows, ";" if (table.separator == ";" and width > 1) or table.decimal == "," else ",")

    def messages(self) -> Iterator[str]:
        """Rows that draw the same message share one line."""
        yield from _first_of([f"Warning: {notice}" for notice in self._table.notices], "warning")
        warned = ((row.line, Problem(text)) for row in self._table.rows for text in self._warnings(row))
        yield from _first_of([f"Warning: {each}" for each in self._grouped(list(warned))], "warning")
        yield from _first_of(list(map(str, self._grouped(list(self.faults.items())))), "cause")
        if self.faults:
            total = counted(len(self.faults) + len(self._answers), "row")
            yield f"{len(self.faults):,} of {total} could not be calculated. The last column has each cause."

    def _grouped(self, found: Sequence[tuple[int, Problem]]) -> Iterator[Problem]:
        lines: dict[tuple[str, str], list[int]] = {}
        for line, problem in found:
            lines.setdefault((problem.cause, problem.remedy), []).append(line)
        for (cause, remedy), (first, *others) in lines.items():
            listed = first_few(list(map(str, others)), _MOST_LINES)
            also = f" (also on line{'s' if others[1:] else ''} {listed})" if others else ""
            yield Problem(cause + also, remedy, self._file, first)

    def _warnings(self, row: InputRow) -> list[str]:
        if row.line in self.faults:
            return []
        return [*row.doubts, *(self._answers[row.line].warnings if row.line in self._answers else ())]

    def _note(self, row: InputRow) -> str:
        if row.line in self.faults:
            return self.faults[row.line].cause
        remark = self._answers[row.line].remark if row.line in self._answers else ""
        return "; ".join(filter(None, (remark, *self._warnings(row))))

    def _headers(self) -> list[str]:
        """One for each entry and part of the result, each followed by that of its uncertainty if there is any."""
        question = self._question
        if question.symbol is None:
            return [HOLDS]
        own = question.solver.formula.symbols[question.symbol].unit
        unit = own if question.unit is None else parse_any_unit(question.unit, parse_unit)
        value = next((answer.value for answer in self._answers.values()), None)
        if value is None:
            return [question.symbol + ("" if unit.text == "1" else f" ({unit.text})")]
        headers: list[str] = []
        for entry in np.ndindex(unpacked(value).shape):
            label = form_of(value).label(question.symbol, entry)
            text = unit_at(unit, entry[: np.ndim(value)]).text
            names = [label, uncertainty_of(label)] if self._is_uncertain else [label]
            headers += (name if text == "1" else f"{name} ({text})" for name in names)
        return headers

    @cached_property
    def _is_uncertain(self) -> bool:
        is_given = any(row.u for row in self._table.rows)
        return is_given or any(np.any(answer.u) for answer in self._answers.values())

    def _figures(self, row: InputRow, count: int) -> list[str]:
        answer = self._answers.get(row.line)
        if answer is None:
            return [""] * count
        if isinstance(answer.value, bool):
            return [str(answer.value).lower()]
        values = unpacked(answer.value).ravel()
        us = unpacked(np.asarray(answer.u, dtype=np.result_type(answer.value))).ravel()
        numbers = np.column_stack([values, us]).ravel() if self._is_uncertain else values
        return [PLAIN.number(to_exact(number)).replace(".", self._table.decimal) for number in numbers]


def _apart_from(taken: Sequence[str], headers: Sequence[str]) -> list[str]:
    """The headers, none of which can be mistaken for one of the table's own."""
    names = {_name(cell) for cell in taken}
    return [f"calculated {header}" if _name(header) in names else header for header in headers]


def _name(header: str) -> str:
    header = header.strip()
    return header.partition(")")[0] if header.startswith("u(") else split_header(header)[0]


def _first_of(messages: Sequence[str], noun: str) -> Iterator[str]:
    yield from messages[:_MOST_MESSAGES]
    if rest := messages[_MOST_MESSAGES:]:
        yield f"And {counted(len(rest), f'more {noun}')}."
