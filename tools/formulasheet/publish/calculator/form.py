"""A formula's calculator: its form, and the data from which assets/calculator.js calculates."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from markupsafe import Markup

from formulasheet.calculate.claims import equation_name
from formulasheet.calculate.discontinuities import jumps_in, marks_of_jumps, with_jumps_widened
from formulasheet.calculate.overflow import without_overflow
from formulasheet.calculate.plan import Move
from formulasheet.calculate.regimes import admits_negative, other_regimes
from formulasheet.calculate.tested import TestedSpans, spans_of
from formulasheet.calculate.unfinished import unfinished_warnings
from formulasheet.calculate.unit_warnings import conversion_warnings
from formulasheet.equations.conditions import Condition, bounds_on, condition_text, links_of
from formulasheet.equations.derivative import ZERO, derivative
from formulasheet.equations.printers.browser import TreeData, scripts_for, to_data, truth_data
from formulasheet.equations.printers.text import to_text
from formulasheet.equations.search import can_be_flat
from formulasheet.equations.tree import Link, Name, Node, has_derivative, names
from formulasheet.errors import SheetError
from formulasheet.publish.calculator.assets import script_paths
from formulasheet.publish.calculator.fields import (
    MOST_ENTRIES,
    field_data,
    field_scripts,
    fits_a_form,
    kind_of,
    unit_data,
    value_data,
)
from formulasheet.publish.calculator.moves import applies_function, is_evaluated, page_solver
from formulasheet.publish.calculator.starting import starting_values
from formulasheet.publish.calculator.ways import Option, Way, ways
from formulasheet.publish.templating import render
from formulasheet.quantities.arrays import for_json
from formulasheet.quantities.dimension import Dimension
from formulasheet.quantities.mixed import si_units, units_in
from formulasheet.quantities.unit import UNKNOWN_UNIT, derived_unit
from formulasheet.records.formula import Formula
from formulasheet.records.symbols import Symbol

_RATE = Name("#")  # In a differential, how fast its one moving symbol moves.
_Bound = tuple[int, Link]  # An inequality that is judged, after the number of its equation.


def calculator_html(formula: Formula, tested: TestedSpans = ()) -> Markup:
    """The form, or why there is none. It is empty where there is nothing to calculate, or the units disagree."""
    try:
        solver = page_solver(formula)
    except SheetError:
        return Markup()
    record, formula, possible = formula, solver.formula, ways(solver)
    offered = [way for way in possible if all(map(fits_a_form, _symbols_of(formula, [way])))]
    if not offered:
        return render("no-calculator.html", id=formula.id, most=MOST_ENTRIES) if possible else Markup()
    symbols, examples = _symbols_of(formula, offered), starting_values(solver, tested)
    plans = [option.plan for way in offered for option in way.options]
    moves = list(dict.fromkeys(move for plan in plans for move in (*plan.route, *plan.checks)))
    links = list(dict.fromkeys(move.link for move in moves))
    bounds = list(
        dict.fromkeys(each for way in offered for option in way.options for each in _bounds(option))
    )
    solved = {move.link for move in moves if not is_evaluated(formula, move)}
    writer = _DataWriter(formula, {name for symbol in symbols for name in field_scripts(symbol)})
    if formula.complex_names:
        writer.scripts.add("complex")
    data = {
        "symbols": [field_data(formula, symbol, examples.get(symbol.name)) for symbol in symbols],
        "constants": [(name, value_data(value)) for name, value in formula.constants.items()],
        "uncertainConstants": [
            (s.name, s.codata.u) for s in formula.symbols.values() if s.codata and s.codata.u
        ],
        "lengths": list(formula.lengths),
        "equations": [writer.equation(number, tested) for number in solver.equations],
        "assumes": writer.condition(formula.assumes),
        "links": [writer.link(link) if link in solved else {} for link in links],
        "moves": [writer.move(move, links.index(move.link)) for move in moves],
        "bounds": [writer.bound(link) for _, link in bounds],
        "ways": [_way_data(writer, way, moves, bounds) for way in offered],
    }
    return render(
        "calculator.html",
        id=formula.id,
        rows=[(symbol, kind_of(symbol), _units_note(formula, symbol)) for symbol in symbols],
        sides=[map(record.latex, record.equations[n - 1].link(*link.pair).sides) for n, link in bounds],
        data=json.dumps(data, separators=(",", ":")),
        scripts=script_paths(writer.scripts),
    )


def _symbols_of(formula: Formula, offered: Sequence[Way]) -> list[Symbol]:
    """Those that are typed or found, in the record's order."""
    found = {move.symbol for way in offered for option in way.options for move in option.plan.route}
    used = found.union(*(way.inputs for way in offered))
    return [symbol for name, symbol in formula.symbols.items() if name in used]


def _bounds(option: Option) -> list[_Bound]:
    return [(option.equations[0], link) for link in option.bounds]


def _units_note(formula: Formula, symbol: Symbol) -> str:
    """For a function, as in 't in s, the result in m/s'."""
    roles = {**{name: formula.symbols[name] for name in symbol.of}, "the result": symbol} if symbol.of else {}
    units = {role: si_units(each.unit.dimension).pretty for role, each in roles.items()}
    return ", ".join(f"{role} in {unit}" for role, unit in units.items() if unit)


