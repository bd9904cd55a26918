"""Propagation of distributions (JCGM 101), in independent replicates and in constant memory.

One Sobol sequence says nothing about its own error. So the draws are split among independently scrambled
sequences, and the scatter among those gives the standard error of every figure.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from formulasheet.errors import SheetError
from formulasheet.quantities.arrays import Floats, Value
from formulasheet.quantities.formatting import PLAIN
from formulasheet.uncertainty.correlations import Correlations
from formulasheet.uncertainty.distributions import Estimate
from formulasheet.uncertainty.sampler import Inputs, Sampler, Seed, checked_draws, generator, warning_sampler

ModelFunction = Callable[..., ArrayLike]
#: From the draws of the inputs, and their number, to an array with a row for each entry of the output.
RowsFunction: TypeAlias = Callable[[dict[str, Floats], int], Floats]

DEFAULT_DRAWS = 2**20
_REPLICATES = 32  # Fewer make a standard error too rough for the judge, which allows five of them.
_SHORTEST_REPLICATE = 2**7
_CHUNK = 2**15  # Smaller chunks pay for more calls, and larger ones leave the processor's cache.
_CHUNK_NUMBERS = 2**21  # Long vectors make the chunks shorter, so that none holds more numbers than this.
_KEPT = 2**20  # Draws kept for the coverage intervals, at most.
_KEPT_NUMBERS = 2**23  # Fewer are kept where all the entries of the output would pass this.
_REFINED_DRAWS = 2**27  # `spread` stops doubling its draws here, if it has not reached its `relative_error`.


@dataclass(frozen=True)
class MonteCarlo:
    """The distribution of an output. Each `..._error` is a standard error of the sampling itself.

    For a vector or a matrix, each figure is an array with a number for each entry.
    """

    value: Value
    u: Value
    value_error: Value
    u_error: Value
    coverage: float
    symmetric: tuple[Value, Value]
    shortest: tuple[Value, Value]
    interval_error: Value  # Of the less certain end of the symmetric interval.
    draws: int
    undefined: int  # Draws for which the model gave no finite number; they are left out of the figures.


def with_figures(
    sampled: MonteCarlo, of_values: Callable[[Value], Value], of_spreads: Callable[[Value], Value]
) -> MonteCarlo:
    """A copy in which one function has changed the mean and the intervals' ends, and another the uncertainties."""
    return replace(
        sampled,
        value=of_values(sampled.value),
        u=of_spreads(sampled.u),
        value_error=of_spreads(sampled.value_error),
        u_error=of_spreads(sampled.u_error),
        interval_error=of_spreads(sampled.interval_error),
        symmetric=(of_values(sampled.symmetric[0]), of_values(sampled.symmetric[1])),
        shortest=(of_values(sampled.shortest[0]), of_values(sampled.shortest[1])),
    )


@dataclass
class _Replicate:
    """Running sums over one sequence, for each entry, taken about a `centre` that all replicates share."""

    next_draws: Callable[[int], dict[str, Floats]]
    drawn: int = 0
    defined: int = 0
    total: Value = 0.0
    squares: Value = 0.0
    kept: list[Floats] = field(default_factory=list)


