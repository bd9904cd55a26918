"""Noting, in a worker, what an author's code looks up. The sheet's data count anyway: see data_files.py."""

import functools
import os
import pathlib
import re
import site
import sys
import sysconfig
import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from types import FrameType
from typing import Any

from formulasheet.running.fingerprints import ENGINE
from formulasheet.running.lookups import ALL_VARIABLES, FOLDER, Answers, Aspect, Lookup
from formulasheet.running.mujoco_files import watch_mujoco

_READS_CONTENT = {"os.listdir", "os.scandir", "sqlite3.connect"}
_LEAVES_THE_PROCESS = {"subprocess.Popen", "socket.connect"}
_LEAVES_THE_PROCESS |= {"os.system", "os.posix_spawn", "os.spawn", "os.exec", "os.fork"}
# These ask about a path, and raise no audit event. On Windows, those of os.path do not call os.stat.
_ASKS_FOR_KIND = {os: ("stat", "lstat", "access", "readlink"), os.path: ("exists", "isdir", "isfile")}
_GIVES_TIMES = ("stat", "lstat", "getmtime", "getctime")
_LONGEST_PATH = 1000
# It has a dot or a slash, and is neither markup nor a sentence.
_LIKE_A_PATH = re.compile(r'(?=.*[./\\])[^\n<>"]+(?<!\.)')


@dataclass
class Reads:
    """What an author's code depended on while it ran."""

    #: What it looked up, by absolute paths.
    answers: Answers = field(default_factory=dict)
    #: The environment variables that it asked for.
    variables: set[str] = field(default_factory=set)
    #: The paths that it read or handed to MuJoCo, as against those that it only named or asked about.
    opened: set[str] = field(default_factory=set)
    #: The files that it made, or opened only to write.
    written: set[str] = field(default_factory=set)
    #: The engine's modules that were loaded, as paths within the engine.
    engine: list[str] = field(default_factory=list)
    #: It started a program or opened a connection, whose reads cannot be known.
    untracked: bool = False
    #: It imported code that is neither installed nor the sheet's.
    outside_modules: bool = False


@functools.cache
def installed_folders() -> tuple[str, ...]:
    """The folders of Python, its libraries and the engine, which are watched by version or as modules."""
    folders = [sysconfig.get_path(name) for name in ("stdlib", "platstdlib", "purelib", "platlib")]
    # On Windows, this list has the environment's own folder too, and a sheet may lie there.
    folders += [folder for folder in site.getsitepackages() if folder not in site.PREFIXES]
    folders += [site.getusersitepackages()]
    folders += [str(ENGINE), str(Path(sys.base_prefix, "DLLs"))]
    return tuple(folder + os.sep for folder in (*folders, "/proc", "/sys"))


def is_installed(path: str) -> bool:
    """The sheet's own files never are, even where it lies among the libraries."""
    return path.startswith(installed_folders()) and not path.startswith(WATCHER.among_libraries)


