"""What a notebook is given to show, and a formula's `latex`."""

import html
import re

import pytest

import formulasheet
from formulasheet.markup.latex import fault_in
from formulasheet.publish.math_text import math_text
from regime_records import claimed, record_of


def shown(thing):
    """The math of its display, which must be one piece of plain math."""
    latex = thing._repr_latex_()
    assert latex[0] == latex[-1] == "$" and not fault_in(latex[1:-1])
    return latex[1:-1]


def test_latex_has_each_equation_with_its_conditions(sheet, loaded):
    assert sheet["F6.07"].latex == r"T_{0} = 2 \, \pi \, \sqrt{\frac{I}{k}}"
    formula = loaded(record_of(claimed("y = 2 * x", "x < 1", "Low"), assumes=["x > 0"], x="1", y="1"))
    lines = [r"y = 2 \, x \quad \text{where } x < 1 \quad \text{(Low)} \\", r"\text{assuming } x > 0"]
    assert [line.strip() for line in formula.latex.splitlines()[1:-1]] == lines


def test_a_formula_shows_its_title_its_status_and_its_equations(formula):
    latex = shown(formula("y = 2 * x", x="1", y="1"))
    assert r"\text{X1 A test (not verified)}" in latex and r"y = 2 \, x" in latex


def test_a_draft_and_latex_that_is_only_shown_say_so(loaded):
    formula = loaded('id = "X1"\ntitle = "T"\ndraft = true\nshown = ["Q = 7"]')
    assert "(draft, not verified)" in shown(formula) and r"Q = 7 \quad \text{(not tested)}" in shown(formula)
    assert formula.latex == ""


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_a_result_shows_its_budget_and_its_warnings(formula):
    law = formula(claimed("y ~= 2 * x", "x < '1 m'"), x="m", y="m")
    latex = shown(law.solve("y", {"x": "3 ± 0.1 m"}, draws=0))
    assert r"y \approx ( 6.00 \pm 0.20 ) \; \mathrm{m}" in latex
    assert r"\text{normal} & 2 & 0.20 \; \mathrm{m} & 100.0 \; \%" in latex
    assert "Warning: equation 1 is claimed only where x" in latex


@pytest.mark.parametrize(
    ("table", "given", "expected"),
    [
        ('unit = "m", shape = [2]', "[1, 2] ± 0.1 m", r"2.00 \pm 0.20 \\ 4.00 \pm 0.20"),
        ('unit = "m", shape = [2, 2]', "[[1, 2], [3, 4]]", r"2 & 4 \\ 6 & 8"),
        ('unit = ["m", "s"]', "[1, 2]", r"2 \; \mathrm{m} \\ 4 \; \mathrm{s}"),
        ('unit = "ohm", complex = true', "3+4j ± 0.1", r"8.00 \pm 0.20 ) j"),
        ('unit = "m"', "[1, 2] ± 0.1 m", r"[ 2.00 \pm 0.20 , 4.00 \pm 0.20 ]"),
        ('unit = "m"', list(range(5000)), "9998"),
    ],
)
def test_arrays_complex_values_and_batches_are_shown(formula, table, given, expected):
    assert expected in shown(formula("y = 2 * x", x=table, y=table).solve("y", {"x": given}, draws=0))


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_an_authors_text_stays_text(write_sheet):
    text = r"<img src=x> $\href{a}{b}$ } \(c\)"
    record = record_of(claimed("y = x", "x < 1", text), x="1", y="unit = '1', latex = '\\href{a}{b}'")
    sheet = formulasheet.load(write_sheet({"formulas/x.toml": record.replace('"A test"', f"'{text}'")}))
    for latex in (shown(sheet["X1"]), shown(sheet["X1"].evaluate(x=2)), sheet["X1"].latex):
        assert not re.search(r"\\href|<img|(?<!\\)\$|\\\(", latex) and "href{a}{b}" in math_text(
            latex
        ).replace(" ", "")
    table = sheet._repr_html_()
    assert not re.search(r"<img|\$[^<]|\\[^<]", table) and text in html.unescape(re.sub("<.*?>", "", table))


def test_a_long_sheet_shows_a_short_table(write_sheet):
    record = record_of("y = x", x="1", y="1")
    sheet = formulasheet.load(
        write_sheet({f"formulas/{n}.toml": record.replace("X1", f"X{n}") for n in range(25)})
    )
    table = sheet._repr_html_()
    assert "25 formulas" in table and ">X19<" in table and ">X20<" not in table and "and 5 more" in table
