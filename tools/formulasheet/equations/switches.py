"""Where an expression passes from one form to another."""

from collections.abc import Iterator

from formulasheet.equations import tree
from formulasheet.equations.functions import ALL_FUNCTIONS
from formulasheet.equations.tree import Node

#: The functions whose value jumps.
STEPPED = ("sign", "floor", "ceil", "round", "mod", "arg", "atan2")


def switches_of(node: Node) -> Iterator[Node]:
    """The expressions at whose zeros this node, and none of its parts, changes its form."""
    if isinstance(node, tree.Cases):
        yield from (link.difference for link in node.links)
    elif isinstance(node, tree.Call) and ALL_FUNCTIONS[node.function].switches:
        first, *others = node.arguments
        yield tree.Binary("-", first, others[0]) if others else first


def kinks(integral: tree.Integral) -> list[Node]:
    """The expressions at whose zeros the integrand may jump, bend or peak: its switches, and x − μ or x itself."""
    found: dict[Node, None] = {tree.BoundName(integral.variable): None}
    for node in tree.walk_same_scope(integral.body):
        is_difference = isinstance(node, tree.Binary) and node.operator in ("+", "-")
        for part in (node,) if is_difference else switches_of(node):
            if integral.variable in tree.unbound(part):
                found[part] = None
    return list(found)


def may_jump(integral: tree.Integral) -> bool:
    """Whether the integrand, or its slope, may jump."""
    return any(
        integral.variable in tree.unbound(node)
        for node in tree.walk(integral.body)
        if any(switches_of(node)) or (isinstance(node, tree.Call) and node.function in STEPPED)
    )
