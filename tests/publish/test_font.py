import io

from fontTools.ttLib import TTFont

from formulasheet.publish.site import font


def test_the_font_is_small_and_can_set_the_math_of_the_pages(tmp_path):
    files = font.font_files(["<p>A</p><math><mo>∮</mo></math>"], tmp_path / "font")
    subset = TTFont(io.BytesIO(files["assets/math.woff"]))
    assert len(files["assets/math.woff"]) < 150_000
    assert ord("∮") in subset.getBestCmap()
    assert ord("∰") not in subset.getBestCmap()
    assert "parenleft" in subset["MATH"].table.MathVariants.VertGlyphCoverage.glyphs
    assert b"PERMISSION & CONDITIONS" in files["assets/math-licence.txt"]


def test_the_cached_font_is_used_only_while_it_is_whole_and_current(tmp_path, monkeypatch):
    made = []
    monkeypatch.setattr(font, "_math_font", lambda *_: made.append(1) or b"font %d" % len(made))
    cache = tmp_path / "font"

    def font_for(sign):
        return font.font_files([f"<math>{sign}</math>"], cache)["assets/math.woff"]

    assert [font_for("x"), font_for("y"), font_for("∮")] == [b"font 1", b"font 1", b"font 2"]
    cache.write_bytes(cache.read_bytes()[:-1])
    assert font_for("∮") == b"font 3"
