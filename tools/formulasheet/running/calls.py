"""Calling a check at each of its points, and making evidence of what it returns, in a worker."""

import copy
import inspect
import random
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from formulasheet import limits
from formulasheet.equations.symbol_names import find_name, input_name
from formulasheet.equations.tree import Array, Node
from formulasheet.errors import SheetError, suggest
from formulasheet.points import Point, Provenance
from formulasheet.quantities.arrays import Floats, as_floats, as_numbers, for_json, has_imaginary_part
from formulasheet.running.importing import import_file, inside_sheet
from formulasheet.running.plan import Plan
from formulasheet.running.process import Progress
from formulasheet.running.provenance import Witness
from formulasheet.running.reads import Reads
from formulasheet.uncertainty.distributions import Estimate

#: Each parameter's name, and whether it is required. "**" stands for a function that takes any keyword.
Parameters = Mapping[str, bool]


@dataclass(frozen=True)
class Gathered:
    """What a worker sends back."""

    points: tuple[Point, ...]
    parameters: Parameters
    reads: Reads
    provenance: Provenance


def run_function(progress: Progress, root: Path, file: str, name: str, plan: Plan) -> Gathered:
    """The evidence of a function in checks/."""
    with inside_sheet(root) as reads:
        witness = Witness(root)
        _seed_global_generators(plan, "import")
        function = getattr(import_file(root, file), name, None)
        if not callable(function):
            raise SheetError(f"{file} has no function '{name}'", f"Add 'def {name}(...)' to it")
        parameters = _parameters_of(function)
        points = call_at_points(progress, function, parameters, plan, witness)
    provenance = witness.provenance(reads, function, given=argument_sources(parameters, plan))
    return Gathered(points, parameters, reads, provenance)


def _parameters_of(function: Callable[..., Any]) -> Parameters:
    parameters = {}
    for parameter in inspect.signature(function).parameters.values():
        if parameter.kind is parameter.VAR_KEYWORD:
            parameters["**"] = False
        elif parameter.kind is not parameter.VAR_POSITIONAL:
            parameters[parameter.name] = parameter.default is parameter.empty
    return parameters


def argument_sources(parameters: Parameters, plan: Plan) -> dict[str, str]:
    """For each parameter that gets a value, the input, the setting or the `rng` that gives it."""
    usable = [*plan.settings, *(name for name in plan.inputs if plan.has_value(name)), "rng"]
    sources = {parameter: name for parameter in parameters if (name := input_name(parameter, usable))}
    if "**" in parameters:
        own = [*plan.settings, *(name for name, given in plan.inputs.items() if given.varied)]
        own += [name for point in plan.points for name in point]
        sources |= {name: name for name in own if name not in sources.values()}
    return sources


def call_at_points(
    progress: Progress, function: Callable[..., Any], parameters: Parameters, plan: Plan, witness: Witness
) -> tuple[Point, ...]:
    sources = argument_sources(parameters, plan)
    for parameter in parameters.keys() - sources.keys():
        if parameters[parameter]:
            otherwise = "Give it an example or a range, or put it in vary or settings"
            remedy = suggest(parameter, plan.inputs, otherwise)
            raise SheetError(f"the check takes '{parameter}', which has no value", remedy)
    settings = {name: plan.settings[name] for name in sources.values() if name in plan.settings}
    taken = [name for name in sources.values() if name != "rng" and name not in settings]
    # A setting that is a number, or that fixes a symbol, is evidence too.
    fixed = {n: value for n, value in settings.items() if type(value) in (int, float) or n in plan.inputs}
    points: list[Point] = []
    size = 0
    planned = plan.labelled_points(taken)
    witness.seeded_points = plan.count_seeded(planned)
    for label, values in planned.items():
        passed = {name: as_numbers(np.array(value)) for name, value in (values | fixed).items()}
        progress.at(label, {name: for_json(value) for name, value in passed.items()})
        _seed_global_generators(plan, label)
        rng = plan.generator(f"rng at {label}")
        arguments = copy.deepcopy(settings) | {"rng": rng}
        arguments |= {name: _argument(passed[name], plan.inputs[name].integer) for name in values}
        with witness.watching(rng):
            returned = function(
                **{key: arguments[name] for key, name in sources.items() if name in arguments}
            )
            # A generator's code runs only as it is read.
            for point in read_returned(returned, passed, label):
                _require_real(point, plan)
                points.append(point)
                size += sum(value.size for value in point.returned.values())
                _limit_size(size)
    return tuple(points)


def _limit_size(numbers: int) -> None:
    if numbers > limits.EVIDENCE_NUMBERS:
        remedy = "Return smaller batches"
        raise SheetError(f"the check returned more than {limits.EVIDENCE_NUMBERS:,} numbers", remedy)


