"""`formulasheet eval --table`."""

import csv
import datetime
import io
import json
import os
import shlex
import subprocess
import sys

import numpy as np
import pytest

import formulasheet
from formulasheet.calculate import rows as calculating
from formulasheet.cli import main
from regime_records import claimed, record_of
from sheets import OHM, OHM_ROWS, check
from spreadsheets import as_xlsx, workbook_of

REGIMES = record_of(
    claimed("y = 2 * x * a", "x < 1", "Low"),
    claimed("y ~= x^2 + a", "x > 2", "High"),
    x='unit = "1", range = [0.1, 4]',
    y="1",
    a="1",
)


@pytest.fixture
def run(write_sheet, capsys, monkeypatch):
    """Calculate a table with a record, and give the exit status, the rows and the lines of standard error."""

    def run(table, line="", record=OHM, separator=","):
        monkeypatch.chdir(write_sheet({"formulas/x.toml": record, "t.csv": table}))
        status = main(["eval", record.split('"')[1], "--table", "t.csv", *shlex.split(line)])
        out, err = capsys.readouterr()
        return status, list(csv.reader(io.StringIO(out, newline=""), delimiter=separator)), err.splitlines()

    return run


def test_the_result_follows_the_columns_as_they_were(run):
    status, rows, err = run("id,I (mA),when,mass\n007,500,2024-01-05,1.50\n008,2.5e3,,17\n", "R=4 --unit kV")
    assert (status, err) == (0, [])
    assert rows == [
        ["id", "I (mA)", "when", "mass", "V (kV)"],
        ["007", "500", "2024-01-05", "1.50", "0.002"],
        ["008", "2.5e3", "", "17", "0.01"],
    ]


def test_uncertainties_come_from_a_column_a_cell_or_the_command_line(run):
    _, rows, err = run("I (mA),u(I),R\n2000,100,3\n2000,5 %,3\n2000 ± 100,,3\n2000,,3\n")
    assert rows[0][3:] == ["V (V)", "u(V) (V)", "note"] and rows[3][0] == "2000 ± 100"
    assert [float(row[4]) for row in rows[1:]] == pytest.approx([0.3, 0.3, 0.3, 0])
    assert err == ["Warning: t.csv:5: I has no uncertainty here, and counts as exact."]
    assert run("I\n2\n", "R='3 ± 0.5'")[1] == [["I", "V (V)", "u(V) (V)"], ["2", "6", "1"]]


CASES = {
    "regimes": (REGIMES, "", {"x": (0, 5), "a": (1, 2)}),
    "regimes backwards": (REGIMES, "--for x", {"y": (-2, 25), "a": (1, 2)}),
    "one equation": (REGIMES, "--equation 2", {"x": (0, 5), "a": (1, 2)}),
    "roots": (record_of("y = x * (4 - x)", x='unit = "1", range = [0, 3]', y="1"), "--for x", {"y": (-3, 5)}),
    "within": (record_of("y = x * (4 - x)", x="1", y="1"), "--for x --within 2 9", {"y": (-3, 5)}),
    "chain": (
        record_of("z = sqrt(y) / a", "y = x - 1", x="1", y="1", z="1", a="1"),
        "--for z",
        {"x": (0, 5), "a": (1, 2)},
    ),
    "temperature": (
        record_of("T = Q / C", T="K", Q="J", C="J/K"),
        "--unit degC",
        {"Q": (1, 900), "C": (1, 2)},
    ),
    "boundary": (
        record_of("a * x <= y", x="1", y="1", a='unit = "1", signed = true'),
        "--for x",
        {"y": (1, 5), "a": (0.5, 2)},
    ),
    "step": (
        record_of("y = floor(x) * a", x="1", y="1", a="1", assumes=["a < 1.5"]),
        "",
        {"x": (0, 5), "a": (1, 2)},
    ),
}


@pytest.mark.parametrize(("record", "line", "spans"), CASES.values(), ids=CASES)
def test_every_row_is_what_a_single_eval_gives(run, capsys, record, line, spans):
    rng = np.random.default_rng(1)
    typed = [[f"{rng.uniform(*span):.3f} ± 0.05" for span in spans.values()] for _ in range(24)]
    status, (header, *rows), _ = run("\n".join(map(",".join, [spans, *typed])), line, record)
    width, statuses = len(spans), set()
    for cells, row in zip(typed, rows, strict=True):
        given = [f"{name}={cell}" for name, cell in zip(spans, cells, strict=True)]
        statuses.add(alone := main(["eval", "X1", *given, *shlex.split(line), "--json", "--draws", "0"]))
        out, err = capsys.readouterr()
        note = row[-1] if header[-1] == "note" else ""
        if alone:
            assert row[width : width + 2] == ["", ""] and note and err.startswith(note)
            continue
        found = json.loads(out)[header[width].split()[0]]
        assert [float(row[width]), float(row[width + 1])] == pytest.approx(
            [found["value"], found["u"]], rel=1e-13
        )
        assert len(note.split("; ") if note else []) == len(found["warnings"]) + (found["relation"] != "=")
    assert 0 in statuses and status == max(statuses)


