"""Which column of a log is the clock and which the swing. Where that is ambiguous, the user is asked."""

from __future__ import annotations

import re

import numpy as np

from formulasheet.errors import SheetError, suggest
from formulasheet.pendulum import headers
from formulasheet.pendulum.options import Signal, Wording
from formulasheet.tables.table import Column, Table

# One axis stands for the swing if the others move this much less: it then holds 96 % of the amplitude.
_DOMINANCE = 5
_AXIS = re.compile(r"(?:\b|(?<=\b[gvwω]))[xyz]\b")  # As in "gyro x", "gx" or "ωx".


def label(column: Column) -> str:
    return f"column {column.number}" + (f" '{column.header}'" if column.header else "")


def named_column(table: Table, wanted: str, flag: str) -> Column:
    """The column that a flag names by header, by name without the unit, or by number."""
    found: list[Column] = []
    for same in (
        lambda column: column.header == wanted,
        lambda column: column.name == wanted,
        lambda column: str(column.number) == wanted.strip(),
        lambda column: headers.words(wanted) in (headers.words(column.header), headers.words(column.name)),
        lambda column: headers.words(column.header).startswith(headers.words(wanted) + " "),
    ):
        found = found or list(filter(same, table.columns))
    if not found:
        hint = suggest(wanted, [column.header for column in table.columns])
        raise SheetError(
            f"{flag} '{wanted}' names no column", f"{hint} There are {_listed(table.columns)}".strip()
        )
    if len(found) > 1:
        raise SheetError(f"{flag} '{wanted}' fits {_listed(found)}", "Give the column's number")
    if not found[0].has_numbers:
        raise SheetError(
            f"{label(found[0])} holds no numbers", f"Name another with {flag}", line=table.header_line
        )
    return found[0]


def time_column(table: Table, but: Column | None, name: Wording) -> Column | None:
    """The clock among all columns `but` one: by its header, or else the only one that counts up, or None."""
    columns = [column for column in table.columns if column.has_numbers and column is not but]
    clocks = [column for column in columns if headers.is_time(column)]
    for preferred in (
        lambda column: column.name != "monitor clock",  # The board's own clock beats the computer's.
        _counts_up,
        headers.names_time,
    ):
        clocks = list(filter(preferred, clocks)) or clocks
    if not clocks and len(columns) + (but is not None) > 1:
        clocks = [column for column in columns if _counts_up(column) and not headers.is_index(column)]
        clocks = [column for column in clocks if not _numbers_rows(column)] or clocks
    if len(clocks) > 1:
        raise SheetError(
            f"the time could be {_listed(clocks)}", f"Choose with {name('time')}", line=table.header_line
        )
    return clocks[0] if clocks else None


def signal_column(table: Table, clock: Column | None, signal: Signal | None, name: Wording) -> Column:
    """The only column that moves, the only angle, or the one axis that moves far more than the others."""
    moving = [
        column
        for column in table.columns
        if column is not clock and column.has_numbers and _spread(column) > 0 and not headers.is_time(column)
    ]
    columns = [column for column in moving if not _counts_up(column)] or moving
    if not columns:
        raise SheetError(
            "no column beside the time holds numbers that change",
            "Check that the sensor was logged",
            line=table.header_line,
        )
    columns = [
        column for column in columns if not re.search(r"\babs|magnitude", column.name.lower())
    ] or columns
    for wanted in (signal,) if signal else ("angle", "rate"):
        if fitting := [column for column in columns if _kind(column) == wanted]:
            columns = fitting
            break
    if len(columns) == 1:
        return columns[0]
    first, second, *_ = sorted(columns, key=_spread, reverse=True)
    # An accelerometer's liveliest axis may be the one along the rod, which swings at twice the frequency.
    if (
        _are_axes_of_one_sensor(columns)
        and _kind(first) != "acceleration"
        and _spread(first) > _DOMINANCE * _spread(second)
    ):
        return first
    raise SheetError(
        f"the swing could be {_listed(columns)}", f"Choose with {name('column')}", line=table.header_line
    )


def _are_axes_of_one_sensor(columns: list[Column]) -> bool:
    """Whether their headers differ only in one x, y or z."""
    texts = [headers.words(column.header) for column in columns]
    return (
        all(len(_AXIS.findall(text)) == 1 for text in texts)
        and len({_AXIS.sub("", text) for text in texts}) == 1
    )


def _kind(column: Column) -> Signal | None:
    unit = headers.header_unit(column)
    return (
        (unit and unit.signal) or headers.named_signal(column) or ("angle" if unit and unit.radians else None)
    )


def _spread(column: Column) -> float:
    with np.errstate(over="ignore", invalid="ignore"):
        return float(np.nanstd(column.values))


def _counts_up(column: Column) -> bool:
    """Whether it rises as a clock does. One that restarts once or twice counts, and is refused later for that."""
    steps = np.diff(column.values[~np.isnan(column.values)])
    return bool(np.sum(steps < 0) <= min(2, len(steps) // 20) and np.sum(steps > 0) > len(steps) / 50)


def _numbers_rows(column: Column) -> bool:
    return bool(np.median(np.diff(column.values[~np.isnan(column.values)])) == 1)


def _listed(columns: list[Column] | tuple[Column, ...]) -> str:
    return ", ".join(map(label, columns[:12])) + (", ..." if len(columns) > 12 else "")
