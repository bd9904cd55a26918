"""LaTeX as a reader sees it on the page: rows of letters, signs and brackets, each with its scripts.

The atoms are taken from the MathML that the site would show, so what is read is what is displayed.
"""

from __future__ import annotations

import itertools
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import Literal, TypeAlias
from xml.etree.ElementTree import Element

from formulasheet.markup.elements import looks_of, row_of
from formulasheet.markup.latex import read_latex
from formulasheet.markup.scanner import LatexFault
from formulasheet.markup.signs import BRACES

AtomKind: TypeAlias = Literal[
    "letter",
    "word",  # Upright letters in math, as \mathrm and \sin give.
    "text",
    "digits",
    "sign",
    "space",
    "accent",  # `text` is the accent, over its one part.
    "brackets",  # `text` has the two of them, with "." for one that is not drawn.
    "fraction",
    "binomial",
    "root",  # Its parts are the radicand and perhaps an index.
    "table",  # Each part is a row of cells.
    "cell",
]
Atoms: TypeAlias = tuple["Atom", ...]

#: In ems: a gap of this width or more parts two statements.
WIDE = 0.9
_CLOSERS = {"(": ")", "[": "]", "{": "}", "⟨": "⟩", "⌊": "⌋", "⌈": "⌉", "|": "|", "‖": "‖"}
_SAME_SIGNS = {"−": "-", "–": "-", "∗": "*", "⋆": "*", "⋅": "·", "∙": "·", "•": "·", "∣": "|", "∥": "‖"}
_SAME_SIGNS |= {
    "⩽": "≤",
    "⩾": "≥",
    "≦": "≤",
    "≧": "≥",
    "∕": "/",
    "⊺": "⊤",
    "∆": "Δ",
    "\u00b5": "μ",
    "\u2126": "Ω",
}
_SAME_ACCENTS = {"‾": "¯", "\u0302": "ˆ"}
_OWN_LETTERS = "ℓℏℜℑ"
_STYLES = ("script", "fraktur", "double-struck", "bold", "sans-serif", "italic", "monospace")
_SCRIPTS = {"msub": "_", "munder": "_", "msup": "^", "mover": "^", "msubsup": "_^", "munderover": "_^"}
_STRUCK = {"cancel", "bcancel", "xcancel", "sout", "not"}


class Unreadable(Exception):
    """Math that has no sure meaning in the equation language. Its text says why."""


@dataclass(frozen=True)
class Atom:
    """One thing in a row of math. `gap` is the width of the spacing commands before it, in ems."""

    kind: AtomKind
    text: str = ""
    parts: tuple[Atoms, ...] = ()
    below: Atoms = ()
    above: Atoms = ()
    #: Such as "upright", "bold" or "operator". For a sign, "opens" or "closes" if \left or \right says so.
    style: str = ""
    gap: float = field(default=0.0, compare=False)

    @property
    def has_scripts(self) -> bool:
        return bool(self.below or self.above)

    @property
    def bare(self) -> Atom:
        return replace(self, below=(), above=())

    def is_sign(self, *signs: str) -> bool:
        return self.kind == "sign" and self.text in signs

    def is_brackets(self, *pairs: str) -> bool:
        return self.kind == "brackets" and self.text in pairs


def atoms_of(latex: str) -> Atoms:
    shown = read_latex(latex)
    if isinstance(shown, LatexFault):
        raise Unreadable(shown.cause)
    return _row([shown])


def split_at(row: Atoms, *signs: str) -> list[Atoms]:
    """The stretches between these signs."""
    stretches: list[list[Atom]] = [[]]
    for atom in row:
        if atom.is_sign(*signs) and not atom.has_scripts:
            stretches.append([])
        else:
            stretches[-1].append(atom)
    return list(map(tuple, stretches))


def all_atoms(row: Atoms) -> Iterator[Atom]:
    """Those of the row, and all that are inside them or in their scripts."""
    for atom in row:
        yield atom
        for inner in (*atom.parts, atom.below, atom.above):
            yield from all_atoms(inner)


