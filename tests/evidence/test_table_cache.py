"""A long table is read once, and again when anything that decides its numbers changes."""

import pytest

from formulasheet.evidence import rows
from formulasheet.loading.sheet import load_sheet
from sheets import OHM, check, result_of

TABLE = "# Made up\nV,I,R,holds,run\n" + "".join(
    f"{i * r},{i},{r},,a\n" for i in (0.25, 0.5, 2, 4) for r in range(1, 300)
)


@pytest.fixture
def root(write_sheet):
    files = {"formulas/a.toml": OHM + check('rows = "a.csv"'), "formulas/a.csv": TABLE, "build/.keep": ""}
    return write_sheet(files)


@pytest.fixture
def reads(monkeypatch):
    calls, read = [], rows.read_known_values
    monkeypatch.setattr(rows, "read_known_values", lambda *given: calls.append(1) or read(*given))
    return calls


def table_of(root):
    method = load_sheet(root)["E1"].checks[0].method
    return {**vars(method), "rows": list(method.rows)}


def test_the_cached_table_is_the_one_that_was_read(root, write_sheet, reads):
    read = table_of(root)
    assert read["passed"] and read["text_columns"] == ("run",)
    assert read["rows"][1] == rows.Row({"V": 0.5, "I": 0.25, "R": 2}, None, "formulas/a.csv:4", {}, 4)
    write_sheet({"formulas/a.toml": OHM.replace("I * R", "R * I") + check('rows = "a.csv"')})
    assert (table_of(root), len(reads)) == (read, 1)


@pytest.mark.parametrize(
    "edit",
    [
        {"formulas/a.csv": TABLE.replace("1196,4,299", "1197,4,299")},
        {"formulas/a.toml": OHM.replace('unit = "V"', 'unit = "mV"') + check('rows = "a.csv"')},
    ],
    ids=["a cell", "a unit"],
)
def test_a_change_is_judged(root, write_sheet, edit):
    assert result_of(root).status != "failed"
    write_sheet(edit)
    assert result_of(root).status == "failed"


def test_loading_writes_nothing_into_a_sheet_that_was_never_verified(write_sheet):
    root = write_sheet({"formulas/a.toml": OHM + check('rows = "a.csv"'), "formulas/a.csv": TABLE})
    load_sheet(root)
    assert not (root / "build").exists()
