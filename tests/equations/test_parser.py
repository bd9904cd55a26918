import math

import numpy as np
import pytest
import scipy.special
from hypothesis import given, settings
from hypothesis import strategies as st

from formulasheet import SheetError
from formulasheet.equations.parser import parse_equation, parse_expression
from formulasheet.equations.printers.latex import latex
from formulasheet.equations.printers.text import to_text
from formulasheet.equations.values import evaluate

NAMES = ["x", "y", "m", "g", "I", "R", "E", "e", "gamma", "lambda", "N", "S", "mass", "theta", "omega_0"]
VALUES = {name: float(index + 2) for index, name in enumerate(NAMES)}


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("I**2*R", 6**2 * 7),
        ("e*E", 9 * 8),
        ("mass*g", 14 * 5),
        ("gamma + lambda - N/S", 10 + 11 - 12 / 13),
        ("-x^2", -4),
        ("x^-1", 0.5),
        ("x^y^x", 2**9),
        ("m/x/x", 1),
        ("m - y - x", -1),
        ("x² × y − m·g", 4 * 3 - 20),
        ("θ + ω₀", 15 + 16),
        ("2·π·√(m)", 4 * math.pi),
        ("1e−3 * x", 0.002),
        ("log(x) - ln(x) + arcsin(1/x)", math.pi / 6),
        ("atan2(y, x)", math.atan2(3, 2)),
    ],
)
def test_every_declared_name_is_a_plain_symbol_and_operators_bind_as_on_paper(text, value):
    assert evaluate(parse_expression(text, NAMES), VALUES) == pytest.approx(value, rel=1e-15)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("y = 2x", r"write '2 \* x'"),
        ("y = m(g+1)", r"write 'm \* \(...\)'"),
        ("y = sinn(x)", "Did you mean 'sin'"),
        ("y = mg", r"write 'm \* g'"),
        ("y == x", "single ="),
        ("y = 1,5*x", "decimals with a point"),
        ("y = |x|", r"abs\(x\)"),
        (r"y = \frac{x}{2}", "not LaTeX"),
        ("y = sin x", "needs brackets"),
        ("y = (x", "not closed"),
        ("y + x", "no relation"),
        ("x < y > m", "mixes"),
        ("y = __import__('os')", "unexpected"),
        ("y = x.real", "unexpected"),
        ("y = 9^9^9", "exponent is beyond"),
        ("y = (9^999)^999", "no finite value"),
        ("y = 1e999", "range of floating point"),
        ("y = " + "(" * 40 + "x" + ")" * 40, "nests"),
        ("y = " + "-" * 900 + "x", "nests"),
        ("y = x" + "+x" * 500, "chains more than"),
        ("y = x" + " " * 3000, "longer than"),
    ],
    ids=lambda value: value[:24],
)
def test_a_faulty_equation_gets_a_hint(text, message):
    with pytest.raises(SheetError, match=message):
        parse_equation(text, NAMES)


def test_all_undeclared_symbols_are_named_at_once():
    with pytest.raises(SheetError) as raised:
        parse_equation("a = b * x", NAMES)
    assert [problem.cause for problem in raised.value.problems] == [
        "undeclared symbol 'a'",
        "undeclared symbol 'b'",
    ]


def test_undefined_values_are_nan_and_integers_do_not_overflow():
    assert np.isnan(evaluate(parse_expression("sqrt(-x) + (-x)^(1/3)", NAMES), {"x": 2}))
    assert evaluate(parse_expression("x^-40 * x^80", NAMES), {"x": np.array([10])}) == pytest.approx(1e40)


def test_ellipk_takes_the_parameter_and_matches_scipy():
    m = np.array([-1e6, -1, 0, 1e-9, 0.5, 0.99, 1 - 1e-15, 1, 2])
    got = evaluate(parse_expression("ellipk(m)", NAMES), {"m": m})
    np.testing.assert_allclose(got, scipy.special.ellipk(m), rtol=1e-15)


PIECES = [*"xy+-*/^()[],=<@ .²", "2", "0", "1e9", "pi", "sqrt(", "det(", "diff(", "atan2(", ".T", "~="]


@settings(max_examples=500)
@given(st.lists(st.sampled_from(PIECES), max_size=14).map(lambda parts: "y = " + "".join(parts)) | st.text())
def test_any_text_parses_or_is_refused_with_a_remedy(text):
    try:
        equation = parse_equation(text, NAMES)
    except SheetError as error:
        assert all(problem.remedy for problem in error.problems)
    else:
        assert parse_equation(to_text(equation), NAMES) == equation
        assert latex(equation).count("{") == latex(equation).count("}")


@pytest.mark.parametrize("text", ["(1 - x * y)^(m / x)", "1^sqrt(-y)", "sqrt(-y)^x"])
def test_a_power_hides_no_undefined_part(text):
    assert np.isnan(evaluate(parse_expression(text, NAMES), {"x": 0, "y": 2, "m": 3}))
