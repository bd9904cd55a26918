"""The math and a calculator in Chromium, Firefox and WebKit.

Browsers give different boxes for the same picture, so the math is measured by its ink in a screenshot.
"""

import io
import math
from typing import NamedTuple

import numpy as np
import pytest
from PIL import Image

from formulasheet.publish.mathml import mathml
from formulasheet.publish.site.font import font_files
from formulasheet.publish.site.page_assets import asset_files

EM = 40
COLOURS = ((255, 0, 0), (0, 255, 0), (0, 0, 255))


class Ink(NamedTuple):
    """In ems, with y downward."""

    left: float
    top: float
    right: float
    bottom: float

    @property
    def width(self):
        return self.right - self.left

    @property
    def height(self):
        return self.bottom - self.top

    @property
    def middle(self):
        return (self.left + self.right) / 2


@pytest.fixture(scope="module")
def font_cache(tmp_path_factory):
    return tmp_path_factory.mktemp("cache") / "font"


@pytest.fixture
def inks(visit_in_each_browser, tmp_path, font_cache):
    """For each piece of LaTeX, the ink of up to three parts, which are given by their selectors."""

    def measure(pieces, *parts):
        body = "".join(f"<div>{mathml(latex, block=True)}</div>" for latex in pieces)
        (tmp_path / "assets").mkdir(exist_ok=True)
        every_page = [mathml(r"\xrightarrow{} \xleftarrow{} \xmapsto{} \sum \int")]  # One font for all tests.
        for name, content in (asset_files() | font_files([*every_page, body], font_cache)).items():
            (tmp_path / name).write_bytes(content)
        style = (
            f"div {{ float: left; margin: 8px; padding: 20px }} math {{ font-size: {EM}px; color: white }}"
        )
        style += "".join(
            f"{part} {{ color: rgb{colour} }}" for part, colour in zip(parts, COLOURS, strict=False)
        )
        head = f"<meta charset='utf-8'><link rel='stylesheet' href='assets/sheet.css'><style>{style}</style>"
        (tmp_path / "math.html").write_text(f"<!doctype html>{head}{body}", encoding="utf-8")
        page = visit_in_each_browser(tmp_path / "math.html")
        cells = page.evaluate("""async () => {
            await new Promise((drawn) => requestAnimationFrame(() => requestAnimationFrame(drawn)));
            const boxes = [...document.querySelectorAll("div")].map((cell) => cell.getBoundingClientRect());
            return boxes.map((box) => [box.left, box.top, box.right, box.bottom]);
        }""")
        picture = Image.open(io.BytesIO(page.screenshot())).convert("RGB")
        return {
            latex: [ink_of(picture.crop(cell), colour) for colour in COLOURS[: len(parts)]]
            for latex, cell in zip(pieces, cells, strict=True)
        }

    return measure


def ink_of(picture, colour):
    rows, columns = np.nonzero(np.abs(np.asarray(picture, int) - colour).max(axis=2) < 150)
    return Ink(columns.min() / EM, rows.min() / EM, (columns.max() + 1) / EM, (rows.max() + 1) / EM)


def test_an_accent_is_close_above_its_letter_and_centred_on_it(inks):
    accents = ("dot", "ddot", "dddot", "hat", "bar", "tilde", "vec", "check")
    pieces = [rf"\{accent}{{{letter}}}" for accent in accents for letter in ("x", r"\theta", r"\bm{q}", "M")]
    for latex, (letter, accent) in inks(pieces, "mover > :first-child", "mover > mo").items():
        assert 0.02 < letter.top - accent.bottom < 0.25, latex
        assert -0.05 < accent.middle - letter.middle < 0.2, latex  # The letters lean to the right.


def test_a_wide_mark_is_close_above_its_letters_and_spans_them(inks):
    marks = ("overline", "widehat", "widetilde", "overrightarrow", "overleftrightarrow", "overbrace")
    pieces = [rf"\{mark}{{abcd}}" for mark in marks]
    for latex, (letters, mark) in inks(pieces, "mover > mrow", "mover > mo").items():
        assert 0.02 < letters.top - mark.bottom < (0.8 if "brace" in latex else 0.3), latex
        assert 0.85 < mark.width / letters.width < 1.35, latex


def test_an_arrow_is_as_long_as_its_label(inks):
    label = r"\text{a label that is a good deal longer than an arrow}"
    pieces = [rf"A \{arrow}{{{label}}} B" for arrow in ("xrightarrow", "xleftarrow", "xmapsto")]
    for latex, (arrow, words) in inks(pieces, "mover > mo", "mtext").items():
        assert arrow.left < words.left and words.right < arrow.right and words.bottom < arrow.top, latex


def test_a_fraction_is_stacked_and_a_sum_stands_between_its_limits(inks):
    parts = ("mfrac > mi, munderover > mi", "mfrac, munderover > mo", "mn")
    for latex, (above, between, below) in inks([r"\frac{n}{100}", r"\sum_{1}^{n}"], *parts).items():
        assert above.bottom < between.top and between.bottom < below.top, latex
        assert above.middle == pytest.approx(below.middle, abs=0.1), latex


def test_brackets_and_roots_grow_with_what_they_hold(inks):
    pieces = [rf"\left{pair[0]} \frac{{A}}{{b}} \right{pair[1]}" for pair in ("()", "[]", "||", "‖‖")]
    pieces += [r"\sqrt{\frac{A}{b}}", r"\begin{bmatrix} a \\ b \\ c \end{bmatrix}"]
    pieces += [r"\begin{cases} a \\ b \\ c \end{cases}"]
    for latex, (around, inside) in inks(pieces, "mo, msqrt", "mfrac, mtable").items():
        assert around.top < inside.top + 0.15 and around.bottom > inside.bottom - 0.15, latex
        assert around.height < inside.height + 1.5, latex


@pytest.mark.parametrize(
    ("environment", "edge"), [("cases", "left"), ("bmatrix", "middle"), ("aligned", "right")]
)
def test_a_column_is_aligned(inks, environment, edge):
    latex = rf"\begin{{{environment}}} 0 & a \\ 000 + 0 & b \end{{{environment}}}"
    parts = ("mtr:first-child mn", "mtr:last-child mn", "mtd mo")
    short, long, plus = inks([latex], *parts)[latex]
    assert getattr(short, edge) == pytest.approx(getattr(long, edge), abs=0.06)
    assert short.bottom < long.top
    assert long.right - plus.right == pytest.approx(short.width + 0.3, abs=0.12)  # The + keeps its space.


def test_a_calculator_answers_what_is_typed(frozen_site, visit_in_each_browser):
    page = visit_in_each_browser(frozen_site / "formulas" / "F6.07.html")
    for name, value in {"I": "0.02", "k": "0.5"}.items():
        field = f".calculator [data-symbol={name}] [data-part=value]"
        page.evaluate(
            "(field) => { const box = document.querySelector(field); box.focus(); box.select(); }", field
        )
        page.keyboard.type(value)
    page.keyboard.press("Tab")
    page.keyboard.type("0.005")
    answer = page.evaluate("() => document.querySelector('.calculator [data-part=answer]').textContent")
    period = 2 * math.pi * math.sqrt(0.02 / 0.5)
    assert f"{period:.4f} ± {period / 2 * 0.005 / 0.5:.4f}" in " ".join(answer.split())


def test_the_fonts_load_from_files(frozen_site, visit_in_each_browser):
    page = visit_in_each_browser(frozen_site / "index.html")
    assert page.evaluate("() => [...document.fonts].map((font) => font.status)") == ["loaded", "loaded"]
