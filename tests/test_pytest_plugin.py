import os
import subprocess
import sys
from xml.etree import ElementTree

import pytest

from formulasheet.authoring import pytest_items

RECORD = """\
id = "{id}"
title = "Ohm's law"
equations = ["{equation}"]
sources = [{{ key = "book" }}]
[symbols]
V = {{ unit = "V", meaning = "voltage" }}
I = {{ unit = "A", meaning = "current" }}
R = {{ unit = "ohm", meaning = "resistance" }}
"""
CHECK = """\
[[checks]]
title = "Known"
kind = "reference"
rows = {rows}
tolerance = {tolerance}
why = "Exact."
"""
PLUGIN = ("-p", "formulasheet.pytest_plugin", "-p", "no:cacheprovider")


def record(id_, equation="V = I * R", rows="[{ V = 15, I = 3, R = 5 }]", tolerance=1e-12):
    return RECORD.format(id=id_, equation=equation) + (
        CHECK.format(rows=rows, tolerance=tolerance) * bool(rows)
    )


@pytest.fixture
def root(write_sheet, monkeypatch):
    root = write_sheet(
        {
            "pytest.ini": "[pytest]\nfilterwarnings = error\n",
            "formulas/sources.toml": '[book]\ntitle = "A book"\n',
            "formulas/dc/right.toml": record("F1.01"),
            "formulas/dc/wrong.toml": record("F1.02", "V = 2 * I * R"),
            "formulas/dc/weak.toml": record("F1.03", tolerance=0.2),
            "formulas/bare.toml": record("F2.01", rows=""),
            "formulas/faulty.toml": record("F2.02", "V = I * Q"),
        }
    )
    monkeypatch.chdir(root)
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    monkeypatch.delenv("GITHUB_ACTIONS", raising=False)
    return root


@pytest.fixture
def run(root, capsys):
    """Run pytest on the sheet, and return each test's failure text (None if it passed) and the output."""

    def run_pytest(*arguments):
        pytest.main([*PLUGIN, "--capture=no", "--junitxml=junit.xml", *arguments])
        cases = ElementTree.parse(root / "junit.xml").iter("testcase")
        return {case.get("name"): case.findtext("failure") for case in cases}, capsys.readouterr().out

    return run_pytest


def failed(tests):
    return sorted(name for name, failure in tests.items() if failure is not None)


def test_each_formula_is_a_test_named_by_its_id_and_fails_alone(run):
    tests, output = run("formulas/")
    assert sorted(tests) == ["F1.01", "F1.02", "F1.03", "F2.01", "F2.02"]
    assert failed(tests) == ["F1.02", "F2.02"]
    assert "formulas/dc/wrong.toml:9: the check 'Known' fails" in tests["F1.02"]
    assert "expected   30 V" in tests["F1.02"] and "rerun: formulasheet verify F1.02" in tests["F1.02"]
    assert tests["F2.02"].startswith("formulas/faulty.toml:3:") and "'Q'" in tests["F2.02"]
    assert "Passed, but weak: F1.03" in output and "Passed, but unchecked: F2.01" in output
    assert "::error" not in output


@pytest.mark.parametrize("option", ["--formulas-strict", "--override-ini=formulas_strict=true"])
def test_strict_wants_the_mark(run, option):
    tests, _ = run(option)
    assert failed(tests) == ["F1.02", "F1.03", "F2.01", "F2.02"]
    assert "survive" in tests["F1.03"]


@pytest.mark.parametrize(
    ("selection", "ids"),
    [
        (["-k", "F1.01 or F1.03"], ["F1.01", "F1.03"]),
        (["formulas/dc", "--deselect", "formulas/dc/wrong.toml"], ["F1.01", "F1.03"]),
        (["formulas/dc/right.toml::F1.01"], ["F1.01"]),
        (["-m", "formula"], ["F1.01", "F1.02", "F1.03", "F2.01"]),
    ],
)
def test_just_the_selected_formulas_are_verified_in_one_run(run, monkeypatch, selection, ids):
    runs, verify = [], pytest_items.verify
    monkeypatch.setattr(
        pytest_items, "verify", lambda sheet, options: runs.append(options) or verify(sheet, options)
    )
    run(*selection)
    assert [(sorted(options.ids), options.jobs) for options in runs] == [(ids, None)]


def test_problems_outside_a_record_fail_the_test_that_they_concern(run, write_sheet):
    follows = '[[checks]]\ntitle = "T"\nkind = "derivation"\nfollows_from = ["F2.02"]\n'
    write_sheet(
        {
            "formulas/sheet.toml": "titel = 'A'",
            "formulas/table.toml": record("T", rows='"table.csv"'),
            "formulas/table.csv": "V,I,R\n15,3,5\n8,two,4\n6,2,3\n",
            "formulas/follows.toml": record("C", rows="") + follows,
            "formulas/twin.toml": record("F1.01"),
            "formulas/unreadable.toml": "= 1",
        }
    )
    tests, _ = run("formulas/", "--ignore=formulas/dc/right.toml")
    assert "table.csv:3:" in tests["T"]
    assert "rests on another" in tests["C"]
    assert "duplicate ID" in tests["F1.01"]
    assert "formulas/sheet.toml:1: unknown key" in tests["sheet"]
    assert "formulas/unreadable.toml:1: invalid TOML" in tests["unreadable"]
    assert tests["F1.03"] is None


def in_a_new_process(repository, *arguments):
    environment = os.environ | {"PYTHONPATH": str(repository / "tools"), "PYTHONUTF8": "1"}
    command = [sys.executable, "-m", "pytest", *PLUGIN, *arguments]
    return subprocess.run(command, env=environment, capture_output=True, encoding="utf-8")


def test_failures_are_annotations_on_github_also_from_xdist(root, repository, monkeypatch):
    monkeypatch.setenv("GITHUB_ACTIONS", "true")
    output = in_a_new_process(repository, "-p", "xdist", "-n", "1").stdout
    assert sorted(line.split(",title")[0] for line in output.splitlines() if line.startswith("::")) == [
        "::error file=formulas/dc/wrong.toml,line=9",
        "::error file=formulas/faulty.toml,line=3",
        "::warning file=formulas/dc/weak.toml,line=9",
    ]


def test_a_project_without_a_sheet_is_left_alone(tmp_path, repository, monkeypatch):
    project = tmp_path / "formulas"
    (project / "formulas").mkdir(parents=True)
    (project / "pyproject.toml").write_text("[project]\nname = 'formulas'\n", encoding="utf-8")
    (project / "formulas/soap.toml").write_text("id = 'soap'\ntitle = 'Soap'\n", encoding="utf-8")
    test = "import sys\ndef test_light():\n    assert not {'numpy', 'pydantic'} & sys.modules.keys()\n"
    (project / "test_light.py").write_text(test, encoding="utf-8")
    monkeypatch.chdir(project)
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    ran = in_a_new_process(repository)
    assert (ran.returncode, "collected 1 item\n" in ran.stdout) == (0, True)
    assert not (project / "build").exists()


def test_a_pytest_that_is_too_old_collects_no_record_and_cannot_be_strict(root, monkeypatch, capsys):
    """.ci/old-pytest tries the real ones."""
    monkeypatch.delattr(pytest, "StashKey")
    assert pytest.main([*PLUGIN, "formulas"]) == pytest.ExitCode.NO_TESTS_COLLECTED
    assert pytest.main([*PLUGIN, "formulas", "--formulas-strict"]) == pytest.ExitCode.USAGE_ERROR
    assert "needs pytest 7 or later" in capsys.readouterr().err
