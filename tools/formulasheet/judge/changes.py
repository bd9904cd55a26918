"""The changes that can be made to one side of an equation, at every place in it. `planting.py` picks among them."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from types import MappingProxyType
from typing import NamedTuple, assert_never

from formulasheet.equations import tree
from formulasheet.equations.functions import ALL_FUNCTIONS
from formulasheet.equations.parser import apply_to_arguments
from formulasheet.equations.printers.text import to_text
from formulasheet.equations.shapes import Shape, shape_of
from formulasheet.equations.tree import Node
from formulasheet.quantities.unit import Unit

#: A threshold of `cases` is moved by this share, up and down.
THRESHOLD_SHIFT = 0.1


class Context(NamedTuple):
    """What the changes must know of an equation's symbols. `alike` has those that each could be mistaken for."""

    alike: Mapping[str, Sequence[str]]
    shapes: Mapping[str, Shape]
    #: Those that the evidence gives as expressions, by which nothing can be differentiated.
    functions: frozenset[str] = frozenset()
    #: Those that are the length of an array, and the indices of sums.
    counts: frozenset[str] = frozenset()
    #: For an equation `in_units`, the unit of each.
    units: Mapping[str, Unit] = MappingProxyType({})
    #: Of the whole record's symbols, those that are functions, with their parameters.
    parameters: Mapping[str, tuple[str, ...]] = MappingProxyType({})
    complex_names: frozenset[str] = frozenset()

    def states(self, node: tree.Derivative) -> list[str]:
        """What could be held fixed in place of what this derivative holds."""
        others = (name for name, own in self.parameters.items() if set(own) == set(node.coordinates))
        return [name for name in (*node.coordinates, *others) if name not in tree.names(node.operand)]


class Change(NamedTuple):
    """A changed node, and the words for the change.

    It `rescales` if it is zero wherever the original is, as a multiple or a power of the original is.
    """

    node: Node
    description: str
    rescales: bool = False


def changes(side: Node, context: Context) -> Iterator[Change]:
    if isinstance(side, tree.Rescaled) and side.to_si:  # What is shown, and can be misprinted, is inside.
        for change in changes(side.operand, context):
            yield change._replace(node=replace(side, operand=change.node))
        return
    if isinstance(side, tree.Iterated) and side.operator == "each":
        yield from (
            change._replace(node=replace(side, body=change.node)) for change in changes(side.body, context)
        )
        return
    yield from _within(side, context, is_factor=False)
    yield Change(scaled(1.1, side), "the side 10 % off", rescales=True)


def open_children(node: Node) -> Iterator[tuple[int, Node]]:
    """The children that can be a little off, with their places. Sizes, indices and limits of sums are whole."""
    match node:
        case tree.Length() | tree.Filled() | tree.Rescaled(to_si=False) | tree.Applied(is_bare=True):
            count = 0
        case tree.Entry() | tree.Iterated() | tree.Call("matrix_power"):
            count = 1
        case _:
            count = len(tree.children(node))
    return (
        (place, part) for place, part in enumerate(tree.children(node)[:count]) if not tree.is_infinite(part)
    )


def _within(node: Node, context: Context, is_factor: bool) -> Iterator[Change]:
    """The changes of a node and of all its parts."""
    yield from _of_kind(node, context)
    if not is_factor:  # Doubling or negating one factor is the same as doing so to the whole product.
        yield Change(scaled(2, node), "a factor 2", rescales=True)
        yield Change(scaled(0.5, node), "a factor ½", rescales=True)
        yield Change(_negated(node), "a flipped sign", rescales=True)
    parts = tree.children(node)
    is_wrapper = isinstance(node, tree.Negative | tree.Group | tree.Derivative | tree.Entry)
    has_factors = is_wrapper or tree.binding(node) == tree.PRODUCT
    for index, part in open_children(node):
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
            return ALL_FUNCTIONS[function].keeps_zeros
    return isinstance(node, tree.Negative | tree.Group | tree.Derivative)


