"""Digests of everything on which a cached result may depend."""

import dataclasses
import hashlib
import json
import os
import platform
import re
import sys
from collections.abc import Container, Iterable, Iterator
from contextlib import suppress
from datetime import date, time
from fractions import Fraction
from pathlib import Path
from typing import Any

import numpy as np

from formulasheet.running.mujoco_install import find_mujoco

ENGINE = Path(__file__).resolve().parents[1]

_LARGEST_FILE_READ = 32 * 2**20


def digest(*parts: Any) -> str:
    """A digest of plain data, arrays and dataclasses."""
    return hashlib.sha256(json.dumps(parts, default=_plain).encode()).hexdigest()


def _plain(value: Any) -> Any:
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    if dataclasses.is_dataclass(value):
        return [type(value).__name__, *(getattr(value, field.name) for field in dataclasses.fields(value))]
    if isinstance(value, bytes | complex | Fraction | Path | date | time):
        return repr(value)
    raise TypeError(f"no digest for a {type(value).__name__}")


def content_digest(path: str | Path) -> str | None:
    """The digest of a file's bytes or of a folder's names; None where there is neither. A huge file has a stamp."""
    place = Path(path)
    try:
        if place.is_dir():
            return digest(sorted(entry.name for entry in place.iterdir() if entry.name != "__pycache__"))
        if place.is_file():
            if (status := place.stat()).st_size > _LARGEST_FILE_READ:
                return stamp(status)
            with place.open("rb") as stream:
                return hashlib.file_digest(stream, "sha256").hexdigest()
    except (OSError, ValueError):
        pass
    return None


def stamp(status: os.stat_result) -> str:
    """Changes with any write to a file. Only the system sets `st_ctime`, so putting `st_mtime` back hides nothing."""
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns} {status.st_ino}"


def installed_versions(only: Container[str] | None = None) -> dict[str, str]:
    """Each installed distribution's version, by its lower-case name. `importlib.metadata` is far slower."""
    versions: dict[str, str] = {}
    for folder in library_path():
        for info in sorted(Path(folder).glob("*.*-info")) if Path(folder).is_dir() else ():
            name, _, version = info.stem.partition("-")
            name = name.lower().replace("_", "-")
            if only is not None and name not in only:
                continue
            metadata = info / ("METADATA" if info.suffix == ".dist-info" else "PKG-INFO")
            try:
                with metadata.open("rb") as stream:
                    stated = re.search(rb"(?m)^Version: *(\S+)", stream.read(1024))
            except OSError:
                stated = None
            versions.setdefault(name, stated[1].decode() if stated else version)
    return versions


def library_path() -> list[str]:
    """This process's import path, less the working folder, unless PYTHONPATH names that or the engine lies in it."""
    asked_for = {str(ENGINE.parent)}
    if "PYTHONPATH" in os.environ:
        asked_for.update(os.environ["PYTHONPATH"].split(os.pathsep))
    here = {"", str(Path.cwd())} - asked_for
    return [str(Path(entry).absolute()) for entry in sys.path if entry not in here]


class Environment:
    """The installed libraries and the engine's own code, as they are when a run starts."""

    def __init__(self) -> None:
        mujoco = find_mujoco(library_path())
        self.mujoco_trouble = mujoco.trouble
        self.versions = installed_versions() | {"mujoco": mujoco.version}
        self._code = dict(_engine_digests(str(ENGINE), ""))
        self.engine_files = list(self._code)  # Every module and template, as a path such as 'judge/trial.py'.
        self._platform = digest(sys.version, sys.platform, platform.machine(), sorted(self.versions.items()))

    def whole_digest(self) -> str:
        """Changes with any library's version, and any file of the engine."""
        return self.digest_with(self.engine_files)

    def digest_with(self, code: Iterable[str]) -> str:
        """Changes with Python, the kind of machine, any library's version, and these files of the engine."""
        return digest(self._platform, [(file, self._code.get(file)) for file in sorted(code)])


def _engine_digests(folder: str, prefix: str) -> Iterator[tuple[str, str]]:
    """Every run makes these several times, so they are made without pathlib."""
    for entry in os.scandir(folder):
        if entry.is_dir() and entry.name not in ("__pycache__", "first-sheet"):
            yield from _engine_digests(entry.path, f"{prefix}{entry.name}/")
        elif entry.is_file():
            with suppress(OSError), open(entry.path, "rb", buffering=0) as stream:  # noqa: PTH123
                yield prefix + entry.name, hashlib.sha256(stream.read()).hexdigest()
