"""What a log's column holds, going by the words and units that loggers put in a header."""

from __future__ import annotations

import math
import re
from dataclasses import dataclass

from formulasheet.errors import SheetError
from formulasheet.pendulum.options import Signal, Wording
from formulasheet.quantities.formatting import PLAIN
from formulasheet.quantities.numbers import scan_number
from formulasheet.quantities.unit import parse_unit
from formulasheet.quantities.vocabulary import ANGLE_WORDS, TIME_WORDS
from formulasheet.tables.table import Column

_ANGLE = "|".join(ANGLE_WORDS.values())
_SECOND = TIME_WORDS["s"]
_ANGLE_UNIT = re.compile(
    rf"(?:^| )(?P<angle>{_ANGLE})(?P<per>(?: ?/ ?| )(?:{_SECOND})(?P<squared> ?-?2|/s| s)?(?: ?-1)?)?(?= |$)"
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


@dataclass(frozen=True)
class SignalUnit:
    """The unit of a column. `radians` is its size, or that of the angle in a rate; None if that is not known."""

    text: str
    radians: float | None
    signal: Signal | None = None  # None if the unit alone does not tell


def words(text: str) -> str:
    """`AngleDeg`, `angle_deg` and `Angle (°)` all as `angle deg`."""
    text = re.sub(r"(?<=[a-z]{2})(?=[A-Z])|(?<=^t)(?=[A-Z][a-z])", " ", text).lower()
    text = re.sub(r"(?:[°º˚]|\bdeg) ?[cf]\b", " temperature ", text)
    text = re.sub(r"[°º˚]", " deg", text).translate(str.maketrans("²¹⁻−", "21--", "^{}$\\"))
    text = re.sub(r"[_()\[\],·*.\s]+|-(?![12])", " ", text)
    return re.sub(r" per ", "/", text).strip()


def time_unit(text: str) -> tuple[str, float] | None:
    """The unit of time that a header ends with, or that is all of `text`, and its size in seconds."""
    plain = words(text)
    if _ANGLE_UNIT.search(plain.replace("/", " ")) or re.search(
        r"\b(?:[cmk]?m|px|1) ?/ ?s\w*$|\bm s$", plain
    ):
        return None
    for name, spellings in reversed(TIME_WORDS.items()):
        if re.search(rf"(?:^|[ /])(?:{spellings})$", plain):
            return name, parse_unit(name).scale
    return None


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
    if unit := _angle_unit(column.unit or "") or _angle_unit(column.header):
        # `theta_rad (V)` is in volts, but `omega_rad/s` was only split at the wrong place.
        return unit if not column.header.endswith((")", "]")) or _is_about_angles(column) else _other(column)
    if column.unit:
        return _other(column)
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
            return SignalUnit(shown, unit.radians and unit.radians * factor, unit.signal)
        if re.fullmatch(r"(?:[cm]?m|px|m?v|g|raw|unknown)(?:/s2?)?", rest):
            return SignalUnit(text.strip(), None, _linear_signal(rest))
    raise SheetError(
        f"{name('unit')} '{text}' is not a unit of a swing",
        "Use deg, rad, deg/s, rad/s, rad/s^2, '4096 counts/turn', or 'unknown'",
    )


def _is_about_angles(column: Column) -> bool:
    return column.unit is None or _angle_unit(column.unit) is not None


def _other(column: Column) -> SignalUnit:
    return SignalUnit(column.unit or "", None, _linear_signal(words(column.unit or "")))


def _linear_signal(unit: str) -> Signal | None:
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
