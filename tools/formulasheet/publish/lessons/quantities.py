"""A number with its unit, written for a sentence and for an equation."""

from __future__ import annotations

import math
import re
from dataclasses import dataclass
from decimal import Decimal

from formulasheet.equations.printers.latex import number_latex, unit_latex
from formulasheet.errors import SheetError
from formulasheet.quantities.signs import superscript
from formulasheet.quantities.unit import Unit, parse_unit, require_convertible
from formulasheet.uncertainty.rounding import plus_minus

USUAL_DIGITS = 4
MOST_DIGITS = 17


@dataclass(frozen=True)
class Quantity:
    """`value` and `u` are in `unit`. `digits` are those that the author typed, if it was given as text."""

    value: float
    u: float = 0.0
    unit: str = "1"
    digits: int | None = None

    def to(self, unit: str) -> Quantity:
        old, new = parse_unit(self.unit), parse_unit(unit)
        require_convertible(old, new)
        factor = float(old.exact_scale / new.exact_scale)
        shift = float((old.exact_offset - new.exact_offset) / new.exact_scale)
        return Quantity(self.value * factor + shift, self.u * factor, unit, None if shift else self.digits)


def read_digits(text: str | None) -> int | None:
    if text is None:
        return None
    if not (re.fullmatch("[0-9]{1,2}", text) and 1 <= int(text) <= MOST_DIGITS):
        raise SheetError(
            f"digits={text} is no number of significant digits", f"Give one from 1 to {MOST_DIGITS}"
        )
    return int(text)


def significant(value: float, digits: int) -> str:
    """Exactly so many digits, as '0.30' or '1200', or as '1.20e-7' where zeros would bury them."""
    if value == 0:
        return "0"
    mantissa, _, exponent = f"{value:.{digits - 1}e}".partition("e")
    if -5 < int(exponent) < 6:
        return f"{Decimal(mantissa).scaleb(int(exponent)):f}"
    return f"{mantissa}e{int(exponent)}"


def at_most(value: float, digits: int) -> str:
    """So many digits, less any trailing zeros of a value that has no more: 0.168, but 0.2000 for 0.20002."""
    text = significant(value, digits)
    if not math.isclose(float(text), value, rel_tol=1e-13):
        return text
    return re.sub(r"(\.\d*?[1-9])0+(?=e|$)|\.0+(?=e|$)", r"\1", text)


def as_text(quantity: Quantity, digits: int | None = None) -> str:
    """Such as '208.9 g', '5°' or '(5.821 ± 0.019) × 10⁻⁶ kg m²'."""
    number = re.sub(
        r"e([+-]?\d+)", lambda power: f" × 10{superscript(int(power[1]))}", _number(quantity, digits)
    )
    number, unit = number.replace("-", "−"), parse_unit(quantity.unit)
    if is_degree(unit):
        return f"({number})°" if "±" in number and "(" not in number else f"{number}°"
    if inverse := _inverse_factors(unit):
        return " ".join([number, *(name + superscript(power) for name, power in inverse)])
    return f"{number} {unit.pretty}".rstrip()


def as_latex(quantity: Quantity, digits: int | None = None) -> str:
    number, unit = _number(quantity, digits), parse_unit(quantity.unit)
    if "±" in number and "(" not in number and unit.factors:
        number = f"({number})"
    return with_unit(number.replace("±", r"\pm"), unit)


def with_unit(number: str, unit: Unit) -> str:
    """LaTeX for a number that is already rounded."""
    if is_degree(unit):
        return number_latex(number) + r"\mathrm{°}"
    if inverse := _inverse_factors(unit):
        powers = (f"{unit_latex(parse_unit(name))}^{{{power}}}" for name, power in inverse)
        return number_latex(number) + r"\;" + r"\,".join(powers)
    return number_latex(number) + (rf"\;{unit_latex(unit)}" if unit.pretty else "")


def _inverse_factors(unit: Unit) -> list[tuple[str, int]]:
    """After a number, the 1 of '1/s' would read as one more digit, so such a unit takes negative powers."""
    if any(power > 0 or power.denominator != 1 for _, power in unit.factors):
        return []
    return [(parse_unit(name).pretty, int(power)) for name, power in unit.factors]


def _number(quantity: Quantity, digits: int | None) -> str:
    if digits is None and quantity.u:
        return plus_minus(quantity.value, quantity.u)
    if wanted := digits or quantity.digits:
        return significant(quantity.value, wanted)
    if float(quantity.value).is_integer() and abs(quantity.value) < 1e6:
        return str(int(quantity.value))
    return at_most(quantity.value, USUAL_DIGITS)


def is_degree(unit: Unit) -> bool:
    return unit.pretty in ("deg", "°", "degree", "degrees")
