"""The parts of an equation that do not vary smoothly: what must be a whole number, and what jumps."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial, reduce

from formulasheet.equations import tree
from formulasheet.equations.parser import apply_rule
from formulasheet.equations.tree import Equation, Link, Node
from formulasheet.equations.values import SLACK

_HAIR = 4 * SLACK
#: Each function with its jumps moved by y, so that the value which it has on a jump reaches a little further.
_WIDENED = {"floor": "floor(x + y)", "ceil": "ceil(x - y)", "round": "round(x + sign(x) * y)"}


def counts_in(link: Link) -> Iterator[tuple[Node, str]]:
    """Each part that must be a whole number, and what it is."""
    for node in tree.walk(link):
        match node:
            case tree.Iterated(operator, _, _, limits):
                kind = "sum" if operator == "+" else "product"
                yield from ((limit, f"a limit of a {kind}") for limit in limits)
            case tree.Entry(_, index):
                yield from ((place, "an index") for place in index)
            case tree.Call("matrix_power", (_, exponent)):
                yield exponent, "the power of a matrix"


def with_jumps_widened(link: Link) -> Link:
    """The link, with its value on each jump kept for a hair on both sides of it.

    x + floor(x) comes as near to 1 as rounding can tell, just below x = 1. This shows that it is 2 there.
    """
    return link.map(partial(tree.transform, rule=_widened))


def _widened(node: Node) -> Node:
    match node:
        case tree.Call(function, (value,)) if function in _WIDENED:
            return apply_rule(_WIDENED[function], {"x": value, "y": _hair(value, least=1)})
        case tree.Call("sign", (value,)):
            return apply_rule("sign(sign(x - y) + sign(x + y))", {"x": value, "y": _hair(value)})
        case tree.Call("mod", (value, period)):
            periods = _widened(tree.Call("floor", (tree.Binary("/", value, period),)))
            return tree.Binary("-", value, tree.Binary("*", period, periods))
        case tree.Cases(_, conditions):
            moved = (
                tuple(_bound_widened(link) for each in chains for link in each.links())
                for chains in conditions
            )
            return replace(node, conditions=tuple(moved))
    return node


def _bound_widened(link: Link) -> Equation:
    if link.relation not in ("<", "<=", ">", ">="):
        return link
    hair = _hair(link.difference)
    return link.with_side(1, tree.Binary("+" if link.relation in ("<=", ">") else "-", link.right, hair))


def _hair(value: Node, least: float = 0) -> Node:
    sizes: list[Node] = [tree.Call("abs", (term,)) for _, term in tree.terms(value)]
    return tree.Binary("*", tree.number(_HAIR), reduce(partial(tree.Binary, "+"), sizes, tree.number(least)))


def marks_of_jumps(link: Link, symbol: str) -> list[Node]:
    """The expressions whose values change just where the link may jump, as this symbol moves."""
    return list(dict.fromkeys(mark for _, mark in jumps_in(link) if symbol in tree.names(mark)))


def jumps_in(root: Node | Link) -> Iterator[tuple[Node, Node]]:
    """Each part that can jump, with an expression whose value changes just where it does.

    An integral smooths the jumps of its integrand.
    """
    for node in tree.walk(root, into=lambda part: not isinstance(part, tree.Binder)):
        match node:
            case tree.Cases():
                yield node, node.numbered()
            case tree.Call("floor" | "ceil" | "round" | "sign"):
                yield node, node
            case tree.Call("mod", (value, period)):
                yield node, tree.Call("floor", (tree.Binary("/", value, period),))
            case tree.Evaluated():
                yield from jumps_in(tree.put_in(node))
            case tree.Iterated(_, body):
                yield from ((part, replace(node, operator="+", body=mark)) for part, mark in jumps_in(body))
        if isinstance(node, tree.Iterated | tree.Integral):
            yield from (jump for limit in node.limits for jump in jumps_in(limit))