@dataclass
class _DataWriter:
    """Writes parts of a formula as data, and gathers the `scripts` that those need."""

    formula: Formula
    scripts: set[str]

    def noted(self, data: TreeData) -> TreeData:
        self.scripts.update(scripts_for(data))
        return data

    def tree(self, node: Node) -> TreeData:
        return self.noted(to_data(node))

    def differentials(self, node: Node, moving: Iterable[str]) -> list[tuple[str, TreeData]] | None:
        """None if it applies a function that is yet to be typed."""
        if applies_function(node):
            return None
        slopes = ((name, derivative(node, {name: _RATE}) or ZERO) for name in moving)
        return [(name, self.tree(without_overflow(slope))) for name, slope in slopes]

    def equation(self, number: int, tested: TestedSpans) -> dict[str, Any]:
        formula = self.formula
        return {
            "name": equation_name(formula, number) if len(formula.equations) > 1 else "the equation",
            "text": condition_text(formula.when(number)),
            "when": self.condition(formula.when(number)),
            "hasRegimes": bool(other_regimes(formula, number)),
            "tested": list(spans_of(tested, number).items()),
            "warnings": [*unfinished_warnings(formula, number), *conversion_warnings(formula, number)],
        }

    def condition(self, condition: Condition) -> list[dict[str, Any]]:
        """A relation with a derivative has no `truth`, and so can never be told."""
        return [
            {"relation": link.relation, "names": names(link), "text": to_text(link)}
            | ({} if has_derivative(link) else self.relation(link))
            for link in links_of(condition)
        ]

    def relation(self, link: Link) -> dict[str, Any]:
        return {"truth": self.noted(truth_data(link)), "difference": self.tree(link.difference)}

    def link(self, link: Link) -> dict[str, Any]:
        return {
            "difference": self.tree(link.difference),
            "differentials": self.differentials(link.difference, names(link)),
            "relation": link.relation,
            "canBeFlat": can_be_flat(link),
            "widened": self.tree(with_jumps_widened(link).difference) if any(jumps_in(link)) else None,
        }

    def bound(self, link: Link) -> dict[str, Any]:
        """Its sides are shown in the unit of a `symbol` that stands alone on one, or else in SI."""
        dimension = self.formula.dimensions.of_equation(link)
        neighbours = [unit for name in names(link) for unit in units_in(self.formula.symbols[name].unit)]
        unit = derived_unit(dimension, neighbours) if isinstance(dimension, Dimension) else None
        if self.formula.dimensions.unknown_in(link):
            unit = UNKNOWN_UNIT
        return {
            "difference": self.tree(link.difference),
            "relation": link.relation,
            "sides": list(map(self.tree, link.sides)),
            "symbol": next((side.name for side in link.sides if isinstance(side, Name)), None),
            "unit": unit_data(unit) if unit else None,
        }

    def move(self, move: Move, link: int) -> dict[str, Any]:
        symbol = self.formula.symbols[move.symbol]
        data = {"symbol": move.symbol, "needs": move.needs, "link": link}
        if is_evaluated(self.formula, move):
            node = move.branches[0].expression
            differentials = self.differentials(node, move.needs)
            return data | {
                "expression": self.tree(node),
                "differentials": differentials,
                "isComplex": symbol.is_complex,
            }
        branches = [
            {
                "expression": self.tree(branch.expression),
                "conditions": list(map(self.tree, branch.conditions)),
            }
            for branch in move.branches
        ]
        return data | {
            "range": symbol.range,
            "assumed": for_json(bounds_on(move.symbol, self.formula.assumes, self.formula.constants)),
            "admitsNegative": admits_negative(self.formula, move),
            "isDirect": move.is_direct,
            "branches": branches,
            "marks": [] if branches else list(map(self.tree, marks_of_jumps(move.link, move.symbol))),
        }


def _way_data(
    writer: _DataWriter, way: Way, moves: Sequence[Move], bounds: Sequence[_Bound]
) -> dict[str, Any]:
    formula, label = writer.formula, ", ".join(way.inputs)
    if way.is_automatic:
        label = f"whichever equation applies: {label}"
    elif len(way.equations) > 1:
        label = f"equations {' and '.join(map(str, way.equations))}: {label}"
    elif len(formula.equations) > 1:
        label = f"{equation_name(formula, way.equations[0])}: {label}"
    return {
        "target": way.target,
        "key": way.key,
        "label": label,
        "inputs": way.inputs,
        "options": [_option_data(option, moves, bounds) for option in way.options],
    }


def _option_data(option: Option, moves: Sequence[Move], bounds: Sequence[_Bound]) -> dict[str, Any]:
    route = option.plan.route
    return {
        "equations": option.equations,
        "claims": option.plan.claims,
        "moves": [moves.index(move) for move in route],
        "checks": [moves.index(move) for move in option.plan.checks],
        "relation": "≈" if any(move.link.relation == "~=" for move in route) else "=",
        "isBoundary": any(move.is_boundary for move in route),
        "bounds": [bounds.index(bound) for bound in _bounds(option)],
    }
