"""All that a formula states, as LaTeX: each equation with where it holds and its units, and what is assumed."""

from dataclasses import replace

from formulasheet.calculate.claims import caption
from formulasheet.equations import tree
from formulasheet.markup.latex import fault_in
from formulasheet.markup.portable import LatexWriter, at_row_start
from formulasheet.quantities.formatting import LATEX
from formulasheet.quantities.unit import Unit
from formulasheet.records.formula import Formula
from formulasheet.records.meaning import units_of


def counted_in(formula: Formula, number: int) -> list[tuple[str, Unit]]:
    """For an equation `in_units`, the LaTeX and the unit of each symbol that has one. For any other it is empty."""
    equation = formula.equations[number - 1]
    units = units_of(equation)
    having = (name for name in tree.names(equation) if name in units and units[name].pretty)
    return [(formula.symbols[name].latex, units[name]) for name in having]


def provisos(formula: Formula, number: int) -> list[str]:
    """What must stand beside an equation for it to be true: its `when`, and the units that it counts in."""
    found = []
    if when := formula.when(number):
        found.append(rf"\text{{where }} {formula.condition_latex(when)}")
    if counted := [rf"{sign} \text{{ in }} {LATEX.unit(unit)}" for sign, unit in counted_in(formula, number)]:
        found.append(r"\text{with } " + r",\; ".join(counted))
    return found


def assumption(formula: Formula) -> str:
    """What the record assumes, as LaTeX; empty if it assumes nothing."""
    return rf"\text{{assuming }} {formula.condition_latex(formula.assumes)}" if formula.assumes else ""


class PortableStatement:
    """The parts of a formula, written anew so that none of its author's commands is left in them.

    A symbol whose `latex` is not plain math stands as its name in a box, and is listed in `replaced`.
    """

    def __init__(self, formula: Formula, writer: LatexWriter) -> None:
        self.replaced = [name for name, symbol in formula.symbols.items() if not _is_plain(symbol.latex)]
        boxed = {name: replace(formula.symbols[name], latex=_boxed(name)) for name in self.replaced}
        self._formula = replace(formula, symbols={**formula.symbols, **boxed}) if boxed else formula
        self._writer = writer

    def sign(self, name: str) -> str:
        return self._writer.math(self._formula.symbols[name].latex)

    def equation(self, number: int) -> str:
        return self._writer.math(self._formula.latex(self._formula.equations[number - 1]))

    def provisos(self, number: int) -> list[str]:
        return list(map(self._writer.math, provisos(self._formula, number)))

    def remarks(self, number: int) -> list[str]:
        """The provisos and the caption."""
        title = caption(self._formula, number)
        return [*self.provisos(number), *([self._writer.text(f"({title})")] if title else [])]

    def assumption(self) -> str:
        return self._writer.math(assumption(self._formula))

    def lines(self) -> list[str]:
        numbers = range(1, len(self._formula.equations) + 1)
        lines = [r" \quad ".join([self.equation(number), *self.remarks(number)]) for number in numbers]
        return [*lines, self.assumption()] if self._formula.assumes else lines


def gathered(lines: list[str]) -> str:
    """One line as it is, and several one below the other."""
    if len(lines) < 2:
        return "".join(lines)
    rows = (f"  {at_row_start(line)}" for line in lines)
    return "\\begin{gathered}\n" + " \\\\\n".join(rows) + "\n\\end{gathered}"


def _is_plain(latex: str) -> bool:
    """A comment is no fault by itself, but would hide the rest of an equation."""
    return not fault_in(latex) and "%" not in latex.replace("\\\\", "").replace(r"\%", "")


def _boxed(name: str) -> str:
    return r"\boxed{\text{" + name.replace("_", r"\_") + "}}"
