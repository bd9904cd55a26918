"""The site's MathML as plain data, from which sheet.typ builds Typst's math elements.

No Typst source is generated, so nothing that an author writes can run as Typst code.
"""

import unicodedata
from typing import Any, TypeAlias
from xml.etree.ElementTree import Element

from formulasheet.markup.elements import looks_of
from formulasheet.markup.latex import read_latex
from formulasheet.markup.signs import BRACES, COMBINING, INVISIBLE

#: A kind, followed by its parts.
Piece: TypeAlias = list[Any]

_STYLES = {
    ("true", "0"): "display",
    ("false", "0"): "inline",
    ("false", "1"): "script",
    ("false", "2"): "sscript",
}

_OPENERS = [["glyphs", glyph] for glyph in "([{|‖⟨⌊⌈"]
_CLOSERS = [["glyphs", glyph] for glyph in ")]}|‖⟩⌋⌉"]
_DEEPEST = 20  # Typst allows 80 nested calls, and the template makes up to three for each level.


def mathematics(latex: str) -> Piece:
    """LaTeX as a piece for the template. What cannot be typeset is shown as it was typed."""
    element = read_latex(latex)
    return (
        _node(element)
        if isinstance(element, Element) and _depth(element) < _DEEPEST
        else ["text", latex.strip()]
    )


def _depth(element: Element) -> int:
    return 1 + len(looks_of(element)[:1]) + max(map(_depth, element), default=0)


def _node(element: Element) -> Piece:
    if element.tag == "mtable":
        return _table(element)
    piece = _bare(element)
    for look in looks_of(element) if element.tag != "mtd" else ():
        piece = ["look", look, piece]
    if element.get("mathcolor", "").startswith("#"):
        return ["colour", element.get("mathcolor"), piece]
    if style := _STYLES.get((element.get("displaystyle", ""), element.get("scriptlevel", ""))):
        return ["look", style, piece]
    return piece


def _table(table: Element) -> Piece:
    """Its layout, and its rows. A rule is given by the number of rows or columns before it."""
    rules: dict[str, set[int]] = {"hline": set(), "vline": set()}
    for above, row in enumerate(table):
        for before, cell in enumerate(row):
            for edge in (look.partition("-")[2] for look in looks_of(cell)):
                kind, place = ("hline", above) if edge in ("above", "below") else ("vline", before)
                rules[kind].add(place + (edge in ("below", "right")))
    layout = {
        "sides": [cell.get("columnalign", "center") for cell in max(table, key=len)],
        "is_aligned": "aligned" in looks_of(table),
        "is_display": table.get("displaystyle") == "true",
        "is_small": "small-grid" in looks_of(table),
        "rules": {kind: sorted(places) for kind, places in rules.items()},
    }
    return ["table", layout, *([_node(cell) for cell in row] for row in table)]


def _bare(element: Element) -> Piece:
    tag = element.tag
    if tag in ("mi", "mn", "mo", "mtext"):
        return _token(element)
    if tag == "mpadded":  # It holds a phantom.
        return ["row"] if element.get("width") == "0" else ["look", "hidden", _node(element[0])]
    parts = [_node(child) for child in element]
    limits = "movable limits" if len(element) and element[0].get("movablelimits") == "true" else "limits"
    match tag, parts:
        case "mspace", _:
            return ["space", _ems(element.get("width", ""))]
        case "mfrac", [above, below] if element.get("linethickness") == "0":
            return ["table", None, [above], [below]]
        case "mfrac", [above, below]:
            return ["fraction", above, below]
        case "msqrt", _:
            return ["root", ["row", *parts], None]
        case "mroot", [base, index]:
            return ["root", base, index]
        case "munder", [base, _] if element.get("accentunder"):
            return _under(base, element[1].text or "")
        case "mover", [base, _] if element.get("accent"):
            return _over(base, element[1].text or "")
        case "mover" | "munderover", [base, *labels] if element[0].get("stretchy") == "true":
            return ["limits", ["look", "stretched", base], *[None, *labels][-2:]]
        case "msub" | "munder", [*base, below]:
            return ["scripts" if tag == "msub" else limits, _row(base), below, None]
        case "msup", [*base, above]:
            return ["scripts", _row(base), None, above]
        case "msubsup" | "munderover", [*base, below, above]:
            return ["scripts" if tag == "msubsup" else limits, _row(base), below, above]
        case "mover", [base, above]:
            return [limits, base, None, above]
    if tag == "mrow" and len(element) == 1 and element[0].tag == "mo":  # As in 1{,}000.
        return ["look", "unspaced", parts[0]]
    if any(child.tag == "mo" and child.get("stretchy") == "true" for child in element):
        return ["fenced", ["row", *map(_in_fence, element, parts)]]
    return _row(parts)


def _in_fence(element: Element, piece: Piece) -> Piece:
    is_middle = element.tag == "mo" and element.get("stretchy") == "true" and "lspace" in element.attrib
    return ["look", "middle", piece] if is_middle and "form" not in element.attrib else piece


def _row(parts: list[Piece]) -> Piece:
    """Brackets around a whole row are `fenced`, and grow with what they hold."""
    if len(parts) > 1 and parts[0] in _OPENERS and parts[-1] in _CLOSERS and parts[-1] not in parts[1:-1]:
        return ["fenced", ["row", *parts]]
    return parts[0] if len(parts) == 1 else ["row", *parts]


def _token(token: Element) -> Piece:
    """A letter, a number or an operator. Typst slants and spaces "glyphs" as mathematics, and leaves "text" alone."""
    text = (token.text or "").translate(INVISIBLE)
    if token.tag == "mo" and len(text) > 1 and token.get("lspace", "0") != "0":  # Such as mod.
        return ["row", ["space", 0.222], ["text", text], ["space", 0.222]]
    if token.tag in ("mtext", "mn") or len(text) > 1:
        return ["text", text]
    return ["upright", ["glyphs", text]] if "mathvariant" in token.attrib else ["glyphs", text]


def _over(base: Piece, glyph: str) -> Piece:
    if glyph == "‾":
        return ["overline", base]
    return ["look", glyph, base] if glyph in BRACES else ["accent", base, COMBINING.get(glyph, glyph)]


def _under(base: Piece, glyph: str) -> Piece:
    if glyph in BRACES:
        return ["look", glyph, base]
    if unicodedata.combining(glyph):
        return ["accent", base, glyph]
    return ["limits", base, ["look", "stretched", ["glyphs", glyph]], None]


def _ems(width: str) -> float:
    try:
        ems = float(width.removesuffix("em"))
    except ValueError:
        return 0.0
    return min(ems, 4)
