"""What the methods that call a function share: the points at which they call it, and the cache of its evidence."""

import hashlib
from abc import abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass
from typing import Any, NamedTuple

from pydantic import Field

from formulasheet import limits
from formulasheet.equations.symbol_names import find_name, input_name
from formulasheet.errors import Failure, Problem, SheetError, suggest
from formulasheet.evidence.means import OWN_CODE, RANDOM_DRAWS, library_name
from formulasheet.evidence.methods import Experiment, Laboratory, Pending, Request
from formulasheet.points import Evidence, Provenance, pack, unpack
from formulasheet.quantities.arrays import Span, Value
from formulasheet.records.document import Model
from formulasheet.records.formula import CheckTable
from formulasheet.records.models import Range
from formulasheet.records.symbols import Declared, read_point, read_span
from formulasheet.running.calls import Gathered, Parameters, argument_sources
from formulasheet.running.fingerprints import digest
from formulasheet.running.plan import Plan, PlannedInput


class SamplingKeys(Model):
    vary: dict[str, Range] = Field({}, description="Where to sample each input; by default a symbol's range.")
    points: list[dict[str, Any]] = Field([], description="Points to try besides the example and the samples.")
    samples: int = Field(8, ge=0, description="How many seeded points to spread over the ranges.")


@dataclass(frozen=True)
class Sampling:
    """Where a function is called. A sweep has `only_points`, so the example is not among them."""

    vary: Mapping[str, Span]
    points: tuple[Mapping[str, Value], ...]
    samples: int
    only_points: bool = False


class Task(NamedTuple):
    """What a worker is to do: `function(progress, root, *arguments, plan)`, which gives a `Gathered`.

    `name` sets the check's random numbers apart from those of others.
    """

    name: str
    function: Callable[..., Gathered]
    arguments: tuple[Any, ...]


@dataclass(frozen=True)
class Calling(Experiment):
    """A method that calls a function at each point, in a worker."""

    sampling: Sampling

    @abstractmethod
    def task(self) -> Task: ...

    def ran_on(self, provenance: Provenance | None) -> list[str]:
        if provenance is None:
            return []
        libraries = [library_name(name) for name in provenance.libraries]
        is_random = provenance.seeded_draws or provenance.own_generator
        return [*(libraries or [OWN_CODE]), *([RANDOM_DRAWS] if is_random else [])]

    def start(self, laboratory: Laboratory, request: Request) -> Pending:
        task, outputs = self.task(), laboratory.outputs
        plan = self._plan(f"{request.owner} {task.name}", laboratory.seed, request)
        asked = (
            plan.name,
            plan.seed,
            plan.settings,
            plan.landmarks,
            self.sampling,
            task.arguments,
            request.timeout,
        )
        key = outputs.key(outputs.digest_of(__file__), *asked)  # This file makes the plan, so edits count.
        if stored := outputs.get(key):
            (parameters, digest_then, seen), content = stored
            if digest_then == _arguments_digest(parameters, plan):
                return lambda: Evidence(
                    unpack(content), _evidence_digest(content), cached=True, provenance=Provenance(**seen)
                )
        # A setting may name a file that compiled code reads, unseen by the worker.
        named = {text: outputs.digest_of(text) for text in plan.settings.values() if isinstance(text, str)}
        arguments = (laboratory.root, *task.arguments, plan)
        future = laboratory.workers.submit(task.function, *arguments, timeout=request.timeout)

        def finish() -> Evidence | Failure:
            gathered = future.result()
            if isinstance(gathered, Failure):
                return gathered
            packed = pack(gathered.points)
            note = [
                gathered.parameters,
                _arguments_digest(gathered.parameters, plan),
                asdict(gathered.provenance),
            ]
            outputs.put(key, note, packed, gathered.reads, named)
            return Evidence(gathered.points, _evidence_digest(packed), provenance=gathered.provenance)

        return finish

    def _plan(self, name: str, seed: int, request: Request) -> Plan:
        sampling = self.sampling
        inputs = {given: PlannedInput() for point in sampling.points for given in point}
        inputs |= {given: PlannedInput(span=span, varied=True) for given, span in sampling.vary.items()}
        for symbol in request.symbols.values():
            if symbol.value is None:
                span, varied = sampling.vary.get(symbol.name, symbol.range), symbol.name in sampling.vary
                inputs[symbol.name] = PlannedInput(
                    symbol.example, span, varied, symbol.integer, symbol.shape, is_complex=symbol.is_complex
                )
            else:
                inputs[symbol.name] = PlannedInput(
                    symbol.value,
                    integer=symbol.integer,
                    shape=symbol.shape,
                    is_constant=True,
                    is_complex=symbol.is_complex,
                )
        points, samples = sampling.points, sampling.samples
        return Plan(
            name, seed, inputs, points, samples, sampling.only_points, self.settings, request.landmarks
        )


