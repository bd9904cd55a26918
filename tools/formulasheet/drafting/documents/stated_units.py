"""The unit with which a phrase of prose ends, as in 'the mass in kg' or 'position (m)'."""

import re

from formulasheet.bibliography.plain_text import plain_text
from formulasheet.errors import SheetError
from formulasheet.quantities.unit import parse_unit

_IN = r"(?:(?:measured|expressed|given) )?in (?:units of )?|(?:with )?units?(?: of|:)? "
_ENDINGS = (
    re.compile(rf"(.+?),? ?\((?:{_IN})?((?:[^()]|\([^()]*\))+)\)"),
    re.compile(rf"(.+?),? ?\[(?:{_IN})?([^\[\]]+)\]"),
    re.compile(rf"(.+),? (?:{_IN})(.+)"),
)


def split_off_unit(phrase: str) -> tuple[str, str]:
    """The phrase without its unit, and the unit; or else the whole phrase and ''."""
    for ending in _ENDINGS:
        if (found := ending.fullmatch(phrase)) and (unit := _unit(found[2])):
            return re.sub(r",?(?: measured| expressed| given)?$", "", found[1]), unit
    return phrase, ""


def _unit(typed: str) -> str:
    if typed in ("-", "dimensionless", "unitless"):
        return "1"
    if re.fullmatch(
        r"\$\\?[A-Za-z]+\$|\d+", typed
    ):  # "The change in $T$" names a symbol, and (1) an equation.
        return ""
    text = plain_text(typed)
    try:
        parse_unit(text)
    except SheetError:
        return ""
    return text
