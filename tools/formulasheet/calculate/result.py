"""What a calculation gives."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

from formulasheet.calculate.batches import Mask
from formulasheet.calculate.complex_parts import form_of, partwise, unpacked, without_noise
from formulasheet.calculate.entry_units import conversion, require_all_convertible
from formulasheet.equations.tree import Link, Node
from formulasheet.errors import SheetError
from formulasheet.quantities.arrays import Value, as_numbers
from formulasheet.quantities.formatting import PLAIN, UNIT_NOT_KNOWN
from formulasheet.quantities.mixed import AnyUnit, is_unknown, parse_any_unit, unit_at
from formulasheet.quantities.unit import parse_unit
from formulasheet.records.formula import Formula
from formulasheet.uncertainty.correlations import Correlations
from formulasheet.uncertainty.lineage import Lineage
from formulasheet.uncertainty.monte_carlo import MonteCarlo, with_figures

Propagation: TypeAlias = Literal["first-order", "monte-carlo"]


@dataclass(frozen=True)
class Term:
    """The line of a budget for one input, or for one entry such as 'R[2, 1]'. `value` and `u` are in its `unit`.

    `contribution` is `sensitivity * u`, in the result's unit, and `share` is its square over the first-order
    variance. These three have the result's shape. Shares add up to 1 unless inputs are correlated.
    """

    symbol: str
    value: Value
    u: Value
    unit: str
    distribution: str
    dof: float
    sensitivity: Value
    contribution: Value
    share: Value
    origin: Result | None = field(default=None, repr=False, compare=False)  # If the input was a result.


@dataclass(frozen=True)
class Step:
    """One link, used to find one symbol. `inputs` and `si` are in coherent SI.

    `expression` gives the symbol in closed form; it is None where the root was found numerically. `points` marks
    those of a batch at which the step counts: all, unless the batch spans regimes.
    """

    symbol: str
    equation: int
    link: Link
    expression: Node | None
    inputs: Mapping[str, Value]
    si: Value
    points: Mask | bool = True
    partner: int | None = None  # The equation by which another unknown was eliminated from the link.


@dataclass(frozen=True)
class Verdict:
    """Whether one inequality holds, with its two sides in coherent SI.

    At points of a batch that are not `judged`, another regime is, and `holds` is true. `read` names the symbols used.
    """

    equation: int
    link: Link
    left: Value
    right: Value
    holds: bool | NDArray[np.bool_]
    judged: Mask
    read: tuple[str, ...]


def all_hold(verdicts: Iterable[Verdict]) -> bool | NDArray[np.bool_]:
    holds = np.asarray(np.all(np.broadcast_arrays(*(verdict.holds for verdict in verdicts)), axis=0))
    return holds if holds.ndim else bool(holds)


@dataclass(frozen=True)
class Result:
    """A symbol's value and standard uncertainty, in `unit`. They are arrays for a vector, a matrix or a batch.

    `relation` is "=", "~=" if an approximation was used, or the side of a boundary on which its inequality
    holds, such as "<=". `interval` covers the probability `coverage`. `solved_si` is the value at the inputs' best
    estimates, and `read` names the symbols that the steps and their conditions used. `breaches` are those of the
    `warnings` that are about a `when` or what is assumed. `correlations` were stated by the caller, and `linked`
    names the inputs that are correlated through earlier results. `lineage` is None if nothing is uncertain.

    `method_error` is how far integrals, endless sums and blurred roots may have put the value off. If it is
    complex, so are `u`, `dof`, the intervals and the figures of the budget: each has the real part's and the
    imaginary part's.
    """

    symbol: str
    value: Value
    u: Value
    unit: str
    relation: str
    warnings: tuple[str, ...]
    interval: tuple[Value, Value]
    steps: tuple[Step, ...] = field(repr=False)
    formula: Formula = field(repr=False)
    solved_si: Value = field(repr=False)
    read: tuple[str, ...] = field(repr=False)
    breaches: tuple[str, ...] = field(default=(), repr=False)
    coverage: float = 0.95
    method: Propagation = "first-order"
    dof: Value = math.inf
    method_error: Value = field(default=0.0, repr=False)
    budget: tuple[Term, ...] = field(default=(), repr=False)
    monte_carlo: MonteCarlo | None = field(default=None, repr=False)
    correlations: Correlations = field(default_factory=dict, repr=False)
    linked: tuple[str, ...] = field(default=(), repr=False)
    lineage: Lineage | None = field(default=None, repr=False, compare=False)

    @property
    def si(self) -> Value:
        """The value in coherent SI."""
        if self.method == "first-order":
            return self.solved_si  # Converting to `unit` and back would add rounding.
        unit = parse_any_unit(self.unit)
        return self.value * unit.scale + unit.offset

    @property
    def u_si(self) -> Value:
        """The standard uncertainty in coherent SI."""
        return self.u * parse_any_unit(self.unit).scale

    def to(self, unit: str) -> Result:
        """The same result in another unit."""
        old = parse_any_unit(self.unit)
        new = old if unit == self.unit else parse_any_unit(unit, parse_unit)
        symbol, shape = self.formula.symbols[self.symbol], np.shape(self.value)
        require_all_convertible(new, symbol.unit, shape[len(shape) - len(symbol.shape) :])
        if is_unknown(old):  # Not even to a pure number.
            require_all_convertible(old, new, ())
        return _converted(self, old, new)

    def correlation(self, other: Result) -> Value:
        """The first-order correlation with another result, or of each entry with each of the other's.

        Inputs that agree in name, value and uncertainty count as one input.
        """
        if self.is_batch or other.is_batch:
            raise SheetError("a correlation is between two single results", "Calculate one point at a time")
        if not (self.lineage and other.lineage):
            return plain(np.zeros(unpacked(self.value).shape + unpacked(other.value).shape))
        return plain(self.lineage.correlation(other.lineage))

    @property
    def is_batch(self) -> bool:
        return np.ndim(self.value) > self.formula.ranks.get(self.symbol, 0)

    @property
    def shown_value(self) -> Value:
        """The value without the digits that are only rounding, or its method's error."""
        return partwise(partial(_to_its_error, self.method_error), without_noise(self.value), self.u)

    def __float__(self) -> float:
        return float(self.value)

    def __complex__(self) -> complex:
        return complex(np.asarray(self.value))

    def __str__(self) -> str:
        relation = {"~=": "≈", "<=": "≤", ">=": "≥"}.get(self.relation, self.relation)
        value = PLAIN.measurement(self.shown_value, self.u, parse_any_unit(self.unit))
        text = f"{self.symbol} {relation} {value}"
        return f"{text} ({UNIT_NOT_KNOWN})" if is_unknown(parse_any_unit(self.unit)) else text

    def _repr_latex_(self) -> str:
        from formulasheet.calculate.notebook import result_display  # It imports this module.

        return result_display(self)


