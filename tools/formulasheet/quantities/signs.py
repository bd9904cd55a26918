"""Mathematical signs as people type or paste them, and their ASCII equivalents."""

import re

MINUS_SIGNS = "−–—‐‑"
TIMES_SIGNS = "·⋅∙•×∗"
SPACES = "\u00a0\u2009\u202f\u2007"
RAISED = "⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁺"
_LEVEL = "0123456789-+"

_TO_RAISED = str.maketrans(_LEVEL, RAISED)
_TO_LEVEL = str.maketrans(RAISED, _LEVEL)
_TO_ASCII = str.maketrans(
    {
        **dict.fromkeys(MINUS_SIGNS, "-"),
        **dict.fromkeys(TIMES_SIGNS, "*"),
        **dict.fromkeys("÷∕⁄", "/"),
        **dict.fromkeys(SPACES, " "),
        **dict.fromkeys("\u200b\ufeff", None),
    }
)


def plain_signs(text: str) -> str:
    """Replace Unicode minus, times and division signs, special spaces and raised exponents by ASCII."""
    apart = re.sub(f"(?<=[{RAISED}])(?=[0-9])", " ", text)  # The 1 of '10⁻³1/s' is no part of the power.
    with_carets = re.sub(f"[{RAISED}]+", lambda raised: "^" + raised[0].translate(_TO_LEVEL), apart)
    return with_carets.translate(_TO_ASCII)


def superscript(number: int) -> str:
    return str(number).translate(_TO_RAISED)
