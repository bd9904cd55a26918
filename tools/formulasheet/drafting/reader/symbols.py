"""Telling which pieces make one symbol, and whether it is a constant, an entry or a function."""

import re
from dataclasses import replace

from formulasheet.drafting.reader.cursor import Cursor
from formulasheet.drafting.reader.pieces import Piece, Pieces, Unreadable, all_pieces, split_at
from formulasheet.drafting.reader.scope import Scope
from formulasheet.drafting.reader.spelling import key_of, latex_of
from formulasheet.equations import forms, tree
from formulasheet.equations.notation import without_bold
from formulasheet.equations.sizing import size_names
from formulasheet.equations.tree import Node
from formulasheet.records.symbols import Symbol

#: The dimensionless groups whose two letters are seldom a product. Ma and Ra often are.
GROUPS = ("Re", "Pr", "Nu", "Gr", "Fr", "We", "Pe", "Sc", "Sh", "St", "Bi", "Fo", "Kn")
_PRIMES = ("′", "″", "‴")
#: A superscript that is part of a name.
_MARKS = (*_PRIMES, "*", "+", "-", "∘", "°", "±")
_LONGEST = 16  # Pieces in one declared symbol.


def is_letters(piece: Piece) -> bool:
    """Whether it can be a symbol: a letter, a word, or either under an accent."""
    if piece.kind == "accent":
        return (
            0 < len(piece.parts[0]) <= 2 and all(map(is_letters, piece.parts[0])) and _is_one(piece.parts[0])
        )
    return piece.kind in ("letter", "word", "text")


def _is_one(row: Pieces) -> bool:
    return len(row) == 1 or row[0].text in ("Δ", "δ")


def declared_at(scope: Scope, row: Pieces) -> tuple[Symbol, int, Pieces] | None:
    """The longest declared symbol that starts the row: how many pieces show it, and what it is raised to."""
    by_key = scope.context.by_key
    for length in range(min(len(row), _LONGEST), 0, -1) if by_key else ():
        *before, last = row[:length]
        own_marks = [last.above, last.above[:1] if _has_prime(last) else (), ()]
        for own in own_marks if last.above[:1] == () or not _has_prime(last) else own_marks[:2]:
            if symbol := by_key.get(key_of((*before, replace(last, above=own)))):
                if (
                    own
                    or not _is_mark(last.above)
                    or symbol.shape
                    or symbol.is_complex
                    or scope.context.is_complete
                ):
                    return symbol, length, last.above[len(own) :]
    return None


def _has_prime(piece: Piece) -> bool:
    return bool(piece.above) and piece.above[0].is_sign(*_PRIMES)


def _is_mark(above: Pieces) -> bool:
    """Whether a superscript is part of a name, as in x*, H°, x^(k) and J^rev, and no exponent."""
    if len(above) != 1:
        return False
    (mark,) = above
    is_counter = mark.is_brackets("()") and len(mark.parts[0]) == 1 and not mark.parts[0][0].parts
    is_label = mark.kind in ("word", "text") and mark.text.strip() not in ("T", *GROUPS) and not mark.below
    return mark.is_sign(*_MARKS) or is_counter or is_label


def declared(cursor: Cursor) -> Node | None:
    """A variable of a sum or an integral, a declared symbol, or an entry of one."""
    scope, piece = cursor.scope, cursor.next
    found = declared_at(scope, cursor.rest)
    if not (found and found[1] > 1) and (variable := _variable(cursor)):
        return variable
    if (
        found
        and not _is_part_of_a_word(cursor, found[1])
        and not (piece.style == "upright" and _is_euler(piece))
    ):
        symbol, length, above = found
        shown = cursor.take(length)
        if symbol.name in scope.bound.values():
            return cursor.raised(tree.BoundName(symbol.name), above)
        if _is_euler(piece) and above and not scope.context.is_complete and not _is_whole(above):
            if not scope.takes(shown, f"a power of the symbol {symbol.name}", "one of Euler's number"):
                return tree.Call("exp", (cursor.value_of(above),))
        return cursor.raised(_applied(cursor, scope.known(symbol), shown, bool(above)), above)
    return _declared_entry(cursor)


