"""The cache on disk. A missing, cut or altered entry is a miss, and an entry that cannot be written is none."""

from __future__ import annotations

import contextlib
import hashlib
import json
import math
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from formulasheet.equations import tree
from formulasheet.files import write_atomically
from formulasheet.points import Point

_KEEP_UNUSED_SECONDS = 24 * 3600
_NODES = (tree.Number, tree.Pi, tree.Name, tree.Negative, tree.Binary, tree.Call, tree.Array)


class Cache:
    """Bytes by key. With `read` off, every entry is a miss, and is written anew."""

    def __init__(self, folder: Path, read: bool = True) -> None:
        self._folder = folder
        self._read = read
        self._used: set[str] = set()

    def get(self, key: str) -> bytes | None:
        self._used.add(key)
        return load(self._folder / key, key) if self._read else None

    def put(self, key: str, content: bytes) -> None:
        self._used.add(key)
        store(self._folder / key, key, content)

    def drop_old(self) -> None:
        """Delete the entries that this run did not use, once they are a day old."""
        with contextlib.suppress(OSError):
            for entry in self._folder.iterdir():
                if (
                    entry.name not in self._used
                    and entry.stat().st_mtime < time.time() - _KEEP_UNUSED_SECONDS
                ):
                    entry.unlink()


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


def pack(points: Sequence[Point]) -> bytes:
    """A line of JSON, then the numbers of all the arrays. Unlike a pickle, reading it can run no code."""
    numbers: list[bytes] = []

    def shape_of(array: Any) -> Any:
        numbers.append(np.asarray(array, dtype="<f8").tobytes())
        return array.shape

    outline = [
        {
            "label": point.label,
            "arrays": [
                {n: shape_of(a) for n, a in part.items()} for part in (point.passed, point.returned, point.u)
            ],
            "holds": None if point.holds is None else shape_of(point.holds),
            "expressions": {name: _flatten(node) for name, node in point.expressions.items()},
        }
        for point in points
    ]
    return b"".join([json.dumps(outline).encode(), b"\n", *numbers])


def unpack(content: bytes) -> tuple[Point, ...]:
    outline, _, rest = content.partition(b"\n")
    numbers = np.frombuffer(rest, dtype="<f8")

    def take(shape: list[int]) -> Any:
        nonlocal numbers
        array, numbers = numbers[: math.prod(shape)], numbers[math.prod(shape) :]
        return array.reshape(shape)

    points = []
    for entry in json.loads(outline):
        passed, returned, u = (
            {name: take(shape) for name, shape in part.items()} for part in entry["arrays"]
        )
        holds = None if entry["holds"] is None else take(entry["holds"])
        expressions = {name: _rebuild(flat) for name, flat in entry["expressions"].items()}
        points.append(Point(entry["label"], passed, returned, u, expressions, holds))
    return tuple(points)


def _flatten(part: Any) -> Any:
    if isinstance(part, _NODES):
        return {type(part).__name__: [_flatten(getattr(part, name)) for name in part.__match_args__]}
    return [_flatten(item) for item in part] if isinstance(part, tuple) else part


def _rebuild(flat: Any) -> Any:
    if isinstance(flat, dict):
        ((kind, fields),) = flat.items()
        node: Any = next(node for node in _NODES if node.__name__ == kind)
        return node(*map(_rebuild, fields))
    return tuple(map(_rebuild, flat)) if isinstance(flat, list) else flat
