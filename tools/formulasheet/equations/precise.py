"""The value of a tree at one point, in so many digits that the order of its operations no longer matters.

A scalar is one of mpmath's numbers, and a vector or a matrix is an array of them. Importing this imports mpmath.
Integrals, long or nested sums and Student's distribution would take too long, and raise a `SheetError`.
"""

import operator
import zlib
from collections.abc import Callable, Mapping
from functools import reduce
from typing import Any, assert_never

import mpmath
import numpy as np

from formulasheet.equations import matrices, tree
from formulasheet.equations.functions import ALL_FUNCTIONS
from formulasheet.equations.numerics import Ranked
from formulasheet.equations.tree import Node
from formulasheet.equations.values import evaluate
from formulasheet.errors import SheetError
from formulasheet.quantities.arrays import Floats

_MP = mpmath.MPContext()
_MP.dps = 160  # A limit is taken 1e-30 from its point, where a 0/0 of the fourth order loses 120 digits.
_HUGE = _MP.mpf(10) ** 100_000  # Past this a value counts as undefined: the sine of it would take hours.
_MOST_TERMS = 1_000
_UNDEFINED = (ArithmeticError, ValueError)


def _as_matrix(array: Any) -> Any:
    return _MP.matrix(array.tolist())


def _inverse(matrix: Any) -> Any:
    return np.array(_MP.inverse(_as_matrix(matrix)).tolist(), dtype=object)


def _snapped(value: Any) -> Any:
    """The value, or the whole number that it misses only by rounding, so that 1 / 3 * 3 is 1."""
    return _MP.nint(value) if abs(value - _MP.nint(value)) < 1e-100 * abs(value) else value


def _whole(value: Any) -> int:
    if not _MP.isint(_snapped(value)):
        raise ArithmeticError
    return int(_snapped(value))


