"""What holds other math: brackets, fractions, roots, bars, matrices and cases."""

import re
from dataclasses import replace

from formulasheet.drafting.reader import calculus
from formulasheet.drafting.reader.clauses import case_of
from formulasheet.drafting.reader.cursor import Cursor
from formulasheet.drafting.reader.pieces import Piece, Pieces, Unreadable, all_pieces, split_at
from formulasheet.drafting.reader.spelling import key_of, latex_of
from formulasheet.drafting.reader.symbols import index_of
from formulasheet.equations import tree
from formulasheet.equations.tree import Node

_FUNCTIONS = {"⌊⌋": "floor", "⌈⌉": "ceil", "‖‖": "norm"}


def enclosure(cursor: Cursor) -> Node:
    (piece,) = cursor.take()
    if piece.is_brackets("[]", ".|", "()") and len(split_at(piece.below, "=")) == 2:
        return calculus.evaluated(cursor, piece)
    if _is_labelled(piece) and not cursor.scope.context.is_complete:
        shown = (replace(piece, above=()),)
        cursor.scope.doubt(f"{latex_of(shown)} is read as one symbol")
        return cursor.raised(cursor.scope.symbol(shown), piece.above)
    node = _inside(cursor, piece)
    return cursor.raised(_with_subscript(cursor, node, piece) if piece.below else node, piece.above)


def _is_labelled(piece: Piece) -> bool:
    """Whether it is brackets with a word below them, as in (ΔP/L) with the subscript "liquid"."""
    is_word = all(each.kind in ("letter", "word", "text") or each.is_sign(",") for each in piece.below)
    is_label = is_word and bool(re.fullmatch(r"(?![i-n]+$)[a-z]{2,}", key_of(piece.below, True)))
    return (
        piece.is_brackets("()")
        and is_label
        and not any(each.text == "∂" for each in all_pieces(piece.parts[0]))
    )


def _inside(cursor: Cursor, piece: Piece) -> Node:
    if piece.kind == "brackets":
        return _in_brackets(cursor, piece)
    if piece.kind == "table":
        raise Unreadable("it holds a table that is no matrix and no list of cases")
    parts = tuple(tree.ungrouped(cursor.value_of(part)) for part in piece.parts)
    match piece.kind, parts:
        case "fraction", (above, below):
            return tree.Binary("/", above, below)
        case "root", (tree.Negative(tree.Number(1)),) if cursor.scope.context.is_complete:
            return tree.IMAGINARY
        case "root", (radicand,) | (radicand, tree.Number(2)):
            return tree.Call("sqrt", (radicand,))
        case "root", (radicand, tree.Number(3)):
            return tree.Call("cbrt", (radicand,))
        case "root", (radicand, index):
            return tree.Binary("^", radicand, tree.Group(tree.Binary("/", tree.number(1), index)))
        case "accent", (array,) if piece.text == "¯" and cursor.scope.shape(array):
            return tree.Call("mean", (array,))
    raise Unreadable(f"{latex_of((piece.bare,))} has no meaning in the equation language")


def _in_brackets(cursor: Cursor, piece: Piece) -> Node:
    (row,) = piece.parts
    if len(row) == 1 and row[0].kind == "table":
        return _table(cursor, piece.text, row[0])
    if len(row) == 1 and row[0].kind == "binomial" and piece.text == "()":
        return tree.Call("binomial", tuple(tree.ungrouped(cursor.value_of(part)) for part in row[0].parts))
    listed = split_at(row, ",")
    is_one_number = len(listed) > 1 and all(
        _splits_digits(*pair) for pair in zip(listed, listed[1:], strict=False)
    )
    if len(listed) > 1 and not (is_one_number and len(listed) == 2 and len(row) > 3):
        if piece.text not in ("()", "[]"):
            raise Unreadable(f"{latex_of((piece.bare,))} is a list")
        cursor.scope.doubt(f"{latex_of((piece.bare,))} is read as a vector")
        vector = tree.Array(tuple(map(cursor.value_of, listed)))
        return tree.Call("transpose", (vector,)) if piece.above else vector
    inner = cursor.value_of(row)
    if piece.text in ("()", "[]", "{}"):
        is_closed = isinstance(inner, tree.Binder | tree.Cases)  # Its text has brackets of its own.
        return inner if is_closed else tree.Group(tree.ungrouped(inner))
    inner = tree.ungrouped(inner)
    if piece.text == "‖‖":
        cursor.scope.mark_as_array(inner)
    if piece.text == "||":
        rank = 0 if cursor.scope.context.is_complete else len(cursor.scope.shape(inner))
        if rank == 2:
            cursor.scope.doubt(f"{latex_of((piece.bare,))} is read as a determinant; it could be a norm")
        return tree.Call(("abs", "norm", "det")[rank], (inner,))
    if piece.text not in _FUNCTIONS:
        raise Unreadable(
            f"the brackets of {latex_of((piece.bare,))} have no meaning in the equation language"
        )
    return tree.Call(_FUNCTIONS[piece.text], (inner,))


def _splits_digits(before: Pieces, after: Pieces) -> bool:
    return bool(before and after) and before[-1].kind == after[0].kind == "digits" and not after[0].gap


def _with_subscript(cursor: Cursor, node: Node, piece: Piece) -> Node:
    inner = tree.ungrouped(node)
    if piece.text == "[]" and key_of(piece.below) == "×":
        cursor.scope.mark_as_array(inner)
        return tree.Call("skew", (inner,))
    if (
        piece.text == "‖‖"
        and key_of(piece.below) == "2"
        and len(cursor.scope.shape(tree.children(inner)[0])) < 2
    ):
        return node
    if piece.text == "()" and isinstance(inner, tree.Derivative) and inner.kind == "partial":
        return calculus.holding(cursor, inner, piece.below)
    if piece.kind == "brackets" and cursor.scope.shape(inner) and not isinstance(node, tree.Cases):
        places = split_at(piece.below, ",")
        return tree.Entry(inner, tuple(index_of(cursor, place) for place in places))
    raise Unreadable(f"{latex_of((piece,))} has a subscript on its brackets")


def _table(cursor: Cursor, brackets: str, table: Piece) -> Node:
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
    if len(cells) == 1 and not any(ranks) and not scope.context.is_complete:
        return tree.Call("transpose", (tree.Array(tuple(flat)),))
    return matrix


def _cases(cursor: Cursor, rows: list[list[Pieces]]) -> Node:
    values, conditions = [], []
    for place, cells in enumerate(rows, 1):
        value, condition = case_of(cells)
        values.append(tree.ungrouped(cursor.value_of(value)))
        if condition:
            conditions.append(cursor.condition_of(condition))
        elif place < len(rows) or place == 1:
            raise Unreadable("one of its cases has no condition")
    return tree.Cases(tuple(values), tuple(conditions))
