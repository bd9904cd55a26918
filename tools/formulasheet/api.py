"""The entry point of the Python API."""

import os
from collections.abc import Mapping
from contextlib import suppress

from formulasheet.calculate.calculator import Calculator, Calculators
from formulasheet.calculate.tested import TestedSpans
from formulasheet.errors import SheetError
from formulasheet.judge.results import Status
from formulasheet.loading.sheet import SHEET_FILE, load_sheet
from formulasheet.records.formula import Sheet
from formulasheet.verification.freshness import current_statuses
from formulasheet.verification.results import RESULTS_FILE, read_results


def load(root: str | os.PathLike[str] | None = None) -> Mapping[str, Calculator]:
    """The formulas of a sheet, by ID. Loading runs no check, and none of the author's code.

    The default `root` is the nearest folder, from the current one upward, that holds formulas/.
    """
    sheet = load_sheet(root)
    return Calculators(sheet, last_tested(sheet), warn=True, statuses=last_statuses(sheet))


def last_statuses(sheet: Sheet) -> dict[str, Status]:
    """What the last `verify` found, by ID. A formula is left out if anything that it rests on has changed since."""
    try:
        return current_statuses(sheet, read_results(sheet.root / RESULTS_FILE))
    except (OSError, SheetError):
        return {}


def last_tested(sheet: Sheet) -> dict[str, TestedSpans]:
    """What the last `verify` tested, by ID. A record that has been edited since is left out."""
    path, found = sheet.root / RESULTS_FILE, dict[str, TestedSpans]()
    with suppress(OSError, SheetError):  # Calculating needs no results.
        written = path.stat().st_mtime_ns
        for result in read_results(path).formulas:
            formula = sheet.formulas.get(result.id)
            if formula and formula.file == result.file:
                files = [result.file, SHEET_FILE] if formula.shared_symbols else [result.file]
                if all((sheet.root / file).stat().st_mtime_ns <= written for file in files):
                    found[result.id] = result.tested_by_equation
    return found
