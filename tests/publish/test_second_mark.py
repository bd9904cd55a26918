"""What the pages and the PDF show of a measurement."""

import hashlib
import json
import re

import pytest

from formulasheet.publish.pdf.document import sheet_content
from formulasheet.publish.site.content import site_files
from page_text import without_tags
from sheets import OHM, check

TABLE = "I,V,u(V)\n1,4.01,0.02\n2,7.98,0.02\n3,12.02,0.02\n4,15.99,0.02\n"
KEYS = """
    rows = "t.csv"
    fit = ["R"]
    shared_uncertainty = { I = "1 %" }
    rivals = [{ is = "V = q * I^2", fit = ["q"], title = "<b>A square</b>" }]
"""


@pytest.fixture(scope="module")
def published(make_sheet):
    """E1 is validated, E2 is simulated, and E3 is rejected."""
    real = OHM + check(KEYS, kind="measurement")
    sheet, results = make_sheet(
        {
            "formulas/t.csv": TABLE,
            "formulas/a.toml": real,
            "formulas/b.toml": real.replace("E1", "E2") + "simulated = true",
            "formulas/c.toml": real.replace("E1", "E3").replace("t.csv", "bent.csv"),
            "formulas/bent.csv": TABLE.replace("15.99", "17"),
        }
    )
    files = site_files(sheet, results)
    return sheet, results, {name: files[name].decode() for name in files if name.endswith((".md", ".json"))}


@pytest.mark.parametrize("page", ["index.md", "evidence.md", "formulas/E1.md", "reports/E1.md"])
def test_the_mark_states_the_residual_the_span_and_the_fit(published, page):
    assert without_tags(published[2][page]).count("◆ measured: within 0.3 % from 1 to 4 A, R fitted") == 1


def test_the_page_shows_what_the_mark_rests_on(published):
    page = published[2]["formulas/E1.md"]
    text = without_tags(page)
    assert "Least that would passnone" in text and "Not tested by this measurement" in text
    assert "<b>A square</b>" in text and "<b>A square" not in page
    assert re.search(r'class="fs-bars" d="([^"]*)"', page)[1].count("M") == 4


def test_the_report_has_the_hash_and_each_uncertainty(published):
    sheet, _, files = published
    report = without_tags(files["reports/E1.md"])
    assert hashlib.sha256((sheet.root / "formulas/t.csv").read_bytes()).hexdigest() in report
    assert "uncertain by 0.02 V in each row" in report and "uncertain by 1 % in all rows alike" in report


def test_simulated_and_rejected_rows_are_shown_without_the_mark(published):
    sheet, results, files = published
    simulated, rejected = (without_tags(files[f"formulas/{id_}.md"]) for id_ in ("E2", "E3"))
    assert "◆" not in simulated + rejected
    assert "Simulated data" in simulated and "It would take a model error of" in rejected
    assert [each["validated"] for each in json.loads(files["sheet.json"])["formulas"]] == [True, False, False]
    assert [len(each["measured"]) for each in sheet_content(sheet, results)["modules"][0]["formulas"]] == [
        1,
        0,
        0,
    ]
