"""A check's table file to values of the symbols, in SI."""

import hashlib
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

from formulasheet import limits
from formulasheet.errors import SheetError, located, nearest_word, suggest
from formulasheet.files import WESTERN, read_bytes
from formulasheet.tables.accounting import Account, PassedLine, RunOfRows
from formulasheet.tables.cells import is_bare_number, is_missing, read_cell
from formulasheet.tables.headers import ColumnNames, HeaderRow, find_headers, name_and_unit, rows_of_names
from formulasheet.tables.layout import (
    HEAD_ROWS,
    find_layout,
    is_comment,
    says_simulated,
    split_header,
    unbracket,
    unmarked,
)
from formulasheet.tables.parts import FilePart, PartChoice, file_parts, listed, named_part
from formulasheet.tables.symbol_column import SymbolColumn, table_mark, with_marks
from formulasheet.tables.table import MAX_COLUMNS, MAX_FILE_BYTES, Grid, GridRow, too_large
from formulasheet.tables.text import SEPARATORS
from formulasheet.tables.uncertainties import uncertainty_of, values_and_uncertainties, with_uncertain_numbers
from formulasheet.tables.unit_columns import units_beside, with_unit

_SUMMARY = re.compile(r"\s*(?:(?:grand |sub)?totals?|sum|Σ|mean|average|avg|median)\W*", re.IGNORECASE)


@dataclass(frozen=True)
class KnownValues:
    """The values on each line of data, and everything in the file that gave none."""

    rows: dict[int, dict[str, float]]
    header_line: int
    part: str  # as `FilePart.label`
    passed: tuple[PassedLine, ...]
    text_columns: tuple[str, ...]
    doubts: tuple[str, ...]  # Each continues a check's title.
    u: dict[int, dict[str, float]]  # by line, as `rows`; only a measurement's table has any
    sha256: str
    is_simulated: bool


@dataclass(frozen=True)
class PartRows:
    """The filled rows of one part of a file, and the headers among them."""

    part: FilePart
    rows: list[GridRow]
    separator: str
    headers: list[HeaderRow]

    @property
    def symbol_count(self) -> int:
        """How many symbols it gives values."""
        has_numbers = any(read_cell(cell) for _, cells in self.rows for cell in cells)
        return max((len(header.symbols) for header in self.headers if has_numbers), default=0)


def read_known_values(
    path: Path, file: str, names: ColumnNames, choice: PartChoice, is_measured: bool = False
) -> KnownValues:
    """Read a table whose header names symbols. Whatever could be a row and cannot be read as one is an error."""
    of_uncertainties = dict.fromkeys(map(uncertainty_of, names if is_measured else ()))
    names = {**names, **of_uncertainties}
    with located(file):
        data = read_bytes(path, file, MAX_FILE_BYTES)
        table, unread = chosen_table(file_parts(data, file, WESTERN), names, choice, is_measured)
        account = Account(names, table.separator)
        account.enter(table.rows, table.headers)
        text_columns = [name for run in account.runs for name in _text_columns(run, account.runs, names)]
        columns = [column for run in account.runs for column in symbol_columns(run, names, file)]
        columns = with_marks(columns, table_mark(columns, account.runs, table.separator))
        u_columns = [column for column in columns if column.name in of_uncertainties]
        columns = [column for column in columns if column.name not in of_uncertainties]
        require_stated_again(columns)
        if not any(run.rows for run in account.runs):
            remedy = "Put the values below it"
            raise SheetError("the header has no rows of numbers", remedy, line=table.headers[0].line)
        doubts = [f"does not read the {part.label} of {file}, which holds numbers too" for part in unread]
        doubts += islice(_summaries(account.runs, file), 1)
        rows, u = values_and_uncertainties(account.runs, columns, u_columns)
        doubts += filter(None, (column.doubt(table.part.is_worksheet) for column in columns))
    is_simulated = is_measured and any(says_simulated(" ".join(cells)) for _, cells in table.rows)
    sha256 = hashlib.sha256(data).hexdigest()
    passed, ignored = tuple(account.passed), tuple(dict.fromkeys(text_columns))
    return KnownValues(
        rows, table.headers[0].line, table.part.label, passed, ignored, tuple(doubts), u, sha256, is_simulated
    )


