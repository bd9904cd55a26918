"""Every function and every kind of node goes through everything in the engine that takes a tree.

The cases are the random equations, which hold every function and node, so a new one fails here until each consumer
has it. The exported code, the browser and the typesetter meet the same equations in their own tests.
"""

import re

import numpy as np
import pytest
import sympy

import random_equations
from exported_code import RUNNERS, calls_of
from formulasheet import SheetError
from formulasheet.calculate.calculator import Calculator
from formulasheet.equations import functions, tree
from formulasheet.equations.derivative import derivative
from formulasheet.equations.dimensions import Dimensions, UnitMismatch
from formulasheet.equations.functions import row as rows
from formulasheet.equations.precise import precise_value
from formulasheet.equations.printers.browser import to_data
from formulasheet.equations.printers.code import Python
from formulasheet.equations.printers.latex import latex
from formulasheet.equations.printers.symbolic import to_sympy
from formulasheet.equations.printers.text import to_text
from formulasheet.equations.search import can_be_flat
from formulasheet.equations.shapes import shape_of
from formulasheet.equations.values import evaluate, is_approximated
from formulasheet.judge.changes import Context, changes, open_children
from formulasheet.judge.planting import plant
from formulasheet.judge.probes import Probes
from formulasheet.loading.sheet import load_sheet
from formulasheet.points import Point, pack, unpack
from formulasheet.publish.mathml import can_typeset
from formulasheet.publish.pdf.mathematics import mathematics
from formulasheet.quantities.dimension import DIMENSIONLESS, Dimension
from formulasheet.records.meaning import read_equation
from random_equations import RANKS, SHAPES, SYMBOLS, VALUES
from regime_records import formula_of
from sheets import record

STUDENT = {"student_pdf", "student_cdf", "student_quantile"}


@pytest.fixture(scope="module")
def cases(tmp_path_factory):
    return random_equations.with_formulas(tmp_path_factory.mktemp("sheet"))


def close(found, case):
    found = np.reshape(np.array(found, dtype=complex), case.value.shape)
    return np.abs(found - case.value).max() <= case.allowance()


def in_text(case, formula):
    (equation,) = formula.equations
    again = read_equation(to_text(equation), formula.symbols, in_units=bool(case.unit))
    side, values = (
        tree.substitute(again.sides[1], random_equations.FUNCTION_TREES),
        VALUES | {"y": case.value},
    )
    np.testing.assert_array_equal(evaluate(side, values, RANKS | formula.ranks), case.value)


def in_traversal(case, _):
    assert tree.transform(case.tree, lambda node: node) == case.tree
    assert not tree.unbound(case.tree)
    assert not tree.names(tree.substitute(case.plain, dict.fromkeys(VALUES, tree.PI)))


def in_the_cache(case, _):
    """It keeps a check's expressions, which hold no unit."""
    if not case.unit:
        (point,) = unpack(pack([Point("here", {}, {}, expressions={"y": case.tree})]))
        assert point.expressions["y"] == case.tree


def in_latex(_, formula):
    typeset = formula.latex(formula.equations[0])
    assert can_typeset(typeset) and mathematics(typeset) != ["text", typeset]


def in_the_shape_check(case, _):
    sizes = [
        sum(4 if part == "n" else int(part) for part in str(size).split(" + "))
        for size in shape_of(case.tree, SHAPES)
    ]
    assert tuple(sizes) == case.value.shape


