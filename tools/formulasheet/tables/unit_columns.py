"""A column of units to the right of a symbol's, as meters export their readings."""

import re
from collections.abc import Iterator

from formulasheet.errors import Problem
from formulasheet.quantities.unit import Unit
from formulasheet.tables.accounting import RunOfRows
from formulasheet.tables.cells import (
    StoredNumber,
    UncertainNumber,
    as_unit,
    is_missing,
    read_cell,
    whole_text,
)
from formulasheet.tables.headers import ColumnNames

_HEADER = re.compile(r"|.*(?<![a-z])units?(?![a-z]).*", re.IGNORECASE)


def units_beside(run: RunOfRows, index: int, names: ColumnNames) -> dict[int, str]:
    """By line, the units that the next column gives the symbol in this one. It is empty if there is no such column.

    Under any other header than 'unit', all its cells must fit the symbol, and single letters may be mere labels.
    """
    header, beside = run.header, index + 1
    own = names.get(header.symbols.get(index, ""))
    if own is None or beside in header.symbols:
        return {}
    texts = {
        line: row[beside].strip() for line, row in run.rows if row[beside:] and not is_missing(row[beside])
    }
    distinct = set(texts.values())

    def fits(text: str) -> bool:
        unit = _as_word_unit(text)
        return unit is not None and unit.dimension == own.dimension

    if _HEADER.fullmatch("".join(header.cells[beside : beside + 1])):
        return texts if any(map(fits, distinct)) else {}
    return texts if all(map(fits, distinct)) and any(len(text) > 1 for text in distinct) else {}


def unused_units(run: RunOfRows, names: ColumnNames) -> Iterator[Problem]:
    """A notice for each column that is headed as units and holds some, but gives them to no symbol."""
    for index, title in enumerate(run.header.cells):
        if title and _HEADER.fullmatch(title) and not units_beside(run, index - 1, names):
            texts = {row[index].strip() for _, row in run.rows if row[index:]}
            if index not in run.header.symbols and any(text and _as_word_unit(text) for text in texts):
                remedy = "If they are a symbol's, move it just right of that symbol's column"
                yield Problem(f"the units in the column '{title}' are not used", remedy, line=run.header.line)


def _as_word_unit(text: str) -> Unit | None:
    """The unit that a cell names. '1' counts as a number, and not as a unit."""
    return None if read_cell(text) else as_unit(text)


def with_unit(cell: str, unit: str) -> str:
    """The cell as if the unit were typed in it, unless it is."""
    if not unit or whole_text(cell).endswith(f" {unit}"):
        return cell
    if isinstance(cell, UncertainNumber):
        return UncertainNumber(cell, f"{cell.whole} {unit}")
    return StoredNumber(f"{cell} {unit}") if isinstance(cell, StoredNumber) else f"{cell} {unit}"
