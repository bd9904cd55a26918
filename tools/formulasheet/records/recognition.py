"""What can be told of a file without loading it, even if its TOML is broken. Light to import."""

from __future__ import annotations

import re
from pathlib import Path

from formulasheet import limits
from formulasheet.errors import SheetError
from formulasheet.files import read_text


def claimed_id(path: Path) -> str | None:
    """The ID that a record gives itself."""
    found = re.search(r"""(?m)^[ \t]*["']?id["']?[ \t]*=[ \t]*["'“‘]*([\w.-]+)""", _text(path))
    return found[1] if found else None


def looks_like_record(path: Path) -> bool:
    """Whether it has two of the three things that every record has and other TOML files seldom do."""
    text = _text(path)
    signs = (r"^[ \t]*equations[ \t]*=", r"^[ \t]*(\[[ \t]*)?symbols[ \t]*[].=]", r"\bmeaning[ \t]*=")
    return sum(bool(re.search(sign, text, re.MULTILINE)) for sign in signs) >= 2


def _text(path: Path) -> str:
    try:
        return read_text(path, path.name, limits.RECORD_BYTES)
    except SheetError:
        return ""
