"""Every change that could be made at every place in one side of an equation. `planting` picks the errors."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple, assert_never

from formulasheet.equations.functions import FUNCTIONS
from formulasheet.equations.meaning import Shape, shape_of
from formulasheet.equations.parser import apply_rule
from formulasheet.equations.printers.text import to_text
from formulasheet.equations.tree import (
    POWER,
    PRODUCT,
    Array,
    Binary,
    Bound,
    Call,
    Derivative,
    Entry,
    Group,
    Name,
    Negative,
    Node,
    Number,
    Pi,
    binding,
    children,
    negated,
    number,
    unsupported,
    with_children,
)


class Context(NamedTuple):
    """The symbols of an equation: for each, the others that could be mistaken for it, and its shape."""

    alike: Mapping[str, Sequence[str]]
    shapes: Mapping[str, Shape]


class Change(NamedTuple):
    """A changed node. It `rescales` if it is zero wherever the original is, as a multiple or a power of it is."""

    node: Node
    description: str
    rescales: bool = False


def changes(side: Node, context: Context) -> Iterator[Change]:
    yield from _within(side, context, is_factor=False)
    yield Change(_times(1.1, side), "the side 10 % off", rescales=True)


def _within(node: Node, context: Context, is_factor: bool) -> Iterator[Change]:
    """The changes of a node and of all its parts."""
    yield from _of_kind(node, context)
    if not is_factor:  # Doubling or negating one factor is the same as doing so to the whole product.
        yield Change(_times(2, node), "a factor 2", rescales=True)
        yield Change(_times(0.5, node), "a factor ½", rescales=True)
        yield Change(_negated(node), "a flipped sign", rescales=True)
    parts = children(node)
    has_factors = binding(node) == PRODUCT or isinstance(node, Negative | Group | Derivative)
    for index, part in enumerate(parts):
        is_exponent = binding(node) == POWER and index == 1 and isinstance(part, Number)
        keeps_zeros = _keeps_zeros(node, index)
        for inner in _within(part, context, has_factors):
            changed = with_children(node, [*parts[:index], inner.node, *parts[index + 1 :]])
            if is_exponent:
                yield _changed_exponent(changed)
            else:
                yield Change(changed, inner.description, keeps_zeros and inner.rescales)


def _keeps_zeros(node: Node, index: int) -> bool:
    """Whether rescaling this child rescales the node. Saying no only plants more errors."""
    match node:
        case Binary(operator):
            return operator in ("*", "/", "@") or (operator == "^" and index == 0)
        case Call(function):
            return FUNCTIONS[function].keeps_zeros
    return isinstance(node, Negative | Group | Derivative)


def _of_kind(node: Node, context: Context) -> Iterator[Change]:
    """The changes that belong to this kind of node."""
    match node:
        case Name(name):
            yield Change(Binary("^", node, number(2)), f"{name} squared", rescales=True)
            for other in context.alike.get(name, ()):
                yield Change(Name(other), f"{other} for {name}")
        case Binary():
            yield from _of_operation(node, context)
        case Call():
            row, arguments = FUNCTIONS[node.function], dict(zip("xy", node.arguments, strict=False))
            for description, rule in row.planted.items():
                yield Change(apply_rule(rule, arguments), description, row.keeps_zeros)
        case Derivative():
            yield Change(
                replace(node, order=node.order - 1) if node.order > 1 else node.operand,
                "a derivative dropped",
            )
            for other in context.alike.get(node.variable, ()):
                yield Change(replace(node, variable=other), f"{other} for {node.variable}")
        case Number() | Pi() | Negative() | Group() | Array():
            pass  # A factor, a sign and the changes of its parts are all that can go wrong here.
        case Entry() | Bound():
            raise unsupported("the planter", node)
        case _:
            assert_never(node)


def _of_operation(node: Binary, context: Context) -> Iterator[Change]:
    operator, left, right = node.operator, node.left, node.right
    # In a + b + c the left operand is a + b, and dropping both at once is no likely slip.
    left_is_one = binding(left) != binding(node)
    match operator:
        case "+" | "-":
            yield Change(Binary("-" if operator == "+" else "+", left, right), "a flipped sign")
            yield Change(left, f"{to_text(right)} dropped")
            if left_is_one:
                yield Change(right if operator == "+" else _negated(right), f"{to_text(left)} dropped")
        case "*" | "@":
            yield Change(left, f"{to_text(right)} dropped")
            if left_is_one:
                yield Change(right, f"{to_text(left)} dropped")
            # With a vector, the other order has no meaning on paper, so no reader could copy that slip.
            if operator == "@" and len(shape_of(node, context.shapes)) == 2:
                yield Change(Binary("@", right, left), "the order of a product swapped")
        case "/":
            yield Change(left, f"{to_text(right)} dropped", rescales=True)
            yield Change(Binary("*", left, right), "multiplied, not divided", rescales=True)
        case "^":
            if isinstance(right, Number):
                yield _changed_exponent(Binary("^", left, number(right.value + 1)))
                yield _changed_exponent(Binary("^", left, number(right.value - 1)))
            else:
                yield _changed_exponent(Binary("^", left, Binary("+", right, number(1))))
        case _:
            assert_never(operator)


def _changed_exponent(power: Node) -> Change:
    match power:
        case Binary("^", base, Number(1)):
            power = base
    return Change(power, "a changed exponent", rescales=True)


def _times(factor: float, node: Node) -> Node:
    """The multiple, as a person would write it: twice 2 * x is 4 * x."""
    match node:
        case Number(value, _, unit):
            return number(value * factor, unit)
        case Binary("*" | "/" | "@" as operator, left, right):
            return Binary(operator, _times(factor, left), right)
        case Negative(operand):
            return Negative(_times(factor, operand))
    return Binary("*", number(factor), node)


def _negated(node: Node) -> Node:
    """The negative, as a person would write it: with the sign on the first factor."""
    match node:
        case Binary("*" | "/" | "@" as operator, left, right):
            return Binary(operator, _negated(left), right)
    return negated(node)
