"""The lobes of a swing: their exact crossings and heights, and the period and the decay that these give.

Each crossing and each height comes from a polynomial through all the samples around it.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.polynomial import polynomial
from numpy.typing import NDArray
from scipy import special
from scipy.interpolate import CubicSpline

from formulasheet.pendulum.free_swing import Stretch
from formulasheet.pendulum.regression import Measured, fit_linear
from formulasheet.quantities.arrays import Floats

FEWEST_CROSSINGS = 5  # Crossings near a gap in the log are left out only if this many others remain.
_BINS = 24
_EDGES = np.linspace(-1, 1, _BINS + 1)
_REACH = 0.42  # of a lobe's duration, to either side: short of the turning points, where friction reverses


@dataclass(frozen=True, eq=False)
class Lobes:
    """A free swing. Lobe n lies between crossings n and n + 1."""

    crossings: Floats
    heights: Floats  # above or below rest, so always positive
    first_side: int  # +1 if the first lobe is above rest
    rest: float
    sampled: NDArray[np.bool_]  # for each crossing: no gap in the log lies near it

    @property
    def heights_at_crossings(self) -> Floats:
        """The geometric mean of the lobes on either side, extrapolated at the two ends."""
        logs = np.log(self.heights)
        padded = np.concatenate([[2 * logs[0] - logs[1]], logs, [2 * logs[-1] - logs[-2]]])
        return np.asarray(np.exp((padded[1:] + padded[:-1]) / 2))

    @property
    def mean_period(self) -> float:
        """Over the whole cycles from the first crossing on, so that an offset all but cancels."""
        return float(np.mean(np.diff(self.crossings[::2])))


def measure_lobes(time: Floats, values: Floats, run: Stretch) -> Lobes:
    """Refine a stretch. Its crossings were at the middle of each move; these are at the rest position."""
    half = float(np.max(np.diff(run.crossings)))
    near = slice(*np.searchsorted(time, [run.crossings[0] - half, run.crossings[-1] + half]))
    time, values = time[near], values[near]
    rest = _rest(run.peaks)
    integral = _integral(time, values - rest, len(time) / len(run.peaks))
    first_side = 1 if run.peaks[0] > run.peaks[1] else -1
    sides = first_side * (-1.0) ** np.arange(len(run.peaks))
    crossings, shift = run.crossings, 0.0
    for _ in range(3):
        durations = np.diff(crossings)
        reach = _REACH * np.minimum(np.append(durations, np.inf), np.insert(durations, 0, np.inf))
        start, stop = np.maximum(crossings - reach, time[0]), np.minimum(crossings + reach, time[-1])
        curves = _polynomials(integral, start, stop, 5)
        curves[0] -= shift
        scaled = (2 * crossings - start - stop) / (stop - start)  # From -1 at start to 1 at stop.
        crossings = (start + stop) / 2 + _root(curves, scaled) * (stop - start) / 2
        middles, reach = (crossings[1:] + crossings[:-1]) / 2, 0.5 * np.diff(crossings)
        curves = _polynomials(integral, middles - reach, middles + reach, 6)
        summit = _root(np.asarray(polynomial.polyder(curves), float), np.zeros(len(middles)))
        peaks = np.asarray(polynomial.polyval(summit, curves, tensor=False), float)
        shift = _rest(peaks)
    heights = np.maximum(sides * (peaks - shift), 1e-3 * run.travel.min())
    gaps = np.flatnonzero(np.diff(time) > max(np.median(durations) / 3, 2.5 * np.median(np.diff(time))))
    sampled = np.searchsorted(time[gaps], stop) == np.searchsorted(time[gaps + 1], start)
    return Lobes(crossings, heights, first_side, rest + shift, sampled)


def _rest(peaks: Floats) -> float:
    """The rest position: the level from which each peak is the same share of the peak before it."""
    travel = np.abs(np.diff(peaks))
    kept = np.median(travel[1:] / travel[:-1])
    centres = (peaks[1:] + kept * peaks[:-1]) / (1 + kept)
    return float(np.mean((centres[1:] + centres[:-1]) / 2))


def _integral(time: Floats, values: Floats, samples_a_lobe: float) -> Callable[[Floats], Floats]:
    """The running integral of the trace, from which a mean over any bin follows, however it was sampled."""
    steps = np.diff(time)
    if samples_a_lobe < 60 and len(time) < 500_000:
        # A spline rings where two samples nearly share a time, as they do when a computer stamps bursts.
        starts = np.flatnonzero(np.concatenate([[True], steps > 0.3 * steps.mean()]))
        counts = np.diff(starts, append=len(time))
        spline = CubicSpline(np.add.reduceat(time, starts) / counts, np.add.reduceat(values, starts) / counts)
        antiderivative: Callable[[Floats], Floats] = spline.antiderivative()
        return antiderivative
    totals = np.concatenate([[0], np.cumsum(steps * (values[1:] + values[:-1]) / 2)])

    def trapezoids(at: Floats) -> Floats:
        left = np.clip(np.searchsorted(time, at) - 1, 0, len(steps) - 1)
        into = at - time[left]
        slope = (values[left + 1] - values[left]) / steps[left]
        return np.asarray(totals[left] + into * (values[left] + into * slope / 2))

    return trapezoids


def _polynomials(integral: Callable[[Floats], Floats], start: Floats, stop: Floats, degree: int) -> Floats:
    """Least-squares coefficients, a column for each interval, in a variable that runs from -1 to 1."""
    powers = np.arange(1, degree + 2)
    mean_powers = np.diff(_EDGES[:, None] ** powers / powers, axis=0) / (2 / _BINS)
    solver = np.linalg.pinv(mean_powers)
    blocks = []
    for at in range(0, len(start), 10_000):
        begin, width = start[at : at + 10_000], (stop - start)[at : at + 10_000]
        edges = begin[:, None] + width[:, None] * (_EDGES + 1) / 2
        blocks.append(solver @ (np.diff(integral(edges), axis=1).T / (width / _BINS)))
    return np.hstack(blocks)


def _root(curves: Floats, guess: Floats) -> Floats:
    """The zero of each polynomial within 0.5 of its guess, by Newton's method."""
    slopes = polynomial.polyder(curves)
    root = guess
    for _ in range(6):
        slope = polynomial.polyval(root, slopes, tensor=False)
        step = polynomial.polyval(root, curves, tensor=False) / np.where(slope == 0, np.inf, slope)
        root = np.clip(root - step, np.maximum(guess - 0.5, -1), np.minimum(guess + 0.5, 1))
    return root


