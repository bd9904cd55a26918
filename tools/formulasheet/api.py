"""The entry point of the Python API."""

import os
from collections.abc import Mapping
from pathlib import Path

from formulasheet.calculate.calculator import Calculator, Calculators
from formulasheet.loading.sheet import find_root, load_sheet


def load(root: str | os.PathLike[str] | None = None) -> Mapping[str, Calculator]:
    """The formulas of a sheet, by ID. Loading runs no check, and none of the author's code.

    The default `root` is the nearest folder, from the current one upward, that holds formulas/.
    """
    folder = (find_root(Path.cwd()) or Path.cwd()) if root is None else Path(root)
    return Calculators(load_sheet(folder), warn=True)
