"""A tree as LaTeX, in the author's order and grouping.

Where a usual letter, such as the I of an identity, is a declared symbol's too, another form stands in its place.
"""

from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import TypeAlias, assert_never

from formulasheet.equations import tree
from formulasheet.equations.overlap import exclude_each_other
from formulasheet.equations.printers.latex_calls import call
from formulasheet.equations.printers.latex_operators import MINUS, Operators
from formulasheet.equations.printers.text import chained, with_both_signs
from formulasheet.equations.printers.typeset import Typeset
from formulasheet.equations.printers.typeset_symbols import TypesetSymbols
from formulasheet.equations.shapes import with_rows_marked
from formulasheet.equations.tree import Equation, Node
from formulasheet.quantities.formatting import Rounded

RELATIONS = {"=": "=", "~=": r"\approx", "<": "<", "<=": r"\le", ">": ">", ">=": r"\ge", "!=": r"\ne"}

_BOTH_SIGNS = (r"\pm ", r"\mp ")

#: What to show in place of a part; None to show it as it is.
InPlace: TypeAlias = Callable[[Node], Typeset | None]


def latex(
    root: Node | Equation, symbols: TypesetSymbols | None = None, numbers: InPlace | None = None
) -> str:
    """Typeset a tree with a record's symbols, or with `numbers` in their place for a worked step."""
    printer = _Printer(symbols or TypesetSymbols(), numbers)
    if isinstance(root, Equation):
        return printer.chain(root.map(printer.prepared), is_all=True) + printer.runs(root)
    return printer.whole(printer.prepared(root)).latex


