"""Each ordinary way in which a result can depend on files makes the cache miss, and nothing else does."""

import io
import os
import shutil
import sqlite3
import subprocess
import sys
import zipfile
from contextlib import closing

import pytest

from formulasheet.loading.sheet import load_sheet
from formulasheet.publish.lessons.example import started_examples
from formulasheet.running import data_files, fingerprints
from sheets import OHM, check, result_of, results_of

RECORD = OHM + check('run = "c.py:measure"\npoints = [{ I = 1, R = 7 }]\nsamples = 0')
HELPERS = """
import glob, importlib.util, os, runpy, sqlite3, sys
from pathlib import Path

import numpy as np

def compiled(path):
    "The number in a database. SQLite opens an attached file itself, so Python sees no read."
    database = sqlite3.connect(":memory:")
    database.execute("attach ? as other", [path])
    return database.execute("select gain from other.gains").fetchone()[0]

def backwards(path):
    "A path that the code does not spell out."
    return path[::-1]

def imported(name, entry=None):
    sys.path[:0] = [entry] if entry else []
    return importlib.import_module(name).GAIN

def loaded(path):
    spec = importlib.util.spec_from_file_location("loaded", path)
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module.GAIN
"""


def code(gain):
    return f"{HELPERS}\ndef measure(I, R):\n    return {{'V': I * R * float({gain})}}\n"


def database(gain):
    with closing(sqlite3.connect(":memory:")) as connection:
        connection.execute(f"create table gains as select {gain} as gain")
        return connection.serialize()


def module(gain):
    return f"GAIN = {gain}"


def archive(gain):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as packed:
        packed.writestr("lib/packed.py", module(gain))
    return content.getvalue()


def byte(gain):
    return bytes([gain])


@pytest.fixture
def cached_sheet(write_sheet):
    """Make a sheet whose check passes while `gain` is 1, and see that its evidence is cached."""

    def make(gain, files):
        root = write_sheet({"formulas/a.toml": RECORD, "checks/c.py": code(gain), **files})
        assert [outcome(root), outcome(root)] == [("checked", False), ("checked", True)]
        return root

    return make


def outcome(root):
    result = result_of(root)
    return result.status, result.checks[0].cached


def rewrite(path, content):
    """An edit that keeps the file's size and time."""
    before = path.stat()
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert path.stat().st_size == before.st_size


def unnamed(path):
    return f"compiled(backwards({path[::-1]!r}))"


@pytest.mark.parametrize(
    ("gain", "file", "content"),
    [
        # Compiled code, by a path that appears nowhere.
        (unnamed("checks/k.xlsx"), "checks/k.xlsx", database),
        (unnamed("formulas/more/k.csv"), "formulas/more/k.csv", database),
        (unnamed("site/k.json"), "site/k.json", database),
        (unnamed("gains"), "gains", database),
        # Compiled code, beyond the sheet's data, by a path that is spelled out.
        ("compiled('../k.db')", "../k.db", database),
        ("compiled('.hidden/k.db')", ".hidden/k.db", database),
        ("compiled(str(Path(__file__).parents[2] / 'k.db'))", "../k.db", database),
        ("compiled(os.path.join(os.path.dirname(os.getcwd()), 'k.db'))", "../k.db", database),
        # Python, anywhere.
        ("np.fromfile(backwards('k/..'), 'u1')[0]", "../k", byte),
        ("np.memmap(backwards('k/..'))[0]", "../k", byte),
        ("Path(backwards('dm.k')).read_text()", "k.md", str),
        ("runpy.run_path(backwards('yp.k'))['GAIN']", "k.py", module),
        ("eval(open(backwards('yp.k')).read())", "k.py", str),
        ("loaded(backwards('yp.k'))", "k.py", module),
        ("imported('packed', backwards('bil/piz.k/..'))", "../k.zip", archive),
    ],
)
def test_an_edit_is_seen_however_the_file_is_read(cached_sheet, gain, file, content):
    root = cached_sheet(gain, {file: content(1)})
    rewrite(root / file, content(2))
    assert outcome(root) == ("failed", False)


