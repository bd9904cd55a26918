"""The numbers, constants and terms of a formula: the parts that a misprint can make a little too large or small."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np

from formulasheet.equations import tree
from formulasheet.equations.dimensions import UnitMismatch
from formulasheet.equations.tree import Node
from formulasheet.judge.changes import open_children
from formulasheet.records.formula import Formula


@dataclass(frozen=True)
class Part:
    """A number, a constant or a term of a formula.

    `path` leads to it in the side at `index` of equation `number`. A constant has no such place.
    """

    kind: Literal["number", "constant", "term"]
    node: Node
    number: int | None = None
    index: int = 0
    path: tuple[int, ...] = ()
    is_in_exponent: bool = False
    #: For a constant that is a vector or a matrix, the place of this entry, counted from 0.
    place: tuple[int, ...] = ()

    @property
    def constant(self) -> str:
        return tree.names(self.node)[0]

    def scaled_value(self, value: Any, factor: float) -> Any:
        """A value of its constant, or a batch of them, with this part multiplied."""
        if not self.place:
            return factor * value
        changed: Any = np.array(value)
        changed[(..., *self.place)] *= factor
        return changed

    def scaled_side(self, formula: Formula, factor: float) -> Node:
        """Its side, with this part multiplied."""
        assert self.number is not None
        side = formula.equations[self.number - 1].sides[self.index]
        return tree.replaced(side, self.path, tree.Binary("*", tree.number(factor), self.node))

    def breaks_units(self, formula: Formula, factor: float) -> bool:
        """Whether the units disagree once it is multiplied, as they do for the exponent of a length."""
        if not self.is_in_exponent or self.number is None:
            return False
        equation = formula.equations[self.number - 1].with_side(self.index, self.scaled_side(formula, factor))
        try:
            formula.dimensions.of_equation(equation)
        except UnitMismatch:
            return True
        return False

    def scaled_formula(self, formula: Formula, factor: float) -> Formula:
        """The formula with this constant's value multiplied."""
        symbol = replace(
            formula.symbols[self.constant], value=self.scaled_value(formula.constants[self.constant], factor)
        )
        return replace(formula, symbols={**formula.symbols, symbol.name: symbol})


def parts_of(formula: Formula) -> list[Part]:
    """Every part, in reading order, and then the constants. A 0 is none, since no factor changes it."""
    parts: list[Part] = []
    for number, equation in enumerate(formula.equations, 1):
        for index, side in enumerate(equation.sides):
            # In y = 2 * x, the lone y would only repeat what is said of the other side.
            is_term = index > 0 or not isinstance(tree.ungrouped(side), tree.Name)
            parts += _within(Part("term", side, number, index), is_term)
    used = {name for equation in formula.equations for name in tree.names(equation)}
    used -= {name for name, symbol in formula.symbols.items() if symbol.codata}  # Their values are published.
    for name, value in formula.constants.items():
        if name not in used or formula.is_definition:
            continue
        for place in np.ndindex(np.shape(value)):
            entry = tree.Entry(tree.Name(name), tuple(tree.number(index + 1) for index in place))
            if np.asarray(value)[place]:
                parts.append(Part("constant", entry if place else entry.array, place=place))
    return parts


def _within(part: Part, is_term: bool) -> Iterator[Part]:
    node = part.node
    if isinstance(node, tree.Number | tree.Constant):
        if not tree.is_zero(node):
            yield replace(part, kind="number")
        return
    has_terms = tree.binding(node) == tree.SUM or isinstance(node, tree.Array | tree.Block | tree.Cases)
    is_wrapper = isinstance(node, tree.Group | tree.Negative)
    if isinstance(node, tree.Rescaled):
        has_terms, is_wrapper = False, node.to_si
    if isinstance(node, tree.Iterated) and node.operator == "each":
        has_terms, is_wrapper = False, True
    is_zeros = isinstance(node, tree.Filled) and node.kind == "zeros"
    if is_term and not has_terms and not is_wrapper and not is_zeros:
        yield part
    for place, child in open_children(node):
        is_in_exponent = part.is_in_exponent or (tree.binding(node) == tree.POWER and place == 1)
        inner = Part("term", child, part.number, part.index, (*part.path, place), is_in_exponent)
        is_condition = isinstance(node, tree.Cases) and place >= len(node.values)
        yield from _within(inner, (has_terms and not is_condition) or (is_wrapper and is_term))
