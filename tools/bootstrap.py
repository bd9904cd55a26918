"""Run a module with the project's dependencies, setting up .venv in the checkout if they are missing.

Only the standard library is used, and only the set-up imports much of it, so a ready environment costs a
listing of its folder. Pythons that are too old must get as far as the message that says so.
"""

from __future__ import annotations

import os
import re
import runpy
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[1]
OLDEST_PYTHON = (3, 11)
PINS = "constraints.txt"
CANNOT_START = 2

_BUILD_BACKEND = "hatchling"
_LOG = "build/venv.log"
_LOG_LINES_SHOWN = 8
_REQUIREMENT = re.compile(
    r"(?P<name>[\w.-]+)(?:>=(?P<oldest>[\d.]+))?(?:,?<[\d.]+)?(?:; sys_platform != '(?P<not_on>\w+)')?"
)


class SetupError(Exception):
    """The dependencies cannot be had. The message gives the cause and the remedy."""


def run(module: str, arguments: Sequence[str], extra: str | None = None) -> None:
    """Do what `python -m module arguments` does, with the dependencies and those of one extra."""
    try:
        python = find_python(CHECKOUT, extra)
    except (SetupError, OSError) as error:
        _say(f"Cannot set up .venv: {error}")
        raise SystemExit(CANNOT_START) from None
    except KeyboardInterrupt:
        _say("Interrupted. Run the command again to finish setting up.")
        raise SystemExit(130) from None
    # Child processes must import this checkout's engine, and matplotlib must not cache in the home folder.
    paths = (str(CHECKOUT / "tools"), os.environ.get("PYTHONPATH"))
    os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, paths))
    os.environ.setdefault("MPLCONFIGDIR", str(CHECKOUT / ".cache" / "matplotlib"))
    if python is None:
        sys.argv[1:] = arguments
        runpy.run_module(module, run_name="__main__", alter_sys=True)
    else:
        _hand_over([str(python), "-P", "-m", module, *arguments])


def find_python(checkout: Path, extra: str | None) -> Path | None:
    """The Python of .venv, set up if need be; None if the running Python has all that is needed."""
    if sys.version_info < OLDEST_PYTHON:
        raise SetupError(f"this is Python {sys.version.split()[0]}. Run the command with 3.11 or later.")
    wanted = requirements(checkout, extra)
    venv = checkout / ".venv"
    inside = Path(sys.prefix).resolve() == venv.resolve()
    lacking = [] if inside else shortfall(wanted, installed(map(Path, sys.path)))
    if not inside and not lacking:
        return None
    if _lacking_in(venv, wanted):
        with _one_at_a_time(checkout / "build" / "venv.lock"):
            if lacking := _lacking_in(venv, wanted):
                _say(f"Dependencies are missing or too old: {', '.join(lacking)}.")
                _say(f"Setting up {venv} with the versions in {PINS}.")
                _set_up(checkout, wanted)
                _say("The environment is ready.")
        return _python_of(venv)
    return None if inside else _python_of(venv)


