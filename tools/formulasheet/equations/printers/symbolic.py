"""Trees to SymPy, and SymPy's results back to trees. Importing this module imports SymPy."""

import math
import operator
import re
from collections.abc import Callable, Mapping
from functools import reduce
from typing import Any, assert_never

import sympy

from formulasheet.equations import tree
from formulasheet.equations.conditions import links_of
from formulasheet.equations.derivative import worked_out
from formulasheet.equations.functions import ALL_FUNCTIONS, FUNCTIONS
from formulasheet.equations.tree import Node, Operator, Relation
from formulasheet.errors import SheetError

#: The functions for which SymPy has no one name. A vector is a matrix of one column.
_OVERRIDES: dict[str, Callable[..., Any]] = {
    "log10": lambda x: sympy.log(x, 10),
    "log2": lambda x: sympy.log(x, 2),
    "transpose": lambda a: a if a.cols == 1 else a.T,
    "trace": lambda a: a.trace(),
    "norm": lambda a: sympy.sqrt(
        sum(entry**2 if entry.is_real is not False else abs(entry) ** 2 for entry in a)
    ),
    "det": lambda a: a.det(),
    "inv": lambda a: a.inv(),
    "solve": lambda a, b: a.LUsolve(b),
    "cross": lambda a, b: a.cross(b),
    "dot": lambda a, b: a.dot(b),
    "outer": lambda a, b: a * b.T,
    "skew": lambda a: a.hat(),
    "diag": lambda a: sympy.diag(*a) if a.cols == 1 else a.diagonal().T,
    "mean": lambda a: sum(a) / len(a),
    "pinv": lambda a: a.pinv(),
    "expm": lambda a: a.exp(),
    "matrix_power": operator.pow,
    "cbrt": lambda x: sympy.real_root(x, 3),
    "round": lambda x: sympy.sign(x) * sympy.floor(abs(x) + sympy.S.Half),
    "normal_pdf": lambda x: sympy.exp(-(x**2) / 2) / sympy.sqrt(2 * sympy.pi),
    "normal_cdf": lambda x: sympy.erfc(-x / sympy.sqrt(2)) / 2,
    "normal_quantile": lambda p: sympy.sqrt(2) * sympy.erfinv(2 * p - 1),
}
#: How a check names an entry of a vector or a matrix in its expressions: q[0] or M[0, 1].
_ENTRY = re.compile(r"(?P<name>[^\[]+)\[(?P<index>\d+(?:, ?\d+)*)\]")
_CONSTANTS = {"pi": sympy.pi, "j": sympy.I, "inf": sympy.oo}
_RELATIONS: dict[Relation, Any] = {
    "=": sympy.Eq,
    "!=": sympy.Ne,
    "<": sympy.Lt,
    "<=": sympy.Le,
    ">": sympy.Gt,
    ">=": sympy.Ge,
}
_ITERATED = {"+": sympy.Sum, "*": sympy.Product}
_OPERATORS = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "^": operator.pow,
}


def to_sympy(root: Node, symbols: Mapping[str, Any]) -> Any:
    """The tree in SymPy, with exact numbers. `symbols` gives each name's SymPy symbol or expression."""

    def convert(node: Node) -> Any:
        match node:
            case tree.Name():
                return symbols[node.name]
            case tree.Number():
                return sympy.Rational(repr(node.value))
            case tree.Constant():
                return _CONSTANTS[node.name]
            case tree.Group():
                return convert(node.inner)
            case tree.Negative():
                return -convert(node.operand)
            case tree.Binary():
                return _operate(node.operator, convert(node.left), convert(node.right))
            case tree.Call():
                return _apply(node, [convert(argument) for argument in node.arguments])
            case tree.Array():
                rows = [convert(entry) for entry in node.entries]
                return sympy.Matrix([list(row) if _is_matrix(row) else [row] for row in rows])
            case tree.Derivative():
                return convert(worked_out(node, {}, {}, {}))
            case tree.Iterated() | tree.Integral():
                is_integral = isinstance(node, tree.Integral)
                own = (
                    sympy.Dummy(node.variable, real=True)
                    if is_integral
                    else sympy.Dummy(node.variable, integer=True)
                )
                # No symbol's name has a space in it.
                body = tree.with_bound(node.body, node.variable, tree.Name(f"bound {node.variable}"))
                term = to_sympy(body, {**symbols, f"bound {node.variable}": own})
                kind = sympy.Integral if isinstance(node, tree.Integral) else _ITERATED.get(node.operator)
                if kind is None or _is_matrix(term):
                    raise tree.unsupported("SymPy", node)
                low, high = map(convert, node.limits)
                # SymPy would count the terms between reversed limits negatively. Here there are none.
                return kind(term, (own, low, high if is_integral else sympy.Max(high, low - 1)))
            case tree.Evaluated():
                return convert(tree.put_in(node))
            case tree.Cases():
                conditions = [sympy.And(*map(relation, links_of(chains))) for chains in node.conditions]
                return sympy.Piecewise(*zip(map(convert, node.values), [*conditions, True], strict=False))
            case tree.Rescaled():
                scale, offset = map(sympy.Rational, (node.unit.exact_scale, node.unit.exact_offset))
                value = convert(node.operand)
                return value * scale + offset if node.to_si else (value - offset) / scale
            case (
                tree.Entry()
                | tree.Length()
                | tree.Block()
                | tree.Filled()
                | tree.Applied()
                | tree.BoundName()
            ):
                raise tree.unsupported("SymPy", node)
        assert_never(node)

    def relation(link: tree.Link) -> Any:
        return _RELATIONS.get(link.relation, sympy.Eq)(convert(link.left), convert(link.right))

    return convert(root)


