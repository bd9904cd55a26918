"""Choosing among columns that could each hold the swing, by timing them all.

The user is asked only if the choice makes a difference.
"""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np

from formulasheet.errors import SheetError
from formulasheet.pendulum.options import LogOptions
from formulasheet.pendulum.readings import Readings
from formulasheet.pendulum.regression import Measured
from formulasheet.pendulum.swing import Swing, analyse_swing
from formulasheet.quantities.formatting import PLAIN

_BARELY = 0.1  # of the movement of the column that is taken
_SAME_PERIOD = (1e-4, 5e-3)  # Periods this near always agree, and this far apart never.
_SAME_SWING = 0.01  # Each axis of a sensor weights the wide, slow cycles differently: 1 % is 23°.
_SAME_DECAY = 0.1


@dataclass(frozen=True)
class Pick:
    """The best rival, and for each rival what it showed. The `slight` ones barely move."""

    best: int
    findings: tuple[str, ...]
    is_settled: bool
    slight: Collection[int] = ()


def pick(traces: Sequence[Readings | None], options: LogOptions, *, of_one_sensor: bool) -> Pick:
    """Time every trace, and take the most precise. A trace is None if its column could not be read."""
    swings = [_swing(trace, options) for trace in traces]
    timed = {index: swing for index, swing in enumerate(swings) if swing}
    if not timed:
        return Pick(0, ("shows no free swing",) * len(traces), is_settled=False)
    slight = {
        index
        for index, trace in enumerate(traces)
        if any(_share(trace, traces[other]) < _BARELY and swing.decays for other, swing in timed.items())
    }
    serious = {index: swing for index, swing in timed.items() if index not in slight}
    least_u = min(swing.period.u for swing in serious.values())
    best = next(index for index, swing in serious.items() if swing.period.u <= 1.5 * least_u)
    findings, is_settled = [], True
    for index, swing in enumerate(swings):
        if index in slight:
            findings.append("barely moves")
        elif swing:
            findings.append(f"gives {PLAIN.value(swing.period.value, 5)} s")
            is_settled &= _agree(swing, serious[best], of_one_sensor)
        else:
            findings.append("shows no free swing")
            # What moves as much as the best may be the very swing, pushed or cut short.
            is_settled &= (
                traces[index] is not None and not 0.5 < _share(traces[index], traces[best]) < math.inf
            )
    return Pick(best, tuple(findings), is_settled, slight)


def _swing(trace: Readings | None, options: LogOptions) -> Swing | None:
    try:
        return analyse_swing(trace, window=options.window, spring=options.spring) if trace else None
    except SheetError:
        return None


def _share(trace: Readings | None, other: Readings | None) -> float:
    """How much a trace moves, as a share of another; infinite if their units cannot be compared."""
    if trace is None or other is None or trace.signal != other.signal:
        return math.inf
    if trace.unit.radians and other.unit.radians:
        return _movement(trace) * trace.unit.radians / (_movement(other) * other.unit.radians)
    return _movement(trace) / _movement(other) if trace.unit == other.unit else math.inf


def _movement(trace: Readings) -> float:
    return float(np.ptp(np.quantile(trace.values, [0.001, 0.999]))) or 1e-300


def _agree(one: Swing, other: Swing, of_one_sensor: bool) -> bool:
    period, gap = other.period.value, abs(one.period.value - other.period.value)
    if of_one_sensor:
        return gap < _SAME_SWING * period
    least, most = (share * period for share in _SAME_PERIOD)
    if gap > min(max(_allowed(one.period, other.period), least), most):
        return False
    decay_gap = abs(one.decay.value - other.decay.value)
    return decay_gap <= max(_allowed(one.decay, other.decay), _SAME_DECAY * abs(other.decay.value))


def _allowed(one: Measured, other: Measured) -> float:
    return 3 * math.hypot(one.u, other.u)