def _is_part_of_a_word(cursor: Cursor, length: int) -> bool:
    """Whether the declared symbol here only starts a longer name, as R does in Re and Δ in Δx."""
    if cursor.scope.context.is_complete or length > 1:
        return False
    return _word_length(cursor) > 1 or (cursor.next.text == "Δ" and _is_prefix(cursor))


def _variable(cursor: Cursor) -> Node | None:
    piece, bound = cursor.next, cursor.scope.bound
    for own in (piece.above, piece.above[:1] if _has_prime(piece) else ()):
        if name := bound.get(key_of((replace(piece, above=own),))):
            if piece.kind == "letter" and not piece.has_scripts and _word_length(cursor) > 1:
                return None
            cursor.take()
            return cursor.raised(tree.BoundName(name), piece.above[len(own) :])
    return None


def _declared_entry(cursor: Cursor) -> Node | None:
    """x_i of the vector x, x_{0,i} of x_0, and the row H_i of a matrix."""
    piece, scope = cursor.next, cursor.scope
    for symbol, sign in scope.context.entries if piece.below else ():
        *before, last = cursor.rest[: len(sign)]
        own = sign[-1].below
        places = split_at(last.below, ",")[len(split_at(own, ",")) if own else 0 :]
        start = last.below[: len(own)]
        if not places or key_of((*before, replace(last, below=start, above=()))) != key_of(sign):
            continue
        if own and not last.below[len(own)].is_sign(","):
            continue
        is_bold = symbol.latex != without_bold(symbol.latex) and key_of(sign) in scope.context.by_key
        wanted = 1 if is_bold else len(symbol.shape)
        if len(places) == 1 and wanted == 2:
            places = _each_apart(places[0])
        if len(places) in (wanted, 1) and (
            scope.context.is_complete or all(_is_index(scope, p) for p in places)
        ):
            cursor.take(len(sign))
            array = scope.known(symbol)
            return cursor.raised(tree.Entry(array, tuple(index_of(cursor, p) for p in places)), last.above)
    return None


def _each_apart(index: Pieces) -> list[Pieces]:
    """The two indices of A_{ij} or A_{12}."""
    if len(index) == 1 and index[0].kind == "digits" and len(index[0].text) == 2:
        return [(replace(index[0], text=digit),) for digit in index[0].text]
    is_pair = len(index) == 2 and all(each.kind in ("letter", "digits") for each in index)
    return [(each,) for each in index] if is_pair else [index]


def _is_index(scope: Scope, place: Pieces) -> bool:
    return any(key_of((each,)) in scope.indices for each in place) or _is_whole(place)


def index_of(cursor: Cursor, place: Pieces) -> Node:
    """A letter that is neither a symbol, a size nor in a sum stands for every index."""
    scope = cursor.scope
    if not scope.context.is_complete:
        return cursor.value_of(place)
    sizes = size_names({name: symbol.shape for name, symbol in scope.context.symbols.items()})
    for piece in place:
        key = key_of((piece,))
        if piece.kind == "letter" and key not in scope.context.by_key and piece.text not in sizes:
            scope.bound.setdefault(key, piece.text)
    return cursor.value_of(place)


def _is_whole(row: Pieces) -> bool:
    return len(row) == 1 and row[0].kind == "digits"


def _is_euler(piece: Piece) -> bool:
    return (
        piece.kind in ("letter", "text") and piece.text == "e" and not piece.below and piece.style != "bold"
    )


def _is_prefix(cursor: Cursor) -> bool:
    """Whether the letter here could make one symbol with the next, as in Δx and dU."""
    after = cursor.ahead(1)
    is_function = after.kind == "word" and after.style == "operator"
    return not cursor.next.has_scripts and is_letters(after) and not after.gap and not is_function


