"""One law against measured rows: its residuals with their uncertainties, and the parameters of least χ².

An error that all rows share is one more unknown, in units of its uncertainty, whose square is added to χ². To first
order that is the χ² of the full covariance matrix, which so never has to be formed.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from formulasheet.deadline import keep_time
from formulasheet.equations import tree
from formulasheet.equations.derivative import ONE, derivative
from formulasheet.equations.tree import Node
from formulasheet.equations.values import evaluate
from formulasheet.judge.measured.laws import Law
from formulasheet.judge.measured.observations import Margin, Observations
from formulasheet.quantities.arrays import Floats, Value

#: A law is rejected if a χ² as large as its own has less than this probability.
SIGNIFICANCE = 0.001
#: With one row and no fit, the rule is E_n ≤ 1.
_ONE_ROW_LIMIT = 4.0
_SCANNED = np.outer([1, -1], 10.0 ** np.arange(-24, 24, 0.5)).ravel()
_SCANNED_ROWS = 40
#: A direction in which the residuals change by less than this share is lost in the error of their slopes.
_FLAT = 1e-7


def chi_squared_limit(rows: int, parameters: int) -> float:
    from scipy.special import chdtri

    return _ONE_ROW_LIMIT if rows == 1 else float(chdtri(rows - parameters, SIGNIFICANCE))


class Residuals(NamedTuple):
    """The two sides in each row, the larger of them, and the uncertainty of their difference that is the row's own."""

    left: Floats
    right: Floats
    size: Floats
    u: Floats

    @property
    def gap(self) -> Floats:
        return self.left - self.right


@dataclass(frozen=True)
class Misfit:
    """A law's residuals on some rows, as a function of its parameters. `typical` has a likely value of each."""

    law: Law
    rows: Observations
    constants: Mapping[str, Value]
    typical: Mapping[str, float]

    @cached_property
    def parameters(self) -> tuple[str, ...]:
        return tuple(name for name in self.typical if name in self.law.names)

    @cached_property
    def shared(self) -> dict[str, Margin]:
        return {name: margin for name, margin in self.rows.shared.items() if name in self.law.names}

    @property
    def limit(self) -> float:
        return chi_squared_limit(len(self.rows.labels), len(self.parameters))

    def with_model_error(self, amount: float) -> Misfit:
        margin = self.rows.model_error._replace(amount=amount)
        return replace(self, rows=replace(self.rows, model_error=margin))

    def residuals(
        self, parameters: Mapping[str, Any], shifts: Mapping[str, float] | None = None
    ) -> Residuals:
        """The residuals at these parameters. `shifts` has the shared errors, each in units of its uncertainty."""
        keep_time()
        values, u = self._values(parameters), dict(self.rows.u)
        for name, shift in (shifts or {}).items():
            margin = self.shared[name]
            values[name] = values[name] + shift * margin.of(values[name])
            if margin.is_share and name in u:  # Or shrinking every value would pass for a better fit.
                u[name] = u[name] * (1 + shift * margin.amount)
        left, right, *terms = (self._column(node, values) for node in (*self.law.sides, *self._terms))
        size = np.max(np.abs([left, right, *terms]), axis=0)
        variance = self.rows.model_error.of(size) ** 2
        for name in sorted(u.keys() & self._slopes.keys()):
            variance = variance + (self._column(self._slopes[name], values) * u[name]) ** 2
        return Residuals(left, right, size, np.sqrt(variance))

    def whole_u(self, parameters: Mapping[str, float]) -> Floats:
        """Each residual's uncertainty, with what the rows share."""
        parts = (self.slope(n, parameters) * each.of(self.rows.values[n]) for n, each in self.shared.items())
        return np.asarray(np.linalg.norm([self.residuals(parameters).u, *parts], axis=0))

    def slope(self, name: str, parameters: Mapping[str, float]) -> Floats:
        """The slope of left minus right by one name, in each row."""
        return self._column(self._slopes.get(name, tree.number(0)), self._values(parameters))

    def weighted(self, unknowns: Floats) -> Floats:
        """The terms whose squares add up to χ², at these parameters and then these shared errors."""
        count = len(self.parameters)
        parameters = dict(zip(self.parameters, unknowns[:count], strict=True))
        found = self.residuals(parameters, dict(zip(self.shared, unknowns[count:], strict=True)))
        return np.concatenate([found.gap / found.u, unknowns[count:]])

    def _values(self, parameters: Mapping[str, Any]) -> dict[str, Any]:
        return {**self.constants, **parameters, **self.rows.values}

    def _column(self, node: Node, values: Mapping[str, Any]) -> Floats:
        return np.broadcast_to(evaluate(node, values, {}), len(self.rows.labels))

    @cached_property
    def _slopes(self) -> dict[str, Node]:
        difference = tree.Binary("-", *self.law.sides)
        varied = (*self.rows.u, *self.shared, *self.parameters)
        slopes = {name: derivative(difference, {name: ONE}) for name in varied}
        return {name: slope for name, slope in slopes.items() if slope is not None}

    @cached_property
    def _terms(self) -> list[Node]:
        """The terms of an equation with a side of 0, whose size is that of its largest term. Otherwise none."""
        sides = self.law.sides
        return (
            [term for side in sides for _, term in tree.terms(side)] if any(map(tree.is_zero, sides)) else []
        )


