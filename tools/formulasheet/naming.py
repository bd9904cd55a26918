"""Telling apart things that would have one name: files, anchors, keys and identifiers."""

import itertools
import re
from collections.abc import Container, Iterator


def numbered(stem: str, joiner: str = "-") -> Iterator[str]:
    """Names to try until one is free: 'a', 'a-2', 'a-3' and so on."""
    yield stem
    for number in itertools.count(2):
        yield f"{stem}{joiner}{number}"


def is_portable(name: str) -> bool:
    """Whether Windows too can have a file of this name. It keeps some for devices, with any ending: aux.html."""
    device = r"(con|prn|aux|nul|com[1-9¹²³]|lpt[1-9¹²³]) *(\..*)?"
    return not re.fullmatch(rf'{device}|.*[<>:"|?*\x00-\x1f].*|.*[. ]', name, re.IGNORECASE | re.DOTALL)


def unused_name(stem: str, taken: Container[str], joiner: str = "-") -> str:
    return next(name for name in numbered(stem, joiner) if name not in taken)
