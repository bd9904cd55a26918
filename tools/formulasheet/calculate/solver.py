"""From known values to one symbol, before any uncertainty: the plans that lead to it, and what they give."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from formulasheet.calculate.assumptions import assumption_warnings
from formulasheet.calculate.batches import Mask, batch_shape
from formulasheet.calculate.choice import RefusedPoints, choose
from formulasheet.calculate.claims import claim_warnings, missing_inputs
from formulasheet.calculate.disagreement import disagreements
from formulasheet.calculate.discontinuities import counts_in
from formulasheet.calculate.functions import how_to_give, with_functions
from formulasheet.calculate.given import Input
from formulasheet.calculate.inputs import sizes_of, values_of
from formulasheet.calculate.plan import Move, Route, all_moves, boundaries, inequalities, routes
from formulasheet.calculate.regimes import SolvingPlan, condition_names, other_regimes, plans
from formulasheet.calculate.regions import Inequalities, Region
from formulasheet.calculate.result import Verdict
from formulasheet.calculate.solution import ExactSolution, range_warnings, sign_warnings
from formulasheet.calculate.tested import TestedSpans, untested_warnings
from formulasheet.calculate.trials import Wanted
from formulasheet.calculate.unfinished import draft_warnings, require_equations, unfinished_warnings
from formulasheet.calculate.unit_warnings import conversion_warnings
from formulasheet.calculate.verdicts import verdict, where_judged
from formulasheet.equations.dimensions import UnitMismatch
from formulasheet.equations.printers.text import to_text
from formulasheet.equations.tree import Applied, Derivative, Equation, Name, has_derivative, names, walk
from formulasheet.errors import SheetError
from formulasheet.quantities.arrays import Floats, Span
from formulasheet.records.formula import Formula
from formulasheet.records.symbols import Symbol


@dataclass(frozen=True)
class Solver:
    """Some equations of a formula, by number, and the moves that they allow. Values are in coherent SI.

    `fixed` is the one equation that the caller chose, if any. `helpers` are the moves of all the equations: any of
    them may find a symbol that a `when` needs. With `is_by_rows`, a batch is refused by `RefusedPoints`.
    """

    formula: Formula
    equations: Mapping[int, Equation]
    moves: tuple[Move, ...]
    helpers: tuple[Move, ...]
    fixed: int | None = None
    tested: TestedSpans = ()
    is_by_rows: bool = False

    @classmethod
    def of(cls, formula: Formula, tested: TestedSpans = ()) -> Solver:
        require_equations(formula)
        try:
            for equation in formula.equations:
                formula.dimensions.of_equation(equation)
        except UnitMismatch as mismatch:
            cause = f"{formula.id} cannot be used, as its units disagree: {mismatch}"
            line = formula.document.line("equations")
            raise SheetError(cause, "Mend the record", formula.file, line) from None
        moves = all_moves(formula.equations, formula.shapes, formula.complex_names)
        return cls(formula, dict(enumerate(formula.equations, 1)), moves, moves, tested=tested)

    def with_inputs(self, inputs: Mapping[str, Input]) -> Solver:
        """The solver with the functions put in that these inputs give, and those that the record defines."""
        if not any(symbol.of for symbol in self.formula.symbols.values()):
            return self
        formula = with_functions(self.formula, inputs, sizes_of(self.formula, values_of(inputs)))
        every = all_moves(formula.equations, formula.shapes, formula.complex_names)
        moves = tuple(
            move for move in every if not any(isinstance(node, Applied) for node in walk(move.link))
        )
        return Solver(formula, dict(enumerate(formula.equations, 1)), moves, moves, tested=self.tested)

    def only(self, number: int | None) -> Solver:
        """The solver of one equation; for None, this one."""
        if number is None:
            return self
        if number not in self.equations:
            remedy = f"It has {len(self.equations)}, counted from 1"
            raise SheetError(f"{self.formula.id} has no equation {number}", remedy)
        moves = tuple(move for move in self.moves if move.equation == number)
        return replace(self, equations={number: self.equations[number]}, moves=moves, fixed=number)

    @property
    def symbols(self) -> list[str]:
        """In the order in which the equations name them."""
        return list(dict.fromkeys(name for equation in self.equations.values() for name in names(equation)))

    def subject(self, equation: Equation) -> str:
        """The symbol that an equation is written to give, which is a constant only as a last resort.

        It is the first that is a whole side by itself; if there is none, the first that has no example.
        """
        symbols = self.formula.symbols
        alone = [side.name for side in equation.sides if isinstance(side, Name)]

        def rank(name: str) -> tuple[bool, ...]:
            is_constant, has_example = symbols[name].value is not None, symbols[name].example is not None
            return is_constant, name not in alone, has_example and not alone

        return min(names(equation), key=rank, default="")

    def unknowns(self, given: Collection[str]) -> list[str]:
        """The other symbols that can be found from the `given` ones and the constants."""
        known = {*given, *self.formula.constants}
        reachable = routes(self.moves, known)
        found = [name for name in self.symbols if name in reachable]
        # The only route to a symbol may pass through two regimes that exclude each other.
        return [name for name in found if self.plans(name, known)] if any(self.formula.whens) else found

    def usual_unknown(self, given: Collection[str]) -> str:
        """The symbol that is meant where none is named."""
        left = [name for name in self.symbols if name not in given]
        variables = [name for name in left if name not in self.formula.constants]
        only_bounds = all(equation.is_bound for equation in self.equations.values())
        if variables and only_bounds and not self.unknowns(given):
            (problem,) = missing_inputs(self.formula, [tuple(variables)], "to say whether it holds").problems
            raise SheetError(problem.cause, f"{problem.remedy}, or ask for a boundary with --for NAME")
        if not variables and (function := _lacking_function(self.formula, list(self.equations.values()))):
            raise SheetError(
                f"{function.name} is needed as a function, and is given a number", how_to_give(function)
            )
        choices = self.unknowns(given) or variables or ([] if given else left)
        if not choices:
            raise SheetError(f"every symbol of {self.formula.id} is given", "Leave out the one to solve for")
        return choices[0]

    def plans(self, name: str, given: Collection[str]) -> list[SolvingPlan]:
        """Each plan that finds a symbol, or else a boundary of it, from the `given` ones and the constants."""
        constants, moves = set(self.formula.constants), self.moves
        if name in constants:  # Its own definition would ignore the inputs.
            moves = tuple(move for move in moves if move.symbol != name or set(move.needs) - constants)
        known = {*given, *constants} - {name}
        best = routes(moves, known).get(name)

        def routes_without(avoided: Collection[int]) -> list[Route]:
            usable = [move for move in moves if move.equation not in avoided]
            if best is None:
                return boundaries(usable, known, name)
            route = routes(usable, known).get(name) if avoided else best
            return [route] if route else []

        return plans(self.formula, routes_without, self.helpers, known)

    def find(
        self, name: str, given: Mapping[str, Floats], within: Span | None, strict: bool
    ) -> ExactSolution:
        """Solve for a symbol, at each point by the equations that are claimed there.

        If `strict`, a regime with a root in the symbol's range comes before all others, and a refusal says what
        lies outside.
        """
        wanted = Wanted(within, strict)
        if name in given:
            raise SheetError(f"{name} is both given and asked for", f"Leave out the value of {name}")
        if name in self.formula.constants and not given:
            return ExactSolution(self.formula, name, (), wanted)
        if not (found := self.plans(name, given)):
            raise self.unreachable(name, given)
        known = self._known(given, name)
        try:
            pieces = choose(self.formula, found, known, wanted, self.fixed, self.is_by_rows)
        except (SheetError, RefusedPoints) as refusal:
            # Looking further for some rows could change the regime that the others take.
            if within or not strict or (isinstance(refusal, RefusedPoints) and len(found) > 1):
                raise
            try:  # A single root elsewhere is an answer.
                pieces = choose(self.formula, found, known, wanted := Wanted(), self.fixed, self.is_by_rows)
            except SheetError:
                raise refusal from None
        return ExactSolution(self.formula, name, tuple(pieces), wanted)

    def region(self, name: str, given: Mapping[str, Floats], within: Span | None) -> Region | None:
        """Where the inequalities hold, if they are all that bounds a real scalar, and the inputs are no batch."""
        formula, known = self.formula, self._known(given, name)
        if name in given or name in formula.shapes or batch_shape(known, formula.ranks):
            return None
        found = self.plans(name, given)
        if not found or not all(plan.route[-1].is_boundary for plan in found):
            return None
        region = Inequalities(formula, found, known, self.fixed).region(within)
        in_use = {plan.route[-1].equation for plan in found}
        rest = (each for each in self.verdicts(given)[0] if each.equation in in_use)
        if region and not all(np.all(each.holds) for each in rest if name not in names(each.link)):
            # Another link of a chain fails, whatever the symbol is.
            return replace(region, edges=(), is_all=False)
        return region

    def warnings(self, solution: ExactSolution, given: Mapping[str, Floats]) -> list[str]:
        """The warnings about a solution. It raises if another equation contradicts it."""
        formula, known = self.formula, self._known(given, solution.symbol)
        found = [*range_warnings(formula, solution.values), *sign_warnings(solution)]
        found += self.breaches(solution, given)
        found += draft_warnings(formula)  # A constant's value takes no equation.
        for piece in solution.pieces:
            for number in (number for move in piece.trial.plan.route for number in move.equations):
                found += self._equation_warnings(number, piece.trial.values, piece.points)
            found += disagreements(formula, self.moves, piece, known)
        return list(dict.fromkeys(found))

    def breaches(self, solution: ExactSolution, given: Mapping[str, Floats]) -> Iterator[str]:
        """The warnings that a solution lies outside a `when`, or breaks what the record `assumes`."""
        known = self._known(given, solution.symbol)
        for piece in solution.pieces:
            for number in piece.trial.plan.claims:
                yield from claim_warnings(self.formula, number, piece.trial.values, piece.points)
            yield from assumption_warnings(self.formula, {**known, **piece.trial.values}, piece.points)

    def verdicts(
        self, given: Mapping[str, Floats], all_of_them: bool = False
    ) -> tuple[list[Verdict], list[str]]:
        """Each inequality that these values are enough to judge, and the warnings about the values used.

        With `all_of_them`, it raises if an inequality that applies lacks an input.
        """
        formula, verdicts, warnings = self.formula, list[Verdict](), list[str]()
        whole = replace(self, equations=dict(enumerate(formula.equations, 1)), moves=self.helpers)
        for number, link in inequalities(self.equations):
            have = {*given, *formula.constants, *self.unknowns(given)}
            lacking = tuple(name for name in names(link) if name not in have)
            if lacking and not all_of_them:
                continue
            told = condition_names(formula, (number, *other_regimes(formula, number)))
            found = list(whole._found(told, given, is_optional=True))
            values = self._known(given) | {each.symbol: each.si for each in found}
            if not (judged := where_judged(formula, number, values, self.fixed)).any():
                continue
            if lacking:
                raise missing_inputs(formula, [lacking], f"to say whether {to_text(link)}")
            found += self._found(names(link), given, is_optional=False)
            values |= {each.symbol: each.si for each in found}
            read = (*names(link), *told, *(name for each in found for name in each.values))
            verdicts.append(verdict(formula, number, link, values, judged, read, found))
            warnings += range_warnings(formula, {n: value for n, value in values.items() if n in read})
            warnings += (warning for each in found for warning in self.warnings(each, given))
            warnings += claim_warnings(formula, number, values, judged)
            warnings += assumption_warnings(formula, values, judged)
            warnings += self._equation_warnings(number, values, judged)
        return verdicts, list(dict.fromkeys(warnings))

    def _equation_warnings(self, number: int, values: Mapping[str, Floats], used: Mask) -> Iterator[str]:
        """Those that go with any use of an equation, to solve it or to judge it."""
        yield from untested_warnings(self.formula, self.tested, number, values, used)
        yield from unfinished_warnings(self.formula, number)
        yield from conversion_warnings(self.formula, number)

    def _found(
        self, wanted: Sequence[str], given: Mapping[str, Floats], is_optional: bool
    ) -> Iterator[ExactSolution]:
        """Those of the wanted symbols that must be worked out, and can be."""
        for name in self.unknowns(given) if wanted else ():
            try:
                if name in wanted:
                    yield self.find(name, given, None, strict=False)
            except SheetError:
                if not is_optional:
                    raise

    def _known(self, given: Mapping[str, Floats], sought: str = "") -> dict[str, Floats]:
        constants = {name: np.asarray(v) for name, v in self.formula.constants.items() if name != sought}
        return {**constants, **given}

    def unreachable(self, symbol: str, given: Collection[str]) -> SheetError:
        """Why no plan leads to `symbol`."""
        formula, constants = self.formula, set(self.formula.constants)
        own = [move for move in self.moves if move.symbol == symbol]
        if symbol in constants:
            own = [move for move in own if set(move.needs) - constants]
        if not own:
            return _unsolvable(
                formula, [each for each in self.equations.values() if symbol in names(each)], symbol
            )
        found = (
            routes(self.moves, {*given, *constants} - {symbol})
            if symbol in constants
            else self.unknowns(given)
        )
        have = {*given, *constants, *found}
        others = [name for name in formula.symbols if name not in have and name != symbol]
        single: list[tuple[str, ...]] = [(name,) for name in others if self.plans(symbol, {*given, name})]
        needs = (tuple(name for name in move.needs if name not in have) for move in own)
        choices = single or sorted(filter(None, dict.fromkeys(needs)), key=len)
        if not choices:
            cause = (
                f"{formula.id} cannot be solved for {symbol}: that would take regimes that exclude each other"
            )
            return SheetError(cause, "Give other inputs")
        error = missing_inputs(formula, choices, f"to find {symbol}")
        return self._with_function_offered(error, symbol, have, choices[0])

    def _with_function_offered(
        self, error: SheetError, symbol: str, have: set[str], wanted: Sequence[str]
    ) -> SheetError:
        """The error, which also names a function that would do in place of some of the `wanted` inputs."""
        formula, (problem,) = self.formula, error.problems
        function = _lacking_function(formula, list(self.equations.values()))
        if function is None or function.name in wanted:
            return error
        every = all_moves(formula.equations, formula.shapes, formula.complex_names)
        moves = [move for move in every if move.equation in self.equations]
        known = {*have, *wanted, *function.of} - {symbol, function.name}
        spared: list[str] = []
        for name in (name for name in wanted if name not in function.of):
            rest = known - {name}
            if symbol in routes(moves, {*rest, function.name}) and symbol not in routes(moves, rest):
                known, spared = rest, [*spared, name]
        if not spared:
            return error
        offer = f"{function.name} as a function would do in place of {', '.join(spared)}"
        return SheetError(f"{problem.cause}; {offer}", f"{problem.remedy}. Or g{how_to_give(function)[1:]}")


def _unsolvable(formula: Formula, holding: Sequence[Equation], symbol: str) -> SheetError:
    if not holding:
        why, remedy = "it is in none of the equations in use", "Choose another symbol or equation"
    elif function := _lacking_function(formula, holding):
        name = function.name
        cause = f"missing input: to find {symbol}, {formula.id} needs {name} as a function, with all that it rests on"
        return SheetError(cause, how_to_give(function))
    elif all(map(has_derivative, holding)):
        why = "its equations hold derivatives, which have no value at one point"
        remedy = "Use another formula"
    elif symbol in formula.complex_names:
        why = "it is complex, so it must be isolated, and here it cannot be"
        remedy = "Choose another symbol, or add an equation that gives it"
    elif symbol not in formula.shapes and (role := _role_as_count(holding, symbol)):
        why, remedy = f"it is part of {role}", "Try values for it as a batch, like '[1, 2, 3]'"
    elif any(name in formula.shapes for equation in holding for name in names(equation)):
        why, remedy = "it cannot be isolated from the vectors and matrices around it", "Choose another symbol"
    else:
        why, remedy = "it cancels out", "Choose another symbol"
    return SheetError(f"{formula.id} cannot be solved for {symbol}: {why}", remedy)


def _lacking_function(formula: Formula, equations: Sequence[Equation]) -> Symbol | None:
    """A function that is applied or differentiated, and could not be put in."""
    for node in (node for equation in equations for node in walk(equation)):
        for name in names(node) if isinstance(node, Applied | Derivative) else ():
            if formula.symbols[name].of:
                return formula.symbols[name]
    return None


def _role_as_count(equations: Sequence[Equation], symbol: str) -> str:
    counts = (count for equation in equations for link in equation.links() for count in counts_in(link))
    return next((role for count, role in counts if symbol in names(count)), "")