@dataclass(frozen=True)
class LawFit:
    """Where a fit ended. `jacobian` has the slopes of `weighted` by the unknowns, each in units of its `scales`."""

    misfit: Misfit
    unknowns: Floats
    weighted: Floats
    has_converged: bool = True
    jacobian: Floats | None = None
    scales: Floats | None = None

    @property
    def parameters(self) -> dict[str, float]:
        return dict(zip(self.misfit.parameters, self.unknowns.tolist(), strict=False))

    @property
    def chi_squared(self) -> float:
        """χ², which is infinite if the law is undefined in some row."""
        return _sum_of_squares(self.weighted)

    @property
    def passes(self) -> bool:
        return self.chi_squared <= self.misfit.limit

    def unfixed(self) -> list[str]:
        """The parameters that can move, alone or together, and leave every residual as it is."""
        if self.jacobian is None:
            return []
        lengths = np.maximum(np.linalg.norm(self.jacobian, axis=0), 1.0)
        _, strengths, directions = np.linalg.svd(self.jacobian / lengths, full_matrices=False)
        freedom = np.linalg.norm(directions[strengths < _FLAT], axis=0)
        return [name for name, free in zip(self.misfit.parameters, freedom, strict=False) if free > 1e-3]

    def uncertainties(self) -> dict[str, float]:
        if self.jacobian is None or self.scales is None:
            return {}
        lengths = np.linalg.norm(self.jacobian, axis=0)
        spread = np.linalg.norm(np.linalg.pinv(self.jacobian / lengths), axis=1) * self.scales / lengths
        return dict(zip(self.misfit.parameters, spread.tolist(), strict=False))


def best_fit(misfit: Misfit, near: Mapping[str, float] | None = None) -> LawFit:
    """The least χ² that is found from `near`, or else from the typical values, and from other orders of magnitude."""
    start = {name: {**misfit.typical, **(near or {})}[name] for name in misfit.parameters}
    if len(start) < 2:
        return _descend(misfit, _scanned(misfit, start))
    first = _descend(misfit, _with_fixed_weights(misfit, start))
    if first.passes and first.has_converged:
        return first
    second = _descend(misfit, _with_fixed_weights(misfit, _scanned(misfit, _scanned(misfit, start))))
    return min(first, second, key=lambda fit: fit.chi_squared)


def with_model_error(fit: LawFit, amount: float) -> LawFit:
    """The same law, fitted again with another model error."""
    return _descend(fit.misfit.with_model_error(amount), fit.parameters)


