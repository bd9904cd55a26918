"""A table to calculate with: every row as it was typed, with the values that it gives or why it gives none."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from formulasheet.errors import Problem, SheetError, located, noting
from formulasheet.files import WESTERN, read_bytes
from formulasheet.tables.accounting import Account, RunOfRows
from formulasheet.tables.cells import StoredNumber, TidiedText, whole_text
from formulasheet.tables.headers import HOLDS, ColumnNames, HeaderRow
from formulasheet.tables.known_values import chosen_table, require_stated_again, summary_rows, symbol_columns
from formulasheet.tables.layout import is_comment, split_header
from formulasheet.tables.parts import PartChoice, file_parts
from formulasheet.tables.symbol_column import SymbolColumn, table_mark, with_marks
from formulasheet.tables.table import MAX_FILE_BYTES, GridRow
from formulasheet.tables.text import LINE_BREAK
from formulasheet.tables.uncertainties import uncertainty_of, values_and_uncertainties
from formulasheet.tables.unit_columns import unused_units

_OTHER_FORMS_OF_U = (
    "u_{}",
    "u{}",
    "d{}",
    "Δ{}",
    "sigma_{}",
    "σ_{}",
    "σ{}",
    "{}_u",
    "{}_err",
    "{}_unc",
    "{}_sd",
)
_SPEAKS_OF_U = re.compile(
    r"±|\+/?-|^U ?\(|(?i:\b(?:err(?:or)?|unc(?:ertainty)?|sd|std|sigma|tol(?:erance)?)\b)"
)


@dataclass
class InputRow:
    """A line at or below the header. `values` and `u` are in SI; `values` is None unless it is a row of data."""

    line: int
    cells: list[str]
    is_header: bool = False
    values: dict[str, float] | None = None
    u: dict[str, float] = field(default_factory=dict)
    fault: Problem | None = None
    doubts: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class InputTable:
    """The rows of a table to calculate with, and how the table was written.

    `symbols` are those whose column is not empty, and `stated` has the units that their headers give.

    `notices` are about the file, and about no one row.
    """

    rows: list[InputRow]
    symbols: list[str]
    stated: Mapping[str, str]
    separator: str
    decimal: str
    notices: list[Problem]


def read_input_table(
    path: Path, names: ColumnNames, choice: PartChoice, sought: str | None, constants: Collection[str]
) -> InputTable:
    """A fault of one row stays with that row. The column of the `sought` symbol is not read."""
    file, faults = str(path), list[Problem]()
    guard = partial(noting, faults)
    with_u = {**names, **dict.fromkeys(map(uncertainty_of, names))}
    with located(file):
        parts = file_parts(read_bytes(path, file, MAX_FILE_BYTES), file, WESTERN)
        table, unread = chosen_table(parts, with_u, choice, is_measured=True)
        account = Account(with_u, table.separator, partial(guard, file))
        account.enter(table.rows, table.headers)
        first = table.headers[0]
        rows = {
            line: InputRow(line, list(map(_as_typed, cells))) for line, cells in table.rows[first.index :]
        }
        for run in account.runs:
            rows[run.header.line] = replace(rows[run.header.line], is_header=True)
        unread_names = (HOLDS, sought, uncertainty_of(sought or ""))
        every = [column for run in account.runs for column in symbol_columns(run, with_u, file)]
        usual = table_mark(every, account.runs, table.separator)
        columns = [replace(column, guard=guard) for column in every if column.name not in unread_names]
        columns = with_marks(columns, usual)
        notices = [
            Problem(f"the {part.label} holds numbers too, and is not read", "", file) for part in unread
        ]
        notices += (
            notice.at(file) for run in account.runs for notice in _misspellings(run.header, constants)
        )
        notices += (notice.at(file) for run in account.runs for notice in unused_units(run, with_u))
        _enter_values(rows, account.runs, columns, names)
        doubts = (column.doubt(table.part.is_worksheet) for column in columns)
        notices += (Problem(f"the calculation {doubt}", "", file, first.line) for doubt in doubts if doubt)
    notices += _enter_remarks(rows, account, faults, file)
    filled = [column for column in columns if column.name in names and column.cells]
    symbols = list(dict.fromkeys(column.name for column in filled))
    stated = {column.name: column.stated for column in filled if column.stated}
    decimal = usual if usual and table.separator else "."  # A workbook's numbers have a point.
    return InputTable(
        list(_with_gaps(rows, table.rows[first.index :])), symbols, stated, table.separator, decimal, notices
    )


def _enter_remarks(
    rows: Mapping[int, InputRow], account: Account, faults: Sequence[Problem], file: str
) -> list[Problem]:
    """Give each row its doubts and its first fault. This returns a notice for each line above the header."""
    for line, label in summary_rows(account.runs):
        rows[line].doubts.append(f"the row '{label}' is calculated like any other")
    notices = []
    for passed in account.passed:
        if passed.line not in rows:
            notices.append(
                Problem(f"'{passed.text}' stands above the header, and is left out", "", file, passed.line)
            )
        elif passed.doubt and is_comment(rows[passed.line].cells[0]):
            rows[passed.line].doubts.append(f"not calculated: {passed.doubt}")
        elif passed.doubt:
            remedy = "Fill it in, or start the line with '# ' to make it a comment"
            rows[passed.line].fault = Problem("the row gives no symbol a value", remedy)
    for fault in reversed(faults):
        row = rows.get(fault.line or 0)
        if row is None or row.is_header:
            raise SheetError.of([fault])
        row.fault = fault
    return notices


def _enter_values(
    rows: Mapping[int, InputRow],
    runs: Sequence[RunOfRows],
    columns: Sequence[SymbolColumn],
    names: ColumnNames,
) -> None:
    own = [column for column in columns if column.name in names]
    for column in own:
        if column.cells and column.own is None:
            cause = f"{column.name} is a vector or a matrix, and a cell holds one number"
            raise SheetError(cause, f"Rename the column, and give {column.name}=VALUE", line=column.line)
    require_stated_again(own)
    values, u = values_and_uncertainties(
        runs, own, [column for column in columns if column.name not in names]
    )
    uncertain = [name for name in names if any(name in amounts for amounts in u.values())]
    for line, given in values.items():
        rows[line].values, rows[line].u = given, u[line]
        exact = (name for name in uncertain if name in given and name not in rows[line].u)
        rows[line].doubts += (f"{name} has no uncertainty here, and counts as exact" for name in exact)


def _misspellings(header: HeaderRow, constants: Collection[str]) -> Iterator[Problem]:
    """A notice for each column that may be meant for a constant or an uncertainty, as neither would be missed."""
    given = list(header.symbols.values())
    meant = {name.casefold(): name for name in constants}
    meant |= {
        form.format(name).casefold(): uncertainty_of(name) for name in given for form in _OTHER_FORMS_OF_U
    }
    for index, cell in enumerate(header.cells):
        name = meant.get(split_header(cell)[0].casefold())
        to_the_left = [
            symbol for place, symbol in header.symbols.items() if place < index and "(" not in symbol
        ]
        if not name and to_the_left and _SPEAKS_OF_U.search(cell):
            name = uncertainty_of(to_the_left[-1])
        if name and name not in given and index not in header.symbols:
            cause = f"the column '{cell}' is no symbol, and is only passed on"
            yield Problem(cause, f"Did you mean '{name}'?", line=header.line)


def _as_typed(cell: str) -> str:
    cell = whole_text(cell)
    if isinstance(cell, TidiedText):
        return cell.whole
    # A workbook holds 7 as 7.0.
    return cell.removesuffix(".0") if isinstance(cell, StoredNumber) else cell.replace(LINE_BREAK, "\n")


def _with_gaps(rows: Mapping[int, InputRow], filled: Sequence[GridRow]) -> Iterator[InputRow]:
    """The rows, and the empty ones among them, so that the results can be pasted beside the table."""
    expected = filled[0][0]
    for line, cells in filled:
        yield from (InputRow(empty, []) for empty in range(expected, line))
        yield rows[line]
        expected = line + 1 + "".join(cells).count(LINE_BREAK)
