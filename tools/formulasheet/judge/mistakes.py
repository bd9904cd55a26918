"""Every mistake that could be made at every place in one side of an equation."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from formulasheet.equations.meaning import Shape, shape_of
from formulasheet.equations.printers.text import to_text
from formulasheet.equations.tree import (
    PRODUCT,
    SUM,
    Binary,
    Call,
    Derivative,
    Group,
    Name,
    Negative,
    Node,
    Number,
    binding,
    children,
    number,
    with_children,
)

_SWAPPED = {
    "sin": "cos",
    "cos": "sin",
    "tan": "sin",
    "asin": "acos",
    "acos": "asin",
    "atan": "asin",
    "sinh": "cosh",
    "cosh": "sinh",
    "tanh": "sinh",
    "ln": "log10",
    "log10": "ln",
    "log2": "ln",
    "erf": "erfc",
    "erfc": "erf",
    "min": "max",
    "max": "min",
    "det": "trace",
    "trace": "det",
}
_DROPPED = ("sqrt", "abs", "sign", "exp", "ellipk", "transpose", "inv")
_KEEPS_ZEROS = ("sqrt", "abs", "norm", "transpose")


class Symbols(NamedTuple):
    """`alike` gives, for each symbol of the equation, the others that could be mistaken for it."""

    alike: Mapping[str, Sequence[str]]
    shapes: Mapping[str, Shape]


class Mistake(NamedTuple):
    """`rescales` says that the changed node is zero wherever the original is: a multiple or a power of it."""

    node: Node
    change: str
    rescales: bool = False


def mistakes(side: Node, symbols: Symbols) -> Iterator[Mistake]:
    yield from _inside(side, symbols, is_factor=False)
    yield Mistake(_times(1.1, side), "the side 10 % off", rescales=True)


def _inside(node: Node, symbols: Symbols, is_factor: bool) -> Iterator[Mistake]:
    """A factor or a sign on one factor of a product is the same mistake as on the whole, so it is made once."""
    yield from _here(node, symbols)
    if not is_factor:
        yield Mistake(_times(2, node), "a factor 2", rescales=True)
        yield Mistake(_times(0.5, node), "a factor ½", rescales=True)
        yield Mistake(_negated(node), "a flipped sign", rescales=True)
    parts = children(node)
    linear = binding(node) == PRODUCT or isinstance(node, Negative | Group | Derivative)
    for index, part in enumerate(parts):
        keeps_zeros = _keeps_zeros(node, index)
        for inner in _inside(part, symbols, is_factor=linear):
            changed = with_children(node, [*parts[:index], inner.node, *parts[index + 1 :]])
            is_exponent = isinstance(node, Binary) and node.operator == "^" and index == 1
            if is_exponent and isinstance(part, Number):
                yield Mistake(_tidy_power(changed), "a changed exponent", rescales=True)
            else:
                yield Mistake(changed, inner.change, keeps_zeros and inner.rescales)


def _keeps_zeros(node: Node, index: int) -> bool:
    match node:
        case Binary(operator):
            return operator in "*/@" or (operator == "^" and index == 0)
        case Call(function):
            return function in _KEEPS_ZEROS
    return isinstance(node, Negative | Group | Derivative)


def _here(node: Node, symbols: Symbols) -> Iterator[Mistake]:
    match node:
        case Name(name):
            yield Mistake(Binary("^", node, number(2)), f"{name} squared", rescales=True)
            for other in symbols.alike.get(name, ()):
                yield Mistake(Name(other), f"{other} for {name}")
        case Binary("+" | "-" as sign, left, right):
            yield Mistake(Binary("-" if sign == "+" else "+", left, right), "a flipped sign")
            yield Mistake(left, f"{to_text(right)} dropped")
            if binding(left) != SUM:
                yield Mistake(right if sign == "+" else _negated(right), f"{to_text(left)} dropped")
        case Binary("^", base, exponent):
            if isinstance(exponent, Number):
                for changed in (exponent.value + 1, exponent.value - 1):
                    yield Mistake(
                        _tidy_power(Binary("^", base, _signed(changed))), "a changed exponent", True
                    )
            else:
                yield Mistake(Binary("^", base, Binary("+", exponent, number(1))), "a changed exponent", True)
        case Binary(sign, left, right):
            yield from _of_product(sign, left, right)
            # With a vector, the other order has no meaning on paper, so it is no mistake that a reader could copy.
            if sign == "@" and len(shape_of(node, symbols.shapes)) == 2:
                yield Mistake(Binary("@", right, left), "the order of a product swapped")
        case Call(function, arguments):
            if function in _SWAPPED:
                yield Mistake(Call(_SWAPPED[function], arguments), f"{_SWAPPED[function]} for {function}")
            if function in _DROPPED:
                yield Mistake(arguments[0], f"{function} dropped", rescales=function in _KEEPS_ZEROS)
            if function in ("atan2", "cross"):
                yield Mistake(Call(function, arguments[::-1]), f"the arguments of {function} swapped")
            if function == "solve":
                yield Mistake(Binary("@", *arguments), "the inverse dropped")
        case Derivative(kind, operand, variable, order):
            lower = Derivative(kind, operand, variable, order - 1) if order > 1 else operand
            yield Mistake(lower, "a derivative dropped")
            for other in symbols.alike.get(variable, ()):
                yield Mistake(Derivative(kind, operand, other, order), f"{other} for {variable}")


def _of_product(sign: str, left: Node, right: Node) -> Iterator[Mistake]:
    yield Mistake(left, f"{to_text(right)} dropped", rescales=sign == "/")
    if sign == "/":
        yield Mistake(Binary("*", left, right), "multiplied, not divided", rescales=True)
    elif binding(left) != PRODUCT:
        yield Mistake(right, f"{to_text(left)} dropped")


def _signed(value: float) -> Node:
    return Negative(number(-value)) if value < 0 else number(value)


def _tidy_power(node: Node) -> Node:
    match node:
        case Binary("^", base, Number(1)):
            return base
    return node


def _times(factor: float, node: Node) -> Node:
    """The multiple, as a person would write it: twice 2 * x is 4 * x."""
    match node:
        case Number(value, _, unit):
            return Number(value * factor, f"{value * factor:.15g}", unit)
        case Binary("*" | "/" | "@" as sign, left, right):
            return Binary(sign, _times(factor, left), right)
        case Negative(operand):
            return Negative(_times(factor, operand))
    return Binary("*", number(factor), node)


def _negated(node: Node) -> Node:
    match node:
        case Negative(operand):
            return operand
        case Binary("*" | "/" | "@" as sign, left, right):
            return Binary(sign, _negated(left), right)
    return Negative(node)
