"""Letters in the math alphabets. MathML Core has no styles, so each is a Unicode character of its own."""

import re
import unicodedata
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache
from xml.etree.ElementTree import Element

from formulasheet.markup.elements import drawn, leaf
from formulasheet.markup.scanner import LatexFault

#: The commands for each family: those that take an argument, and those that hold to the end of their group.
_FAMILIES = {
    "": ("mathnormal symnormal mit", ""),
    "upright": ("mathrm mathup symrm symup oldstyle", "rm"),
    "italic": ("mathit symit", "it"),
    "bold": ("mathbf mathbfup symbf symbfup bold", "bf"),
    "bold italic": ("mathbfit symbfit mathbold", ""),
    "script": ("mathcal symcal", "cal"),
    "bold script": ("mathbfcal symbfcal", ""),
    "roundhand": ("mathscr symscr scr", ""),
    "bold roundhand": ("mathbfscr symbfscr", ""),
    "fraktur": ("mathfrak symfrak", "frak"),
    "bold fraktur": ("mathbffrak symbffrak", ""),
    "double-struck": ("mathbb mathds mathbbm symbb Bbb", ""),
    "sans-serif": ("mathsf mathsfup symsf symsfup", "sf"),
    "sans-serif italic": ("mathsfit symsfit", ""),
    "sans-serif bold": ("mathsfbf mathbfsf mathbfsfup symbfsf", ""),
    "sans-serif bold italic": ("mathsfbfit mathbfsfit symbfsfit", ""),
    "monospace": ("mathtt symtt", "tt"),
}
ALPHABETS = {f"\\{name}": family for family, (names, _) in _FAMILIES.items() for name in names.split()}
SWITCHES = {f"\\{name}": family for family, (_, name) in _FAMILIES.items() if name}
HEAVY = (r"\boldsymbol", r"\bm", r"\pmb")
_IN_BOLD = {
    "upright": "bold",
    "sans-serif": "sans-serif bold",
    "sans-serif italic": "sans-serif bold italic",
}
#: Letters that Unicode does not name as it names their styled forms.
_NAMED = {"ϵ": "EPSILON SYMBOL", "ϴ": "CAPITAL THETA SYMBOL", "µ": "SMALL MU", "\u2126": "CAPITAL OMEGA"}


@dataclass(frozen=True)
class Alphabet:
    """A family, which is '' for TeX's usual one. With `is_heavy`, operators are bold too."""

    family: str = ""
    is_heavy: bool = False

    def with_family(self, family: str) -> "Alphabet":
        return replace(self, family=family)

    def token(self, tag: str, text: str, is_upright: bool = False) -> Element:
        """A letter, a number, an operator or a text. `is_upright` is how it stands in the usual family."""
        family = self.family or ("upright" if is_upright or tag != "mi" else "")
        if self.is_heavy and "bold" not in family:
            family = _IN_BOLD.get(family, f"bold {family or 'italic'}")
        element = leaf(tag, text)
        if tag == "mi" and family == "upright" and len(text) == 1:
            element.set("mathvariant", "normal")
        if family in ("", "upright"):
            return element
        element.text = "".join(_styled(character, family) for character in text)
        if "roundhand" in family and element.text != text:
            drawn("roundhand", element)
        is_bold = self.is_heavy or ("bold" in family and tag != "mo")
        if is_bold and text.strip() and "BOLD" not in _names(element.text):
            drawn("bold", element)  # Unicode has no bold form of it.
        return element


def _names(text: str) -> str:
    return " ".join(unicodedata.name(character, "") for character in text)


@cache
def _styled(character: str, family: str) -> str:
    """The character in this family, or in its light form. A digit or a sign that has neither stays as it is."""
    parts = unicodedata.normalize("NFD", character) if character.isalpha() else character
    letter, accents = parts[0], parts[1:]
    style = family.replace("roundhand", "script")
    light = " ".join(word for word in style.split() if word != "bold")
    styles = [style, light] if letter.isalpha() else [style, style.replace("italic", "").strip(), light]
    if "bold" in style and not letter.isalpha():
        styles.append("bold")
    for each in styles:
        if each in ("", "italic") and each != style:
            break
        if found := _lookup(letter, each.upper()):
            return found + accents
    is_in_a_style = unicodedata.decomposition(letter).startswith("<font>")  # Such as ℏ and ℝ.
    if letter.isalpha() and light not in ("", "italic") and not is_in_a_style:
        raise LatexFault(f"there is no {family} {character}", "Take it out of that alphabet, or use another")
    return character


def _lookup(letter: str, style: str) -> str:
    name = _NAMED.get(letter) or re.sub("LATIN |GREEK |LETTER ", "", unicodedata.name(letter, ""))
    if (letter, style) == ("h", "ITALIC"):
        return "ℎ"
    # A few letters, such as ℝ, are older than Unicode's mathematical alphabets, and are named differently.
    for prefix in (f"MATHEMATICAL {style}", style.replace("FRAKTUR", "BLACK-LETTER")):
        with suppress(KeyError):
            return unicodedata.lookup(f"{prefix} {name.replace('LAMBDA', 'LAMDA')}")
    return ""