def in_the_dimension_check(case, _):
    """A dimension that passes the check says how the value grows when every quantity is doubled."""
    if case.unit:
        return
    metres, scaled = Dimension.of({"m": 1}), [name for name in VALUES if not SYMBOLS[name].integer]
    pure = dict.fromkeys(VALUES, DIMENSIONLESS)
    assert Dimensions(pure, SHAPES, {}).of(case.plain) in (DIMENSIONLESS, None)
    try:
        dimension = Dimensions(pure | dict.fromkeys(scaled, metres), SHAPES, {}).of(case.plain)
    except UnitMismatch:
        return
    if dimension is not None:
        powers = np.vectorize(lambda each: float(dict(each.factors).get("m", 0)) if each else 0.0)(dimension)
        doubled = evaluate(case.plain, VALUES | {name: 2 * VALUES[name] for name in scaled}, RANKS)
        if np.ndim(powers) == 0 or powers.shape == doubled.shape:
            np.testing.assert_allclose(doubled, 2**powers * case.value, rtol=1e-7, atol=1e-9)


def in_sympy(case, formula):
    """A proof takes scalars. SymPy has no Student's distribution, and takes minutes over some integrals."""
    if case.is_scalar and formula.can_be_proved(formula.equations[0]) and not is_approximated(case.tree):
        exact = {name: sympy.nsimplify(VALUES[name], rational=True) for name in tree.names(case.plain)}
        if STUDENT & tree.functions_in(case.tree):
            with pytest.raises(SheetError, match="has no form for"):
                to_sympy(case.plain, exact)
        else:
            assert close(to_sympy(case.plain, exact).doit().evalf(30), case)


def in_the_evaluator(case, _):
    """A batch gives the values of its points."""
    other = {name: value if name == "N" else 1.01 * value for name, value in VALUES.items()}
    batch = {name: np.stack([VALUES[name], other[name]]) for name in VALUES}
    expected = [case.value, evaluate(case.plain, other, RANKS)]
    found = np.broadcast_to(evaluate(case.plain, batch, RANKS), np.shape(expected))
    np.testing.assert_allclose(found, expected, rtol=1e-9, atol=case.allowance())


def in_higher_precision(case, _):
    """It leaves out what would take too long."""
    try:
        assert close(precise_value(case.plain, VALUES), case)
    except SheetError:
        assert case.has(tree.Integral, tree.Iterated) or STUDENT & tree.functions_in(case.tree)


def in_the_differentiator(case, _):
    """First and second derivatives along a direction, against central differences of the fourth order.

    At a step of 1e-4 those are off by 1e-16 times the fifth derivative, and by 1e-7 for an integral's 1e-11.
    A slope that is itself a difference has no second derivative to speak of.
    """
    rng = np.random.default_rng(1)
    moving = [name for name in VALUES if name != "N"]
    direction = {f"d {n}": VALUES[n] * rng.uniform(0.05, 0.1, np.shape(VALUES[n])) for n in moving}
    ranks = RANKS | {f"d {name}": rank for name, rank in RANKS.items()}

    def along(node, distance):
        moved = {name: VALUES[name] + distance * direction[f"d {name}"] for name in moving}
        return evaluate(node, VALUES | moved | direction, ranks)

    node, step = case.plain, 1e-4
    for _ in range(1 if is_approximated(node) else 2):
        slope = derivative(node, {name: tree.Name(f"d {name}") for name in moving}) or tree.number(0)
        near, far = (along(node, size) - along(node, -size) for size in (step, 2 * step))
        difference = (8 * near - far) / (12 * step)
        size = max(np.abs(difference).max(), np.abs(along(node, 0)).max(), 1e-3)
        assert np.abs(along(slope, 0) - difference).max() <= (1e-6 if is_approximated(node) else 1e-7) * size
        node = slope


def in_the_planter(case, _):
    """Changes are made inside each child, and a function's own planted errors are among them."""
    made = list(changes(case.tree, Context({}, SHAPES)))
    assert any(change.node != case.tree for change in made)
    inner = case.tree.operand if case.unit else case.tree
    if not (isinstance(inner, tree.Iterated) and inner.operator == "each"):
        alike = [
            change.node for change in changes(inner, Context({}, SHAPES)) if type(change.node) is type(inner)
        ]
        for place, child in open_children(inner):
            assert any(tree.children(node)[place : place + 1] not in ((), (child,)) for node in alike)
    if isinstance(case.tree, tree.Call):
        own = functions.ALL_FUNCTIONS[case.tree.function].planted
        assert own and set(own) <= {change.description for change in made}


