"""Accounts for every line of a check's table: it is a header, a row of data, an error, or listed as passed over.

A formula earns its mark on these rows, so a line that could be one of them is never dropped on a guess.
"""

import re
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field
from itertools import pairwise

from formulasheet.equations.symbol_names import find_name
from formulasheet.errors import SheetError, nearest_word
from formulasheet.tables.cells import as_unit, is_bare_number, is_missing, read_cell
from formulasheet.tables.headers import ColumnNames, HeaderRow
from formulasheet.tables.layout import is_comment, is_units, unbracket, unmarked
from formulasheet.tables.table import QUOTED_CHARACTERS, GridRow

#: A digit before any word, or what a spreadsheet shows in place of a number.
_MEANT_AS_NUMBER = re.compile(r"[\W_]*\w?[\W_]*\d|[=#]|Err:\d|[-+−]?(?:inf|infinity|∞)$", re.IGNORECASE)
_ANY_SEPARATOR = re.compile(r"""[\s,;|"=#]+|(?<=[^\W\d]):""")
_RULE = re.compile(r"[-=_+:|,;\s]*[-=_]{3}[-=_+:|,;\s]*")
_COMMENT_IT = "or start the line with '# ' to make it a comment"


@dataclass
class RunOfRows:
    """A header, the row of units below it if there is one, and its rows of data."""

    header: HeaderRow
    units: GridRow | None = None
    rows: list[GridRow] = field(default_factory=list)


@dataclass(frozen=True)
class PassedLine:
    """A line that gives no values. `doubt` says why it deserves a look; a plain title or comment has none."""

    line: int
    text: str
    doubt: str = ""


