"""Mathematical text as people type or paste it, and its plain equivalent."""

from __future__ import annotations

import re

_RAISED, _LEVEL = "⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁺", "0123456789-+"
_SIGNS = str.maketrans(
    {
        **dict.fromkeys("−–—‐‑", "-"),
        **dict.fromkeys("·⋅∙•×∗", "*"),
        **dict.fromkeys("÷∕⁄", "/"),
        **dict.fromkeys("\u00a0\u2009\u202f\u2007", " "),
        **dict.fromkeys("\u200b\ufeff", None),
    }
)


def plain_signs(text: str) -> str:
    """Replace Unicode minus, times and division signs, special spaces and raised exponents by ASCII."""
    lowered = str.maketrans(_RAISED, _LEVEL)
    return re.sub(f"[{_RAISED}]+", lambda raised: "^" + raised.group().translate(lowered), text).translate(
        _SIGNS
    )


def superscript(number: int) -> str:
    return str(number).translate(str.maketrans(_LEVEL, _RAISED))
