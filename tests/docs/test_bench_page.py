"""The commands and the record in docs/swing.md and docs/bench.md work as those pages say."""

import re
import runpy
import shlex
import shutil
import sys

from formulasheet.cli import main
from formulasheet.pendulum.record import read_record


def block(repository, language, name="bench.md"):
    page = (repository / "docs" / name).read_text(encoding="utf-8")
    return re.search(rf"```{language}\n(.*?)```", page, re.DOTALL)[1]


def test_the_commands_run_and_label_their_output_simulated(repository, tmp_path, monkeypatch, capsys):
    shutil.copytree(repository / "examples" / "bench", tmp_path / "examples" / "bench")
    monkeypatch.chdir(tmp_path)
    for line in (block(repository, "sh", "swing.md") + block(repository, "sh")).splitlines():
        program, *words = shlex.split(line, comments=True)
        if program == "python":
            monkeypatch.setattr(sys, "argv", words)
            runpy.run_path(words[0], run_name="__main__")
        else:
            assert main(words) == ("exits 1" in line)
        assert "simulated" in capsys.readouterr().out.splitlines()[0].lower()


def test_the_record_can_be_read(repository, tmp_path):
    for name in ("free.csv", "pendulum.xml"):
        (tmp_path / name).touch()
    (tmp_path / "run.toml").write_text(block(repository, "toml"), encoding="utf-8")
    assert read_record(tmp_path / "run.toml").lever.value == 0.168
