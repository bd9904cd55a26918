"""Pictures beside records, and marks that MathML Core lacks, as a browser and the PDF show them."""

import io
import re

import numpy as np
import pytest
from matplotlib.image import imread, imsave

from formulasheet.publish.site.publishing import publish
from formulasheet.verification.addresses import SiteMap

SVG = """<svg xmlns="http://www.w3.org/2000/svg" width="40" height="20" onload="alert(1)">
<script>alert(2)</script><rect width="40" height="20" fill="#f00"/></svg>"""
MARKED = [
    "E",
    *(
        rf"\{name}{{E}}"
        for name in ["mathscr", "mathcal", "cancel", "bcancel", "xcancel", "boxed", "not", "underline"]
    ),
]
RECORD = f"""
id = "Z1"
title = "A wheel, rolling"
equations = ["v = r * omega", "r = v / omega"]
notes = '''![The wheel](cart.png) ![The plan](<art/a plan.svg>) ![Lost](none.png) ![Torn](torn.gif)
[the log](log.csv) [why](../lessons/deep/one.md)

{" ".join(f"$${latex}$$" for latex in MARKED)}
'''
sources = [{{ key = "a b" }}]
[symbols]
v = {{ unit = "m/s", meaning = "v" }}
r = {{ unit = "m", meaning = "r" }}
omega = {{ unit = "rad/s", meaning = "omega" }}
[[checks]]
title = "Rows"
kind = "reference"
rows = [{{ v = 6, r = 2, omega = 3 }}, {{ v = 35, r = 7, omega = 5 }}]
"""
FILES = {
    "formulas/z.toml": RECORD,
    "formulas/sources.toml": "'a b'.title = 'A book'",
    "formulas/art/a plan.svg": SVG,
    "formulas/torn.gif": "GIF89a",
    "formulas/log.csv": "1",
    "formulas/unused.csv": "1",
    "site/deep/one.md": "# One\n\n@formula(Z1)",
    "site/own.svg": SVG,
}


@pytest.fixture(scope="module")
def verified(make_sheet):
    sheet, results = make_sheet(FILES)
    imsave(sheet.root / "formulas/cart.png", np.zeros((7, 13, 3)))
    return sheet, results


@pytest.fixture(scope="module")
def site(verified):
    return publish(*verified)


@pytest.mark.parametrize("address", ["formulas/Z1.html", "lessons/deep/one.html"])
def test_a_picture_beside_a_record_is_shown_wherever_its_notes_are(site, visit, address):
    page = visit(site / address)
    widths = page.evaluate(
        "[...document.querySelectorAll('article img')].map(img => [img.alt, img.naturalWidth])"
    )
    assert dict(widths) == {"The wheel": 13, "The plan": 40, "Torn": 0}
    assert "Lost" in page.locator("article").text_content()


def test_only_what_is_linked_is_published_and_no_link_is_broken(site, broken_links):
    assert {file.name for file in (site / "files").rglob("*.*")} == {
        "cart.png",
        "a plan.svg",
        "torn.gif",
        "log.csv",
    }
    assert broken_links(site) == []


@pytest.mark.parametrize("address", ["files/formulas/art/a plan.svg", "lessons/own.svg"])
def test_an_svg_at_its_own_address_is_drawn_and_runs_no_script(site, visit, address):
    """A dialog would fail the visit."""
    assert imread(io.BytesIO(visit(site / address).screenshot()))[10, 20, :3].tolist() == [1, 0, 0]


def test_the_pdf_has_the_picture(site):
    pytest.importorskip("typst", reason="the extra 'pdf' is not installed")
    assert re.search(rb"/Width 13\s*/Height 7", (site / "sheet.pdf").read_bytes())


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_every_mark_is_drawn_and_differs_from_the_others(site, visit, scheme):
    page = visit(site / "formulas/Z1.html", scheme=scheme)
    page.evaluate("document.fonts.ready")

    def ink(element):
        grey = imread(io.BytesIO(element.screenshot()))[..., :3].mean(axis=2)
        return float(np.abs(grey - grey[0, 0]).sum())

    inks = dict(zip(MARKED, map(ink, page.locator(".fs-display math").all()), strict=True))
    plain = inks.pop("E")
    assert all(abs(each - plain) > 1 for each in inks.values()), inks
    assert inks[r"\xcancel{E}"] > max(inks[r"\cancel{E}"], inks[r"\bcancel{E}"]) > plain
    assert abs(inks[r"\mathscr{E}"] - inks[r"\mathcal{E}"]) > 1


@pytest.mark.parametrize(
    "page", ["formulas/Z1", "reports/Z1", "index", "sources", "evidence", "symbols", "lessons"]
)
def test_the_map_of_the_site_has_the_anchors_that_the_pages_have(site, verified, page):
    html = (
        (site / f"{page}.html").read_text(encoding="utf-8").partition("<article")[2].partition("</article")[0]
    )
    found = {anchor for anchor in re.findall(r' id="([^"]+)"', html) if not anchor.startswith("calculator-")}
    assert set(SiteMap(verified[0]).anchors(f"{page}.html")) == found
