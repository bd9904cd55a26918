"""Grids, complex numbers and typed functions in a page's calculator, held against the Python API."""

import numpy as np
import pytest

from browser_values import as_array
from calculator_forms import PASTE, record
from formulasheet.publish.calculator.form import calculator_html
from formulasheet.quantities.complex_reading import read_complex
from jump_roots import JUMP_ROOTS
from regime_records import formula_of

SPREAD = record(
    "s = sqrt(sum(w[i] * (x[i] - mean(x))^2, i) / (n - 1))",
    "e = s / sqrt(n)",
    s='"mm"',
    e='"mm"',
    n='"1", integer = true',
    x='"mm", shape = ["n"], example = [1, 2, 4]',
    w='"1", shape = ["n"], example = [1, 1, 2]',
)
STATE = record(
    "x = exp(A * t) @ x_0",
    x='["mm", "m/s"]',
    x_0='["mm", "m/s"], example = [20, 0.1]',
    A='{ rows = ["m/s", "m/s^2"], columns = ["m", "m/s"] }, example = [[0, 1], [-40, -0.5]]',
    t='"s", example = 0.3',
)
SYSTEM = record(
    "F = K @ d",
    F='"N", shape = ["n"]',
    K='"N/mm", shape = ["n", "n"], example = [[2, -1], [-1, 2]]',
    d='"mm", shape = ["n"], example = [1, 3]',
)
OHM = record(
    "V = Z * I",
    "P = re(V * conj(I))",
    V='"V", complex = true',
    Z='"ohm", complex = true, example = "3+4j"',
    I='"A", complex = true, example = "2-1j"',
    P='"W"',
)
DISTANCE = record(
    "s = integral(v, t, 0, T)",
    s='"m"',
    v='"km/h", of = ["t"]',
    t='"s"',
    T='"s", example = 2',
)
STEP = record(
    "y = x + h * f(t + h / 2, x)",
    y='"m", shape = [2]',
    x='"m", shape = [2], example = [1, 2]',
    f='"m/s", shape = [2], of = ["t", "x"]',
    t='"s", example = 1',
    h='"s", example = 0.5',
)


def test_a_list_grows_shrinks_and_gives_its_length(form_of):
    form = form_of(SPREAD)
    form.agrees("s", x=[1, 2, 4], w=[1, 1, 2], n=3)
    form.page.get_by_role("button", name="Add entry to x").click()
    assert form.answer() is None and "x[4]: Enter a number" in form.text()
    form.entry("x[4]").fill("7 +- 0,5")
    form.entry("w[4]").fill("3 ± 10 %")
    form.part("u", "x").fill("0.1")
    for _ in range(2):
        form.agrees("s", x="[1, 2, 4, 7] ± [0.1, 0.1, 0.1, 0.5]", w=[1, 1, 2, "3 ± 0.3"], n=4)
        form.page.reload()
    spread = form.answer()
    form.part("target").select_option("e")
    form.part("way").select_option(label="equations 1 and 2: x, w")
    assert form.answer() == pytest.approx(spread / 2)
    for _ in range(5):
        form.page.get_by_role("button", name="Remove last entry of w").click()
    assert form.entries("x") == ["1"] and form.answer() is None


