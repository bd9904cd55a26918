"""`rows`: known values of the symbols, from the record or from a table file."""

import hashlib
import json
import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import numpy as np
from pydantic import AfterValidator, Field, WithJsonSchema

from formulasheet import limits
from formulasheet.errors import SheetError, located
from formulasheet.evidence.means import KNOWN_VALUES
from formulasheet.evidence.methods import Experiment, Laboratory, Pending, Request
from formulasheet.evidence.row_columns import Row, RowColumns
from formulasheet.files import announce_read, read_bytes
from formulasheet.points import Evidence, Point, Provenance
from formulasheet.quantities.arrays import Value, as_numbers
from formulasheet.quantities.formatting import first_few
from formulasheet.quantities.mixed import MixedUnit
from formulasheet.quantities.unit import Unit
from formulasheet.records.document import Model
from formulasheet.records.formula import CheckTable
from formulasheet.records.symbols import Symbol, declared_name, read_value
from formulasheet.running.fingerprints import Environment, digest
from formulasheet.running.sealed import load, store
from formulasheet.tables.accounting import PassedLine
from formulasheet.tables.headers import HOLDS
from formulasheet.tables.known_values import read_known_values
from formulasheet.tables.parts import PartChoice
from formulasheet.tables.table import MAX_FILE_BYTES

_MOST_LINES = 10
CACHE_FOLDER = "build/cache/tables"
_LEAST_CACHED_BYTES = 10_000  # A smaller table is read sooner than its key is made.


def _rows(value: Any) -> Any:
    is_rows = isinstance(value, list) and value and all(isinstance(row, dict) for row in value)
    if not is_rows and not isinstance(value, str):
        raise ValueError('Give a list of rows, as in [{ x = 1, y = 2 }], or a file, as in "table.csv"')
    return value


TypedRows = Annotated[
    Any, AfterValidator(_rows), WithJsonSchema({"type": ["array", "string"], "items": {"type": "object"}})
]


class RowKeys(Model):
    rows: TypedRows = Field(None, description="Known values of the symbols, inline or in a table file.")
    table: str | None = Field(None, description="The worksheet, or the file in a zip, that holds the rows.")


@dataclass(frozen=True)
class Rows(Experiment):
    """A table of known values. `file` is empty where the rows stand in the record.

    The other fields are those of `KnownValues`: where in the file the rows are, and what else it holds.
    """

    rows: Sequence[Row]
    file: str = ""
    part: str = ""
    passed: tuple[PassedLine, ...] = ()
    text_columns: tuple[str, ...] = ()
    doubts: tuple[str, ...] = ()
    sha256: str = ""
    is_simulated: bool = False

    key = "rows"
    keys = RowKeys
    point_noun = "row"
    is_costly = False
    procedure = """
        <li>Read each row, and convert it to SI.</li>
        <li>Put it into both sides.</li>
    """
    configuration = """
        <li>{{ method.rows | length | counted("row") }} of known values,
        in {% if method.file %}<code>{{ method.file }}</code>{% else %}the record{% endif -%}
        {% if method.part %}, {{ method.part }}{% endif %}</li>
        {% for row in method.rows[:view.MOST_LISTED] %}
        <li>{{ view.point(row.values) }}{{ {true: ": holds", false: ": does not hold", none: ""}[row.holds] }}</li>
        {% endfor %}
        {% set more = (method.rows | length) - view.MOST_LISTED %}
        {% if more > 0 %}<li>and {{ more }} more</li>{% endif %}
        {% if method.text_columns %}<li>Columns taken as labels: {{ method.text_columns | join(", ") }}</li>{% endif %}
        {% for each in method.passed %}
        <li>Line {{ each.line }} gives no values: <code>{{ each.text }}</code></li>
        {% endfor %}
    """

    @classmethod
    def read(cls, keys: RowKeys, table: CheckTable) -> "Rows":
        return rows_in_file(keys, table) or cls(_from_record(keys.rows, table))

    def notices(self) -> list[str]:
        by_doubt: dict[str, list[PassedLine]] = {}
        for each in self.passed:
            if each.doubt:
                by_doubt.setdefault(each.doubt, []).append(each)
        notices = list(self.doubts)
        for doubt, (first, *others) in by_doubt.items():
            lines = first_few([str(each.line) for each in others], _MOST_LINES)
            also = f". The same goes for line{'s' if others[1:] else ''} {lines}" if others else ""
            notices.append(f"leaves out '{first.text}' ({self.file}:{first.line}): {doubt}{also}")
        return notices

    def ran_on(self, provenance: Provenance | None) -> list[str]:
        return [KNOWN_VALUES]

    def start(self, laboratory: Laboratory, request: Request) -> Pending:
        rows = self.rows.digest if isinstance(self.rows, RowColumns) else self.rows
        return lambda: Evidence(_Points(self.rows), digest(rows, replace(self, rows=())))


@dataclass(frozen=True)
class _Points(Iterable[Point]):
    """They are made only if the judge needs them."""

    rows: Sequence[Row]

    def __iter__(self) -> Iterator[Point]:
        return map(_as_point, self.rows)


