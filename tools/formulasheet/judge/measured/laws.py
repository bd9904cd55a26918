"""The equalities that measured rows can judge, written out in what was measured or is fitted."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

from formulasheet.equations import tree
from formulasheet.equations.conditions import Condition, names_in
from formulasheet.equations.derivative import of_workable_size
from formulasheet.equations.tree import Equation, Node, Pair
from formulasheet.errors import SheetError
from formulasheet.judge.batches import Definition, through_definitions
from formulasheet.judge.coverage import outputs_of
from formulasheet.judge.measured.observations import Observations
from formulasheet.judge.planting import PlantedError
from formulasheet.records.formula import Check, Formula


@dataclass(frozen=True)
class Law:
    """Two sides of equation `number`, or of a rival. `definitions` give the symbols that the rows lack, in order."""

    number: int | None
    equation: Equation
    pair: Pair
    definitions: Mapping[str, Definition] = field(default_factory=dict)
    when: Condition = ()

    @cached_property
    def sides(self) -> tuple[Node, Node]:
        left, right = (self.written_out(self.equation.sides[place]) for place in self.pair)
        return left, right

    @cached_property
    def names(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(name for side in self.sides for name in tree.names(side)))

    @property
    def outputs(self) -> set[str]:
        return outputs_of(self.equation.link(*self.pair))

    @cached_property
    def condition(self) -> Condition:
        return tuple(chain.map(self.written_out) for chain in self.when)

    @cached_property
    def rests_on(self) -> dict[int, str]:
        """The symbols that are worked out for it, by the numbers of the equations that define them."""
        needed = through_definitions(tree.names(self.equation.link(*self.pair)), self.definitions)
        return {each.number: name for name, each in self.definitions.items() if name in needed}

    def written_out(self, node: Node) -> Node:
        for name, definition in reversed(list(self.definitions.items())):
            node = of_workable_size(tree.substitute(node, {name: definition.side}))
        return node

    def with_error(self, error: PlantedError) -> Self | None:
        """The law with the error in it; None if the error is in another part of the record."""
        if error.number == self.number and error.index in self.pair:
            return replace(self, equation=self.equation.with_side(error.index, error.side))
        if error.number not in self.rests_on or error.index > 1:
            return None
        name = self.rests_on[error.number]
        changed = self.definitions[name].with_side(name, error.index, error.side)
        return replace(self, definitions={**self.definitions, name: changed})


def laws_of(formula: Formula, check: Check, rows: Observations) -> list[Law]:
    """Each equality of the check for which the rows, the constants and the fit give every symbol."""
    known = {*rows.values, *rows.fit, *formula.constants}
    definitions = definitions_for(formula, known)
    laws = []
    lacking: list[list[str]] = []
    for number, equation in formula.equations_for(check).items():
        if not is_measurable(formula, equation):
            continue
        needs = (*tree.names(equation), *names_in(formula.when(number)))
        absent = [name for name in dict.fromkeys(needs) if name not in known]
        undefined = [name for name in absent if name not in definitions]
        lacking.append(undefined or absent)
        own = list(_laws_in(formula, number, definitions, known, rows.values))
        if not own and check.equations and all(each.number != number for each in definitions.values()):
            raise _nothing_judged(lacking[-1:], f"equation {number} cannot be judged")
        laws += own
    if not laws:
        raise _nothing_judged(lacking, "it judges nothing")
    if idle := [name for name in rows.fit if not any(name in law.names for law in laws)]:
        cause = f"the rows cannot fix {idle[0]}, which is in no equation that they judge"
        raise SheetError(cause, "Take it out of fit")
    return laws


def definitions_for(formula: Formula, known: Collection[str]) -> dict[str, Definition]:
    """The lacking symbols that an equation `name = ...` with no `when` gives, each after those that it needs."""
    found: dict[str, Definition] = {}
    for _ in formula.equations:
        for number, equation in enumerate(formula.equations, 1):
            if equation.definition and not formula.when(number) and is_measurable(formula, equation):
                name, side = equation.definition
                at_hand = {*known, *found}
                if name not in at_hand and at_hand.issuperset(tree.names(side)):
                    found[name] = Definition(number, side)
    return found


def is_measurable(formula: Formula, equation: Equation) -> bool:
    """Whether it is an equality of real scalars."""
    is_real = formula.complex_names.isdisjoint(tree.names(equation))
    is_real = is_real and tree.IMAGINARY not in tree.walk(equation)
    return is_real and formula.can_be_proved(equation) and not equation.is_bound


def _laws_in(
    formula: Formula,
    number: int,
    definitions: Mapping[str, Definition],
    known: Collection[str],
    measured: Collection[str],
) -> Iterator[Law]:
    """The first side that has a value, against each later one."""
    equation, when = formula.equations[number - 1], formula.when(number)
    at_hand = {*known, *definitions}
    places = [place for place, side in enumerate(equation.sides) if at_hand.issuperset(tree.names(side))]
    if any(each.number == number for each in definitions.values()):
        places.remove(0)  # This very equation gave it.
    if not at_hand.issuperset(names_in(when)):
        return
    for place in places[1:]:
        law = Law(number, equation, (places[0], place), definitions, when)
        left, right = (set(tree.names(side)).intersection(measured) for side in law.sides)
        # Two expressions for one symbol, in the same inputs, would only hold the record against itself.
        is_restated = left == right and (
            len(equation.sides) > 2 or not definitions.keys().isdisjoint(equation.lone_names)
        )
        if (left or right) and not is_restated:
            yield law


def _nothing_judged(lacking: list[list[str]], outcome: str) -> SheetError:
    if not lacking:
        cause = f"{outcome}: a measurement is for equalities of real scalars, with no derivative"
        return SheetError(cause, "Use another kind of check")
    if fewest := min(filter(None, lacking), key=len, default=None):
        return SheetError(f"{outcome}: the rows lack {', '.join(fewest)}", "Measure or fit each symbol")
    return SheetError(f"{outcome}: no measured symbol is compared with another", "Measure both sides")
