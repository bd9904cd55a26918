"""A table's rows reach the judge, and what does not reach it is reported."""

import pytest

from formulasheet.errors import SheetError
from formulasheet.loading.sheet import load_sheet
from formulasheet.verification.messages import details
from sheets import check, record, result_of
from spreadsheets import workbook_of

RIGHT = "".join(f"{x},{2 * x}\n" for x in range(3, 43))


@pytest.fixture
def sheet(write_sheet):
    def sheet(table="", keys='rows = "t.csv"', unit="m", equation="y = 2 * x"):
        text = record(equation, check(f"{keys}\ntolerance = 1e-9"), x=unit, y=unit)
        return write_sheet({"formulas/a.toml": text, "formulas/t.csv": table})

    return sheet


def save(path, number_format="General", **worksheets):
    book = workbook_of({"Sheet": [], **worksheets})
    for name in worksheets:
        for row in book[name]:
            for cell in row:
                cell.number_format = number_format
    book.save(path)


@pytest.mark.parametrize(
    ("table", "line"),
    [
        ("size,x,y\n#4,1,99\n#6,2,98\n1/4-20,3,6\n3/8-16,5,10\n", 2),
        (f"Run 1\nx,y\n1,99\n2,98\n\nRun 2\nx,y\n{RIGHT}", 3),
    ],
    ids=["labels with a hash", "two runs"],
)
def test_a_wrong_row_fails_wherever_it_stands(sheet, table, line):
    result = result_of(sheet(table))
    assert (result.status, result.checks[0].point_label) == ("failed", f"formulas/t.csv:{line}")


def test_lines_that_might_be_rows_are_noted_and_titles_are_not(sheet):
    result = result_of(sheet(f"Lab 3\nx,y\n# 1,99\n# 2,98\n# by hand\n{RIGHT}"))
    (notice,) = (text for text in result.notices if "leaves out" in text)
    assert result.status == "checked"
    assert "'# 1,99' (formulas/t.csv:3)" in notice and notice.endswith("line 4")


def test_percent_cells_fail_at_what_they_show(sheet):
    root = sheet(keys='rows = "t.xlsx"', unit="%", equation="y = 3 * x")
    save(root / "formulas/t.xlsx", "0%", Log=[["x (%)", "y (%)"], [0.05, 0.1], [0.2, 0.4]])
    assert "x = 5 %, y = 10 %" in details(load_sheet(root)["X1"], result_of(root))


def test_one_of_several_worksheets_is_chosen_by_name(sheet):
    root = sheet(keys='rows = "t.xlsx"')
    save(root / "formulas/t.xlsx", Short=[["x", "y"], [1, 99]], Long=[["x", "y"], [1, 2], [2, 4], [5, 10]])
    with pytest.raises(SheetError, match=r"'Short', 'Long'\. Choose one with table = "):
        load_sheet(root)
    assert result_of(sheet(keys='rows = "t.xlsx"\ntable = "Short"')).status == "failed"
    assert result_of(sheet(keys='rows = "t.xlsx"\ntable = "Long"')).status == "checked"


def test_rows_in_the_record_have_no_table_to_choose(sheet):
    with pytest.raises(SheetError, match="'table' has no effect"):
        load_sheet(sheet(keys='rows = [{ x = 1, y = 2 }]\ntable = "Run 1"'))
