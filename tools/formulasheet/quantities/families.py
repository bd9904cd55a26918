"""The units that a calculator offers for a symbol."""

from __future__ import annotations

import math
from functools import cache

from formulasheet.errors import SheetError
from formulasheet.quantities.dimension import Dimension
from formulasheet.quantities.unit import Unit, parse_unit, require_convertible
from formulasheet.quantities.vocabulary import look_up

# Families that share a dimension, as energy and torque do, are told apart by the symbol's own unit.
_FAMILIES = (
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
    "F, µF, nF, pF",
    "K, degC, degF",
)
_PREFIXES = {"µ": 1e-6, "m": 1e-3, "k": 1e3}


@cache
def related_units(own: Unit) -> tuple[Unit, ...]:
    """The unit itself, and then others for the same kind of quantity."""
    alike = [family for first, family in _families() if _kind(first) == _kind(own)]
    families = [[unit for text in family if _converts(unit := parse_unit(text), own)] for family in alike]
    best = max(families, key=lambda family: _kinship(own, family), default=[])
    offered = best if _kinship(own, best) > (False, 0) or (best and len(alike) == 1) else _prefixed(own)
    by_size: dict[tuple[str, float], Unit] = {}
    for unit in (own, *offered):
        by_size.setdefault((f"{unit.scale:.12g}", unit.offset), unit)
    return tuple(by_size.values())


@cache
def _families() -> list[tuple[Unit, list[str]]]:
    return [(parse_unit(texts[0]), texts) for texts in (family.split(", ") for family in _FAMILIES)]


def _kind(unit: Unit) -> tuple[Dimension, float]:
    """The dimension, and the power of the angle that it leaves out."""
    return unit.dimension, sum(look_up(name).angle * float(power) for name, power in unit.factors)


def _kinship(own: Unit, family: list[Unit]) -> tuple[bool, int]:
    """Whether the family holds this unit, and how many of its members are it but for a prefix."""
    holds = any(unit.pretty == own.pretty for unit in family)
    return holds, sum(own.pretty[1:] == unit.pretty != "" for unit in family)


def _prefixed(own: Unit) -> list[Unit]:
    found = []
    for prefix, size in _PREFIXES.items():
        try:
            unit = parse_unit(prefix + own.text)
        except SheetError:
            continue
        if _converts(unit, own) and math.isclose(unit.scale, size * own.scale):
            found.append(unit)
    return found


def _converts(unit: Unit, own: Unit) -> bool:
    try:
        require_convertible(unit, own)
    except SheetError:
        return False
    return True
