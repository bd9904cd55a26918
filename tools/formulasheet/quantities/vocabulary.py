"""The tables of unit names, and the meaning of each name. Pint defines the size of each unit."""

import math
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from typing import Any

from formulasheet.errors import SheetError
from formulasheet.quantities.dimension import BASE_UNITS, Dimension
from formulasheet.quantities.spellings import DEFINITIONS, Reading, literal_reading, reading_of

_PINT_ROOTS = ("gram", "meter", "second", "ampere", "kelvin", "mole", "candela")
#: The units to which Pint reduces all others, each with the SI base unit of its dimension.
_ROOTS = dict(zip(_PINT_ROOTS, BASE_UNITS, strict=True))
_PURE_NUMBERS = {"radian", "count", "bit"}

#: Products that people write without a space, and that Pint reads as a yarn count, a plural or not at all.
RUN_TOGETHER = {
    **{f"{prefix}Nm": (f"{prefix}N", "m") for prefix in ("", "µ", "μ", "u", "m", "c", "k", "M")},
    **{f"{prefix}Nms": (f"{prefix}N", "m", "s") for prefix in ("", "m")},
    **{f"{name}s": (name, "s") for name in ("N", "J", "V", "A", "W", "Pa", "mPa")},
    "Nmm": ("N", "mm"),
    "Ncm": ("N", "cm"),
    "kgm": ("kg", "m"),
    "kgcm": ("kg", "cm"),
    "gcm": ("g", "cm"),
    "KNm": ("kN", "m"),
    "mAs": ("mA", "s"),
    **dict.fromkeys(("inlb", "inlbs", "inlbf", "lbfin"), ("lbf", "in")),
}

#: Radians count as 1, but a quantity in one of these holds no angle: a rate in Hz is not one in rad/s.
NEVER_ANGULAR = {
    "hertz",
    "becquerel",
    "curie",
    "count",
    "counts_per_second",
    "joule",
    "percent",
    "bit",
    "byte",
}
#: These never convert to a unit without an angle, since 60 rpm could mean 1/s or 2π/s.
TURNS = {"turn", "revolutions_per_minute", "revolutions_per_second"}

#: Shares of a whole. Before another unit, one of these is a tolerance that has lost its ±.
SHARES = {"percent", "permille", "ppm", "part_per_billion"}

#: Units that a calculator offers in place of each other. Energy and torque share a dimension, but no family.
FAMILIES = (
    "1, %, ppm",
    "rad, mrad, deg, arcmin, rev",
    "m, km, cm, mm, µm, nm, in, ft",
    "m^2, cm^2, mm^2, in^2, ft^2",
    "m^3, L, mL, mm^3, in^3, ft^3",
    "kg, g, mg, lb, oz",
    "s, ms, µs, ns, min, h",
    "1/s, 1/ms, 1/min",
    "Hz, mHz, kHz, MHz, GHz",
    "rad/s, mrad/s, deg/s, rpm",
    "rad/s^2, deg/s^2",
    "m/s, mm/s, km/h, ft/s, mph",
    "m/s^2, mm/s^2, ft/s^2, Gal, mGal",
    "N, mN, kN, lbf",
    "J, mJ, kJ, MJ, W h, kW h, eV",
    "N m, mN m, N cm, kN m, lbf ft, lbf in, ozf in",
    "N m/rad, mN m/rad, N m/deg",
    "N/m, N/mm, kN/m, lbf/in",
    "kg m^2, kg cm^2, kg mm^2, g m^2, g cm^2, lb in^2",
    "kg/m^3, g/cm^3, lb/ft^3",
    "m^3/s, m^3/h, L/s, L/min",
    "Pa, kPa, MPa, GPa, bar, atm, psi",
    "W, mW, kW, MW, hp",
    "F, mF, µF, nF, pF",
    "ohm, µohm, mohm, kohm, Mohm",
    "V, µV, mV, kV",
    "A, nA, µA, mA, kA",
    "H, nH, µH, mH",
    "A/s, A/ms, A/µs, mA/s",
    "N m/A, mN m/A, ozf in/A",
    "Wb, µWb, mWb",
    "rad/(V s), rpm/V",
    "K/W, mK/W",
    "1/K, %/K, ppm/K",
    "K/m, K/km",
    "1/m, 1/km, 1/cm, 1/mm",
    "m^4, cm^4, mm^4, in^4",
    "m^2/s, cm^2/s, mm^2/s",
    "m/N, mm/N, µm/N",
    "m/rad, mm/rad, mm/deg, mm/rev",
    "N s/m, N s/mm, mN s/m, lbf s/in",
    "kg/s, g/s, kg/min, kg/h",
    "N m s/rad, mN m s/rad, µN m s/rad, N m/rpm, mN m/rpm",
    "Pa s, mPa s",
    "rad/s^3, deg/s^3",
    "rad/s^(1/2), deg/s^(1/2), deg/h^(1/2)",
    "s^2, ms^2",
    "s^3, ms^3",
    "K, degC, degF",
)

#: The coherent units that a derived quantity is reported in, where one fits. A torque is in N m, not J.
DERIVED = ("N m", "N", "Pa", "W", "C", "V", "ohm", "F", "H", "T", "Wb")
#: Units that mark a quantity as an energy, by Pint's names.
ENERGIES = {"joule", "electron_volt", "watt_hour", "calorie"}

