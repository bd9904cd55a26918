"""The unit with which a phrase of prose ends, as in 'the mass in kg' or 'position (m)'."""

import re

from formulasheet.errors import SheetError
from formulasheet.markup import siunitx
from formulasheet.markup.plain_text import plain_text
from formulasheet.markup.scanner import LatexScanner
from formulasheet.quantities.unit import parse_unit

_IN = r"(?:(?:measured|expressed|given) )?in (?:units of )?|(?:with )?units?(?: of|:)? "
_ENDINGS = (
    re.compile(rf"(.+?),? ?\((?:{_IN})?((?:[^()]|\([^()]*\))+)\)"),
    re.compile(rf"(.+?),? ?\[(?:{_IN})?([^\[\]]+)\]"),
    re.compile(rf"(.+),? (?:{_IN})(.+)"),
)
#: These could be read as units, but prose means something else by them.
_NO_UNIT = re.compile(
    r"\$(?:[A-Za-z]|\\(?!Omega)[A-Za-z]+)\$|\d+|[a-fh-ln-rt-z]"  # A symbol; the number or the letter of an equation.
    r"|[MLT](?:[^A-Za-z]|[MLT])*"  # Dimensions.
    r"|(?:water|mercury|rod|link|chain|point|pole|section|particle|turn|cycle|circle|molecule|count|dot|cup|"
    r"barrel|stone|hand|pixel|sample|step|unit|case|series|phase|in|at)s?\b.*"
)
_WITH_SIUNITX = re.compile(r"\$?\\(?:si|unit)\s*(\{.*\})\$?")


def split_off_unit(phrase: str, symbol: str) -> tuple[str, str]:
    """The phrase without its unit, and the unit; or else the whole phrase and ''."""
    for ending in _ENDINGS:
        found = ending.fullmatch(phrase)
        if found and found[2] != symbol and (unit := _unit(found[2], found[1])):
            return re.sub(r",?(?: measured| expressed| given)?$", "", found[1]), unit
    return phrase, ""


def _unit(typed: str, name: str) -> str:
    if typed in ("-", "dimensionless", "unitless"):
        return "1"
    try:
        if found := _WITH_SIUNITX.fullmatch(typed):
            typed = "$" + siunitx.expansion(r"\si", LatexScanner(found[1])) + "$"
        # LaTeX drops the space in $m s$, but the author meant two units by it.
        text = plain_text(re.sub(r"\\[,;: ]|\\cdot\b|(?<=[\w}]) (?=[\w\\])", "~", typed.replace(r"\rm ", "")))
        text = re.sub(r"([μµ]) ", r"\1", text)
        unit = parse_unit(text)
    except SheetError:
        return ""
    is_ambiguous = re.search(r"\bms(?:⁻|\^?-)", text)  # Metres per second, or per millisecond.
    lacks_its_scale = name.lower().endswith("temperature") and unit.dimension != parse_unit("K").dimension
    is_symbol = "Ω" in text and not re.search("resist|imped|react", name)
    is_no_unit = _NO_UNIT.fullmatch(typed) or (not found and _NO_UNIT.fullmatch(text))
    return "" if is_ambiguous or lacks_its_scale or is_symbol or is_no_unit else text
