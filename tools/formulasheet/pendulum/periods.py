"""A swing's period against its amplitude, as a table that a measurement can read. No law of the period goes into it."""

import math
from pathlib import Path

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from formulasheet.errors import SheetError, legible
from formulasheet.files import write_atomically
from formulasheet.pendulum.lobes import Lobes
from formulasheet.pendulum.readings import Log
from formulasheet.pendulum.swing import Swing
from formulasheet.quantities.arrays import Floats
from formulasheet.quantities.formatting import PLAIN

_TITLE = "# Period against amplitude from formulasheet swing"
_FEWEST_CYCLES = 10
_MOST_ROWS = 50
#: The numerical error of a crossing as a share of the period, and of a peak as a share of its height.
_TIME_FLOOR, _HEIGHT_FLOOR = 1e-6, 1e-4


def write_periods(path: Path, log: Log, swing: Swing) -> int:
    """Write the table, and return how many rows it has."""
    radians = log.trace.unit.radians
    if log.trace.signal != "angle" or not radians or swing.amplitudes is None:
        cause = (
            "--periods needs a pendulum's angle in a known unit: any other amplitude would rest on the law"
        )
        raise SheetError(cause, "Log the angle, give its --unit, and leave out --spring", log.file)
    if path.exists() and not _is_earlier_table(path):
        raise SheetError("this file exists and is not an earlier table", "Give --periods another name", path)
    rows = _cycles(swing.lobes)
    if not len(rows):
        cause = f"--periods needs {_FEWEST_CYCLES} cycles with no gap, to tell their scatter"
        raise SheetError(cause, "Log a longer swing", log.file)
    rows[:, :2] *= math.degrees(radians)
    lines = [_TITLE, f"# Log: {legible(Path(log.file).name)!r}", f"# SHA-256 of the log: {log.sha256}"]
    lines += ["# SIMULATED data: it validates nothing"] if log.simulated else []
    lines.append("A (deg),u(A) (deg),T (s),u(T) (s)")
    lines += (",".join(map(PLAIN.value, row, (8, 2, 9, 2))) for row in rows)
    write_atomically(path, "\n".join(lines) + "\n")
    return len(rows)


def _is_earlier_table(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as stream:
        return stream.read(len(_TITLE)) == _TITLE.encode()


def _cycles(lobes: Lobes) -> Floats:
    """A row of amplitude, uncertainty, period and uncertainty for some cycles, no two of which share a crossing.

    The amplitude is the mean of a cycle's two peaks, which cancels an error in the rest position.
    """
    crossings = np.where(lobes.sampled, lobes.crossings, np.nan)
    periods = crossings[2:] - crossings[:-2]  # One cycle begins at each crossing.
    is_whole = np.isfinite(periods + crossings[1:-1])
    amplitudes = np.where(is_whole, (lobes.heights[1:] + lobes.heights[:-1]) / 2, np.nan)
    if is_whole[::2].sum() < _FEWEST_CYCLES:
        return np.empty((0, 4))
    # Third differences are blind to a smooth change. Of periods, they are fourth differences of crossings.
    timing = _third_differences(periods) * math.sqrt(2 / 70)
    nearby = sliding_window_view(amplitudes, 7).mean(axis=1)
    # A clock's jitter is the same in each cycle, and a sensor's noise moves a slow crossing more. The worse is taken.
    u_periods = np.maximum(_rms(timing), _rms(timing * nearby) / amplitudes)
    u_periods = np.hypot(u_periods, _TIME_FLOOR * periods)
    u_amplitudes = np.hypot(_rms(_third_differences(amplitudes)) / math.sqrt(20), _HEIGHT_FLOOR * amplitudes)
    rows = np.column_stack([amplitudes, u_amplitudes, periods, u_periods])
    rows = rows[:: 2 * max(2, math.ceil(len(rows) / 2 / _MOST_ROWS))]
    return np.asarray(rows[np.isfinite(rows).all(axis=1)])


def _third_differences(of_cycles: Floats) -> Floats:
    """Between successive cycles that begin in the same direction."""
    return np.asarray(sliding_window_view(of_cycles, 7)[:, ::2] @ [-1.0, 3.0, -3.0, 1.0])


def _rms(values: Floats) -> float:
    defined = values[np.isfinite(values)]
    return math.sqrt(defined @ defined / len(defined)) if len(defined) else math.nan
