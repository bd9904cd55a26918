"""Whether an equation means anything: its shapes must fit together, and so must its dimensions."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TypeAlias, assert_never

from formulasheet.equations import tree
from formulasheet.equations.functions import ALL_FUNCTIONS
from formulasheet.equations.printers.text import to_text
from formulasheet.equations.tree import Equation, Node, Operator
from formulasheet.equations.values import constant_value
from formulasheet.errors import SheetError
from formulasheet.quantities.dimension import DIMENSIONLESS, Dimension

#: No sizes for a scalar, one for a vector, two for a matrix. A size is a number, or a name such as "n".
Shape: TypeAlias = tuple[int | str, ...]

_LARGEST_POWER = 1e270  # Beyond it, working out the dimension would overflow.
_CHECK_SHAPES = "Check each symbol's shape"


def check_shapes(equation: Equation, shapes: Mapping[str, Shape]) -> None:
    """Raise unless every operation and every link has operands that fit."""
    _common(equation.sides, shapes, equation)


def with_rows_marked(root: Node, shapes: Mapping[str, Shape]) -> Node:
    """The tree for typesetting: a vector on the left of @ is a row, so `v @ M` becomes `transpose(v) @ M`."""

    def marked(node: Node) -> Node:
        match node:
            case tree.Binary("@", left, right):
                if len(shape_of(left, shapes)) == 1 and not _is_row(left, shapes):
                    return tree.Binary("@", tree.Call("transpose", (left,)), right)
        return node

    return tree.transform(root, marked)


def has_arrays(root: Node | Equation, shapes: Mapping[str, Shape]) -> bool:
    """Whether it holds a vector or a matrix."""
    has_literal = any(isinstance(node, tree.Array) for node in tree.walk(root))
    return has_literal or any(shapes.get(name) for name in tree.names(root))


def fit_shape(given: tuple[int, ...], shape: Shape, named: dict[str, int]) -> bool:
    """Whether an array's last axes have a declared shape. `named` collects what sizes such as n stand for."""
    last_axes = given[max(0, len(given) - len(shape)) :]
    wanted = [
        named.setdefault(size, length) if isinstance(size, str) else size
        for size, length in zip(shape, last_axes, strict=False)
    ]
    return len(last_axes) == len(shape) and list(last_axes) == wanted


def _is_row(node: Node, shapes: Mapping[str, Shape]) -> bool:
    """Whether this is a vector that is written as a row. Rows and columns differ only on the page."""
    if len(shape_of(node, shapes)) != 1:
        return False
    match node:
        case tree.Call("transpose", (operand,)):
            return not _is_row(operand, shapes)
        case tree.Binary("@", left, _):
            return len(shape_of(left, shapes)) == 1
        case tree.Binary() | tree.Negative() | tree.Group():
            return any(_is_row(child, shapes) for child in tree.children(node))
    return False


def shape_of(node: Node, shapes: Mapping[str, Shape]) -> Shape:
    """Raises where the operands of a node do not fit together."""
    match node:
        case tree.Name():
            return shapes.get(node.name, ())
        case tree.Number() | tree.Pi() | tree.Entry():
            return ()
        case tree.Group(inner) | tree.Negative(inner):
            return shape_of(inner, shapes)
        case tree.Binary():
            if node.operator in ("+", "-"):
                return _common((node.left, node.right), shapes, node)
            return _of_product(node, shapes)
        case tree.Array():
            inner_shapes = {shape_of(entry, shapes) for entry in node.entries}
            if len(inner_shapes) > 1 or len(next(iter(inner_shapes))) > 1:
                raise _misfit(node, "mixes shapes", "List scalars, or rows of the same length")
            return (len(node.entries), *inner_shapes.pop())
        case tree.Derivative():
            by = shapes.get(node.variable, ())
            shape = shape_of(node.operand, shapes) + by * node.order
            if len(shape) > 2 or len(by) > 1 or (by and node.kind == "diff"):
                raise _misfit(node, "is no scalar, vector or matrix", "Differentiate by a scalar")
            return shape
        case tree.Call():
            return _of_call(node, shapes)
        case tree.BoundName():
            raise tree.unsupported("the shape check", node)
    assert_never(node)


def _common(parts: tuple[Node, ...], shapes: Mapping[str, Shape], whole: Node | Equation) -> Shape:
    """The one shape that all the parts must have. A literal 0 fits any."""
    found = [(part, shape_of(part, shapes)) for part in parts if not tree.is_zero(part)]
    if not found:
        return ()
    (first, wanted), *others = found
    for part, shape in others:
        if shape != wanted:
            cause = f"joins {_describe(wanted)}, '{to_text(first)}', to {_describe(shape)}, '{to_text(part)}'"
            raise _misfit(whole, cause, _CHECK_SHAPES)
    return wanted


