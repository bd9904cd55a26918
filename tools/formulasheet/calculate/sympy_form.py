"""A formula's equations as SymPy's relations. Importing this module imports SymPy."""

from typing import Any

import sympy

from formulasheet.calculate.unfinished import require_equations
from formulasheet.equations import tree
from formulasheet.equations.conditions import Condition, links_of, names_in
from formulasheet.equations.printers.symbolic import to_sympy
from formulasheet.errors import SheetError, about
from formulasheet.records.formula import Formula

_RELATIONS = {"=": "==", "~=": "=="}  # SymPy spells the others as we do, and has no sign for "about".
_REMEDY = "Use its `equations` or its `latex`"


def sympy_form(formula: Formula) -> Any:
    """The relation for a formula of one equation; for several, a tuple of them."""
    require_equations(formula)
    forms = []
    for number, equation in enumerate(formula.equations, 1):
        with about(f"equation {number} of {formula.id} has no SymPy form"):
            forms.append(_claim(formula, equation, formula.when(number)))
    return forms[0] if len(forms) == 1 else tuple(forms)


def _claim(formula: Formula, equation: tree.Equation, when: Condition) -> Any:
    for chain in (equation, *when):
        _require_form(formula, chain)
    symbols = {name: _symbol(formula, name) for name in names_in((equation, *when))}

    def relation(link: tree.Link, condition: Any = None) -> Any:
        sides = [to_sympy(side, symbols) for side in link.sides]
        if matrices := [side for side in sides if side.is_Matrix]:
            if link.is_bound or condition is not None:
                raise SheetError("SymPy has no bounds on matrices, and no cases of them", _REMEDY)
            # The only scalar that may equal a matrix is 0.
            sides = [sympy.ImmutableMatrix(each if each.is_Matrix else 0 * matrices[0]) for each in sides]
        if condition is not None:
            # The side that gives the value has none elsewhere.
            place = 0 if sides[1].is_Symbol and not sides[0].is_Symbol else 1
            sides[place] = sympy.Piecewise((sides[place], condition))
        return sympy.Rel(*sides, _RELATIONS.get(link.relation, link.relation), evaluate=False)

    condition = sympy.And(*map(relation, links_of(when))) if when else None
    if when and equation.is_bound:
        return sympy.Implies(condition, sympy.And(*map(relation, equation.links())))
    if equation.is_bound or not isinstance(tree.ungrouped(equation.sides[0]), tree.Name):
        links = equation.links()
    else:  # Each side of `y = a = b` then gives y.
        links = [equation.link(0, place) for place in range(1, len(equation.sides))]
    return sympy.And(*(relation(link, condition) for link in links))


def _require_form(formula: Formula, chain: tree.Equation) -> None:
    """Refuse what `to_sympy` would take for something else."""
    if tree.has_derivative(chain):
        raise SheetError("it holds a derivative, and a plain symbol depends on nothing", _REMEDY)
    for name in formula.shapes.keys() & set(tree.names(chain)):
        if not all(isinstance(size, int) for size in formula.shapes[name]):
            raise SheetError(f"the size of {name} is not fixed", _REMEDY)
        if name in formula.complex_names:
            raise SheetError(f"{name} is an array of complex numbers", _REMEDY)


def _symbol(formula: Formula, name: str) -> Any:
    """A vector is a matrix of one column."""
    if shape := formula.shapes.get(name):
        return sympy.MatrixSymbol(name, *(*shape, 1)[:2]).as_explicit()
    return sympy.Symbol(name)
