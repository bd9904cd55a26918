"""Whether an equation means anything: its shapes must fit together, and so must its dimensions."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TypeAlias

from formulasheet.equations.functions import FUNCTIONS
from formulasheet.equations.printers.text import to_text
from formulasheet.equations.tree import (
    Array,
    Binary,
    Call,
    Derivative,
    Equation,
    Group,
    Name,
    Negative,
    Node,
    Number,
    Pi,
    children,
    is_zero,
    with_children,
)
from formulasheet.equations.values import constant_value
from formulasheet.errors import SheetError
from formulasheet.quantities.dimension import DIMENSIONLESS, Dimension

#: No sizes for a scalar, one for a vector, two for a matrix. A size is a number, or a name such as "n".
Shape: TypeAlias = tuple[int | str, ...]


def check_shapes(equation: Equation, shapes: Mapping[str, Shape]) -> None:
    """Raise unless every operation and every link has operands that fit."""
    _common(equation.members, shapes, equation)


def with_rows_marked(node: Node, shapes: Mapping[str, Shape]) -> Node:
    """The same tree with the transpose that `v @ M` leaves unsaid, so that it is typeset."""
    node = with_children(node, [with_rows_marked(child, shapes) for child in children(node)])
    match node:
        case Binary("@", left, right) if len(shape_of(left, shapes)) == 1 and not _is_row(left, shapes):
            return Binary("@", Call("transpose", (left,)), right)
    return node


def _is_row(node: Node, shapes: Mapping[str, Shape]) -> bool:
    """Whether this is a vector that is written as a row. Rows and columns differ only on the page."""
    if len(shape_of(node, shapes)) != 1:
        return False
    match node:
        case Call("transpose", (operand,)):
            return not _is_row(operand, shapes)
        case Binary("@", left, _):
            return len(shape_of(left, shapes)) == 1
        case Binary() | Negative() | Group():
            return any(_is_row(child, shapes) for child in children(node))
    return False


def shape_of(node: Node, shapes: Mapping[str, Shape]) -> Shape:
    match node:
        case Name(name):
            return shapes.get(name, ())
        case Group(inner) | Negative(inner):
            return shape_of(inner, shapes)
        case Binary("+" | "-", left, right):
            return _common((left, right), shapes, node)
        case Binary(operator, left, right):
            return _of_product(node, operator, shape_of(left, shapes), shape_of(right, shapes), shapes)
        case Array(entries):
            inner_shapes = {shape_of(entry, shapes) for entry in entries}
            if len(inner_shapes) > 1 or len(next(iter(inner_shapes))) > 1:
                raise _misfit(node, "mixes shapes", "List scalars, or rows of the same length")
            return (len(entries), *inner_shapes.pop())
        case Derivative(kind, operand, variable, order):
            shape = shape_of(operand, shapes) + shapes.get(variable, ()) * order
            if len(shape) > 2 or len(shapes.get(variable, ())) > (kind == "partial"):
                raise _misfit(node, "is no scalar, vector or matrix", "Differentiate by a scalar")
            return shape
        case Call(function, arguments) if FUNCTIONS[function].numeric:
            return _common(arguments, shapes, node)
        case Call(function, arguments):
            return _of_linear_algebra(node, function, [shape_of(argument, shapes) for argument in arguments])
    return ()


def _common(parts: tuple[Node, ...], shapes: Mapping[str, Shape], whole: Node | Equation) -> Shape:
    found = [(part, shape_of(part, shapes)) for part in parts if not is_zero(part)]
    for part, shape in found[1:]:
        if shape != found[0][1]:
            raise _misfit(
                whole,
                f"joins {_describe(found[0][1])}, '{to_text(found[0][0])}', to {_describe(shape)}, '{to_text(part)}'",
                "Check each symbol's shape",
            )
    return found[0][1] if found else ()


def _of_product(node: Binary, operator: str, left: Shape, right: Shape, shapes: Mapping[str, Shape]) -> Shape:
    if operator == "@":
        if not left or not right:
            raise _misfit(node, "has a scalar beside @", "Multiply by a scalar with *")
        if _is_row(node.right, shapes):
            raise _misfit(
                node, "has a row vector on the right", "Give both vectors a matrix shape, such as [3, 1]"
            )
        if left[-1] != right[0]:
            raise _misfit(
                node, f"multiplies {_describe(left)} by {_describe(right)}", "Check each symbol's shape"
            )
        return left[:-1] + right[1:]
    if operator == "*" and left and right:
        raise _misfit(node, "multiplies two arrays with *", "Use @ for a matrix product")
    if operator == "/" and right:
        raise _misfit(node, f"divides by {_describe(right)}", "Use solve(A, b) or inv(A)")
    if operator == "^" and (left or right):
        raise _misfit(node, "has an array in a power", "Use A @ A, inv(A) or transpose(A)")
    return left or right


def _of_linear_algebra(node: Node, function: str, operands: list[Shape]) -> Shape:
    first = operands[0]
    if function in ("transpose", "norm"):
        if not first:
            raise _misfit(node, "is applied to a scalar", "Give the symbol a shape")
        return first[::-1] if function == "transpose" else ()
    if function == "cross":
        if operands != [(3,), (3,)]:
            raise _misfit(node, "needs two vectors of 3", "Check each symbol's shape")
        return first
    if len(first) != 2 or first[0] != first[1]:
        raise _misfit(node, f"needs a square matrix, not {_describe(first)}", "Check each symbol's shape")
    if function == "solve" and operands[1][:1] != first[:1]:
        raise _misfit(
            node, f"solves {_describe(first)} for {_describe(operands[1])}", "Check each symbol's shape"
        )
    return operands[-1] if function in ("inv", "solve") else ()


def _describe(shape: Shape) -> str:
    if len(shape) == 2:
        return f"a matrix of {shape[0]} × {shape[1]}"
    return f"a vector of {shape[0]}" if shape else "a scalar"


def _misfit(node: Node | Equation, cause: str, remedy: str) -> SheetError:
    return SheetError(f"'{to_text(node)}' {cause}", remedy)


class UnitMismatch(Exception):
    """The units of an equation disagree. That fails the formula; it does not make the record unusable."""


@dataclass(frozen=True)
class Dimensions:
    """The dimension check over one formula's symbols. None is the dimension of 0, which fits any."""

    symbols: Mapping[str, Dimension]
    shapes: Mapping[str, Shape]
    constants: Mapping[str, float]

    def of_equation(self, equation: Equation) -> Dimension | None:
        return self._shared(equation.members)

    def of(self, node: Node) -> Dimension | None:
        match node:
            case Name(name):
                return self.symbols[name]
            case Binary("+" | "-", left, right):
                return self._shared((left, right))
            case Binary("^", base, exponent):
                return self._of_power(base, exponent)
            case Binary(operator, left, right):
                first, second = self.of(left), self.of(right)
                if first is None or second is None:
                    return None
                return first / second if operator == "/" else first * second
            case Number(value, _, unit):
                return None if value == 0 else unit.dimension if unit else DIMENSIONLESS
            case Pi():
                return DIMENSIONLESS
            case Group(inner) | Negative(inner):
                return self.of(inner)
            case Array(entries):
                return self._shared(entries)
            case Derivative(_, operand, variable, order):
                above = self.of(operand)
                return above and above / self.symbols[variable] ** order
            case Call():
                return self._of_call(node)

    def _shared(self, parts: Sequence[Node]) -> Dimension | None:
        known = [(part, dimension) for part in parts if (dimension := self.of(part))]
        for part, dimension in known[1:]:
            if dimension != known[0][1]:
                raise UnitMismatch(f"{_state(part, dimension)}, but {_state(*known[0])}")
        return known[0][1] if known else None

    def _require_pure(self, node: Node, role: str) -> None:
        if (dimension := self.of(node)) not in (None, DIMENSIONLESS):
            raise UnitMismatch(f"{_state(node, dimension)}, but {role} must be a pure number")

    def _of_power(self, base: Node, exponent: Node) -> Dimension | None:
        self._require_pure(exponent, "an exponent")
        dimension = self.of(base)
        if dimension in (None, DIMENSIONLESS):
            return DIMENSIONLESS
        assert dimension is not None
        power = constant_value(self._with_constants(exponent))
        if power is None or not math.isfinite(power * 1e30):
            raise UnitMismatch(
                f"{_state(base, dimension)}, so its exponent '{to_text(exponent)}' must be fixed"
            )
        return dimension**power

    def _with_constants(self, node: Node) -> Node:
        if isinstance(node, Name) and node.name in self.constants:
            return Number(self.constants[node.name], node.name)
        return with_children(node, [self._with_constants(child) for child in children(node)])

    def _of_call(self, call: Call) -> Dimension | None:
        rule, first = FUNCTIONS[call.function].rule, call.arguments[0]
        if rule == "pure":
            self._require_pure(first, f"the argument of {call.function}")
            return DIMENSIONLESS
        if rule in ("product", "solve"):
            second = call.arguments[1]
            return self.of(Binary("*", first, second) if rule == "product" else Binary("/", second, first))
        shared = self._shared(call.arguments)
        if rule == "ratio":
            return DIMENSIONLESS
        if rule == "same" or shared in (None, DIMENSIONLESS):
            return shared
        assert shared is not None
        if rule != "determinant":
            return shared ** (0.5 if rule == "root" else -1)
        size = shape_of(first, self.shapes)[0]
        if isinstance(size, str):
            raise UnitMismatch(
                f"the unit of '{to_text(call)}' depends on the size {size}, which must be a number"
            )
        return shared**size


def _state(node: Node, dimension: Dimension | None) -> str:
    return f"'{to_text(node)}' is " + ("a pure number" if dimension == DIMENSIONLESS else f"in {dimension}")
