"""`call`: evidence from a library's function or constant."""

import pkgutil
import re
import sys
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from pydantic import Field

from formulasheet.equations import tree
from formulasheet.errors import Problem, SheetError
from formulasheet.evidence.arguments import (
    Argument,
    ExpressionArgument,
    InUnit,
    filled,
    leaves,
    names_taken,
    read_argument,
    read_symbol_in_unit,
)
from formulasheet.evidence.closed_form import closed_form_of_library
from formulasheet.evidence.retyping import exchange_of, last_step
from formulasheet.evidence.sampling import Calling, SamplingKeys, Task, check_inputs, read_sampling
from formulasheet.points import Evidence
from formulasheet.quantities.formatting import first_few
from formulasheet.records.formula import Check, CheckTable, Formula
from formulasheet.records.models import Texts
from formulasheet.running.calls import Gathered, call_at_points
from formulasheet.running.importing import inside_sheet
from formulasheet.running.plan import Plan
from formulasheet.running.process import Progress
from formulasheet.running.provenance import Witness

#: The rest of the standard library holds functions that act on the machine, and a record is only data.
_NUMERIC_STANDARD_MODULES = ("math", "cmath", "statistics")
_LISTED_KEYS = 12


class CallKeys(SamplingKeys):
    call: str = Field("", description='A library\'s function or constant, as "package.module:name".')
    arguments: list[Any] = Field(
        [],
        description='What `call` is given: numbers, words, and symbols or expressions as "phi / 2 in deg".',
    )
    keywords: dict[str, Any] = Field({}, description="Keyword arguments of `call`, written like `arguments`.")
    returns: Texts = Field(
        [], description='The symbol that `call` gives, as "g in mGal"; a list for a tuple.'
    )
    entries: Texts = Field([], description="Where `call` gives a dict: the key of each of `returns`.")


@dataclass(frozen=True)
class LibraryCall(Calling):
    """A library's function or constant, with what it is given and the symbols that it returns."""

    target: str
    arguments: tuple[Argument, ...]
    keywords: Mapping[str, Argument]
    returns: tuple[InUnit | None, ...]
    inputs: tuple[str, ...]
    entries: tuple[str, ...]

    key = "call"
    keys = CallKeys
    procedure = """
        <li>Call <code>{{ method.target }}</code> at each point.</li>
        <li>Convert what it returns to SI, and put that into both sides.</li>
    """
    configuration = """
        <li>Library: <code>{{ method.target }}</code></li>
        {% for expression in method.expressions %}
        <li>Worked out for it: {{ view.formula.latex(expression.node) | math }}</li>
        {% endfor %}
        {% for key in method.entries %}
        <li>Taken from its result: <code>{{ key }}</code></li>
        {% endfor %}
        {% for word in method.words %}
        <li>Given as a word: <code>{{ word }}</code></li>
        {% endfor %}
        {% include "provenance.html" %}
        {% include "sampling.html" %}
    """

    @classmethod
    def read(cls, keys: CallKeys, table: CheckTable) -> Self:
        sampling = read_sampling(keys, table)
        parts = re.split("[.:]", keys.call)
        if len(parts) < 2 or keys.call.count(":") > 1 or not all(part.isidentifier() for part in parts):
            raise SheetError(f"'{keys.call}' is no import path", 'Write it like "scipy.special:ellipk"')
        if is_forbidden(parts[0]) or any(part.startswith("__") for part in parts):
            raise _cannot_call(keys.call)
        if not keys.returns:
            remedy = 'Add returns = "g", or "g in mGal"'
            raise SheetError("the check does not say what the call returns", remedy)
        if keys.entries and len(keys.entries) != len(keys.returns):
            raise SheetError("'entries' and 'returns' differ in length", "Give one key for each symbol")
        known = {**dict.fromkeys(sampling.vary), **table.symbols}
        arguments = tuple(read_argument(given, known) for given in keys.arguments)
        keywords = {key: read_argument(given, known) for key, given in keys.keywords.items()}
        taken = names_taken([*arguments, *keywords.values()])
        check_inputs(dict.fromkeys(taken, True), sampling, {}, table.symbols, keys.call)
        returns = [None if text == "_" else read_symbol_in_unit(text, known) for text in keys.returns]
        return cls(sampling, keys.call, arguments, keywords, tuple(returns), taken, tuple(keys.entries))

    def task(self) -> Task:
        return Task(self.target, _call_in_worker, (self,))

    @property
    def library(self) -> str:
        return re.split("[.:]", self.target)[0]

    @property
    def all_arguments(self) -> tuple[Argument, ...]:
        return (*self.arguments, *self.keywords.values())

    @property
    def expressions(self) -> list[ExpressionArgument]:
        return [leaf for leaf in leaves(self.all_arguments) if isinstance(leaf, ExpressionArgument)]

    @property
    def words(self) -> list[str]:
        return [leaf for leaf in leaves(self.all_arguments) if isinstance(leaf, str)]

    @property
    def closed_form(self) -> frozenset[str] | None:
        return closed_form_of_library(re.split("[.:]", self.target)[-1]) if self.expressions else None

    def objections(self, formula: Formula, check: Check, evidence: Evidence) -> Iterator[Problem]:
        if not self.expressions:
            return
        nodes = (node for equation in formula.equations for node in tree.walk(equation))
        calls = [node for node in nodes if isinstance(node, tree.Call)]
        for symbol in (each for each in self.returns if each and each.name in formula.symbols):
            exchange = exchange_of(self.all_arguments, symbol, tuple(evidence.points))
            absolute = check.absolute / (symbol.unit.scale if symbol.unit else 1)
            if step := last_step(exchange, calls, check.tolerance, absolute):
                yield Problem(
                    f"retypes the formula for {symbol.name} in its arguments: {self.target} {step}",
                    'Call a function that gets there by its own route, or set kind = "consistency"',
                )


