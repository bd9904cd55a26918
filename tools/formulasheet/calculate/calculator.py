"""A formula, ready to calculate with, and a sheet's formulas by ID."""

import warnings
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from formulasheet.calculate.complex_parts import form_of, unpacked
from formulasheet.calculate.given import Given, Input
from formulasheet.calculate.inputs import (
    read_inputs,
    symbol_named,
    uncertain_constants,
    values_of,
    with_lengths,
)
from formulasheet.calculate.method_errors import error_of, with_error_warning
from formulasheet.calculate.plan import inequalities
from formulasheet.calculate.propagate import Settings, propagate
from formulasheet.calculate.regions import region_text
from formulasheet.calculate.result import Propagation, Result, all_hold, plain
from formulasheet.calculate.solution import ExactSolution
from formulasheet.calculate.solver import Solver
from formulasheet.calculate.tested import NONE_TESTED, TestedSpans
from formulasheet.calculate.tracing import trace
from formulasheet.calculate.unfinished import failure_warnings
from formulasheet.equations.conditions import names_in
from formulasheet.equations.numerics import snapped
from formulasheet.equations.printers.text import to_text
from formulasheet.errors import SheetError, about
from formulasheet.quantities.arrays import Floats, Span
from formulasheet.quantities.mixed import MixedUnit, unit_at
from formulasheet.quantities.reading import read_quantity
from formulasheet.records.formula import Formula, Sheet
from formulasheet.records.models import Status
from formulasheet.records.symbols import Symbol
from formulasheet.uncertainty.correlations import Correlations

Ends: TypeAlias = tuple[float | str, float | str]


class Calculator:
    """Solves one formula for any of its symbols. With `warn`, a result's warnings are Python warnings too."""

    def __init__(
        self, formula: Formula, *, warn: bool = False, tested: TestedSpans = (), status: Status | None = None
    ) -> None:
        self.formula = formula
        self._status = status
        self._tested = tested
        self._warn = warn

    def __repr__(self) -> str:
        return f"<{self.id} {self.title}: {'; '.join(self.equations)}>"

    def _repr_latex_(self) -> str:
        from formulasheet.calculate.notebook import formula_display

        return formula_display(self.formula, self._status)

    @property
    def id(self) -> str:
        return self.formula.id

    @property
    def title(self) -> str:
        return self.formula.title

    @property
    def equations(self) -> tuple[str, ...]:
        """The equations as text."""
        return tuple(map(to_text, self.formula.equations))

    @property
    def units(self) -> dict[str, str]:
        """Each symbol's unit, in which a bare number is read."""
        return {name: symbol.unit.text for name, symbol in self.formula.symbols.items()}

    @property
    def status(self) -> Status | None:
        """What the last `verify` found; None if it had not judged the formula as this was loaded."""
        return self._status

    @property
    def latex(self) -> str:
        """The equations with their conditions, as math without delimiters."""
        from formulasheet.calculate.notebook import formula_latex

        return formula_latex(self.formula)

    @property
    def sympy(self) -> Any:
        """The equation as a SymPy relation, in coherent SI; a tuple of them if there are several."""
        from formulasheet.calculate.sympy_form import sympy_form

        return sympy_form(self.formula)

    def evaluate(self, symbol: str | None = None, /, **inputs: Given) -> Result:
        """Find `symbol`, or else the first symbol of the equations that the inputs determine."""
        read = self._read(inputs, symbol)
        exact, solution, used = exact_result(self._solver.with_inputs(read), symbol, read)
        result = with_error_warning(propagate(exact, solution, used, trace(self.formula, read), Settings()))
        self._report(result.warnings)
        return result

    def solve(
        self,
        symbol: str | None,
        inputs: Mapping[str, Given],
        *,
        equation: int | None = None,
        within: Ends | None = None,
        unit: str | None = None,
        correlations: Correlations | None = None,
        method: Propagation = "first-order",
        coverage: float = 0.95,
        draws: int | None = None,
        seed: int = 0,
    ) -> Result:
        """`evaluate`, with every choice. `equation` counts from 1; `draws=0` skips Monte Carlo."""
        read = self._read(inputs, symbol)
        traced = trace(self.formula, read, correlations)
        settings = Settings(method, coverage, draws, seed)
        exact, solution, used = exact_result(
            self._solver.with_inputs(read).only(equation), symbol, read, within
        )
        result = propagate(exact if unit is None else exact.to(unit), solution, used, traced, settings)
        result = with_error_warning(result)
        self._report(result.warnings)
        return result

    def holds(self, equation: int | None = None, /, **inputs: Given) -> bool | NDArray[np.bool_]:
        """Whether the inequalities hold, or those of one equation; an array of answers for a batch."""
        read = with_lengths(self.formula, read_inputs(self.formula, inputs), None)
        solver = self._solver.with_inputs(read).only(equation)
        if not inequalities(solver.equations):
            raise SheetError(f"{self.id} has no inequality here", "Solve it for a symbol, and compare")
        verdicts, cautions = solver.verdicts(values_of(read), all_of_them=True)
        self._report([*cautions, *(warning for each in read.values() for warning in each.warnings)])
        return all_hold(verdicts)

    def _read(self, inputs: Mapping[str, Given], symbol: str | None) -> dict[str, Input]:
        read = with_lengths(self.formula, read_inputs(self.formula, inputs), symbol)
        return uncertain_constants(self.formula, symbol) | read

    @cached_property
    def _solver(self) -> Solver:
        return Solver.of(self.formula, self._tested)

    def _report(self, cautions: Iterable[str]) -> None:
        if self._warn:
            for caution in (*failure_warnings(self.formula, self._status), *cautions):
                warnings.warn(caution, stacklevel=3)


