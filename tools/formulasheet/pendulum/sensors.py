"""Which columns of a log may hold the swing, what each measures, and in what unit."""

import math
import re
from dataclasses import dataclass, replace

import numpy as np

from formulasheet.errors import Problem, SheetError
from formulasheet.pendulum import columns
from formulasheet.pendulum.clocks import is_time
from formulasheet.pendulum.columns import SignalUnit, header_unit, label, signal_in_header, words
from formulasheet.pendulum.options import LogOptions, Signal
from formulasheet.pendulum.questions import Question
from formulasheet.quantities.formatting import PLAIN
from formulasheet.tables.table import Column, Table

# One axis stands for the swing if the others move this much less: it then holds 96 % of the amplitude.
_DOMINANCE = 5
_AXIS = re.compile(r"(?:\b|(?<=\b[agvwω])|(?<=\bgf))[xyz]\b")  # As in "gyro x", "gx" or "ωx".
_MAGNITUDE = re.compile(r"\babs|magnitude|betrag|total|\bnorm\b|\btgf\b|^[aw]t\b")


@dataclass(frozen=True)
class Meaning:
    """What a column measures. With an open question, the unit is left unknown."""

    signal: Signal
    unit: SignalUnit
    warnings: tuple[str, ...] = ()
    questions: tuple[Question, ...] = ()

    def __str__(self) -> str:
        text = f"{self.signal} in {self.unit.text}"
        if self.unit.text.startswith("counts") and self.unit.radians:
            text += f", {PLAIN.value(math.tau / self.unit.radians)} a turn"
        return text


def moving_columns(table: Table, clocks: list[Column]) -> list[Column]:
    """The columns that are no clocks and no counters, and whose numbers change."""
    others = (column for column in table.columns if column not in clocks and column.has_numbers)
    moving = [column for column in others if spread(column) > 0 and not is_time(column)]
    return [column for column in moving if not columns.counts_up(column)] or moving


def likeliest(moving: list[Column], options: LogOptions) -> list[Column]:
    """The angles among them, or else the rates, or else all; of one sensor's axes, the one that swings."""
    found = [column for column in moving if not is_magnitude(column)] or moving
    given = None if options.unit is None else columns.given_unit(options.unit, options.name)
    signal = options.signal or (given.signal if given else None)
    for wanted in (signal,) if signal else ("angle", "rate"):
        if fitting := [column for column in found if _kind(column) == wanted]:
            found = fitting
            break
    # A rotary sensor's position in m is only its angle again, and a linear acceleration says less than α.
    if len({_kind(column) for column in found}) == 1 and any(map(_is_angular, found)):
        found = [column for column in found if _is_angular(column) or not _is_linear(column)]
    if len(found) == 1 or not are_axes_of_one_sensor(found):
        return found
    first, second, *_ = sorted(found, key=spread, reverse=True)
    # An accelerometer's liveliest axis may be the one along the rod, which swings at twice the frequency.
    if (signal or _kind(first)) == "acceleration":
        return found
    if spread(first) > _DOMINANCE * spread(second):
        return [first]
    return _about_one_axis(found, first) if (signal or _kind(first)) == "rate" else found


def _about_one_axis(axes: list[Column], first: Column) -> list[Column]:
    """A tilted gyroscope's axes as one column: the rate about the hinge. Each alone shows too small a swing."""
    vectors = np.column_stack([axis.values for axis in axes])
    whole = vectors[~np.isnan(vectors).any(axis=1)]
    if len(whole) < 12:
        return axes
    variances, directions = np.linalg.eigh(np.cov(whole, rowvar=False))
    if variances[-1] < _DOMINANCE**2 * variances[-2]:
        return axes
    hinge = directions[:, -1] * np.sign(directions[axes.index(first), -1])
    return [replace(first, values=vectors @ hinge)]


def are_axes_of_one_sensor(found: list[Column]) -> bool:
    """Whether their headers differ only in one x, y or z."""
    texts = [words(column.header) for column in found]
    each_has_an_axis = all(len(_AXIS.findall(text)) == 1 for text in texts)
    are_alike = len({_AXIS.sub("", text) for text in texts}) == 1
    return each_has_an_axis and are_alike and len(set(texts)) == len(texts)


