"""Finding the free swing among holds, pushes, driven stretches and rest.

A lobe is the stretch between two crossings, with one turning point in it. In a free swing the lobes last
about equally long, and each loses no more height than the one before: every kind of friction takes less from
a smaller swing.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from formulasheet.errors import SheetError
from formulasheet.pendulum.options import Wording
from formulasheet.pendulum.sensor_faults import noise_of, resolution_of
from formulasheet.quantities.arrays import Floats
from formulasheet.quantities.formatting import PLAIN

FEWEST_LOBES = 4
_SMALLEST_TRAVEL = 0.02  # of the whole range of the log
_LEAST_SIGNAL_TO_NOISE = 60  # travel over noise, times the root of the number of samples
_STEADY_DURATION = 1.25  # the most by which one lobe may outlast its neighbour


@dataclass(frozen=True, eq=False)
class Stretch:
    """Consecutive lobes, roughly measured. There is one more crossing than there are peaks."""

    crossings: Floats
    peaks: Floats
    slack: float  # how far noise, counts and sampling can move a peak

    @property
    def travel(self) -> Floats:
        """The distance from each peak to the next."""
        return np.abs(np.diff(self.peaks))

    @property
    def decays(self) -> bool:
        third = max(len(self.travel) // 3, 1)
        return bool(self.travel[:third].mean() - self.travel[-third:].mean() > self.slack)

    @property
    def energy(self) -> float:
        """The squared travel, integrated over time: large for a swing that is wide and long."""
        return float(np.sum(self.travel**2) * np.median(np.diff(self.crossings)))

    def part(self, start: int, stop: int) -> Stretch:
        return Stretch(self.crossings[start : stop + 1], self.peaks[start:stop], self.slack)


def find_free_swing(
    time: Floats, values: Floats, name: Wording, *, trusted: bool
) -> tuple[Stretch, list[str]]:
    """The free swing with the most energy. In a `trusted` window, any steady run of lobes counts as free."""
    steady = [run for lobes in _lobes_at_each_scale(time, values) for run in _steady_runs(lobes)]
    # Noise makes a few regular wiggles by chance, but none that stand far out of it.
    least = (_LEAST_SIGNAL_TO_NOISE * noise_of(values)) ** 2 * np.median(np.diff(time))
    steady = [run for run in steady if run.energy > least]
    if not steady:
        raise SheetError(
            "too few cycles: no two full cycles of a regular swing were found",
            "Log a longer swing with at least 8 samples a cycle,"
            f" or check {name('column')} and {name('window')}",
        )
    free = [part for run in steady for part in _free_parts(run)]
    if trusted:
        best = _before_sticking(max(steady, key=lambda run: run.energy))
        inside = max((part.energy for part in free), default=0.0)
        if inside >= 0.8 * best.energy:
            return best, []
        doubt = "it seems to be pushed, driven or caught"
        return best, [f"The swing in the window does not die away steadily: {doubt}."]
    if not free:
        remedy = f"Log a free swing, or choose a stretch with {name('window')}"
        raise SheetError("the swing never decays for two cycles on end: it grows or is driven", remedy)
    largest = max(run.travel[0] for run in free)
    best = max(free, key=lambda run: (run.decays and run.travel[0] > largest / 5, run.energy))
    if best.energy < 0.01 * max(run.energy for run in steady) and not best.decays:
        remedy = f"Log a free swing, or give {name('window')}"
        raise SheetError("the swing never decays: it grows or is driven", remedy)
    start, end = best.crossings[[0, -1]]
    apart = (run for run in free if run.crossings[0] >= end or run.crossings[-1] <= start)
    others = [run for run in apart if run.decays and run.energy > best.energy / 4]
    notes = []
    if others:
        first, last = (PLAIN.value(moment, 6) for moment in others[0].crossings[[0, -1]])
        notes.append(f"Another free swing lies between {first} and {last} s; {name('window')} chooses it.")
    return _before_sticking(best), notes


def _lobes_at_each_scale(time: Floats, values: Floats) -> Iterator[Stretch]:
    """The lobes in the samples themselves, and in ever longer averages of them, as the period is not known yet."""
    count, width = resolution_of(values), 1
    noise = noise_of(values)
    while len(values) >= 12:
        span = float(np.ptp(values))
        noise = min(noise, noise_of(values))
        threshold = min(max(8 * noise, 3.5 * count, _SMALLEST_TRAVEL * span), span / 4)
        turns = _turning_points(values, threshold)
        samples = float(np.median(np.diff(turns))) if len(turns) >= FEWEST_LOBES + 2 else 0.0
        if samples >= (6 if width > 1 else 3):
            missed = span / 2 * (1 - np.cos(np.pi / 2 / samples))  # of a peak that falls between samples
            turns, levels = _moves(values, turns)
            crossings = _crossings(time, values, turns, levels)
            yield Stretch(crossings, values[turns[1:-1]], 2 * noise + count / 2 + missed)
        whole = len(values) // 4 * 4
        time, values = (array[:whole].reshape(-1, 4).mean(axis=1) for array in (time, values))
        width *= 4


def _turning_points(values: Floats, threshold: float) -> NDArray[np.intp]:
    """Alternate highs and lows that are more than `threshold` apart, with the extremes at either end."""
    moves = np.flatnonzero(np.diff(values))
    rising = values[moves + 1] > values[moves]
    candidates = np.concatenate([[0], moves[1:][rising[1:] != rising[:-1]], [len(values) - 1]])
    heights = values[candidates].tolist()
    turns, low, high, direction = [], 0, 0, 0
    for index, height in enumerate(heights):
        if height > heights[high]:
            high = index
        if height < heights[low]:
            low = index
        if direction >= 0 and heights[high] - height > threshold:
            turns.append(high)
            low, direction = index, -1
        elif direction <= 0 and height - heights[low] > threshold:
            turns.append(low)
            high, direction = index, 1
    return np.asarray(candidates[[*turns, high if direction > 0 else low]], np.intp)


def _moves(values: Floats, turns: NDArray[np.intp]) -> tuple[NDArray[np.intp], Floats]:
    """The turning points, and the level halfway along each move between them.

    A move runs from one turning point to the next. The log may cut the first and the last short, so these
    take their level from their neighbours, and are dropped unless they reach well past it.
    """
    ends = values[turns]
    levels = (ends[1:] + ends[:-1]) / 2
    levels[0], levels[-1] = levels[1:3].mean(), levels[-3:-1].mean()
    # A rate that starts from zero at the release has not crossed its level.
    past = (levels[[0, -1]] - ends[[0, -1]]) / (ends[[1, -2]] - levels[[0, -1]] + 1e-300)
    start = 1 if past[0] < 0.2 else 0
    stop = len(levels) - 1 if past[1] < 0.2 else len(levels)
    return turns[start : stop + 1], levels[start:stop]


def _crossings(time: Floats, values: Floats, turns: NDArray[np.intp], levels: Floats) -> Floats:
    """When each move passes its level."""
    ends = values[turns]
    move = np.repeat(np.arange(len(levels)), np.diff(turns))
    beyond = (values[turns[0] : turns[-1]] - levels[move]) * np.sign(np.diff(ends))[move] >= 0
    # Counting the samples short of the level is not misled by noise that crosses it several times.
    before = turns[:-1] + np.maximum(np.bincount(move, ~beyond).astype(np.intp), 1) - 1
    rise = values[before + 1] - values[before]
    share = np.clip((levels - values[before]) / np.where(rise == 0, np.inf, rise), 0, 1)
    return np.asarray(time[before] + share * (time[before + 1] - time[before]))


def _steady_runs(lobes: Stretch) -> Iterator[Stretch]:
    durations = np.maximum(np.diff(lobes.crossings), 1e-300)
    breaks = np.abs(np.diff(np.log(durations))) > np.log(_STEADY_DURATION)
    return _split(lobes, np.flatnonzero(breaks) + 1)


def _split(run: Stretch, cuts: NDArray[np.intp]) -> Iterator[Stretch]:
    for start, stop in pairwise([0, *cuts.tolist(), len(run.peaks)]):
        if stop - start >= FEWEST_LOBES:
            yield run.part(start, stop)


def _free_parts(run: Stretch) -> Iterator[Stretch]:
    """Cut a run where the swing gains height or is caught, and drop what was driven from each part."""
    travel = run.travel
    loss = -np.diff(travel)
    slack = 3 * run.slack + 0.01 * travel[1:]
    pushed = loss < -slack
    caught = np.concatenate([[False], loss[1:] > 3 * np.maximum(loss[:-1], 0) + 3 * slack[1:]])
    for part in _split(run, np.flatnonzero(pushed | caught) + 2):  # Loss n shows first in peak n + 2.
        while (knee := _knee(part)) and len(part.peaks) - knee >= FEWEST_LOBES:
            part = part.part(knee, len(part.peaks))
        if not knee:
            yield part
        elif knee >= FEWEST_LOBES:  # Too little follows the knee. Keep what precedes it, unless that grows.
            steady = part.part(0, knee)
            if steady.travel[0] + part.slack >= steady.travel[-1]:
                yield steady


def _knee(run: Stretch) -> int:
    """The first lobe after a driven start, or 0 if the run is free from its start.

    Free travel falls along a straight line or sags below it. Driven travel rises, or bulges above the line.
    """
    travel = run.travel
    top = int(np.argmax(travel))
    if travel[top] - travel[0] > 3 * run.slack + 0.01 * travel[0]:
        return top + 1
    drop = (travel[0] - travel[-1]) / 2
    if drop <= 0:
        return 0
    end = min(int(np.argmax(travel <= travel[0] - drop)) + 1, len(travel) - 1)
    above_chord = travel[: end + 1] - np.linspace(travel[0], travel[end], end + 1)
    knee = int(np.argmax(above_chord))
    return knee + 1 if above_chord[knee] > 2 * run.slack + 0.08 * drop else 0


def _before_sticking(run: Stretch) -> Stretch:
    """Drop the last lobes if dry friction is about to stop them: they show the bearing, not the pendulum."""
    kept = run.travel[1:] / run.travel[:-1]
    stop = len(kept)
    while stop + 2 > FEWEST_LOBES and kept[stop - 1] < min(0.75, 0.9 * kept[0]):
        stop -= 1
    return run.part(0, stop + 2)
