"""A BibTeX entry as a source."""

from __future__ import annotations

import itertools
import re
import unicodedata
from typing import Any
from urllib.parse import unquote

from formulasheet.bibliography.entries import BibtexEntry
from formulasheet.bibliography.plain_text import plain_text, verbatim
from formulasheet.records.models import Source

#: The kinds of source that BibTeX calls something else.
ENTRY_TYPES = {"report": "techreport", "web": "online"}
_KINDS = {entry: kind for kind, entry in ENTRY_TYPES.items()} | dict.fromkeys(
    ("electronic", "www", "webpage"), "web"
)
#: Each key of a source, and the fields that can fill it, best first. Fields that are left go to `extra`.
_FILLED_FROM = {
    "title": ("title",),
    "container": ("journal", "journaltitle", "booktitle"),
    "publisher": ("publisher", "institution", "school", "organization"),
    "edition": ("edition",),
    "volume": ("volume",),
    "number": ("number", "issue"),
    "pages": ("pages",),
    "year": ("year",),
    "doi": ("doi",),
    "isbn": ("isbn",),
    "url": ("url",),
    "note": ("note",),
}
#: BibTeX's styles print these fields as they stand, so they hold no LaTeX.
VERBATIM = re.compile(r"(?:doi|url|eprint|isbn|issn|pdf|link|adsurl|biburl|bdsk-url)(?:-\d+)?")
#: Paths on the exporter's computer, which must not end up on a public site.
_PRIVATE = re.compile(r"(?:file|local-url|bdsk-file)(?:-\d+)?")
#: A word of a name. Braces hold words together, and so does an accent, as in "\v Cech".
_WORD = re.compile(r"(?:\\[A-Za-z]\s+|\\.|\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*\}|[^\s~])+")
_MONTHS = (
    *("January", "February", "March", "April", "May", "June"),
    *("July", "August", "September", "October", "November", "December"),
)


def source_of(entry: BibtexEntry) -> Source:
    """The source, with every field but the paths of attached files. A missing title gets the best stand-in."""
    read = {
        name: verbatim(value) if VERBATIM.fullmatch(name) else plain_text(value)
        for name, value in entry.fields.items()
        if name != "author" and not _PRIVATE.fullmatch(name)
    }
    rest = _tidied({name: text for name, text in read.items() if text})
    table: dict[str, Any] = {"kind": _KINDS.get(entry.kind, entry.kind), "authors": _authors(entry)}
    for key, fields in _FILLED_FROM.items():
        table[key] = next((rest.pop(name) for name in fields if name in rest), "")
    table["title"] = table["title"] or table["container"] or table["note"] or table["url"] or entry.key or "?"
    return Source(**table, extra=rest)


def made_up_key(source: Source) -> str:
    """A key for an entry whose exporter left it empty. The same entry always gets the same one."""
    surname = source.authors[0].split(",")[0] if source.authors else ""
    words = f"{surname} {source.year} {' '.join(source.title.split()[:3])}".lower()
    return "-".join(re.findall(r"\w+", re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", words))))


def _tidied(fields: dict[str, str]) -> dict[str, str]:
    """The fields, with one spelling for what exporters write in several ways."""
    fields = dict(fields)
    if "subtitle" in fields and "title" in fields:
        fields["title"] += f": {fields.pop('subtitle')}"
    if "year" not in fields and (year := re.match(r"\d{4}", fields.get("date", ""))):
        fields["year"] = fields.pop("date") if fields["date"] == year[0] else year[0]
    if "month" in fields:
        fields["month"] = _month(fields["month"])
    if "pages" in fields:
        fields["pages"] = re.sub(r"^(\w+) ?[-–—]+ ?(\w+)$", r"\1–\2", fields["pages"])
    if found := re.fullmatch(r"(?i)(?:(https?://(?:dx\.)?doi\.org/)|doi: ?)(.+)", fields.get("doi", "")):
        fields["doi"] = unquote(found[2]) if found[1] else found[2]
    address = fields.get("howpublished", "")
    if re.fullmatch(r"https?://\S+", address) and fields.setdefault("url", address) == address:
        del fields["howpublished"]
    return fields


def _month(text: str) -> str:
    word = text.rstrip(".").lower()
    for number, name in enumerate(_MONTHS, 1):
        if word.lstrip("0") == str(number) or (len(word) >= 3 and name.lower().startswith(word)):
            return name
    return text


def _authors(entry: BibtexEntry) -> list[str]:
    """Each author, surname first. bibtexparser's own splitting loses an accent at the start of a name."""
    words = _WORD.findall(entry.fields.get("author", ""))
    people = itertools.groupby(words, lambda word: word.lower() == "and")
    names = (_surname_first(list(person)) for is_and, person in people if not is_and)
    return list(filter(None, names))


def _surname_first(words: list[str]) -> str:
    name = " ".join(words)
    if name == "others":
        return "et al."
    if "," in name or name[-1:].isdigit():  # Surname first already, or a body that lacks its braces.
        return plain_text(name).rstrip(", ")
    # Names are split by the case of their words, which is plain to see once the accents are letters.
    plain = [word for word in map(plain_text, words) if word]
    particles = (index for index, word in enumerate(plain) if index and word[0].islower())
    start = next(particles, len(plain) - 1)
    return ", ".join(filter(None, (" ".join(plain[start:]), " ".join(plain[:start]))))
