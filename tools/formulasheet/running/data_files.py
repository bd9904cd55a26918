"""A sheet's data: every file in it that is not known to be something else.

Compiled code opens files unnoticed, so every cached result depends on all the data, whether it read them or not.
"""

import contextlib
import json
import os
import re
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path

from formulasheet.files import write_atomically
from formulasheet.running.fingerprints import ENGINE, content_digest, digest, stamp

OUTPUTS_FOLDER = "build/cache/outputs"

#: Names that are never an input: hidden files, editors' litter, logs, and what `swing` and `bench` write.
LITTER = re.compile(
    r"[.~#].*|.*(~|\.(swp|tmp|bak|log|out|pyc|egg-info|swing\.png|report\.(md|motor\.png)))"
    r"|__pycache__|node_modules|thumbs\.db|desktop\.ini",
    re.IGNORECASE,
)
# Only Python reads these, and its reads are noted one by one.
_CODE_AND_PROSE = (".py", ".pyi", ".ipynb", ".toml", ".md", ".rst", ".bib", ".pdf", ".html", ".css", ".js")
_PICTURES = (".png", ".jpg", ".jpeg", ".gif", ".svg", ".webp", ".ico")
_PAGE_FOLDERS = ("site/", "docs/")
# A folder that holds one of these is an environment, or some tool's cache.
_TOOL_MARKS = {"pyvenv.cfg", "conda-meta", "CACHEDIR.TAG"}
# With more data than this, reading it all would slow every run, and stamps stand in for the contents.
_MOST_FILES_READ = 1000
_MOST_BYTES_READ = 32 * 2**20
_ANY_CONTENT = "any"


def data_files(root: Path) -> dict[str, str | None]:
    """Each data file, by its path from the root, with a text that changes when the file does."""
    found = {}
    for name in filter(_is_data, file_names(root)):
        with contextlib.suppress(OSError):
            found[name] = (root / name).stat()
    for name in _outputs_among(root, found):
        del found[name]
    size = sum(status.st_size for status in found.values())
    if len(found) > _MOST_FILES_READ or size > _MOST_BYTES_READ:
        return {name: stamp(found[name]) for name in sorted(found)}
    return {name: content_digest(root / name) for name in sorted(found)}


def file_names(root: Path) -> list[str]:
    """The path from the root of every file, but for litter and the folders of tools."""
    return sorted(_files_in(str(root), "", ()))


def _files_in(folder: str, prefix: str, above: tuple[str, ...]) -> Iterator[str]:
    """The files at any depth, through links too. `above` has the real folders that led here, to stop a cycle."""
    real = os.path.realpath(folder)
    try:
        entries = {entry.name: entry for entry in os.scandir(folder)}
    except OSError:
        return
    if real in above or (prefix and (real == str(ENGINE) or not _TOOL_MARKS.isdisjoint(entries))):
        return
    is_a_sheet = not prefix or "formulas" in entries
    for name, entry in entries.items():
        if LITTER.fullmatch(name) or (is_a_sheet and name in ("build", "dist")):
            continue
        try:
            if entry.is_dir():
                yield from _files_in(entry.path, f"{prefix}{name}/", (*above, real))
            elif entry.is_file():
                yield prefix + name
        except OSError:
            continue


def _is_data(path: str) -> bool:
    name = path.rpartition("/")[2].lower()
    if "/" not in path and (name.endswith(".txt") or name == "mkdocs.yml"):  # Notes, requirements and logs.
        return False
    if path.startswith(_PAGE_FOLDERS) and name.endswith(_PICTURES):
        return False
    if path.startswith("formulas/") and name.endswith(".svg"):  # A figure.
        return False
    return not name.endswith(_CODE_AND_PROSE)


def remember_outputs(root: Path, paths: Iterable[str]) -> None:
    """Say that an author's code wrote these files. None is data for as long as it stays as it is now."""
    for path in map(Path, paths):
        if path.is_relative_to(root) and path.is_file():
            _remember(root, path.relative_to(root).as_posix(), content_digest(path))


def _remember(root: Path, name: str, content: str | None) -> None:
    # Each output has a note of its own, so that workers need no lock.
    with contextlib.suppress(OSError):
        write_atomically(root / OUTPUTS_FOLDER / digest(name), json.dumps([name, content]))


def _outputs_among(root: Path, files: dict[str, os.stat_result]) -> set[str]:
    """The files that an author's code wrote, and those into which this run or an earlier one printed."""
    outputs = _remembered_among(root, files)
    streams = _printed_into()
    for name, status in files.items():
        if name not in outputs and any(os.path.samestat(status, stream) for stream in streams):
            _remember(root, name, _ANY_CONTENT)
            outputs.add(name)
    return outputs


def _remembered_among(root: Path, names: Collection[str]) -> set[str]:
    outputs = set()
    for note in (root / OUTPUTS_FOLDER).glob("[!.]*"):
        with contextlib.suppress(OSError, ValueError, TypeError):
            name, content = json.loads(note.read_bytes())
            if name not in names:
                note.unlink()
            elif content in (_ANY_CONTENT, content_digest(root / name)):
                outputs.add(name)
    return outputs


def _printed_into() -> list[os.stat_result]:
    streams = []
    for descriptor in (1, 2):
        with contextlib.suppress(OSError):
            streams.append(os.fstat(descriptor))
    return [stream for stream in streams if stream.st_ino]  # Windows gives 0 where it knows no number.
