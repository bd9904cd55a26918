"""Whether a stored verdict is still about the formula as it stands. Contents tell, since a file's time can mislead."""

from collections.abc import Callable, Iterable, Mapping
from functools import cache
from typing import TypeAlias

from formulasheet import __version__
from formulasheet.errors import SheetError
from formulasheet.evidence.measurement import MeasuredRows
from formulasheet.evidence.rows import Rows
from formulasheet.judge.results import FormulaResult
from formulasheet.loading.layout import RESULTS_FILE
from formulasheet.records.formula import Formula, Method, Sheet
from formulasheet.records.models import Status
from formulasheet.running.fingerprints import content_digest, digest
from formulasheet.verification.last_run import record_digest
from formulasheet.verification.results import Basis, read_results

#: The digest of a file, by its path from the sheet's root.
FileDigests: TypeAlias = Callable[[str], str | None]


def bases_of(sheet: Sheet, judged: Mapping[str, FormulaResult]) -> dict[str, Basis]:
    """What each verdict of a run rests on. The run includes the premises of each."""
    digests, bases = _file_digests(sheet), {}
    for id_ in judged:
        formulas = _with_premises(sheet, sheet[id_])
        files = sorted({file for each in formulas for file in _files_used(each, judged[each.id])})
        record = record_digest(sheet[id_])
        bases[id_] = Basis(files=files, digest=_digest_of(formulas, files, digests), record=record)
    return bases


def current_statuses(sheet: Sheet) -> dict[str, Status]:
    """The last run's status of each formula whose basis is as it was. A run with --set speaks for none."""
    try:
        results = read_results(sheet.root / RESULTS_FILE)
    except (OSError, SheetError):
        return {}
    digests, statuses = _file_digests(sheet), {}
    for result in () if results.settings else results.formulas:
        formula, basis = sheet.formulas.get(result.id), results.bases.get(result.id)
        if formula is None or basis is None:
            continue
        if basis.digest == _digest_of(_with_premises(sheet, formula), basis.files, digests):
            statuses[result.id] = result.status
    return statuses


def _file_digests(sheet: Sheet) -> FileDigests:
    return cache(lambda file: content_digest(sheet.root / file))


def _with_premises(sheet: Sheet, formula: Formula) -> list[Formula]:
    found, waiting = {}, [formula.id]
    while waiting:
        if (id_ := waiting.pop()) not in found:
            found[id_] = sheet[id_]
            waiting += found[id_].premises
    return list(found.values())


def _files_used(formula: Formula, result: FormulaResult) -> list[str]:
    """The files of its checks' functions, and those that these were seen to use."""
    named = [check.method.python.file for check in formula.checks if check.method.python]
    seen = [check.provenance for check in result.checks if check.provenance]
    return [*named, *(file for each in seen for file in (*each.files, *each.modules))]


def _digest_of(formulas: Iterable[Formula], files: Iterable[str], digests: FileDigests) -> str:
    loaded = [(each.as_typed, [_as_loaded(check.method) for check in each.checks]) for each in formulas]
    return digest(__version__, loaded, [(file, digests(file)) for file in files])


def _as_loaded(method: Method) -> object:
    """What loading took from other files than the record: a table's digest, or a function's source."""
    source = method.source if isinstance(method, MeasuredRows) else method
    return source.sha256 if isinstance(source, Rows) else source.python
