"""Calling a library's function at a working point and around it."""

import inspect
import math
import numbers
import warnings
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, TypeAlias, cast

import numpy as np

from formulasheet.drafting.library.docstrings import Description
from formulasheet.drafting.library.examples import example_calls
from formulasheet.evidence.arguments import is_word
from formulasheet.quantities.arrays import Floats, Span
from formulasheet.quantities.formatting import to_at_most

#: Where each parameter that is varied lies.
Box: TypeAlias = Mapping[str, Span]

#: How far from the working point a check samples, as a share of each value: if it can, and otherwise.
WIDE, NARROW = 0.1, 0.01
_PROBES = 24
_MOST_POINTS = 6
#: The sizes of the values to try for a function that has no example.
_MADE_UP = (1.0, 0.1, 100.0)


@dataclass(frozen=True)
class WorkingPoint:
    """Arguments by name, with the defaults of those that are not `passed`, and the function's `results` there."""

    arguments: Mapping[str, Any]
    passed: tuple[str, ...]
    results: tuple[float, ...]
    is_made_up: bool = False

    @property
    def numeric(self) -> dict[str, Any]:
        """The arguments that a symbol could stand for: numbers, and lists of them."""
        return {name: value for name, value in self.arguments.items() if is_number(value) or is_list(value)}

    @property
    def options(self) -> tuple[object, ...]:
        """The same for two points that differ only in their numbers."""
        return tuple(
            (name, None if name in self.numeric else repr(self.arguments[name]))
            for name in sorted(self.passed)
        )


@dataclass(frozen=True)
class Neighbourhood:
    """The function at points of a box, of which the working point is the first. Each array has a row for each."""

    box: Box
    inputs: Mapping[str, Floats]
    results: Floats


def is_number(value: Any) -> bool:
    return isinstance(value, numbers.Real) and not isinstance(value, bool) and abs(cast(float, value)) < 1e300


