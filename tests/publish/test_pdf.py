"""The printable sheet."""

import dataclasses
import json
import re
import subprocess
from unittest.mock import ANY

import pytest

from formulasheet.judge.results import CheckResult, Flaw, FormulaResult
from formulasheet.loading.sheet import load_sheet
from formulasheet.publish.pdf import document as pdf
from formulasheet.publish.pdf.mathematics import mathematics
from formulasheet.verification.results import Results
from programs import required_program
from regime_records import LAMINAR, claimed, record_of
from sheets import record

pytest.importorskip("typst", reason="the extra 'pdf' is not installed")

RECORD = """
    id = "E1.01"
    title = {title}
    equations = ["V = I * R"]
    notes = {notes}
    sources = [{{ key = "book", where = {where}, claim = {claim} }}]
    [symbols]
    V = {{ unit = "V", meaning = {meaning}, latex = {latex} }}
    I = {{ unit = "A", meaning = "current" }}
    R = {{ unit = "ohm", meaning = "resistance" }}
"""
HOSTILE = '<script>"q"{b}|\\]#panic("ran")$*_@x//`'


def results_of(sheet, status="checked", **fields):
    checks = [CheckResult(title="A check", kind="reference", passed=True)]
    formulas = [
        FormulaResult(id=each.id, file=each.file, status=status, units_ok=True, checks=checks, **fields)
        for each in sheet.formulas.values()
    ]
    return Results(environment={}, formulas=formulas)


@pytest.fixture
def sheet_with(write_sheet):
    def load(source="A book", sheet="A sheet", **fields):
        fields = {
            "title": "Ohm",
            "notes": "",
            "where": "",
            "claim": "It is linear.",
            "meaning": "voltage",
            "latex": "V",
        } | fields
        files = {
            "formulas/ohm.toml": RECORD.format(**{name: json.dumps(text) for name, text in fields.items()}),
            "formulas/sources.toml": f"book.title = {json.dumps(source)}",
            "formulas/sheet.toml": f"title = {json.dumps(sheet)}",
        }
        return load_sheet(write_sheet(files))

    return load


@pytest.fixture
def read(tmp_path):
    """The text of a sheet's PDF, without its spaces."""
    pdftotext = required_program("pdftotext", advice="install Poppler (poppler-utils on Debian)")

    def text(sheet, status="checked", *options, **fields):
        (tmp_path / "sheet.pdf").write_bytes(pdf.sheet_pdf(sheet, results_of(sheet, status, **fields)))
        command = [pdftotext, "-raw", "-enc", "UTF-8", *options, tmp_path / "sheet.pdf", "-"]
        return "".join(
            subprocess.run(command, capture_output=True, check=True, encoding="utf-8").stdout.split()
        )

    return text


def test_a_sheet_is_set_whole_in_two_columns(frozen_sheet, tmp_path, read):
    sheet = dataclasses.replace(load_sheet(frozen_sheet), root=tmp_path)
    halves = [read(sheet, "checked", "-x", x, "-y", "0", "-W", "297", "-H", "842") for x in ("0", "298")]
    counts = [
        [half.count(f"{f.id}{''.join(f.title.split())}") for half in halves] for f in sheet.formulas.values()
    ]
    assert all(sum(pair) == 1 for pair in counts) and {tuple(pair) for pair in counts} == {(0, 1), (1, 0)}
    whole = "".join(halves)
    assert whole.count("✓1/1checked") == len(sheet.formulas) and "\\" not in whole


@pytest.mark.parametrize("status", ["weak", "unchecked", "failed"])
def test_each_mark_is_given_in_words(sheet_with, read, status):
    assert f"E1.01Ohm{status}𝑉=𝐼𝑅" in read(sheet_with(), status).replace("×", "")


def test_an_equation_has_its_claim_and_the_mark_its_resolution_spans_and_doubts(write_sheet, read):
    rough = claimed("f ~= 0.02", "Re > 4000 and f < 1", HOSTILE)
    record = record_of(LAMINAR, rough, assumes=["Re > 0"], f="1", Re="1")
    sheet = load_sheet(write_sheet({"formulas/x.toml": record}))
    spans = [{"Re": (100, 2000)}, {"Re": (5000, 9000)}]
    text = read(sheet, resolution=0.009, tested_by_equation=spans, notices=[HOSTILE])
    assert re.search(r"Laminar,where.{2}<2300\(1\).*,where.{2}>4000and.<1\(2\)Assumes.{2}>0", text)
    assert "checked,to0.9%" in text and "testedfrom100to2000in(1),from5000to9000in(2)" in text
    assert text.count(HOSTILE) == 2
    flaw = Flaw(cause="it has a pole", remedy="Narrow it", line=1)
    assert "Nomark,becauseithasapole.Narrowit." in read(sheet, "weak", flaws=[flaw])


def test_a_citation_gives_its_claim_and_its_status_is_explained(sheet_with, read):
    text = read(sheet_with(where="p. 7"))
    assert "Sources:[1]p.7,listed:Itislinear." in text
    assert "listed:cited,notcompared." in text


