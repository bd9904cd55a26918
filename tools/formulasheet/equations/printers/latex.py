"""A tree as LaTeX, in the author's order and grouping."""

from __future__ import annotations

import re
from collections.abc import Mapping

from formulasheet.equations.spelling import GREEK, spelled_out
from formulasheet.equations.tree import (
    ATOM,
    PRODUCT,
    SIGN,
    Array,
    Binary,
    Call,
    Derivative,
    Equation,
    Group,
    Name,
    Negative,
    Node,
    Number,
    Pi,
    binding,
    ungrouped,
)
from formulasheet.quantities.unit import Unit

RELATIONS = {"=": "=", "~=": r"\approx", "<": "<", "<=": r"\le", ">": ">", ">=": r"\ge"}

_TRIGONOMETRIC = ("sin", "cos", "tan", "sinh", "cosh", "tanh")
_FUNCTIONS = {
    **{name: f"\\{name}" for name in (*_TRIGONOMETRIC, "exp", "ln", "min", "max", "det")},
    **{f"a{name}": f"\\arc{name}" for name in ("sin", "cos", "tan")},
    "log10": r"\log_{10}",
    "log2": r"\log_{2}",
    **{name: rf"\operatorname{{{name}}}" for name in ("atan2", "erf", "erfc")},
    "sign": r"\operatorname{sgn}",
    "trace": r"\operatorname{tr}",
    "ellipk": r"\operatorname{K}",
}
_ACCENTS = ("dot", "ddot", "hat", "bar", "tilde", "vec")
_CAPITALS = ("Gamma", "Delta", "Theta", "Lambda", "Xi", "Pi", "Sigma", "Upsilon", "Phi", "Psi", "Omega")
_COMMANDS = {name for name in GREEK.values() if name.islower() and name != "omicron"}
_COMMANDS |= {*_CAPITALS, "varphi", "varepsilon", "vartheta", "ell", "hbar"}


def latex(node: Node | Equation, symbols: Mapping[str, str] | None = None) -> str:
    """Typeset a tree. `symbols` gives a name's LaTeX: its own sign, or a number to show in its place."""
    return _Typesetter(symbols or {}).whole(node)


def symbol_latex(name: str, bold: bool = False) -> str:
    """The usual sign for a name: 'omega_n' is ω with a subscript n, and 'q_dot' is q with a dot."""
    base, *rest = [part for part in re.split(r"_|(?<=\D)(?=\d+$)", _greek_apart(name)) if part] or [name]
    text = _letters(base)
    if bold:
        text = rf"\boldsymbol{{{text}}}"
    for accent in rest:
        if accent in _ACCENTS:
            text = rf"\{accent}{{{text}}}"
    subscripts = [_letters(part) for part in rest if part not in _ACCENTS]
    return f"{text}_{{{','.join(subscripts)}}}" if subscripts else text


def _greek_apart(name: str) -> str:
    """Spell the name out, with a space after each Greek letter that another letter follows: 'Δt'."""
    return spelled_out(re.sub(f"([{''.join(GREEK)}])(?=[^\\W\\d_])", r"\1 ", name))


def _letters(word: str) -> str:
    if " " in word:
        return " ".join(map(_letters, word.split()))
    if word in _COMMANDS:
        return f"\\{word}"
    word = word.replace("_", r"\_")
    return word if len(word) == 1 or word.isdigit() else rf"\mathrm{{{word}}}"


def number_latex(text: str) -> str:
    """'3.086e-6' with its power of ten written out."""
    digits, _, exponent = text.lower().partition("e")
    if not exponent:
        return digits
    power = f"10^{{{int(exponent)}}}"
    return power if digits == "1" else rf"{digits} \times {power}"


def unit_latex(unit: Unit) -> str:
    """The unit in upright letters; empty for a pure number."""
    text = unit.pretty.replace("%", r"\%").replace("_", r"\_").replace(" ", r"\,")
    level = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹", "0123456789")
    text = re.sub(r"\^\((.*?)\)", r"^{\1}", text)
    text = re.sub("[⁰¹²³⁴⁵⁶⁷⁸⁹]+", lambda raised: f"^{{{raised.group().translate(level)}}}", text)
    return text and rf"\mathrm{{{text}}}"


def _bracketed(text: str) -> str:
    return rf"\left({text}\right)"