def is_list(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and all(map(is_number, value))


@dataclass
class Subject:
    """A function that is being examined. `on_call` is told before each call, so that a hang can be cut short."""

    function: Callable[..., Any]
    description: Description
    on_call: Callable[[], None] = lambda: None
    _probed: dict[object, Neighbourhood] = field(default_factory=dict)

    @property
    def parameters(self) -> dict[str, inspect.Parameter]:
        """By its signature, or by its docstring if it is compiled and has none."""
        with suppress(ValueError, TypeError):
            every = inspect.signature(self.function).parameters.values()
            if named := {p.name: p for p in every if p.kind not in (p.VAR_KEYWORD, p.VAR_POSITIONAL)}:
                return named
        names = (name for name in self.description.parameters if name.isidentifier() and name != "out")
        return {name: inspect.Parameter(name, inspect.Parameter.POSITIONAL_ONLY) for name in names}

    @property
    def positional(self) -> list[str]:
        return [name for name, each in self.parameters.items() if each.kind is each.POSITIONAL_ONLY]

    def is_whole(self, name: str) -> bool:
        described = self.description.parameters.get(name)
        return self.parameters[name].annotation in (int, "int") or bool(described and described.is_whole)

    def results_at(self, arguments: Mapping[str, Any]) -> tuple[float, ...] | None:
        """What it gives, with NaN for a part that is no real number. None if it raises, or gives no number."""
        self.on_call()
        keywords = {
            name: tuple(value) if isinstance(value, list) else value for name, value in arguments.items()
        }
        try:
            with warnings.catch_warnings(action="ignore"):
                result = self.function(
                    *(keywords.pop(name) for name in self.positional if name in keywords), **keywords
                )
        except (Exception, SystemExit):
            return None
        parts = result if isinstance(result, tuple) else (result,)
        plain = [part[()] if isinstance(part, np.ndarray) else part for part in parts]
        results = tuple(float(part) if is_number(part) else math.nan for part in plain)
        return results if any(map(math.isfinite, results)) else None

    def working_points(self, docstring: str, name: str) -> list[WorkingPoint]:
        """One for each example that a check can repeat; with none, one that is made up."""
        points: list[WorkingPoint] = []
        for call in example_calls(docstring, name):
            passed = dict(zip(self.parameters, call.arguments, strict=False)) | call.keywords
            # A function of scalars may be shown with arrays.
            single = {key: value[-1] if is_list(value) else value for key, value in passed.items()}
            point = self._at(passed) or self._at(single)
            if point and point not in points:
                points.append(point)
        return points[:_MOST_POINTS] or [point for point in map(self._made_up, _MADE_UP) if point][:1]

    def _at(self, given: Mapping[str, Any], is_made_up: bool = False) -> WorkingPoint | None:
        defaults = {
            name: each.default for name, each in self.parameters.items() if each.default is not each.empty
        }
        passed = {
            name: value
            for name, value in given.items()
            if value is not None or defaults.get(name, 0) is not None
        }
        if not passed.keys() <= self.parameters.keys() or not all(map(_can_be_passed, passed.values())):
            return None
        results = self.results_at(passed)
        return WorkingPoint(defaults | passed, tuple(passed), results, is_made_up) if results else None

    def _made_up(self, size: float) -> WorkingPoint | None:
        """Values that differ from each other and are not round, so that no error hides."""
        required = [name for name, each in self.parameters.items() if each.default is each.empty]
        values = {
            name: 3 + place if self.is_whole(name) else float(to_at_most(size * (1.3 + 0.47 * place), 3))
            for place, name in enumerate(required)
        }
        return self._at(values, is_made_up=True)

    def probes(self, point: WorkingPoint, used: Collection[str], reach: float = WIDE) -> Neighbourhood:
        """Around the point, as far as the function has values. `used` are the parameters that the formula holds."""
        varied = [
            name
            for name, value in point.numeric.items()
            if name in used
            or (name in point.passed and is_number(value) and value and not self.is_whole(name))
        ]
        key = (repr(point), tuple(varied), reach)
        if key not in self._probed:
            boxes = (self._box(point, varied, share) for share in (reach, reach / 10, reach / 100, 0))
            self._probed[key] = next(filter(None, (self.probes_in(point, box) for box in boxes)))
        return self._probed[key]

    def _box(self, point: WorkingPoint, varied: Collection[str], share: float) -> Box:
        """Each parameter goes so far to each side, unless the function has no value there."""
        box = {}
        for name in varied if share else ():
            value = point.arguments[name]
            if is_number(value):
                low, high = (
                    end if self._has_values(point, {name: end}) else value
                    for end in self._ends(name, value, share)
                )
                box[name] = (low, high)
        return {name: span for name, span in box.items() if span[0] < span[1]}

    def _ends(self, name: str, value: float, share: float) -> Span:
        if self.is_whole(name):
            return value, value + (2 if share >= WIDE else 0)
        digits = 2 - math.floor(math.log10(share))
        ends = sorted((value * (1 - share), value * (1 + share))) if value else (0, share)
        return float(to_at_most(ends[0], digits)), float(to_at_most(ends[1], digits))

    def _has_values(self, point: WorkingPoint, moved: Mapping[str, Any]) -> bool:
        return self.moved(point, moved) is not None

    def moved(self, point: WorkingPoint, moved: Mapping[str, Any]) -> tuple[float, ...] | None:
        results = self.results_at({name: point.arguments[name] for name in point.passed} | dict(moved))
        is_alike = results and list(map(math.isfinite, results)) == list(map(math.isfinite, point.results))
        return results if is_alike else None

    def probes_in(self, point: WorkingPoint, box: Box) -> Neighbourhood | None:
        """None if the function has no value at one of them."""
        moves = [{}, *self._moves(box)] if box else [{}]
        results = [self.moved(point, moved) if moved else point.results for moved in moves]
        if None in results:
            return None
        inputs = {
            name: np.array([moved.get(name, value) for moved in moves], float)
            for name, value in point.numeric.items()
        }
        return Neighbourhood(box, inputs, np.array(results))

    def _moves(self, box: Box) -> Iterator[dict[str, Any]]:
        """Half of them are corners, where a function is likeliest to change its form."""
        generator = np.random.default_rng(0)
        for probe in range(_PROBES):
            shares = generator.random(len(box))
            places = zip(box.items(), shares.round() if probe % 2 else shares, strict=True)
            moved = {name: float(low + (high - low) * share) for (name, (low, high)), share in places}
            yield {name: round(value) if self.is_whole(name) else value for name, value in moved.items()}


def _can_be_passed(value: Any) -> bool:
    """Whether a `call` check has a way to write it."""
    if isinstance(value, list):
        return all(map(_can_be_passed, value))
    return is_number(value) or isinstance(value, bool) or (isinstance(value, str) and is_word(value))
