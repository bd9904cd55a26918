import json
import re
import tomllib

import pytest
import yaml

from formulasheet.authoring import starting
from formulasheet.cli import main
from formulasheet.files import FIRST_SHEET_PARTS, first_sheet
from formulasheet.loading.sheet import load_sheet
from sheets import contents

COMMIT = "0123abcd" * 5


def from_git(url, **more):
    return json.dumps({"url": url, "vcs_info": {"vcs": "git", "commit_id": COMMIT}, **more})


def test_a_new_sheet_is_checked_and_so_is_a_new_record_once_its_check_is_uncommented(tmp_path):
    root = tmp_path / "my sheet"
    assert main(["init", str(root)]) == 0
    assert main(["new", "F1.03", "--root", str(root)]) == 0
    record = root / "formulas/basics/F1.03.toml"
    text = record.read_text(encoding="utf-8").replace("my-book", "openstax-2")
    text = re.sub(r"(?m)^# (?=\[\[|\w+ = )", "", text)
    record.write_text(text, encoding="utf-8")
    # The second check of the template names this function.
    check = "def travel(v, t):\n    return {'s': sum(v * t / 100 for _ in range(100))}\n"
    (root / "checks/motion.py").write_text(check, encoding="utf-8")
    assert main(["verify", "--strict", "--no-site", "--jobs", "1", "--root", str(root)]) == 0
    formulas = json.loads((root / "build/results.json").read_bytes())["formulas"]
    assert [(each["status"], len(each["checks"])) for each in formulas] == [("checked", n) for n in (1, 1, 2)]


def test_the_example_is_the_whole_first_sheet(tmp_path, repository):
    assert first_sheet() == repository.resolve()
    assert main(["init", str(tmp_path), "--example"]) == 0
    assert list(load_sheet(tmp_path).formulas) == list(load_sheet(repository).formulas)
    copied = contents(tmp_path)
    assert {"checks/models/pendulum.xml", "mkdocs.yml", starting.WORKFLOW} <= copied.keys()
    assert not [name for name in copied if "__pycache__" in name or name.startswith(("tools", "tests"))]


def test_the_wheel_holds_the_same_parts_as_data(repository):
    wheel = tomllib.loads((repository / "pyproject.toml").read_text(encoding="utf-8"))["tool"]["hatch"][
        "build"
    ]
    wheel = wheel["targets"]["wheel"]
    assert set(wheel["only-include"]) == {"tools/formulasheet", *FIRST_SHEET_PARTS}
    assert all(place.split("/")[0] == "formulasheet" for place in wheel["sources"].values())


def test_a_project_keeps_its_own_files(write_sheet, capsys):
    root = write_sheet({"README.md": "Mine", ".gitignore": "*.o", "checks/other.py": "pass"})
    before = contents(root)
    assert main(["init", str(root)]) == 0
    assert before.items() <= contents(root).items()
    assert "Kept your README.md" in capsys.readouterr().out
    assert list(load_sheet(root).formulas) == ["F1.01", "F1.02"]


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("formulas/mine.toml", "is a sheet already"),
        ("formulas/sources.toml", "would replace"),
        ("checks/circuits.py", "would replace"),
        ("checks", "would replace"),
    ],
)
def test_nothing_is_written_where_something_would_be_replaced(write_sheet, capsys, name, message):
    root = write_sheet({name: "mine"})
    assert main(["init", str(root)]) == 2
    assert message in capsys.readouterr().err
    assert contents(root) == {name: b"mine"}


def test_a_start_that_was_cut_short_is_finished_and_a_whole_one_is_not_repeated(tmp_path):
    assert main(["init", str(tmp_path)]) == 0
    whole = contents(tmp_path)
    assert main(["init", str(tmp_path)]) == 2
    assert main(["init", str(tmp_path), "--example"]) == 2
    (tmp_path / "checks/circuits.py").unlink()
    assert main(["init", str(tmp_path)]) == 0
    assert contents(tmp_path) == whole


@pytest.mark.parametrize(
    "direct_url",
    [
        None,
        "not JSON",
        json.dumps({"url": "file:///home/me/formulasheet", "dir_info": {"editable": True}}),
        json.dumps({"url": "file:///tmp/formulasheet-1-py3-none-any.whl", "archive_info": {}}),
        from_git("file:///home/me/formulasheet"),
        from_git("ssh://git@example.org/me/formulasheet.git"),
        from_git("https://me:secret@example.org/me/formulasheet.git"),
        from_git("https://localhost/formulasheet.git"),
        from_git("https://example.org/it's.git"),
    ],
)
def test_the_workflow_asks_for_a_variable_where_no_runner_could_fetch_the_engine(
    tmp_path, monkeypatch, direct_url
):
    monkeypatch.setattr(starting, "_direct_url", lambda: direct_url)
    assert starting.start_sheet(tmp_path).source is None
    job = yaml.safe_load((tmp_path / starting.WORKFLOW).read_bytes())["jobs"]["verify"]
    assert job["env"]["SOURCE"] == "${{ vars.FORMULASHEET_SOURCE }}"
    installs = re.findall(r"pip install (\S+.*)", "".join(step.get("run", "") for step in job["steps"]))
    assert installs == ['"formulasheet[pdf] @ $SOURCE"', "-r requirements.txt; fi"]


def test_the_workflow_installs_the_commit_that_is_installed(tmp_path, monkeypatch):
    monkeypatch.setattr(
        starting, "_direct_url", lambda: from_git("https://example.org/me/fs.git", subdirectory="a")
    )
    starting.start_sheet(tmp_path)
    jobs = yaml.safe_load((tmp_path / starting.WORKFLOW).read_bytes())["jobs"]
    source = f"git+https://example.org/me/fs.git@{COMMIT}#subdirectory=a"
    assert jobs["verify"]["env"]["SOURCE"] == f"${{{{ vars.FORMULASHEET_SOURCE || '{source}' }}}}"
    assert jobs["publish"]["needs"] == "verify"
    assert jobs["verify"]["steps"][-1] == {
        "uses": "actions/upload-pages-artifact@v5",
        "with": {"path": "build/html"},
    }
    assert jobs["publish"]["steps"][-1]["uses"] == "actions/deploy-pages@v5"
    assert jobs["publish"]["permissions"] == {"pages": "write", "id-token": "write"}
