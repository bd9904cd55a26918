"""Going through a library's functions. Its code runs only in workers, where a crash or a hang costs one function."""

import pkgutil
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from formulasheet.deadline import OutOfTime, time_limit
from formulasheet.drafting.documents import displays_in_docstring
from formulasheet.drafting.library.docstring_math import reading_of
from formulasheet.drafting.library.docstrings import description_of
from formulasheet.drafting.library.examination import examine
from formulasheet.drafting.library.function_drafts import (
    FunctionDraft,
    blank_draft,
    checked_draft,
    unchecked_draft,
)
from formulasheet.drafting.library.inventory import Documented, Inventory, take_inventory
from formulasheet.drafting.library.subject import Subject
from formulasheet.drafting.library.wording import why_unchecked
from formulasheet.drafting.library.working_points import working_points
from formulasheet.errors import Failure, SheetError
from formulasheet.evidence.library import is_forbidden
from formulasheet.markup.definitions import Macros
from formulasheet.running.importing import inside_sheet
from formulasheet.running.pool import Workers
from formulasheet.running.process import Progress

_IMPORT_SECONDS = 120
_CALL_SECONDS = 40
_EXAMINING_SECONDS = 30
_NO_EXAMPLE = "no example calls it with plain values"
_AT_ONCE = 24  # Functions for one worker, which imports the library anew.


def inventory_of(workers: Workers, root: Path, module: str) -> Inventory:
    if not all(part.isidentifier() for part in module.split(".")):
        raise SheetError(
            f"'{module}' is no module's name", "Name it as you would after import, as in scipy.special"
        )
    if is_forbidden(module.partition(".")[0]):
        cause = f"'{module}' is a module of Python itself, which no check may call"
        raise SheetError(cause, "If it is your own, give it another name")
    found = workers.submit(take_inventory, root, module, timeout=_IMPORT_SECONDS).result()
    if not isinstance(found, Failure):
        return found
    if found.problems:
        raise SheetError.of(found.problems)
    raise SheetError(
        f"importing {found.label or module} {found.error}", "Mend that, or name a module inside it"
    )


def survey(
    workers: Workers, root: Path, functions: Sequence[Documented], macros: Macros
) -> Iterator[FunctionDraft]:
    def started(batch: Sequence[Documented]) -> Callable[[], Iterator[FunctionDraft]]:
        future = workers.submit(_draft_in_worker, root, batch, dict(macros), timeout=_CALL_SECONDS)

        def finish() -> Iterator[FunctionDraft]:
            outcome = future.result()
            if not isinstance(outcome, Failure):
                yield from outcome
            elif len(batch) > 1:
                for each in [started([function]) for function in batch]:
                    yield from each()
            else:
                yield _without_running(batch[0], macros, f"trying it {outcome.error.splitlines()[0]}", root)

        return finish

    for finish in [
        started(functions[start : start + _AT_ONCE]) for start in range(0, len(functions), _AT_ONCE)
    ]:
        yield from finish()


def _draft_in_worker(
    progress: Progress, root: Path, functions: Sequence[Documented], macros: Macros
) -> list[FunctionDraft]:
    with inside_sheet(root):
        callables = [pkgutil.resolve_name(function.path) for function in functions]
        return [_draft(progress, root, *each, macros) for each in zip(functions, callables, strict=True)]


def _draft(
    progress: Progress, root: Path, function: Documented, target: Callable[..., object], macros: Macros
) -> FunctionDraft:
    progress.at(function.name, {})
    findings = displays_in_docstring(function.docstring, function.file, function.line, macros)
    subject = Subject(target, description_of(function.docstring), lambda: progress.at(function.name, {}))
    points = working_points(subject, function.docstring, function.name)
    try:
        with time_limit(_EXAMINING_SECONDS):
            examination = examine(findings, subject, points)
    except OutOfTime:
        return _without_running(function, macros, "matching its formulas with it takes too long", root)
    blank = blank_draft(function, findings, subject.description)
    checked = checked_draft(blank, function.path, examination, root) if examination.chosen else ""
    if isinstance(checked, FunctionDraft):
        return checked
    why = checked or why_unchecked(examination, "" if points else subject.first_mishap or _NO_EXAMPLE)
    return unchecked_draft(blank, examination.reading, subject.description, why, root)


def _without_running(function: Documented, macros: Macros, why: str, root: Path) -> FunctionDraft:
    findings = displays_in_docstring(function.docstring, function.file, function.line, macros)
    description = description_of(function.docstring)
    reading = reading_of(findings, description, list(description.parameters))
    return unchecked_draft(blank_draft(function, findings, description), reading, description, why, root)
