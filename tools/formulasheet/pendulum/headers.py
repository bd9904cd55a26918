"""What a log's column holds, going by the words and units that loggers put in a header."""

from __future__ import annotations

import math
import re
from dataclasses import dataclass
from typing import Literal

from formulasheet.errors import SheetError
from formulasheet.tables.table import Column

Signal = Literal["angle", "rate", "acceleration"]
SIGNALS: tuple[Signal, ...] = ("angle", "rate", "acceleration")

_SECONDS = {
    "s": (1.0, r"s|secs?|seconds?|sek|sekunden?|secondes?|segundos?|с|сек"),
    "ms": (1e-3, r"ms|msecs?|millis|milli ?sec(?:ond)?s?|millisekunden?|мс"),
    "µs": (1e-6, r"[uµμ]s|[uµμ]secs?|micros|micro ?sec(?:ond)?s?"),
    "ns": (1e-9, r"ns|nsecs?|nanos|nano ?sec(?:ond)?s?"),
    "min": (60.0, r"mins?|minutes?"),
}
_RADIANS = {
    "deg": (math.pi / 180, r"degs?|degrees?|degrés?|grad|grados?|graus|gradi|град(?:усы)?"),
    "rad": (1.0, r"rads?|radians?|radiant|рад"),
    "mrad": (1e-3, r"mrad|milliradians?"),
    "mdeg": (math.pi / 180e3, r"mdeg|millideg(?:rees?)?"),
    "turn": (math.tau, r"revs?|revolutions?|turns?|rotations"),
    "counts": (None, r"counts?|cnts?|cts|ticks?|steps|pulses|lsb"),
}
_ANGLE = "|".join(spellings for _, spellings in _RADIANS.values())
_SECOND = _SECONDS["s"][1]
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
    """`radians` is the size of the unit, or of its angle in a rate; None if that is not known."""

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
    for name, (seconds, spellings) in reversed(_SECONDS.items()):
        if re.search(rf"(?:^|[ /])(?:{spellings})$", plain):
            return name, seconds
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


def given_unit(text: str) -> SignalUnit:
    """A unit as typed after --unit: `deg`, `rad/s`, `counts`, `4096 counts/turn`, `0.1 deg` or `mm`."""
    match = re.fullmatch(r"\s*(\d+(?:[.,]\d*)?(?:[eE][-+]?\d+)?)?\s*(.*)", text, re.DOTALL)
    assert match
    factor, rest = float((match[1] or "1").replace(",", ".")), words(match[2])
    if 0 < factor < math.inf:
        counts, turn = _RADIANS["counts"][1], _RADIANS["turn"][1]
        if match[1] and re.fullmatch(rf"(?:{counts}) ?/ ?(?:{turn})|cpr", rest):
            return SignalUnit("counts", math.tau / factor)
        rest = re.sub(rf" ?/ ?(?:{counts})$", "", rest)
        if (unit := _angle_unit(rest)) and (_ANGLE_UNIT.fullmatch(rest) or rest in ("dps", "rpm")):
            name = unit.text if factor == 1 else f"× {factor:g} {unit.text}"
            return SignalUnit(name, unit.radians and unit.radians * factor, unit.signal)
        if re.fullmatch(r"(?:[cm]?m|px|m?v|g|raw|unknown)(?:/s2?)?", rest):
            return SignalUnit(text.strip(), None, _linear_signal(rest))
    raise SheetError(
        f"--unit '{text}' is not a unit of a swing",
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
        return SignalUnit("rpm", math.tau / 60, "rate")
    matches = list(_ANGLE_UNIT.finditer(plain))
    if not matches:
        return None
    match = matches[-1]
    name = next(name for name, (_, spellings) in _RADIANS.items() if re.fullmatch(spellings, match["angle"]))
    order = bool(match["per"]) + bool(match["squared"])
    return SignalUnit(name + ("", "/s", "/s²")[order], _RADIANS[name][0], SIGNALS[order] if order else None)
