"""Slopes of integrals and sums whose far tail divides by an exponential that overflows, as Planck's law does."""

from dataclasses import replace

from formulasheet.equations import tree
from formulasheet.equations.tree import Equation, Node

_EXPONENTIALS = {"exp", "sinh", "cosh"}
#: With a divisor above the first and a dividend below the second, a quotient and its slope are as good as 0.
_HUGE, _MODEST = tree.number(1e250), tree.number(1e100)


def without_overflow(slope: Node) -> Node:
    """The slope, with 0 where the quotient rule's (x / y) * (dy / y) would be 0 times ∞ / ∞ in such a tail."""

    def in_tail(node: Node) -> Node:
        if isinstance(node, tree.Binder) and (tree.is_endless(node) or isinstance(node, tree.Integral)):
            return replace(node, body=tree.transform(node.body, _guarded))
        return node

    return tree.transform(slope, in_tail)


def _guarded(node: Node) -> Node:
    match node:
        case tree.Binary("*", first, tree.Binary("/", _, y)) if tree.functions_in(y) & _EXPONENTIALS:
            (_, quotient), *others = tree.terms(first)
            if (
                not others
                and isinstance(quotient, tree.Binary)
                and (quotient.operator, quotient.right) == ("/", y)
            ):
                above, below = (tree.Call("modulus", (part,)) for part in (quotient.left, y))
                is_lost = (Equation((above, _MODEST), ("<",)), Equation((below, _HUGE), (">",)))
                return tree.Cases((tree.number(0), node), (is_lost,))
    return node
