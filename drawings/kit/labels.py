"""Labels, set as SVG text.

A picture can use only the reader's fonts. So each run of letters is given its place and its width, which are those of
Times, and accents are drawn as lines: a label then fills the same box in any font.
"""

import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element
from xml.sax.saxutils import escape

import matplotlib
from fontTools.ttLib import TTFont

from drawings.kit.geometry import short
from formulasheet.markup.latex import read_latex

FONTS = "'Times New Roman',Times,'Liberation Serif','Libertinus Serif',serif"
_SYMBOL_SIZE, _WORD_SIZE, _SCRIPT = 19, 15, 0.72
_FUNCTIONS = ("sin", "cos", "tan", "ln", "pi")
#: The strokes of each accent, in ems from the middle of its foot. A stroke of no length is a dot.
_ACCENTS: dict[str, list[list[complex]]] = {
    "˙": [[0, 0]],
    "¨": [[-0.1, -0.1], [0.1, 0.1]],
    "˙˙˙": [[-0.18, -0.18], [0, 0], [0.18, 0.18]],
    "¯": [[-0.18, 0.18]],
    "ˆ": [[-0.14, 0.13j, 0.14]],
    "˜": [[-0.18, -0.08 + 0.07j, 0.08, 0.18 + 0.07j]],
    "→": [[-0.2 + 0.05j, 0.22 + 0.05j], [0.12 + 0.13j, 0.22 + 0.05j, 0.12 - 0.03j]],
}


@dataclass(frozen=True)
class Words:
    """A label of a few plain words, set upright."""

    text: str


@dataclass(frozen=True)
class Mark:
    """The LaTeX of a label that is no symbol of the record: the name of an axis or a point, or a sign."""

    latex: str


#: A string is a symbol's name, or arithmetic on such names: 'theta_dot', 'm * g', 'L / 2'. '' is no label.
Label = str | Words | Mark


