"""Math as the plain text that search quotes. It must never read as another expression."""

import pytest

from formulasheet.markup import signs
from formulasheet.publish.math_text import math_text


@pytest.mark.parametrize(
    ("latex", "text"),
    [
        (r"1 + \frac{A^2}{16}", "1 + A²/16"),
        (r"\frac{1}{2} m v^2", "(1/2) m v²"),
        (r"\frac{a + b}{2 c}", "(a + b)/(2 c)"),
        (r"\frac{\frac{a}{b}}{c}", "(a/b)/c"),
        (r"\left(\frac{a}{b}\right)^2", "(a/b)²"),
        (r"{\frac{a}{b}}^2", "(a/b)²"),
        (r"{a + b}^2", "(a + b)²"),
        (r"e^{-\sigma t}", "e^(−σ t)"),
        (r"10^{-3}", "10⁻³"),
        (r"x_{n+1} = x_n - h", "x_(n+1) = x_n − h"),
        (r"\sqrt{t} + 1", "√(t) + 1"),
        (r"\sqrt[3]{x}", "(x)^(1/3)"),
        (r"\dot{\theta}^2", "θ\u0307²"),
        (r"\boldsymbol{J}^+ \mathcal{L}", "J^+ L"),
        (r"\frac{\Delta x}{\Delta t}", "Δx/Δt"),
        (r"\begin{bmatrix} a & b \\ c & d \end{bmatrix}", "[a, b; c, d]"),
        (r"\binom{n}{k}", "(n; k)"),
        (r"\cancel{m}", "m\u0336"),
        (r"30^\circ", "30°"),
        (r"\unknown{x}", r"\unknown{x}"),
    ],
)
def test_math_as_text(latex, text):
    assert math_text(latex) == text


@pytest.mark.parametrize("command", [*signs.ACCENTS, *signs.OVER, *signs.UNDER, *signs.ARROWS, *signs.LOOKS])
def test_whatever_is_put_on_a_letter_keeps_the_letter(command):
    assert "x" in math_text(command + "{x}")
    assert "\\" not in math_text(command + "{x}")
