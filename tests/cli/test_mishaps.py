"""What can befall a command from outside ends in a message or in a result, never in a traceback."""

import json
import os
import shutil
import signal
import subprocess
import sys

import pytest

from formulasheet.cli import main, schema
from sheets import OHM, OHM_ROWS, check

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="they need Linux's file names and signals")

LATIN = os.fsdecode(b"caf\xe9")
RECORD = OHM + check(OHM_ROWS)
#: Presses Ctrl-C as a module is first looked for, and loses the exception as a library's import may.
PRESS = """
import signal, sys
class Pressing:
    def find_spec(self, name, *_):
        if name == {module!r}:
            try:
                signal.raise_signal(signal.SIGINT)
            except KeyboardInterrupt:
                if name != "bootstrap":
                    raise ImportError("initialization failed") from None
                raise
signal.signal(signal.SIGINT, signal.default_int_handler)
sys.meta_path.insert(0, Pressing())
"""


@pytest.fixture
def python(repository):
    def run(*words, **streams):
        environment = os.environ | {"PYTHONPATH": str(repository / "tools"), "PYTHONUNBUFFERED": ""}
        return subprocess.run([sys.executable, *words], env=environment, stderr=subprocess.PIPE, **streams)

    return run


@pytest.mark.parametrize(
    ("start", "module"),
    [
        ("command", "argparse"),
        ("command", "numpy"),
        ("command", "filelock"),
        ("script", "bootstrap"),
        ("script", "numpy"),
    ],
)
def test_ctrl_c_during_an_import(python, repository, write_sheet, start, module):
    code = {
        "command": "sys.argv[1:1] = ['verify']; from formulasheet.__main__ import start; sys.exit(start())",
        "script": f"import runpy; runpy.run_path({str(repository / 'tools/verify.py')!r}, run_name='__main__')",
    }
    root = write_sheet({"formulas/a.toml": RECORD})
    run = python("-c", PRESS.format(module=module) + code[start], "--root", root)
    assert (run.returncode, run.stderr) == (130, b"Interrupted.\n")


def test_the_handlers_of_signals_are_put_back_and_an_ignored_one_stays_ignored(monkeypatch):
    monkeypatch.setattr(schema, "run", lambda _: signal.raise_signal(signal.SIGINT) or 0)
    terminate, previous = signal.getsignal(signal.SIGTERM), signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        assert main(["schema"]) == 0
    finally:
        signal.signal(signal.SIGINT, previous)
    assert signal.getsignal(signal.SIGTERM) == terminate


@pytest.mark.parametrize(
    ("words", "status"), [(["--help"], 0), (["verify"], 2), (["eval", "E1", "I=1", "R=2"], 2)]
)
def test_a_reader_that_has_left(python, write_sheet, words, status):
    reading, writing = os.pipe()
    os.close(reading)
    run = python("-m", "formulasheet", *words, stdout=writing, cwd=write_sheet({"formulas/a.toml": RECORD}))
    os.close(writing)
    assert (run.returncode, run.stderr) == (status, b"")


def test_output_that_the_shell_has_closed(write_sheet, monkeypatch):
    monkeypatch.setattr(sys, "stdout", None)
    assert main(["verify", "--no-site", "--root", str(write_sheet({"formulas/a.toml": RECORD}))]) == 0


def test_a_current_folder_that_is_gone(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    tmp_path.rmdir()
    assert main(["verify"]) == 2
    assert "the current folder has been deleted" in capsys.readouterr().err


@pytest.mark.parametrize(("link", "root"), [("loop", "loop"), ("site/a.md", ".")])
def test_a_link_to_itself(write_sheet, capsys, link, root):
    sheet = write_sheet({"formulas/a.toml": RECORD, "site/readme.md": ""})
    (sheet / link).symlink_to(sheet / link)
    assert main(["verify", "--root", str(sheet / root)]) == 2
    assert link in capsys.readouterr().err


@pytest.mark.parametrize("file", ["formulas/{}.toml", "formulas/{}/b.toml", "site/{}.md"])
def test_a_latin_1_name_that_would_be_published_is_refused(write_sheet, capsys, file):
    root = write_sheet({"formulas/a.toml": RECORD, file.format(LATIN): RECORD.replace("E1", "E2")})
    assert main(["verify", "--root", str(root)]) == 2
    assert file.format(r"caf\xe9") + ":1: this name is not in UTF-8. Rename it" in capsys.readouterr().err


def test_a_sheet_in_a_latin_1_folder_with_a_latin_1_table(write_sheet, capsys):
    code = "def measure(I, R, table):\n    return {'V': I * R * float(open(table).read())}"
    record = OHM + check('run = "c.py:measure"\nsettings = { table = "gain.csv" }')
    sheet = {"formulas/a.toml": record, "checks/c.py": code, "gain.csv": "1", f"{LATIN}.csv": "none"}
    root = write_sheet({f"{LATIN}/{name}": text for name, text in sheet.items()}) / LATIN
    assert main(["verify", "--root", str(root)]) == 0
    assert main(["verify", "--root", str(root), "--set", f"table={root / LATIN}.csv"]) == 1
    assert r"caf\xe9/checks/c.py" in capsys.readouterr().out
    assert json.loads((root / "build/results.json").read_bytes())["settings"]["table"].endswith(
        r"caf\xe9.csv"
    )


def test_a_log_and_a_bench_record_with_latin_1_names(repository, tmp_path, monkeypatch, capsys):
    folder = shutil.copytree(repository / "examples/bench", tmp_path / "bench")
    monkeypatch.chdir(folder)
    shutil.copy("simulated-free.csv", f"{LATIN}.csv")
    shutil.copy("bench.toml", f"{LATIN}.toml")
    assert main(["swing", f"{LATIN}.csv", "--counts-per-turn", "4096"]) == 0
    assert main(["bench", f"{LATIN}.toml"]) == 0
    assert (folder / f"{LATIN}.swing.png").exists()
    assert "caf%E9.report.swing.png" in (folder / f"{LATIN}.report.md").read_text(encoding="utf-8")
    moved = shutil.copytree(folder, tmp_path / LATIN)
    assert main(["bench", str(moved / "bench.toml")]) == 2  # MuJoCo takes a path only as text.
    assert r"caf\xe9/pendulum.xml:1: this name is not in UTF-8" in capsys.readouterr().err
