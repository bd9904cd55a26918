import zipfile
from pathlib import Path

import pytest

from formulasheet.errors import SheetError
from formulasheet.tables import archive
from formulasheet.tables.parts import PartChoice
from formulasheet.tables.reading import read_table
from spreadsheets import workbook_of

WORKBOOKS = Path(__file__).parent / "workbooks"
GYROSCOPE = '"Time (s)";"Gyroscope z (rad/s)"\n0,000000E+00;1,500000E+00\n2,000000E-02;-2,500000E-01\n'
ACCELEROMETER = '"Time (s)","Acceleration x (m/s^2)"\n0,9.5\n0.02,9.75\n'
METADATA = {
    "meta/device.csv": "property,value\nrange,34.9\nresolution,0.001\nminDelay,2500\n",
    "meta/time.csv": "event,experiment time,system time\nSTART,0,1.7e9\nPAUSE,5,1.8e9\n",
    "__MACOSX/._Raw Data.csv": "\x00\x05\x16\x07",
    "photo.jpg": "1,2\n3,4\n",
}
EXPECTED = [("Time", "s", [0, 0.02]), ("Gyroscope z", "rad/s", [1.5, -0.25])]


def contents(table):
    return [(column.name, column.unit, column.values.tolist()) for column in table.columns]


@pytest.fixture
def pack(tmp_path):
    def pack(files, method=zipfile.ZIP_DEFLATED):
        with zipfile.ZipFile(tmp_path / "export.zip", "w", method) as packed:
            for name, text in files.items():
                packed.writestr(name, text)
        return tmp_path / "export.zip"

    return pack


@pytest.mark.parametrize("ending", ["xls", "xlsb", "ods"])
def test_a_phones_workbook_is_read_past_its_longer_metadata(ending):
    table = read_table(WORKBOOKS / f"phone.{ending}")
    assert contents(table) == EXPECTED
    assert (table.part, table.others, table.lines.tolist()) == ("worksheet 'Raw Data'", (), [3, 4])


@pytest.mark.parametrize("folder", ["", "Pendulum 2024-03-01/"])
def test_a_phones_zip_is_read_past_its_metadata(pack, folder):
    files = METADATA | {"Raw Data.csv": GYROSCOPE, "Empty.csv": "a,b\n", "Result.csv": "T (s)\n1.2\n"}
    table = read_table(pack({folder + name: text for name, text in files.items()}))
    assert (contents(table), table.part) == (EXPECTED, f"file '{folder}Raw Data.csv'")


def test_a_zip_of_several_tables_asks_which(pack):
    path = pack(METADATA | {"Accelerometer.csv": ACCELEROMETER, "Gyroscope.csv": GYROSCOPE})
    with pytest.raises(SheetError, match=r"'Accelerometer.csv', 'Gyroscope.csv'. Choose one with --table"):
        read_table(path)
    for name in ("Gyroscope.csv", "gyroscope"):
        assert contents(read_table(path, choice=PartChoice(name))) == EXPECTED
    with pytest.raises(SheetError, match=r"Did you mean 'Gyroscope.csv'"):
        read_table(path, choice=PartChoice("Gyroskope"))


def test_a_workbook_of_several_tables_names_those_that_were_not_read(tmp_path):
    lengths = {"Sheet": 0, "Run 1": 3, "Run 2": 4, "Old": 9}
    book = workbook_of({name: [[n, length] for n in range(length)] for name, length in lengths.items()})
    book["Old"].sheet_state = "hidden"
    book.save(tmp_path / "runs.xlsx")
    table = read_table(tmp_path / "runs.xlsx")
    assert (table.part, table.others) == ("worksheet 'Run 2'", ("Run 1",))
    table = read_table(tmp_path / "runs.xlsx", choice=PartChoice("run 1"))
    assert (table.part, table.others, len(table.lines)) == ("worksheet 'Run 1'", (), 3)


def test_a_text_file_has_no_table_to_choose(tmp_path):
    (tmp_path / "log.csv").write_text(GYROSCOPE)
    with pytest.raises(SheetError, match="no workbook or archive"):
        read_table(tmp_path / "log.csv", choice=PartChoice("Run 1"))


def test_what_an_archive_may_unpack_to_is_bounded(pack, monkeypatch):
    monkeypatch.setattr(archive, "MAX_UNPACKED_BYTES", 10_000)
    monkeypatch.setattr(archive, "MAX_MEMBERS", 3)
    with pytest.raises(SheetError, match="limit of 10,000 bytes"):
        read_table(pack({"a.csv": "1,2\n" * 2000, "b.csv": "1,2\n" * 2000}))
    with pytest.raises(SheetError, match="limit of 3 files"):
        read_table(pack(METADATA))
    with pytest.raises(SheetError, match="unusual method"):
        read_table(pack({"a.csv": GYROSCOPE}, zipfile.ZIP_BZIP2))


def test_an_archive_without_a_table_is_refused(pack):
    with pytest.raises(SheetError, match="holds no CSV"):
        read_table(pack({"photo.jpg": ""}))
