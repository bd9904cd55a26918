"""Giving drafts their IDs and files, so that a later run finds them again and overwrites no author's work."""

import difflib
import itertools
import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, TypeAlias

from formulasheet.drafting.drafts import Draft
from formulasheet.drafting.stamps import (
    Digests,
    ExistingRecord,
    digests_of,
    essence,
    existing_record,
    stamped_text,
)
from formulasheet.files import write_atomically
from formulasheet.loading.layout import record_files
from formulasheet.naming import is_portable, numbered
from formulasheet.records.formula import id_order

Fate: TypeAlias = Literal["new", "renewed", "unchanged", "edited", "outdated", "taken"]
#: The fates of records that no author has edited, and that hold their source's math as it is now.
UP_TO_DATE: tuple[Fate, ...] = ("new", "renewed", "unchanged")

_ID_LENGTH = 60  # With room for a number that tells two apart.
_ALIKE = 0.7  # A display that shares so much of its text with an earlier one is that one, changed.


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
    is_draft: bool = True


def id_from(label: str) -> str:
    """The label with - for each character that an ID cannot hold; empty if nothing is left."""
    id_ = re.sub(r"[^A-Za-z0-9._-]", "-", unicodedata.normalize("NFC", label))
    return id_.lstrip("._-")[:_ID_LENGTH].rstrip("._-")


def shelve(root: Path, drafts: Sequence[Draft]) -> tuple[list[Shelved], list[str]]:
    """Write what is new, and renew what is unedited. Also gives the records from these files that match no draft."""
    existing = [existing_record(root, file) for file in record_files(root)]
    earlier = _matched(root, drafts, sorted(existing, key=lambda record: id_order(record.id)))
    ids, files = {each.id.lower() for each in existing}, {each.file.lower() for each in existing}
    shelved = []
    for place, draft in enumerate(drafts):
        record = earlier.get(place)
        if record and not _is_relabelled(draft, record):
            shelved.append(
                Shelved(draft, record.id, record.file, _renew(root, draft, record), record.is_draft)
            )
            continue
        id_ = next(each for each in _ids_for(draft) if each.lower() not in ids and is_portable(each))
        paths = (f"formulas/{draft.module}/{stem}.toml" for stem in numbered(id_))
        file = next(each for each in paths if each.lower() not in files and not (root / each).exists())
        ids.add(id_.lower())
        files.add(file.lower())
        write_atomically(root / file, stamped_text(draft, id_, is_draft=True))
        if record:
            (root / record.file).unlink()
        shelved.append(Shelved(draft, id_, file, "renewed" if record else "new"))
    sources, kept = {digests_of(draft).file for draft in drafts}, set(earlier.values())
    from_sources = (each for each in existing if each.digests and each.digests.file in sources)
    return shelved, [each.file for each in from_sources if each not in kept]


def accept(root: Path, shelved: Shelved) -> None:
    """Take the mark of a draft off an unedited record. It still counts as unedited."""
    write_atomically(root / shelved.file, stamped_text(shelved.draft, shelved.id, is_draft=False))


def _ids_for(draft: Draft) -> Iterable[str]:
    if draft.label:
        return numbered(draft.id)
    stem, _, number = draft.id.rpartition("-")
    return (f"{stem}-{each}" for each in itertools.count(int(number)))


def _is_relabelled(draft: Draft, record: ExistingRecord) -> bool:
    """Whether an unedited draft is to move to the ID of its new label."""
    has_new_label = draft.label and record.digests and record.digests.label != digests_of(draft).label
    return (
        bool(has_new_label)
        and record.is_draft
        and not record.is_edited
        and record.id.lower() != draft.id.lower()
    )


def _matched(
    root: Path, drafts: Sequence[Draft], existing: Sequence[ExistingRecord]
) -> dict[int, ExistingRecord]:
    """Each draft's record from an earlier run, by the draft's place. The surest ways to tell go first."""
    matched: dict[int, ExistingRecord] = {}
    digests, texts = list(map(digests_of, drafts)), [essence(" ".join(draft.source)) for draft in drafts]

    def pair(key: Callable[[Digests], object], fits: Callable[[int, ExistingRecord], object]) -> None:
        """Among the drafts and the stamped records that share a key."""
        by_key: dict[object, list[ExistingRecord]] = {}
        taken = set(matched.values())
        for record in existing:
            if record.digests and record not in taken:
                by_key.setdefault(key(record.digests), []).append(record)
        for place in (place for place in range(len(drafts)) if place not in matched):
            candidates = by_key.get(key(digests[place]), [])
            if found := next((record for record in candidates if fits(place, record)), None):
                matched[place] = found
                candidates.remove(found)

    def is_alike(place: int, record: ExistingRecord) -> bool:
        return difflib.SequenceMatcher(None, texts[place], record.latex, autojunk=False).ratio() >= _ALIKE

    def has_its_place(place: int, record: ExistingRecord) -> bool:
        return record.id == drafts[place].id and not record.is_edited

    def has_moved(place: int, record: ExistingRecord) -> bool:
        return (
            not drafts[place].is_function
            and bool(record.source_file)
            and not (root / record.source_file).exists()
        )

    pair(lambda own: own, lambda *_: True)
    pair(lambda own: (own.file, own.label), lambda place, _: drafts[place].label)
    pair(lambda own: (own.file, own.latex), lambda place, _: not drafts[place].is_function)
    pair(lambda own: (own.label, own.latex), has_moved)
    pair(lambda own: (own.file, own.label), is_alike)
    pair(lambda own: (own.file, own.label), has_its_place)
    unstamped = {record.id.lower(): record for record in existing if not record.digests}
    for place, draft in enumerate(drafts):
        if place not in matched and draft.id.lower() in unstamped:
            matched[place] = unstamped.pop(draft.id.lower())
    return matched


def _renew(root: Path, draft: Draft, record: ExistingRecord) -> Fate:
    """Write a record anew if that is due, and give its fate.

    An accepted record is renewed only for new math. Otherwise its check would be fitted to whatever the code does.
    """
    if not record.digests:
        return "taken"
    has_same_math = record.digests.latex == digests_of(draft).latex
    if record.is_edited:
        return "edited" if has_same_math else "outdated"
    if not record.is_draft and (has_same_math or not draft.checks):
        return "unchanged" if has_same_math else "outdated"
    text = stamped_text(draft, record.id, record.is_draft)
    if text == record.text:
        return "unchanged"
    write_atomically(root / record.file, text)
    return "renewed"
