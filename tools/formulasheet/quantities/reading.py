"""The one reader of numbers and quantities, as people type them: '0,5', '3 × 10⁸', '168 ± 0.5 mm', '1.5(2) mm'."""

import math
import re
from dataclasses import dataclass, replace
from decimal import Decimal
from fractions import Fraction
from typing import NamedTuple

from formulasheet import limits
from formulasheet.errors import SheetError
from formulasheet.quantities.compound import read_compound, with_arc_named
from formulasheet.quantities.dimension import DIMENSIONLESS
from formulasheet.quantities.signs import MINUS_SIGNS, RAISED, SPACES, TIMES_SIGNS, plain_signs
from formulasheet.quantities.unit import Unit, parse_unit, require_convertible
from formulasheet.quantities.vocabulary import SHARES

_SIGN = f"[-+{MINUS_SIGNS}]?"
_GROUP_GAP = f"[ '’{SPACES}]"
#: What may follow the digits to give a power of ten.
_POWER_OF_TEN = (
    rf"[eE](?P<exponent>{_SIGN}\d+)"
    rf"|\s*[*xX{TIMES_SIGNS}]\s*10\s*(?:(?:\^|\*\*)\s*\(?(?P<power>{_SIGN}\d+)\)?|(?P<raised>[⁻⁺]?[{RAISED[:10]}]+))"
)
_THOUSANDS = rf"\d{{1,3}}(?:{_GROUP_GAP}\d{{3}})+(?![\d/])"
#: Decimals in threes, as in 9.806 65. The last group may have up to four digits, and is not the 1 of '1/s'.
_THOUSANDTHS = rf"[.,](?:\d{{3}}[ {SPACES}])+(?!1\s*/)\d{{1,4}}(?![\d.,])"
_DIGITS = rf"(?:{_THOUSANDS}|\d*){_THOUSANDTHS}|{_THOUSANDS}(?:[.,]\d+)?|[.,]?\d[\d.,]*"
_NUMBER = re.compile(
    rf"\s*(?P<sign>{_SIGN})\s*(?P<digits>{_DIGITS})(?:\s*\(\s*(?P<concise>{_DIGITS})\s*\))?(?:{_POWER_OF_TEN})?"
)
_GROUPED = {mark: re.compile(rf"[1-9]\d{{0,2}}(?:[{mark}]\d{{3}})+") for mark in ".,"}
# A mark that cannot be separating thousands: 0,125 and 1,25 and 1234,125 and 1,125e3, but not 1,125.
_DECIMAL = {
    mark: re.compile(
        rf"[{mark}](?:\d\d?(?!\d)|\d{{4}}|\d+(?:[eE]| ?[*x{TIMES_SIGNS}] ?10))|(?:(?<![\d.,])0|\d{{4}})[{mark}]\d"
    )
    for mark in ".,"
}
_PLUS_MINUS = re.compile(r"±|\+(?: ?/ ?)?-")
_PERCENT_THEN_UNIT = re.compile(
    r"(?P<percent>[^%]*(?:%|\bper ?cent\b))\s*(?P<unit>[^\s/*^].*)", re.IGNORECASE
)
_EXAMPLE = "Write a number and then its unit, like '168 mm' or '1.5e-3 kg m^2'"
_LARGEST_EXPONENT = 400
#: After a number, these would continue it or calculate with it, and so cannot start a unit. '1/s' can.
_NO_UNIT = re.compile(r"(?!1$|1\s*/\s*[^\d\s])[\d^,.+-]|[*/]\s*[\d*]|\([\d\s.,]*\)")


