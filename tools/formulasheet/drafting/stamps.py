"""The first line of an imported record, by which a later run knows where it is from and whether it was edited.

The stamp has four digests: of the source's file, of its label, of its LaTeX, and of the rest of the record as it
was written.
"""

import hashlib
import re
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from formulasheet import limits
from formulasheet.drafting.drafts import Draft, record_text
from formulasheet.errors import SheetError
from formulasheet.files import read_text
from formulasheet.records.toml import claimed_id, claims_to_be_draft

_STAMP = "# Imported ({}). Importing again renews this file, until you edit it.\n"
_STAMPED = re.compile(r"^# Imported \((\w+)-(\w+)-(\w+)-(\w+)\).*\n", re.MULTILINE)
_SOURCE = re.compile(r"^# From (.*?)(?:, cell \d+)?:\d+:\n((?:#     .*\n|#\n)*)", re.MULTILINE)


class Digests(NamedTuple):
    """The three digests of a stamp that tell where a record's math is from."""

    file: str
    label: str
    latex: str


@dataclass(frozen=True)
class ExistingRecord:
    """A record that is in the sheet already.

    One that has no stamp has no `digests`. `source_file` and `latex` are what its comment still says.
    """

    id: str
    file: str
    digests: Digests | None = None
    text: str = ""
    is_edited: bool = True
    is_draft: bool = True
    source_file: str = ""
    latex: str = ""


def digests_of(draft: Draft) -> Digests:
    return Digests(_digest(draft.file), _digest(draft.label), _digest(essence(" ".join(draft.source))))


def essence(latex: str) -> str:
    """The LaTeX without its spaces and labels."""
    return re.sub(r"\s|\\label\{[^{}]*\}", "", latex)


def stamped_text(draft: Draft, id_: str, is_draft: bool) -> str:
    text = record_text(draft, id_, is_draft)
    return _STAMP.format("-".join((*digests_of(draft), _digest(text)))) + text


def existing_record(root: Path, file: str) -> ExistingRecord:
    id_ = claimed_id(root / file) or Path(file).stem
    try:
        text = read_text(root / file, file, limits.RECORD_BYTES)
    except SheetError:  # It is none of ours, and `verify` reports it.
        return ExistingRecord(id_, file)
    if not (stamp := _STAMPED.search(text)):
        return ExistingRecord(id_, file)
    rest, source = text[stamp.end() :], _SOURCE.search(text)
    is_edited = text != _STAMP.format("-".join(stamp.groups())) + rest or _digest(rest) != stamp[4]
    source_file, latex = (source[1], essence(re.sub("(?m)^#", "", source[2]))) if source else ("", "")
    digests, is_draft = Digests(*stamp.groups()[:3]), claims_to_be_draft(root / file)
    return ExistingRecord(id_, file, digests, text, is_edited, is_draft, source_file, latex)


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="backslashreplace")).hexdigest()[:8]
