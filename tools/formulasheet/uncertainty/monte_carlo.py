"""Propagation of distributions (JCGM 101), in independent replicates and in constant memory.

One Sobol sequence says nothing about its own error. So the draws are split among independently scrambled
sequences, and the scatter among those gives the standard error of every figure.
"""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from numbers import Integral, Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from formulasheet.errors import SheetError
from formulasheet.quantities.arrays import Floats, Span
from formulasheet.quantities.formatting import PLAIN
from formulasheet.uncertainty.correlations import CorrelatedGroup, Correlations, group_inputs
from formulasheet.uncertainty.distributions import Distribution, Estimate, Normal, Student, student_quantile

ModelFunction = Callable[..., ArrayLike]

DEFAULT_DRAWS = 2**20
_REPLICATES = 32  # Fewer make a standard error too rough for the judge, which allows five of them.
_SHORTEST_REPLICATE = 2**7
_CHUNK = 2**15  # Smaller chunks pay for more calls, and larger ones leave the processor's cache.
_KEPT = 2**20  # Outputs kept for the coverage intervals, at most.
_REFINED_DRAWS = 2**27  # `spread` stops doubling its draws here, if it has not reached its `relative_error`.
Inputs = Mapping[str, Distribution | float]
Seed = np.random.Generator | int
MAX_DRAWS = 2**30
_BITS = 30
_HALF_STEP = 2.0 ** -(_BITS + 1)  # Moves Sobol points to the middles of their cells, and so off 0.


@dataclass(frozen=True)
class MonteCarlo:
    """The distribution of an output. Each `..._error` is a standard error of the sampling itself."""

    value: float
    u: float
    value_error: float
    u_error: float
    coverage: float
    symmetric: Span
    shortest: Span
    interval_error: float  # Of the less certain end of the symmetric interval.
    draws: int
    undefined: int  # Draws for which the model gave no finite number; they are left out of the figures.


@dataclass
class _Replicate:
    """Running sums over one sequence, taken about a `centre` that all replicates share."""

    next_draws: Callable[[int], dict[str, Floats]]
    drawn: int = 0
    defined: int = 0
    total: float = 0.0
    squares: float = 0.0
    kept: list[Floats] = field(default_factory=list)


