"""A check's evidence: from its rows, from the cache while nothing it depends on has changed, or from a worker."""

from __future__ import annotations

import hashlib
from collections.abc import Callable, Mapping
from pathlib import Path

import numpy as np

from formulasheet.errors import Failure
from formulasheet.evidence.calling import Parameters, bind, call_library, run_function
from formulasheet.evidence.sampling import Plan, PlannedInput
from formulasheet.points import Evidence, Point
from formulasheet.records.formula import LibraryCall, Rows, Run, Symbol
from formulasheet.running.cache import pack, unpack
from formulasheet.running.fingerprints import digest
from formulasheet.running.outputs import Outputs
from formulasheet.running.pool import Workers

#: Call it to get the evidence; it waits if a worker is still busy with it.
Pending = Callable[[], Evidence | Failure]


class Gatherer:
    """Serves one run."""

    def __init__(self, root: Path, seed: int, outputs: Outputs, workers: Workers) -> None:
        self._root = root
        self._seed = seed
        self._outputs = outputs
        self._workers = workers

    def start(
        self, owner: str, symbols: Mapping[str, Symbol], method: Run | Rows | LibraryCall, timeout: float
    ) -> Pending:
        """Begin to gather for the formula whose ID is `owner`."""
        if isinstance(method, Rows):
            return lambda: _from_rows(method)
        plan = self._plan(owner, symbols, method)
        call = method if isinstance(method, LibraryCall) else None
        key = self._outputs.key(plan.name, plan.seed, plan.settings, method.sampling, call, timeout)
        if stored := self._outputs.get(key):
            (parameters, arguments), content = stored
            if arguments == _arguments_digest(parameters, plan):
                return lambda: Evidence(unpack(content), _digest_of(content), cached=True)
        named = {
            text: self._outputs.digest_of(text) for text in plan.settings.values() if isinstance(text, str)
        }
        if isinstance(method, Run):
            future = self._workers.submit(
                run_function, self._root, method.file, method.function, plan, timeout=timeout
            )
        else:
            future = self._workers.submit(call_library, self._root, method, plan, timeout=timeout)

        def finish() -> Evidence | Failure:
            gathered = future.result()
            if isinstance(gathered, Failure):
                return gathered
            packed = pack(gathered.points)
            note = [gathered.parameters, _arguments_digest(gathered.parameters, plan)]
            self._outputs.put(key, note, packed, gathered.reads, named)
            return Evidence(gathered.points, _digest_of(packed))

        return finish

    def _plan(self, owner: str, symbols: Mapping[str, Symbol], method: Run | LibraryCall) -> Plan:
        sampling = method.sampling
        inputs = {name: PlannedInput() for point in sampling.points for name in point}
        inputs |= {name: PlannedInput(span=span, varied=True) for name, span in sampling.vary.items()}
        for name, symbol in symbols.items():
            own_span = sampling.vary.get(name)
            if symbol.value is None:
                span = own_span or symbol.range
                inputs[name] = PlannedInput(
                    symbol.example, span, own_span is not None, symbol.integer, symbol.shape
                )
            else:
                inputs[name] = PlannedInput(symbol.value, integer=symbol.integer)
        target, settings = (
            (f"{method.file}:{method.function}", method.settings)
            if isinstance(method, Run)
            else (method.target, {})
        )
        return Plan(
            f"{owner} {target}",
            self._seed,
            inputs,
            sampling.points,
            sampling.samples,
            sampling.only_points,
            settings,
        )


def _digest_of(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _arguments_digest(parameters: Parameters, plan: Plan) -> str:
    """Covers just the symbols that the function takes, so that declaring another one reruns nothing."""
    return digest(
        [(parameter, name, plan.inputs.get(name)) for parameter, name in bind(parameters, plan).items()]
    )


def _from_rows(rows: Rows) -> Evidence:
    points = tuple(
        Point(
            row.label,
            passed={},
            returned={name: np.asarray(value, dtype=np.float64) for name, value in row.values.items()},
            holds=None if row.holds is None else np.asarray(float(row.holds)),
        )
        for row in rows.rows
    )
    return Evidence(points, digest(rows))
