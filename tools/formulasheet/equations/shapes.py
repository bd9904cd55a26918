"""The shape of each part of an equation, and whether the shapes fit together."""

from collections.abc import Iterable, Mapping
from typing import TypeAlias, TypeVar, assert_never

from formulasheet.equations import tree
from formulasheet.equations.functions import ALL_FUNCTIONS
from formulasheet.equations.printers.text import to_text
from formulasheet.equations.tree import Equation, Node
from formulasheet.equations.values import constant_value
from formulasheet.errors import SheetError

#: No sizes for a scalar, one for a vector, two for a matrix. A size is a number, a name such as "n",
#: or for blocks a sum such as "m + n + 1".
Shape: TypeAlias = tuple[int | str, ...]

_SideLength = TypeVar("_SideLength", bound=int | str)

_CHECK_SHAPES = "Check each symbol's shape"


def check_shapes(equation: Equation, shapes: Mapping[str, Shape]) -> None:
    """Raise unless every operation and every link has operands that fit."""
    _common(equation.sides, shapes, equation)


def with_rows_marked(root: Node, shapes: Mapping[str, Shape]) -> Node:
    """The tree for typesetting: a vector on the left of @ is a row, so `v @ M` becomes `transpose(v) @ M`."""

    def marked(node: Node) -> Node:
        match node:
            case tree.Binary("@", left, right):
                if len(shape_of(left, shapes)) == 1 and not is_row(left, shapes):
                    return tree.Binary("@", tree.Call("transpose", (left,)), right)
        return node

    return tree.transform(root, marked)


def has_arrays(root: Node | Equation, shapes: Mapping[str, Shape]) -> bool:
    """Whether it holds a vector or a matrix."""
    has_literal = any(isinstance(node, tree.Array | tree.Block | tree.Filled) for node in tree.walk(root))
    return has_literal or any(shapes.get(name) for name in tree.names(root))


def fit_shape(given: tuple[int, ...], shape: Shape, named: dict[str, int]) -> bool:
    """Whether an array's last axes have a declared shape. `named` collects what sizes such as n stand for."""
    last_axes = given[max(0, len(given) - len(shape)) :]
    wanted = [
        named.setdefault(size, length) if isinstance(size, str) else size
        for size, length in zip(shape, last_axes, strict=False)
    ]
    return len(last_axes) == len(shape) and list(last_axes) == wanted


def is_square(shape: Shape) -> bool:
    return len(shape) == 2 and shape[0] == shape[1]


def block_shape(shape: tuple[_SideLength, ...], is_lying: bool) -> tuple[_SideLength | int, ...]:
    """The height and the width of a block. A scalar is 1 × 1, and a vector is a column unless it is lying."""
    return (1, *shape) if is_lying and len(shape) == 1 else (*shape, 1, 1)[:2]


def summands(size: int | str) -> list[int | str]:
    """The parts of a size: "m + n + 1" gives "m", "n" and 1."""
    return [int(part) if part.lstrip("-").isdigit() else part for part in str(size).split(" + ")]


def added(sizes: Iterable[int | str]) -> int | str:
    """The sum of sizes, with its names in order and its number last, so that equal sums are equal texts."""
    parts = [part for size in sizes for part in summands(size)]
    number = sum(part for part in parts if isinstance(part, int))
    named = sorted(part for part in parts if isinstance(part, str))
    return " + ".join([*named, str(number)] if number else named) if named else number


def is_row(node: Node, shapes: Mapping[str, Shape]) -> bool:
    """Whether this is a vector that is written as a row. Rows and columns differ only on the page."""
    if len(shape_of(node, shapes)) != 1:
        return False
    match node:
        case tree.Call("transpose", (operand,)):
            return not is_row(operand, shapes)
        case tree.Binary("@", left, _):
            return len(shape_of(left, shapes)) == 1
        case tree.Binary() | tree.Negative() | tree.Group():
            return any(is_row(child, shapes) for child in tree.children(node))
    return False


