"""Carrying out one move: finding its roots for a whole batch of inputs, and saying why if there is not just one."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from formulasheet.calculate.batches import (
    BatchShape,
    at_points,
    batch_shape,
    first_point,
    in_every_entry,
    index_text,
)
from formulasheet.calculate.candidates import (
    GIVE_ENDS,
    MOST_COUNTED,
    SearchGivenUp,
    branch_value,
    closed_form,
    is_flat,
    needs_bounds,
    roots_of,
)
from formulasheet.calculate.discontinuities import jumps_in
from formulasheet.calculate.plan import Move
from formulasheet.calculate.regimes import admits_negative
from formulasheet.calculate.result import Step, plain
from formulasheet.calculate.undefined import no_value
from formulasheet.equations.printers.text import to_text
from formulasheet.equations.search import EVERYWHERE, POSITIVE
from formulasheet.errors import SheetError
from formulasheet.quantities.arrays import Floats, Indices, Span, is_inside
from formulasheet.quantities.formatting import PLAIN
from formulasheet.quantities.mixed import unit_at
from formulasheet.records.formula import Formula
from formulasheet.records.symbols import Symbol

_SHOWN_ROOTS = 6


class Sieve(NamedTuple):
    """Counts the conditions that each root breaks, given its point in a flattened batch of this shape."""

    shape: BatchShape
    faults: Callable[[Indices, Floats], Indices]


@dataclass(frozen=True)
class Attempt:
    """A move, carried out. `counts` has the number of roots at each point; the step has one of them, or NaN.

    `roots` are those sought in the `intervals`, and `owners` their points. With no intervals, it was just evaluated.
    """

    formula: Formula
    move: Move
    step: Step
    counts: Indices
    owners: Indices
    roots: Floats
    intervals: list[Span]

    def error(self, where: str | None = None) -> SheetError:
        """What is wrong at the first point that has no single root. `where` names it, in place of its index."""
        formula, move, shape = self.formula, self.move, self.counts.shape
        point, symbol = first_point(self.counts != 1, shape), formula.symbols[move.symbol]
        where = index_text(point, shape) if where is None else where
        inputs = {name: np.asarray(value) for name, value in self.step.inputs.items()}
        listed = at_points(inputs, formula.ranks, shape, [point])
        if self.intervals and len(roots := np.unique(self.roots[self.owners == point])):
            within = next((each for each in self.intervals if is_inside(roots, each).all()), EVERYWHERE)
            if (flat := is_flat(formula, move, listed, np.zeros(len(roots), np.intp), roots)).any():
                near = values_text(symbol, roots[flat][flat.sum() // 2])
                cause = (
                    f"{move.symbol} has several roots{where}: a whole stretch of values fits, such as {near}"
                )
                return SheetError(cause, f"There {to_text(move.link)} does not depend on {move.symbol}")
            return several_roots(symbol, roots, within, where)
        if error := no_value(formula, move, at_points(inputs, formula.ranks, shape, point), where):
            return error
        if self.intervals:
            return _no_root(formula, move, listed, self.intervals[-1], where)
        cause = f"{move.symbol} has no finite value{where}: {to_text(move.link)} is undefined here"
        return SheetError(
            cause, "Look for a division by zero, a singular matrix or the root of a negative number"
        )


def attempt(
    formula: Formula, move: Move, values: Mapping[str, Floats], within: Span | None, sieve: Sieve | None
) -> Attempt:
    """Find the move's symbol at every point of a batch.

    With `within`, only a root in there will do. Without, the roots in the symbol's range come first; failing
    those the positive ones, and failing those any. Of several, the sieve keeps those with the fewest faults.
    """
    symbol = formula.symbols[move.symbol]
    inputs = {name: values[name] for name in move.needs}
    intervals: list[Span] = []
    if move.is_array_formula or (move.is_direct and within is None):
        found = closed_form(formula, move, inputs)
        counts = in_every_entry(np.isfinite(found), len(symbol.shape)).astype(np.intp)
        owners = np.flatnonzero(counts)
        roots = np.empty(0) if symbol.shape else found.ravel()[owners]
    else:
        intervals = [within] if within else preferred_spans(formula, move)
        shape = sieve.shape if sieve else batch_shape(inputs, formula.ranks)
        owners, roots = _preferred_roots(formula, move, inputs, shape, intervals)
        every = at_points(inputs, formula.ranks, shape, np.arange(math.prod(shape)))
        times = 1 + is_flat(formula, move, every, owners, roots)  # A stretch of roots is more than one.
        owners, roots = np.repeat(owners, times), np.repeat(roots, times)
        if sieve and len(np.unique(owners)) < len(owners):
            owners, roots = _sifted(owners, roots, sieve)
        counts = np.bincount(owners, minlength=math.prod(shape)).reshape(shape)
        found = np.full(shape, np.nan, dtype=roots.dtype)
        found.flat[owners] = roots
    taken = (
        b.expression
        for b in move.branches
        if not intervals or np.array_equal(branch_value(b, inputs, formula.ranks), found)
    )
    shown = {name: plain(value) for name, value in inputs.items()}
    link = move.part_of or move.link
    step = Step(
        move.symbol, move.equation, link, next(taken, None), shown, plain(found), partner=move.partner
    )
    return Attempt(formula, move, step, counts, owners, roots, intervals)


def preferred_spans(formula: Formula, move: Move) -> list[Span]:
    """Where the symbol is sought, in turn: in its range, above zero unless it may be negative, and anywhere."""
    usual = EVERYWHERE if admits_negative(formula, move) else POSITIVE
    return list(dict.fromkeys(filter(None, (formula.symbols[move.symbol].range, usual, EVERYWHERE))))


def values_text(symbol: Symbol, *values: float, between: str = ", ", entry: Sequence[int] = ()) -> str:
    """Values in SI, as a list that ends in the unit of the symbol, or of its entry."""
    unit = unit_at(symbol.unit, entry)
    return between.join(_number(unit.from_si(np.asarray(value))) for value in values) + PLAIN.suffix(unit)


def _number(value: Floats) -> str:
    return f"({PLAIN.value(value)})" if np.iscomplexobj(value) else PLAIN.value(float(value))


def _preferred_roots(
    formula: Formula, move: Move, inputs: Mapping[str, Floats], shape: BatchShape, intervals: list[Span]
) -> tuple[Indices, Floats]:
    """Each point's roots in the first interval that has any, and the points to which they belong."""
    owners, roots, waiting = [], [], np.arange(math.prod(shape))
    for within in intervals:
        there = at_points(inputs, formula.ranks, shape, waiting)
        points, found = roots_of(formula, move, there, len(waiting), within)
        owners.append(waiting[points])
        roots.append(found)
        waiting = np.delete(waiting, points)
        if not len(waiting):
            break
    return np.concatenate(owners), np.concatenate(roots)


