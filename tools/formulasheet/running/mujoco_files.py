"""Finding the files that MuJoCo reads for a model, which may lie outside the sheet."""

import importlib.abc
import importlib.machinery
import os
import re
import sys
from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import Any

from formulasheet.running.mujoco_install import find_mujoco

_LOADERS = {
    "MjModel": ("from_xml_path", "from_xml_string", "from_binary_path"),
    "MjSpec": ("from_file", "from_string"),
}


def watch_mujoco(note: Callable[[str], None]) -> None:
    """Call `note` with each file of every model that is loaded, without importing MuJoCo for it."""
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
        if fullname != "mujoco":
            return None
        if trouble := find_mujoco(sys.path).trouble:
            raise trouble
        spec = importlib.machinery.PathFinder.find_spec(fullname)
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
                    for file in _files_named_by(os.fspath(argument)):
                        note(file)
            return load(*arguments, **keywords)

        return load_and_report

    # Without a handler, MuJoCo writes its warnings to MUJOCO_LOG.TXT in the sheet's root.
    mujoco.set_mju_user_warning(lambda message: print(f"MuJoCo: {message}", file=sys.stderr))
    for owner, names in _LOADERS.items():
        for name in names:
            kind = getattr(mujoco, owner)
            setattr(kind, name, staticmethod(reporting(getattr(kind, name))))


def _files_named_by(path_or_text: str) -> list[str]:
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
