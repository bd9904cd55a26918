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
    ABBREVIATED = 2  # rho_l and rho_liquid; D_1 and Di1; m and mass; r_i and inner_radius.
    SUBSCRIPT = 3  # T_h and hot.
    STEM = 4  # rho_f and rho; but also T_r and T.
    NONE = 5


@cache
def likeness(symbol: str, name: str) -> Likeness:
    own, theirs = _spellings(symbol), _squeezed(name)
    if theirs in own:
        return Likeness.SAME
    if theirs.lower() in map(str.lower, own):
        return Likeness.BUT_FOR_CASE
    stem, rest = re.split(r"_|(?=\d)|$", re.sub("^Delta_", "d", spelled_out(symbol)), maxsplit=1)
    subscript, words = _squeezed(rest).lower(), spelled_out(name).lower().split("_")
    if _is_abbreviated(stem, subscript, spelled_out(name)):
        return Likeness.ABBREVIATED
    if subscript and words[0].startswith(subscript) and len(words[0]) > 2:
        return (
            Likeness.ABBREVIATED if words[1:] and words[-1].startswith(stem.lower()) else Likeness.SUBSCRIPT
        )
    return Likeness.STEM if subscript and theirs.lower() == stem.lower() else Likeness.NONE


@cache
def _squeezed(name: str) -> str:
    return spelled_out(name).replace("_", "")


def _spellings(symbol: str) -> set[str]:
    plain = _squeezed(re.sub(r"_other\d+$|_vec\b", "", symbol))
    spellings = {
        plain,
        *(plain.replace(*pair) for pair in (("inf", "infty"), ("lambda", "lam"), ("epsilon", "eps"))),
    }
    return spellings | {re.sub("^Delta(?=.)", prefix, plain) for prefix in ("d", "delta")}


def _is_abbreviated(stem: str, subscript: str, name: str) -> bool:
    """The name starts with the stem and has more. What follows in the one is among what follows in the other."""
    lowered = _squeezed(name).lower()
    greek = next((each for each in GREEK.values() if name.startswith(each) and len(each) > len(stem)), None)
    if greek and (len(greek) > 2 or len(lowered) <= 3):  # The r of rho is no r.
        return False
    other = lowered.removeprefix(stem.lower())
    if other in (lowered, "") or (subscript and re.findall(r"\d+", subscript) != re.findall(r"\d+", other)):
        return False
    if subscript and "_" in name.strip("_"):  # The rest of the first word is no subscript.
        other = _squeezed(name.partition("_")[2]).lower()
    shorter, longer = sorted((subscript, other), key=len)
    letters = iter(longer)
    return all(letter in letters for letter in shorter)


def matches(symbols: Collection[str], names: Mapping[T, Sequence[str]], up_to: Likeness) -> dict[str, T]:
    """Pair symbols with things by name, the surest first. A tie pairs nothing. A thing may have several names."""
    scores = {
        (symbol, thing): min((likeness(symbol, name) for name in own if name), default=Likeness.NONE)
        for symbol in symbols
        for thing, own in names.items()
    }
    found: dict[str, T] = {}
    for level in range(up_to + 1):
        open_pairs = (pair for pair in scores if pair[0] not in found and pair[1] not in found.values())
        pairs = [pair for pair in open_pairs if scores[pair] == level]
        for symbol, thing in pairs:
            if sum(other == symbol or its == thing for other, its in pairs) == 1:
                found[symbol] = thing
    return found


@cache
def is_ratio_of(above: str, below: str, name: str) -> bool:
    """Whether a name such as eD or L_over_D is made of those of two symbols."""
    starts, links = {_squeezed(above), above[0]}, ("", "over", "per", "to")
    return any(_squeezed(name) == start + link + _squeezed(below) for start in starts for link in links)