def _of_product(node: tree.Binary, shapes: Mapping[str, Shape]) -> Shape:
    operator, left, right = node.operator, shape_of(node.left, shapes), shape_of(node.right, shapes)
    if operator == "@":
        if not left or not right:
            raise _misfit(node, "has a scalar beside @", "Multiply by a scalar with *")
        if _is_row(node.right, shapes):
            remedy = "Give both vectors a matrix shape, such as [3, 1]"
            raise _misfit(node, "has a row vector on the right", remedy)
        if left[-1] != right[0]:
            raise _misfit(node, f"multiplies {_describe(left)} by {_describe(right)}", _CHECK_SHAPES)
        return left[:-1] + right[1:]
    if operator == "*" and left and right:
        raise _misfit(node, "multiplies two arrays with *", "Use @ for a matrix product")
    if operator == "/" and right:
        raise _misfit(node, f"divides by {_describe(right)}", "Use solve(A, b) or inv(A)")
    if operator == "^" and (left or right):
        raise _misfit(node, "has an array in a power", "Use A @ A, inv(A) or transpose(A)")
    return left or right


def _of_call(call: tree.Call, shapes: Mapping[str, Shape]) -> Shape:
    rule = ALL_FUNCTIONS[call.function].shape
    if rule == "entrywise":
        return _common(call.arguments, shapes, call)
    operands = [shape_of(argument, shapes) for argument in call.arguments]
    first, last = operands[0], operands[-1]
    match rule:
        case "transposed" | "of an array":
            if not first:
                raise _misfit(call, "is applied to a scalar", "Give the symbol a shape")
            return first[::-1] if rule == "transposed" else ()
        case "cross":
            if operands != [(3,), (3,)]:
                raise _misfit(call, "needs two vectors of 3", _CHECK_SHAPES)
            return first
        case "of a square" | "solution":
            if len(first) != 2 or first[0] != first[1]:
                raise _misfit(call, f"needs a square matrix, not {_describe(first)}", _CHECK_SHAPES)
            if last[:1] != first[:1]:
                raise _misfit(call, f"solves {_describe(first)} for {_describe(last)}", _CHECK_SHAPES)
            return last if rule == "solution" else ()
    assert_never(rule)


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
        return self._shared(equation.sides)

    def of(self, node: Node) -> Dimension | None:
        match node:
            case tree.Name():
                return self.symbols[node.name]
            case tree.Binary():
                return self._of_operation(node.operator, node.left, node.right)
            case tree.Number():
                if node.value == 0:
                    return None
                return node.unit.dimension if node.unit else DIMENSIONLESS
            case tree.Pi():
                return DIMENSIONLESS
            case tree.Group(inner) | tree.Negative(inner) | tree.Entry(inner):
                return self.of(inner)
            case tree.Array():
                return self._shared(node.entries)
            case tree.Derivative():
                above = self.of(node.operand)
                return None if above is None else above / self.symbols[node.variable] ** node.order
            case tree.Call():
                return self._of_call(node)
            case tree.BoundName():
                raise tree.unsupported("the dimension check", node)
        assert_never(node)

    def _of_operation(self, operator: Operator, left: Node, right: Node) -> Dimension | None:
        if operator in ("+", "-"):
            return self._shared((left, right))
        if operator == "^":
            return self._of_power(left, right)
        first, second = self.of(left), self.of(right)
        if first is None or second is None:
            return None
        return first / second if operator == "/" else first * second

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
        if dimension is None or dimension == DIMENSIONLESS:
            return DIMENSIONLESS
        constants = {name: tree.number(value) for name, value in self.constants.items()}
        power = constant_value(tree.substitute(exponent, constants))
        if power is None or not abs(power) < _LARGEST_POWER:
            cause = f"{_state(base, dimension)}, so its exponent '{to_text(exponent)}' must be fixed"
            raise UnitMismatch(cause)
        return dimension**power

    def _of_call(self, call: tree.Call) -> Dimension | None:
        rule, first, last = ALL_FUNCTIONS[call.function].unit, call.arguments[0], call.arguments[-1]
        match rule:
            case "pure":
                for argument in call.arguments:
                    self._require_pure(argument, f"the argument of {call.function}")
                return DIMENSIONLESS
            case "same":
                return self._shared(call.arguments)
            case "ratio":
                self._shared(call.arguments)
                return DIMENSIONLESS
            case "root" | "inverse":
                dimension = self.of(first)
                return None if dimension is None else dimension ** (0.5 if rule == "root" else -1)
            case "determinant":
                return self._of_determinant(call)
            case "product":
                return self._of_operation("*", first, last)
            case "solution":
                return self._of_operation("/", last, first)
        assert_never(rule)

    def _of_determinant(self, call: tree.Call) -> Dimension | None:
        dimension, side = self.of(call.arguments[0]), shape_of(call.arguments[0], self.shapes)[0]
        if dimension is None or dimension == DIMENSIONLESS:
            return dimension
        if isinstance(side, str):
            cause = f"the unit of '{to_text(call)}' depends on the size {side}, which must be a number"
            raise UnitMismatch(cause)
        return dimension**side


def _state(node: Node, dimension: Dimension | None) -> str:
    return f"'{to_text(node)}' is " + ("a pure number" if dimension == DIMENSIONLESS else f"in {dimension}")
