"""Which drawings there are. `static_balance` in drawings/validation.py draws formulas/validation/static-balance.svg."""

import importlib
import inspect
from collections.abc import Callable, Iterator
from pathlib import Path

from drawings.kit import Drawing
from formulasheet.records.formula import Sheet

ROOT = Path(__file__).resolve().parents[2]


def drawers() -> Iterator[tuple[str, Callable[[Drawing], None]]]:
    """Each public function of each folder's module, with a name such as 'validation/static-balance'."""
    for path in sorted((ROOT / "drawings").glob("*.py")):
        if path.stem not in ("__init__", "draw"):
            module = importlib.import_module(f"drawings.{path.stem}")
            for name, function in inspect.getmembers(module, inspect.isfunction):
                if function.__module__ == module.__name__ and not name.startswith("_"):
                    yield f"{path.stem}/{name}".replace("_", "-"), function


def drawn(sheet: Sheet, name: str, drawer: Callable[[Drawing], None]) -> Drawing:
    """Raises a ValueError if a label is no symbol of the record."""
    file = f"formulas/{name}.toml"
    formula = next((each for each in sheet.formulas.values() if each.file == file), None)
    if formula is None:
        raise ValueError(f"{file} is missing, or has faults")
    drawing = Drawing({name: symbol.latex for name, symbol in formula.symbols.items()})
    drawer(drawing)
    return drawing
