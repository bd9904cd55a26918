"""Noticing that an author has saved a file of the sheet."""

from __future__ import annotations

import re
import threading
from collections.abc import Iterator
from pathlib import Path

import watchfiles

_WAKE_MILLISECONDS = 200
_SHEET_FOLDERS = ("formulas", "checks", "site")
#: Beside the sheet's folders only settings, code and data count, and not, say, the log of this very command.
_INPUT = re.compile(r".*\.(ya?ml|toml|py|csv|tsv|dat|xlsx|json|xml|urdf|np[yz]|css|js|html)", re.IGNORECASE)
_NO_INPUT = re.compile(r"[.~#].*|.*(~|\.(swp|tmp|log|pyc))|__pycache__|node_modules")


def saves(root: Path, stop: threading.Event) -> Iterator[list[str]]:
    """An empty list once the watch has begun, and then the files of each save, as paths from the root.

    What is saved while the caller works on one list comes in the next.
    """
    batches = watchfiles.watch(
        root,
        watch_filter=lambda _, path: _is_input(root, Path(path)),
        stop_event=stop,
        rust_timeout=_WAKE_MILLISECONDS,
        yield_on_timeout=True,
        ignore_permission_denied=True,
    )
    next(batches, None)  # The watch begins with the first request.
    yield []
    for batch in filter(None, batches):
        yield sorted({Path(path).relative_to(root).as_posix() for _, path in batch})


def _is_input(root: Path, path: Path) -> bool:
    inside = path.relative_to(root)
    if not inside.parts or inside.parts[0] == "build" or any(map(_NO_INPUT.fullmatch, inside.parts)):
        return False
    if any((root / folder / "pyvenv.cfg").exists() for folder in inside.parents[:-1]):
        return False
    return inside.parts[0] in _SHEET_FOLDERS or bool(_INPUT.fullmatch(path.name))
