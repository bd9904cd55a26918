"""Cutting a line of math into its clauses: equations, their conditions, and words."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from formulasheet.drafting.reader.atoms import WIDE, Atom, Atoms, Unreadable, all_atoms
from formulasheet.equations.tree import Relation

RELATIONS: dict[str, Relation] = {"<": "<", ">": ">", "≤": "<=", "≥": ">=", "≠": "!="}
RELATIONS |= {"=": "=", "≡": "=", "≔": "=", "≜": "=", "≝": "=", "≈": "~=", "≃": "~=", "≅": "~="}
#: What relates two sides, and cannot be tested.
VAGUE_RELATIONS = tuple("∝∼≪≫≲≳→⟶↦∈∉⊂⊆⇌")
_IMPLICATIONS = tuple("⇒⟹⇔⟺∴")
_CONDITIONAL = r"(?:else )?if|for all|for|when|while|provided|as long as"
_JOINING = r"and|&|or|where|with|so|then|hence|thus|therefore|since|because|i\.e\.|gives"
_OTHERWISE = r"otherwise|else|elsewhere"
_LINKING = re.compile(rf"\b(?:{_CONDITIONAL}|{_JOINING}|{_OTHERWISE})\b", re.IGNORECASE)
_PUNCTUATION = " ,.;:"


class Clause(NamedTuple):
    """A stretch of math, and the words that lead up to it."""

    words: str
    row: Atoms

    @property
    def is_conditional(self) -> bool:
        return bool(re.search(rf"\b(?:{_CONDITIONAL})$", self.words, re.IGNORECASE))

    @property
    def is_bound(self) -> bool:
        """Whether it holds no equality."""
        return not any(RELATIONS.get(atom.text) in ("=", "~=") for atom in self.row if atom.kind == "sign")

    @property
    def has_only_a_link(self) -> bool:
        """Whether its words say nothing of their own."""
        return not _LINKING.sub("", self.words).strip(_PUNCTUATION + "()")


def is_relation(atom: Atom) -> bool:
    return atom.is_sign(*RELATIONS, *VAGUE_RELATIONS)


def clauses_of(row: Atoms) -> list[Clause]:
    """They are parted by commas, wide gaps, implications and words. The last may have words alone."""
    clauses: list[Clause] = []
    words, stretch = "", list[Atom]()
    atoms = list(_with_whole_relations(row))
    for place, atom in enumerate(atoms):
        after = atoms[place + 1] if place + 1 < len(atoms) else None
        is_prose, is_break = _is_prose(atom, stretch, after), _is_break(atom, stretch, after)
        is_apart = (
            (atom.gap >= WIDE or _is_unit_in_brackets(atom, after))
            and atom.kind != "sign"
            and stretch
            and stretch[-1].kind != "sign"
        )
        starts_anew = atom.gap >= WIDE and atom.is_sign("-") and any(map(is_relation, atoms[place:]))
        if stretch and (is_prose or is_break or is_apart or (starts_anew and stretch[-1].kind != "sign")):
            clauses.append(Clause(words.strip(_PUNCTUATION), tuple(stretch)))
            words, stretch = "", []
        if atom.is_sign(*_IMPLICATIONS):
            words = "then"
        elif is_prose:
            words = f"{words} {atom.text.strip()}"
        elif not is_break:
            stretch.append(atom)
    if stretch or words.strip(_PUNCTUATION):
        clauses.append(Clause(words.strip(_PUNCTUATION), tuple(stretch)))
    return clauses


def _is_unit_in_brackets(atom: Atom, after: Atom | None) -> bool:
    """As the [W] that ends a line, after a gap."""
    is_upright = all(
        each.kind != "letter" or each.style == "upright"
        for each in all_atoms(atom.parts[0] if atom.parts else ())
    )
    return atom.is_brackets("[]") and bool(atom.gap) and not after and is_upright


def _with_whole_relations(row: Atoms) -> Iterator[Atom]:
    """:=, <=, >= and == as one sign each, and ∀ as words."""
    pairs = {":=": "=", "=:": "=", "<=": "≤", ">=": "≥", "==": "=", "<<": "≪", ">>": "≫", "=>": "⇒"}
    waiting = list(reversed(row))
    while waiting:
        atom = waiting.pop()
        if waiting and atom.kind == waiting[-1].kind == "sign" and atom.text + waiting[-1].text in pairs:
            atom = replace(atom, text=pairs[atom.text + waiting.pop().text])
        yield replace(atom, kind="text", text="for all") if atom.is_sign("∀") else atom


def _is_break(atom: Atom, before: list[Atom], after: Atom | None) -> bool:
    if atom.is_sign(",", "."):
        is_in_digits = bool(before) and before[-1].kind == "digits" and not before[-1].has_scripts
        starts_digits = after is not None and after.kind == "digits" and not after.gap and not atom.gap
        is_dot_product = atom.text == "." and after is not None and after.kind != "text" and after.gap < WIDE
        return not (starts_digits and is_in_digits) and not is_dot_product
    return atom.is_sign(";", *_IMPLICATIONS) or (atom.kind == "text" and not atom.text.strip(_PUNCTUATION))


def _is_prose(atom: Atom, before: list[Atom], after: Atom | None) -> bool:
    """Whether text says something about the math. Otherwise it names a symbol, a function or a unit."""
    if atom.kind not in ("text", "word") or atom.has_scripts or not atom.text.strip(_PUNCTUATION):
        return False
    text = atom.text.strip()
    if _LINKING.match(text.lstrip(_PUNCTUATION + "(")) and (atom.kind == "text" or _LINKING.fullmatch(text)):
        return True
    if (
        atom.kind == "word"
        or (before and before[-1].kind == "sign")
        or (after and after.kind == "sign" and not before)
    ):
        return False
    is_set_off = atom.gap >= WIDE or atom.text != text or text[0] == "(" or text[-1] == ":" or " " in text
    is_unit = bool(before) and before[-1].kind == "digits" and atom.gap < WIDE and len(text) < 6
    return is_set_off and not is_unit and not (after and is_relation(after))


def case_of(cells: list[Atoms]) -> tuple[Atoms, Atoms]:
    """The value of one case, and its condition, which is empty for "otherwise"."""
    row = tuple(
        replace(atom, gap=WIDE) if not place and atom.kind != "sign" else atom
        for cell in cells
        for place, atom in enumerate((Atom("sign", ";"), *cell))
    )
    value, *rest = clauses_of(row) or [Clause("", ())]
    if value.words or not value.row or any(map(is_relation, value.row)):
        raise Unreadable("one of its cases is no plain value")
    if len(rest) == 1 and not rest[0].row and re.fullmatch(_OTHERWISE, rest[0].words, re.IGNORECASE):
        return value.row, ()
    if not rest or not all(each.row and each.has_only_a_link and each.words != "or" for each in rest):
        raise Unreadable("the condition of one of its cases is missing, or is in words")
    return value.row, tuple(atom for each in rest for atom in (Atom("sign", ";"), *each.row))[1:]
