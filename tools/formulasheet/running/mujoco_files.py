"""Finding the files that MuJoCo reads for a model, which may lie outside the sheet."""

import importlib.abc
import importlib.machinery
import os
import re
import sys
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from types import ModuleType
from typing import Any

from formulasheet.running.mujoco_install import find_mujoco

_LOADERS = {
    "MjModel": ("from_xml_path", "from_xml_string", "from_binary_path"),
    "MjSpec": ("from_file", "from_string"),
}
_INCLUDED = re.compile(r"""<(?:include|model)\b[^>]*?\bfile\s*=\s*["']([^"']+)""")
_ASSET = re.compile(r"""\bfile[a-z]*\s*=\s*["']([^"']+)""")
_ASSET_FOLDER = re.compile(r"""\b(?:mesh|texture|asset)dir\s*=\s*["']([^"']*)""")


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
            given = (*arguments, *keywords.values())
            in_memory = [part for each in given if isinstance(each, Mapping) for part in each.values()]
            texts = [
                part.decode(errors="replace")
                for part in in_memory
                if isinstance(part, bytes) and part.lstrip().startswith(b"<")
            ]
            for argument in given:
                if isinstance(argument, str | os.PathLike):
                    for file in _files_named_by(os.fspath(argument), texts):
                        note(file)
            return load(*arguments, **keywords)

        return load_and_report

    # Without a handler, MuJoCo writes its warnings to MUJOCO_LOG.TXT in the sheet's root.
    mujoco.set_mju_user_warning(lambda message: print(f"MuJoCo: {message}", file=sys.stderr))
    for owner, names in _LOADERS.items():
        for name in names:
            kind = getattr(mujoco, owner)
            setattr(kind, name, staticmethod(reporting(getattr(kind, name))))


def _files_named_by(path_or_text: str, in_memory: Sequence[str]) -> list[str]:
    """A model's file, if it has one, and the files that it includes or uses as assets, at any depth.

    `in_memory` has the files that the loader was handed as bytes, which may name files on disk too.
    """
    is_text = path_or_text.lstrip().startswith("<")
    found = [] if is_text else [Path(path_or_text).absolute()]
    texts = [path_or_text if is_text else _xml(found[0]), *in_memory]
    folders = {found[0].parent if found else Path.cwd()}
    for text in texts:  # The list grows as includes are found.
        for file in _places(_INCLUDED.findall(text), folders):
            if file not in found:
                found.append(file)
                if included := _xml(file):
                    texts.append(included)
                    folders.add(file.parent)
    whole = "\n".join(texts)  # One file may set the folder of the meshes that another names.
    folders.update(_places(_ASSET_FOLDER.findall(whole), folders))
    names = _ASSET.findall(whole)
    if "strippath" in whole:
        names += [Path(name).name for name in names]
    return list(map(str, dict.fromkeys([*found, *_places(names, folders)])))


def _places(names: Sequence[str], folders: set[Path]) -> list[Path]:
    return sorted({Path(os.path.normpath(folder / name)) for folder in folders for name in names})


def _xml(path: Path) -> str:
    try:
        return "" if path.suffix.lower() in (".mjb", ".mjz") else path.read_text("utf-8", "replace")
    except (OSError, ValueError):
        return ""
