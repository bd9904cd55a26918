"""A symbol as it was found, before any uncertainty, and the warnings about the values on the way."""

import operator
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from formulasheet.calculate.batches import (
    BatchShape,
    Mask,
    at_every_point,
    in_any_entry,
    in_every_entry,
    over_entries,
    point_warning,
)
from formulasheet.calculate.choice import BatchPiece
from formulasheet.calculate.result import Step
from formulasheet.calculate.roots import preferred_spans, values_text
from formulasheet.calculate.trials import Wanted
from formulasheet.equations.search import POSITIVE
from formulasheet.equations.values import evaluate_ranked
from formulasheet.quantities.arrays import Floats, is_inside
from formulasheet.quantities.formatting import PLAIN
from formulasheet.records.formula import Formula
from formulasheet.records.symbols import Symbol
from formulasheet.uncertainty.sources import entry_name

COMPARE = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_WHOLE = 1e-6  # A value this near a whole number counts as one.


@dataclass(frozen=True)
class ExactSolution:
    """A symbol's value at the inputs' best estimates, and how it was found.

    It has a piece for each regime that a batch touches, and none if it is just a constant's value.
    """

    formula: Formula
    symbol: str
    pieces: tuple[BatchPiece, ...]
    wanted: Wanted

    @property
    def steps(self) -> tuple[Step, ...]:
        return tuple(step for piece in self.pieces for step in piece.steps)

    @property
    def shape(self) -> BatchShape:
        shapes = (shape for piece in self.pieces for shape in (piece.trial.shape, piece.points.shape))
        return np.broadcast_shapes(*shapes)

    @property
    def si(self) -> Floats:
        return self.values[self.symbol] if self.pieces else np.asarray(self.formula.constants[self.symbol])

    @property
    def values(self) -> dict[str, Floats]:
        """All that was read or found. What was found is NaN at points where no route passes through it."""
        values: dict[str, Floats] = {}
        for piece in self.pieces:
            found = {move.symbol for move in (*piece.trial.plan.route, *piece.trial.plan.checks)}
            for name, value in piece.trial.values.items():
                rank = self.formula.ranks.get(name, 0)
                if name == self.symbol or (name in found and len(self.pieces) > 1):
                    points = over_entries(piece.points, rank)
                    value = np.where(
                        points, at_every_point(value, rank, self.shape), values.get(name, np.nan)
                    )
                values[name] = value
        return values

    @property
    def relation(self) -> str:
        """Either "=" or "~="; for a boundary, the side on which the inequality holds, or "=" if that is unclear."""
        relations = {_relation(piece.steps, piece.points, self.formula.ranks) for piece in self.pieces}
        if len(relations) == 1:
            return relations.pop()
        return "~=" if "~=" in relations else "="


def _relation(steps: Sequence[Step], points: Mask, ranks: Mapping[str, int]) -> str:
    last = steps[-1]
    sign = last.link.relation
    if sign not in COMPARE:
        return "~=" if any(step.link.relation == "~=" for step in steps) else "="

    def holds(direction: int) -> Floats:
        """1 where the inequality holds just above the boundary (direction 1) or just below (-1); else 0."""
        nudged = last.si + direction * 1e-6 * np.where(last.si, np.abs(last.si), 1)
        values = {**last.inputs, last.symbol: nudged}
        gap, rank = evaluate_ranked(last.link.difference, values, ranks)
        return np.asarray(in_every_entry(COMPARE[sign](gap, 0), rank), dtype=np.float64)

    change = holds(1) - holds(-1)
    or_equal = "=" if sign in ("<=", ">=") else ""
    if np.all((change > 0) | ~points):
        return f">{or_equal}"
    return f"<{or_equal}" if np.all((change < 0) | ~points) else "="


def range_warnings(formula: Formula, values: Mapping[str, Floats]) -> Iterator[str]:
    """A warning for each value that is not what the record says of its symbol. NaN is passed over."""
    for name, value in values.items():
        symbol = formula.symbols[name]
        if symbol.range and (outside := ~is_inside(value, symbol.range) & ~np.isnan(value)).any():
            subject, entry = first_marked(symbol, value, outside)
            if (count := int(outside.sum())) > 1:
                subject += f", with {count - 1:,} more of its {value.size:,} values,"
            fault = f"is outside its range, {values_text(symbol, *symbol.range, between=' to ', entry=entry)}"
            yield point_warning(
                in_any_entry(outside, len(symbol.shape)), f"{name} {fault}", f"{subject} {fault}"
            )
        if symbol.integer and (broken := np.abs(value - value.round()) > _WHOLE).any():
            subject, fault = first_marked(symbol, value, broken)[0], "is not a whole number"
            yield point_warning(
                in_any_entry(broken, len(symbol.shape)), f"{name} {fault}", f"{subject} {fault}"
            )
        if symbol.value is None:
            continue
        if (changed := ~np.isclose(value, symbol.value, rtol=1e-12, atol=0)).any():
            own = PLAIN.si_value(symbol.value, symbol.unit)
            text = f"{name} is a constant, and the record has it as {own}"
            yield point_warning(in_any_entry(changed, len(symbol.shape)), text)


def sign_warnings(solution: ExactSolution) -> Iterator[str]:
    """A warning for each negative root of a symbol that has no range, and is sought above zero first."""
    formula = solution.formula
    for piece in solution.pieces:
        for move in piece.trial.plan.route:
            symbol, value = formula.symbols[move.symbol], piece.trial.values[move.symbol]
            if move.is_direct or symbol.shape or preferred_spans(formula, move)[0] != POSITIVE:
                continue
            if (negative := (value < 0) & piece.points).any():
                subject, _ = first_marked(symbol, np.broadcast_to(value, negative.shape), negative)
                fault = f"is negative, though the record does not mark {symbol.name} as signed"
                yield point_warning(negative, f"{symbol.name} {fault}", f"{subject} {fault}")


def first_marked(symbol: Symbol, value: Floats, marked: Mask) -> tuple[str, tuple[int, ...]]:
    """Such as 'x[2] = 3 m', and which entry that is."""
    index = tuple(np.argwhere(marked)[0].tolist())
    entry = index[len(index) - len(symbol.shape) :]
    return f"{entry_name(symbol.name, entry)} = {values_text(symbol, value[index], entry=entry)}", entry
