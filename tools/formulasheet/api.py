"""The entry point of the Python API."""

import os
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from formulasheet.calculate.calculator import Calculator, Calculators
from formulasheet.calculate.tested import TestedSpans
from formulasheet.errors import SheetError
from formulasheet.judge.results import Status
from formulasheet.loading.sheet import SHEET_FILE, load_sheet
from formulasheet.records.formula import Sheet
from formulasheet.verification.freshness import current_statuses
from formulasheet.verification.results import RESULTS_FILE, Results, read_results


def load(root: str | os.PathLike[str] | None = None) -> Mapping[str, Calculator]:
    """The formulas of a sheet, by ID. Loading runs no check, and none of the author's code.

    The default `root` is the nearest folder, from the current one upward, that holds formulas/.
    """
    sheet = load_sheet(root)
    tested, statuses = last_run(sheet)
    return Calculators(sheet, tested, warn=True, statuses=statuses)


class LastRun(NamedTuple):
    """What the last `verify` tested and found, by ID. A formula that has changed since is left out."""

    tested: dict[str, TestedSpans]
    statuses: dict[str, Status]


def last_run(sheet: Sheet) -> LastRun:
    path = sheet.root / RESULTS_FILE
    try:
        written, results = path.stat().st_mtime_ns, read_results(path)
        return LastRun(dict(_tested(sheet, results, written)), current_statuses(sheet, results))
    except (OSError, SheetError):  # Calculating needs no results.
        return LastRun({}, {})


def _tested(sheet: Sheet, results: Results, written: int) -> Iterator[tuple[str, TestedSpans]]:
    for result in results.formulas:
        formula = sheet.formulas.get(result.id)
        if formula and formula.file == result.file:
            files = [result.file, SHEET_FILE] if formula.shared_symbols else [result.file]
            if all((sheet.root / file).stat().st_mtime_ns <= written for file in files):
                yield result.id, result.tested_by_equation
