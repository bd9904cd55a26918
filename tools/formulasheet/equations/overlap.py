"""Whether two conditions can be seen, from their form alone, never to hold together."""

import itertools
from collections.abc import Iterator

from formulasheet.equations import tree
from formulasheet.equations.conditions import Condition, links_of
from formulasheet.equations.tree import Node
from formulasheet.equations.values import constant_value


def exclude_each_other(first: Condition, second: Condition) -> bool:
    """True for x < a and x >= a, or for x < 1 and x > 2. False means only that their form does not show it."""
    for (a, b, strict), (c, d, also_strict) in itertools.product(_orders(first), _orders(second)):
        # a ≤ b ≤ c ≤ d ≤ a is impossible if any step is strict.
        gaps = [gap for gap in (_gap(b, c), _gap(d, a)) if gap is not None and gap >= 0]
        if len(gaps) == 2 and (strict or also_strict or any(gaps)):
            return True
    return False


def _orders(condition: Condition) -> Iterator[tuple[Node, Node, bool]]:
    """Each lower and higher side, and whether they must differ."""
    for link in links_of(condition):
        if link.relation in ("<", "<=", "="):
            yield link.left, link.right, link.relation == "<"
        if link.relation in (">", ">=", "="):
            yield link.right, link.left, link.relation == ">"


def _gap(low: Node, high: Node) -> float | None:
    if tree.without_groups(low) == tree.without_groups(high):
        return 0.0
    start, end = constant_value(low), constant_value(high)
    return None if start is None or end is None else end - start