def shape_of(node: Node, shapes: Mapping[str, Shape]) -> Shape:
    """The node's shape. It raises where the operands of a node do not fit together."""
    match node:
        case tree.Name():
            return shapes.get(node.name, ())
        case tree.Number() | tree.Constant() | tree.BoundName() | tree.Length():
            return ()
        case tree.Group(inner) | tree.Negative(inner) | tree.Rescaled(inner):
            return shape_of(inner, shapes)
        case tree.Binary():
            if node.operator in ("+", "-"):
                return _common((node.left, node.right), shapes, node)
            return _of_product(node, shapes)
        case tree.Array():
            inner_shapes = {shape_of(entry, shapes) for entry in node.entries}
            if len(inner_shapes) > 1 or len(next(iter(inner_shapes))) > 1:
                raise misfit(node, "mixes shapes", "List scalars, or rows of the same length")
            return (len(node.entries), *inner_shapes.pop())
        case tree.Derivative():
            by = shapes.get(node.variable, ())
            shape = shape_of(node.operand, shapes) + by * node.order
            if node.held and (shape or any(shapes.get(name) for name in (*node.held, *node.coordinates))):
                raise misfit(
                    node, "holds a symbol fixed, and is not all scalars", "Write it for single entries"
                )
            if len(shape) > 2 or len(by) > 1 or (by and node.kind == "diff"):
                raise misfit(node, "is no scalar, vector or matrix", "Differentiate by a scalar")
            return shape
        case tree.Call():
            return _of_call(node, shapes)
        case tree.Entry():
            return _of_entry(node, shapes)
        case tree.Block():
            return _of_block(node, shapes)
        case tree.Filled():
            sizes = tuple(added(map(to_text, (term for _, term in tree.terms(size)))) for size in node.sizes)
            return sizes * 2 if node.kind == "eye" else sizes
        case tree.Iterated() if node.operator == "each":
            low, high = node.limits
            parts = tree.terms(tree.Binary("-", high, low))
            difference = (
                int(sign * part.value) if isinstance(part, tree.Number) else to_text(part)
                for sign, part in parts
            )
            count = added([1, *difference])
            if len(shape := (count, *shape_of(node.body, shapes))) > 2:
                raise misfit(node, "is no vector or matrix", "Use at most two indices that are in no sum")
            return shape
        case tree.Iterated() | tree.Integral() | tree.Evaluated():
            _require_scalars(node.limits, shapes, node, "a limit")
            if shapes.get(node.variable):
                raise misfit(node, f"runs over {node.variable}, which is no scalar", "Use a scalar variable")
            shape = shape_of(node.body, shapes)
            if isinstance(node, tree.Iterated) and node.operator == "@" and not is_square(shape):
                raise misfit(
                    node, f"multiplies {_describe(shape)} by its like", "Multiply scalars or square matrices"
                )
            return shape
        case tree.Cases():
            for chain in node.chains:
                check_shapes(chain, shapes)
                is_ordered = chain.is_bound and chain.relations != ("!=",)
                if is_ordered and _common(chain.sides, shapes, chain) and _common(node.values, shapes, node):
                    remedy = "Write it for each entry, as y[i] = cases(x[i], x[i] > 0, 0)"
                    raise misfit(node, "would take one case for all its entries", remedy)
            return _common(node.values, shapes, node)
        case tree.Applied():
            for parameter, argument in zip(node.parameters, node.arguments, strict=True):
                if (given := shape_of(argument, shapes)) != (wanted := shapes.get(parameter, ())):
                    cause = f"has {_describe(given)} for {parameter}, which is {_describe(wanted)}"
                    raise misfit(node, cause, _CHECK_SHAPES)
            return shapes.get(node.name, ())
    assert_never(node)


def _require_scalars(parts: Iterable[Node], shapes: Mapping[str, Shape], whole: Node, role: str) -> None:
    for part in parts:
        if shape := shape_of(part, shapes):
            raise misfit(whole, f"has {_describe(shape)} as {role}", _CHECK_SHAPES)


def _of_entry(node: tree.Entry, shapes: Mapping[str, Shape]) -> Shape:
    shape = shape_of(node.array, shapes)
    if not shape:
        raise misfit(
            node, "takes an entry of a scalar", "Give the symbol a shape; or use round brackets and *"
        )
    if len(node.index) > len(shape):
        raise misfit(node, f"has {len(node.index)} indices for {_describe(shape)}", _CHECK_SHAPES)
    _require_scalars(node.index, shapes, node, "an index")
    for size, place in zip(shape, map(constant_value, node.index), strict=False):
        if place is not None and not (
            place.is_integer() and place >= 1 and (isinstance(size, str) or place <= size)
        ):
            raise misfit(node, f"is no entry of {_describe(shape)}", "Count entries from 1, as in print")
    return shape[len(node.index) :]


