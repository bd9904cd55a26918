"""Exported code is run, and gives what the engine gives. MATLAB's is run where Octave is installed."""

import json

import numpy as np
import pytest
import sympy

import random_equations
from exported_code import RUNNERS, calls_of, in_each_language
from formulasheet.calculate.calculator import Calculator
from formulasheet.equations.printers.code import C, Matlab, Python
from formulasheet.equations.printers.symbolic import to_sympy
from formulasheet.equations.tree import Call, walk
from formulasheet.equations.values import evaluate
from formulasheet.loading.sheet import load_sheet
from formulasheet.publish.calculator.exports import exports, exports_html
from formulasheet.publish.calculator.functions import cases_by_name
from regime_records import BUCKLING, FRICTION, PIPE, claimed, formula_of, record_of
from solved_cases import ON_THE_LIMIT

HOSTILE = 'a */ b /* c \\ """ ??/ %{ \n#error\n coding: x <script>alert(1)</script> \u2028 \u202e \\'


def arbitrary_values(formula, rng):
    values = dict(formula.constants)
    for name, symbol in formula.symbols.items():
        shape = [3 if isinstance(size, str) else size for size in symbol.shape]
        usual = symbol.example if symbol.example is not None and not shape else np.mean(symbol.range or 1)
        values.setdefault(name, (usual or 0.01) * rng.uniform(0.9, 1.1, shape))
    return values


@in_each_language
def test_every_export_of_a_sheet_satisfies_its_equation(frozen_sheet, language, tmp_path):
    cases, rng = [], np.random.default_rng(0)
    formulas = load_sheet(frozen_sheet).formulas.values()
    for formula in formulas:
        values = arbitrary_values(formula, rng)
        cases += [(values, *each) for each in calls_of(formula, language, values)]
    assert {call[0].id for _, _, call in cases} >= {f.id for f in formulas if not f.shapes}
    results = RUNNERS[language]([call for _, _, call in cases], tmp_path)
    for (values, function, (formula, name, _)), result in zip(cases, results, strict=True):
        if function.bounds:
            sides = [[evaluate(side, values) for side in link.sides] for link in function.bounds]
            relations = [link.relations[0] for link in function.bounds]
            assert result == all(
                sympy.Rel(*map(float, s), r) for s, r in zip(sides, relations, strict=True)
            ), name
            continue
        if shape := np.shape(values.get(function.result)):
            result = np.reshape(result, shape)
        solved = {**values, function.result: result}
        left, right = (evaluate(side, solved, formula.ranks) for side in function.source.sides)
        if function.result == "residual":
            left, right = result, left - right
        # Where one side is 0, the size of the terms is that of the result.
        size = max(np.abs(left).max(), np.abs(right).max() or np.abs(result).max())
        assert np.abs(left - right).max() <= 1e-12 * size, name


@pytest.fixture(scope="module")
def trees():
    return random_equations.expressions(150)


def test_random_equations_use_every_function_and_agree_with_sympy(trees):
    called = {node.function for tree in trees.values() for node in walk(tree) if isinstance(node, Call)}
    assert called == set(random_equations.SCALAR_FUNCTIONS)
    point = {name: sympy.Float(value, 30) for name, value in random_equations.POINT.items()}
    for text, tree in trees.items():
        error = float(to_sympy(tree, point).evalf(30)) - evaluate(tree, random_equations.POINT)
        assert abs(error) <= random_equations.rounding_error(tree, random_equations.POINT), text


@in_each_language
def test_random_equations_agree_with_their_exports(trees, language, write_sheet, tmp_path):
    point = random_equations.POINT
    formulas = load_sheet(write_sheet(random_equations.records(list(trees)))).formulas.values()
    calls = [call for formula in formulas for _, call in calls_of(formula, language, point)]
    for (text, tree), result in zip(trees.items(), RUNNERS[language](calls, tmp_path), strict=True):
        assert abs(result - evaluate(tree, point)) <= random_equations.rounding_error(tree, point), text


