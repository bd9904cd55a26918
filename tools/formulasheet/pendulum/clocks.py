"""Which column of a log is the clock of a swing, and in what unit.

A log may have a clock for each run, or several for one run. The user is asked only if those disagree.
"""

import math
import re
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from formulasheet.errors import Problem, SheetError
from formulasheet.pendulum import columns
from formulasheet.pendulum.columns import TIME_NAME, TimeUnit, counts_up, label, labels, tokens, words
from formulasheet.pendulum.options import LogOptions
from formulasheet.pendulum.questions import Question
from formulasheet.quantities.arrays import Floats
from formulasheet.quantities.formatting import PLAIN
from formulasheet.quantities.vocabulary import TIME_WORDS
from formulasheet.tables.table import Column, Table
from formulasheet.tables.text import MONITOR_CLOCK

_TIME_WORD = re.compile("|".join(TIME_WORDS.values()))
_SCALED = re.compile(rf"(?<!run )\b10+ ?(?:{_TIME_WORD.pattern})\b|\bx ?10")  # time_10ms, or time_s_x100
_USUAL_UNITS = ("s", "ms", "us", "ns")
_LONGEST_STEP = 0.5  # s: nobody logs a pendulum so seldom without saying so in the header
_SINCE_1970 = (1e9, 4e9)  # s: the years 2001 to 2096
_SAME_PACE = 1e-4  # two quartz clocks differ by no more
_SAME_START = 0.05  # s: a window on either clock holds the same cycles


@dataclass(frozen=True, eq=False)
class Timebase:
    """Each row's time in seconds. With an open question, it rests on a guess at the answer."""

    seconds: Floats
    source: str
    clock: Column | None = None
    warnings: tuple[str, ...] = ()
    questions: tuple[Question, ...] = ()
    taken: tuple[tuple[str, str], ...] = ()  # the options that would say what was worked out


def with_joined_stamps(table: Table) -> Table:
    """The table with whole seconds and their fraction as one column, where it has them in two as ROS 2 does."""
    joined = {column.number: column for column in table.columns}
    neighbours = list(pairwise(table.columns))
    for whole, part in [*neighbours, *(pair[::-1] for pair in neighbours)]:
        if ticks := _ticks_a_second(whole.values, part.values):
            header = f"{whole.header} + column {part.number} (s)".strip()
            joined[whole.number] = replace(
                whole, header=header, unit="s", values=whole.values + part.values / ticks
            )
            joined[part.number] = replace(part, values=np.full(len(part.values), np.nan))
    return replace(table, columns=tuple(joined.values()))


def _ticks_a_second(whole: Floats, part: Floats) -> float | None:
    """How far `part` counts, if it falls back just when `whole` steps by one, and rises otherwise."""
    if np.any(whole[:100] % 1 > 0) or np.any(part[:100] % 1 > 0):
        return None
    both = ~np.isnan(whole + part)
    steps, part = np.diff(whole[both]), part[both]
    if not 2 <= np.sum(steps == 1) < len(steps) / 4 or np.mean((steps > 0) != (np.diff(part) < 0)) > 0.002:
        return None
    return next((ticks for ticks in (1e6, 1e9) if part.min() >= 0 and ticks / 2 < part.max() < ticks), None)


def _names_time(column: Column) -> bool:
    return bool(TIME_NAME.search(words(column.header)))


def _stated_unit(column: Column) -> TimeUnit | None:
    """The one unit of time in a header, wherever it stands. None if a number scales it."""
    places = columns.unit_places(column)
    whole = {unit for place in places if (unit := columns.time_unit(place))}
    if whole:
        return whole.pop() if len(whole) == 1 else None
    if any(map(columns.has_factor, places)) or _SCALED.search(words(column.header)):
        return None
    found = tokens(column.header)
    if _names_time(column):
        is_format = re.search(r"\w:\w", "".join(places))  # hh:mm:ss
        named = {columns.time_unit(word) for word in found if _TIME_WORD.fullmatch(word) and not is_format}
        if len(named) > 1 and _TIME_WORD.fullmatch(found[-1]):
            return columns.time_unit(found[-1])
        return named.pop() if len(named) == 1 else None
    # With no name of a time, only `ms`, `run_2_ms` and `ms_since_start` are clocks: not `h`, `m/s` or `rad_s`.
    if not found or places or columns.header_unit(column) or found[-2:] == ["m", "s"]:
        return None
    word = found[0] if found[1:2] in (["since"], ["seit"], ["from"]) else found[-1]
    return columns.time_unit(word) if _TIME_WORD.fullmatch(word) and word not in ("h", "std") else None


