"""The one formatter of numbers and quantities.

Writing a number takes two steps. A `to_...` function chooses its digits, and a `Notation` writes them:

    TEXT.quantity(to_uncertainty(5.821e-6, 1.9e-8), parse_unit("kg m^2"))   # (5.821 ± 0.019) × 10⁻⁶ kg m²
"""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from decimal import ROUND_HALF_EVEN, Context, Decimal
from fractions import Fraction

import numpy as np

from formulasheet.quantities.arrays import Span, Value, as_numbers
from formulasheet.quantities.dimension import as_fraction
from formulasheet.quantities.mixed import AnyUnit, MixedUnit, unit_at, units_in
from formulasheet.quantities.signs import superscript
from formulasheet.quantities.unit import Unit, si_unit, text_factor

USUAL_DIGITS = 7
FLOAT_DIGITS = 17
_U_DIGITS = 2
_EXACT_DIGITS = 10  # Shown of a value that has no uncertainty.
_SPAN_DIGITS = 12  # Ends that agree to so many digits are one value, but for a change of units.
#: Between these powers of ten, a number is written out in full.
_SMALLEST_PLAIN, _LARGEST_PLAIN = -4, 5
_NOISE = 1e-14
_WIDE = Context(prec=700, rounding=ROUND_HALF_EVEN)  # Enough digits to write any float in full.


@dataclass(frozen=True)
class Rounded:
    """The digits to show, such as '-1.50', with their power of ten and their uncertainty if they have them."""

    digits: str
    exponent: int | None = None
    u: Rounded | None = None

    @classmethod
    def from_literal(cls, literal: str) -> Rounded:
        """A number such as '3.0860e-6', with just the digits that it has."""
        digits, _, exponent = literal.lower().partition("e")
        return cls(digits, int(exponent) if exponent else None)

    def __float__(self) -> float:
        return float(self.digits if self.exponent is None else f"{self.digits}e{self.exponent}")


def to_digits(value: float, digits: int) -> Rounded:
    """Exactly so many significant digits: 0.30, 1200 or 1.20e-7."""
    if value == 0 or not math.isfinite(value):
        return Rounded(f"{value:zg}")
    scientific = Rounded.from_literal(f"{value:.{digits - 1}e}")
    exponent = scientific.exponent or 0
    if _SMALLEST_PLAIN <= exponent <= max(_LARGEST_PLAIN, digits - 1):
        return Rounded(f"{Decimal(scientific.digits).scaleb(exponent):f}")
    return scientific


def to_at_most(value: float, digits: int = USUAL_DIGITS) -> Rounded:
    """So many significant digits, less any zeros at the end: 0.3, 1200 or 1.2e-7."""
    rounded = to_digits(value, digits)
    if "." not in rounded.digits:
        return rounded
    return replace(rounded, digits=rounded.digits.rstrip("0").removesuffix("."))


def to_decimals(value: float, decimals: int) -> Rounded:
    """So many places after the point, for a column or a clock."""
    return Rounded(f"{value:z.{decimals}f}")


def to_fewest(value: float, limit: int = 14) -> Rounded:
    """The fewest digits that say as much as `limit` digits do: 1e6 for a million, 0.3 for 0.1 + 0.2."""
    wanted = float(to_digits(value, limit))
    shorter = (to_at_most(value, digits) for digits in range(1, limit))
    return next((rounded for rounded in shorter if float(rounded) == wanted), to_at_most(value, limit))


def to_exact(value: float) -> Rounded:
    """The fewest digits that give this very float again, for a file."""
    return Rounded.from_literal(repr(float(value) + 0.0).removesuffix(".0"))