def _to_its_error(error: Value, value: Value, u: Value) -> Value:
    """An exact value, without the digits that are smaller than its method's error."""
    if not np.any(error):
        return value
    is_rounded = (np.asarray(error) > 0) & (np.asarray(u) == 0)
    place = 10.0 ** np.ceil(np.log10(np.where(is_rounded, error, 1)))
    return np.where(is_rounded, np.round(value / place) * place, value)


def plain(value: Value | np.floating) -> Value:
    """A float or a complex number in place of an array with no axes."""
    numbers = as_numbers(value)
    return numbers if numbers.ndim else numbers.item()


def entry_of(result: Result, entry: tuple[int, ...]) -> Result:
    """One real number of a vector, a matrix or a complex value, for a report, with the terms that contribute to it."""
    if not entry:
        return result

    form, shape = form_of(result.value), np.shape(result.value)

    def one(figure: Value) -> Value:
        return float(unpacked(np.broadcast_to(figure, shape))[entry])

    terms = (term for term in result.budget if one(term.contribution))
    budget = [
        replace(t, sensitivity=one(t.sensitivity), contribution=one(t.contribution), share=one(t.share))
        for t in terms
    ]
    return replace(
        result,
        symbol=form.label(result.symbol, entry),
        value=one(without_noise(result.value)),
        u=one(result.u),
        unit=unit_at(parse_any_unit(result.unit), entry[: len(shape)]).text,
        method_error=float(np.broadcast_to(result.method_error, shape)[entry[: len(shape)]]),
        dof=one(result.dof),
        interval=(one(result.interval[0]), one(result.interval[1])),
        budget=tuple(sorted(budget, key=lambda term: -abs(float(term.contribution)))),
        monte_carlo=result.monte_carlo and with_figures(result.monte_carlo, one, one),
        lineage=None,
    )


def _converted(result: Result, old: AnyUnit, new: AnyUnit) -> Result:
    factor, shift = conversion(old, new)
    if sampled := result.monte_carlo:
        sampled = with_figures(sampled, lambda value: value * factor + shift, lambda spread: spread * factor)
    return replace(
        result,
        unit=new.text,
        value=result.value * factor + shift,
        u=result.u * factor,
        method_error=result.method_error * factor,
        interval=(result.interval[0] * factor + shift, result.interval[1] * factor + shift),
        monte_carlo=sampled,
        budget=tuple(
            replace(term, sensitivity=term.sensitivity * factor, contribution=term.contribution * factor)
            for term in result.budget
        ),
    )
