"""Quantities as people write them: '168 mm', '−3.1e−6 1/s²', '168 ± 0.5 mm', '1.5(2) mm'."""

from __future__ import annotations

import math
import re
from dataclasses import dataclass, replace
from fractions import Fraction

from formulasheet import limits
from formulasheet.errors import SheetError
from formulasheet.quantities.numbers import POWER_OF_TEN, scan_number
from formulasheet.quantities.signs import plain_signs
from formulasheet.quantities.unit import Unit, parse_unit, require_convertible

_PLUS_MINUS = re.compile(r"±|\+/?-")
_EXAMPLE = "Write a number and then its unit, like '168 mm' or '1.5e-3 kg m^2'"


_LARGEST_EXPONENT = 400
#: After a number, these would continue it or calculate with it, and so cannot start a unit. '1/s' can.
_NO_UNIT = re.compile(r"(?!1$|1\s*/\s*[^\d\s])[\d^,.+-]|[*/]\s*[\d*]")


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
    if bracketed := re.fullmatch(rf"\((?P<pair>[^()]*)\)(?P<scale>{POWER_OF_TEN})?(?P<unit>.*)", plain):
        scaled = (part.strip() + (bracketed["scale"] or "") for part in _PLUS_MINUS.split(bracketed["pair"]))
        plain = f"{' ± '.join(scaled)} {bracketed['unit']}"
    first, *others = _PLUS_MINUS.split(plain)
    written = _parse_one(first)
    if not others:
        return written
    if len(others) > 1 or written.u is not None:
        raise SheetError(f"'{text}' has more than one uncertainty", "Combine them into one")
    u, u_unit = split_quantity(others[0])
    if u < 0:
        raise SheetError(
            f"the uncertainty in '{text}' is negative", "Give a standard uncertainty of 0 or more"
        )
    return replace(written, u=u, u_unit=u_unit)


def split_quantity(text: str) -> tuple[Fraction, Unit | None]:
    """The number, exactly, and the unit, if the text gives one. An uncertainty is refused."""
    written = None if _PLUS_MINUS.search(plain_signs(text)) else _parse_one(text)
    if written is None or written.u is not None:
        raise SheetError(
            f"'{text.strip()}' has an uncertainty, which has no use here", "Give the value alone"
        )
    return written.number, written.unit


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
    written = parse_quantity(text)
    u = written.u or Fraction(0)
    if _is_percent(written.u_unit) and not _is_percent(written.unit or unit):
        return _relative(text, written.number, u, written.unit, unit)
    value = _to_si(written.number, written.unit or written.u_unit, unit)
    u_unit = written.u_unit or written.unit or unit
    require_convertible(u_unit, unit)
    return value, _as_float(u * u_unit.exact_scale)


def _parse_one(text: str) -> Written:
    """One number with its unit."""
    if len(text) > limits.UNIT_LENGTH:
        raise SheetError(f"a quantity is longer than {limits.UNIT_LENGTH} characters", _EXAMPLE)
    number = scan_number(plain_signs(text))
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
