"""Draws from the joint distribution of some inputs, by scrambled Sobol sequences."""

import math
import warnings
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any

import numpy as np

from formulasheet.errors import SheetError
from formulasheet.quantities.arrays import Floats
from formulasheet.uncertainty.copulas import GaussianCopula, multivariate_t
from formulasheet.uncertainty.correlations import CorrelatedGroup, Correlations, group_inputs
from formulasheet.uncertainty.distributions import Distribution, Normal, Student
from formulasheet.uncertainty.sobol import BITS, sobol_sequence

Inputs = Mapping[str, Distribution | float]
Seed = np.random.Generator | int

MAX_DRAWS = 2**BITS
_HALF_STEP = 2.0 ** -(BITS + 1)  # Moves Sobol points to the middles of their cells, and so off 0.


@dataclass(frozen=True)
class _Chunk:
    """Turns some coordinates of the unit cube into standardised draws of one group of inputs."""

    names: tuple[str, ...]
    dimensions: int
    transform: Callable[[Floats], Floats]
    doubt: str = ""


class Sampler:
    """The joint distribution of some inputs."""

    def __init__(self, inputs: Inputs, correlations: Correlations | None = None) -> None:
        self._inputs = {name: _as_distribution(name, given) for name, given in inputs.items()}
        groups = group_inputs(list(self._inputs), correlations)
        alone = (group.names[0] for group in groups if len(group.names) == 1)
        self._exact = [name for name in alone if not self._inputs[name].u]
        uncertain = [group for group in groups if group.names[0] not in self._exact]
        self._blocks = [_block(group, [self._inputs[name] for name in group.names]) for group in uncertain]

    @property
    def doubts(self) -> list[str]:
        """Where the draws are not as they were described."""
        return [block.doubt for block in self._blocks if block.doubt]

    def sequence(self, rng: np.random.Generator) -> Callable[[int], dict[str, Floats]]:
        """Start an independently scrambled sequence. The function returned takes n and gives the next n draws."""
        dimensions = sum(block.dimensions for block in self._blocks)
        next_points = sobol_sequence(max(dimensions, 1), rng)
        return lambda count: self._from_cube(next_points(count))

    def _from_cube(self, coordinates: Floats) -> dict[str, Floats]:
        draws = {name: np.full(coordinates.shape[1], self._inputs[name].value) for name in self._exact}
        for block in self._blocks:
            cube = coordinates[: block.dimensions]
            cube += _HALF_STEP
            for name, row in zip(block.names, block.transform(cube), strict=True):
                row *= self._inputs[name].u
                row += self._inputs[name].value
                draws[name] = row
            coordinates = coordinates[block.dimensions :]
        return {name: draws[name] for name in self._inputs}


def draw(
    inputs: Inputs, rng: Seed = 0, *, draws: int = 2**16, correlations: Correlations | None = None
) -> dict[str, Floats]:
    """An array of draws for each input, from one Sobol sequence. `draws` is rounded up to a power of two."""
    count = 1 << (checked_draws(draws) - 1).bit_length()
    return warning_sampler(inputs, correlations).sequence(generator(rng))(count)


def warning_sampler(inputs: Inputs, correlations: Correlations | None) -> Sampler:
    """The sampler of a public function, whose caller gets its doubts as Python warnings."""
    sampler = Sampler(inputs, correlations)
    for doubt in sampler.doubts:
        warnings.warn(doubt, stacklevel=3)
    return sampler


def generator(rng: Seed) -> np.random.Generator:
    """The generator itself, or a new one from a seed."""
    if isinstance(rng, np.random.Generator) or (isinstance(rng, Integral) and rng >= 0):
        return np.random.default_rng(rng)
    raise SheetError(f"the seed is {rng!r}", "Give a whole number, zero or more")


def checked_draws(draws: Any) -> int:
    """A number of draws as an integer; 1e6 is as good as 1_000_000."""
    if not isinstance(draws, Real) or not 1 <= float(draws) <= MAX_DRAWS or draws % 1:
        raise SheetError(f"cannot make {draws!r} draws", f"Give a whole number from 1 to {MAX_DRAWS:,}")
    return int(float(draws))


def _as_distribution(name: str, given: object) -> Distribution:
    if isinstance(given, Distribution):
        return given
    if isinstance(given, Real):
        return Normal(float(given), 0)
    raise SheetError(f"the input {name} is {given!r}", "Give a number, or a distribution such as Normal")


def _block(group: CorrelatedGroup, inputs: list[Distribution]) -> _Chunk:
    if len(inputs) == 1:
        return _Chunk(group.names, 1, lambda cube: inputs[0].standard_quantile(cube[0])[np.newaxis])
    dof = inputs[0].dof
    if all(isinstance(each, Student) and each.dof == dof < math.inf for each in inputs):
        return _Chunk(group.names, len(inputs) + 1, multivariate_t(group.matrix, dof))
    copula = GaussianCopula(group, inputs)
    return _Chunk(group.names, len(inputs), copula, copula.doubt)
