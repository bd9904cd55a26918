"""The points at which a check is called."""

import itertools
import math
import zlib
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from formulasheet.equations.conditions import Condition, bounds_on, made_equal
from formulasheet.equations.search import EVERYWHERE
from formulasheet.equations.shapes import Shape
from formulasheet.quantities.arrays import Floats, Span, is_inside, midpoint, overlap, spread_over
from formulasheet.running.landmarks import Landmarks, Switch

#: A value for each input that has one.
InputValues = dict[str, Any]

_EXAMPLE = "the example"
_SPARE_SAMPLES = 4_000  # Drawn to replace those that a condition rules out.
_STARTS = 64  # From so many points a switch is sought.


@dataclass(frozen=True)
class PlannedInput:
    """Something that a check may ask for. `varied` says that `span` is from the check's `vary`, not a range."""

    example: Any = None
    span: Span | None = None
    varied: bool = False
    integer: bool = False
    shape: Shape = ()
    is_constant: bool = False
    #: Its span is then that of each of its two parts.
    is_complex: bool = False

    @property
    def can_be_sampled(self) -> bool:
        return self.span is not None and all(isinstance(size, int) for size in self.shape)

    @property
    def can_move(self) -> bool:
        """Whether it may be adjusted to meet an equality."""
        return not self.integer and not self.is_constant and not self.is_complex

    @property
    def example_fits(self) -> bool:
        """False if the check's own span leaves the example out."""
        if self.example is None or self.span is None or not self.varied:
            return True
        parts = np.array([np.real(self.example), np.imag(self.example)] if self.is_complex else self.example)
        return bool(np.all((self.span[0] <= parts) & (parts <= self.span[1])))

    @property
    def typical(self) -> Any:
        """The example; the midpoint where there is none that fits; None where there is neither."""
        if self.span is None or not self.can_be_sampled or (self.example is not None and self.example_fits):
            return self.example
        middle = midpoint(self.span)
        shape = [int(size) for size in self.shape]
        value = np.full(shape, round(middle) if self.integer else middle, dtype=float)
        return value * (1 + 1j) if self.is_complex else value


@dataclass(frozen=True)
class Plan:
    """Everything that decides a check's arguments. `name` tells its random numbers from other checks'."""

    name: str
    seed: int
    inputs: Mapping[str, PlannedInput]
    points: tuple[Mapping[str, Any], ...]
    samples: int
    only_points: bool
    settings: Mapping[str, Any]
    landmarks: Landmarks = field(default_factory=Landmarks)

    def generator(self, purpose: str) -> np.random.Generator:
        """A stream of its own for each purpose, so that no draw depends on what else is drawn."""
        words = [zlib.crc32(text.encode()) for text in (self.name, purpose)]
        return np.random.default_rng([self.seed, *words])

    def has_value(self, name: str) -> bool:
        """Whether any point has one. That a required parameter has one at every point is checked on loading."""
        return self.inputs[name].typical is not None or any(name in point for point in self.points)

    def count_seeded(self, labels: Collection[str]) -> int:
        """How many of the `labelled_points` the seed placed."""
        return len(labels) - len(self.points) - (_EXAMPLE in labels)

    def labelled_points(self, taken: Collection[str]) -> dict[str, InputValues]:
        """The example, the check's own points, the samples, and points beside each switch.

        They hold the inputs that the function takes. All but the check's own lie where an equation is claimed.
        """
        inputs = {name: self.inputs[name] for name in taken}
        typical = {name: value for name, given in inputs.items() if (value := given.typical) is not None}
        own = {
            f"point {number}": typical | {name: point[name] for name in taken if name in point}
            for number, point in enumerate(self.points, 1)
        }
        # An input that one of the check's own points leaves out is optional, so the example may lack it too.
        required = [name for name in taken if all(name in point for point in self.points)]
        if self.only_points or not all(name in typical for name in required):
            return own
        drawer = _PointDrawer(self, typical)
        samples = drawer.samples() if self.samples else []
        points = own | {f"sample {number}": sample for number, sample in enumerate(samples, 1)}
        beside = drawer.beside_switches() if self.samples else []
        points |= {f"point {number} beside a switch": point for number, point in enumerate(beside, 1)}
        # An example that lies outside `vary` or the claim is skipped, unless the check would then have no point.
        fits = all(given.example_fits for given in inputs.values()) and drawer.is_claimed(typical)
        return {_EXAMPLE: typical} | points if fits or not points else points