def requirements(checkout: Path, extra: str | None) -> dict[str, str]:
    """What pyproject.toml asks for on this platform: each name with its oldest version, or with "0"."""
    import tomllib

    project = tomllib.loads((checkout / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    wanted = {}
    for text in project["dependencies"] + (project["optional-dependencies"][extra] if extra else []):
        found = _REQUIREMENT.fullmatch(text)
        if found is None:
            raise SetupError(f"cannot read '{text}' in pyproject.toml. Write it as 'name>=1.2'.")
        if found["not_on"] != sys.platform:
            wanted[_normal(found["name"])] = found["oldest"] or "0"
    return wanted


def installed(folders: Iterable[Path]) -> dict[str, str]:
    """The version of each distribution, from the first folder that holds the whole of it."""
    versions: dict[str, str] = {}
    for folder in folders:
        for record in folder.glob("*.dist-info"):
            name, _, version = record.stem.partition("-")
            if _is_whole(record):
                versions.setdefault(_normal(name), version)
    return versions


def shortfall(wanted: Mapping[str, str], present: Mapping[str, str]) -> list[str]:
    """The names that are missing, and the versions that are too old."""
    return [
        f"{name} {present[name]} (needs {oldest})" if name in present else name
        for name, oldest in wanted.items()
        if name not in present or _release(present[name]) < _release(oldest)
    ]


def _say(line: str) -> None:
    print(line, file=sys.stderr, flush=True)


def _normal(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name).lower()


def _release(version: str) -> list[int]:
    numbers = re.findall(r"\d+", re.split(r"[^\d.]", version)[0])
    return [*map(int, numbers), 0, 0, 0, 0][:4]


def _is_whole(record: Path) -> bool:
    """An installer writes this file last, and installs a distribution after those that it needs."""
    return (record / "INSTALLER").exists()


def _python_of(venv: Path) -> Path:
    return venv / "Scripts" / "python.exe" if os.name == "nt" else venv / "bin" / "python"


def _package_folders(venv: Path) -> list[Path]:
    """After an upgrade of the system's Python, what was installed for the old one no longer counts."""
    version = re.fullmatch(r"python3\.\d+", _python_of(venv).resolve().name)
    name = version[0] if version else "python*"
    return list(venv.glob("Lib/site-packages" if os.name == "nt" else f"lib/{name}/site-packages"))


def _has_python(venv: Path) -> bool:
    """Without one of these, pip would install into the Python that the link leads to."""
    return _python_of(venv).exists() and any((venv / name).exists() for name in ("pyvenv.cfg", "conda-meta"))


def _lacking_in(venv: Path, wanted: Mapping[str, str]) -> list[str]:
    present = installed(_package_folders(venv)) if _has_python(venv) else {}
    return shortfall(wanted, present) or shortfall({"formulasheet": "0"}, present)


def _set_up(checkout: Path, wanted: Mapping[str, str]) -> None:
    """Make .venv, or finish it. What else its owner has installed in a working one stays."""
    import shutil
    import subprocess
    import venv as builder

    venv = checkout / ".venv"
    scratch = checkout / "build" / "venv-scratch"
    shutil.rmtree(scratch, ignore_errors=True)
    scratch.mkdir(parents=True)
    log = checkout / _LOG
    log.write_bytes(b"")
    elsewhere = ("PYTHONPATH", "PYTHONHOME", "PYTHONPYCACHEPREFIX", "PIP_TARGET", "PIP_PREFIX", "PIP_ROOT")
    environment = {name: value for name, value in os.environ.items() if name not in elsewhere}
    # pip asks any rustc for its version, and rustup then writes its settings to the home folder.
    inside = dict.fromkeys(("TMPDIR", "TEMP", "TMP", "RUSTUP_HOME"), str(scratch))
    environment.update(inside, PYTHONDONTWRITEBYTECODE="1")

    def succeeds(*words: str) -> bool:
        command = [str(_python_of(venv)), "-P", *words]
        with log.open("ab") as output:
            try:
                status = subprocess.call(command, cwd=checkout, env=environment, stdout=output, stderr=output)
            except OSError:
                return False
        return status == 0

    try:
        if not (_has_python(venv) and succeeds("-c", "")):
            if venv.is_symlink() or venv.is_file():
                raise SetupError(f"{venv} is no folder of the checkout, and no environment. Remove it.")
            builder.create(venv, clear=True, symlinks=os.name != "nt")
        for folder in _package_folders(venv):
            for record in folder.glob("*.dist-info"):
                if not _is_whole(record):
                    shutil.rmtree(record)
        if "pip" not in installed(_package_folders(venv)) and not succeeds("-m", "ensurepip"):
            raise SetupError("this Python cannot install pip. On Debian or Ubuntu, install python3-venv.")
        pip = ("-m", "pip", "install", "--no-cache-dir", "--disable-pip-version-check", "--no-user")
        _say(f"Installing, which may take a few minutes. pip reports to {_LOG}.")
        if not (
            succeeds(*pip, "--compile", "--constraint", PINS, _BUILD_BACKEND, *wanted)
            and succeeds(*pip, "--no-deps", "--no-build-isolation", "--editable", ".")
        ):
            _say("\n".join(log.read_text(errors="replace").splitlines()[-_LOG_LINES_SHOWN:]))
            raise SetupError(
                f"pip failed, as it says above and in {_LOG}. Check the network and the disk, then run again."
            )
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


@contextmanager
def _one_at_a_time(lock: Path) -> Iterator[None]:
    """Wait for any other set-up. The system frees the lock of a process that was killed."""
    lock.parent.mkdir(exist_ok=True)
    with lock.open("ab") as stream:
        if sys.platform == "win32":
            import msvcrt

            while True:
                try:
                    msvcrt.locking(stream.fileno(), msvcrt.LK_LOCK, 1)
                    break
                except OSError:  # It gives up after ten seconds.
                    continue
        else:
            import fcntl

            fcntl.flock(stream, fcntl.LOCK_EX)
        yield


def _hand_over(command: list[str]) -> None:
    if os.name != "nt":
        os.execv(command[0], command)
    import signal
    import subprocess

    # Windows has no exec. Ctrl-C reaches the child too, which decides what it means.
    signal.signal(signal.SIGINT, lambda *_: None)
    raise SystemExit(subprocess.call(command))
