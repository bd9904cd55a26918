"""Which column of a log is the clock and which the swing, going by the words and units in its headers.

Where that is ambiguous, the user is asked.
"""

import math
import re
from dataclasses import dataclass

import numpy as np

from formulasheet.errors import SheetError, suggest
from formulasheet.pendulum.options import Signal, Wording
from formulasheet.quantities.formatting import PLAIN
from formulasheet.quantities.reading import scan_number
from formulasheet.quantities.unit import parse_unit
from formulasheet.quantities.vocabulary import ANGLE_WORDS, TIME_WORDS
from formulasheet.tables.table import Column, Table
from formulasheet.tables.text import MONITOR_CLOCK

_ANGLE = "|".join(ANGLE_WORDS.values())
_SECOND = TIME_WORDS["s"]
_ANGLE_UNIT = re.compile(
    rf"(?:^| )(?P<angle>{_ANGLE})"  # In the form that `words` gives: 'deg',
    rf"(?P<per>(?: ?/ ?| )(?:{_SECOND})"  # 'deg/s' or 'deg s',
    r"(?P<squared> ?-?2|/s| s)?(?: ?-1)?)?(?= |$)"  # 'deg/s2', 'deg/s/s' or 'deg s-1'.
)
_NAMES: dict[Signal, re.Pattern[str]] = {
    "acceleration": re.compile(r"\b(?:accel\w*|acc|beschleunigung|ddot|ddq|qacc|a ?[xyz])\b"),
    "rate": re.compile(
        r"\b(?:\w*velocity|vel|speed|rate|gyro\w*|omega|ω|dot|dq|qvel|v ?[xyz]|\w*geschwindigkeit)\b"
    ),
    "angle": re.compile(r"\b(?:angle|ángulo|angulo|theta|θ|phi|φ|winkel|угол|pos|position|qpos|encoder)"),
}
_TIME_NAME = re.compile(r"^t$|\b(?:time|timestamp|stamp|elapsed|clock|zeit|temps|tiempo|tempo|tijd|время)\b")
_INDEX_NAME = re.compile(r"n|i|k|nr|no|#|idx|index|row|frame|step|sample(?: (?:no|number|index))?|unnamed: 0")
# One axis stands for the swing if the others move this much less: it then holds 96 % of the amplitude.
_DOMINANCE = 5
_AXIS = re.compile(r"(?:\b|(?<=\b[gvwω]))[xyz]\b")  # As in "gyro x", "gx" or "ωx".


@dataclass(frozen=True)
class SignalUnit:
    """The unit of a column. `radians` is its size, or that of the angle in a rate; None if that is not known."""

    text: str
    radians: float | None
    signal: Signal | None = None  # None if the unit alone does not tell


def words(text: str) -> str:
    """`AngleDeg`, `angle_deg` and `Angle (°)` all as `angle deg`."""
    text = re.sub(r"(?<=[a-z]{2})(?=[A-Z])|(?<=^t)(?=[A-Z][a-z])", " ", text).lower()  # camelCase, tMs
    text = re.sub(r"(?:[°º˚]|\bdeg) ?[cf]\b", " temperature ", text)  # °C is no angle.
    text = re.sub(r"[°º˚]", " deg", text).translate(str.maketrans("²¹⁻−", "21--", "^{}$\\"))
    text = re.sub(r"[_()\[\],·*.\s]+|-(?![12])", " ", text)  # The minus of s-1 and s-2 stays.
    return re.sub(r" per ", "/", text).strip()


def time_unit(text: str) -> tuple[str, float] | None:
    """The unit of time that a header ends with, or that is all of `text`, and its size in seconds."""
    plain = words(text)
    is_speed = re.search(r"\b(?:[cmk]?m|px|1) ?/ ?s\w*$|\bm s$", plain)
    if is_speed or _ANGLE_UNIT.search(plain.replace("/", " ")):
        return None
    for name, spellings in reversed(TIME_WORDS.items()):
        if re.search(rf"(?:^|[ /])(?:{spellings})$", plain):
            return name, parse_unit(name).scale
    return None


def has_factor(unit: str | None) -> bool:
    """Whether a number scales the unit, as in '10 ms' or '0.1 deg'."""
    number = scan_number(unit or "", ".")
    return number is not None and float(number) != 1 and bool(re.match(r"[^\W\d]|°", number.rest))


def is_time(column: Column) -> bool:
    """Whether the header names a clock, or has a unit of time."""
    return names_time(column) or time_unit(column.header) is not None


