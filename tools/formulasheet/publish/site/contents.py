"""Every file that the site builder is given."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path

from formulasheet.bibliography.export import bibtex
from formulasheet.publish.calculator.form import calculator_script
from formulasheet.publish.lessons.folder import started_lessons
from formulasheet.publish.page import to_markdown
from formulasheet.publish.pages.formula import formula_pages, with_related
from formulasheet.publish.pages.indexes import index_pages
from formulasheet.publish.pdf.document import sheet_pdf
from formulasheet.publish.site.font import font_files
from formulasheet.publish.site.sheet_json import sheet_json
from formulasheet.records.formula import Sheet
from formulasheet.verification.results import Results

_ASSETS = Path(__file__).with_name("assets")
_DOWNLOADS = {"sheet.pdf": "PDF", "sheet.json": "JSON", "sources.bib": "BibTeX"}


def site_files(sheet: Sheet, results: Results, cache: bool = True) -> dict[str, bytes]:
    """The content of build/pages, by path. A formula that has no result is left out."""
    by_id = {result.id: result for result in results.formulas}
    # The lessons' worked examples run in other processes meanwhile.
    with started_lessons(sheet, results, cache) as finish_lessons:
        pdf = sheet_pdf(sheet, results)
        sheet = replace(
            sheet, formulas={id_: formula for id_, formula in sheet.formulas.items() if id_ in by_id}
        )
        own = {
            id_: formula_pages(sheet, formula, by_id[id_], results) for id_, formula in sheet.formulas.items()
        }
        lessons, files = finish_lessons()
    files["sheet.json"] = sheet_json(sheet, results).encode()
    files["assets/calculator-math.js"] = calculator_script().encode()
    if sheet.sources:
        files["sources.bib"] = bibtex(sheet).encode()
    if pdf:
        files["sheet.pdf"] = pdf
    downloads = {path: label for path, label in _DOWNLOADS.items() if path in files}
    pages = [
        *index_pages(sheet, results, lessons, downloads),
        *with_related(sheet, {id_: page for id_, (page, *_) in own.items()}, lessons),
        *(report for _, *reports in own.values() for report in reports),
        *lessons,
    ]
    return {
        **files,
        **{f"assets/{file.name}": file.read_bytes() for file in _ASSETS.iterdir() if file.is_file()},
        **font_files((page.body for page in pages), sheet.root / "build" / "cache" / "math-font"),
        **{page.path: to_markdown(page).encode() for page in pages},
    }
