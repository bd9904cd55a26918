"""How far a value may be off: integrals and endless sums are approximated, and rounding can blur a root."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from formulasheet.calculate.batches import in_any_entry, over_entries, point_warning
from formulasheet.calculate.candidates import gap_slope
from formulasheet.calculate.plan import Move, Route
from formulasheet.calculate.result import Result
from formulasheet.calculate.slopes import rate_of_step
from formulasheet.calculate.solution import ExactSolution
from formulasheet.equations.rounding import with_rounding
from formulasheet.equations.values import is_approximated, method_error
from formulasheet.quantities.arrays import Floats
from formulasheet.quantities.formatting import PLAIN
from formulasheet.quantities.mixed import MixedUnit, parse_any_unit
from formulasheet.records.formula import Formula

#: There is a warning if the error passes this share of an exact value, or this share of an uncertainty.
_OF_VALUE, _OF_U = 1e-6, 0.05
_SHARES = 10.0 ** np.arange(-10, 0)  # The first is that of the last digit which is printed.


def errors_along(formula: Formula, route: Route, values: Mapping[str, Floats]) -> dict[str, Floats]:
    """The method error of each symbol of the route that has one, in SI and to first order."""
    errors: dict[str, Floats] = {}
    for move in route:
        carried = [rate_of_step(formula, values, move, {n: errors[n]}) for n in move.needs if n in errors]
        if is_approximated(move.link) and move.is_array_formula:
            carried.append(np.asarray(method_error(move.branches[0].expression, values, formula.ranks)))
        elif is_approximated(move.link) and not move.is_count:
            slope = gap_slope(move, values, formula.ranks)
            with np.errstate(all="ignore"):
                carried.append(method_error(move.link.difference, values, formula.ranks) / slope)
        elif not move.branches and not move.is_count and (blur := _blur(formula, move, values)).any():
            carried.append(blur)
        if carried:
            sizes = (np.nan_to_num(np.abs(each), posinf=0) for each in carried)
            errors[move.symbol] = sum(sizes, np.zeros(values[move.symbol].shape))
    return errors


def _blur(formula: Formula, move: Move, values: Mapping[str, Floats]) -> Floats:
    """How far from a root the sides first differ by more than rounding. It is 0 if that shows in no digit."""
    root = values[move.symbol]
    shares = _SHARES.reshape(-1, *(1,) * root.ndim)
    is_told = np.asarray(True)
    for side in (-1, 1):
        there = {**values, move.symbol: root * (1 + side * shares)}
        gap, _, error = with_rounding(move.link.difference, there, formula.ranks)
        is_told = is_told & ~(np.abs(gap) <= error)
    first = is_told.argmax(axis=0)
    return np.where(first > 0, _SHARES[first] * np.abs(root), 0)


def error_of(solution: ExactSolution) -> Floats:
    """The method error of the solution's symbol, in SI."""
    found, rank = np.zeros(solution.si.shape), solution.formula.ranks.get(solution.symbol, 0)
    for piece in solution.pieces:
        errors = errors_along(solution.formula, piece.trial.plan.route, piece.trial.values)
        if solution.symbol in errors:
            found = np.where(over_entries(piece.points, rank), errors[solution.symbol], found)
    return found


def with_error_warning(result: Result) -> Result:
    """The result, with a warning if its method error takes many of its digits, or matters beside its uncertainty."""
    u, error = np.abs(result.u), np.asarray(result.method_error)
    matters = error > np.where(u > 0, _OF_U * u, _OF_VALUE * np.abs(result.value))
    if not matters.any():
        return result
    unit = parse_any_unit(result.unit)
    size = PLAIN.value(error if isinstance(unit, MixedUnit) else error[matters].max(), 1, unit)
    cause = "rounding blurs the root"
    if any(is_approximated(step.link) for step in result.steps):
        cause = "an integral or an endless sum is only approximated"
    points = in_any_entry(matters, result.formula.ranks.get(result.symbol, 0))
    gist = f"{result.symbol} has few sure digits, as {cause}"
    warning = point_warning(points, gist, f"{result.symbol} may be off by {size}, as {cause}")
    return replace(result, warnings=(*result.warnings, warning))
