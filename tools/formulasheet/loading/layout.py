"""Where a sheet is, and where its files are."""

import os
from pathlib import Path

from formulasheet.errors import SheetError

SOURCES_FILE = "formulas/sources.toml"
SHEET_FILE = "formulas/sheet.toml"
RESULTS_FILE = "build/results.json"
SITE_FOLDER = "build/html"


def find_root(start: Path) -> Path | None:
    """The nearest folder, from `start` upward, that holds formulas/."""
    start = start.resolve()
    return next((folder for folder in (start, *start.parents) if (folder / "formulas").is_dir()), None)


def sheet_root(folder: os.PathLike[str] | str | None) -> Path:
    """The folder's full path, if it is a sheet. None stands for the sheet around the current folder."""
    if folder is None:
        folder = find_root(Path.cwd()) or Path.cwd()
    root = Path(os.path.realpath(folder))
    if not (root / "formulas").is_dir():
        remedy = "Name a sheet with --root, or start one with 'formulasheet init DIR'"
        raise SheetError(f"{root} is no sheet: it has no folder formulas/", remedy)
    return root


def is_record_file(file: str) -> bool:
    """Whether a path from the root is a record's. Hidden files, such as editors' locks, are none."""
    is_hidden = "/." in file or file.rpartition("/")[2].startswith("~")
    is_toml = file.startswith("formulas/") and file.lower().endswith(".toml")
    return is_toml and not is_hidden and file not in (SOURCES_FILE, SHEET_FILE)


def record_files(root: Path) -> list[str]:
    """Every record, as a path from the root."""
    files = []
    for folder, subfolders, names in os.walk(root / "formulas", followlinks=True):
        subfolders[:] = [name for name in subfolders if not name.startswith(".")]
        prefix = Path(folder).relative_to(root).as_posix()
        files += [f"{prefix}/{name}" for name in names]
    return sorted(filter(is_record_file, files))