def _row(elements: Iterable[Element]) -> Atoms:
    return _paired(_with_gaps(atom for element in elements for atom in _flat(element)))


def _flat(element: Element) -> list[Atom]:
    """The atoms of one element, with braces taken off and brackets not yet paired."""
    if _STRUCK.intersection(looks_of(element)):
        raise Unreadable("a part of it is struck out")
    if "boxed" in looks_of(element) and not any(part.text == "=" for part in element.iter("mo")):
        return _braced(row_of(element))
    if "underline" in looks_of(element):
        return [Atom("accent", "_", (_row(element),))]
    match element.tag:
        case "mi" | "mo" | "mn" | "mtext":
            return _token(element)
        case "mspace":
            return [Atom("space", gap=float(element.get("width", "0").removesuffix("em")))]
        case "mrow" | "mstyle":
            return _group(element)
        case "mpadded" | "mphantom":
            return []
        case "mfrac":
            parts = tuple(_row([part]) for part in element)
            return [Atom("binomial" if element.get("linethickness") else "fraction", parts=parts)]
        case "msqrt":
            return [Atom("root", parts=(_row(element),))]
        case "mroot":
            return [Atom("root", parts=tuple(_row([part]) for part in element))]
        case "mtable":
            rows = (tuple(Atom("cell", parts=(_row(cell),)) for cell in line) for line in element)
            return [Atom("table", parts=tuple(rows))]
        case tag if tag in _SCRIPTS:
            return _scripted(element)
    raise Unreadable(f"it holds a construct that is not known ({element.tag})")


def _token(element: Element) -> list[Atom]:
    typed = (element.text or "").replace("\u00a0", " ")
    text, style = "".join(map(_plain, typed)), _style_of(typed)
    if not text.strip():
        return [Atom("space", gap=0.33)] if text else []
    if element.tag == "mtext":
        return [Atom("text", text, style=style)]
    if element.tag == "mn":
        return [Atom("digits", text, style=style)]
    is_name = text.isalpha() or (text[0].isalpha() and "_" in text and text.isidentifier())
    if not is_name or (element.tag == "mo" and text == "mod"):
        role = {"prefix": "opens", "postfix": "closes"}.get(element.get("form", ""), "")
        return [Atom("sign", text, style=role)]
    is_upright = element.get("mathvariant") == "normal"
    if text in ("ℜ", "ℑ"):
        return [Atom("word", "Re" if text == "ℜ" else "Im", style="operator")]
    if len(text) > 1:
        return [Atom("word", text, style="upright" if is_upright else "operator")]
    return [Atom("letter", text, style="upright" if is_upright and text.isascii() else style)]


def _plain(character: str) -> str:
    if character not in _OWN_LETTERS and unicodedata.decomposition(character).startswith("<font>"):
        character = chr(int(unicodedata.decomposition(character).split()[1], 16))
    return _SAME_SIGNS.get(character, character)


def _style_of(text: str) -> str:
    name = unicodedata.name(text[0], "").lower() if text and text[0] not in _OWN_LETTERS else ""
    return next((style for style in _STYLES if style in name), "")


def _group(element: Element) -> list[Atom]:
    atoms = [atom for child in element for atom in _flat(child)]
    if len(element) == 1 and atoms and atoms[0].is_sign(","):
        return [replace(atoms[0], style="braced")]
    if len(atoms) > 1 and all(each.style == "italic" and not each.has_scripts for each in atoms):
        return [Atom("word", "".join(each.text for each in atoms), style="italic")]
    is_numbered = [(each.kind, each.has_scripts) for each in atoms] == [("word", False), ("digits", False)]
    if is_numbered and atoms[0].style == "upright":  # As in \operatorname{atan2}.
        return [replace(atoms[0], text=atoms[0].text + atoms[1].text)]
    if len(atoms) == 2 and atoms[0].is_sign("{") and atoms[1].kind == "table":
        return [Atom("brackets", "{.", ((atoms[1],),))]
    ends_in_bar = len(atoms) > 1 and atoms[-1].is_sign("|") and element[-1].get("form") == "postfix"
    if ends_in_bar and element[0].get("form") != "prefix":
        return [Atom("brackets", ".|", (_paired(_with_gaps(atoms[:-1])),))]
    return atoms


