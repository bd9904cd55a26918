"""Building the site. It is built in a staging folder, and replaces the last one only when whole."""

import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from formulasheet.errors import SheetError
from formulasheet.interruption import GaveWay
from formulasheet.loading.layout import SITE_FOLDER
from formulasheet.publish.pdf.document import started_pdf
from formulasheet.publish.site.builder import build_site, build_some_pages, write_file
from formulasheet.publish.site.content import Outline, content_of_some, make_content
from formulasheet.publish.site.swapping import recover, remove, swap_in
from formulasheet.records.formula import Sheet
from formulasheet.verification.results import Results


def publish(sheet: Sheet, results: Results, cache: bool = True) -> Path:
    """Replace build/pages and build/html, and return the latter. The caller holds the lock on build/."""
    site = sheet.root / SITE_FOLDER
    with _built(sheet.without_drafts(), results.without_drafts(), site, cache) as (staging, _):
        swap_in(staging / "pages", site.with_name("pages"))
        swap_in(staging / "html", site)
    return site


def preview(sheet: Sheet, results: Results, folder: Path) -> Outline:
    """Replace `folder` with the site of any run, failed or partial, and leave the published site alone.

    Its pages show the drafts too. Its PDF does not, since a PDF is handed on.
    """
    with _built(sheet, results, folder) as (staging, outline):
        swap_in(staging / "html", folder)
    return outline


def preview_of_some(sheet: Sheet, results: Results, outline: Outline) -> tuple[dict[str, bytes], Outline]:
    """The files of the formulas in `results`, by address, as a `preview` with that outline would now have them."""
    pages, files, outline = content_of_some(sheet, results, outline)
    with tempfile.TemporaryDirectory() as folder:
        built = build_some_pages(sheet, pages, outline.pages, Path(folder))
    return files | built, outline


@contextmanager
def _built(sheet: Sheet, results: Results, place: Path, cache: bool = True) -> Iterator[tuple[Path, Outline]]:
    staging = place.absolute().with_name(f".{place.name}.draft")
    try:
        recover(place)
        remove(staging)
        with started_pdf(sheet.without_drafts(), results.without_drafts()) as finish_pdf:
            outline = make_content(sheet, results, partial(write_file, staging / "pages"), cache)
            build_site(sheet, staging / "pages", staging / "html")
            if printed := finish_pdf():
                for folder in ("pages", "html"):
                    write_file(staging / folder, "sheet.pdf", printed)
        yield staging, outline
    except OSError as error:
        remedy = "Make room on the disk or check the permissions, and run again; the last site is as it was"
        raise SheetError(f"cannot write the site ({error.strerror or error})", remedy, place) from None
    finally:
        if not isinstance(sys.exception(), GaveWay):  # Removing takes time, so then the next build does it.
            remove(staging)
