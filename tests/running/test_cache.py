"""Evidence is reused only while nothing that it depends on has changed."""

import errno
import os
import shutil
import subprocess
import sys

import pytest

from formulasheet.running import sealed
from formulasheet.running.fingerprints import ENGINE
from formulasheet.verification.results import read_results
from sheets import OHM, check, result_of, results_of

RECORD = OHM + check('run = "c.py:measure"\npoints = [{ I = 1 }]\nsettings = { gain = 1 }')
CODE = """
    import pathlib

    def measure(I, R, gain):
        import helper, library
        extra = float(pathlib.Path("data/extra.csv").read_text()) + len(list(pathlib.Path("data").glob("*.more")))
        extra += pathlib.Path("other/optional.csv").exists()
        return {"V": I * R * gain * helper.GAIN * library.GAIN + extra}
"""
FILES = {
    "formulas/a.toml": RECORD,
    "checks/c.py": CODE,
    "checks/helper.py": "GAIN = 1",
    "checks/models/unseen.bin": "1",
    "data/extra.csv": "0",
    "../lib/library.py": "GAIN = 1",
    "../lib/library-1.0.dist-info/METADATA": "Name: library\nVersion: 1.0\n",
}


@pytest.fixture
def root(write_sheet, monkeypatch):
    root = write_sheet(FILES)
    monkeypatch.syspath_prepend(root.parent / "lib")
    first = result_of(root)
    assert (first.status, first.checks[0].cached) == ("checked", False)
    return root


@pytest.mark.parametrize(
    ("file", "old", "new", "status"),
    [
        ("checks/c.py", "+ extra", "+ 1.234", "failed"),
        ("checks/helper.py", "1", "2", "failed"),
        ("../lib/library.py", "1", "2", "failed"),
        ("checks/library.py", "", "GAIN = 2", "failed"),
        ("data/extra.csv", "0", "1", "failed"),
        ("other/optional.csv", "", "", "failed"),
        ("data/new.more", "", "", "failed"),
        ("checks/models/unseen.bin", "1", "2", "checked"),
        ("../lib/library-1.0.dist-info/METADATA", "1.0", "1.1", "checked"),
        ("formulas/a.toml", "gain = 1", "gain = 2", "failed"),
        ("formulas/a.toml", "I = 1 }", "I = 4 }", "checked"),
        ("formulas/a.toml", "[1, 100]", "[1, 200]", "checked"),
    ],
)
def test_a_change_to_anything_that_a_check_uses_reruns_it_even_at_the_same_size_and_time(
    root, write_sheet, file, old, new, status
):
    before = (root / file).stat() if file in FILES else None
    write_sheet({file: FILES.get(file, "").replace(old, new)})
    if before:
        os.utime(root / file, ns=(before.st_atime_ns, before.st_mtime_ns))
    result = result_of(root)
    assert (result.status, result.checks[0].cached) == (status, False)


def test_a_change_to_the_equation_reruns_nothing_and_is_judged_afresh(root, write_sheet):
    edited = RECORD.replace("I * R", "n * I * R").replace(
        "[symbols]", '[symbols]\nn = { unit = "1", meaning = "n", value = 2 }'
    )
    write_sheet({"formulas/a.toml": edited, "checks/other.py": "", "README.md": ""})
    result = result_of(root)
    assert (result.status, result.checks[0].cached) == ("failed", True)


def test_the_seed_and_no_cache_rerun_a_check_and_a_cached_result_is_the_same(root):
    cached, fresh = result_of(root), result_of(root, cache=False)
    assert [cached.checks[0].cached, fresh.checks[0].cached, result_of(root, seed=1).checks[0].cached] == [
        True,
        False,
        False,
    ]
    assert cached.model_dump(exclude={"checks": {0: {"cached"}}}) == fresh.model_dump(
        exclude={"checks": {0: {"cached"}}}
    )


def test_a_copied_sheet_looks_at_its_own_files(root):
    copy = shutil.copytree(root, root.with_name("copy"))
    (copy / "checks/helper.py").write_text("GAIN = 2")
    assert result_of(copy).status == "failed"