class Watcher:
    """Fills in the `reads` of this process, from `start` to `stop`."""

    def __init__(self) -> None:
        self.reads = Reads()
        self.among_libraries: tuple[str, ...] = ()  # The sheet's folder, if it is inside an installed one.
        self._is_watching = False
        self._thread = threading.local()  # `is_noting` is set while the watcher makes lookups of its own.
        self._named: Answers = {}  # Paths that were only spelled out, and may yet prove to be outputs.
        self._made: set[str] = set()  # What the code made from nothing, so that no earlier content matters.
        self._ancestors: set[str] = set()  # The folders above the sheet and the libraries: always there.

    def start(self, root: Path) -> None:
        # Finding the installed folders reads files, so it must first happen here, and not inside a hook.
        places = (root, *map(Path, installed_folders()))
        if is_installed(str(root)):
            self.among_libraries = (f"{root}{os.sep}",)
        self._ancestors = {str(folder) for place in places for folder in place.parents}
        sys.addaudithook(self._audit)
        for module, names in _ASKS_FOR_KIND.items():
            for name in names:
                _before(module, name, self._asked_about)
        for name in ("stat", "lstat"):
            _before(os, name, self._asked_for_status)
        _before(type(os.environ), "__getitem__", self._asked_for_variable)
        _before(type(os.environ), "__iter__", functools.partial(self._asked_for_variable, name=ALL_VARIABLES))
        _after(pathlib.PurePath, "__str__", self._built)
        _after(os.path, "join", self._built)
        watch_mujoco(self._opened)
        self._is_watching = True

    def stop(self) -> None:
        self._is_watching = False
        for lookup, answer in self._named.items():
            if lookup.name not in self.reads.written:
                self.reads.answers.setdefault(lookup, answer)

    def note(self, aspect: Aspect, path: str) -> None:
        """The result depends on this aspect of the path, as it is now."""
        self._unwatched(self._note, aspect, path, self.reads.answers)

    def note_name(self, text: str) -> None:
        """The code spelled out this text. If it is a file's path, compiled code may go on to read the file."""
        if len(text) < _LONGEST_PATH and _LIKE_A_PATH.fullmatch(text):
            self._unwatched(self._note_name, text)

    def _opened(self, path: str) -> None:
        self.note("content", path)
        self._unwatched(lambda: self.reads.opened.add(str(Path(path).absolute())))

    def _note(self, aspect: Aspect, path: str, answers: Answers) -> None:
        place = Path(path).absolute()  # Any '..' stays: after a link, it does not undo the step before it.
        lookup = Lookup(aspect, str(place))
        if lookup in answers or is_installed(lookup.name):
            return
        if self._made and not self._made.isdisjoint(map(str, (place, *place.parents))):
            return
        answer = lookup.answer()
        if answer != FOLDER or lookup.name not in self._ancestors:
            answers[lookup] = answer

    def _note_name(self, text: str) -> None:
        path = os.path.expanduser(text)  # noqa: PTH111
        if not os.path.isdir(path):  # noqa: PTH112
            self._note("content", path, self._named)

    def _note_write(self, path: str, is_new: bool) -> None:
        path = str(Path(path).absolute())
        self.reads.written.add(path)
        if is_new:
            self._made.add(path)

    def _unwatched(self, function: Callable[..., None], *arguments: Any) -> None:
        """Call a function that looks at files itself, without noting that. Do nothing if called from one."""
        if self._is_alert():
            self._thread.is_noting = True
            try:
                function(*arguments)
            finally:
                self._thread.is_noting = False

    def _is_alert(self) -> bool:
        return self._is_watching and not getattr(self._thread, "is_noting", False)

    def _audit(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open" and (path := self._authors_path(arguments[0])):
            is_new = bool(arguments[2] & (os.O_TRUNC | os.O_EXCL))
            if is_new or arguments[2] & os.O_WRONLY:
                self._unwatched(self._note_write, path, is_new)
            else:
                self._opened(path)
        elif event in _READS_CONTENT and (path := self._authors_path(arguments[0] or os.curdir)):
            self._opened(path)
        elif event == "pathlib.Path.glob" and (path := self._authors_path(arguments[0])):
            # Python 3.13 looks for a pattern without wildcards with a copy of os.lstat that is not wrapped.
            self.note("kind", path + os.sep + os.fspath(arguments[1]))
        elif event == "tempfile.mkdtemp" and (path := self._authors_path(arguments[0])):
            self._unwatched(self._note_write, path, True)
        elif event in _LEAVES_THE_PROCESS and not _is_library_starting():
            self.reads.untracked = True

    def _asked_about(self, path: object = None, *_: object, dir_fd: int | None = None, **__: object) -> None:
        if dir_fd is None and (asked := self._authors_path(path)):
            self.note("kind", asked)
            self.note_name(asked)

    def _asked_for_status(self, path: object = None, *_: object, **__: object) -> None:
        if (asked := self._authors_path(path)) and _does_author_get_times():
            self.note("time", asked)

    def _asked_for_variable(self, _: object, name: str | bytes) -> None:
        if isinstance(name, str | bytes) and self._is_alert() and not _is_library_starting():
            self.reads.variables.add(os.fsdecode(name))

    def _built(self, text: str | bytes) -> None:
        if path := self._authors_path(text):
            self.note_name(path)

    def _authors_path(self, place: object) -> str | None:
        if not isinstance(place, str | bytes | os.PathLike) or not self._is_alert():
            return None
        path = os.fsdecode(place)
        return None if is_installed(path) or _is_library_starting() else path


#: A process runs one task, so it needs one watcher.
WATCHER = Watcher()


def _before(owner: Any, name: str, tell: Callable[..., None]) -> None:
    """Have a function pass its arguments to `tell` first."""
    function = getattr(owner, name)

    @functools.wraps(function)
    def telling(*arguments: Any, **keywords: Any) -> Any:
        tell(*arguments, **keywords)
        return function(*arguments, **keywords)

    # Libraries such as shutil look functions up in these sets.
    for able in (os.supports_fd, os.supports_dir_fd, os.supports_follow_symlinks, os.supports_effective_ids):
        if function in able:
            able.add(telling)
    setattr(owner, name, telling)


def _after(owner: Any, name: str, tell: Callable[[Any], None]) -> None:
    """Have a function pass its result to `tell`."""
    function = getattr(owner, name)

    @functools.wraps(function)
    def telling(*arguments: Any, **keywords: Any) -> Any:
        result = function(*arguments, **keywords)
        tell(result)
        return result

    setattr(owner, name, telling)


def _is_authors(frame: FrameType) -> bool:
    file = frame.f_code.co_filename
    return not file.startswith("<") and not is_installed(file)


def _does_author_get_times() -> bool:
    """Whether the author called `stat` or the like, and not just `exists` or `resolve`, which use it too."""
    caller = sys._getframe(3)  # Past this function, the watcher's method and the wrapper.
    while caller.f_code.co_name in _GIVES_TIMES and caller.f_back:
        caller = caller.f_back
    return _is_authors(caller)


def _is_library_starting() -> bool:
    """Whether this happens while a library is being imported, and not at the author's request."""
    frame: FrameType | None = sys._getframe()
    while frame is not None and not _is_authors(frame):
        if frame.f_code.co_filename.startswith("<frozen importlib"):
            return True
        frame = frame.f_back
    return False
