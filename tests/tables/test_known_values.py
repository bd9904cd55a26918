"""Every line of a check's table is data, an error at that line, or listed as passed over."""

import math
import random

import pytest

from formulasheet.errors import SheetError
from formulasheet.quantities.unit import parse_unit
from formulasheet.tables.known_values import read_known_values
from formulasheet.tables.parts import PartChoice


@pytest.fixture
def read(tmp_path):
    def read(text, **units):
        (tmp_path / "t.csv").write_text(text, encoding="utf-8")
        names = {name: parse_unit(unit) for name, unit in (units or {"x": "m", "y": "m"}).items()}
        return read_known_values(tmp_path / "t.csv", "t.csv", names, PartChoice())

    return read


def pairs(known):
    return [(row.get("x"), row.get("y")) for row in known.rows.values()]


BOTH_ROWS = {
    "labels with a hash": "size,x,y\n#4,1,2\n1/4-20,3,4\n",
    "only such labels": "size;x;y\n#4;1;2\n# 6;3;4\n",
    "such labels between blanks": "size x y\n#4 1 2\n#6 3 4\n",
    "labels with other marks": "what,x,y\n% loss,1,2\n//b,3,4\n",
    "rows numbered under a hash": "#,x,y\n1,1,2\n2,3,4\n",
    "rows numbered by pandas": ",x,y\n0,1,2\n1,3,4\n",
    "labels of which some are numbers": "size,x,y\n4,1,2\nM6,3,4\n",
    "remarks that begin with numbers": "x,y,remark\n1,2,2nd try\n3,4,3 samples\n",
    "remarks with commas": 'x,y,remark\n1,2,cold, wet\n3,4,"hot, 2, 3"\n',
    "remarks without a header": "x,y\n1,2,cold\n3,4\n",
    "a remark of two lines": 'x,y,remark\n1,2,"cold\nwet"\n3,4,\n',
    "ditto marks": 'x,y,by\n1,2,"\n3,4,"\n',
    "ditto marks before the values": 'by,x,y\n",1,2\n",3,4\n',
    "dates, times and flags": "day,x,y,at,ok\n2024-05-01,1,2,12:30,TRUE\n2024-05-02,3,4,12:45,FALSE\n",
    "two runs": "Run 1\nx,y\n1,2\n\nRun 2\nx,y\n3,4\n",
    "two runs in other orders and units": "x,y\n1,2\ny (cm),x (mm)\n400,3000\n",
    "two runs with rows of units": "x,y\ncm,m\n100,2\nx,y\nm,[mm]\n3,4000\n",
    "an empty run": "x (mm),y\nx (m),y\n1,2\n3,4\n",
    "any unit in a row of units": "x,y\nkm,dm\n0.001,20\n0.003,40\n",
    "commented units": "# x,y\n# km,dm\n0.001,20\n0.003,40\n",
    "units in the cells": "x,y\n1000 mm,2 m\n3 m,4\n",
    "titles that name symbols": "Measured lengths, x, y\nRate,100\n# x, y\nx,y\n1,2\n# x, y again\n3,4\n",
    "more titles than rows": "Lab 3, bench 2\nMay 1, 2024\nRoom 5, 20 C\nx;y\n1;2\n3;4\n",
    "comments": "# 2 runs, 3 days\nsize,x,y\na,1,2\n#4 was redone\n# see page 3, table 2\nb,3,4\n",
    "Markdown": "| x | y |\n|---|---|\n| 1 | 2 |\n| 3 | 4 |\n",
}


@pytest.mark.parametrize("layout", BOTH_ROWS)
def test_every_row_is_read_and_nothing_is_in_doubt(read, layout):
    known = read(BOTH_ROWS[layout])
    assert pairs(known) == [(1, 2), (3, 4)]
    assert not known.doubts and not [line for line in known.passed if line.doubt]


