"""The dimension check: whether the units of an equation agree, entry by entry."""

from __future__ import annotations

import operator
import zlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Any, assert_never

import numpy as np

from formulasheet import limits
from formulasheet.equations import tree
from formulasheet.equations import unit_grids as grids
from formulasheet.equations.functions import ALL_FUNCTIONS
from formulasheet.equations.printers.text import to_text
from formulasheet.equations.shapes import Shape, block_shape, shape_of, summands
from formulasheet.equations.switches import STEPPED, switches_of
from formulasheet.equations.tree import Equation, Node
from formulasheet.equations.unit_grids import Clash, Dimensional, UnitGrid, each
from formulasheet.equations.values import constant_value
from formulasheet.quantities.dimension import DIMENSIONLESS, Dimension

_LARGEST_POWER = 1e270  # Beyond it, working out the dimension would overflow.
#: The first pass gives these to symbols in exponents, and a message shows them. A repeat uses arbitrary values.
_READABLE = (1.4, 1.7, 1.13, 1.59)
_ANY_LENGTH = 5  # What a size such as n counts as in a grid.
_UNLIKE_TERMS = "adds a term that is {second} to one that is {first}"


class UnitMismatch(Exception):
    """The units of an equation disagree. That fails the formula; it does not make the record unusable."""


@dataclass(frozen=True)
class Dimensions:
    """The dimension check over one formula's symbols.

    It gives one dimension, or a grid where entries differ. It gives None for 0, which fits any dimension; for
    p V^γ, which has no fixed one; and for anything with a symbol whose unit is `unknown`, which is not checked.
    """

    symbols: Mapping[str, Dimensional]
    shapes: Mapping[str, Shape]
    constants: Mapping[str, Any]
    unknown: tuple[str, ...] = ()

    def unknown_in(self, *parts: Equation | Node) -> list[str]:
        """The symbols of unknown unit on which the check of these parts would depend."""
        if not self.unknown:
            return []
        held = {name for part in parts for name in tree.names(part)}
        for node in (node for part in parts for node in tree.walk(part)):
            if isinstance(node, tree.Derivative | tree.Integral | tree.Evaluated):
                held.add(node.variable)
            elif isinstance(node, tree.Applied):
                held.update(node.parameters)
        return [name for name in self.unknown if name in held]

    def of_equation(self, equation: Equation) -> Dimensional:
        return self._shared(equation.sides)

    def of(self, node: Node) -> Dimensional:
        return self._shared((node,))

    def _shared(self, parts: Sequence[Node]) -> Dimensional:
        if self.unknown_in(*parts):
            return None
        check = UnitPass(self)
        found = grids.tidied(check.shared(parts), keeps_zeros=False)
        if check.tried:
            other = grids.tidied(UnitPass(self, is_repeat=True).shared(parts), keeps_zeros=False)
            try:
                grids.merged(found, other)
            except Clash:
                return None
        return found


