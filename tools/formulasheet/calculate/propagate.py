"""From the uncertainties of the inputs to that of the result, by both methods."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import get_args

import numpy as np

from formulasheet.calculate.assumptions import loose_ties
from formulasheet.calculate.complex_parts import POLAR, NumberForm, form_of, partwise, unpacked
from formulasheet.calculate.crossings import Crossings, is_isolated, nearby_edges
from formulasheet.calculate.given import Input
from formulasheet.calculate.inputs import entry_shape
from formulasheet.calculate.monte_carlo_warnings import sampling_doubts
from formulasheet.calculate.propagation_limits import off_axis_warnings, require_exact_counts, work_per_draw
from formulasheet.calculate.replay import joined_draws, replay, retraced
from formulasheet.calculate.result import Propagation, Result, Term, plain
from formulasheet.calculate.sharing import linked_inputs, sharing_doubts
from formulasheet.calculate.slopes import effect_of, slopes_by
from formulasheet.calculate.solution import ExactSolution
from formulasheet.calculate.tracing import Traced
from formulasheet.errors import SheetError
from formulasheet.quantities.arrays import Floats, Value
from formulasheet.quantities.mixed import parse_any_unit, unit_at
from formulasheet.quantities.unit import parse_unit
from formulasheet.uncertainty.first_order import coverage_factor
from formulasheet.uncertainty.lineage import Lineage, sample
from formulasheet.uncertainty.linear import summed, times, uncertainty
from formulasheet.uncertainty.monte_carlo import DEFAULT_DRAWS, MonteCarlo, check_coverage, with_figures
from formulasheet.uncertainty.sources import all_stated

_CHECKING_DRAWS = 2**18  # Enough to place an interval's ends within the last digit of `u`.
_FULL_WIDTH = 32  # Where one draw has more uncertain numbers and entries of the result, fewer draws are made.
_WIDEST_CHECKED = 2_048  # Beyond this, first order is checked only on request.
_FULL_WORK, _MOST_WORK_CHECKED = 16, 16_384  # The same for the terms of the sums and integrals in one draw.


@dataclass(frozen=True)
class Settings:
    """How to propagate. With `draws` at 0 there is no Monte Carlo."""

    method: Propagation = "first-order"
    coverage: float = 0.95
    draws: int | None = None
    seed: int = 0

    def __post_init__(self) -> None:
        check_coverage(self.coverage)
        if self.method not in get_args(Propagation):
            raise SheetError(f"unknown method {self.method!r}", "Use 'first-order' or 'monte-carlo'")


def propagate(
    exact: Result, solution: ExactSolution, inputs: Mapping[str, Input], traced: Traced, settings: Settings
) -> Result:
    """Give a result the uncertainty that comes from `inputs`, which are those that its solution read."""
    exact = replace(exact, coverage=settings.coverage)
    # In the record's order, so that the order in which a caller lists the inputs changes no digit.
    uncertain = {n: inputs[n] for n in exact.formula.symbols if n in inputs and n in traced.lineages}
    if not uncertain or not solution.si.size:
        return exact
    require_exact_counts(solution, uncertain)
    forms = {name: given.form for name, given in uncertain.items()}
    slopes = {name: slopes_by(solution, name, given) for name, given in uncertain.items()}
    lineage = _lineage(solution, forms, slopes, traced)
    linear = _first_order(
        exact, lineage, {name: inputs[name] for name in inputs if name in uncertain}, slopes
    )
    listed = {term.symbol for term in linear.budget}
    linear = replace(
        linear,
        correlations={pair: r for pair, r in traced.correlations.items() if set(pair) <= listed},
        linked=linked_inputs(lineage, list(uncertain), traced.stated),
        warnings=(
            *exact.warnings,
            *sharing_doubts(lineage, list(uncertain.values())),
            *loose_ties(exact.formula, inputs, traced.lineages, lineage.stated),
            *off_axis_warnings(solution, uncertain),
        ),
    )
    is_finite = bool(np.isfinite(linear.u).all())
    if exact.is_batch or settings.draws == 0:
        if settings.method == "monte-carlo":
            raise SheetError(
                "Monte Carlo needs draws, and one point at a time", "Use first order for a batch"
            )
        if not is_finite:
            cause = f"{exact.symbol} has no finite derivative at these inputs, so first order fails"
            raise SheetError(cause, "Use Monte Carlo, one point at a time")
        return replace(linear, warnings=(*linear.warnings, *nearby_edges(solution, uncertain)))
    width = lineage.drawn_count + math.prod(lineage.shape)
    is_only_a_check = settings.method == "first-order" and is_finite
    work = work_per_draw(solution.pieces[0].trial)
    if is_only_a_check and settings.draws is None and (width > _WIDEST_CHECKED or work > _MOST_WORK_CHECKED):
        cost = f"{width:,} uncertain numbers" if width > _WIDEST_CHECKED else "such long sums or integrals"
        skipped = f"with {cost}, Monte Carlo checks {exact.symbol} only if draws are asked for"
        return replace(linear, warnings=(*linear.warnings, *nearby_edges(solution, uncertain), skipped))
    if is_isolated(solution, uncertain):
        cause = f"{exact.symbol} has no value beside these inputs: an integral or an endless sum does not settle there"
        raise SheetError(cause, "Leave out the ±, or use --draws 0 for first order alone")
    crossings = Crossings(solution.pieces[0].trial)
    sampled, unmet = _sample(
        linear, lineage, crossings, forms, settings, max(width, work * _FULL_WIDTH // _FULL_WORK)
    )
    doubts = sampling_doubts(linear, lineage, sampled, settings.method)
    warnings = (*linear.warnings, *crossings.warnings(sampled.draws), *unmet, *doubts)
    result = replace(linear, monte_carlo=sampled, warnings=warnings)
    if is_only_a_check:
        return result
    result = replace(
        result,
        method="monte-carlo",
        value=sampled.value,
        u=sampled.u,
        dof=plain(form_of(exact.value).joined(np.full(lineage.shape, math.inf))),
        interval=sampled.symmetric,
        budget=result.budget if is_finite else (),
    )
    return replace(result, lineage=lineage.with_uncertainty(unpacked(result.u_si), result.symbol))


def _lineage(
    solution: ExactSolution, forms: Mapping[str, NumberForm], slopes: Mapping[str, Floats], traced: Traced
) -> Lineage:
    ranks, parents = solution.formula.ranks, {name: traced.lineages[name] for name in slopes}
    out_rank = ranks.get(solution.symbol, 0)
    effects = (
        effect_of(parents[n].linear, slope, ranks.get(n, 0) + forms[n].axes, out_rank)
        for n, slope in slopes.items()
    )
    return Lineage(
        shape=unpacked(solution.si).shape,
        linear=summed(effects),
        rule=partial(replay, solution, forms),
        parents=tuple(parents.values()),
        stated=all_stated([traced.stated, *(parent.stated for parent in parents.values())]),
    )


def _first_order(
    exact: Result, lineage: Lineage, uncertain: Mapping[str, Input], slopes: Mapping[str, Floats]
) -> Result:
    u_si, dof = uncertainty(lineage.linear, lineage.stated)
    joined = form_of(exact.value).joined
    u = joined(u_si) / parse_any_unit(exact.unit).scale
    terms = (
        term for name, given in uncertain.items() for term in _terms(exact, u, name, given, slopes[name])
    )
    budget = sorted(terms, key=lambda term: -np.abs(term.contribution).sum())
    reach = plain(partwise(np.multiply, joined(coverage_factor(exact.coverage, dof)), u))
    interval = (exact.value - reach, exact.value + reach)
    return replace(
        exact, u=plain(u), dof=plain(joined(dof)), interval=interval, budget=tuple(budget), lineage=lineage
    )


def _terms(exact: Result, u: Floats, name: str, given: Input, slopes: Floats) -> Iterator[Term]:
    """A term for each uncertain entry or part of one input. `u` is the result's, in its unit."""
    unit, shape = exact.formula.symbols[name].unit, entry_shape(exact.formula, name, given)
    scale, form = parse_any_unit(exact.unit).scale, given.form
    for entry in np.ndindex(shape):
        at, piece = (..., *entry), given.piece_at(entry)
        if not given.u[at].any():
            continue
        is_angle = form == POLAR and entry[-1] == 1
        own = parse_unit("deg") if is_angle else unit_at(unit, entry[: len(entry) - form.axes])
        own_u, sensitivity = np.asarray(given.u[at] / own.scale), slopes[at] * own.scale / scale
        beside_entries = own_u.reshape(own_u.shape + (1,) * exact.formula.ranks.get(exact.symbol, 0))
        contribution = times(sensitivity, beside_entries) + 0.0  # Turns -0.0 into 0.0.
        yield Term(
            symbol=form.label(name, entry),
            value=plain(own.from_si(given.value[at])),
            u=plain(own_u),
            unit=own.text,
            distribution=piece.distribution.name,
            dof=piece.dof,
            sensitivity=plain(sensitivity + 0.0),
            contribution=plain(contribution),
            share=plain(partwise(_share, contribution, u)),
            origin=None if shape else given.origin,
        )


def _share(contribution: Floats, u: Floats) -> Floats:
    with np.errstate(all="ignore"):
        return np.where(u > 0, (contribution / u) ** 2, 0)


def _sample(
    linear: Result,
    lineage: Lineage,
    crossings: Crossings,
    forms: Mapping[str, NumberForm],
    settings: Settings,
    width: int,
) -> tuple[MonteCarlo, list[str]]:
    unit = parse_any_unit(linear.unit)

    def watched(*drawn: Floats) -> Floats:
        values = retraced(crossings.trial, joined_draws(forms, drawn))
        crossings.count(values)
        return np.broadcast_to(unpacked(unit.from_si(values[linear.symbol])), (len(drawn[0]), *lineage.shape))

    usual = DEFAULT_DRAWS if settings.method == "monte-carlo" else _CHECKING_DRAWS
    halvings = ((width - 1) // _FULL_WIDTH).bit_length()
    draws = max(usual >> halvings, 1) if settings.draws is None else settings.draws
    sampled, doubts = sample(replace(lineage, rule=watched), settings.seed, draws, settings.coverage)

    def joined(figure: Value) -> Value:
        return plain(form_of(linear.value).joined(np.asarray(figure)))

    return with_figures(sampled, joined, joined), doubts