def _require_real(point: Point, plan: Plan) -> None:
    """The judge would refuse it too, but could not say what the check had been passed."""
    for written, value in point.returned.items():
        name = has_imaginary_part(value) and find_name(written, plan.inputs)
        if name and not plan.inputs[name].is_complex:
            remedy = f"Return a real number, or declare {name} with complex = true"
            raise SheetError(f"{name} is complex, but is declared real", remedy)


def _argument(value: Any, integer: bool) -> Any:
    if np.iscomplexobj(value):
        return value.copy() if value.ndim else complex(value)
    whole = integer and bool(np.all(value == value.round()))
    if value.ndim:
        return value.astype(int if whole else float)
    return int(value) if whole else float(value)


def _seed_global_generators(plan: Plan, label: str) -> None:
    """A check that draws from `random` or `numpy.random` instead of its `rng` is repeatable too."""
    seed = int(plan.generator(f"global at {label}").integers(2**32))
    random.seed(seed)
    np.random.seed(seed)


def read_returned(returned: Any, passed: Mapping[str, Floats], label: str) -> Iterator[Point]:
    several = isinstance(returned, list | tuple | Iterator)
    for number, item in enumerate(returned if several else [returned], 1):
        if not isinstance(item, Mapping) or not all(isinstance(name, str) for name in item):
            remedy = 'Return a dict such as {"T": period}, or a list of such dicts'
            raise SheetError(f"the check returned {type(item).__name__}, not symbols by name", remedy)
        if number > limits.ROWS:
            remedy = "Return arrays, as a batch"
            raise SheetError(f"the check returned more than {limits.ROWS:,} points", remedy)
        yield _point(item, passed, f"{label}, item {number}" if several else label)


def _point(item: Mapping[str, Any], passed: Mapping[str, Floats], label: str) -> Point:
    values, u, expressions = {}, {}, {}
    assumed = _sentences(item.get("assumed"))
    for name, value in item.items():
        if name == "holds" or (name == "assumed" and assumed is not None):
            continue
        if isinstance(value, Estimate):
            values[name], u[name] = np.broadcast_arrays(_numbers(name, value.value), _numbers(name, value.u))
        elif _is_symbolic(value):
            expressions[name] = _tree(value)
        else:
            values[name] = _numbers(name, value)
    holds = _holds(item["holds"]) if "holds" in item else None
    return Point(label, passed, values, u, expressions, holds, assumed or ())


def _sentences(value: Any) -> tuple[str, ...] | None:
    """A text or a list of texts. Anything else is None, since a symbol may be named `assumed` too."""
    texts = value if isinstance(value, list | tuple) else [value]
    if not all(isinstance(text, str) for text in texts):
        return None
    return tuple(" ".join(text.split()).removesuffix(".") for text in texts if text.strip())


def _numbers(name: str, value: Any) -> Floats:
    if hasattr(value, "units") or hasattr(value, "unit"):
        raise SheetError(f"the check returned {name} with a unit", "Return plain numbers in coherent SI")
    array = as_floats(value)
    if array is None:
        with suppress(TypeError, ValueError):
            array = (
                np.array(value, dtype=complex)
                if np.asarray(value).dtype.kind in "cO" and value is not None
                else None
            )
    if array is None or not array.size:
        remedy = "Return a number, an array of them, or an Estimate"
        raise SheetError(f"the check returned {repr(value)[:60]} for {name}", remedy)
    return array


def _holds(value: Any) -> Floats:
    array = np.asarray(value)
    if array.size and array.dtype.kind in "bfiu":
        is_rate = array.ndim == 0 and 0 <= array <= 1
        if is_rate or np.isin(array, (0, 1)).all():
            return array.astype(np.float64)
    remedy = "Return True, False, an array of them, or a rate from 0 to 1"
    raise SheetError(f"the check returned {repr(value)[:60]} for holds", remedy)


def _is_symbolic(value: Any) -> bool:
    if isinstance(value, list | tuple):
        return "sympy" in sys.modules and any(map(_is_symbolic, value))
    return bool(getattr(value, "free_symbols", None))


def _tree(value: Any) -> Node:
    import sympy

    from formulasheet.equations.printers.symbolic import from_sympy

    if isinstance(value, sympy.MatrixBase):
        value = list(value) if value.cols == 1 else value.tolist()
    if isinstance(value, list | tuple):
        return Array(tuple(map(_tree, value)))
    return from_sympy(sympy.S.Zero + value)  # Adding zero makes a plain number a SymPy one.
