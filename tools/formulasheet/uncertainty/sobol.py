"""Scrambled Sobol sequences, point for point those of `scipy.stats.qmc.Sobol`.

Importing that takes a second, which is most of a calculation's time. So it is used only for many dimensions.
"""

from collections.abc import Callable
from functools import cache

import numpy as np
from numpy.typing import NDArray

from formulasheet.quantities.arrays import Floats

BITS = 30

#: For each dimension after the first: a primitive polynomial as bits, and its first direction numbers.
#: They are those of Joe and Kuo (2008), SIAM Journal on Scientific Computing 30, 2635.
_STARTS = (
    (3, (1,)),
    (7, (1, 3)),
    (11, (1, 3, 1)),
    (13, (1, 1, 1)),
    (19, (1, 1, 3, 3)),
    (25, (1, 3, 5, 13)),
    (37, (1, 1, 5, 5, 17)),
    (41, (1, 1, 5, 5, 5)),
    (47, (1, 1, 7, 11, 19)),
    (55, (1, 1, 5, 1, 1)),
    (59, (1, 1, 1, 3, 11)),
    (61, (1, 3, 5, 5, 31)),
    (67, (1, 3, 3, 9, 7, 49)),
    (91, (1, 1, 1, 15, 21, 21)),
    (97, (1, 3, 1, 13, 27, 49)),
    (103, (1, 1, 1, 15, 7, 5)),
    (109, (1, 3, 1, 15, 13, 25)),
    (115, (1, 1, 5, 5, 19, 61)),
)
MOST_OWN_DIMENSIONS = len(_STARTS) + 1
_PLACES = np.arange(BITS, dtype=np.uint32)  # The lowest bit first.


def sobol_sequence(dimensions: int, rng: np.random.Generator) -> Callable[[int], Floats]:
    """A function that gives the next n points, with a row for each coordinate.

    n is a power of two, and divides the number of points that have been drawn before.
    """
    if dimensions <= MOST_OWN_DIMENSIONS:
        return _Sequence(dimensions, rng).next_points
    from scipy.stats import qmc

    engine = qmc.Sobol(dimensions, bits=BITS, rng=rng)
    return lambda count: np.ascontiguousarray(engine.random(count).T)


class _Sequence:
    """One sequence, scrambled by a random triangular matrix of bits and a random shift."""

    def __init__(self, dimensions: int, rng: np.random.Generator) -> None:
        (own,) = rng.spawn(1)
        self._shift = own.integers(2, size=(dimensions, BITS), dtype=np.uint32) @ (1 << _PLACES)
        matrices = np.tril(own.integers(2, size=(dimensions, BITS, BITS), dtype=np.uint32))
        matrices[:, _PLACES, _PLACES] = 1
        bits = _direction_numbers()[:dimensions, np.newaxis, :] >> _PLACES[::-1, np.newaxis] & 1
        self._directions = (1 << _PLACES[::-1]) @ (matrices @ bits & 1)
        self._drawn = 0

    def next_points(self, count: int) -> Floats:
        """Point i is the shift, XOR the direction number of each bit that is set in the Gray code of i."""
        assert count.bit_count() == 1 and self._drawn % count == 0
        is_set = (self._drawn ^ self._drawn >> 1) >> _PLACES & 1 == 1
        points = np.empty((len(self._shift), count), dtype=np.uint32)
        points[:, 0] = self._shift ^ np.bitwise_xor.reduce(self._directions[:, is_set], axis=1)
        for place in range(count.bit_length() - 1):
            # For j < half, the Gray codes of half + j and of j differ in this bit and the one below it.
            half, pair = 1 << place, self._directions[:, max(place - 1, 0) : place + 1]
            step = np.bitwise_xor.reduce(pair, axis=1, keepdims=True)
            np.bitwise_xor(points[:, :half], step, out=points[:, half : 2 * half])
        self._drawn += count
        return np.asarray(points.view(np.int32) * 2.0**-BITS)  # A signed integer is quicker to convert.


@cache
def _direction_numbers() -> NDArray[np.uint32]:
    """A row for each dimension, by Sobol's recurrence."""
    rows = [[1] * BITS]
    for polynomial, start in _STARTS:
        row, degree = list(start), len(start)
        while len(row) < BITS:
            number = row[-degree]
            for back in range(1, degree + 1):
                if polynomial >> (degree - back) & 1:
                    number ^= row[-back] << back
            row.append(number)
        rows.append(row)
    return np.array(rows, dtype=np.uint32) << _PLACES[::-1]