#: The sign that a reader is shown for a name.
SIGNS = {"degC": "°C", "degF": "°F", "ohm": "Ω", "percent": "%"}
SIGNS |= {f"{prefix}ohm": f"{prefix}Ω" for prefix in "μmkMG"}
SIGNS |= {f"u{name}": f"μ{SIGNS.get(name, name)}" for name in ("m", "s", "A", "V", "W", "F", "H", "ohm")}

#: For each unit, the pattern of what loggers call it in a header, in lower case and in several languages.
TIME_WORDS = {
    "s": r"s|secs?|seconds?|sek|sekunden?|secondes?|segundos?|с|сек",
    "ms": r"ms|msecs?|millis|milli ?sec(?:ond)?s?|millisekunden?|мс",
    "µs": r"[uµμ]s|[uµμ]secs?|micros|micro ?sec(?:ond)?s?",
    "ns": r"ns|nsecs?|nanos|nano ?sec(?:ond)?s?",
    "min": r"mins?|minutes?|minuten|minutos?|мин",
    "h": r"h|hrs?|hours?|std|stunden?|heures?|horas?",
}
ANGLE_WORDS = {
    "deg": r"degs?|degrees?|degrés?|grad|grados?|graus|gradi|град(?:усы)?",
    "rad": r"rads?|radians?|radiant|рад",
    "mrad": r"mrad|milliradians?",
    "mdeg": r"mdeg|millideg(?:rees?)?",
    "turn": r"revs?|revolutions?|turns?|rotations|umdrehungen",
    "counts": r"counts?|cnts?|cts|ticks?|steps|pulses|lsb",
}
_OTHER_WORDS = r"[kcmuµμn]?(?:s|m|g|N|J|W|V|A|Hz|Pa|K|rad)|h|°C?|dps|rpm|%|-"
#: One unit with its power, as in a table's row of units. Pint is no help there: it takes most words for units.
UNIT_WORD = rf"(?:{'|'.join([*TIME_WORDS.values(), *ANGLE_WORDS.values(), _OTHER_WORDS])})(?:\^-?\d|[²³2])?"


@dataclass(frozen=True, slots=True)
class NamedUnit:
    """One name, such as 'mm' or 'degC'. `base` is Pint's name for it, without its `prefix`.

    One that `is_doubtful` is ambiguous or unusual, and counts only as a symbol's own unit.
    """

    base: str
    scale: Fraction
    offset: Fraction
    dimension: Dimension
    angle: float
    prefix: str = ""
    is_doubtful: bool = False


#: Logarithmic units. Each is a pure number that converts to nothing else, and needs an equation `in_units`.
LEVELS = frozenset({"dB", "dBA", "dBc", "dBd", "dBi", "dBm", "dBu", "dBV", "dBW"})


@cache
def _registry() -> Any:
    import pint

    registry: Any = pint.UnitRegistry()
    for definition in DEFINITIONS:
        registry.define(definition)
    return registry


#: Every name that has been looked up. `running.known_units` keeps it between runs.
KNOWN: dict[str, NamedUnit] = {}


def look_up(written: str) -> NamedUnit:
    """The meaning of one unit name."""
    if written not in KNOWN:
        KNOWN[written] = _from_pint(written)
    return KNOWN[written]


def refuse_doubtful(written: str) -> None:
    if look_up(written).is_doubtful:
        reading_of(written, _registry())  # It words the refusal.


def _from_pint(written: str) -> NamedUnit:
    if written in LEVELS:
        return NamedUnit(written, Fraction(1), Fraction(0), Dimension(), 0)
    try:
        reading = reading_of(written, _registry())
    except SheetError:
        if literal := literal_reading(written, _registry()):
            with suppress(SheetError):
                return _named(written, literal, is_doubtful=True)
        raise
    return _named(written, reading, is_doubtful=False)


def _named(written: str, reading: Reading, is_doubtful: bool) -> NamedUnit:
    registry, (prefix, base) = _registry(), reading
    converter = registry._units[base].converter
    if converter.is_logarithmic:
        remedy = 'Use the unit "1", and put the logarithm in the equation'
        raise SheetError(f"'{written}' is a logarithmic unit", remedy)
    offset = getattr(converter, "offset", 0)
    if prefix and offset:
        raise SheetError(f"'{written}' puts a prefix on a temperature scale", "Use mK")
    factor, roots = registry.get_root_units(registry.Unit(prefix + base), check_nonmult=False)
    powers = dict(roots._units)
    if not powers.keys() <= _ROOTS.keys() | _PURE_NUMBERS or any(power % 1 for power in powers.values()):
        raise SheetError(f"'{written}' has no SI equivalent", "Use an SI unit")
    return NamedUnit(
        base=base,
        scale=_exact(factor) / Fraction(1000) ** int(powers.get("gram", 0)),  # Pint's root is g, not kg.
        offset=_exact(offset),
        dimension=Dimension.of({_ROOTS[root]: power for root, power in powers.items() if root in _ROOTS}),
        angle=powers.get("radian", 0),
        prefix=prefix,
        is_doubtful=is_doubtful,
    )


def _exact(factor: float) -> Fraction:
    """The short decimal or ratio that a float stands for, so that 1 cm² is 1e-4 m² to the last bit."""
    for candidate in (Fraction(f"{factor:.12e}"), Fraction(factor).limit_denominator(3600)):
        if abs(candidate - Fraction(factor)) <= 4 * math.ulp(factor):
            return candidate
    return Fraction(factor)
