"""Traces that are not proportional to the swing, such as an accelerometer's.

Across the rod an accelerometer reads a multiple of sin θ. Along the rod it reads g cos θ + r θ̇², which is the
same on both sides and so peaks twice in each period, as a height, a speed and a tension do. A tilted axis reads
a mixture, which is lopsided.
"""

import math
from dataclasses import dataclass, replace

import numpy as np
from scipy import fft, ndimage

from formulasheet.pendulum.readings import Readings
from formulasheet.pendulum.regression import fit_linear
from formulasheet.quantities.arrays import Floats

#: A comb keeps all the noise that moves the period, but as little as 3/8 of the variance that would show it.
HIDDEN_NOISE = math.sqrt(8 / 3)
_MOST_POINTS = 2**20
_POINTS_A_CYCLE = 16
_MOST_CYCLES = 200
#: Of the trace's own line. Sampling and counts can leave this much at half its frequency.
_FAINTEST_HALF = 0.01
_SHARE_OF_A_WITNESS = 0.2  # of its standard deviation
_ABOVE_NOISE = 6  # times the median of the spectrum between its lines
_DRIFT = 0.015  # of the amplitude: a level that moves less may be the sensor's own drift
_NOTABLE_HARMONIC = 0.05
_LEAST_SAG = 0.1  # A simple pendulum's radial acceleration has 1/3, a height 1, and a speed 3/2.


@dataclass(frozen=True)
class Doubling:
    """The signs that a trace swings twice in each period of the pendulum."""

    reasons: tuple[str, ...]
    is_prone: bool  # Traces of its kind often do.
    are_conclusive: bool
    is_rectified: bool  # It goes as the size of the swing, and not as its square.


def evened(trace: Readings) -> Readings | None:
    """The trace's strongest frequency, without its drift, its even harmonics, or anything at half of it.

    The filter is linear and symmetric in time, so a damped sine keeps its period, its decay and its phase.
    """
    time, values = trace.time, trace.values
    count = min(2 * len(time), _MOST_POINTS)
    sampled = np.interp(np.linspace(time[0], time[-1], count), time, values)
    sampled = np.clip(sampled, *np.quantile(sampled, [0.01, 0.99]))
    padding = 4
    spectrum = np.abs(fft.rfft(sampled - sampled.mean(), padding * count))
    # A knock or a change of level spreads over all frequencies, while a swing stands out of its neighbours.
    lines = spectrum - 2 * np.repeat(ndimage.median_filter(spectrum[::padding], 31), padding)[: len(spectrum)]
    lines[: 4 * padding] = 0  # The combs need four cycles.
    peak = int(np.argmax(lines))
    if lines[peak] <= 0:
        return None
    period = (time[-1] - time[0]) * padding / peak
    has_half = lines[round(0.47 * peak) : round(0.53 * peak) + 1].max() > _FAINTEST_HALF * spectrum[peak]
    values = _without(time, values, period / 2, 1) + np.median(values)
    return replace(trace, values=_without(time, values, period, -1) if has_half else values)


def _without(time: Floats, values: Floats, shift: float, sign: int) -> Floats:
    """The values without the part that repeats after `shift`, times `sign`: a comb filter."""
    part = (2 * values + sign * sum(np.interp(time + step, time, values) for step in (-shift, shift))) / 4
    # Near either end one neighbour is missing, so the part is extrapolated from its next two repeats.
    for end, step in ((time < time[0] + shift, shift), (time > time[-1] - shift, -shift)):
        near, far = (np.interp(time[end] + repeats * step, time, part) for repeats in (1, 2))
        part[end] = 2 * sign * near - far
    return np.asarray(values - part)


def is_lopsided(trace: Readings, crossings: Floats) -> bool:
    """Whether the trace between these crossings holds much of what `evened` removes."""
    cycles, edges = _bins(crossings)
    means = _means(trace.time, trace.values, edges)
    sag, second = _sag(means.reshape(-1, _POINTS_A_CYCLE))
    return max(sag, second, _line_at_half(means, cycles)) > _NOTABLE_HARMONIC


