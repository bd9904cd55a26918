"""A function's values around a working point."""

import math
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, TypeAlias

import numpy as np

from formulasheet.drafting.library.subject import Subject, WorkingPoint, is_number
from formulasheet.quantities.arrays import Floats, Span
from formulasheet.quantities.formatting import to_at_most

#: Where each parameter that is varied lies.
Box: TypeAlias = Mapping[str, Span]

#: How far from the working point a check samples, as a share of each value: if it can, and otherwise.
WIDE, NARROW = 0.1, 0.01
_PROBES = 24


@dataclass(frozen=True)
class Neighbourhood:
    """The function at points of a box, of which the working point is the first. Each array has a row for each."""

    box: Box
    inputs: Mapping[str, Floats]
    results: Floats


@dataclass(frozen=True)
class Prober:
    """Calls a function around one working point, and keeps what it found."""

    subject: Subject
    point: WorkingPoint
    _probed: dict[object, Neighbourhood] = field(default_factory=dict)

    def around(self, used: Collection[str], reach: float = WIDE) -> Neighbourhood:
        """The widest neighbourhood in which the function has values, varying what is `used` or the example passes."""
        point = self.point
        scalars = {name: value for name, value in point.numeric.items() if is_number(value)}
        passed = {name for name in point.passed if scalars.get(name) and name not in point.whole}
        varied = tuple(name for name in scalars if name in used or name in passed)
        if (varied, reach) not in self._probed:
            boxes = (self._box(varied, share) for share in (reach, reach / 10, reach / 100, 0))
            self._probed[varied, reach] = next(filter(None, map(self._within, boxes)))
        return self._probed[varied, reach]

    def influential(self, names: Collection[str]) -> list[str]:
        """Those of these parameters with which the results move by more than a solver's tolerance would make them."""

        def moves(name: str) -> bool:
            others = (self.subject.moved(self.point, {name: end}) for end in self._ends(name, WIDE))
            return any(
                each and not np.allclose(each, self.point.results, 1e-6, 0, equal_nan=True) for each in others
            )

        return [name for name in names if is_number(self.point.arguments[name]) and moves(name)]

    def _box(self, varied: Collection[str], share: float) -> Box:
        """Each parameter goes so far to each side, unless the function has no value there."""
        box = {}
        for name in varied if share else ():
            value = self.point.arguments[name]
            low, high = (
                end if self.subject.moved(self.point, {name: end}) else value
                for end in self._ends(name, share)
            )
            if low < high:
                box[name] = (low, high)
        return box

    def _ends(self, name: str, share: float) -> Span:
        value = self.point.arguments[name]
        if name in self.point.whole:
            return value, value + (2 if share >= WIDE else 0)
        digits = 2 - math.floor(math.log10(share))
        ends = sorted((value * (1 - share), value * (1 + share))) if value else (0, share)
        return float(to_at_most(ends[0], digits)), float(to_at_most(ends[1], digits))

    def _within(self, box: Box) -> Neighbourhood | None:
        """None if the function has no value at one of the probes."""
        moves = [{}, *self._moves(box)] if box else [{}]
        results = [self.subject.moved(self.point, moved) if moved else self.point.results for moved in moves]
        if None in results:
            return None
        numeric = self.point.numeric
        inputs = {
            name: np.array([moved.get(name, numeric[name]) for moved in moves], float) for name in numeric
        }
        return Neighbourhood(box, inputs, np.array(results))

    def _moves(self, box: Box) -> Iterator[dict[str, Any]]:
        """Half of them are corners, where a function is likeliest to change its form."""
        generator = np.random.default_rng(0)
        for probe in range(_PROBES):
            shares = generator.random(len(box))
            places = zip(box.items(), shares.round() if probe % 2 else shares, strict=True)
            moved = {name: float(low + (high - low) * share) for (name, (low, high)), share in places}
            yield {name: round(value) if name in self.point.whole else value for name, value in moved.items()}