def test_a_pasted_list_fills_the_grid_or_is_refused(form_of):
    form = form_of(SYSTEM)
    for symbol, text, entries in [
        ("d", "1,5\r\n2,5\r\n-3\r\n", "1,5|2,5|-3"),
        ("d", "100 200 300", "100|200|300"),
        ("d", "1.5,2.5", "1.5|2.5"),
        ("d", "1,5; 2,5", "1,5|2,5"),
        ("d", "[1,2]", "1|2"),
        ("d", "1 ± 0.1, 2 +- 5 %", "1±0.1|2+-5%"),
        ("d", "1\t\t3", "1||3"),
        ("K", "1,5\t2\n3\t4\n", "1,5|2|3|4"),
        ("K", "[[5, 6],\n [7, 8]]", "5|6|7|8"),
        ("K", "[1 -2; 3 4]", "1|-2|3|4"),
        ("K", "4,3\n2,1", "4|3|2|1"),
    ]:
        form.part("grid", symbol).locator("input").last.evaluate(PASTE, text)
        assert "|".join(form.entries(symbol)) == entries
    form.entry("d[1]").evaluate(PASTE, "1 2 3")
    assert form.answer() is None and "Here n is 3, but in K it is 2" in form.text()
    form.entry("d[1]").evaluate(PASTE, "1 2")
    assert form.answer().tolist() == [10, 4]
    form.entry("K[1, 1]").evaluate(PASTE, "1 2 3\n4 5 6")
    assert form.answer() is None and "does not have n × n entries" in form.text()
    form.entry("K[1, 1]").fill("100 200")
    assert form.answer() is None and "K[1, 1]: Enter one number" in form.text()


@pytest.mark.parametrize("listed", ["[]", "[[1, 2], [3]]", "[1, 2]", "<b>", "null", '[[{}, 1], ["1", 2]]'])
def test_a_damaged_list_in_an_address_gives_no_number(form_of, listed):
    form = form_of(SYSTEM)
    form.page.goto(f"{form.page.url}?v.K={listed}")
    assert form.answer() is None and "The link's list" in form.text()


def test_a_system_is_solved_unless_it_is_singular(form_of):
    form = form_of(SYSTEM)
    form.part("target").select_option("d")
    form.part("unit", "F").select_option("kN")
    assert form.entries("F") == ["-0.001", "0.005"]
    form.entry("K[1, 2]").fill("-1 ± 0.01")
    form.agrees("d", K=[[2, "-1 ± 0.01"], [-1, 2]], F=[-1, 5])
    form.entry("K[1, 2]").fill("-4")
    assert form.answer() is None and "A matrix is singular" in form.text()


def test_each_entry_has_its_own_unit_where_units_are_mixed(form_of):
    form = form_of(STATE)
    form.entry("x_0[1] in mm").fill("25 ± 1")
    form.entry("A[2, 1] in 1/s²").fill("-40 ± 0.5")
    form.part("u", "t").fill("0.001")
    form.agrees("x", x_0=["25 ± 1", 0.1], A=[[0, 1], ["-40 ± 0.5", -0.5]], t="0.3 ± 0.001")
    cells = form.part("answer").get_by_role("cell").all_inner_texts()
    assert [cell.split()[-1] for cell in cells] == ["mm", "m/s"]


def test_complex_numbers_are_typed_shown_and_solved_for(form_of):
    form = form_of(OHM)
    assert "(10 + 5j) V" in form.part("answer").inner_text()
    form.part("u", "Z").fill("0.01+0.02j")
    # V moves by I for the real part of Z, and by j I for its imaginary part.
    assert form.answer("u") == pytest.approx(complex(np.hypot(0.02, 0.02), np.hypot(0.01, 0.04)))
    form.agrees("V", Z="3+4j ± 0.01+0.02j", I="2-1j")
    assert "((10.000 ± 0.028) + (5.000 ± 0.041)j) V" in form.part("answer").inner_text()
    form.part("target").select_option("P")
    form.part("way").select_option(label="equations 1 and 2: Z, I")
    assert (form.answer(), form.answer("u")) == pytest.approx((15, 0.05))
    form.part("target").select_option("Z")
    assert form.answer() == pytest.approx(3 + 4j)
    for value, u in [("2", "0.1"), ("2+1j", "0.1"), ("2+1j", "1 %")]:
        form.part("value", "I").fill(value)
        form.part("u", "I").fill(u)
        form.agrees("Z", V="10+5j", I=f"{value} ± {u}")
    form.part("value", "I").fill("0")
    assert form.answer() is None and "has no value here" in form.text()


