"""What holds other math: brackets, fractions, roots, bars, matrices and cases."""

import itertools
import re
from dataclasses import replace

from formulasheet.drafting.reader import calculus
from formulasheet.drafting.reader.atoms import Atom, Atoms, Unreadable, all_atoms, split_at
from formulasheet.drafting.reader.clauses import case_of
from formulasheet.drafting.reader.cursor import Cursor
from formulasheet.drafting.reader.entries import are_indices, entry_of
from formulasheet.drafting.reader.letters import is_concentration, own_marks
from formulasheet.drafting.reader.spelling import key_of, latex_of
from formulasheet.equations import tree
from formulasheet.equations.tree import Node

_FUNCTIONS = {"⌊⌋": "floor", "⌈⌉": "ceil", "‖‖": "norm"}


def enclosure(cursor: Cursor) -> Node:
    (atom,) = cursor.take()
    if atom.is_brackets("[]", ".|", "()") and len(split_at(atom.below, "=")) == 2:
        return calculus.evaluated(cursor, atom)
    is_average = atom.is_brackets("⟨⟩") and not any(each.is_sign("|", ",") for each in atom.parts[0])
    if (
        _is_labelled(atom) or is_average or is_concentration(atom)
    ) and not cursor.scope.vocabulary.is_complete:
        shown = (replace(atom, above=own_marks(atom)),)
        cursor.scope.doubt(f"{latex_of(shown)} is read as one symbol")
        return cursor.raised(cursor.scope.symbol(shown), atom.above[len(own_marks(atom)) :])
    node = _inside(cursor, atom)
    return cursor.raised(_with_subscript(cursor, node, atom) if atom.below else node, atom.above)


def _is_labelled(atom: Atom) -> bool:
    """Whether it is brackets with a word below them, as in (ΔP/L) with the subscript "liquid"."""
    is_word = all(each.kind in ("letter", "word", "text") or each.is_sign(",") for each in atom.below)
    is_label = is_word and bool(re.fullmatch(r"(?![i-n]+$)[a-z]{2,}", key_of(atom.below, True)))
    return (
        atom.is_brackets("()") and is_label and not any(each.text == "∂" for each in all_atoms(atom.parts[0]))
    )


def _inside(cursor: Cursor, atom: Atom) -> Node:
    if atom.kind == "brackets":
        return _in_brackets(cursor, atom)
    if atom.kind == "table":
        raise Unreadable("it holds a table that is no matrix and no list of cases")
    parts = tuple(tree.ungrouped(cursor.value_of(part)) for part in atom.parts)
    match atom.kind, parts:
        case "fraction", (above, below):
            return tree.Binary("/", above, below)
        case "root", (tree.Negative(tree.Number(1)),) if cursor.scope.vocabulary.is_complete:
            return tree.IMAGINARY
        case "root", (radicand,) | (radicand, tree.Number(2)):
            return tree.Call("sqrt", (radicand,))
        case "root", (radicand, tree.Number(3)):
            return tree.Call("cbrt", (radicand,))
        case "root", (radicand, index):
            return tree.Binary("^", radicand, tree.Group(tree.Binary("/", tree.number(1), index)))
        case "accent", (array,) if atom.text == "¯" and cursor.scope.shape(array):
            return tree.Call("mean", (array,))
    raise Unreadable(f"{latex_of((atom.bare,))} has no meaning in the equation language")