def _as_point(row: Row) -> Point:
    returned = {name: as_numbers(value) for name, value in row.values.items()}
    return Point(row.label, {}, returned, holds=None if row.holds is None else np.asarray(float(row.holds)))


def _from_record(typed: list[dict[str, Any]], table: CheckTable) -> tuple[Row, ...]:
    limit_rows(len(typed))
    rows = []
    for index, row in enumerate(typed):
        values: dict[str, Value] = {}
        for written, value in row.items():
            with table.document.reading(*table.path, "rows", index, written):
                if written == "holds":
                    if not isinstance(value, bool):
                        raise SheetError(f"'holds' cannot be {value!r}", "Give true or false")
                elif symbol := table.symbols[declared_name(written, table.symbols)]:
                    values[symbol.name] = read_value(value, symbol.unit, symbol.shape, symbol.is_complex)
        rows.append(Row(values, row.get("holds"), f"row {index + 1}"))
    return tuple(rows)


def limit_rows(count: int) -> None:
    if count > limits.ROWS:
        remedy = "Keep a sample of them"
        raise SheetError(f"{count:,} rows are more than the limit of {limits.ROWS:,}", remedy)


def _find(name: str, root: Path, record: str) -> str:
    """The table's path from the root. It lies beside the record, in checks/ or at the root."""
    name = name.replace("\\", "/")
    places = [folder / name for folder in ((root / record).parent, root / "checks", root)]
    for place in places:
        announce_read(place)
    # For an impossible name, such as one that is too long, os.path.isfile is False where Path.is_file raises.
    found = list(dict.fromkeys(place.resolve() for place in places if os.path.isfile(place)))  # noqa: PTH113
    if not found:
        raise SheetError(f"there is no file '{name}'", "Put the table beside the record or in checks/")
    if not all(place.is_relative_to(root) for place in found):
        raise SheetError(f"'{name}' lies outside the sheet", "Copy it beside the record or into checks/")
    shown = [place.relative_to(root).as_posix() for place in found]
    if len(shown) > 1:
        raise SheetError(f"'{name}' could be {' or '.join(shown)}", "Give the path from the sheet's root")
    return shown[0]


def rows_in_file(keys: RowKeys, table: CheckTable, is_measured: bool = False) -> Rows | None:
    """None where the rows stand in the record."""
    if not isinstance(keys.rows, str):
        if keys.table is not None:
            cause = "'table' has no effect on rows in the record"
            table.document.report((*table.path, "table"), cause, "Remove it")
        return None
    file = _find(keys.rows, table.root, table.document.file)
    read = partial(_read_file, file, keys.table, table, is_measured)
    content = read_bytes(table.root / file, file, MAX_FILE_BYTES)
    if len(content) < _LEAST_CACHED_BYTES or not (table.root / "build").is_dir():
        return read()
    sha256, units = hashlib.sha256(content).hexdigest(), {n: s and s.unit for n, s in table.symbols.items()}
    shapes = [symbol and symbol.shape for symbol in table.symbols.values()]
    key = digest(Environment().whole_digest(), file, sha256, keys.table, is_measured, repr(units), shapes)
    place = table.root / CACHE_FOLDER / digest(table.document.file, table.path)
    if stored := load(place, key):
        return _unpacked(stored)
    rows = read()
    if rows.sha256 == sha256:  # It has not been saved meanwhile.
        store(place, key, _packed(rows))
    return rows


def _packed(rows: Rows) -> bytes:
    assert isinstance(rows.rows, RowColumns)
    return json.dumps(asdict(replace(rows, rows=()))).encode() + b"\n" + rows.rows.packed


def _unpacked(stored: bytes) -> Rows:
    header, _, columns = stored.partition(b"\n")
    fields: dict[str, Any] = {
        name: tuple(x) if isinstance(x, list) else x for name, x in json.loads(header).items()
    }
    passed = tuple(PassedLine(**each) for each in fields["passed"])
    return replace(Rows(**fields), rows=RowColumns(columns), passed=passed)


def _read_file(file: str, part: str | None, table: CheckTable, is_measured: bool) -> Rows:
    symbols = table.symbols
    units = {name: _scalar_unit(symbol) for name, symbol in symbols.items()}
    known = read_known_values(table.root / file, file, units, PartChoice(part, 'table = "NAME"'), is_measured)
    with located(file, known.header_line):
        limit_rows(len(known.rows))
        for name in dict.fromkeys(name for values in known.rows.values() for name in values):
            symbol = symbols.get(name)
            if symbol and units[name] is None:
                raise SheetError(
                    f"{name} is no scalar, so a column cannot give it", "Write these rows in the record"
                )
    for line, values in known.rows.items():
        if (holds := values.get(HOLDS)) not in (None, 0, 1):
            raise SheetError(f"'holds' cannot be {holds}", "Give true or false", file, line)
    return Rows(
        RowColumns.of(file, known.rows, known.u),
        file,
        known.part,
        known.passed,
        known.text_columns,
        known.doubts,
        known.sha256,
        known.is_simulated,
    )


def _scalar_unit(symbol: Symbol | None) -> Unit | None:
    return None if symbol is None or symbol.shape or isinstance(symbol.unit, MixedUnit) else symbol.unit