class _Replicates:
    """Replicates of equal length, which can be made longer. One draw takes about `width` numbers of memory."""

    def __init__(
        self,
        model: RowsFunction,
        sampler: Sampler,
        rng: Seed,
        draws: int,
        replicates: int,
        keep: int,
        width: int = 1,
    ) -> None:
        draws = max(checked_draws(draws), replicates * _SHORTEST_REPLICATE)
        length = _power_of_two_within(draws // replicates)
        source = generator(rng)
        self.replicates = [_Replicate(sampler.sequence(source)) for _ in range(math.ceil(draws / length))]
        self._model = model
        self._keep = _power_of_two_within(keep // len(self.replicates)) if keep else 0
        self._chunk = min(_CHUNK, _power_of_two_within(max(_CHUNK_NUMBERS // width, 1)))
        self._centre: Floats | None = None
        # Once glibc has freed a block this large, it keeps a chunk's memory for the next, which halves the time.
        np.empty(_CHUNK_NUMBERS)
        self.extend(length)

    @property
    def draws(self) -> int:
        return sum(replicate.drawn for replicate in self.replicates)

    @property
    def undefined(self) -> int:
        return self.draws - sum(replicate.defined for replicate in self.replicates)

    def extend(self, length: int) -> None:
        """Add `length` draws, a power of two, to every replicate."""
        count = min(length, self._chunk)
        with np.errstate(all="ignore"):
            for replicate in self.replicates:
                for _ in range(length // count):
                    self._add(replicate, self._model(replicate.next_draws(count), count))

    def _add(self, replicate: _Replicate, outputs: Floats) -> None:
        if replicate.drawn < self._keep:
            replicate.kept.append(_defined(outputs[:, : self._keep - replicate.drawn]).copy())
        replicate.drawn += outputs.shape[1]
        outputs = _defined(outputs)
        if outputs.size:
            if self._centre is None:
                self._centre = outputs[:, 0] + (outputs - outputs[:, :1]).mean(axis=1)
            offsets = outputs - self._centre[:, np.newaxis]
            replicate.defined += offsets.shape[1]
            replicate.total += offsets.sum(axis=1)
            replicate.squares += np.einsum("ij,ij->i", offsets, offsets)

    def moments(self) -> tuple[Floats, Floats, Floats, Floats]:
        """Each entry's mean and its standard error, then its standard deviation and the standard error of that."""
        if self._centre is None or not all(replicate.defined for replicate in self.replicates):
            remedy = "Check that the inputs lie where the model is defined"
            raise SheetError(f"{self.undefined:,} of {self.draws:,} draws give no finite result", remedy)
        means = np.array([each.total / each.defined for each in self.replicates])
        squares = np.array([each.squares / each.defined for each in self.replicates])
        mean = means.mean(axis=0)
        variances = squares - 2 * mean * means + mean * mean  # About the common mean.
        u = np.sqrt(variances.mean(axis=0).clip(min=0))
        u_error = _standard_error(variances / np.where(u > 0, 2 * u, np.inf))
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
    return sample_entries(
        partial(_outputs, model), (), warning_sampler(inputs, correlations), rng, draws, coverage
    )


def sample_entries(
    model: RowsFunction,
    shape: tuple[int, ...],
    sampler: Sampler,
    rng: Seed,
    draws: int,
    coverage: float,
    width: int = 1,
) -> MonteCarlo:
    """`monte_carlo` for an output of any shape. One draw takes about `width` numbers of memory."""
    keep = min(_KEPT, max(_KEPT_NUMBERS // math.prod(shape), _REPLICATES * _SHORTEST_REPLICATE))
    run = _Replicates(model, sampler, rng, draws, _REPLICATES, keep, width)
    value, value_error, u, u_error = run.moments()
    ends = np.array([1 - coverage, 1 + coverage]) / 2
    samples = [np.sort(np.concatenate(replicate.kept, axis=1)) for replicate in run.replicates]
    scatter = np.array([_quantiles(sample, ends) for sample in samples if sample.size])
    for replicate in run.replicates:
        replicate.kept.clear()
    pooled = np.concatenate(samples, axis=1)
    pooled.sort()
    low, high = _quantiles(pooled, ends).T
    by_row = MonteCarlo(
        value=value,
        u=u,
        value_error=value_error,
        u_error=u_error,
        coverage=coverage,
        symmetric=(low, high),
        shortest=_shortest(pooled, coverage),
        interval_error=_standard_error(scatter).max(axis=1),
        draws=run.draws,
        undefined=run.undefined,
    )

    def shaped(figure: Value) -> Value:
        return np.reshape(figure, shape) if shape else np.asarray(figure).item()

    return with_figures(by_row, shaped, shaped)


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
    run = _Replicates(
        partial(_outputs, model), warning_sampler(inputs, correlations), rng, draws, replicates, keep=0
    )
    while not run.undefined:
        _, _, u, u_error = (figure.item() for figure in run.moments())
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
    return np.broadcast_to(outputs.astype(np.float64, copy=False), (1, count))


def _defined(outputs: Floats) -> Floats:
    """The draws in which every entry is finite."""
    is_finite = np.isfinite(outputs)
    return outputs if is_finite.all() else outputs[:, is_finite.all(axis=0)]


def _power_of_two_within(limit: int) -> int:
    return 1 << (limit.bit_length() - 1)


def _standard_error(by_replicate: Floats) -> Floats:
    error: Floats = by_replicate.std(axis=0, ddof=1) / math.sqrt(len(by_replicate))
    return error


def _quantiles(ordered: Floats, probabilities: Floats) -> Floats:
    """Quantiles of each row of sorted outputs, which stand in the middles of their shares (JCGM 101, annex D)."""
    count = ordered.shape[1]
    places = (probabilities * count - 0.5).clip(0, count - 1)
    below, above = ordered[:, np.floor(places).astype(np.intp)], ordered[:, np.ceil(places).astype(np.intp)]
    quantiles: Floats = below + (places % 1) * (above - below)
    return quantiles


def _shortest(ordered: Floats, coverage: float) -> tuple[Floats, Floats]:
    rows, count = np.arange(len(ordered)), ordered.shape[1]
    inside = min(round(coverage * count), count - 1)
    start = np.argmin(ordered[:, inside:] - ordered[:, : count - inside], axis=1)
    return ordered[rows, start], ordered[rows, start + inside]
