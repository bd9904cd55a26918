"""`eval` and the API warn outside what the last `verify` tested."""

import os
import re

import pytest

import formulasheet
from formulasheet.calculate.calculator import Calculator
from formulasheet.cli import main
from formulasheet.judge.results import FormulaResult
from formulasheet.loading.layout import RESULTS_FILE
from formulasheet.loading.sheet import load_sheet
from formulasheet.verification.freshness import bases_of
from formulasheet.verification.results import Results, write_results
from regime_records import BUCKLING, FRICTION, formula_of, record_of
from sheets import OHM, OHM_ROWS, check

SPANS = [{"Re": (100, 2000)}, {"Re": (1e4, 8e4)}]
BEYOND = "equation 2 (Smooth pipe, turbulent) was tested only from 10000 to 80000, not at Re = 5000"


@pytest.fixture
def verified(write_sheet):
    root = write_sheet({"formulas/x.toml": FRICTION})
    result = FormulaResult(
        id="X1", file="formulas/x.toml", status="checked", units_ok=True, tested_by_equation=SPANS
    )
    bases = bases_of(load_sheet(root), {"X1": result})
    write_results(root, Results(environment={}, formulas=[result], bases=bases))
    return root


def warnings_of_eval(root, capsys, reynolds):
    assert main(["eval", "X1", f"Re={reynolds}", "--root", str(root)]) == 0
    return capsys.readouterr().err


def test_eval_and_the_api_warn_by_the_spans_of_the_equation_in_use(verified, capsys):
    assert warnings_of_eval(verified, capsys, 2000) == ""
    assert warnings_of_eval(verified, capsys, 5000) == f"Warning: {BEYOND}.\n"
    with pytest.warns(UserWarning, match="was tested only"):
        assert formulasheet.load(verified)["X1"].evaluate(Re=5000).warnings == (BEYOND,)


def test_spans_from_before_an_edit_of_the_record_are_not_used(verified, capsys):
    record = verified / "formulas/x.toml"
    record.write_text(FRICTION.replace("64", "16"), encoding="utf-8")
    os.utime(record, (0, 0))  # As when an older file is moved into its place.
    assert warnings_of_eval(verified, capsys, 5000) == ""


def test_a_record_that_is_saved_as_it_was_keeps_its_spans(verified, capsys):
    later = (verified / RESULTS_FILE).stat().st_mtime + 5
    os.utime(verified / "formulas/x.toml", (later, later))
    assert warnings_of_eval(verified, capsys, 5000) == f"Warning: {BEYOND}.\n"


def test_eval_finds_the_spans_of_a_record_that_takes_symbols_and_macros_from_its_sheet(write_sheet, capsys):
    header = "[macros]\nvolt = 'U'\n[symbols]\nR = { unit = 'ohm', meaning = 'resistance' }\n"
    record = re.sub(r"(?m)^R = .*\n", "", OHM) + check(OHM_ROWS)
    root = str(write_sheet({"formulas/x.toml": record, "formulas/sheet.toml": header}))
    assert main(["verify", "--no-site", "--root", root]) == 0
    assert main(["eval", "E1", "I=1", "R=1e9", "--root", root]) == 0
    assert "was tested only" in capsys.readouterr().err


def test_damaged_results_stop_no_calculation(verified, capsys):
    (verified / RESULTS_FILE).write_text("{", encoding="utf-8")
    assert warnings_of_eval(verified, capsys, 5000) == ""


def test_a_batch_and_a_symbol_that_is_solved_for_are_held_to_the_spans_too(write_sheet):
    friction = Calculator(formula_of(write_sheet, FRICTION), tested=SPANS)
    batch = friction.evaluate(Re=[1000, 5000, 20000, 90000])
    assert batch.warnings == (f"{BEYOND}, and at 1 more of 4 points",)
    assert friction.evaluate("Re", f=1).warnings[0].endswith("from 100 to 2000, not at Re = 64")


def test_an_inequality_is_held_to_the_spans_of_its_regime(write_sheet):
    rod = Calculator(formula_of(write_sheet, BUCKLING), warn=True, tested=[{"L": (1, 9)}, {"L": (10, 50)}])
    with pytest.warns(UserWarning, match=r"equation 2 \(Long\) was tested only from 10 to 50") as caught:
        assert rod.holds(F=0.5, a=1, L=100)
    assert len(caught) == 1


def test_a_value_outside_its_range_gets_just_that_warning(write_sheet):
    formula = formula_of(write_sheet, record_of("y = x", y="m", x='unit = "mm", range = [0, 50]'))
    calculator = Calculator(formula, tested=[{"x": (0.001, 0.01)}])
    assert calculator.evaluate(x=20).warnings == (
        "the equation was tested only from 1 to 10 mm, not at x = 20 mm",
    )
    assert calculator.evaluate(x=60).warnings == ("x = 60 mm is outside its range, 0 to 50 mm",)


def test_a_value_outside_the_when_gets_just_that_warning(write_sheet):
    friction = Calculator(formula_of(write_sheet, FRICTION), tested=SPANS)
    (warning,) = friction.solve("f", {"Re": 5000}, equation=1).warnings
    assert "is claimed only where Re < 2300" in warning


def test_one_entry_of_a_long_vector_is_named(write_sheet):
    formula = formula_of(write_sheet, record_of("y = sum(x[i], i)", y="m", x='unit = "m", shape = ["n"]'))
    found = Calculator(formula, tested=[{"x": (0, 99.5)}]).evaluate(x=list(range(200)))
    assert found.warnings == ("the equation was tested only from 0 to 99.5 m, not at x[101] = 100 m",)
