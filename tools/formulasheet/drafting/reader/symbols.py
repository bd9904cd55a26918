"""Symbols: those that are declared, those that are new, and the brackets that make one a function."""

from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from formulasheet.drafting.reader.atoms import Atoms, Unreadable, split_at
from formulasheet.drafting.reader.constants import is_plain_e
from formulasheet.drafting.reader.cursor import Cursor
from formulasheet.drafting.reader.entries import declared_entry, new_entry
from formulasheet.drafting.reader.letters import (
    GROUPS,
    LONGEST,
    is_concentration,
    is_digits,
    is_marked_as_array,
    is_one_symbol,
    is_prefix,
    own_marks,
    primes_of,
    word_length,
)
from formulasheet.drafting.reader.scope import Scope
from formulasheet.drafting.reader.spelling import key_of, latex_of
from formulasheet.equations import forms, tree
from formulasheet.equations.tree import Node
from formulasheet.errors import SheetError
from formulasheet.quantities.mixed import units_in
from formulasheet.quantities.unit import parse_unit
from formulasheet.records.symbols import Symbol

_EXPECTATIONS = ("E", "P", r"\mathbb{E}", r"\mathrm{E}", r"\mathcal{L}", r"\mathcal{F}")
_OPERATORS = ("div", "grad", "curl", "rot", "lim", "sup", "inf")
_CONJUNCTIONS = ("to", "or", "and", "per")


class Recognised(NamedTuple):
    """A declared symbol, the number of atoms that show it, and what it is raised to."""

    symbol: Symbol
    length: int
    exponent: Atoms


def declared_at(scope: Scope, row: Atoms) -> Recognised | None:
    """The longest declared symbol that starts the row."""
    vocabulary = scope.vocabulary
    for length in range(min(len(row), LONGEST), 0, -1) if vocabulary.by_key else ():
        *before, last = row[:length]
        for own in (last.above, primes_of(last)):
            symbol = vocabulary.by_key.get(key_of((*before, replace(last, above=own))))
            # The star of a plain x* makes another symbol. That of a complex z* is its conjugate.
            if symbol and (
                own or not own_marks(last) or symbol.shape or symbol.is_complex or vocabulary.is_complete
            ):
                return Recognised(symbol, length, last.above[len(own) :])
    return None


def declared(cursor: Cursor) -> Node | None:
    """A variable of a sum or an integral, a declared symbol, or an entry of one."""
    scope, atom = cursor.scope, cursor.next
    found = declared_at(scope, cursor.rest)
    if not found or found.length == 1:
        if word_length(cursor) > 1 or (atom.text == "Δ" and is_prefix(cursor)):
            return None
        if variable := _variable(cursor):
            return variable
    if not found or (is_plain_e(atom) and atom.style == "upright"):
        return declared_entry(cursor)
    symbol, length, exponent = found
    shown = cursor.take(length)
    if symbol.name in scope.bound.values():
        return cursor.raised(tree.BoundName(symbol.name), exponent)
    may_be_euler = (
        is_plain_e(atom) and exponent and not is_digits(exponent) and not scope.vocabulary.is_complete
    )
    has_dimension = any(unit.factors for unit in units_in(symbol.unit))
    if may_be_euler and scope.chooses("e", "Euler's number", f"the symbol {symbol.name}", has_dimension):
        return tree.Call("exp", (cursor.value_of(exponent),))
    own = (*shown[:-1], replace(shown[-1], above=shown[-1].above[: len(shown[-1].above) - len(exponent)]))
    return cursor.raised(_applied(cursor, scope.known(symbol), own), exponent)


def _variable(cursor: Cursor) -> Node | None:
    atom = cursor.next
    for own in (atom.above, primes_of(atom)):
        if name := cursor.scope.bound.get(key_of((replace(atom, above=own),))):
            cursor.take()
            return cursor.raised(tree.BoundName(name), atom.above[len(own) :])
    return None


def new_symbol(cursor: Cursor) -> Node:
    scope = cursor.scope
    _refuse_words(cursor)
    *before, last = cursor.take(_length(cursor))
    own = own_marks(last)
    shown, exponent = (*before, replace(last, above=own)), last.above[len(own) :]
    _doubt_superscript(scope, shown, exponent)
    if entry := new_entry(cursor, shown):
        return cursor.raised(entry, exponent)
    name = scope.symbol(shown)
    _doubt_unit(cursor, shown)
    if is_marked_as_array(shown):
        scope.mark_as_array(name)
    return cursor.raised(_applied(cursor, name, shown), exponent)


def _refuse_words(cursor: Cursor) -> None:
    """Text is a symbol where it stands by itself, and the name of an operator is none."""
    atom, text = cursor.next, cursor.next.text.strip()
    has_operand = cursor.ahead(1).kind != "sign"
    is_prose = atom.kind == "text" and (" " in text or text in _CONJUNCTIONS)
    if is_prose and (has_operand or cursor.previous.kind != "sign"):
        raise Unreadable(f'the words "{text}" stand among its symbols')
    is_operator = atom.style == "operator" and text not in GROUPS and not cursor.ahead(1).is_brackets("()")
    if has_operand and (is_operator or text in _OPERATORS) and text not in cursor.scope.vocabulary.words:
        raise Unreadable(f"the equation language has no {text}")


