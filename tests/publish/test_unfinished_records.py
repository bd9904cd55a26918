"""Drafts, unknown units and LaTeX that is only shown, on the site and in the PDF."""

import json

import pytest

from formulasheet.authoring.preview import serving
from formulasheet.cli import main
from formulasheet.errors import SheetError
from formulasheet.publish.calculator.exports import exports
from formulasheet.publish.pdf.document import sheet_content
from formulasheet.publish.site.content import site_files
from formulasheet.publish.site.publishing import publish
from formulasheet.verification.run import Options
from sheets import OHM, OHM_ROWS, check, record

ALIGNED = r"\begin{aligned} \nabla \cdot B &= 0 \\ c &= d \end{aligned}"
DRAFT = 'draft = true\nsources = [{ key = "book" }]\n' + OHM.replace("E1", "E7").replace(
    "Ohm's law", "Secret"
)
NEWTON = record("F = m * a", id="U1", F="?", m="g; example = 2000", a="m/s^2; example = 3")
FILES = {
    "formulas/sources.toml": '[book]\ntitle = "A book"',
    "formulas/e.toml": "shown = ['P = VI']\n"
    "notes = 'E7, [a](E7), [b](hidden/d.toml), [c](../reports/E7.html), [d](E8), [kept](S1).'\n"
    + OHM
    + check(OHM_ROWS),
    "formulas/s.toml": f"id = 'S1'\ntitle = 'Only shown'\nshown = ['{ALIGNED}', '\\blorp <b>']",
    "formulas/u.toml": NEWTON + check("rows = [{ F = 6, m = 2000, a = 3 }]\nabsolute = 1e-6"),
    "formulas/hidden/d.toml": DRAFT + check(OHM_ROWS),
    "formulas/hidden/faulty.toml": DRAFT.replace("E7", "E8").replace("I * R", "I *"),
    "site/lesson.md": "# A lesson\n\nE7 and E8 come later.\n\n@formula(S1)\n\n@formula(E1)\n",
}


@pytest.fixture(scope="module")
def verified(make_sheet):
    return make_sheet(FILES)


@pytest.fixture(scope="module")
def site(verified):
    return publish(*verified)


def read(path):
    return path.read_text(encoding="utf-8")


def test_nothing_of_a_draft_is_published(site, broken_links):
    files = [path for path in site.rglob("*") if path.is_file()]
    assert [path for path in files if b"Secret" in path.read_bytes() or "E7" in path.name] == []
    assert list(json.loads(read(site / "sheet.json"))["modules"]) == [""]
    assert not broken_links(site)


def test_a_link_to_a_draft_is_a_misprint_that_keeps_its_words(verified, site):
    causes = [misprint.cause for misprint in verified[1].by_id()["E1"].misprints]
    assert causes == [f"{id_} is a draft, so it is not published" for id_ in ("E7", "E7", "E7", "E8")]
    assert 'E7, a, b, c, d, <a href="../formulas/S1.html">kept</a>' in read(site / "formulas/E1.html")


@pytest.mark.parametrize(
    "lesson",
    [
        {"site/l.md": "@formula(E7)"},
        {"site/l.md": "[it](E7)"},
        {"site/l.md": "[it](../formulas/E7.html)"},
        {
            "site/l.md": "@value(V)",
            "site/l.py": "def example(s):\n    return {'V': s['E7'].evaluate(I=1, R=2)}",
        },
    ],
)
def test_a_lesson_cannot_rest_on_a_draft(make_sheet, lesson):
    sheet, results = make_sheet(
        {name: FILES[name] for name in ("formulas/sources.toml", "formulas/hidden/d.toml")} | lesson
    )
    with pytest.raises(SheetError, match=r"site/l\.\w+:\d: E7 is a draft"):
        site_files(sheet.without_drafts(), results.without_drafts())


@pytest.mark.parametrize("name", ["formulas/hidden/d.toml", "formulas/hidden/faulty.toml"])
def test_a_sheet_of_nothing_but_drafts(write_sheet, broken_links, name):
    root = write_sheet({each: FILES[each] for each in ("formulas/sources.toml", name)})
    assert main(["verify", "--strict", "--root", str(root)]) == 0
    assert "This sheet has no formulas yet." in read(root / "build/html/index.html")
    assert not broken_links(root / "build/html")


def test_the_preview_shows_and_labels_drafts(write_sheet):
    root = write_sheet(FILES)
    with serving(root, 0, Options(jobs=1)) as session:
        (trouble,) = session.refresh().troubles
    assert trouble.heading == "Drafts that cannot be used"
    for page in ("formulas/E7.html", "reports/E7.html"):
        assert "<b>Draft.</b>" in read(root / "build/preview" / page)
    for page in ("index.html", "evidence.html"):
        assert 'Secret</a> <span class="fs-tag fs-draft">draft</span>' in read(root / "build/preview" / page)


@pytest.mark.parametrize(
    ("page", "count"),
    [
        ("formulas/S1.html", 1),
        ("formulas/E1.html", 1),
        ("reports/E1.html", 1),
        ("index.html", 2),
        ("lessons/lesson.html", 2),
    ],
)
def test_what_is_only_shown_is_labelled(site, page, count):
    assert read(site / page).count("Shown, not tested") == count


def test_a_page_with_no_equation_claims_nothing(site):
    page = read(site / "formulas/S1.html")
    assert "<mtable" in page
    assert r"<code>\blorp &lt;b&gt;</code>" in page
    assert [
        text for text in ("units agree", 'id="calculate"', 'id="copy"', "fs-symbols") if text in page
    ] == []


def test_shown_latex_is_in_the_json_and_the_pdf(verified, site):
    formulas = {each["id"]: each for each in json.loads(read(site / "sheet.json"))["formulas"]}
    assert formulas["E1"]["shown"] == [{"latex": "P = VI", "tested": False}]
    sheet, results = verified
    (module,) = sheet_content(sheet.without_drafts(), results)["modules"]
    assert {each["id"]: len(each["shown"]) for each in module["formulas"]} == {"E1": 1, "S1": 2, "U1": 0}
    assert module["formulas"][-1]["symbols"][0]["unit"] == "unit not known"


def test_an_unknown_unit_passes_neither_for_1_nor_for_si(verified, site):
    page = read(site / "formulas/U1.html")
    assert ">unit not known</td>" in page
    assert "The units agree" not in page
    assert "in SI units" not in page
    assert "F (unit not known)" in exports(verified[0]["U1"])["Python"]


def test_the_calculator_with_an_unknown_unit(form_of):
    form = form_of(NEWTON.replace("U1", "X1"))
    assert form.answer() == pytest.approx(6)
    assert "6 (unit not known)" in form.part("answer").inner_text()
    assert "m is in g and enters the equation in kg" in form.part("remarks").inner_text()
    form.part("target").select_option("m")
    form.part("value", "F").fill("6 N")
    assert "Enter a number" in form.part("note", "F").inner_text()