def _word_length(cursor: Cursor) -> int:
    """How many letters from here on make one name, as Re and P1 may."""
    scope, text, lengths = cursor.scope, "", {}
    for place, piece in enumerate(cursor.rest[:_LONGEST]):
        if (
            piece.kind not in ("letter", "digits")
            or piece.style not in ("", "italic")
            or (place and piece.gap)
        ):
            break
        text += piece.text
        lengths[text] = place + 1
        if piece.has_scripts:
            break
    for word, length in reversed(lengths.items()):
        if length == 1:
            break
        last = cursor.ahead(length - 1)
        has_own_letters = all(each in scope.context.words or each in scope.context.by_key for each in word)
        if word in scope.context.words:
            if not has_own_letters or scope.takes(word, "one name", "a product"):
                return length
        elif word in GROUPS or word in scope.context.likely_words or _looks_like_a_name(cursor, word):
            is_exponential = word[-1] == "e" and any(each.kind == "letter" for each in last.above[:2])
            if scope.chooses(word, "one name", "a product", not is_exponential and not has_own_letters):
                return length
    return 1


def _looks_like_a_name(cursor: Cursor, word: str) -> bool:
    """A De that is raised to a plain number, or a whole run of letters that could be said as a word."""
    last, after = cursor.ahead(len(word) - 1), cursor.ahead(len(word))
    if re.fullmatch("[A-Z]e", word):
        return bool(last.above) and all(each.kind in ("digits", "sign") for each in last.above)
    neighbours = (cursor.previous, after)
    is_whole = (
        not any(each.kind == "letter" and each.text.isascii() for each in neighbours) or last.has_scripts
    )
    return is_whole and bool(re.fullmatch(r"(?=.*[aeiouy])[A-Za-z][a-z]{3,}", word))


def constant(cursor: Cursor) -> Node | None:
    """π, Euler's number, the imaginary unit, an identity, or the name of a size."""
    scope, piece = cursor.scope, cursor.next
    if _word_length(cursor) > 1:
        return None
    node: Node | None = None
    if piece.text == "π" and not piece.below:
        node = tree.PI
    elif _is_euler(piece) and _means_euler(cursor):
        cursor.take()
        return tree.Call(
            "exp", (tree.ungrouped(cursor.value_of(piece.above)) if piece.above else tree.number(1),)
        )
    elif piece.text in ("i", "j") and not piece.below and piece.style != "bold" and _is_imaginary(cursor):
        node = tree.IMAGINARY
    elif piece.text == "I" and piece.style in ("bold", "double-struck") and _means_identity(cursor):
        node = filled(cursor, "eye", piece.below)
    elif not piece.below and piece.text in size_names({n: s.shape for n, s in scope.context.symbols.items()}):
        node = tree.Name(piece.text) if scope.context.is_complete else None
    return node and cursor.raised(node, cursor.take()[0].above)


def filled(cursor: Cursor, kind: str, below: Pieces) -> Node:
    """An identity or zeros, with any sizes in its subscript."""
    sizes = tuple(tree.ungrouped(cursor.value_of(size)) for size in split_at(below, "×") if size)
    if kind == "eye":
        return tree.Filled("eye", sizes[:1], is_inferred=not sizes)
    return tree.Filled("zeros", sizes) if sizes else tree.number(0)


def _means_euler(cursor: Cursor) -> bool:
    scope, piece = cursor.scope, cursor.next
    if scope.context.is_complete or piece.style == "upright" or piece.kind == "text":
        return True
    if _is_mark(piece.above):
        return False
    is_usual = bool(piece.above) and not _is_whole(piece.above) and "e" not in scope.context.words
    return scope.chooses("e" if is_usual else (piece,), "Euler's number", "a symbol", is_usual)


def _is_imaginary(cursor: Cursor) -> bool:
    scope, piece = cursor.scope, cursor.next
    if scope.context.is_complete or piece.style == "upright":
        return True
    if piece.text in scope.context.words:
        return False
    return scope.chooses(piece.text, "the imaginary unit", "a symbol", piece.text in scope.imaginary)


