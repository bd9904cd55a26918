"""The table [macros] of sheet.toml."""

import pytest

from formulasheet.errors import SheetError
from formulasheet.loading.shared_symbols import load_shared
from formulasheet.loading.sheet import load_sheet
from sheets import along_x, record, result_of, rows

MACROS = r"""
[macros]
vect = '\boldsymbol{#1}'
'\Rey' = '\mathrm{Re}'
pd = ['\frac{\partial #1}{\partial #2}', 2]
nth = ['#2_{#1}', 2, 'n']
alpha = 'a'
"""


def sheet_with(write_sheet, macros=MACROS, top="", latex="y"):
    text = record(
        "y = 2 * x", rows(lambda x: 2 * x, *along_x(1, 2, 5)), top=top, x="1", y=f"1; latex = '{latex}'"
    )
    return write_sheet({"formulas/sheet.toml": macros, "formulas/x.toml": text})


def test_symbols_and_shown_latex_are_written_out(write_sheet):
    shared = "[symbols]\nx = { unit = '1', meaning = 'x', latex = '\\nth x' }\nalpha = { unit = '1', meaning = 'a' }"
    text = record("y = alpha * x", top=r"shown = ['\pd{\Rey}{\nth[0]t}']", y=r"1; latex = '\vect{F}'")
    sheet = load_sheet(write_sheet({"formulas/sheet.toml": MACROS + shared, "formulas/x.toml": text}))
    latex = {name: symbol.latex for name, symbol in sheet["X1"].symbols.items()}
    assert latex == {"y": r"\boldsymbol{F}", "x": "x_{n}", "alpha": r"\alpha"}
    assert sheet["X1"].shown == (r"\frac{\partial \mathrm{Re} }{\partial t_{0}}",)
    assert sheet.macros[r"\Rey"].body == r"\mathrm{Re}"


@pytest.mark.parametrize(("body", "flaw"), [("x", "both shown as x"), ("y = 1", "shown and not tested")])
def test_an_edit_of_a_macro_reaches_the_judge(write_sheet, body, flaw):
    assert result_of(sheet_with(write_sheet, "macros.out = 'z'", latex=r"\out")).status == "checked"
    result = result_of(sheet_with(write_sheet, f"macros.out = '{body}'", latex=r"\out"))
    assert result.status != "checked" and flaw in result.model_dump_json()


def test_an_edit_of_a_macro_reaches_the_proofreader(write_sheet):
    top = "notes = 'So $\\out$.'\nshown = ['\\out']"
    assert not result_of(sheet_with(write_sheet, "macros.out = 'z'", top)).misprints
    misprints = result_of(sheet_with(write_sheet, "", top)).misprints
    assert [(each.line, "[macros]" in each.remedy) for each in misprints] == [(4, True), (5, True)]


def test_a_macro_without_its_argument_is_reported_where_it_is_used(write_sheet):
    (misprint,) = result_of(sheet_with(write_sheet, top="notes = '''\nSo\n$\\vect$'''")).misprints
    assert misprint.line == 6 and r"\vect lacks an argument" in misprint.cause
    with pytest.raises(SheetError, match=r"x\.toml:7: \\vect lacks an argument"):
        load_sheet(sheet_with(write_sheet, latex=r"\vect"))


@pytest.mark.parametrize(
    ("entry", "cause"),
    [
        (r"a = 'x\a'", "does not end"),
        (r"a = '\a{#1#1}'", "does not end"),
        (r"a = '\mathbff{#1}'", r"\mathbff is not known"),
        (r"a = '\ifx#1'", r"uses \ifx"),
        ("a = '}{'", "do not pair"),
        ("a = '5%'", "stray %"),
        ("a = '#x'", "stray #"),
        ("a = ['#2', 1]", "uses #2"),
        ("a = ['#1', true]", "cannot be"),
        ("a = 3", "cannot be 3"),
        ("a2 = 'x'", "cannot be the name"),
        (r"'\ok' = 'x'", "declared twice"),
        (r'a = "\beta"', "control character"),
    ],
)
def test_a_faulty_macro_is_an_error_at_its_line(write_sheet, entry, cause):
    with pytest.raises(SheetError) as raised:
        load_sheet(sheet_with(write_sheet, f"[macros]\nok = '\\left('\n{entry}"))
    (problem,) = raised.value.problems
    assert (problem.file, problem.line) == ("formulas/sheet.toml", 3) and cause in problem.cause


def test_what_is_shared_can_be_read_before_there_is_a_record(write_sheet):
    assert not load_shared(write_sheet({"formulas/.keep": ""})).macros
    symbols = "[symbols]\nRe = { unit = '1', meaning = 'Reynolds number', latex = '\\Rey' }"
    shared = load_shared(write_sheet({"formulas/sheet.toml": MACROS + symbols}))
    assert shared.declared["Re"].latex == shared.macros[r"\Rey"].body
    with pytest.raises(SheetError, match=r"sheet\.toml:1: "):
        load_shared(write_sheet({"formulas/sheet.toml": "macros = 3"}))
