"""One cell's text to a number."""

from __future__ import annotations

import math
import re
import unicodedata
from datetime import UTC, datetime
from typing import NamedTuple

_MISSING = frozenset({"", "nan", "na", "n/a", "#n/a", "null", "none", "-", "--"})
_TRUTH = {"true": 1.0, "false": 0.0}
_DASHES = str.maketrans("−–—’", "---'")
_QUANTITY = re.compile(
    r"(?P<sign>[-+]?)(?P<digits>\d{1,3}(?:[ ']\d{3})+(?:[.,]\d+)?|[.,]?\d[\d.,]*)"
    r"(?:[eE](?P<power>[-+]?\d+))?(?P<minus>-?) ?(?P<unit>(?:[^\W\d_]|[°%]).{0,23})?"
)
_CLOCK = re.compile(r"(?:(\d+):)?(\d{1,2}):(\d\d(?:[.,]\d+)?)")
_DATE = re.compile(r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d")
_GROUPED = {mark: re.compile(rf"[1-9]\d{{0,2}}(?:[{mark}]\d{{3}})+") for mark in ".,"}
# A mark that cannot be separating thousands: 0,125 and 1,25 and 1234,125 and 1,125e3, but not 1,125.
_DECIMAL = {
    mark: re.compile(rf"[{mark}](?:\d\d?(?!\d)|\d{{4}}|\d+[eE])|(?:(?<![\d.,])0|\d{{4}})[{mark}]\d")
    for mark in ".,"
}


class Cell(NamedTuple):
    value: float
    unit: str = ""


def is_missing(text: str) -> bool:
    """Whether a cell is empty, or says that it is."""
    return text.strip().lower() in _MISSING


def decimal_mark(text: str) -> str | None:
    """The decimal mark that some cells prove, if they prove one."""
    proven = [mark for mark in ".," if mark in text and _DECIMAL[mark].search(text)]
    return max(proven, key=text.count, default=None)


def could_be_thousands(text: str, mark: str) -> bool:
    """Whether a cell reads as either 1.234 or 1234."""
    return text.count(mark) == 1 and bool(_GROUPED[mark].fullmatch(text.strip().lstrip("+-−")))


def read_number(text: str, decimal: str = ".") -> Cell | None:
    """A finite number with any unit typed beside it. A time of day or a date gives seconds."""
    text = text.strip()
    if len(text) > 80:
        return None
    if not text.isascii():
        # Only digits and blanks are normalised: NFKC would turn m² into m2.
        text = "".join(
            unicodedata.normalize("NFKC", c) if c.isspace() or "！" <= c <= "～" else c for c in text
        ).translate(_DASHES)
    if text.lower() in _TRUTH:
        return Cell(_TRUTH[text.lower()])
    if ":" in text:
        return _read_time(text)
    if text.startswith("(") and text.endswith(")"):
        text = f"-{text[1:-1]}"
    match = _QUANTITY.fullmatch(text)
    if not match or (match["sign"] and match["minus"]):
        return None
    digits = _plain_digits(match["digits"].replace(" ", "").replace("'", ""), decimal)
    if digits is None:
        return None
    value = float(f"{match['sign']}{match['minus']}{digits}e{match['power'] or 0}")
    return Cell(value, match["unit"] or "") if math.isfinite(value) else None


def _plain_digits(digits: str, decimal: str) -> str | None:
    marks = [c for c in digits if c in ".,"]
    if not marks:
        return digits
    last = marks[-1]
    if (last != decimal or len(marks) > 1) and _GROUPED[last].fullmatch(digits):
        return digits.replace(last, "")
    whole, _, fraction = digits.rpartition(last)
    if len(marks) == 1:
        return f"{whole}.{fraction}"
    if marks[0] != last and fraction and _GROUPED[marks[0]].fullmatch(whole):
        return f"{whole.replace(marks[0], '')}.{fraction}"
    return None


def _read_time(text: str) -> Cell | None:
    if clock := _CLOCK.fullmatch(text):
        hours, minutes, seconds = clock.groups("0")
        return Cell(3600 * int(hours) + 60 * int(minutes) + float(seconds.replace(",", ".")), "s")
    if not _DATE.match(text):
        return None
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        return None
    return Cell(moment.replace(tzinfo=moment.tzinfo or UTC).timestamp(), "s")
