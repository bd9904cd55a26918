"""What LaTeX's commands stand for. The signs and the names of functions are from latex2mathml's tables."""

import html
import re
import unicodedata
from xml.etree.ElementTree import Element

from latex2mathml import commands
from latex2mathml.symbols_parser import SYMBOLS

from formulasheet.markup.alphabets import Alphabet
from formulasheet.markup.elements import TIGHT


def _commands(names: str) -> list[str]:
    return [f"\\{name}" for name in names.split()]


_LISTED = {
    name: chr(int(code, 16)) for name, code in SYMBOLS.items() if re.fullmatch(r"\\([A-Za-z]+|.)", name)
}
SIGNS = {name: sign for name, sign in _LISTED.items() if unicodedata.category(sign)[0] not in "MZC"}
SIGNS |= {"-": "−", "*": "∗", r"\imath": "𝚤", r"\jmath": "𝚥", r"\bullet": "∙", r"\setminus": "∖"}
SIGNS |= {r"\dag": "†", r"\ddag": "‡", r"\AA": "Å", r"\intop": "∫", r"\textbackslash": "\\"}
SIGNS |= {r"\textdegree": "°", r"\textmu": "µ", r"\textohm": "Ω", r"\textperthousand": "‰", r"\permil": "‰"}
SIGNS |= {r"\textpm": "±", r"\texttimes": "×", r"\textendash": "–", r"\textemdash": "—", r"\ss": "ß"}
SIGNS |= {r"\textless": "<", r"\textgreater": ">", r"\o": "ø", r"\O": "Ø", r"\aa": "å", r"\micro": "µ"}
SIGNS |= {
    f"\\Up{name[3:].lower()}": sign for name, sign in _LISTED.items() if name[:3] == r"\up" and sign.isupper()
}

#: Functions whose subscript goes under them in a display, and all the others.
WITH_LIMITS = {name: name[1:] for name in (*commands.LIMIT, *_commands("det gcd Pr plim"))}
WITH_LIMITS |= {
    f"\\{variant}{first}{second}": f"{first}\u2009{second}"
    for first, second in map(str.split, ("arg max", "arg min", "lim inf", "lim sup", "inj lim", "proj lim"))
    for variant in ("", "var")
}
FUNCTIONS = {name: name[1:] for name in (*commands.FUNCTIONS, *_commands("arg tr Tr rank erf Res sech csch"))}
FUNCTIONS |= {name: name[1:] for name in _commands("arcsec arccsc arccot asin acos atan")} | WITH_LIMITS
BIG_OPERATORS = set("∑∏∐⋀⋁⋂⋃⨀⨁⨂⨄⨆")

#: In ems.
SPACES = {
    **dict.fromkeys(_commands(", thinspace"), 0.167),
    **dict.fromkeys(_commands(": > medspace"), 0.222),
    **dict.fromkeys(_commands("; thickspace"), 0.278),
    **dict.fromkeys(_commands("! negthinspace"), -0.167),
    **dict.fromkeys(_commands("enspace enskip Space"), 0.5),
    **{r"\negmedspace": -0.222, r"\negthickspace": -0.278, r"\quad": 1.0, r"\qquad": 2.0},
}
WORD_SPACES = ("~", "\\ ", "\\\n", "\\\t", r"\space", r"\nobreakspace")
EMS_IN = {"em": 1, "ex": 0.43, "mu": 1 / 18, "pt": 0.1, "bp": 0.1, "px": 0.1, "pc": 1.2}
EMS_IN |= {"mm": 0.285, "cm": 2.85, "in": 7.23}