def chosen_table(
    parts: list[FilePart], names: ColumnNames, choice: PartChoice, is_measured: bool
) -> tuple[PartRows, list[FilePart]]:
    """The rows of the part whose header names symbols, and the other parts that hold numbers."""
    if choice.name is not None:
        parts = [named_part(parts, choice)]
    table, unread = _chosen([_candidate(part, names, is_measured) for part in parts], choice.option)
    if not table.headers:
        raise _without_header(table, names)
    return table, unread


def _candidate(part: FilePart, names: ColumnNames, is_measured: bool) -> PartRows:
    """The part's rows. A text is cut at the separator that its numbers suggest, unless a header shows another."""

    def symbols_named(grid: Grid) -> tuple[int, int]:
        head = list(islice(_filled(grid.rows), HEAD_ROWS))
        counts = [(len(row.symbols), is_comment(head[row.index][1][0])) for row in rows_of_names(head, names)]
        plain = max((count for count, is_commented in counts if not is_commented), default=0)
        return plain if plain > 1 else 0, max(counts, default=(0,))[0]

    separator = None
    if not part.is_worksheet:
        named = {mark: symbols_named(part.shown(mark)) for mark in (None, *SEPARATORS)}
        if any(count for mark, (_, count) in named.items() if mark != " "):
            del named[" "]  # Any title that mentions the symbols would pass for a header between blanks.
        separator = max(named, key=named.__getitem__)
    grid = part.shown(separator)
    rows = list(islice(_filled(grid.rows), limits.ROWS + HEAD_ROWS + 1))
    if is_measured:
        rows = list(with_uncertain_numbers(rows))
    headers = find_headers(rows, names)
    if headers and len(rows) > limits.ROWS + HEAD_ROWS:
        raise too_large("the table", limits.ROWS, "rows")
    return PartRows(part, rows, grid.separator, headers)


def _filled(rows: Iterable[GridRow]) -> Iterator[GridRow]:
    for line, cells in rows:
        if "".join(cells[MAX_COLUMNS:]).strip():
            raise too_large("the table", MAX_COLUMNS, "columns")
        if "".join(cells).strip():
            yield line, cells[:MAX_COLUMNS]


def _chosen(candidates: list[PartRows], option: str) -> tuple[PartRows, list[FilePart]]:
    """The one part whose header names symbols, and the other parts that hold numbers."""
    if not candidates:
        raise SheetError("the workbook has no worksheet", "Save it again")
    best = max(
        candidates, key=lambda each: (min(each.symbol_count, 2), not each.part.is_hidden, len(each.rows))
    )
    rivals = [each.part for each in candidates if each.symbol_count >= 2 and not each.part.is_hidden]
    if len(rivals) > 1:
        remedy = f"Choose one with {option}, and take each of the others by itself"
        raise SheetError(f"several tables name the formula's symbols: {listed(rivals)}", remedy, line=1)
    others = (each for each in candidates if each is not best)
    return best, [each.part for each in others if each.symbol_count or _has_pair_of_numbers(each.rows)]


def _has_pair_of_numbers(rows: Sequence[GridRow]) -> bool:
    return any(sum(bool(read_cell(cell)) for cell in cells) > 1 for _, cells in rows)


def _without_header(table: PartRows, names: ColumnNames) -> SheetError:
    layout = find_layout(table.rows[:HEAD_ROWS], table.separator)
    if layout.header_line is None:
        return SheetError("the table has no header", "Add a first row of symbols, as in 'T (ms)'", line=1)
    headers = [header for header in layout.headers if header]
    near = (header for header in headers if nearest_word(split_header(header)[0], names))
    return _no_symbol(next(near, headers[-1]), names, layout.header_line)


def _no_symbol(header: str, names: Iterable[str], line: int) -> SheetError:
    remedy = suggest(split_header(header)[0], names, "Name it as a symbol, or remove it")
    return SheetError(f"the column '{header}' is no symbol of the formula", remedy, line=line)


