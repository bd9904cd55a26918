import pytest

import formulasheet
from formulasheet.cli import main
from formulasheet.errors import SheetError
from formulasheet.quantities.unit import parse_unit

RECORD = """id = "A"
title = "Volume pumped"
equations = [{ is = "V = Q * t", when = "V < '100 UNIT'" }]
[symbols]
V = { unit = "UNIT", meaning = "amount", example = "6 UNIT" }
Q = { unit = "UNIT/day", meaning = "rate", example = 3 }
t = { unit = "day", meaning = "time", example = 2 }
[[checks]]
title = "Tank readings"
kind = "reference"
rows = "tank.csv"
absolute = "1e-6 UNIT"
"""


def write(root, unit):
    (root / "formulas").mkdir()
    (root / "formulas/A.toml").write_text(RECORD.replace("UNIT", unit))
    (root / "formulas/tank.csv").write_text(f"V ({unit}),Q,t\n6,3,2\n35,5,7\n44,11,4\n")


@pytest.mark.parametrize("unit", ["bbl", "Mgal", "Mlb", "MBtu", "koz", "Grad"])
def test_a_record_in_an_ambiguous_unit_opens_with_a_warning(tmp_path, unit):
    write(tmp_path, unit)
    pumped = formulasheet.load(tmp_path)["A"]
    with pytest.warns(UserWarning, match=f"1 {unit}.* is read as"):
        result = pumped.solve("V", {"Q": f"4 ± 0.1 {unit}/day", "t": "12 h"}, unit=unit, draws=0)
    assert (result.value, result.u, result.unit) == (pytest.approx(2), pytest.approx(0.05), unit)
    with pytest.raises(SheetError):
        parse_unit(unit)


def test_such_a_record_is_checked_and_published_with_a_notice(tmp_path, monkeypatch, capsys):
    write(tmp_path, "bbl")
    monkeypatch.chdir(tmp_path)
    assert main(["verify"]) == 0
    said = capsys.readouterr().out
    assert "1 checked" in said
    assert "V: 1 bbl is read as 0.11924 m^3" in said
    assert "oil_barrel" in said


@pytest.mark.parametrize("text", ["N m/(rad K)", "V s/(rad K)", "mV/(deg/s)/K"])
def test_a_temperature_coefficient_may_be_per_angle(text):
    assert parse_unit(text).angle == -1
