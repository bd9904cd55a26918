"""Importing a sheet's Python in a worker, always from its source."""

import importlib.machinery
import importlib.util
import os
import sys
import sysconfig
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any, NoReturn

from formulasheet.running.data_files import remember_outputs
from formulasheet.running.fingerprints import ENGINE
from formulasheet.running.reads import WATCHER, Reads, installed_folders, is_installed


@contextmanager
def inside_sheet(root: Path) -> Iterator[Reads]:
    """Run a task in the sheet's root, with checks/ importable, and note its reads. The changes outlast the block."""
    before = set(sys.modules)
    # checks/ comes before every library but the standard one, which the engine and its libraries still need.
    standard = [entry for entry in sys.path if _is_standard(entry)]
    libraries = [entry for entry in sys.path if entry not in standard]
    sys.path[:] = [*standard, str(root / "checks"), *libraries, str(root)]
    os.chdir(root)
    _watch_imports()
    WATCHER.start(root)
    reads = WATCHER.reads
    try:
        yield reads
    finally:
        files = {name: file for name, module in list(sys.modules.items()) if (file := _file_of(module))}
        authors = [file for name, file in files.items() if name not in before and not is_installed(file)]
        for file in authors:
            WATCHER.note("content", file)
        WATCHER.stop()
        remember_outputs(root, reads.written)
    engine = [file for name, file in files.items() if name.partition(".")[0] == "formulasheet"]
    reads.engine = [_engine_folder(folder) + name for folder, name in map(os.path.split, engine)]
    reads.outside_modules = not all(root.joinpath(file).is_relative_to(root) for file in authors)
    # multiprocessing and joblib can start a process with no audit event, but not without one of these modules.
    reads.untracked |= any(".popen_" in name for name in files.keys() - before)


@cache
def _engine_folder(folder: str) -> str:
    """Its path within the engine, such as 'judge/'."""
    return "".join(f"{part}/" for part in Path(folder).resolve().relative_to(ENGINE).parts)


def _file_of(module: object) -> str | None:
    file = getattr(module, "__dict__", {}).get("__file__")
    return file if isinstance(file, str) else None


def import_file(root: Path, file: str) -> ModuleType:
    """Import a Python file of the sheet, such as 'checks/arm/dynamics.py'. Call it within `inside_sheet`."""
    path = root / file
    if not (path.parent / "__init__.py").exists() and str(path.parent) not in sys.path:
        sys.path.insert(sys.path.index(str(root / "checks")), str(path.parent))
    top, *inside = Path(file).with_suffix("").parts
    name = ".".join(inside)
    # A check is imported by its plain name, as other checks import it, unless that would hide a library.
    if top != "checks":
        name = f"_{top}_{name}"
    elif name in sys.stdlib_module_names or _is_library(name):
        name = f"checks.{name}"
    loader = importlib.machinery.SourceFileLoader(name, str(path))
    spec = importlib.util.spec_from_file_location(name, path, loader=loader)
    assert spec is not None and spec.loader is not None
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def _is_standard(entry: str) -> bool:
    home, place = Path(sysconfig.get_path("stdlib")), Path(entry)
    is_archive = place.parent == home.parent and place.suffix == ".zip"
    return is_archive or place in (home, home / "lib-dynload", home.with_name("DLLs"))


def _is_library(name: str) -> bool:
    return name in sys.modules or any(Path(folder, name).is_dir() for folder in installed_folders())


def _watch_imports() -> None:
    """From now on, load every module that is not installed from its source, and note where each was looked for."""
    loader: Any = importlib.machinery.SourceFileLoader
    finder: Any = importlib.machinery.FileFinder
    get_code, find_spec = loader.get_code, finder.find_spec

    def compile_anew(self: Any, fullname: str) -> Any:
        """Bytecode would hide an edit of the same size within the same second."""
        path = os.fspath(self.path)
        if is_installed(path):
            return get_code(self, fullname)
        WATCHER.note("content", path)
        code = self.source_to_code(self.get_data(path), path)
        for text in _texts_in(code):
            WATCHER.note_name(text)
        return code

    def note_and_find(self: Any, fullname: str, target: ModuleType | None = None) -> Any:
        """A module or package that is added to this folder would change what the import finds."""
        if not is_installed(self.path + os.sep):
            stem = self.path + os.sep + fullname.rpartition(".")[2]
            for candidate in (stem, f"{stem}.py", f"{stem}{os.sep}__init__.py"):
                WATCHER.note("kind", candidate)
        return find_spec(self, fullname, target)

    loader.get_code, finder.find_spec = compile_anew, note_and_find
    sys.path_hooks.insert(0, _note_path_entry)
    for entry in [entry for entry in sys.path_importer_cache if not is_installed(entry + os.sep)]:
        del sys.path_importer_cache[entry]


def _note_path_entry(entry: str) -> NoReturn:
    """An entry of the import path may be a folder that is yet to be made, an archive, or a folder in an archive."""
    if not is_installed(entry + os.sep):
        for place in (Path(entry), *Path(entry).parents):
            WATCHER.note_name(str(place.absolute()))
    raise ImportError  # This is how a path hook passes an entry on to the next hook.


def _texts_in(constant: object) -> Iterator[str]:
    """The strings that are written out in compiled code."""
    if isinstance(constant, str):
        yield constant
    elif isinstance(constant, CodeType):
        yield from _texts_in(constant.co_consts)
    elif isinstance(constant, tuple | frozenset):
        for part in constant:
            yield from _texts_in(part)