def _classes() -> dict[str, Any]:
    """SymPy's function for each of ours that it has a name for."""
    return {name: getattr(sympy, row.spelling.sympy) for name, row in FUNCTIONS.items() if row.spelling.sympy}


def _is_matrix(value: Any) -> bool:
    return isinstance(value, sympy.MatrixBase)


def _operate(operation: Operator, left: Any, right: Any) -> Any:
    if operation == "@":
        if left.cols == 1 and left.rows == right.rows:  # A vector on the left acts as a row.
            return left.dot(right) if right.cols == 1 else right.T * left
        return left * right
    # The only scalar that the shape check allows beside a matrix is 0.
    if operation in ("+", "-") and _is_matrix(left) != _is_matrix(right):
        if _is_matrix(left):
            return left
        return right if operation == "+" else -right
    return _OPERATORS[operation](left, right)


def _apply(call: tree.Call, operands: list[Any]) -> Any:
    typed = ALL_FUNCTIONS[call.function].typed_as or call.function
    function = _OVERRIDES.get(call.function) or _classes().get(typed)
    if function is None:
        raise tree.unsupported("SymPy", call)
    matrix = next(filter(_is_matrix, operands), None)
    if matrix is None or ALL_FUNCTIONS[call.function].shape != "entrywise":
        return function(*operands)
    return sympy.Matrix(
        *matrix.shape, lambda i, j: function(*(x[i, j] if _is_matrix(x) else x for x in operands))
    )


def from_sympy(expression: Any) -> Node:
    """A scalar SymPy expression as a tree, so that one evaluator serves everything."""
    if expression.is_Symbol or isinstance(expression, sympy.Indexed):
        if entry := _ENTRY.fullmatch(str(expression)):
            index = (tree.number(int(place) + 1) for place in entry["index"].split(","))
            return tree.Entry(tree.Name(entry["name"]), tuple(index))
        return tree.Name(str(expression))
    if expression is sympy.I:
        return tree.IMAGINARY
    if isinstance(expression, sympy.Piecewise):
        conditions = (_chains(piece.cond) for piece in expression.args if piece.cond != sympy.true)
        return tree.Cases(tuple(from_sympy(piece.expr) for piece in expression.args), tuple(conditions))
    if (
        expression.is_number
        and not expression.has(sympy.I)
        and (expression.is_Atom or not expression.is_real)
    ):
        return tree.number(float(expression) if expression.is_real else math.nan)
    parts = [from_sympy(argument) for argument in expression.args]
    if expression.is_Add or expression.is_Mul:
        return _balanced("+" if expression.is_Add else "*", parts)
    if expression.is_Pow:
        return tree.Binary("^", *parts)
    function = next((name for name, kind in _classes().items() if type(expression) is kind), None)
    if function is None:
        cause = f"SymPy's {type(expression).__name__} is not a function of the equation language"
        raise SheetError(cause, f"Use only {', '.join(_classes())}")
    if len(parts) > len(FUNCTIONS[function].slopes):  # SymPy's Min and Max take any number of arguments.
        return reduce(lambda first, second: tree.Call(function, (first, second)), parts)
    return tree.Call(function, tuple(parts))


def _chains(condition: Any) -> tuple[tree.Equation, ...]:
    chains = []
    for part in sympy.And.make_args(condition):
        relation = next((sign for sign, kind in _RELATIONS.items() if type(part) is kind), None)
        if relation is None:
            raise SheetError(
                f"SymPy's condition {part} is no relation", "Use <, <=, >, >= and Eq, joined by &"
            )
        chains.append(tree.Equation((from_sympy(part.lhs), from_sympy(part.rhs)), (relation,)))
    return tuple(chains)


def _balanced(operation: Operator, parts: list[Node]) -> Node:
    """A sum or a product, halved again and again so that a long one makes no deep tree."""
    middle = len(parts) // 2
    if not middle:
        return parts[0]
    return tree.Binary(operation, _balanced(operation, parts[:middle]), _balanced(operation, parts[middle:]))
