"""What is shown is what is tested: the LaTeX, read as a person reads it, has the tree's value."""

import re
from random import Random

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from formulasheet.equations.parser import parse_expression
from formulasheet.equations.printers.latex import latex
from formulasheet.equations.printers.text import to_text
from formulasheet.equations.symbol_names import symbol_latex
from formulasheet.equations.tree import (
    Binary,
    Call,
    Constant,
    Group,
    Name,
    Negative,
    Number,
    substitute,
    without_groups,
)
from formulasheet.equations.values import evaluate
from formulasheet.publish.mathml import can_typeset
from formulasheet.records.meaning import read_equation
from print_reader import read
from regime_records import formula_of
from sheets import record

VALUES = {"a": 1.3, "b": 0.7, "c": 2.9}


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("c * b * a", r"c \, b \, a"),
        ("(2 * a / b)^2", r"\left(\frac{2 \, a}{b}\right)^{2}"),
        ("sqrt(a / b)", r"\sqrt{\frac{a}{b}}"),
        ("1/2 * a * b^2", r"\frac{1}{2} \, a \, b^{2}"),
        ("-b / (2 * a)", r"-\frac{b}{2 \, a}"),
        ("solve(a, cross(b, c))", r"a^{-1} \, \left(b \times c\right)"),
        ("2 * 3", r"2 \cdot 3"),
        ("2 * (1/2)", r"2 \cdot \frac{1}{2}"),
        ("sin(a)^2", r"\sin^{2} a"),
        ("sin(a) * b", r"\sin a \cdot b"),
        ("sin(a)^-1", r"\left(\sin a\right)^{-1}"),
        ("a - -b", r"a - \left(-b\right)"),
        ("3e-6^2", r"\left(3 \times 10^{-6}\right)^{2}"),
        ("partial(a, b)", r"\frac{\partial a}{\partial b}"),
        ("diff(a * b, c, 2)", r"\frac{\mathrm{d}^{2}}{\mathrm{d} c^{2}}\left(a \, b\right)"),
    ],
)
def test_the_typeset_form_keeps_the_authors_order_and_grouping(text, shown):
    assert latex(parse_expression(text, VALUES)) == shown


@pytest.mark.parametrize(
    ("name", "shown"),
    [
        ("omega_n", r"\omega_{n}"),
        ("ω₀", r"\omega_{0}"),
        ("m_read", r"m_{\mathrm{read}}"),
        ("q_ddot", r"\ddot{q}"),
        ("x1", "x_{1}"),
        ("Δt", r"\Delta t"),
        ("Re", r"\mathrm{Re}"),
    ],
)
def test_a_name_gets_its_usual_sign(name, shown):
    assert symbol_latex(name) == shown


@pytest.mark.parametrize(
    ("sign", "side", "shown"),
    [
        ("T_2 - T_1", "a * x", r"a \, \left(T_2 - T_1\right)"),
        ("T_2 - T_1", "a - x", r"a - \left(T_2 - T_1\right)"),
        ("T_2 - T_1", "-x", r"-\left(T_2 - T_1\right)"),
        ("T_2 - T_1", "x^2", r"\left(T_2 - T_1\right)^{2}"),
        ("T_2 - T_1", "sin(x)", r"\sin\left(T_2 - T_1\right)"),
        ("T_2 - T_1", "x + a", "T_2 - T_1 + a"),
        ("T_2 - T_1", "x / a", r"\frac{T_2 - T_1}{a}"),
        ("T_2 - T_1", "sqrt(x)", r"\sqrt{T_2 - T_1}"),
        ("k_B T", "x^2", r"\left(k_B T\right)^{2}"),
        ("k_B T", "a * x", r"a \, k_B T"),
        ("T_{n-1}", "a * x", r"a \, T_{n-1}"),
        ("(T_2 - T_1)", "a * x", r"a \, (T_2 - T_1)"),
        (r"\Delta T", "a * x", r"a \, \Delta T"),
    ],
)
def test_a_compound_sign_gets_the_brackets_that_its_place_needs(write_sheet, sign, side, shown):
    text = record(f"y = {side}", y="1", a="1", x=f"1; latex = '{sign}'")
    formula = formula_of(write_sheet, text)
    assert formula.latex(formula.equations[0].sides[1]) == shown


