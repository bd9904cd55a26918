"""Splitting an equation into numbers, names and signs."""

from __future__ import annotations

import re
from dataclasses import dataclass

from formulasheet import limits
from formulasheet.errors import SheetError
from formulasheet.quantities.signs import plain_signs

_TOKEN = re.compile(
    r"""(?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?)
    |(?P<name>[^\W\d]\w*)
    |(?P<sign>\*\*|~=|<=|>=|==|!=|\.T\b|[-+*/^@()\[\],=<>√])""",
    re.VERBOSE,
)


_RELATIONS = str.maketrans(
    {"≈": "~=", "≃": "~=", "≅": "~=", "≤": "<=", "⩽": "<=", "≥": ">=", "⩾": ">=", "ᵀ": ".T"}
)


_HINTS = {
    "|": "Write abs(x) for |x|",
    "\\": "Write plain text, not LaTeX: sqrt(a / b), theta, 2 * x",
    "{": "Use round brackets, and write a subscript as x_max",
    "'": "Give the derivative a name of its own, such as x_dot, or write diff(x, t)",
    "°": "Angles inside an equation are in radians: write pi / 2 for 90°",
    "%": "Write 0.05 for 5 %",
    **dict.fromkeys(
        "\u0302\u0303\u0304\u0305\u0307\u0308\u20d7", "Name an accent, as in v_bar, x_hat or q_dot"
    ),
    "~": "Write ~= for 'approximately equal'",
}


@dataclass(frozen=True, slots=True)
class Token:
    kind: str
    text: str
    column: int


def is_name(text: str) -> bool:
    found = _TOKEN.fullmatch(plain_signs(text).translate(_RELATIONS))
    return found is not None and found.lastgroup == "name" and found.group() == text


def tokenize(text: str) -> list[Token]:
    """The tokens, closed by one of the kind 'end'."""
    if len(text) > limits.EQUATION_LENGTH:
        raise SheetError(
            f"the equation is longer than {limits.EQUATION_LENGTH} characters", "Split it, and name its parts"
        )
    tokens = []
    plain = plain_signs(text).translate(_RELATIONS)
    position = 0
    while position < len(plain):
        if plain[position].isspace():
            position += 1
            continue
        found = _TOKEN.match(plain, position)
        if found is None:
            raise SheetError(
                f"unexpected {plain[position]!r} at column {position + 1}",
                _HINTS.get(plain[position], "Use numbers, declared symbols, + - * / ^ and round brackets"),
            )
        tokens.append(
            Token(found.lastgroup or "", "^" if found.group() == "**" else found.group(), position + 1)
        )
        position = found.end()
    return [*tokens, Token("end", "", position + 1)]
