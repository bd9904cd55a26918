"""What Monte Carlo has to say about a first-order result, and about itself."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from formulasheet.calculate.complex_parts import form_of, unpacked
from formulasheet.calculate.result import Propagation, Result, entry_of
from formulasheet.quantities.arrays import Value
from formulasheet.quantities.formatting import PLAIN
from formulasheet.quantities.unit import declared_unit
from formulasheet.uncertainty.distributions import Student
from formulasheet.uncertainty.first_order import coverage_factor, methods_agree
from formulasheet.uncertainty.lineage import Lineage
from formulasheet.uncertainty.linear import uncertainty
from formulasheet.uncertainty.monte_carlo import MonteCarlo, with_figures
from formulasheet.uncertainty.sources import ErrorSource


def sampling_doubts(
    linear: Result, lineage: Lineage, sampled: MonteCarlo, method: Propagation
) -> Iterator[str]:
    if sampled.undefined:
        share = PLAIN.share(sampled.undefined / sampled.draws, 2)
        kind = "finite" if np.iscomplexobj(linear.value) else "real"
        yield f"{share} of the Monte Carlo draws give no {kind} {linear.symbol}, and are left out"
    if heavy := [source.name for source in lineage.drawn_sources if _drawn_dof(source) <= 2]:
        yield (
            f"with 2 degrees of freedom or fewer, {', '.join(heavy)} has no finite variance: "
            "of the Monte Carlo figures, trust only the intervals"
        )
    if not np.isfinite(linear.u).all():
        yield f"{linear.symbol} has no finite derivative here, so this result is Monte Carlo's"
        return
    _, dof = uncertainty(lineage.linear, lineage.stated, _drawn_dof)
    size = np.asarray(_size(linear)).reshape(np.shape(linear.value) + (1,) * form_of(linear.value).axes)
    by_part = with_figures(sampled, unpacked, unpacked)
    apart = np.argwhere(~methods_agree(unpacked(linear.value), unpacked(linear.u), dof, by_part, size))
    if len(apart):
        entry = tuple(apart[0].tolist())
        text = _disagreement(entry_of(replace(linear, monte_carlo=sampled), entry), float(dof[entry]))
        more = f", and on {len(apart) - 1:,} more of the entries" if len(apart) > 1 else ""
        yield text + more + ("; prefer Monte Carlo" if method == "first-order" else "")


def _drawn_dof(source: ErrorSource) -> float:
    """Monte Carlo uses the degrees of freedom of Student inputs only, so a comparison ignores all others."""
    return source.dof if source.distribution is Student else math.inf


def _size(linear: Result) -> Value:
    """How large the result's terms are, before any cancel."""
    parts = (np.abs(term.sensitivity * term.value) + np.abs(term.contribution) for term in linear.budget)
    return sum(parts, np.abs(linear.value))


def _disagreement(linear: Result, dof: float) -> str:
    sampled, unit = linear.monte_carlo, declared_unit(linear.unit)
    assert sampled is not None
    value, u, sampled_u = float(linear.value), float(linear.u), float(sampled.u)
    reach = float(coverage_factor(sampled.coverage, dof)) * u
    # One more digit than usual, since the ends may be as little as a twentieth of u apart.
    place = min(u or sampled_u, sampled_u) / 10
    first = PLAIN.interval((value - reach, value + reach), place, unit)
    second = PLAIN.interval((float(sampled.symmetric[0]), float(sampled.symmetric[1])), place, unit)
    return (
        f"first order and Monte Carlo disagree on {linear.symbol}: {PLAIN.measurement(value, u)} against "
        f"{PLAIN.measurement(sampled.value, sampled.u, unit)}, with {PLAIN.share(sampled.coverage)} "
        f"from {first} against {second}"
    )
