"""A record's figure: on its page, in a lesson, in the PDF and in sheet.json."""

import io
import json

import numpy as np
import pytest
from matplotlib.image import imread, imsave

from formulasheet.publish.pdf.document import sheet_pdf
from formulasheet.publish.site.content import site_files
from formulasheet.publish.site.publishing import publish

CAPTION = 'A <b>wheel</b> & its "radius"'
SVG = """<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 40 20" onload="alert(1)">
<script>alert(2)</script><rect width="20" height="20"/>{}</svg>"""


def record(id_, file, caption=CAPTION):
    return f"""id = "{id_}"
title = "A wheel"
equations = ["d = 2 * r"]
[figure]
caption = '{caption}'
file = '{file}'
[symbols]
d = {{ unit = "m", meaning = "diameter" }}
r = {{ unit = "m", meaning = "radius" }}
"""


FILES = {
    "formulas/m/drawn.toml": record("Z1", "art/a #1.svg"),
    "formulas/m/photo.toml": record("Z2", "photo.png"),
    "formulas/m/labelled.toml": record("Z3", r"art\labelled.svg"),
    "formulas/m/lost.toml": record("Z4", "lost.svg"),
    "formulas/m/art/a #1.svg": SVG.format(""),
    "formulas/m/art/labelled.svg": SVG.format("<g><image/></g>"),
    "site/deep/one.md": "# One\n\n@formula(Z1)",
}


@pytest.fixture(scope="module")
def site(make_sheet):
    sheet, results = make_sheet(FILES)
    imsave(sheet.root / "formulas/m/photo.png", np.tile([0, 0, 1, 1], (20, 1)).repeat(10, 1), cmap="gray")
    return publish(sheet, results)


def ink_and_ground(page):
    """The lightness of the picture's left half, which is black, and of its right."""
    grey = imread(io.BytesIO(page.locator(".fs-figure img").screenshot()))[..., :3].mean(axis=2)
    height, width = grey.shape
    return grey[height // 2, width // 4], grey[height // 2, 3 * width // 4]


@pytest.mark.parametrize("address", ["formulas/Z1.html", "lessons/deep/one.html"])
def test_it_is_shown_with_its_caption_and_runs_no_script(site, visit, address):
    """A dialog would fail the visit."""
    page = visit(site / address, width=320)
    assert page.locator(".fs-figure img").get_attribute("alt") == CAPTION
    assert page.locator(".fs-figure figcaption").text_content() == CAPTION
    assert ink_and_ground(page) == (0, 1)
    assert page.evaluate("document.documentElement.scrollWidth") <= 320
    page.goto(page.locator(".fs-figure img").evaluate("img => img.src"))
    assert page.locator("image").count() == 1 and page.locator("script").count() == 0


def test_the_dark_scheme_inverts_a_drawing_and_no_photograph(site, visit):
    drawing, photograph, labelled = (
        ink_and_ground(visit(site / f"formulas/{id_}.html", scheme="dark")) for id_ in ("Z1", "Z2", "Z3")
    )
    assert drawing[0] > 0.8 and drawing[1] < 0.2
    assert photograph == labelled == (0, 1)


def test_sheet_json_lists_the_figures_that_are_shown(site, broken_links):
    figures = {
        each["id"]: each.get("figure") for each in json.loads((site / "sheet.json").read_bytes())["formulas"]
    }
    assert figures["Z1"] == {"address": "files/formulas/m/art/a%20%231.svg", "caption": CAPTION}
    assert figures["Z4"] is None and "fs-figure" not in (site / "formulas/Z4.html").read_text("utf-8")
    assert broken_links(site) == []


def test_an_edited_figure_is_published_and_printed_anew(make_sheet):
    pytest.importorskip("typst", reason="the extra 'pdf' is not installed")
    sheet, results = make_sheet({"formulas/z.toml": record("Z1", "a.svg"), "formulas/a.svg": SVG.format("")})
    before = site_files(sheet, results) | {"sheet.pdf": sheet_pdf(sheet, results)}
    (sheet.root / "formulas/a.svg").write_text(SVG.format('<circle cx="30" r="9"/>'), encoding="utf-8")
    after = site_files(sheet, results) | {"sheet.pdf": sheet_pdf(sheet, results)}
    assert {path for path in after if after[path] != before[path]} == {"files/formulas/a.svg", "sheet.pdf"}


def test_faults_are_reported_at_their_lines(make_sheet):
    faults = {
        "wheels.svg": "is missing",
        "wheel.svg": "is no .svg file",
        "0.toml": "is of a kind that is not published",
        "../../a.svg": "leads out of the sheet",
        "https://example.org/a.svg": "is on another host",
    }
    files = {f"formulas/{n}.toml": record(f"Z{n}", file, r"$\theta$") for n, file in enumerate(faults)}
    _, results = make_sheet(files | {"formulas/wheel.svg": "<svg"})
    for result, (file, cause) in zip(results.formulas, faults.items(), strict=True):
        of_caption, of_file = result.misprints
        assert (of_caption.line, of_file.line) == (5, 6)
        assert f"the picture '{file}' {cause}" in of_file.cause
