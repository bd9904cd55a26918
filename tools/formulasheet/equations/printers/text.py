"""A tree as text in the equation language."""

import itertools
from collections.abc import Iterable, Sequence
from typing import assert_never

from formulasheet.equations import tree
from formulasheet.equations.functions import ALL_FUNCTIONS
from formulasheet.equations.tree import Equation, Node

_WORDS = {"+": "sum", "*": "product", "@": "product", tree.Integral: "integral", tree.Evaluated: "at"}


def to_text(node: Node | Equation) -> str:
    match node:
        case tree.Name():
            if node.shown_at:
                return f"{node.name}[{', '.join(node.shown_at)}]"
            return f"{node.name}({', '.join(node.shown_with)})" if node.shown_with else node.name
        case tree.BoundName() | tree.Constant() | tree.Length():
            return node.name
        case tree.Binary():
            if node.operator == "^":
                return f"{_held(node.left, tree.ATOM)}^{_held(node.right, tree.NEGATION)}"
            own = tree.binding(node)
            return f"{_held(node.left, own)} {node.operator} {_held(node.right, own + 1)}"
        case tree.Number():
            return f"{node.text} {node.unit}" if node.unit and node.unit.factors else node.text
        case tree.Group():
            return f"({to_text(node.inner)})"
        case tree.Negative():
            return f"-{_held(node.operand, tree.POWER)}"
        case tree.Call():
            name = ALL_FUNCTIONS[node.function].typed_as or node.function
            return (
                to_text(tree.Binary("^", *node.arguments))
                if name == "^"
                else f"{name}({_listed(node.arguments)})"
            )
        case tree.Derivative():
            order = f", {node.order}" if node.order > 1 else ""
            held = (
                f"_({', '.join(node.held)})"
                if len(node.held) > 1
                else "".join(f"_{name}" for name in node.held)
            )
            return f"{node.kind}({to_text(node.operand)}, {node.variable}{order}){held}"
        case tree.Array():
            merged = node.is_either and with_both_signs(*map(to_text, node.entries), signs=("±", "∓"))
            return merged or f"[{_listed(node.entries)}]"
        case tree.Entry():
            return f"{_held(node.array, tree.ATOM)}[{_listed(node.index)}]"
        case tree.Block():
            if node.is_flat:
                return f"[{_listed(tree.children(node))}]"
            return f"[{', '.join(f'[{_listed(row)}]' for row in node.rows)}]"
        case tree.Filled():
            if node.is_inferred:
                return "eye" if node.kind == "eye" else "0"
            return f"{node.kind}({_listed(node.sizes)})"
        case tree.Iterated() if node.operator == "each":
            return to_text(node.body)
        case tree.Iterated() | tree.Integral() | tree.Evaluated():
            word = _WORDS[node.operator if isinstance(node, tree.Iterated) else type(node)]
            return (
                f"{word}({_listed((node.body, tree.BoundName(node.variable), *map(_quoted, node.limits)))})"
            )
        case tree.Cases():
            conditions = [" and ".join(map(condition_as_typed, chains)) for chains in node.conditions]
            pairs = itertools.zip_longest(map(to_text, node.values), conditions)
            return f"cases({', '.join(part for pair in pairs for part in pair if part)})"
        case tree.Applied():
            return node.name if node.is_bare else f"{node.name}({_listed(map(_quoted, node.arguments))})"
        case tree.Rescaled():
            return to_text(node.operand)
        case Equation():
            return chained([to_text(side) for side in node.sides], node.relations)
    assert_never(node)


def with_both_signs(*written: str, signs: tuple[str, str]) -> str | None:
    """Two texts as one with these signs for ± and ∓; None if they differ in more than signs."""
    (upper, lower), merged = written, ""
    while upper or lower:
        pair = upper[:1] + lower[:1]
        if upper[:1] == lower[:1] or pair in ("+-", "-+"):
            merged += {"+-": signs[0], "-+": signs[1]}.get(pair, upper[0])
            upper, lower = upper[1:], lower[1:]
        elif lower[:1] == "-":
            merged, lower = merged + signs[0], lower[1:]
        elif upper[:1] == "-":
            merged, upper = merged + signs[1], upper[1:]
        else:
            return None
    return merged if merged != written[0] else None


def chained(sides: Sequence[str], relations: Sequence[str]) -> str:
    """Sides that are written already, with the relations between them."""
    rest = (f" {relation} {side}" for relation, side in zip(relations, sides[1:], strict=True))
    return sides[0] + "".join(rest)


def condition_as_typed(chain: Equation) -> str:
    """With its quantities in quotes."""
    return to_text(chain.map(_quoted))


def _quoted(root: Node) -> Node:
    """Inside an equation, a quantity is in quotes."""

    def quoted(node: Node) -> Node:
        has_unit = isinstance(node, tree.Number) and node.unit and node.unit.factors
        return tree.BoundName(f"'{to_text(node)}'") if has_unit else node

    return tree.transform(root, quoted)


def _listed(nodes: Iterable[Node]) -> str:
    return ", ".join(map(to_text, nodes))


def _held(node: Node, needed: int) -> str:
    return to_text(node) if tree.binding(node) >= needed else f"({to_text(node)})"