class TypedNumber(NamedTuple):
    """A number that was found at the start of a text, and the `rest` of that text.

    `digits` are signed, with a point and no grouping. `concise` is the uncertainty in last places: 2 for both
    '1.5(2)' and '1.5(0.2)'. `power` is the power of ten as it was typed.
    """

    digits: str
    exponent: int
    concise: Fraction | None
    rest: str
    power: str = ""

    def __float__(self) -> float:
        return float(f"{self.digits}e{self.exponent}")

    @property
    def exact(self) -> Fraction:
        return Fraction(Decimal(self.digits)) * Fraction(10) ** self.exponent

    @property
    def decimals(self) -> int:
        return len(self.digits.partition(".")[2])

    @property
    def last_place(self) -> Fraction:
        """What a 1 in the last digit is worth."""
        return Fraction(10) ** (self.exponent - self.decimals)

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
        remedy = f"Write {typed.replace(',', '')} or {typed.replace(',', '.')}"
        raise SheetError(f"'{typed}' is ambiguous: the comma may mark thousands or decimals", remedy)
    digits = _with_a_point(re.sub(_GROUP_GAP, "", typed), decimal or ".")
    if digits is None:
        return None
    number = TypedNumber(
        digits if found["sign"] in ("", "+") else f"-{digits}",
        int(plain_signs(power).removeprefix("^")) if power else 0,
        None,
        text[found.end() :].strip(),
        text[found.end("digits") : found.end()] if power else "",
    )
    if not found["concise"]:
        return number
    concise = _in_last_places(found["concise"], number.decimals)
    return None if concise is None else number._replace(concise=concise)


def _in_last_places(typed: str, decimals: int) -> Fraction | None:
    """What stands in a number's brackets. With a decimal mark it is in the number's unit, as in GUM 7.2.2."""
    digits = re.sub(_GROUP_GAP, "", typed).replace(",", ".")
    whole, mark, fraction = digits.partition(".")
    if not mark:
        return Fraction(digits)
    # Some would read the 1.2 of '5.678(1.2)' as last places too.
    if "." in fraction or (whole.strip("0") and len(fraction) != decimals):
        return None
    return Fraction(Decimal(digits)) * Fraction(10) ** decimals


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


@dataclass(frozen=True)
class Written:
    """A quantity as it was typed, exactly. A unit is None where the text names none.

    `digits` counts the significant digits of `number`.
    """

    number: Fraction
    unit: Unit | None
    digits: int
    u: Fraction | None = None
    u_unit: Unit | None = None


def parse_quantity(text: str) -> Written:
    """A number, perhaps with a unit and an uncertainty, which is typed as '1.5 ± 0.2' or as '1.5(2)'."""
    plain = plain_signs(text).strip()
    plain = re.sub(rf"\(\s*((?:{_PLUS_MINUS.pattern})[^()]*)\)", r" \1 ", plain)  # As in '4.7 kΩ (± 5 %)'.
    if bracketed := re.fullmatch(rf"\((?P<pair>[^()]*)\)(?P<scale>{_POWER_OF_TEN})?(?P<unit>.*)", plain):
        # What follows the brackets is for both numbers: '(5 ± 1)e3 m' is read as '5e3 m ± 1e3 m'.
        shared = f"{bracketed['scale'] or ''} {bracketed['unit']}"
        typed = [part.strip() for part in _PLUS_MINUS.split(bracketed["pair"])]
        parts = [part + shared for part in typed]
        if len(typed) > 1 and typed[-1].endswith("%") and bracketed["pair"].count("%") == 1:
            parts[-1] = typed[-1]  # But the 5 % of '(100 ± 5 %) ohm' is relative, and takes no unit.
        plain = " ± ".join(parts)
    first, *others = _PLUS_MINUS.split(plain)
    written = _parse_one(first)
    if not others:
        return written
    if len(others) > 1 or written.u is not None:
        raise SheetError(f"'{text}' has more than one uncertainty", "Combine them into one")
    spread = others[0]
    if written.unit is None:
        _refuse_loose_power(text, first, spread)
        spread, unit = unit_after_percent(spread)
        written = replace(written, unit=unit)
    elif written.unit.is_degree:
        spread = with_arc_named(spread)
    if "," in spread and (number := _NUMBER.match(first)) and could_be_thousands(number["digits"], "."):
        raise SheetError(
            f"'{text}' is ambiguous: its point may mark thousands", "Use one decimal mark in both"
        )
    u, u_unit = split_quantity(spread)
    if u_unit is None and read_compound(first):
        remedy = "Give it one, as in '12°15′ ± 2′' or '1 h 30 min ± 5 s'"
        raise SheetError(
            f"'{text}' is ambiguous: the value has several units, and its uncertainty none", remedy
        )
    if u < 0:
        remedy = "Give a standard uncertainty of 0 or more"
        raise SheetError(f"the uncertainty in '{text}' is negative", remedy)
    return replace(written, u=u, u_unit=u_unit)


