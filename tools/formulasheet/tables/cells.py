"""One cell's text to a number."""

import math
import re
import unicodedata
from datetime import UTC, datetime
from typing import NamedTuple, Self

from formulasheet.errors import SheetError
from formulasheet.quantities.reading import scan_number
from formulasheet.quantities.unit import Unit, parse_unit

_MISSING = frozenset({"", "nan", "na", "n/a", "#n/a", "null", "none", "-", "--"})
_TRUTH = {"true": 1.0, "false": 0.0}
_CLOCK = re.compile(r"(?:(\d+):)?(\d{1,2}):(\d\d(?:[.,]\d+|:\d{3})?)")  # Some apps write 14:07:05:250.
_CLOCK_FORMAT = re.compile(r"(?:.*[ T])?(?:h+:)?m(?:m|in)?:s(?:s|e[ck])?(?:[.,:]\w+)?", re.IGNORECASE)
_DATE = re.compile(r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d")
_UNIT = re.compile(r"(?:(?:[^\W\d_]|[°%‰]).{0,23})?")  # empty, or short and led by a letter, ° or %
_TRAILING_MINUS = re.compile(r"^([\d.,' ]*\d)[-−](?!\d)")
_PLAIN = re.compile(r"-?[0-9]+(?:\.[0-9]+)?")
_LONGEST = 80


class Cell(NamedTuple):
    """A cell's number, and any unit that is typed beside it."""

    value: float
    unit: str = ""


class StoredNumber(str):
    """The text of a number that a workbook holds as a number. Its point is a decimal point in any locale."""

    __slots__ = ()


class TidiedText(str):
    """A workbook's text on one line, with single blanks. `whole` is the text as it was typed."""

    __slots__ = ("whole",)
    whole: str

    def __new__(cls, whole: str) -> Self:
        cell = super().__new__(cls, " ".join(whole.split()))
        cell.whole = whole
        return cell


class UncertainNumber(str):
    """The first number of a cell such as '0.92 ± 0.01 s'. `whole` is all of the cell."""

    __slots__ = ("whole",)
    whole: str

    def __new__(cls, number: str, whole: str) -> Self:
        cell = super().__new__(cls, number)
        cell.whole = whole
        return cell


def whole_text(cell: str) -> str:
    """All of a cell, with any uncertainty."""
    return cell.whole if isinstance(cell, UncertainNumber) else cell


def as_unit(text: str) -> Unit | None:
    """The unit that a text names, if it names one."""
    try:
        return parse_unit(text)
    except SheetError:
        return None


def is_missing(text: str) -> bool:
    """Whether a cell is empty, or says that it is."""
    return text.strip().lower() in _MISSING


def is_clock_format(unit: str | None) -> bool:
    """Whether a header's unit is a pattern such as hh:mm:ss, of times that `read_cell` gives in seconds."""
    return bool(unit and _CLOCK_FORMAT.fullmatch(unit))


def read_cell(text: str, decimal: str = ".") -> Cell | None:
    """A finite number, or None. True and false give 1 and 0, and a time of day or a date gives seconds."""
    text = text.strip()
    if len(text) > _LONGEST:
        return None
    if decimal == "." and _PLAIN.fullmatch(text):  # Most cells are such, and need no more thought.
        return Cell(float(text))
    if not text.isascii():
        # Only full-width characters and blanks are normalised: NFKC would turn m² into m2.
        text = re.sub(r"[\s！-～]", lambda wide: unicodedata.normalize("NFKC", wide[0]), text)
    if text.lower() in _TRUTH:
        return Cell(_TRUTH[text.lower()])
    if ":" in text:
        return _read_time(text)
    # Accounting formats write a negative number as (1.5) or as 1.5-.
    if text.startswith("(") and text.endswith(")"):
        text = f"-{text[1:-1]}"
    number = scan_number(_TRAILING_MINUS.sub(r"-\1", text), decimal)
    if number is None or number.concise is not None or not _UNIT.fullmatch(number.rest):
        return None
    value = float(number)
    return Cell(value, number.rest) if math.isfinite(value) else None


def is_bare_number(text: str) -> bool:
    """Whether a cell is a number with no unit."""
    return bool((number := read_cell(text)) and not number.unit)


def _read_time(text: str) -> Cell | None:
    if clock := _CLOCK.fullmatch(text):
        hours, minutes, seconds = clock.groups("0")
        return Cell(3600 * int(hours) + 60 * int(minutes) + float(re.sub("[,:]", ".", seconds)), "s")
    if not _DATE.match(text):
        return None
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        return None
    return Cell(moment.replace(tzinfo=moment.tzinfo or UTC).timestamp(), "s")
