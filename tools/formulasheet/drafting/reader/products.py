"""What two factors side by side mean, by their shapes."""

import itertools
from functools import reduce

from formulasheet.drafting.reader.atoms import Unreadable
from formulasheet.drafting.reader.scope import Scope
from formulasheet.equations import tree
from formulasheet.equations.tree import Node

_SCALARS = "hkst"  # A step, a count, a frequency, a time.


def product(scope: Scope, factors: list[Node]) -> Node:
    # Where one factor is a vector or a matrix in plain type, so is a capital beside it, and a small letter after it.
    for left, right in itertools.pairwise(factors):
        if scope.is_unmarked_array(left) and isinstance(right, tree.Name) and right.name[0] not in _SCALARS:
            scope.mark_as_array(right)
        if scope.is_unmarked_array(right) and isinstance(left, tree.Name) and left.name[0].isupper():
            scope.mark_as_array(left)
    return reduce(lambda left, right: times(scope, left, right), factors)


def times(scope: Scope, left: Node, right: Node) -> Node:
    first, second = len(scope.shape(left)), len(scope.shape(right))
    is_inner_product = not first and isinstance(left, tree.Binary) and left.operator == "@"
    # Without this refusal, the Q of xᵀQx could pass for a vector.
    if is_inner_product and second and not scope.vocabulary.is_complete:
        raise Unreadable("three vectors stand side by side")
    if not first or not second:
        return tree.Binary("*", left, right)
    if first == 1 and not scope.is_row(left):
        if not scope.is_row(right):
            raise Unreadable("a column vector stands before a vector or a matrix, with no sign between them")
        is_transposed = isinstance(right, tree.Call) and right.function == "transpose"
        return tree.Call("outer", (left, tree.children(right)[0] if is_transposed else right))
    return tree.Binary("@", left, right)


def joined_by(scope: Scope, sign: str, left: Node, factors: list[Node]) -> Node:
    """A dot or a cross is a plain product, unless there is a vector on each side of it."""
    right = product(scope, factors)
    if len(scope.shape(right)) == 1 and sign in "·×":
        if len(scope.shape(left)) == 1 and not (scope.is_row(left) or scope.is_row(right)):
            return tree.Call("dot" if sign == "·" else "cross", (tree.ungrouped(left), tree.ungrouped(right)))
        if sign == "×" and isinstance(left, tree.Call) and left.function == "dot":
            return tree.Call("dot", (left.arguments[0], tree.Call("cross", (left.arguments[1], right))))
    return product(scope, [left, *factors])


def with_minus(node: Node) -> Node:
    """The minus goes on the first factor, where it needs no brackets."""
    if isinstance(node, tree.Binary) and node.operator in ("*", "/", "@"):
        return tree.Binary(node.operator, with_minus(node.left), node.right)
    return tree.Negative(node)