def test_no_digit_is_lost(run):
    assert float(run("V,R\n1,3\n")[1][1][2]) == 1 / 3


def test_a_row_that_cannot_be_calculated_keeps_its_place(run):
    status, rows, err = run(
        "n,V,R\na,6,3\nb,six,3\nc,6,0\nd,,3\n\ne,6,3,9\nTotal,,\n# note\nf,6 kg,3\ng,8,4\n"
    )
    assert status == 2 and [row[0] for row in rows] == ["n", *"abcd", "", "e", "Total", "# note", "f", "g"]
    assert [row[4] for row in rows[1:]] == ["2", *[""] * 8, "2"]
    assert [bool(row[5]) for row in rows[1:]] == [
        False,
        True,
        True,
        True,
        False,
        True,
        True,
        False,
        True,
        False,
    ]
    assert [line.split()[0] for line in err[:-1]] == [f"t.csv:{line}:" for line in (3, 4, 5, 7, 8, 10)]
    assert err[-1].startswith("6 of 8 rows could not be calculated")


def test_many_rows_take_few_solutions_and_few_messages(run, monkeypatch):
    calls, solve = [], calculating.exact_result
    monkeypatch.setattr(calculating, "exact_result", lambda *a, **k: calls.append(1) or solve(*a, **k))
    status, rows, err = run("V,R\n" + "".join(f"{n + 1},{2 * (n != 70)}\n" for n in range(10_000)))
    assert status == 2 and len(rows) == 10_001 and rows[-1][2] == "5000" and len(calls) < 10
    assert len(err) == 3 and err[0].startswith(
        "Warning: t.csv:12: I is outside its range, 0.1 to 5 A (also on"
    )
    assert [row[3] != "" for row in rows[10:12]] == [False, True]
    assert len(run("V,R\n1,1\n" + "".join(f"1,{n}x!\n" for n in range(500)))[2]) == 12


def test_rows_outside_the_tested_span_are_told(write_sheet, capsys):
    record = (
        OHM
        + '[[checks]]\ntitle = "T"\nkind = "reference"\nrows = [{V = 6, I = 2, R = 3}, {V = 27, I = 3, R = 9}]'
    )
    root = write_sheet({"formulas/x.toml": record, "t.csv": "I,R\n2,4\n4,4\n"})
    main(["verify", "--no-site", "--root", str(root)])
    capsys.readouterr()
    assert main(["eval", "E1", "--table", str(root / "t.csv"), "--root", str(root)]) == 0
    assert capsys.readouterr().out.splitlines()[1:] == [
        "2,4,8,",
        "4,4,16,the equation was tested only with I from 2 to 3 A",
    ]


def test_text_that_a_spreadsheet_would_run_stays_text(run):
    cells = ["=1+1", "+A1", "-A1", "@SUM(1)", "\t=1", " =1", "-2+3", "-2.5e-3", "-7", "a=b"]
    _, rows, _ = run("I,R,=x\n" + "".join(f'-2,3,"{cell}"\n' for cell in cells))
    assert [row[2] for row in rows] == ["'=x", *(f"'{cell}" for cell in cells[:7]), *cells[7:]]
    assert {(row[0], row[3]) for row in rows[1:]} == {("-2", "-6")}


@pytest.mark.parametrize("before", [0, 1500])
def test_a_remark_of_several_lines_stays_one_cell(run, before):
    status, rows, _ = run("I,R,remark\n" + "1,1,x\n" * before + '2,3,"one, ""two""\nthree"\n2,4,y\n')
    assert status == 0 and rows[1 + before :] == [["2", "3", 'one, "two"\nthree', "6"], ["2", "4", "y", "8"]]


def test_semicolons_and_decimal_commas_are_answered_in_kind(run):
    _, rows, err = run("Run 1\nI;R\nmA;ohm\n500,5;2\n".encode("utf-16"), separator=";")
    assert rows[0] == ["I", "R", "V (V)"] and rows[1] == ["mA", "ohm", ""] and rows[2][2].startswith("1,00")
    assert err == ["Warning: t.csv:1: 'Run 1' stands above the header, and is left out."]


