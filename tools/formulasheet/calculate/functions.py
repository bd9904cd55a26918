"""Symbols that are functions: reading the expression that is given for one, and putting it into the equations."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from formulasheet.calculate.given import Input, read_given
from formulasheet.equations import tree
from formulasheet.equations.complex_numbers import is_complex
from formulasheet.equations.conditions import Condition
from formulasheet.equations.derivative import of_workable_size, worked_out
from formulasheet.equations.printers.text import to_text
from formulasheet.equations.shapes import shape_of
from formulasheet.equations.tree import Node
from formulasheet.errors import SheetError, about
from formulasheet.naming import unused_name
from formulasheet.quantities.dimension import Dimension
from formulasheet.records.formula import Formula
from formulasheet.records.meaning import read_expression
from formulasheet.records.symbols import Symbol


def how_to_give(symbol: Symbol) -> str:
    example = f"2 * {symbol.of[0]}"
    for _ in symbol.shape:
        example = f"[{example}, ...]"
    return f'Give {symbol.name} as an expression in {", ".join(symbol.of)}, like {symbol.name}="{example}"'


def read_function(formula: Formula, symbol: Symbol, given: Any) -> Input | None:
    """The function that is given; None if it is a number or a quantity, which is its value at the point."""
    with about(symbol.name):
        if hasattr(given, "free_symbols"):
            given = _sympy_text(given)
        elif callable(given):
            raise SheetError("a Python function cannot be solved or differentiated", how_to_give(symbol))
        node = _expression(formula, symbol, given) if isinstance(given, str) else None
        if node is None:
            return None
        if is_complex(node, formula.complex_names) and not symbol.is_complex:
            raise SheetError(f"'{given}' is complex, and the symbol is real", "Take its abs, re or im")
        shape = shape_of(node, formula.shapes)
        differ = (a != b for a, b in zip(shape, symbol.shape, strict=False) if type(a) is type(b))
        if len(shape) != len(symbol.shape) or any(differ):
            cause = f"'{given}' has shape {list(shape)}, but needs {list(symbol.shape)}"
            raise SheetError(cause, "Write a vector like '[v, -k * x]'")
    return Input(np.zeros(()), np.zeros(()), expression=node)


def _expression(formula: Formula, symbol: Symbol, text: str) -> Node | None:
    """The text as an expression; None if it is a quantity. Symbols come before units: '2 * t' is not two tonnes."""
    try:
        node = read_expression(text, formula.symbols)
    except SheetError:
        if "±" in text or _is_quantity(symbol, text):
            return None
        raise
    return None if not tree.names(node) and _is_quantity(symbol, text) else node


def _is_quantity(symbol: Symbol, text: str) -> bool:
    with suppress(SheetError):
        read_given(text, symbol.unit)
        return True
    return False


def _sympy_text(expression: Any) -> str:
    from formulasheet.equations.printers.symbolic import from_sympy

    if not getattr(expression, "is_Matrix", False):
        return to_text(from_sympy(expression))
    rows = [", ".join(map(_sympy_text, row)) for row in expression.tolist()]
    return f"[{', '.join(rows if expression.cols == 1 else (f'[{row}]' for row in rows))}]"


def with_functions(formula: Formula, inputs: Mapping[str, Input], sizes: Mapping[str, int]) -> Formula:
    """The formula with each function that is given or defined put in, and with its derivatives worked out.

    What is given in SI need not pass the check of units, so neither need the new equations.
    """
    given = {name: each.expression for name, each in inputs.items() if each.expression is not None}
    defined: dict[str, Node] = {}
    for equation, when in zip(formula.equations, formula.whens, strict=True):
        if equation.definition and not when and formula.symbols[equation.definition[0]].of:
            defined.setdefault(*equation.definition)
    expander = _Expander(formula, given, {**defined, **given}, _constant_functions(formula, inputs), sizes)

    def expanded(chains: Condition) -> Condition:
        return tuple(chain.map(expander.of) for chain in chains)

    return replace(
        formula,
        equations=expanded(formula.equations),
        whens=tuple(map(expanded, formula.whens)),
        assumes=expanded(formula.assumes),
    )


def _constant_functions(formula: Formula, inputs: Mapping[str, Input]) -> set[str]:
    """Functions that are given a number, although no equation has a use for their value at the point."""
    nodes = [node for equation in formula.equations for node in tree.walk(equation)]
    taken = {node.name for node in nodes if isinstance(node, tree.Name)}
    taken.update(name for node in nodes if isinstance(node, tree.Derivative) for name in tree.names(node))
    return {name for name, each in inputs.items() if each.expression is None} - taken


@dataclass(frozen=True)
class _Expander:
    """Rewrites a tree with the known functions put in, and their derivatives worked out.

    `bodies` has the expression of each function that is `given`, or that the record defines.

    A defined one keeps its name at the point, so that its value can be an input or a result.
    """

    formula: Formula
    given: Mapping[str, Node]
    bodies: Mapping[str, Node]
    constant: set[str]
    sizes: Mapping[str, int]
    #: The parameters and variables that stand for themselves here, even if they are functions.
    held: frozenset[str] = frozenset()
    is_at_the_point: bool = True
    #: The functions inside whose expressions this is.
    around: tuple[str, ...] = ()

    def of(self, node: Node) -> Node:
        if isinstance(node, tree.Derivative):
            return self._with_held(node) if node.held else self._derivative(node)
        node = tree.with_children(node, [self.of(child) for child in tree.children(node)])
        if isinstance(node, tree.Applied):
            return self._applied(node)
        known = self.given if self.is_at_the_point else self.bodies
        if isinstance(node, tree.Name) and node.name in known and node.name not in self.held:
            return self._body(node.name) or node
        return node

    def _body(self, name: str) -> Node | None:
        """None for a definition that leads back to itself."""
        if name not in self.around:
            return of_workable_size(replace(self, around=(*self.around, name)).of(self.bodies[name]))
        if self.given.keys() >= set(self.around):
            cause = f"{name} is given in terms of itself"
            raise SheetError(cause, how_to_give(self.formula.symbols[name]))
        return None

    def _applied(self, node: tree.Applied) -> Node:
        if node.name in self.constant or node.arguments == tuple(map(tree.Name, node.parameters)):
            return self.of(tree.Name(node.name))
        inside = replace(self, held=frozenset(node.parameters), is_at_the_point=False)
        body = inside._body(node.name) if node.name in self.bodies else None
        if body is None or tree.has_derivative(body) or not self._is_settled(body, node.parameters):
            return node
        outer = set().union(*map(tree.unbound, node.arguments))
        body = tree.transform(body, partial(_renamed, taken=outer))
        return self.of(tree.substitute(body, dict(zip(node.parameters, node.arguments, strict=True))))

    def _derivative(self, node: tree.Derivative) -> Node:
        """The derivative worked out, if its operand holds a function and all that moves with the variable is known."""
        formula, named = self.formula, tree.names(node.operand)
        functions = [formula.symbols[name] for name in named if formula.symbols[name].of]
        others = {name for each in functions for name in each.of} - {node.variable, *named}
        held = {node.variable, *(others if node.kind == "partial" else ())}
        operand = replace(self, held=frozenset(held), is_at_the_point=False).of(node.operand)
        is_in_time = node.kind == "diff" and not node.by_bound_name and self._is_time(node.variable)
        rates = formula.rates if is_in_time else {}
        unknown_rates = (
            others.intersection(tree.names(operand)).difference(rates) if node.kind == "diff" else ()
        )
        shapes: Any = {
            n: tuple(self.sizes.get(str(s), s) for s in shape) for n, shape in formula.shapes.items()
        }
        is_sized = all(isinstance(size, int) for n in (*named, node.variable) for size in shapes.get(n, ()))
        is_known = not tree.has_derivative(operand) and self._is_settled(operand, tuple(held))
        if not functions or unknown_rates or not is_sized or not is_known:
            return node
        found = worked_out(replace(node, operand=operand), {}, rates, shapes)
        # A rate that is a function has a slope of its own, which a second derivative would miss.
        if node.order > 1 and any(formula.symbols[rates[n]].of for n in tree.names(operand) if n in rates):
            return node
        return self.of(found)

    def _with_held(self, node: tree.Derivative) -> Node:
        """Such as partial(S, T)_p. The operand and the whole state must be known in terms of the coordinates."""
        inside = replace(self, held=frozenset(node.coordinates), is_at_the_point=False)
        state = {n: inside.of(tree.Name(n)) for n in (node.variable, *node.held) if n not in node.coordinates}
        operand = inside.of(node.operand)
        parts = (operand, *state.values())
        is_known = all(not tree.has_derivative(p) and self._is_settled(p, node.coordinates) for p in parts)
        if not is_known or any(self.formula.symbols[name].shape for name in tree.names(node)):
            return node
        return self.of(worked_out(replace(node, operand=operand), state, {}, {}))

    def _is_time(self, name: str) -> bool:
        return bool(np.all(self.formula.symbols[name].unit.dimension == Dimension.of({"s": 1})))

    def _is_settled(self, body: Node, variables: tuple[str, ...]) -> bool:
        """Whether no symbol in it moves with these variables unseen: as a function, or by another equation."""
        moving = {name for name, symbol in self.formula.symbols.items() if set(symbol.of) & set(variables)}
        moving.update(variables)
        equations = self.formula.equations
        for node in (node for equation in equations for node in tree.walk(equation)):
            match node:
                case tree.Derivative(_, tree.Name(name), by) if (
                    by in variables and name not in self.formula.rates
                ):
                    moving.add(name)
        for equation in equations * len(equations):
            if not moving.isdisjoint(
                node.name for node in tree.walk(equation) if isinstance(node, tree.Name)
            ):
                moving.update(equation.lone_names[:1])
        is_applied = any(isinstance(node, tree.Applied) for node in tree.walk(body))
        return not is_applied and moving.difference(variables).isdisjoint(tree.names(body))


def _renamed(node: Node, taken: set[str]) -> Node:
    """A sum or an integral gets a new variable if its own is `taken` by one around it."""
    if not isinstance(node, tree.Binder) or node.variable not in taken:
        return node
    inner = (part.variable for part in tree.walk(node) if isinstance(part, tree.Binder))
    name = unused_name(node.variable, {*taken, *inner, *tree.unbound(node)})
    return replace(node, variable=name, body=tree.with_bound(node.body, node.variable, tree.BoundName(name)))
