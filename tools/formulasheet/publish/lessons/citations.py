"""A lesson's citations: the marks in its text, and the numbered list of sources that leads back to them."""

from collections import defaultdict
from collections.abc import Mapping
from typing import cast, get_args

from markupsafe import Markup

from formulasheet.errors import SheetError, suggest
from formulasheet.loading.layout import SOURCES_FILE
from formulasheet.publish.reference import CitationPlace, Reference, places_by_citation
from formulasheet.publish.templating import render
from formulasheet.records.formula import Sheet
from formulasheet.records.models import Citation, SourceStatus


class Citations:
    """One page's citations. Their sources are numbered by first use."""

    def __init__(self, sheet: Sheet, top: str) -> None:
        self._sheet, self._top = sheet, top
        self._by_key: defaultdict[str, list[CitationPlace]] = defaultdict(list)

    @property
    def places(self) -> tuple[CitationPlace, ...]:
        return tuple(place for places in self._by_key.values() for place in places)

    @property
    def anchors(self) -> list[str]:
        """The anchors in the page's list of sources, to which links may lead."""
        numbered = [f"source.{number}" for number in range(1, len(self._by_key) + 1)]
        return ["page_sources", *numbered] if numbered else []

    def read(self, arguments: Mapping[str, str]) -> Citation:
        """The citation that the arguments of `@cite` or `@source` state."""
        key, status = arguments["key"], arguments.get("status", "listed")
        if key not in self._sheet.sources:
            remedy = suggest(key, self._sheet.sources, f"Add it to {SOURCES_FILE}")
            raise SheetError(f"no source has the key '{key}'", remedy)
        statuses = get_args(SourceStatus)
        if status not in statuses:
            remedy = suggest(status, statuses, f"Use one of {', '.join(statuses)}")
            raise SheetError(f"'{status}' is no status of a citation", remedy)
        where, claim = arguments.get("where", ""), arguments.get("claim", "")
        return Citation(key=key, where=where, status=cast(SourceStatus, status), claim=claim)

    def mark(self, citation: Citation, formula: str = "", anchored: bool = True) -> Markup:
        """Such as [1, §2.1]. `formula` is the ID of the entry that brings the citation, if one does."""
        return self._shown("lesson-citation.html", citation, formula, anchored)

    def in_full(self, citation: Citation, anchored: bool = True) -> Markup:
        """An item to watch or read."""
        return self._shown("lesson-source.html", citation, "", anchored)

    def listed(self) -> Markup:
        """The page's last section; nothing if it cites nothing."""
        sources = [
            (Reference(key, self._sheet.sources[key]), places_by_citation(places))
            for key, places in self._by_key.items()
        ]
        return render("lesson-sources.html", sheet=self._sheet, sources=sources, top=self._top)

    def _shown(self, template: str, citation: Citation, formula: str, anchored: bool) -> Markup:
        places = self._by_key[citation.key]
        number = list(self._by_key).index(citation.key) + 1
        anchor = f"citation.{number}.{len(places) + 1}" if anchored else ""
        places.append(CitationPlace(citation, anchor, formula))
        item = Reference(citation.key, self._sheet.sources[citation.key])
        return render(template, item=item, citation=citation, number=number, anchor=anchor, top=self._top)