@dataclass
class Account:
    """Sorts the rows of one table. Each ends up in one of `runs`, or in `passed`, or is an error.

    `guard` is entered with the line of each row below a header. It may take in that row's error.
    """

    names: ColumnNames
    separator: str
    guard: Callable[[int], AbstractContextManager[object]] = nullcontext
    runs: list[RunOfRows] = field(default_factory=list)
    passed: list[PassedLine] = field(default_factory=list)

    def enter(self, rows: Sequence[GridRow], headers: Sequence[HeaderRow]) -> None:
        words = [""]
        for row in rows[: headers[0].index]:
            self._pass(row, self._doubt_above(row, words, headers[0]))
            if not any(map(is_bare_number, row[1])):
                words = row[1]
        ends = [*(header.index for header in headers[1:]), len(rows)]
        for header, end in zip(headers, ends, strict=True):
            self._enter_run(RunOfRows(header), rows[header.index + 1 : end], is_last=end == len(rows))

    def _enter_run(self, run: RunOfRows, rows: Sequence[GridRow], is_last: bool) -> None:
        self.runs.append(run)
        header = run.header
        last_data = max((line for line, cells in rows if _is_data(cells, header)), default=0)
        for row in rows:
            with self.guard(row[0]):
                self._enter_row(run, row, last_data, is_last)

    def _enter_row(self, run: RunOfRows, row: GridRow, last_data: int, is_last: bool) -> None:
        (line, cells), header = row, run.header
        if not run.rows and not run.units and self._is_units(cells, header):
            run.units = row
        elif _is_data(cells, header):
            self._require_aligned(row, header)
            run.rows.append(row)
        elif is_comment(cells[0]):
            self._pass(row, self._doubt_of_comment(cells, header))
        elif _is_rule(cells):
            self._pass(row)
        else:
            words = [cell for cell in header.under_symbols(cells) if not is_missing(cell)]
            # Words under several symbols, with data below them, may be other names or units for it.
            if self._has_row_of_numbers(cells) or (len(words) > 1 and line < last_data):
                raise self._misfit(row, header)
            is_title = line > last_data and not is_last and bool(words)
            self._pass(row, "" if is_title else "it gives no symbol a value")

    def _is_units(self, cells: Sequence[str], header: HeaderRow) -> bool:
        """Whether a row between the header and its data gives units. Any words do, so a misspelt unit is an error."""
        if not is_comment(cells[0]):
            has_words = not all(map(is_missing, header.under_symbols(cells))) and not _is_rule(cells)
            return header.is_units(cells) or (has_words and not _is_data(cells, header))
        if not header.is_units(cells):
            return False
        typed = zip(header.symbols.values(), header.under_symbols(unmarked(cells)), strict=True)
        pairs = [(self.names.get(name), as_unit(unbracket(cell))) for name, cell in typed if cell]
        return is_units(cells) or all(
            own and given and own.dimension == given.dimension for own, given in pairs
        )

    def _doubt_above(self, row: GridRow, words: Sequence[str], header: HeaderRow) -> str:
        """The doubt about a line above the first header. `words` is the nearest earlier line with no number."""
        line, cells = row
        if is_comment(cells[0]) and not _is_data(cells, header):
            return self._doubt_of_comment(cells, header)
        if _fills_columns(cells, header):
            if not self._names_settings(words, cells):
                cause = f"the row '{self._text(cells)}' stands above the header on line {header.line}"
                raise SheetError(cause, f"Put a header above it, {_COMMENT_IT}", line=line)
        elif sum(map(is_bare_number, cells)) < 2 and not self._is_all_numbers(cells):
            return ""
        return "it stands above the header"

    def _names_settings(self, names: Sequence[str], values: Sequence[str]) -> bool:
        """Whether each value is under a name of its own, and none of those is like a symbol."""
        names, values = ([cell for cell in unmarked(cells) if cell] for cells in (names, values))
        is_unlike = not any(re.search(r"\b\d", name) or nearest_word(name, self.names) for name in names)
        return len(names) == len(values) and is_unlike

    def _doubt_of_comment(self, cells: Sequence[str], header: HeaderRow) -> str:
        bare = unmarked(cells)
        values = header.under_symbols(bare)
        numbers = sum(map(is_bare_number, bare))
        fills_most = numbers > 1 or (numbers == 1 and len(values) <= 2 and any(map(is_bare_number, values)))
        if fills_most or all(map(read_cell, values)) or self._is_all_numbers(bare):
            return "it looks like a row, and is marked as a comment"
        if sorted(bare) == sorted(header.cells) and bare != header.cells:
            return "it names the columns in another order, and is marked as a comment"
        return ""

    def _has_row_of_numbers(self, cells: Sequence[str]) -> bool:
        """Whether two cells are numbers, or two numbers follow each other, however separated or labelled."""
        are_numbers = [is_bare_number(token) for token in self._tokens(cells)]
        return sum(map(is_bare_number, cells)) > 1 or any(map(all, pairwise(are_numbers)))

    def _is_all_numbers(self, cells: Sequence[str]) -> bool:
        return self._has_row_of_numbers(cells) and all(map(read_cell, self._tokens(cells)))

    def _tokens(self, cells: Sequence[str]) -> list[str]:
        tokens = _ANY_SEPARATOR.split(" ".join(cells))
        return [token for token in tokens if token and not find_name(token, self.names)]

    def _require_aligned(self, row: GridRow, header: HeaderRow) -> None:
        """Refuse a row whose cells may have moved, because it has too many or too few."""
        cells = row[1]
        is_short = len(cells) <= max(header.symbols)
        beyond = [cell for cell in cells[header.width :] if not is_missing(cell)]
        labels = [cell for column, cell in enumerate(cells[: header.width]) if column not in header.symbols]
        if (
            any(map(is_bare_number, beyond))
            or (is_short and self.separator == " ")  # Between blanks an empty cell leaves no trace.
            or ((is_short or (beyond and self.separator == ",")) and any(map(is_bare_number, labels)))
        ):
            raise self._misfit(row, header)

    def _misfit(self, row: GridRow, header: HeaderRow) -> SheetError:
        line, cells = row
        remedy = f"Mend it, {_COMMENT_IT}"
        if len(cells) > header.width:
            remedy = "Name every column"
            if self.separator == ",":
                remedy += ". If commas also stand in numbers or remarks, save the file with semicolons"
        cause = f"the row '{self._text(cells)}' does not fit the header on line {header.line}"
        return SheetError(cause, remedy, line=line)

    def _pass(self, row: GridRow, doubt: str = "") -> None:
        self.passed.append(PassedLine(row[0], self._text(row[1]), doubt))

    def _text(self, cells: Sequence[str]) -> str:
        separator = self.separator if self.separator.strip() else " "
        return separator.join(cells).strip(f"{separator} ")[:QUOTED_CHARACTERS]


def _is_data(cells: Sequence[str], header: HeaderRow) -> bool:
    """Whether a row is meant to give values. In a column of labels, a comment's mark may begin a label."""
    values = header.under_symbols(cells)
    if not is_comment(cells[0]):
        return any(
            read_cell(cell) or (_MEANT_AS_NUMBER.match(cell) and not _is_idle(cell)) for cell in values
        )
    label = cells[0].strip()
    if 0 in header.symbols or len(cells) <= max(header.symbols):
        return False
    if re.match(r"#\d|# \d\S*$", label):
        return any(map(read_cell, values))
    return not re.match(r"(?:#+|//)\s|`", label) and _fills_columns(cells, header)


def _is_rule(cells: Sequence[str]) -> bool:
    """Whether a row only draws a line, as ---|--- does."""
    return bool(_RULE.fullmatch("".join(cells)))


def _is_idle(cell: str) -> bool:
    return is_missing(cell) or bool(_RULE.fullmatch(cell))


def _fills_columns(cells: Sequence[str], header: HeaderRow) -> bool:
    """Whether a row has numbers under the symbols, and no words."""
    filled = [cell for cell in header.under_symbols(cells) if not is_missing(cell)]
    return len(filled) >= min(2, len(header.symbols)) and all(map(read_cell, filled))
