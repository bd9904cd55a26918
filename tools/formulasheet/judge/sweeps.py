"""Where an approximation's error reaches 0.1 % and 1 %."""

from __future__ import annotations

from typing import Any

import numpy as np

from formulasheet.errors import Failure
from formulasheet.judge.links import Judged, describe
from formulasheet.judge.results import SweepCurve, SweepResult
from formulasheet.judge.trial import try_evidence
from formulasheet.points import Evidence
from formulasheet.quantities.arrays import Floats
from formulasheet.records.formula import Formula, Sweep

LEVELS = {"0.1 %": 1e-3, "1 %": 1e-2}


def judge_sweep(formula: Formula, sweep: Sweep, evidence: Evidence | Failure) -> SweepResult:
    trial = try_evidence(formula, sweep.check, evidence)
    by_link: dict[Any, list[Judged]] = {}
    for link in trial.judged:
        if link.number and link.comparison.compares == "values" and sweep.over in link.batch.values:
            by_link.setdefault((link.number, link.pairs), []).append(link)
    curves = [_curve(formula, sweep, links) for links in by_link.values()]
    error = trial.result.error or ("" if curves else f"compares no two sides along {sweep.over}")
    return SweepResult(title=sweep.check.title, over=sweep.over, curves=curves, error=error)


def _curve(formula: Formula, sweep: Sweep, links: list[Judged]) -> SweepCurve:
    values = np.concatenate(
        [link.batch.values[sweep.over].reshape(link.batch.size, -1)[:, 0] for link in links]
    )
    with np.errstate(all="ignore"):
        errors = np.concatenate([link.comparison.error / link.comparison.size for link in links])
    order = [index for index in np.argsort(values, kind="stable") if np.isfinite(values[index])]
    values, errors = values[order], errors[order]
    return SweepCurve(
        link=describe(formula, links[0].number, links[0].equation, links[0].pairs),
        values=values.tolist(),
        relative_error=errors.tolist(),
        reaches={name: _crossing(values, errors, level) for name, level in LEVELS.items()},
    )


def _crossing(values: Floats, errors: Floats, level: float) -> float | None:
    """The first crossing from the end at which the approximation is better, as a power law between steps."""
    values, errors = values[np.isfinite(errors)], errors[np.isfinite(errors)]
    if len(errors) and errors[0] > errors[-1]:
        values, errors = values[::-1], errors[::-1]
    for index in np.flatnonzero((errors[:-1] < level) & (errors[1:] >= level)):
        x, y = values[index : index + 2], errors[index : index + 2]
        if x.min() > 0 and y.min() > 0:
            return float(np.exp(np.interp(np.log(level), np.log(y), np.log(x))))
        return float(np.interp(level, y, x))
    return None
