import pytest

import formulasheet
from formulasheet.errors import SheetError
from formulasheet.loading.sheet import load_sheet, load_usable_part
from sheets import OHM, check

DRAFT = OHM.replace('id = "E1"', 'id = "D1"\ndraft = true')


def follows(text, id_, premise):
    return text.replace("D1", id_) + check(f'follows_from = ["{premise}"]', kind="derivation")


def sheet_with(write_sheet, *drafts):
    return write_sheet({"formulas/e.toml": OHM} | {f"formulas/d{n}.toml": t for n, t in enumerate(drafts, 1)})


def test_a_draft_loads_and_is_left_out_for_publishing(write_sheet):
    sheet = load_sheet(write_sheet({"formulas/e.toml": OHM, "formulas/new/d.toml": DRAFT}))
    assert (sheet["D1"].is_draft, sheet["E1"].is_draft) == (True, False)
    published = sheet.without_drafts()
    assert (list(published.formulas), list(published.modules)) == (["E1"], [""])
    with pytest.raises(SheetError, match=r"D1 is a draft.*formulas/new/d\.toml"):
        published["D1"]


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("I * R", "I *", "ends too soon"),
        ('unit = "V"', 'unit = "blorp"', "blorp"),
        ('"voltage"', "voltage", "invalid TOML"),
        ("title =", "titel =", "unknown key"),
    ],
)
def test_a_faulty_draft_stops_nothing_but_itself(write_sheet, old, new, cause):
    formulas = formulasheet.load(sheet_with(write_sheet, DRAFT.replace(old, new)))
    assert list(formulas) == ["E1"]
    with pytest.raises(SheetError, match=rf"formulas/d1\.toml:\d+: .*{cause}"):
        formulas["D1"]


@pytest.mark.parametrize(
    "text",
    [
        DRAFT.replace('"D1"', '"D1'),
        DRAFT.replace("draft = true", 'draft = "yes"'),
        DRAFT.replace("draft = true", "draft = false").replace("I * R", "I *"),
        OHM.replace("E1", "D1") + "draft = true\n",
        OHM.replace('"E1"', '"D1"\nnotes = """\ndraft = true\n"""') + "[",
    ],
)
def test_a_faulty_file_that_is_not_plainly_a_draft_is_an_error(write_sheet, text):
    with pytest.raises(SheetError, match=r"formulas/d1\.toml:\d+"):
        load_sheet(sheet_with(write_sheet, text))


@pytest.mark.parametrize("id_", ["E1", "e1"])
def test_a_draft_gives_way_to_a_published_formula_with_its_id(write_sheet, id_):
    sheet = load_sheet(sheet_with(write_sheet, DRAFT.replace("D1", id_)))
    assert [formula.file for formula in sheet.without_drafts().formulas.values()] == ["formulas/e.toml"]
    (draft,) = sheet.faulty_drafts
    assert "duplicate ID" in draft.problems[0].cause


@pytest.mark.parametrize("premise", [DRAFT, DRAFT.replace("I * R", "I *"), DRAFT + "["])
def test_a_published_formula_cannot_follow_from_a_draft(write_sheet, premise):
    root = write_sheet({"formulas/d.toml": premise, "formulas/e.toml": follows(OHM, "E1", "D1")})
    sheet, (problem,) = load_usable_part(root)
    assert "E1" not in sheet.formulas
    assert (problem.file, problem.line) == ("formulas/e.toml", 13)
    assert problem.cause == "D1 is a draft, so a published formula cannot follow from it"


def test_drafts_in_circles_or_on_faulty_premises_are_faulty(write_sheet):
    pairs = [("A", "B"), ("B", "A"), ("C", "D"), ("D", "C"), ("E", "A"), ("F", "E1"), ("G", "F")]
    sheet = load_sheet(sheet_with(write_sheet, *(follows(DRAFT, *pair) for pair in pairs)))
    assert list(sheet.formulas) == ["E1", "F", "G"]
    assert [draft.id for draft in sheet.faulty_drafts if draft.problems] == list("ABCDE")
