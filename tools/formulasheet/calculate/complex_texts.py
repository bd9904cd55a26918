"""Complex quantities with an uncertainty, as people type them: '3+4j ± 0.1 ohm', '230 ± 2 V ∠ 30 ± 1 deg'."""

import re

import numpy as np

from formulasheet.calculate.complex_parts import CARTESIAN, POLAR, NumberForm, unpacked
from formulasheet.errors import SheetError
from formulasheet.quantities.arrays import Floats
from formulasheet.quantities.complex_reading import is_typed_complex, read_complex, typed_parts
from formulasheet.quantities.reading import parse_quantity, read_measurement, unit_after_percent
from formulasheet.quantities.signs import plain_signs
from formulasheet.quantities.unit import Unit, parse_unit

_NUMBER = r"[\d.]+(?:[eE][-+]?\d+)?"
_PART = rf"\([^()±]*±[^()±]*\)(?:[eE][-+]?\d+)?|{_NUMBER}"
#: As a result is shown: ((3.0 ± 0.1) + (4.0 ± 0.2)j) ohm.
_EACH_PART = re.compile(
    rf"(?P<open>\()?\s*(?P<real>-?{_NUMBER}|{_PART})\s*(?P<sign>[-+])\s*(?P<imaginary>{_PART})\s*\*?\s*[ij]\b"
    r"\s*(?(open)\))(?P<unit>[^±]*)"
)
_BRACKETED = re.compile(r"\((?P<pair>[^()]*±[^()]*)\)(?P<unit>[^±]*)")
_BRACKETED_POLAR = re.compile(r"\((?P<value>[^()±]*∠[^()±]*)\)\s*±(?P<u>.*)")
_JSON = re.compile(rf'\{{\s*"?re"?\s*[:=]\s*(-?{_NUMBER})\s*,\s*"?im"?\s*[:=]\s*(-?)({_NUMBER})\s*\}}')
_EXAMPLES = "Write it like '3+4j ± 0.1 ohm', '3+4j ± 0.1+0.2j ohm' or '230 ± 2 V ∠ 30 ± 1 deg'"


def without_json(text: str) -> str:
    """The text, with (3+4j) in place of {"re": 3, "im": 4}."""
    return _JSON.sub(lambda found: f"({found[1]}{found[2] or '+'}{found[3]}j)", text)


def complex_measurement(text: str, unit: Unit) -> tuple[Floats, Floats, NumberForm] | None:
    """The two parts in SI, their uncertainties, and which parts they are. None if it is not typed as complex."""
    plain = re.sub(r"\+/?-", "±", plain_signs(text)).strip()
    if "±" not in plain:
        return (
            (unpacked(read_complex(plain, unit)), np.zeros(2), CARTESIAN) if is_typed_complex(plain) else None
        )
    if whole := _BRACKETED_POLAR.fullmatch(plain):
        value = read_complex(whole["value"], unit)
        return (
            unpacked(value),
            _uncertainties(value, whole["value"].partition("∠")[0], whole["u"], unit),
            CARTESIAN,
        )
    if "∠" in plain:
        size, _, angle = plain.partition("∠")
        if not ((written := parse_quantity(angle)).unit or written.u_unit):
            raise SheetError(f"the angle of '{text}' has no unit", _EXAMPLES)
        value, u = np.transpose([read_measurement(size, unit), read_measurement(angle, parse_unit("rad"))])
        return np.asarray(value), u, POLAR
    if each := _EACH_PART.fullmatch(plain):
        value, u = np.transpose(
            [read_measurement(f"{each[p]} {each['unit']}", unit) for p in ("real", "imaginary")]
        )
        return value * np.array([1, -1 if each["sign"] == "-" else 1]), u, CARTESIAN
    if bracketed := _BRACKETED.fullmatch(plain):
        first, _, second = bracketed["pair"].partition("±")
        plain = f"{first} {bracketed['unit']} ± {second} {'' if '%' in second else bracketed['unit']}"
    first, _, second = plain.partition("±")
    if (parts := typed_parts(first)) is None:
        if typed_parts(second):
            raise SheetError(f"in '{text}', the value is real and its uncertainty is complex", _EXAMPLES)
        return None
    second, shared = unit_after_percent(second)
    first += f" {shared or ''}"
    if "%" in second:
        value = read_complex(first, unit)
    else:  # The unit of the uncertainty may serve the value too.
        pairs = zip(parts, typed_parts(second) or (second, second), strict=True)
        value = complex(*(read_measurement(f"{part} ± {u}", unit)[0] for part, u in pairs))
    return unpacked(value), _uncertainties(value, parts[0], second, unit), CARTESIAN


def _uncertainties(value: complex, beside: str, typed: str, unit: Unit) -> Floats:
    """The u of each part. It is in the unit of the quantity `beside` it, unless it has one; a % is of the modulus."""
    parts = typed_parts(typed) or (typed, typed)
    if typed.strip().endswith(("%", "percent", "‰", "ppm", "ppb")):
        return np.array([abs(value) * read_measurement(f"1 m ± {u}", parse_unit("m"))[1] for u in parts])
    return np.array([read_measurement(f"{beside} ± {u}", unit)[1] for u in parts])