@pytest.mark.parametrize(
    ("table", "value", "u"),
    [
        ("I,u(I),R\n10 mA,1,100\n", 1, 0.1),
        ("I,u(I) (A),R\n10 mA,0.002,100\n", 1, 0.2),
        ("I,unit,u(I),R\n10,mA,1,100\n2,A,0.1,100\n", 1, 0.1),
        ("I,Einheit,R,\n10 ± 1,mA,2,kΩ\n", 20, 2),
        ("I,grade,u(I),R (ohm),unit\n10,A,1,100,pump 3\n", 1000, 100),
        ("I;R\n1,5;1.200 ± 50\n2,5;2,2 ± 0,1\n", 1800, 75),
        ("I;R;u(R)\n1,5;1,2;1,005\n", 1.8, 1.5075),
        ("I;R;u(R)\n2;120000;1.200\n1,5;3;0,5\n", 240000, 2400),
    ],
)
def test_a_number_has_the_unit_and_the_decimal_mark_of_those_beside_it(run, table, value, u):
    status, rows, _ = run(table, separator=";" if ";" in table else ",")
    row = dict(zip(rows[0], rows[1], strict=True))
    assert status == 0
    assert [float(row[name].replace(",", ".")) for name in ("V (V)", "u(V) (V)")] == pytest.approx([value, u])


@pytest.mark.parametrize(
    "table",
    [
        "I;R\n1,5;1.200 ± 50\n",
        "I;R;u(R)\n1,5;120000;1.200\n",
        "I;R;mass\n1;1.200;0,5\n",
        "I\tR\tmass\n1\t1.200\t0,5\n",
    ],
)
def test_a_point_among_decimal_commas_is_not_guessed_at(run, table):
    status, rows, err = run(table)
    assert (status, rows) == (2, []) and "'1.200' could be 1.200 or 1200" in err[0]


def test_a_bare_uncertainty_beside_a_percentage_is_ambiguous(run):
    status, _, err = run("x,u(x),a\n50 %,1,1\n", record=REGIMES)
    assert status == 2 and "could be in % or a pure number" in err[0]


def test_any_column_of_decimal_commas_is_answered_in_kind(run):
    assert run("V;R;x\n9;8;0,5\n", separator=";")[1][1] == ["9", "8", "0,5", "1,125"]


@pytest.mark.parametrize("header", ["±", "+/-", "± I", "U(I)", "I (mA) err"])
def test_a_column_of_errors_under_any_usual_header_is_pointed_out(run, header):
    assert "Did you mean 'u(I)'?" in run(f"R,I (mA),{header}\n100,10,1\n")[2][0]


def test_units_that_stand_beside_no_symbol_are_pointed_out(run):
    assert "the units in the column 'Unit' are not used" in run("Unit,I,R\nmA,10,100\n")[2][0]
    assert run("Unit,I,R\n1,2,100\n")[2] == run("I,Unit,R\n500,mA,100\n200 mA,mA,9\n")[2] == []


def test_a_round_percentage_of_a_workbook_is_passed_on_as_it_is_shown(run):
    book = workbook_of({"Sheet": [["I", "R", "load"], [2, 3, 0.5]]})
    book.active["C2"].number_format = "0%"
    assert run(as_xlsx(book))[1][1] == ["2", "3", "50 %", "6"]


def test_a_formula_that_failed_draws_a_warning(run, write_sheet, capsys):
    wrong = OHM.replace("I * R", "2 * I * R") + check(OHM_ROWS)
    root = write_sheet({"formulas/x.toml": wrong})
    assert main(["verify", "--no-site", "--root", str(root)]) == 1
    capsys.readouterr()
    assert run("I,R\n2,3\n", record=wrong)[2] == ["Warning: E1 failed its checks, and may be wrong."]
    with pytest.warns(UserWarning, match="E1 failed its checks"):
        formulasheet.load(root)["E1"].evaluate(I=2, R=3)
    assert run("I,R\n2,3\n", record=OHM + check(OHM_ROWS))[2] == []


def test_a_worksheet_is_chosen_and_its_cells_pass_through(run):
    first = [["id", "I", "R", "day", "remark"], ["007", 2, 3.5, datetime.date(2024, 1, 5), "a  b\nc"]]
    data = as_xlsx(workbook_of({"May": first, "June": [["I", "R"], [1, 2]]}))
    status, rows, err = run(data)
    assert (status, rows) == (2, []) and "Choose one with --worksheet NAME" in err[0]
    assert run(data, "--worksheet may")[1][1] == ["007", "2", "3.5", "2024-01-05", "a  b\nc", "7"]


