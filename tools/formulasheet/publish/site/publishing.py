"""Gathering the files of the site. It is built in a staging folder, and replaces the last one only when whole."""

import ctypes
import os
import shutil
import sys
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from formulasheet.bibliography.export import bibtex
from formulasheet.errors import SheetError
from formulasheet.loading.layout import SITE_FOLDER
from formulasheet.publish.calculator.assets import script_files
from formulasheet.publish.lessons.folder import started_lessons
from formulasheet.publish.page import to_markdown
from formulasheet.publish.pages.formula import formula_pages, with_related
from formulasheet.publish.pages.formula_index import formula_index
from formulasheet.publish.pages.indexes import index_pages
from formulasheet.publish.pdf.document import can_print, sheet_pdf
from formulasheet.publish.pictures import attached_files
from formulasheet.publish.site.builder import build_site
from formulasheet.publish.site.font import font_files
from formulasheet.publish.site.page_assets import asset_files
from formulasheet.publish.site.sheet_json import sheet_json
from formulasheet.records.formula import Sheet
from formulasheet.verification.results import Results

_DOWNLOADS = {"sheet.pdf": "PDF", "sheet.json": "JSON", "sources.bib": "BibTeX"}


def publish(sheet: Sheet, results: Results, cache: bool = True) -> Path:
    """Replace build/pages and build/html, and return the latter. The caller holds the lock on build/."""
    site = sheet.root / SITE_FOLDER
    with _built(sheet.without_drafts(), results.without_drafts(), site, cache) as staging:
        swap_in(staging / "pages", site.with_name("pages"))
        swap_in(staging / "html", site)
    return site


def preview(sheet: Sheet, results: Results, folder: Path) -> Path:
    """Replace `folder` with the site of any run, failed or partial, and leave the published site alone.

    Its pages show the drafts too. Its PDF does not, since a PDF is handed on.
    """
    with _built(sheet, results, folder) as staging:
        swap_in(staging / "html", folder)
    return folder


@contextmanager
def _built(sheet: Sheet, results: Results, place: Path, cache: bool = True) -> Iterator[Path]:
    staging = place.absolute().with_name(f".{place.name}.draft")
    try:
        recover(place)
        remove(staging)
        _write(staging / "pages", site_files(sheet, results, cache))
        with ThreadPoolExecutor(1) as typesetter:  # Typst and MkDocs each keep one core busy.
            pdf = typesetter.submit(sheet_pdf, sheet.without_drafts(), results.without_drafts())
            build_site(sheet, staging / "pages", staging / "html")
        if printed := pdf.result():
            for folder in ("pages", "html"):
                _write(staging / folder, {"sheet.pdf": printed})
        yield staging
    except OSError as error:
        remedy = "Make room on the disk or check the permissions, and run again; the last site is as it was"
        raise SheetError(f"cannot write the site ({error.strerror or error})", remedy, place) from None
    finally:
        remove(staging)


def _write(folder: Path, files: Mapping[str, bytes]) -> None:
    for path, content in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(content)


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


def site_files(sheet: Sheet, results: Results, cache: bool = True) -> dict[str, bytes]:
    """The content of build/pages but for the PDF, by path. A formula that has no result is left out."""
    by_id = results.by_id()
    # The lessons' worked examples run in other processes meanwhile.
    with started_lessons(sheet, results, cache) as finish_lessons:
        shown = {id_: formula for id_, formula in sheet.formulas.items() if id_ in by_id}
        sheet = replace(sheet, formulas=shown)
        own = {id_: formula_pages(sheet, formula, by_id[id_], results) for id_, formula in shown.items()}
        lessons, files = finish_lessons()
    files |= attached_files(sheet)
    files["sheet.json"] = sheet_json(sheet, results).encode()
    files["assets/formula-index.js"] = formula_index(sheet).encode()
    files |= {path: text.encode() for path, text in script_files().items()}
    if sheet.sources:
        files["sources.bib"] = bibtex(sheet).encode()
    offered = {*files, "sheet.pdf"} if can_print() else set(files)
    downloads = {path: label for path, label in _DOWNLOADS.items() if path in offered}
    pages = [
        *index_pages(sheet, results, lessons, downloads),
        *with_related(sheet, {id_: page for id_, (page, *_) in own.items()}, lessons),
        *(report for _, *reports in own.values() for report in reports),
        *lessons,
    ]
    return {
        **files,
        **asset_files(),
        **font_files((page.body for page in pages), sheet.root / "build" / "cache" / "math-font"),
        **{page.path: to_markdown(page).encode() for page in pages},
    }
