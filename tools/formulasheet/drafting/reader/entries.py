"""Subscripts that pick an entry of a vector or a matrix."""

import re
from dataclasses import replace

from formulasheet.drafting.reader.atoms import Atoms, Unreadable, all_atoms, split_at
from formulasheet.drafting.reader.cursor import Cursor
from formulasheet.drafting.reader.letters import is_digits, is_marked_as_array
from formulasheet.drafting.reader.scope import Scope
from formulasheet.drafting.reader.spelling import key_of, latex_of
from formulasheet.equations import tree
from formulasheet.equations.notation import without_bold
from formulasheet.equations.tree import Node


def declared_entry(cursor: Cursor) -> Node | None:
    """x_i of the declared vector x, x_{0,i} of x_0, and the row H_i of a matrix, which is bold."""
    scope = cursor.scope
    for symbol, sign in scope.vocabulary.entries if cursor.next.below else ():
        *before, last = cursor.rest[: len(sign)]
        own = sign[-1].below
        start, index = last.below[: len(own)], last.below[len(own) :]
        if key_of((*before, replace(last, below=start, above=()))) != key_of(sign):
            continue
        if not index or (own and not index[0].is_sign(",")):
            continue
        is_row = symbol.latex != without_bold(symbol.latex) and key_of(sign) in scope.vocabulary.by_key
        wanted, places = 1 if is_row else len(symbol.shape), split_at(index[1:] if own else index, ",")
        if len(places) == 1 and wanted == 2:
            places = _each_apart(places[0])
        if len(places) in (wanted, 1) and are_indices(scope, places):
            cursor.take(len(sign))
            return cursor.raised(entry_of(cursor, scope.known(symbol), places), last.above)
    return None


def are_indices(scope: Scope, places: list[Atoms]) -> bool:
    """Unless every symbol is declared, a subscript is an index only if it is a number or a sum runs over it."""
    return scope.vocabulary.is_complete or all(
        is_digits(place) or _size_at(scope, place) is not None for place in places
    )


def entry_of(cursor: Cursor, array: Node, places: list[Atoms]) -> Node:
    """The entry at these places. A letter that is no symbol, no size and in no sum stands for every index."""
    scope, vocabulary = cursor.scope, cursor.scope.vocabulary
    for atom in (atom for place in places for atom in place if vocabulary.is_complete):
        key = key_of((atom,))
        if atom.kind == "letter" and key not in vocabulary.by_key and atom.text not in vocabulary.sizes:
            scope.bound.setdefault(key, atom.text)
    return tree.Entry(array, tuple(map(cursor.value_of, places)))


def new_entry(cursor: Cursor, shown: Atoms) -> Node | None:
    """Inside a sum over i, x_i is an entry of a vector x, and x_{0,i} one of x_0. A bold one is a matrix's row."""
    scope, (*before, last) = cursor.scope, shown
    if not any(key_of((each.bare,)) in scope.indices for each in all_atoms(last.below)):
        return None
    if re.fullmatch("in|[a-z]{3,}", key_of(last.below, True)):  # A word, and no indices.
        return None
    places = split_at(last.below, ",")
    if len(places) == 1 and places[0][0].kind != "digits":
        places = _each_apart(places[0])
    sizes = tuple(size for place in places if (size := _size_at(scope, place)) is not None)
    labels, indices = places[: len(places) - len(sizes)], places[len(places) - len(sizes) :]
    is_free = any(
        re.fullmatch("[i-n]", key_of(label)) or _size_at(scope, label) is not None for label in labels
    )
    if is_free or len(sizes) not in (1, 2):
        raise Unreadable(f"{latex_of(shown)} has an index that no sum runs over")
    if "" in sizes:
        raise Unreadable(f"{latex_of(shown)} is an entry of a list that has no first or no last one")
    # x_{2k} and x_{k+1} reach further than the sum's own limit.
    sizes = tuple(
        size if len(place) == 1 else scope.open_size for size, place in zip(sizes, indices, strict=True)
    )
    array = scope.symbol(
        (*before, replace(last, below=tuple(each for label in labels for each in label))), sizes
    )
    if is_marked_as_array(shown):
        scope.mark_as_array(array)
    return tree.Entry(array, tuple(map(cursor.value_of, indices)))


def _size_at(scope: Scope, place: Atoms) -> int | str | None:
    """What the sum whose index stands in this place runs over, if one does."""
    return next((scope.indices[key] for each in place if (key := key_of((each,))) in scope.indices), None)


def _each_apart(index: Atoms) -> list[Atoms]:
    """The two indices of A_{ij} or A_{12}."""
    if is_digits(index) and len(index[0].text) == 2:
        return [(replace(index[0], text=digit),) for digit in index[0].text]
    is_pair = len(index) == 2 and all(each.kind in ("letter", "digits") for each in index)
    return [(each,) for each in index] if is_pair else [index]
