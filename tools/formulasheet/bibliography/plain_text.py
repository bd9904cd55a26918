"""A BibTeX value, with its LaTeX and publishers' leftover HTML, as plain Unicode text."""

import html
import logging
import re
import unicodedata
from functools import cache

from pylatexenc import latex2text
from pylatexenc.latexwalker import LatexMacroNode, LatexMathNode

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
}
#: Commands that change only the look, the spacing or the sorting of what follows.
_SILENT = re.compile(
    r"\\noop(?:sort)?\s*\{[^{}]*\}"
    r"|\\(?:text(?:tt|sf|up|md|normal)|[mh]box|mkbib[a-z]+|No(?:Case)?Change|(?:bf|md)series|(?:it|sc|up)shape"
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
    value = re.sub(r"\\(text[a-z]+)\s*", lambda sign: _SIGNS.get(sign[1], sign[0]), value)
    value = value.replace(r"\textasciitilde", "~").replace("&amp;", "&")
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
    def macro_node_to_text(self, node: LatexMacroNode) -> str:
        if node.macroname in _SIGNS:
            return _SIGNS[node.macroname]
        if node.macroname.isalpha() and self.latex_context.get_macro_spec(node.macroname) is None:
            typed: str = node.latex_verbatim()
            return f"{typed} " if node.parsing_state.s.startswith("{", node.pos + node.len) else typed
        return str(super().macro_node_to_text(node))

    def math_node_to_text(self, node: LatexMathNode) -> str:
        inside = "".join(part.latex_verbatim() for part in node.nodelist)
        script = r"(?<!\\)([_^])\s*(\{(?:[^{}]|\{[^{}]*\})*\}|\\[A-Za-z]+|.)"
        # Math ignores the space after a command, but readers need it, as in "α + β".
        inside = re.sub(r"(\\[A-Za-z]+) (?=[-+=<>])", r"\1{} ", inside)
        marked = re.sub(script, lambda part: _shifted(self.latex_to_text(part[2]), part[1] == "^"), inside)
        return str(self.latex_to_text(marked))


@cache
def _converter() -> _Converter:
    return _Converter(strict_latex_spaces=True)
