"""Noting every file on which the result of an author's code depends."""

import functools
import importlib.abc
import importlib.machinery
import os
import re
import site
import sys
import sysconfig
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from stat import S_ISDIR
from types import FrameType, ModuleType
from typing import Any

from formulasheet.running.fingerprints import ENGINE, content_digest

_TOUCHES_A_FILE = {"open", "os.listdir", "os.scandir", "sqlite3.connect", "tempfile.mkdtemp"}
_LEAVES_THE_PROCESS = {"subprocess.Popen", "socket.connect"}
_LEAVES_THE_PROCESS |= {"os.system", "os.posix_spawn", "os.spawn", "os.exec", "os.fork"}
_LOADERS = {
    "MjModel": ("from_xml_path", "from_xml_string", "from_binary_path"),
    "MjSpec": ("from_file", "from_string"),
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
            self.files[path] = None  # Stops a recursion: taking the digest opens the file, a read too.
            self.files[path] = content_digest(path)


@functools.cache
def installed_folders() -> tuple[str, ...]:
    """The folders of Python, its libraries and the engine, which are watched by version or as modules."""
    folders = [sysconfig.get_path(name) for name in ("stdlib", "platstdlib", "purelib", "platlib")]
    folders += [*site.getsitepackages(), site.getusersitepackages()]
    folders += [str(ENGINE), str(Path(sys.base_prefix, "DLLs"))]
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
    """Wrap os.stat, which raises no audit event. Folders are not noted, or any new file in one would be a change."""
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
        if stat in abilities:  # Libraries such as shutil look os.stat up in these sets.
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


def watch_mujoco(note: Callable[[str], None]) -> None:
    """Call `note` with the path or the text of every model that is loaded, without importing MuJoCo for it."""
    if "mujoco" in sys.modules:
        _wrap_loaders(sys.modules["mujoco"], note)
    else:
        sys.meta_path.insert(0, _WhenImported(note))


class _WhenImported(importlib.abc.MetaPathFinder):
    """Wraps MuJoCo's loaders once it is imported, so that a check without MuJoCo never waits for it."""

    def __init__(self, note: Callable[[str], None]) -> None:
        self.note = note

    def find_spec(
        self, fullname: str, path: Any, target: Any = None
    ) -> importlib.machinery.ModuleSpec | None:
        spec = importlib.machinery.PathFinder.find_spec(fullname) if fullname == "mujoco" else None
        if spec is None or spec.loader is None:
            return None
        loader: Any = spec.loader
        execute = loader.exec_module

        def execute_and_wrap(module: ModuleType) -> None:
            execute(module)
            _wrap_loaders(module, self.note)

        loader.exec_module = execute_and_wrap
        return spec


def _wrap_loaders(mujoco: ModuleType, note: Callable[[str], None]) -> None:
    def reporting(load: Callable[..., Any]) -> Callable[..., Any]:
        def load_and_report(*arguments: Any, **keywords: Any) -> Any:
            for argument in (*arguments, *keywords.values()):
                if isinstance(argument, str | os.PathLike):
                    note(os.fspath(argument))
            return load(*arguments, **keywords)

        return load_and_report

    # Without a handler, MuJoCo writes its warnings to MUJOCO_LOG.TXT in the sheet's root.
    mujoco.set_mju_user_warning(lambda message: print(f"MuJoCo: {message}", file=sys.stderr))
    for owner, names in _LOADERS.items():
        for name in names:
            kind = getattr(mujoco, owner)
            setattr(kind, name, staticmethod(reporting(getattr(kind, name))))


def files_named_by(path_or_text: str) -> list[str]:
    """A model's file, if it has one, and the files that it includes or uses as assets, at any depth."""
    is_text = path_or_text.lstrip().startswith("<")
    found = [] if is_text else [Path(path_or_text).absolute()]
    texts = [path_or_text] if is_text else [_xml(found[0])]
    folders = {found[0].parent if found else Path.cwd()}
    for text in texts:  # The list grows as includes are found.
        asset_folders = re.findall(r"""\b(?:mesh|texture|asset)dir\s*=\s*["']([^"']*)""", text)
        folders |= {folder / name for folder in folders for name in asset_folders}
        for name in re.findall(r"""\bfile[a-z]*\s*=\s*["']([^"']+)""", text):
            places = {Path(os.path.normpath(folder / name)) for folder in folders}
            for file in sorted(places.difference(found)):
                found.append(file)
                if included := _xml(file):
                    texts.append(included)
                    folders.add(file.parent)
    return list(map(str, found))


def _xml(path: Path) -> str:
    try:
        return path.read_text("utf-8", "replace") if path.suffix.lower() in (".xml", ".urdf", ".mjcf") else ""
    except (OSError, ValueError):
        return ""
