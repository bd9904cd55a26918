"""Importing a sheet's Python in a worker, always from its source."""

import importlib.machinery
import importlib.util
import os
import sys
import sysconfig
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

from formulasheet.running.fingerprints import ENGINE
from formulasheet.running.reads import Reads, installed_folders, is_installed, watch


@contextmanager
def inside_sheet(root: Path) -> Iterator[Reads]:
    """Run a task in the sheet's root, with checks/ importable, and note its reads. The changes outlast the block."""
    reads = watch()
    before = set(sys.modules)
    # checks/ comes before every library but the standard one, which the engine and its libraries still need.
    standard = [entry for entry in sys.path if _is_standard(entry)]
    libraries = [entry for entry in sys.path if entry not in standard]
    sys.path[:] = [*standard, str(root / "checks"), *libraries, str(root)]
    _watch_imports(root, reads)
    os.chdir(root)
    yield reads
    for name, module in list(sys.modules.items()):
        file = getattr(module, "__dict__", {}).get("__file__")
        if not isinstance(file, str):
            continue
        if name.partition(".")[0] == "formulasheet":
            reads.engine.append(Path(file).resolve().relative_to(ENGINE).as_posix())
        elif name not in before and Path(file).is_absolute() and not is_installed(file):
            reads.note(file)
            reads.outside_modules |= not Path(file).is_relative_to(root)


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
    spec = importlib.util.spec_from_file_location(name, path, loader=_SourceLoader(name, str(path)))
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


class _SourceLoader(importlib.machinery.SourceFileLoader):
    """Compiles the source every time. Bytecode would hide an edit of the same size within the same second."""

    reads: Reads

    def get_code(self, fullname: str) -> CodeType:
        self.reads.note(self.path)
        return self.source_to_code(self.get_data(self.path), self.path)


def _watch_imports(root: Path, reads: Reads) -> None:
    """From now on, load every module that is not installed from its source, and note it."""
    machinery = importlib.machinery
    _SourceLoader.reads = reads

    class Finder(importlib.machinery.FileFinder):
        """Notes the modules that a folder of the sheet lacks, since adding one would change what an import finds."""

        def find_spec(
            self, fullname: str, target: ModuleType | None = None
        ) -> importlib.machinery.ModuleSpec | None:
            spec = super().find_spec(fullname, target)
            if spec is None and Path(self.path).is_relative_to(root):
                stem = Path(self.path, fullname.rpartition(".")[2])
                reads.note(f"{stem}.py")
                reads.note(str(stem))
            return spec

    def authors_folder(path: str) -> Any:
        if is_installed(path + os.sep) or not Path(path).is_dir():
            raise ImportError  # This is how a path hook passes a folder on to the next hook.
        extensions = (machinery.ExtensionFileLoader, machinery.EXTENSION_SUFFIXES)
        return Finder(path, extensions, (_SourceLoader, machinery.SOURCE_SUFFIXES))

    sys.path_hooks.insert(0, authors_folder)
    for entry in [entry for entry in sys.path_importer_cache if not is_installed(entry + os.sep)]:
        del sys.path_importer_cache[entry]
