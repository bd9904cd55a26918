"""A result of `solve` as plain data: its worked steps in LaTeX, and its uncertainty budget."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial, reduce

import numpy as np

from formulasheet.calculate.result import Result, Step
from formulasheet.equations.meaning import with_rows_marked
from formulasheet.equations.printers.latex import RELATIONS, latex
from formulasheet.equations.tree import Binary, Call, Name, Node, children, names, ungrouped, with_children
from formulasheet.publish.lessons.quantities import Quantity, as_latex, at_most, is_degree, with_unit
from formulasheet.quantities.arrays import Value
from formulasheet.quantities.unit import parse_unit
from formulasheet.records.formula import Formula, Symbol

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
    """A batch has no `quantity` and no `lines`; a vector or matrix has only `lines`, and its LaTeX as `answer`.

    A line is in parts, between which a narrow screen may break it. The last part of all lacks the answer.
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
        is_last, relation = step is result.steps[-1], step.link.relations[0]
        lines += _lines(formula, step, relation if relation in ("=", "~=") else result.relation)
        lines[-1][-1] += "" if is_last else _in_place(formula.symbols[step.symbol], step.si)
    return Solved(
        formula=formula.id,
        symbol=symbol.name,
        quantity=Quantity(float(result.value), float(result.u), result.unit) if is_scalar else None,
        answer="" if is_batch else _in_place(symbol, result.si),
        lines=lines,
        budget=sorted(_rows(result), key=lambda row: -abs(row.contribution)) if is_scalar else [],
        is_correlated=any(result.correlations.values()),
        warnings=result.warnings,
    )


def _lines(formula: Formula, step: Step, relation: str) -> Iterator[list[str]]:
    """The link, if it had to be rearranged; then the symbol in general, with its numbers, and its answer."""
    signs = {name: symbol.latex for name, symbol in formula.symbols.items()}
    numbers = dict(signs)
    for name in set(names(step.link)) - {step.symbol}:
        degrees = all(_is_only_in_sines(member, name) for member in step.link.members)
        numbers[name] = _in_place(formula.symbols[name], step.inputs[name], degrees)

    def typeset(node: Node, symbols: dict[str, str]) -> str:
        text = latex(with_rows_marked(node, formula.shapes), symbols)
        # After a unit, a bare space would not read as a product.
        return text.replace(r" \, ", r" \cdot ") if symbols is numbers else text

    def link(symbols: dict[str, str]) -> list[str]:
        left, right = (typeset(member, symbols) for member in step.link.members)
        return [left, f"{{}} {RELATIONS[step.link.relations[0]]} {right}"]

    opening = f"{signs[step.symbol]} {RELATIONS[relation]} "
    if step.expression is None:
        yield from (link(signs), link(numbers), [opening])
        return
    expression = step.expression
    if Name(step.symbol) not in map(ungrouped, step.link.members):
        yield link(signs)
        expression = expression if set(names(expression)) & set(formula.shapes) else _one_fraction(expression)
    yield [opening + typeset(expression, signs), "{} = " + typeset(expression, numbers), "{} = "]


def _one_fraction(node: Node) -> Node:
    """Rearranging divides by one factor at a time, which would be typeset as a tower of fractions."""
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
    match ungrouped(node):
        case Binary("*" | "/" as operator, left, right):
            (above, below), other = _factors(left), _factors(right)
            up, down = other if operator == "*" else other[::-1]
            return above + up, down + below
    return [ungrouped(node)], []


def _is_only_in_sines(node: Node, name: str) -> bool:
    if isinstance(node, Call) and node.function in ("sin", "cos", "tan"):
        return True
    return node != Name(name) and all(_is_only_in_sines(child, name) for child in children(node))


def _in_place(symbol: Symbol, si: Value, degrees: bool = False) -> str:
    """A symbol's value as it enters an equation, where °C would mislead, and so would degrees outside a sine."""
    unit = symbol.unit
    if unit.offset or (is_degree(unit) and not degrees):
        unit = parse_unit("K" if unit.offset else "rad")
    values = unit.from_si(np.asarray(si, dtype=float))
    if not values.ndim:
        return with_unit(at_most(float(values), _INPUT_DIGITS), unit)
    rows = (" & ".join(as_latex(Quantity(entry)) for entry in np.ravel(row)) for row in values)
    return r"\begin{bmatrix} " + r" \\ ".join(rows) + r" \end{bmatrix}" + with_unit("", unit)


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
