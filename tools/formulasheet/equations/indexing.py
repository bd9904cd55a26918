"""The values that an index runs over, where the author has given no limits."""

from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from formulasheet.equations import tree
from formulasheet.equations.shapes import Shape, shape_of
from formulasheet.equations.tree import Node


class IndexUse(NamedTuple):
    """One use of an index in an entry, along an axis of this `size`.

    The `shift` is 1 for x[i + 1], and None for x[2 * i].
    """

    entry: tree.Entry
    size: int | str
    shift: int | None


def uses_of(variable: str, roots: Iterable[Node], shapes: Mapping[str, Shape]) -> Iterator[IndexUse]:
    for entry in (node for root in roots for node in tree.walk(root) if isinstance(node, tree.Entry)):
        shape_of(entry, shapes)  # It refuses an entry of a scalar.
        for size, index in zip(shape_of(entry.array, shapes), entry.index, strict=False):
            if variable in tree.unbound(index):
                yield IndexUse(entry, size, _shift(tree.ungrouped(index)))


def _shift(index: Node) -> int | None:
    match index:
        case tree.BoundName():
            return 0
        case tree.Binary("+" | "-" as sign, tree.BoundName(), tree.Number(value)) if value.is_integer():
            return int(value if sign == "+" else -value)
    return None