TREES = st.recursive(
    st.sampled_from(
        [*map(Name, VALUES), Constant("pi"), Number(2, "2"), Number(1.5, "1.5"), Number(0.3, "3e-1")]
    ),
    lambda inner: (
        st.builds(Binary, st.sampled_from("+-**//^"), inner, inner)
        | st.builds(Negative, inner)
        | st.builds(Group, inner)
        | st.builds(Call, st.sampled_from(["sin", "cos", "exp", "atan", "sqrt", "abs"]), st.tuples(inner))
    ),
    max_leaves=8,
)


@settings(max_examples=600)
@given(TREES)
def test_the_typeset_text_and_numeric_forms_of_a_random_expression_agree(tree):
    value = float(evaluate(tree, VALUES))
    assume(abs(value) < 1e6)
    reparsed = parse_expression(to_text(tree), VALUES)
    assert evaluate(reparsed, VALUES) == value
    for form in (tree, reparsed):
        assert read(latex(form), VALUES) == pytest.approx(value, rel=1e-9, abs=1e-9), latex(form)


def typeset(write_sheet, equation, **symbols):
    """The right side of a record's equation, whose left side is that side again."""
    text = record(
        f"{equation} = {equation}", **{name: f"1{more and '; ' + more}" for name, more in symbols.items()}
    )
    formula = formula_of(write_sheet, text)
    return formula.latex(formula.equations[0].sides[1])


VECTOR, MATRIX = "shape = [3]", "shape = [3, 3]"


@pytest.mark.parametrize(
    ("text", "symbols", "expected"),
    [
        ("x[2]", {"x": VECTOR}, "x_{2}"),
        ("x_hat_k[2]^2", {"x_hat_k": VECTOR}, r"\hat{x}_{k,2}^{2}"),
        ("x[2]", {"x": VECTOR + r"; latex = '\vec \omega'"}, r"\omega_{2}"),
        ("x[2]", {"x": VECTOR + "; latex = 'a - b'"}, r"\left[a - b\right]_{2}"),
        ("x[2]", {"x": VECTOR + "; latex = 'a^*'"}, r"\left[a^*\right]_{2}"),
        ("R[2, 1] + R[2][1]", {"R": MATRIX}, "R_{21} + R_{21}"),
        ("R[2]", {"R": MATRIX}, r"\boldsymbol{R}_{2}"),
        ("sum(R[i, 1], i)", {"R": MATRIX}, r"\sum_{i=1}^{3} R_{i,1}"),
        ("sum(x[k], k)", {"x": "shape = ['n']", "k": r"latex = '\ell'", "n": "latex = 'N'"},
         r"\sum_{\ell=1}^{N} x_{\ell}"),
        ("sum(k, k, 1, 3) * a", {"a": ""}, r"\left(\sum_{k=1}^{3} k\right) \, a"),
        ("a * sum(k, k, 1, 3) + a", {"a": ""}, r"a \, \left(\sum_{k=1}^{3} k\right) + a"),
        ("integral(f, t, 0, inf)", {"f": "of = ['t']", "t": ""}, r"\int_{0}^{\infty} f \, \mathrm{d}t"),
        ("f * (t + 1) + f(t)", {"f": "of = ['t']", "t": ""}, r"f \cdot \left(t + 1\right) + f\left(t\right)"),
        ("exp(A) + eye", {"A": MATRIX}, r"e^{\boldsymbol{A}} + \boldsymbol{I}"),
        ("mean(x_a)", {"x_a": VECTOR}, r"\bar{x}_{a}"),
        ("[u, v]", {"u": VECTOR, "v": VECTOR},
         r"\begin{bmatrix} \boldsymbol{u}^{\mathsf{T}} \\ \boldsymbol{v}^{\mathsf{T}} \end{bmatrix}"),
        ("cases(1, a < 0, 2, a > 1, 3, a < 5, 4)", {"a": ""},
         r"\begin{cases} 1 & \text{if } a < 0 \\ 2 & \text{if } a > 1 \\ 3 & \text{else if } a < 5 \\ "
         r"4 & \text{otherwise} \end{cases}"),
    ],
)  # fmt: skip
def test_a_construct_has_its_textbook_form(write_sheet, text, symbols, expected):
    assert typeset(write_sheet, text, **symbols) == expected