@pytest.mark.parametrize(
    ("text", "line", "doubt"),
    [
        ("x,y\n1,2\n#5,99\n3,4\n", 3, "marked as a comment"),
        ("size,x,y\na,1,2\n# c,5,99\nb,3,4\n", 3, "marked as a comment"),
        ("x,y\n1,2\n####,99\n3,4\n", 3, "marked as a comment"),
        ("x,y\n1,2\n# y,x\n3,4\n", 3, "another order"),
        ("x,y\n1,2\nSecond day\n3,4\n", 3, "no symbol a value"),
        ("x,y\n1,2\n#N/A,#N/A\n3,4\n", 3, "no symbol a value"),
        ("x,y\n1,2\n3,4\nSource: a handbook, second edition\n", 4, "no symbol a value"),
        ("start,rate\n90,1000\nx,y\n1,2\n3,4\n", 2, "above the header"),
        ("5;99\nx,y\n1,2\n3,4\n", 1, "above the header"),
    ],
)
def test_a_line_that_might_have_been_a_row_is_named(read, text, line, doubt):
    known = read(text)
    assert pairs(known) == [(1, 2), (3, 4)]
    (doubtful,) = (each for each in known.passed if each.doubt)
    assert doubtful.line == line and doubt in doubtful.doubt


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        ("1,99\nx,y\n3,4\n", 1, "above the header"),
        ("X,Y\n1,99\nx,y\n3,4\n", 2, "above the header"),
        ("#4,1,99\nsize,x,y\na,3,4\n", 1, "above the header"),
        ("x,y\n1,2\nX,Y\n3,4\n", 3, "does not fit"),
        ("x,y\n1,2\nmm,mm\n3,4\n", 3, "does not fit"),
        ("x,y\n1,2\n3,4o\n5,6\n", 3, "'4o' in the column y"),
        ("x,y\nabout 1,2\n3,4\n", 2, "'about 1' in the column x"),
        ("x,y\n1,2\n<3,<99\n", 3, "'<3' in the column x"),
        ("x,y\n1,2\n#DIV/0!,#REF!\n", 3, "'#DIV/0!'"),
        ("x,y\n1,2\nTotal,2\n", 3, "'Total'"),
        ("x,y\n1,2\n3,4,5\n6,7\n", 3, "'3,4,5' does not fit"),
        ("x,y\n1,2\n3,4\n5;99\n", 4, "'5;99'"),
        ("x,y,remark\n1,2,a\n3,5,4,b\n", 3, "does not fit"),
        ("size,x,y\na,1,2\n3,99\n", 3, "does not fit"),
        ("x y holds\n1 2 1\n4 1\n", 3, "does not fit"),
        ("x,y\n0,01,1,5\n0,02,1,7\n", 2, "save the file with semicolons"),
        ("x,y\nmilimeter,m\n1,2\n", 2, "milimeter"),
        ("x (cm),y\nmm,m\n1,2\n", 2, "Give the unit once"),
        ("x (mm),y\n1,2\nx,y\n3,4\n", 3, "x is in mm on line 1"),
        ("x (m),y\n1 mm,2\n", 2, "the cell holds '1 mm'"),
        ("x,y\n1 mm,2\n3,4\n", 3, "'3' in the column x has no unit"),
        ("x\ty\n1,234\t2\n", 2, "could be 1.234 or 1234"),
        ("x,y,,x,y\n1,2,,3,99\n", 1, "two columns give x"),
        ("x,y,y2\n1,2,99\n3,4,98\n", 1, "'y2' is no symbol"),
        ("x,Y\n1,1\n2,2\n", 1, "Did you mean 'y'"),
        ("a,b\n1,2\n", 1, "is no symbol"),
        ("1,2\n3,4\n", 1, "no header"),
        ("x,y\n", 1, "no rows of numbers"),
    ],
)
def test_what_cannot_be_read_as_a_row_is_refused_at_its_line(read, text, line, cause):
    with pytest.raises(SheetError) as refusal:
        read(text)
    assert str(refusal.value).startswith(f"t.csv:{line}: ") and cause in str(refusal.value)


def test_a_total_is_a_row_and_is_named(read):
    known = read("what,x,y\na,1,2\nb,3,4\nTotal:,4,6\n")
    assert pairs(known)[-1] == (4, 6) and "'Total:' (t.csv:4)" in known.doubts[0]


def test_units_that_are_also_symbols_are_no_second_header(read):
    known = read("m,V,s\ng,V,m\n2000,3,4\n", m="kg", V="V", s="m", g="m/s^2")
    assert known.rows == {3: {"m": 2, "V": 3, "s": 4}}


