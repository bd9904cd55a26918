"""Choosing among the units of one kind of quantity."""

from __future__ import annotations

import math
from collections.abc import Iterable
from functools import cache

from formulasheet.errors import SheetError
from formulasheet.quantities.dimension import Dimension
from formulasheet.quantities.unit import Unit, parse_unit, require_convertible, si_unit
from formulasheet.quantities.vocabulary import DERIVED, ENERGIES, FAMILIES

_PREFIXES = {"µ": 1e-6, "m": 1e-3, "k": 1e3}


@cache
def related_units(own: Unit) -> tuple[Unit, ...]:
    """The unit itself, and then the usual others for the same kind of quantity, one of each size."""
    by_size: dict[tuple[str, float], Unit] = {}
    for unit in (own, *(_family_of(own) or _prefixed(own))):
        by_size.setdefault((f"{unit.scale:.12g}", unit.offset), unit)
    return tuple(by_size.values())


def coherent_relative(unit: Unit) -> Unit:
    """The SI unit for the same kind of quantity: 'rad' for 'deg', and 'N m' for 'lbf ft'."""
    return next((each for each in related_units(unit) if each.is_coherent), si_unit(unit.dimension))


def derived_unit(dimension: Dimension, neighbours: Iterable[Unit]) -> Unit:
    """The usual SI unit of a dimension. It is J, not N m, if one of the units beside it is an energy."""
    is_energy = any(unit.bases & ENERGIES for unit in neighbours)
    named = map(parse_unit, ("J", *DERIVED) if is_energy else DERIVED)
    return next((unit for unit in named if unit.dimension == dimension), si_unit(dimension))


def _family_of(own: Unit) -> list[Unit]:
    """The only family of this kind of quantity, or else the one that the unit belongs to; empty if neither."""
    families = [
        [unit for unit in map(parse_unit, texts) if _converts(unit, own)]
        for first, texts in _families()
        if _kind(first) == _kind(own)
    ]
    closest = max(families, key=lambda family: _kinship(own, family), default=[])
    return closest if len(families) == 1 or any(_kinship(own, closest)) else []


@cache
def _families() -> list[tuple[Unit, list[str]]]:
    return [(parse_unit(texts[0]), texts) for texts in (family.split(", ") for family in FAMILIES)]


def _kind(unit: Unit) -> tuple[Dimension, float]:
    return unit.dimension, unit.angle


def _kinship(own: Unit, family: list[Unit]) -> tuple[bool, int]:
    """Whether the family holds this unit, and how many members it has that are this unit without its prefix."""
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
