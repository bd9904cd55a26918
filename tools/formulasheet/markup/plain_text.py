"""LaTeX's prose as plain Unicode text. A BibTeX value may also hold its publisher's leftover HTML."""

import html
import logging
import re
import unicodedata
from functools import cache

from pylatexenc import latex2text
from pylatexenc.latexwalker import LatexMacroNode, LatexMathNode

from formulasheet.markup.signs import SIGNS

#: Signs that exporters write and pylatexenc would drop.
_SIGNS = {
    "BibTeX": "BibTeX",
    "LaTeX": "LaTeX",
    "TeX": "TeX",
    "greater": ">",
    "less": "<",
    "textasciicircum": "^",
    "textbar": "|",
    "textbraceleft": "{",
    "textbraceright": "}",
    "textdollar": "$",
    "textgreater": ">",
    "textless": "<",
    "textquotedbl": '"',
    "textunderscore": "_",
    "textbackslash": "\\",
    "textasciitilde": "~",
    "hyphen": "-",
    "slash": "/",
    "newblock": "",
    "-": "",
}
#: Commands that pylatexenc knows by another name.
_SYNONYMS = {
    "dfrac": "frac",
    "tfrac": "frac",
    "widehat": "hat",
    "widetilde": "tilde",
    "overrightarrow": "vec",
}
#: Journals as the Astrophysics Data System writes them.
_JOURNALS = {
    "aj": "The Astronomical Journal",
    "apj": "The Astrophysical Journal",
    "apjl": "The Astrophysical Journal Letters",
    "apjs": "The Astrophysical Journal Supplement Series",
    "aap": "Astronomy & Astrophysics",
    "araa": "Annual Review of Astronomy and Astrophysics",
    "mnras": "Monthly Notices of the Royal Astronomical Society",
    "pasp": "Publications of the Astronomical Society of the Pacific",
    "icarus": "Icarus",
    "nat": "Nature",
    "prl": "Physical Review Letters",
    "jgr": "Journal of Geophysical Research",
    "grl": "Geophysical Research Letters",
    "ssr": "Space Science Reviews",
    **{f"pr{part}": f"Physical Review {part.upper()}" for part in "abcde"},
}
#: A group in braces, nested up to four deep.
BRACED = r"\{(?:[^{}]|\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*\})*\}"
_PRICES = re.compile(r"(?<!\\)\$(\d[^$\\^_{]*[\s(–-])\$(?=\d)")
#: Commands that change only the look, the spacing or the sorting of what follows.
_SILENT = re.compile(
    r"\\noop(?:sort)?\s*\{[^{}]*\}"
    r"|\\(?:foreign|select)language\s*\{[a-z]+\}"
    r"|\\(?:bm|pmb|boldsymbol|operatorname|text(?:tt|sf|up|md|normal)|[mh]box|mkbib[a-z]+|No(?:Case)?Change|(?:bf|md)series|(?:it|sc|up)shape"
    r"|em|it|bf|rm|sc|sf|sl|tt|relax|protect|xspace)(?![A-Za-z])\s*"
)
_ADDRESS = re.compile(r"\\href\s*\{([^{}]*)\}|\\url\s*\{([^{}]*)\}|\b(https?://[^\s{}]+)")
_RAISED = dict(zip("0123456789+-−()n", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁽⁾ⁿ", strict=True))
_LOWERED = dict(zip("0123456789+-−()", "₀₁₂₃₄₅₆₇₈₉₊₋₋₍₎", strict=True))
#: LaTeX that prints each of these characters as itself.
_LITERAL = {sign: f"\\{sign}" for sign in "%&#_$"} | {"~": r"\textasciitilde{}", "-": "{-}"}

logging.getLogger("pylatexenc").addHandler(logging.NullHandler())


def plain_text(value: str) -> str:
    """Accents, dashes and simple math become Unicode. A command that is not known stays as it was typed."""
    if value.startswith("\\") and value[1:] in _JOURNALS:
        return _JOURNALS[value[1:]]
    value = re.sub(rf"\\(?:enquote|mkbibquote)\s*({BRACED})", r"“\1”", _PRICES.sub(r"\\$\1\\$", value))
    value = re.sub(r"\\([A-Za-z]+)", lambda command: f"\\{_SYNONYMS.get(command[1], command[1])}", value)
    value = re.sub(r"&(?:#\d+|#x[0-9a-fA-F]+|[A-Za-z]+);", lambda entity: html.unescape(entity[0]), value)
    value = _ADDRESS.sub(_literal_address, _SILENT.sub("", value))
    value = re.sub(r"\\text(sub|super)script\s*\{([^{}]*)\}", r"<\1>\2</\1>", value)
    stray = "%&#$" if len(re.findall(r"(?<!\\)\$", value)) % 2 else "%&#"  # An unpaired $ is not math.
    value = re.sub(rf"\\.|[{stray}]", lambda sign: _LITERAL.get(sign[0], sign[0]), value)
    text = _converted(value.replace(r"\~{}", _LITERAL["~"]).replace(r"\^{}", r"\textasciicircum{}"))
    text = re.sub(r"<(su[bp])(?:er)?>(.*?)</\1(?:er)?>", lambda tag: _shifted(tag[2], tag[1] == "sup"), text)
    return _one_line(re.sub(r"<(i|em|scp)>(.*?)</\1>", r"\2", text))


def verbatim(value: str) -> str:
    """An address or an identifier, in which `~` and `--` mean themselves but exporters escape `_` and `%`."""
    value = re.sub(r"\\url\s*(?=\{)", "", value)
    value = re.sub(r"\$\\sim\$|\\sim(?![A-Za-z])\s*|[˜∼]", "~", value).replace(r"$\backslash$", "\\")
    value = re.sub(r"\\(text[a-z]+|hyphen|slash)\s*", lambda sign: _SIGNS.get(sign[1], sign[0]), value)
    value = value.replace("&amp;", "&")
    return _one_line(re.sub(r"\\([_%&#$~{}])|[{}]", lambda sign: sign[1] or "", value))


def _converted(latex: str) -> str:
    if not re.search(r"[\\{}$~`]|--|''", latex):
        return latex
    try:
        return str(_converter().latex_to_text(latex))
    except Exception:  # A command that lacks its arguments raises errors of many types.
        return latex


def _one_line(text: str) -> str:
    return " ".join(re.sub(r"[\x00-\x1f\x7f]", " ", unicodedata.normalize("NFC", text)).split())


def _literal_address(found: re.Match[str]) -> str:
    address = "".join(_LITERAL.get(sign, sign) for sign in verbatim(found[found.lastindex or 0]))
    return f"{address} " if found[1] else address


def _shifted(text: str, up: bool) -> str:
    signs, mark = (_RAISED, "^") if up else (_LOWERED, "_")
    if up and text == "∘":
        return "°"
    if set(text) <= signs.keys():
        return "".join(signs[sign] for sign in text)
    return f"{mark}{text}" if len(text) == 1 else f"{mark}({text})"


class _Converter(latex2text.LatexNodes2Text):  # type: ignore[misc]
    """pylatexenc's converter, made to keep the signs, fractions, scripts and unknown commands that it would drop."""

    def macro_node_to_text(self, node: LatexMacroNode) -> str:
        if node.macroname in _SIGNS:
            return _SIGNS[node.macroname]
        name = node.macroname
        arguments = [self.nodelist_to_text([part]) for part in getattr(node.nodeargd, "argnlist", ()) if part]
        if name == "frac" and len(arguments) == 2:
            return "/".join(part if part.isalnum() else f"({part})" for part in arguments)
        if name == "sqrt" and len(arguments) == 2:
            return f"{_shifted(arguments[0].strip('[]'), up=True)}√({arguments[1]})"
        if re.fullmatch(r"cite.*|.*ref", name) and name != "href" and arguments:
            return f"[{arguments[-1]}]"  # The library would write <cit.>.
        if name == "overline" and arguments:
            return "".join(f"{letter}\u0305" for letter in arguments[0])
        if name.isalpha() and self.latex_context.get_macro_spec(name) is None:
            if sign := SIGNS.get(f"\\{name}"):
                return sign
            typed: str = node.latex_verbatim()
            return f"{typed} " if node.parsing_state.s.startswith("{", node.pos + node.len) else typed
        return str(super().macro_node_to_text(node))

    def math_node_to_text(self, node: LatexMathNode) -> str:
        inside = "".join(part.latex_verbatim() for part in node.nodelist)
        script = rf"(?<!\\)([_^])\s*({BRACED}|\\[A-Za-z]+(?:{BRACED})?|.)"
        # Math ignores the space after a command, but readers need it, as in "α + β".
        inside = re.sub(r"(\\[A-Za-z]+(?= [-+=<>])|\\(?:sin|cos|tan|log|ln|exp)) ", r"\1{} ", inside)
        marked = re.sub(script, lambda part: _shifted(self.latex_to_text(part[2]), part[1] == "^"), inside)
        return str(self.latex_to_text(marked))


@cache
def _converter() -> _Converter:
    return _Converter(strict_latex_spaces=True)
