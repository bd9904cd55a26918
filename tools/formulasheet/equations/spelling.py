"""Splitting an equation into numbers, names and signs."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Collection
from dataclasses import dataclass

from formulasheet import limits
from formulasheet.errors import SheetError
from formulasheet.quantities.signs import plain_signs

_LOWERED = "₀₁₂₃₄₅₆₇₈₉ₐₑₒₓₕₖₗₘₙₚₛₜᵢⱼ"
_LOWER_CASE_GREEK = (
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi omicron pi rho varsigma sigma "
    "tau upsilon phi chi psi omega"
)

#: Each Greek letter with its name in LaTeX, which is also how a record spells it in ASCII.
GREEK = {chr(ord("α") + index): name for index, name in enumerate(_LOWER_CASE_GREEK.split())}
GREEK |= {letter.upper(): name.capitalize() for letter, name in GREEK.items() if name != "varsigma"}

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


def spelled_out(name: str) -> str:
    """A name with its look-alikes made one: 'ω₀', 'ω_0' and 'omega_0' all give 'omega_0'."""
    name = re.sub(f"_?([{_LOWERED}]+)", r"_\1", name)
    return "".join(GREEK.get(letter, letter) for letter in unicodedata.normalize("NFKC", name))


def find_name(name: str, names: Collection[str]) -> str | None:
    """The known name that is this one, however its Greek letters and subscripts are spelt."""
    if name in names:
        return name
    return next((known for known in names if spelled_out(known) == spelled_out(name)), None)


def input_name(parameter: str, known: Collection[str]) -> str | None:
    """The input that a parameter asks for. `lambda_` asks for `lambda`, which Python cannot name."""
    return find_name(parameter, known) or find_name(spelled_out(parameter).removesuffix("_"), known)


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
