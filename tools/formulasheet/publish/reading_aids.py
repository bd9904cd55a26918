"""What a reader needs beside an equation: the units that it counts in, and the signs on which books differ."""

import itertools

from formulasheet.equations import tree
from formulasheet.equations.functions import ALL_FUNCTIONS
from formulasheet.quantities.unit import Unit, coherent_relative
from formulasheet.records.formula import Formula
from formulasheet.records.meaning import units_of

_FREEDOM = "with the degrees of freedom after the semicolon"
_PARAMETER = "whose argument is the parameter, the square of the modulus"
_MEANINGS = {
    "mean": "the mean of the entries",
    "conj": "the complex conjugate",
    "pinv": "the Moore–Penrose pseudoinverse",
    "skew": "the matrix of the cross product with that vector",
    "expm": "the matrix exponential",
    "mod": "the remainder, which has the divisor's sign",
    "round": "the nearest whole number, a half going away from zero",
    "gamma": "the gamma function",
    "besselj": "the Bessel function of the first kind",
    "lambertw": "the principal branch of Lambert's function",
    "ellipk": f"the complete elliptic integral of the first kind, {_PARAMETER}",
    "ellipe": f"the complete elliptic integral of the second kind, {_PARAMETER}",
    "normal_pdf": "the standard normal density",
    "normal_cdf": "the standard normal distribution function",
    "normal_quantile": "the standard normal quantile",
    "student_pdf": f"the density of Student's t, {_FREEDOM}",
    "student_cdf": f"the distribution function of Student's t, {_FREEDOM}",
    "student_quantile": f"the one-sided quantile of Student's t, {_FREEDOM}",
}


def easily_mistaken(formula: Formula, number: int) -> list[tuple[str, str]]:
    """The LaTeX and the needed unit of each symbol whose declared unit is a trap in this equation.

    That is one such as °, rpm or °C. Unlike mm beside m, it leaves no unit over to show that the answer is wrong.
    """
    equation = formula.equations[number - 1]
    found = []
    for name in () if units_of(equation) else tree.names(equation):
        unit = formula.symbols[name].unit if name in formula.symbols else None
        if not isinstance(unit, Unit) or unit.is_coherent:
            continue
        if (unit.angle or unit.offset) and not is_only_an_angle(name, equation):
            found.append((formula.symbols[name].latex, coherent_relative(unit).pretty))
    return found


def is_only_an_angle(name: str, root: tree.Equation | tree.Link) -> bool:
    """Whether the symbol stands only inside sines, cosines and their kin."""
    outside = tree.walk(
        root, into=lambda node: not (isinstance(node, tree.Call) and ALL_FUNCTIONS[node.function].takes_angle)
    )
    return tree.Name(name) not in outside


def explained_signs(formula: Formula) -> list[tuple[str, str]]:
    """The LaTeX of the first use of each sign that is no symbol and needs a word, with that word."""
    first_uses: dict[str, tree.Node] = {}
    for chain in (*formula.equations, *itertools.chain(*formula.whens), *formula.assumes):
        for node in tree.walk(chain):
            if meaning := _meaning(node):
                first_uses.setdefault(meaning, node)
    return [(formula.latex(node), meaning) for meaning, node in first_uses.items()]


def _meaning(node: tree.Node) -> str:
    match node:
        case tree.Call():
            return _MEANINGS.get(node.function, "")
        case tree.Filled("eye"):
            return "the identity matrix"
    return "the imaginary unit" if node == tree.IMAGINARY else ""