def _of_kind(node: Node, context: Context) -> Iterator[Change]:
    """The changes that belong to this kind of node."""
    match node:
        case tree.Name(name):
            yield _squared(node, name)
            for other in context.alike.get(name, ()):
                yield Change(tree.Name(other, shown_at=node.shown_at), f"{other} for {name}")
            if name in context.counts:
                yield from _miscounted(node)
            if name in context.complex_names:
                yield Change(tree.Call("conj", (node,)), f"the conjugate of {name}")
        case tree.Binary():
            yield from _of_operation(node, context)
        case tree.Call():
            row = ALL_FUNCTIONS[node.function]
            for description, rule in row.planted.items():
                yield Change(apply_to_arguments(rule, node), description, row.keeps_zeros)
        case tree.Derivative():
            yield from _of_derivative(node, context)
        case tree.Constant():
            if node == tree.IMAGINARY:
                yield Change(tree.Negative(node), "−j for j")
        case tree.BoundName() | tree.Length() | tree.Applied() | tree.Rescaled():
            yield from _of_stand_in(node, context)
        case tree.Entry():
            yield _squared(node, to_text(node))
            yield from _of_entry(node)
        case tree.Iterated() | tree.Integral():
            yield from _of_limits(node)
        case tree.Cases():
            yield from _of_cases(node)
        case tree.Array() | tree.Block():
            yield from _of_blocks(node)
        case tree.Evaluated():
            yield Change(replace(node, limits=node.limits[::-1]), "the limits swapped")
            if len(node.limits) == 2:
                yield Change(replace(node, limits=node.limits[1:]), "the lower limit dropped")
            elif tree.is_zero(node.limits[0]):
                yield Change(replace(node, limits=(tree.number(1),)), "1 for 0")
        case tree.Number() | tree.Negative() | tree.Group() | tree.Filled():
            pass  # A factor, a sign and the changes of its parts are all that can go wrong here.
        case _:
            assert_never(node)


def _of_derivative(node: tree.Derivative, context: Context) -> Iterator[Change]:
    lower = replace(node, order=node.order - 1) if node.order > 1 else node.operand
    yield Change(lower, "a derivative dropped")
    for place, name in enumerate(node.held):
        for other in context.states(node):
            if other not in (node.variable, *node.held):
                held = (*node.held[:place], other, *node.held[place + 1 :])
                yield Change(replace(node, held=held), f"{other} held fixed, not {name}")
    if not node.by_bound_name and not node.held:
        for other in context.alike.get(node.variable, ()):
            if other not in context.functions:
                yield Change(replace(node, variable=other), f"{other} for {node.variable}")


def _of_stand_in(
    node: tree.BoundName | tree.Length | tree.Applied | tree.Rescaled, context: Context
) -> Iterator[Change]:
    """The changes of a node that is shown as a symbol but is no `Name`, such as an index or a length."""
    yield _squared(node, to_text(node))
    match node:
        case tree.Length():
            yield from _miscounted(node)
        case tree.BoundName(name) if name in context.counts:
            yield from _miscounted(node)
        case tree.Applied(name):
            if name in context.complex_names:
                yield Change(tree.Call("conj", (node,)), f"the conjugate of {name}")
            for other in context.alike.get(name, ()):
                yield Change(replace(node, name=other), f"{other} for {name}")
        case tree.Rescaled(tree.Name(name)):
            for other in context.alike.get(name, ()):
                yield Change(tree.Rescaled(tree.Name(other), context.units[other]), f"{other} for {name}")


def _squared(node: Node, text: str) -> Change:
    return Change(tree.Binary("^", node, tree.number(2)), f"{text} squared", rescales=True)


def _miscounted(node: Node) -> Iterator[Change]:
    for moved in _off_by_one(node):
        yield Change(moved, f"{to_text(moved)} for {to_text(node)}")


def _of_operation(node: tree.Binary, context: Context) -> Iterator[Change]:
    operator, left, right = node.operator, node.left, node.right
    # In a + b + c the left operand is a + b, and dropping both at once is no likely slip.
    left_is_single = tree.binding(left) != tree.binding(node)
    match operator:
        case "+" | "-":
            yield Change(tree.Binary("-" if operator == "+" else "+", left, right), "a flipped sign")
            is_count = isinstance(left, tree.Length) or (
                isinstance(left, tree.Name) and left.name in context.counts
            )
            yield Change(
                left, f"{to_text(left)} for {to_text(node)}" if is_count else f"{to_text(right)} dropped"
            )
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


def _negated(node: Node) -> Node:
    """The negative, as a person would write it: with the sign on the first factor."""
    match node:
        case tree.Binary("*" | "/" | "@" as operator, left, right):
            return tree.Binary(operator, _negated(left), right)
    return tree.negated(node)


