"""Sums, products, fractions and powers in LaTeX, with the brackets and dots that keep them from being misread."""

from abc import ABC, abstractmethod
from dataclasses import replace
from typing import assert_never

from formulasheet.equations import tree
from formulasheet.equations.functions import ALL_FUNCTIONS
from formulasheet.equations.functions.row import Prefix
from formulasheet.equations.printers.typeset import Typeset
from formulasheet.equations.printers.typeset_symbols import TypesetSymbols
from formulasheet.equations.shapes import is_row, shape_of
from formulasheet.equations.tree import Node, Operator

MINUS = Typeset("-", "minus")


class Operators(ABC):
    """The part of the LaTeX printer that joins pieces. `latex.py` adds the kinds of node, in `whole`."""

    def __init__(self, symbols: TypesetSymbols, times: str) -> None:
        self.symbols = symbols
        self.times = f" {times} "

    @abstractmethod
    def whole(self, node: Node) -> Typeset: ...

    def bare(self, node: Node) -> str:
        """The node without the author's brackets, for a place where a bar or a root groups it already."""
        return self.whole(tree.ungrouped(node)).latex

    def held(self, node: Node, needed: int) -> Typeset:
        """The node, in brackets if it binds less tightly than is needed."""
        piece = self.whole(node)
        return piece if min(tree.binding(node), piece.binding) >= needed else piece.bracketed()

    def after_sign(self, node: Node) -> Typeset:
        piece = self.held(node, tree.PRODUCT)
        return piece.bracketed() if piece.starts == "minus" else piece

    def turned(self, node: Node, as_row: bool) -> Node:
        """A vector as a row or as a column, whichever it was written as. Anything else stays."""
        shapes = self.symbols.shapes
        if shapes is None or len(shape_of(node, shapes)) != 1 or is_row(node, shapes) == as_row:
            return node
        is_transposed = isinstance(node, tree.Call) and node.function == "transpose"
        return tree.children(node)[0] if is_transposed else tree.Call("transpose", (node,))

    def operation(self, operator: Operator, left: Node, right: Node) -> Typeset:
        match operator:
            case "+" | "-":
                return self.added(self.held(left, tree.SUM), f" {operator} ", self.after_sign(right))
            case "*" if self.scales_by_a_row(left, right):
                return self.product(self.factor(left), self.whole(right).bracketed())
            case "*" | "@":
                return self.product(self.factor(left), self.factor(right))
            case "/":
                return self.fraction(left, right)
            case "^":
                return self.power(left, right)
        assert_never(operator)

    def scales_by_a_row(self, left: Node, right: Node) -> bool:
        """Whether an array is scaled by a product such as uᵀv, whose row would seem to multiply it."""
        factors = tree.walk(right, into=lambda node: isinstance(node, tree.Binary) and node.operator == "*")
        has_row = any(isinstance(node, tree.Binary) and node.operator == "@" for node in factors)
        return has_row and self.symbols.shapes is not None and bool(shape_of(left, self.symbols.shapes))

    def added(self, first: Typeset, sign: str, second: Typeset) -> Typeset:
        """A sum or a difference. In Σa + b the Σa gets brackets, or b could seem to be inside. Σa + Σb needs none."""
        if first.ends != "sum":
            return first.joined(sign, second)
        closed = first.closed().joined(sign, second)
        if second.starts != "sum" or first.ends_in_cases:
            return closed
        return replace(first.joined(sign, second), shut=closed.shut)

    def fraction(self, above: Node, below: Node) -> Typeset:
        if isinstance(above, tree.Negative) and not isinstance(above.operand, tree.Negative):
            return MINUS.joined("", self.fraction(above.operand, below))
        return Typeset(rf"\frac{{{self.bare(above)}}}{{{self.bare(below)}}}", "fraction")

    def factor(self, node: Node) -> Typeset:
        """One side of a product. A fraction needs no brackets there, and a cross or dot product does."""
        match node:
            case tree.Group(tree.Binary("/", above, below)) if not isinstance(above, tree.Negative):
                return self.fraction(above, below)
            case tree.Call("cross" | "dot"):
                return self.whole(node).bracketed()
        return self.held(node, tree.PRODUCT)

    def product(self, first: Typeset, second: Typeset) -> Typeset:
        if second.starts == "minus":
            second = second.bracketed()
        if first.shut:
            first, second = first.closed(), second.closed()
        # Side by side, 2 and 3 would read as 23, 2 and ½ as 2½, sin x and y as sin xy, and f and (x) as f(x).
        needs_dot = (
            second.starts == "digit"
            or (first.ends == "digit" and second.starts == "fraction")
            or (first.ends == "open" and second.starts != "trigonometric")
            or (first.ends == "function" and (second.shut or second.latex).startswith((r"\left(", "(")))
        )
        return first.joined(r" \cdot " if needs_dot else self.times, second)

    def power(self, base: Node, exponent: Node) -> Typeset:
        """sin(x)^2 is written sin² x, and a simple fraction in an exponent is written with a slash."""
        match base, tree.ungrouped(exponent):
            case tree.Call(function, arguments), tree.Number(_, digits) if digits.isdigit():
                form = ALL_FUNCTIONS[function].spelling.latex
                if isinstance(form, Prefix) and form.style == "trigonometric":
                    return self.prefixed(Prefix(f"{form.latex}^{{{digits}}}", form.style), arguments)
            case _, tree.Binary("/", above, below) if (
                tree.binding(above) >= tree.NEGATION and tree.binding(below) == tree.ATOM
            ):
                first, second = self.held(above, tree.PRODUCT), self.held(below, tree.ATOM)
                is_quantity = second.starts in ("digit", "minus") and not second.single
                if first.ends != "open" and not (first.shut or second.shut or is_quantity):
                    return self.raised(base, f"{first.latex}/{second.latex}")
        return self.raised(base, self.bare(exponent))

    def raised(self, base: Node, exponent: str) -> Typeset:
        piece = self.whole(base).tight()
        return Typeset(f"{piece.latex}^{{{exponent}}}", piece.starts)

    def prefixed(self, form: Prefix, arguments: tuple[Node, ...], between: str = ", ") -> Typeset:
        head = Typeset(form.latex, "trigonometric" if form.style == "trigonometric" else "other")
        match arguments:
            case (tree.Name() | tree.BoundName() | tree.Entry() as symbol,) if form.style != "bracketed":
                if (piece := self.whole(symbol)).single:
                    return replace(head.joined(" ", piece), ends="open")
        return head.joined("", Typeset(between.join(map(self.bare, arguments))).bracketed())
