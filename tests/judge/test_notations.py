"""±, ≠, free indices, evaluation bars and held symbols, from the record to its mark and its typeset form."""

import numpy as np
import pytest

from expressions import declared, value_of
from formulasheet import SheetError
from formulasheet.equations.printers.text import to_text
from formulasheet.equations.values import evaluate
from formulasheet.publish.mathml import can_typeset
from formulasheet.records.meaning import dimensions_of, read_equation
from regime_records import formula_of
from sheets import check, record

RUN = check('run = "c.py:f"\ntolerance = 1e-9', kind="simulation")
SPAN = "; range = [0.5, 3]"
SYMBOLS = declared(
    x=("m", "n"), y=("m", "n"), r=("m", 2), A=("m^2", "n", "n"), s="[m, m/s]", a="m", b="m", c="1"
)


def checked(result):
    assert (result.status, result.notices, result.planted.survivors) == ("checked", [], [])
    return {error.change for error in result.planted.errors}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("r = a ± b", [5, -1]),
        ("r = (-a ∓ b) * c ± b", [-17, 1]),
        ("r = ±sqrt(a * a)", [2, -2]),
        ("y[j] = x[j] * a / sum(x[i], i)", [2 / 7, 4 / 7, 8 / 7]),
        ("y[i] = a", [2, 2, 2]),
        ("y[k + 1] = x[k] + k * a", [3, 6]),
        ("y[k] = x[k + 1] - x[k - 1]", [3]),
        ("A[i, k] = x[i] * (x[k] + a)", [[3, 4, 6], [6, 8, 12], [12, 16, 24]]),
        ("A[i] = x[i] * x", [[1, 2, 4], [2, 4, 8], [4, 8, 16]]),
        ("a = at(t^2 / a, t, b) + at(c * t, t, a, b)", 8.5),
        ("a = sum(cases(x[i], i != 2, 0), i)", 5),
    ],
)
def test_it_has_its_value_and_its_unit_and_prints_as_it_was_typed(text, expected):
    equation = read_equation(text, SYMBOLS)
    values = {"x": np.array([1.0, 2, 4]), "y": np.zeros(3), "a": 2, "b": 3, "c": 4}
    np.testing.assert_allclose(evaluate(equation.sides[1], values, {"x": 1, "y": 1}), expected, rtol=1e-15)
    assert dimensions_of(SYMBOLS).of_equation(equation) is not None
    assert to_text(equation).replace(", 1, n)", ")") == text


def test_an_equation_for_each_entry_defines_its_array_and_may_mix_units():
    assert read_equation("y[i] = 2 * x[i]", SYMBOLS).definition[0] == "y"
    assert read_equation("x[i] = 2 * y[i]", SYMBOLS).definition[0] == "x"
    assert read_equation("y[i + 1] = 2 * x[i]", SYMBOLS).definition is None
    found = dimensions_of(SYMBOLS).of_equation(read_equation("s[i] = c * s[i]", SYMBOLS))
    assert list(map(str, found)) == ["m", "m/s"]


def test_vectors_differ_if_one_entry_does():
    assert value_of("cases(1, u != 0, 2)", u=np.array([0.0, 3])) == 1
    assert value_of("cases(1, u != 0, 2)", u=np.zeros(2)) == 2


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("a != b", "only a condition"),
        ("a = b ± a", "joins a scalar"),
        ("y[i] = r[i]", "not plain how far it runs"),
        ("y[i] = x[2 * i]", "not plain how far it runs"),
        ("y[i] = sum(x[i], i)", "already"),
        ("y[idx] = a", "undeclared symbol 'idx'"),
        ("a = at(t, t)", "one or two values"),
        ("c = diff(a, b)_c", "only a partial derivative"),
    ],
)
def test_what_is_unclear_is_refused(text, words):
    with pytest.raises(SheetError, match=words):
        read_equation(text, SYMBOLS)


def test_both_roots_are_judged(verified):
    def roots(equation):
        symbols = {"x": "1; shape = [2]", "a": "1" + SPAN, "b": "1" + SPAN, "c": "1; range = [-3, -1]"}
        code = "import numpy as np\ndef f(a, b, c): return {'x': np.sort(np.roots([a, b, c]))[::-1]}"
        return verified(record(equation, RUN, **symbols), code)

    checked(roots("x = (-b ± sqrt(b^2 - 4 * a * c)) / (2 * a)"))
    assert roots("x = (b ± sqrt(b^2 - 4 * a * c)) / (2 * a)").status == "failed"