def test_the_page_reads_complex_numbers_as_python_does(bare_page):
    texts = ["3+4j", "(3 - j4)", "-4i", "j", "2 − j", "1,5e-3+2*j", "7", "2 ∠ 30 deg", "2∠-90°", "1 ∠ 2 rad"]
    refused = ["", "3+4", "4j+3", "3+4k", "2 ∠ 30", "jj", "1,500+2j", "3 4j"]
    read = bare_page().evaluate("(texts) => texts.map(formulasheetMath.readComplex)", texts + refused)
    assert as_array(read[: len(texts)]) == pytest.approx([read_complex(text, None) for text in texts])
    assert all(isinstance(each, str) for each in read[len(texts) :])


def test_a_function_is_typed_in_si(form_of):
    form = form_of(DISTANCE)
    assert form.answer() is None and "t in s, the result in m/s" in form.text()
    form.part("u", "T").fill("0.01")
    for text, value, slope in [
        ("3 * t²", 8, 12),
        ("exp(-((t - 1.234) / 1e-5)^2)", 1e-5 * np.sqrt(np.pi), 0),
        ("floor(t^2 + 0.5)", 8 - np.sqrt([0.5, 1.5, 2.5, 3.5]).sum(), 4),
    ]:
        form.part("value", "v(t)").fill(text)
        # The slope is a difference of two integrals, each good to 1e-11, over 2e-3 of the uncertainty.
        assert form.answer() == pytest.approx(value, rel=1e-10)
        assert form.answer("u") == pytest.approx(0.01 * slope, abs=1e-7 * value)
    form.part("value", "v(t)").fill("3 * exp(-t / 2)")
    form.agrees("s", v="3 * exp(-t / 2)", T="2 ± 0.01")
    for text, message in [
        ("1 / t", "does not converge"),
        ("2 t", "Write * to multiply"),
        ("1,5 * t", "Write decimals with a point"),
        ("T * t", "“T” is not known"),
        ("alert(1)", "no function of scalars"),
        ("constructor(1)", "no function of scalars"),
        ("sin(t, 2)", "takes 1 argument"),
        ("(t", "ends too soon"),
        ("[t, 1]", "must be a scalar"),
        ("t[1]", "too many indices"),
        ("(" * 600, "at most 500 characters"),
    ]:
        form.part("value", "v(t)").fill(text)
        assert form.answer() is None and message in form.text(), text


def test_an_equation_with_a_typed_function_is_solved_in_closed_form(form_of):
    keys = {
        "F": '"N", of = ["x"]',
        "x": '"m"',
        "L": '"m", example = 2, range = [0, 5]',
        "m": '"kg", example = 4',
    }
    form = form_of(record("integral(F, x, 0, L) = m * v^2 / 2", v='"m/s"', **keys))
    form.part("target").select_option("v")
    form.part("value", "F(x)").fill("9 * x")
    form.part("u", "m").fill("0.04")
    assert (form.answer(), form.answer("u")) == pytest.approx((3, 0.015))
    form.part("target").select_option("m")
    form.part("u", "L").fill("0.01")
    assert (form.answer(), form.answer("u")) == pytest.approx((4, 0.04))


def test_the_form_opens_with_what_the_examples_give(form_of):
    keys = {"d": '"1", shape = ["n"]', "m": '"1"', "n": '"1"', "x": '"1", shape = ["n"], example = [1, 2, 6]'}
    form = form_of(record("d[i] = x[i] - m", "m = sum(x[i], i) / n", **keys))
    assert form.answer().tolist() == [-2, -1, 3]
    form = form_of(SPREAD.replace("[1, 1, 2]", "[1, 1]"))
    assert form.answer() is None and "Here n is 2, but in x it is 3" in form.text()


