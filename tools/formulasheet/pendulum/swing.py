"""A trace to the period, decay and friction of its free swing."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from formulasheet.errors import SheetError, located
from formulasheet.pendulum import harmonics
from formulasheet.pendulum.doubts import NOTABLE_MISFIT, fit_doubts, law_doubts, unknown_amplitude
from formulasheet.pendulum.free_swing import FEWEST_LOBES, find_free_swing
from formulasheet.pendulum.lobes import (
    Lobes,
    PeriodLaw,
    decay_rate,
    fit_crossings,
    mean_period,
    measure_lobes,
    pendulum_law,
)
from formulasheet.pendulum.motion import MOST_LOBES, SIGNIFICANT, MotionFit, fit_motion
from formulasheet.pendulum.options import FLAGS, LogOptions, Wording
from formulasheet.pendulum.readings import Log, Readings
from formulasheet.pendulum.regression import Measured
from formulasheet.pendulum.sensor_faults import clean, resolution_of
from formulasheet.quantities.arrays import Floats, Span
from formulasheet.quantities.formatting import PLAIN

_SPRING_SIZE = 1e-4  # rad: a pendulum this small is a spring, to 6e-10 in the period
_LARGEST_AMPLITUDE = math.radians(178)
_EXACT_MISFIT = 1e-3
_FAILED_MISFIT = 0.25
_MOST_TRIMS = 3


@dataclass(frozen=True, eq=False)
class Swing:
    """What was measured of a free swing, in SI. The angles are None where the log does not give them."""

    period: Measured  # undamped, at small amplitude
    damped_period: float  # at small amplitude
    sigma: float  # the decay rate in ω² = ω_d² + σ², which relates those two periods
    mean_period: Measured
    decay: Measured  # of the amplitude, from all friction together
    viscous: Measured | None  # b/(2I); this and `dry` are None if the trace swings twice in each period
    dry: Measured | None  # the reading that dry friction takes from each half swing, in the log's unit
    dry_angle: Measured | None  # f/k
    drag: Measured | None  # c/I for a torque c θ'², if the swing shows one
    amplitudes: tuple[float, float] | None  # the first and the last
    rest: float  # in the log's unit
    window: tuple[float, float]
    cycles: float
    method: Literal["crossings", "equation of motion"]
    resolution: float  # one count, in the log's unit
    warnings: tuple[str, ...]
    trace: Readings  # unwrapped, without spikes, and with its time from `origin`
    origin: float
    crossings: Floats  # of the trace, on the log's clock
    fit: MotionFit
    lobes: Lobes

    @property
    def decays(self) -> bool:
        """Whether the decay rate stands out of its uncertainty."""
        return self.decay.value > SIGNIFICANT * self.decay.u


def analyse_log(log: Log, options: LogOptions, law: PeriodLaw = pendulum_law) -> Swing:
    """`analyse_swing`, with the log's name on any refusal."""
    with located(log.file):
        window, spring = options.window, options.spring
        return analyse_swing(log.trace, window=window, spring=spring, law=law, name=options.name)


def analyse_swing(
    trace: Readings,
    *,
    window: tuple[float, float] | None = None,
    spring: bool = False,
    law: PeriodLaw = pendulum_law,
    name: Wording = FLAGS,
) -> Swing:
    """Find the free swing, within `window` if one is given, and measure it."""
    cleaned, warnings = clean(trace, name)

    def measure(readings: Readings) -> Swing:
        return _measure(readings, window, spring, law, name)

    if trace.unit.radians:
        swing = measure(cleaned)
    else:  # It may be any function of the swing, such as the reading of an accelerometer.
        of_trace = _measure_evened(cleaned, window, measure, name)
        swing = _of_the_pendulum(of_trace, trace, cleaned, spring, name)
    return replace(swing, warnings=(*warnings, *swing.warnings))


