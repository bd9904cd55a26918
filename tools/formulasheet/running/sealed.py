"""Cached files. One that is missing, cut or altered is a miss, and a failure to write one is ignored."""

import contextlib
import hashlib
from collections.abc import Callable
from pathlib import Path

from formulasheet.files import write_atomically


def remembered(file: Path, key: str, make: Callable[[], bytes]) -> bytes:
    """What `make` gives, kept in one file for as long as the key stays the same."""
    content = load(file, key)
    if content is None:
        content = make()
        store(file, key, content)
    return content


def load(file: Path, key: str) -> bytes | None:
    try:
        stored = file.read_bytes()
    except OSError:
        return None
    return stored[32:] if stored[:32] == _seal(key, stored[32:]) else None


def store(file: Path, key: str, content: bytes) -> None:
    with contextlib.suppress(OSError):
        write_atomically(file, _seal(key, content) + content)


def _seal(key: str, content: bytes) -> bytes:
    return hashlib.sha256(key.encode() + content).digest()