def _off_by_one(node: Node) -> tuple[Node, Node]:
    """One less and one more, as a person would write them: n − 1 becomes n − 2 and n."""
    return tree.shifted(node, -1), tree.shifted(node, 1)


def _of_entry(node: tree.Entry) -> Iterator[Change]:
    for place, index in enumerate(node.index, 1):
        for moved in _off_by_one(index):
            yield Change(tree.replaced(node, (place,), moved), "an index off by one")
    if len(node.index) == 2:
        yield Change(replace(node, index=node.index[::-1]), "the indices swapped")


def _of_limits(node: tree.Iterated | tree.Integral) -> Iterator[Change]:
    yield Change(replace(node, limits=node.limits[::-1]), "the limits swapped")
    low, high = node.limits
    if isinstance(node, tree.Integral):
        if tree.is_zero(low):
            yield Change(
                replace(node, limits=(tree.negated(high), high)), "the range taken on both sides of 0"
            )
        elif not tree.is_zero(high):
            yield Change(replace(node, limits=(tree.number(0), high)), "0 for the lower limit")
        return
    for place, limit in enumerate(node.limits, 1):
        if not tree.is_infinite(limit):
            for moved in _off_by_one(limit):
                yield Change(tree.replaced(node, (place,), moved), "a limit off by one")
    if node.operator == "@":
        mirrored = tree.Binary("-", tree.Binary("+", low, high), tree.BoundName(node.variable))
        yield Change(
            replace(node, body=tree.with_bound(node.body, node.variable, mirrored)),
            "the factors in reverse",
        )
    if node.operator != "+":
        yield Change(replace(node, operator="+"), "a sum for the product")


def _of_cases(node: tree.Cases) -> Iterator[Change]:
    for first in range(len(node.values) - 1):
        values = list(node.values)
        values[first : first + 2] = values[first + 1], values[first]
        yield Change(replace(node, values=tuple(values)), "branches swapped")
    for place, side in enumerate(tree.children(node)):
        if place >= len(node.values) and not tree.is_zero(side) and _is_threshold(node, side):
            for factor in (1 + THRESHOLD_SHIFT, 1 - THRESHOLD_SHIFT):
                yield Change(tree.replaced(node, (place,), scaled(factor, side)), "a moved threshold")


def _is_threshold(node: tree.Cases, side: Node) -> bool:
    """Whether this side of a condition is a threshold: the left one if that has no symbols, and else the right."""
    return any(
        side is (link.right if tree.names(link.left) or tree.unbound(link.left) else link.left)
        for link in node.links
    )


def _of_blocks(node: tree.Block | tree.Array) -> Iterator[Change]:
    """The changes of a matrix as a whole. The planter drops those whose shapes no longer fit."""
    if isinstance(node, tree.Array):
        rows = [row.entries for row in node.entries if isinstance(row, tree.Array)]
        if len(rows) == len(node.entries) == len(rows[0]):
            yield Change(tree.Array(tuple(map(tree.Array, zip(*rows, strict=True)))), "the matrix transposed")
        return
    blocks = tree.children(node)
    for place, block in enumerate(blocks):
        if not isinstance(block, tree.Filled):
            yield Change(
                tree.replaced(node, (place,), tree.Call("transpose", (block,))), "a transposed block"
            )
        for later in range(place + 1, min(len(blocks), place + len(node.rows[0]) + 1)):
            swapped = tree.replaced(tree.replaced(node, (place,), blocks[later]), (later,), block)
            yield Change(swapped, f"the blocks {to_text(block)} and {to_text(blocks[later])} swapped")


def scaled(factor: float, node: Node) -> Node:
    """The multiple, as a person would write it: twice 2 * x is 4 * x."""
    match node:
        case tree.Number(value, text, unit):
            if unit and not unit.is_coherent:  # Its digits are in its unit, and its value in SI.
                return tree.Number(unit.to_si(float(text) * factor), f"{float(text) * factor:.15g}", unit)
            return tree.number(value * factor, unit)
        case tree.Binary("*" | "/" | "@" as operator, left, right):
            return tree.Binary(operator, scaled(factor, left), right)
        case tree.Negative(operand):
            return tree.Negative(scaled(factor, operand))
    return tree.Binary("*", tree.number(factor), node)