class _Printer(Operators):
    """The LaTeX printer, with a form for each kind of node."""

    def __init__(self, symbols: TypesetSymbols, numbers: InPlace | None) -> None:
        # After a unit, a bare space would not read as a product.
        super().__init__(symbols, r"\cdot" if numbers else r"\,")
        self.numbers: InPlace = numbers or (lambda _: None)

    def prepared(self, root: Node) -> Node:
        """The tree as it is shown: without the conversions of `in_units`, and with its row vectors marked."""
        plain = tree.transform(root, lambda node: node.operand if isinstance(node, tree.Rescaled) else node)
        return with_rows_marked(plain, self.symbols.shapes) if self.symbols.shapes is not None else plain

    def chain(self, equation: Equation, is_all: bool = False) -> str:
        pieces = list(map(self.whole, equation.sides))
        sides = [piece.before_more().latex for piece in pieces]
        if is_all:
            sides[-1] = pieces[-1].latex
        return chained(sides, [RELATIONS[relation] for relation in equation.relations])

    def runs(self, equation: Equation) -> str:
        """The values of each index for which an equation holds, as "i = 1, …, n"."""
        listed = (
            node
            for node in tree.walk(equation)
            if isinstance(node, tree.Iterated) and node.operator == "each"
        )
        runs = {self.symbol(node.variable).latex: list(map(self.bare, node.limits)) for node in listed}
        return "".join(rf", \quad {index} = {low}, \ldots, {high}" for index, (low, high) in runs.items())

    def whole(self, node: Node) -> Typeset:
        return self.numbers(node) or self.in_symbols(node)

    def in_symbols(self, node: Node) -> Typeset:
        match node:
            case tree.Number():
                return Typeset.of_quantity(Rounded.from_literal(node.text), node.unit)
            case tree.Constant():
                return self.constant(node)
            case tree.Name():
                if node.shown_at:
                    return self.entry(
                        tree.Entry(tree.Name(node.name), tuple(map(tree.BoundName, node.shown_at)))
                    )
                return self.at(node.name, map(self.symbols.of, node.shown_with))
            case tree.BoundName():
                return self.symbols.of(node.name)
            case tree.Applied():
                return self.applied(node)
            case tree.Entry():
                return self.entry(node)
            case tree.Length():
                return self.length(node)
            case tree.Group():
                return self.whole(node.inner).bracketed()
            case tree.Rescaled():
                return self.whole(node.operand)
            case tree.Negative():
                return MINUS.joined("", self.after_sign(node.operand))
            case tree.Binary():
                return self.operation(node.operator, node.left, node.right)
            case tree.Call():
                return call(self, node)
            case tree.Derivative():
                return self.derivative(node)
            case tree.Array():
                if node.is_either and (
                    merged := with_both_signs(*map(self.bare, node.entries), signs=_BOTH_SIGNS)
                ):
                    return Typeset(merged, binding=tree.SUM)
                rows = [row.entries if isinstance(row, tree.Array) else (row,) for row in node.entries]
                return self.grid(rows, [True] * len(rows))
            case tree.Block():
                return self.grid(node.rows, node.lying)
            case tree.Filled():
                return self.filled(node)
            case tree.Iterated():
                return self.whole(node.body) if node.operator == "each" else self.iterated(node)
            case tree.Evaluated():
                return self.evaluated(node)
            case tree.Integral():
                return self.integral(node)
            case tree.Cases():
                return self.cases(node)
        assert_never(node)

    def constant(self, node: tree.Constant) -> Typeset:
        if node != tree.IMAGINARY:
            return Typeset.of_symbol(r"\pi" if node == tree.PI else r"\infty")
        free = next((sign for sign in ("j", r"\mathrm{i}") if not self.symbols.is_taken(sign)), None)
        return Typeset.of_symbol(free) if free else Typeset(r"\sqrt{-1}")

    def symbol(self, name: str) -> Typeset:
        """A symbol, in brackets if it is a compound, to stand after a d or before its arguments."""
        piece = self.symbols.of(name)
        return piece if piece.binding == tree.ATOM else piece.bracketed()

    def at(self, name: str, arguments: Iterable[Typeset]) -> Typeset:
        listed = ", ".join(argument.latex for argument in arguments)
        if not listed:
            return self.symbols.of(name)
        return replace(self.symbol(name).joined("", Typeset(listed).bracketed()), takes_power=True)

    def applied(self, node: tree.Applied) -> Typeset:
        """The v of ∫ v dt stays bare for as long as its arguments are shown as its own parameters."""
        arguments = [self.whole(tree.ungrouped(argument)) for argument in node.arguments]
        is_bare = node.is_bare and arguments == list(map(self.symbols.of, node.parameters))
        return self.at(node.name, () if is_bare else arguments)

    def entry(self, node: tree.Entry) -> Typeset:
        array = tree.ungrouped(node.array)
        if isinstance(array, tree.Entry):
            return self.whole(tree.Entry(array.array, array.index + node.index))
        index = [self.bare(place) for place in node.index]
        is_sign = isinstance(array, tree.Name) and not array.shown_with and not self.numbers(array)
        if is_sign and (plain := self.symbols.entry(tree.names(array)[0], index)):
            return Typeset(plain, single=True, takes_power=True)
        piece = self.whole(array)
        is_enclosed = piece.takes_power and piece.latex.endswith(r"\end{bmatrix}")
        around = piece.latex if is_enclosed else rf"\left[{piece.latex}\right]"
        return Typeset(f"{around}_{{{','.join(index)}}}", takes_power=True)

    def length(self, node: tree.Length) -> Typeset:
        """A size by its name, unless that is the name of a symbol that is something else."""
        if node.name in self.symbols.lengths or node.name not in self.symbols.latex:
            return self.symbols.of(node.name)
        is_matrix = len((self.symbols.shapes or {}).get(tree.names(node.array)[0], ())) == 2
        word = ("rows", "columns")[node.axis] if is_matrix else "dim"
        return Typeset(rf"\operatorname{{{word}}}").joined("", self.whole(node.array).bracketed())

    def grid(self, rows: Iterable[Iterable[Node]], lying: Iterable[bool]) -> Typeset:
        """A matrix, in which each vector is marked as the row or the column that it is there."""
        return Typeset.of_matrix(
            (self.whole(self.turned(cell, as_row=lies)).before_more().latex for cell in row)
            for row, lies in zip(rows, lying, strict=True)
        )

    def filled(self, node: tree.Filled) -> Typeset:
        choices = (r"\boldsymbol{I}", r"\mathbb{1}") if node.kind == "eye" else (r"\boldsymbol{0}",)
        sign = next((c for c in choices if not self.symbols.has_letter(c)), rf"\operatorname{{{node.kind}}}")
        if node.sizes and not node.is_inferred:
            sizes = (self.held(size, tree.ATOM if len(node.sizes) > 1 else tree.SUM) for size in node.sizes)
            sign += "_{" + r" \times ".join(size.latex for size in sizes) + "}"
        return Typeset(sign, single=True, takes_power=True)

    def iterated(self, node: tree.Iterated) -> Typeset:
        sign, index = r"\sum" if node.operator == "+" else r"\prod", self.symbol(node.variable).latex
        limits = (
            "_{{{}={}}}^{{{}}}".format(index, *map(self.bare, node.limits))
            if node.limits
            else f"_{{{index}}}"
        )
        return Typeset.reaching(f"{sign}{limits} {self.after_sign(node.body).latex}", "sum", is_sum=True)

    def integral(self, node: tree.Integral) -> Typeset:
        low, high = map(self.bare, node.limits)
        body = self.after_sign(node.body)
        inside = body.closed() if body.ends == "sum" else body
        step = rf"\mathrm{{d}}{self.symbol(node.variable).latex}"
        return Typeset.reaching(rf"\int_{{{low}}}^{{{high}}} {inside.latex} \, {step}", "integral")

    def evaluated(self, node: tree.Evaluated) -> Typeset:
        """The bar stands after a lone derivative, and square brackets around anything else."""
        low, *high = map(self.bare, node.limits)
        ends = f"_{{{self.symbol(node.variable).latex}={low}}}" + "".join(f"^{{{end}}}" for end in high)
        if isinstance(node.body, tree.Derivative):
            return Typeset(rf"\left. {self.bare(node.body)} \right|{ends}", "fraction")
        return Typeset(rf"\left[{self.bare(node.body)}\right]{ends}")

    def cases(self, node: tree.Cases) -> Typeset:
        """The first case that holds counts, so a condition that may overlap an earlier one says "else"."""
        whens = []
        for place, condition in enumerate(node.conditions):
            is_apart = all(exclude_each_other(condition, earlier) for earlier in node.conditions[:place])
            word = "if" if is_apart else "else if"
            whens.append(rf"\text{{{word} }} " + r" \text{ and } ".join(map(self.chain, condition)))
        values = (self.whole(tree.ungrouped(value)).before_more().latex for value in node.values)
        pairs = zip(values, [*whens, r"\text{otherwise}"], strict=False)
        rows = r" \\ ".join(f"{value} & {when}" for value, when in pairs)
        return Typeset.reaching(rf"\begin{{cases}} {rows} \end{{cases}}", "sum")

    def derivative(self, node: tree.Derivative) -> Typeset:
        if node.held:
            fixed = ",".join(self.symbol(name).latex for name in node.held)
            return Typeset(f"{self.derivative(replace(node, held=())).bracketed().latex}_{{{fixed}}}")
        d = r"\mathrm{d}" if node.kind == "diff" else r"\partial"
        order = f"^{{{node.order}}}" if node.order > 1 else ""
        below = f"{d} {self.symbol(node.variable).latex}{order}"
        if isinstance(node.operand, tree.Name | tree.Applied | tree.Entry):
            return Typeset(
                rf"\frac{{{d}{order} {self.held(node.operand, tree.ATOM).latex}}}{{{below}}}", "fraction"
            )
        operand = Typeset(self.bare(node.operand)).bracketed()
        return Typeset(rf"\frac{{{d}{order}}}{{{below}}}{operand.latex}", "fraction", "open")
