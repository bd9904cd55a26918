"""The sheet as a two-column PDF, through Typst, which the extra `pdf` installs."""

from __future__ import annotations

import json
import re
from importlib import metadata, util
from pathlib import Path

from formulasheet.errors import SheetError
from formulasheet.publish.pdf.content import sheet_content
from formulasheet.records.formula import Sheet
from formulasheet.running.cache import remembered
from formulasheet.running.fingerprints import digest
from formulasheet.verification.results import Results

CACHE_FILE = "build/cache/sheet.pdf.cache"
_TEMPLATE = Path(__file__).with_name("sheet.typ")
#: Typst's own fonts have Latin, Greek, Cyrillic and mathematics. Other scripts need the computer's.
_OTHER_SCRIPTS = re.compile("[\u0530-\u1cff\u2e80-\uffff\U0001f000-\U0003ffff]")


def sheet_pdf(sheet: Sheet, results: Results) -> bytes | None:
    """None where Typst is not installed. The same content always gives the same bytes, so it is cached."""
    if util.find_spec("typst") is None:
        return None
    template, content = _TEMPLATE.read_bytes(), json.dumps(sheet_content(sheet, results), ensure_ascii=False)
    key = digest(template, content, metadata.version("typst"))
    return remembered(sheet.root / CACHE_FILE, key, lambda: _compiled(template, content))


def _compiled(template: bytes, content: str) -> bytes:
    import typst

    own_fonts = not _OTHER_SCRIPTS.search(content)
    try:
        pdf = typst.compile(
            template, format="pdf", sys_inputs={"sheet": content}, ignore_system_fonts=own_fonts
        )
    except typst.TypstError as error:
        raise SheetError(
            f"Typst cannot set the PDF ({error.message})",
            "Report this; without typst, the site is built with no PDF",
        ) from None
    assert isinstance(pdf, bytes)
    return pdf
