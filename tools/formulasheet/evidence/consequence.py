"""`follows_from`: the formula is derived from other formulas of the sheet."""

from __future__ import annotations

import operator
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from pydantic import Field

from formulasheet.equations.conditions import links_of
from formulasheet.equations.tree import Link, Node
from formulasheet.errors import Problem, SheetError
from formulasheet.evidence.methods import Proof, read_expression
from formulasheet.naming import unused_name
from formulasheet.quantities.dimension import Dimension
from formulasheet.quantities.mixed import MixedUnit
from formulasheet.records.document import Model
from formulasheet.records.formula import Check, CheckTable, Formula
from formulasheet.records.models import Texts, TypedQuantity
from formulasheet.records.symbols import Symbol

if TYPE_CHECKING:
    from formulasheet.judge.known import Known

#: The premises' symbols that the formula lacks. Those of one name and one dimension are one unknown.
_Eliminated = dict[tuple[str, Dimension], Any]


class ConsequenceKeys(Model):
    follows_from: Texts = Field([], description="IDs of the formulas of which this one is a consequence.")
    substitute: dict[str, TypedQuantity] = Field(
        {}, description="Their symbols, as expressions in this record's."
    )


@dataclass(frozen=True)
class Consequence(Proof):
    """The formula follows from others. Their symbols match this one's by name, except those in `substitute`."""

    ids: tuple[str, ...]
    substitute: Mapping[str, Node]

    key = "follows_from"
    keys = ConsequenceKeys
    procedure = """
        <li>Take the equalities of the premises as known.</li>
        <li>Have SymPy derive the equation from them.</li>
    """
    configuration = """
        {% for id in method.ids %}
        <li>Premise: {{ view.formula_link(id) }}</li>
        {% endfor %}
        {% for name, tree in method.substitute.items() %}
        <li>With <code>{{ name }}</code> = {{ view.formula.latex(tree) | math }}</li>
        {% endfor %}
    """

    @classmethod
    def read(cls, keys: ConsequenceKeys, table: CheckTable) -> Self:
        if not keys.follows_from:
            remedy = "List the IDs of the formulas that this one follows from"
            raise SheetError("follows_from is empty", remedy)
        substitute = {name: read_expression(value, table.symbols) for name, value in keys.substitute.items()}
        return cls(tuple(keys.follows_from), substitute)

    @property
    def premises(self) -> tuple[str, ...]:
        return self.ids

    @property
    def stand_ins(self) -> Mapping[str, Node]:
        return self.substitute

    def known(self, formula: Formula, check: Check, premises: Sequence[Formula]) -> Known:
        from formulasheet.equations.printers.symbolic import to_sympy
        from formulasheet.judge.known import Known, unknowns_of
        from formulasheet.judge.premises import solve_together
        from formulasheet.judge.reach import Reach

        listed = ", ".join(self.ids)
        for name in self.substitute:
            if not any(name in premise.symbols for premise in premises):
                raise SheetError(f"none of {listed} has a symbol '{name}'", "Mend substitute")
        symbols = unknowns_of(formula)
        approximate = not any("=" in equation.relations for equation in formula.equations_for(check).values())
        equalities = []
        objections: list[Problem] = []
        eliminated: _Eliminated = {}
        for premise in premises:
            theirs = {
                s.name: self._meaning(s, formula, symbols, eliminated) for s in premise.symbols.values()
            }
            reach = Reach(formula, check, premise, self.substitute)
            links = _usable_links(premise, reach.equations, approximate)
            equalities += [(to_sympy(link.left, theirs), to_sympy(link.right, theirs)) for link in links]
            objections += reach.objections(links)
        assumed = (
            link for link in links_of(formula.assumes) if link.relation == "=" and formula.is_scalar(link)
        )
        equalities += [(to_sympy(link.left, symbols), to_sympy(link.right, symbols)) for link in assumed]
        solutions = solve_together(equalities, formula, set(symbols.values()))
        if not solutions:
            raise SheetError(f"{listed} have no solution together", "Check substitute and the ranges")
        solved = {name for name, symbol in symbols.items() if any(symbol in each for each in solutions)}
        reductions = [operator.methodcaller("subs", solution) for solution in solutions]
        return Known(symbols, solved, reductions, objections)

    def _meaning(
        self, theirs: Symbol, formula: Formula, symbols: Mapping[str, Any], eliminated: _Eliminated
    ) -> Any:
        """What a premise's symbol stands for here. One that this formula lacks is a new unknown."""
        from formulasheet.judge.known import exact, unknown_for

        if theirs.shape or isinstance(theirs.unit, MixedUnit):
            return None  # No link that holds it is used.
        if theirs.name in self.substitute:
            node = self.substitute[theirs.name]
            dimension, value = formula.dimensions.of(node), exact(node, symbols)
        elif theirs.name in symbols and theirs.value is None:
            dimension, value = formula.symbols[theirs.name].unit.dimension, symbols[theirs.name]
        elif theirs.value is not None:
            return unknown_for(theirs)
        else:
            name = unused_name(theirs.name, [unknown.name for unknown in eliminated.values()], "_")
            unknown = unknown_for(replace(theirs, name=name))
            return eliminated.setdefault((theirs.name, theirs.unit.dimension), unknown)
        are_known = not theirs.unit.is_unknown and (
            theirs.name in self.substitute or theirs.name not in formula.unknown_units
        )
        if are_known and dimension is not None and np.any(dimension != theirs.unit.dimension):
            raise SheetError(
                f"the premises' {theirs.name} is in {theirs.unit}, but here it stands for something in {dimension}",
                "Say in substitute what it is, with its unit",
            )
        return value


def _usable_links(premise: Formula, numbers: Sequence[int], approximate: bool) -> list[Link]:
    """The premise's scalar equalities; and its approximations, if only approximations are to be proved."""
    usable = ("=", "~=") if approximate else ("=",)
    equations = filter(premise.can_be_proved, (premise.equations[number - 1] for number in numbers))
    links = [link for equation in equations for link in equation.links() if link.relation in usable]
    if not links:
        remedy = "An approximation proves only ~=; limit the check to such equations"
        raise SheetError(f"{premise.id} has no scalar equality that is as exact as this formula's", remedy)
    return links
