"""The units and constants that a sheet has used, kept between runs."""

import contextlib
import json
from collections.abc import Iterator
from fractions import Fraction
from pathlib import Path

from formulasheet.quantities import constants, dimension, spellings, vocabulary
from formulasheet.quantities.dimension import Dimension
from formulasheet.running.fingerprints import content_digest, digest, installed_versions
from formulasheet.running.sealed import load, store

UNITS_FILE = "build/cache/units"


@contextlib.contextmanager
def known_units(root: Path, read: bool = True) -> Iterator[None]:
    """Load the cached units and constants, which spares importing Pint and SciPy; afterwards, cache any new ones."""
    kept = recall_units(root) if read else set()
    yield
    known = {*vocabulary.KNOWN, *(constants.PREFIX + name for name in constants.KNOWN)}
    if known - kept and (root / "build").is_dir():  # `eval` alone leaves a sheet as it is.
        units = vocabulary.KNOWN.items()
        plain = {
            n: (u.base, str(u.scale), str(u.offset), u.dimension.steps, u.angle, u.prefix, u.is_doubtful)
            for n, u in units
        }
        store(root / UNITS_FILE, _units_key(), json.dumps([plain, constants.KNOWN]).encode())


def recall_units(root: Path) -> set[str]:
    """Put the cached units and constants into the `KNOWN` of their modules, and return them as they are typed."""
    units, published = json.loads(load(root / UNITS_FILE, _units_key()) or b"[{}, {}]")
    for written, (base, scale, offset, steps, *rest) in units.items():
        unit = vocabulary.NamedUnit(base, Fraction(scale), Fraction(offset), Dimension(tuple(steps)), *rest)
        vocabulary.KNOWN[written] = unit
    constants.KNOWN.update({name: tuple(entry) for name, entry in published.items()})
    return {*units, *(constants.PREFIX + name for name in published)}


def _units_key() -> str:
    code = [content_digest(str(module.__file__)) for module in (vocabulary, spellings, dimension, constants)]
    versions = installed_versions(only=("pint", "scipy"))
    return digest(versions.get("pint"), versions.get("scipy"), code)