def test_the_column_of_the_sought_symbol_is_only_passed_on(run):
    assert run("V,I,R\n6.1,2,3\n,2,4\n", "--for V")[1] == [
        ["V", "I", "R", "calculated V (V)"],
        ["6.1", "2", "3", "6"],
        ["", "2", "4", "8"],
    ]


def test_an_inequality_is_judged(run):
    status, rows, _ = run("x,y\n1,2\n3,2\n3,\n", record=record_of("x < y", x="1", y="1"))
    assert status == 2 and [row[2] for row in rows] == ["holds", "true", "false", ""]


def test_each_entry_and_part_of_a_result_has_its_column(run):
    vector = 'unit = "m", shape = [2]'
    rows = run("a\n2\n3\n", "v=[1,2]", record_of("w = a * v", a="1", v=vector, w=vector))[1]
    assert rows == [["a", "w[1] (m)", "w[2] (m)"], ["2", "2", "4"], ["3", "3", "6"]]
    rows = run(
        "a\n2 ± 1\n3 ± 1\n", record=record_of("Z = a + 2 * j * a", a="1", Z='unit = "1", complex = true')
    )[1]
    assert rows[0][1:] == ["re(Z)", "u(re(Z))", "im(Z)", "u(im(Z))"] and rows[2][1:] == ["3", "1", "6", "2"]


def test_a_total_and_a_commented_row_are_pointed_out(run):
    status, rows, err = run("n,I,R\na,2,3\n# b,2,4\nTotal,4,7\n")
    assert status == 0 and [row[3] for row in rows[1:]] == ["6", "", "28"]
    assert (
        "t.csv:3: not calculated" in err[0]
        and "t.csv:4: the row 'Total' is calculated like any other" in err[1]
    )


def test_a_column_that_looks_like_an_uncertainty_is_pointed_out(run):
    assert "Did you mean 'u(I)'?" in run("I,u_I,R\n2,0.1,3\n")[2][0]


@pytest.mark.parametrize(
    ("table", "line", "cause"),
    [
        ("I,R\n2,3\n", "R=3", "R is given both by a column and as R=VALUE"),
        ("I\n2\n3\n", "R=[3,4]", "a value that holds for all rows is a list"),
        ("I\n2\n", "", "needs R"),
        ("I (kg),R\n2,3\n", "", "t.csv:1:"),
        ("I,R\n", "", "no rows of numbers"),
        ("a,b\n1,2\n", "", "is no symbol of the formula"),
        ('I,R\n"1,234",3\n', "", "could be 1.234 or 1234"),
        ("I,R\n2,3\n", "--unit kg", "kg"),
        ("I,R\n2,3\n", "--equation 2", "has no equation 2"),
        ("I,R\n2,3\n", "--json", "--json does not apply to a table"),
        ("I,R\n2 ± 1,3\n", "--rectangular I", "--rectangular does not apply to a table"),
        ("I,R\n2,3\n", "--worksheet a", "this is no workbook"),
    ],
)
def test_a_fault_of_the_whole_table_prints_no_rows(run, table, line, cause):
    status, rows, err = run(table, line)
    assert (status, rows) == (2, []) and cause in err[0]


def test_the_output_is_utf8_whatever_the_streams_encoding(write_sheet):
    root = write_sheet({"formulas/x.toml": OHM, "t.csv": "I,R,who\n2,3,Ωμέγα ± 李\n"})
    command = [sys.executable, "-m", "formulasheet", "eval", "E1", "--table", root / "t.csv", "--root", root]
    printed = subprocess.run(
        command, env=os.environ | {"PYTHONIOENCODING": "cp1252"}, capture_output=True, check=True
    )
    assert printed.stdout.decode().splitlines()[1] == "2,3,Ωμέγα ± 李,6"


def test_triangular_and_within_can_be_shortened_to_one_letter(write_sheet, capsys):
    start = [
        "eval",
        "E1",
        "--root",
        str(write_sheet({"formulas/x.toml": OHM})),
        "V=6 ± 1",
        "R=3",
        "--draws",
        "0",
    ]
    assert main([*start, "--t", "V", "--w", "1", "3"]) == 0
    short = capsys.readouterr()
    assert main([*start, "--triangular", "V", "--within", "1", "3"]) == 0
    assert short == capsys.readouterr() and "triangular" in short.out