def unit_after_percent(spread: str) -> tuple[str, Unit | None]:
    """The uncertainty of '4.7 ± 5 % kΩ' as '5 %', and the unit, which is the value's. '1 % K^-1' stays whole."""
    found = _PERCENT_THEN_UNIT.fullmatch(spread)
    if found and any(power > 0 for _, power in parse_unit(found["unit"]).factors):
        return found["percent"], parse_unit(found["unit"])
    return spread, None


def _refuse_loose_power(text: str, first: str, second: str) -> None:
    """Refuse '1.23 ± 0.05 × 10⁻³', where one number's power of ten may be meant for both.

    An e binds more tightly than a ×. It is doubted only where the digits suggest a pair, and so not in '9.81 ± 2e-3'.
    """
    value, u = scan_number(first), scan_number(second)
    if (
        value is None
        or u is None
        or bool(value.power) == bool(u.power)
        or u.rest.startswith(("%", "per", "pp"))
    ):
        return
    if not (value.exact and u.exact and (value.exponent or u.exponent)):
        return
    size, spread = abs(Decimal(value.digits)), Decimal(u.digits)
    is_aligned = value.decimals == u.decimals
    is_swamped = spread < size and u.exact > abs(value.exact)
    if (value.power or u.power).startswith(("e", "E")):
        is_pair = spread < 1 if u.power else spread < size and u.decimals >= (1 if is_swamped else 2)
        is_doubtful = (is_aligned and is_pair) or (is_swamped and bool(u.power))
    elif u.power:
        is_doubtful = spread < size or is_aligned
    else:
        is_doubtful = is_swamped or (spread < size and u.exact < value.last_place)
    if is_doubtful:
        exponent = value.exponent or u.exponent
        remedy = (
            f"Write '({value.digits} ± {u.digits})e{exponent}' for both, "
            f"or '{value.digits}e{value.exponent} ± {u.digits}e{u.exponent}' for one"
        )
        raise SheetError(f"'{text}' is ambiguous: is the power of ten for one number, or for both?", remedy)


def split_quantity(text: str) -> tuple[Fraction, Unit | None]:
    """The number, exactly, and the unit, if the text gives one. An uncertainty is refused."""
    written = None if _PLUS_MINUS.search(plain_signs(text)) else _parse_one(text)
    if written is None or written.u is not None:
        remedy = "Give the value alone"
        raise SheetError(f"'{text.strip()}' has an uncertainty, which has no use here", remedy)
    return written.number, written.unit


def _without_doubtful(text: str, own: Unit | None) -> str:
    """The text without the symbol's own unit, if `parse_unit` would refuse that as doubtful: '5 bbl' gives '5'."""
    if own is None or not own.doubt:
        return text
    bare = re.sub(rf"(?<=[\d)])\s*{re.escape(own.text)}\s*(?=$|{_PLUS_MINUS.pattern})", " ", text)
    return text if re.search(r"[^\W\deE]", bare) else bare


def read_quantity(quantity: str | float, unit: Unit | None) -> float:
    """The value in coherent SI. A bare number is in `unit`; where that is None, any unit will do."""
    if isinstance(quantity, str):
        return _to_si(*split_quantity(_without_doubtful(quantity, unit)), unit)
    if isinstance(quantity, float) and not math.isfinite(quantity):
        raise SheetError(f"{quantity} is not a finite number", "Give a number")
    return _to_si(Fraction(str(quantity)), None, unit)


