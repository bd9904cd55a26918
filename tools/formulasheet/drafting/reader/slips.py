"""Slips of typing that LaTeX passes over: a name without its backslash, a script without its braces, Σ for ∑."""

import re
from dataclasses import replace

from formulasheet.drafting.reader.atoms import Atom, Atoms, all_atoms
from formulasheet.drafting.reader.letters import is_letters
from formulasheet.drafting.reader.scope import Scope
from formulasheet.drafting.reader.spelling import latex_of
from formulasheet.equations.symbol_names import GREEK

_LETTERS = {
    name: letter for letter, name in GREEK.items() if len(name) > 3 or name in ("pi", "rho", "phi", "tau")
}
_NAME = re.compile(
    r"(?:a(?:sin|cos|tan)h?|sqrt|erfc?|abs|min|max|det|cot|sgn|ln)(?=\()"
    r"|(?:arc)?(?:sin|cos|tan)h?|exp|log"
    r"|\bpi(?=[^\Waeiouy]{0,2}\b)"  # As in 2 pi r, whose spaces do not show.
    rf"|\b(?:{'|'.join(_LETTERS)})\b"
)
#: The x_iy_i of two factors is no such slip, so no further subscript may follow.
_UNBRACED = re.compile(
    r"(?<!\\)(?:_(?:[a-z]{2,}(?![A-Za-z_])|\d{2,})|\^-(?:\d+(?:\.\d+)?|[A-Za-z](?![A-Za-z])))"
)
_AS_IN_CODE = re.compile(
    r"\\(?:mathrm|operatorname)\s*\{[^{}]*\}|\\[A-Za-z]+|(?P<name>[A-Za-z][A-Za-z0-9]*(?:\\_[A-Za-z0-9]+)+)"
)
_TEXT = re.compile(r"(\\(?:text\w*|mbox|label)\s*\{[^{}]*\})")
_SHORT_WORDS = ("in", "eq", "av", "th", "ex", "cm")


def with_missing_braces(latex: str, scope: Scope) -> str:
    """v_max shows as v with the subscript m, times a and x. But m_ig is likelier what it shows.

    Letters that a printed underscore joins are one name, as in code.
    """

    def braced(found: re.Match[str]) -> str:
        sign, script = found[0][0], found[0][1:]
        is_usual = len(script) > 2 or not script.isalpha() or script in _SHORT_WORDS
        is_whole = scope.chooses(
            found[0], f"{sign}{{{script}}}", f"{sign}{{{script[0]}}} {script[1:]}", is_usual
        )
        return f"{sign}{{{script}}}" if is_whole else found[0]

    def mended(math: str) -> str:
        named = _AS_IN_CODE.sub(lambda found: rf"\mathrm{{{found[0]}}}" if found["name"] else found[0], math)
        return _UNBRACED.sub(braced, named)

    return "".join(part if place % 2 else mended(part) for place, part in enumerate(_TEXT.split(latex)))


def as_meant(row: Atoms, scope: Scope) -> Atoms:
    return _with_sums(_with_plain_names(row, scope), scope)


def _with_plain_names(row: Atoms, scope: Scope) -> Atoms:
    """The row with the letters of each name of a function or a Greek letter as the one atom that they stand for."""
    for found in reversed(list(_NAME.finditer("".join(map(_character, row))))):
        word, letters = found[0], row[found.start() : found.end()]
        is_broken = any(each.has_scripts for each in letters[:-1]) or any(each.gap for each in letters[1:])
        if (
            not is_broken
            and word not in scope.vocabulary.words
            and scope.takes(word, f"\\{word}", "a product")
        ):
            name = (
                Atom("letter", _LETTERS[word]) if word in _LETTERS else Atom("word", word, style="operator")
            )
            joined = replace(name, below=letters[-1].below, above=letters[-1].above, gap=letters[0].gap)
            row = (*row[: found.start()], joined, *row[found.end() :])
    return row


def _character(atom: Atom) -> str:
    if atom.kind == "letter" and not atom.style and atom.text.isascii():
        return atom.text
    return "(" if atom.is_brackets("()", "[]") else " "


def _with_sums(row: Atoms, scope: Scope) -> Atoms:
    """A Σ before an indexed term is a sum. A ∑ with no index, as in ∑F = ma, makes one symbol with what follows."""
    atoms = list(row)
    for place, atom in enumerate(row[:-1]):
        is_indexed = any(
            index.text in ("i", "j", "k") for each in all_atoms(row[place + 1 :]) for index in each.below
        )
        is_letter = atom.kind == "letter" and atom.text == "Σ" and not atom.style
        has_limits = any(each.is_sign("=") for each in atom.below)
        if is_letter and (has_limits or (is_indexed and not atom.above)) and row[place + 1].kind != "sign":
            atoms[place] = (
                replace(atom, kind="sign", text="∑")
                if scope.takes(latex_of((atom,)), "a sum", "a symbol")
                else atom
            )
        elif (
            atom.is_sign("∑")
            and not atom.has_scripts
            and not is_indexed
            and _is_last_symbol(row[place + 1 :])
        ):
            atoms[place] = replace(atom, kind="letter", text="Σ")
    return tuple(atoms)


def _is_last_symbol(row: Atoms) -> bool:
    return is_letters(row[0]) and not row[0].above and (len(row) == 1 or row[1].is_sign("+", "-"))
