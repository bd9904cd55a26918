"""Atoms written out again: as LaTeX, as the key by which a symbol is known, and as a name."""

import re
import unicodedata

from formulasheet.drafting.reader.atoms import Atom, Atoms, Unreadable
from formulasheet.equations.symbol_names import GREEK
from formulasheet.markup.signs import ACCENTS, FUNCTIONS, SIGNS

_ACCENT_NAMES = {sign: command[1:] for command, sign in ACCENTS.items()} | {"_": "underline"}
_LETTER_NAMES = GREEK | {"ϵ": "epsilon", "ϕ": "phi", "ϑ": "theta", "ϱ": "rho", "ϰ": "kappa", "ϖ": "varpi"}
_LETTER_NAMES |= {"ℓ": "ell", "ℏ": "hbar", "ħ": "hbar"}
_SIGN_NAMES = {"+": "plus", "-": "minus", "∞": "inf", "′": "prime", "″": "prime2", "‴": "prime3", "*": "star"}
_SIGN_NAMES |= {
    "∘": "o",
    "°": "o",
    "⊥": "perp",
    "⟂": "perp",
    "‖": "parallel",
    "±": "pm",
    "⊙": "sun",
    "⊕": "earth",
}
_BRACKET_NAMES = {"⟨⟩": "mean"}
_USUAL = r"""\epsilon \varepsilon \phi \varphi \vartheta \varrho \varkappa \varpi \ell \hbar \cdot \times \pm \mp
    \infty \circ \perp \odot \oplus \le \ge \ne \approx \sum \prod \int \partial
    \nabla \to \top \langle \rangle \{ \} \%"""
_COMMANDS = {letter: f"\\{name}" for letter, name in GREEK.items() if SIGNS.get(f"\\{name}") == letter}
_COMMANDS |= {SIGNS[command]: command for command in _USUAL.split()} | {"′": r"\prime", "‖": r"\|"}
_FAMILIES = {"bold": r"\boldsymbol", "script": r"\mathcal", "fraktur": r"\mathfrak", "upright": r"\mathrm"}
_FAMILIES |= {
    "double-struck": r"\mathbb",
    "sans-serif": r"\mathsf",
    "operator": r"\mathrm",
    "italic": r"\mathit",
}
#: The styles that make another symbol of a letter.
_TELLING = ("bold", "script", "fraktur", "double-struck")


def latex_of(row: Atoms, is_tight: bool = False) -> str:
    """`is_tight` leaves out the spaces around signs, as in a script."""
    latex = ""
    for place, atom in enumerate(row):
        written = _latex(atom)
        written += f"_{{{latex_of(atom.below, True)}}}" if atom.below else ""
        written += _superscript(atom.above) if atom.above else ""
        if place and not is_tight and atom.is_sign("+", "-", "±", "∓", "=", "<", ">", "≤", "≥"):
            written = f" {written} "
        runs_on = re.search(r"\\[A-Za-z]+$", latex) and written[:1].isalpha()
        is_apart = place and atom.gap and atom.kind != "sign" and not latex.endswith(" ")
        latex += f" {written}" if runs_on or is_apart else written
    return latex


def _superscript(above: Atoms) -> str:
    if len(above) == 1 and above[0].is_sign("′", "″", "‴"):
        return "'" * (1 + "′″‴".index(above[0].text))
    return f"^{{{latex_of(above, True)}}}"


def _latex(atom: Atom) -> str:
    parts = [latex_of(part) for part in atom.parts]
    match atom.kind:
        case "text":
            return r"\text{" + re.sub(r"([%#&_$])", r"\\\1", atom.text) + "}"
        case "accent":
            return f"\\{_ACCENT_NAMES.get(atom.text, 'overline')}{{{parts[0]}}}"
        case "brackets":
            opener, closer = (_COMMANDS.get(sign, sign).strip(".") for sign in atom.text)
            if any(each.kind == "fraction" for each in atom.parts[0]):
                opener, closer = (
                    f"{size}{sign or '.'}" for size, sign in ((r"\left", opener), (r"\right", closer))
                )
            return opener + (" " if opener[-1:].isalpha() else "") + parts[0] + closer
        case "fraction" | "binomial":
            return f"\\{'frac' if atom.kind == 'fraction' else 'binom'}{{{parts[0]}}}{{{parts[1]}}}"
        case "root":
            return r"\sqrt" + "".join(f"[{index}]" for index in parts[1:]) + f"{{{parts[0]}}}"
        case "table" | "cell":
            return " ".join(parts)
    if atom.style == "operator" and f"\\{atom.text}" in FUNCTIONS:
        return f"\\{atom.text}"
    text = "".join(_COMMANDS.get(each, each) for each in atom.text)
    family = "" if atom.kind == "letter" and atom.style == "italic" else _FAMILIES.get(atom.style)
    return f"{family}{{{text}}}" if family else text


def key_of(row: Atoms, is_script: bool = False) -> str:
    """A key that is the same for all spellings of one symbol. Upright and slanted count as one, and bold as another."""
    key = ""
    for atom in row:
        if key and atom.gap and not is_script:
            key += " "
        if not (is_script and atom.is_sign(",")):
            key += atom.text.replace(" ", "") + (f"<{atom.style}>" if atom.style in _TELLING else "")
        key += "".join(f"{{{key_of(part, True)}}}" for part in atom.parts)
        key += f"_({key_of(atom.below, True)})" if atom.below else ""
        key += f"^({key_of(atom.above, True)})" if atom.above else ""
    return key


def is_capital(key: str) -> bool:
    """Whether the symbol of this key is a capital letter, whatever its style, accents and scripts."""
    return re.sub(r"<.*?>|[_^]\(.*|[\W_ˆ]", "", key).isupper()


def name_of(row: Atoms) -> str:
    """A name for the symbol that these atoms show: `Delta_T_max` for ΔT with the subscript max."""
    name = "_".join(filter(None, (part for part in _name_parts(row).split("_"))))
    plain = unicodedata.normalize("NFKC", name)
    if not plain[:1].isalpha():
        raise Unreadable(f"{latex_of(row)} cannot be named as a symbol")
    return plain


def _name_parts(row: Atoms) -> str:
    """With an _ wherever the name breaks, and perhaps more than one."""
    name = ""
    for atom in row:
        inside = "_".join(map(_name_parts, atom.parts))
        match atom.kind:
            case "accent":
                accent = "vec" if atom.text == "_" else _ACCENT_NAMES.get(atom.text, "bar")
                name += f"{inside}_{accent}_"
            case "sign":
                name += f"_{_SIGN_NAMES.get(atom.text, '')}_"
            case "letter" if atom.text in _LETTER_NAMES:
                name += f"_{_LETTER_NAMES[atom.text]}_"
            case "letter" | "word" | "text" | "digits":
                name += re.sub(r"\W+", "_", atom.text.strip())
            case "brackets" if len(row) == 1 and atom.text in _BRACKET_NAMES:
                name += f"{inside}_{_BRACKET_NAMES[atom.text]}_"
            case _:
                name += f"_{inside}_"
        name += "".join(f"_{_name_parts(script)}_" for script in (atom.below, atom.above) if script)
    return name
