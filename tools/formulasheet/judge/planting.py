"""The errors planted in a formula: every change at every place, less those that are no error or repeat another."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, assert_never

import numpy as np
from numpy.typing import NDArray

from formulasheet.equations import tree
from formulasheet.equations.functions import FUNCTIONS
from formulasheet.equations.meaning import Shape, UnitMismatch, check_shapes, has_arrays, shape_of
from formulasheet.equations.parser import apply_rule
from formulasheet.equations.printers.text import chained, to_text
from formulasheet.equations.tree import Equation, Node
from formulasheet.errors import SheetError
from formulasheet.judge.probes import PLAUSIBLE, Probes
from formulasheet.quantities.arrays import Floats
from formulasheet.quantities.dimension import Dimension
from formulasheet.quantities.formatting import to_digits
from formulasheet.quantities.unit import si_unit
from formulasheet.records.formula import Formula

# Two forms of one expression differ by a few roundings; anything above this is a real difference.
_ROUNDING = 1e-13


@dataclass(frozen=True)
class PlantedError:
    """A wrong version of equation `number`, which has `side` in place of its side at `index`."""

    number: int
    index: int
    side: Node
    text: str
    description: str
    breaks_units: bool

    def equation(self, formula: Formula) -> Equation:
        return formula.equations[self.number - 1].with_side(self.index, self.side)


def plant(formula: Formula, probes: Probes) -> list[PlantedError]:
    planted = []
    with np.errstate(all="ignore"):
        for index in range(len(formula.equations)):
            planter = _Planter(formula, index + 1, probes)
            planted += list(planter.errors()) or list(planter.offset())  # The offset is the last resort.
    return planted


class _Planter:
    """Plants errors in one equation. It tells sides apart by their values at the probes."""

    def __init__(self, formula: Formula, number: int, probes: Probes) -> None:
        self.formula, self.number, self.probes = formula, number, probes
        self.equation = formula.equations[number - 1]
        self.has_arrays = has_arrays(self.equation, formula.shapes)
        self.values = [probes.evaluate(side) for side in self.equation.sides]

    def errors(self) -> Iterator[PlantedError]:
        equation, context = self.equation, self._context()
        texts = [to_text(side) for side in equation.sides]
        seen: set[Any] = set()
        # From the right: of two equivalent errors, the one on the right reads better.
        for index in reversed(range(len(texts))):
            position = self._position(index)
            for change in changes(equation.sides[index], context):
                if self.has_arrays and not self._shapes_fit(index, change.node):
                    continue
                value = self.probes.evaluate(change.node)
                if self._is_still_true(position, change, value):
                    continue
                breaks_units = self._breaks_units(change.node, position.dimension)
                written = [*texts[:index], to_text(change.node), *texts[index + 1 :]]
                text = chained(written, equation.relations)
                effect = self._fingerprint(index, value) if position.defined.any() else text
                fingerprint = (breaks_units, effect)
                if seen.isdisjoint((fingerprint, text)):
                    seen |= {fingerprint, text}
                    description = change.description
                    yield PlantedError(self.number, index, change.node, text, description, breaks_units)

    def offset(self) -> Iterator[PlantedError]:
        """For `F = 0`, where every change leaves the equation true: a tenth of a typical F in place of the 0."""
        index = next((i for i, side in enumerate(self.equation.sides) if tree.is_zero(side)), None)
        if index is None:
            return
        sizes = np.abs(self.values[index - 1][:PLAUSIBLE])  # For `0 = F` this is index -1: F again.
        sizes = sizes[np.isfinite(sizes)]
        if sizes.size and (size := float(to_digits(float(np.median(sizes)) / 10, 1))):
            side = tree.number(size, si_unit(self.formula.dimensions.of(self.equation.sides[index - 1])))
            text = to_text(self.equation.with_side(index, side))
            yield PlantedError(self.number, index, side, text, "not quite 0", breaks_units=False)

    def _context(self) -> Context:
        symbols = [self.formula.symbols[name] for name in tree.names(self.equation)]
        kinds = {symbol.name: (symbol.unit.dimension, symbol.shape) for symbol in symbols}
        alike = {a: [b for b in kinds if b != a and kinds[b] == kinds[a]] for a in kinds}
        return Context(alike, self.formula.shapes)

    def _position(self, index: int) -> _Position:
        sides = self.equation.sides
        others = [*sides[:index], *sides[index + 1 :]]
        lone_names = (other.name for other in others if isinstance(other, tree.Name))
        subjects = (name for name in lone_names if name not in tree.names(sides[index]))
        return _Position(
            original=self.values[index],
            defined=np.asarray(np.isfinite(self.values[index]).all(axis=1)),
            dimension=next(filter(None, map(self.formula.dimensions.of, others)), None),
            against_zero=all(map(tree.is_zero, others)),
            against_one=all(isinstance(other, tree.Number) and other.value == 1 for other in others),
            subject=None if self.equation.is_bound or self.has_arrays else next(subjects, None),
        )

    def _is_still_true(self, position: _Position, change: Change, value: Floats) -> bool:
        """Whether the changed equation holds wherever the original does, so that no evidence could catch it."""
        defined = position.defined
        # The side has not changed, or has become another side.
        if any(_same(value, side, defined) for side in self.values):
            return True
        # 2 F = 0 has the solutions of F = 0.
        changed, original = value[defined], position.original[defined]
        if position.against_zero and self._is_a_rescaling(change, changed, original):
            return True
        # x^2 = 1 has the solutions of x = 1, if x is never negative.
        if position.against_one and self._is_a_power_of(changed, original):
            return True
        # y = abs(x) implies y = abs(y).
        if position.subject is not None and position.subject in tree.names(change.node):
            implied = self.probes.evaluate(change.node, {position.subject: position.original[:, 0]})
            return _same(implied, position.original, defined)
        return False

    def _is_a_rescaling(self, change: Change, value: Floats, original: Floats) -> bool:
        """Whether the value is a multiple or a power of the original. In a bound, it must keep the sign too."""
        ratios = value / original
        ratios = ratios[np.isfinite(ratios)]
        keeps_sign = bool(np.all(ratios > 0))
        return (change.rescales or _is_constant(ratios)) and (keeps_sign or not self.equation.is_bound)

    def _is_a_power_of(self, value: Floats, original: Floats) -> bool:
        """Whether the value is one fixed power of the original. In a bound, that power must be positive."""
        powers = np.log(value) / np.log(original)
        # At 0 and near 1 any power fits. A negative original is kept, since its NaN rules out every power.
        telling = ((original != 0) & (np.abs(np.log(original)) > 1e-3)) | (original < 0)
        powers = powers[telling]
        return _is_constant(powers) and (powers[0] > 0 or not self.equation.is_bound)

    def _shapes_fit(self, index: int, side: Node) -> bool:
        try:
            check_shapes(self.equation.with_side(index, side), self.formula.shapes)
        except SheetError:
            return False
        return True

    def _breaks_units(self, side: Node, dimension: Dimension | None) -> bool:
        try:
            own = self.formula.dimensions.of(side)
        except UnitMismatch:
            return True
        return own is not None and dimension is not None and own != dimension

    def _fingerprint(self, index: int, value: Floats) -> Any:
        """The same for errors that say the same, such as 2 a = b and a = b / 2."""
        place: int | None = index
        if len(self.values) == 2 and not self.equation.is_bound and all(side.any() for side in self.values):
            # The ratio of right to left does not depend on which side was changed.
            left, right = (self.values[0], value) if index else (value, self.values[1])
            place, value = None, right / left
        mantissa, exponent = np.frexp(np.where(np.isfinite(value), value, np.inf))
        rounded = (mantissa * 2.0**36).round()  # To 36 bits, about 11 digits, so that rounding errors vanish.
        return place, rounded.tobytes(), exponent.tobytes()


class _Position(NamedTuple):
    """One side's values at the probes, and what is known of it from the other sides."""

    original: Floats
    #: The probes at which it has a value.
    defined: NDArray[np.bool_]
    #: The dimension that it must have, if the others say.
    dimension: Dimension | None
    against_zero: bool  # Every other side is 0.
    against_one: bool  # Every other side is 1.
    #: The symbol that it gives the value of: y, for the right side of y = 2 * x.
    subject: str | None