@pytest.fixture
def awkward(write_sheet):
    text = json.dumps(HOSTILE)
    symbols = "\n".join(
        f'"{name}" = {{ unit = "1", meaning = {text} }}'
        for name in ["double", "lambda", "lambda_", "é", "ж", "ш"]
    )
    equations = '["double = 1 / 2 * lambda - lambda_ + é * ж / ш", "0 < lambda <= ж"]'
    record = f'id = "9-x.y"\ntitle = {text}\nequations = {equations}\n[symbols]\n{symbols}'
    return load_sheet(write_sheet({"formulas/x.toml": record}))["9-x.y"]


@in_each_language
def test_no_name_or_text_breaks_the_code(awkward, language, tmp_path):
    values = {"lambda": 1, "lambda_": 2, "é": 3, "ж": 4, "ш": 8}
    calls = [call for _, call in calls_of(awkward, language, values)]
    assert RUNNERS[language](calls, tmp_path) == [0, True]


def test_text_stays_text_on_the_page(awkward):
    assert "<script" not in exports_html(awkward)
    assert "&lt;script&gt;" in exports_html(awkward)


def test_comments_give_the_si_unit_that_the_code_expects(frozen_sheet):
    assert "# A (rad, not deg)" in exports(load_sheet(frozen_sheet)["F6.09"])["Python"]


@in_each_language
def test_the_plain_name_picks_the_regime_and_each_regime_keeps_a_function(language, write_sheet, tmp_path):
    formula = formula_of(write_sheet, FRICTION)
    calls = [(formula, "X1_f", [reynolds]) for reynolds in (1000, 3000, 10000)]
    calls += [(formula, name, [10000]) for name in ("X1_f_1", "X1_f_2")]
    expected = [0.064, np.nan, 0.03164, np.nan, 0.03164]
    assert list(map(float, RUNNERS[language](calls, tmp_path))) == pytest.approx(expected, nan_ok=True)


@in_each_language
def test_a_regime_may_turn_on_the_result_on_an_equality_or_on_a_quantity(language, write_sheet, tmp_path):
    entries = [
        claimed("y = 0", "n = 0", HOSTILE),
        claimed("y = x / n", "y < 1 and x < '90 deg'"),
        claimed("y = 7", "x >= '90 deg'"),
    ]
    formula = formula_of(write_sheet, record_of(*entries, y="1", x="deg", n="1"))
    calls = [(formula, "X1_y", point) for point in ([1, 0], [1, 2], [1, 0.5], [2, 9])]
    found = list(map(float, RUNNERS[language](calls, tmp_path)))
    assert found == pytest.approx([0, 0.5, np.nan, 7], nan_ok=True)


def test_python_picks_point_by_point(write_sheet):
    record = record_of(claimed("y = 0", "x <= 0"), claimed("y = 1 / x", "x > 0"), y="1", x="1")
    namespace = {}
    exec(exports(formula_of(write_sheet, record))["Python"], namespace)
    assert namespace["X1_y"]([0, 2]).tolist() == [0, 0.5]


@in_each_language
def test_an_equation_with_no_other_regime_gives_no_number_outside_its_when(language, write_sheet, tmp_path):
    entries = [
        "y = sin(x)",
        claimed("y ~= x", "abs(x) <= '10 deg'"),
        claimed("z + exp(z) = x * z", "'1 deg' < x"),
    ]
    formula = formula_of(write_sheet, record_of(*entries, y="1", z="1", x="deg"))
    calls = [(formula, name, [1]) for name in ("X1_y", "X1_y_2")] + [(formula, "X1_y_2", [-np.pi / 18])]
    calls += [(formula, "X1_residual", [0, angle]) for angle in (0.01, 0.02)]
    found = list(map(float, RUNNERS[language](calls, tmp_path)))
    assert found == pytest.approx([np.sin(1), np.nan, -np.pi / 18, np.nan, 1], nan_ok=True)


@in_each_language
def test_a_symbol_that_only_a_when_needs_is_worked_out_from_its_definition(language, write_sheet, tmp_path):
    formula = formula_of(write_sheet, PIPE)
    water = {"D": 0.01, "mu": 0.001, "rho": 1000}
    slow, fast = (Calculator(formula).evaluate("p", v=speed, **water).value for speed in (0.1, 1))
    calls = [(formula, "X1_p", [speed, *water.values()]) for speed in (0.1, 0.3, 1)]
    found = list(map(float, RUNNERS[language](calls, tmp_path)))
    assert found == pytest.approx([slow, np.nan, fast], nan_ok=True)


