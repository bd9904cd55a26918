"""A page's worked example, which is the author's own Python: run in a worker, or else found in the cache."""

import traceback
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from pydantic import TypeAdapter

from formulasheet.calculate.calculator import Calculator, Calculators
from formulasheet.calculate.tested import NONE_TESTED, TestedSpans
from formulasheet.errors import Failure, Problem, SheetError, about, noting
from formulasheet.publish.lessons.values import Shown, read_value
from formulasheet.records.formula import Sheet
from formulasheet.running.cache import Cache, Outputs
from formulasheet.running.fingerprints import Environment, digest
from formulasheet.running.importing import import_file, inside_sheet
from formulasheet.running.known_units import recall_units
from formulasheet.running.pool import Workers, available_cores, outcome_of
from formulasheet.running.process import Progress
from formulasheet.running.reads import Reads


@dataclass
class _ExampleRun:
    """What one run of an example gave. `asked` has the IDs that it looked up, plus None if it listed them all."""

    reads: Reads
    asked: set[str | None]
    values: dict[str, Shown] = field(default_factory=dict)
    problems: list[Problem] = field(default_factory=list)


class _Watched(Calculators):
    """The sheet as an example gets it. It notes which formulas are used, as the cached values depend on those."""

    def __init__(self, sheet: Sheet, tested: Mapping[str, TestedSpans]) -> None:
        super().__init__(sheet, tested)
        self.asked: set[str | None] = set()

    def __getitem__(self, id_: str) -> Calculator:
        self.asked.add(str(id_))
        return super().__getitem__(id_)

    def __iter__(self) -> Iterator[str]:
        self.asked.add(None)
        return super().__iter__()

    def __len__(self) -> int:
        self.asked.add(None)
        return super().__len__()


def run_example(
    progress: Progress, sheet: Sheet, tested: Mapping[str, TestedSpans], file: str
) -> _ExampleRun:
    """Call `example(sheet)` of a file, which is given from the sheet's root."""
    calculators = _Watched(sheet, tested)
    recall_units(sheet.root)
    with inside_sheet(sheet.root) as reads:
        outcome = _ExampleRun(reads, calculators.asked)
        try:
            function = getattr(import_file(sheet.root, file), "example", None)
            if not callable(function):
                remedy = "Define example(sheet), which returns the values"
                raise SheetError("there is no function 'example'", remedy)
            progress.at("the example", {})
            line = getattr(getattr(function, "__code__", None), "co_firstlineno", 1)
            _read_values(function(calculators), outcome, file, line)
        except (Exception, SystemExit) as error:
            outcome.problems += _located(error, sheet.root, file).problems
    return outcome


def _read_values(returned: object, outcome: _ExampleRun, file: str, line: int) -> None:
    if not isinstance(returned, Mapping):
        cause = f"example() returns {'None' if returned is None else f'a {type(returned).__name__}'}"
        raise SheetError(cause, 'Return the values by name, as in {"period": period}', file, line)
    for name, value in returned.items():
        with noting(outcome.problems, file, line), about(f"'{name}'"):
            outcome.values[str(name)] = read_value(value)


def _located(error: BaseException, root: Path, file: str) -> SheetError:
    """The error, at the last line of the example's file that it passed through."""
    frames = traceback.extract_tb(error.__traceback__)
    places = [(frame.filename, frame.lineno, frame.line) for frame in frames]
    message = str(error)
    if isinstance(error, SyntaxError):
        places.append((error.filename or "", error.lineno, ""))
        message = error.msg
    own = [
        (Path(name).relative_to(root).as_posix(), line or 1, code or "")
        for name, line, code in places
        if any(Path(name).is_relative_to(root / folder) for folder in ("site", "checks"))
    ] or [(file, 1, "")]
    line = next((line for name, line, _ in reversed(own) if name == file), 1)
    if isinstance(error, SheetError):
        return error.at(file, line)
    deepest, deepest_line, code = own[-1]
    where = "" if deepest == file else f" at {deepest}:{deepest_line}"
    cause = f"the worked example raised {type(error).__name__}{where}: {' '.join((message or code).split())}"
    return SheetError(cause, "Mend the example, and check what its page says", file, line)


CACHE_FOLDER = "build/cache/examples"
TIMEOUT_SECONDS = 300

ByName = dict[str, Shown]
#: The values of each example that gave any, by its file, and the problems of the others.
ExampleValues = tuple[dict[str, ByName], list[Problem]]


@contextmanager
def started_examples(
    sheet: Sheet, files: Sequence[str], cache: bool, tested: Mapping[str, TestedSpans] = NONE_TESTED
) -> Iterator[Callable[[], ExampleValues]]:
    """Start the examples that are not cached, and give a function that waits for them."""
    if not files:
        yield lambda: ({}, [])
        return
    store, as_json = Cache(sheet.root / CACHE_FOLDER, read=cache), TypeAdapter(ByName)
    outputs = Outputs(sheet.root, Environment(), store)
    keys = {file: outputs.key("example", file) for file in files}
    answer = partial(_answer, sheet, tested)
    stored = {file: _still_valid(answer, outputs.get(key)) for file, key in keys.items()}
    values = {file: as_json.validate_json(content) for file, content in stored.items() if content}

    def finish() -> ExampleValues:
        problems = []
        for file, future in running.items():
            outcome = outcome_of(future)
            if isinstance(outcome, Failure):
                problems.append(Problem(f"the worked example {outcome.error}", "Mend it", file, 1))
            elif outcome.problems:
                problems += outcome.problems
            else:
                values[file] = outcome.values
                asked = [(id_, answer(id_)) for id_ in outcome.asked]
                outputs.put(keys[file], asked, as_json.dump_json(outcome.values), outcome.reads)
        store.drop_old()
        return values, problems

    with Workers(available_cores()) as workers:
        to_run = (file for file in files if file not in values)
        running = {
            file: workers.submit(run_example, sheet, dict(tested), file, timeout=TIMEOUT_SECONDS)
            for file in to_run
        }
        yield finish


def _still_valid(
    answer: Callable[[str | None], str], entry: tuple[list[tuple[str | None, str]], bytes] | None
) -> bytes | None:
    """The cached content, unless there is none or a formula that the example used has changed since."""
    asked, content = entry or ([], None)
    return content if all(answer(id_) == then for id_, then in asked) else None


def _answer(sheet: Sheet, tested: Mapping[str, TestedSpans], id_: str | None) -> str:
    """A digest of what an example gets when it asks for this formula, or with None for the list of them."""
    if id_ is None:
        return digest(list(sheet.formulas))
    formula = sheet.formulas.get(id_)
    return digest(formula and (formula.file, formula.as_typed), tested.get(id_, ()))