def least_model_error(fit: LawFit) -> float | None:
    """The least model error that would pass, in the form of the declared one. None if not even 100 % would."""
    from scipy.optimize import brentq

    if with_model_error(fit, 0.0).passes:
        return 0.0
    misfit = fit.misfit
    whole = 1.0 if misfit.rows.model_error.is_share else float(misfit.residuals(fit.parameters).size.max())

    def excess(decades: float) -> float:
        chi_squared = with_model_error(fit, whole * 10**decades).chi_squared
        return math.log(min(max(chi_squared, 1e-300), 1e300) / misfit.limit)

    if not excess(0) < 0 < excess(-18):
        return None
    return whole * 10 ** float(brentq(excess, -18, 0, xtol=1e-3))


def _scanned(misfit: Misfit, start: Mapping[str, float]) -> dict[str, float]:
    """Each parameter in turn at the order of magnitude and the sign that fit best. A few rows serve for that."""
    rows = misfit.rows
    few = np.unique(np.linspace(0, len(rows.labels) - 1, _SCANNED_ROWS).astype(int))
    picks = np.tile(few, len(_SCANNED) + 1)
    values, u = ({name: column[picks] for name, column in part.items()} for part in (rows.values, rows.u))
    tiled = replace(misfit, rows=replace(rows, labels=("",) * len(picks), values=values, u=u))
    best = dict(start)
    for name in start:
        tried = np.array([best[name], *(_SCANNED * misfit.typical[name])])
        found = tiled.residuals({**best, name: np.repeat(tried, len(few))})
        chi_squared = ((found.gap / found.u) ** 2).reshape(len(tried), -1).sum(axis=1)
        best[name] = float(tried[np.nan_to_num(chi_squared, nan=np.inf).argmin()])
    return best


def _with_fixed_weights(misfit: Misfit, start: Mapping[str, float]) -> Mapping[str, float]:
    """A better start. Far from the answer, weights that move can draw a fit to where the uncertainties are huge."""

    def chi_squared(parameters: Mapping[str, float]) -> float:
        found = misfit.residuals(parameters)
        return _sum_of_squares(found.gap / found.u)

    u, scales = misfit.residuals(start).u, _scales(misfit, start)

    def weighted(scaled: Floats) -> Floats:
        return misfit.residuals(dict(zip(start, scaled * scales, strict=True))).gap / u

    found = _least_squares(weighted, np.array(list(start.values())) / scales)
    if found is None:
        return start
    return min(start, dict(zip(start, (found.x * scales).tolist(), strict=True)), key=chi_squared)


def _descend(misfit: Misfit, start: Mapping[str, float]) -> LawFit:
    unknowns = np.array([*start.values(), *[0.0] * len(misfit.shared)])
    scales = np.array([*_scales(misfit, start), *[1.0] * len(misfit.shared)])
    found = _least_squares(lambda scaled: misfit.weighted(scaled * scales), unknowns / scales)
    if found is None:
        weighted = misfit.weighted(unknowns)
        return LawFit(misfit, unknowns, weighted, not unknowns.size or not np.isfinite(weighted).all())
    return LawFit(misfit, found.x * scales, found.fun, found.success, found.jac, scales)


def _least_squares(weighted: Callable[[Floats], Floats], start: Floats) -> Any:
    """SciPy's result; None if there is nothing to vary, or the law is undefined at the start or beside its path."""
    from scipy.optimize import least_squares

    if not start.size:
        return None
    try:
        found = least_squares(weighted, start, jac="3-point", x_scale="jac", xtol=1e-14)
    except ValueError:
        return None
    return found if np.isfinite(found.jac).all() else None


def _scales(misfit: Misfit, parameters: Mapping[str, float]) -> Floats:
    """The size of each parameter. One that is near 0 takes that of its uncertainty."""
    if not parameters:
        return np.array([])
    u = misfit.residuals(parameters).u
    spreads = [1 / np.linalg.norm(misfit.slope(name, parameters) / u) for name in parameters]
    typical = np.abs([misfit.typical[name] for name in parameters])
    return np.asarray(np.fmax(np.abs(list(parameters.values())), np.fmin(spreads, typical)))


def _sum_of_squares(terms: Floats) -> float:
    total = float(terms @ terms)
    return math.inf if math.isnan(total) else total
