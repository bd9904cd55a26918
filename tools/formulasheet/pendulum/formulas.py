"""The sheet's formulas that a bench measurement applies. None of them is written out here."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from formulasheet.calculate.calculator import Calculator
from formulasheet.calculate.inputs import Input
from formulasheet.calculate.result import Result
from formulasheet.calculate.solver import Solver
from formulasheet.errors import SheetError
from formulasheet.files import first_sheet
from formulasheet.loading.sheet import find_root, load_usable_part
from formulasheet.pendulum.regression import Measured
from formulasheet.quantities.arrays import Floats
from formulasheet.records.formula import Sheet
from formulasheet.verification.results import commit_of

NEEDED = ("F6.09", "F9.01", "F9.02", "F9.03", "F9.04", "F9.05", "F9.06", "F9.07")


@dataclass(frozen=True)
class Formulas:
    """Calculates in SI, whatever units the records declare."""

    root: Path
    calculators: Mapping[str, Calculator]

    @property
    def commit(self) -> str | None:
        """None for the packaged sheet: a repository around an installed package is not its repository."""
        is_packaged = self.root.is_relative_to(Path(__file__).resolve().parents[1])
        return None if is_packaged else commit_of(self.root / "formulas")

    def solve(self, id_: str, symbol: str, **inputs: float | Measured) -> Measured:
        result = self._solve(id_, symbol, inputs)
        return Measured(float(result.si), float(result.u_si))

    def period_law(self, amplitudes: Floats) -> Floats:
        """F6.09's exact form: the period at each amplitude over that of a small swing."""
        return np.asarray(self._solve("F6.09", "T", {"T_0": 1.0, "A": amplitudes}, equation=1).si)

    def agreement(self, bench: Measured, model: Measured) -> tuple[float, float, bool]:
        """F9.07's two sides, the gap and its limit, and whether it holds."""
        inputs = {"x_bench": bench.value, "x_model": model.value, "u_bench": bench.u, "u_model": model.u}
        formula = self.calculators["F9.07"].formula
        verdicts, _ = Solver.of(formula).verdicts({name: np.asarray(value) for name, value in inputs.items()})
        if not verdicts:
            raise SheetError("F9.07 has no inequality to judge by", "Restore it", formula.file)
        return float(verdicts[0].left), float(verdicts[0].right), bool(verdicts[0].holds)

    def _solve(
        self,
        id_: str,
        symbol: str,
        inputs: Mapping[str, float | Measured | Floats],
        equation: int | None = None,
    ) -> Result:
        calculator = self.calculators[id_]
        try:
            return calculator.solve(symbol, _in_si(inputs), equation=equation, draws=0)
        except SheetError as error:
            raise error.at(self.root / calculator.formula.file) from None


def find_formulas(record: Path, root: Path | None) -> Formulas:
    """From `root`; or the sheet around the record, or around the working folder, or the packaged one."""
    if root is not None:
        return _formulas(*_load(root))
    for nearby in dict.fromkeys(filter(None, (find_root(record.parent), find_root(Path.cwd())))):
        # A sheet on another subject has none of the IDs. One that has some, however broken, is meant.
        texts = (path.read_bytes() for path in (nearby / "formulas").rglob("*.toml") if path.is_file())
        if any(b'"F9.01"' in text or b"'F9.01'" in text for text in texts):
            return _formulas(*_load(nearby))
    return _formulas(*_load(first_sheet()))


def _load(root: Path) -> tuple[Sheet, SheetError | None]:
    sheet, problems = load_usable_part(root)
    return sheet, SheetError.of(problems) if problems else None


def _formulas(sheet: Sheet, faults: SheetError | None) -> Formulas:
    if missing := [id_ for id_ in NEEDED if id_ not in sheet.formulas]:
        error = SheetError(
            f"the sheet in {sheet.root} has no usable {', '.join(missing)}",
            f"Mend or add them, or use the first sheet with --root {first_sheet()}",
        )
        raise SheetError.of([*(faults.problems if faults else ()), *error.problems])
    return Formulas(sheet.root, {id_: Calculator(sheet[id_]) for id_ in NEEDED})


def _in_si(inputs: Mapping[str, float | Measured | Floats]) -> dict[str, Input]:
    pairs = {
        name: (given.value, given.u) if isinstance(given, Measured) else (given, np.zeros(np.shape(given)))
        for name, given in inputs.items()
    }
    return {name: Input(np.asarray(value, float), np.asarray(u, float)) for name, (value, u) in pairs.items()}
