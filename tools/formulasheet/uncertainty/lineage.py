"""What an uncertain array was made from. With that, a later calculation can count each source once."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from formulasheet.errors import SheetError
from formulasheet.quantities.arrays import Floats
from formulasheet.uncertainty.linear import Linear, Weights, correlation, of_source, stacked, uncertainty
from formulasheet.uncertainty.monte_carlo import MonteCarlo, sample_entries
from formulasheet.uncertainty.sampler import Sampler
from formulasheet.uncertainty.sources import ErrorSource, Stated, all_stated, stated_among

#: The most uncertain numbers that can be drawn together. SciPy's Sobol sequences have 21,201 dimensions.
MOST_DRAWN = 20_000


@dataclass(frozen=True, eq=False)
class Lineage:
    """An array's dependence on its sources: `linear` to first order, and in full by its `rule`.

    The rule makes draws of the array from draws of its `parents`, or else of its `source`. Draws are counted along
    an extra first axis.
    """

    shape: tuple[int, ...]
    linear: Linear
    rule: Callable[..., Floats]
    parents: tuple[Lineage, ...] = ()
    source: ErrorSource | None = None
    stated: Stated = field(default_factory=dict)
    rows: tuple[Lineage | None, ...] = ()  # If it was given as a list.

    @classmethod
    def of(cls, source: ErrorSource, value: Floats, u: Floats) -> Lineage:
        return cls(value.shape, of_source(source, u), partial(_scaled, value, u), source=source)

    @classmethod
    def of_rows(cls, value: Floats, rows: Sequence[Lineage | None]) -> Lineage:
        """An array that was given as a list. A row that is None is exact."""
        parents = tuple(row for row in rows if row)
        linear = stacked([row.linear if row else {} for row in rows])
        rule = partial(_with_rows, value, [index for index, row in enumerate(rows) if row])
        stated = all_stated(row.stated for row in parents)
        return cls(value.shape, linear, rule, parents, stated=stated, rows=tuple(rows))

    def with_uncertainty(self, u: Floats, name: str) -> Lineage:
        """The same, with the `u` that Monte Carlo found. What first order misses of it gets a source of its own."""
        linear_u, _ = uncertainty(self.linear, self.stated)
        is_usable = np.isfinite(linear_u) & (linear_u > 0)
        kept = np.where(is_usable, np.minimum(linear_u, u), 0)
        factor = (kept / np.where(is_usable, linear_u, 1))[..., np.newaxis]
        linear = {
            source: Weights(place, np.where(factor > 0, weight, 0) * factor)
            for source, (place, weight) in self.linear.items()
        }
        missed = np.asarray(np.sqrt(u**2 - kept**2))
        return replace(self, linear={**linear, **of_source(ErrorSource(object(), name, missed > 0), missed)})

    def correlation(self, other: Lineage) -> Floats:
        """Of each entry with each of the other's. A source is also one with its like in name and numbers."""
        own = {(s.name, s.numbers): s for s in self.linear if s.numbers and s not in other.linear}
        alike = {s: own.pop((s.name, s.numbers), s) for s in other.linear if s not in self.linear}
        linear = {alike.get(source, source): weights for source, weights in other.linear.items()}
        stated = {
            frozenset(replace(entry, source=alike.get(entry.source, entry.source)) for entry in pair): r
            for pair, r in other.stated.items()
        }
        return correlation(self.linear, linear, all_stated([self.stated, stated]))

    @property
    def ancestry(self) -> list[Lineage]:
        """All that it was made from and then itself, each once and after its parents."""
        done: dict[Lineage, None] = {}
        waiting = [self]  # A chain may be too long for recursion.
        while waiting:
            if lacking := [parent for parent in waiting[-1].parents if parent not in done]:
                waiting += reversed(lacking)
            else:
                done[waiting.pop()] = None
        return list(done)

    @property
    def drawn_sources(self) -> list[ErrorSource]:
        return list(dict.fromkeys(each.source for each in self.ancestry if each.source))

    @property
    def drawn_count(self) -> int:
        """How many random numbers one draw takes."""
        return sum(int(source.varies.sum()) for source in self.drawn_sources)


def _scaled(value: Floats, u: Floats, standard: Floats) -> Floats:
    return standard * u + value


def _with_rows(value: Floats, rows: Sequence[int], *drawn: Floats) -> Floats:
    found = np.repeat(value[np.newaxis], len(drawn[0]), axis=0)
    found[:, rows] = np.stack(drawn, axis=1)
    return found


def sample(lineage: Lineage, seed: int, draws: int, coverage: float) -> tuple[MonteCarlo, list[str]]:
    """Draw the sources, and repeat every calculation that led from them to the array. It adds the sampler's doubts."""
    if (numbers := lineage.drawn_count) > MOST_DRAWN:
        cause = f"Monte Carlo takes at most {MOST_DRAWN:,} uncertain numbers, and here are {numbers:,}"
        raise SheetError(cause, "Use first order")
    ancestry, sources = lineage.ancestry, lineage.drawn_sources
    correlated, correlations = stated_among(lineage.stated, set(sources))
    own_names = {(entry.source, entry.place): name for entry, name in correlated.items()}
    names = {
        source: {
            p: own_names.get((source, p), f"{number}:{p}") for p in np.flatnonzero(source.varies).tolist()
        }
        for number, source in enumerate(sources)
    }
    standard = {source: source.distribution(0, 1, dof=source.dof) for source in sources}
    sampler = Sampler({name: standard[s] for s in sources for name in names[s].values()}, correlations)

    def model(drawn: dict[str, Floats], count: int) -> Floats:
        arrays = {source: _as_array(source, names[source], drawn, count) for source in sources}
        found: dict[Lineage, Floats] = {}
        for each in ancestry:
            taken = [arrays[each.source]] if each.source else [found[parent] for parent in each.parents]
            found[each] = each.rule(*taken)
        return found[lineage].reshape(count, -1).T

    width = sum(math.prod(each.shape) for each in ancestry)
    return sample_entries(model, lineage.shape, sampler, seed, draws, coverage, width), sampler.doubts


def _as_array(source: ErrorSource, names: dict[int, str], drawn: dict[str, Floats], count: int) -> Floats:
    if not source.varies.ndim:
        return drawn[names[0]]
    rows = np.zeros((source.varies.size, count))
    for place, name in names.items():
        rows[place] = drawn[name]
    return rows.T.reshape(count, *source.varies.shape)
