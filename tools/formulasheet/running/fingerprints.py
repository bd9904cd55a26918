"""Digests of everything on which a cached result may depend."""

from __future__ import annotations

import dataclasses
import hashlib
import json
import os
import platform
import re
import sys
from pathlib import Path
from typing import Any

import numpy as np

ENGINE = Path(__file__).resolve().parents[1]

# Python's own reads are seen as they happen. Any other kind of file may have been read by compiled code.
_READ_BY_PYTHON = (
    ".py",
    ".pyc",
    ".csv",
    ".tsv",
    ".md",
    ".toml",
    ".json",
    ".xlsx",
    ".log",
    ".swp",
    ".tmp",
    "~",
)


def digest(*parts: Any) -> str:
    """A digest of plain data, arrays and dataclasses."""
    return hashlib.sha256(json.dumps(parts, default=_plain).encode()).hexdigest()


def _plain(value: Any) -> Any:
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    if dataclasses.is_dataclass(value):
        return [type(value).__name__, *(getattr(value, field.name) for field in dataclasses.fields(value))]
    return repr(value)


def content_digest(path: str | Path) -> str | None:
    """The digest of a file's bytes or of a folder's names; None where there is neither."""
    place = Path(path)
    try:
        if place.is_dir():
            return digest(sorted(entry.name for entry in place.iterdir() if entry.name != "__pycache__"))
        if place.is_file():
            with place.open("rb") as stream:
                return hashlib.file_digest(stream, "sha256").hexdigest()
    except (OSError, ValueError):
        pass
    return None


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
            for file in sorted(
                {Path(os.path.normpath(folder / name)) for folder in folders}.difference(found)
            ):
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


def installed_versions() -> dict[str, str]:
    """Each installed distribution's version, by its lower-case name. `importlib.metadata` is far slower."""
    versions: dict[str, str] = {}
    for folder in library_path():
        for info in sorted(Path(folder).glob("*.*-info")) if Path(folder).is_dir() else ():
            name, _, version = info.stem.partition("-")
            try:
                with (info / ("METADATA" if info.suffix == ".dist-info" else "PKG-INFO")).open(
                    "rb"
                ) as stream:
                    stated = re.search(rb"(?m)^Version: *(\S+)", stream.read(1024))
            except OSError:
                stated = None
            versions.setdefault(name.lower().replace("_", "-"), stated[1].decode() if stated else version)
    return versions


def library_path() -> list[str]:
    """This process's import path, less the working folder, which says only how the run was started."""
    here = {"", str(Path.cwd())} - {*os.environ.get("PYTHONPATH", "-").split(os.pathsep), str(ENGINE.parent)}
    return [str(Path(entry).absolute()) for entry in sys.path if entry not in here]


def environment_digest(versions: dict[str, str]) -> str:
    """Changes with Python, the machine's kind, any library's version and any of the engine's code."""
    code = [content_digest(path) for path in sorted(ENGINE.rglob("*.py"))]
    return digest(sys.version, sys.platform, platform.machine(), sorted(versions.items()), code)


def unseen_files_digest(root: Path) -> str:
    """Changes with the files in checks/ that compiled code may read unnoticed, such as models and meshes."""
    files = [
        path
        for path in sorted((root / "checks").rglob("[!.#]*"))
        if path.is_file()
        and not path.name.lower().endswith(_READ_BY_PYTHON)
        and "." not in path.parent.name[:1]
    ]
    return digest([(path.relative_to(root).as_posix(), content_digest(path)) for path in files])