def _in_brackets(cursor: Cursor, atom: Atom) -> Node:
    (row,) = atom.parts
    if len(row) == 1 and row[0].kind == "table":
        return _table(cursor, atom.text, row[0])
    if len(row) == 1 and row[0].kind == "binomial" and atom.text == "()":
        return tree.Call("binomial", tuple(tree.ungrouped(cursor.value_of(part)) for part in row[0].parts))
    listed = split_at(row, ",")
    is_one_number = len(listed) > 1 and all(_splits_digits(*pair) for pair in itertools.pairwise(listed))
    if len(listed) > 1 and not (is_one_number and len(listed) == 2 and len(row) > 3):
        if atom.text not in ("()", "[]"):
            raise Unreadable(f"{latex_of((atom.bare,))} is a list")
        cursor.scope.doubt(f"{latex_of((atom.bare,))} is read as a vector")
        vector = tree.Array(tuple(map(cursor.value_of, listed)))
        return tree.Call("transpose", (vector,)) if atom.above else vector
    inner = cursor.value_of(row)
    if atom.text in ("()", "[]", "{}"):
        is_closed = isinstance(inner, tree.Binder | tree.Cases)  # Its text has brackets of its own.
        return inner if is_closed else tree.Group(tree.ungrouped(inner))
    inner = tree.ungrouped(inner)
    if atom.text == "‖‖":
        cursor.scope.mark_as_array(inner)
    if atom.text == "||":
        rank = 0 if cursor.scope.vocabulary.is_complete else len(cursor.scope.shape(inner))
        if rank == 2:
            cursor.scope.doubt(f"{latex_of((atom.bare,))} is read as a determinant; it could be a norm")
        return tree.Call(("abs", "norm", "det")[rank], (inner,))
    if atom.text not in _FUNCTIONS:
        raise Unreadable(f"the brackets of {latex_of((atom.bare,))} have no meaning in the equation language")
    return tree.Call(_FUNCTIONS[atom.text], (inner,))


def _splits_digits(before: Atoms, after: Atoms) -> bool:
    return bool(before and after) and before[-1].kind == after[0].kind == "digits" and not after[0].gap


def _with_subscript(cursor: Cursor, node: Node, atom: Atom) -> Node:
    inner = tree.ungrouped(node)
    if atom.text == "[]" and key_of(atom.below) == "×":
        cursor.scope.mark_as_array(inner)
        return tree.Call("skew", (inner,))
    if (
        atom.text == "‖‖"
        and key_of(atom.below) == "2"
        and len(cursor.scope.shape(tree.children(inner)[0])) < 2
    ):
        return node
    if atom.text == "()" and isinstance(inner, tree.Derivative) and inner.kind == "partial":
        return calculus.holding(cursor, inner, atom.below)
    places = split_at(atom.below, ",")
    if atom.kind == "brackets" and cursor.scope.shape(inner) and are_indices(cursor.scope, places):
        return entry_of(cursor, inner, places)
    raise Unreadable(f"{latex_of((atom,))} has a subscript on its brackets")


def _table(cursor: Cursor, brackets: str, table: Atom) -> Node:
    rows = [[cell.parts[0] for cell in row] for row in table.parts]
    if brackets == "{.":
        return _cases(cursor, rows)
    if len({len(row) for row in rows}) > 1 or brackets not in ("()", "[]", "{}", "||"):
        raise Unreadable("it holds a table that is no matrix and no list of cases")
    cells = [[tree.ungrouped(cursor.value_of(cell)) for cell in row] for row in rows]
    matrix = tree.Array(tuple(tree.Array(tuple(row)) for row in cells))
    scope, flat = cursor.scope, [cell for row in cells for cell in row]
    if brackets == "||":
        return tree.Call("det", (matrix,))
    ranks = [len(scope.shape(cell)) for cell in flat]
    if len(cells[0]) == 1 and 2 not in ranks and not any(map(scope.is_row, flat)):
        return matrix if all(ranks) else tree.Array(tuple(flat))
    if len(cells) == 1 and not any(ranks) and not scope.vocabulary.is_complete:
        return tree.Call("transpose", (tree.Array(tuple(flat)),))
    return matrix


def _cases(cursor: Cursor, rows: list[list[Atoms]]) -> Node:
    values, conditions = [], []
    for place, cells in enumerate(rows, 1):
        value, condition = case_of(cells)
        values.append(tree.ungrouped(cursor.value_of(value)))
        if condition:
            conditions.append(cursor.condition_of(condition))
        elif place < len(rows) or place == 1:
            raise Unreadable("one of its cases has no condition")
    return tree.Cases(tuple(values), tuple(conditions))
