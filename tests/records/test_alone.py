"""`eval` reads one record, and none of its evidence."""

import subprocess
import sys
from dataclasses import replace

import pytest

from formulasheet.errors import SheetError
from formulasheet.files import observing_reads
from formulasheet.loading.alone import load_alone
from sheets import OHM, OHM_ROWS, check


def test_each_formula_of_the_first_sheet_is_as_it_is_in_the_whole(repository, first_sheet):
    for formula in list(first_sheet.formulas.values())[::4]:
        alone = load_alone(repository, formula.id)
        assert repr(alone) == repr(replace(formula, checks=(), sweeps=()))
        assert alone.as_typed == formula.as_typed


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


def test_a_calculation_with_a_budget_imports_no_heavy_library_the_second_time(write_sheet):
    root = write_sheet({"formulas/a.toml": OHM + check(OHM_ROWS), "build/.keep": ""})
    code = "import sys; from formulasheet.cli import main; main(sys.argv[1:]); print(*sys.modules)"
    command = [sys.executable, "-c", code, "eval", "E1", "I=2+-0.1 mA", "R=3+-0.1", "--root", str(root)]
    first, second = (subprocess.run(command, capture_output=True, check=True).stdout for _ in range(2))
    assert first.splitlines()[:-1] == second.splitlines()[:-1] and b"Monte Carlo" in second
    heavy = {b"scipy", b"sympy", b"pint", b"mujoco", b"formulasheet.evidence", b"formulasheet.judge"}
    assert b"pint" in first.split() and heavy.isdisjoint(second.split())