def is_time(column: Column) -> bool:
    """Whether the header names a clock, or has a unit of time."""
    if not _names_time(column):
        is_rate = re.search(r"(?:\b(?:[cmk]?m|px|1)|rad|deg) ?/ ?s\w*$", words(column.header))
        return not is_rate and _stated_unit(column) is not None and not _holds_angles(column)
    # `T (N)` may be a tension, and `t1` an angle.
    has_other_unit = columns.header_unit(column) is not None or re.match(r"t\d", words(column.header))
    is_doubtful = _holds_angles(column) or (has_other_unit and _stated_unit(column) is None)
    return not is_doubtful or counts_up(column)


def _holds_angles(column: Column) -> bool:
    unit = columns.header_unit(column)
    return unit is not None and (unit.radians is not None or unit.text.startswith("counts/"))


def clocks_of(table: Table, but: Column | None) -> list[Column]:
    """The clocks among all columns `but` one: by their headers, or else those that count up."""
    others = [column for column in table.columns if column.has_numbers and column is not but]
    clocks = list(filter(is_time, others))
    if not clocks and len(others) >= (2 if but is None else 1):  # One column must be left for the swing.
        clocks = [column for column in others if counts_up(column) and not columns.is_index(column)]
        clocks = [column for column in clocks if _step(column) != 1] or clocks
    return list(filter(counts_up, clocks)) or clocks


def own_clocks(column: Column, clocks: list[Column], moving: list[Column]) -> list[Column]:
    """The clocks of the column's run: by the run's name, by their place, or by the rows that they fill."""
    if len(clocks) < 2:
        return clocks
    header = tokens(column.header)
    sharing = [clock for clock in clocks if columns.holds_phrase(header, _run_name(clock))]
    if sharing:
        longest = max(len(_run_name(clock)) for clock in sharing)
        own = [clock for clock in sharing if len(_run_name(clock)) == longest]
        # A clock of another kind and of no run, such as the recorder's beside a topic's stamp, serves them all.
        kind = TIME_NAME.findall(words(own[0].header))
        shared = (clock for clock in clocks if not _run_name(clock))
        own += [clock for clock in shared if TIME_NAME.findall(words(clock.header)) != kind]
        clocks = [clock for clock in clocks if clock in own]
    is_repeated = len({re.sub(r"[\d\W_]", "", clock.header) for clock in clocks}) == 1
    are_apart = all(after.number - before.number > 1 for before, after in pairwise(clocks))
    if len(clocks) > 1 and is_repeated and are_apart:
        if all(other.number < clocks[-1].number for other in moving):  # Each run ends with its clock.
            return [clock for clock in clocks if clock.number > column.number][:1] or clocks
        return [clock for clock in clocks if clock.number < column.number][-1:] or clocks
    filled = ~np.isnan(column.values)
    return [clock for clock in clocks if np.mean(np.isnan(clock.values[filled])) < 0.1] or clocks


def _run_name(clock: Column) -> list[str]:
    """What a clock's header holds beside the word for time and the unit, such as 'Run #2' or 'Latest'."""
    usual = ("in", "header")
    found = (word for word in tokens(clock.header.partition(" + column")[0]) if word not in usual)
    return [word for word in found if not TIME_NAME.fullmatch(word) and not _TIME_WORD.fullmatch(word)]


def timebase(table: Table, clocks: list[Column], options: LogOptions) -> Timebase:
    """The times from the best of the `clocks`, all of one run; with none, from the rate."""
    if not clocks:
        return _from_rate(table, options)
    for preferred in (
        lambda clock: clock.header != MONITOR_CLOCK,  # The board's own clock beats the computer's.
        lambda clock: np.mean(_steps(clock.values) == 0) < 0.5,  # A clock of whole seconds is too coarse.
    ):
        clocks = list(filter(preferred, clocks)) or clocks
    if options.time_unit is not None:
        given = _given_unit(options)
        clocks = [clock for clock in clocks if _stated_unit(clock) in (None, given)] or clocks
    found = [_from_clock(table, clock, options) for clock in clocks]
    named = [each for each in found if each.clock and _names_time(each.clock) and not each.questions]
    best, *others = sorted(found, key=lambda each: (bool(each.questions), _roughness(each.seconds)))
    is_named = len(named) == 1 and not any(each.questions for each in found)
    if is_named:  # Then the others only have a unit of time, as an uptime or a duration has.
        best, others = named[0], [each for each in found if each is not named[0]]
    assert best.clock
    if not others:
        return best
    rivals = labels([other.clock for other in others if other.clock])
    choice = ("time", str(best.clock.number))
    if all(_agree(best.seconds, other.seconds, options) for other in others):
        return replace(
            best, source=f"{best.source}; it keeps pace with {rivals}", taken=(choice, *best.taken)
        )
    remedy = f"Choose with {options.name('time')}"
    if is_named:
        return replace(best, warnings=(*best.warnings, f"The time disagrees with {rivals}. {remedy}."))
    problem = Problem(f"the time could be {labels(clocks)}, which disagree", remedy, line=table.header_line)
    return replace(best, questions=(Question(problem, *choice), *best.questions))


