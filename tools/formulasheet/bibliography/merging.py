"""Adding BibTeX entries to sources.toml. The file only ever gains lines, so comments and order stay.

A TOML-editing library would not do: tomlkit adds a key below the comment that leads into the next table.
"""

import re
from bisect import bisect
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path
from typing import Any

from filelock import FileLock

from formulasheet import limits
from formulasheet.bibliography.entries import (
    BibtexEntry,
    doubts_about,
    has_private_paths,
    made_up_key,
    read_entries,
    source_of,
)
from formulasheet.errors import Problem, SheetError
from formulasheet.files import read_text, write_atomically
from formulasheet.loading.layout import SOURCES_FILE
from formulasheet.quantities.formatting import counted
from formulasheet.records.document import Document
from formulasheet.records.models import Source
from formulasheet.records.toml import key_lines, parse_toml, toml_key, toml_pairs

#: A source's keys, and its extra fields as ("extra", name), with their values.
Fields = dict[tuple[str, ...], Any]


@dataclass
class Outcome:
    """The keys of an import, by what became of them. A conflicting source is left exactly as it was."""

    added: list[str] = field(default_factory=list)
    completed: list[str] = field(default_factory=list)
    unchanged: list[str] = field(default_factory=list)
    conflicting: list[str] = field(default_factory=list)
    notes: list[Problem] = field(default_factory=list)


def import_sources(root: Path, files: Sequence[Path]) -> Outcome:
    """Add new sources, and give those already there the fields they lack. On an error nothing changes."""
    outcome = Outcome()
    entries: list[tuple[Path, BibtexEntry]] = []
    for file in files:
        read, notes = read_entries(file)
        entries += [(file, entry) for entry in read]
        outcome.notes += notes
    path = (root / SOURCES_FILE).resolve()
    (root / "build").mkdir(exist_ok=True)
    with FileLock(root / "build" / "sources.lock"):
        present = _present(path)
        merged = dict(present)
        by_doi = {fields.get(("doi",), "").lower(): key for key, fields in present.items()}
        for file, entry in entries:
            notes = _merge(entry, merged, by_doi, outcome)
            outcome.notes += [note.at(file, entry.line) for note in notes]
        added = set(outcome.added)
        if private := [
            (file, each) for file, each in entries if each.key in added and has_private_paths(each)
        ]:
            cause = f"the paths of attached files are left out of {counted(len(private), 'source')}"
            (file, first), *_ = private
            outcome.notes.append(
                Problem(f"{cause}, as they would show your folders", "", str(file), first.line)
            )
        _write(path, present, merged, outcome)
    return outcome


def _present(path: Path) -> dict[str, Fields]:
    if not path.exists():
        return {}
    document = Document(path, SOURCES_FILE, limits.SOURCES_BYTES)
    sources = {key: document.salvage(Source, table, key) for key, table in document.data.items()}
    document.raise_problems()
    return {key: _flat(source.model_dump(exclude_unset=True)) for key, source in sources.items() if source}


def _flat(table: Mapping[str, Any]) -> Fields:
    own: Fields = {(name,): value for name, value in table.items() if name != "extra"}
    return own | {("extra", name): value for name, value in table.get("extra", {}).items()}


def _merge(
    entry: BibtexEntry, merged: dict[str, Fields], by_doi: dict[str, str], outcome: Outcome
) -> list[Problem]:
    source = source_of(entry)
    key = entry.key or made_up_key(source)
    new = _flat(source.model_dump(exclude_defaults=True))
    if key not in merged:
        notes = _doubts(entry, key, source, by_doi.setdefault(source.doi.lower(), key))
        merged[key] = new
        outcome.added.append(key)
        return notes
    old = merged[key]
    if "title" not in entry.fields:
        del new[("title",)]  # It is only a stand-in, which must not conflict with the real one.
    # A field that the author has emptied is neither a conflict nor filled again.
    if differing := [name for name in new if old.get(name) and not _same(old[name], new[name])]:
        outcome.conflicting.append(key)
        details = "; ".join(f"{n[-1]} is {_short(new[n])}, not {_short(old[n])}" for n in differing)
        remedy = "To take this entry, delete that table or give the entry another key"
        remedy = f"[{key}] was kept as it is. {remedy}"
        return [Problem(f"'{key}' conflicts with the source of that key: {details}", remedy)]
    merged[key] = new | old
    by_doi.setdefault(source.doi.lower(), key)
    (outcome.completed if merged[key] != old else outcome.unchanged).append(key)
    return []


