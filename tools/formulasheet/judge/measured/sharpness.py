"""Whether a law that agrees with the rows could have disagreed. Only then does it earn the second mark."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from formulasheet.errors import Problem
from formulasheet.judge.measured.fitting import (
    SIGNIFICANCE,
    LawFit,
    best_fit,
    chi_squared_limit,
    with_model_error,
)
from formulasheet.judge.measured.observations import Margin, Observations
from formulasheet.judge.planting import PlantedError
from formulasheet.judge.results import Refitted, RefittedError
from formulasheet.quantities.arrays import Floats
from formulasheet.quantities.formatting import PLAIN, counted

#: Each row's uncertainty, and the typical residual, may be at most this share of the sides.
_COARSEST = 0.1
#: Residuals may scatter so many times less than their stated uncertainties.
_OVERSTATED = 5
#: Residuals that differ by less than this, in units of their uncertainties, are the same.
_SAME = 0.01


def sharpness(fit: LawFit, errors: Sequence[PlantedError]) -> tuple[list[RefittedError], Problem | None]:
    """What becomes of each planted error once the law is fitted anew, and any reason to withhold the second mark."""
    misfit = replace(fit.misfit, rows=_with_model_error_in_the_output(fit))
    true = best_fit(misfit, fit.parameters)
    planted, telling = [], []
    for error in errors:
        if law := misfit.law.with_error(error):
            wrong = best_fit(replace(misfit, law=law), fit.parameters)
            outcome = _outcome(true, wrong)
            planted.append(RefittedError(text=error.text, outcome=outcome, breaks_units=error.breaks_units))
            # Any rows catch V = I for V = I * R, so that says nothing of the law's shape.
            if outcome != "absorbed" and wrong.misfit.parameters == misfit.parameters:
                telling.append(outcome)
    return planted, _bluntness(fit, telling)


def _with_model_error_in_the_output(fit: LawFit) -> Observations:
    """The rows for a wrong law. If T is allowed 1 %, then T^2 on the left must be allowed 2 %."""
    rows, law = fit.misfit.rows, fit.misfit.law
    output = next((name for name in law.outputs if name in rows.u), None)
    if output is None:
        return rows
    u = np.hypot(rows.u[output], rows.model_error.of(fit.misfit.residuals(fit.parameters).size))
    return replace(rows, u={**rows.u, output: u}, model_error=Margin(0.0, is_share=True))


def _outcome(true: LawFit, wrong: LawFit) -> Refitted:
    """What the fit makes of a planted error.

    It is caught only if the change alone stands out, so that a law near its limit gains nothing.
    """
    if not np.isfinite(wrong.chi_squared):
        return "caught"
    rows = len(true.misfit.rows.labels)
    moved = min(np.linalg.norm(wrong.weighted[:rows] - sign * true.weighted[:rows]) for sign in (1, -1))
    if moved < _SAME:
        changed = (not np.isclose(true.parameters[n], v, 1e-6, 0) for n, v in wrong.parameters.items())
        return "absorbed" if any(changed) else "missed"
    shifted = abs(wrong.weighted[rows:] @ wrong.weighted[rows:] - true.weighted[rows:] @ true.weighted[rows:])
    stands_out = moved**2 + shifted > min(true.misfit.limit, chi_squared_limit(2, 1))
    return "caught" if stands_out and wrong.has_converged and not wrong.passes else "missed"


def _bluntness(fit: LawFit, tried: Sequence[Refitted]) -> Problem | None:
    """Why the agreement says too little to earn the second mark; None if it says enough."""
    from scipy.special import chdtr

    misfit = fit.misfit
    rows, parameters = len(misfit.rows.labels), len(misfit.parameters)
    narrow = "Measure more finely or over a wider span, or declare a smaller model_error"
    found = misfit.residuals(fit.parameters)
    sizes = np.maximum(found.size, _root_mean_square(found.size))  # A row near 0 is held to the usual size.
    coarseness = misfit.whole_u(fit.parameters) / sizes
    if not coarseness.max() <= _COARSEST:
        label = misfit.rows.labels[coarseness.argmax()]
        return Problem(
            f"{label} is uncertain by more than {PLAIN.share(_COARSEST)}, model error included", narrow
        )
    if _root_mean_square(found.gap / sizes) > _COARSEST:
        cause = f"the sides differ by more than {PLAIN.share(_COARSEST)} in the typical row"
        return Problem(cause, "Look for an error in the equation, or one that all rows share")
    if 2 * parameters > rows:
        cause = f"{counted(parameters, 'parameter')} would fit many laws to {rows} rows"
        return Problem(cause, f"Fit fewer, or give {2 * parameters} rows or more")
    scatter, freedom = with_model_error(fit, 0.0).chi_squared, rows - parameters
    if scatter < freedom / _OVERSTATED**2 and chdtr(freedom, scatter) < SIGNIFICANCE:
        cause = (
            f"its rows scatter far less than their uncertainties say (χ² = {PLAIN.value(scatter, 2)}, "
            f"where about {freedom} is expected)"
        )
        return Problem(cause, "Give values as they were read, and standard uncertainties, not bounds")
    caught = tried.count("caught")
    if not tried:
        return Problem("the fit absorbs every planted error", "Fit less, or vary an input of the equation")
    if 2 * caught < len(tried):
        return Problem(
            f"it catches only {caught} of the {len(tried)} planted errors that no fit absorbs", narrow
        )
    return None


def _root_mean_square(values: Floats) -> float:
    return float(np.sqrt(np.mean(values**2)))
