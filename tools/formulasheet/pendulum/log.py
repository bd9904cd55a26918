"""A logger's file to a trace in seconds, with a statement of the columns and units that were used."""

import math
import re
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from formulasheet.errors import SheetError, located
from formulasheet.pendulum import columns
from formulasheet.pendulum.columns import SignalUnit
from formulasheet.pendulum.options import LogOptions, Signal, Wording
from formulasheet.quantities.arrays import Floats
from formulasheet.quantities.formatting import PLAIN
from formulasheet.tables.parts import PartChoice
from formulasheet.tables.reading import read_table
from formulasheet.tables.table import Column, Table

_SAYS_SIMULATED = re.compile(r"(?<!not )(?<!no )\b(?:simulated|synthetic)\b", re.IGNORECASE)
_LARGEST_VALUE = 1e30
#: Loggers name their columns in the language of the computer that they run on.
_CODE_PAGES = ("cp1252", "cp1250", "cp1251", "cp1253", "cp932", "cp949", "gb18030")


@dataclass(frozen=True, eq=False)
class Readings:
    """What a sensor read, in the log's own unit, at strictly rising times in seconds."""

    time: Floats
    values: Floats
    signal: Signal
    unit: SignalUnit


@dataclass(frozen=True, eq=False)
class Log:
    """The readings of a log, with where they come from and what was doubtful."""

    trace: Readings
    file: str
    sha256: str
    time_source: str
    signal_source: str
    simulated: bool
    warnings: tuple[str, ...]


def read_log(path: Path, options: LogOptions, shown_as: str | None = None) -> Log:
    """Read a log, choosing whatever `options` leave open or asking for the flag that would settle it."""
    _check(options)
    file = shown_as or str(path)
    choice = PartChoice(options.table, options.name("table", placeholder="NAME"))
    table = read_table(path, shown_as=file, code_pages=_CODE_PAGES, choice=choice)
    with located(file):
        return _log(table, options, file)


def _check(options: LogOptions) -> None:
    name = options.name
    for option, value in (("rate", options.rate), ("counts_per_turn", options.counts_per_turn)):
        if value is not None and not 1e-9 < value < 1e15:
            raise SheetError(f"{name(option)} is {PLAIN.value(value)}", "Give a positive number")
    if options.window and not options.window[0] < options.window[1]:
        remedy = "Give two times in seconds, the earlier first"
        raise SheetError(f"{name('window')} does not end after it starts", remedy)


def _log(table: Table, options: LogOptions, file: str) -> Log:
    name = options.name
    column = None if options.column is None else columns.named_column(table, options.column, name("column"))
    if options.time is not None:
        clock: Column | None = columns.named_column(table, options.time, name("time"))
    else:
        clock = None if options.rate else columns.time_column(table, column, name)
    column = column or columns.signal_column(table, clock, options.signal, name)
    if column is clock:
        remedy = "Name two different ones"
        raise SheetError(f"{name('time')} and {name('column')} name the same column", remedy)
    warnings = _omissions(table, clock, column)
    time, time_source = _seconds(table, clock, options, warnings)
    signal, unit = _meaning(column, options, warnings)
    usable = (np.abs(time) < _LARGEST_VALUE) & (np.abs(column.values) < _LARGEST_VALUE)
    if usable.sum() < 12:
        cause = f"the log has {usable.sum()} usable rows, too few to hold the cycles of a swing"
        raise SheetError(cause, "Log for longer")
    time, values = _rising(time[usable], column.values[usable], table.lines[usable], name, warnings)
    source = f"{columns.label(column)}: {signal} in {unit.text}"
    if unit.text.startswith("counts") and unit.radians:
        source += f", {PLAIN.value(math.tau / unit.radians)} a turn"
    if table.part:
        source += f" ({table.part})"
    if table.others:
        others = ", ".join(f"'{other}'" for other in table.others)
        how = name("table", placeholder="NAME")
        warnings.append(f"The {table.part} was read, and not {others}. Choose a worksheet with {how}.")
    simulated = any(_SAYS_SIMULATED.search(text) for text in (*table.preamble, columns.words(column.header)))
    trace = Readings(time, values, signal, unit)
    return Log(trace, file, table.sha256, time_source, source, simulated, tuple(warnings))


def _omissions(table: Table, clock: Column | None, column: Column) -> list[str]:
    found = [
        f"Left out {skipped.count} {what}; the first is '{skipped.text}' on line {skipped.line}."
        for skipped, what in (
            (table.skipped, "row(s) that do not fit the table"),
            (clock.unreadable if clock else None, "time(s) that are not numbers"),
            (column.unreadable, "reading(s) that are not numbers"),
        )
        if skipped
    ]
    steps = np.diff(table.lines)
    if clock is None and len(steps) and steps.max() > steps.min():
        line = table.lines[np.argmax(steps > steps.min())] + 1
        found.append(f"Line {line} holds no sample and was given no time. If one was lost there, write nan.")
    return found


