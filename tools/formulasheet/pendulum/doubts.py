"""Warnings about a swing that was measured."""

from collections.abc import Iterator

import numpy as np

from formulasheet.pendulum.lobes import FEWEST_CROSSINGS, CrossingFit, Lobes
from formulasheet.pendulum.motion import SIGNIFICANT, MotionFit
from formulasheet.pendulum.options import Wording
from formulasheet.pendulum.readings import Readings
from formulasheet.pendulum.regression import Measured
from formulasheet.pendulum.sensor_faults import resolution_of
from formulasheet.quantities.arrays import Floats
from formulasheet.quantities.formatting import PLAIN, to_decimals

_NOTABLE_LAW_ERROR = 3e-3
NOTABLE_MISFIT = 0.05


def law_doubts(fit: CrossingFit, known: bool, spring: bool, name: Wording) -> tuple[list[str], float]:
    """A warning if the period depends on amplitude otherwise than was assumed, and how far that moves it."""
    shift = abs(fit.free_law_period - fit.period.value)
    if not known and not spring:
        return [], shift if fit.law_error.exceeds(2) else 0.0
    if not fit.law_error.exceeds(4):
        return [], 0.0
    if abs(fit.law_error.value) < _NOTABLE_LAW_ERROR:
        return [], shift
    size = PLAIN.percent(to_decimals(100 * abs(fit.law_error.value), 2))
    gap = f"{size} longer" if fit.law_error.value > 0 else f"{size} shorter"
    if spring:
        text = (
            f"The period depends on amplitude, unlike a spring's: it is {gap} at first. Leave out --spring?"
        )
    else:
        text = (
            f"The period does not follow the pendulum law: at the largest amplitude it is {gap} than the law"
            f" says. Check {name('unit')}, and look for a spring{name.of_springs(' (--spring)')},"
            " a cable, cogging or a sticky bearing."
        )
    return [text], shift


def unknown_amplitude(trace: Readings, name: Wording) -> str:
    remedy = {
        "angle": f"Give {name('counts_per_turn')} or {name('unit')}",
        "rate": f"Give {name('unit', 'rad/s')} or deg/s",
        "acceleration": "Release it from a small angle, or log the angle or its rate",
    }["acceleration" if trace.is_magnitude else trace.signal]
    return (
        f"The amplitude is unknown, since the {trace.signal} is in {trace.unit.text}, so the period is not corrected"
        f" for it (0.19 % too long at 10°). {remedy}{name.of_springs('; --spring says that no correction is due')}."
    )


def fit_doubts(
    time: Floats, values: Floats, lobes: Lobes, decay: Measured, fit: MotionFit, name: Wording
) -> Iterator[str]:
    duration = lobes.crossings[-1] - lobes.crossings[0]
    inside = values[slice(*np.searchsorted(time, lobes.crossings[[0, -1]]))]
    if decay.value < SIGNIFICANT * decay.u or decay.value * duration < 1e-3:
        yield "The swing never decays, so it may be driven; if it is, this is the period of the drive."
    if (cycles := len(lobes.heights) / 2) < 4:
        yield f"Only {PLAIN.value(cycles)} cycles were timed, too few to tell viscous from dry friction well."
    if lobes.heights[0] < 8 * resolution_of(inside):
        yield "The swing spans so few counts that the sensor's steps distort it. Release it from higher up."
    if not lobes.sampled.all():
        fate = "were left out" if lobes.sampled.sum() >= FEWEST_CROSSINGS else "had to be used"
        yield f"The log has gaps; the crossings near them {fate}."
    if _is_clipped(inside, lobes, decay):
        yield "The largest peaks are cut off flat: the sensor seems to be at the end of its range."
    if fit.misfit > NOTABLE_MISFIT:
        yield (
            f"The equation of motion misses the trace by {PLAIN.percent(to_decimals(100 * fit.misfit, 0))} of the"
            f" swing, so the friction figures are doubtful. Look at the plot's residual, and narrow {name('window')}."
        )
    if not 0.02 < lobes.mean_period < 30:
        period, remedy = PLAIN.value(lobes.mean_period, 4), f"Check {name('time_unit')} or {name('rate')}"
        yield f"A period of {period} s is unlikely on a bench. {remedy}."


def _is_clipped(values: Floats, lobes: Lobes, decay: Measured) -> bool:
    """Whether many readings lie at one extreme, and peaks 1, 3 and 5 fall less than the decay says."""
    at_extreme = max(np.mean(values == values.max()), np.mean(values == values.min()))
    first_peaks = lobes.heights[:6:2]
    expected_fall = abs(first_peaks[0] * decay.value * 2 * lobes.mean_period)
    return bool(at_extreme > 0.02 and np.ptp(first_peaks) < 0.3 * expected_fall)
