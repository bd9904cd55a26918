"""What an author's LaTeX for a symbol says to a reader: whether it is a sum, a product or a relation."""

import re
from functools import cache

from formulasheet.equations import tree
from formulasheet.equations.symbol_names import GREEK

_SIZES = re.compile(r"\\(left|right|[Bb]igg?[lr]?)(?![A-Za-z])")
_SPACE = r"\\[,;:! ]|\\q?quad|~|\s"
_INNERMOST = re.compile(
    r"\{[^{}]*\}|\([^(){}]*\)|\[[^\[\]{}]*\]|(\\?\|)[^|{}]*\1|\\l(angle|vert|Vert|floor|ceil).*?\\r\2"
)
_GROUP = "□"
_SCRIPT = re.compile(r"\s*[_^]\s*(\\[A-Za-z]+□*|.)")
_TOKEN = re.compile(r"\\[A-Za-z]+□*|[^\W\d]+□?|[\d.]+|\S")
_BIG_OPERATOR = re.compile(r"\\(sum|prod|i{1,3}nt|oint)(?![A-Za-z])|[∑∏∫∬∭∮]")
_RELATION = re.compile(
    r"[=<>≤≥≈≠≡∝]|\\(leq?|geq?|lt|gt|neq?|approx|equiv|sim|simeq|propto|ll|gg)(?![A-Za-z])"
)
_PLUS_OR_MINUS = {"+", "-", "−", "±", r"\pm", r"\mp"}
#: Each of these makes one symbol with what follows it: Δx, dt.
_PREFIXES = {"d", "Δ", "δ", "∂", "∇", r"\Delta", r"\delta", r"\partial", r"\nabla", r"\mathrm□"}
_PREFIXES |= {
    rf"\{name}" for name in ("dot", "ddot", "hat", "bar", "tilde", "vec", "mathbf", "boldsymbol", "mathcal")
}
_UPRIGHT = re.compile(r"\\(mathrm|mathit|text|textrm|textit|rm|operatorname|displaystyle)(?![A-Za-z])")
_BRACED = r"\{((?:[^{}]|\{[^{}]*\})*)\}"
_ONE_SIGN = r"(\\[A-Za-z]+|\w)"
_BOLD = re.compile(rf"\\(?:boldsymbol|mathbf|bm|vec)(?![A-Za-z])\s*(?:{_BRACED}|{_ONE_SIGN})")
_SUBSCRIPTED = re.compile(rf"((?:[^\W\d_]|[\\{{}} ])+)(?:_(?:{_BRACED}|{_ONE_SIGN}))?")


def _top_level(latex: str) -> str:
    """The LaTeX with a □ for each group or pair of brackets, and without its subscripts and superscripts."""
    text, count = _SIZES.sub("", latex), 1
    while count:
        text, count = _INNERMOST.subn(_GROUP, text)
    return _SCRIPT.sub(" ", text)


@cache
def binding_of(latex: str) -> int:
    """How tightly it holds together, on the scale of `tree.binding`: `T_2 - T_1` is a sum, and `k_B T` a product."""
    tokens = _TOKEN.findall(re.sub(_SPACE, " ", _top_level(latex)))
    if _PLUS_OR_MINUS.intersection(tokens[1:]):
        return tree.SUM
    factors = [token for token in tokens if token not in {*_PREFIXES, *_PLUS_OR_MINUS, _GROUP, "'", "′", "*"}]
    return tree.PRODUCT if len(factors) > 1 else tree.ATOM


def has_slash(latex: str) -> bool:
    return "/" in _top_level(latex)


def has_switch(latex: str) -> bool:
    """Whether a command outside any braces acts on all that follows it."""
    switches = r"\\(rm|it|bf|sf|tt|cal|frak|color|[a-z]+style|over|atop|choose|brack|brace)(?![A-Za-z])"
    return bool(re.search(switches, _top_level(latex)))


def hidden_operation(latex: str) -> str:
    """Words for the sum, product, integral or relation that it holds; else ''. A t = 0 in a subscript is none."""
    if _BIG_OPERATOR.search(latex):
        return "a sum, a product or an integral"
    return "a relation" if _RELATION.search(_top_level(latex)) else ""


def appearance(latex: str) -> str:
    """The same for two spellings that a reader would take for one symbol, such as `v_1` and `v_{\\mathrm{1}}`."""
    spelt = "".join(f"\\{GREEK[letter]}" if letter in GREEK else letter for letter in latex)
    return re.sub(rf"[{{}}]|{_SPACE}", "", _UPRIGHT.sub("", _SIZES.sub("", spelt)))


def without_bold(latex: str) -> str:
    """The LaTeX for an array's entries: without the bold or the arrow that marks the array."""
    return _BOLD.sub(lambda found: _apart(latex[: found.start()]) + (found[1] or found[2] or ""), latex)


def _apart(before: str) -> str:
    """A space, if a letter would otherwise run into the name of a command."""
    return " " if before[-1:].isalpha() else ""


@cache
def likeness(latex: str) -> str:
    """As `appearance`, but the same also for symbols that differ only in weight or in a letter's variant."""
    plain = appearance(without_bold(latex)).replace(r"\overline", r"\bar").replace(r"\ast", "*")
    return plain.replace(r"\var", "\\").replace(",", "")


def stem(latex: str) -> str:
    """The likeness of what stands before the first subscript or superscript."""
    return likeness(re.split("[_^]", latex)[0])


def letter_and_subscript(latex: str) -> tuple[str, str] | None:
    """The two parts of a symbol such as \\hat{x}_{k}. None for a compound, or for one with a superscript."""
    found = _SUBSCRIPTED.fullmatch(latex.strip())
    if not found or binding_of(found[1]) != tree.ATOM or found[1].count("{") != found[1].count("}"):
        return None
    return found[1], found[2] or found[3] or ""