@pytest.mark.parametrize("language", [Python, Matlab], ids=lambda each: each.title)
def test_a_when_may_be_about_a_vector(language, write_sheet, tmp_path):
    entries = claimed("F = -v", "norm(v) < 1"), claimed("F = -norm(v) * v", "v > w")
    vector = 'unit = "1", shape = [2]'
    formula = formula_of(write_sheet, record_of(*entries, F=vector, v=vector, w=vector))
    calls = [(formula, "X1_F", [np.array(v), np.ones(2)]) for v in ([0.3, 0.4], [3.0, 4.0], [3.0, 0.0])]
    slow, fast, neither = RUNNERS[language](calls, tmp_path)
    assert [*slow, *fast] == pytest.approx([-0.3, -0.4, -15, -20]) and np.isnan(neither)


@in_each_language
def test_inequalities_are_judged_in_their_regimes_and_all_of_those_that_overlap(
    language, write_sheet, tmp_path
):
    formula = formula_of(write_sheet, BUCKLING.replace("L < 10", "L < 15"))
    points = [{"F": force, "a": 1, "L": length} for force in (20, 80, 200) for length in (5, 12, 20)]
    calls = [(formula, "X1_holds", list(point.values())) for point in points]
    found = list(map(bool, RUNNERS[language](calls, tmp_path)))
    assert found == [Calculator(formula).holds(**point) for point in points] and len(set(found)) == 2


@in_each_language
def test_a_bound_on_its_limit_does_not_depend_on_binary_rounding(language, write_sheet, tmp_path):
    bounds = list(dict.fromkeys(bound for bound, _, _ in ON_THE_LIMIT))
    formula = formula_of(write_sheet, record_of(*bounds, a="1", b="1", c="1"))
    names = [name for name in cases_by_name(formula) if "holds" in name]
    calls = [
        (formula, names[bounds.index(bound)], list(map(float, values))) for bound, values, _ in ON_THE_LIMIT
    ]
    assert list(map(bool, RUNNERS[language](calls, tmp_path))) == [holds for _, _, holds in ON_THE_LIMIT]


def test_an_inequality_never_holds_where_it_is_not_claimed(write_sheet, tmp_path):
    formula = formula_of(write_sheet, BUCKLING)
    for name in ("X1_holds", "X1_holds_1", "X1_holds_2"):
        calls = [(formula, name, [0, 1, 300])]
        with pytest.raises(ValueError, match="not claimed"):
            RUNNERS[Python](calls, tmp_path)
        assert RUNNERS[C](calls, tmp_path) == [0]
    assert np.isnan(RUNNERS[Matlab](calls, tmp_path))


def test_every_export_states_the_caption_the_condition_what_is_assumed_and_what_was_tested(write_sheet):
    entries = "y = sin(x)", claimed("y ~= x", "x < '9 deg'", "Within 1 % & simple")
    formula = formula_of(write_sheet, record_of(*entries, assumes=["x > 0"], y="1", x="deg"))
    texts = exports(formula, [{}, {"x": (0.01, 0.15)}])
    latex = texts.pop("LaTeX")
    assert r"\quad \text{where } x < 9" in latex and r"\quad \text{(Within 1 \% \& simple)}" in latex
    assert r"\text{assuming } x > 0" in latex
    for code in texts.values():
        assert "y ~= x, where x < 9 deg (Within 1 % & simple)" in code
        assert "It assumes x > 0" in code and "Tested with x from 0.01 to 0.15 rad." in code


def test_a_when_that_picks_no_regime_adds_no_parameter(write_sheet):
    formula = formula_of(write_sheet, record_of(claimed("y ~= 2 * x", "A < 0.1"), y="1", x="1", A="1"))
    code = exports(formula)["Python"]
    assert "def X1_y(x):" in code and "where A < 0.1" in code and "does not test that condition" in code
