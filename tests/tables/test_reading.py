import datetime
import zipfile

import numpy as np
import pytest

from formulasheet.errors import SheetError
from formulasheet.quantities.unit import parse_unit
from formulasheet.tables import archive, reading, text
from formulasheet.tables.known_values import read_known_values
from formulasheet.tables.parts import PartChoice
from formulasheet.tables.reading import read_table
from spreadsheets import workbook_of

TIMES = [0.0, 0.01, 0.02, 0.03]
ANGLES = [1.5, -1.25, 1000.5, 2.0]
CLEAN = "t (s),angle (°)\n0.00,1.5\n0.01,-1.25\n0.02,1000.5\n0.03,2\n"
BODY = CLEAN.partition("\n")[2]
EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")


@pytest.fixture
def read(tmp_path):
    def read(content, **options):
        path = tmp_path / "table.csv"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_table(path, **options)

    return read


def contents(table):
    return [(c.name, c.unit, c.values.tolist()) for c in table.columns if c.has_numbers]


FORMS = {
    "clean": CLEAN,
    "semicolons and decimal commas": EUROPEAN,
    "tabs and decimal commas": EUROPEAN.replace(";", "\t"),
    "blanks and decimal commas": EUROPEAN.replace(";", " "),
    "aligned with blanks": CLEAN.replace(",", "    "),
    "comma and blank": CLEAN.replace(",", ", "),
    "comma and tab": CLEAN.replace(",", ",\t"),
    "quoted decimal commas": "".join(f'"{line}"\n'.replace(";", '","') for line in EUROPEAN.splitlines()),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "UTF-16": CLEAN.encode("utf-16"),
    "UTF-16 without a mark": CLEAN.encode("utf-16-be"),
    "Windows": CLEAN.replace("\n", "\r\n").encode("cp1252"),
    "old Mac": CLEAN.replace("\n", "\r"),
    "title and settings": f'Run 3, the 12" rod\nRate,100\n\n{CLEAN}',
    "comments": "# one, two\n" + CLEAN.replace("0.02", "# a note, 3\n\n,\n0.02"),
    "commented header": f"# {CLEAN}",
    "commented header between blanks": "# " + CLEAN.replace(",", " "),
    "row of units": f"t,angle\ns,°\n{BODY}",
    "row of groups": f"clock,encoder\n{CLEAN}",
    "slash": f"t / s,angle/°\n{BODY}",
    "full-width brackets": f"t（s）,angle （°）\n{BODY}",
    "square brackets": f"t[s],angle [°]\n{BODY}",
    "line break in the header": f'"t\n(s)","angle\n(°)"\n{BODY}',
    "Excel's separator line": f"sep=;\n{EUROPEAN}",
    "code fence": f"```csv\n{CLEAN}```\n",
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "column of words": CLEAN.replace("\n", ",ok\n"),
    "typographic minus": CLEAN.replace("-", "−"),
    "thousands commas": CLEAN.replace("1000.5", '"1,000.5"'),
    "thousands points": EUROPEAN.replace("1000,5", "1.000,5"),
    "thousands blanks": EUROPEAN.replace("1000,5", "1\u00a0000,5"),
    "units in the cells": "t,angle\n" + BODY.replace(",", " s,").replace("\n", "°\n"),
    "serial plotter": "".join(f"t:{t} s, angle:{a}°\n" for t, a in zip(TIMES, ANGLES, strict=True)),
}


@pytest.mark.parametrize("form", FORMS)
def test_an_ordinary_form_reads_like_the_clean_file(read, form):
    assert contents(read(FORMS[form])) == [("t", "s", TIMES), ("angle", "°", ANGLES)]


@pytest.mark.parametrize("form", FORMS)
def test_a_check_reads_each_form_as_a_log_does(read, tmp_path, form):
    assert read(FORMS[form]).skipped is None
    names = {"t": parse_unit("ms"), "angle": parse_unit("rad")}
    rows = read_known_values(tmp_path / "table.csv", "table.csv", names, PartChoice()).rows.values()
    assert [row["t"] for row in rows] == TIMES
    assert [row["angle"] for row in rows] == pytest.approx(np.radians(ANGLES), rel=1e-15)


def test_rows_know_their_lines(read):
    table = read("Title\n\nx,y\n1,2\n\n# note\n3,4\n")
    assert (table.header_line, table.lines.tolist(), table.preamble) == (3, [4, 7], ("Title",))


def test_one_row_with_truth_values_and_symbols_that_look_like_units(read):
    table = read("W_s,I (kg m^2),holds,c / (m/s)\n2,0.5,TRUE,3\n")
    assert contents(table) == [
        ("W_s", None, [2]),
        ("I", "kg m^2", [0.5]),
        ("holds", None, [1]),
        ("c", "m/s", [3]),
    ]


def test_settings_above_one_column_are_not_its_header(read):
    table = read("start_deg, sample_rate, seconds\n90, 1000, 5\n-90.36\n-90.64\n-90.91\n-91.18\n")
    assert contents(table) == [("", None, [-90.36, -90.64, -90.91, -91.18])]


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("1,5\n-0,25\n0,75\n", [[1.5, -0.25, 0.75]]),
        ("angle\n1,5\n2,05\n3,5\n", [[1.5, 2.05, 3.5]]),
        ("10,512\n20,530\n30,498\n", [[10, 20, 30], [512, 530, 498]]),
        ("t,n\n3,5\n1,5\n", [[3, 1], [5, 5]]),
    ],
)
def test_a_lone_comma_is_a_decimal_mark_or_a_separator_by_its_context(read, content, expected):
    assert [column.values.tolist() for column in read(content).columns] == expected