def in_the_judge(case, formula):
    """Every planted error can be evaluated, shown and unit-checked. Integrals have their own, slower tests."""
    if not is_approximated(case.tree) and len(list(tree.walk(case.tree))) < 9:
        assert plant(formula, Probes(formula))


CONSUMERS = [
    *(in_text, in_traversal, in_the_cache, in_latex, in_the_shape_check, in_the_dimension_check, in_sympy),
    *(in_the_evaluator, in_higher_precision, in_the_differentiator, in_the_planter, in_the_judge),
]


@pytest.mark.parametrize("consumer", CONSUMERS, ids=lambda consumer: consumer.__name__)
def test_the_engine_takes_every_case(cases, consumer):
    wrong = []
    for case, formula in cases:
        try:
            consumer(case, formula)
        except Exception as error:
            wrong.append(f"{case.text}: {error!r:.200}")
    assert not wrong, "\n".join(wrong)


def solves_back(formula):
    """Whether the value that gave a result is found again from it."""
    side, at = formula.equations[0].sides[1], {"a": 0.6, "b": 0.35}
    inputs = {name: at[name] for name in tree.names(side) if name != "a"} | {"y": evaluate(side, at)}
    return Calculator(formula).solve("a", inputs, within=(0.55, 0.65)).value == pytest.approx(0.6, rel=1e-12)


def test_every_function_of_real_scalars_can_be_undone(write_sheet):
    texts = {
        name: f"y = {name}({'1 + a' if name == 'acosh' else ', '.join('ab'[: len(row.slopes)])})"
        for name, row in functions.FUNCTIONS.items()
        if row.shape == "entrywise" and name not in ("im", "arg")
    }
    files = {f"formulas/{n}.toml": record(text, id=n, y="1", a="1", b="1") for n, text in texts.items()}
    formulas = load_sheet(write_sheet(files)).formulas.values()
    assert not [
        each.id
        for each in formulas
        if not can_be_flat(each.equations[0].link(0, 1)) and not solves_back(each)
    ]


def test_the_one_row_that_the_manual_adds_is_enough(repository, write_sheet, monkeypatch, tmp_path):
    page = (repository / "docs" / "extending.md").read_text(encoding="utf-8")
    row = eval(re.search(r"```python\n(Function\(.*?\))\n```", page, re.DOTALL)[1], vars(rows) | {"np": np})
    for table in (functions.FUNCTIONS, functions.ALL_FUNCTIONS):
        monkeypatch.setitem(table, row.name, row)
    formula = formula_of(write_sheet, record(f"y = {row.name}(a)", y="1", a="1"))
    side, expected = formula.equations[0].sides[1], pytest.approx(row.value(0.6), rel=1e-14)

    assert can_typeset(formula.latex(side)) and to_data(side) and solves_back(formula)
    assert precise_value(side, {"a": 0.6}) == expected
    assert set(row.planted) <= {error.description for error in plant(formula, Probes(formula))}
    for language, run in RUNNERS.items():
        (found,) = run([call for _, call in calls_of(formula, language, {"a": 0.6})], tmp_path)
        assert found == expected


def test_a_node_that_nothing_knows_is_never_passed_over():
    class Unknown:
        pass

    takers = [
        tree.names,
        to_text,
        latex,
        to_data,
        tree.binding,
        Python([]).code,
        Dimensions({}, {}, {}).of,
        lambda node: shape_of(node, {}),
        lambda node: evaluate(node, {}),
        lambda node: precise_value(node, {}),
        lambda node: derivative(node, {}),
        lambda node: to_sympy(node, {}),
        lambda node: tree.transform(node, lambda part: part),
        lambda node: list(changes(node, Context({}, {}))),
    ]
    for take in takers:
        with pytest.raises(AssertionError, match="unreachable"):
            take(Unknown())
