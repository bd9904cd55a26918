"""MuJoCo 3 and mujoco-core own one folder. These are the states in which pip leaves it, in miniature."""

import json

import pytest

from formulasheet.cli import main
from formulasheet.running.mujoco_install import find_mujoco
from sheets import OHM, OHM_ROWS, check

REPAIR = "pip uninstall -y mujoco mujoco-studio && pip install --force-reinstall --no-deps mujoco-core"
OLD, CORE, WRAPPER = "mujoco-3.3.7", "mujoco_core-4.2.0", "mujoco-4.2.0"
MODULES = {
    OLD: ["__init__.py", "_structs.so"],
    CORE: ["__init__.py", "_structs.so"],
    WRAPPER: ["__init__.py"],
}
MODULE = """
class MjModel: from_xml_path = from_xml_string = from_binary_path = print
class MjSpec: from_file = from_string = print
set_mju_user_warning = id
"""
SHEET = {
    "formulas/a.toml": OHM + check('run = "c.py:measure"'),
    "checks/c.py": "import mujoco\ndef measure(I, R):\n    return {'V': I * R}",
}


def pip(folder, *steps):
    """Install each distribution, or uninstall it after a '-', with no regard for the others."""
    (folder / "mujoco").mkdir(parents=True, exist_ok=True)
    for step in steps:
        name = step.lstrip("-")
        files = {folder / "mujoco" / module: MODULE for module in MODULES[name]}
        record = folder / f"{name}.dist-info" / "RECORD"
        record.parent.mkdir(exist_ok=True)
        files[record] = "".join(f"mujoco/{module},sha256=x,1\n" for module in MODULES[name])
        for file, text in files.items():
            file.write_text(text) if step == name else file.unlink(missing_ok=True)
        if step != name:
            record.parent.rmdir()
    return str(folder)


@pytest.mark.parametrize(
    ("steps", "version", "cause"),
    [
        ([], "", None),
        ([CORE], "4.2.0", None),
        ([CORE, WRAPPER], "4.2.0", None),
        ([OLD], "3.3.7", None),
        ([OLD, CORE], "", "a mix of mujoco 3.3.7 and mujoco-core 4.2.0"),
        ([CORE, OLD], "", "a mix of mujoco 3.3.7 and mujoco-core 4.2.0"),
        ([OLD, CORE, f"-{OLD}"], "4.2.0", "has lost"),
        ([CORE, OLD, f"-{CORE}"], "3.3.7", "has lost"),
        ([OLD, CORE, f"-{OLD}", WRAPPER], "4.2.0", "_structs.so"),
        ([CORE, WRAPPER, f"-{WRAPPER}"], "4.2.0", "__init__.py"),
        ([OLD, CORE, f"-{OLD}", CORE], "4.2.0", None),
    ],
)
def test_each_state_is_known_for_what_it_is(tmp_path, steps, version, cause):
    found = find_mujoco([str(tmp_path / "absent"), pip(tmp_path, *steps)])
    assert found.version == version
    assert cause in str(found.trouble) and REPAIR in str(found.trouble) if cause else found.trouble is None


def test_a_mix_stops_what_needs_mujoco_and_fails_no_formula(write_sheet, tmp_path, monkeypatch, capsys):
    root = write_sheet(SHEET | {"formulas/b.toml": OHM.replace("E1", "E2") + check(OHM_ROWS)})
    monkeypatch.syspath_prepend(pip(tmp_path / "packages", CORE, OLD))
    for words in (["verify", "--root", str(root)], ["bench", "any.toml"]):
        assert main(words) == 2
        printed = capsys.readouterr()
        assert (printed.out, printed.err.count(REPAIR)) == ("", 1)
        assert "mujoco==3.3.7" in printed.err
    assert not (root / "build/results.json").exists()

    assert main(["verify", "E2", "--root", str(root)]) == 0
    assert capsys.readouterr().err.startswith("Warning: MuJoCo is a mix")
    assert "mujoco" not in json.loads((root / "build/results.json").read_bytes())["environment"]


def test_results_and_the_cache_follow_the_mujoco_that_is_imported(write_sheet, tmp_path, monkeypatch):
    root = write_sheet(SHEET)
    old, core = pip(tmp_path / "old", OLD), pip(tmp_path / "core", CORE)

    def run_with(*folders):
        with monkeypatch.context() as patch:
            for folder in reversed(folders):
                patch.syspath_prepend(folder)
            assert main(["verify", "--no-site", "--root", str(root)]) == 0
        results = json.loads((root / "build/results.json").read_bytes())
        return results["environment"]["mujoco"], results["formulas"][0]["checks"][0]["cached"]

    assert run_with(old, core) == ("3.3.7", False)
    assert run_with(old, core) == ("3.3.7", True)
    assert run_with(core, old) == ("4.2.0", False)