def is_magnitude(column: Column) -> bool:
    """Whether it is the length of a vector. An absolute encoder's angle is not."""
    is_named_so = _MAGNITUDE.search(words(column.name)) and _kind(column) != "angle"
    return bool(is_named_so and np.nanmin(column.values) >= 0)


def spread(column: Column) -> float:
    with np.errstate(over="ignore", invalid="ignore"):
        return float(np.nanstd(column.values))


def _kind(column: Column) -> Signal | None:
    unit = header_unit(column)
    if unit is None:
        return signal_in_header(column)
    return unit.signal or signal_in_header(column) or ("angle" if unit.radians else None)


def _is_angular(column: Column) -> bool:
    unit = header_unit(column)
    return bool(unit and unit.radians)


def _is_linear(column: Column) -> bool:
    unit = header_unit(column)
    return bool(unit and re.match(r"(?:[cm]?m|px|g)\b", unit.text))


def meaning(column: Column, options: LogOptions, file_name: str) -> Meaning:
    """What the column measures, and its unit. The options override the header."""
    name, warnings = options.name, []
    stated = header_unit(column)
    unit = stated if options.unit is None else columns.given_unit(options.unit, name)
    if options.counts_per_turn:
        remedy = "Leave out one of them"
        radians = math.tau / options.counts_per_turn
        if unit and unit.text == "counts" and unit.radians and not math.isclose(unit.radians, radians):
            raise SheetError(f"{name('counts_per_turn')} contradicts {name('unit')}", remedy)
        if unit and not unit.text.startswith("counts") and (unit.radians or options.unit):
            raise SheetError(f"{name('counts_per_turn')} does not fit readings in {unit.text}", remedy)
        per = columns.time_unit(unit.text.partition("/")[2]) if unit and unit.signal == "rate" else None
        unit = SignalUnit("counts", radians / (per.seconds if per else 1), unit.signal if unit else None)
    if stated and stated.radians and unit and unit.radians and not math.isclose(stated.radians, unit.radians):
        warnings.append(f"The header gives the unit as {stated.text}; it was read in {unit.text} as asked.")
    if options.signal and unit and unit.signal not in (None, options.signal):
        remedy = f"Correct one, or give {name('unit')}"
        raise SheetError(f"{name('signal')} {options.signal} does not fit the unit {unit.text}", remedy)
    by_unit = next((each.signal for each in (unit, stated) if each and each.signal), None)
    signal = options.signal or by_unit or signal_in_header(column) or "angle"
    if unit is None:
        is_needed = signal == "angle" and not options.spring
        questions = (_unit_question(column, options, file_name),) if is_needed else ()
        return Meaning(signal, SignalUnit("unknown units", None), questions=questions)
    if unit.radians and unit.signal is None and signal != "angle":
        unit = replace(unit, text=unit.text + ("/s" if signal == "rate" else "/s²"))
    if is_magnitude(column):  # It swings about a level of its own, so its heights are no amplitudes.
        unit = replace(unit, radians=None)
    return Meaning(signal, unit, tuple(warnings))


def _unit_question(column: Column, options: LogOptions, file_name: str) -> Question:
    name = options.name
    problem = Problem(
        f"{label(column)} does not say its unit, and the amplitude correction depends on it",
        f"Give {name('unit', 'deg')}, {name('unit', 'rad')} or {name('counts_per_turn', placeholder='N')};"
        f" {name('unit', 'unknown')} if it is no angle; or {name('signal')} for a rate or acceleration",
    )
    values = column.values[~np.isnan(column.values)]
    low, high = np.quantile(values, [0.005, 0.995])
    if _AXIS.fullmatch(words(column.header)):  # A phone names the sensor in the file's name only.
        sensor = columns.signal_in(file_name)
        guess = "rad/s" if sensor == "rate" else "m/s^2" if sensor == "acceleration" else "unknown"
        return Question(problem, "unit", guess)
    if columns.unit_places(column) or _AXIS.search(words(column.header)):  # `gz` may well be a rate.
        return Question(problem, "unit", "UNIT", is_guess=False)
    if not np.any(values % 1):
        return Question(problem, "counts_per_turn", "N", is_guess=False)
    return Question(problem, "unit", "rad" if high - low < 1.001 * math.tau else "deg")
