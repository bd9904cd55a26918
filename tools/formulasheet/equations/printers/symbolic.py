"""Trees to SymPy, and SymPy's results back to trees. Importing this module imports SymPy."""

from __future__ import annotations

import operator
from collections.abc import Callable, Mapping
from functools import reduce
from typing import Any

import sympy

from formulasheet.equations.functions import FUNCTIONS
from formulasheet.equations.tree import (
    Array,
    Binary,
    Call,
    Derivative,
    Group,
    Name,
    Negative,
    Node,
    Number,
    Operator,
    Pi,
    is_zero,
)
from formulasheet.errors import SheetError

_RENAMED = {"ln": "log", "abs": "Abs", "min": "Min", "max": "Max", "ellipk": "elliptic_k"}
_SCALAR: dict[str, Callable[..., Any]] = {
    "log10": lambda x: sympy.log(x, 10),
    "log2": lambda x: sympy.log(x, 2),
    **{
        name: getattr(sympy, _RENAMED.get(name, name))
        for name, function in FUNCTIONS.items()
        if function.numeric and name not in ("log10", "log2")
    },
}
_BY_SYMPY_CLASS = {function: name for name, function in _SCALAR.items()}
_MATRIX: dict[str, Callable[..., Any]] = {
    "transpose": lambda a: a if a.cols == 1 else a.T,
    "trace": lambda a: a.trace(),
    "norm": lambda a: sympy.sqrt(sum(entry**2 for entry in a)),
    "det": lambda a: a.det(),
    "inv": lambda a: a.inv(),
    "solve": lambda a, b: a.LUsolve(b),
    "cross": lambda a, b: a.cross(b),
}
_OPERATORS = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "^": operator.pow,
}


def to_sympy(node: Node, symbols: Mapping[str, Any], rates: Mapping[str, str] | None = None) -> Any:
    """The tree in SymPy, with exact numbers.

    `symbols` gives each name's SymPy symbol, expression or matrix (a column, for a vector). `rates` names each
    symbol's time derivative, for the chain rule in `diff`.
    """

    def convert(part: Node) -> Any:
        match part:
            case Name(name):
                return symbols[name]
            case Number(value):
                return sympy.Rational(repr(value))
            case Pi():
                return sympy.pi
            case Group(inner):
                return convert(inner)
            case Negative(operand):
                return -convert(operand)
            case Binary("@", left, right):
                return _matrix_product(convert(left), convert(right))
            case Binary("+" | "-" as sign, left, right) if is_zero(left) or is_zero(right):
                return convert(left) if is_zero(right) else convert(right if sign == "+" else Negative(right))
            case Binary(sign, left, right):
                return _OPERATORS[sign](convert(left), convert(right))
            case Call(function, arguments):
                return _apply(function, [convert(argument) for argument in arguments])
            case Array(entries):
                rows = [convert(entry) for entry in entries]
                return sympy.Matrix([list(row) if _is_matrix(row) else [row] for row in rows])
            case Derivative(kind, operand, variable, order):
                result = convert(operand)
                for _ in range(order):
                    result = _derivative(result, kind, variable, symbols, rates or {})
                return result

    return convert(node)


def _is_matrix(value: Any) -> bool:
    return isinstance(value, sympy.MatrixBase)


def entries_of(value: Any) -> list[Any]:
    return list(value) if _is_matrix(value) else [value]


def _matrix_product(left: Any, right: Any) -> Any:
    if left.cols == 1 and left.rows == right.rows:
        return left.dot(right) if right.cols == 1 else right.T * left
    return left * right


def _apply(function: str, operands: list[Any]) -> Any:
    if function in _MATRIX:
        return _MATRIX[function](*operands)
    matrix = next(filter(_is_matrix, operands), None)
    if matrix is None:
        return _SCALAR[function](*operands)
    return sympy.Matrix(
        *matrix.shape, lambda i, j: _SCALAR[function](*(x[i, j] if _is_matrix(x) else x for x in operands))
    )


def _derivative(
    value: Any, kind: str, variable: str, symbols: Mapping[str, Any], rates: Mapping[str, str]
) -> Any:
    by = symbols[variable]
    if not all(entry.is_Symbol for entry in entries_of(by)):
        raise SheetError(
            f"cannot differentiate by {variable}, which is given as an expression",
            f"Give {variable} as a number",
        )
    if _is_matrix(by):
        return value.jacobian(by) if _is_matrix(value) else sympy.Matrix([value.diff(entry) for entry in by])
    result = value.diff(by)
    if kind == "diff":
        for name, rate in rates.items():
            if name in symbols and rate in symbols:
                for entry, speed in zip(entries_of(symbols[name]), entries_of(symbols[rate]), strict=True):
                    if entry.is_Symbol:
                        result += value.diff(entry) * speed
    return result


def from_sympy(expression: Any) -> Node:
    """A scalar SymPy expression as a tree, so that one evaluator serves everything."""
    if expression.is_Symbol or isinstance(expression, sympy.Indexed):
        return Name(str(expression))
    if expression.is_number and (expression.is_Atom or not expression.is_real):
        value = float(expression) if expression.is_real else float("nan")
        return Negative(Number(-value, repr(-value))) if value < 0 else Number(value, repr(value))
    parts = [from_sympy(argument) for argument in expression.args]
    if expression.is_Add or expression.is_Mul:
        return _balanced("+" if expression.is_Add else "*", parts)
    if expression.is_Pow:
        return Binary("^", *parts)
    function = _BY_SYMPY_CLASS.get(type(expression))
    if function is None:
        raise SheetError(
            f"SymPy's {type(expression).__name__} is not a function of the equation language",
            f"Use only {', '.join(_SCALAR)}",
        )
    if function in ("min", "max"):
        return reduce(lambda first, second: Call(function, (first, second)), parts)
    return Call(function, tuple(parts))


def _balanced(sign: Operator, parts: list[Node]) -> Node:
    middle = len(parts) // 2
    return (
        Binary(sign, _balanced(sign, parts[:middle]), _balanced(sign, parts[middle:])) if middle else parts[0]
    )
