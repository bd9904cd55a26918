"""Names of functions and Greek letters that were typed without their backslash, such as exp(x) and 2 pi r."""

import re
from dataclasses import replace

from formulasheet.drafting.reader.atoms import Atom, Atoms
from formulasheet.drafting.reader.scope import Scope
from formulasheet.equations.symbol_names import GREEK

_ALWAYS = r"(?:arc)?(?:sin|cos|tan)h?|exp|log"
_BEFORE_BRACKETS = r"a(?:sin|cos|tan)h?|sqrt|erfc?|abs|min|max|det|cot|sgn|ln"
_LETTERS = {
    name: letter for letter, name in GREEK.items() if len(name) > 3 or name in ("pi", "rho", "phi", "tau")
}
_NAME = re.compile(
    rf"(?:{_BEFORE_BRACKETS})(?=\()|{_ALWAYS}|\bpi(?=[^\Waeiouy]{{0,2}}\b)|(?<![A-Za-z])(?:{'|'.join(_LETTERS)})(?![A-Za-z])"
)


def with_plain_names(row: Atoms, scope: Scope) -> Atoms:
    """The row with the letters of each such name as the one atom that they stand for."""
    text = "".join(_character(atom) for atom in row)
    for found in reversed(list(_NAME.finditer(text))):
        first, *_, last = letters = row[found.start() : found.end()]
        is_unbroken = not any(each.has_scripts for each in letters[:-1]) and not any(
            each.gap for each in letters[1:]
        )
        if (
            is_unbroken
            and found[0] not in scope.vocabulary.words
            and scope.takes(found[0], f"\\{found[0]}", "a product")
        ):
            name = (
                Atom("letter", _LETTERS[found[0]])
                if found[0] in _LETTERS
                else Atom("word", found[0], style="operator")
            )
            joined = replace(name, below=last.below, above=last.above, gap=first.gap)
            row = (*row[: found.start()], joined, *row[found.end() :])
    return row


def _character(atom: Atom) -> str:
    if atom.kind == "letter" and not atom.style and atom.text.isascii():
        return atom.text
    return "(" if atom.is_brackets("()", "[]") else " "