def read_measurement(text: str, unit: Unit) -> tuple[float, float]:
    """The value and its standard uncertainty (0 if none is given) in coherent SI.

    In '168 ± 0.5 mm' the unit serves both numbers, and in '168 mm ± 0.3 %' the uncertainty is relative.
    """
    written = parse_quantity(_without_doubtful(text, unit))
    u = written.u or Fraction(0)
    if written.u_unit and _is_relative(written.u_unit, written.unit or unit):
        return _relative(text, written.number, u * written.u_unit.exact_scale, written.unit, unit)
    is_spaced = written.u_unit is not None and written.u_unit.text.startswith("% ")
    if is_spaced and written.unit is None and "percent" not in unit.bases:
        cause = f"'{text}' is ambiguous: is the value in % too, or is the uncertainty relative?"
        raise SheetError(cause, "Write the unit before the ±, as in '50 1/s ± 2 %'")
    value = _to_si(written.number, written.unit or written.u_unit, unit)
    u_unit = written.u_unit or written.unit or unit
    require_convertible(u_unit, unit)
    return value, _as_float(u * u_unit.exact_scale)


def read_uncertainty(text: str, unit: Unit) -> tuple[float, bool]:
    """An uncertainty that stands apart from its value: its amount in coherent SI, and whether that is a share."""
    number, given = split_quantity(re.sub(rf"^\s*(?:{_PLUS_MINUS.pattern})", "", text))
    if number < 0:
        raise SheetError(f"the uncertainty '{text}' is negative", "Give a standard uncertainty")
    is_share = given is not None and _is_relative(given, unit)
    if is_share and unit.offset:
        raise SheetError(f"'{text}' is a percentage of a temperature scale", "Give the uncertainty in K")
    if given and not is_share:
        require_convertible(given, replace(unit, is_difference=False))
    return _as_float(number * (given or unit).exact_scale), is_share


def _parse_one(text: str) -> Written:
    """One number with its unit."""
    if len(text) > limits.UNIT_LENGTH:
        raise SheetError(f"a quantity is longer than {limits.UNIT_LENGTH} characters", _EXAMPLE)
    plain = plain_signs(text)
    if compound := read_compound(plain):
        return Written(*compound, digits=len(re.sub(r"\D", "", plain).lstrip("0")))
    if re.fullmatch(r"[^.,]*\.\d{3} 1", plain.strip()):
        cause = f"'{text.strip()}' is ambiguous: the last 1 may be a digit or the unit"
        raise SheetError(cause, "Leave out the space, or the 1")
    number = scan_number(plain)
    if number is None or _NO_UNIT.match(number.rest):
        raise SheetError(f"cannot read '{text.strip()}' as a quantity", _EXAMPLE)
    if abs(number.exponent) > _LARGEST_EXPONENT:
        raise SheetError(f"'{text.strip()}' is beyond the range of floating point", "Use a smaller exponent")
    unit = parse_unit(number.rest.removeprefix("*")) if number.rest else None
    written = Written(number.exact, unit, number.significant_digits)
    if number.concise is None:
        return written
    return replace(written, u=number.concise * number.last_place, u_unit=unit)


def _relative(
    text: str, number: Fraction, share: Fraction, given: Unit | None, unit: Unit
) -> tuple[float, float]:
    if given is None and not unit.factors and not unit.is_unknown:
        cause = f"'{text}' is ambiguous: is the value in % too, or is the uncertainty relative?"
        raise SheetError(cause, "Write both as plain numbers")
    if (given or unit).offset:
        raise SheetError(f"'{text}' gives a percentage of a temperature scale", "Give the uncertainty in K")
    value = _to_si(number, given, unit)
    return value, abs(value) * _as_float(share)


def _is_relative(u_unit: Unit, own: Unit) -> bool:
    """Whether an uncertainty is a share of the value. One in ppm is not, where the value could be in ppm too."""
    if len(u_unit.factors) != 1 or u_unit.factors[0][1] != 1 or not u_unit.bases <= SHARES:
        return False
    if u_unit.bases == {"percent"}:
        return (own.bases, len(own.factors)) != ({"percent"}, 1)
    return own.dimension != DIMENSIONLESS or bool(own.angle)


def _to_si(number: Fraction, given: Unit | None, wanted: Unit | None) -> float:
    if given is not None and wanted is not None:
        require_convertible(given, wanted)
    unit = given or wanted
    return _as_float(number if unit is None else number * unit.exact_scale + unit.exact_offset)


def _as_float(number: Fraction) -> float:
    try:
        return float(number)
    except OverflowError:
        raise SheetError("a number is beyond the range of floating point", "Use a smaller exponent") from None
