"""A logger's file to a trace in seconds, with a statement of the columns and units that were used."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from formulasheet.errors import Problem, SheetError, located
from formulasheet.pendulum import clocks, columns, sensors
from formulasheet.pendulum.clocks import Timebase
from formulasheet.pendulum.columns import label
from formulasheet.pendulum.options import LogOptions, Wording
from formulasheet.pendulum.questions import OpenQuestions, Question
from formulasheet.pendulum.readings import Log, Readings
from formulasheet.pendulum.sensors import Meaning
from formulasheet.quantities.arrays import Floats
from formulasheet.quantities.formatting import PLAIN
from formulasheet.tables.layout import says_simulated
from formulasheet.tables.parts import PartChoice
from formulasheet.tables.reading import read_table
from formulasheet.tables.table import Column, Table

_LARGEST_VALUE = 1e30
#: Loggers name their columns in the language of the computer that they run on.
_CODE_PAGES = ("cp1252", "cp1250", "cp1251", "cp1253", "cp932", "cp949", "gb18030")
_MOST_RIVALS = 40  # Each is timed.
_MOST_BESIDE = 8


@dataclass(frozen=True, eq=False)
class _Channel:
    """A column that may hold the swing, with its own clock."""

    column: Column
    times: Timebase
    meaning: Meaning
    beside: tuple[Column, ...]  # the other moving columns of its run
    passed_over: str = ""  # what its rivals showed
    choice: Question | None = None  # if they showed something else

    @property
    def questions(self) -> list[Question]:
        return [*filter(None, [self.choice]), *self.times.questions, *self.meaning.questions]


def read_log(path: Path, options: LogOptions, shown_as: str | None = None) -> Log:
    """Read a log, choosing whatever `options` leave open or asking at once for all that would settle it."""
    _check(options)
    file = shown_as or str(path)
    choice = PartChoice(options.table, options.name("table", placeholder="NAME"))
    table = read_table(path, shown_as=file, code_pages=_CODE_PAGES, choice=choice)
    with located(file):
        table = clocks.with_joined_stamps(table)
        rivals = _channels(table, options, table.member or path.name)
        best = rivals[0] if len(rivals) == 1 else _best(table, rivals, options)
        if not best.questions:
            return _log(table, best, options, file)
    taken = [("column", str(best.column.number))] if len(rivals) > 1 else []
    raise OpenQuestions.about(file, best.questions, [*best.times.taken, *taken])


def _check(options: LogOptions) -> None:
    name = options.name
    for option, value in (("rate", options.rate), ("counts_per_turn", options.counts_per_turn)):
        if value is not None and not 1e-9 < value < 1e15:
            raise SheetError(f"{name(option)} is {PLAIN.value(value)}", "Give a positive number")
    if options.window and not options.window[0] < options.window[1]:
        remedy = "Give two times in seconds, the earlier first"
        raise SheetError(f"{name('window')} does not end after it starts", remedy)
    if options.rate and options.time_unit is not None:
        cause = f"{name('rate')} and {name('time_unit')} both say how fast the time runs"
        raise SheetError(cause, "Leave out one of them")


def _channels(table: Table, options: LogOptions, file_name: str) -> list[_Channel]:
    name = options.name

    def named(option: str, wanted: str | None) -> Column | None:
        return None if wanted is None else columns.named_column(table, wanted, name(option))

    column, clock = named("column", options.column), named("time", options.time)
    if column and column is clock:
        remedy = "Name two different ones"
        raise SheetError(f"{name('time')} and {name('column')} name the same column", remedy)
    every_clock = [] if options.rate and not clock else clocks.clocks_of(table, column)
    moving = sensors.moving_columns(table, [clock] if clock else every_clock)
    own = {each: clocks.own_clocks(each, every_clock, moving) for each in [*moving, *filter(None, [column])]}
    if clock:  # Naming a run's clock chooses that run.
        moving = [each for each in moving if clock in own[each]] or moving
    if not column and not moving:
        cause = "no column beside the time holds numbers that change"
        raise SheetError(cause, "Check that the sensor was logged", line=table.header_line)
    found, timebases = [], {}
    for each in [column] if column else sensors.likeliest(moving, options):
        as_logged = table.columns[each.number - 1]
        run = (clock,) if clock else tuple(own[as_logged])
        if run not in timebases:
            timebases[run] = clocks.timebase(table, list(run), options)
        times = timebases[run]
        if clock in every_clock and clock not in own[as_logged]:
            doubt = f"The clock of {label(each)} seems to be {label(own[as_logged][0])}, not {label(clock)}."
            times = replace(times, warnings=(*times.warnings, doubt))
        beside = tuple(other for other in moving if other is not as_logged and own[other] == own[as_logged])
        found.append(_Channel(each, times, sensors.meaning(each, options, file_name), beside))
    return found


def _best(table: Table, rivals: list[_Channel], options: LogOptions) -> _Channel:
    """The rival that is timed best, with a question if another would give a different result."""
    from formulasheet.pendulum.rivals import pick  # SciPy loads only for a log with rivals.

    def trace(rival: _Channel) -> Readings | None:
        try:
            return _trace(table, rival, options.name, [])
        except SheetError:
            return None

    found = [rival.column for rival in rivals]
    best, shown = rivals[0], columns.labels(found)
    if len(rivals) <= _MOST_RIVALS:
        traces = list(map(trace, rivals))
        if not any(traces):
            return best  # Reading it gives the reason.
        is_timed = not any(rival.times.questions for rival in rivals)  # A guessed clock has no seconds.
        trial = options if is_timed else replace(options, window=None)
        picked = pick(traces, trial, of_one_sensor=sensors.are_axes_of_one_sensor(found))
        best = rivals[picked.best]
        findings = dict(zip(found, picked.findings, strict=True))
        if picked.is_settled:
            others = [
                f"{label(column)} {text}" for column, text in findings.items() if column is not best.column
            ]
            return replace(best, passed_over="; ".join(others[:6]) + ("; ..." if len(others) > 6 else ""))
        if is_timed:
            serious = [column for index, column in enumerate(found) if index not in picked.slight]
            shown = ", or ".join(f"{label(column)}, which {findings[column]}" for column in serious)
    remedy = f"Choose with {options.name('column')}"
    problem = Problem(f"the swing could be {shown}", remedy, line=table.header_line)
    return replace(best, choice=Question(problem, "column", str(best.column.number)))


def _log(table: Table, best: _Channel, options: LogOptions, file: str) -> Log:
    column = best.column
    warnings = [*_omissions(table, best.times.clock, column), *best.times.warnings, *best.meaning.warnings]
    trace = _trace(table, best, options.name, warnings)
    is_as_logged = column.values is table.columns[column.number - 1].values
    source = (
        f"{label(column)}{'' if is_as_logged else ' with the other axes, about the hinge'}: {best.meaning}"
    )
    if table.part:
        source += f" ({table.part})"
    if best.passed_over:
        source += f"; {best.passed_over}"
    if table.others:
        others = ", ".join(f"'{other}'" for other in table.others)
        how = options.name("table", placeholder="NAME")
        warnings.append(f"The {table.part} was read, and not {others}. Choose a worksheet with {how}.")
    simulated = any(says_simulated(text) for text in (*table.preamble, columns.words(column.header)))
    return Log(trace, file, table.sha256, best.times.source, source, simulated, tuple(warnings))


def _trace(table: Table, channel: _Channel, name: Wording, warnings: list[str]) -> Readings:
    column, time, unit = channel.column, channel.times.seconds, channel.meaning.unit
    usable = (np.abs(time) < _LARGEST_VALUE) & (np.abs(column.values) < _LARGEST_VALUE)
    if usable.sum() < 12:
        cause = f"the log has {usable.sum()} usable rows, too few to hold the cycles of a swing"
        raise SheetError(cause, "Log for longer")
    # Only what is no angle can swing at twice the pendulum's frequency, which other columns would show.
    others = () if unit.radians else channel.beside[:_MOST_BESIDE]
    readings = [each.values[usable] for each in (column, *others)]
    time, (values, *rest) = _rising(time[usable], readings, table.lines[usable], name, warnings)
    beside = tuple(zip(map(label, others), rest, strict=True))
    return Readings(time, values, channel.meaning.signal, unit, sensors.is_magnitude(column), beside)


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
    if clock and not clock.unreadable:
        untimed = np.isnan(clock.values) & ~np.isnan(column.values)
        if count := untimed.sum():
            line = table.lines[np.argmax(untimed)]
            found.append(f"Left out {count} reading(s) that have no time; the first is on line {line}.")
    steps = np.diff(table.lines)
    if clock is None and len(steps) and steps.max() > steps.min():
        line = table.lines[np.argmax(steps > steps.min())] + 1
        found.append(f"Line {line} holds no sample and was given no time. If one was lost there, write nan.")
    return found


def _rising(
    time: Floats, readings: list[Floats], lines: NDArray[np.int64], name: Wording, warnings: list[str]
) -> tuple[Floats, list[Floats]]:
    """The samples with time strictly rising. Readings that share a time are averaged."""
    steps = np.diff(time)
    if np.all(steps <= 0):  # Newest first.
        time, lines, steps = time[::-1], lines[::-1], -steps[::-1]
        readings = [values[::-1] for values in readings]
    if np.any(steps < 0):
        at = int(np.argmax(steps < 0))
        raise SheetError(
            f"the clock jumps back from {PLAIN.value(time[at], 10)} s to {PLAIN.value(time[at + 1], 10)} s",
            "If the logger restarted or its clock wrapped, keep one run;"
            f" if only the clock is wrong, give {name('rate')}",
            line=int(lines[at + 1]),
        )
    if np.all(steps > 0):
        return time, readings
    starts = np.flatnonzero(np.concatenate([[True], steps > 0]))
    if len(starts) < 12:
        remedy = f"Name another column with {name('time')}, or give {name('rate', placeholder='HZ')}"
        raise SheetError("the clock hardly advances", remedy)
    warnings.append(
        f"{len(time) - len(starts)} row(s) repeat the time of the row before, first on line"
        f" {lines[np.argmax(steps == 0) + 1]}; their readings were averaged."
    )
    counts = np.diff(starts, append=len(time))
    return time[starts], [np.add.reduceat(values, starts) / counts for values in readings]
