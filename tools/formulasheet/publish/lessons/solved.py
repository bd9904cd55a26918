"""A result of `solve` as plain data: its worked steps in LaTeX, and its uncertainty budget."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial, reduce

import numpy as np

from formulasheet.calculate.result import Result, Step
from formulasheet.equations.functions import FUNCTIONS
from formulasheet.equations.meaning import with_rows_marked
from formulasheet.equations.printers.latex import RELATIONS, Typeset, latex
from formulasheet.equations.tree import (
    Binary,
    Call,
    Link,
    Name,
    Node,
    children,
    names,
    ungrouped,
    walk,
    with_children,
)
from formulasheet.publish.lessons.quantity import Quantity, to_telling_digits
from formulasheet.quantities.arrays import Value
from formulasheet.quantities.families import coherent_relative
from formulasheet.quantities.formatting import LATEX
from formulasheet.records.formula import Formula
from formulasheet.records.symbols import Symbol

_INPUT_DIGITS = 6


@dataclass(frozen=True)
class BudgetRow:
    """One input of a budget. `contribution` is in the unit of the result."""

    sign: str
    meaning: str
    given: Quantity
    contribution: float


@dataclass(frozen=True)
class Solved:
    """A result, ready for a page to show as a value, as worked steps or as a budget.

    Only a scalar has a `quantity`. `answer` is the value in LaTeX, and the last of the `lines` stops just before
    it. Each line is in parts, between which a narrow screen may break it. A batch has no answer and no lines.
    """

    formula: str
    symbol: str
    quantity: Quantity | None
    answer: str
    lines: list[list[str]]
    budget: list[BudgetRow]
    is_correlated: bool
    warnings: tuple[str, ...]


def solved(result: Result) -> Solved:
    formula, symbol = result.formula, result.formula.symbols[result.symbol]
    is_batch, is_scalar = np.ndim(result.value) > len(symbol.shape), not np.ndim(result.value)
    lines: list[list[str]] = []
    for step in () if is_batch else result.steps:
        lines += _lines(formula, step, result.relation if step.link.is_bound else step.link.relation)
        if step is not result.steps[-1]:
            lines[-1][-1] += _in_place(formula.symbols[step.symbol], step.si).latex
    return Solved(
        formula=formula.id,
        symbol=symbol.name,
        quantity=Quantity(float(result.value), float(result.u), result.unit) if is_scalar else None,
        answer="" if is_batch else _in_place(symbol, result.si).latex,
        lines=lines,
        budget=sorted(_rows(result), key=lambda row: -abs(row.contribution)) if is_scalar else [],
        is_correlated=any(result.correlations.values()),
        warnings=result.warnings,
    )


def _lines(formula: Formula, step: Step, relation: str) -> Iterator[list[str]]:
    """The link, if it had to be rearranged; then the symbol in general, with its numbers, and its answer."""
    numbers = dict(formula.typeset_symbols)
    for name, value in step.inputs.items():
        numbers[name] = _in_place(formula.symbols[name], value, degrees=_is_only_an_angle(name, step.link))

    def with_numbers(node: Node) -> str:
        # After a unit, a bare space would not read as a product.
        return latex(with_rows_marked(node, formula.shapes), numbers, times=r"\cdot")

    def link(typeset: Callable[[Node], str]) -> list[str]:
        return [typeset(step.link.left), f"{{}} {RELATIONS[step.link.relation]} {typeset(step.link.right)}"]

    opening = f"{formula.symbols[step.symbol].latex} {RELATIONS[relation]} "
    expression = step.expression
    if expression is None:
        yield from (link(formula.latex), link(with_numbers), [opening])
        return
    if step.symbol not in step.link.lone_names:
        yield link(formula.latex)
        if formula.shapes.keys().isdisjoint(names(expression)):
            expression = _one_fraction(expression)
    yield [opening + formula.latex(expression), "{} = " + with_numbers(expression), "{} = "]


def _one_fraction(node: Node) -> Node:
    """Gather the divisors below one bar. Rearranging divides by one at a time, which makes a tower of fractions."""
    above, below = _factors(node)
    if not below:
        return with_children(node, [_one_fraction(child) for child in children(node)])
    for shared in list(above):
        if shared in below and len(above) > 1:
            above.remove(shared)
            below.remove(shared)
    top, *bottom = (reduce(partial(Binary, "*"), map(_one_fraction, side)) for side in (above, below) if side)
    return Binary("/", top, bottom[0]) if bottom else top


def _factors(node: Node) -> tuple[list[Node], list[Node]]:
    """The factors above the bar, and those below."""
    match ungrouped(node):
        case Binary("*" | "/" as operator, left, right):
            (above, below), other = _factors(left), _factors(right)
            up, down = other if operator == "*" else other[::-1]
            return above + up, down + below
    return [ungrouped(node)], []


def _is_only_an_angle(name: str, link: Link) -> bool:
    """Whether the symbol stands only inside sines, cosines and their kin."""
    outside = walk(
        link, into=lambda node: not (isinstance(node, Call) and FUNCTIONS[node.function].takes_angle)
    )
    return Name(name) not in outside


def _in_place(symbol: Symbol, si: Value, degrees: bool = False) -> Typeset:
    """A symbol's value as it enters an equation, where °C would mislead, and so would degrees outside a sine."""
    unit = symbol.unit
    if unit.offset or (unit.is_degree and not degrees):
        unit = coherent_relative(unit)
    values = unit.from_si(np.asarray(si, dtype=float))
    if not values.ndim:
        return Typeset.of_quantity(to_telling_digits(float(values), _INPUT_DIGITS), unit)
    return Typeset.of_matrix(
        ((Quantity(entry).written(LATEX) for entry in np.ravel(row)) for row in values), unit
    )


def _rows(result: Result, factor: float = 1.0) -> Iterator[BudgetRow]:
    """An input that is itself a result gives way to its own inputs, where their squares add up to its own."""
    correlated = {name for pair, r in result.correlations.items() if r for name in pair}
    for term in result.budget:
        contribution, origin = factor * float(term.contribution), term.origin
        adds_up = origin and origin.method == "first-order" and not any(origin.correlations.values())
        if origin and origin.budget and adds_up and term.symbol not in correlated:
            yield from _rows(origin, contribution / float(origin.u))
        else:
            symbol = result.formula.symbols[term.symbol]
            given = Quantity(float(term.value), float(term.u), term.unit)
            yield BudgetRow(symbol.latex, symbol.meaning, given, contribution)