def exact_result(
    solver: Solver,
    asked: str | None,
    inputs: Mapping[str, Input],
    within: Ends | None = None,
    is_named: bool = True,
) -> tuple[Result, ExactSolution, dict[str, Input]]:
    """The result as if no input were uncertain, with the solution and the inputs that it used.

    Without `is_named`, the symbol is sought as if nobody had `asked` for it.
    """
    formula = solver.formula
    symbol = symbol_named(formula, solver.usual_unknown(inputs) if asked is None else asked)
    interval = read_interval(symbol, within)
    if symbol.name in inputs and inputs[symbol.name].expression:
        remedy = "Ask for a symbol that rests on it"
        raise SheetError(f"{symbol.name} is both given as a function and asked for", remedy)
    values = values_of(inputs)
    solution, cautions = _solution(solver, symbol, values, interval, strict=is_named and asked is not None)
    si, seen = solution.si, solution.values
    if symbol.name in formula.lengths:  # It refuses a size that an array contradicts.
        with_lengths(formula, {**inputs, symbol.name: Input(snapped(si), np.zeros(si.shape))}, None)
    used = {name: inputs[name] for name in seen if name in inputs}
    value = plain(symbol.unit.from_si(si) + 0.0)  # Adding 0.0 turns -0.0 into 0.0.
    exact = Result(
        symbol=symbol.name,
        value=value,
        u=plain(np.zeros_like(si)),
        dof=plain(form_of(si).joined(np.full(unpacked(si).shape, np.inf))) if symbol.is_complex else np.inf,
        method_error=plain(error_of(solution) / symbol.unit.scale),
        unit=symbol.unit.text,
        relation=solution.relation,
        warnings=(
            *solver.warnings(solution, values),
            *cautions,
            *(w for i in used.values() for w in i.warnings),
        ),
        interval=(value, value),
        steps=solution.steps,
        formula=formula,
        solved_si=plain(si),
        read=(*seen, *names_in(formula.assumes)),
        breaches=tuple(dict.fromkeys(solver.breaches(solution, values))),
    )
    return exact, solution, used


def _solution(
    solver: Solver, symbol: Symbol, values: Mapping[str, Floats], within: Span | None, strict: bool
) -> tuple[ExactSolution, list[str]]:
    """A result is one value. If it is a boundary, a warning or the refusal says what else there is to the region."""
    region = solver.region(symbol.name, values, within)
    if region is None:
        return solver.find(symbol.name, values, within, strict), []
    where = f"the inequality holds for {region_text(symbol, region, unit_at(symbol.unit, ()))}"
    if not (roots := region.usual_roots):
        raise SheetError(f"{symbol.name} has no root that is a boundary: {where}", "Check the inputs")
    if len(roots) > 1:
        raise SheetError(f"{symbol.name} has several roots: {where}", "Choose one with --within LOW HIGH")
    solution = solver.find(symbol.name, values, region.around(roots[0]), strict)
    says_all = [edge.relation for edge in region.edges] == [solution.relation]
    return solution, [] if says_all else [where]


def read_interval(symbol: Symbol, within: Ends | None) -> Span | None:
    if within is None:
        return None
    with about("within"):
        if isinstance(symbol.unit, MixedUnit):
            raise SheetError(f"{symbol.name} has several units, and no root to choose", "Leave it out")
        ends = [read_quantity(end, symbol.unit) for end in within]
        if len(ends) != 2 or not ends[0] < ends[1]:
            raise SheetError("this is no interval", "Give its low end and then its high end")
    return ends[0], ends[1]


class _UnknownId(SheetError, KeyError):
    """A mapping's `in` and `get` expect a KeyError."""


class Calculators(Mapping[str, Calculator]):
    """By ID, in the order of the sheet."""

    def __init__(
        self,
        sheet: Sheet,
        tested: Mapping[str, TestedSpans] = NONE_TESTED,
        *,
        warn: bool = False,
        statuses: Mapping[str, Status] | None = None,
    ) -> None:
        self._sheet = sheet
        self._calculators = {
            id_: Calculator(formula, warn=warn, tested=tested.get(id_, ()), status=(statuses or {}).get(id_))
            for id_, formula in sheet.formulas.items()
        }

    def __getitem__(self, id_: str) -> Calculator:
        try:
            return self._calculators[self._sheet[str(id_)].id]
        except SheetError as error:
            raise _UnknownId.of(error.problems) from None

    def __iter__(self) -> Iterator[str]:
        return iter(self._calculators)

    def __len__(self) -> int:
        return len(self._calculators)

    def __repr__(self) -> str:
        return f"<{len(self)} formulas of {self._sheet.root}>"

    def _repr_html_(self) -> str:
        from formulasheet.calculate.notebook import sheet_display

        return sheet_display(
            self._sheet.title, [(each.id, each.title, each.status) for each in self.values()]
        )
