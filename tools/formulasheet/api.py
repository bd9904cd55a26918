"""The entry point of the Python API."""

import os
from collections.abc import Mapping

from formulasheet.calculate.calculator import Calculator, Calculators
from formulasheet.loading.sheet import load_sheet


def load(root: str | os.PathLike[str] | None = None) -> Mapping[str, Calculator]:
    """The formulas of a sheet, by ID. Loading runs no check, and none of the author's code.

    The default `root` is the nearest folder, from the current one upward, that holds formulas/.
    """
    return Calculators(load_sheet(root), warn=True)