@pytest.mark.parametrize(
    ("text", "symbols", "expected"),
    [
        ("eye + I", {"I": MATRIX}, r"\mathbb{1} + \boldsymbol{I}"),
        ("I_z * eye(3)", {"I_z": ""}, r"I_{z} \, \mathbb{1}_{3}"),
        ("x[1] + x_1", {"x": VECTOR, "x_1": ""}, r"\left[\boldsymbol{x}\right]_{1} + x_{1}"),
        ("x_1[2] + x[1, 2]", {"x": MATRIX, "x_1": VECTOR}, r"\left[\boldsymbol{x}_{1}\right]_{2} + x_{12}"),
        ("mean(x) - x_bar", {"x": VECTOR, "x_bar": ""}, r"\operatorname{mean}\left(\boldsymbol{x}\right) - \bar{x}"),
        ("conj(z) - w", {"z": "", "w": "latex = 'z^*'"}, r"\operatorname{conj}\left(z\right) - z^*"),
        ("e * exp(A)", {"A": MATRIX, "e": ""}, r"e \, \exp\left(\boldsymbol{A}\right)"),
        ("j * q", {"q": "latex = 'j'"}, r"\mathrm{i} \, j"),
        ("gamma(Gamma)", {"Gamma": ""}, r"\operatorname{gamma}\left(\Gamma\right)"),
        ("normal_pdf(phi)", {"phi": ""}, r"\operatorname{normpdf}\left(\phi\right)"),
        ("besselj(0, J_0)", {"J_0": ""}, r"\operatorname{besselj}\left(0, J_{0}\right)"),
        ("A^T", {"A": MATRIX, "T": "integer = true"}, r"\boldsymbol{A}^{(T)}"),
        ("sum(q * i, i, 1, 2)", {"q": "latex = 'i'"}, r"\sum_{i'=1}^{2} i \, i'"),
        ("sum(n[i], i)", {"n": "shape = ['n']"}, r"\sum_{i=1}^{\operatorname{dim}\left(\boldsymbol{n}\right)} n_{i}"),
    ],
)  # fmt: skip
def test_a_usual_sign_gives_way_to_a_symbol_that_looks_like_it(write_sheet, text, symbols, expected):
    assert typeset(write_sheet, text, **symbols) == expected


