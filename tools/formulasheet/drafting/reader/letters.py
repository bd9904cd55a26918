"""Which letters and marks belong to one symbol."""

import re
from collections.abc import Iterable, Iterator

from formulasheet.drafting.reader.atoms import Atom, Atoms, all_atoms
from formulasheet.drafting.reader.cursor import Cursor

#: The dimensionless groups whose two letters are seldom a product. Ma and Ra often are.
GROUPS = ("Re", "Pr", "Nu", "Gr", "Fr", "We", "Pe", "Sc", "Sh", "St", "Bi", "Fo", "Kn")
#: The most atoms in one symbol.
LONGEST = 16
_WORDS = ("pH", "pOH", "pK")
_PRIMES = ("′", "″", "‴")
_MARKS = (*_PRIMES, "*", "+", "-", "∘", "°", "±")


def is_letters(atom: Atom) -> bool:
    """Whether it can be a symbol: a letter, a word, or either under an accent."""
    if atom.kind == "accent":
        return _is_one_letter(atom.parts[0])
    return atom.kind in ("letter", "word", "text")


def _is_one_letter(row: Atoms) -> bool:
    """One, or one after a Δ."""
    has_prefix = len(row) == 2 and row[0].text in ("Δ", "δ")
    return (len(row) == 1 or has_prefix) and all(map(is_letters, row))


def is_one_symbol(row: Atoms) -> bool:
    is_lone = _is_one_letter(row) or "".join(each.text for each in row) in GROUPS
    return is_lone and row[-1].above == own_marks(row[-1]) and row[0].text != "π"


def is_concentration(atom: Atom) -> bool:
    """Whether it is square brackets around the letters of a substance, as [A] and [H⁺] are."""
    inside = atom.parts[0] if atom.is_brackets("[]") else ()
    return (
        bool(inside)
        and inside[0].text[:1].isupper()
        and all(each.kind in ("letter", "word", "text") and not each.gap for each in inside)
    )


def is_digits(row: Atoms) -> bool:
    return len(row) == 1 and row[0].kind == "digits"


def is_marked_as_array(row: Atoms) -> bool:
    """Whether it is bold, or has an arrow over it or a line under it."""
    atoms = all_atoms(tuple(atom.bare for atom in row))
    return any(each.style == "bold" or (each.kind == "accent" and each.text in "→_") for each in atoms)


def primes_of(atom: Atom) -> Atoms:
    return atom.above[:1] if atom.above and atom.above[0].is_sign(*_PRIMES) else ()


def own_marks(atom: Atom) -> Atoms:
    """As much of its superscript as is part of a name, as in x*, H°, x^(k), J^rev and v'. The rest is an exponent."""
    above = atom.above
    if len(above) > 2 and all(_is_slanted_latin(each) and each.text.islower() for each in above):
        return above
    if len(above) != 1:
        return primes_of(atom)
    (mark,) = above
    is_counter = mark.is_brackets("()") and len(mark.parts[0]) == 1 and not mark.parts[0][0].parts
    is_label = mark.kind in ("word", "text") and mark.text.strip() not in ("T", *GROUPS) and not mark.below
    is_standard = mark.text in ("0", "o", "⊖") and not mark.has_scripts and atom.text != "e"
    return above if is_standard or mark.is_sign(*_MARKS) or is_counter or is_label else ()


def _is_slanted_latin(atom: Atom) -> bool:
    return atom.kind == "letter" and atom.text.isascii() and atom.style in ("", "italic")


def is_prefix(cursor: Cursor) -> bool:
    """Whether the letter here could make one symbol with the next, as in Δx, dU and the ΔᵣG of a reaction."""
    atom, after = cursor.next, cursor.ahead(1)
    is_bare = not atom.above and (not atom.below or atom.text == "Δ") and atom.style != "bold"
    return is_bare and is_letters(after) and not after.gap and after.style != "operator"


def defined_words(lines: Iterable[str]) -> set[str]:
    """The runs of letters that stand alone on the left of these lines."""
    return {found[1] for line in lines if (found := re.match(r"\s*([A-Za-z]{2,})\s*(?:_\S+\s*)?=", line))}


def word_length(cursor: Cursor, steps: int = 0) -> int:
    """How many letters make one name, as Re and P1 may, from so many steps ahead."""
    scope, vocabulary = cursor.scope, cursor.scope.vocabulary
    for word in reversed(list(_runs(cursor.rest[steps:]))[1:]):
        has_own_letters = all(each in vocabulary.words or each in vocabulary.by_key for each in word)
        if word in vocabulary.words:
            is_name = not has_own_letters or scope.takes(word, "one name", "a product")
        elif (is_likely := _is_likely_name(cursor, steps, word)) is not None:
            is_name = scope.chooses(word, "one name", "a product", is_likely and not has_own_letters)
        else:
            is_name = False
        if is_name:
            return sum(len(run) <= len(word) for run in _runs(cursor.rest[steps:]))
    return 1


def _runs(row: Atoms) -> Iterator[str]:
    """The text of the first letter, of the first two, and so on, for as long as nothing parts them."""
    text = ""
    for atom in row[:LONGEST]:
        if not (_is_slanted_latin(atom) or (text and atom.kind == "digits")) or (text and atom.gap):
            return
        text += atom.text
        yield text
        if atom.has_scripts:
            return


def _is_likely_name(cursor: Cursor, steps: int, word: str) -> bool | None:
    """Whether these letters are more likely one name than a product; None if nobody would take them for one."""
    if not word.isalpha() or cursor.scope.vocabulary.is_complete:
        return None
    before = cursor.ahead(steps - 1) if steps else cursor.previous
    last, after = cursor.ahead(steps + len(word) - 1), cursor.ahead(steps + len(word))
    is_exponential = word[-1] == "e" and any(each.kind == "letter" for each in last.above[:2])
    if word in GROUPS or word in cursor.scope.vocabulary.likely_words:
        return not is_exponential
    if re.fullmatch("[A-Z]e", word) and last.above:
        return None if is_exponential else all(each.kind in ("digits", "sign") for each in last.above)
    starts = not _is_slanted_latin(before) or before.has_scripts or cursor.ahead(steps).gap
    if not starts or (_is_slanted_latin(after) and not last.has_scripts and not after.gap):
        return None
    is_called = re.fullmatch("[A-Z][a-z]{2}", word) and after.is_brackets("()", "[]")
    if is_called or word in _WORDS or re.fullmatch(r"(?=.*[aeiouy])[A-Za-z][a-z]{3,}", word):
        return True
    known = (*cursor.scope.vocabulary.words, *cursor.scope.vocabulary.by_key)
    is_made_of_known = any(each and word.startswith(each) for each in known)
    return False if re.fullmatch("[A-Z][a-z]{1,2}|.*[A-Z].*[A-Z].*", word) and not is_made_of_known else None
