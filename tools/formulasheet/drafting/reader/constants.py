"""Letters that may be constants: π, Euler's number, the imaginary unit and an identity matrix."""

import itertools
from typing import Literal

from formulasheet.drafting.reader.atoms import Atom, Atoms, all_atoms, split_at
from formulasheet.drafting.reader.cursor import Cursor
from formulasheet.drafting.reader.letters import is_digits, own_marks, word_length
from formulasheet.equations import tree
from formulasheet.equations.tree import Node


def constant(cursor: Cursor) -> Node | None:
    """The constant that stands here, or the name of a declared size."""
    vocabulary, atom = cursor.scope.vocabulary, cursor.next
    if word_length(cursor) > 1:
        return None
    if is_plain_e(atom) and _means_euler(cursor):
        cursor.take()
        exponent = tree.ungrouped(cursor.value_of(atom.above)) if atom.above else tree.number(1)
        return tree.Call("exp", (exponent,))
    node: Node
    is_matrix = atom.style in ("bold", "double-struck") or cursor.scope.habits.has_plain_matrices
    if atom.text == "I" and is_matrix and _means_identity(cursor):
        node = filled(cursor, "eye", atom.below)
    elif atom.below or atom.style == "bold":
        return None
    elif atom.text == "π":
        _doubt_pi(cursor)
        node = tree.PI
    elif atom.text in ("i", "j") and _is_imaginary(cursor):
        node = tree.IMAGINARY
    elif vocabulary.is_complete and atom.text in vocabulary.sizes:
        node = tree.Name(atom.text)
    else:
        return None
    return cursor.raised(node, cursor.take()[0].above)


def _doubt_pi(cursor: Cursor) -> None:
    """Statistics and economics have a π of their own: by itself, after a minus or with a mark."""
    is_subtracted = (
        cursor.previous.is_sign("-") and cursor.ahead(1).kind == "sign" and not cursor.ahead(1).is_sign("/")
    )
    has_mark = (
        cursor.next.above[:1]
        and cursor.next.above[0].kind != "digits"
        and not cursor.next.above[0].is_sign("-")
    )
    if (cursor.is_side and len(cursor.row) == 1) or is_subtracted or has_mark:
        cursor.scope.doubt("π is read as the number; it could be a symbol")


def filled(cursor: Cursor, kind: Literal["eye", "zeros"], below: Atoms) -> Node:
    """An identity or zeros, with any sizes in its subscript."""
    sizes = tuple(tree.ungrouped(cursor.value_of(size)) for size in split_at(below, "×") if size)
    if kind == "eye":
        return tree.Filled("eye", sizes[:1], is_inferred=not sizes)
    return tree.Filled("zeros", sizes) if sizes else tree.number(0)


def is_plain_e(atom: Atom) -> bool:
    return atom.kind in ("letter", "text") and atom.text == "e" and not atom.below and atom.style != "bold"


def _means_euler(cursor: Cursor) -> bool:
    scope, atom = cursor.scope, cursor.next
    if scope.vocabulary.is_complete or atom.style == "upright" or atom.kind == "text":
        return True
    if len(atom.above) == 1 and own_marks(atom):
        return False
    is_usual = bool(atom.above) and not is_digits(atom.above) and "e" not in scope.vocabulary.words
    return scope.chooses("e" if is_usual else (atom,), "Euler's number", "a symbol", is_usual)


def _is_imaginary(cursor: Cursor) -> bool:
    scope, atom = cursor.scope, cursor.next
    if scope.vocabulary.is_complete or atom.style == "upright":
        return True
    if atom.text in scope.vocabulary.words:
        return False
    return scope.chooses(atom.text, "the imaginary unit", "a symbol", atom.text in scope.habits.imaginary)


def imaginary_units(row: Atoms) -> set[str]:
    """The i or j that is used as the imaginary unit is: in the exponent of e, or before ω, ħ or a sine."""
    telling = [each for atom in all_atoms(row) if is_plain_e(atom) for each in atom.above]
    for inner in (row, *(part for atom in all_atoms(row) for part in atom.parts)):
        for first, second in itertools.pairwise(inner):
            if second.text in ("ω", "ℏ", "sin"):
                telling.append(first)
            elif first.text == "exp" and second.parts:
                telling += second.parts[0]
    return {each.text for each in telling if each.kind == "letter" and not each.has_scripts} & {"i", "j"}


def _means_identity(cursor: Cursor) -> bool:
    scope, atom = cursor.scope, cursor.next
    if scope.vocabulary.is_complete or atom.style == "double-struck":
        return True
    is_sized = not atom.below or is_digits(atom.below) or any(each.is_sign("×") for each in atom.below)
    is_in_a_sum = any(each.is_sign("+", "-") for each in cursor.row) or len(cursor.row) == 1
    return is_sized and is_in_a_sum and scope.takes((atom,), "an identity matrix", "a symbol")