def _text_columns(run: RunOfRows, runs: list[RunOfRows], names: ColumnNames) -> Iterator[str]:
    """The headers of the columns that label the rows. One that seems to hold measurements is refused."""
    header = run.header
    lacking = [name for name in names if name not in header.symbols.values()]
    for index, text in enumerate(header.cells[: header.width]):
        if index in header.symbols or units_beside(run, index - 1, names):
            continue
        alike = (each for each in runs if list(each.header.cells[index : index + 1]) == [text])
        by_run = [
            [c[index] for _, c in each.rows if index < len(c) and not is_missing(c[index])] for each in alike
        ]
        cells = [cell for each in by_run for cell in each]
        is_misspelt = nearest_word(split_header(text)[0], lacking) and any(map(read_cell, cells))
        if is_misspelt or (cells and all(map(is_bare_number, cells)) and not _only_tags(by_run)):
            raise _no_symbol(text, names, header.line)
        if cells:
            yield text or f"column {index + 1}"


def _summaries(runs: list[RunOfRows], file: str) -> Iterator[str]:
    """A doubt for each row that is labelled as a total or an average, for which a right formula need not hold."""
    for line, label in summary_rows(runs):
        remedy = "If it sums up the others, start it with '# '"
        yield f"judges the row '{label}' ({file}:{line}) like any other. {remedy}"


def summary_rows(runs: list[RunOfRows]) -> Iterator[tuple[int, str]]:
    """The line and the label of each row that is labelled as a total or an average."""
    for run in runs:
        for line, cells in run.rows:
            if label := next(filter(_SUMMARY.fullmatch, cells[: min(run.header.symbols)]), None):
                yield line, label.strip()


def _only_tags(by_run: list[list[str]]) -> bool:
    """Whether a column's numbers only count the rows, or say true and false."""
    cells = [cell.strip().lower() for each in by_run for cell in each]
    if set(cells) <= {"true", "false"}:
        return True
    if not all(map(str.isdecimal, cells)) or int(cells[0]) > 1:
        return False
    return all(int(cell) == int(each[0]) + step for each in by_run for step, cell in enumerate(each))


def symbol_columns(run: RunOfRows, names: ColumnNames, file: str) -> Iterator[SymbolColumn]:
    header = run.header
    units = header.under_symbols(unmarked(run.units[1]) if run.units else [])
    by_row = [(line, header.under_symbols(cells)) for line, cells in run.rows]
    for place, (index, name) in enumerate(header.symbols.items()):
        if list(header.symbols.values()).count(name) > 1:
            remedy = "Remove one, or put tables that stand side by side one below the other"
            raise SheetError(f"two columns give {name}", remedy, line=header.line)
        cells = {line: cells[place] for line, cells in by_row if not is_missing(cells[place])}
        units_by_line = units_beside(run, index, names)
        cells = {line: with_unit(cell, units_by_line.get(line, "")) for line, cell in cells.items()}
        stated = name_and_unit(header.cells[index], names)[1]
        column = SymbolColumn(name, names.get(name), stated, file, header.line, cells)
        if run.units and not is_missing(units[place]):
            below = unbracket(units[place])
            if column.stated not in (None, below):
                cause = f"the header gives {name} in {column.stated}, and the row below it in {below}"
                raise SheetError(cause, "Give the unit once", line=run.units[0])
            column = replace(column, stated=below, line=run.units[0])
        yield column


def require_stated_again(columns: list[SymbolColumn]) -> None:
    """A header that drops the unit of an earlier one may mean that unit, or the symbol's."""
    stated: dict[str, SymbolColumn] = {}
    for column in columns:
        earlier = stated.get(column.name)
        if column.stated:
            stated[column.name] = column
        elif earlier and earlier.unit() != column.own and any(map(is_bare_number, column.cells.values())):
            cause = f"{column.name} is in {earlier.stated} on line {earlier.line}, and has no unit here"
            raise SheetError(cause, "Give the unit in each header", line=column.line)
