"""What the pages, the PDF and sheet.json show of sums, complex values, mixed units and the like."""

import json

import pytest

from formulasheet.publish.pages.formula import formula_pages
from formulasheet.publish.pdf.document import sheet_content, sheet_pdf
from formulasheet.publish.site.sheet_json import sheet_json
from page_text import without_tags
from whole_language import FILES


@pytest.fixture(scope="module")
def verified(make_sheet):
    return make_sheet(FILES)


@pytest.fixture
def seen(verified, monkeypatch):
    """The text of a formula's page and report, with no white space. Calculators and exports have their own tests."""
    sheet, results = verified
    for part in ("calculator_html", "exports_html"):
        monkeypatch.setattr(f"formulasheet.publish.calculator.tools.{part}", lambda *_: "")

    def text(id_):
        body = "".join(page.body for page in formula_pages(sheet, sheet[id_], results.by_id()[id_], results))
        return without_tags(body).replace(" ", "")

    return text


@pytest.mark.parametrize(
    ("id_", "words"),
    [
        ("path-loss", "Only for numbers in these units: L in dB, d in km, f in MHz"),
        ("impedance", "Z impedance (complex) Ω 3 + 4j"),
        ("impedance", "reference (complex): 50 − 2j Ω"),
        ("impedance", "−10 to 10 in each part"),
        ("impedance", "j is the imaginary unit"),
        ("impedance", "Z = (3 + 4j) Ω"),
        ("impedance", "Each point is the real or imaginary part that is furthest off"),
        ("coasting", "first state (2 entries) [m, m/s] [1, 2] −5 to 5"),
        ("coasting", "dynamics (2 × 2 matrix): [0 1 0 0] see below"),
        ("coasting", "Units of the entries of 𝑨: [1/s 1 1/s2 1/s]"),
        ("coasting", "= [1 m, 2 m/s]"),
        ("coasting", "the entry that is furthest off, in its own SI unit"),
        ("coasting", "their size is their largest entry of the same dimension"),
        ("impedance", "its size is its modulus"),
        ("midpoint", "f(t, x) rate m/s"),
        ("spread", "is the one-sided quantile of Student's t"),
    ],
)
def test_a_page_says(seen, id_, words):
    assert "".join(words.split()) in seen(id_)


def test_no_page_holds_latex_that_was_not_typeset(verified, seen):
    assert not [id_ for id_ in verified[0].formulas if "\\" in seen(id_)]


def test_the_pdf_sets_every_construct_and_lists_the_units_of_an_equation_in_units(verified):
    pytest.importorskip("typst")
    content = sheet_content(*verified)
    (loss,) = (entry for entry in content["modules"][0]["formulas"] if entry["id"] == "path-loss")
    assert [unit for _, unit in loss["equations"][0]["units"]] == ["dB", "km", "MHz"]
    assert "\\" not in json.dumps(content, ensure_ascii=False)
    assert sheet_pdf(*verified).startswith(b"%PDF")


def test_sheet_json_has_complex_values_parameters_and_counted_units(verified):
    formulas = {each["id"]: each for each in json.loads(sheet_json(*verified))["formulas"]}
    impedance = formulas["impedance"]["symbols"]["Z"]
    assert impedance["complex"] and impedance["example_si"] == {"re": 3, "im": 4}
    assert formulas["midpoint"]["symbols"]["f"]["of"] == ["t", "x"]
    assert formulas["path-loss"]["equations"][0]["in_units"] == {"L": "dB", "d": "km", "f": "MHz"}
