"""The value that produced a result is among the roots, for every formula and real scalar of our two sheets."""

import math
from contextlib import suppress

import numpy as np

from formulasheet import SheetError
from formulasheet.calculate.roots import attempt
from formulasheet.calculate.solver import Solver
from formulasheet.equations.derivative import ONE, ZERO, derivative
from formulasheet.equations.rounding import with_rounding
from formulasheet.equations.tree import functions_in, names
from formulasheet.equations.values import evaluate, is_approximated, method_error
from formulasheet.publish.calculator.starting import starting_values

POINTS = 4
WAVES = {"sin", "cos", "tan", "cot", "round", "mod"}
PRINTED = 1e-10  # The last digit that eval prints, as a share of the value.


def drawn(symbol, example, rng):
    """Within its range; with none, mostly near its example, but up to a thousand times larger or smaller."""
    if symbol.shape or symbol.is_complex or symbol.value is not None:
        return np.asarray(example)
    value = rng.uniform(*symbol.range) if symbol.range else example * 1000 ** rng.uniform(-1, 1) ** 3
    return np.asarray(max(np.round(value), 1.0) if symbol.integer else value)


def forward(formula, moves, values):
    """One symbol of a link, found from the others in the simplest way that works."""
    for move in sorted(moves, key=lambda move: (not move.is_direct, len(move.branches) != 1)):
        if values.keys() >= set(move.needs):
            with suppress(SheetError):
                found = attempt(formula, move, values, None, None)
                if found.counts > 0 and np.any(found.step.si):
                    return {move.symbol: np.asarray(found.step.si)}
    return {}


def ways_back(formula, rng):
    """Each move, with values at which its link holds."""
    solver = Solver.of(formula).with_inputs({})
    formula, examples = solver.formula, {**starting_values(solver, ()), **formula.constants}
    for link in dict.fromkeys(move.link for move in solver.moves):
        moves = [move for move in solver.moves if move.link == link]
        for _ in range(1 if is_approximated(link) else POINTS):
            values = {n: drawn(formula.symbols[n], examples[n], rng) for n in names(link) if n in examples}
            values |= {name: examples[name] for name in formula.lengths if name in values}
            if result := forward(formula, moves, values):
                back = (m for m in moves if m.symbol not in (*result, *formula.shapes) and not m.is_count)
                yield from ((formula, move, values | result) for move in back)


def allowance(formula, move, values):
    """How far the rounding of a link, and the error of its integrals, can move the root: there, and back."""
    gap = move.link.difference
    error = with_rounding(gap, values, formula.ranks).error + method_error(gap, values, formula.ranks)
    slope = evaluate(derivative(gap, {move.symbol: ONE}) or ZERO, values, formula.ranks)
    return 2 * np.max(error) / np.max(np.abs(slope)) if np.any(slope) else math.inf


def interval(formula, move, true):
    """Where to look. A search through integrals needs ends, and the roots of a wave with no range never end."""
    stated = formula.symbols[move.symbol].range
    if is_approximated(move.link) or (not stated and not move.branches and functions_in(move.link) & WAVES):
        reach = 0.5 if is_approximated(move.link) else 1e-3
        return true - reach * abs(true), true + reach * abs(true)
    return stated if stated and stated[0] <= true.real <= stated[1] else (-math.inf, math.inf)


def test_the_value_that_produced_a_result_is_among_its_roots(our_sheet):
    rng, formulas = np.random.default_rng(0), our_sheet.formulas.values()
    tried = set()
    for formula, move, values in (way for each in formulas for way in ways_back(each, rng)):
        true, allowed = values[move.symbol].item(), allowance(formula, move, values)
        if allowed < 1e-3 * abs(true):  # Or else rounding has left too little of it in the result.
            roots = attempt(formula, move, values, interval(formula, move, true), None).roots
            assert np.any(np.abs(roots - true) <= allowed + PRINTED * abs(true)), (formula.id, move, values)
            tried.add((formula.id, move.symbol))
    assert len(tried) > 2 * len(formulas)