def _from_rate(table: Table, options: LogOptions) -> Timebase:
    name, rows = options.name, np.arange(len(table.lines))
    if options.rate is None:
        rate = name("rate", placeholder="HZ")
        remedy = f"Give the samples per second with {rate}, or name the column with {name('time')}"
        question = Question(Problem("the log has no time column", remedy), "rate", "HZ", is_guess=False)
        return Timebase(rows / 100, "the rows", questions=(question,))
    index = next((each for each in table.columns if columns.is_index(each) and each.has_numbers), None)
    if index:
        return _from_clock(table, index, options)
    return Timebase(rows / options.rate, f"one row every 1/{PLAIN.value(options.rate)} s")


def _from_clock(table: Table, clock: Column, options: LogOptions) -> Timebase:
    name, source, stated = options.name, label(clock), _stated_unit(clock)
    if options.rate:
        if stated:
            remedy = f"Leave out {name('rate')} or {name('time')}"
            raise SheetError(f"{source} has a unit of time, so {name('rate')} contradicts it", remedy)
        source += f", counting {PLAIN.value(options.rate)} a second"
        return Timebase(clock.values / options.rate, source, clock)
    unit = stated if options.time_unit is None else _given_unit(options)
    if unit:
        warnings = []
        if stated and stated.seconds != unit.seconds:
            warnings = [f"The header gives the time in {stated.text}; it was read in {unit.text} as asked."]
        return Timebase(clock.values * unit.seconds, f"{source} in {unit.text}", clock, tuple(warnings))
    step, start = _step(clock), float(np.nanmedian(clock.values))
    units = {text: unit for text in _USUAL_UNITS if (unit := columns.time_unit(text))}
    fitting = [text for text, unit in units.items() if step * unit.seconds < _LONGEST_STEP] or ["ns"]
    for text in fitting:
        if _SINCE_1970[0] < start * units[text].seconds < _SINCE_1970[1]:
            source += f", taken to be in {units[text].text} since 1970"
            return Timebase(clock.values * units[text].seconds, source, clock, taken=(("time_unit", text),))
    if fitting[0] == "s" and not _hints_at_a_unit(clock):
        return Timebase(clock.values, f"{source}, taken to be in s", clock)
    remedy = (
        f"Give it with {name('time_unit')} (h, min, s, ms, us or ns),"
        f" or the samples per second with {name('rate', placeholder='HZ')}"
    )
    problem = Problem(f"the unit of time in {source} is not known", remedy, line=table.header_line)
    guess = "UNIT" if _hints_at_a_unit(clock) else fitting[0]
    question = Question(problem, "time_unit", guess, is_guess=guess != "UNIT")
    return Timebase(clock.values * units[fitting[0]].seconds, source, clock, questions=(question,))


def _hints_at_a_unit(clock: Column) -> bool:
    """Whether the header says something of a unit, though nothing that could be read as one."""
    found = tokens(clock.header)
    is_unit = (_TIME_WORD.fullmatch(word) or columns.time_unit(word) for word in found)
    scaled = _SCALED.search(words(clock.header))
    return bool(columns.unit_places(clock) or "in" in found[1:-1] or scaled or any(is_unit))


def _given_unit(options: LogOptions) -> TimeUnit:
    unit = columns.time_unit(options.time_unit or "")
    if unit is None:
        remedy = "Use h, min, s, ms, us or ns"
        raise SheetError(f"{options.name('time_unit')} '{options.time_unit}' is not known", remedy)
    return unit


def _steps(values: Floats) -> Floats:
    steps = np.diff(values[~np.isnan(values)])
    return steps if len(steps) else np.zeros(1)


def _step(clock: Column) -> float:
    steps = np.abs(_steps(clock.values))
    return float(np.median(steps[steps > 0])) if steps.any() else 0.0


def _roughness(seconds: Floats) -> tuple[float, bool]:
    """A key that sorts clocks: first those with even steps, and of those first one that starts near zero."""
    steps = _steps(seconds)
    unevenness = float(np.mean(np.abs(steps - np.median(steps))) / (abs(np.mean(steps)) or 1))
    return round(unevenness, 3), bool(np.nanmin(seconds) > _SINCE_1970[0])


def _agree(best: Floats, other: Floats, options: LogOptions) -> bool:
    """Whether two clocks give the same period, as far as their jitter lets one tell, and the same window."""
    both = ~np.isnan(best + other)
    if both.sum() < 12 or np.ptp(best[both]) == 0:
        return False
    time, lead = best[both] - best[both][0], other[both] - best[both]
    if options.window and abs(np.median(lead)) > _SAME_START:
        return False
    drift, start = np.polyfit(time, lead - lead[0], 1)
    jitter = float(np.std(lead - lead[0] - start - drift * time))
    u_drift = jitter / (float(np.std(time)) * math.sqrt(len(time)))
    return bool(abs(drift) < min(_SAME_PACE + 3 * u_drift, 10 * _SAME_PACE))
