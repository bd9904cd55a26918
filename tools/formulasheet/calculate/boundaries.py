"""Inequalities, solved for one symbol: where they hold, and each boundary with its uncertainty."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from formulasheet.calculate.calculator import Calculator, Ends, read_interval
from formulasheet.calculate.given import Input
from formulasheet.calculate.inputs import symbol_named, values_of
from formulasheet.calculate.plan import inequalities
from formulasheet.calculate.regions import MOST_EDGES, Edge, Region, region_text
from formulasheet.calculate.result import Result
from formulasheet.calculate.solution import range_warnings
from formulasheet.calculate.solver import Solver
from formulasheet.equations.tree import Link, names
from formulasheet.quantities.mixed import unit_at
from formulasheet.quantities.unit import Unit, require_convertible, unit_beside
from formulasheet.records.symbols import Symbol


@dataclass(frozen=True)
class SolvedBounds:
    """The values of a symbol for which its inequalities hold.

    `links` each have the number of their equation. Only edges that are roots have `results`.
    """

    symbol: Symbol
    region: Region
    unit: Unit
    links: tuple[tuple[int, Link], ...]
    results: Mapping[Edge, Result]
    read: tuple[str, ...]
    warnings: tuple[str, ...]

    @property
    def text(self) -> str:
        return region_text(self.symbol, self.region, self.unit)

    @property
    def is_one_sided(self) -> bool:
        """Whether its one result, such as 'x ≥ 2', says it all."""
        edges = self.region.edges
        return len(edges) == len(self.results) == 1 and edges[0].relation == self.results[edges[0]].relation


def solved_bounds(
    calculator: Calculator,
    solver: Solver,
    name: str,
    inputs: Mapping[str, Input],
    within: Ends | None = None,
    **options: Any,
) -> SolvedBounds | None:
    """Solve the inequalities for one symbol; None if they give it no region. `options` go to `Calculator.solve`."""
    formula, symbol, values = solver.formula, symbol_named(solver.formula, name), values_of(inputs)
    if not (region := solver.region(symbol.name, values, read_interval(symbol, within))):
        return None
    own = unit_at(symbol.unit, ())
    unit = unit_beside(options["unit"], own) if options.get("unit") else own
    require_convertible(unit, own)
    results = {}
    for edge in (edge for edge in region.edges[:MOST_EDGES] if edge.is_root):
        low, high = own.from_si(np.array(region.around(edge))).tolist()
        results[edge] = calculator.solve(symbol.name, inputs, within=(low, high), **options)
    plans = solver.plans(symbol.name, values)
    in_use = {plan.route[-1].equation for plan in plans}
    links = tuple((number, link) for number, link in inequalities(solver.equations) if number in in_use)
    read = (
        *(n for plan in plans for n in plan.reads(formula)),
        *(n for _, link in links for n in names(link)),
    )
    warnings = list(range_warnings(formula, {n: value for n, value in values.items() if n in read}))
    warnings += (warning for result in results.values() for warning in result.warnings)
    uncertain = [n for n, each in inputs.items() if n in read and each.is_uncertain]
    if uncertain and (not results or len(results) < len(region.edges)):
        subject = "a boundary that is shown without a ±" if results else "this answer"
        warnings.append(f"{subject} takes no account of the ± of {', '.join(uncertain)}")
    return SolvedBounds(symbol, region, unit, links, results, read, tuple(dict.fromkeys(warnings)))
