"""`eval` reads one record, and none of its evidence."""

import subprocess
import sys
from dataclasses import replace

import pytest

from formulasheet.cli import main
from formulasheet.errors import SheetError
from formulasheet.evidence import CheckRecord
from formulasheet.files import observing_reads
from formulasheet.loading.alone import KEYS_OF_EVIDENCE, load_alone
from formulasheet.loading.checks import SweepRecord
from formulasheet.loading.sheet import load_sheet
from sheets import OHM, OHM_ROWS, check


def test_each_formula_of_the_first_sheet_is_as_it_is_in_the_whole(repository, first_sheet):
    for formula in list(first_sheet.formulas.values())[::4]:
        alone = load_alone(repository, formula.id)
        assert repr(replace(alone, checks=(), sweeps=())) == repr(replace(formula, checks=(), sweeps=()))
        assert alone.as_typed == formula.as_typed
        is_read_whole = "[checks." in formula.document.text
        assert bool(alone.checks or alone.sweeps) == is_read_whole, formula.id


def test_a_table_is_not_opened(write_sheet):
    root = write_sheet({"formulas/a.toml": OHM + check('rows = "a.csv"'), "formulas/a.csv": "V,I,R\n6,2,3"})
    opened = []
    with observing_reads(opened.append):
        assert load_alone(root, "E1").title == "Ohm's law"
    assert {path.name for path in opened} == {"a.toml"}


@pytest.mark.parametrize(
    "content", [OHM.encode("utf-16"), OHM.replace('"E1"', '"\\u00451"').encode()], ids=["UTF-16", "escaped"]
)
def test_the_record_is_found_however_its_id_is_stored(write_sheet, content):
    assert load_alone(write_sheet({"formulas/a.toml": content}), "E1").title == "Ohm's law"


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"formulas/b.toml": OHM}, "duplicate ID"),
        ({"formulas/b.toml": OHM.replace("E1", "e1").encode("utf-16")}, "duplicate ID"),
        ({"formulas/a.toml": OHM + check(f'{OHM_ROWS}\nassumes = ["I < 1"]')}, "Move it above"),
        ({"formulas/a.toml": OHM + check(f"{OHM_ROWS}\ndraft = true")}, "Move it above"),
        ({"formulas/a.toml": OHM.replace("I * R", "I * Z")}, "a.toml:3"),
        ({"formulas/a.toml": OHM.replace("E1", "E2")}, "no formula has the ID 'E1'"),
    ],
)
def test_what_could_change_the_answer_is_refused(write_sheet, files, message):
    root = write_sheet({"formulas/a.toml": OHM} | files)
    with pytest.raises(SheetError, match=message):
        load_alone(root, "E1")


@pytest.mark.parametrize(
    "ending",
    [
        check(f"{OHM_ROWS}\nV = {{ unit = 'mV' }}"),
        check(f"{OHM_ROWS}\nwhen = 'I < 1'"),
        check(f"{OHM_ROWS}\nassume = ['I < 1']"),
        check(f"{OHM_ROWS}\nequations = ['V = 2 * I * R']"),
        check(f"{OHM_ROWS}\nequations = 'V = 2 * I * R'"),
        check("[[checks.rows]]\nV = 6\nI = 2\nR = 3\nassumes = ['I < 1']"),
        check(OHM_ROWS) + "\n[[sweeps]]\ntolerance = 1",
        "[checks]\nassumes = ['I < 1']",
    ],
)
def test_a_line_that_has_landed_in_the_evidence_is_refused_as_verify_refuses_it(write_sheet, ending):
    root = write_sheet({"formulas/a.toml": OHM + ending})
    with pytest.raises(SheetError) as whole:
        load_sheet(root)
    with pytest.raises(SheetError) as alone:
        load_alone(root, "E1")
    assert str(alone.value) == str(whole.value)


def test_a_misplaced_symbol_is_refused_even_if_a_check_has_a_key_of_its_name(write_sheet):
    header = "[symbols]\ngoal = { unit = '1', meaning = 'a factor', value = 1 }"
    record = OHM.replace("I * R", "goal * I * R") + check(f"{OHM_ROWS}\ngoal = {{ value = 2 }}")
    with pytest.raises(SheetError, match="goal"):
        load_alone(write_sheet({"formulas/a.toml": record, "formulas/sheet.toml": header}), "E1")


def test_the_keys_of_evidence_are_those_of_its_models():
    assert {"checks": {*CheckRecord.model_fields}, "sweeps": {*SweepRecord.model_fields}} == KEYS_OF_EVIDENCE


def test_eval_gives_no_number_without_a_warning_once_a_failed_formula_has_lost_its_table(write_sheet, capsys):
    record = OHM.replace("I * R", "2 * I * R") + check('rows = "a.csv"')
    root = write_sheet({"formulas/a.toml": record, "formulas/a.csv": "V,I,R\n6,2,3"})
    assert main(["verify", "--root", str(root)]) == 1
    (root / "formulas/a.csv").unlink()
    assert main(["eval", "E1", "I=2", "R=3", "--root", str(root)]) == 2
    assert "there is no file 'a.csv'" in capsys.readouterr().err


def test_a_calculation_with_a_budget_imports_no_heavy_library_the_second_time(write_sheet):
    root = write_sheet({"formulas/a.toml": OHM + check(OHM_ROWS), "build/.keep": ""})
    code = "import sys; from formulasheet.cli import main; main(sys.argv[1:]); print(*sys.modules)"
    command = [sys.executable, "-c", code, "eval", "E1", "I=2+-0.1 mA", "R=3+-0.1", "--root", str(root)]
    first, second = (subprocess.run(command, capture_output=True, check=True).stdout for _ in range(2))
    assert first.splitlines()[:-1] == second.splitlines()[:-1] and b"Monte Carlo" in second
    heavy = {b"scipy", b"sympy", b"pint", b"mujoco", b"formulasheet.evidence", b"formulasheet.judge"}
    assert b"pint" in first.split() and heavy.isdisjoint(second.split())
