"""Publishing the site. It is built in a draft folder, and takes the place of the last one only when whole."""

from __future__ import annotations

import ctypes
import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from formulasheet.errors import SheetError
from formulasheet.publish.site.builder import build_site
from formulasheet.publish.site.contents import site_files
from formulasheet.records.formula import Sheet
from formulasheet.verification.results import Results


def publish(sheet: Sheet, results: Results, cache: bool = True) -> Path:
    """Replace build/pages and build/html, and return the latter. The caller holds the lock on build/."""
    site = sheet.root / "build" / "html"
    with _built(sheet, results, site, cache) as draft:
        swap_in(draft / "pages", site.with_name("pages"))
        swap_in(draft / "html", site)
    return site


def preview(sheet: Sheet, results: Results, folder: Path) -> Path:
    """Replace `folder` with the site of any run, failed or partial, and leave the published site alone."""
    with _built(sheet, results, folder) as draft:
        swap_in(draft / "html", folder)
    return folder


@contextmanager
def _built(sheet: Sheet, results: Results, place: Path, cache: bool = True) -> Iterator[Path]:
    draft = place.absolute().with_name(f".{place.name}.draft")
    try:
        recover(place)
        remove(draft)
        for path, content in site_files(sheet, results, cache).items():
            file = draft / "pages" / path
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(content)
        build_site(sheet, draft / "pages", draft / "html")
        yield draft
    except OSError as error:
        raise SheetError(
            f"cannot write the site ({error.strerror or error})",
            "Make room on the disk or check the permissions, and run again; the last site is as it was",
            place,
        ) from None
    finally:
        remove(draft)


def swap_in(new: Path, place: Path) -> None:
    """Afterwards `new` is gone or holds the old content, and is the caller's to remove."""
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
    exchange, working_directory = 2, -100  # RENAME_EXCHANGE or RENAME_SWAP, and AT_FDCWD
    if hasattr(library, "renameat2"):
        return bool(library.renameat2(working_directory, one, working_directory, other, exchange) == 0)
    return hasattr(library, "renamex_np") and library.renamex_np(one, other, exchange) == 0