def _measure(trace: Readings, window: Span | None, spring: bool, law: PeriodLaw, name: Wording) -> Swing:
    time, values = _within(trace, window, name)
    run, notes = find_free_swing(time, values, name, trusted=window is not None)
    origin = float(run.crossings[0])  # A clock that counts from 1970 leaves too few digits for the fits.
    time = time - origin
    run = replace(run, crossings=run.crossings - origin)
    known = trace.unit.radians is not None and not spring  # whether amplitudes are known as a pendulum's
    inside = replace(trace, time=time, values=values)
    for _ in range(_MOST_TRIMS + 1):  # Drop a disturbed lobe at either end, and fit again.
        lobes = measure_lobes(time, values, run)
        amplitudes, slowing, fit = _fit_lobes(inside, lobes, law if known else None, name)
        first_is_disturbed, last_is_disturbed = fit.disturbed
        start = 1 if first_is_disturbed else 0
        stop = len(run.peaks) - 1 if last_is_disturbed else len(run.peaks)
        if window is not None or not 2 * FEWEST_LOBES <= stop - start < len(run.peaks):
            break
        run = run.part(start, stop)
    if fit.misfit > _FAILED_MISFIT and len(amplitudes) < 2 * FEWEST_LOBES:
        cause = "too few cycles: the only regular stretch is short and does not move like a free swing"
        raise SheetError(cause, f"Log a longer swing, or check {name('column')} and {name('unit')}")
    scale, omega = fit.scale, fit.frame.omega
    viscous, dry = fit.viscous.times(fit.motion.omega), fit.dry
    has_dry_friction = dry.value > SIGNIFICANT * dry.u and fit.misfit < _FAILED_MISFIT

    delay = np.zeros(len(lobes.crossings))
    if has_dry_friction and trace.signal == "angle":
        delay = np.arcsin(np.minimum(dry.value * scale / lobes.heights_at_crossings, 1)) / omega
    crossing_fit = fit_crossings(lobes, slowing, delay)
    decay = decay_rate(lobes, amplitudes)
    # Friction moves the crossings of a swing whose amplitude changes, and only the motion's equation says how.
    has_drag = fit.u.drag > 0  # A term that was not fitted has no uncertainty.
    calls_for_motion = has_dry_friction or has_drag or fit.motion.viscous * (slowing[0] - 1) > 1e-4
    by_motion = calls_for_motion and fit.misfit < _FAILED_MISFIT and len(amplitudes) <= MOST_LOBES
    if by_motion:
        period = Measured(math.tau / fit.motion.omega, math.tau * fit.u.omega / fit.motion.omega**2)
        damped_period, sigma = period.value / math.sqrt(1 - min(fit.viscous.value, 0.99) ** 2), viscous.value
    else:
        damping = viscous if has_dry_friction else decay
        period = _undamped(crossing_fit.period, damping)
        damped_period, sigma = crossing_fit.period.value, abs(damping.value)
    law_warnings, law_shift = law_doubts(crossing_fit, known, spring, name)
    if by_motion and fit.misfit < _EXACT_MISFIT:  # Then it was friction that moved the crossings.
        law_warnings, law_shift = [], 0.0
    # The floor is the numerical error of the peak heights and of the integration.
    floor = period.value * (1e-7 + 2e-4 * float(np.mean(slowing) - 1))
    bound = max(law_shift, fit.unexplained * period.value)  # the half-width of a rectangular distribution
    period = Measured(period.value, math.hypot(period.u, bound / math.sqrt(3), floor))

    used = (origin + float(lobes.crossings[0]), origin + float(lobes.crossings[-1]))
    warnings = [*notes, *law_warnings, *fit_doubts(time, values, lobes, decay, fit, name)]
    if not known and not spring:
        warnings.append(unknown_amplitude(trace, name))
    size = float(amplitudes[0])
    return Swing(
        period=period,
        damped_period=damped_period,
        sigma=sigma,
        mean_period=mean_period(lobes),
        decay=decay,
        viscous=viscous,
        dry=dry.times(2 * scale),
        dry_angle=dry.times(scale * _radians_a_unit(trace, omega)) if trace.unit.radians else None,
        drag=fit.drag.times(1 / size) if known and has_drag else None,
        amplitudes=(size, float(amplitudes[-1])) if known else None,
        rest=lobes.rest + fit.motion.offset * scale if fit.misfit < _FAILED_MISFIT else lobes.rest,
        window=used,
        cycles=len(amplitudes) / 2,
        method="equation of motion" if by_motion else "crossings",
        resolution=resolution_of(values),
        warnings=tuple(warnings),
        trace=replace(trace, time=trace.time - origin),
        origin=origin,
        crossings=origin + lobes.crossings,
        fit=fit,
        lobes=lobes,
    )


def _measure_evened(
    trace: Readings, window: Span | None, measure: Callable[[Readings], Swing], name: Wording
) -> Swing:
    """The trace's swing; or that of its strongest frequency alone, if the trace is too lopsided to fit."""

    def attempt(readings: Readings | None) -> Swing | None:
        try:
            return measure(readings) if readings else None
        except SheetError:
            return None

    plain = attempt(trace)
    # Noise can leave two cycles of a lopsided trace looking regular.
    if plain and plain.fit.misfit < NOTABLE_MISFIT and plain.cycles >= 6:
        return plain
    time, values = _within(trace, window, name)
    even = attempt(harmonics.evened(replace(trace, time=time, values=values)))
    if even is None:
        return plain or measure(trace)
    if plain:
        length = np.ptp(even.crossings) / np.ptp(plain.crossings)
        is_better = length > (0.7 if plain.fit.misfit > NOTABLE_MISFIT else 1.5)
        if not is_better or not harmonics.is_lopsided(trace, even.crossings):
            return plain
    note = (
        "The trace is lopsided, so its drift and its other harmonics were filtered out before it was timed."
    )
    period = Measured(even.period.value, even.period.u * harmonics.HIDDEN_NOISE)
    return replace(even, period=period, warnings=(note, *even.warnings))