def to_uncertainty(value: float, u: float) -> Rounded:
    """The uncertainty to two digits, and the value to the same place (GUM 7.2.6)."""
    if not (0 < u < math.inf and math.isfinite(value)):
        return to_at_most(value, _EXACT_DIGITS)
    u_alone = Rounded.from_literal(f"{u:.{_U_DIGITS - 1}e}")
    last_place = (u_alone.exponent or 0) - _U_DIGITS + 1
    numbers = [_WIDE.quantize(Decimal(repr(float(x))), Decimal(1).scaleb(last_place)) for x in (value, u)]
    first_place = max(number.adjusted() for number in numbers)
    if first_place - last_place >= FLOAT_DIGITS:  # u is finer than the value's last digit.
        return replace(Rounded.from_literal(repr(float(value))), u=u_alone)
    # Zeros that only fill places, as in 12300 ± 1500, are allowed up to two, and only below a million.
    needs_power = last_place > 2 or (last_place > 0 and first_place > _LARGEST_PLAIN)
    exponent = first_place if first_place < _SMALLEST_PLAIN or needs_power else None
    digits, u_digits = (f"{number.scaleb(-(exponent or 0)):zf}" for number in numbers)
    return Rounded(digits, exponent, Rounded(u_digits, exponent))


def to_place_of(value: float, u: float) -> Rounded:
    """The value alone, to the last place of this uncertainty."""
    return replace(to_uncertainty(value, u), u=None)


def parts_of(number: complex) -> tuple[float, float]:
    """The real and the imaginary part. One that is only the rounding of the other is 0."""
    real, imaginary = (0.0 if abs(x) < _NOISE * abs(number) else float(x) for x in (number.real, number.imag))
    return real, imaginary


