"""A source as a reader is shown it, on a page or in the PDF, and the places that cite it."""

from collections.abc import Iterable
from dataclasses import dataclass
from urllib.parse import quote

from formulasheet.bibliography.names import surname_of
from formulasheet.publish.prose import is_web_address
from formulasheet.records.models import Citation, Source
from formulasheet.verification.addresses import source_anchor


@dataclass(frozen=True)
class Reference:
    """A source, ready to show."""

    key: str
    source: Source

    @property
    def short(self) -> str:
        """Such as 'Moebs et al. 2016'."""
        names = list(map(surname_of, self.source.authors))
        if not names:
            return self.source.container or self.source.title
        are_many = len(names) > 2 or names[-1] in ("others", "et al.")
        who = f"{names[0]} et al." if are_many else " and ".join(names)
        return f"{who} {self.source.year}".strip()

    @property
    def authors(self) -> str:
        return "; ".join(self.source.authors).removesuffix(".")

    @property
    def imprint(self) -> str:
        """Where and when it appeared."""
        source = self.source
        has_both = source.volume and source.number
        volume = f"{source.volume}({source.number})" if has_both else source.volume or source.number
        edition = f"Edition {source.edition}" if source.edition else ""
        isbn = f"ISBN {source.isbn}" if source.isbn else ""
        journal = f"{source.container} {volume}".strip()
        return ", ".join(filter(None, (journal, source.pages, edition, source.publisher, source.year, isbn)))

    @property
    def address(self) -> str:
        """Empty unless the source has a DOI or a web address. Any other `url` is shown as text."""
        for address in (self.source.url, self.source.doi):
            if is_web_address(address.strip()):
                return address.strip()
        doi = self.source.doi.strip().removeprefix("doi:").strip()
        return f"https://doi.org/{quote(doi)}" if doi else ""

    @property
    def anchor(self) -> str:
        """In the index of sources."""
        return source_anchor(self.key)


@dataclass(frozen=True)
class CitationPlace:
    """A citation where it stands in a lesson.

    `anchor` is empty where no link can lead, as in a picture's text. `formula` is the ID of the entry that
    brings the citation, and is empty for one of the lesson's own.
    """

    citation: Citation
    anchor: str
    formula: str = ""


def places_by_citation(places: Iterable[CitationPlace]) -> dict[Citation, list[CitationPlace]]:
    """Places that cite a source in the same words, gathered in the order of their first."""
    gathered: dict[Citation, list[CitationPlace]] = {}
    for place in places:
        gathered.setdefault(place.citation, []).append(place)
    return gathered