@pytest.mark.parametrize("damage", [lambda data: data[: len(data) // 2], lambda data: data[:-1] + b"\x01"])
def test_a_corrupt_cache_is_a_miss_and_mends_itself(root, damage):
    for entry in (root / "build/cache/evidence").iterdir():
        entry.write_bytes(damage(entry.read_bytes()))
    runs = [result_of(root), result_of(root)]
    assert [(run.status, run.checks[0].cached) for run in runs] == [("checked", False), ("checked", True)]


def test_a_cache_that_cannot_be_written_costs_only_time(root, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(sealed, "write_atomically", full)
    assert result_of(root, seed=5).status == "checked"


def test_a_model_that_mujoco_reads_by_itself_is_watched_with_its_includes(write_sheet):
    code = """
        import mujoco

        def measure(I, R):
            return {"V": I * R * mujoco.MjModel.from_xml_path("../models/top.xml").opt.timestep}

        def in_a_program(I, R):
            import subprocess, sys
            subprocess.run([sys.executable, "-S", "-c", ""])
            return {"V": I * R}
    """
    files = {
        "formulas/a.toml": OHM + check('run = "c.py:measure"'),
        "formulas/b.toml": OHM.replace("E1", "E2") + check('run = "c.py:in_a_program"\nsamples = 0'),
        "checks/c.py": code,
        "../models/top.xml": '<mujoco><include file="parts/step.xml"/></mujoco>',
        "../models/parts/step.xml": '<mujoco><option timestep="1"/></mujoco>',
    }
    root = write_sheet(files)
    assert results_of(root)["E1"].status == "checked"
    assert [result.checks[0].cached for result in results_of(root).values()] == [True, False]
    write_sheet({"../models/parts/step.xml": '<mujoco><option timestep="2"/></mujoco>'})
    assert results_of(root)["E1"].status == "failed"


def test_a_model_of_any_name_is_watched_with_its_includes_and_a_mesh_that_is_absent(write_sheet):
    code = """
        from pathlib import Path
        from formulasheet import read_model

        def measure(I, R):
            compiled = read_model(Path("../models/top.MJCF"))
            return {"V": I * R * compiled.model.opt.timestep, "assumed": list(compiled.unweighed.values())}
    """
    part = '<mujoco><compiler meshdir="shapes"/><option timestep="1"/></mujoco>'
    files = {
        "formulas/a.toml": OHM + check('run = "c.py:measure"'),
        "checks/c.py": code,
        "../models/top.MJCF": '<mujoco><asset><mesh file="m.obj"/></asset><include file="step.part"/>'
        '<worldbody><body><geom type="mesh" mesh="m"/></body></worldbody></mujoco>',
        "../models/step.part": part,
    }
    root = write_sheet(files)
    assert results_of(root)["E1"].notices == ["assumed: m.obj"]
    assert results_of(root)["E1"].checks[0].cached
    write_sheet(
        {"../models/shapes/m.obj": "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4"}
    )
    assert results_of(root)["E1"].notices == []
    write_sheet({"../models/step.part": part.replace('"1"', '"2"')})
    assert results_of(root)["E1"].status == "failed"


def test_another_copy_of_a_library_on_the_import_path_reruns_a_check(root, write_sheet, monkeypatch):
    write_sheet({"../other/library.py": "GAIN = 2"})
    monkeypatch.syspath_prepend(root.parent / "other")
    assert result_of(root).status == "failed"


def test_the_sheets_own_modules_come_before_any_on_the_import_path(root, write_sheet):
    write_sheet({"../lib/helper.py": "GAIN = 2"})
    assert result_of(root, cache=False).status == "checked"


def test_a_checks_own_scratch_files_and_log_do_not_spoil_its_cache(write_sheet):
    code = """
        import pathlib, tempfile

        def measure(I, R):
            with tempfile.TemporaryDirectory() as folder, open("calls.txt", "a") as log:
                scratch = pathlib.Path(folder, "value")
                scratch.write_text(repr(I * R))
                log.write("x")
                return {"V": float(scratch.read_text())}
    """
    root = write_sheet({"formulas/a.toml": OHM + check('run = "c.py:measure"'), "checks/c.py": code})
    assert [result_of(root).checks[0].cached for _ in range(2)] == [False, True]
    assert (root / "calls.txt").read_text() == "x" * 9


def test_only_engine_code_that_a_check_ran_can_rerun_it(write_sheet, tmp_path):
    engine = shutil.copytree(
        ENGINE, tmp_path / "lib" / "formulasheet", ignore=shutil.ignore_patterns("first-sheet")
    )
    code = """
        from formulasheet import Normal, draw

        def measure(I, R):
            return {"V": I * R * draw({"x": Normal(1, 0)}, draws=1)["x"][0]}
    """
    proof = check('given = { I = 0 }\ngives = "V = 0"')
    root = write_sheet({"formulas/a.toml": OHM + check('run = "c.py:measure"') + proof, "checks/c.py": code})

    def cached_after_editing(*files):
        for file in files:
            with (engine / file).open("a", encoding="utf-8") as stream:
                stream.write("# A comment.\n")
        command = [sys.executable, "-m", "formulasheet", "verify", "--no-site", "--root", str(root)]
        subprocess.run(
            command, env=os.environ | {"PYTHONPATH": str(engine.parent)}, check=True, capture_output=True
        )
        return [each.cached for each in read_results(root / "build/results.json").formulas[0].checks]

    assert cached_after_editing() == [False, False]
    assert cached_after_editing("bibliography/entries.py", "publish/prose.py", "pendulum/swing.py") == [
        True,
        True,
    ]
    assert cached_after_editing("judge/planting.py") == [True, False]
    assert cached_after_editing("uncertainty/sampler.py") == [False, False]
