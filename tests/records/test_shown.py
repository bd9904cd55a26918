import pytest

from formulasheet.cli import main
from formulasheet.errors import SheetError
from formulasheet.loading.sheet import load_sheet
from formulasheet.records.toml import looks_like_record
from sheets import OHM, OHM_ROWS, check, result_of

ALIGNED = r"\begin{aligned} a &= b \\ c &= d \end{aligned}"
ONLY_SHOWN = f"id = 'S1'\ntitle = 'Shown'\nshown = ['{ALIGNED}']\n"


def test_it_needs_no_equations_and_no_symbols(write_sheet):
    root = write_sheet({"formulas/s.toml": ONLY_SHOWN})
    formula, result = load_sheet(root)["S1"], result_of(root)
    assert (formula.shown, formula.equations, formula.is_definition) == ((ALIGNED,), (), False)
    assert (result.status, result.misprints) == ("unchecked", [])
    assert looks_like_record(root / "formulas/s.toml")


def test_it_withholds_the_mark(write_sheet):
    assert result_of(write_sheet({"formulas/a.toml": OHM + check(OHM_ROWS)})).status == "checked"
    result = result_of(write_sheet({"formulas/a.toml": "shown = 'P = VI'\n" + OHM + check(OHM_ROWS)}))
    assert result.status == "weak"
    assert [(flaw.line, flaw.cause) for flaw in result.flaws] == [(1, "the LaTeX in 'shown' is not tested")]


def test_what_cannot_be_typeset_is_a_misprint_on_its_own_line(write_sheet):
    text = "id = 'S1'\ntitle = 'Shown'\nshown = [\n  'a = b',\n  '''c =\n  \\blorp d''',\n]\n"
    (misprint,) = result_of(write_sheet({"formulas/s.toml": text})).misprints
    assert misprint.line == 6
    assert r"\blorp is not known" in misprint.cause


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (ONLY_SHOWN + check("rows = [{ a = 1 }]"), ":5: 'checks' needs an equation"),
        (ONLY_SHOWN + "equations = ['a = b']", "has no symbols"),
        (ONLY_SHOWN + "assumes = ['a > 0']", "has no symbols"),
        (ONLY_SHOWN.replace(ALIGNED, " "), ":3: 'shown' cannot be ' '"),
        (ONLY_SHOWN.replace(f"'{ALIGNED}'", ""), "the key 'equations' is missing"),
        (OHM + "shown = ['a']", "Move it above"),
    ],
)
def test_refusals(write_sheet, text, message):
    with pytest.raises(SheetError, match=message):
        load_sheet(write_sheet({"formulas/s.toml": text}))


@pytest.mark.parametrize("words", [[], ["a=1"], ["--for", "a"]])
def test_eval_says_that_there_is_no_equation(write_sheet, capsys, words):
    assert main(["eval", "S1", *words, "--root", str(write_sheet({"formulas/s.toml": ONLY_SHOWN}))]) == 2
    assert "formulas/s.toml:3: S1 has no equation to calculate with" in capsys.readouterr().err
