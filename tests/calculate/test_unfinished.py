import pytest

import formulasheet
from formulasheet.cli import main
from formulasheet.errors import SheetError
from sheets import OHM, record

NEWTON = record("F = m * a", F="?", m="g", a="m/s^2")


@pytest.fixture
def evaluated(write_sheet, capsys):
    def run(text, *words):
        status = main(["eval", "X1", *words, "--root", str(write_sheet({"formulas/a.toml": text}))])
        return status, *capsys.readouterr()

    return run


def test_a_result_says_that_its_unit_is_not_known(evaluated):
    status, out, err = evaluated(NEWTON, "m=2000", "a=3")
    assert (status, out.splitlines()[0]) == (0, "F = 6 (unit not known)")
    assert "the unit of F is not known" in err
    assert "m is in g and enters the equation in kg, but nothing converts F" in err


def test_units_in_si_draw_no_warning_of_a_conversion(evaluated):
    _, out, err = evaluated(NEWTON.replace('"g"', '"kg"'), "F=6 ± 2 %", "a=3")
    assert out.startswith("m = 2.000 ± 0.040 kg")
    assert "the unit of F is not known" in err
    assert "enters the equation" not in err


@pytest.mark.parametrize(
    "words",
    [
        ["F=6 N", "a=3"],
        ["F=6 %", "a=3"],
        ["F=6 ± 1 N", "a=3"],
        ["m=2", "a=3", "--unit", "N"],
        ["m=2", "a=3", "--unit", "1"],
    ],
)
def test_nothing_converts_to_or_from_an_unknown_unit(evaluated, words):
    status, out, err = evaluated(NEWTON, *words)
    assert (status, out) == (2, "")
    assert "unit is not known yet" in err


def test_such_a_result_is_no_input_for_a_symbol_with_a_unit(write_sheet):
    ratio = record("y = 2 * x", id="X2", x="1", y="1")
    sheet = formulasheet.load(write_sheet({"formulas/a.toml": NEWTON, "formulas/b.toml": ratio}))
    with pytest.warns(UserWarning, match="F"):
        force = sheet["X1"].evaluate(m=2000, a=3)
    with pytest.raises(SheetError, match="unit is not known yet"):
        sheet["X2"].evaluate(x=force)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (OHM.replace("E1", "X1"), ["I=2", "R=3"]),
        (record("x < y", x="m", y="m"), ["x=1", "y=2"]),
        (record("x < y", x="m", y="m"), ["y=2", "--for", "x"]),
        (record("x^2 + y^2 >= 0", x="m", y="m"), ["y=2", "--for", "x"]),
        (record([], c="m; value = 3"), []),
    ],
)
def test_a_draft_gives_the_same_answer_and_says_what_it_is(evaluated, text, words):
    _, answer, _ = evaluated(text, *words)
    status, out, err = evaluated("draft = true\n" + text, *words)
    assert (status, out) == (0, answer)
    assert err.count("X1 is a draft") == 1
