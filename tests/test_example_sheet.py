"""The example sheet of many fields keeps its marks, and so does the starter."""

import json

import pytest

from formulasheet.cli import main
from sheets import copy_records_and_checks


@pytest.fixture
def run(tmp_path, capsys):
    """Run a command that must succeed on the sheet in `tmp_path`, and give what it printed."""

    def run(*arguments):
        status = main([*arguments, "--root", str(tmp_path)])
        out, err = capsys.readouterr()
        assert status == 0, out + err
        return out

    return run


def test_the_sheet_verifies_strictly_and_calculates_in_celsius(example_sheet, run, tmp_path):
    copy_records_and_checks(example_sheet.root, tmp_path)

    run("verify", "--strict", "--no-site")
    formulas = json.loads((tmp_path / "build" / "results.json").read_text(encoding="utf-8"))["formulas"]
    assert [formula["status"] for formula in formulas] == ["checked"] * 34
    assert not any(formula["planted"]["excused"] for formula in formulas)
    assert not any(formula["notices"] for formula in formulas)
    assert max(formula["resolution"] for formula in formulas) <= 0.01

    # A law that holds for any medium answers for one denser than any that was tested.
    index = json.loads(run("eval", "O2", "θ_c=15", "n₂=1", "--for", "n₁", "--json"))["n₁"]
    assert index["value"] == pytest.approx(3.8637, abs=1e-4)

    # The table has 3.169 kPa at 25 °C. The fit's 0.4 % is worth 0.07 K there.
    dew_point = json.loads(run("eval", "T1", "p=3.169 kPa", "--json"))["T"]
    assert dew_point["unit"] == "°C"
    assert dew_point["value"] == pytest.approx(25, abs=0.07)

    # Water boils at 99.97 °C. A fit in mmHg and °C takes other units, and its 1 % is worth 0.28 K there.
    boiling_point = json.loads(run("eval", "T4", "p=1 atm", "--json"))["T"]
    assert boiling_point["unit"] == "°C"
    assert boiling_point["value"] == pytest.approx(99.97, abs=0.28)


def test_the_starter_sheet_has_its_marks_and_no_notice(run, tmp_path):
    assert main(["init", str(tmp_path)]) == 0
    run("verify", "--strict", "--no-site")
    formulas = json.loads((tmp_path / "build" / "results.json").read_text(encoding="utf-8"))["formulas"]
    assert [(formula["status"], formula["notices"]) for formula in formulas] == [("checked", [])] * 2
