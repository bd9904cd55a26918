"""Starting a sheet."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path

from formulasheet.authoring import schema
from formulasheet.authoring.templating import TEMPLATES, render
from formulasheet.errors import SheetError
from formulasheet.files import FIRST_SHEET_PARTS, first_sheet, write_atomically
from formulasheet.loading.sheet import record_files

WORKFLOW = ".github/workflows/pages.yml"
SOURCE_VARIABLE = "FORMULASHEET_SOURCE"


@dataclass(frozen=True)
class Started:
    """What `init` did. `kept` are files that were there already.

    `source` is where the workflow gets the engine, if known.
    """

    written: list[str]
    kept: list[str]
    source: str | None


def start_sheet(root: Path, example: bool = False) -> Started:
    """Write a sheet into a folder, which may hold a project. No file is ever replaced.

    Files that are as they should be are no obstacle, so a start that was cut short can be finished.
    """
    origin, parts = (first_sheet(), FIRST_SHEET_PARTS) if example else (TEMPLATES / "sheet", (".",))
    sheet = _read_files(origin, parts)
    source = engine_source(_direct_url())
    files = sheet | {name: text.encode() for name, text in _companions(source).items()}
    missing = [name for name in files if not _is_taken(root / name)]
    differing = [name for name in files if name not in missing and not _holds(root / name, files[name])]
    if not missing or set(record_files(root)) - sheet.keys():
        remedy = "Add a formula to it with 'formulasheet new ID', or name another folder"
        raise SheetError(f"{root} is a sheet already", remedy)
    folders = {folder for name in missing for folder in (root / name).parents}
    obstacles = [root / name for name in differing if name in sheet]
    obstacles += sorted(folder for folder in folders if _is_taken(folder) and not folder.is_dir())
    if obstacles:
        cause = f"the sheet would replace {', '.join(map(str, obstacles))}"
        raise SheetError(cause, "Move what is in the way, or name another folder")
    for name in missing:
        write_atomically(root / name, files[name])
    return Started(missing, differing, source)


def engine_source(direct_url: str | None) -> str | None:
    """A requirement's URL for this very installation, if it came from git and anyone can fetch it from there.

    The engine is not on PyPI, where its name may be a stranger's. A URL with a login is private.
    """
    try:
        origin = json.loads(direct_url or "")
        url, system, commit = origin["url"], origin["vcs_info"]["vcs"], origin["vcs_info"]["commit_id"]
    except (ValueError, KeyError, TypeError):
        return None
    folder = f"#subdirectory={origin['subdirectory']}" if origin.get("subdirectory") else ""
    source = f"{system}+{url}@{commit}{folder}"
    public = r"git\+https://(?:[\w-]+\.)+[A-Za-z]+(?::\d+)?/[\w.~%/-]+@[0-9a-f]+(?:#subdirectory=[\w./-]+)?"
    return source if re.fullmatch(public, source) else None


def _direct_url() -> str | None:
    try:
        return metadata.distribution("formulasheet").read_text("direct_url.json")
    except metadata.PackageNotFoundError:
        return None


def _read_files(origin: Path, parts: Iterable[str]) -> dict[str, bytes]:
    paths = sorted(path for part in parts for path in (origin / part, *(origin / part).rglob("*")))
    return {
        path.relative_to(origin).as_posix(): path.read_bytes()
        for path in paths
        if path.is_file()
        and not any(name.startswith((".", "__pycache__")) for name in path.relative_to(origin).parts)
    }


def _companions(source: str | None) -> dict[str, str]:
    """What is useful beside a sheet. Where a project has its own, that is kept."""
    return {
        "README.md": render("README.md", source=source, variable=SOURCE_VARIABLE),
        ".gitignore": render("gitignore"),
        ".taplo.toml": render("taplo.toml"),
        WORKFLOW: render("pages.yml", source=source, variable=SOURCE_VARIABLE),
        **{schema.schema_file(name): schema.schema_text(name) for name in schema.FILES},
    }


def _is_taken(path: Path) -> bool:
    return path.exists() or path.is_symlink()


def _holds(path: Path, content: bytes) -> bool:
    return path.is_file() and path.read_bytes() == content
