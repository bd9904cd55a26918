"""Unit names, kept between runs. A run that knows them all need not start Pint, which is slow."""

from __future__ import annotations

import json
from collections.abc import Iterator
from contextlib import contextmanager
from fractions import Fraction
from pathlib import Path

from formulasheet.quantities import dimension, vocabulary
from formulasheet.quantities.dimension import Dimension
from formulasheet.running.cache import load, store
from formulasheet.running.fingerprints import content_digest, digest, installed_versions

CACHE_FILE = "build/cache/units"


@contextmanager
def known_units(root: Path, read: bool = True) -> Iterator[None]:
    """Start from what is kept, and afterwards keep what was learnt."""
    kept = recall_units(root) if read else set()
    yield
    if vocabulary.KNOWN.keys() - kept:
        plain = {
            n: (u.base, str(u.scale), str(u.offset), u.dimension.steps, u.angle)
            for n, u in vocabulary.KNOWN.items()
        }
        store(root / CACHE_FILE, _key(), json.dumps(plain).encode())


def recall_units(root: Path) -> set[str]:
    """Learn the names that are kept, and return them."""
    kept = json.loads(load(root / CACHE_FILE, _key()) or b"{}")
    for written, (base, scale, offset, steps, angle) in kept.items():
        vocabulary.KNOWN[written] = vocabulary.NamedUnit(
            base, Fraction(scale), Fraction(offset), Dimension(tuple(steps)), angle
        )
    return set(kept)


def _key() -> str:
    return digest(
        installed_versions().get("pint"),
        *(content_digest(str(code.__file__)) for code in (vocabulary, dimension)),
    )