@pytest.mark.parametrize(
    ("is_there", "file"),
    [
        ("os.access(backwards('yp.k'), os.R_OK)", "k.py"),
        ("os.path.lexists(backwards('k/..'))", "../k"),
        ("os.path.isdir('folder')", "folder/k.md"),
        ("Path('../k/deep').is_file()", "../k/deep"),
        ("len(glob.glob(backwards('lmot.k')))", "k.toml"),
        ("len(list(Path('..').glob('k')))", "../k"),
        ("len(list(Path('checks').rglob('*.md')))", "checks/deep/k.md"),
        ("bool(importlib.util.find_spec('optional'))", "checks/optional.py"),
        ("bool(sys.path.append('../k') or importlib.util.find_spec('optional'))", "../k/optional.py"),
    ],
)
def test_a_new_file_is_seen_however_it_is_looked_for(cached_sheet, write_sheet, is_there, file):
    root = cached_sheet(f"1 + {is_there}", {"../other": ""})
    write_sheet({file: ""})
    assert outcome(root) == ("failed", False)


def test_a_folder_that_has_gone_is_seen(cached_sheet, tmp_path):
    (tmp_path / "sheet/empty").mkdir(parents=True)
    root = cached_sheet("2 - os.path.isdir('empty')", {})
    (root / "empty").rmdir()
    assert outcome(root) == ("failed", False)


def test_a_size_is_seen(cached_sheet, write_sheet):
    root = cached_sheet("os.path.getsize(backwards('k/..'))", {"../k": "x"})
    write_sheet({"../k": "xx"})
    assert outcome(root) == ("failed", False)


@pytest.mark.parametrize("time", ["os.path.getmtime('k.csv')", "Path('k.csv').stat().st_mtime"])
def test_a_time_is_seen_if_the_check_asks_for_it(cached_sheet, time):
    root = cached_sheet(f"1 + ({time} < 1e9)", {"k.csv": ""})
    os.utime(root / "k.csv", (9e8, 9e8))
    assert outcome(root) == ("failed", False)


@pytest.mark.parametrize(
    ("old", "new"),
    [("checks/k.py", "checks/k/__init__.py"), ("k.py", "checks/k.py"), ("../last/k.py", "../first/k.py")],
)
def test_a_module_that_comes_to_hide_another_is_seen(cached_sheet, write_sheet, old, new):
    gain = "sys.path.extend(['../first', '../last']) or imported('k')"
    root = cached_sheet(gain, {old: module(1), "../first/other.py": ""})
    write_sheet({new: module(2)})
    assert outcome(root) == ("failed", False)


@pytest.mark.skipif(os.name == "nt", reason="making a link needs special rights")
def test_links_are_followed_and_a_cycle_of_them_does_no_harm(cached_sheet, write_sheet):
    root = write_sheet({"../one/k": database(1), "../two/k": database(2)})
    (root / "linked").symlink_to("../one")
    (root / "cycle").symlink_to(".")
    (root / "broken").symlink_to("broken")
    cached_sheet(unnamed("linked/k"), {})
    (root / "linked").unlink()
    (root / "linked").symlink_to("../two")
    assert outcome(root) == ("failed", False)


@pytest.mark.skipif(os.name == "nt", reason="making a link needs special rights")
def test_a_link_that_the_check_resolves_itself_is_seen(cached_sheet, write_sheet, tmp_path):
    write_sheet({"../one/k": "1", "../two/k": "2"})
    (tmp_path / "current").symlink_to("one")
    root = cached_sheet("Path('../current/k').resolve().read_text()", {})
    (tmp_path / "current").unlink()
    (tmp_path / "current").symlink_to("two")
    assert outcome(root) == ("failed", False)


@pytest.mark.parametrize("path", ["Path('../k')", "(Path(__file__).parents[2] / 'k')"])
def test_a_moved_sheet_looks_at_its_new_neighbours(cached_sheet, write_sheet, tmp_path, path):
    root = cached_sheet(f"{path}.read_text()", {"../k": "1", "../elsewhere/k": "2"})
    assert outcome(root.rename(tmp_path / "elsewhere/sheet")) == ("failed", False)


def test_a_copied_sheet_lists_its_own_root(cached_sheet):
    root = cached_sheet("1 + ('k.md' in os.listdir())", {"build/.lock": ""})
    copy = shutil.copytree(root, root.with_name("copy"))
    (copy / "k.md").touch()
    assert outcome(copy) == ("failed", False)


def test_only_an_environment_variable_that_the_check_asks_for_counts(cached_sheet, monkeypatch):
    root = cached_sheet("len(os.getenv('GAIN', 'x')) * int(os.environ['OMP_NUM_THREADS'])", {})
    monkeypatch.setenv("UNASKED", "1")
    assert outcome(root) == ("checked", True)
    monkeypatch.setenv("GAIN", "a secret")
    assert outcome(root) == ("failed", False)
    assert not any(b"a secret" in entry.read_bytes() for entry in (root / "build/cache/evidence").iterdir())