def test_a_function_may_take_and_give_vectors(form_of):
    form = form_of(STEP)
    form.part("value", "f(t,x)").fill("[x[2], -t * x[1]]")
    form.entry("x[1]").fill("1 ± 0.1")
    assert form.answer() == pytest.approx([2, 1.375])
    assert form.answer("u") == pytest.approx([0.1, 0.0625])
    form.part("value", "f(t,x)").fill("[1, 2, 3]")
    assert form.answer() is None and "must be a vector of 2" in form.text()


def test_a_function_that_the_record_defines_is_not_asked_for(form_of):
    keys = {"s": '"m"', "v": '"m/s", of = ["t"]', "t": '"s", example = 1', "T": '"s", example = 2'}
    form = form_of(record("s = integral(v, t, 0, T)", "v = g * t", g='"m/s^2", example = 10', **keys))
    assert form.answer() == pytest.approx(20)


def test_a_function_that_is_defined_by_another_takes_that_one_at_its_own_argument(form_of):
    keys = {"y": '"1"', "g": '"1", of = ["t"]', "f": '"1", of = ["t"], example = 2', "t": '"1", example = 1'}
    form = form_of(record("y = g(3 * t) - g", "g = 2 * f", **keys))
    form.part("value", "f(t)").fill("t^2")
    form.page.reload()
    assert form.answer() == 16


def test_a_function_that_is_never_applied_is_a_plain_value(form_of):
    form = form_of(record("p = 2 * v", p='"m/s"', v='"m/s", of = ["t"], example = 3', t='"s"'))
    form.part("u", "v").fill("0.1")
    assert (form.answer(), form.answer("u")) == (6, 0.2)


@pytest.mark.parametrize(
    ("equation", "unit"),
    [
        ("y = sum(x^k / k^2, k, 1, inf)", "1"),
        ("y = integral(exp(-t^2), t, 0, x)", "1"),
        ("y = cases(x^2, x < 0.3, student_cdf(x, 4))", "1"),
        ("y = abs(1 / (1 + j * x))", "1"),
        ('{ is = "y = 20 + 30 * x^3", in_units = true }', "degC"),
    ],
)
def test_a_scalar_is_found_forwards_and_backwards(form_of, equation, unit):
    form = form_of(record(equation, y=f'"{unit}"', x='"1", example = 0.5, range = [0.1, 0.9]'))
    form.part("u", "x").fill("0.001")
    form.agrees("y", x="0.5 ± 0.001")
    spread = form.answer("u")
    form.part("target").select_option("x")
    form.part("u", "y").fill(str(spread))
    # The last result is carried over to ten digits.
    assert (form.answer(), form.answer("u")) == pytest.approx((0.5, 0.001), rel=1e-8)


def test_an_equation_for_each_entry_gives_a_vector(form_of):
    keys = {"p": '"1", shape = ["n"]', "x": '"1", shape = ["n"], example = [1, 2, 5]'}
    form = form_of(record("p[k] = x[k] / sum(x[i], i)", **keys))
    form.entry("x[2]").fill("2 ± 0.1")
    form.agrees("p", x=[1, "2 ± 0.1", 5])


def test_a_narrow_stretch_of_roots_is_not_taken_for_one_root_or_none(form_of):
    form = form_of(record("y = floor(x)", y='"1"', x='"1", example = 12345.5'))
    form.part("target").select_option("x")
    assert form.answer() is None and form.answer("roots") == pytest.approx([12345, 12346])
    form.part("value", "y").fill("1")  # One point of the search's grid lies at the edge of this stretch.
    assert form.answer() is None and len(form.answer("roots")) > 1
    form.part("value", "y").fill("1000000000.5")
    assert form.answer() is None and "No real value" in form.text()


