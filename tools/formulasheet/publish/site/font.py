"""The math font, cut down to what the site uses. Without one, brackets and roots are misdrawn."""

import io
from collections.abc import Iterable
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from formulasheet.publish.site import glyphs
from formulasheet.running.fingerprints import content_digest, digest
from formulasheet.running.sealed import remembered

#: The OpenType features that mathematics needs. ss01 is the roundhand of \mathscr.
_FEATURES = ("ssty", "dtls", "flac", "kern", "mark", "ss01")
_ALWAYS = {
    *range(0x20, 0x7F),  # ASCII
    *range(0x391, 0x3F7),  # Greek
    *range(0x1D434, 0x1D468),  # the italics that browsers put for single letters
    *range(0x1D6E2, 0x1D71C),
    *map(ord, "ℎ𝚤𝚥√−±×·⋅≈≤≥∂‖˙¨ˆ˜¯°′∞\u00a0"),
}


def font_files(texts: Iterable[str], cache: Path) -> dict[str, bytes]:
    """The font, cut down to the characters in these texts, its accents and its licence, by their paths in the site."""
    used = {ord(character) for text in texts for character in set(text)}
    characters = sorted(_ALWAYS | used)
    whole = _package_file("ziamath", "fonts/STIXTwoMath-Regular.ttf")
    recipe = [content_digest(file) for file in (whole, __file__, glyphs.__file__)]
    font = remembered(cache, digest(recipe, characters), lambda: _math_font(whole, characters))
    marks = remembered(cache.with_name(f"{cache.name}-marks"), digest(recipe), lambda: _marks_font(whole))
    return {"assets/math.woff": font, "assets/math-marks.woff": marks, "assets/math-licence.txt": _licence()}


def _math_font(whole: Path, characters: list[int]) -> bytes:
    font = _subset(whole, characters, layout_features=list(_FEATURES))
    glyphs.join_arrows(font)
    glyphs.add_taller_bars(font)
    return _woff(font)


def _marks_font(whole: Path) -> bytes:
    font = _subset(whole, map(ord, glyphs.MARKS.values()), drop_tables=["GDEF", "GPOS", "GSUB", "DSIG"])
    glyphs.keep_only_marks(font)
    return _woff(font)


def _subset(whole: Path, characters: Iterable[int], **options: list[str]) -> Any:
    from fontTools import subset
    from fontTools.ttLib import TTFont

    font = TTFont(io.BytesIO(whole.read_bytes()), recalcTimestamp=False, recalcBBoxes=False)
    cutter = subset.Subsetter(subset.Options(hinting=False, name_IDs=["*"], **options))
    cutter.populate(unicodes=characters)
    cutter.subset(font)
    return font


def _woff(font: Any) -> bytes:
    font.flavor = "woff"
    stream = io.BytesIO()
    font.save(stream)
    return stream.getvalue()


def _licence() -> bytes:
    """The font's licence. ziamath ships the font without it, and matplotlib has its text for an earlier STIX."""
    notice = (
        "math.woff and math-marks.woff are subsets of STIX Two Math, with some glyphs moved or scaled.\n"
        "Copyright 2001-2020 The STIX Fonts Project Authors (https://github.com/stipub/stixfonts)\n"
        "It is licensed under the SIL Open Font License, Version 1.1: https://scripts.sil.org/OFL\n\n"
    )
    file = _package_file("matplotlib", "mpl-data/fonts/ttf/LICENSE_STIX")
    _, heading, terms = (file.read_bytes() if file.is_file() else b"").partition(b"SIL OPEN FONT LICENSE")
    return notice.encode() + heading + terms


def _package_file(package: str, path: str) -> Path:
    """A file of an installed package, found without importing that, which is slow."""
    spec = find_spec(package)
    if spec is None or spec.origin is None:
        raise ModuleNotFoundError(f"No module named '{package}'", name=package)
    return Path(spec.origin).parent / path
