"""The index of sources, each with what cites it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from urllib.parse import quote

from formulasheet.publish.page import Page
from formulasheet.publish.reference import CitationPlace, Reference, places_by_citation
from formulasheet.publish.templating import render
from formulasheet.records.formula import Sheet
from formulasheet.records.models import Citation
from formulasheet.verification.addresses import citation_anchor


@dataclass(frozen=True)
class CitedBy:
    """One line under a source: a citation, and the formula or lesson that makes it."""

    name: str
    address: str
    citation: Citation
    title: str = ""
    #: The ID of the formula in whose entry a lesson shows the citation, if it is not the lesson's own.
    through: str = ""


def source_index(sheet: Sheet, lessons: Sequence[Page]) -> Page:
    cited_by = defaultdict(list)
    for line in (*_of_formulas(sheet), *(line for lesson in lessons for line in _of_lesson(lesson))):
        cited_by[line.citation.key].append(line)
    references = (Reference(key, source) for key, source in sheet.sources.items())
    by_author = sorted(references, key=lambda item: (item.authors or item.source.title).casefold())
    sources = [(item, cited_by[item.key]) for item in by_author]
    return Page("sources.md", "Sources", render("sources.html", sheet=sheet, sources=sources))


def _of_formulas(sheet: Sheet) -> Iterator[CitedBy]:
    for formula in sheet.formulas.values():
        for number, citation in enumerate(formula.sources, 1):
            address = f"formulas/{formula.id}.html#{citation_anchor(number)}"
            yield CitedBy(formula.id, address, citation, title=formula.title)


def _of_lesson(lesson: Page) -> Iterator[CitedBy]:
    """Its own citations. Those of its entries have their formulas' lines, so one stands for all of a source."""

    def line(place: CitationPlace) -> CitedBy:
        address = f"{quote(lesson.address)}#{place.anchor or 'page_sources'}"
        return CitedBy(lesson.title, address, place.citation, through=place.formula)

    own = [place for place in lesson.cites if not place.formula]
    for places in places_by_citation(own).values():
        yield line(places[0])
    keys = {place.citation.key for place in own}
    for place in lesson.cites:
        if place.citation.key not in keys:
            keys.add(place.citation.key)
            yield line(place)