def _same(first: Floats, second: Floats, defined: NDArray[np.bool_]) -> bool:
    """Whether two sides agree at every probe at which the original side is defined."""
    agree = np.abs(first - second) <= _ROUNDING * np.abs(second)
    return bool(agree[defined].all() and defined.any() and np.isfinite(second[defined]).all())


def _is_constant(values: Floats) -> bool:
    """Whether they are all one number, other than 0."""
    return values.size > 1 and bool(np.all(np.abs(values / values[0] - 1) <= 1e3 * _ROUNDING))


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
    parts = tree.children(node)
    is_wrapper = isinstance(node, tree.Negative | tree.Group | tree.Derivative)
    has_factors = is_wrapper or tree.binding(node) == tree.PRODUCT
    for index, part in enumerate(parts):
        is_exponent = tree.binding(node) == tree.POWER and index == 1 and isinstance(part, tree.Number)
        keeps_zeros = _keeps_zeros(node, index)
        for inner in _within(part, context, has_factors):
            changed = tree.with_children(node, [*parts[:index], inner.node, *parts[index + 1 :]])
            if is_exponent:
                yield _changed_exponent(changed)
            else:
                yield Change(changed, inner.description, keeps_zeros and inner.rescales)


def _keeps_zeros(node: Node, index: int) -> bool:
    """Whether rescaling this child rescales the node. False is the safe answer: it only plants more errors."""
    match node:
        case tree.Binary(operator):
            return operator in ("*", "/", "@") or (operator == "^" and index == 0)
        case tree.Call(function):
            return FUNCTIONS[function].keeps_zeros
    return isinstance(node, tree.Negative | tree.Group | tree.Derivative)