def _call_in_worker(progress: Progress, root: Path, call: LibraryCall, plan: Plan) -> Gathered:
    def function(**values: Any) -> dict[str, Any]:
        keywords = {key: filled(argument, values) for key, argument in call.keywords.items()}
        arguments = filled(call.arguments, values)
        try:
            result = target(*arguments, **keywords) if callable(target) else target
        except Exception as error:
            if not call.words:
                raise
            words = ", ".join(f"'{word}'" for word in call.words)
            cause = f"{call.target} raised {type(error).__name__}: {str(error).rstrip('.')}"
            raise SheetError(cause, f"Check what it was given as words, not as symbols: {words}") from None
        returned = zip(call.returns, _parts(call, result), strict=True)
        return {symbol.name: symbol.to_si(part) for symbol, part in returned if symbol}

    with inside_sheet(root) as reads:
        witness = Witness(root)
        target = _resolve(call.target)
        if not callable(target) and (call.words or call.expressions):
            raise SheetError(f"{call.target} is a constant, so it takes no arguments", "Remove them")
        parameters = dict.fromkeys(call.inputs, True)
        points = call_at_points(progress, function, parameters, plan, witness)
    return Gathered(points, parameters, reads, witness.provenance(reads, called=call.library))


def _parts(call: LibraryCall, result: Any) -> list[Any]:
    """One for each of its `returns`."""
    if isinstance(result, Mapping):
        if not call.entries or not all(key in result for key in call.entries):
            cause = (
                f"{call.target} gave a dict with the keys {first_few(list(map(repr, result)), _LISTED_KEYS)}"
            )
            raise SheetError(cause, "Set 'entries' to the key of each of 'returns'")
        return [result[key] for key in call.entries]
    if call.entries:
        raise SheetError(f"{call.target} gave no dict", "Remove 'entries'")
    parts = list(result) if len(call.returns) > 1 else [result]
    if len(parts) != len(call.returns):
        remedy = "List one entry of returns for each, or '_'"
        raise SheetError(f"{call.target} gave {len(parts)} values", remedy)
    return parts


def _resolve(path: str) -> Any:
    try:
        target = pkgutil.resolve_name(path)
    except (ImportError, AttributeError) as error:
        remedy = "Install the library, or mend the path"
        raise SheetError(f"cannot import '{path}': {error}", remedy) from None
    # A library's module may hold a function that it imported from the standard library.
    if callable(target) and is_forbidden(str(getattr(target, "__module__", "")).partition(".")[0]):
        raise _cannot_call(path)
    return target


def is_forbidden(package: str) -> bool:
    """Whether a record may not call its functions."""
    return package in sys.stdlib_module_names and package not in _NUMERIC_STANDARD_MODULES


def _cannot_call(path: str) -> SheetError:
    return SheetError(f"a record cannot call '{path}'", "Wrap it in a function in checks/, and use run")
