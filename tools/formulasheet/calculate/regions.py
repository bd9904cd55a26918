"""Where inequalities hold, as one symbol moves. The calculator's regions.js does the same in the browser.

The truth can change at a root of a link, but also at a pole, at a step, at the edge of a `when` or where a side
becomes undefined. So it is tried along a grid, beside every root and between the roots, and each change is bisected.
"""

import itertools
import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np

from formulasheet.calculate.batches import Mask, in_any_entry, in_every_entry
from formulasheet.calculate.candidates import needs_bounds, roots_of
from formulasheet.calculate.plan import Move
from formulasheet.calculate.regimes import SolvingPlan
from formulasheet.calculate.roots import preferred_spans, span_text
from formulasheet.calculate.trials import PlanTrial, Wanted, follow_plan
from formulasheet.calculate.verdicts import compared
from formulasheet.equations.conditions import bounds_on
from formulasheet.equations.scanning import bisect
from formulasheet.equations.search import EVERYWHERE, can_be_flat, grid_over
from formulasheet.equations.values import SLACK
from formulasheet.errors import SheetError
from formulasheet.quantities.arrays import Floats, Span, is_inside
from formulasheet.quantities.formatting import PLAIN
from formulasheet.quantities.unit import Unit
from formulasheet.records.formula import Formula
from formulasheet.records.symbols import Symbol

_MOST_SHOWN = 6  # Of the stretches in which it holds.
MOST_EDGES = 2 * _MOST_SHOWN
_BESIDE = 1e-6  # How far from a root the truth is tried, as a share of it.
_ROUND_DIGITS = 9  # An edge that lies within rounding of a number with so few digits is that number.


class Edge(NamedTuple):
    """A value in SI at which the truth changes, and whether the inequalities hold below it, on it and above it."""

    si: float
    below: bool
    on: bool
    above: bool
    is_root: bool

    @property
    def relation(self) -> str:
        """How the values that hold relate to the edge: "<=" if they lie below it and on it."""
        if self.below == self.above:
            return "=" if self.on else "!="
        return ("<" if self.below else ">") + ("=" if self.on else "")


@dataclass(frozen=True)
class Region:
    """The edges in a `span`, from low to high. With none, `is_all` says whether it holds for every value or none.

    `usual` is the part of the span in which the symbol is sought first. Not all the `roots` of the links are edges.
    """

    span: Span
    edges: tuple[Edge, ...]
    is_all: bool
    usual: Span
    roots: Floats

    @property
    def usual_roots(self) -> list[Edge]:
        """The edges that are roots; if some of them lie in the usual span, only those."""
        roots = [edge for edge in self.edges if edge.is_root]
        return [edge for edge in roots if is_inside(np.asarray(edge.si), self.usual)] or roots

    def pieces(self) -> Iterator[tuple[Edge | None, Edge | None]]:
        """The two ends of each stretch that holds; None for an end of the span. A single value is both its ends."""
        for low, high in itertools.pairwise((None, *self.edges, None)):
            if low and low.relation == "=":
                yield low, low
            if low.above if low else high and high.below:
                yield low, high

    def around(self, edge: Edge) -> Span:
        """An interval that holds no other edge or root."""
        distances = np.abs(np.array([*self.roots, *(other.si for other in self.edges)]) - edge.si)
        reach = float(distances[distances > 0].min(initial=abs(edge.si) or 1)) / 2
        return max(edge.si - reach, self.span[0]), min(edge.si + reach, self.span[1])


