"""Noting, in a worker, the libraries and constants that a check uses while its function runs.

An import does not count. What counts is a name that running code looks up: an attribute of a library's module,
or a global of the sheet's own code. Each reports only its first lookup, and no value is wrapped or replaced.
A profiler would slow every loop, and is not told of calls to a ufunc or to Boost.Python, as in Pinocchio.
"""

import builtins
import functools
import math
import os
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from types import FrameType, FunctionType, MethodType, ModuleType
from typing import Any

from formulasheet.running.reads import is_installed

#: It stands among the libraries for a generator that the check makes itself.
OWN_GENERATOR = "a generator"
_GENERATOR_MODULES = ("random", "numpy.random")
# Of these, only some names count. The engine's `simulate`, `draw` and the like use them on a check's behalf.
_NAMES_THAT_COUNT = {
    "mujoco": re.compile(r"mj[ud]?_\w+|Mj\w+|rollout"),
    OWN_GENERATOR: re.compile(r"default_rng|seed|Generator|RandomState|(System)?Random"),
}
_TAKEN_FOR_GRANTED = {*sys.stdlib_module_names, "numpy", "formulasheet"}


class _ReportedName(str):
    """A key among a module's globals. It equals the plain name, and a dict must ask it whether it does."""

    report: Callable[[], bool]

    def __reduce__(self) -> tuple[type[str], tuple[str]]:
        """A check may pickle or copy what it takes from `globals()`, and then gets the plain name."""
        return str, (str(self),)


class _WatchedName(_ReportedName):
    """One that calls `report` when it is looked up, until that gives True."""

    __hash__ = str.__hash__

    def __eq__(self, other: object) -> bool:
        is_equal = str.__eq__(self, other)
        if is_equal is True and self.report():
            self.__class__ = _ReportedName  # type: ignore[assignment]
        return is_equal