def _of_kind(node: Node, context: Context) -> Iterator[Change]:
    """The changes that belong to this kind of node."""
    match node:
        case tree.Name(name):
            yield Change(tree.Binary("^", node, tree.number(2)), f"{name} squared", rescales=True)
            for other in context.alike.get(name, ()):
                yield Change(tree.Name(other), f"{other} for {name}")
        case tree.Binary():
            yield from _of_operation(node, context)
        case tree.Call():
            row, arguments = FUNCTIONS[node.function], dict(zip("xy", node.arguments, strict=False))
            for description, rule in row.planted.items():
                yield Change(apply_rule(rule, arguments), description, row.keeps_zeros)
        case tree.Derivative():
            lower = replace(node, order=node.order - 1) if node.order > 1 else node.operand
            yield Change(lower, "a derivative dropped")
            for other in context.alike.get(node.variable, ()):
                yield Change(replace(node, variable=other), f"{other} for {node.variable}")
        case tree.Number() | tree.Pi() | tree.Negative() | tree.Group() | tree.Array():
            pass  # A factor, a sign and the changes of its parts are all that can go wrong here.
        case tree.Entry() | tree.BoundName():
            raise tree.unsupported("the planter", node)
        case _:
            assert_never(node)


def _of_operation(node: tree.Binary, context: Context) -> Iterator[Change]:
    operator, left, right = node.operator, node.left, node.right
    # In a + b + c the left operand is a + b, and dropping both at once is no likely slip.
    left_is_single = tree.binding(left) != tree.binding(node)
    match operator:
        case "+" | "-":
            yield Change(tree.Binary("-" if operator == "+" else "+", left, right), "a flipped sign")
            yield Change(left, f"{to_text(right)} dropped")
            if left_is_single:
                yield Change(right if operator == "+" else _negated(right), f"{to_text(left)} dropped")
        case "*" | "@":
            yield Change(left, f"{to_text(right)} dropped")
            if left_is_single:
                yield Change(right, f"{to_text(left)} dropped")
            # With a vector, the other order has no meaning on paper, so no reader could copy that slip.
            if operator == "@" and len(shape_of(node, context.shapes)) == 2:
                yield Change(tree.Binary("@", right, left), "the order of a product swapped")
        case "/":
            yield Change(left, f"{to_text(right)} dropped", rescales=True)
            yield Change(tree.Binary("*", left, right), "multiplied, not divided", rescales=True)
        case "^":
            if isinstance(right, tree.Number):
                yield _changed_exponent(tree.Binary("^", left, tree.number(right.value + 1)))
                yield _changed_exponent(tree.Binary("^", left, tree.number(right.value - 1)))
            else:
                yield _changed_exponent(tree.Binary("^", left, tree.Binary("+", right, tree.number(1))))
        case _:
            assert_never(operator)


def _changed_exponent(power: Node) -> Change:
    match power:
        case tree.Binary("^", base, tree.Number(1)):
            power = base
    return Change(power, "a changed exponent", rescales=True)


def _times(factor: float, node: Node) -> Node:
    """The multiple, as a person would write it: twice 2 * x is 4 * x."""
    match node:
        case tree.Number(value, _, unit):
            return tree.number(value * factor, unit)
        case tree.Binary("*" | "/" | "@" as operator, left, right):
            return tree.Binary(operator, _times(factor, left), right)
        case tree.Negative(operand):
            return tree.Negative(_times(factor, operand))
    return tree.Binary("*", tree.number(factor), node)


def _negated(node: Node) -> Node:
    """The negative, as a person would write it: with the sign on the first factor."""
    match node:
        case tree.Binary("*" | "/" | "@" as operator, left, right):
            return tree.Binary(operator, _negated(left), right)
    return tree.negated(node)
