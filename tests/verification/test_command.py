import errno
import json
import os
import re
import shlex
import subprocess
import sys

import pytest

from formulasheet.cli import main
from formulasheet.verification.results import read_results
from sheets import OHM, OHM_ROWS, check

ROWS = check(OHM_ROWS)
COMPLETE = (
    OHM.replace("\n\n[symbols]", '\nsources = [{ key = "ohm" }]\n[symbols]') + ROWS + 'why = "Exact."\n'
)
SOURCES = {"formulas/sources.toml": '[ohm]\ntitle = "Die galvanische Kette"\n'}


@pytest.fixture(autouse=True)
def outside_github(monkeypatch):
    monkeypatch.delenv("GITHUB_ACTIONS", raising=False)


def verify(root, *words):
    return main(["verify", "--root", str(root), *words])


@pytest.mark.parametrize(
    ("text", "lenient", "strict"),
    [
        (COMPLETE, 0, 0),
        (COMPLETE.replace('why = "Exact."', ""), 0, 1),
        (OHM + ROWS + 'why = "Exact."', 0, 1),
        (COMPLETE + "tolerance = 0.2", 0, 1),
        (OHM, 0, 1),
        (COMPLETE.replace("V = 6", "V = 7"), 1, 1),
        (COMPLETE.replace("I * R", "I / R"), 1, 1),
        (COMPLETE.replace("I * R", "I * Z"), 2, 2),
    ],
    ids=["checked", "no why", "no source", "weak", "unchecked", "failed", "units", "malformed"],
)
def test_exit_status_and_whether_results_are_written(write_sheet, text, lenient, strict):
    root = write_sheet({"formulas/a.toml": text, **SOURCES})
    assert (verify(root, "--no-site"), verify(root, "--no-site", "--strict")) == (lenient, strict)
    assert (root / "build/results.json").exists() == (lenient != 2)


def test_results_hold_the_fields_that_outside_scripts_rely_on(write_sheet):
    root = write_sheet({"formulas/m/a.toml": COMPLETE, **SOURCES})
    verify(root, "--no-site")
    written = json.loads((root / "build/results.json").read_text(encoding="utf-8"))
    (formula,) = written["formulas"]
    assert written["schema"] == 1 and re.match(r"\d+\.\d+", written["environment"]["mujoco"])
    assert (
        formula.items()
        >= {"id": "E1", "file": "formulas/m/a.toml", "status": "checked", "units_ok": True}.items()
    )
    expected = {"title": "A check", "kind": "reference", "passed": True, "cached": False, "points": 3}
    assert (
        formula["checks"][0].items()
        >= (expected | {"expected": 6, "got": 6, "relative_error": 0, "tolerance": 0}).items()
    )
    planted = formula["planted"]
    assert planted["total"] == planted["caught"] > planted["by_units"] > 0 and planted["survivors"] == []


def test_a_failure_gives_the_point_both_sides_the_tolerance_and_a_command_that_repeats_it(
    write_sheet, capsys
):
    root = write_sheet({"formulas/a.toml": OHM + ROWS.replace("V = 6", "V = 7") + "tolerance = 1e-3"})
    assert verify(root, "--seed", "4") == 1
    printed = capsys.readouterr().out
    assert "\x1b" not in printed and "\r" not in printed
    for line in (
        "E1  ✗ failed",
        "formulas/a.toml:10:",
        "V = 7 V, I = 2 A, R = 3 ohm",
        "expected   6 V",
        "got        7 V",
    ):
        assert line in printed
    assert "tolerance  0.001" in printed
    words = shlex.split(re.search("rerun: (.*)", printed)[1])
    assert words[words.index("E1") :] == ["E1", "--root", str(root), "--seed", "4"]


def test_problems_go_to_standard_error_and_under_github_become_annotations(write_sheet, capsys, monkeypatch):
    root = write_sheet({"formulas/a.toml": OHM + ROWS.replace("V = 6", "V = 7")})
    monkeypatch.chdir(root.parent)
    monkeypatch.setenv("GITHUB_ACTIONS", "true")
    verify(root)
    assert (
        "::error file=sheet/formulas/a.toml,line=10,title=E1 failed::the check 'A check' fails%0A"
        in capsys.readouterr().out
    )
    write_sheet({"formulas/a.toml": OHM.replace("I * R", "I * Z")})
    assert verify(root) == 2
    printed = capsys.readouterr()
    assert printed.err.startswith("formulas/a.toml:3: undeclared symbol 'Z'. ")
    assert printed.out.startswith("::error file=sheet/formulas/a.toml,line=3,")


def test_what_a_check_assumed_is_printed_stored_and_published_also_from_the_cache(write_sheet, capsys):
    code = "def f(I, R):\n    return {'V': I * R, 'assumed': ['the <b>wire</b> is cold.', 'no leak']}"
    root = write_sheet({"formulas/a.toml": OHM + check('run = "c.py:f"'), "checks/c.py": code})
    for is_cached, words in enumerate([["--no-site"], []]):
        assert verify(root, *words) == 0
        (result,) = read_results(root / "build/results.json").formulas
        assert (result.status, result.checks[0].cached) == ("checked", is_cached)
        assert result.notices[:2] == ["assumed: the <b>wire</b> is cold", "assumed: no leak"]
        assert capsys.readouterr().out.count("note: assumed: no leak\n") == 1
    page = (root / "build/html/formulas/E1.html").read_text(encoding="utf-8")
    assert "assumed: the &lt;b&gt;wire&lt;/b&gt; is cold." in page


