"""A BibTeX file to its entries, with @string, # and crossref resolved, and each entry to a source."""

import codecs
import re
import unicodedata
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from bibtexparser import model

from formulasheet import limits
from formulasheet.bibliography.blocks import BROKEN, blocks_of, passed_over
from formulasheet.bibliography.names import doubts_about_names, read_names
from formulasheet.errors import Problem, SheetError, noting
from formulasheet.files import decode, read_bytes
from formulasheet.markup.plain_text import plain_text, verbatim
from formulasheet.naming import numbered, unused_name
from formulasheet.records.models import Source

#: What a part of a book or of proceedings does not take over from the whole.
_NOT_INHERITED = {"abstract", "crossref", "doi", "pages", "subtitle", "title", "url"}
#: The kinds of source that BibTeX calls something else.
ENTRY_TYPES = {"report": "techreport", "web": "online"}
_KINDS = {entry: kind for kind, entry in ENTRY_TYPES.items()}
_KINDS |= dict.fromkeys(("electronic", "www", "webpage"), "web")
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
#: Mendeley puts all of an entry's addresses into one field.
_BETWEEN_ADDRESSES = re.compile(r"(?:[;,]?\s+|\\n)(?=(?:https?|ftp|papers\d?|file)://|www\.)")
_MONTHS = "January February March April May June July August September October November December"


@dataclass(frozen=True)
class BibtexEntry:
    """One entry. `kind` and the names of `fields` are in lower case, and a second `url` is `url-2`."""

    key: str
    kind: str
    fields: Mapping[str, str]
    line: int


def read_entries(path: Path) -> tuple[list[BibtexEntry], list[Problem]]:
    """The entries, and notes on what was doubtful. Raises with every entry that cannot be read."""
    file = str(path)
    strings: dict[str, str] = {}
    entries: list[BibtexEntry] = []
    problems: list[Problem] = []
    undefined: dict[str, int] = {}
    notes: list[Problem] = []
    for block in blocks_of(_read(path)):
        if isinstance(block, model.ImplicitComment):
            for problem, is_error in passed_over(block):
                (problems if is_error else notes).append(problem.at(file))
        line = (block.start_line or 0) + 1
        # Blocks with a repeated key or field count as failed, but were read.
        read = block.ignore_error_block if isinstance(block, model.ParsingFailedBlock) else block
        with noting(problems, file, line):
            if read is None:
                opening = (block.raw or "").strip().split("\n")[0][:60].rstrip(", ")
                raise SheetError(f"cannot read the entry that starts with '{opening}'", BROKEN)
            if isinstance(read, model.String):
                strings[read.key.lower()] = _expand(read.key, read.value, line, strings, undefined)
            elif isinstance(read, model.Entry):
                fields = _expanded_fields(read, strings, undefined)
                entries.append(BibtexEntry(read.key.strip(), read.entry_type.lower(), fields, line))
    if problems:
        raise SheetError.of(problems)
    if not entries:
        raise SheetError("the file holds no BibTeX entry", "Export it as BibTeX or BibLaTeX", file, 1)
    cause = "'{}' is no @string, so it stands for itself"
    notes += [Problem(cause.format(name), "", file, line) for name, line in undefined.items()]
    by_key = {entry.key.lower(): entry for entry in reversed(entries)}
    return [_with_inherited(entry, by_key) for entry in entries], notes


def _read(path: Path) -> str:
    """The file's text. JabRef names the code page in a comment at the top."""
    data = read_bytes(path, str(path), limits.SOURCES_BYTES)
    named = re.search(rb"(?m)^%\s*Encoding:\s*([\w-]+)", data[:300])
    with suppress(LookupError, ValueError):  # A comment that is unknown or untrue is passed over.
        if named:
            return decode(data, str(path), [codecs.lookup(named[1].decode()).name])
    return decode(data, str(path))


def _expanded_fields(
    entry: model.Entry, strings: Mapping[str, str], undefined: dict[str, int]
) -> dict[str, str]:
    fields: dict[str, str] = {}
    for field in entry.fields:
        name = re.sub(r"%.*", "", field.key).strip().lower()
        if not name:  # The whole field is a comment.
            continue
        line = field.start_line + 1
        if not re.fullmatch(r"[^\s\"'(),={}]+", name):
            words = re.sub(r"%.*", "", field.key).strip()
            cause = f"'{words.splitlines()[0].strip()[:60]}' stands outside any field"
            first = line - field.key[field.key.find(words.split()[0]) :].count("\n")
            raise SheetError(cause, "Remove it, or write it as name = {value}", line=first)
        noted = {} if name == "month" else undefined  # BibTeX predefines jan, feb and so on.
        if value := _expand(name, field.value, line, strings, noted).strip():
            # A repeated field with another value becomes name-2, name-3 and so on.
            fields[next(place for place in numbered(name) if fields.get(place, value) == value)] = value
    return fields


