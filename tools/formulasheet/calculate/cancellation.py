"""Endless sums whose terms grow so large, before they cancel, that rounding is all that is left."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

import numpy as np

from formulasheet.calculate.batches import Mask, in_any_entry
from formulasheet.equations import tree
from formulasheet.equations.numerics import entry_axes
from formulasheet.equations.tree import Link
from formulasheet.equations.values import evaluate, evaluate_ranked, method_error
from formulasheet.quantities.arrays import Floats

#: A sum is lost if its error passes both these shares: of its value, and of its first terms. The second spares a
#: sum that is simply 0, as the sine's is at π.
_OF_VALUE, _OF_FIRST_TERMS = 1e-3, 1e-9
_FIRST_TERMS = 3


def lost_sums(
    link: Link, values: Mapping[str, Floats], ranks: Mapping[str, int]
) -> Iterator[tuple[tree.Iterated, Mask]]:
    """Each endless sum, and the points at which it is lost."""
    for node in tree.walk(link):
        if not isinstance(node, tree.Iterated) or not tree.is_endless(node) or tree.unbound(node):
            continue
        start = next((limit for limit in node.limits if not tree.is_infinite(limit)), tree.number(0))
        reach = tree.number(_FIRST_TERMS - 1)
        ends: tuple[tree.Node, ...] = (start, tree.Binary("+", start, reach))
        if start is node.limits[1]:
            ends = (tree.Binary("-", start, reach), start)
        first = evaluate(replace(node, body=tree.Call("modulus", (node.body,)), limits=ends), values, ranks)
        value, rank = evaluate_ranked(node, values, ranks)
        error = method_error(node, values, ranks)
        largest = first.max(axis=entry_axes(rank), keepdims=True)
        lost = (error > _OF_VALUE * np.abs(value)) & (error > _OF_FIRST_TERMS * largest)
        yield node, in_any_entry(lost, rank)


def is_lost(link: Link, values: Mapping[str, Floats], ranks: Mapping[str, int]) -> Mask:
    """The points at which any endless sum of the link is lost."""
    found = np.asarray(False)
    for _, lost in lost_sums(link, values, ranks):
        found = np.asarray(found | lost)
    return found