@dataclass
class UnitPass:
    """One pass of the dimension check over a tree.

    A symbol in the exponent of a quantity, such as the γ of V^γ, gets an arbitrary value, which is noted in `tried`.
    The pass is then repeated with other values, and the units must agree both times.
    """

    known: Dimensions
    is_repeat: bool = False
    bound: Mapping[str, Dimension] = field(default_factory=dict)
    tried: dict[str, float] = field(default_factory=dict)

    def of(self, node: Node) -> Dimensional:
        match node:
            case tree.Name():
                return self.known.symbols[node.name]
            case tree.Binary():
                return self.operation(node)
            case tree.Number():
                if node.value == 0:
                    return None
                return node.unit.dimension if node.unit else DIMENSIONLESS
            case tree.Constant() | tree.Length():
                return None if node == tree.INFINITY else DIMENSIONLESS
            case tree.Group(inner) | tree.Negative(inner):
                return self.of(inner)
            case tree.Call():
                return self.call(node)
            case tree.Entry():
                return self.entry(node)
            case tree.Array():
                entries = np.broadcast_arrays(*(self.grid(entry) for entry in node.entries))
                return grids.tidied(np.stack(entries))
            case tree.Block():
                return self.block(node)
            case tree.Filled():
                return None if node.kind == "zeros" else self.diagonal(DIMENSIONLESS, node)
            case tree.Derivative():
                return self.derivative(node)
            case tree.Iterated():
                return self.iterated(node)
            case tree.Integral() | tree.Evaluated():
                return self.integral(node)
            case tree.Cases():
                for chain in node.chains:
                    self.shared(chain.sides)
                return self.shared(node.values)
            case tree.Applied():
                for parameter, argument in zip(node.parameters, node.arguments, strict=True):
                    self.shared((tree.Name(parameter), argument), f"as an argument of {node.name}, ")
                return self.known.symbols[node.name]
            case tree.Rescaled():  # What is inside is not checked.
                return node.unit.dimension if node.to_si else DIMENSIONLESS
            case tree.BoundName():
                if node.name not in self.bound:
                    raise tree.unsupported("the dimension check", node)
                return self.bound[node.name]
        assert_never(node)

    def lengths(self, node: Node) -> tuple[int, ...]:
        sizes = map(summands, shape_of(node, self.known.shapes))
        return tuple(sum(part if isinstance(part, int) else _ANY_LENGTH for part in size) for size in sizes)

    def grid(self, node: Node) -> UnitGrid:
        return grids.as_grid(self.of(node), len(self.lengths(node)))

    def full_grid(self, node: Node) -> UnitGrid:
        return np.broadcast_to(self.grid(node), self.lengths(node))

    def state(self, node: Node, dimension: Dimension, place: tuple[int, ...] = ()) -> str:
        """A clause such as "entry [2] of 'x' is in m/s". Of a list, it names the entry that was typed."""
        part, rest = node, place
        while rest and isinstance(inner := tree.ungrouped(part), tree.Array):
            part, rest = inner.entries[rest[0]], rest[1:]
        subject = f"'{to_text(part)}' at {_entry(place)}" if place and not rest else _subject(node, place)
        return f"{subject} is {_in(dimension)}"

    def mismatch(self, cause: str) -> UnitMismatch:
        tried = " and ".join(f"{name} = {value:.3g}" for name, value in self.tried.items())
        return UnitMismatch(f"{cause} (for {tried}, say)" if tried else cause)

    def shared(self, parts: Sequence[Node], role: str = "") -> Dimensional:
        """The one dimension that all the parts must have. `role` starts the message if they differ."""
        first, total = parts[0], self.of(parts[0])
        for part in parts[1:]:
            first = part if total is None else first
            try:
                total = grids.merged(total, self.of(part))
            except Clash as clash:
                this, that = (
                    self.state(part, clash.second, clash.place),
                    self.state(first, clash.first, clash.place),
                )
                raise self.mismatch(f"{role}{this}, but {that}") from None
        return total

    def require_pure(self, node: Node, role: str) -> None:
        try:
            grids.merged(DIMENSIONLESS, self.of(node))
        except Clash as clash:
            cause = f"{self.state(node, clash.second, clash.place)}, but {role} must be a pure number"
            raise self.mismatch(cause) from None

    def operation(self, node: tree.Binary) -> Dimensional:
        match node.operator:
            case "+" | "-":
                return self.shared((node.left, node.right))
            case "*" | "/":
                sign = operator.mul if node.operator == "*" else operator.truediv
                return each(sign, self.of(node.left), self.of(node.right))
            case "@":
                with _worded(node):
                    return grids.product(self.grid(node.left), self.grid(node.right))
            case "^":
                return self.power(self.of(node.left), node.right)
        assert_never(node.operator)

    def value(self, node: Node) -> float | None:
        """A scalar's value, where each symbol that is no constant has an arbitrary value."""

        def filled(part: Node) -> Node:
            if not isinstance(part, tree.Name | tree.BoundName | tree.Length | tree.Entry | tree.Applied):
                return tree.with_children(part, [filled(child) for child in tree.children(part)])
            name = to_text(part)
            if name in self.known.constants and not self.known.shapes.get(name):
                return tree.number(np.real(self.known.constants[name]))
            arbitrary = 1.3 + 0.6 * zlib.crc32(name.encode()) / 2**32
            is_first = not self.is_repeat and len(self.tried) < len(_READABLE)
            self.tried.setdefault(name, _READABLE[len(self.tried)] if is_first else arbitrary)
            return tree.number(self.tried[name])

        return constant_value(filled(node))

    def power(self, base: Dimensional, exponent: Node) -> Dimensional:
        self.require_pure(exponent, "an exponent")
        if not isinstance(base, Dimension) or base == DIMENSIONLESS:
            return DIMENSIONLESS
        power = self.value(exponent)
        for part in tree.walk(exponent):
            is_stepped = isinstance(part, tree.Call) and part.function in STEPPED
            if (is_stepped or any(switches_of(part))) and set(tree.names(part)) - self.known.constants.keys():
                power = None  # It jumps, so one arbitrary value cannot stand for all.
        if power is None or not abs(power) < _LARGEST_POWER:
            raise UnitMismatch(f"'{to_text(exponent)}' cannot be the exponent of a quantity {_in(base)}")
        return base**power

    def entry(self, node: tree.Entry) -> Dimensional:
        found = self.of(node.array)
        for axis, index in reversed(list(enumerate(node.index))):
            self.require_pure(index, "an index")
            if isinstance(found, np.ndarray):
                place = constant_value(index)
                if place is not None and 1 <= place <= found.shape[axis]:
                    found = grids.tidied(np.take(found, int(place) - 1, axis))
                else:
                    with _worded(node, "can be {first} or {second}"):
                        found = grids.summed(found, axis)
        return found

    def block(self, node: tree.Block) -> Dimensional:
        def as_matrix(block: Node, lies: bool) -> UnitGrid:
            grid = self.full_grid(block)
            return grid.reshape(block_shape(grid.shape, lies))

        if max(self.lengths(node)) > limits.MIXED_SIDE:
            return self.shared(tree.children(node))
        whole = np.block(
            [[as_matrix(b, lies) for b in row] for row, lies in zip(node.rows, node.lying, strict=True)]
        )
        return grids.tidied(whole[:, 0] if node.is_vector else whole)

    def diagonal(self, entries: Dimensional, matrix: Node) -> Dimensional:
        side = self.lengths(matrix)[0]
        if side > limits.MIXED_SIDE:
            return entries
        return grids.tidied(grids.diagonal(np.broadcast_to(grids.as_grid(entries, 1), side)))

    def derivative(self, node: tree.Derivative) -> Dimensional:
        found, rank = self.of(node.operand), len(self.lengths(node.operand))
        for _ in range(node.order):
            if self.known.shapes.get(node.variable):
                found, rank = grids.as_grid(found, rank)[..., None], rank + 1
            found = each(
                operator.truediv,
                found,
                (self.bound if node.by_bound_name else self.known.symbols)[node.variable],
            )
        return found

    def body(self, node: tree.Binder, variable: Dimension) -> Dimensional:
        """The dimension of a term or an integrand, which must not change with the variable."""
        inside = replace(self, bound={**self.bound, node.variable: variable})
        found = inside.of(node.body)
        if any(node.variable in name for name in self.tried):
            moved = tree.Binary("*", tree.number(2), tree.BoundName(node.variable))
            try:
                grids.merged(found, inside.of(tree.with_bound(node.body, node.variable, moved)))
            except Clash:
                raise UnitMismatch(
                    f"the unit of '{to_text(node.body)}' changes with {node.variable}"
                ) from None
        return found

    def iterated(self, node: tree.Iterated) -> Dimensional:
        for limit in node.limits:
            self.require_pure(limit, "a limit of a sum or a product")
        low, high = map(constant_value, node.limits)
        is_mixed = any(isinstance(self.known.symbols[name], np.ndarray) for name in tree.names(node.body))
        if not is_mixed or low is None or high is None or not 0 <= high - low < limits.MIXED_SIDE:
            return self.of_any_term(node)
        indices = map(tree.number, range(int(low), int(high) + 1))
        whole, *terms = (tree.with_bound(node.body, node.variable, index) for index in indices)
        if node.operator == "each":
            return self.of(tree.Array((whole, *terms)))
        for term in terms:
            whole = tree.Binary(node.operator, whole, term)
        return self.of(whole)

    def of_any_term(self, node: tree.Iterated) -> Dimensional:
        term, (low, high) = self.body(node, DIMENSIONLESS), node.limits
        count = tree.Binary("+", tree.Binary("-", high, low), tree.number(1))
        if node.operator == "+":
            return term
        if node.operator == "each":
            return term[None] if isinstance(term, np.ndarray) else term
        return self.power(term, count) if node.operator == "*" else self.matrix_power(node, term, count)

    def integral(self, node: tree.Integral | tree.Evaluated) -> Dimensional:
        is_declared = node.variable in self.known.symbols
        own = (tree.Name(node.variable),) if is_declared else ()
        variable = self.shared((*own, *node.limits), f"as a {_role(node)}, ")
        try:
            found = self.body(node, variable if isinstance(variable, Dimension) else DIMENSIONLESS)
        except UnitMismatch as mismatch:
            if variable is not None:
                raise
            raise UnitMismatch(
                f"{mismatch}; its limits give {node.variable} no unit, so declare it"
            ) from None
        return (
            found
            if variable is None or isinstance(node, tree.Evaluated)
            else each(operator.mul, found, variable)
        )

    def matrix_power(self, node: Node, matrix: Dimensional, exponent: Node) -> Dimensional:
        if not isinstance(matrix, np.ndarray):
            return self.power(matrix, exponent)
        with _worded(node):
            full = np.broadcast_to(matrix, self.lengths(node))
            scale = grids.common(full.diagonal()) or DIMENSIONLESS
            unscaled = grids.as_grid(each(operator.truediv, full, scale), 2)
            pattern = grids.exponential(np.broadcast_to(unscaled, full.shape))
        return each(operator.mul, pattern, self.power(scale, exponent))

    def call(self, call: tree.Call) -> Dimensional:
        rule, first, last = ALL_FUNCTIONS[call.function].unit, call.arguments[0], call.arguments[-1]
        match rule:
            case "pure":
                for argument in call.arguments:
                    self.require_pure(argument, f"the argument of {call.function}")
                return DIMENSIONLESS
            case "same":
                return self.shared(call.arguments)
            case "ratio":
                self.shared(call.arguments)
                return DIMENSIONLESS
            case "root" | "cube root":
                return each(lambda dimension: dimension ** (1 / (2 if rule == "root" else 3)), self.of(first))
            case "product":
                return each(operator.mul, self.of(first), self.of(last))
            case "transposed":
                return grids.tidied(self.grid(first).T)
            case "outer":
                return each(operator.mul, self.grid(first)[:, None], self.grid(last)[None])
            case "skew":
                return grids.skew(self.grid(first))
            case "diagonal":
                if len(self.lengths(first)) == 1:
                    return self.diagonal(self.of(first), call)
                return grids.tidied(self.full_grid(first).diagonal())
            case "inverse" | "pseudoinverse":
                return self.inverse(first, is_pseudo=rule == "pseudoinverse")
            case "determinant":
                return self.determinant(call)
            case "matrix power":
                return self.matrix_power(call, self.of(first), last)
            case "exponential":
                if not isinstance(self.of(first), np.ndarray):
                    self.require_pure(first, "the argument of expm")
                    return DIMENSIONLESS
                with _worded(first, "is {second}, but must be {first} for its powers to add"):
                    return grids.exponential(self.full_grid(first))
            case "trace" | "total":
                with _worded(call):
                    return grids.common(
                        self.full_grid(first).diagonal() if rule == "trace" else self.grid(first).flat
                    )
            case "dot" | "cross" | "solution":
                left = grids.as_grid(self.inverse(first), 2) if rule == "solution" else self.grid(first)
                with _worded(call):
                    return grids.product(grids.skew(left) if rule == "cross" else left, self.grid(last))
        assert_never(rule)

    def inverse(self, matrix: Node, is_pseudo: bool = False) -> Dimensional:
        found = self.of(matrix)
        if not isinstance(found, np.ndarray):
            return each(lambda dimension: dimension**-1, found)
        full = self.full_grid(matrix)
        if is_pseudo and len(set(shape_of(matrix, self.known.shapes))) > 1:
            # Least squares adds up the squares along the longer side, which is that of a named size if one is.
            sizes = shape_of(matrix, self.known.shapes)
            is_tall = isinstance(sizes[0], str) or (isinstance(sizes[1], int) and sizes[0] > sizes[1])
            with _worded(tree.Call("pinv", (matrix,))):
                grids.summed(full, 0 if is_tall else 1)
        with _worded(matrix, "is {second}, but must be {first} to have an inverse"):
            return grids.inverse(full)

    def determinant(self, call: tree.Call) -> Dimensional:
        matrix = call.arguments[0]
        dimension = grids.tidied(self.of(matrix), keeps_zeros=False)
        side = shape_of(matrix, self.known.shapes)[0]
        if not isinstance(dimension, np.ndarray) and dimension in (None, DIMENSIONLESS):
            return dimension
        if isinstance(side, str):
            cause = f"the unit of '{to_text(call)}' depends on the size {side}, which must be a number"
            raise UnitMismatch(cause)
        if isinstance(dimension, Dimension):
            return dimension**side
        with _worded(matrix, "is {second}, but must be {first} to have a determinant"):
            return grids.determinant(self.full_grid(matrix))


@contextmanager
def _worded(node: Node, wording: str = _UNLIKE_TERMS) -> Iterator[None]:
    """Turn a `Clash` inside one operation into a message: the node or its entry, and then the `wording`."""
    try:
        yield
    except Clash as clash:
        words = wording.format(first=_in(clash.first), second=_in(clash.second))
        raise UnitMismatch(f"{_subject(node, clash.place)} {words}") from None


def _role(node: tree.Integral | tree.Evaluated) -> str:
    return "limit of the integral" if isinstance(node, tree.Integral) else f"value of {node.variable}"


def _entry(place: tuple[int, ...]) -> str:
    return f"entry {[index + 1 for index in place]}"


def _subject(node: Node, place: tuple[int, ...]) -> str:
    return f"{_entry(place)} of '{to_text(node)}'" if place else f"'{to_text(node)}'"


def _in(dimension: Dimension) -> str:
    return "a pure number" if dimension == DIMENSIONLESS else f"in {dimension}"
