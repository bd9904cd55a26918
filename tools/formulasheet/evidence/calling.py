"""Calling a check at each of its points. This runs inside a worker."""

from __future__ import annotations

import copy
import inspect
import pkgutil
import random
import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from formulasheet import limits
from formulasheet.equations.spelling import input_name
from formulasheet.errors import SheetError, suggest
from formulasheet.evidence.returned import read_returned
from formulasheet.evidence.sampling import Plan
from formulasheet.points import Point
from formulasheet.running.importing import import_file, inside_sheet
from formulasheet.running.process import Progress
from formulasheet.running.reads import Reads

if TYPE_CHECKING:
    from formulasheet.records.formula import LibraryCall

#: Each parameter's name, and whether it is required. "**" stands for a function that takes any keyword.
Parameters = Mapping[str, bool]


@dataclass(frozen=True)
class Gathered:
    points: tuple[Point, ...]
    parameters: Parameters
    reads: Reads


def run_function(progress: Progress, root: Path, file: str, name: str, plan: Plan) -> Gathered:
    """The evidence of a function in checks/."""
    with inside_sheet(root) as reads:
        _seed_global_generators(plan, "import")
        function = getattr(import_file(root, file), name, None)
        if not callable(function):
            raise SheetError(f"{file} has no function '{name}'", f"Add 'def {name}(...)' to it")
        parameters = {
            "**" if p.kind is p.VAR_KEYWORD else p.name: p.default is p.empty and p.kind is not p.VAR_KEYWORD
            for p in inspect.signature(function).parameters.values()
            if p.kind is not p.VAR_POSITIONAL
        }
        points = _call_at_points(progress, function, parameters, plan)
    return Gathered(points, parameters, reads)


def call_library(progress: Progress, root: Path, call: LibraryCall, plan: Plan) -> Gathered:
    """The evidence of a library's function or constant."""
    from formulasheet.records.formula import InUnit

    def fill(argument: Any, values: Mapping[str, Any]) -> Any:
        if isinstance(argument, InUnit):
            value = values[argument.name]
            return value if argument == InUnit(argument.name) else (value - argument.offset) / argument.scale
        return tuple(fill(part, values) for part in argument) if isinstance(argument, tuple) else argument

    def function(**values: Any) -> dict[str, Any]:
        keywords = {key: fill(argument, values) for key, argument in call.keywords.items()}
        result = target(*fill(call.arguments, values), **keywords) if callable(target) else target
        parts = list(result) if len(call.returns) > 1 else [result]
        if len(parts) != len(call.returns):
            raise SheetError(
                f"{call.target} gave {len(parts)} values", "List one entry of returns for each, or '_'"
            )
        named = ((symbol, part) for symbol, part in zip(call.returns, parts, strict=True) if symbol)
        return {
            s.name: part if s == InUnit(s.name) else np.multiply(part, s.scale) + s.offset
            for s, part in named
        }

    with inside_sheet(root) as reads:
        target = _resolve(call.target)
        parameters = dict.fromkeys(call.inputs, True)
        points = _call_at_points(progress, function, parameters, plan)
    return Gathered(points, parameters, reads)


def _resolve(path: str) -> Any:
    from formulasheet.records.methods import NUMERIC_STANDARD_MODULES

    try:
        target = pkgutil.resolve_name(path)
    except (ImportError, AttributeError) as error:
        raise SheetError(
            f"cannot import '{path}': {error}", "Install the library, or mend the path"
        ) from None
    home = str(getattr(target, "__module__", "")).partition(".")[0]
    if callable(target) and home in sys.stdlib_module_names and home not in NUMERIC_STANDARD_MODULES:
        raise SheetError(f"a record cannot call '{path}'", "Wrap it in a function in checks/, and use run")
    return target


def bind(parameters: Parameters, plan: Plan) -> dict[str, str]:
    """For each parameter that gets a value, the input, the setting or the `rng` that gives it."""
    usable = [*plan.settings, *(name for name in plan.inputs if plan.has_value(name)), "rng"]
    bound = {parameter: name for parameter in parameters if (name := input_name(parameter, usable))}
    if "**" in parameters:
        own = [*plan.settings, *(name for name, given in plan.inputs.items() if given.varied)]
        own += [name for point in plan.points for name in point]
        bound |= {name: name for name in own if name not in bound.values()}
    return bound


def _call_at_points(
    progress: Progress, function: Callable[..., Any], parameters: Parameters, plan: Plan
) -> tuple[Point, ...]:
    bound = bind(parameters, plan)
    for parameter in parameters.keys() - bound.keys():
        if parameters[parameter]:
            remedy = suggest(
                parameter, plan.inputs, "Give it an example or a range, or put it in vary or settings"
            )
            raise SheetError(f"the check takes '{parameter}', which has no value", remedy)
    settings = {name: plan.settings[name] for name in bound.values() if name in plan.settings}
    taken = [name for name in bound.values() if name != "rng" and name not in settings]
    fixed = {
        name: value for name, value in settings.items() if type(value) in (int, float) or name in plan.inputs
    }
    points: list[Point] = []
    size = 0
    for label, values in plan.labelled_points(taken).items():
        passed = {name: np.array(value, dtype=np.float64) for name, value in (values | fixed).items()}
        progress.at(label, {name: value.tolist() for name, value in passed.items()})
        _seed_global_generators(plan, label)
        arguments = copy.deepcopy(settings) | {"rng": plan.generator(f"rng at {label}")}
        arguments |= {name: _argument(passed[name], plan.inputs[name].integer) for name in values}
        returned = function(
            **{parameter: arguments[name] for parameter, name in bound.items() if name in arguments}
        )
        for point in read_returned(returned, passed, label):
            points.append(point)
            size += sum(value.size for value in point.returned.values())
            if size > limits.EVIDENCE_NUMBERS:
                raise SheetError(
                    f"the check returned more than {limits.EVIDENCE_NUMBERS:,} numbers",
                    "Return smaller batches",
                )
    return tuple(points)


def _argument(value: Any, integer: bool) -> Any:
    whole = integer and bool(np.all(value == value.round()))
    if value.ndim:
        return value.astype(int if whole else float)
    return int(value) if whole else float(value)


def _seed_global_generators(plan: Plan, label: str) -> None:
    """A check that draws from `random` or `numpy.random` instead of its `rng` is repeatable too."""
    seed = int(plan.generator(f"global at {label}").integers(2**32))
    random.seed(seed)
    np.random.seed(seed)
