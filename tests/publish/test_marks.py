"""What the pages show with an equation and with its mark. The results are made up, so that each field is known."""

import json
import math
import re

import pytest

from formulasheet.judge.results import CheckResult, Flaw, FormulaResult, PartResult, Planted
from formulasheet.loading.sheet import load_sheet
from formulasheet.publish.marks import extents
from formulasheet.publish.site.content import site_files
from formulasheet.verification.results import Results
from page_text import without_tags
from regime_records import claimed, formula_of, record_of

CHECKS = """
[[checks]]
title = "A table"
kind = "reference"
rows = [{ A = 1, y = 0.01745, L = 1 }]
[[checks]]
title = "At rest"
kind = "derivation"
given = { A = 0 }
gives = "y = 0"
"""
RECORD = (
    record_of(
        claimed("y = L * sin(A)", title="Exact <b>always</b>"),
        claimed("y ~= L * A", "A < '10 deg'", "Small angles"),
        assumes=["L > 0"],
        y="m",
        L="mm",
        A="deg",
    )
    + CHECKS
)
BARE = FormulaResult(
    id="X1",
    file="formulas/x.toml",
    status="checked",
    units_ok=True,
    checks=[
        CheckResult(title="A table", kind="reference", passed=True),
        CheckResult(title="At rest", kind="derivation", passed=True),
    ],
)
FULL = BARE.model_copy(
    update={
        "resolution": 0.009,
        "parts": [
            PartResult(equation=1, kind="term", text="L", latex="L", resolution=0.009),
            PartResult(equation=2, kind="number", text="2", latex="2", resolution=2e-9),
            PartResult(equation=None, kind="constant", text="c", latex="c", resolution=None),
        ],
        "tested_by_equation": [
            {"L": (0.1, 2), "A": (math.radians(1), math.radians(80))},
            {"L": (0.1, 2), "A": (math.radians(1), math.radians(10))},
        ],
        "notices": ["L and A never vary <apart>"],
        "planted": Planted(total=30, caught=29, by_units=10),
    }
)
WITH_THE_EQUATIONS = ["index.md", "formulas/X1.md", "reports/X1.md", "lessons/a.md"]


@pytest.fixture(scope="module")
def site(make_sheet):
    sheet, _ = make_sheet({"formulas/x.toml": RECORD, "site/a.md": "# A lesson\n\n@formula(X1)\n"})
    return lambda result: site_files(load_sheet(sheet.root), Results(environment={}, formulas=[result]))


@pytest.fixture(scope="module")
def files(site):
    return site(FULL)


@pytest.mark.parametrize("path", WITH_THE_EQUATIONS)
def test_captions_conditions_and_assumptions_go_wherever_the_equations_do(files, path):
    assert re.search(
        r"Exact <b>always</b>.*Small angles, where A<10°.*Assumes L>0", without_tags(files[path])
    )


@pytest.mark.parametrize("path", WITH_THE_EQUATIONS)
def test_the_mark_comes_with_its_resolution_its_spans_and_its_notices(files, path):
    page = without_tags(files[path])
    assert "✓ 2/2 checked, to 0.9 %" in page
    assert "L tested from 100 to 2000 mm; A from 1° to 80° in (1), from 1° to 10° in (2)" in page
    assert "Note: L and A never vary <apart>." in page


def test_the_report_gives_each_parts_figure(files):
    report = without_tags(files["reports/X1.md"])
    assert "(1)0.9 %termL (2)2 × 10−9number2 no change up to 100 % is caughtconstantc" in report
    assert b"X1.html#resolution" in files["formulas/X1.md"]


def test_what_only_the_units_catch_is_counted_apart(files):
    page, overview = without_tags(files["formulas/X1.md"]), without_tags(files["evidence.md"])
    assert "19 of 20 planted errors were caught by the checks. The units alone caught 10 more." in page
    assert "19 of 20 planted errors caught by checks 10 more by the units alone" in overview


def test_a_proof_that_only_agreed_is_not_called_proved_or_passed(files):
    for path in ("formulas/X1.md", "reports/X1.md"):
        page = without_tags(files[path])
        assert "○ not proved" in page and "agrees where tried, but was not proved" in page
        assert "Proved symbolically" not in page and page.count("✓ passed") == 1
    assert "not proved" in without_tags(files["evidence.md"])


def test_the_acceptance_rule_is_the_judges(files):
    report = without_tags(files["reports/X1.md"])
    rules = [
        "at most a few roundings",
        "pooled",
        "higher precision",
        "only where its condition",
        "change alone",
    ]
    assert [rule for rule in rules if rule not in report] == []


def test_flaws_stand_with_a_weak_mark_wherever_it_is_shown(site):
    flaw = Flaw(cause="no evidence has a negative <A>", remedy="Add some", line=3)
    files = site(BARE.model_copy(update={"status": "weak", "flaws": [flaw]}))
    for path in (*WITH_THE_EQUATIONS, "evidence.md"):
        assert "No mark, because no evidence has a negative <A>. Add some." in without_tags(files[path]), path


def test_results_without_the_optional_fields_render(site):
    files = site(BARE)
    assert "✓ 2/2 checked " in without_tags(files["formulas/X1.md"])
    assert not any(
        b"fs-tested" in files[path] or b'"resolution"' in files[path] for path in WITH_THE_EQUATIONS
    )


def test_the_json_carries_the_claims_and_what_the_mark_says(files):
    (formula,) = json.loads(files["sheet.json"])["formulas"]
    exact, small = formula["equations"]
    assert "when" not in exact
    assert (small["title"], small["when"][0]["text"]) == ("Small angles", "A < 10 deg")
    assert formula["assumes"] == [{"text": "L > 0", "latex": "L > 0"}]
    assert (formula["resolution"], formula["tested_by_equation"][0]["L"]) == (0.009, [0.1, 2])


@pytest.mark.parametrize(
    ("span", "words"),
    [
        ((293.15, 373.15), "from 20 to 100 °C"),
        ((298.15, 298.15), "at 25 °C"),
        ((298.151, 298.152), "from 25.001 to 25.002 °C"),
    ],
)
def test_a_span_is_in_its_symbols_unit_with_the_digits_that_it_needs(write_sheet, span, words):
    formula = formula_of(write_sheet, record_of("U = T", U="K", T="degC"))
    assert [
        each.words for each in extents(formula, BARE.model_copy(update={"tested_by_equation": [{"T": span}]}))
    ] == [words]
