"""Workbooks are read as their authors see them.

The files `workbooks/formats.*` hold the same worksheets. LibreOffice saved three of them, and SheetJS the xlsb.
"""

import datetime
import random
import zipfile
from pathlib import Path

import pytest

from formulasheet.errors import SheetError
from formulasheet.quantities.unit import parse_unit
from formulasheet.tables import appearance
from formulasheet.tables.appearance import PERCENT, Suffix, suffix_of
from formulasheet.tables.known_values import read_known_values
from formulasheet.tables.parts import PartChoice
from formulasheet.tables.reading import read_table
from spreadsheets import workbook_of

WORKBOOKS = Path(__file__).parent / "workbooks"
NAMES = {name: parse_unit(unit) for name, unit in {"p": "%", "f": "1", "t": "s", "x": "m", "y": "m"}.items()}
SHARES = [{"p": 0.05, "f": 0.1}, {"p": 0.125, "f": 0.25}, {"p": 0.07, "f": 0.14}]
WORKSHEETS = {
    "Percent": SHARES,  # formatted as 5%, under p and f
    "Percent header": SHARES,  # the same, under p (%) and f (%)
    "Typed sign": SHARES,  # 5, with a format that only adds the sign
    "Plain": SHARES,  # 5 under p, and 0.1 under f
    "Times": [{"t": 90, "x": 0.001}, {"t": 129_600, "x": 0.002}, {"t": 0.5, "x": 0.003}],  # x as 1.0 mm
    "Merged": [{"x": 1, "y": 2}, {"x": 1, "y": 3}, {"x": 4, "y": 5}],  # The last row is hidden.
}
each_format = pytest.mark.parametrize(
    "path", sorted(WORKBOOKS.glob("formats.*")), ids=lambda path: path.suffix
)


def read(path, name=None):
    return read_known_values(path, "book", NAMES, PartChoice(name))


@pytest.fixture
def save(tmp_path):
    def save(*worksheets, **formats):
        book = workbook_of({f"Run {n}" if n else "Sheet": rows for n, rows in enumerate(worksheets)})
        for cell, number_format in formats.items():
            book.active[cell].number_format = number_format
        book.save(tmp_path / "book.xlsx")
        return tmp_path / "book.xlsx"

    return save


@each_format
@pytest.mark.parametrize("name", WORKSHEETS)
def test_cells_mean_what_they_show(path, name):
    assert read(path, name).rows == dict(enumerate(WORKSHEETS[name], 3))


@each_format
@pytest.mark.parametrize(("name", "shown"), [("Errors", "#DIV/0!"), ("Date", "2024-05-01")])
def test_a_cell_without_a_number_is_refused_at_its_row(path, name, shown):
    with pytest.raises(SheetError, match=f"book:4: '{shown}' in the column"):
        read(path, name)


@each_format
def test_the_extent_of_a_worksheet_is_bounded(path, monkeypatch):
    monkeypatch.setattr(appearance, "MAX_WORKBOOK_CELLS", 10)
    with pytest.raises(SheetError, match="limit of 10 cells"):
        read_table(path)


@each_format
def test_a_file_that_is_cut_short_is_refused_or_read_rightly(path, tmp_path):
    data = path.read_bytes()
    for length in random.Random(0).sample(range(8, len(data)), 25):
        (tmp_path / "cut").write_bytes(data[:length])
        try:
            assert list(read(tmp_path / "cut", "Percent").rows.values()) == SHARES
        except SheetError as error:
            assert error.problems[0].file == "book"


@pytest.mark.parametrize("stored", ["<v />", "<v>0</v>"])
def test_formulas_that_were_never_calculated_are_refused(save, tmp_path, stored):
    path = save([["x", "y"], [1, 2], ["=A2+1", "=B2+99"]])
    with zipfile.ZipFile(path) as source, zipfile.ZipFile(tmp_path / "copy.xlsx", "w") as copy:
        for name in source.namelist():
            copy.writestr(
                name, source.read(name).decode().replace("<v></v>", "<v />").replace("<v />", stored)
            )
    with pytest.raises(SheetError, match="book:3: the formula in the column x has no saved result"):
        read(tmp_path / "copy.xlsx")


def test_an_unformatted_cell_among_percentages_is_ambiguous_unless_it_is_a_fraction(save):
    assert read(save([["f"], [0.05], [0.1]], A2="0%")).rows == {2: {"f": 0.05}, 3: {"f": 0.1}}
    for header in ("p", "p (%)", "f (%)"):
        with pytest.raises(SheetError, match=r"book:3: '0\.1' in the column . has no unit"):
            read(save([[header], [0.05], [0.1]], A2="0%"))


def test_a_number_typed_as_text_in_a_percent_cell_is_ambiguous(save):
    assert read(save([["p"], ["5 %"]], A2="0%")).rows == {2: {"p": 0.05}}
    with pytest.raises(SheetError, match=r"book:2: .*text in a percent cell"):
        read(save([["p"], ["0.05"]], A2="0%"))


def test_fractions_without_a_format_under_a_symbol_in_percent_are_named(save):
    known = read(save([["p"], [0.05], ["0,125"]]))
    assert known.rows[2] == {"p": 0.0005} and "reads p = 0.05 as 0.05 %" in known.doubts[0]
    for header, value in {"p (%)": 0.0005, "p (1)": 0.05}.items():
        known = read(save([[header], [0.05]]))
        assert (known.rows[2], known.doubts) == ({"p": value}, ())


def test_a_duration_that_overruns_a_format_for_the_time_of_day_is_refused(save):
    for days in (1.0, 1.25, 70.5):
        with pytest.raises(SheetError, match="book:3: "):
            read(save([["t"], [datetime.time(6)], [days]], A3="h:mm"))


def test_numbers_typed_as_text_do_not_set_the_decimal_mark_of_the_others(save):
    assert read(save([["x"], [1.125], ["2,5"]])).rows == {2: {"x": 1.125}, 3: {"x": 2.5}}
    with pytest.raises(SheetError, match="'2,125' could be"):
        read(save([["x"], [1.5], ["2,125"]]))


def test_the_worksheet_that_names_the_symbols_is_read_and_other_numbers_are_named(save):
    known = read(
        save([[n, n] for n in range(9)], [["x", "y"], [1, 2]], [["x", "a length"], ["y", "another"]])
    )
    assert (known.part, known.rows) == ("worksheet 'Run 1'", {2: {"x": 1, "y": 2}})
    assert known.doubts == ("does not read the worksheet 'Sheet' of book, which holds numbers too",)


@pytest.mark.parametrize(
    ("number_format", "suffix"),
    [
        ("0.0%;[Red]-0.0%", PERCENT),
        ('0.0" %"', Suffix("%")),
        ('General\\ "kg"', Suffix("kg")),
        ("0.00E+00", None),
        ('0.0,"km"', None),
        ("#,##0_%", None),
        ('"x = "0', None),
    ],
)
def test_what_a_format_shows_after_the_number(number_format, suffix):
    assert suffix_of(number_format) == suffix
