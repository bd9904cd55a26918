"""A tree as text in the equation language."""

from __future__ import annotations

from collections.abc import Sequence
from typing import assert_never

from formulasheet.equations.tree import (
    ATOM,
    POWER,
    SIGN,
    Array,
    Binary,
    Bound,
    Call,
    Derivative,
    Entry,
    Equation,
    Group,
    Name,
    Negative,
    Node,
    Number,
    Pi,
    binding,
)


def to_text(node: Node | Equation) -> str:
    match node:
        case Name(name) | Bound(name):
            return name
        case Binary():
            if node.operator == "^":
                return f"{_held(node.left, ATOM)}^{_held(node.right, SIGN)}"
            own = binding(node)
            return f"{_held(node.left, own)} {node.operator} {_held(node.right, own + 1)}"
        case Number():
            return f"{node.text} {node.unit}" if node.unit and node.unit.factors else node.text
        case Pi():
            return "pi"
        case Group():
            return f"({to_text(node.inner)})"
        case Negative():
            return f"-{_held(node.operand, POWER)}"
        case Call():
            return f"{node.function}({', '.join(map(to_text, node.arguments))})"
        case Derivative():
            order = f", {node.order}" if node.order > 1 else ""
            return f"{node.kind}({to_text(node.operand)}, {node.variable}{order})"
        case Array():
            return f"[{', '.join(map(to_text, node.entries))}]"
        case Entry():  # Counted from 1, as in print.
            return f"{_held(node.array, ATOM)}{[place + 1 for place in node.index]}"
        case Equation():
            return chained([to_text(member) for member in node.members], node.relations)
    assert_never(node)


def chained(members: Sequence[str], relations: Sequence[str]) -> str:
    """Members that are written already, with the relations between them."""
    rest = (f" {relation} {member}" for relation, member in zip(relations, members[1:], strict=True))
    return members[0] + "".join(rest)


def _held(node: Node, needed: int) -> str:
    return to_text(node) if binding(node) >= needed else f"({to_text(node)})"
