import numpy as np
import pytest
from scipy.stats import qmc

from formulasheet.uncertainty.sobol import BITS, MOST_OWN_DIMENSIONS, sobol_sequence


@pytest.mark.parametrize("dimensions", [1, 2, 4, MOST_OWN_DIMENSIONS, MOST_OWN_DIMENSIONS + 1])
@pytest.mark.parametrize("counts", [(1, 1, 2, 4), (128, 128, 256, 256, 256), (2**15,) * 5])
def test_the_points_are_those_of_scipy(dimensions, counts):
    ours, theirs = np.random.default_rng(dimensions), np.random.default_rng(dimensions)
    for _replicate in range(2):
        next_points, engine = sobol_sequence(dimensions, ours), qmc.Sobol(dimensions, bits=BITS, rng=theirs)
        for count in counts:
            assert np.array_equal(next_points(count), engine.random(count).T)


def test_every_direction_number_is_that_of_scipy():
    """The last of them first shows in point 2^29, so the tables themselves are compared."""
    next_points = sobol_sequence(MOST_OWN_DIMENSIONS, np.random.default_rng(1))
    engine = qmc.Sobol(MOST_OWN_DIMENSIONS, bits=BITS, rng=np.random.default_rng(1))
    assert np.array_equal(next_points.__self__._directions, engine._sv)
