"""The shapes that new symbols could have, with the likeliest first."""

import itertools
import re
from collections.abc import Iterator, Sequence

from formulasheet.drafting.reader.atoms import Atoms, all_atoms, split_at
from formulasheet.drafting.reader.clauses import RELATIONS
from formulasheet.drafting.reader.scope import Scope
from formulasheet.drafting.reader.spelling import is_capital, key_of
from formulasheet.equations.shapes import Shape

_MOST_MATRICES = 6  # Beyond so many capitals, not every way of taking them for vectors and matrices is tried.
_MOST_SIZES = 3


def ways_to_shape(scope: Scope, row: Atoms) -> Iterator[dict[str, Shape]]:
    """Each way to give shapes to the new symbols, by their keys, from what a pass has seen of them."""
    keys = list(scope.arrays)
    if not keys:
        yield {}
        return
    if scope.has_plain_matrix:
        # The other capitals are matrices too. A side by itself takes the shape of the rest.
        lone = set(map(key_of, split_at(row, *RELATIONS)))
        keys += [key for key in scope.names if is_capital(key) and key not in (*keys, *lone, "I")]
    hatted = [key for key in scope.names if key.startswith("ˆ") and key not in keys]
    for arrays in (keys, keys + hatted) if hatted else (keys,):
        for matrices in _choices_of_matrices(arrays, row):
            for size in _sizes(row):
                yield {key: (size, size) if key in matrices else (size,) for key in arrays}


def _choices_of_matrices(keys: Sequence[str], row: Atoms) -> Iterator[Sequence[str]]:
    """Capitals are vectors where they can be, as F and B are; but matrices beside an inverse or a transpose."""
    capitals = list(filter(is_capital, keys))
    is_algebra = any(
        atom.text == "det"
        or (re.fullmatch("T|⊤|-1", key_of(atom.above)) and (is_capital(key_of((atom,))) or atom.parts))
        for atom in all_atoms(row)
    )
    counts = range(len(capitals) + 1)
    choices = (
        each
        for count in (reversed(counts) if is_algebra else counts)
        for each in itertools.combinations(capitals, count)
    )
    return itertools.islice(choices, 2**_MOST_MATRICES)


def _sizes(row: Atoms) -> list[int | str]:
    """Those of any matrix that is written out, 3 in space, and otherwise a length that is left open."""
    atoms = list(all_atoms(row))
    tables = [each.parts for each in atoms if each.kind == "table"]
    sizes: list[int | str] = [size for rows in tables for size in (len(rows), len(rows[0])) if size > 1]
    is_spatial = any(each.is_sign("×") or each.text == "→" for each in atoms)
    return list(dict.fromkeys([*sizes, *((3, "length") if is_spatial else ("length", 3))]))[:_MOST_SIZES]
