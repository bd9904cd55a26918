"""The derivatives of a solution by each entry of its uncertain inputs, by the chain rule through its steps."""

import math
from collections.abc import Callable, Mapping
from functools import lru_cache, partial

import numpy as np

from formulasheet.calculate.batches import batch_shape, over_entries
from formulasheet.calculate.complex_parts import unpacked, without_noise
from formulasheet.calculate.given import Input
from formulasheet.calculate.inputs import entry_shape
from formulasheet.calculate.overflow import without_overflow
from formulasheet.calculate.plan import Move
from formulasheet.calculate.solution import ExactSolution
from formulasheet.calculate.trials import PlanTrial
from formulasheet.equations.derivative import ZERO, derivative
from formulasheet.equations.tree import Name, Node
from formulasheet.equations.values import evaluate
from formulasheet.errors import SheetError
from formulasheet.quantities.arrays import Floats, Indices
from formulasheet.records.formula import Formula
from formulasheet.uncertainty.linear import Linear, through

_MOST_ENTRIES = 20_000  # Each entry of an input costs a pass over the whole of it.
_MOST_SLOPES = 50_000_000
_CHUNK_NUMBERS = 2**21  # So many numbers of one symbol's rates are held at a time.


def slopes_by(solution: ExactSolution, name: str, given: Input) -> Floats:
    """The derivatives of the solution by one input, in SI. They are complex if the result is.

    The axes are the batch's, then the result's, then the input's. An exact entry gets 0.
    """
    formula, shape = solution.formula, solution.si.shape
    entries, out_rank = entry_shape(formula, name, given), formula.ranks.get(solution.symbol, 0)
    size, count = math.prod(entries), math.prod(shape)
    if entries and (len(_uncertain_places(given, size)) > _MOST_ENTRIES or count * size > _MOST_SLOPES):
        cause = f"{name} has {size:,} entries, too many to follow into {count:,} of {solution.symbol}"
        raise SheetError(cause, f"Split the calculation, or give {name} without ±")
    slopes = np.zeros(shape + entries, dtype=solution.si.dtype)
    for piece in (piece for piece in solution.pieces if name in piece.trial.values):
        effect = partial(_rate_of_result, piece.trial, name)
        found = _by_entries(effect, given, entries, solution.si, out_rank, piece.trial.values)
        np.copyto(slopes, found, where=over_entries(piece.points, out_rank + len(entries)))
    return slopes


def slopes_of(node: Node, formula: Formula, values: Mapping[str, Floats], name: str, given: Input) -> Floats:
    """As `slopes_by`, for any expression at these values."""
    value = evaluate(node, values, formula.ranks)
    out_rank = value.ndim - len(batch_shape(values, formula.ranks))

    def effect(rate: Floats) -> Floats:
        return _rate_of(node, formula, values, {name: rate})

    return _by_entries(effect, given, entry_shape(formula, name, given), value, out_rank, values)


def effect_of(linear: Linear, slopes: Floats, rank: int, out_rank: int) -> Linear:
    """`through`, for slopes that may be complex. The output then has a last axis for its parts."""
    if not np.iscomplexobj(slopes):
        return through(linear, slopes, rank, out_rank)
    return through(linear, np.moveaxis(unpacked(slopes), -1, -1 - rank), rank, out_rank + 1)


def _by_entries(
    effect: Callable[[Floats], Floats],
    given: Input,
    entries: tuple[int, ...],
    output: Floats,
    out_rank: int,
    values: Mapping[str, Floats],
) -> Floats:
    """The effect of each uncertain entry on an output. Many are found at once, as a further batch."""
    size, shape = math.prod(entries), output.shape
    places = _uncertain_places(given, size)
    widest = max(1, math.prod(shape), *(value.size for value in values.values()))
    count = max(_CHUNK_NUMBERS // widest, 1)
    slopes = np.zeros((size, *shape), dtype=output.dtype)
    for start in range(0, len(places), count):
        some = places[start : start + count]
        one_hot = (np.arange(size) == some[:, np.newaxis]).astype(np.float64)
        rates = one_hot.reshape(len(some), *(1,) * (len(shape) - out_rank), *entries)
        slopes[some] = without_noise(effect(given.form.rate(given.value, rates)))
    return np.moveaxis(slopes, 0, -1).reshape(shape + entries)


def _uncertain_places(given: Input, size: int) -> Indices:
    return np.flatnonzero(given.u.reshape(-1, size).any(axis=0))


def _rate_of_result(trial: PlanTrial, name: str, rate: Floats) -> Floats:
    """How fast the last symbol of the route moves while one input moves at this rate."""
    rates = {name: rate}
    for move in trial.plan.route:
        if not rates.keys().isdisjoint(move.needs):
            moving = {each: rates[each] for each in move.needs if each in rates}
            rates[move.symbol] = rate_of_step(trial.formula, trial.values, move, moving)
    return rates.get(trial.plan.route[-1].symbol, np.zeros(()))


def rate_of_step(
    formula: Formula, values: Mapping[str, Floats], move: Move, rates: Mapping[str, Floats]
) -> Floats:
    """How fast the move's symbol moves. A real one takes the real part of what a complex link asks of it."""
    rate = free_rate(formula, values, move, rates)
    return rate if move.symbol in formula.complex_names else rate.real


def free_rate(
    formula: Formula, values: Mapping[str, Floats], move: Move, rates: Mapping[str, Floats]
) -> Floats:
    """The rate that keeps the link true, even if it takes a real symbol off the real axis."""
    if move.is_array_formula:
        return _rate_of(move.branches[0].expression, formula, values, rates)
    # By the implicit function theorem, so the link need not be solved for the symbol.
    gap = partial(_rate_of, move.link.difference, formula, values)
    push, along = gap(rates), gap({move.symbol: np.ones(())})
    with np.errstate(all="ignore"):
        if move.symbol not in formula.complex_names:
            return np.asarray(-push / along)
        across = gap({move.symbol: np.asarray(1j)})  # With conj, this is not j times the other.
        turned = 1j * (along.conj() * push).imag - (across.conj() * push).imag
        return np.asarray(turned / (across.conj() * along).imag)


def _rate_of(
    node: Node, formula: Formula, values: Mapping[str, Floats], rates: Mapping[str, Floats]
) -> Floats:
    named = {_rate_name(name): rate for name, rate in rates.items()}
    ranks = {_rate_name(name): formula.ranks[name] for name in rates if name in formula.ranks}
    return evaluate(_differential(node, tuple(rates)), {**values, **named}, {**formula.ranks, **ranks})


@lru_cache(maxsize=1024)
def _differential(node: Node, moving: tuple[str, ...]) -> Node:
    return without_overflow(derivative(node, {name: Name(_rate_name(name)) for name in moving}) or ZERO)


def _rate_name(name: str) -> str:
    return f"rate of {name}"  # No symbol's name has a space.
