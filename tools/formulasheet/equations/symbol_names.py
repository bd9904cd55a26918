"""The spellings of a symbol's name. `ω₀`, `ω_0` and `omega_0` are one name, with one default LaTeX."""

import re
import unicodedata
from collections.abc import Collection
from functools import lru_cache

_LOWERED = "₀₁₂₃₄₅₆₇₈₉ₐₑₒₓₕₖₗₘₙₚₛₜᵢⱼ"
_LOWER_CASE_GREEK = (
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi omicron pi rho varsigma sigma "
    "tau upsilon phi chi psi omega"
)

#: Each Greek letter with its name in LaTeX, which is also how a record spells it in ASCII.
GREEK = {chr(ord("α") + index): name for index, name in enumerate(_LOWER_CASE_GREEK.split())}
GREEK |= {letter.upper(): name.capitalize() for letter, name in GREEK.items() if name != "varsigma"}

_ACCENTS = ("dot", "ddot", "hat", "bar", "tilde", "vec")
_CAPITALS = ("Gamma", "Delta", "Theta", "Lambda", "Xi", "Pi", "Sigma", "Upsilon", "Phi", "Psi", "Omega")
_COMMANDS = {name for name in GREEK.values() if name.islower() and name != "omicron"}
_COMMANDS |= {*_CAPITALS, "varphi", "varepsilon", "vartheta", "ell", "hbar"}


@lru_cache(maxsize=4096)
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


def symbol_latex(name: str, bold: bool = False) -> str:
    """The default LaTeX for a name: 'omega_n' is ω with a subscript n, and 'q_dot' is q with a dot."""
    parts = re.split(r"_|(?<=\D)(?=\d+$)", _greek_apart(name))  # At each _, and before the 1 of 'x1'.
    base, *rest = [part for part in parts if part] or [name]
    text = _letters(base)
    if bold:
        text = rf"\boldsymbol{{{text}}}"
    for accent in rest:
        if accent in _ACCENTS:
            text = rf"\{accent}{{{text}}}"
    subscripts = [_letters(part) for part in rest if part not in _ACCENTS]
    return f"{text}_{{{','.join(subscripts)}}}" if subscripts else text


def _greek_apart(name: str) -> str:
    """Spell the name out, with a space after each Greek letter that a letter follows: 'Δt' is 'Delta t'."""
    return spelled_out(re.sub(f"([{''.join(GREEK)}])(?=[^\\W\\d_])", r"\1 ", name))


def _letters(word: str) -> str:
    if " " in word:
        return " ".join(map(_letters, word.split()))
    if word in _COMMANDS:
        return f"\\{word}"
    word = word.replace("_", r"\_")
    return word if len(word) == 1 or word.isdigit() else rf"\mathrm{{{word}}}"