class Notation:
    """Writes numbers for a terminal or a message, as they can be typed back in: -1.5e-7 deg.

    The other notations override the parts that they write differently.
    """

    minus = "-"
    plus_minus = " ± "
    space = " "
    #: What follows the digits of an angle in degrees; None leaves the unit as it is named.
    degree_sign: str | None = None

    def number(self, rounded: Rounded) -> str:
        digits, u = self._signed(rounded.digits), rounded.u
        if u is None:
            return digits if rounded.exponent is None else self._times_ten(digits, rounded.exponent)
        if _shares_a_power(rounded):
            return self._times_ten(f"({digits}{self.plus_minus}{u.digits})", u.exponent or 0)
        return self.number(replace(rounded, u=None)) + self.plus_minus + self.number(u)

    def unit(self, unit: Unit) -> str:
        """The unit by itself; empty for a pure number."""
        return unit.pretty

    def units(self, unit: AnyUnit) -> str:
        """A symbol's unit, which may be a list: [m, m/s]."""
        if isinstance(unit, Unit):
            return self.unit(unit)
        return self._nested(unit.entries.shape, lambda index: self.unit(unit.entries.flat[index]) or "1")

    def complex_quantity(self, real: Rounded, imaginary: Rounded, unit: Unit | None) -> str:
        """As (3 + 4j) ohm. A part that has an uncertainty stands in brackets of its own."""
        sign = self.minus if imaginary.digits.startswith("-") else "+"
        first, second = (
            f"({self.number(part)})" if part.u and not _shares_a_power(part) else self.number(part)
            for part in (real, replace(imaginary, digits=imaginary.digits.lstrip("-")))
        )
        suffix = self.suffix(unit)
        return f"({first} {sign} {second}j){suffix}" if suffix else f"{first} {sign} {second}j"

    def suffix(self, unit: Unit | None) -> str:
        """The unit as it follows a number. There the 1 of '1/s' would read as a digit, so it is 's⁻¹'."""
        if unit is None or not unit.factors:
            return ""
        if unit.is_degree and self.degree_sign:
            return self.degree_sign
        if all(power < 0 and power.denominator == 1 for _, power in unit.factors):
            return self.space + self._product(unit)
        return self.space + self.unit(unit)

    def quantity(self, rounded: Rounded, unit: Unit | None) -> str:
        number = self.number(rounded)
        if unit and rounded.u and not _shares_a_power(rounded) and self._brackets_a_pair(unit):
            number = f"({number})"
        return number + self.suffix(unit)

    def percent(self, rounded: Rounded) -> str:
        """A number that is in percent already."""
        return f"{self.number(rounded)}{self.space}%"

    def share(self, share: float, digits: int = USUAL_DIGITS) -> str:
        """A share of 1 in percent, to at most so many digits."""
        return self.percent(to_at_most(100 * share, digits))

    def interval(self, ends: Span, u: float, unit: Unit | None) -> str:
        """'low to high', with both ends rounded to the last place of `u`."""
        return f"{self.number(to_place_of(ends[0], u))} to {self.quantity(to_place_of(ends[1], u), unit)}"

    def span(self, si: Span, unit: AnyUnit, digits: int = 3) -> str:
        """'from 1 to 10 deg', or 'at 5 deg'. It takes more digits where the ends would otherwise look alike."""
        if isinstance(unit, MixedUnit):
            unit = unit_at(unit, (0,) * unit.entries.ndim) if len(set(units_in(unit))) == 1 else si_unit(None)
        low, high = (float(unit.from_si(end)) for end in si)
        telling = (n for n in range(digits, _SPAN_DIGITS + 1) if to_at_most(low, n) != to_at_most(high, n))
        needed = next(telling, None)
        if needed is None:
            return f"at {self.value(low, unit=unit)}"
        on_each_end = unit if unit.is_degree and self.degree_sign else None
        return f"from {self.value(low, needed, on_each_end)} to {self.value(high, needed, unit)}"

    def value(self, value: Value | None, digits: int = USUAL_DIGITS, unit: AnyUnit | None = None) -> str:
        """A number or an array that is in `unit`, to at most so many digits."""
        if value is None:
            return "undefined"
        if isinstance(value, int | float) and not isinstance(unit, MixedUnit):
            return self.quantity(to_at_most(value, digits), unit)
        values = as_numbers(value)

        def entry(index: int, own: Unit | None) -> str:
            number = values.flat[index]
            if not np.iscomplexobj(number):
                return self.quantity(to_at_most(number, digits), own)
            real, imaginary = (to_at_most(part, digits) for part in parts_of(number))
            return self.complex_quantity(real, imaginary, own)

        return self._listed(values.shape, entry, unit)

    def si_value(self, si: Value, unit: AnyUnit | None, digits: int = USUAL_DIGITS) -> str:
        """A number or an array that is in SI, shown in `unit`."""
        return self.value(si if unit is None else unit.from_si(si), digits, unit)

    def measurement(self, value: Value, u: Value, unit: AnyUnit | None = None) -> str:
        """A number or an array that is in `unit`, each entry rounded to its uncertainty.

        For a complex value, the two parts of `u` are the uncertainties of its two parts.
        """
        values, us = np.broadcast_arrays(value, u)

        def entry(index: int, own: Unit | None) -> str:
            number, doubt = values.flat[index], us.flat[index]
            real = to_uncertainty(number.real, doubt.real)
            if not np.iscomplexobj(number):
                return self.quantity(real, own)
            return self.complex_quantity(real, to_uncertainty(number.imag, doubt.imag), own)

        return self._listed(values.shape, entry, unit)

    def _listed(
        self, shape: tuple[int, ...], entry: Callable[[int, Unit | None], str], unit: AnyUnit | None
    ) -> str:
        """One unit follows the whole list, and mixed units follow their entries. An exact zero needs none."""
        if isinstance(unit, MixedUnit):
            units = np.broadcast_to(unit.entries, shape)

            def with_its_unit(index: int) -> str:
                own = units.flat[index]
                return "0" if entry(index, None) == "0" and not own.offset else entry(index, own)

            return self._nested(shape, with_its_unit)
        return (
            self._nested(shape, lambda index: entry(index, None)) + self.suffix(unit)
            if shape
            else entry(0, unit)
        )

    def _nested(self, shape: tuple[int, ...], entry: Callable[[int], str]) -> str:
        """Nested lists on one line. NumPy lays out the flat indices, and cuts the middle of long lists."""
        indices = np.arange(math.prod(shape)).reshape(shape)
        text = np.array2string(
            indices, separator=", ", max_line_width=10**9, formatter={"int": lambda i: entry(int(i))}
        )
        return " ".join(line.strip() for line in text.splitlines() if line)

    def _signed(self, digits: str | int) -> str:
        return str(digits).replace("-", self.minus)

    def _times_ten(self, digits: str, exponent: int) -> str:
        return f"{digits}e{self._signed(exponent)}"

    def _product(self, unit: Unit) -> str:
        """Every factor with its own power, and no fraction bar."""
        return " ".join(text_factor(name, power) for name, power in unit.factors)

    def _brackets_a_pair(self, unit: Unit) -> bool:
        """Whether a value and its uncertainty are bracketed before this unit, as in (5 ± 1)°."""
        return unit.is_degree and self.degree_sign is not None


