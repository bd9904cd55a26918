"""Putting a new folder in the place of an old one, so that a crash leaves one of them whole."""

import ctypes
import os
import shutil
import sys
from pathlib import Path


def swap_in(new: Path, place: Path) -> None:
    """Move the folder `new` to `place`. The old content may be left at `new`, for the caller to remove."""
    recover(place)
    if not os.path.lexists(place):
        new.rename(place)
    elif not _exchange(new, place):
        place.rename(_set_aside(place))
        try:
            new.rename(place)
        finally:
            recover(place)


def recover(place: Path) -> None:
    """Where the swap takes two steps, undo one that was killed between them."""
    old = _set_aside(place)
    if old.is_dir() and not os.path.lexists(place):
        old.rename(place)
    remove(old)


def remove(path: Path) -> None:
    """Remove a folder, or a link to one without touching what it leads to."""
    if path.is_symlink() or path.is_file():
        path.unlink()
    else:
        shutil.rmtree(path, ignore_errors=True)


def _set_aside(place: Path) -> Path:
    return place.with_name(f".{place.name}.old")


def _exchange(first: Path, second: Path) -> bool:
    """Exchange two names in one step. False where the system or the file system cannot."""
    if sys.platform == "win32":
        return False
    library, one, other = ctypes.CDLL(None), os.fsencode(first), os.fsencode(second)
    exchange, working_directory = 2, -100  # RENAME_EXCHANGE (on macOS RENAME_SWAP), and AT_FDCWD
    if hasattr(library, "renameat2"):
        return bool(library.renameat2(working_directory, one, working_directory, other, exchange) == 0)
    return hasattr(library, "renamex_np") and library.renamex_np(one, other, exchange) == 0