@pytest.mark.parametrize(("side", "y", "within", "roots"), JUMP_ROOTS)
def test_a_jump_is_a_root_only_by_the_value_that_it_takes(form_of, side, y, within, roots):
    form = form_of(
        record(f"y = {side}", y='"1", signed = true', x=f'"1", example = 1, range = {list(within)}')
    )
    form.part("target").select_option("x")
    form.part("value", "y").fill(repr(y))
    listed = form.answer() if form.answer("roots") is None else form.answer("roots")
    found = [] if listed is None else np.ravel(listed)
    assert [x for x in found if within[0] <= x <= within[1]] == pytest.approx(roots, rel=1e-9, abs=0)


def test_a_tail_that_overflows_has_a_slope(form_of):
    form = form_of(
        record("y = integral(1 / (exp(x / T) + 1), x, 0, inf)", y='"1"', x='"1"', T='"1", example = 2')
    )
    form.part("u", "T").fill("0.01")
    assert form.answer("u") == pytest.approx(0.01 * np.log(2))


def test_a_block_is_found_from_the_other_side(form_of):
    form = form_of(
        record(
            "[[A_d, B_d], [0, eye]] = exp([[A, B], [0, 0]] * T)",
            A_d='"1", shape = ["n", "n"]',
            B_d='"1", shape = ["n", "m"]',
            A='"1/s", shape = ["n", "n"], example = [[0, 1], [0, 0]]',
            B='"1/s", shape = ["n", "m"], example = [[0], [1]]',
            T='"s", example = 0.5',
        )
    )
    assert form.answer() == pytest.approx(np.array([[1, 0.5], [0, 1]]))
    form.part("target").select_option("B_d")
    assert form.answer() == pytest.approx(np.array([[0.125], [0.5]]))


def test_conditions_and_inequalities_hold_vectors(form_of):
    form = form_of(
        record(
            "abs(k) <= b * [1, 1]",
            assumes=["norm(k) = 1"],
            k='"1", shape = [2], example = [0.707, 0.707]',
            b='"1", example = 0.8',
        )
    )
    assert "It holds" in form.text() and "assumes" not in form.text()
    form.entry("k[2]").fill("-0.9")
    assert "does not hold." in form.text() and "assumes norm(k) = 1" in form.text()


def test_no_digit_is_shown_that_the_method_does_not_give(form_of):
    keys = {"y": '"1"', "w": '"1"', "x": '"1", example = -12'}
    form = form_of(record("w = 1e6 * y", "y = sum(x^k / factorial(k), k, 0, inf)", **keys))
    form.part("way").select_option(label="equations 1 and 2: x")
    assert form.part("answer").inner_text().endswith("= 6.144")  # It is 6.144212353.
    assert "may be off by" in form.text()
    form = form_of(record("y = integral(sin(t), t, -x, x)", **keys))
    assert form.part("answer").inner_text().endswith("= 0")
    form = form_of(record("integral(cos(t), t, 0, x) < sin(x)", **keys))
    assert (
        form.part("answer").get_attribute("data-holds") == "null" and "closer than the error" in form.text()
    )


def test_too_much_work_is_refused(form_of):
    form = form_of(
        record("y = sum(besselj(k, x), k, 1, N)", y='"1"', x='"1", example = 1', N='"1", example = 1')
    )
    form.part("value", "N").fill("1e5")
    assert form.answer() is None and "too long in a browser" in form.text()


def test_a_page_loads_only_the_scripts_that_it_needs(write_sheet):
    def scripts(text):
        html = str(calculator_html(formula_of(write_sheet, text)))
        return {part.partition(".js")[0] for part in html.split("assets/calculator/")[1:]}

    assert scripts(record("y = floor(gamma)", y='"1"', gamma='"1"')) == set()
    assert scripts(record("y = besselj(0, x)", y='"1"', x='"1"')) == {"gamma", "bessel"}
    assert scripts(OHM) == {"complex"}


def test_a_page_says_why_it_has_no_grid_of_ten_thousand_entries(write_sheet):
    formula = formula_of(write_sheet, record("y = trace(A)", y='"1"', A='"1", shape = [100, 100]'))
    assert "has no calculator, because" in calculator_html(formula)
