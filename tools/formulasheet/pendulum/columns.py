"""What the header of a log's column says: its unit, wherever that stands, and what it measures."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from formulasheet.errors import SheetError, suggest
from formulasheet.pendulum.options import SIGNALS, Signal, Wording
from formulasheet.quantities.formatting import PLAIN
from formulasheet.quantities.reading import scan_number
from formulasheet.quantities.unit import parse_unit
from formulasheet.quantities.vocabulary import ANGLE_WORDS, TIME_WORDS
from formulasheet.tables.cells import as_unit
from formulasheet.tables.table import Column, Table

_ANGLE = "|".join(ANGLE_WORDS.values())
_ANY_TIME = "|".join(TIME_WORDS.values())
_ANGLE_UNIT = re.compile(
    rf"(?:^|[ /])(?P<angle>{_ANGLE})"  # In the form that `words` gives: 'deg',
    # 'deg/s', 'rev/min' or 'deg s'; but 'deg min' is rather the least angle, unless it is 'deg min-1',
    rf"(?:(?: ?/ ?| (?=(?:{TIME_WORDS['s']})(?![^\W\d])|\w+ ?-[12])|(?<=rev) )(?P<per>{_ANY_TIME})"
    r"(?P<squared> ?-?2|/s| s)?(?: ?-1)?)?(?= |$)"  # 'deg/s2', 'deg/s/s' or 'deg s-1'.
)
_SHORT_RATES = {"dps": "deg/s", "rps": "rev/s", "u/min": "rpm", "r/min": "rpm", "tr/min": "rpm"}
_OTHER_UNIT = re.compile(r"(?:[cm]?m|px|m?v|m?g|raw|unknown)(?:/s2?)?")
#: Any bracket, but not the braces of LaTeX's `s^{-1}` or `\mathrm{s}`.
_BRACKETS = re.compile(r"\(((?:[^()]|\([^()]*\))*)\)|\[([^\[\]]*)\]|<([^<>]*)>|\{([^{}]*)\}")
_LATEX_BRACES = re.compile(r"([_^]|\\[a-z]+)\{([^{}]*)\}")
_FACTOR = re.compile(r"(?<![\d^-])10+(?!\d)|\d[.,]\d|\de-?\d")  # as in 'deg x100', '1/100 s' or '0.1 deg'
_NAMES: dict[Signal, re.Pattern[str]] = {
    "acceleration": re.compile(
        r"\b(?:accel\w*|acc|\w*beschleunigung|ddot|ddq|qacc|(?:a|acc|gf) ?[xyz]|tgf|gf ?total)\b"
    ),
    "rate": re.compile(
        r"\b(?:(?:\w*velocity|vel)\d*|speed|rate|gyro\w*|omega|ω|dot|dq|qvel|[vwω] ?[xyz]"
        r"|\w*geschwindigkeit|drehrate)\b"
    ),
    "angle": re.compile(r"\b(?:angle|ángulo|angulo|theta|θ|phi|φ|winkel|угол|pos|position|qpos|encoder)"),
}
TIME_NAME = re.compile(
    r"^t\d*\b|(?<![^\W\d])(?:time|timestamp|stamp|elapsed|clock|(?:uhr)?zeit|zeitstempel|temps|tiempo|tempo|tijd"
    r"|время)(?![^\W\d])"
)
_INDEX_NAME = re.compile(r"n|i|k|nr|no|#|idx|index|row|frame|step|sample(?: (?:no|number|index))?|unnamed: 0")


@dataclass(frozen=True)
class SignalUnit:
    """The unit of a column. `radians` is its size in rad, rad/s or rad/s²; None if that is not known."""

    text: str
    radians: float | None
    signal: Signal | None = None  # None if the unit alone does not tell


class TimeUnit(NamedTuple):
    """A unit of time as it is shown, and its size."""

    text: str
    seconds: float


def words(text: str) -> str:
    """`AngleDeg`, `angle_deg` and `Angle (°)` all as `angle deg`."""
    text = re.sub(r"(?<=[a-z]{2})(?=[A-Z])|(?<=^t)(?=[A-Z][a-z])", " ", text).lower()  # camelCase, tMs
    text = re.sub(r"(?:[°º˚]|\bdeg) ?[cf]\b", " temperature ", text)  # °C is no angle.
    text = _LATEX_BRACES.sub(lambda braced: braced[2] if braced[1] == "^" else f" {braced[2]}", text)
    text = re.sub(r"[°º˚]", " deg", text).translate(str.maketrans("²¹⁻−", "21--", "^$\\"))
    text = re.sub(r"(?:[_()\[\]{}<>,·*.\s]|-(?![12]))+", " ", text)  # The minus of s-1 and s-2 stays.
    return re.sub(r" per ", "/", text).strip()


def tokens(text: str) -> list[str]:
    """The words and the numbers of a header, apart: `t2_ms` has t, 2 and ms."""
    return re.findall(r"[^\W\d]+|\d+", words(text))


def holds_phrase(whole: Sequence[str], phrase: Sequence[str]) -> bool:
    return bool(phrase) and f" {' '.join(phrase)} " in f" {' '.join(whole)} "


def unit_places(column: Column) -> list[str]:
    """The parts of a header that are set off as a unit would be: by any brackets, or by a slash."""
    found = _BRACKETS.findall(_LATEX_BRACES.sub(r"\1\2", column.header))
    places = ["".join(groups).strip() for groups in found]
    if column.unit and not column.header.endswith((")", "]")) and not places:
        last = words(column.unit.rpartition("/")[2])
        is_path = TIME_NAME.search(last) or signal_in(last)  # such as joint_states/hinge/position
        places = [] if is_path else [column.unit]
    elif column.unit and column.unit not in places:
        places.append(column.unit)
    return [place for place in places if place]


def time_unit(text: str) -> TimeUnit | None:
    """The unit of time that is all of `text`."""
    text = re.sub(r"^in\s+", "", text.strip())
    for name, spellings in TIME_WORDS.items():
        if re.fullmatch(spellings, words(text)):
            return TimeUnit(name, parse_unit(name).scale)
    unit = as_unit(text)
    # Pint also takes 'as' for attoseconds and 'a' for years.
    is_time = unit and unit.dimension == parse_unit("s").dimension and 1e-12 <= unit.scale <= 86400
    return TimeUnit(text, unit.scale) if unit and is_time else None


def has_factor(unit: str) -> bool:
    """Whether a number scales the unit, as in '10 ms', '0.1 deg' or 'deg x100'."""
    leading = re.match(r"(\d+)\s*(?:[^\W\d]|°)", unit)
    return bool(_FACTOR.search(unit) or (leading and leading[1] != "1"))


def is_index(column: Column) -> bool:
    return bool(_INDEX_NAME.fullmatch(words(column.header)))


def signal_in_header(column: Column) -> Signal | None:
    is_path = column.unit and not unit_places(column)
    return signal_in(column.header if is_path else column.name)


def signal_in(text: str) -> Signal | None:
    """What the words of a name say is measured: 'rate' for 'Gyroscope x'."""
    name = words(text)
    if re.search(r"\bangle\b", name) and not re.search(r"\b(?:rate|dot|vel\w*|speed|acc\w*)\b", name):
        return "angle"
    return next((signal for signal, pattern in _NAMES.items() if pattern.search(name)), None)


def header_unit(column: Column) -> SignalUnit | None:
    """The unit in a header. One that is no angle, such as px, V or m/s², has no size in radians."""
    places = unit_places(column)
    plain = [place for place in places if not has_factor(place)]
    for place in reversed(plain):
        if unit := _whole_angle_unit(place) or _angle_unit_within(place):
            return unit
    # A unit in brackets is final: `theta_rad (V)` is in volts. But `omega_rad/s` is not in seconds.
    if _BRACKETS.search(column.header):
        for place in reversed(plain):
            if _OTHER_UNIT.fullmatch(words(place)) or (not place.isdigit() and as_unit(place)):
                return SignalUnit(place, None, _linear_signal(words(place)))
    # With a factor the user is asked, since the readings may or may not be multiplied already. And
    # "Released from 20 deg" is a title above one column, and says nothing of its unit.
    factor = r"(?:^|\s)[-+]?[\d.,]+\s*(?:°|deg|rad)|(?<![^\W_])[x×*] ?10+\b|[\W_]10+x\b"
    if len(plain) < len(places) or re.search(factor, column.header, re.IGNORECASE):
        return None
    if unit := _angle_unit_within(column.header):
        return unit
    if column.unit in places:
        return SignalUnit(column.unit, None, _linear_signal(words(column.unit)))
    ending = re.search(r" (mm|cm|m|px|v|mv|volts?)$", words(column.header))
    return SignalUnit(ending[1], None) if ending else None


def given_unit(text: str, name: Wording) -> SignalUnit:
    """A unit as the user gives it: `deg`, `rad/s`, `counts`, `4096 counts/turn`, `0.1 deg` or `mm`."""
    number = scan_number(text)
    factor, rest = (float(number), number.rest) if number else (1.0, text)
    if 0 < factor < math.inf:
        counts, turn = ANGLE_WORDS["counts"], ANGLE_WORDS["turn"]
        if number and re.fullmatch(rf"(?:{counts}) ?/ ?(?:{turn})|cpr", words(rest)):
            return SignalUnit("counts", math.tau / factor)
        rest = re.sub(rf"(?: ?/ ?| per )(?:{counts})$", "", rest.strip(), flags=re.IGNORECASE)
        if unit := _whole_angle_unit(rest):
            shown = unit.text if factor == 1 else f"× {PLAIN.value(factor)} {unit.text}"
            return SignalUnit(shown, unit.radians * factor if unit.radians else None, unit.signal)
        if _OTHER_UNIT.fullmatch(words(rest)):
            return SignalUnit(text.strip(), None, _linear_signal(words(rest)))
    remedy = "Use deg, rad, deg/s, rad/s, rad/s^2, '4096 counts/turn', or 'unknown'"
    raise SheetError(f"{name('unit')} '{text}' is not a unit of a swing", remedy)


def _linear_signal(unit: str) -> Signal | None:
    """What a unit that is no angle measures: m/s a rate, and m/s² or g an acceleration."""
    if unit in ("g", "mg") or re.search(r"s ?-?2$|/s/s$", unit):
        return "acceleration"
    return "rate" if re.search(r"/s$|s ?-1$", unit) else None


def _whole_angle_unit(text: str) -> SignalUnit | None:
    """The unit of an angle, of its rate or of its acceleration that is all of `text`."""
    plain = _SHORT_RATES.get(words(text), words(text))
    if plain == "rpm" or _ANGLE_UNIT.fullmatch(plain):
        return _angle_unit_within(plain)
    unit = as_unit(text)
    if unit and unit.angle == 1:
        for order, signal in enumerate(SIGNALS):
            if unit.dimension == parse_unit("s").dimension ** -order:
                return SignalUnit(unit.pretty, unit.scale, signal if order else None)
    return None


def _angle_unit_within(text: str) -> SignalUnit | None:
    plain = " ".join(_SHORT_RATES.get(word, word) for word in words(text).split())
    if re.search(r"\brpm\b", plain):
        return SignalUnit("rpm", parse_unit("rpm").scale, "rate")
    matches = list(_ANGLE_UNIT.finditer(plain))
    if not matches:
        return None
    match = matches[-1]
    name = next(name for name, spellings in ANGLE_WORDS.items() if re.fullmatch(spellings, match["angle"]))
    radians = None if name == "counts" else parse_unit(name).scale
    per = time_unit(match["per"]) if match["per"] else None
    if per is None:
        return SignalUnit(name, radians)
    order, power = (2, "²") if match["squared"] else (1, "")
    return SignalUnit(f"{name}/{per.text}{power}", radians and radians / per.seconds**order, SIGNALS[order])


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
        lambda column: not wanted.strip().isdigit() and holds_phrase(tokens(column.header), tokens(wanted)),
    ):
        if found := list(filter(same, table.columns)):
            break
    if not found:
        hint = suggest(wanted, [column.header for column in table.columns])
        remedy = f"{hint} There are {labels(table.columns)}".strip()
        raise SheetError(f"{flag} '{wanted}' names no column", remedy)
    if len(found) > 1:
        raise SheetError(f"{flag} '{wanted}' fits {labels(found)}", "Give the column's number")
    if not found[0].has_numbers:
        remedy = f"Name another with {flag}"
        raise SheetError(f"{label(found[0])} holds no numbers", remedy, line=table.header_line)
    return found[0]


def counts_up(column: Column) -> bool:
    """Whether it rises as a clock does. One that restarts once or twice counts, and is refused later for that."""
    steps = np.diff(column.values[~np.isnan(column.values)])
    return bool(np.sum(steps < 0) <= min(2, len(steps) // 20) and np.sum(steps > 0) > len(steps) / 50)


def labels(columns: Sequence[Column]) -> str:
    return ", ".join(map(label, columns[:12])) + (", ..." if len(columns) > 12 else "")
