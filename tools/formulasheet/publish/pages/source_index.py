"""The index of sources, each with what cites it."""

from collections import defaultdict
from collections.abc import Sequence

from formulasheet.publish.page import Page
from formulasheet.publish.reference import Reference
from formulasheet.publish.templating import render
from formulasheet.records.formula import Sheet
from formulasheet.records.models import Citation


def source_index(sheet: Sheet, lessons: Sequence[Page]) -> Page:
    return Page(
        "sources.md", "Sources", render("sources.html", sheet=sheet, sources=_sources(sheet, lessons))
    )


def _sources(
    sheet: Sheet, lessons: Sequence[Page]
) -> list[tuple[Reference, list[tuple[str, Citation]], list[Page]]]:
    """Each source with the formulas that cite it, and the lessons that do."""
    teaching = defaultdict(list)
    for lesson in lessons:
        for key in lesson.cites:
            teaching[key].append(lesson)
    citing = defaultdict(list)
    for formula in sheet.formulas.values():
        for citation in formula.sources:
            citing[citation.key].append((formula.id, citation))
    references = (Reference(key, source) for key, source in sheet.sources.items())
    by_author = sorted(references, key=lambda item: (item.authors or item.source.title).casefold())
    return [(item, citing[item.key], teaching[item.key]) for item in by_author]