def _of_block(node: tree.Block, shapes: Mapping[str, Shape]) -> Shape:

    sizes = [
        [block_shape(shape_of(block, shapes), lies) for block in row]
        for row, lies in zip(node.rows, node.lying, strict=True)
    ]
    for blocks, row in zip(node.rows, sizes, strict=True):
        for block, size, above in zip(blocks, row, sizes[0], strict=True):
            if size != (row[0][0], above[1]):
                cause = f"has '{to_text(block)}', of {size[0]} × {size[1]}, in a place of {row[0][0]} × {above[1]}"
                raise misfit(node, cause, f"{_CHECK_SHAPES}. A vector is a column, and v.T is a row")
    height = added(row[0][0] for row in sizes)
    return (height,) if node.is_vector else (height, added(width for _, width in sizes[0]))


def _common(parts: tuple[Node, ...], shapes: Mapping[str, Shape], whole: Node | Equation) -> Shape:
    """The one shape that all the parts must have. A literal 0 fits any."""
    found = [(part, shape_of(part, shapes)) for part in parts if not tree.is_zero(part)]
    if not found:
        return ()
    (first, wanted), *others = found
    for part, shape in others:
        if shape != wanted:
            cause = f"joins {_describe(wanted)}, '{to_text(first)}', to {_describe(shape)}, '{to_text(part)}'"
            raise misfit(whole, cause, _CHECK_SHAPES)
    return wanted


def _of_product(node: tree.Binary, shapes: Mapping[str, Shape]) -> Shape:
    operator, left, right = node.operator, shape_of(node.left, shapes), shape_of(node.right, shapes)
    if operator == "@":
        if not left or not right:
            raise misfit(node, "has a scalar beside @", "Multiply by a scalar with *")
        if is_row(node.right, shapes):
            remedy = "Write outer(a, b) for a bᵀ"
            raise misfit(node, "has a row vector on the right", remedy)
        if left[-1] != right[0]:
            raise misfit(node, f"multiplies {_describe(left)} by {_describe(right)}", _CHECK_SHAPES)
        return left[:-1] + right[1:]
    if operator == "*" and left and right:
        remedy = "Use @ for a matrix product"
        if len(left) == len(right) == 1:
            remedy = "Write dot(a, b) for a · b" + (", or cross(a, b) for a × b" if left == (3,) else "")
        raise misfit(node, "multiplies two arrays with *", remedy)
    if operator == "/" and right:
        raise misfit(node, f"divides by {_describe(right)}", "Use solve(A, b) or inv(A)")
    if operator == "^" and (left or right):
        raise misfit(
            node,
            "has an array in a power",
            "Only a square matrix has powers. Write dot(v, v) for v², and exp(A) for e^A",
        )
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
                raise misfit(call, "is applied to a scalar", "Give the symbol a shape")
            return first[::-1] if rule == "transposed" else ()
        case "cross":
            if operands != [(3,), (3,)]:
                raise misfit(call, "needs two vectors of 3", _CHECK_SHAPES)
            return first
        case "square":
            if not is_square(first):
                raise misfit(call, f"needs a square matrix, not {_describe(first)}", _CHECK_SHAPES)
            if call.function == "matrix_power":
                _require_scalars(call.arguments[1:], shapes, call, "an exponent")
            return first
        case "pseudoinverse":
            if len(first) != 2:
                raise misfit(call, f"needs a matrix, not {_describe(first)}", _CHECK_SHAPES)
            return first[::-1]
        case "skew":
            if first != (3,):
                raise misfit(call, f"needs a vector of 3, not {_describe(first)}", _CHECK_SHAPES)
            return (3, 3)
        case "outer" | "dot":
            if len(first) != 1 or len(last) != 1 or (rule == "dot" and first != last):
                raise misfit(
                    call, f"is applied to {_describe(first)} and {_describe(last)}", "Give it two vectors"
                )
            return first + last if rule == "outer" else ()
        case "diagonal":
            if len(first) != 1 and not is_square(first):
                raise misfit(call, f"is applied to {_describe(first)}", "Give it a vector or a square matrix")
            return first * 2 if len(first) == 1 else first[:1]
        case "of a square" | "solution":
            if not is_square(first):
                raise misfit(call, f"needs a square matrix, not {_describe(first)}", _CHECK_SHAPES)
            if last[:1] != first[:1]:
                raise misfit(call, f"solves {_describe(first)} for {_describe(last)}", _CHECK_SHAPES)
            return last if rule == "solution" else ()
    assert_never(rule)


def _describe(shape: Shape) -> str:
    if len(shape) == 2:
        return f"a matrix of {shape[0]} × {shape[1]}"
    return f"a vector of {shape[0]}" if shape else "a scalar"


def misfit(node: Node | Equation, cause: str, remedy: str) -> SheetError:
    return SheetError(f"'{to_text(node)}' {cause}", remedy)
