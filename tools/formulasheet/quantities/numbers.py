"""The one reader of numbers, as people type them: '−3.1e−6', '0,5', '1 000', '3 × 10⁸', '1.5(2)'."""

from __future__ import annotations

import re
from decimal import Decimal
from fractions import Fraction
from typing import NamedTuple

from formulasheet.errors import SheetError
from formulasheet.quantities.signs import MINUS_SIGNS, RAISED, SPACES, TIMES_SIGNS, plain_signs

_SIGN = f"[-+{MINUS_SIGNS}]?"
_GROUP_GAP = f"[ '’{SPACES}]"
#: What may follow the digits to give a power of ten.
POWER_OF_TEN = (
    rf"[eE](?P<exponent>{_SIGN}\d+)"
    rf"|\s*[*x{TIMES_SIGNS}]\s*10\s*(?:(?:\^|\*\*)\s*\(?(?P<power>{_SIGN}\d+)\)?|(?P<raised>[⁻⁺]?[{RAISED[:10]}]+))"
)
_NUMBER = re.compile(
    rf"\s*(?P<sign>{_SIGN})\s*"
    rf"(?P<digits>\d{{1,3}}(?:{_GROUP_GAP}\d{{3}})+(?![\d/])(?:[.,]\d+)?|[.,]?\d[\d.,]*)"
    rf"(?:\((?P<concise>\d+)\))?(?:{POWER_OF_TEN})?"
)
_GROUPED = {mark: re.compile(rf"[1-9]\d{{0,2}}(?:[{mark}]\d{{3}})+") for mark in ".,"}
# A mark that cannot be separating thousands: 0,125 and 1,25 and 1234,125 and 1,125e3, but not 1,125.
_DECIMAL = {
    mark: re.compile(
        rf"[{mark}](?:\d\d?(?!\d)|\d{{4}}|\d+(?:[eE]| ?[*x{TIMES_SIGNS}] ?10))|(?:(?<![\d.,])0|\d{{4}})[{mark}]\d"
    )
    for mark in ".,"
}


class TypedNumber(NamedTuple):
    """A number that was found at the start of a text, and the `rest` of that text.

    `digits` are signed, with a point and no grouping. `concise` is the 2 of '1.5(2)'.
    """

    digits: str
    exponent: int
    concise: int | None
    rest: str

    def __float__(self) -> float:
        return float(f"{self.digits}e{self.exponent}")

    @property
    def exact(self) -> Fraction:
        return Fraction(Decimal(self.digits)) * Fraction(10) ** self.exponent

    @property
    def last_place(self) -> Fraction:
        """What a 1 in the last digit is worth."""
        return Fraction(10) ** (self.exponent - len(self.digits.partition(".")[2]))

    @property
    def significant_digits(self) -> int:
        return len(self.digits.replace(".", "").lstrip("-0"))


def scan_number(text: str, decimal: str | None = None) -> TypedNumber | None:
    """The number with which the text starts, or None.

    Either mark may be the decimal one. Only '1,500' and '1.500' depend on which it is: `decimal` settles that.
    Without it, the point is a decimal point, and the comma is refused as ambiguous.
    """
    found = _NUMBER.match(text)
    if found is None:
        return None
    typed = found["digits"]
    power = found["exponent"] or found["power"] or found["raised"]
    if power:  # Nobody groups the thousands before a power of ten.
        decimal = "," if "," in typed else "."
    if decimal is None and could_be_thousands(typed, ","):
        raise SheetError(
            f"'{typed}' is ambiguous: the comma may mark thousands or decimals",
            f"Write {typed.replace(',', '')} or {typed.replace(',', '.')}",
        )
    digits = _with_a_point(re.sub(_GROUP_GAP, "", typed), decimal or ".")
    if digits is None:
        return None
    return TypedNumber(
        digits if found["sign"] in ("", "+") else f"-{digits}",
        int(plain_signs(power).removeprefix("^")) if power else 0,
        int(found["concise"]) if found["concise"] else None,
        text[found.end() :].strip(),
    )


def decimal_mark(text: str) -> str | None:
    """The decimal mark that the numbers in a text prove, if they prove one."""
    proven = [mark for mark in ".," if mark in text and _DECIMAL[mark].search(text)]
    return max(proven, key=text.count, default=None)


def could_be_thousands(text: str, mark: str) -> bool:
    """Whether a text reads as either 1.234 or 1234."""
    return text.count(mark) == 1 and bool(_GROUPED[mark].fullmatch(text.strip().lstrip("+-−")))


def _with_a_point(digits: str, decimal: str) -> str | None:
    """The digits with no thousands marks, and a point for the decimal mark; None if the marks make no sense."""
    marks = [character for character in digits if character in ".,"]
    if not marks:
        return digits
    first, last = marks[0], marks[-1]
    if (last != decimal or len(marks) > 1) and _GROUPED[last].fullmatch(digits):
        return digits.replace(last, "")
    whole, _, fraction = digits.rpartition(last)
    if len(marks) == 1:
        return f"{whole}.{fraction}"
    if first != last and fraction and _GROUPED[first].fullmatch(whole):
        return f"{whole.replace(first, '')}.{fraction}"
    return None
