"""The points at which a check is called."""

from __future__ import annotations

import math
import zlib
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from formulasheet.equations.meaning import Shape
from formulasheet.quantities.arrays import Span, midpoint, spread_over


@dataclass(frozen=True)
class PlannedInput:
    """Something that a check may ask for. `varied` says that the span is the check's own."""

    example: Any = None
    span: Span | None = None
    varied: bool = False
    integer: bool = False
    shape: Shape = ()

    @property
    def can_be_sampled(self) -> bool:
        return self.span is not None and all(isinstance(size, int) for size in self.shape)

    @property
    def example_fits(self) -> bool:
        """False if the check's own span leaves the example out."""
        if self.example is None or self.span is None or not self.varied:
            return True
        return bool(np.all((self.span[0] <= self.example) & (self.example <= self.span[1])))

    @property
    def typical(self) -> Any:
        """The example; the midpoint where there is none that fits; None where there is neither."""
        if self.span is None or not self.can_be_sampled or (self.example is not None and self.example_fits):
            return self.example
        middle = midpoint(self.span)
        return np.full(
            [int(size) for size in self.shape], round(middle) if self.integer else middle, dtype=float
        )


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

    def generator(self, purpose: str) -> np.random.Generator:
        """A stream of its own for each purpose, so that no draw depends on what else is drawn."""
        words = [zlib.crc32(text.encode()) for text in (self.name, purpose)]
        return np.random.default_rng([self.seed, *words])

    def has_value(self, name: str) -> bool:
        return self.inputs[name].typical is not None or any(name in point for point in self.points)

    def labelled_points(self, taken: Collection[str]) -> dict[str, dict[str, Any]]:
        """The example, the check's own points and the samples, for the inputs that the function takes."""
        inputs = {name: self.inputs[name] for name in taken}
        typical = {name: value for name, given in inputs.items() if (value := given.typical) is not None}
        complete = len(typical) == len(inputs) and not self.only_points
        points = {}
        is_only_point = not (self.points or self.samples)
        if complete and (is_only_point or all(given.example_fits for given in inputs.values())):
            points["the example"] = typical
        for number, point in enumerate(self.points, 1):
            points[f"point {number}"] = typical | {name: point[name] for name in taken if name in point}
        columns = {name: self._samples(name) for name, given in inputs.items() if given.can_be_sampled}
        for index in range(self.samples if complete and columns else 0):
            points[f"sample {index + 1}"] = typical | {
                name: column[index] for name, column in columns.items()
            }
        return points

    def _samples(self, name: str) -> Any:
        """One sample in each of equal slices of the span, in random order: a Latin hypercube."""
        given, rng = self.inputs[name], self.generator(f"input {name}")
        assert given.span is not None
        shape = [self.samples, *map(int, given.shape)]
        slices = rng.permuted(np.indices(shape)[0], axis=0)
        values = spread_over(given.span, (slices + rng.random(shape)) / max(self.samples, 1))
        if given.integer:
            return np.clip(values.round(), math.ceil(given.span[0]), math.floor(given.span[1]))
        return values