@dataclass(frozen=True)
class Inequalities:
    """The inequalities that bound one symbol, with the values of all the others.

    The `plans` each end in a boundary of one symbol. `fixed` is the equation that the caller chose, if any.
    """

    formula: Formula
    plans: Sequence[SolvingPlan]
    known: Mapping[str, Floats]
    fixed: int | None

    def region(self, within: Span | None) -> Region | None:
        """Where they hold. Without `within`, this covers the usual span, or all values if boundaries lie beyond it.

        It is None if no inequality applies, if the inputs do not tell which does, or if a symbol on the way has no
        single value.
        """
        trials = self._trials(np.ones(()))
        is_told = all(not (trial.is_open & bool(trial.replaceable(self.fixed))) for trial in trials)
        if not is_told or any(trial.is_ambiguous for trial in trials) or not any(t.is_solved for t in trials):
            return None
        usual = within or preferred_spans(self.formula, self.plans[0].route[-1])[0]
        is_unclaimed = all(t.fails(t.replaceable(self.fixed)).all() for t in self._trials(grid_over(*usual)))
        if is_unclaimed or any(needs_bounds(plan.route[-1], usual) for plan in self.plans):
            return None
        found = self._region_in(usual)
        # Far out, a wave turns between any two points of the grid.
        if len(found.edges) > MOST_EDGES and math.isinf(usual[1]):
            cause = f"{self.symbol} has more than {MOST_EDGES} boundaries, and they may never end"
            raise SheetError(cause, "Choose some with --within LOW HIGH")
        if within or usual == EVERYWHERE or any(needs_bounds(p.route[-1], EVERYWHERE) for p in self.plans):
            return found
        wider = self._region_in(EVERYWHERE)
        adds = any(self._is_another(edge, found) for edge in wider.edges)
        return replace(wider, usual=usual) if adds and len(wider.edges) <= _MOST_SHOWN else found

    @property
    def symbol(self) -> str:
        return self.plans[0].route[-1].symbol

    def _is_another(self, edge: Edge, usual: Region) -> bool:
        """Whether it is a boundary outside the usual span that is neither a mirror image nor assumed away."""
        low, high = bounds_on(self.symbol, self.formula.assumes, self.formula.constants)
        is_mirrored = any(math.isclose(edge.si, -own.si) for own in usual.edges)
        is_new = not is_inside(np.asarray(edge.si), usual.span) and not is_mirrored
        return edge.is_root and is_new and low < edge.si < high

    def _region_in(self, span: Span) -> Region:
        roots = np.unique(np.concatenate([self._roots(trial, move, span) for trial, move in self._steps()]))
        beside = np.concatenate([roots * (1 - _BESIDE), roots * (1 + _BESIDE)])
        x = np.unique(np.concatenate([grid_over(*span), roots, beside, roots[1:] / 2 + roots[:-1] / 2]))
        holds, is_even = self._truth(x)
        # Elsewhere than at a root or on its plateau, sides that seem equal have only been lost in rounding.
        is_flat = any(can_be_flat(plan.route[-1].link) for plan in self.plans)
        on_limit = np.isin(x, roots) | (is_even & np.isin(x, beside) & is_flat)
        kept = on_limit | ~is_even
        x, holds, on_limit = x[kept], holds[kept], on_limit[kept]
        padded = np.pad(on_limit, 1)
        is_alone = on_limit & ~padded[:-2] & ~padded[2:]
        edges = []
        for index in np.flatnonzero(is_alone).tolist():
            below, above = (bool(holds[i]) if 0 <= i < len(x) else False for i in (index - 1, index + 1))
            edges.append(Edge(float(x[index]), below, bool(holds[index]), above, is_root=True))
        changes = np.flatnonzero((holds[1:] != holds[:-1]) & ~is_alone[1:] & ~is_alone[:-1])
        ends_plateau = on_limit[changes] | on_limit[changes + 1]
        edges += self._bisected(x[changes], x[changes + 1], holds[changes], ends_plateau)
        real = sorted(edge for edge in edges if not edge.below == edge.on == edge.above)
        return Region(span, tuple(real), is_all=bool(holds.all()) and len(x) > 0, usual=span, roots=roots)

    def _bisected(self, lows: Floats, highs: Floats, below: Mask, ends_plateau: Mask) -> Iterator[Edge]:
        near, _ = bisect(lambda x: self._truth(x)[0] == below, lows, highs)
        for x, step, holds_below, is_flat in zip(
            near.tolist(), highs - lows, below.tolist(), ends_plateau, strict=True
        ):
            rounded = 0.0 if abs(x) < SLACK * step else float(f"{x:.{_ROUND_DIGITS}g}")
            is_round = not rounded or math.isclose(x, rounded, rel_tol=10 * SLACK)
            is_on = is_round and bool(self._truth(np.asarray(rounded), exactly=not is_flat)[0])
            yield Edge(rounded if is_round else x, holds_below, is_on, not holds_below, is_root=False)

    def _steps(self) -> Iterator[tuple[PlanTrial, Move]]:
        trials = zip(self._trials(np.ones(())), self.plans, strict=True)
        return ((trial, plan.route[-1]) for trial, plan in trials if trial.is_solved)

    def _roots(self, trial: PlanTrial, move: Move, span: Span) -> Floats:
        values = {**self.known, **trial.values}
        return roots_of(self.formula, move, {n: values[n][np.newaxis] for n in move.needs}, 1, span)[1]

    def _trials(self, x: Floats) -> list[PlanTrial]:
        """Each plan without its last move, at these values of the symbol."""
        known = {**self.known, self.symbol: x}
        return [
            follow_plan(self.formula, replace(p, route=p.route[:-1]), known, Wanted()) for p in self.plans
        ]

    def _truth(self, x: Floats, exactly: bool = False) -> tuple[Mask, Mask]:
        """Where every link that applies holds, and where the sides of one are equal but for rounding.

        With `exactly`, it holds on the limit only if the sides are equal to the last bit, as they are not at a pole.
        """
        judged = {plan.route[-1].link: np.zeros(x.shape, dtype=bool) for plan in self.plans}
        holds, is_even = np.ones(x.shape, dtype=bool), np.zeros(x.shape, dtype=bool)
        for trial, link in zip(self._trials(x), (plan.route[-1].link for plan in self.plans), strict=True):
            applies = trial.is_solved & ~trial.fails(trial.replaceable(self.fixed)) & ~judged[link]
            found = compared(link, {**self.known, **trial.values, self.symbol: x}, self.formula.ranks)
            is_doubtful = exactly & found.is_even & (found.gap != 0)
            holds = holds & (in_every_entry(found.holds & ~is_doubtful, found.rank) | ~applies)
            is_even = is_even | (applies & in_any_entry(found.is_even, found.rank))
            judged[link] = judged[link] | applies
        return holds & np.any(list(judged.values()), axis=0), is_even


def region_text(symbol: Symbol, region: Region, unit: Unit) -> str:
    """Such as '-0.09 ≤ x ≤ 0.11', 'x < 1 m or x ≥ 2 m', or 'every x above zero'."""
    if not region.edges:
        return f"{'every' if region.is_all else 'no'} {symbol.name}{span_text(symbol, region.span)}"
    pieces = list(region.pieces())
    texts = (_piece_text(symbol.name, *piece, partial(_edge_text, unit)) for piece in pieces[:_MOST_SHOWN])
    return " or ".join(texts) + (" and more" if len(pieces) > _MOST_SHOWN else "")


def _piece_text(name: str, low: Edge | None, high: Edge | None, value: Callable[[Edge], str]) -> str:
    if low and low == high:
        return f"{name} = {value(low)}"
    if low and not high:
        return f"{name} {'≥' if low.on else '>'} {value(low)}"
    opening = f"{value(low)} {'≤' if low.on else '<'} " if low else ""
    return f"{opening}{name} {'≤' if high.on else '<'} {value(high)}" if high else name


def _edge_text(unit: Unit, edge: Edge) -> str:
    return PLAIN.measurement(unit.from_si(np.asarray(edge.si)) + 0.0, 0, unit)