def test_the_serial_monitors_clock_becomes_a_column(read):
    table = read("10:00:00.500 -> ms,deg\n10:00:01.000 -> 1,2.5\n10:00:01.250 -> 2,3.5\n")
    assert contents(table) == [
        ("monitor clock", "s", [36001, 36001.25]),
        ("ms", None, [1, 2]),
        ("deg", None, [2.5, 3.5]),
    ]


def test_headers_in_another_code_page(read):
    table = read(
        f"Время измерения (с),Угол отклонения (градусы)\n{BODY}".encode("cp1251"),
        code_pages=["cp1252", "cp1251"],
    )
    assert table.columns[1].name == "Угол отклонения"


def test_gaps_and_damage_are_counted(read):
    table = read("t,x\n0,1.5\n1,\n2,#DIV/0!\n3,inf\n4,1.5,5,1.5\nrestart\n6,2.5\n7,3.5\n")
    np.testing.assert_array_equal(table.columns[1].values, [1.5, np.nan, np.nan, np.nan, 2.5, 3.5])
    assert (table.columns[1].unreadable.count, table.columns[1].unreadable.line) == (2, 4)
    assert (table.skipped.count, table.skipped.line) == (2, 6)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("x (m),y\n1 mm,2\n", r":2: column 'x \(m\)' holds values in mm"),
        ("x\ty\n1,234\t2\n", r":2: '1,234' could be 1.234 or 1234"),
        ("x,y\n0,01,1,5\n0,02,1,7\n", r":2: the header has 2 columns and the rows have 4"),
        ("x,y\n", "no rows of numbers"),
        ("", "empty"),
        ("x\n1\n" + "1," * 200_000, ":3: the line is past the limit"),
        (bytes(range(256)), "not text in a known encoding"),
        (b"PK\x03\x04 cut short", "workbook cannot be read"),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_an_unusable_log_is_refused_with_the_line(read, content, message):
    with pytest.raises(SheetError, match=message):
        read(content)


def test_a_long_file_reads_the_same_across_blocks(read):
    count = 45_000
    table = read("n;x\n" + "".join(f"{n};{n // 1000},{n % 1000:03}\n" for n in range(count)))
    np.testing.assert_array_equal(table.columns[1].values, np.arange(count) / 1000)
    assert table.lines[-1] == count + 1


def save_workbook(path, rows, far_cell=None):
    book = workbook_of({"Sheet": [["Notes", 3]], "Run 1": rows})
    if far_cell:
        book["Run 1"][far_cell] = 1
    book.save(path)
    return path


def test_a_workbook_is_read_from_the_sheet_with_the_data(tmp_path):
    rows = [[], [None, "t (s)", "angle (°)"], *([None, t, a] for t, a in zip(TIMES, ANGLES, strict=True))]
    rows[3][2] = "-1.25"
    table = read_table(save_workbook(tmp_path / "log.xlsx", rows))
    assert contents(table) == [("t", "s", TIMES), ("angle", "°", ANGLES)]
    assert (table.part, table.lines.tolist()) == ("worksheet 'Run 1'", [3, 4, 5, 6])


def test_times_of_day_in_a_workbook_are_seconds(tmp_path):
    rows = [["t", "x"], [datetime.time(0, 1, 2, 500_000), 1], [datetime.time(0, 1, 3), 2]]
    assert contents(read_table(save_workbook(tmp_path / "log.xlsx", rows)))[0] == ("t", "s", [62.5, 63])


def test_a_stray_far_cell_is_refused_before_the_rectangle_is_allocated(tmp_path):
    with pytest.raises(SheetError, match="1,048,576 rows by 16,384 columns"):
        read_table(save_workbook(tmp_path / "log.xlsx", [[1, 2]], "XFD1048576"))


def test_a_workbook_is_refused_by_its_unpacked_size(tmp_path, monkeypatch):
    monkeypatch.setattr(archive, "MAX_UNPACKED_BYTES", 100_000)
    path = save_workbook(tmp_path / "log.xlsx", [[1, 2]])
    with zipfile.ZipFile(path, "a", zipfile.ZIP_DEFLATED) as packed:
        packed.writestr("xl/padding.xml", " " * 200_000)
    assert path.stat().st_size < 100_000
    with pytest.raises(SheetError, match="unpacked archive or workbook is past the limit of 100,000 bytes"):
        read_table(path)


@pytest.mark.parametrize(
    ("module", "limit", "unit"),
    [(reading, "MAX_FILE_BYTES", "bytes"), (reading, "MAX_CELLS", "cells"), (text, "MAX_ROWS", "rows")],
)
def test_limits_are_stated(read, monkeypatch, module, limit, unit):
    monkeypatch.setattr(module, limit, 100)
    with pytest.raises(SheetError, match=f"limit of 100 {unit}"):
        read("1.5,2\n" * 2000)
