"""Cutting a line of math into its clauses: equations, their conditions, and words."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from formulasheet.drafting.reader.pieces import WIDE, Piece, Pieces, Unreadable
from formulasheet.equations.tree import Relation

RELATIONS: dict[str, Relation] = {"<": "<", ">": ">", "≤": "<=", "≥": ">=", "≠": "!="}
RELATIONS |= dict.fromkeys("=≡≔≜≝", "=") | dict.fromkeys("≈≃≅≊", "~=")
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
    row: Pieces

    @property
    def is_conditional(self) -> bool:
        return bool(re.search(rf"\b(?:{_CONDITIONAL})$", self.words, re.IGNORECASE))

    @property
    def has_only_a_link(self) -> bool:
        """Whether its words say nothing of their own."""
        return not _LINKING.sub("", self.words).strip(_PUNCTUATION + "()")


def is_relation(piece: Piece) -> bool:
    return piece.is_sign(*RELATIONS, *VAGUE_RELATIONS)


def clauses_of(row: Pieces) -> list[Clause]:
    """They are parted by commas, wide gaps, implications and words. The last may have words alone."""
    clauses: list[Clause] = []
    words, stretch = "", list[Piece]()
    pieces = list(_with_whole_relations(row))
    for place, piece in enumerate(pieces):
        after = pieces[place + 1] if place + 1 < len(pieces) else None
        is_prose, is_break = _is_prose(piece, stretch, after), _is_break(piece, stretch, after)
        is_apart = piece.gap >= WIDE and piece.kind != "sign" and stretch and stretch[-1].kind != "sign"
        starts_anew = piece.gap >= WIDE and piece.is_sign("-") and any(map(is_relation, pieces[place:]))
        if stretch and (is_prose or is_break or is_apart or (starts_anew and stretch[-1].kind != "sign")):
            clauses.append(Clause(words.strip(_PUNCTUATION), tuple(stretch)))
            words, stretch = "", []
        if is_prose:
            words = f"{words} {piece.text.strip()}"
        elif not is_break:
            stretch.append(piece)
    if stretch or words.strip(_PUNCTUATION):
        clauses.append(Clause(words.strip(_PUNCTUATION), tuple(stretch)))
    return clauses


def _with_whole_relations(row: Pieces) -> Iterator[Piece]:
    """:=, <=, >= and == as one sign each, and ∀ as words."""
    pairs = {":=": "=", "=:": "=", "<=": "≤", ">=": "≥", "==": "=", "<<": "≪", ">>": "≫", "=>": "⇒"}
    waiting = list(reversed(row))
    while waiting:
        piece = waiting.pop()
        if waiting and piece.kind == waiting[-1].kind == "sign" and piece.text + waiting[-1].text in pairs:
            piece = replace(piece, text=pairs[piece.text + waiting.pop().text])
        yield replace(piece, kind="text", text="for all") if piece.is_sign("∀") else piece


def _is_break(piece: Piece, before: list[Piece], after: Piece | None) -> bool:
    if piece.is_sign(",", "."):
        is_in_digits = bool(before) and before[-1].kind == "digits" and not before[-1].has_scripts
        starts_digits = after is not None and after.kind == "digits" and not after.gap and not piece.gap
        is_dot_product = piece.text == "." and after is not None and after.kind != "text" and after.gap < WIDE
        return not (starts_digits and is_in_digits) and not is_dot_product
    return piece.is_sign(";", *_IMPLICATIONS) or (piece.kind == "text" and not piece.text.strip(_PUNCTUATION))


def _is_prose(piece: Piece, before: list[Piece], after: Piece | None) -> bool:
    """Whether text says something about the math. Otherwise it names a symbol, a function or a unit."""
    if piece.kind not in ("text", "word") or piece.has_scripts or not piece.text.strip(_PUNCTUATION):
        return False
    text = piece.text.strip()
    if _LINKING.match(text.lstrip(_PUNCTUATION + "(")) and (piece.kind == "text" or _LINKING.fullmatch(text)):
        return True
    if (
        piece.kind == "word"
        or (before and before[-1].kind == "sign")
        or (after and after.kind == "sign" and not before)
    ):
        return False
    is_set_off = piece.gap >= WIDE or piece.text != text or text[0] == "(" or text[-1] == ":" or " " in text
    is_unit = bool(before) and before[-1].kind == "digits" and piece.gap < WIDE and len(text) < 6
    return is_set_off and not is_unit and not (after and is_relation(after))


def case_of(cells: list[Pieces]) -> tuple[Pieces, Pieces]:
    """The value of one case, and its condition, which is empty for "otherwise"."""
    row = tuple(
        replace(piece, gap=WIDE) if not place and piece.kind != "sign" else piece
        for cell in cells
        for place, piece in enumerate((Piece("sign", ";"), *cell))
    )
    value, *rest = clauses_of(row) or [Clause("", ())]
    if value.words or not value.row or any(map(is_relation, value.row)):
        raise Unreadable("one of its cases is no plain value")
    if len(rest) == 1 and not rest[0].row and re.fullmatch(_OTHERWISE, rest[0].words, re.IGNORECASE):
        return value.row, ()
    if not rest or not all(each.row and each.has_only_a_link and each.words != "or" for each in rest):
        raise Unreadable("the condition of one of its cases is missing, or is in words")
    return value.row, tuple(piece for each in rest for piece in (Piece("sign", ";"), *each.row))[1:]