class _AsDeclared(Notation):
    """For a message about a record, with each unit as the record spells it: 3 ohm."""

    def unit(self, unit: Unit) -> str:
        return unit.text if unit.factors else ""


class _Compact(Notation):
    """For an axis, where room is short: −1.5e−7."""

    minus = "−"


class _Unicode(_Compact):
    """For a reader, where markup is not allowed: −1.5 × 10⁻⁷."""

    degree_sign = "°"

    def _times_ten(self, digits: str, exponent: int) -> str:
        return f"{digits}{self.space}×{self.space}10{superscript(exponent)}"


class _Html(_Unicode):
    """For a page, unbroken by line ends. Nothing needs escaping: a unit's name holds no markup."""

    space = "\u00a0"

    def _times_ten(self, digits: str, exponent: int) -> str:
        return f"{digits}{self.space}×{self.space}10<sup>{self._signed(exponent)}</sup>"


class _Latex(Notation):
    """For math in LaTeX, with units upright."""

    plus_minus = r" \pm "
    space = r"\;"
    degree_sign = r"\mathrm{°}"

    def unit(self, unit: Unit) -> str:
        return _upright(as_fraction(unit.factors, _latex_factor, r"\,")) if unit.factors else ""

    def percent(self, rounded: Rounded) -> str:
        return rf"{self.number(rounded)}{self.space}\%"

    def _times_ten(self, digits: str, exponent: int) -> str:
        power = f"10^{{{exponent}}}"
        return power if digits == "1" else rf"{digits} \times {power}"

    def _product(self, unit: Unit) -> str:
        return _upright(r"\,".join(_latex_factor(name, power) for name, power in unit.factors))

    def _brackets_a_pair(self, unit: Unit) -> bool:
        return bool(unit.factors)


#: What a reader is shown for the unit "?", lest it pass for that of a pure number.
UNIT_NOT_KNOWN = "unit not known"
PLAIN, AS_DECLARED, COMPACT = Notation(), _AsDeclared(), _Compact()
TEXT, HTML, LATEX = _Unicode(), _Html(), _Latex()


def counted(count: int, noun: str) -> str:
    """'1 row' or '2,500 rows'."""
    return f"{count:,} {noun}" if count == 1 else f"{count:,} {noun}s"


def listed(items: Sequence[str]) -> str:
    """'a', 'a and b' or 'a, b and c'."""
    return " and ".join(filter(None, (", ".join(items[:-1]), items[-1])))


def first_few(items: Sequence[str], most: int, between: str = ", ") -> str:
    """'a, b, and 3 more' for five items, if at most two are to be shown."""
    rest = [f"and {len(items) - most:,} more"] if len(items) > most else []
    return between.join([*items[:most], *rest])


def aligned(rows: Sequence[Sequence[str]], text_columns: int = 2) -> str:
    """A table for a terminal. The first `text_columns` are set flush left, and the others flush right."""
    columns = []
    for index, cells in enumerate(zip(*rows, strict=True)):
        pad = str.ljust if index < text_columns else str.rjust
        columns.append([pad(cell, max(map(len, cells))) for cell in cells])
    return "\n".join("  ".join(row).rstrip() for row in zip(*columns, strict=True))


def _shares_a_power(rounded: Rounded) -> bool:
    """Whether one power of ten serves the value and its uncertainty, which then stand in brackets."""
    return rounded.u is not None and rounded.exponent is not None and rounded.exponent == rounded.u.exponent


def _latex_factor(name: str, power: Fraction) -> str:
    written = text_factor(name, Fraction(1)).replace("%", r"\%").replace("_", r"\_")
    return written if power == 1 else f"{written}^{{{power}}}"


def _upright(latex: str) -> str:
    return rf"\mathrm{{{latex}}}"