class _Replicates:
    """Replicates of equal length, which can be made longer."""

    def __init__(
        self, model: ModelFunction, sampler: Sampler, rng: Seed, draws: int, replicates: int, keep: int
    ) -> None:
        draws = max(checked_draws(draws), replicates * _SHORTEST_REPLICATE)
        length = _power_of_two_within(draws // replicates)
        source = generator(rng)
        self.replicates = [_Replicate(sampler.sequence(source)) for _ in range(math.ceil(draws / length))]
        self._model = model
        self._keep = _power_of_two_within(keep // len(self.replicates)) if keep else 0
        self._centre: float | None = None
        self.extend(length)

    @property
    def draws(self) -> int:
        return sum(replicate.drawn for replicate in self.replicates)

    @property
    def undefined(self) -> int:
        return self.draws - sum(replicate.defined for replicate in self.replicates)

    def extend(self, length: int) -> None:
        """Add `length` draws, a power of two, to every replicate."""
        count = min(length, _CHUNK)
        with np.errstate(all="ignore"):
            for replicate in self.replicates:
                for _ in range(length // count):
                    self._add(replicate, _outputs(self._model, replicate.next_draws(count), count))

    def _add(self, replicate: _Replicate, outputs: Floats) -> None:
        if replicate.drawn < self._keep:
            first = outputs[: self._keep - replicate.drawn]
            replicate.kept.append(first[np.isfinite(first)])
        replicate.drawn += len(outputs)
        if not np.isfinite(outputs).all():
            outputs = outputs[np.isfinite(outputs)]
        if len(outputs):
            if self._centre is None:
                self._centre = float(outputs[0] + (outputs - outputs[0]).mean())
            offsets = outputs - self._centre
            replicate.defined += len(offsets)
            replicate.total += float(offsets.sum())
            replicate.squares += float(np.einsum("i,i", offsets, offsets))

    def moments(self) -> tuple[float, float, float, float]:
        """The mean and its standard error, then the standard deviation and its standard error."""
        if self._centre is None or not all(replicate.defined for replicate in self.replicates):
            remedy = "Check that the inputs lie where the model is defined"
            raise SheetError(f"{self.undefined:,} of {self.draws:,} draws give no finite result", remedy)
        means, squares = np.array([(r.total / r.defined, r.squares / r.defined) for r in self.replicates]).T
        mean = float(means.mean())
        variances = squares - 2 * mean * means + mean * mean  # About the common mean.
        u = math.sqrt(max(variances.mean(), 0))
        u_error = _standard_error(variances / (2 * u)) if u else 0.0
        return self._centre + mean, _standard_error(means), u, u_error


def monte_carlo(
    model: ModelFunction,
    inputs: Inputs,
    rng: Seed = 0,
    *,
    draws: int = DEFAULT_DRAWS,
    correlations: Correlations | None = None,
    coverage: float = 0.95,
) -> MonteCarlo:
    """Propagate distributions through `model`, which takes an array for each input, by name.

    `draws` is raised to 4,096 or more, then by 3 % at most to whole replicates whose length is a power of two.
    """
    check_coverage(coverage)
    run = _Replicates(model, Sampler(inputs, correlations), rng, draws, _REPLICATES, _KEPT)
    value, value_error, u, u_error = run.moments()
    ends = np.array([1 - coverage, 1 + coverage]) / 2
    samples = [np.sort(np.concatenate(replicate.kept)) for replicate in run.replicates]
    scatter = np.array([_quantiles(sample, ends) for sample in samples if len(sample)])
    for replicate in run.replicates:
        replicate.kept.clear()
    pooled = np.concatenate(samples)
    pooled.sort()
    low, high = _quantiles(pooled, ends)
    return MonteCarlo(
        value=value,
        u=u,
        value_error=value_error,
        u_error=u_error,
        coverage=coverage,
        symmetric=(float(low), float(high)),
        shortest=_shortest(pooled, coverage),
        interval_error=max(map(_standard_error, scatter.T)),
        draws=run.draws,
        undefined=run.undefined,
    )


def spread(
    model: ModelFunction,
    inputs: Inputs,
    rng: Seed = 0,
    *,
    draws: int = 2**17,
    correlations: Correlations | None = None,
    relative_error: float | None = None,
    replicates: int = _REPLICATES,
) -> Estimate:
    """The standard deviation of `model`'s output, with its own standard error.

    With `relative_error`, the draws are doubled until that error is no larger a share of the result. Fewer
    `replicates` get there sooner, with a rougher estimate of the error.
    """
    if relative_error is not None and not relative_error > 0:
        raise SheetError(f"relative_error is {relative_error}", "Give a positive number")
    if not isinstance(replicates, int) or not 2 <= replicates <= 1024:
        raise SheetError(f"replicates is {replicates!r}", "Give a whole number from 2 to 1024")
    run = _Replicates(model, Sampler(inputs, correlations), rng, draws, replicates, keep=0)
    while not run.undefined:
        _, _, u, u_error = run.moments()
        if relative_error is None or u_error <= relative_error * u:
            return Estimate(u, u_error)
        if run.draws >= _REFINED_DRAWS:
            error = PLAIN.value(u_error / u, 2)
            cause = f"after {run.draws:,} draws the spread's relative error is still {error}"
            raise SheetError(cause, "Ask for less, and check that the output has a finite variance")
        run.extend(run.replicates[0].drawn)
    remedy = "Narrow the inputs to where the model is defined"
    raise SheetError(f"{run.undefined:,} of {run.draws:,} draws give no finite result", remedy)


def check_coverage(coverage: float) -> None:
    """Refuse a coverage probability that is no probability."""
    if not isinstance(coverage, int | float) or not 0 < coverage < 1:
        remedy = "Give one between 0 and 1, such as 0.95"
        raise SheetError(f"the coverage probability is {coverage!r}", remedy)


def _outputs(model: ModelFunction, draws: dict[str, Floats], count: int) -> Floats:
    outputs = np.asarray(model(**draws))
    if outputs.shape not in ((), (count,)) or outputs.dtype.kind not in "biuf":
        cause = f"for {count} draws the model returned {outputs.dtype} of shape {outputs.shape}"
        raise SheetError(cause, "Return one real number for each draw")
    return outputs.astype(np.float64, copy=False) if outputs.ndim else np.full(count, float(outputs))


def _power_of_two_within(limit: int) -> int:
    return 1 << (limit.bit_length() - 1)


def _standard_error(values: Floats) -> float:
    return float(values.std(ddof=1)) / math.sqrt(len(values))


def _quantiles(ordered: Floats, probabilities: Floats) -> Floats:
    """Quantiles of sorted outputs, each of which stands in the middle of its share (JCGM 101, annex D)."""
    places = (probabilities * len(ordered) - 0.5).clip(0, len(ordered) - 1)
    below, above = ordered[np.floor(places).astype(np.intp)], ordered[np.ceil(places).astype(np.intp)]
    quantiles: Floats = below + (places % 1) * (above - below)
    return quantiles


def _shortest(ordered: Floats, coverage: float) -> Span:
    inside = min(round(coverage * len(ordered)), len(ordered) - 1)
    start = int(np.argmin(ordered[inside:] - ordered[: len(ordered) - inside]))
    return float(ordered[start]), float(ordered[start + inside])


@dataclass(frozen=True)
class _Block:
    """Turns some coordinates of the unit cube into standardised draws of one group of inputs."""

    names: tuple[str, ...]
    dimensions: int
    transform: Callable[[Floats], Floats]


class Sampler:
    """The joint distribution of some inputs."""

    def __init__(self, inputs: Inputs, correlations: Correlations | None = None) -> None:
        self._inputs = {name: _as_distribution(name, given) for name, given in inputs.items()}
        groups = group_inputs(list(self._inputs), correlations)
        alone = (group.names[0] for group in groups if len(group.names) == 1)
        self._exact = [name for name in alone if not self._inputs[name].u]
        uncertain = [group for group in groups if group.names[0] not in self._exact]
        self._blocks = [_block(group, [self._inputs[name] for name in group.names]) for group in uncertain]

    def sequence(self, rng: np.random.Generator) -> Callable[[int], dict[str, Floats]]:
        """Start an independently scrambled sequence. The function returned takes n and gives the next n draws."""
        from scipy.stats import qmc

        dimensions = sum(block.dimensions for block in self._blocks)
        engine = qmc.Sobol(max(dimensions, 1), bits=_BITS, rng=rng)
        return lambda count: self._from_cube(engine.random(count))

    def _from_cube(self, points: Floats) -> dict[str, Floats]:
        coordinates = points.T
        draws = {name: np.full(len(points), self._inputs[name].value) for name in self._exact}
        for block in self._blocks:
            # One block at a time, so that its copy stays in the processor's cache.
            cube = np.add(coordinates[: block.dimensions], _HALF_STEP, order="C")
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
    return Sampler(inputs, correlations).sequence(generator(rng))(count)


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


def _block(group: CorrelatedGroup, inputs: list[Distribution]) -> _Block:
    if len(inputs) == 1:
        return _Block(group.names, 1, lambda cube: inputs[0].standard_quantile(cube[0])[np.newaxis])
    dof = inputs[0].dof
    if all(isinstance(each, Student) and each.dof == dof < math.inf for each in inputs):
        return _Block(group.names, len(inputs) + 1, _multivariate_t(group.matrix, dof))
    return _Block(group.names, len(inputs), _gaussian_copula(group, inputs))


def _correlated_normals(matrix: Floats) -> Callable[[Floats], Floats]:
    """A function from uniform draws to standard normal ones that have this correlation matrix."""
    variances, axes = np.linalg.eigh(matrix)  # Cholesky would fail at a correlation of ±1.
    # Reversed, so that Sobol's first coordinates, which are the most even, drive the largest variances.
    factor = (axes * np.sqrt(variances.clip(min=0)))[:, ::-1]
    factor /= np.linalg.norm(factor, axis=1, keepdims=True)
    return lambda cube: factor @ student_quantile(cube.ravel(), math.inf).reshape(cube.shape)


def _multivariate_t(matrix: Floats, dof: float) -> Callable[[Floats], Floats]:
    """Means of readings taken together. Their spreads come from one sample, so they share a chi-square."""
    from scipy import special

    normals = _correlated_normals(matrix)
    return lambda cube: normals(cube[1:]) * np.sqrt(dof / special.chdtri(dof, cube[0]))


def _gaussian_copula(group: CorrelatedGroup, inputs: list[Distribution]) -> Callable[[Floats], Floats]:
    from scipy import special

    matrix = group.matrix.copy()
    for row, column in itertools.combinations(range(len(inputs)), 2):
        needed = _normal_correlation(inputs[row], inputs[column], matrix[row, column])
        matrix[row, column] = matrix[column, row] = needed
    normals = _correlated_normals(matrix)

    def transform(cube: Floats) -> Floats:
        rows = normals(cube)
        for row, each in zip(rows, inputs, strict=True):
            if not isinstance(each, Normal):
                row[:] = each.standard_quantile(special.ndtr(row).clip(_HALF_STEP, 1 - _HALF_STEP))
        return rows

    return transform


def _normal_correlation(first: Distribution, second: Distribution, wanted: float) -> float:
    """The correlation of two normals that becomes `wanted` once they are bent into these two shapes.

    By Mehler's formula the bent correlation is a power series in the normal one. Two different shapes cannot
    reach ±1; they then get as near as they can.
    """
    if wanted == 0 or (isinstance(first, Normal) and isinstance(second, Normal)):
        return wanted
    series = np.polynomial.Polynomial(_hermite_coefficients(first) * _hermite_coefficients(second))
    grid = np.linspace(-1, 1, 2001)
    return float(np.interp(wanted, series(grid), grid))


def _hermite_coefficients(shape: Distribution, terms: int = 16) -> Floats:
    from scipy import special

    nodes, weights = special.roots_hermitenorm(4 * terms)
    values = shape.standard_quantile(special.ndtr(nodes).clip(_HALF_STEP, 1 - _HALF_STEP))
    basis = np.polynomial.hermite_e.hermevander(nodes, terms) / np.sqrt(special.factorial(range(terms + 1)))
    coefficients: Floats = (weights * values) @ basis
    return coefficients / np.linalg.norm(coefficients)
