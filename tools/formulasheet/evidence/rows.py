"""A check's rows of known values, from the record or from a table file."""

from __future__ import annotations

import math
import os
from pathlib import Path
from typing import TYPE_CHECKING, Any

from formulasheet import limits
from formulasheet.equations.spelling import find_name
from formulasheet.errors import SheetError, suggest
from formulasheet.quantities.arrays import Value
from formulasheet.quantities.reading import read_quantity
from formulasheet.quantities.unit import parse_unit, require_convertible
from formulasheet.records.document import Document
from formulasheet.records.formula import Row, Rows
from formulasheet.records.symbols import Declared, declared_name, read_value
from formulasheet.records.toml import KeyPath

if TYPE_CHECKING:
    from formulasheet.tables.table import Column


def read_rows(document: Document, path: KeyPath, given: Any, symbols: Declared, root: Path) -> Rows:
    if isinstance(given, str):
        return _from_file(_find(given, root, document.file), root, symbols)
    _limit(len(given))
    rows = []
    for index, row in enumerate(given):
        values: dict[str, Value] = {}
        for written, value in row.items():
            with document.reading(*path, index, written):
                if written == "holds":
                    if not isinstance(value, bool):
                        raise SheetError(f"'holds' cannot be {value!r}", "Give true or false")
                elif symbol := symbols[declared_name(written, symbols)]:
                    values[symbol.name] = read_value(value, symbol.unit, symbol.shape)
        rows.append(Row(values, row.get("holds"), f"row {index + 1}"))
    return Rows(tuple(rows))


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


def _from_file(file: str, root: Path, symbols: Declared) -> Rows:
    from formulasheet.tables.reading import read_table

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
    return Rows(tuple(rows), file)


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
