"""`rows`: known values of the symbols, from the record or from a table file."""

from __future__ import annotations

import math
import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Self

import numpy as np
from pydantic import AfterValidator, Field, WithJsonSchema

from formulasheet import limits
from formulasheet.equations.spelling import find_name
from formulasheet.errors import SheetError, suggest
from formulasheet.evidence.kinds import Experiment, Laboratory, Pending
from formulasheet.points import Evidence, Point
from formulasheet.quantities.arrays import Value
from formulasheet.quantities.formatting import counted
from formulasheet.quantities.reading import read_quantity
from formulasheet.quantities.unit import parse_unit, require_convertible
from formulasheet.records.document import Model
from formulasheet.records.method import CheckTable, Report
from formulasheet.records.symbols import Declared, Symbol, declared_name, read_value
from formulasheet.running.fingerprints import digest
from formulasheet.tables.reading import read_table
from formulasheet.tables.table import Column

_LISTED_ROWS = 12


def _rows(value: Any) -> Any:
    is_rows = isinstance(value, list) and value and all(isinstance(row, dict) for row in value)
    if not is_rows and not isinstance(value, str):
        raise ValueError('Give a list of rows, as in [{ x = 1, y = 2 }], or a file, as in "table.csv"')
    return value


TypedRows = Annotated[
    Any, AfterValidator(_rows), WithJsonSchema({"type": ["array", "string"], "items": {"type": "object"}})
]


class RowKeys(Model):
    rows: TypedRows = Field(default=None, description="Known values of the symbols, inline or in a CSV file.")


@dataclass(frozen=True)
class Row:
    """Values in SI, and whether an inequality holds there, if the row says."""

    values: Mapping[str, Value]
    holds: bool | None
    label: str


@dataclass(frozen=True)
class Rows(Experiment):
    """A table of known values. `file` is empty where the rows stand in the record."""

    rows: tuple[Row, ...]
    file: str = ""

    key = "rows"
    keys = RowKeys
    point_noun = "row"
    is_costly = False

    @classmethod
    def read(cls, keys: RowKeys, table: CheckTable) -> Self:
        if not isinstance(keys.rows, str):
            return cls(_from_record(keys.rows, table))
        file = _find(keys.rows, table.root, table.document.file)
        return cls(_from_file(file, table.root, table.symbols), file)

    def start(
        self, laboratory: Laboratory, owner: str, symbols: Mapping[str, Symbol], timeout: float
    ) -> Pending:
        return lambda: Evidence(tuple(map(_as_point, self.rows)), digest(self))

    def procedure(self) -> list[str]:
        return ["Each row is converted to SI and put into both sides."]

    def configuration(self, report: Report) -> Iterator[str]:
        place = report.code(self.file) if self.file else "the record"
        yield report.line("{} of known values, in {}", counted(len(self.rows), "row"), place)
        for row in self.rows[:_LISTED_ROWS]:
            if row.holds is None:
                yield report.point(row.values)
            else:
                yield report.line(
                    "{}: {}", report.point(row.values), "holds" if row.holds else "does not hold"
                )
        if len(self.rows) > _LISTED_ROWS:
            yield report.line("and {} more", len(self.rows) - _LISTED_ROWS)


def _as_point(row: Row) -> Point:
    returned = {name: np.asarray(value, dtype=np.float64) for name, value in row.values.items()}
    return Point(row.label, {}, returned, holds=None if row.holds is None else np.asarray(float(row.holds)))


def _from_record(typed: list[dict[str, Any]], table: CheckTable) -> tuple[Row, ...]:
    _limit(len(typed))
    rows = []
    for index, row in enumerate(typed):
        values: dict[str, Value] = {}
        for written, value in row.items():
            with table.document.reading(*table.path, "rows", index, written):
                if written == "holds":
                    if not isinstance(value, bool):
                        raise SheetError(f"'holds' cannot be {value!r}", "Give true or false")
                elif symbol := table.symbols[declared_name(written, table.symbols)]:
                    values[symbol.name] = read_value(value, symbol.unit, symbol.shape)
        rows.append(Row(values, row.get("holds"), f"row {index + 1}"))
    return tuple(rows)


def _limit(count: int) -> None:
    if count > limits.ROWS:
        raise SheetError(
            f"{count:,} rows are more than the limit of {limits.ROWS:,}", "Keep a sample of them"
        )


def _find(name: str, root: Path, record: str) -> str:
    """The table's path from the root. It lies beside the record, in checks/ or at the root."""
    name = name.replace("\\", "/")
    places = (folder / name for folder in ((root / record).parent, root / "checks", root))
    # Unlike pathlib, os.path takes an impossible name for a missing file.
    found = list(dict.fromkeys(place.resolve() for place in places if os.path.isfile(place)))  # noqa: PTH113
    if not found:
        raise SheetError(f"there is no file '{name}'", "Put the table beside the record or in checks/")
    if not all(place.is_relative_to(root) for place in found):
        raise SheetError(f"'{name}' lies outside the sheet", "Copy it beside the record or into checks/")
    shown = [place.relative_to(root).as_posix() for place in found]
    if len(shown) > 1:
        raise SheetError(f"'{name}' could be {' or '.join(shown)}", "Give the path from the sheet's root")
    return shown[0]


def _from_file(file: str, root: Path, symbols: Declared) -> tuple[Row, ...]:
    table = read_table(root / file, strict=True, shown_as=file)
    if table.header_line is None:
        raise SheetError("the table has no header", "Add a first row of symbols, as in 'T (ms)'", file, 1)
    columns: dict[str, list[float]] = {}
    try:
        _limit(len(table.lines))
        for column in table.columns:
            name = "holds" if column.name.lower() == "holds" else find_name(column.name, symbols)
            if name is None and column.has_numbers:
                remedy = suggest(column.name, symbols, "Name it as a symbol, or remove it")
                raise SheetError(f"the column '{column.header}' is no symbol of the formula", remedy)
            if name in columns:
                raise SheetError(f"two columns give {name}", "Remove one")
            if name is not None:
                columns[name] = _in_si(column, name, symbols, file)
    except SheetError as error:
        raise error.at(file, table.header_line) from None
    rows = []
    for index, line in enumerate(table.lines):
        cells: dict[str, Value] = {n: v[index] for n, v in columns.items() if not math.isnan(v[index])}
        holds = cells.pop("holds", None)
        if holds not in (None, 0, 1):
            raise SheetError(f"'holds' cannot be {holds}", "Give true or false", file, int(line))
        rows.append(Row(cells, None if holds is None else bool(holds), f"{file}:{line}"))
    return tuple(rows)


def _in_si(column: Column, name: str, symbols: Declared, file: str) -> list[float]:
    if cell := column.unreadable:
        raise SheetError(
            f"'{cell.text}' in the column {name} is no number", "Mend or empty it", file, cell.line
        )
    values: list[float] = column.values.tolist()
    symbol = symbols.get(name)
    if symbol is None:
        return values
    if symbol.shape:
        raise SheetError(f"{name} is no scalar, so a column cannot give it", "Write these rows in the record")
    unit = parse_unit(column.unit) if column.unit else symbol.unit
    require_convertible(unit, symbol.unit)
    return [value if math.isnan(value) else read_quantity(value, unit) for value in values]