class _PointDrawer:
    """Draws the seeded points of one plan. An input that has no span keeps its `typical` value."""

    def __init__(self, plan: Plan, typical: InputValues) -> None:
        self.plan, self.typical = plan, typical
        self.fixed = {name: value for name, value in plan.settings.items() if name in plan.inputs}
        self.ranks = {name: len(given.shape) for name, given in plan.inputs.items()}
        self.landmarks = plan.landmarks.in_terms_of({*typical, *self.fixed})

    def is_claimed(self, point: InputValues, regions: Sequence[Condition] | None = None) -> bool:
        return bool(self.landmarks.claims({**self.fixed, **point}, self.ranks, regions))

    def samples(self) -> list[InputValues]:
        """The plan's number of them in each region, and one more for each sign that they all miss."""
        found = []
        for region in self.landmarks.regions:
            drawn = self._within(region, self.plan.samples, "input")
            if len(drawn) < self.plan.samples and (region or self.landmarks.assumes):
                drawn += self._within(region, _SPARE_SAMPLES, "spare")[: self.plan.samples - len(drawn)]
            found += drawn + list(self._of_missing_signs(region, drawn))
        return found

    def beside_switches(self) -> list[InputValues]:
        found: dict[str, InputValues] = {}
        for switch in self.landmarks.switches:
            found |= {repr(point): point for point in self._beside(switch)}
        return list(found.values())

    def _spans(self, region: Condition) -> dict[str, Span | None]:
        """Where each input that can be drawn lies in this region; None where its span does not reach there."""
        spans = {}
        for name in self.typical:
            given = self.plan.inputs[name]
            bounds = EVERYWHERE if given.shape else bounds_on(name, (*region, *self.landmarks.assumes), {})
            if given.can_be_sampled or (math.isfinite(bounds[1] - bounds[0]) and not given.is_constant):
                spans[name] = overlap(given.span or EVERYWHERE, bounds)
        return spans

    def _within(self, region: Condition, count: int, purpose: str) -> list[InputValues]:
        """Those of so many points that lie in the region, once they are moved onto its equalities."""
        spans = self._spans(region)
        if not spans or None in spans.values():
            return []
        same = {**self.fixed, **self.typical}
        columns = {name: np.broadcast_to(value, (count, *np.shape(value))) for name, value in same.items()}
        columns |= {name: self._column(name, span, count, purpose) for name, span in spans.items() if span}
        movable = [name for name in self.typical if self.plan.inputs[name].can_move]
        columns = made_equal((*region, *self.landmarks.assumes), columns, self.ranks, movable)
        kept = np.broadcast_to(self.landmarks.claims(columns, self.ranks, [region]), count)
        for name, span in spans.items():
            if span and name in movable:
                kept = kept & is_inside(columns[name], span).reshape(count, -1).all(axis=1)
        return [{name: columns[name][index] for name in self.typical} for index in np.flatnonzero(kept)]

    def _column(self, name: str, span: Span, count: int, purpose: str) -> Floats:
        """One sample in each of equal slices of the span, in random order: a Latin hypercube."""
        given, rng = self.plan.inputs[name], self.plan.generator(f"{purpose} {name}")
        shape = [count, *map(int, given.shape)]

        def drawn() -> Floats:
            slices = rng.permuted(np.indices(shape)[0], axis=0)
            return spread_over(span, (slices + rng.random(shape)) / count)

        values: Any = drawn() + 1j * drawn() if given.is_complex else drawn()
        if given.integer:
            values = np.clip(values.round(), math.ceil(span[0]), math.floor(span[1]))
        return np.asarray(values)

    def _of_missing_signs(self, region: Condition, drawn: Sequence[InputValues]) -> Iterator[InputValues]:
        """Slices of a range such as -1 to 100 may all fall above 0, and the mark needs both signs."""
        for name, span in self._spans(region).items():
            given = self.plan.inputs[name]
            if given.shape or given.is_complex or not span or not span[0] < 0 < span[1]:
                continue
            for end in span:
                if not any(point[name] * end > 0 for point in drawn):
                    moved = (point | {name: float(int(end)) if given.integer else end / 2} for point in drawn)
                    claimed = (point for point in moved if self.is_claimed(point, [region]))
                    yield from itertools.islice(claimed, 1)

    def _beside(self, switch: Switch) -> list[InputValues]:
        """Points on both sides of it, from the first start and along the first input that lead to it."""
        regions = self.landmarks.regions if switch.region is None else [switch.region]
        starts = [start for region in regions for start in self._within(region, _STARTS, "start")]
        for name in filter(self.typical.__contains__, switch.names):
            given = self.plan.inputs[name]
            if given.is_complex:
                continue
            spans = [given.span] if given.span else [self._spans(region).get(name) for region in regions]
            for span, start in itertools.product(filter(None, spans), starts):
                values = switch.neighbours(name, {**self.fixed, **start}, span, given.integer)
                points = [start | {name: value} for value in values]
                if claimed := [point for point in points if self.is_claimed(point, regions)]:
                    return claimed
        return []
