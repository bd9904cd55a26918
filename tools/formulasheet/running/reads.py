"""Noting every file on which the result of an author's code depends."""

from __future__ import annotations

import functools
import os
import site
import sys
import sysconfig
from dataclasses import dataclass, field
from pathlib import Path
from stat import S_ISDIR
from types import FrameType
from typing import Any

from formulasheet.running.fingerprints import ENGINE, content_digest
from formulasheet.running.mujoco_models import files_named_by, watch_mujoco

_TOUCHES_A_FILE = {"open", "os.listdir", "os.scandir", "sqlite3.connect", "tempfile.mkdtemp"}
_LEAVES_THE_PROCESS = {
    "subprocess.Popen",
    "os.system",
    "os.posix_spawn",
    "os.spawn",
    "os.exec",
    "os.fork",
    "socket.connect",
}


@dataclass
class Reads:
    """What an author's code depended on while it ran."""

    #: The digest of each file and folder as it was when first read; None for one that was missing.
    files: dict[str, str | None] = field(default_factory=dict)
    #: The files that the code made itself, whose earlier content cannot matter.
    written: set[str] = field(default_factory=set)
    #: The engine's modules that were loaded, as paths within the engine.
    engine: list[str] = field(default_factory=list)
    #: It started a program or opened a connection, whose reads cannot be known.
    untracked: bool = False
    #: It imported code that is neither installed nor the sheet's.
    outside_modules: bool = False

    def note(self, path: str) -> None:
        path = os.path.abspath(path)  # noqa: PTH100
        if path not in self.files and path not in self.written and not is_installed(path):
            self.files[path] = None  # Taking the digest opens the file, which comes back here.
            self.files[path] = content_digest(path)


@functools.cache
def installed_folders() -> tuple[str, ...]:
    """The folders of Python, its libraries and the engine, which are watched by version or as modules."""
    folders = [sysconfig.get_path(name) for name in ("stdlib", "platstdlib", "purelib", "platlib")]
    folders += [
        *site.getsitepackages(),
        site.getusersitepackages(),
        str(ENGINE),
        str(Path(sys.base_prefix, "DLLs")),
    ]
    return tuple(folder + os.sep for folder in (*folders, "/proc", "/sys", "/dev"))


def is_installed(path: str) -> bool:
    return path.startswith(installed_folders())


def watch() -> Reads:
    """From now until this process ends, note what it reads."""
    installed_folders()  # Finding them reads files, so it must not happen inside a hook.
    reads = Reads()

    def note_model(path_or_text: str) -> None:
        for file in files_named_by(path_or_text):
            reads.note(file)

    sys.addaudithook(functools.partial(_audit, reads))
    _watch_stat(reads)
    watch_mujoco(note_model)
    return reads


def _audit(reads: Reads, event: str, arguments: tuple[Any, ...]) -> None:
    if event in _TOUCHES_A_FILE and (path := _authors_path(arguments[0] or os.curdir)):
        flags = arguments[2] if event == "open" else 0
        if event == "tempfile.mkdtemp" or flags & (os.O_TRUNC | os.O_EXCL):
            reads.written.add(os.path.abspath(path))  # noqa: PTH100
        elif not flags & os.O_WRONLY:
            reads.note(path)
    elif event in _LEAVES_THE_PROCESS and not _is_library_starting():
        reads.untracked = True


def _watch_stat(reads: Reads) -> None:
    """Asking whether a file exists raises no audit event. Folders are left out: most paths pass through one."""
    stat = os.stat

    @functools.wraps(stat)
    def noting(path: Any, **options: Any) -> os.stat_result:
        named = _authors_path(path)
        try:
            found: os.stat_result = stat(path, **options)
        except FileNotFoundError:
            if named:
                reads.note(named)
            raise
        if named and not S_ISDIR(found.st_mode):
            reads.note(named)
        return found

    for abilities in (os.supports_fd, os.supports_dir_fd, os.supports_follow_symlinks):
        if stat in abilities:
            abilities.add(noting)
    os.stat = noting


def _authors_path(place: object) -> str | None:
    if not isinstance(place, str | bytes | os.PathLike):
        return None
    path = os.fsdecode(place)
    return None if is_installed(path) or _is_library_starting() else path


def _is_library_starting() -> bool:
    """Whether this happens while a library is being imported, and not at the author's request."""
    frame: FrameType | None = sys._getframe()
    while frame is not None:
        file = frame.f_code.co_filename
        if file.startswith("<frozen importlib"):
            return True
        if not file.startswith("<") and not is_installed(file):
            return False
        frame = frame.f_back
    return False