def test_hostile_text_in_any_field_stays_text(sheet_with, read):
    fields = ("title", "where", "claim", "meaning", "source", "sheet")
    escaped = "".join(f"\\{sign}" if not sign.isalnum() else sign for sign in HOSTILE)
    text = read(sheet_with(**{name: f"{name}:{HOSTILE}" for name in fields}, notes=f"notes:{escaped}"))
    assert [name for name in (*fields, "notes") if f"{name}:{HOSTILE}" not in text] == []


@pytest.mark.parametrize(
    ("latex", "seen"),
    [
        (r'\text{<script>#panic("ran")}', '<script>#panic("ran")'),
        (r'\mathrm{x")+panic("ran}', "panic"),
        ('V$ #read("/etc/hostname") $', "#"),
        (r"\frac{a", r"\frac{a"),
        (r"\begin{cases} a & b \\ c \end{cases}", "𝑐"),
        (
            r"\sqrt[3]{x} \sum_{i=1}^n \overline{ab} \vec{v} \underbrace{y}_z \binom{n}{k} \left. a \right|",
            "∑",
        ),
        (r"{}^{14}\mathbb{R}_{} \hspace{99999em} \overset{!}{=} \mathcal{L}' \not= \,\!", "ℝ"),
    ],
)
def test_any_latex_is_typeset_or_shown_and_never_run(sheet_with, read, latex, seen):
    assert seen in read(sheet_with(latex=latex, notes=f"$${latex}$$"))


def test_notes_keep_their_lists_tables_and_code(sheet_with, read):
    notes = "# Head\n\n*One* **two** `#three`\n\n- four\n\n1. five\n\n| six | $x^2$ |\n|-|-|\n\n```\n#seven\n```\n\n---"
    assert "HeadOnetwo#three•four1.fivesix𝑥2#seven" in read(sheet_with(notes=notes))


@pytest.mark.parametrize("roots", [8, 9, 30])
def test_the_deepest_nesting_does_not_stop_the_build(sheet_with, read, roots):
    latex = r"\sqrt{1+" * roots + "x" + "}" * roots
    notes = "\n".join(f"{'  ' * level}- *deep{level}* $${latex}$$" for level in range(6))
    assert "deep5" in read(sheet_with(latex=latex, notes=notes))


def test_brackets_grow_with_a_matrix():
    *_, fenced = mathematics(r"J = \begin{bmatrix} a \\ b \end{bmatrix}")
    table = ["table", ANY, [["glyphs", "a"]], [["glyphs", "b"]]]
    assert fenced == ["fenced", ["row", ["glyphs", "["], table, ["glyphs", "]"]]]


def test_the_bytes_are_repeatable_and_compiled_only_after_a_change(sheet_with, monkeypatch):
    compiled, workers = [], pdf.Workers
    monkeypatch.setattr(pdf, "Workers", lambda jobs: compiled.append(jobs) or workers(jobs))
    sheet = sheet_with()
    first = pdf.sheet_pdf(sheet, results_of(sheet))
    assert first.startswith(b"%PDF") and b"/CreationDate" not in first
    assert pdf.sheet_pdf(sheet, results_of(sheet)) == first and len(compiled) == 1
    cache = sheet.root / pdf.CACHE_FILE
    cache.write_bytes(cache.read_bytes()[:-10])
    assert pdf.sheet_pdf(sheet, results_of(sheet)) == first and len(compiled) == 2
    assert pdf.sheet_pdf(sheet, results_of(sheet, "weak")) != first


def test_without_typst_there_is_no_pdf(sheet_with, monkeypatch):
    sheet = sheet_with()
    monkeypatch.setattr(pdf.util, "find_spec", lambda name: None)
    assert pdf.sheet_pdf(sheet, results_of(sheet)) is None


def test_a_list_in_the_notes_starts_at_its_own_number(sheet_with, read):
    assert "3.third4.fourth" in read(sheet_with(notes="3. third\n4. fourth"))


def test_a_phantom_takes_no_part_from_a_fraction():
    assert mathematics(r"\frac{\phantom{a}}{b}") == [
        "fraction",
        ["look", "hidden", ["glyphs", "a"]],
        ["glyphs", "b"],
    ]


def test_notes_and_their_displayed_math_are_labelled_as_not_tested(sheet_with, read):
    assert "Notes,nottestedRoughly𝑉=2𝐼nottested" in read(sheet_with(notes="Roughly $$V = 2 I$$"))
    assert "nottested" not in read(sheet_with())


def test_symbols_have_the_units_that_their_equations_need(write_sheet, read):
    text = record("y = p * A * L", y="mm", p="%", A="deg", L="cm; value = 25")
    listed = "y(m);𝑝p(purenumber,not%);𝐴A(rad);𝐿L(0.25m=25cm)"
    assert listed in read(load_sheet(write_sheet({"formulas/x.toml": text})))