class Uses:
    """What the code in the `running` blocks of this process has used. Make it before that code is imported."""

    def __init__(self, root: Path) -> None:
        #: By the names that import them. The standard library and NumPy are left out.
        self.libraries: set[str] = set()
        #: The sheet's other globals, by file and name, each with the value that it had after the import.
        self.globals: dict[tuple[str, str], Any] = {}
        #: Whether the engine sampled for it, from a generator or a seed that it passed.
        self.has_sampled = False
        self._inside = f"{root}{os.sep}"
        self._is_running = False
        self._imports_under_way = 0
        self._seen: set[str] = set()  # The modules that have been looked at for being the sheet's.
        self._watched: list[tuple[str, ModuleType]] = []
        self._taken: dict[int, tuple[str, Any]] = {}  # What imports took from libraries, by identity.
        self._reported: list[tuple[dict[str, Any], str]] = []  # Globals whose keys have done their job.
        self._watched_type = self._reporting_module_type()
        for name in (*_GENERATOR_MODULES, "mujoco"):
            self._watch_module(sys.modules.get(name))
        self._watch_imports()

    @contextmanager
    def running(self) -> Iterator[None]:
        if not self._seen:
            self._watch_new_globals()
        self._is_running = True
        try:
            yield
        finally:
            self._is_running = False
            # A plain key is found faster. It is put back only now, when no code can be iterating over the globals.
            for namespace, name in self._reported:
                if name in namespace:
                    namespace[name] = namespace.pop(name)
            self._reported.clear()

    def note_default(self, value: Any) -> None:
        """A parameter's default reaches the function without a lookup."""
        if library := self._origin(value):
            self._note_library(library)

    def is_in_sheet(self, path: str) -> bool:
        """Libraries are not, even in an environment inside the sheet's folder."""
        return path.startswith(self._inside) and not is_installed(path)

    @property
    def _counts(self) -> bool:
        return self._is_running and not self._imports_under_way

    def _is_sheets(self, namespace: dict[str, Any]) -> bool:
        place = namespace.get("__file__") or next(iter(namespace.get("__path__") or ()), None)
        return isinstance(place, str) and self.is_in_sheet(place)

    def _library_of(self, module_name: object) -> str | None:
        if not isinstance(module_name, str):
            return None
        if f"{module_name}.".startswith(tuple(f"{name}." for name in _GENERATOR_MODULES)):
            return OWN_GENERATOR
        top = module_name.partition(".")[0]
        if top in _TAKEN_FOR_GRANTED or not isinstance(package := sys.modules.get(top), ModuleType):
            return None
        return None if self._is_sheets(_namespace(package)) else top

    def _note_library(self, library: str) -> None:
        self.libraries.add(library)
        for owner, module in self._watched:
            if owner == library:
                module.__class__ = ModuleType

    def _watch_imports(self) -> None:
        plain_import = builtins.__import__

        def import_and_watch(name: str, globals: Any = None, *more: Any, **keywords: Any) -> Any:
            if name.partition(".")[0] != "mujoco" and not (
                type(globals) is dict and self._is_sheets(globals)
            ):
                return plain_import(name, globals, *more, **keywords)
            known = len(sys.modules)
            self._imports_under_way += 1
            try:
                module = plain_import(name, globals, *more, **keywords)
                self._watch_module(module)
                if self._is_running and self._imports_under_way == 1 and len(sys.modules) != known:
                    self._watch_new_globals()
                return module
            finally:
                self._imports_under_way -= 1

        builtins.__import__ = import_and_watch

    def _watch_module(self, module: object) -> None:
        if type(module) is ModuleType:
            library = self._library_of(module.__name__)
            if library and library not in self.libraries:
                self._watched.append((library, module))
                module.__class__ = self._watched_type

    def _reporting_module_type(self) -> type[ModuleType]:
        def get_and_report(module: ModuleType, name: str) -> Any:
            value = ModuleType.__getattribute__(module, name)
            if not name.startswith("__"):
                self._looked_up(_namespace(module)["__name__"], name, value, sys._getframe(1))
            return value

        return type("module", (ModuleType,), {"__getattribute__": get_and_report})

    def _looked_up(self, module_name: str, name: str, value: Any, caller: FrameType) -> None:
        library = self._library_of(module_name)
        counts = self._counts and caller.f_code.co_name != "<module>"  # The API imports its parts lazily.
        is_engine = str(caller.f_globals.get("__name__")).startswith("formulasheet.")
        is_helper = is_engine and counts and library in _NAMES_THAT_COUNT
        if not library or not (is_helper or self._is_sheets(caller.f_globals)):
            return
        if isinstance(value, ModuleType):
            self._watch_module(value)
        elif not _is_a_use(library, name):
            return
        elif is_helper and library == OWN_GENERATOR:
            self.has_sampled = True
        elif counts:
            self._note_library(library)
        elif not _is_shared(value):
            self._taken[id(value)] = (library, value)

    def _watch_new_globals(self) -> None:
        for name in sys.modules.keys() - self._seen:
            self._seen.add(name)
            module = sys.modules[name]
            if isinstance(module, ModuleType) and self._is_sheets(namespace := _namespace(module)):
                self._watch_globals(namespace)

    def _watch_globals(self, namespace: dict[str, Any]) -> None:
        for name, value in list(namespace.items()):
            if isinstance(value, ModuleType):
                self._watch_module(value)
            elif not name.startswith("__") and "__file__" in namespace:
                key = _WatchedName(name)
                key.report = functools.partial(self._global_looked_up, namespace, name, value)
                del namespace[name]
                namespace[key] = value

    def _global_looked_up(self, namespace: dict[str, Any], name: str, value: Any) -> bool:
        if not self._counts:
            return False
        if library := self._origin(value):
            self._note_library(library)
        else:
            self.globals[namespace["__file__"], name] = value
        self._reported.append((namespace, name))
        return True

    def _origin(self, value: Any) -> str | None:
        """The library that a value was imported from, or that made it, as with a spline or a model."""
        if id(value) in self._taken:
            return self._taken[id(value)][0]
        if isinstance(value, functools.partial):
            return self._origin(value.func)
        if isinstance(value, MethodType):
            owner = self._origin(value.__self__)
            return None if owner == OWN_GENERATOR else owner  # `random.uniform` is a global generator's.
        maker = value if isinstance(value, type | FunctionType) else type(value)
        library = self._library_of(maker.__module__)
        return library if library and _is_a_use(library, maker.__name__) else None


def _is_shared(value: Any) -> bool:
    """Whether other code can have the very same object without the library. SciPy's π is Python's."""
    return isinstance(value, int | str | None) or value is math.pi


def _is_a_use(library: str, name: str) -> bool:
    return library not in _NAMES_THAT_COUNT or bool(_NAMES_THAT_COUNT[library].fullmatch(name))


def _namespace(module: ModuleType) -> dict[str, Any]:
    """Its globals, without waking a module that loads itself when it is first asked for something."""
    namespace: dict[str, Any] = ModuleType.__getattribute__(module, "__dict__")
    return namespace