# Amplitudes in radians to the factor by which each lengthens the period.
PeriodLaw = Callable[[Floats], Floats]


@dataclass(frozen=True)
class CrossingFit:
    """The period that the times of the crossings give, and how well they follow the law of the period."""

    period: Measured  # damped, at small amplitude
    free_law_period: float  # the same, if the data choose how the period depends on amplitude
    law_error: Measured  # the relative lengthening at the first lobe that the law does not explain


def pendulum_law(amplitudes: Floats) -> Floats:
    """A rigid pendulum's period over its small-swing period. `swing` runs without a sheet to take it from."""
    return np.asarray(2 / np.pi * special.ellipk(np.sin(amplitudes / 2) ** 2))


def fit_crossings(lobes: Lobes, slowing: Floats, delay: Floats) -> CrossingFit:
    """Fit t_n = t_0 + T x_n + c (-1)^n / A_n, with weights A_n².

    x_n counts the cycles so far, each lobe's length times its `slowing`. The term in c absorbs an error in
    the rest position. `delay` is the time by which dry friction puts off each crossing.
    """
    heights = lobes.heights_at_crossings / lobes.heights[0]
    count = np.arange(len(heights))
    columns = [np.ones(len(count)), _cycles(slowing), (-1.0) ** count / heights]
    times = lobes.crossings - lobes.crossings[0] - delay
    used = lobes.sampled if lobes.sampled.sum() >= FEWEST_CROSSINGS else np.ones(len(count), bool)

    def fit(columns: list[Floats]) -> list[Measured]:
        return fit_linear([column[used] for column in columns], times[used], heights[used])

    period = fit(columns)[1]
    squares = (lobes.heights / lobes.heights[0]) ** 2
    if np.ptp(squares) < 0.1 or used.sum() < 6:  # The amplitude changes too little to test any law.
        return CrossingFit(period, period.value, Measured(0.0, np.inf))
    free = fit([*columns, _cycles(squares)])
    return CrossingFit(period, free[1].value, free[3].times(1 / period.value))


def mean_period(lobes: Lobes) -> Measured:
    """The plain mean over the window. Its error is that of the crossings at the two ends."""
    cycles = lobes.crossings[2:] - lobes.crossings[:-2]
    # Third differences of one direction's crossings are blind to an offset and to a slowly changing period.
    jitter = np.diff(cycles[::2], 2) / np.sqrt(20) if len(cycles) > 6 else np.diff(cycles) / 2
    return Measured(lobes.mean_period, float(np.sqrt(2 * np.mean(jitter**2)) / len(cycles[::2])))


def decay_rate(lobes: Lobes, amplitudes: Floats) -> Measured:
    """The rate of the exponential that best fits the amplitudes, whatever kind of friction is at work."""
    middles = (lobes.crossings[1:] + lobes.crossings[:-1]) / 2
    columns = [np.ones(len(middles)), middles[0] - middles]
    if len(middles) > 5:
        columns.append((-1.0) ** np.arange(len(middles)) * amplitudes[0] / amplitudes)
    return fit_linear(columns, np.log(amplitudes), np.sqrt(amplitudes / amplitudes[0]))[1]


def _cycles(per_lobe: Floats) -> Floats:
    return np.insert(np.cumsum(per_lobe / 2), 0, 0)