@dataclass
class Lettering:
    """A label that has been set. Its baseline starts at 0."""

    width: float = 0
    top: float = 0
    bottom: float = 0
    #: The start, width, size, text and attributes of each run; and the points and thickness of each accent's stroke.
    runs: list[tuple[complex, float, float, str, str]] = field(default_factory=list)
    strokes: list[tuple[list[complex], float]] = field(default_factory=list)

    def svg(self, origin: complex, colour: str) -> str:
        parts = [
            f'<text x="{short((origin + at).real)}" y="{short(-(origin + at).imag)}" font-size="{short(size)}" '
            f'textLength="{short(width)}" lengthAdjust="spacingAndGlyphs"{style}>{escape(text)}</text>'
            for at, width, size, text, style in self.runs
        ]
        for points, thickness in self.strokes:
            path = " ".join(f"{short((origin + at).real)},{short(-(origin + at).imag)}" for at in points)
            parts.append(
                f'<path d="M{path}" fill="none" stroke="{colour}" stroke-width="{short(thickness)}"/>'
            )
        return f'<g fill="{colour}">{"".join(parts)}</g>'

    def write(self, text: str, size: float, rise: float, italic: bool = False, bold: bool = False) -> None:
        font = _font(italic, bold)
        scale, width = size / font["head"].unitsPerEm, 0.0
        for character in text:
            if (name := font.getBestCmap().get(ord(character))) is None:
                raise ValueError(f"a label cannot show '{character}'")
            width += font["hmtx"][name][0] * scale
            self.top = max(self.top, rise + getattr(font["glyf"][name], "yMax", 0) * scale)
            self.bottom = min(self.bottom, rise + getattr(font["glyf"][name], "yMin", 0) * scale)
        style = ' font-style="italic"' * italic + ' font-weight="bold"' * bold
        self.runs.append((complex(self.width, rise), width, size, text, style))
        self.width += width + size * (0.14 if italic and text == "f" else 0.04)

    def set(self, element: Element, size: float, rise: float) -> None:
        """Add a piece of MathML."""
        text = element.text or ""
        match element.tag:
            case "mi" | "mn" | "mtext":
                look = unicodedata.name(text[0], "")
                slants = element.tag == "mi" and len(text) == 1 and not element.get("mathvariant")
                italic = "ITALIC" in look if "MATHEMATICAL" in look else slants and text.isalpha()
                plain = "".join(unicodedata.normalize("NFKC", c) if ord(c) > 0xFFFF else c for c in text)
                self.write(plain, size, rise, italic, "BOLD" in look)
            case "mo":
                is_spaced = text in "=+−×<>≈≤≥" and size == _SYMBOL_SIZE and element.get("form") != "prefix"
                gap = 0.16 * size if is_spaced and self.width else 0
                self.width += gap
                self.write(text, size, rise)
                self.width += gap
            case "mspace":
                self.width += size * float(element.get("width", "0").removesuffix("em"))
            case "mrow":
                for child in element:
                    self.set(child, size, rise)
            case "msub" | "msup" | "msubsup":
                self._scripts(element, size, rise)
            case "mover" if element[1].text in _ACCENTS:
                self._accent(element, size, rise)
            case _:
                raise ValueError(f"a label is one line of signs, with no <{element.tag}>")

    def _scripts(self, element: Element, size: float, rise: float) -> None:
        self.set(element[0], size, rise)
        start = end = self.width
        shifts = {"msub": [-0.22], "msup": [0.4], "msubsup": [-0.26, 0.42]}[element.tag]
        for script, shift in zip(element[1:], shifts, strict=True):
            self.width = start
            if script.get("class") == "fs-prime":  # A prime is raised already.
                self.write(script.text or "", size, rise)
            else:
                self.set(script, size * _SCRIPT, rise + shift * size)
            end = max(end, self.width)
        self.width = end

    def _accent(self, element: Element, size: float, rise: float) -> None:
        start, top, self.top = self.width, self.top, 0
        self.set(element[0], size, rise)
        foot = complex((start + self.width) / 2 + 0.07 * size, self.top + 0.22 * size)
        for stroke in _ACCENTS[element[1].text or ""]:
            thickness = size * (0.12 if stroke[0] == stroke[-1] else 0.05)
            self.strokes.append(([foot + size * point for point in stroke], thickness))
        self.top = max(top, foot.imag + 0.12 * size)


def lettering(label: Label, symbols: Mapping[str, str]) -> Lettering:
    """`symbols` holds the LaTeX of each of the record's symbols."""
    made = Lettering()
    if isinstance(label, Words):
        made.write(label.text, _WORD_SIZE, 0)
        made.top, made.bottom = 0.68 * _WORD_SIZE, -0.2 * _WORD_SIZE  # Words side by side share a baseline.
        return made
    latex = label.latex if isinstance(label, Mark) else _latex(label, symbols)
    if not isinstance(element := read_latex(latex), Element):
        raise ValueError(f"the label '{latex}' is faulty LaTeX")
    made.set(element, _SYMBOL_SIZE, 0)
    return made


def _latex(arithmetic: str, symbols: Mapping[str, str]) -> str:
    def sign(found: re.Match[str]) -> str:
        if found[0] in symbols:
            return f"{{{symbols[found[0]]}}}"
        if found[0] in _FUNCTIONS:
            return f"\\{found[0]} "
        raise ValueError(f"'{found[0]}' is none of {', '.join(symbols)}. Use Words or Mark for other labels")

    return re.sub(r"[^\W\d]\w*", sign, arithmetic.replace("*", " "))


@cache
def _font(italic: bool, bold: bool) -> Any:
    """STIX has the widths of Times, and comes with Matplotlib."""
    style = (("", "Bol"), ("Italic", "BolIta"))[italic][bold]
    return TTFont(Path(matplotlib.get_data_path()) / f"fonts/ttf/STIXGeneral{style}.ttf")
