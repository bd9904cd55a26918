"""Reading a measurement, from the record or from a table file."""

import hashlib
import math

import pytest
from pytest import approx

from formulasheet.errors import SheetError
from formulasheet.loading.sheet import load_sheet
from sheets import OHM, check, measurement, record, result_of

TABLE = "I,V,u(V)\n1,4.01,0.02\n2,7.98,0.02\n3,12.02,0.02\n4,15.99,0.02\n"
FROM_FILE = check('rows = "t.csv"\nfit = ["R"]', kind="measurement")
ROWS = {"I": [1, 2, 3, 4], "V": ["4.01 ± 0.02", "7.98(2)", "12.02 ± 0.02 V", "15990 ± 20 mV"]}


def observations(write_sheet, text, table=""):
    (formula,) = load_sheet(write_sheet({"formulas/a.toml": text, "formulas/t.csv": table})).formulas.values()
    return formula.checks[0].method.observations


@pytest.mark.parametrize(
    "table",
    [
        "I,V,u(V)\n1,4,0.02\n2,8,0.04",
        "I,V (mV),u(V)\n1,4000,20\n2,8000,40",
        "I,V,u(V) (mV)\n1,4,20\n2,8,40",
        "I,u(V) [%],V\n1,0.5,4\n2,0.5,8",
        "I,V,u(V)\nA,V,mV\n1,4,20\n2,8,40",
        "I\tV\tu(V) / mV\n1\t4\t±20\n2\t8\t±40",
        "I,V,u(V)\n1,4,20 mV\n2,8,0.5 %",
        "I;V;u(V)\n1;4,0;0,02\n2;8,0;0,04",
        "I,V\n1,4 ± 0.02\n2,8 +/- 0.04",
        "I,V (mV)\n1,4000 ± 20\n2,8000(40)",
        "I,V\n1,4 V ± 20 mV\n2,(8 ± 0.04) V",
        "I;V\n1;4,000 ± 0,020\n2;8,000 ± 0,040",
        "I,V,u(V)\n1,4 ± 0.02,\n2,8,0.04",
    ],
)
def test_a_table_gives_its_uncertainties_in_columns_or_in_cells(write_sheet, table):
    rows = observations(write_sheet, OHM + check('rows = "t.csv"', kind="measurement"), table)
    assert list(rows.values["V"]) == approx([4, 8])
    assert {name: list(u) for name, u in rows.u.items()} == {"V": approx([0.02, 0.04])}


@pytest.mark.parametrize(
    "table", ["θ (°C),u(θ) (°C),A,u(A)\n20,0.5,30,1", "theta (°F),u(theta),A\n68,0.9,30 ± 1"]
)
def test_an_uncertainty_is_a_difference_in_its_unit(write_sheet, table):
    text = record("theta = A * theta", check('rows = "t.csv"', kind="measurement"), theta="K", A="deg")
    rows = observations(write_sheet, text, table)
    assert (rows.values["theta"][0], rows.u["theta"][0], rows.u["A"][0]) == approx(
        (293.15, 0.5, math.pi / 180)
    )


def test_a_rows_own_uncertainty_goes_before_the_declared_one(write_sheet):
    text = OHM + measurement({"I": [1, 2], "V": ["4 ± 0.1", 8]}, 'uncertainty = { V = "1 %", I = "5 mA" }')
    rows = observations(write_sheet, text)
    assert [*rows.u["V"], *rows.u["I"]] == approx([0.1, 0.08, 0.005, 0.005])


def test_the_result_has_the_files_hash_and_follows_a_change(write_sheet):
    for table, validated in [(TABLE, True), ("# Simulated by hand\n" + TABLE, False), (TABLE, True)]:
        root = write_sheet({"formulas/a.toml": OHM + FROM_FILE, "formulas/t.csv": table})
        result = result_of(root)
        digest = hashlib.sha256((root / "formulas/t.csv").read_bytes()).hexdigest()
        assert (result.checks[0].passed, result.validated) == (True, validated)
        assert result.checks[0].measurement.sha256 == digest
    root = write_sheet({"formulas/t.csv": TABLE.replace("7.98", "8.98")})
    assert result_of(root).checks[0].point_label == "formulas/t.csv:3"
    assert result_of(root).status == "failed"


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("2,7.98,", "V has no uncertainty in this row"),
        ("2,7.98,0", "the uncertainty of V is 0"),
        ("2,7.98,-0.02", "is negative"),
        ("2,7.98,2 kg", "does not convert"),
        ("2,7.98,small", "is no uncertainty"),
        ("2,7.98 ± 0.02,0.02", "two uncertainties"),
        ("2,,0.02", "no value beside it"),
        (",7.98,0.02", "this row lacks I"),
    ],
)
def test_a_faulty_row_of_a_file_is_located(write_sheet, row, cause):
    with pytest.raises(SheetError, match=f"^formulas/t.csv:3: .*{cause}"):
        observations(write_sheet, OHM + FROM_FILE, TABLE.replace("2,7.98,0.02", row))


@pytest.mark.parametrize(
    ("text", "at", "cause"),
    [
        (measurement({**ROWS, "V": ["4 ± 0.1", 8, 12, 16]}), "I = 2.0", "V has no uncertainty in this row"),
        (measurement({"I": [1], "V": ["4 ± 0"]}), "I = 1.0", "the uncertainty of V is 0"),
        (measurement({"I": [1], "V": [4]}), "rows", "the rows have no uncertainties"),
        (measurement(ROWS, "uncertainty = { I = 0 }"), "uncertainty", "the uncertainty of I is 0"),
        (measurement(ROWS, "uncertainty = { R = 1 }"), "uncertainty", "no row gives R"),
        (measurement(ROWS, "common = { I = 1 }"), "common", "the rows give I too"),
        (
            measurement({name: each[:3] for name, each in ROWS.items()}, 'fit = "R"'),
            "rows",
            "3 rows cannot test",
        ),
        (measurement(ROWS, 'fit = ["V"]'), "fit", "both measured and fitted"),
        (measurement(ROWS, 'fit = ["Z"]'), "fit", "undeclared symbol 'Z'"),
        (measurement(ROWS, 'fit = ["g"]'), "fit", "g is a constant"),
        (measurement(ROWS, "tolerance = 0.1"), "tolerance", "a measurement has no 'tolerance'"),
        (measurement(ROWS, 'model_error = "1 %"').replace("A reason.", ""), "model_error", "has no reason"),
        (measurement(ROWS, 'rivals = ["V = I"]'), "rivals", "units disagree in the rival"),
        (check('rows = [{ V = 1 }]\nfit = ["R"]'), "fit", "'fit' is only for a measurement"),
        (check('call = "math:sin"', kind="measurement"), "[[checks]]", "the measurement has no rows"),
    ],
    ids=lambda value: "" if "\n" in value else value,
)
def test_a_faulty_record_has_one_problem_at_its_line(write_sheet, text, at, cause):
    text = OHM + 'g = { unit = "1", meaning = "a constant", value = 2 }\n' + text
    with pytest.raises(SheetError) as refusal:
        observations(write_sheet, text)
    (problem,) = refusal.value.problems
    assert cause in problem.cause and at in text.split("\n")[problem.line - 1]
