"""What a sensor adds to a swing: noise, the steps of its counts, stray readings and wrap-around."""

import math
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from formulasheet.errors import SheetError
from formulasheet.pendulum.options import Wording
from formulasheet.pendulum.readings import Readings
from formulasheet.quantities.arrays import Floats
from formulasheet.quantities.formatting import PLAIN

_USUAL_TURNS = (math.tau, 360.0, 3600.0, 36000.0, *(2.0**bits for bits in range(8, 33)))


def clean(trace: Readings, name: Wording) -> tuple[Readings, list[str]]:
    """The trace unwrapped and without its spikes, and a warning if there were any."""
    values = trace.values
    if np.ptp(values) == 0:
        remedy = f"Name another column with {name('column')}"
        raise SheetError("the reading never changes, so there is no swing", remedy)
    turn = None
    if trace.signal == "angle":
        turn = math.tau / trace.unit.radians if trace.unit.radians else None
        # Readings that span more than a turn are not wrapped at it, but perhaps where a counter overflows.
        if turn is None or np.ptp(np.quantile(values, [0.005, 0.995])) > 1.001 * turn:
            turn = _turn_shown_by_jumps(values, name)
    spikes = _spikes(values, turn)
    time, values = trace.time[~spikes], values[~spikes]
    if turn:
        values = np.unwrap(values, period=turn)
    warnings = []
    if spikes.any():
        first = trace.time[np.argmax(spikes)]
        warnings.append(f"Left out {spikes.sum()} stray reading(s), the first at {PLAIN.value(first, 10)} s.")
    return replace(trace, time=time, values=values), warnings


def noise_of(values: Floats) -> float:
    """The standard deviation of white noise, from fourth differences, which all but cancel a smooth swing."""
    # The median of |x| is 0.6745 σ, and a fourth difference has 1 + 16 + 36 + 16 + 1 times the variance.
    return float(np.median(np.abs(np.diff(values, 4))) / 0.6745 / math.sqrt(70))


def resolution_of(values: Floats) -> float:
    """One count of the sensor, or next to nothing if the readings are not quantised."""
    steps = np.diff(np.unique(values))
    return float(np.median(steps)) if len(steps) else 0.0


def _spikes(values: Floats, turn: float | None) -> NDArray[np.bool_]:
    """Readings that are farther from their neighbours than the swing or the noise could take them."""
    if turn:
        # Unwrapping along the median keeps a spike of half a turn from shifting all that follows it.
        phase = values * (math.tau / turn)
        sine, cosine = (ndimage.median_filter(f(phase), 5, mode="mirror") for f in (np.sin, np.cos))
        guide = np.unwrap(np.arctan2(sine, cosine)) * (turn / math.tau)
        wrapped = np.abs(values - np.median(values)) < 1.01 * turn
        values = np.where(wrapped, values - turn * np.round((values - guide) / turn), values)
    smooth = ndimage.median_filter(values, 5, mode="mirror")
    pace = ndimage.maximum_filter1d(np.abs(np.diff(smooth, prepend=smooth[0])), 15)
    allowed = 3 * pace + 8 * noise_of(values) + 3 * resolution_of(values) + 0.01 * np.ptp(smooth)
    return np.asarray(np.abs(values - smooth) > allowed)


def _turn_shown_by_jumps(values: Floats, name: Wording) -> float | None:
    """The span at which the readings wrap around, if they do."""
    low, high = np.quantile(values, [0.005, 0.995])
    steps = np.abs(np.diff(values))
    jumps = steps > 0.7 * (high - low)
    if high == low or not 4 <= jumps.sum() < len(values) / 4 or np.median(steps) > 0.1 * (high - low):
        return None
    reach = 2 * np.quantile(steps[~jumps], 0.99) + 2 * resolution_of(values)
    for turn in _USUAL_TURNS:
        if 0 <= turn - (high - low) <= 2 * reach and turn < 1.2 * (high - low):
            return turn
    remedy = f"Give the size of a turn with {name('counts_per_turn', placeholder='N')}"
    raise SheetError(f"the readings wrap around between {PLAIN.value(low)} and {PLAIN.value(high)}", remedy)