def _expand(name: str, value: str, line: int, strings: Mapping[str, str], undefined: dict[str, int]) -> str:
    """Join the parts of a value: texts in braces or quotes, numbers and names of @strings, with # between."""
    text, rest = "", value.strip()
    while rest:
        length = _enclosed_length(rest)
        if length:
            text += rest[1 : length - 1]
        elif bare := re.match(r'[^#{}"=%\n]+', rest):
            word, length = bare[0].strip(), bare.end()
            text += strings.get(word.lower(), word)
            if re.search(r"[^\W\d]", word) and word.lower() not in strings:
                undefined.setdefault(word, line)
        rest = re.sub(r"\A(?:\s*%.*)*\s*", "", rest[length:])
        if not length or rest[:1] not in ("", "#"):
            raise SheetError(f"cannot read the value of '{name}'", BROKEN, line=line)
        rest = rest[1:].lstrip()
    return text


def _enclosed_length(text: str) -> int:
    """The length of the text in braces or quotes at the start, with them; 0 if there is none."""
    if text[0] not in '{"':
        return 0
    depth = 0
    for sign in re.finditer(r'(?<!\\)[{}"]', text):
        depth += {"{": 1, "}": -1}.get(sign[0], 0)
        if depth == 0 and sign.start() and sign[0] == {"{": "}", '"': '"'}[text[0]]:
            return sign.end()
    return 0


def _with_inherited(entry: BibtexEntry, by_key: Mapping[str, BibtexEntry]) -> BibtexEntry:
    whole = by_key.get(entry.fields.get("crossref", "").lower())
    if whole is None:
        return entry
    inherited = {name: value for name, value in whole.fields.items() if name not in _NOT_INHERITED}
    if "title" in whole.fields:
        inherited.setdefault("booktitle", whole.fields["title"])
    own = {name: value for name, value in entry.fields.items() if name != "crossref"}
    return replace(entry, fields=inherited | own)


def source_of(entry: BibtexEntry) -> Source:
    """The source, with every field but the paths of attached files. A missing title gets the best stand-in."""
    read = {
        name: _text_of(name, value)
        for name, value in entry.fields.items()
        if name != "author" and not _PRIVATE.fullmatch(name)
    }
    rest = _tidied({name: text for name, text in read.items() if text})
    table: dict[str, Any] = {
        "kind": _KINDS.get(entry.kind, entry.kind),
        "authors": read_names(entry.fields.get("author", "")),
    }
    for key, fields in _FILLED_FROM.items():
        table[key] = next((rest.pop(name) for name in fields if name in rest), "")
    table["title"] = table["title"] or table["container"] or table["note"] or table["url"] or entry.key or "?"
    return Source(**table, extra=rest)


def doubts_about(entry: BibtexEntry) -> list[Problem]:
    """What its source does not hold as it was meant."""
    found = list(doubts_about_names(entry.fields.get("author", "")))
    for name, value in entry.fields.items():
        text = "" if _PRIVATE.fullmatch(name) else _text_of(name, value)
        if left := [each for each in dict.fromkeys(re.findall(r"\\[A-Za-z]+", text)) if each in value]:
            cause = f"the {name} of '{entry.key}' keeps {', '.join(left)} as typed"
            found.append((cause, "Write what it stands for"))
    return [Problem(cause, remedy) for cause, remedy in found]


def has_private_paths(entry: BibtexEntry) -> bool:
    return any(map(_PRIVATE.fullmatch, entry.fields))


def _text_of(name: str, value: str) -> str:
    if name == "url":
        return " ".join(_BETWEEN_ADDRESSES.split(verbatim(value)))
    return verbatim(value) if VERBATIM.fullmatch(name) else plain_text(value)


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
    if "url" in fields:
        fields["url"], *others = dict.fromkeys(_BETWEEN_ADDRESSES.split(fields["url"]))
        for other in others:
            fields[unused_name("url", fields)] = other
    address = fields.get("howpublished", "")
    if re.fullmatch(r"https?://\S+", address) and fields.setdefault("url", address) == address:
        del fields["howpublished"]
    return fields


def _month(text: str) -> str:
    word = text.rstrip(".").lower()
    for number, name in enumerate(_MONTHS.split(), 1):
        if word.lstrip("0") == str(number) or (len(word) >= 3 and name.lower().startswith(word)):
            return name
    return text