#: Accents of one size.
ACCENTS = dict(
    zip(_commands("dot ddot hat tilde bar vec check breve acute grave mathring"), "˙¨ˆ˜¯→ˇ˘´`˚", strict=True)
)
ACCENTS |= {r"\dddot": "˙˙˙", r"\ddddot": "˙˙˙˙"}
#: Signs that grow to the width of what they are over or under.
OVER = dict(zip(_commands("widehat widetilde widecheck overline"), "\u0302˜ˇ‾", strict=True))
OVER |= dict(zip(_commands("overrightarrow overleftarrow overleftrightarrow"), "→←↔", strict=True))
OVER |= dict(zip(_commands("overbrace overbracket overparen"), "⏞⎴⏜", strict=True))
UNDER = dict(zip(_commands("underrightarrow underleftarrow underleftrightarrow"), "→←↔", strict=True))
UNDER |= dict(zip(_commands("underbrace underbracket underparen utilde"), "⏟⎵⏝\u0330", strict=True))
#: For each accent that MathML puts over a letter, the character that combines with the letter.
COMBINING = {
    **dict.fromkeys("˙.", "\u0307"),
    **dict.fromkeys("^ˆ", "\u0302"),
    **dict.fromkeys("~˜", "\u0303"),
    "¨": "\u0308",
    "¯": "\u0304",
    "→": "\u20d7",
    "ˇ": "\u030c",
    "˘": "\u0306",
    "´": "\u0301",
    "`": "\u0300",
    "˚": "\u030a",
    "←": "\u20d6",
    "↔": "\u20e1",
    "˙˙˙": "\u20db",
    "˙˙˙˙": "\u20dc",
}
INVISIBLE = dict.fromkeys(range(0x2061, 0x2065))  # For `translate`: deletes the invisible operators.
BRACES = set("⏞⎴⏜⏟⎵⏝")
ARROWS = {name: html.unescape(sign) for name, sign in commands.EXTENSIBLE_ARROWS.items()}
#: What is drawn on or around an argument.
LOOKS = {name: name[1:] for name in _commands("cancel bcancel xcancel sout boxed underline")}
TEXT_ACCENTS = dict(
    zip(
        _commands("\" ' ` ^ ~ = . c v u H r"),
        "\u0308\u0301\u0300\u0302\u0303\u0304\u0307\u0327\u030c\u0306\u030b\u030a",
        strict=True,
    )
)
TEXT_FAMILIES = dict.fromkeys(
    _commands("text textrm textup textnormal textmd textsc mbox hbox clap llap rlap"), "upright"
)
TEXT_FAMILIES |= {r"\textbf": "bold", r"\textsf": "sans-serif", r"\texttt": "monospace"}
TEXT_FAMILIES |= dict.fromkeys(_commands("textit textsl emph"), "italic")

#: Each can be read on a light page and on a dark one.
COLOURS = {"red": "#e03c31", "blue": "#3f7be8", "green": "#23913f", "orange": "#c96a00", "gray": "#808080"}
COLOURS |= {
    "purple": "#a95ad6",
    "violet": "#8f6be8",
    "magenta": "#d63fb0",
    "cyan": "#008fb3",
    "teal": "#128f86",
}
COLOURS |= {"brown": "#a8703c", "olive": "#85851f", "grey": "#808080", "black": "currentColor"}

STYLES = {name: attributes for name, (_, attributes) in commands.STYLES.items()}
SIZED_BRACKETS = {*commands.BIG, *commands.BIG_OPEN_CLOSE}
#: Commands that only nudge, size or number, with how many arguments each has.
IGNORED = dict.fromkeys((*commands.MSTYLE_SIZES, *_commands("nonumber notag strut mathstrut hfil hfill")), 0)
IGNORED |= dict.fromkeys(_commands("relax protect allowbreak nobreak displaybreak qedhere footnotemark /"), 0)
IGNORED |= dict.fromkeys(_commands("label leftroot uproot skew vspace"), 1)

_ORDINARY = set("∂∇%∞∅′″‴⊤⊥∠∡△□#&_$@∀∃∄¬♯§¶‰")
_UNSPACED = set("/|‖\\.")
_FIXED = set("()[]{}|‖⟨⟩⌊⌋⌈⌉⟦⟧/\\√↑↓")


def sign_token(typed: str, alphabet: Alphabet) -> Element:
    """The token for one character, or for a command of `SIGNS`."""
    sign = SIGNS.get(typed, typed)
    if sign in _ORDINARY or unicodedata.category(sign) not in ("Sm", "Po", "Ps", "Pe", "Pd"):
        is_named_upright = typed.lower().startswith((r"\up", r"\text")) and typed != r"\upsilon"
        is_upright = is_named_upright or "Α" <= sign <= "Ω" or sign in "∇∞Å\u212b\u2126µ"
        return alphabet.token("mi", sign, is_upright)
    token = alphabet.token("mo", sign)
    if sign in _FIXED:
        token.set("stretchy", "false")
    if sign in _UNSPACED or sign == "∘":
        token.attrib |= TIGHT
    return token
