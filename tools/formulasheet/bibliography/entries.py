"""A BibTeX file to its entries, with @string, # and crossref resolved. Values are still LaTeX."""

from __future__ import annotations

import codecs
import logging
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from bibtexparser import model
from bibtexparser.entrypoint import parse_string

from formulasheet import limits
from formulasheet.errors import Problem, SheetError
from formulasheet.files import decode, read_bytes
from formulasheet.naming import numbered

_BROKEN = "Check its braces, its quotes and the comma after each field"
#: What a part of a book or of proceedings does not take over from the whole.
_NOT_INHERITED = {"abstract", "crossref", "doi", "pages", "subtitle", "title", "url"}

# The library logs each block that it cannot read; here those become problems with their lines.
logging.getLogger("bibtexparser").addHandler(logging.NullHandler())


@dataclass(frozen=True)
class BibtexEntry:
    """One entry. `kind` and the names of `fields` are in lower case, and a repeated field's ends in "-2"."""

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
    for block in parse_string(_read(path), parse_stack=[]).blocks:
        line = (block.start_line or 0) + 1
        # Blocks with a repeated key or field count as failed, but were read.
        read = block.ignore_error_block if isinstance(block, model.ParsingFailedBlock) else block
        try:
            if read is None:
                opening = (block.raw or "").strip().split("\n")[0][:60].rstrip(", ")
                raise SheetError(f"cannot read the entry that starts with '{opening}'", _BROKEN)
            if isinstance(read, model.String):
                strings[read.key.lower()] = _expand(read.key, read.value, line, strings, undefined)
            elif isinstance(read, model.Entry):
                fields = _fields(read, strings, undefined)
                entries.append(BibtexEntry(read.key.strip(), read.entry_type.lower(), fields, line))
        except SheetError as error:
            problems += error.at(file, line).problems
    if problems:
        raise SheetError.of(problems)
    if not entries:
        raise SheetError("the file holds no BibTeX entry", "Export it as BibTeX or BibLaTeX", file, 1)
    notes = [
        Problem(f"'{name}' is no @string, so it stands for itself", "", file, line)
        for name, line in undefined.items()
    ]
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


def _fields(entry: model.Entry, strings: Mapping[str, str], undefined: dict[str, int]) -> dict[str, str]:
    fields: dict[str, str] = {}
    for field in entry.fields:
        name = re.sub(r"%.*", "", field.key).strip().lower()
        if not name:  # The whole field is a comment.
            continue
        line = field.start_line + 1
        value = _expand(name, field.value, line, strings, {} if name == "month" else undefined).strip()
        if value:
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
            if word[0].isalpha() and word.lower() not in strings:
                undefined.setdefault(word, line)
        rest = re.sub(r"\A(?:\s*%.*)*\s*", "", rest[length:])
        if not length or rest[:1] not in ("", "#"):
            raise SheetError(f"cannot read the value of '{name}'", _BROKEN, line=line)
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