def imaginary_units(row: Pieces) -> set[str]:
    """The i or j that is used as the imaginary unit is: in the exponent of e, or before ω, ħ or a sine."""
    found = set()
    for piece in all_pieces(row):
        if _is_euler(piece):
            found |= {each.text for each in piece.above if each.kind == "letter" and not each.has_scripts}
    for inner in (row, *(part for piece in all_pieces(row) for part in piece.parts)):
        for first, second in zip(inner, inner[1:], strict=False):
            if first.kind == "letter" and not first.has_scripts and second.text in ("ω", "ℏ", "sin"):
                found.add(first.text)
            if first.kind == "word" and first.text == "exp" and second.parts:
                found |= {each.text for each in second.parts[0] if each.kind == "letter" and not each.below}
    return found & {"i", "j"}


def _means_identity(cursor: Cursor) -> bool:
    scope, piece = cursor.scope, cursor.next
    if scope.context.is_complete or piece.style == "double-struck":
        return True
    is_sized = not piece.below or _is_whole(piece.below) or any(each.is_sign("×") for each in piece.below)
    is_in_a_sum = any(each.is_sign("+", "-") for each in cursor.row) or len(cursor.row) == 1
    return is_sized and is_in_a_sum and scope.takes((piece,), "an identity matrix", "a symbol")


def new_symbol(cursor: Cursor) -> Node:
    scope, start = cursor.scope, cursor.place
    cursor.take(_symbol_length(cursor))
    *before, last = cursor.since(start)
    own = last.above if _is_mark(last.above) else last.above[:1] if _has_prime(last) else ()
    shown, above = (*before, replace(last, above=own)), last.above[len(own) :]
    _doubt_marks(cursor, shown, above)
    if entry := _new_entry(cursor, shown):
        return cursor.raised(entry, above)
    name = scope.symbol(shown)
    if any(
        each.style == "bold" or each.text in ("→", "_") for each in all_pieces(tuple(p.bare for p in shown))
    ):
        scope.mark_as_array(name)
    return cursor.raised(_applied(cursor, name, shown, bool(above)), above)


def _symbol_length(cursor: Cursor) -> int:
    scope, piece, after = cursor.scope, cursor.next, cursor.ahead(1)
    if (length := _word_length(cursor)) > 1:
        return length
    if (
        piece.kind == "text"
        and " " in piece.text.strip()
        and (_is_operand(cursor.previous) or _is_operand(after))
    ):
        raise Unreadable(f'the words "{piece.text.strip()}" stand among its symbols')
    if piece.kind == "letter" and piece.text in ("Δ", "δ", "d") and _is_prefix(cursor):
        cursor.take()
        length = _word_length(cursor)
        cursor.place -= 1
        shown = (*cursor.rest[:length], replace(cursor.ahead(length), above=()))
        if piece.text == "Δ" or piece.style == "upright":
            return length + 1
        is_one = piece.text not in scope.context.words and (piece.text == "δ" or scope.has_differentials)
        if scope.chooses(shown, "one symbol", "a product", is_one):
            return length + 1
    if piece.kind == "letter" and not piece.has_scripts and after.kind == "digits" and not after.gap:
        if after.text.isdigit() and scope.takes((piece, after.bare), "one name", "a product"):
            return 2
    return 1


def _is_operand(piece: Piece) -> bool:
    return piece.kind != "sign"


def _doubt_marks(cursor: Cursor, shown: Pieces, above: Pieces) -> None:
    scope, last = cursor.scope, shown[-1]
    subject = latex_of(shown)
    if _has_prime(last):
        scope.doubt(f"{subject} is read as a symbol of its own; it could be a derivative")
    elif last.above:
        could_be = "a conjugate" if last.above[0].is_sign("*") else "a power"
        if last.above[0].kind != "sign" or last.above[0].is_sign("*"):
            scope.doubt(f"{subject} is read as one symbol; it could be {could_be}")
    indices = {each.text for piece in all_pieces(cursor.row) for each in piece.below if each.kind == "letter"}
    is_letters_only = above and all(each.kind == "letter" and not each.has_scripts for each in above)
    if (
        is_letters_only
        and key_of(above) not in scope.indices
        and (indices.issuperset(each.text for each in above) or key_of(above) in ("μ", "ν", "μν"))
    ):
        scope.doubt(f"{subject}^{{{latex_of(above)}}} is read as a power; it could be an index")