def names_time(column: Column) -> bool:
    return bool(_TIME_NAME.search(words(column.name))) or words(column.header).split(" ")[0] == "t"


def is_index(column: Column) -> bool:
    return bool(_INDEX_NAME.fullmatch(words(column.header)))


def named_signal(column: Column) -> Signal | None:
    name = words(column.name)
    if re.search(r"\bangle\b", name) and not re.search(r"\b(?:rate|dot|vel\w*|speed|acc\w*)\b", name):
        return "angle"
    return next((signal for signal, pattern in _NAMES.items() if pattern.search(name)), None)


def header_unit(column: Column) -> SignalUnit | None:
    """The unit in a header. One that is no angle, such as px, V or m/s², has no size in radians."""
    if column.unit is None and re.search(
        r"(?:^|\s)[-+]?[\d.,]+\s*(?:°|deg|rad)", column.header, re.IGNORECASE
    ):
        return None  # "Released from 20 deg" is a title above one column, and says nothing of its unit.
    if has_factor(column.unit):
        return None  # The user is asked, since the readings may or may not be multiplied already.
    if unit := _angle_unit(column.unit or ""):
        return unit
    # A unit in brackets is final: `theta_rad (V)` is in volts. But `omega_rad/s` is not in seconds.
    in_brackets = column.unit is not None and column.header.endswith((")", "]"))
    if not in_brackets and (unit := _angle_unit(column.header)):
        return unit
    if column.unit:
        return SignalUnit(column.unit, None, _linear_signal(words(column.unit)))
    ending = re.search(r" (mm|cm|m|px|v|mv|volts?)$", words(column.header))
    return SignalUnit(ending[1], None) if ending else None


def given_unit(text: str, name: Wording) -> SignalUnit:
    """A unit as the user gives it: `deg`, `rad/s`, `counts`, `4096 counts/turn`, `0.1 deg` or `mm`."""
    number = scan_number(text)
    factor, rest = (float(number), words(number.rest)) if number else (1.0, words(text))
    if 0 < factor < math.inf:
        counts, turn = ANGLE_WORDS["counts"], ANGLE_WORDS["turn"]
        if number and re.fullmatch(rf"(?:{counts}) ?/ ?(?:{turn})|cpr", rest):
            return SignalUnit("counts", math.tau / factor)
        rest = re.sub(rf" ?/ ?(?:{counts})$", "", rest)
        if (unit := _angle_unit(rest)) and (_ANGLE_UNIT.fullmatch(rest) or rest in ("dps", "rpm")):
            shown = unit.text if factor == 1 else f"× {PLAIN.value(factor)} {unit.text}"
            return SignalUnit(shown, unit.radians * factor if unit.radians else None, unit.signal)
        if re.fullmatch(r"(?:[cm]?m|px|m?v|g|raw|unknown)(?:/s2?)?", rest):
            return SignalUnit(text.strip(), None, _linear_signal(rest))
    remedy = "Use deg, rad, deg/s, rad/s, rad/s^2, '4096 counts/turn', or 'unknown'"
    raise SheetError(f"{name('unit')} '{text}' is not a unit of a swing", remedy)


def _linear_signal(unit: str) -> Signal | None:
    """What a unit that is no angle measures: m/s a rate, and m/s² or g an acceleration."""
    if unit == "g" or re.search(r"s ?-?2$|/s/s$", unit):
        return "acceleration"
    return "rate" if re.search(r"/s$|s ?-1$", unit) else None


def _angle_unit(text: str) -> SignalUnit | None:
    plain = re.sub(r"\bdps\b", "deg/s", words(text))
    if re.search(r"\brpm\b", plain):
        return SignalUnit("rpm", parse_unit("rpm").scale, "rate")
    matches = list(_ANGLE_UNIT.finditer(plain))
    if not matches:
        return None
    match = matches[-1]
    name = next(name for name, spellings in ANGLE_WORDS.items() if re.fullmatch(spellings, match["angle"]))
    radians = None if name == "counts" else parse_unit(name).scale
    if match["squared"]:
        return SignalUnit(f"{name}/s²", radians, "acceleration")
    return SignalUnit(f"{name}/s", radians, "rate") if match["per"] else SignalUnit(name, radians)


def label(column: Column) -> str:
    return f"column {column.number}" + (f" '{column.header}'" if column.header else "")