def _doubts(entry: BibtexEntry, key: str, source: Source, first_with_doi: str) -> list[Problem]:
    notes = doubts_about(entry)
    if not entry.key:
        notes.append(Problem(f"the entry has no key, so it became '{key}'"))
    if "title" not in entry.fields:
        notes.append(Problem(f"'{key}' has no title, so '{source.title}' stands in", "Give it one"))
    if source.doi and first_with_doi != key:
        notes.append(Problem(f"'{key}' has the same DOI as '{first_with_doi}'", "Both are kept"))
    return notes


def _same(old: Any, new: Any) -> bool:
    """Whether two values are the same but for case, spacing and the kind of dash or quote."""
    first, second = (re.sub(r"[-–—\s'\"‘’“”]+", " ", str(value)).casefold() for value in (old, new))
    return first == second


def _short(value: str | list[str]) -> str:
    text = " and ".join(value) if isinstance(value, list) else value
    return f"'{text}'" if len(text) <= 80 else f"'{text[:77]}...'"


def _write(path: Path, present: Mapping[str, Fields], merged: Mapping[str, Fields], outcome: Outcome) -> None:
    before = text = read_text(path, SOURCES_FILE, limits.SOURCES_BYTES) if path.exists() else ""
    gained = {
        key: {name: value for name, value in merged[key].items() if name not in old}
        for key, old in present.items()
        if merged[key] != old
    }
    if gained:
        text, closed = _completed(text, gained)
        for key in closed:
            cause = f"cannot add {', '.join(name[-1] for name in gained[key])} to '{key}' as it is written"
            remedy = f"Write it as a table [{key}] with a key on each line, and import again"
            outcome.notes.append(Problem(cause, remedy, SOURCES_FILE, closed[key]))
            outcome.completed = [other for other in outcome.completed if other != key]
            outcome.unchanged.append(key)
    tables = [_table(key, fields) for key, fields in merged.items() if key not in present]
    if tables and text:
        text = text.removesuffix("\n") + "\n\n"
    text += "\n".join(tables)
    if len(text.encode()) > limits.SOURCES_BYTES:
        cause = f"the sources would pass the limit of {limits.SOURCES_BYTES:,} bytes"
        raise SheetError(cause, "Import fewer entries", SOURCES_FILE, 1)
    if text != before:
        windows = path.exists() and b"\r\n" in path.read_bytes()
        write_atomically(path, text.replace("\n", "\r\n") if windows else text)


def _table(key: str, fields: Fields) -> str:
    return "".join(f"{line}\n" for line in (f"[{toml_key(key)}]", *toml_pairs(fields)))


def _completed(text: str, gained: Mapping[str, Fields]) -> tuple[str, dict[str, int]]:
    """Put each new field at the end of its table, before the comments that lead into the next.

    Returns the new text, and the line of each source that cannot be extended, such as an inline table.
    """
    lines = text.split("\n")
    places = key_lines(parse_toml(text, SOURCES_FILE)[1])
    starts = sorted({n for path, n in places.items() if len(path) <= 2 and lines[n - 1].lstrip()[0] == "["})
    sections = [lines[start - 1 : end - 1] for start, end in pairwise([1, *starts, len(lines) + 1])]
    closed = {}
    for key, fields in gained.items():
        grown: dict[int, list[str]] = {}
        for name, value in fields.items():
            table = (key, "extra") if name[0] == "extra" and places.get((key, "extra")) in starts else (key,)
            index = bisect(starts, places[table])
            section = grown.setdefault(index, list(sections[index]))
            end = max(n for n, line in enumerate(section, 1) if line.strip()[:1] not in ("", "#"))
            section[end:end] = toml_pairs({name[len(table) - 1 :]: value})
        if fields.keys() <= _fields_in([line for section in grown.values() for line in section], key):
            for index, section in grown.items():
                sections[index] = section
        else:
            closed[key] = places[(key,)]
    return "\n".join(line for section in sections for line in section), closed


def _fields_in(lines: list[str], key: str) -> set[tuple[str, ...]]:
    try:
        return set(_flat(parse_toml("\n".join(lines), SOURCES_FILE)[0].get(key, {})))
    except SheetError:
        return set()
