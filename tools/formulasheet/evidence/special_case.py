"""`gives`: a special case or a limit, in which the result is known."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any, Self

from pydantic import Field

from formulasheet.equations.tree import Equation, Name, Node, Number, names
from formulasheet.equations.values import constant_value
from formulasheet.errors import Problem, SheetError
from formulasheet.evidence.methods import Proof, read_expression
from formulasheet.quantities.arrays import Span
from formulasheet.records.document import Model
from formulasheet.records.formula import Check, CheckTable, Formula
from formulasheet.records.meaning import read_equation
from formulasheet.records.models import Texts, TypedQuantity
from formulasheet.records.symbols import Declared, declared_name

if TYPE_CHECKING:
    from formulasheet.judge.known import Known


class SpecialCaseKeys(Model):
    given: dict[str, TypedQuantity] = Field(
        {}, description="A special case: values or expressions for symbols."
    )
    limit: dict[str, TypedQuantity] = Field(
        {}, description='A limit: what symbols tend to; "inf" for infinity.'
    )
    gives: Texts = Field([], description='What is known of that case or limit, as "x = v * t".')


@dataclass(frozen=True)
class SpecialCase(Proof):
    """Where the symbols of `given` take those values and those of `limit` tend to theirs, `gives` is known."""

    given: Mapping[str, Node]
    limit: Mapping[str, Node]
    gives: Mapping[str, Node]

    key = "gives"
    keys = SpecialCaseKeys
    procedure = """
        <li>Have SymPy take the equation to the stated case or limit.</li>
        <li>Put in what is known there.</li>
    """
    configuration = """
        {% for lead, relation, values in [("", "=", method.given), ("", "→", method.limit),
                                      ("Known there: ", "=", method.gives)] %}
        {% for name, tree in values.items() %}
        <li>{{ lead }}{{ view.symbol(name) }} {{ relation }} {{ view.formula.latex(tree) | math }}</li>
        {% endfor %}
        {% endfor %}
    """

    @classmethod
    def read(cls, keys: SpecialCaseKeys, table: CheckTable) -> Self:
        if not keys.gives:
            remedy = 'Add gives = "symbol = expression"'
            raise SheetError("the check does not say what is known of this case", remedy)
        given, limit = _read_values(keys.given, table.symbols), _read_values(keys.limit, table.symbols)
        gives = [_read_known(text, table.symbols) for text in keys.gives]
        counts = Counter([*given, *limit, *(name for name, _ in dict.fromkeys(gives))])
        if twice := [name for name, count in counts.items() if count > 1]:
            raise SheetError(f"{twice[0]} is set twice", "Keep it in one of given, limit and gives")
        for name, node in given.items():
            if isinstance(node, Number) and math.isinf(node.value):
                raise SheetError(f"{name} cannot be infinite", "Move it from given to limit")
        return cls(given, limit, dict(gives))

    def known(self, formula: Formula, check: Check, premises: Sequence[Formula]) -> Known:
        from formulasheet.judge.known import Known, exact, limit, unknowns_of
        from formulasheet.judge.proofs import follows_at_once

        # A constant that the case sets is no longer one: the speed of light may tend to infinity.
        symbols = unknowns_of(formula, freed={*self.given, *self.limit, *self.gives})
        stated = {**self.gives, **self.given}
        values = {symbols[name]: exact(node, symbols) for name, node in stated.items()}
        settled = partial(_substituted, values)

        def reduced(side: Any) -> Any:
            side = settled(side)
            for name, node in self.limit.items():
                target = settled(exact(node, symbols))
                side = limit(side, symbols[name], target, formula.symbols[name].range)
            return side

        used = {name for equation in formula.equations_for(check).values() for name in names(equation)}
        objections = []
        claimed = {symbols[name]: values[symbols[name]] for name in self.gives}
        without_the_case = Known(symbols, set(self.gives), [partial(_substituted, claimed)])
        # A definition has no inputs to set, and `gives` states its value anew.
        if used - formula.constants.keys() and follows_at_once(formula, check, without_the_case):
            cause = "has a gives that needs no special case, so it only states the formula again"
            remedy = "Name a case with given or limit, and say what is known there by another route"
            objections.append(Problem(cause, remedy))
        return Known(symbols, set(self.gives), [reduced], objections, self._covers(formula))

    def _covers(self, formula: Formula) -> dict[str, Span]:
        """A symbol that the case leaves free is covered over its range, and one that it sets at that value."""
        stated = {**self.given, **self.limit}
        free = (
            each for name, each in formula.symbols.items() if name not in stated and name not in self.gives
        )
        values = {name: constant_value(node) for name, node in stated.items()}
        points = {name: (value, value) for name, value in values.items() if value is not None}
        return {symbol.name: symbol.range for symbol in free if symbol.range} | points


def _substituted(values: Mapping[Any, Any], side: Any) -> Any:
    for _ in values:  # One value may be given in terms of another.
        side = side.subs(values, simultaneous=True)
    return side


def _read_values(typed: Mapping[str, str | float], symbols: Declared) -> dict[str, Node]:
    by_name = {declared_name(written, symbols): value for written, value in typed.items()}
    return {name: read_expression(value, symbols, name) for name, value in by_name.items()}


def _read_known(text: str, symbols: Declared) -> tuple[str, Node]:
    match read_equation(text, symbols, allows_levels=True):
        case Equation((Name(name), value), ("=",)) if name not in names(value):
            return name, value
    raise SheetError(f"'{text}' does not give one symbol in terms of others", 'Write it like "x = v * t"')
