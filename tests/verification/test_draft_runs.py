import json
import subprocess
import sys

import pytest

from formulasheet.cli import main
from sheets import OHM, OHM_ROWS, check

GOOD = 'sources = [{ key = "ohm" }]\n' + OHM + check(OHM_ROWS) + 'why = "Exact."\n'


def draft(id_, old="", new=""):
    return "draft = true\n" + (OHM + check(OHM_ROWS)).replace("E1", id_).replace(old, new)


@pytest.fixture
def root(write_sheet):
    return write_sheet(
        {
            "formulas/sources.toml": '[ohm]\ntitle = "Die galvanische Kette"\n',
            "formulas/e.toml": GOOD,
            "formulas/d1.toml": "notes = '$\\blorp$'\n" + draft("D1", '"V"', '"?"'),
            "formulas/d2.toml": draft("D2", "V = 6", "V = 7"),
            "formulas/d3.toml": draft("D3", "I * R", "I *"),
        }
    )


def test_drafts_are_reported_briefly_and_fail_no_run(root, capsys, monkeypatch):
    monkeypatch.setenv("GITHUB_ACTIONS", "true")
    assert main(["verify", "--root", str(root), "--strict", "--no-site"]) == 0
    out = capsys.readouterr().out
    first, second, *_, last = out.splitlines()
    assert first.split()[:4] == ["D1", "◐", "weak", "[draft]"]
    assert second.split()[:4] == ["D2", "✗", "failed", "[draft]"]
    assert "expected   6 V" in out
    assert "formulas/d3.toml:4: the equation ends too soon" in out
    assert "::" not in out
    assert last.startswith("1 checked; 3 drafts (1 weak, 1 failed, 1 faulty); 3 checks")
    results = json.loads((root / "build/results.json").read_text(encoding="utf-8"))
    assert {each["id"]: each["draft"] for each in results["formulas"]} == {
        "D1": True,
        "D2": True,
        "E1": False,
    }
    assert [each["id"] for each in results["faulty_drafts"]] == ["D3"]


@pytest.mark.parametrize(
    ("id_", "detail"), [("D1", 'Set unit = "V"'), ("D2", "expected"), ("D3", "ends too soon")]
)
def test_one_draft_is_reported_in_full_and_alone(root, capsys, id_, detail):
    assert main(["verify", id_, "--root", str(root)]) == 0
    lines = capsys.readouterr().out.splitlines()
    assert any(detail in line for line in lines)
    assert [line.split()[0] for line in lines[:-1] if not line.startswith(" ")] == [id_]


def test_a_cached_verdict_follows_the_key(root):
    words = ["verify", "D2", "--root", str(root)]
    assert main(words) == 0
    path = root / "formulas/d2.toml"
    path.write_text(path.read_text().replace("draft = true", "draft = false"))
    assert main(words) == 1


def test_under_pytest(root, monkeypatch):
    monkeypatch.setenv("GITHUB_ACTIONS", "true")
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    command = [
        sys.executable,
        "-m",
        "pytest",
        "-p",
        "formulasheet.pytest_plugin",
        "--formulas-strict",
        "formulas",
    ]
    done = subprocess.run(command, cwd=root, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    assert "2 passed, 2 xfailed" in done.stdout
    assert "::error" not in done.stdout