def read_sampling(keys: SamplingKeys, table: CheckTable) -> Sampling:
    document, path, symbols = table.document, table.path, table.symbols
    if keys.samples + len(keys.points) > limits.POINTS:
        key = "samples" if keys.samples > len(keys.points) else "points"
        cause = f"the check has more than {limits.POINTS:,} points"
        document.report((*path, key), cause, "Return a batch instead")
    vary: dict[str, Span] = {}
    for written, ends in keys.vary.items():
        name = find_name(written, symbols) or written
        symbol = symbols.get(name)
        vary[name] = (0.0, 0.0)  # Stands in for a faulty range, so that its uses raise no further problems.
        with document.reading(*path, "vary", written):
            if symbol and symbol.value is not None:
                remedy = "Give it an example in place of its value"
                raise SheetError(f"{name} is a constant, so it cannot vary", remedy)
            vary[name] = read_span(ends, symbol.unit if symbol else None)
    points: list[dict[str, Value]] = []
    for index, point in enumerate(keys.points[: limits.POINTS]):
        with document.reading(*path, "points", index):
            points.append(read_point(point, symbols))
    return Sampling(vary, tuple(points), keys.samples)


def check_inputs(
    parameters: Mapping[str, bool],
    sampling: Sampling,
    settings: Mapping[str, Any],
    symbols: Declared,
    function: str,
) -> tuple[str, ...]:
    """Raise unless each required parameter will get a value. Return the given names that no parameter takes."""
    given = {**sampling.vary, **{name: None for point in sampling.points for name in point}, **settings}
    problems = []
    for parameter, required in parameters.items():
        name = input_name(parameter, {**symbols, **given, "rng": None})
        if name is None and required:
            cause = f"{function} takes '{parameter}', which is no symbol and not in vary, points or settings"
            remedy = suggest(parameter, {**symbols, **given}, "Declare it, or give it a default")
            problems.append(Problem(cause, remedy))
        elif name and required and not _has_value(name, sampling, settings, symbols):
            remedy = "Give the symbol an example or a range, or put it in vary or in every point"
            problems.append(Problem(f"{function} takes '{parameter}', which has no value", remedy))
    taken = {input_name(parameter, given) for parameter in parameters}
    unused = tuple(name for name in given if name not in taken)
    for name in unused:
        if name not in symbols and (nearest := suggest(name, parameters.keys() - given.keys())):
            problems.append(Problem(f"{function} does not take '{name}'", nearest))
    if problems:
        raise SheetError.of(problems)
    return unused


def _has_value(name: str, sampling: Sampling, settings: Mapping[str, Any], symbols: Declared) -> bool:
    if name == "rng" or name in settings:
        return True
    if sampling.points and all(name in point for point in sampling.points):
        return True
    if name not in symbols:
        return name in sampling.vary
    symbol = symbols[name]  # None if its declaration is faulty, which has been reported already.
    if symbol is None or symbol.example is not None or symbol.value is not None:
        return True
    has_span = name in sampling.vary or symbol.range is not None
    return has_span and all(isinstance(size, int) for size in symbol.shape)


def _evidence_digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _arguments_digest(parameters: Parameters, plan: Plan) -> str:
    """A digest of just the symbols that the function takes, so that declaring another one reruns nothing."""
    sources = argument_sources(parameters, plan)
    return digest([(parameter, name, plan.inputs.get(name)) for parameter, name in sources.items()])