def _of_the_pendulum(swing: Swing, logged: Readings, cleaned: Readings, spring: bool, name: Wording) -> Swing:
    """The pendulum's swing, if the trace's own runs twice as fast; or a warning, if it only may."""
    signs = harmonics.signs_of_doubling(logged, cleaned, swing.crossings)
    once, twice = (PLAIN.value(factor * swing.mean_period.value, 5) for factor in (1, 2))
    if spring or not signs.are_conclusive:
        if not signs.reasons and (spring or not signs.is_prone):
            return swing
        because = f" ({'; '.join(signs.reasons)})" if signs.reasons else ""
        doubt = (
            f"This may be half the period{because}. A height, a speed, a tension and an acceleration along the"
            f" rod peak twice in each period: if this is one, the mean period is {twice} s and not {once} s."
        )
        return replace(swing, warnings=(doubt, *swing.warnings))
    note = (
        f"The trace repeats every {once} s, which is half the pendulum's period ({'; '.join(signs.reasons)})."
        f" The results are the pendulum's{name.of_springs('; --spring gives those of the trace itself')}."
    )
    # Such a trace goes as the square of the amplitude, and so decays twice as fast. A speed does not.
    slower = 1.0 if signs.is_rectified else 0.5
    return replace(
        swing,
        period=swing.period.times(2),
        damped_period=2 * swing.damped_period,
        sigma=swing.sigma / 2,
        mean_period=swing.mean_period.times(2),
        decay=swing.decay.times(slower),
        viscous=None,
        dry=None,
        cycles=swing.cycles / 2,
        warnings=(note, *swing.warnings),
    )


def _within(trace: Readings, window: Span | None, name: Wording) -> tuple[Floats, Floats]:
    if window is None:
        return trace.time, trace.values
    inside = slice(np.searchsorted(trace.time, window[0]), np.searchsorted(trace.time, window[1], "right"))
    if len(trace.time[inside]) < 12:
        raise SheetError(
            f"{name('window')} {PLAIN.value(window[0])} {PLAIN.value(window[1])} holds too few samples for any cycles",
            f"Give seconds on the log's own clock, which runs from {PLAIN.value(trace.time[0], 12)}"
            f" to {PLAIN.value(trace.time[-1], 12)} s",
        )
    return trace.time[inside], trace.values[inside]


def _fit_lobes(
    trace: Readings, lobes: Lobes, law: PeriodLaw | None, name: Wording
) -> tuple[Floats, Floats, MotionFit]:
    """Each lobe's amplitude, the factor by which it lengthens the period, and the fitted motion."""
    omega = math.tau / lobes.mean_period
    no_delay = np.zeros(len(lobes.crossings))
    for _ in range(40 if law and trace.signal != "angle" else 1):  # A rate's amplitude depends on ω.
        amplitudes, scale = _amplitudes(lobes, trace, omega, name, known=law is not None)
        slowing = law(amplitudes) if law else np.ones(len(amplitudes))
        previous, omega = omega, math.tau / fit_crossings(lobes, slowing, no_delay).period.value
        if math.isclose(previous, omega, rel_tol=1e-8):
            break
    fit = fit_motion(trace.time, trace.values, lobes, trace.signal, amplitudes, scale, omega)
    return amplitudes, slowing, fit


def _amplitudes(
    lobes: Lobes, trace: Readings, omega: float, name: Wording, known: bool
) -> tuple[Floats, float]:
    """Each lobe's amplitude in radians, and what the sensor would read at the first in a linear swing."""
    if not known:
        return _SPRING_SIZE * lobes.heights / lobes.heights[0], float(lobes.heights[0])
    radians = _radians_a_unit(trace, omega)
    linear = lobes.heights * radians
    if trace.signal == "angle":
        amplitudes, limit = linear, _LARGEST_AMPLITUDE
    elif trace.signal == "rate":
        # The first guess at ω is the mean frequency, which is far too low in a wide swing.
        amplitudes, limit = 2 * np.arcsin(np.minimum(linear / 2, math.sin(_LARGEST_AMPLITUDE / 2))), 6.0
    else:  # `linear` is sin A, so at most 1. Here too the limit leaves room for a low first guess at ω.
        amplitudes, limit = np.arcsin(np.minimum(linear, 1)), 1.6
    if linear.max() > limit:
        raise SheetError(
            f"read in {trace.unit.text}, the swing would carry a pendulum over the top",
            f"Check {name('unit')} and {name('signal')}"
            + name.of_springs(", or give --spring if a spring is what pulls it back"),
        )
    return amplitudes, float(amplitudes[0] / radians)


def _radians_a_unit(trace: Readings, omega: float) -> float:
    """The amplitude of a small swing whose reading peaks at one unit."""
    assert trace.unit.radians
    return trace.unit.radians / {"angle": 1.0, "rate": omega, "acceleration": omega**2}[trace.signal]


def _undamped(damped: Measured, sigma: Measured) -> Measured:
    period = math.tau / math.hypot(math.tau / damped.value, sigma.value)
    from_sigma = period**3 * sigma.value * sigma.u / math.tau**2
    return Measured(period, math.hypot(damped.u, from_sigma))