def signs_of_doubling(logged: Readings, cleaned: Readings, crossings: Floats) -> Doubling:
    """Look for signs that the trace swings twice in each period, over the cycles between these crossings."""
    cycles, edges = _bins(crossings)
    own = _means(cleaned.time, cleaned.values, edges)
    witnesses = ["it is higher on one side"] if _line_at_half(own, cycles) > _FAINTEST_HALF else []
    has_faster = False
    for label, values in logged.beside:
        filled = np.abs(values) < 1e30
        other = _means(logged.time[filled], values[filled], edges) if filled.sum() > 12 else 0 * own
        if _line_at_half(other, cycles) > _SHARE_OF_A_WITNESS:
            witnesses.append(f"{label} swings half as fast")
        has_faster |= bool(abs(np.mean(other * np.exp(4j * np.pi * cycles))) > 0.5 * np.std(other) > 0)
    sag, second = _sag(own.reshape(-1, _POINTS_A_CYCLE))
    # A sensor that is not linear shifts the level too, by twice its second harmonic.
    sags = ["its level falls or rises with its amplitude"] if sag > _LEAST_SAG + 3 * second else []
    is_prone = logged.is_magnitude or logged.signal == "acceleration"
    count = bool(witnesses) + bool(sags) + is_prone
    # Beside a swing that is twice as fast, in itself or in another column, it is the slower of the two.
    is_prone &= logged.is_magnitude or not (has_faster or second > _NOTABLE_HARMONIC)
    is_rectified = second > 0.15 and sag > 1
    return Doubling((*witnesses[-1:], *sags), is_prone, count >= 2, is_rectified)


def _bins(crossings: Floats) -> tuple[Floats, Floats]:
    """Equal parts of each cycle: where they start, counted in cycles, and the times of their edges."""
    starts = crossings[::2][: _MOST_CYCLES + 1]
    cycles = np.arange((len(starts) - 1) * _POINTS_A_CYCLE + 1) / _POINTS_A_CYCLE
    return cycles[:-1], np.interp(cycles, np.arange(len(starts)), starts)


def _means(time: Floats, values: Floats, edges: Floats) -> Floats:
    """The mean between each two edges. Single samples would keep more noise, and could alias a hum."""
    totals = np.concatenate([[0], np.cumsum(np.diff(time) * (values[1:] + values[:-1] - 2 * values[0]) / 2)])
    return np.asarray(np.diff(np.interp(edges, time, totals)) / np.diff(edges))


def _line_at_half(values: Floats, cycles: Floats) -> float:
    """The share of the standard deviation that repeats every second cycle; 0 unless it stands out of noise."""
    taper = np.hanning(len(values))
    values = values - np.polyval(np.polyfit(cycles, values, 1), cycles)
    deviation = math.sqrt(np.average(values**2, weights=taper))
    if deviation == 0:
        return 0.0
    frequencies = np.arange(1, 176) / 100
    waves = np.exp(2j * np.pi * np.outer(frequencies, cycles))
    shares = np.abs(waves @ (taper * values)) / taper.sum() * math.sqrt(2) / deviation
    half = float(shares[frequencies == 0.5][0])
    # The taper spreads the lines at 0, 1/2, 1 and 3/2 over two steps of the spectrum to each side.
    between = np.abs((frequencies + 0.25) % 0.5 - 0.25) > 2 / cycles[-1]
    bands = (between & (frequencies < 1), between & (frequencies > 1))
    noise = max(np.median(shares[band]) if band.any() else math.inf for band in bands)
    # A short log has no room between the lines. Then this one counts if it is nearly all there is.
    is_line = half > _ABOVE_NOISE * noise or half > 0.7
    return half if is_line and half > 0.9 * shares[np.abs(frequencies - 0.5) < 0.2].max() else 0.0


def _sag(cycles: Floats) -> tuple[float, float]:
    """By how much the level surely follows the amplitude, and the second harmonic over the first."""
    level, first, second = (fft.rfft(cycles, axis=1)[:, :3] / _POINTS_A_CYCLE).T
    amplitude = 2 * np.abs(first)
    ratio = float(np.abs(second.sum()) / np.abs(first).sum())
    if len(amplitude) < 5 or np.ptp(amplitude) < _DRIFT * amplitude.max():
        return 0.0, ratio
    slope = fit_linear([np.ones(len(amplitude)), amplitude], level.real, np.ones(len(amplitude)))[1]
    sag = abs(slope.value) - 3 * slope.u
    return sag if sag * np.ptp(amplitude) > _DRIFT * amplitude.max() else 0.0, ratio
