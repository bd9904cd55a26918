"""Telling apart things that would have one name: files, anchors, keys and identifiers."""

import itertools
from collections.abc import Container, Iterator


def numbered(stem: str, joiner: str = "-") -> Iterator[str]:
    """Names to try until one is free: 'a', 'a-2', 'a-3' and so on."""
    yield stem
    for number in itertools.count(2):
        yield f"{stem}{joiner}{number}"


def unused_name(stem: str, taken: Container[str], joiner: str = "-") -> str:
    return next(name for name in numbered(stem, joiner) if name not in taken)