def test_a_check_that_lists_the_environment_sees_a_new_variable(cached_sheet, monkeypatch):
    root = cached_sheet("len(dict(os.environ).get('GAIN', 'x'))", {})
    monkeypatch.setenv("GAIN", "two")
    assert outcome(root) == ("failed", False)


def test_a_check_that_spawns_a_process_is_never_cached(write_sheet):
    spawning = """
        import multiprocessing, operator

        def measure(I, R):
            with multiprocessing.get_context("spawn").Pool(1) as pool:
                return {"V": pool.apply(operator.mul, (I, R))}
    """
    root = write_sheet({"formulas/a.toml": RECORD, "checks/c.py": spawning})
    assert [outcome(root), outcome(root)] == [("checked", False)] * 2


def test_what_is_known_to_be_no_input_reruns_nothing(cached_sheet, write_sheet):
    root = cached_sheet("Path(__file__).resolve().exists() * compiled('k.db')", {"k.db": database(1)})
    others = """
        checks/other.py checks/new/other.py site/lesson.md site/lesson.py site/pictures/rig.png site/extra.css
        README.md docs/page.md pyproject.toml mkdocs.yml notes.txt run.log nohup.out checks/.c.py.swp checks/c.py~
        formulas/rig/figure.svg
        a.swing.png a.report.md a.report.motor.png build/html/a.json checks/__pycache__/c.pyc .git/index
        env/pyvenv.cfg env/lib/a.so node_modules/a/a.json inner/formulas/a.toml inner/build/results.json
    """
    write_sheet(dict.fromkeys(others.split(), "x = 1"))
    write_sheet({"formulas/new/b.toml": OHM.replace("E1", "E2")})
    write_sheet({"formulas/a.toml": RECORD.replace("Ohm's law", "Another title")})
    for touched in ("checks/c.py", "k.db"):
        os.utime(root / touched, (9e8, 9e8))
    copy = shutil.copytree(root, root.with_name("copy"))
    assert [results_of(each)["E1"].checks[0].cached for each in (root, copy)] == [True, True]


def test_a_file_that_a_check_writes_is_no_data_until_someone_else_changes_it(cached_sheet, write_sheet):
    root = cached_sheet("Path('checks/trace.csv').write_bytes(os.urandom(9)) / 9", {})
    assert not result_of(root, cache=False).checks[0].cached
    assert outcome(root) == ("checked", True)
    write_sheet({"checks/trace.csv": "by hand"})
    assert outcome(root) == ("checked", False)


def test_a_run_that_prints_into_the_sheet_keeps_the_cache(cached_sheet):
    root = cached_sheet("1", {})
    for name in ("first", "checks/second.txt"):
        with (root / name).open("w") as log:
            command = [sys.executable, "-m", "formulasheet", "verify", "--no-site"]
            subprocess.run(command, cwd=root, stdout=log, check=True)
        assert "1 cached" in (root / name).read_text(encoding="utf-8")
    assert outcome(root) == ("checked", True)


@pytest.mark.skipif(os.name == "nt", reason="Windows keeps no time of the last change")
@pytest.mark.parametrize(
    ("owner", "limit"),
    [
        (data_files, "_MOST_FILES_READ"),
        (data_files, "_MOST_BYTES_READ"),
        (fingerprints, "_LARGEST_FILE_READ"),
    ],
)
def test_data_too_large_to_read_are_not_read_and_an_edit_is_still_seen(
    write_sheet, monkeypatch, owner, limit
):
    root = write_sheet({"k.bin": "1"})
    monkeypatch.setattr(owner, limit, 0)
    monkeypatch.delattr("hashlib.file_digest")
    before = data_files.data_files(root)
    assert data_files.data_files(root) == before
    written = (root / "k.bin").stat().st_ctime_ns
    while (root / "k.bin").stat().st_ctime_ns == written:  # Until the file system's clock has ticked.
        rewrite(root / "k.bin", "2")
    assert data_files.data_files(root) != before


def test_a_worked_example_is_as_safe(write_sheet):
    example = (
        f"{HELPERS}\ndef example(sheet):\n    return {{'gain': {unnamed('data/k')} + os.access('../k', 0)}}"
    )
    root = write_sheet({"formulas/a.toml": OHM, "site/a.py": example, "data/k": database(1)})

    def shown():
        with started_examples(load_sheet(root), ["site/a.py"], cache=True) as finish:
            return finish()[0]["site/a.py"]["gain"]

    first = shown()
    rewrite(root / "data/k", database(2))
    second = shown()
    write_sheet({"../k": ""})
    assert first != second != shown()
