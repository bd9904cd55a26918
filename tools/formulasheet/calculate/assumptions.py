"""Whether values, and their uncertainties, obey what their record `assumes`.

The calculator's regimes.js allows the same for rounding.
"""

import math
from collections.abc import Iterator, Mapping

import numpy as np

from formulasheet.calculate.batches import Mask, batch_shape, in_every_entry, point_warning
from formulasheet.calculate.claims import listed_values
from formulasheet.calculate.given import Input
from formulasheet.calculate.inputs import entry_shape, values_of
from formulasheet.calculate.slopes import effect_of, slopes_of
from formulasheet.equations.conditions import links_of, satisfied
from formulasheet.equations.printers.text import to_text
from formulasheet.equations.tree import Link, names
from formulasheet.equations.values import evaluate
from formulasheet.quantities.arrays import Floats
from formulasheet.records.formula import Formula
from formulasheet.uncertainty.lineage import Lineage
from formulasheet.uncertainty.linear import summed, uncertainty
from formulasheet.uncertainty.sources import Stated

_TYPED = 5e-3  # The most by which a number that is typed to three digits is off, as a share of it.
_TIE_SLACK = 0.05  # The sides may move apart by this share of the most that one entry moves them.
_MOST_SLOPES = 4_000_000  # Enough for the symmetry of a 40 × 40 matrix.


def assumption_warnings(formula: Formula, values: Mapping[str, Floats], used: Mask) -> Iterator[str]:
    """A warning for each relation that does not hold at a `used` point. One that lacks a value is passed over."""
    for link in links_of(formula.assumes):
        if not values.keys() >= set(names(link)):
            continue
        broken = used & ~satisfied((link,), values, formula.ranks)
        if broken.any() and not link.is_bound:
            broken = broken & ~_is_rounding(formula, link, {name: values[name] for name in names(link)})
        if broken.any():
            at = listed_values(formula, names(link), values, np.asarray(broken))
            gist = f"{formula.id} assumes {to_text(link)}, which does not hold"
            yield point_warning(np.asarray(broken), gist, f"{gist} at {at}")


def _is_rounding(formula: Formula, link: Link, values: Mapping[str, Floats]) -> Mask:
    """Whether the sides differ by no more than the rounding of all the entries together could make them."""
    gap = evaluate(link.difference, values, formula.ranks)
    reach = np.zeros(gap.shape)
    for name in values.keys() - formula.constants.keys():
        value = values[name]
        for entry in np.ndindex(value.shape[value.ndim - formula.ranks.get(name, 0) :]):
            moved = value.copy()
            moved[(..., *entry)] *= 1 + _TYPED
            reach += np.abs(evaluate(link.difference, {**values, name: moved}, formula.ranks) - gap)
    rank = gap.ndim - len(batch_shape(values, formula.ranks))
    return in_every_entry(np.abs(gap) <= reach, rank)


def loose_ties(
    formula: Formula, inputs: Mapping[str, Input], lineages: Mapping[str, Lineage], stated: Stated
) -> Iterator[str]:
    """A warning for each assumed equality of the inputs whose sides move apart within their uncertainty."""
    for link in links_of(formula.assumes):
        moving = [name for name in names(link) if name in inputs and name in lineages]
        if link.is_bound or formula.shapes.keys().isdisjoint(moving):
            continue
        known = {**formula.constants, **values_of(inputs)}
        if not known.keys() >= set(names(link)):
            continue
        values = {name: np.asarray(known[name]) for name in names(link)}
        gap = evaluate(link.difference, values, formula.ranks)
        if gap.size * sum(math.prod(entry_shape(formula, n, inputs[n])) for n in moving) > _MOST_SLOPES:
            continue
        gap_rank = gap.ndim - len(batch_shape(values, formula.ranks))
        effects, largest = [], 0.0
        for name in moving:
            slopes = slopes_of(link.difference, formula, values, name, inputs[name])
            rank = len(entry_shape(formula, name, inputs[name]))
            effects.append(effect_of(lineages[name].linear, slopes, rank, gap_rank))
            largest = max(largest, np.abs(slopes).max(initial=0) * inputs[name].u.max(initial=0))
        if np.any(uncertainty(summed(effects), stated)[0] > _TIE_SLACK * largest):
            yield (
                f"{formula.id} assumes {to_text(link)}, but the uncertainty of {', '.join(moving)} moves its "
                "sides apart; state the correlations of the entries that it ties"
            )
