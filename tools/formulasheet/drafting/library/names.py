"""Telling which parameter or result a symbol stands for, by their names."""

import re
from collections.abc import Collection, Mapping, Sequence
from enum import IntEnum
from functools import cache
from typing import TypeVar

from formulasheet.equations.symbol_names import GREEK, spelled_out

T = TypeVar("T")


class Likeness(IntEnum):
    """How sure a match is, with the surest first."""

    SAME = 0  # rho_l and rhol; Delta_P and dP.
    BUT_FOR_CASE = 1  # z and Z.
    ABBREVIATED = 2  # rho_l and rho_liquid; D_1 and Di1; m and mass.
    NONE = 3


@cache
def likeness(symbol: str, name: str) -> Likeness:
    own, theirs = _spellings(symbol), _squeezed(name)
    if theirs in own:
        return Likeness.SAME
    if theirs.lower() in map(str.lower, own):
        return Likeness.BUT_FOR_CASE
    return Likeness.ABBREVIATED if _is_abbreviated(symbol, name) else Likeness.NONE


@cache
def _squeezed(name: str) -> str:
    return spelled_out(name).replace("_", "")


def _spellings(symbol: str) -> set[str]:
    plain = _squeezed(re.sub(r"_other\d+$|_vec\b", "", symbol))
    spellings = {
        plain,
        plain.replace("inf", "infty"),
        plain.replace("lambda", "lam"),
        plain.replace("epsilon", "eps"),
    }
    return spellings | {re.sub("^Delta(?=.)", prefix, plain) for prefix in ("d", "delta")}


def _is_abbreviated(symbol: str, name: str) -> bool:
    """They start alike, and what is left of the one is among the letters that are left of the other."""
    symbol, name = spelled_out(symbol), spelled_out(name)
    stem, rest = re.split(r"_|(?=\d)|$", re.sub("^Delta_", "d", symbol), maxsplit=1)
    rest, lowered = _squeezed(rest).lower(), _squeezed(name).lower()
    greek = next(
        (each for each in GREEK.values() if re.match(rf"{each}", name) and len(each) > len(stem)), None
    )
    if greek and (len(greek) > 2 or len(lowered) <= 3):  # The r of rho is no r.
        return False
    if not lowered.startswith(stem.lower()):
        return False
    other = lowered[len(stem) :]
    if re.findall(r"\d+", rest) != re.findall(r"\d+", other) and rest and other:
        return False
    shorter, longer = sorted((rest, other), key=len)
    letters = iter(longer)
    return all(letter in letters for letter in shorter)


def matches(symbols: Collection[str], names: Mapping[T, Sequence[str]], up_to: Likeness) -> dict[str, T]:
    """Each symbol that is likest to one thing, where that thing is likest to it too. A thing may have several names."""
    scores = {
        (symbol, thing): min((likeness(symbol, name) for name in own if name), default=Likeness.NONE)
        for symbol in symbols
        for thing, own in names.items()
    }
    found: dict[str, T] = {}
    for level in range(up_to + 1):
        pairs = [
            pair
            for pair, score in scores.items()
            if score == level and pair[0] not in found and pair[1] not in found.values()
        ]
        for symbol, thing in pairs:
            if sum(other == symbol or its == thing for other, its in pairs) == 1:
                found[symbol] = thing
    return found


@cache
def is_ratio_of(above: str, below: str, name: str) -> bool:
    """Whether a name such as eD or L_over_D is made of those of two symbols."""
    starts = {_squeezed(above), above[0]}
    return any(
        _squeezed(name) == start + link + _squeezed(below)
        for start in starts
        for link in ("", "over", "per", "to")
    )
