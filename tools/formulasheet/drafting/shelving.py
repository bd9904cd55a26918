"""Giving drafts their IDs and files, so that a later run finds them again and overwrites no author's work.

The first line of an imported record is a stamp with three digests: of where it came from, of its source's LaTeX,
and of the rest of the file as it was written. A file that no longer has the last has been edited.
"""

import hashlib
import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, TypeAlias

from formulasheet import limits
from formulasheet.drafting.drafts import Draft, record_text
from formulasheet.errors import SheetError
from formulasheet.files import read_text, write_atomically
from formulasheet.loading.sheet import record_files
from formulasheet.naming import is_portable, numbered
from formulasheet.records.formula import id_order
from formulasheet.records.toml import claimed_id, claims_to_be_draft

Fate: TypeAlias = Literal["new", "renewed", "unchanged", "edited", "outdated", "taken"]
#: The fates of records that are as the import would write them.
UP_TO_DATE: tuple[Fate, ...] = ("new", "renewed", "unchanged")

_STAMP = "# Imported ({}). Importing again renews this file, until you edit it.\n"
_STAMPED = re.compile(r"^# Imported \((\w+)-(\w+)-(\w+)\).*\n", re.MULTILINE)
_ID_LENGTH = 60  # With room for a number that tells two apart.


@dataclass(frozen=True)
class Shelved:
    """What became of a draft.

    A record that its author has `edited` stays as it is, and is `outdated` if its source has changed too. Where
    the ID is `taken` by a record with no stamp, that may be this draft, and so it stays too.
    """

    draft: Draft
    id: str
    file: str
    fate: Fate


@dataclass(frozen=True)
class _Existing:
    id: str
    file: str
    text: str = ""
    origin: str = ""
    source: str = ""
    is_edited: bool = True
    is_draft: bool = True


def id_from(label: str) -> str:
    """The label with - for each character that an ID cannot hold; empty if nothing is left."""
    id_ = re.sub(r"[^A-Za-z0-9._-]", "-", unicodedata.normalize("NFC", label))
    return id_.lstrip("._-")[:_ID_LENGTH].rstrip("._-")


def shelve(root: Path, drafts: Sequence[Draft]) -> tuple[list[Shelved], list[str]]:
    """Write what is new, and renew what is unedited. Also gives the files from these origins that match no draft."""
    existing = [_existing(root, file) for file in record_files(root)]
    earlier = _matched(drafts, existing)
    ids = {each.id.lower() for each in existing}
    files = {each.file.lower() for each in existing}
    shelved = []
    for place, draft in enumerate(drafts):
        if record := earlier.get(place):
            shelved.append(Shelved(draft, record.id, record.file, _renew(root, draft, record)))
            continue
        id_ = next(each for each in _ids_for(draft) if each.lower() not in ids and is_portable(each))
        paths = (f"formulas/{draft.module}/{stem}.toml" for stem in numbered(id_))
        file = next(each for each in paths if each.lower() not in files and not (root / each).exists())
        ids.add(id_.lower())
        files.add(file.lower())
        write_atomically(root / file, _stamped(draft, id_, is_draft=True))
        shelved.append(Shelved(draft, id_, file, "new"))
    origins = {_digest(draft.origin) for draft in drafts}
    left = (each for each in existing if each.origin in origins and each not in earlier.values())
    return shelved, [each.file for each in left]


def accept(root: Path, shelved: Shelved) -> None:
    """Take the mark of a draft off an unedited record. It still counts as unedited."""
    write_atomically(root / shelved.file, _stamped(shelved.draft, shelved.id, is_draft=False))


def _ids_for(draft: Draft) -> Iterable[str]:
    if not draft.is_unlabelled:
        return numbered(draft.id)
    stem, _, number = draft.id.rpartition("-")
    return (f"{stem}-{each}" for each in range(int(number), limits.ROWS))


def _matched(drafts: Sequence[Draft], existing: Sequence[_Existing]) -> dict[int, _Existing]:
    """Each draft's record from an earlier run, by the draft's place. The surest ways to tell go first."""
    matched: dict[int, _Existing] = {}
    free = dict.fromkeys(existing)

    def pair(keys_of_drafts: Sequence[object], key_of_record: Callable[[_Existing], object]) -> None:
        by_key: dict[object, list[_Existing]] = {}
        for record in sorted(free, key=lambda record: id_order(record.id)):
            by_key.setdefault(key_of_record(record), []).append(record)
        for place, key in enumerate(keys_of_drafts):
            if place not in matched and by_key.get(key):
                matched[place] = by_key[key].pop(0)
                del free[matched[place]]

    origins, sources = [_digest(each.origin) for each in drafts], [_source_digest(each) for each in drafts]
    pair(list(zip(origins, sources, strict=True)), lambda record: (record.origin, record.source))
    pair(
        [None if each.is_unlabelled else _digest(each.origin) for each in drafts],
        lambda record: record.origin,
    )
    pair(
        [(each.id.lower(), _source_digest(each)) for each in drafts],
        lambda each: (each.id.lower(), each.source),
    )
    pair(
        [(each.id.lower(), _digest(each.origin)) for each in drafts],
        lambda each: (each.id.lower(), each.origin),
    )
    pair([(each.id.lower(), "") for each in drafts], lambda record: (record.id.lower(), record.origin))
    return matched


def _renew(root: Path, draft: Draft, record: _Existing) -> Fate:
    if not record.origin:
        return "taken"
    if record.is_edited:
        return "edited" if record.source == _source_digest(draft) else "outdated"
    text = _stamped(draft, record.id, record.is_draft)
    if text == record.text:
        return "unchanged"
    write_atomically(root / record.file, text)
    return "renewed"


def _existing(root: Path, file: str) -> _Existing:
    id_ = claimed_id(root / file) or Path(file).stem
    try:
        text = read_text(root / file, file, limits.RECORD_BYTES)
    except SheetError:  # It is none of ours, and `verify` reports it.
        return _Existing(id_, file)
    stamp = _STAMPED.search(text)
    if not stamp:
        return _Existing(id_, file)
    is_edited = text != _STAMP.format("-".join(stamp.groups())) + text[stamp.end() :]
    is_edited |= _digest(text[stamp.end() :]) != stamp[3]
    return _Existing(id_, file, text, stamp[1], stamp[2], is_edited, claims_to_be_draft(root / file))


def _stamped(draft: Draft, id_: str, is_draft: bool) -> str:
    text = record_text(draft, id_, is_draft)
    return _STAMP.format(f"{_digest(draft.origin)}-{_source_digest(draft)}-{_digest(text)}") + text


def _source_digest(draft: Draft) -> str:
    return _digest(" ".join(" ".join(draft.source).split()))


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="backslashreplace")).hexdigest()[:10]