def _length(cursor: Cursor) -> int:
    """How many atoms from here on make one symbol."""
    scope, atom, after = cursor.scope, cursor.next, cursor.ahead(1)
    if (length := word_length(cursor)) > 1:
        return length
    if atom.kind == "letter" and atom.text in ("Δ", "δ", "d", "Σ") and is_prefix(cursor):
        length = word_length(cursor, 1)
        shown = (*cursor.rest[:length], replace(cursor.ahead(length), above=()))
        is_usual = atom.text not in scope.vocabulary.words and (
            atom.text != "d" or scope.habits.has_differentials
        )
        is_sure = (atom.text == "Δ" and not atom.below) or atom.style == "upright"
        if is_sure or scope.chooses(shown, "one symbol", "a product", is_usual):
            return length + 1
    is_numbered = atom.kind == "letter" and not atom.has_scripts and after.text.isdigit() and not after.gap
    return 2 if is_numbered and scope.takes((atom, after.bare), "one name", "a product") else 1


def _doubt_unit(cursor: Cursor, shown: Atoms) -> None:
    (atom, *others), text = shown, shown[0].text.strip()
    is_upright = atom.kind == "text" or atom.style == "upright"
    if is_upright and not others and not atom.below and text not in (*GROUPS, *cursor.scope.vocabulary.words):
        with suppress(SheetError):
            cursor.scope.doubt(
                f"{latex_of(shown)} is read as a symbol; it could be the unit {parse_unit(text)}"
            )


def _doubt_superscript(scope: Scope, shown: Atoms, exponent: Atoms) -> None:
    marks, subject = shown[-1].above, latex_of(shown)
    if primes_of(shown[-1]):
        scope.doubt(f"{subject} is read as a symbol of its own; it could be a derivative")
    elif marks and (marks[0].kind != "sign" or marks[0].is_sign("*")):
        other = "a conjugate" if marks[0].is_sign("*") else "a power"
        scope.doubt(f"{subject} is read as one symbol; it could be {other}")
    is_in_a_sum = any(key_of((each,)) in scope.indices for each in exponent)
    is_like_an_index = (
        exponent and exponent[0].kind == "letter" and not any(each.is_sign("/") for each in exponent)
    )
    if (is_like_an_index and not is_in_a_sum and key_of(exponent) != "T") or key_of(exponent) in ("0", "1"):
        scope.doubt(
            f"{subject}^{{{latex_of(exponent, True)}}} is read as a power; it could be an index or a label"
        )


def _applied(cursor: Cursor, name: tree.Name, shown: Atoms) -> Node:
    """The symbol with the brackets that follow it, if they hold its arguments."""
    scope, brackets = cursor.scope, cursor.next
    symbol = scope.symbols[name.name]
    if not brackets.is_brackets("()", "[]") or brackets.below or (brackets.gap and not symbol.of):
        return name
    arguments = split_at(brackets.parts[0], ",", ";")
    subject = (*shown, brackets.bare)
    are_symbols = all(map(is_one_symbol, arguments))
    if is_concentration(brackets) and symbol.latex not in _EXPECTATIONS:
        return name
    if brackets.text == "[]" and are_symbols:
        raise Unreadable(f"{latex_of(subject)} could be an entry, a function or a product")
    if symbol.latex in ("O", r"\mathcal{O}", "o") and not are_symbols:
        raise Unreadable(f"{latex_of(subject)} is only an order of magnitude")
    if (symbol.of and brackets.text == "()") or are_symbols:
        if key_of(cursor.previous.above) == "-1":
            raise Unreadable(f"{latex_of((cursor.previous, brackets))} could be an inverse function")
        is_sure = len(arguments) > 1 or (symbol.of and name.name in scope.vocabulary.symbols)
        return (
            _function(cursor, symbol, shown)
            if is_sure or scope.takes(subject, "a function", "a product")
            else name
        )
    if len(arguments) > 1:
        raise Unreadable(f"nothing says what {latex_of(subject)} is a function of")
    if key_of(brackets.parts[0]) in ("0", "∞", "jω", "iω"):
        scope.doubt(f"{latex_of(subject)} is read as one symbol")
        return cursor.raised(scope.symbol(subject), cursor.take()[0].above)
    if not scope.vocabulary.is_complete and cursor.previous.above == own_marks(cursor.previous):
        scope.doubt(f"{latex_of(subject)} is read as a product; it could be a function")
    return name


def _function(cursor: Cursor, symbol: Symbol, shown: Atoms) -> Node:
    """The symbol applied to the brackets that follow. If it is not yet a function, the next pass makes it one."""
    scope, (brackets,) = cursor.scope, cursor.take()
    arguments = split_at(brackets.parts[0], ",", ";")
    if not symbol.of:
        scope.functions.setdefault(key_of(shown), tuple(arguments))
        return cursor.raised(tree.Name(symbol.name), brackets.above)
    values = tuple(tree.ungrouped(cursor.value_of(argument)) for argument in arguments)
    return cursor.raised(forms.applied(symbol.name, symbol.of, values), brackets.above)
