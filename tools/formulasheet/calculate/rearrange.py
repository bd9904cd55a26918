"""Solving a link for a symbol that appears once, by undoing the operations around it."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

from formulasheet.equations.functions import FUNCTIONS
from formulasheet.equations.parser import apply_rule
from formulasheet.equations.tree import (
    Binary,
    Call,
    Group,
    Link,
    Name,
    Negative,
    Node,
    children,
    is_zero,
    names,
    negated,
    number,
    ungrouped,
    walk,
)
from formulasheet.equations.values import constant_value

_ONE, _TWO = number(1), number(2)


@dataclass(frozen=True)
class Branch:
    """One solution in closed form. It is real wherever none of its `conditions` is negative or undefined."""

    expression: Node
    conditions: tuple[Node, ...] = ()


def rearrange(link: Link, symbol: str, ranks: Mapping[str, int]) -> tuple[Branch, ...]:
    """Every solution for `symbol`, the principal one first; none if they have no closed form here.

    Periodic functions are left to the numerical search, which finds all their roots within a range.
    """
    if sum(node == Name(symbol) for node in walk(link)) != 1:
        return ()
    side, other = (link.left, link.right) if symbol in names(link.left) else (link.right, link.left)
    branches = [Branch(ungrouped(other))]
    while side != Name(symbol):
        index, inner = next((i, child) for i, child in enumerate(children(side)) if symbol in names(child))
        if any(ranks.get(name) for name in names(inner)) and not _keeps_shape(side, index, symbol, ranks):
            return ()
        branches = [
            Branch(undone.expression, branch.conditions + undone.conditions)
            for branch in branches
            for undone in _undo(side, index, branch.expression)
        ]
        if len(branches) > 8:  # Each even power doubles them.
            return ()
        side = inner
    return tuple(branches)


def _keeps_shape(node: Node, index: int, symbol: str, ranks: Mapping[str, int]) -> bool:
    """Whether an operation on vectors or matrices loses nothing, so that it can be undone."""
    match node:
        case Binary("@", Name(matrix), _):
            return index == 1 and ranks.get(matrix) == 2 and bool(ranks.get(symbol))
        case Binary("+" | "-" | "*" | "/") | Negative() | Group():
            return True
    return False


def _undo(node: Node, index: int, result: Node) -> list[Branch]:
    """What child number `index` must be for `node` to equal `result`. With none, the search takes over."""
    match node:
        case Group():
            return [Branch(result)]
        case Negative():
            return [Branch(negated(result))]
        case Binary("^", _, exponent) if index == 0:
            return _bases(exponent, result)
        case Binary("^", base, _):
            return [Branch(Binary("/", Call("ln", (result,)), Call("ln", (ungrouped(base),))))]
        case Binary("@", matrix, _) if index == 1:
            return [Branch(Call("solve", (matrix, result)))]
        case Binary("+" | "-" | "*" | "/" as operator, left, right):
            return [Branch(_operand(operator, index, right if index == 0 else left, result))]
        case Call(function):
            return _arguments(function, result)
    return []


def _operand(operator: str, index: int, other: Node, result: Node) -> Node:
    """The left operand (index 0) or the right one, from the other and the result."""
    if operator == "+":
        return negated(other) if is_zero(result) else Binary("-", result, other)
    if operator == "*":
        return Binary("/", result, other)
    if operator == "/":
        return Binary("/", other, result) if index else Binary("*", other, result)
    return other if is_zero(result) else Binary("-" if index else "+", other, result)


def _bases(exponent: Node, result: Node) -> list[Branch]:
    """Each real number that this exponent raises to the result."""
    power = constant_value(exponent)
    if power == 0:
        return []

    def root(of: Node) -> Node:
        return Call("sqrt", (of,)) if power == 2 else Binary("^", of, Binary("/", _ONE, exponent))

    size = root(Call("abs", (result,)))
    if power is None:  # A negative base needs a whole exponent, and (-1)^exponent is undefined for any other.
        sign = Binary("^", Negative(_ONE), exponent)
        return [Branch(size, (result,)), Branch(Negative(size), (Binary("*", sign, result),))]
    if power % 2 == 0:
        return [Branch(root(result)), Branch(Negative(root(result)))]
    if power % 2 == 1:
        return [Branch(Binary("*", Call("sign", (result,)), size))]
    return [Branch(root(result), (result,))]


def _arguments(function: str, result: Node) -> list[Branch]:
    return [
        Branch(
            apply_rule(inverse.argument, {"y": result}),
            tuple(apply_rule(c, {"y": result}) for c in inverse.conditions),
        )
        for inverse in FUNCTIONS[function].inverses
    ]