def _scripted(element: Element) -> list[Atom]:
    base, *scripts = element
    mark = scripts[0].text or ""
    if element.get("accent") or element.get("accentunder"):
        if mark in BRACES:
            return _braced(base)
        return [Atom("accent", _SAME_ACCENTS.get(mark, mark), (_row([base]),))]
    if base.tag in ("mover", "munder") and (base[1].text or "") in BRACES:
        return _braced(base[0])  # The script only labels the brace.
    placed = dict(zip(_SCRIPTS[element.tag], (_row([script]) for script in scripts), strict=True))
    *before, last = _flat(base) or [Atom("sign")]
    if last.kind == "space":  # As in 25\,^\circ C.
        before, last = [*before, last], Atom("sign")
    if before and not last.is_sign(*_CLOSERS.values()) and _has_operator([*before, last]):
        raise Unreadable("a script stands on braces, which do not show")
    if (last.below and "_" in placed) or (last.above and "^" in placed):
        before, last = [], Atom("brackets", "()", (_paired(_with_gaps([*before, last])),))
    return [*before, replace(last, below=placed.get("_", last.below), above=placed.get("^", last.above))]


def _has_operator(atoms: list[Atom]) -> bool:
    return any(atom.is_sign("+", "-", "/") for atom in _paired(_with_gaps(atoms)))


def _braced(inside: Element) -> list[Atom]:
    """What a brace or a box holds together."""
    row = _row([inside])
    return [Atom("brackets", "()", (row,))] if _has_operator(list(row)[1:]) else list(row)


def _with_gaps(atoms: Iterable[Atom]) -> Iterator[Atom]:
    gap = 0.0
    for atom in atoms:
        gap += atom.gap
        if atom.kind != "space":
            yield replace(atom, gap=max(gap, 0))
            gap = 0.0


def _paired(atoms: Iterable[Atom]) -> Atoms:
    """The row with each pair of brackets as one atom, which takes the scripts of the closing one."""
    opened: list[tuple[Atom, list[Atom]]] = [(Atom("sign"), [])]
    for atom in _with_double_bars(list(atoms)):
        opener, inside = opened[-1]
        if atom.kind == "sign" and _CLOSERS.get(opener.text) == atom.text and _closes(atom, opener, inside):
            opened.pop()
            pair = Atom("brackets", opener.text + atom.text, (tuple(inside),), atom.below, atom.above)
            opened[-1][1].append(replace(pair, gap=opener.gap))
        elif atom.kind == "sign" and atom.text in _CLOSERS and not atom.has_scripts:
            opened.append((atom, []))
        elif atom.is_sign(*_CLOSERS, *_CLOSERS.values()) and (len(opened) > 1 or atom.text not in "|‖"):
            raise Unreadable(f"the bracket {atom.text} has no partner")
        else:
            inside.append(atom)
    if len(opened) > 1:
        raise Unreadable(f"the bracket {opened[-1][0].text} has no partner")
    return tuple(opened[0][1])


def _closes(atom: Atom, opener: Atom, inside: list[Atom]) -> bool:
    """A bar closes where \\right says so, or else after an operand."""
    if atom.text not in "|‖":
        return True
    if atom.style or opener.style:
        return atom.style == "closes"
    return bool(inside) and (inside[-1].kind != "sign" or inside[-1].text == "!")


def _with_double_bars(atoms: list[Atom]) -> Iterator[Atom]:
    """Authors type a norm as ||x||. That is so where every plain bar has another beside it."""
    runs = [
        (is_bar, list(run))
        for is_bar, run in itertools.groupby(atoms, lambda p: p.is_sign("|") and not p.style)
    ]
    are_doubled = all(len(run) % 2 == 0 for is_bar, run in runs if is_bar)
    for is_bar, run in runs:
        yield from (replace(bar, text="‖") for bar in run[1::2]) if is_bar and are_doubled else run
