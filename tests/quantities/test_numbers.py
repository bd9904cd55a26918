"""One reader of numbers serves records, tables and flags."""

import pytest

from formulasheet import SheetError
from formulasheet.pendulum.columns import given_unit
from formulasheet.pendulum.options import FLAGS
from formulasheet.quantities.reading import read_quantity
from formulasheet.quantities.unit import parse_unit
from formulasheet.tables.cells import read_cell
from formulasheet.tables.reading import read_table
from typed_numbers import NO_NUMBERS, NUMBERS


@pytest.mark.parametrize("text", NUMBERS)
def test_a_number_reads_the_same_in_a_record_and_in_a_table(text, tmp_path):
    file = tmp_path / "table.csv"
    file.write_text(f"n;x\n1;{text}\n2;{text}\n", encoding="utf-8")
    assert read_table(file).columns[1].values.tolist() == [NUMBERS[text]] * 2
    assert read_quantity(f"{text} m", parse_unit("m")) == NUMBERS[text]


@pytest.mark.parametrize("text", NO_NUMBERS)
def test_what_is_no_number_is_refused_by_both(text):
    assert (cell := read_cell(text)) is None or cell.unit
    with pytest.raises(SheetError):
        read_quantity(text, parse_unit("m"))


def test_a_comma_before_three_digits_is_refused_unless_a_table_settles_it():
    with pytest.raises(SheetError, match=r"Write 1500 or 1\.500"):
        read_quantity("1,500", None)
    with pytest.raises(SheetError, match="ambiguous"):
        given_unit("4,096 counts/turn", FLAGS)
    assert (read_cell("1,500", ",").value, read_cell("1,500", ".").value) == (1.5, 1500)