def test_a_recurrence_is_judged_at_every_step(verified):
    def decay(equation):
        code = (
            "import numpy as np\ndef f(q, rng): return {'x': rng.uniform(1, 2) * q ** np.arange(4 + (q > 1))}"
        )
        return verified(record(equation, RUN, x='m; shape = ["n"]', q="1" + SPAN), code)

    assert "an index off by one" in checked(decay("x[k + 1] = q * x[k]"))
    assert decay("x[k] = q * x[k + 1]").status == "failed"


def test_a_derivative_is_taken_where_the_bar_says(verified):
    def slope(equation):
        code = """
        import numpy as np, sympy
        def f(a):
            return {"y": sympy.sin(sympy.Symbol("t") + 1), "s": np.sin(a + 1 + 1e-20j).imag * 1e20}
        """
        return verified(record(equation, RUN, s="1", y='1; of = ["t"]', t="1", a="1" + SPAN), code)

    result = slope("s = at(diff(y, t), t, a)")
    checked(result)
    assert "s = at(diff(y, t), t, 2 * a)" in [error.text for error in result.planted.errors]
    assert slope("s = at(diff(y, t), t, 0)").status == "failed"


GAS = """
import sympy
def f(T, V):
    t, v = sympy.symbols("T V")
    free_energy = -t * sympy.log((v - 0.1) * t**1.5) - 0.05 / v
    return {"p": -free_energy.diff(v), "S": -free_energy.diff(t)}
"""


def gas(equation, pressure='Pa; of = ["T", "V"]'):
    return record(equation, RUN, T="K" + SPAN, V="m^3" + SPAN, p=pressure, S='J/K; of = ["T", "V"]')


@pytest.mark.parametrize(
    ("right", "wrong"),
    [
        ("partial(T, V)_S = -partial(p, S)_V", "partial(T, V)_p = -partial(p, S)_V"),
        ("partial(T, p)_S = partial(V, S)_p", "partial(T, p)_V = partial(V, S)_p"),
        ("partial(S, p)_T = -partial(V, T)_p", "partial(S, p)_V = -partial(V, T)_p"),
        (
            "partial(p, V)_T * partial(V, T)_p * partial(T, p)_V = -1",
            "partial(p, V)_S * partial(V, T)_p * partial(T, p)_V = -1",
        ),
    ],
)
def test_what_is_held_fixed_is_tested(verified, right, wrong):
    assert any("held fixed" in change for change in checked(verified(gas(right), GAS)))
    assert verified(gas(wrong), GAS).status == "failed"


def test_holding_what_pins_the_variable_is_an_error_that_is_caught(verified):
    code = GAS.replace('return {"p"', 'return {"c": 1.5 + t, "p"')
    text = gas("partial(S, V)_T = partial(p, T)_V")
    text = text.replace("[symbols]\n", '[symbols]\nc = { unit = "J/K", meaning = "c", of = ["T", "V"] }\n')
    caught_by = {error.text: error.caught_by for error in verified(text, code).planted.errors}
    assert caught_by["partial(S, V)_T = partial(p, T)_c"] == 1


def test_a_held_symbol_must_belong_to_the_state(verified):
    with pytest.raises(SheetError, match="needs a state of 2 coordinates, and has T, V, p"):
        verified(gas("partial(S, T)_p = 0", pressure="Pa"), GAS)
    as_number = verified(
        gas("partial(S, V)_T * partial(p, T)_V = 0"), GAS.replace("-free_energy.diff(v)", "2.0")
    )
    assert "judges nothing" in as_number.checks[0].error


@pytest.mark.parametrize(
    ("equation", "shown"),
    [
        ("r = -T ± 2 * V", r"\boldsymbol{r} = -T \pm  2 \, V"),
        ("r[i + 1] = i * r[i]", r"r_{i + 1} = i \, r_{i}, \quad i = 1, \ldots, 1"),
        ("r[j] = j", r"r_{j} = j, \quad j = 1, \ldots, 2"),
        ("T = partial(S, V, 2)_T", r"T = \left(\frac{\partial^{2} S}{\partial V^{2}}\right)_{T}"),
        ("T = at(partial(S, V), V, 0)", r"T = \left. \frac{\partial S}{\partial V} \right|_{V=0}"),
        ("T = at(V^2, V, 1, T)", r"T = \left[V^{2}\right]_{V=1}^{T}"),
    ],
)
def test_it_is_typeset_as_in_print(write_sheet, equation, shown):
    text = record(equation, r="1; shape = [2]", T="1", V="1", S='1; of = ["T", "V"]')
    formula = formula_of(write_sheet, text)
    assert formula.latex(formula.equations[0]) == shown
    assert can_typeset(shown)