class _Typesetter:
    def __init__(self, symbols: Mapping[str, str]) -> None:
        self.symbols = symbols

    def whole(self, node: Node | Equation) -> str:
        match node:
            case Equation(members, relations):
                rest = zip(relations, members[1:], strict=True)
                return self.whole(members[0]) + "".join(f" {RELATIONS[r]} {self.whole(m)}" for r, m in rest)
            case Number(_, text, unit):
                return number_latex(text) + (rf"\;{unit_latex(unit)}" if unit and unit.factors else "")
            case Pi():
                return r"\pi"
            case Name(name):
                return self.symbols.get(name) or symbol_latex(name)
            case Group(inner):
                return _bracketed(self.whole(inner))
            case Negative(operand):
                return f"-{self.after_sign(operand)}"
            case Binary("+" | "-" as sign, left, right):
                return f"{self.whole(left)} {sign} {self.after_sign(right)}"
            case Binary("/", left, right):
                return self.fraction(left, right)
            case Binary("^", base, exponent):
                return self.power(base, self.exponent(exponent))
            case Binary(_, left, right):
                return self.product(left, right)
            case Call(function, arguments):
                return self.call(function, arguments)
            case Derivative():
                return self.derivative(node)
            case Array(entries):
                rows = (entry.entries if isinstance(entry, Array) else (entry,) for entry in entries)
                body = r" \\ ".join(" & ".join(map(self.whole, row)) for row in rows)
                return rf"\begin{{bmatrix}} {body} \end{{bmatrix}}"

    def bare(self, node: Node) -> str:
        """Where a bar or a root already groups the node, the author's brackets are that grouping."""
        return self.whole(ungrouped(node))

    def held(self, node: Node, needed: int) -> str:
        return self.whole(node) if binding(node) >= needed else _bracketed(self.whole(node))

    def after_sign(self, node: Node) -> str:
        text = self.held(node, PRODUCT)
        return _bracketed(text) if text.startswith("-") else text

    def fraction(self, above: Node, below: Node) -> str:
        if isinstance(above, Negative) and not isinstance(above.operand, Negative):
            return "-" + self.fraction(above.operand, below)
        return rf"\frac{{{self.bare(above)}}}{{{self.bare(below)}}}"

    def factor(self, node: Node) -> Node:
        """A fraction needs no brackets to stand in a product."""
        match node:
            case Group(Binary("/", above, _) as fraction) if not isinstance(above, Negative):
                return fraction
        return node

    def product(self, left: Node, right: Node) -> str:
        left, right = self.factor(left), self.factor(right)
        first, second = self.factor_text(left), self.factor_text(right)
        if second.startswith("-"):
            second = _bracketed(second)
        # Side by side, 2 and 3 would read as 23, 2 and ½ as 2½, and sin x and y as sin xy.
        clash = re.match(r"[\d.]", second) or (first[-1].isdigit() and second.startswith(r"\frac"))
        if clash or (self.ends_open(left) and not self.starts_with_function(right)):
            return rf"{first} \cdot {second}"
        return rf"{first} \, {second}"

    def factor_text(self, node: Node) -> str:
        is_cross = isinstance(node, Call) and node.function == "cross"
        return _bracketed(self.whole(node)) if is_cross else self.held(node, PRODUCT)

    def ends_open(self, node: Node) -> bool:
        """Whether the text ends in a function or a derivative that could seem to take in what follows."""
        match node:
            case Binary("*" | "@", _, last) | Negative(last):
                return self.ends_open(last)
            case Binary("^", Call(function) as call, _) if function in _TRIGONOMETRIC:
                return self.ends_open(call)
            case Call(function, (argument,)):
                return function in _FUNCTIONS and self.is_bare_argument(function, argument)
            case Derivative(_, operand):
                return not isinstance(operand, Name)
        return False

    def starts_with_function(self, node: Node) -> bool:
        match node:
            case Binary("^", base, _):
                return self.starts_with_function(base)
            case Call(function):
                return function in _TRIGONOMETRIC
        return False

    def is_simple(self, node: Node) -> bool:
        """Whether the node is one sign: a symbol (not a quantity put in its place) or plain digits."""
        if not isinstance(node, Name | Number | Pi):
            return False
        return not re.search(r"^-|\^|\\times|\\frac|^[\d.]+\\[,; ]|\s[-+]\s", self.whole(node))

    def is_bare_argument(self, function: str, argument: Node) -> bool:
        return (
            function in (*_TRIGONOMETRIC, "ln", "det")
            and isinstance(argument, Name)
            and self.is_simple(argument)
        )

    def exponent(self, node: Node) -> str:
        match ungrouped(node):
            case Binary("/", above, below) if binding(above) >= SIGN and binding(below) == ATOM:
                return f"{self.whole(above)}/{self.whole(below)}"
        return self.bare(node)

    def power(self, base: Node, exponent: str) -> str:
        match base:
            case Call(function, arguments) if function in _TRIGONOMETRIC and exponent.isdigit():
                return self.applied(f"{_FUNCTIONS[function]}^{{{exponent}}}", function, arguments)
        text = self.whole(base)
        closed = isinstance(base, Group | Array) or (
            isinstance(base, Call) and base.function in ("abs", "norm")
        )
        is_closed_quantity = (
            isinstance(base, Name) and text.startswith(r"\left(") and text.endswith(r"\right)")
        )
        if not (closed or is_closed_quantity or self.is_simple(base)):
            text = _bracketed(text)
        return f"{text}^{{{exponent}}}"

    def call(self, function: str, arguments: tuple[Node, ...]) -> str:
        first = arguments[0]
        match function:
            case "sqrt":
                return rf"\sqrt{{{self.bare(first)}}}"
            case "abs":
                return rf"\left|{self.bare(first)}\right|"
            case "norm":
                return rf"\left\|{self.bare(first)}\right\|"
            case "transpose":
                return self.power(first, r"\mathsf{T}")
            case "inv":
                return self.power(first, "-1")
            case "solve":
                return rf"{self.power(first, '-1')} \, {self.held(arguments[1], ATOM)}"
            case "cross":
                operands = (a if isinstance(a, Name | Group | Array) else Group(a) for a in arguments)
                return r" \times ".join(map(self.whole, operands))
        return self.applied(_FUNCTIONS[function], function, arguments)

    def applied(self, head: str, function: str, arguments: tuple[Node, ...]) -> str:
        if self.is_bare_argument(function, arguments[0]):
            return f"{head} {self.whole(arguments[0])}"
        return head + _bracketed(", ".join(map(self.bare, arguments)))

    def derivative(self, node: Derivative) -> str:
        sign = r"\mathrm{d}" if node.kind == "diff" else r"\partial"
        order = f"^{{{node.order}}}" if node.order > 1 else ""
        below = f"{sign} {self.whole(Name(node.variable))}{order}"
        if isinstance(node.operand, Name):
            return rf"\frac{{{sign}{order} {self.whole(node.operand)}}}{{{below}}}"
        return rf"\frac{{{sign}{order}}}{{{below}}}{_bracketed(self.bare(node.operand))}"
