"""The set-up runs for real, in a small checkout whose wheels are made here, so that it needs no network."""

import os
import re
import shutil
import subprocess
import sys
import tomllib
import zipfile

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

import bootstrap

PYPROJECT = """
[build-system]
requires = []
build-backend = "backend"
backend-path = ["."]
[project]
name = "formulasheet"
version = "1"
dependencies = ["tiny-dep>=2", "elsewhere; sys_platform != '{platform}'"]
"""
BACKEND = """
import shutil
def build_editable(folder, config_settings=None, metadata_directory=None):
    shutil.copy("formulasheet-1-py3-none-any.whl", folder)
    return "formulasheet-1-py3-none-any.whl"
build_wheel = build_editable
"""
ENGINE = "import sys, tiny_dep\nprint(tiny_dep.version, *sys.argv[1:], sep='|')\nsys.exit(7)\n"


def write_wheel(folder, name, version, module):
    info = f"{name}-{version}.dist-info"
    with zipfile.ZipFile(folder / f"{name}-{version}-py3-none-any.whl", "w") as wheel:
        wheel.writestr(f"{module}.py", f"version = '{version}'\n")
        wheel.writestr(f"{info}/METADATA", f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n")
        wheel.writestr(f"{info}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n")
        wheel.writestr(f"{info}/RECORD", "")


@pytest.fixture
def checkout(tmp_path, repository):
    root = tmp_path / "a checkout"
    (root / "tools/formulasheet").mkdir(parents=True)
    for name in ("bootstrap.py", "verify.py"):
        shutil.copy(repository / "tools" / name, root / "tools")
    for name, text in {
        "pyproject.toml": PYPROJECT.format(platform=sys.platform),
        "backend.py": BACKEND,
        "constraints.txt": "tiny-dep==2.1\n",
        "tools/formulasheet/__init__.py": "",
        "tools/formulasheet/__main__.py": ENGINE,
    }.items():
        (root / name).write_text(text, encoding="utf-8")
    for name in ("wheels", "outside"):
        (tmp_path / name).mkdir()
    write_wheel(root, "formulasheet", "1", "marker")
    write_wheel(tmp_path / "wheels", "hatchling", "1", "hatchling")
    return root.resolve()


def verify(checkout, *arguments, **variables):
    outside = checkout.parent / "outside"
    environment = {name: value for name, value in os.environ.items() if not name.startswith(("PIP_", "XDG_"))}
    environment |= dict.fromkeys(("HOME", "USERPROFILE", "TMPDIR"), str(outside))
    environment |= {"PIP_NO_INDEX": "1", "PIP_CONFIG_FILE": os.devnull, "PYTHONDONTWRITEBYTECODE": "1"}
    environment |= {"PIP_FIND_LINKS": (checkout.parent / "wheels").as_uri(), **variables}
    command = [sys.executable, str(checkout / "tools/verify.py"), *arguments]
    return subprocess.run(command, cwd=outside, env=environment, capture_output=True, text=True)


def test_sets_up_from_the_pins_inside_the_checkout_and_recovers(checkout):
    (checkout / ".venv/bin").mkdir(parents=True)  # All that a set-up made before it was killed.
    offline = verify(checkout)
    assert offline.returncode == 2
    assert "Dependencies are missing or too old: tiny-dep." in offline.stderr
    assert "ERROR: " in offline.stderr
    assert "pip failed" in offline.stderr and "Traceback" not in offline.stderr

    for version in ("2.1", "3"):
        write_wheel(checkout.parent / "wheels", "tiny_dep", version, "tiny_dep")
    [packages] = (checkout / ".venv").rglob("site-packages")
    (packages / "tiny_dep-2.1.dist-info").mkdir()  # pip was killed while it unpacked this one.
    (packages / "mine.py").touch()
    first = verify(checkout, "F1", "--set", "a=b c", PIP_USER="1")
    assert (first.returncode, first.stdout) == (7, f"2.1|verify|--root|{checkout}|F1|--set|a=b c\n")
    assert len(first.stderr.splitlines()) == 4 and "Successfully installed" not in first.stderr
    assert "Successfully installed" in (checkout / "build/venv.log").read_text(errors="replace")
    assert list(packages.glob("__pycache__/tiny_dep.*.pyc")) and (packages / "mine.py").exists()
    assert not list((checkout.parent / "outside").iterdir())

    again = verify(checkout)
    assert (again.returncode, again.stderr) == (7, "")


def test_a_python_that_has_the_dependencies_is_used_as_it_is(checkout, tmp_path):
    write_wheel(tmp_path, "tiny_dep", "2.0.5", "tiny_dep")
    shutil.unpack_archive(next(tmp_path.glob("tiny_dep*.whl")), tmp_path / "packages", "zip")
    (tmp_path / "packages/tiny_dep-2.0.5.dist-info/INSTALLER").touch()
    run = verify(checkout, "--strict", PYTHONPATH=str(tmp_path / "packages"))
    assert (run.returncode, run.stdout, run.stderr) == (7, f"2.0.5|verify|--root|{checkout}|--strict\n", "")
    assert not (checkout / ".venv").exists()


@pytest.mark.skipif(os.name == "nt", reason="links need special rights on Windows")
def test_a_link_in_the_place_of_the_environment_is_not_emptied(checkout):
    (checkout.parent / "outside/mine").touch()
    (checkout / ".venv").symlink_to(checkout.parent / "outside")
    run = verify(checkout)
    assert (run.returncode, "Remove it" in run.stderr) == (2, True)
    assert [path.name for path in (checkout.parent / "outside").iterdir()] == ["mine"]


@pytest.mark.parametrize(
    ("present", "enough"),
    [
        ("1.15", True),
        ("1.15.0", True),
        ("1.100.1.post2", True),
        ("2.0rc1", True),
        ("1.9.3", False),
        ("1", False),
    ],
)
def test_versions_compare_as_numbers(present, enough):
    expected = [] if enough else [f"scipy {present} (needs 1.15.0)"]
    assert bootstrap.shortfall({"scipy": "1.15.0"}, {"scipy": present}) == expected


def test_an_old_python_is_named(monkeypatch, repository):
    monkeypatch.setattr(bootstrap, "OLDEST_PYTHON", (9, 0))
    with pytest.raises(bootstrap.SetupError, match=r"this is Python 3\.\d+"):
        bootstrap.find_python(repository, None)


def test_every_dependency_has_a_pin_that_satisfies_it_and_no_pin_has_an_address(repository):
    text = (repository / bootstrap.PINS).read_text(encoding="utf-8")
    lines = [line for line in text.splitlines() if not line.startswith("#")]
    assert all(re.fullmatch(r"[\w.-]+==[\w.]+( ; [^/@]+)?", line) for line in lines)
    pins = [re.split("==| ", line)[:2] for line in lines]
    project = tomllib.loads((repository / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    wanted = [Requirement(line) for line in project["dependencies"] + project["optional-dependencies"]["dev"]]
    for requirement in wanted:
        versions = [version for name, version in pins if name == canonicalize_name(requirement.name)]
        assert versions and all(version in requirement.specifier for version in versions), requirement
    here = {canonicalize_name(each.name) for each in wanted if not each.marker or each.marker.evaluate()}
    assert bootstrap.requirements(repository, "dev").keys() == here
