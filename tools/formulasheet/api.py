"""The entry point of the Python API."""

import os
from collections.abc import Mapping

from formulasheet.calculate.calculator import Calculator, Calculators
from formulasheet.loading.sheet import load_sheet
from formulasheet.verification.freshness import current_statuses
from formulasheet.verification.last_run import last_run


def load(root: str | os.PathLike[str] | None = None) -> Mapping[str, Calculator]:
    """The formulas of a sheet, by ID. Loading runs no check, and none of the author's code.

    The default `root` is the nearest folder, from the current one upward, that holds formulas/.
    """
    sheet = load_sheet(root)
    verified = last_run(sheet.root)
    tested = {id_: verified.tested(formula) for id_, formula in sheet.formulas.items()}
    return Calculators(sheet, tested, warn=True, statuses=current_statuses(sheet))
