"""Numbers and quantities as a reader sees them."""

from __future__ import annotations

import re

import numpy as np
from markupsafe import Markup

from formulasheet.quantities.arrays import Value
from formulasheet.quantities.signs import superscript
from formulasheet.quantities.unit import Unit


def plain_number(value: float, digits: int = 7) -> str:
    """Such as '−1.5e−7', for places that take no markup."""
    mantissa, _, exponent = f"{value + 0.0:.{digits}g}".partition("e")
    if exponent and 0 <= int(exponent) < 5:
        mantissa, exponent = f"{float(f'{mantissa}e{exponent}'):.0f}", ""
    return (f"{mantissa}e{int(exponent)}" if exponent else mantissa).replace("-", "−")


def number(value: Value | None, digits: int = 7) -> Markup:
    """A number with its power of ten written out, or an array of them in brackets."""
    if value is None:
        return Markup("undefined")
    if not isinstance(value, int | float) and np.ndim(value):
        return Markup("[{}]").format(Markup(", ").join(number(entry, digits) for entry in np.asarray(value)))
    mantissa, _, exponent = plain_number(float(value), digits).partition("e")
    if not exponent:
        return Markup("{}").format(mantissa)
    return Markup("{}\u00a0×\u00a010<sup>{}</sup>").format(mantissa, exponent)


def share(value: float | None, digits: int = 2, beside: float | None = None) -> Markup:
    """A relative error or a rate: in percent, unless it, or the one it stands `beside`, is tiny."""
    if value is None or abs(beside or value) < 1e-4:
        return number(value, digits)
    return with_unit(number(100 * value, digits), "%")


def quantity(si: Value, unit: Unit | None, digits: int = 7) -> Markup:
    """An SI value in the given unit."""
    if unit is None:
        return number(si, digits)
    return with_unit(number((si - unit.offset) / unit.scale, digits), unit.pretty)


def with_unit(shown: Markup, unit: str) -> Markup:
    return shown if unit in ("", "1") else Markup("{}\u00a0{}").format(shown, raised(unit))


def raised(unit: str) -> str:
    """'m/s^2' as 'm/s²'."""
    return re.sub(r"\^(-?\d+)(?![\d.])", lambda power: superscript(int(power[1])), unit)
