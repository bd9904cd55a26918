"""Quantities as people write them: '168 mm', '−3.1e−6 1/s²', '168 ± 0.5 mm', '1.5(2) mm'."""

from __future__ import annotations

import math
import re
from decimal import Decimal
from fractions import Fraction

from formulasheet import limits
from formulasheet.errors import SheetError
from formulasheet.quantities.signs import plain_signs
from formulasheet.quantities.unit import Unit, parse_unit, require_convertible

_TIMES_TEN = r"[eE](?P<exponent>[+-]?\d+)|\s*[*x]\s*10\s*(?:\^|\*\*)\s*\(?(?P<power>[+-]?\d+)\)?"
_NUMBER = re.compile(
    r"""\s*(?P<sign>[+-]?)\s*
    (?P<digits>\d{1,3}(?:[ ']\d{3})+(?![\d/])(?:[.,]\d+)? | \d+(?:[.,]\d+)*\.? | \.\d+)
    (?:\((?P<concise>\d+)\))?"""
    + f"(?:{_TIMES_TEN})?",
    re.VERBOSE | re.ASCII,
)
_PLUS_MINUS = re.compile(r"±|\+/?-")
_EXAMPLE = "Write a number and then its unit, like '168 mm' or '1.5e-3 kg m^2'"


def split_quantity(text: str) -> tuple[Fraction, Unit | None]:
    """The number, exactly, and the unit, if the text gives one."""
    number, concise, unit = _split(text)
    if concise is not None:
        raise _no_uncertainty_here(text)
    return number, unit


def read_quantity(quantity: str | float, unit: Unit | None) -> float:
    """The value in coherent SI. A bare number is in `unit`; where that is None, any unit will do."""
    if isinstance(quantity, str):
        return _to_si(*split_quantity(quantity), unit)
    if isinstance(quantity, float) and not math.isfinite(quantity):
        raise SheetError(f"{quantity} is not a finite number", "Give a number")
    return _to_si(Fraction(str(quantity)), None, unit)


def read_measurement(text: str, unit: Unit) -> tuple[float, float]:
    """The value and its standard uncertainty (0 if none is given) in coherent SI.

    In '168 ± 0.5 mm' the unit serves both numbers, and in '168 mm ± 0.3 %' the uncertainty is relative.
    """
    plain = plain_signs(text).strip()
    if bracketed := re.fullmatch(rf"\(([^()]*)\)({_TIMES_TEN})?(.*)", plain, re.ASCII):
        inside, power, after = bracketed[1], bracketed[2] or "", bracketed.groups()[-1]
        plain = " ± ".join(part.strip() + power for part in _PLUS_MINUS.split(inside)) + f" {after}"
    first, *rest = _PLUS_MINUS.split(plain)
    number, u, given = _split(first)
    u_given = given
    if rest:
        if len(rest) > 1 or u is not None:
            raise SheetError(f"'{text}' has more than one uncertainty", "Combine them into one")
        u, u_given = split_quantity(rest[0])
        if u < 0:
            raise SheetError(
                f"the uncertainty in '{text}' is negative", "Give a standard uncertainty of 0 or more"
            )
        if _is_percent(u_given) and not _is_percent(given or unit):
            return _relative(text, number, u, given, unit)
        given, u_given = given or u_given, u_given or given
    value = _to_si(number, given, unit)
    require_convertible(u_given or unit, unit)
    return value, _as_float((u or 0) * (u_given or unit).exact_scale)


def _relative(
    text: str, number: Fraction, percent: Fraction, given: Unit | None, unit: Unit
) -> tuple[float, float]:
    if given is None and not unit.factors:
        raise SheetError(
            f"'{text}' is ambiguous: is the value in % too, or is the uncertainty relative?",
            "Write both as plain numbers",
        )
    if (given or unit).offset:
        raise SheetError(f"'{text}' gives a percentage of a temperature scale", "Give the uncertainty in K")
    value = _to_si(number, given, unit)
    return value, abs(value) * _as_float(percent / 100)


def _is_percent(unit: Unit | None) -> bool:
    return unit is not None and unit.pretty == "%"


def _split(text: str) -> tuple[Fraction, Fraction | None, Unit | None]:
    if len(text) > limits.UNIT_LENGTH:
        raise SheetError(f"a quantity is longer than {limits.UNIT_LENGTH} characters", _EXAMPLE)
    plain = plain_signs(text)
    if _PLUS_MINUS.search(plain):
        raise _no_uncertainty_here(text)
    found = _NUMBER.match(plain)
    rest = plain[found.end() :].strip() if found else ""
    if found is None or (re.match(r"(?!1\s*/\s*[^\d\s])[\d^,.+-]|[*/]\s*[\d*]", rest) and rest != "1"):
        raise SheetError(f"cannot read '{text.strip()}' as a quantity", _EXAMPLE)
    exponent = int(found["exponent"] or found["power"] or 0)
    if abs(exponent) > 400:
        raise SheetError(f"'{text.strip()}' is beyond the range of floating point", "Use a smaller exponent")
    digits = _decimal(found["digits"])
    size = Fraction(10) ** exponent
    last_digit = Fraction(10) ** int(digits.as_tuple().exponent)
    concise = None if found["concise"] is None else int(found["concise"]) * last_digit * size
    number = Fraction(digits) * size * (-1 if found["sign"] == "-" else 1)
    return number, concise, parse_unit(rest.removeprefix("*")) if rest else None


def _decimal(digits: str) -> Decimal:
    plain = re.sub("[ ']", "", digits)
    if re.fullmatch(r"[1-9]\d{0,2},\d{3}", digits):
        raise SheetError(
            f"'{digits}' is ambiguous: the comma may mark thousands or decimals",
            f"Write {plain.replace(',', '')} or {plain.replace(',', '.')}",
        )
    if re.fullmatch(r"[1-9]\d{0,2}(,\d{3})+(\.\d+)?", digits):
        return Decimal(plain.replace(",", ""))
    if len(re.findall("[.,]", plain)) > 1:
        raise SheetError(
            f"cannot read '{digits}' as a number", "Use one decimal point and no thousands marks"
        )
    return Decimal(plain.replace(",", "."))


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


def _no_uncertainty_here(text: str) -> SheetError:
    return SheetError(f"'{text.strip()}' has an uncertainty, which has no use here", "Give the value alone")
