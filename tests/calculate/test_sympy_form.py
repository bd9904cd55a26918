"""A formula's `sympy`."""

import subprocess
import sys

import numpy as np
import pytest
import sympy
from sympy import And, Eq, Implies, Piecewise

import formulasheet
from formulasheet import SheetError
from formulasheet.equations.values import evaluate
from regime_records import claimed

x, y, z = sympy.symbols("x y z")


@pytest.mark.parametrize(
    ("equations", "expected"),
    [
        (["y = 2 * x + z"], Eq(y, 2 * x + z)),
        (["y = 0.1 * x", "z ~= x"], (Eq(y, x / 10), Eq(z, x))),
        (["y = 2 * x = z"], And(Eq(y, 2 * x), Eq(y, z))),
        (["x < y <= z"], And(x < y, y <= z)),
        ([claimed("y = x * z", "0 < x < 1")], Eq(y, Piecewise((x * z, (x > 0) & (x < 1))))),
        ([claimed("x * z = y", "x < 1")], Eq(Piecewise((x * z, x < 1)), y)),
        ([claimed("y < z", "x < 1")], Implies(x < 1, y < z)),
    ],
)
def test_each_kind_of_equation_has_its_form(formula, equations, expected):
    assert formula(*equations, x="1", y="1", z="1").sympy == expected


def test_names_that_sympy_reserves_are_plain_symbols(formula):
    form = formula("E = I * lambda", **dict.fromkeys(["E", "I", "lambda"], "1")).sympy
    assert form.free_symbols == set(sympy.symbols("E I lambda")) and not form.has(sympy.I, sympy.E)


def test_an_equation_in_units_takes_coherent_si(formula):
    law = formula('{ is = "y = 3 * x", in_units = true }', x="min", y="mm")
    assert (
        float(law.sympy.rhs.subs(x, 120)) == pytest.approx(law.evaluate(x="120 s").si) == pytest.approx(0.006)
    )


@pytest.mark.parametrize(
    "side",
    ["M @ v", "v @ M", "transpose(M) @ v + cross(v, M @ v)", "norm(v) * inv(M) @ v", "M^2 @ v", "sin(v) / 2"],
)
def test_arrays_of_fixed_size_give_the_calculators_numbers(pure, side):
    law, given = (
        pure(f"w = {side}", w="3", v="3", M="3, 3"),
        {"M": [[2, 1, 0], [0, 3, 1], [5, 0, 4]], "v": [1, 2, 4]},
    )
    numbers = {
        sympy.MatrixSymbol(n, *sympy.Matrix(v).shape): sympy.ImmutableMatrix(v) for n, v in given.items()
    }
    found = np.array(law.sympy.rhs.xreplace(numbers).doit(), float).ravel()
    assert found == pytest.approx(law.evaluate(**given).value)


@pytest.mark.parametrize(
    ("equation", "shapes", "cause"),
    [
        ("y = diff(x, t)", {"x": "", "t": ""}, "derivative"),
        ("y = norm(x)", {"x": "n"}, "the size of x is not fixed"),
        ("y = student_cdf(x, 3)", {"x": ""}, "student_cdf"),
    ],
)
def test_what_has_no_form_is_refused(pure, equation, shapes, cause):
    with pytest.raises(SheetError, match=f"equation 1 of X1 has no SymPy form.*{cause}"):
        _ = pure(equation, y="", **shapes).sympy


@pytest.mark.parametrize("folder", [".", "examples/other-fields"])
def test_the_forms_of_our_sheets_have_the_engines_values(repository, folder):
    rng, compared = np.random.default_rng(0), 0
    for law in formulasheet.load(repository / folder).values():
        try:
            forms = law.sympy if len(law.equations) > 1 else (law.sympy,)
        except SheetError:
            continue
        formula, values, numbers = law.formula, {}, {}
        for name, symbol in formula.symbols.items():
            if not symbol.shape:
                values[name] = rng.uniform(0.5, 0.9, ())
                numbers[sympy.Symbol(name)] = sympy.Float(values[name])
            elif all(isinstance(size, int) for size in symbol.shape):
                values[name] = rng.uniform(0.5, 0.9, symbol.shape)
                matrix = sympy.ImmutableMatrix(values[name])
                numbers[sympy.MatrixSymbol(name, *matrix.shape)] = matrix
        for equation, when, form in zip(formula.equations, formula.whens, forms, strict=True):
            if when or not isinstance(form, Eq) or form.has(sympy.Sum, sympy.Product, sympy.Integral):
                continue
            wanted = np.ravel(evaluate(equation.link(0, 1).difference, values, formula.ranks))
            if np.isfinite(wanted).all():
                found = np.array((form.lhs - form.rhs).xreplace(numbers).doit().evalf(), complex).ravel()
                assert found == pytest.approx(wanted, rel=1e-9), (law.id, form)
                compared += 1
    assert compared > 10


def test_sympy_is_imported_only_when_it_is_asked_for(frozen_sheet):
    code = f"""
import sys, formulasheet
formula = formulasheet.load({str(frozen_sheet)!r})["F6.07"]
formula.latex, formula.status, formula._repr_latex_(), formula.evaluate(I=1, k=1)._repr_latex_()
print("sympy" in sys.modules, formula.sympy.lhs)
"""
    assert (
        subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
        == "False T\n"
    )
