"""The text of an equation, cut into numbers, names, quantities and operators."""

import re
from dataclasses import dataclass

from formulasheet import limits
from formulasheet.errors import SheetError
from formulasheet.quantities.signs import plain_signs

_TOKEN = re.compile(
    r"""(?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?)
    |(?P<name>[^\W\d]\w*)
    |(?P<quantity>['"‘“](?=\s*[-+.0-9])[^'"‘’“”]*['"’”])
    |(?P<sign>\*\*|~=|<=|>=|==|!=|\.T\b|[-+*/^@()\[\],=<>√±∓])""",
    re.VERBOSE,
)
_IN_ASCII = str.maketrans({"≈": "~=", "≃": "~=", "≅": "~=", "ᵀ": ".T", "≠": "!=", "∞": "inf"})
_IN_ASCII |= str.maketrans({"≤": "<=", "⩽": "<=", "≥": ">=", "⩾": ">="})
_COMBINING_ACCENTS = "\u0302\u0303\u0304\u0305\u0307\u0308\u20d7"
#: The remedy for each character or token that is unexpected.
HINTS = {
    "==": "Write a single =",
    ",": "Write decimals with a point, as in 1.5",
    "|": "Write abs(x) for |x|",
    "\\": "Write plain text, not LaTeX: sqrt(a / b), theta, 2 * x",
    "{": "Use round brackets, and write a subscript as x_max",
    "'": "Give the derivative a name of its own, such as x_dot, or write diff(x, t)",
    "°": "Angles inside an equation are in radians: write pi / 2 for 90°, or '90 deg' in a condition",
    "%": "Write 0.05 for 5 %",
    **dict.fromkeys(_COMBINING_ACCENTS, "Name an accent, as in v_bar, x_hat or q_dot"),
    "!": "Write factorial(n) for n!",
    "∑": "Write sum(x[i], i), or sum(x^k, k, 0, n)",
    "∏": "Write product(x[i], i), or product(k, k, 1, n)",
    "∫": "Write integral(f, x, low, high)",
    "∂": "Write partial(f, x)",
    ";": "Write a matrix row by row, as [[a, b], [c, d]]",
    ":": "A[i] is the row i of a matrix, and A.T[k] its column k",
    "~": "Write ~= for 'approximately equal'",
}


@dataclass(frozen=True, slots=True)
class Token:
    """A piece of an equation's text. `kind` is a group of `_TOKEN`, or 'end'; `column` counts from 1."""

    kind: str
    text: str
    column: int


def is_name(text: str) -> bool:
    found = _TOKEN.fullmatch(plain_signs(text).translate(_IN_ASCII))
    return found is not None and found.lastgroup == "name" and found.group() == text


def tokenize(text: str) -> list[Token]:
    """The tokens, closed by one of the kind 'end'."""
    if len(text) > limits.EQUATION_LENGTH:
        remedy = "Split it, and name its parts"
        raise SheetError(f"the equation is longer than {limits.EQUATION_LENGTH} characters", remedy)
    tokens = []
    plain = plain_signs(text).translate(_IN_ASCII)
    position = 0
    while position < len(plain):
        if plain[position].isspace():
            position += 1
            continue
        found = _TOKEN.match(plain, position)
        if found is None:
            raise SheetError(
                f"unexpected {plain[position]!r} at column {position + 1}",
                HINTS.get(plain[position], "Use numbers, declared symbols, + - * / ^ and round brackets"),
            )
        tokens.append(Token(found.lastgroup or "", found.group().replace("**", "^"), position + 1))
        position = found.end()
    return [*tokens, Token("end", "", position + 1)]
