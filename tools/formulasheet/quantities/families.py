"""The units that a calculator offers in place of a symbol's own. `vocabulary.FAMILIES` lists the usual ones."""

import math
from contextlib import suppress
from functools import cache

from formulasheet.errors import SheetError
from formulasheet.quantities.dimension import Dimension
from formulasheet.quantities.unit import Unit, parse_unit, require_convertible, si_unit
from formulasheet.quantities.vocabulary import FAMILIES, look_up

#: The prefixes that are tried before a unit that has no family, with their sizes.
PREFIXES = {"µ": 1e-6, "m": 1e-3, "k": 1e3}


@cache
def related_units(own: Unit) -> tuple[Unit, ...]:
    """The unit itself, and then the usual others for the same kind of quantity, one of each size."""
    if own.is_unknown:
        return (own,)
    by_size: dict[tuple[str, float], Unit] = {}
    for unit in (own, *(_family_of(own) or _improvised_family(own))):
        by_size.setdefault((f"{unit.scale:.12g}", unit.offset), unit)
    return tuple(by_size.values())


def _family_of(own: Unit) -> list[Unit]:
    """The only family of this kind of quantity, or else the one that the unit belongs to; empty if neither."""
    of_its_kind = (texts for first, texts in _families() if _kind(first) == _kind(own))
    families = [[unit for unit in map(parse_unit, texts) if _converts(unit, own)] for texts in of_its_kind]
    if len(families) == 1:
        return families[0]
    for name in filter(None, (own.pretty, own.pretty[1:])):  # As it is, and then without a prefix: GJ as J.
        for family in families:
            if name in (unit.pretty for unit in family):
                return family
    return []


@cache
def _families() -> list[tuple[Unit, list[str]]]:
    return [(parse_unit(texts[0]), texts) for texts in (family.split(", ") for family in FAMILIES)]


def _kind(unit: Unit) -> tuple[Dimension, float]:
    return unit.dimension, unit.angle


def _improvised_family(own: Unit) -> list[Unit]:
    """The unit with other prefixes in place of its own, and the SI unit unless that would drop an angle."""
    bare = own
    if (
        own.factors
        and look_up(name := own.factors[0][0]).prefix
        and len(name) == 2
        and own.text[1:2] == name[1]
    ):
        with suppress(SheetError):
            bare = parse_unit(own.text[1:])
    others = [bare, *_prefixed(bare), *([] if own.angle else [si_unit(own.dimension)])]
    return [unit for unit in others if _converts(unit, own)]


def _prefixed(own: Unit) -> list[Unit]:
    """The unit with µ, m and k before it, where that scales it as a prefix should."""
    if not own.text[:1].isalpha():
        return []
    found = []
    for prefix, size in PREFIXES.items():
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
