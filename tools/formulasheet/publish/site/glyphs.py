"""Changes to STIX Two Math's glyphs, without which some browser draws them wrongly."""

import copy
from typing import Any

from formulasheet.markup.signs import BRACES

#: What stands over or under letters, with the combining sign whose glyph and wider forms it takes.
MARKS = {
    **{sign: sign for sign in "˙¨¯˘´`˚‾"},
    **dict.fromkeys("ˆ\u0302", "\u0302"),
    **dict.fromkeys("˜\u0330", "\u0303"),
    **{"ˇ": "\u030c", "→": "\u20d7", "←": "\u20d6", "↔": "\u20e1"},
    **{sign: sign for sign in sorted(BRACES)},
}
_BAR_HEIGHTS = (1.25, 1.5, 1.75, 2.0)
_SIDE_BEARING = 30


def keep_only_marks(font: Any) -> None:
    """Make a font of `MARKS` that stand on the baseline.

    WebKit puts an accent's baseline on top of the letter, and other browsers its ink. Here those are the same.
    """
    names = font.getBestCmap()
    marks = {ord(sign): names[ord(source)] for sign, source in MARKS.items()}
    for table in font["cmap"].tables:
        table.cmap = dict(marks)
    wider = _constructions(font, "Horiz")
    drops: dict[str, int] = {}
    for name in (marks[ord(sign)] for sign in MARKS if sign not in BRACES):  # Braces share their parts.
        sizes = [size.VariantGlyph for size in wider[name].MathGlyphVariantRecord] if name in wider else []
        drops |= {size: font["glyf"][size].yMin for size in (name, *sizes)}
        parts = [part.glyph for part in _parts(wider[name])] if name in wider else []
        drops |= {part: min(font["glyf"][each].yMin for each in parts) for part in parts}
    outlines = {name: _outline(font, name) for name in drops}
    for name, glyph in outlines.items():
        advance, left = font["hmtx"][name]
        if not advance:  # A combining sign hangs to the left.
            advance, left = glyph.xMax - glyph.xMin + 2 * _SIDE_BEARING, _SIDE_BEARING
        glyph.coordinates.translate((left - glyph.xMin, -drops[name]))
        _store(font, name, glyph, advance)
    font["MATH"].table.MathGlyphInfo.MathTopAccentAttachment = None


def join_arrows(font: Any) -> None:
    """Let the head of → overlap its shaft. The font forbids that, so Chromium would not stretch the arrow."""
    least = font["MATH"].table.MathVariants.MinConnectorOverlap
    for construction in _constructions(font, "Horiz").values():
        for part in _parts(construction)[1:]:
            if part.StartConnectorLength < least:
                part.StartConnectorLength = part.EndConnectorLength


def add_taller_bars(font: Any) -> None:
    """WebKit overlaps no parts, so it has no | or ‖ between one and two bars high."""
    taller, names = _constructions(font, "Vert"), font.getBestCmap()
    for name in (names[ord(sign)] for sign in "|‖"):
        sizes = taller[name].MathGlyphVariantRecord
        for factor in _BAR_HEIGHTS:
            size, glyph = copy.copy(sizes[0]), _outline(font, name)
            size.VariantGlyph = f"{name}.times{factor}"
            size.AdvanceMeasurement = round(size.AdvanceMeasurement * factor)
            glyph.coordinates.scale((1, factor))
            _store(font, size.VariantGlyph, glyph, font["hmtx"][name][0])
            sizes.append(size)
    font.setGlyphOrder(font["glyf"].glyphOrder)


def _constructions(font: Any, direction: str) -> dict[str, Any]:
    """How each glyph grows in a direction, 'Horiz' or 'Vert'."""
    variants = font["MATH"].table.MathVariants
    names = getattr(variants, f"{direction}GlyphCoverage").glyphs
    return dict(zip(names, getattr(variants, f"{direction}GlyphConstruction"), strict=True))


def _parts(construction: Any) -> list[Any]:
    return list(construction.GlyphAssembly.PartRecords) if construction.GlyphAssembly else []


def _outline(font: Any, name: str) -> Any:
    """A copy of a glyph that refers to no other."""
    from fontTools.pens.recordingPen import DecomposingRecordingPen
    from fontTools.pens.ttGlyphPen import TTGlyphPen

    glyphs = font.getGlyphSet()
    strokes, pen = DecomposingRecordingPen(glyphs), TTGlyphPen(None)
    glyphs[name].draw(strokes)
    strokes.replay(pen)
    glyph = pen.glyph()
    glyph.recalcBounds(font["glyf"])
    return glyph


def _store(font: Any, name: str, glyph: Any, advance: int) -> None:
    glyph.coordinates.toInt()
    glyph.recalcBounds(font["glyf"])
    font["glyf"][name] = glyph
    font["hmtx"][name] = (advance, glyph.xMin)
