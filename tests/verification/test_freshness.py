"""A formula's `status` is the last verdict only while nothing that it rests on has changed."""

import json
import os

import pytest

import formulasheet
from formulasheet.cli import main
from sheets import OHM, OHM_ROWS, check

TABLE = "V,I,R\n6,2,3\n20,0.25,80\n45,5,9\n"
FILES = {
    "formulas/rows.toml": OHM + check(OHM_ROWS),
    "formulas/table.toml": OHM.replace("E1", "table") + check('rows = "ohm.csv"'),
    "formulas/ohm.csv": TABLE,
    "formulas/derived.toml": OHM.replace("E1", "derived").replace("V = I * R", "I = V / R")
    + check('follows_from = ["table"]', kind="derivation"),
    "formulas/code.toml": OHM.replace("E1", "code") + check('run = "ohm.py:volts"\nsettings = { gain = 1 }'),
    "checks/ohm.py": """
        from pathlib import Path
        from helper import product

        def volts(I, R, gain):
            return {"V": gain * product(I, R) * float(Path(__file__).with_name("factor.txt").read_text())}
    """,
    "checks/helper.py": "def product(a, b):\n    return a * b\n",
    "checks/factor.txt": "1",
    "formulas/shared.toml": OHM.replace("E1", "shared").replace("\nV = ", "\n# V = ") + check(OHM_ROWS),
    "formulas/sheet.toml": '[symbols]\nV = { unit = "V", meaning = "voltage" }\n',
}


def statuses(root):
    return {id_: formula.status for id_, formula in formulasheet.load(root).items()}


def stale(root):
    return {id_ for id_, status in statuses(root).items() if status is None}


def verify(root, *words):
    return main(["verify", "--no-site", "--jobs", "1", "--root", str(root), *words])


def test_each_edit_takes_the_status_of_just_what_rests_on_it(write_sheet):
    root = write_sheet(FILES)
    assert set(statuses(root).values()) == {None}
    assert verify(root) == verify(root) == 0  # The second run takes all from the cache.
    assert not stale(root) and statuses(root)["derived"] == statuses(root)["E1"] == "checked"
    edits = [
        ("formulas/rows.toml", "I * R", "I / R", {"E1"}),
        ("formulas/table.toml", "I * R", "I / R", {"table", "derived"}),
        ("formulas/ohm.csv", "45", "46", {"table", "derived"}),
        ("formulas/sheet.toml", '"V"', '"mV"', {"shared"}),
        ("checks/ohm.py", "gain *", "gain /", {"code"}),
        ("checks/helper.py", "a * b", "a + b", {"code"}),
        ("checks/factor.txt", "1", "2", {"code"}),
    ]
    for file, old, new, expected in edits:
        before = (root / file).read_text()
        (root / file).write_text(before.replace(old, new))
        os.utime(root / file, (0, 0))  # As when an older file is moved into its place.
        assert stale(root) == expected, file
        (root / file).write_text(before)
        assert not stale(root)


def test_a_partial_run_speaks_only_for_what_it_verified_as_it_stands(write_sheet):
    root = write_sheet(FILES)
    verify(root, "derived")
    assert statuses(root)["derived"] == "checked" and "E1" in stale(root)
    verify(root, "code", "--set", "gain=1.0")
    assert statuses(root)["code"] is None


@pytest.mark.parametrize(
    ("text", "status"),
    [
        (OHM, "unchecked"),
        (OHM + check("rows = [{ V = 1, I = 1, R = 1 }]"), "weak"),
        (OHM + check("rows = [{ V = 7, I = 2, R = 3 }]"), "failed"),
    ],
)
def test_the_status_is_that_of_the_results(write_sheet, text, status):
    root = write_sheet({"formulas/x.toml": text})
    verify(root)
    assert statuses(root) == {"E1": status}


def test_results_that_are_damaged_or_name_no_basis_give_no_status(write_sheet):
    root = write_sheet({"formulas/x.toml": OHM + check(OHM_ROWS)})
    verify(root)
    path = root / "build/results.json"
    older = {key: value for key, value in json.loads(path.read_bytes()).items() if key != "bases"}
    for text in (json.dumps(older), "{"):
        path.write_text(text)
        assert statuses(root) == {"E1": None}