def named_column(table: Table, wanted: str, flag: str) -> Column:
    """The column that a flag names by header, by name without the unit, or by number."""
    found: list[Column] = []
    for same in (
        lambda column: column.header == wanted,
        lambda column: column.name == wanted,
        lambda column: str(column.number) == wanted.strip(),
        lambda column: words(wanted) in (words(column.header), words(column.name)),
        lambda column: words(column.header).startswith(words(wanted) + " "),
    ):
        if found := list(filter(same, table.columns)):
            break
    if not found:
        hint = suggest(wanted, [column.header for column in table.columns])
        remedy = f"{hint} There are {_listed(table.columns)}".strip()
        raise SheetError(f"{flag} '{wanted}' names no column", remedy)
    if len(found) > 1:
        raise SheetError(f"{flag} '{wanted}' fits {_listed(found)}", "Give the column's number")
    if not found[0].has_numbers:
        remedy = f"Name another with {flag}"
        raise SheetError(f"{label(found[0])} holds no numbers", remedy, line=table.header_line)
    return found[0]


def time_column(table: Table, but: Column | None, name: Wording) -> Column | None:
    """The clock among all columns `but` one: by its header, or else the only one that counts up, or None."""
    columns = [column for column in table.columns if column.has_numbers and column is not but]
    clocks = [column for column in columns if is_time(column)]
    for preferred in (
        lambda column: column.header != MONITOR_CLOCK,  # The board's own clock beats the computer's.
        _counts_up,
        names_time,
    ):
        clocks = list(filter(preferred, clocks)) or clocks
    needed = 2 if but is None else 1  # One column must be left for the swing.
    if not clocks and len(columns) >= needed:
        clocks = [column for column in columns if _counts_up(column) and not is_index(column)]
        clocks = [column for column in clocks if not _steps_by_one(column)] or clocks
    if len(clocks) > 1:
        remedy = f"Choose with {name('time')}"
        raise SheetError(f"the time could be {_listed(clocks)}", remedy, line=table.header_line)
    return clocks[0] if clocks else None


def signal_column(table: Table, clock: Column | None, signal: Signal | None, name: Wording) -> Column:
    """The only column that moves, the only angle, or the one axis that moves far more than the others."""
    others = (column for column in table.columns if column is not clock and not is_time(column))
    moving = [column for column in others if column.has_numbers and _spread(column) > 0]
    columns = [column for column in moving if not _counts_up(column)] or moving
    if not columns:
        cause = "no column beside the time holds numbers that change"
        raise SheetError(cause, "Check that the sensor was logged", line=table.header_line)
    signed = [column for column in columns if not re.search(r"\babs|magnitude", column.name.lower())]
    columns = signed or columns
    for wanted in (signal,) if signal else ("angle", "rate"):
        if fitting := [column for column in columns if _kind(column) == wanted]:
            columns = fitting
            break
    if len(columns) == 1:
        return columns[0]
    first, second, *_ = sorted(columns, key=_spread, reverse=True)
    # An accelerometer's liveliest axis may be the one along the rod, which swings at twice the frequency.
    dominates = _kind(first) != "acceleration" and _spread(first) > _DOMINANCE * _spread(second)
    if dominates and _are_axes_of_one_sensor(columns):
        return first
    remedy = f"Choose with {name('column')}"
    raise SheetError(f"the swing could be {_listed(columns)}", remedy, line=table.header_line)


def _are_axes_of_one_sensor(columns: list[Column]) -> bool:
    """Whether their headers differ only in one x, y or z."""
    texts = [words(column.header) for column in columns]
    each_has_an_axis = all(len(_AXIS.findall(text)) == 1 for text in texts)
    return each_has_an_axis and len({_AXIS.sub("", text) for text in texts}) == 1


def _kind(column: Column) -> Signal | None:
    unit = header_unit(column)
    if unit is None:
        return named_signal(column)
    return unit.signal or named_signal(column) or ("angle" if unit.radians else None)


def _spread(column: Column) -> float:
    with np.errstate(over="ignore", invalid="ignore"):
        return float(np.nanstd(column.values))


def _counts_up(column: Column) -> bool:
    """Whether it rises as a clock does. One that restarts once or twice counts, and is refused later for that."""
    steps = np.diff(column.values[~np.isnan(column.values)])
    return bool(np.sum(steps < 0) <= min(2, len(steps) // 20) and np.sum(steps > 0) > len(steps) / 50)


def _steps_by_one(column: Column) -> bool:
    return bool(np.median(np.diff(column.values[~np.isnan(column.values)])) == 1)


def _listed(columns: list[Column] | tuple[Column, ...]) -> str:
    return ", ".join(map(label, columns[:12])) + (", ..." if len(columns) > 12 else "")
