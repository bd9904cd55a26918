"""A tree as text in the equation language."""

from collections.abc import Sequence
from typing import assert_never

from formulasheet.equations import tree
from formulasheet.equations.tree import Equation, Node


def to_text(node: Node | Equation) -> str:
    match node:
        case tree.Name(name) | tree.BoundName(name):
            return name
        case tree.Binary():
            if node.operator == "^":
                return f"{_held(node.left, tree.ATOM)}^{_held(node.right, tree.SIGN)}"
            own = tree.binding(node)
            return f"{_held(node.left, own)} {node.operator} {_held(node.right, own + 1)}"
        case tree.Number():
            return f"{node.text} {node.unit}" if node.unit and node.unit.factors else node.text
        case tree.Pi():
            return "pi"
        case tree.Group():
            return f"({to_text(node.inner)})"
        case tree.Negative():
            return f"-{_held(node.operand, tree.POWER)}"
        case tree.Call():
            return f"{node.function}({', '.join(map(to_text, node.arguments))})"
        case tree.Derivative():
            order = f", {node.order}" if node.order > 1 else ""
            return f"{node.kind}({to_text(node.operand)}, {node.variable}{order})"
        case tree.Array():
            return f"[{', '.join(map(to_text, node.entries))}]"
        case tree.Entry():  # Counted from 1, as in print.
            return f"{_held(node.array, tree.ATOM)}{[place + 1 for place in node.index]}"
        case Equation():
            return chained([to_text(side) for side in node.sides], node.relations)
    assert_never(node)


def chained(sides: Sequence[str], relations: Sequence[str]) -> str:
    """Sides that are written already, with the relations between them."""
    rest = (f" {relation} {side}" for relation, side in zip(relations, sides[1:], strict=True))
    return sides[0] + "".join(rest)


def _held(node: Node, needed: int) -> str:
    return to_text(node) if tree.binding(node) >= needed else f"({to_text(node)})"
