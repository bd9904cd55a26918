"""LaTeX as one line of plain text, which search can find and quote: `\\frac{A^2}{16}` is "A²/16"."""

import re
import unicodedata
from functools import lru_cache
from xml.etree.ElementTree import Element

from formulasheet.markup.elements import core, looks_of
from formulasheet.markup.latex import read_latex
from formulasheet.markup.signs import COMBINING, INVISIBLE
from formulasheet.quantities.signs import RAISED

_AS_A_POWER = str.maketrans("0123456789−+", RAISED)
_STROKES = {"not": "\u0338", **dict.fromkeys(("cancel", "bcancel", "xcancel", "sout"), "\u0336")}
_OPENERS, _CLOSERS = "([{⟨⌊⌈", ")]}⟩⌋⌉"
_BETWEEN_TERMS = "+−±∓=≈≠<>≤≥≡∝→⇒⇔∈≪≫,;"
_BEFORE_A_TERM, _AFTER_A_TERM = set(_BETWEEN_TERMS + _OPENERS), set(_BETWEEN_TERMS + _CLOSERS)
_ONE_PIECE = re.compile(r"[\d.]+|[Δ∂]?\w[\u0300-\u036f\u20d0-\u20ff′]*(_\w+)?|\([^()]*\)")


@lru_cache(maxsize=8192)
def math_text(latex: str) -> str:
    """What cannot be typeset stays as it was typed."""
    element = read_latex(latex)
    return " ".join((_text(element) if isinstance(element, Element) else latex).split())


def _text(element: Element) -> str:
    stroke = "".join(_STROKES.get(look, "") for look in looks_of(element))
    return "".join(character + stroke for character in _unstruck(element))


def _unstruck(element: Element) -> str:
    match element.tag, list(element):
        case "mi" | "mn" | "mo" | "mtext", _:
            return "".join(map(_without_style, (element.text or "").translate(INVISIBLE)))
        case "mspace" | "mpadded" | "mphantom", _:
            return " "
        case "mfrac", [above, below] if element.get("linethickness") == "0":
            return f"{_text(above)}; {_text(below)}"
        case "mfrac", [above, below]:
            return f"{_as_one(above)}/{_as_one(below)}"
        case "msqrt", parts:
            return f"√({_row(parts)})"
        case "mroot", [base, index]:
            return f"({_text(base)})^(1/{_as_one(index)})"
        case "mover", [base, mark] if mark.text in COMBINING:
            return _as_one(base) + COMBINING[mark.text]
        case "mover" | "munder", [base, _] if element.get("accent") or element.get("accentunder"):
            return f"({_text(base)})"
        case "msub" | "munder", [base, below]:
            return _base(base) + _lowered(below)
        case "msup" | "mover", [base, above]:
            return _base(base) + _raised(above)
        case "msubsup" | "munderover", [base, below, above]:
            return _base(base) + _lowered(below) + _raised(above)
        case "mtable", rows:
            return "; ".join(
                ("" if "aligned" in looks_of(element) else ", ").join(map(_text, r)) for r in rows
            )
        case "math" | "mrow" | "mstyle" | "mtd", parts:
            return _row(parts)
    raise ValueError(f"No plain text is known for <{element.tag}>")


def _without_style(character: str) -> str:
    """A bold or a script letter is that letter."""
    is_styled = unicodedata.decomposition(character).startswith("<font>")
    return unicodedata.normalize("NFKC", character) if is_styled else character


def _row(parts: list[Element]) -> str:
    """A fraction among factors is in brackets, so that ½mv² cannot be read as 1/(2mv²)."""
    shown = [(part, text) for part in parts if (text := _text(part).strip())]
    texts = ["=", "=", *(text for _, text in shown), "="]  # At its ends, a row is as between relations.
    line = ""
    for place, (part, text) in enumerate(shown, 2):
        earlier, before, after = texts[place - 2], texts[place - 1], texts[place + 1]
        if not _is_tight(earlier, before, text):
            line += " "
        is_a_term = before in _BEFORE_A_TERM and after in _AFTER_A_TERM
        line += f"({text})" if core(part).tag == "mfrac" and not is_a_term else text
    return line.strip()


def _is_tight(earlier: str, before: str, text: str) -> bool:
    """Whether `text` follows `before` with no space, as in −x, f(x) and Δt."""
    is_signed = before in ("+", "−") and earlier in _BEFORE_A_TERM
    is_argument = text[0] == "(" and before[-1].isalpha() and "^" not in before
    return is_signed or is_argument or before in {*_OPENERS, *"/Δ∂"} or text in {*_CLOSERS, *",;./!′"}


def _base(element: Element) -> str:
    text = _text(element)
    is_whole = core(element).tag not in ("mrow", "mfrac") or not text or _is_bracketed(text)
    return text if is_whole else f"({text})"


def _is_bracketed(text: str) -> bool:
    depth = 0
    for character in text[:-1]:
        depth += (character in _OPENERS) - (character in _CLOSERS)
        if depth == 0:
            return False
    return text[-1] in _CLOSERS


def _as_one(element: Element) -> str:
    text = _text(element)
    return text if _ONE_PIECE.fullmatch(text.rstrip(RAISED)) else f"({text})"


def _lowered(element: Element) -> str:
    text = _text(element).replace(" ", "")
    return f"_{text}" if text.isalnum() else f"_({text})"


def _raised(element: Element) -> str:
    text = _text(element).replace(" ", "")
    if re.fullmatch(r"[−+]?\d+", text):
        return text.translate(_AS_A_POWER)
    if not text.strip("′″‴°∘"):
        return text.replace("∘", "°")
    return f"^{text}" if len(text) == 1 else f"^({_text(element)})"
