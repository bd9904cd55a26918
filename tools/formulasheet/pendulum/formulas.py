"""The formulas that a bench measurement applies. They come from a sheet, and none is written out here."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import Enum
from pathlib import Path

import numpy as np

from formulasheet.calculate.calculator import Calculator
from formulasheet.calculate.given import Input
from formulasheet.calculate.result import Result
from formulasheet.calculate.solver import Solver
from formulasheet.equations.symbol_names import find_name
from formulasheet.errors import Problem, SheetError, located
from formulasheet.files import first_sheet
from formulasheet.loading.layout import find_root, record_files
from formulasheet.loading.sheet import load_usable_part
from formulasheet.pendulum.regression import Measured
from formulasheet.quantities.arrays import Floats
from formulasheet.records.formula import Formula, Sheet
from formulasheet.running.fingerprints import ENGINE
from formulasheet.verification.commits import commit_of


class Role(Enum):
    """What a formula is needed for: its ID in the first sheet, and the symbols by which it is used."""

    PERIOD_LAW = "F6.09", "T T_0 A"
    STIFFNESS = "F9.01", "k m_read L_s m d g"
    INERTIA = "F9.02", "I k omega_d sigma"
    BUDGET = "F9.03", "delta_I I delta_m m_read delta_L L_s delta_T T delta_g g"
    GRAVITY = "F9.04", "g phi h"
    CROSSING_TIME = "F9.05", "t_zero delta_theta A omega"
    TIMING = "F9.06", "delta_T T delta_t0 delta_tN N N_best sigma"
    AGREEMENT = "F9.07", "x_bench x_model u_bench u_model"

    def __init__(self, id_: str, symbols: str) -> None:
        self.id = id_
        self.symbols = symbols.split()

    def is_filled_by(self, formula: Formula) -> bool:
        """False for a formula on another subject that happens to have this ID."""
        return all(find_name(symbol, formula.symbols) for symbol in self.symbols)


@dataclass(frozen=True)
class Formulas:
    """The formula for each role, from the sheet in `root`. It calculates in SI, whatever units they declare."""

    root: Path
    by_role: Mapping[Role, Calculator]

    @property
    def commit(self) -> str | None:
        """None for the packaged sheet: a repository around an installed package is not its repository."""
        return None if self.root.is_relative_to(ENGINE) else commit_of(self.root / "formulas")

    def solve(self, role: Role, symbol: str, **inputs: float | Measured) -> Measured:
        result = self._solve(role, symbol, inputs)
        return Measured(float(result.si), float(result.u_si))

    def period_law(self, amplitudes: Floats) -> Floats:
        """The exact period at each amplitude, over that of a small swing."""
        return np.asarray(self._solve(Role.PERIOD_LAW, "T", {"T_0": 1.0, "A": amplitudes}, equation=1).si)

    def agreement(self, bench: Measured, model: Measured) -> tuple[float, float, bool]:
        """The gap between the two, its limit, and whether the gap is within it."""
        inputs = {"x_bench": bench.value, "x_model": model.value, "u_bench": bench.u, "u_model": model.u}
        formula = self.by_role[Role.AGREEMENT].formula
        verdicts, _ = Solver.of(formula).verdicts({name: np.asarray(value) for name, value in inputs.items()})
        if not verdicts:
            raise SheetError(f"{formula.id} has no inequality to judge by", "Restore it", formula.file)
        return float(verdicts[0].left), float(verdicts[0].right), bool(verdicts[0].holds)

    def _solve(
        self,
        role: Role,
        symbol: str,
        inputs: Mapping[str, float | Measured | Floats],
        equation: int | None = None,
    ) -> Result:
        calculator = self.by_role[role]
        with located(self.root / calculator.formula.file):
            in_si = {name: _as_input(given) for name, given in inputs.items()}
            result = calculator.solve(symbol, in_si, equation=equation, draws=0)
            if np.iscomplexobj(result.si):
                raise SheetError(
                    f"{symbol} is complex, and a measurement needs it real", "Remove complex = true"
                )
            return result


def find_formulas(record: Path, root: Path | None) -> Formulas:
    """From `root`; or else from the sheet around the record, or around the working folder, or the packaged one."""
    if root is not None:
        return _formulas(*load_usable_part(root))
    for nearby in dict.fromkeys(filter(None, (find_root(record.parent), find_root(Path.cwd())))):
        if record_files(nearby):
            sheet, problems = load_usable_part(nearby)
            if _is_about_pendulums(sheet):
                return _formulas(sheet, problems)
    return _formulas(*load_usable_part(first_sheet()))


def _is_about_pendulums(sheet: Sheet) -> bool:
    """Whether it fills most roles, and uses none of their IDs for something else. It may still lack a few."""
    present = [role for role in Role if role.id in sheet.formulas]
    return 2 * len(present) > len(Role) and all(role.is_filled_by(sheet[role.id]) for role in present)


def _formulas(sheet: Sheet, problems: Sequence[Problem]) -> Formulas:
    filled = [role for role in Role if role.id in sheet.formulas and role.is_filled_by(sheet[role.id])]
    lacking = [role.id for role in Role if role not in filled]
    if lacking:
        cause = f"the sheet in {sheet.root} has no usable {', '.join(lacking)}"
        remedy = f"Mend or add them, or use the first sheet with --root {first_sheet()}"
        raise SheetError.of([*problems, Problem(cause, remedy)])
    return Formulas(sheet.root, {role: Calculator(sheet[role.id]) for role in Role})


def _as_input(given: float | Measured | Floats) -> Input:
    if isinstance(given, Measured):
        return Input(np.asarray(given.value, float), np.asarray(given.u, float))
    return Input(np.asarray(given, float), np.zeros(np.shape(given)))