def _seconds(
    table: Table, clock: Column | None, options: LogOptions, warnings: list[str]
) -> tuple[Floats, str]:
    """Each row's time, and a statement of where it comes from."""
    name = options.name
    if clock is None:
        if options.rate is None:
            rate = name("rate", placeholder="HZ")
            remedy = f"Give the samples per second with {rate}, or name the column with {name('time')}"
            raise SheetError("the log has no time column", remedy)
        clock = next((c for c in table.columns if columns.is_index(c) and c.has_numbers), None)
        if clock is None:  # No column numbers the samples either.
            times = np.arange(len(table.lines)) / options.rate
            return times, f"one row every 1/{PLAIN.value(options.rate)} s"
    source = columns.label(clock)
    stated = None if columns.has_factor(clock.unit) else columns.time_unit(clock.header)
    if options.rate:
        if stated or options.time_unit:
            remedy = f"Leave out {name('rate')} or {name('time')}"
            raise SheetError(f"{source} has a unit of time, so {name('rate')} contradicts it", remedy)
        return clock.values / options.rate, f"{source}, counting {PLAIN.value(options.rate)} a second"
    if options.time_unit is not None:
        given = columns.time_unit(options.time_unit)
        if given is None or columns.has_factor(options.time_unit):
            remedy = "Use s, ms, us, ns or min"
            raise SheetError(f"{name('time_unit')} '{options.time_unit}' is not known", remedy)
        if stated and stated != given:
            warnings.append(f"The header gives the time in {stated[0]}; it was read in {given[0]} as asked.")
        stated = given
    if stated:
        return clock.values * stated[1], f"{source} in {stated[0]}"
    steps = np.diff(clock.values[~np.isnan(clock.values)])
    # Nobody logs a pendulum as seldom as every half second, so such steps are in some smaller unit.
    if clock.unit or (np.any(steps > 0) and np.median(steps[steps > 0]) >= 0.5):
        raise SheetError(
            f"the unit of time in {source} is not known",
            f"Give it with {name('time_unit')} (s, ms, us or ns),"
            f" or the samples per second with {name('rate', placeholder='HZ')}",
            line=table.header_line,
        )
    return clock.values, f"{source}, taken to be in s"


def _meaning(column: Column, options: LogOptions, warnings: list[str]) -> tuple[Signal, SignalUnit]:
    """What the column measures, and its unit. The options override the header."""
    name = options.name
    stated = columns.header_unit(column)
    unit = stated if options.unit is None else columns.given_unit(options.unit, name)
    if options.counts_per_turn:
        remedy = "Leave out one of them"
        radians = math.tau / options.counts_per_turn
        if unit and unit.text == "counts" and unit.radians and not math.isclose(unit.radians, radians):
            raise SheetError(f"{name('counts_per_turn')} contradicts {name('unit')}", remedy)
        if unit and not unit.text.startswith("counts") and (unit.radians or options.unit):
            raise SheetError(f"{name('counts_per_turn')} does not fit readings in {unit.text}", remedy)
        unit = SignalUnit("counts", radians, unit.signal if unit else None)
    if stated and stated.radians and unit and unit.radians and not math.isclose(stated.radians, unit.radians):
        warnings.append(f"The header gives the unit as {stated.text}; it was read in {unit.text} as asked.")
    if options.signal and unit and unit.signal not in (None, options.signal):
        remedy = f"Correct one, or give {name('unit')}"
        raise SheetError(f"{name('signal')} {options.signal} does not fit the unit {unit.text}", remedy)
    by_unit = next((each.signal for each in (unit, stated) if each and each.signal), None)
    signal = options.signal or by_unit or columns.named_signal(column) or "angle"
    if unit is None:
        if signal == "angle" and not options.spring:
            raise SheetError(
                f"{columns.label(column)} does not say its unit, and the amplitude correction depends on it",
                f"Give {name('unit', 'deg')}, {name('unit', 'rad')} or {name('counts_per_turn', placeholder='N')};"
                f" {name('unit', 'unknown')} if it is no angle; or {name('signal')} for a rate or acceleration",
            )
        return signal, SignalUnit("unknown units", None)
    if unit.radians and unit.signal is None and signal != "angle":
        unit = replace(unit, text=unit.text + ("/s" if signal == "rate" else "/s²"))
    return signal, unit


def _rising(
    time: Floats, values: Floats, lines: NDArray[np.int64], name: Wording, warnings: list[str]
) -> tuple[Floats, Floats]:
    """The samples with time strictly rising. Readings that share a time are averaged."""
    steps = np.diff(time)
    if np.all(steps <= 0):  # Newest first.
        time, values, lines, steps = time[::-1], values[::-1], lines[::-1], -steps[::-1]
    if np.any(steps < 0):
        at = int(np.argmax(steps < 0))
        raise SheetError(
            f"the clock jumps back from {PLAIN.value(time[at], 10)} s to {PLAIN.value(time[at + 1], 10)} s",
            "If the logger restarted or its clock wrapped, keep one run;"
            f" if only the clock is wrong, give {name('rate')}",
            line=int(lines[at + 1]),
        )
    if np.all(steps > 0):
        return time, values
    starts = np.flatnonzero(np.concatenate([[True], steps > 0]))
    if len(starts) < 12:
        remedy = f"Name another column with {name('time')}, or give {name('rate', placeholder='HZ')}"
        raise SheetError("the clock hardly advances", remedy)
    warnings.append(
        f"{len(time) - len(starts)} row(s) repeat the time of the row before, first on line"
        f" {lines[np.argmax(steps == 0) + 1]}; their readings were averaged."
    )
    return time[starts], np.add.reduceat(values, starts) / np.diff(starts, append=len(time))