@pytest.mark.parametrize("unit", ["%", "1"])
@pytest.mark.parametrize(
    "text", ["x\n5%\n12.5%\n", "x (%);n\n5,0 %;a\n12,5\u00a0%;b\n", "x (%)\n5\n12.5\n", "x [-]\n5%\n0.125\n"]
)
def test_percentages_as_spreadsheets_save_them(read, unit, text):
    assert [row["x"] for row in read(text, x=unit).rows.values()] == [0.05, 0.125]


@pytest.mark.parametrize(
    ("header", "cell", "seconds", "is_assumed"),
    [
        ("t", "0:01:30", 90, False),
        ("t (h)", "36:00:00", 129_600, False),
        ("t (h)", "1:30", 5400, False),
        ("t (hh:mm)", "1:30", 5400, False),
        ("t (min)", "1:30", 90, False),
        ("t (m:ss)", "1:30", 90, False),
        ("t", "1:30.5", 90.5, False),
        ("t", "1:30", 90, True),
    ],
)
def test_times_with_colons(read, header, cell, seconds, is_assumed):
    known = read(f"{header}\n{cell}\n", t="min")
    assert (known.rows, bool(known.doubts)) == ({2: {"t": seconds}}, is_assumed)


@pytest.mark.parametrize("text", ["w (rev/min)", "w [rev/min]", "w / (rev/min)", "w/rpm", "w\nrev/min"])
def test_revolutions_a_minute_are_a_speed(read, text):
    (row,) = read(f"{text}\n60\n", w="rad/s").rows.values()
    assert row["w"] == pytest.approx(math.tau, rel=1e-15)


TITLES = [
    "Run 2",
    "Lab 3, bench 2",
    "Rate,100",
    "# 2 runs, 3 days",
    "% by hand",
    "// x and y",
    "",
    ",,",
    "-----",
]
LABELS = [
    "#4",
    "#10-24",
    "# 6",
    "#a",
    "% loss",
    "//b",
    "M6",
    "4",
    "Total",
    "",
    '"',
    '12" rod',
    "x",
    "2024-05-01",
]


def odd_table(rng):
    """The lines of a table for y = 2 x, one with y = 999 that is planted anywhere, and that one's number."""
    separator = rng.choice([",", ";", "\t", "|"])
    columns = ["x", "y", *rng.sample(["size", "remark"], rng.randrange(3))]

    rng.shuffle(columns)

    def row(x, y):
        cells = {
            "x": str(x),
            "y": str(y),
            "size": rng.choice(LABELS),
            "remark": rng.choice(["", "ok", "2nd try"]),
        }
        return separator.join(cells[name] for name in columns)

    lines, rows = [], {}
    for _ in range(rng.randint(1, 3)):
        lines += [rng.choice(TITLES) for _ in range(rng.randrange(2))]
        rows[len(lines)] = row(7, 999)
        if len(rows) > 1:
            rng.shuffle(columns)
        lines.append(rng.choice(["", "", "", "# "] if len(lines) < 2 else [""]) + separator.join(columns))
        if rng.random() < 0.3:
            lines.append(separator.join("m" if name in "xy" else "" for name in columns))
        for x in range(1, rng.choice([2, 3, 6, 40])):
            rows[len(lines)] = row(7, 999)
            lines.append(row(x, 2 * x))
            if rng.random() < 0.03:
                lines.append(rng.choice(TITLES))
        rows[len(lines)] = row(7, 999)
    place = rng.choice([0, max(rows), *rng.choices(sorted(rows), k=6)])
    lines.insert(place, rows.get(place) or rows[min(rows)])
    return lines, place + 1, separator


def test_a_wrong_row_anywhere_in_an_odd_table_is_read_or_refused(read):
    rng, caught = random.Random(0), 0
    for _ in range(300):
        lines, planted, separator = odd_table(rng)
        try:
            known = read("\n".join(lines))
        except SheetError as error:
            assert error.problems[0].line, lines
            continue
        assert known.rows.get(planted) == {"x": 7, "y": 999}, lines
        whole = (row for line, row in known.rows.items() if line != planted and len(row) == 2)
        assert all(row["y"] == 2 * row["x"] for row in whole), lines
        accounted = {*known.rows, *(each.line for each in known.passed)}
        for number, line in enumerate(lines, 1):
            cells = set(line.removeprefix("# ").split(separator))
            assert number in accounted or cells <= {"x", "y", "size", "remark", "m", ""}, lines
        caught += 1
    assert caught > 150  # Refusing everything would be no merit.