#: The forms of a scalar S, a vector V and a matrix M. In the body of a sum, the index I is a scalar too. An
#: integrand P or Q is a polynomial or smooth over a short span, so that twelve Gauss points leave only rounding.
FORMS = {
    "S": "S + S|S - S|S * S|S * S|S / S|-S|S^2|a^(S / S)|sin(S)|abs(S)|floor(S)|ceil(S)|mod(S, S)|factorial(S)|"
    "binomial(S, 2)|gamma(S)|besselj(2, S)|normal_cdf(S)|normal_pdf(S)|student_cdf(S, c)|student_pdf(S, c)|"
    "student_quantile(b, c)|re(conj(S + j * S) * (a + j))|f(S)|sum(S, I, 1, n)|sum(S, I, 0, 2)|sum(u[I] * S, I)|"
    "sum(S, I, 1, 2) - sum(S, I, 1, 2)|product(S, I, 1, 2)|integral(P, t, 0, b)|integral(P, t, -b, a / 2)|"
    "cases(S, S < S, S)|cases(S, a < b, S, b < c and a > 1, S, b <= a < c, S)|cases(S, b < 1, S, b < 2, S)|"
    "V[2]|V[n]|M[2, 1]|M[3][1]|mean(V)|dot(V, V)|V @ V|V @ M @ V|[V, a][4]|[V, V][2, 3]|"
    "[[M, V], [V.T, S]][4, 2]|[[M, V], [V.T, S]][2, 4]",
    "V": "V + V|S * V|V * S|V / S|-V|M @ V|M[2]|cross(V, V)|diag(M)|sum(V, I, 1, 2)|[S, S, S]|cases(V, a > b, V)",
    "M": "M + M|M - eye|S * M|M * S|M @ M|M.T|M^2|pinv(A)|outer(V, V)|skew(V)|diag(V)|exp(A * b)|eye(3)|"
    "M + zeros(3, 3)|product(M, I, 1, 2)|integral(Q, t, 0, b)|[V, V, V]",
    "P": "P + P|P * P|-P|P / c|sum(P, I, 1, 2)|integral(P, I, 0, b)",
    "Q": "Q + Q|exp(A * t)|Q * t",
}
LEAVES = {"S": "a b c 2 0.5 n f", "V": "u v", "M": "A B", "P": "t a f 2", "Q": "A B"}
ARRAYS = {
    "u": [0.3, -1.1, 0.8],
    "v": [1.7, 0.2, -0.6],
    "A": [[0.2, 0.9, -0.4], [0.1, -0.5, 0.7], [0.8, 0.3, 0.6]],
}
ARRAYS["B"] = [[1.1, -0.2, 0.5], [0.4, 0.9, -1.3], [-0.7, 0.6, 0.1]]


def drawn(random, kind, depth, indices=""):
    if not depth or random.random() < 0.1:
        return random.choice([*LEAVES[kind].split(), *(indices if kind in "SP" else "")])
    form, index = random.choice(FORMS[kind].split("|")), "ikml"[depth]
    inner = indices + index if "I" in form else indices
    return re.sub(
        "[SVMPQ]", lambda part: f"({drawn(random, part[0], depth - 1, inner)})", form.replace("I", index)
    )


@pytest.mark.parametrize("seed", range(4))
def test_every_construct_reads_back_as_the_value_of_its_tree(write_sheet, seed):
    symbols = dict.fromkeys([*VALUES, "t"], "1") | {"f": "1; of = ['t']", "w": "1; shape = ['n']"}
    symbols |= {name: f"1; shape = {list(np.shape(value))}" for name, value in ARRAYS.items()}
    formula = formula_of(write_sheet, record("a = b", **symbols))
    values = VALUES | {name: np.array(value) for name, value in ARRAYS.items()} | {"t": 0.4, "w": np.ones(3)}
    on_paper = VALUES | {name: np.reshape(value, (3, -1)) for name, value in ARRAYS.items()}
    on_paper |= {"t": 0.4, "n": 3, "f": lambda t: 1 + t / 3}
    function = {"f": parse_expression("1 + t / 3", ["t"])}
    random, compared = Random(seed), 0
    for _ in range(150):
        # Without the author's brackets, the typesetter must find all that are needed.
        typed = drawn(random, random.choice("SSSVM"), 3)
        tree = without_groups(read_equation(f"0 = {typed}", formula.symbols).sides[1])
        value = evaluate(substitute(tree, function), values, formula.ranks)
        if np.all(np.abs(value) < 1e6):
            text = formula.latex(tree)
            assert can_typeset(text), text
            assert np.allclose(np.ravel(read(text, on_paper)), np.ravel(value), rtol=1e-9, atol=1e-9), text
            compared += 1
    assert compared > 120