#: The functions that mpmath lacks, or knows by another name.
_OVERRIDES: dict[str, Callable[..., Any]] = {
    "abs": abs,
    "min": min,
    "max": max,
    "log2": lambda x: _MP.log(x, 2),
    "ellipk_slope": lambda m: _MP.pi / 8 * _MP.hyp2f1(1.5, 1.5, 2, m),
    "transpose": np.transpose,
    "trace": np.trace,
    "inner": lambda a, b: _MP.re(np.sum(np.conj(a) * b)),
    "norm": lambda a: _MP.sqrt(np.sum(abs(a) ** 2)),
    "det": lambda a: _MP.convert(_MP.det(_as_matrix(a))),
    "inv": _inverse,
    "solve": lambda a, b: _inverse(a) @ b,
    "cross": np.cross,
    "dot": np.dot,
    "outer": np.outer,
    "skew": lambda a: np.cross(np.eye(3, dtype=int).astype(object), a),
    "diag": np.diag,
    "mean": lambda a: np.sum(a) / a.size,
    "pinv": lambda a: _inverse(a.T @ a) @ a.T if len(a) >= len(a.T) else a.T @ _inverse(a @ a.T),
    "expm": lambda a: np.array(_MP.expm(_as_matrix(a)).tolist(), dtype=object),
    "matrix_power": lambda a, k: np.array((_as_matrix(a) ** _whole(k)).tolist(), dtype=object),
    "doubled": lambda a, b: np.block([[a, b], [0 * a, a]]),
    "corner": lambda a: a[: len(a) // 2, len(a) // 2 :],
    "cbrt": lambda x: _MP.sign(x) * _MP.cbrt(abs(x)),
    "floor": lambda x: _MP.floor(_snapped(x)),
    "ceil": lambda x: _MP.ceil(_snapped(x)),
    "round": lambda x: _MP.sign(x) * _MP.floor(_snapped(abs(x) + 0.5)),
    "mod": lambda x, y: y * (_snapped(x / y) - _MP.floor(_snapped(x / y))),
    "modulus": abs,
    "complex_sqrt": _MP.sqrt,
    "complex_ln": _MP.ln,
    "ellipe_slope": lambda m: -_MP.pi / 8 * _MP.hyp2f1(0.5, 1.5, 2, m),
    "polygamma": lambda order, x: _MP.psi(int(order), x),
    "normal_pdf": _MP.npdf,
    "normal_cdf": _MP.ncdf,
    "normal_quantile": lambda p: _MP.sqrt(2) * _MP.erfinv(2 * p - 1),
}
_OPERATORS = {"+": _MP.fadd, "-": _MP.fsub, "*": _MP.fmul, "/": _MP.fdiv, "^": _MP.power}


def precise_value(
    node: Node, values: Mapping[str, Floats | float], definitions: Mapping[str, Node] | None = None
) -> Floats:
    """The value, rounded once; NaN where there is none. A scalar's 0/0 takes its limit, if it has just one.

    Each value counts as the shortest decimal that gives it. `definitions` are worked out from them first, in order.
    """

    def at(point: Mapping[str, Any]) -> Floats:
        known = dict(point)
        try:
            for name, definition in (definitions or {}).items():
                known[name] = _value(definition, known)
            found: Any = np.asarray(_value(node, known), dtype=np.complex128)
            return np.asarray(found if found.imag.any() else found.real)
        except SheetError:
            raise
        except _UNDEFINED:
            return np.asarray(np.nan)

    exact = {name: _entrywise(_decimal, value) for name, value in values.items()}
    found = at(exact)
    if found.ndim or not np.isnan(found):
        return found
    near, *nearer = (at(_nudged(exact, step)) for step in (1e-20, 1e-30, -1e-30))
    return _limit(near, [value for value in nearer if not np.isnan(value).any()])


def _nudged(point: Mapping[str, Any], step: float) -> dict[str, Any]:
    """The point, with each scalar moved by its own multiple of the step.

    The multiples differ from step to step, so that a / b is found to have no limit at 0 / 0.
    """

    def moved(name: str, value: Any) -> Any:
        multiple = 1 + zlib.crc32(f"{name} {step}".encode()) / 2**32
        return value + (abs(value) or 1) * _MP.mpf(step * multiple)

    return {name: value if np.ndim(value) else moved(name, value) for name, value in point.items()}


def _limit(near: Floats, nearer: list[Floats]) -> Floats:
    if near.ndim or not nearer or not np.isfinite(near):
        return np.asarray(np.nan)
    if all(abs(value - near) <= 1e-12 * abs(near) for value in nearer):
        return nearer[0]
    return np.asarray(0.0 if all(abs(value) < 1e-3 * abs(near) for value in nearer) else np.nan)


def _decimal(value: Any) -> Any:
    if np.iscomplexobj(value):
        return _MP.mpc(_decimal(value.real), _decimal(value.imag))
    return _MP.mpf(repr(float(value)))


def _entrywise(function: Callable[..., Any], *operands: Any) -> Any:
    if any(isinstance(operand, np.ndarray) for operand in operands):
        return np.frompyfunc(function, len(operands), 1)(*operands)
    return function(*operands)


def _real(function: Callable[..., Any], may_turn_complex: bool = False) -> Callable[..., Any]:
    """The function, raising where its value is undefined or huge, or is complex though its operands are real."""

    def checked(*operands: Any) -> Any:
        value = function(*operands)
        is_complex = may_turn_complex or any(isinstance(operand, _MP.mpc) for operand in operands)
        if not (is_complex or isinstance(value, _MP.mpf)) or not abs(value) < _HUGE:
            raise ArithmeticError
        return value

    return checked


def _value(node: Node, values: Mapping[str, Any]) -> Any:
    if isinstance(node, tree.Cases):
        return _chosen(node, values)
    if isinstance(node, tree.Evaluated):
        return _value(tree.put_in(node), values)
    if isinstance(node, tree.Iterated):
        return _accumulated(node, values)
    if isinstance(node, tree.Integral | tree.Applied):
        raise tree.unsupported("higher precision", node)
    operands = [_value(child, values) for child in tree.children(node)]
    match node:
        case tree.Name():
            return values[node.name]
        case tree.Number():
            return _decimal(node.value)
        case tree.Constant():
            return +getattr(_MP, node.name)
        case tree.Group():
            return operands[0]
        case tree.Negative():
            return -operands[0]
        case tree.Binary():
            if node.operator == "@":
                return operands[0] @ operands[1]
            return _entrywise(_real(_OPERATORS[node.operator]), *operands)
        case tree.Call():
            function = _OVERRIDES.get(node.function) or getattr(_MP, node.function, None)
            if function is None:
                raise tree.unsupported("higher precision", node)
            is_entrywise = ALL_FUNCTIONS[node.function].shape == "entrywise"
            return (
                _entrywise(_real(function, "complex" in node.function), *operands)
                if is_entrywise
                else function(*operands)
            )
        case tree.Array():
            return np.stack(np.broadcast_arrays(*(np.asarray(each, dtype=object) for each in operands)))
        case tree.Entry():
            index = tuple(_whole(place) - 1 for place in operands[1:])
            if not all(0 <= place < size for place, size in zip(index, operands[0].shape, strict=False)):
                raise ArithmeticError
            return operands[0][index]
        case tree.Length():
            return _MP.mpf(operands[0].shape[node.axis])
        case tree.Filled():
            sizes = list(map(int, operands))
            return _entrywise(_decimal, np.eye(sizes[0]) if node.kind == "eye" else np.zeros(sizes))
        case tree.Block():
            blocks = (Ranked(np.asarray(each, dtype=object), np.ndim(each)) for each in operands)
            whole = matrices.joined([[next(blocks) for _ in row] for row in node.rows], node.lying).value
            return whole[:, 0] if node.is_vector else whole
        case tree.Rescaled():
            scale, offset = (
                _MP.mpf(f.numerator) / f.denominator for f in (node.unit.exact_scale, node.unit.exact_offset)
            )
            return operands[0] * scale + offset if node.to_si else (operands[0] - offset) / scale
        case tree.Derivative() | tree.BoundName():
            raise tree.unsupported("higher precision", node)
    assert_never(node)


def _chosen(node: tree.Cases, values: Mapping[str, Any]) -> Any:
    """The value of the case that holds. It is picked in ordinary precision, to agree with `evaluate` on a threshold."""
    picks = node.numbered()
    rounded = {name: np.asarray(values[name], dtype=complex) for name in tree.names(picks)}
    rounded = {name: value if value.imag.any() else value.real for name, value in rounded.items()}
    pick = evaluate(picks, rounded, {name: value.ndim for name, value in rounded.items()})
    return _value(node.values[int(pick)], values)


def _accumulated(node: tree.Iterated, values: Mapping[str, Any]) -> Any:
    low, high = (_value(limit, values) for limit in node.limits)
    if not 0 <= high - low < _MOST_TERMS or any(
        isinstance(part, tree.Iterated) for part in tree.walk(node.body)
    ):
        raise tree.unsupported("higher precision", node)
    indices = map(tree.number, range(_whole(low), _whole(high) + 1))
    terms = (_value(tree.with_bound(node.body, node.variable, index), values) for index in indices)
    if node.operator == "each":
        return np.array(list(terms), dtype=object)
    return reduce({"+": operator.add, "*": operator.mul, "@": operator.matmul}[node.operator], terms)