def test_a_symbol_may_be_named_assumed(write_sheet):
    text = OHM.replace("V = I", "assumed = I").replace("\nV =", "\nassumed =") + check('run = "c.py:f"')
    root = write_sheet(
        {"formulas/a.toml": text, "checks/c.py": "def f(I, R):\n    return {'assumed': I * R}"}
    )
    assert verify(root, "--no-site") == 0
    assert read_results(root / "build/results.json").formulas[0].status == "checked"


def test_a_setting_that_a_check_refuses_is_bad_input_only_if_it_was_typed(write_sheet, capsys):
    code = "from formulasheet import SheetError\n"
    code += "def f(I, R, gain):\n    raise SheetError(f'gain is {gain}', 'Raise it')"
    text = OHM + check('run = "c.py:f"\nsettings = { gain = 1 }')
    root = write_sheet({"formulas/a.toml": text, "checks/c.py": code})
    assert verify(root, "--set", "gain=0") == 2
    assert capsys.readouterr() == ("", "formulas/a.toml:10: gain is 0. Raise it.\n")
    assert verify(root, "--no-site") == 1


def test_ids_and_settings_select_and_override_and_publish_nothing(write_sheet, capsys):
    files = {
        "formulas/a.toml": OHM + check('run = "c.py:f"\nsettings = { gain = 1.0 }'),
        "formulas/b.toml": OHM.replace("E1", "E2"),
        "checks/c.py": "def f(I, R, gain):\n    return {'V': I * R * gain}",
    }
    root = write_sheet(files)
    assert verify(root, "E2") == 0
    assert [formula.id for formula in read_results(root / "build/results.json").formulas] == ["E2"]
    assert (verify(root, "--set", "gain=1"), verify(root, "--set", "gain=2")) == (0, 1)
    assert not (root / "build/html").exists()
    capsys.readouterr()
    assert [verify(root, "E11"), verify(root, "--set", "gian=2"), verify(root, "--set", "gain=two")] == [
        2,
        2,
        2,
    ]
    printed = capsys.readouterr().err
    assert "Did you mean 'E1'?" in printed and "Did you mean 'gain'?" in printed and "'two'" in printed


def test_a_full_disk_keeps_the_last_results_and_says_so(write_sheet, capsys, monkeypatch):
    root = write_sheet({"formulas/a.toml": OHM})
    verify(root, "--no-site")
    before = (root / "build/results.json").read_bytes()

    def full(*_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(os, "replace", full)
    write_sheet({"formulas/a.toml": OHM + ROWS})
    assert verify(root, "--no-site") == 2
    assert "No space left on device" in capsys.readouterr().err
    assert (root / "build/results.json").read_bytes() == before
    assert not list(root.rglob("*.tmp"))


def in_a_new_process(repository, root, code):
    environment = os.environ | {"PYTHONPATH": str(repository / "tools")}
    start = f"import sys; from formulasheet.cli import main; status = main(['verify', '--no-site']); {code}"
    return subprocess.Popen([sys.executable, "-c", start], cwd=root, env=environment, stdout=subprocess.PIPE)


def test_checking_against_a_table_loads_no_heavy_library(write_sheet, repository):
    run = in_a_new_process(repository, write_sheet({"formulas/a.toml": OHM + ROWS}), "print(*sys.modules)")
    loaded = set(run.communicate()[0].decode().split())
    assert "checked," in loaded
    assert not loaded & {"mujoco", "matplotlib", "sympy", "scipy.special", "scipy.stats", "mkdocs"}


def test_two_runs_at_once_take_turns_and_the_second_reuses_the_firsts_evidence(write_sheet, repository):
    code = "import time\ndef f(I, R):\n    time.sleep(0.1)\n    return {'V': I * R}"
    root = write_sheet({"formulas/a.toml": OHM + check('run = "c.py:f"'), "checks/c.py": code})
    runs = [in_a_new_process(repository, root, "sys.exit(status)") for _ in range(2)]
    printed = [run.communicate()[0].decode() for run in runs]
    assert [run.returncode for run in runs] == [0, 0]
    assert sorted(re.search(r"(\d) cached", text)[1] for text in printed) == ["0", "1"]


def test_a_later_run_knows_its_units_without_pint_and_gives_the_same_results(write_sheet, repository):
    root = write_sheet(
        {
            "formulas/a.toml": OHM
            + check("rows = [{ V = '6 mV', I = '2 uA', R = '3 kohm' }]\ntolerance = 1e-15")
        }
    )
    loaded, written = [], []
    for _ in range(2):
        loaded.append(
            "pint"
            in in_a_new_process(repository, root, "print(*sys.modules)").communicate()[0].decode().split()
        )
        written.append(read_results(root / "build/results.json"))
    assert loaded == [True, False]
    assert written[0] == written[1] and written[0].formulas[0].checks[0].passed


def test_a_faulty_record_does_not_block_another_id(write_sheet, capsys):
    root = write_sheet({"formulas/a.toml": OHM + ROWS, "formulas/draft.toml": 'id = "DRAFT"'})
    assert verify(root, "E1") == 0
    assert (verify(root, "DRAFT"), verify(root, "E1", "DRAFT"), verify(root, "--no-site")) == (2, 2, 2)
    write_sheet({"formulas/draft.toml": 'id = "E1"'})
    assert verify(root, "E1") == 2
    assert "duplicate ID 'E1'" in capsys.readouterr().err


def test_the_terminal_shows_how_fine_and_how_wide_the_test_was(write_sheet, capsys):
    rows = ROWS + "tolerance = 0.0085" + check(OHM_ROWS, kind="consistency")
    assert verify(write_sheet({"formulas/a.toml": OHM + rows}), "E1") == 0
    first, second, _ = capsys.readouterr().out.splitlines()
    assert "✓ 1/1 checked, to 0.9 %" in first and "(5/5 planted errors caught, and 5 by the units)" in first
    assert second == "    tested: I from 0.25 to 5 A, R from 3 to 80 ohm"