def _sifted(owners: Indices, roots: Floats, sieve: Sieve) -> tuple[Indices, Floats]:
    faults = sieve.faults(owners, roots)
    fewest = np.full(math.prod(sieve.shape), faults.max())
    np.minimum.at(fewest, owners, faults)
    kept = faults == fewest[owners]
    return owners[kept], roots[kept]


def several_roots(symbol: Symbol, roots: Floats, within: Span, where: str = "") -> SheetError:
    listed = _listed_roots(symbol, np.sort(roots))
    cause = f"{symbol.name} has several roots{span_text(symbol, within)}{where}: {listed}"
    both = ", which bounds both its parts" if symbol.is_complex else ""
    return SheetError(cause, f"Choose one with --within LOW HIGH{both}")


def _no_root(
    formula: Formula, move: Move, values: Mapping[str, Floats], within: Span, where: str
) -> SheetError:
    symbol = formula.symbols[move.symbol]
    if needs_bounds(move, within):
        cause = f"{symbol.name} is inside the integral of a wave, so it is sought only between two ends"
        return SheetError(cause, GIVE_ENDS)
    cause = f"{symbol.name} has no root{span_text(symbol, within)}{where}"
    elsewhere = _roots_anywhere(formula, move, values)
    if elsewhere is None:
        return SheetError(cause, "Check the inputs and their units, or look elsewhere with --within LOW HIGH")
    if move.is_count and not len(elsewhere):
        remedy = f"Check the inputs; to try others than the first {MOST_COUNTED:,}, use --within LOW HIGH"
        return SheetError(f"{cause}: no whole number fits {to_text(move.link)}", remedy)
    if any(jumps_in(move.link)) and not len(elsewhere):
        remedy = "It may jump past the value. Check the inputs and their units"
        return SheetError(f"{cause}: the sides of {to_text(move.link)} are never equal", remedy)
    if move.is_boundary and not len(elsewhere):
        remedy = f"It holds for every {symbol.name} or for none; give one to see which"
        return SheetError(f"{cause}: the sides of {to_text(move.link)} are never equal", remedy)
    if not len(elsewhere):
        remedy = "Check the inputs and their units"
        kind = "" if symbol.is_complex else "real "
        return SheetError(f"{cause}: no {kind}value fits {to_text(move.link)}", remedy)
    nearest = elsewhere[np.argsort(np.abs(elsewhere - np.clip(elsewhere.real, *within)))]
    cause = f"{cause}; outside there: {_listed_roots(symbol, nearest)}"
    remedy = "Check the inputs and their units, or look there with --within LOW HIGH"
    return SheetError(cause, remedy)


def _roots_anywhere(formula: Formula, move: Move, values: Mapping[str, Floats]) -> Floats | None:
    """Every root at one point, whatever its size and sign. None if it would take too long to look."""
    try:
        return None if needs_bounds(move, EVERYWHERE) else roots_of(formula, move, values, 1, EVERYWHERE)[1]
    except SearchGivenUp:
        return None


def _listed_roots(symbol: Symbol, roots: Floats) -> str:
    """The first few of them, in ascending order."""
    more = " and more" if len(roots) > _SHOWN_ROOTS else ""
    return values_text(symbol, *np.sort(roots[:_SHOWN_ROOTS])) + more


def span_text(symbol: Symbol, within: Span) -> str:
    """Such as ' above zero' or ' from 1 to 2 m'; empty for all values."""
    if within in (POSITIVE, EVERYWHERE):
        return " above zero" if within == POSITIVE else ""
    return f" from {values_text(symbol, *within, between=' to ')}"
