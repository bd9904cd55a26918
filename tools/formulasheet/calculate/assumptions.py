"""Whether values obey what their record `assumes`. The calculator's regimes.js allows the same for rounding."""

from collections.abc import Iterator, Mapping

import numpy as np

from formulasheet.calculate.batches import Mask, batch_shape, in_every_entry
from formulasheet.calculate.claims import listed_values
from formulasheet.calculate.point_warnings import at_marked
from formulasheet.equations.conditions import links_of, satisfied
from formulasheet.equations.printers.text import to_text
from formulasheet.equations.tree import Link, names
from formulasheet.equations.values import evaluate
from formulasheet.quantities.arrays import Floats
from formulasheet.records.formula import Formula

_TYPED = 5e-3  # The most by which a number that is typed to three digits is off, as a share of it.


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
            yield at_marked(np.asarray(broken), gist, f"{gist} at {at}")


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
