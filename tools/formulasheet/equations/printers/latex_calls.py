"""The functions of the equation language in LaTeX. One that could be taken for a symbol is shown by its name."""

from collections.abc import Callable
from dataclasses import replace
from typing import assert_never

from formulasheet.equations import tree
from formulasheet.equations.functions import ALL_FUNCTIONS
from formulasheet.equations.functions.row import Enclosure, Prefix, Superscript
from formulasheet.equations.notation import letter_and_subscript, likeness, without_bold
from formulasheet.equations.printers.latex_operators import Operators
from formulasheet.equations.printers.typeset import Typeset
from formulasheet.equations.tree import Node

_STUDENT = {
    "student_pdf": r"f_{\mathrm{t}}",
    "student_cdf": r"F_{\mathrm{t}}",
    "student_quantile": r"F_{\mathrm{t}}^{-1}",
}


def call(printer: Operators, node: tree.Call) -> Typeset:
    piece = _usual(printer, node)
    if piece is None or (node.function in _MARKS and printer.symbols.is_taken(piece.latex)):
        row = ALL_FUNCTIONS[node.function]
        name = row.typed_as or next(name for name in (row.name, *row.aliases) if "_" not in name)
        return printer.prefixed(Prefix(rf"\operatorname{{{name}}}"), node.arguments)
    return piece


def _usual(printer: Operators, node: tree.Call) -> Typeset | None:
    if own := _OWN_FORMS.get(node.function):
        return own(printer, *node.arguments)
    if sign := _STUDENT.get(node.function):
        return None if _is_taken(printer, sign) else printer.prefixed(Prefix(sign), node.arguments, "; ")
    form = ALL_FUNCTIONS[node.function].spelling.latex
    match form:
        case Prefix():
            return None if _is_taken(printer, form.latex) else printer.prefixed(form, node.arguments)
        case Enclosure():
            inside = ", ".join(map(printer.bare, node.arguments))
            return Typeset(f"{form.opening}{inside}{form.closing}", takes_power=form.takes_power)
        case Superscript():
            return printer.raised(node.arguments[0], form.latex)
        case None:
            raise tree.unsupported("LaTeX", node)
    assert_never(form)


def _is_taken(printer: Operators, sign: str) -> bool:
    return printer.symbols.is_taken(sign.removesuffix("^{-1}"))


def _solve(printer: Operators, matrix: Node, right: Node) -> Typeset:
    is_cross = isinstance(right, tree.Call) and right.function == "cross"
    operand = printer.factor(right) if is_cross else printer.held(right, tree.ATOM)
    return printer.raised(matrix, "-1").joined(printer.times, operand)


def _between_vectors(sign: str) -> Callable[[Operators, Node, Node], Typeset]:
    def typeset(printer: Operators, left: Node, right: Node) -> Typeset:
        plain = tree.Name | tree.Group | tree.Array | tree.Block | tree.Entry | tree.Applied
        first, second = (
            printer.held(node if isinstance(node, plain) else tree.Group(node), tree.ATOM)
            for node in (left, right)
        )
        return replace(first.joined(f" {sign} ", second), binding=tree.PRODUCT)

    return typeset


def _outer(printer: Operators, left: Node, right: Node) -> Typeset:
    column, row = printer.turned(left, as_row=False), printer.turned(right, as_row=False)
    piece = printer.product(printer.factor(column), printer.whole(tree.Call("transpose", (row,))))
    return replace(piece, binding=tree.PRODUCT)


def _mod(printer: Operators, *operands: Node) -> Typeset:
    """Books differ on how tightly mod binds, so it has brackets beside any other operator."""
    first, second = (printer.whole(node).tight() for node in operands)
    return replace(first.joined(r" \bmod ", second), binding=tree.SUM - 1)


def _factorial(printer: Operators, operand: Node) -> Typeset:
    piece = printer.whole(operand).tight()
    return Typeset(f"{piece.latex}!", piece.starts)


def _binomial(printer: Operators, above: Node, below: Node) -> Typeset:
    return Typeset(rf"\binom{{{printer.bare(above)}}}{{{printer.bare(below)}}}", takes_power=True)


def _bessel(printer: Operators, order: Node, argument: Node) -> Typeset | None:
    if printer.symbols.has_letter("J"):
        return None
    return printer.prefixed(Prefix(f"J_{{{printer.bare(order)}}}"), (argument,))


def _mean(printer: Operators, array: Node) -> Typeset | None:
    """A bar, over a letter that is not bold: the mean is a scalar."""
    inside = printer.bare(array)
    if r"\begin" in inside:
        return None
    if isinstance(array, tree.Name) and (parts := letter_and_subscript(without_bold(inside))):
        letter, subscript = parts
        bar = r"\bar" if letter.lstrip("\\").isalpha() else r"\overline"
        return Typeset(f"{bar}{{{letter}}}" + (subscript and f"_{{{subscript}}}"), takes_power=True)
    return Typeset(rf"\overline{{{inside}}}", takes_power=True)


def _matrix_exponential(printer: Operators, matrix: Node) -> Typeset:
    exponent = printer.bare(matrix)
    if printer.symbols.is_taken("e") or r"\begin" in exponent:
        return printer.prefixed(Prefix(r"\exp"), (matrix,))
    return Typeset(f"e^{{{exponent}}}")


def _matrix_power(printer: Operators, matrix: Node, power: Node) -> Typeset:
    """A power T or H is in brackets, or it would read as a transpose."""
    exponent = printer.bare(power)
    return printer.raised(matrix, f"({exponent})" if likeness(exponent) in ("T", "H") else exponent)


#: The functions whose form a row of the table cannot state. With None, a function is shown by its name.
_OWN_FORMS: dict[str, Callable[..., Typeset | None]] = {
    "solve": _solve,
    "cross": _between_vectors(r"\times"),
    "dot": _between_vectors(r"\cdot"),
    "outer": _outer,
    "mod": _mod,
    "factorial": _factorial,
    "binomial": _binomial,
    "besselj": _bessel,
    "mean": _mean,
    "expm": _matrix_exponential,
    "matrix_power": _matrix_power,
}
#: These put a mark on their argument that authors also use to make a new symbol: x̄, z* and P⁺.
_MARKS = {"mean", "conj", "pinv"}
