"""Going through a library's functions. Its code runs only in workers, where a crash or a hang costs one function."""

import pkgutil
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from formulasheet.drafting.documents import displays_in_docstring
from formulasheet.drafting.library.docstrings import description_of
from formulasheet.drafting.library.examination import Examination, examine, reading_of
from formulasheet.drafting.library.function_drafts import (
    FunctionDraft,
    blank_draft,
    checked_draft,
    unchecked_draft,
)
from formulasheet.drafting.library.inventory import Documented, Inventory, take_inventory
from formulasheet.drafting.library.probing import Subject
from formulasheet.errors import Failure, SheetError
from formulasheet.evidence.library import is_forbidden
from formulasheet.markup.definitions import Macros
from formulasheet.quantities.formatting import listed
from formulasheet.running.importing import inside_sheet
from formulasheet.running.pool import Workers
from formulasheet.running.process import Progress

_IMPORT_SECONDS = 120
_CALL_SECONDS = 20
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
    points = subject.working_points(function.docstring, function.name)
    examination = examine(findings, subject, points)
    blank = blank_draft(function, findings, subject.description)
    checked = checked_draft(blank, function.path, examination, root) if examination.chosen else ""
    if isinstance(checked, FunctionDraft):
        return checked
    why = checked or _why_unchecked(examination, bool(points))
    return unchecked_draft(blank, examination.reading, subject.description, why, root)


def _why_unchecked(examination: Examination, has_point: bool) -> str:
    if not any(line.stated for line in examination.reading.lines):
        return "none of its math could be read"
    if not has_point:
        return "no example calls it with plain values and gets a real number"
    if unbound := examination.unbound:
        return f"nothing tells what {listed(unbound)} {'stands' if len(unbound) == 1 else 'stand'} for"
    return "no equation could be matched with its examples and its result"


def _without_running(function: Documented, macros: Macros, why: str, root: Path) -> FunctionDraft:
    findings = displays_in_docstring(function.docstring, function.file, function.line, macros)
    description = description_of(function.docstring)
    reading = reading_of(findings, description, list(description.parameters))
    return unchecked_draft(blank_draft(function, findings, description), reading, description, why, root)