def _new_entry(cursor: Cursor, shown: Pieces) -> Node | None:
    """Inside a sum over i, x_i is an entry of a vector x, and x_{0,i} one of x_0."""
    scope, (*before, last) = cursor.scope, shown
    if not any(key_of((each.bare,)) in scope.indices for each in all_pieces(last.below)):
        return None
    places = split_at(last.below, ",")
    if len(places) == 1:
        places = _each_apart(places[0])
    indices = [place for place in places if any(key_of((each,)) in scope.indices for each in place)]
    labels = places[: len(places) - len(indices)]
    is_free = any(re.fullmatch("[i-n]", key_of(label)) for label in labels)
    if places[len(labels) :] != indices or not indices or len(indices) > 2 or is_free:
        raise Unreadable(f"{latex_of(shown)} has an index that no sum runs over")
    sizes = tuple(
        next(scope.indices[key] for p in place if (key := key_of((p,))) in scope.indices) for place in indices
    )
    if "" in sizes:
        raise Unreadable(f"{latex_of(shown)} is an entry of a list that has no first or no last one")
    label = tuple(piece for place in labels for piece in place)
    array = scope.symbol((*before, replace(last, below=label)), sizes)
    if any(each.style == "bold" or each.text == "→" for each in all_pieces((last.bare,))):
        scope.doubt(f"{latex_of(shown)} is read as a number; for a vector, give {array.name} a second size")
    return tree.Entry(array, tuple(map(cursor.value_of, indices)))


def _applied(cursor: Cursor, name: tree.Name, shown: Pieces, has_power: bool) -> Node:
    """The symbol with the brackets that follow it, if they hold its arguments."""
    scope, brackets = cursor.scope, cursor.next
    symbol = scope.symbols[name.name]
    if not brackets.is_brackets("()", "[]") or (brackets.gap and not symbol.of):
        return name
    arguments = split_at(brackets.parts[0], ",", ";")
    subject = (*shown, brackets.bare)
    is_plain = all(_is_one_symbol(argument) for argument in arguments)
    if brackets.text == "[]" and is_plain:
        raise Unreadable(f"{latex_of(subject)} could be an entry, a function or a product")
    if symbol.of and brackets.text == "()" and not brackets.below:
        cursor.take()
        values = tuple(tree.ungrouped(cursor.value_of(argument)) for argument in arguments)
        if len(values) == 1 and name.name not in scope.context.symbols:
            if not scope.takes(subject, "a function", "a product"):
                cursor.place -= 1
                return name
        return cursor.raised(forms.applied(name.name, symbol.of, values), brackets.above)
    if has_power and len(arguments) == 1 and not is_plain:
        return name
    if symbol.latex in ("O", r"\mathcal{O}", "o"):
        raise Unreadable(f"{latex_of(subject)} is only an order of magnitude")
    if is_plain and (len(arguments) > 1 or scope.takes(subject, "a function", "a product")):
        cursor.take()
        parameters = tuple(_parameter(cursor, argument) for argument in arguments)
        scope.functions[key_of(shown)] = parameters
        return cursor.raised(name, brackets.above)
    if len(arguments) > 1:
        raise Unreadable(f"nothing says what {latex_of(subject)} is a function of")
    if key_of(brackets.parts[0]) == "0":
        cursor.take()
        return cursor.raised(scope.symbol(subject), brackets.above)
    if not is_plain and not scope.context.is_complete:
        scope.doubt(f"{latex_of(subject)} is read as a product; it could be a function")
    return name


def _is_one_symbol(row: Pieces) -> bool:
    is_word = "".join(each.text for each in row) in GROUPS
    is_lone = 0 < len(row) <= 2 and all(map(is_letters, row)) and (_is_one(row) or is_word)
    return is_lone and (not row[-1].above or _is_mark(row[-1].above)) and row[0].text != "π"


def _parameter(cursor: Cursor, argument: Pieces) -> str:
    """A parameter is a symbol of the record, even where it is the variable of an integral."""
    return cursor.scope.symbol(argument).name
