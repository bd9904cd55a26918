"""Identities, blocks and powers take their sizes and their meaning from what stands beside them."""

import numpy as np
import pytest
from scipy import linalg

from expressions import declared, tree_of, value_of
from formulasheet import SheetError
from formulasheet.equations.values import evaluate
from formulasheet.records.meaning import read_equation

A, B = np.array([[0.0, 1], [-2, -3]]), np.array([[1.0, 0, 2], [0, 4, 1]])
U, I2 = np.array([5.0, 7]), np.eye(2)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("eye - A", I2 - A),
        ("inv(2 * eye - A) @ u", np.linalg.solve(2 * I2 - A, U)),
        ("(eye + eye) @ B @ eye", 2 * B),
        ("eye(3)", np.eye(3)),
        ("exp([[0, 0.1], [0, 0]])", [[1, 0.1], [0, 1]]),
        ("exp(A)", linalg.expm(A)),
        ("exp(u)", np.exp(U)),
        ("A^0", I2),
        ("A^3", A @ A @ A),
        ("A^-2", np.linalg.inv(A @ A)),
        ("[[A, u], [0, 1]]", [[0, 1, 5], [-2, -3, 7], [0, 0, 1]]),
        ("[[A, u], [u.T, 9]]", [[0, 1, 5], [-2, -3, 7], [5, 7, 9]]),
        ("[[A, B], [0, 0]]", np.block([[A, B], [np.zeros((3, 5))]])),
        ("[[A, B], [0, eye]]", np.block([[A, B], [np.zeros((3, 2)), np.eye(3)]])),
        ("[[0, eye], [-A, A]]", np.block([[0 * A, I2], [-A, A]])),
        ("[[eye, 3 * eye], [0, eye]] @ [[u], [u]]", [20, 28, 5, 7]),
        ("[[A, A]] @ [[u], [u]]", 2 * A @ U),
        ("[[u, A @ u]]", np.column_stack([U, A @ U])),
        ("[u, 2 * u]", [U, 2 * U]),
        ("[u, 1]", [5, 7, 1]),
        ("[[A], [zeros(1, 2)]]", [*A, [0, 0]]),
        ("A[2, 1] + A[2][2] + (A @ u)[1] + A.T[1][2]", -2 - 3 + 7 - 2),
        ("diag(1, 2) + diag(u)", [[6, 0], [0, 9]]),
        ("diag(A)", [0, -3]),
        ("outer(u, B[1])", np.outer(U, B[0])),
        ("skew(B[1]) @ B[2]", np.cross(*B)),
        ("pinv(B)", np.linalg.pinv(B)),
        ("dot(u, u) + mean(B)", 74 + 8 / 6),
    ],
)
def test_the_value_is_that_of_the_matrix_as_it_is_printed(text, expected):
    found = value_of(text, A=A, B=B, u=U)
    assert found.shape == np.shape(expected)
    np.testing.assert_allclose(found, expected, rtol=1e-14, atol=1e-15)


def test_named_sizes_are_read_off_the_values():
    symbols = declared(A=("1", "n", "n"), B=("1", "n", "m"), x=("1", "n"), y="1")
    text = "y = trace(exp([[A, B], [0, 0]])) + trace(eye(m)) + sum(x[i], i) / (n - 1)"
    found = evaluate(
        read_equation(text, symbols).sides[1], {"A": A, "B": B, "x": U}, {"A": 2, "B": 2, "x": 1}
    )
    assert found == pytest.approx(np.exp(-1) + np.exp(-2) + 3 + 3 + 12, rel=1e-14)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("eye + 1", "how large it is"),
        ("A + eye(3)", "joins a matrix of 2 × 2"),
        ("A^0.5", "no whole power"),
        ("u^2", r"dot\(v, v\)"),
        ("[A, A]", r"\[\[A, B\]\] for blocks side by side"),
        ("[[A, u], [u, 1]]", "v.T is a row"),
        ("[[A, B], [1]]", "different numbers of blocks"),
        ("[[A], [0]]", "whose size nothing tells"),
        ("B[1] × B[2]", r"cross\(a, b\) for a × b"),
        ("u @ u.T", r"outer\(a, b\)"),
        ("A^T", r"A\.T for a transpose"),
        ("I - A", "eye for the identity"),
        ("coth(1)", r"1 / tanh\(x\)"),
        ("besselk(1, 2)", "Declare it as a symbol"),
        ("3!", r"factorial\(n\)"),
        ("max(j, 1)", "needs it real"),
        ("cases(1, j < 1, 2)", "is complex"),
    ],
)
def test_a_refusal_points_to_what_was_meant(text, words):
    with pytest.raises(SheetError, match=words):
        tree_of(text, A=A, B=B, u=U)


@pytest.mark.parametrize("name", ["j", "sum", "re", "eye", "gamma", "inf", "mean", "cases", "dot"])
def test_a_declared_symbol_wins_over_a_built_in_name(name):
    assert value_of(f"2 * {name}", **{name: 4.0}) == 8
    with pytest.raises(SheetError, match="is a symbol, not a function"):
        value_of(f"{name}(2)", **{name: 4.0})


def test_a_matrix_that_is_singular_but_for_rounding_has_no_inverse():
    assert np.isnan(value_of("inv(A)", A=np.arange(1, 10).reshape(3, 3) / 10)).all()
    badly_scaled = np.array([[1e-12, 1], [2, 1e12]])
    np.testing.assert_allclose(value_of("inv(A)", A=badly_scaled), [[-1e12, 1], [2, -1e-12]], rtol=1e-14)


def test_a_power_of_a_negative_number_is_on_the_principal_branch():
    assert value_of("(-z)^0.5", z=4 + 0j) == pytest.approx(2j, rel=1e-15)


def test_a_root_is_complex_only_in_a_complex_equation():
    assert np.isnan(value_of("sqrt(a)", a=-4.0))
    assert value_of("z + sqrt(a)", a=-4.0, z=1 + 0j) == 1 + 2j
    assert value_of("abs(z) + re(conj(z) * j) + arg(-im(z) + 0 * j)", z=3 + 4j) == 5 + 4 + np.pi
