"""A library's function as it is examined: its parameters, and what it gives at a working point."""

import inspect
import math
import numbers
import warnings
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, cast

import numpy as np

from formulasheet.drafting.library.docstrings import Description


@dataclass(frozen=True)
class WorkingPoint:
    """Arguments by name, with the defaults of those that are not `passed`, and the function's `results` there.

    `whole` are the parameters that take only whole numbers.
    """

    arguments: Mapping[str, Any]
    passed: tuple[str, ...]
    results: tuple[float, ...]
    whole: frozenset[str]
    source: Literal["its example", "a made-up point", "a switch"]

    @cached_property
    def numeric(self) -> dict[str, Any]:
        """The arguments that a symbol could stand for: numbers, and lists of them."""
        return {name: value for name, value in self.arguments.items() if is_number(value) or is_list(value)}

    @property
    def given(self) -> dict[str, Any]:
        return {name: self.arguments[name] for name in self.passed}

    @property
    def is_made_up(self) -> bool:
        return self.source == "a made-up point"

    @property
    def options(self) -> dict[str, object]:
        """The same for two points that differ only in their numbers."""
        return {name: None if name in self.numeric else value for name, value in self.given.items()}


def is_number(value: Any) -> bool:
    return isinstance(value, numbers.Real) and not isinstance(value, bool) and abs(cast(float, value)) < 1e300


def is_list(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and all(map(is_number, value))


@dataclass
class Subject:
    """The function that is examined, with its description.

    `on_call` is told before each call, so that a hang can be cut short.
    """

    function: Callable[..., Any]
    description: Description
    on_call: Callable[[], None]
    #: Why the first call that gave nothing did not.
    first_mishap: str = ""
    #: If it gives a dict, the keys of the first. The `description` then has a result for each.
    entries: tuple[str, ...] = ()
    _has_given_numbers: bool = False

    @cached_property
    def parameters(self) -> dict[str, inspect.Parameter]:
        """By its signature, or by its docstring if it is compiled and has none. All ufuncs share one signature."""
        with suppress(ValueError, TypeError):
            every = inspect.signature(self.function).parameters.values()
            named = {p.name: p for p in every if p.kind not in (p.VAR_KEYWORD, p.VAR_POSITIONAL)}
            if named and not isinstance(self.function, np.ufunc):
                return named
        names = [name for name in self.description.parameters if name.isidentifier() and name != "out"]
        count = self.function.nin if isinstance(self.function, np.ufunc) else len(names)
        return {name: inspect.Parameter(name, inspect.Parameter.POSITIONAL_ONLY) for name in names[:count]}

    @cached_property
    def positional(self) -> list[str]:
        return [name for name, each in self.parameters.items() if each.kind is each.POSITIONAL_ONLY]

    @cached_property
    def constants(self) -> dict[str, float]:
        """The numbers of its module that its code names."""
        code, known = getattr(self.function, "__code__", None), getattr(self.function, "__globals__", {})
        return {
            name: float(known[name]) for name in (code.co_names if code else ()) if is_number(known.get(name))
        }

    def results_at(self, arguments: Mapping[str, Any]) -> tuple[float, ...] | None:
        """What it gives, with NaN for a part that is no real number. None if it raises, or gives no number."""
        self.on_call()
        keywords = {name: _as_a_check_passes(value) for name, value in arguments.items()}
        positional = [keywords.pop(name) for name in self.positional if name in keywords]
        try:
            with warnings.catch_warnings(action="ignore"):
                result = self.function(*positional, **keywords)
        except (Exception, SystemExit) as error:
            self.first_mishap = self.first_mishap or f"it raises {type(error).__name__}: {error}".rstrip(": ")
            return None
        plain = [part[()] if isinstance(part, np.ndarray) else part for part in self._parts(result)]
        results = tuple(float(part) if is_number(part) else math.nan for part in plain)
        if not any(map(math.isfinite, results)):
            self.first_mishap = (
                self.first_mishap or f"its result ({type(result).__name__}) holds no finite real number"
            )
            return None
        self._has_given_numbers = True
        return results

    def _parts(self, result: Any) -> tuple[Any, ...]:
        if not isinstance(result, Mapping):
            return () if self.entries else result if isinstance(result, tuple) else (result,)
        if not self.entries and not self._has_given_numbers:
            self.entries = tuple(key for key in result if isinstance(key, str))
            self.description = self.description.with_entries(self.entries)
        return tuple(map(result.get, self.entries))

    def moved(self, point: WorkingPoint, changes: Mapping[str, Any]) -> tuple[float, ...] | None:
        """The results with some arguments changed, if it has as many numbers there as at the point."""
        results = self.results_at(point.given | dict(changes))
        is_alike = results and list(map(math.isfinite, results)) == list(map(math.isfinite, point.results))
        return results if is_alike else None


def _as_a_check_passes(value: Any) -> Any:
    if is_list(value):
        return np.array(value, float)
    return tuple(map(_as_a_check_passes, value)) if isinstance(value, list) else value
