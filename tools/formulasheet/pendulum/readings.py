"""What reading a log gives."""

from dataclasses import dataclass

from formulasheet.pendulum.columns import SignalUnit
from formulasheet.pendulum.options import Signal
from formulasheet.quantities.arrays import Floats


@dataclass(frozen=True, eq=False)
class Readings:
    """What a sensor read, in the log's own unit, at strictly rising times in seconds."""

    time: Floats
    values: Floats
    signal: Signal
    unit: SignalUnit
    is_magnitude: bool = False  # the length of a vector, which has no sign
    beside: tuple[tuple[str, Floats], ...] = ()  # other columns at the same times, each with its label


@dataclass(frozen=True, eq=False)
class Log:
    """The readings of a log, with where they come from and what was doubtful."""

    trace: Readings
    file: str
    sha256: str
    time_source: str
    signal_source: str
    simulated: bool
    warnings: tuple[str, ...]
