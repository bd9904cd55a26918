"""How finely the evidence pins each part of a formula: the least relative change in it that is caught."""

import functools
import math
from collections.abc import Iterator, Sequence

import numpy as np

from formulasheet.equations.tree import Binary, children, number, replaced
from formulasheet.judge.least_allowance import ROUNDINGS
from formulasheet.judge.links import ChangedLink, JudgedLink
from formulasheet.judge.parts import Part, parts_of
from formulasheet.judge.planting import Planter
from formulasheet.judge.probes import Probes
from formulasheet.judge.trial import Trial
from formulasheet.records.formula import Formula

_STEP = 1e-6  # For a slope: far above rounding, and far below any curvature.
_SURE = 3  # So many times the resolution must fail, either way. The true equation may use up one allowance itself.
_HALVINGS = 10  # They narrow 15 decades to 4 %.
_FINER_BY_UNITS = 1e-5  # The units may pin an exponent more finely than this.


def resolutions(formula: Formula, trials: Sequence[Trial], probes: Probes) -> dict[Part, float | None]:
    """Each part's resolution; None where no change up to 100 % is caught both ways.

    A part is left out if scaling it leaves the equation as true as it was, as for the 2 of `2 * F = 0`.
    """
    judged = [link for trial in trials for link in trial.judged]
    found: dict[Part, float | None] = {}
    for part in parts_of(formula):
        proved = (trial.resolved[part] for trial in trials if part in trial.resolved)
        finest = min(_Scaling(formula, part, judged).resolution(), *proved, math.inf)
        if math.isfinite(finest):
            found[part] = finest
        elif part.number is None or not _is_idle(formula, part, part.number, probes):
            found[part] = None
    return found


def _is_idle(formula: Formula, part: Part, equation: int, probes: Probes) -> bool:
    return Planter(formula, equation, probes).is_no_error(part.index, part.scaled_side(formula, 1.5))


class _Scaling:
    """One part, multiplied by one factor after another and tried on the evidence."""

    def __init__(self, formula: Formula, part: Part, judged: Sequence[JudgedLink]) -> None:
        self.formula, self.part = formula, part
        if part.kind == "constant":
            # Leave out checks that take the constant from the record: they would change along with it.
            name = part.constant
            self.links = [link for link in judged if name in link.needs and name not in link.batch.handed]
        else:
            self.links = [link for link in judged if link.shows(part.number, part.index)]

    def resolution(self) -> float:
        """The least relative change that is caught: a linear estimate if that proves right, and else by a search."""
        if not self.links:
            return math.inf
        estimate = max(self._allowance_over_sensitivity(), ROUNDINGS)
        may_be_finer = (
            self.part.is_in_exponent
            and estimate > _FINER_BY_UNITS
            and self.part.breaks_units(self.formula, 1.5)
        )
        if _SURE * estimate < 1 and not may_be_finer and self._is_caught(_SURE * estimate):
            return estimate
        return self._searched()

    def _allowance_over_sensitivity(self) -> float:
        """The allowance divided by how fast the sides move apart with the part, at the point where that is least."""
        best = math.inf
        for changed in self._changed(1 + _STEP):
            true = changed.true
            if true.comparison.compares == "values":
                with np.errstate(all="ignore"):
                    ratios = np.maximum(true.comparison.allowed, true.rounding) / changed.moved * _STEP
                best = min(best, float(np.min(ratios, initial=np.inf, where=~np.isnan(ratios))))
        return best

    def _searched(self) -> float:
        if not self._is_caught(1):
            return math.inf
        missed, caught = ROUNDINGS, 1.0
        for _ in range(_HALVINGS):
            middle = math.sqrt(missed * caught)
            if self._is_caught(middle):
                caught = middle
            else:
                missed = middle
        return caught if self._is_caught(_SURE * caught) else math.inf

    def _is_caught(self, change: float) -> bool:
        """Whether the formula fails both with the part larger by this share and with it smaller."""
        return all(
            any(changed.is_caught for changed in self._changed(factor))
            or self.part.breaks_units(self.formula, factor)
            for factor in (1 + change, 1 - change)
        )

    def _changed(self, factor: float) -> Iterator[ChangedLink]:
        part = self.part
        side = None if part.kind == "constant" else part.scaled_side(self.formula, factor)
        for link in self.links:
            if side is not None:
                changed = link.with_side(part.number, part.index, side)
            elif link.number is None:  # The check measured the constant itself.
                value = link.equation.sides[1]
                entry = functools.reduce(lambda array, index: children(array)[index], part.place, value)
                changed = link.with_side(
                    None, 1, replaced(value, part.place, Binary("*", number(factor), entry))
                )
            else:
                changed = link.on(
                    link.batch.with_values(
                        {part.constant: part.scaled_value(link.batch.values[part.constant], factor)}
                    )
                )
            if changed:
                yield changed
