"""Equations and inequalities that rounding makes hard to solve, for the tests of every calculator."""

import math

SIGNED = 'unit = "1", signed = true'

#: The right side of y = ..., a value of y, and every real root. Rounding makes each of them seem to have more.
ROOTS_BESIDE_NOISE = [
    ("sqrt(x^2 + 1) - x", 0.1, [4.95]),
    ("sqrt(x^2 + 1) - x", 0, []),
    ("(1 + x)^2 - x^2", 5, [2]),
    ("abs(x - 1) - abs(x - 3)", 0, [2]),
    ("x / (x + 1)", 1, []),
    ("tanh(x)", 1, []),
    ("1 + x + x^3", 1, [0]),
    ("cos(x) + x^2", 1, [0]),
    ("sin(x) / x", 1, []),
    ("(1 - cos(x)) / x^2", 4 / math.pi**2, [-math.pi / 2, math.pi / 2]),
    ("abs(x^2 - 2) / (x^2 - 2) + 0 * x", 0.5, []),
    ("cases((1 + x)^2 - x^2, x > 0, -1)", 5, [2]),
]


def rk4_steps(count):
    """Where RK4 loses a thousandth of the energy in so many steps, at ω = 7.691246: z^6 / 72 - z^8 / 576 = loss."""
    loss, z = -math.expm1(math.log(0.999) / count), 0.0
    for _ in range(30):
        z = (loss / (1 / 72 - z**2 / 576)) ** (1 / 6)
    return z / 7.691246, math.sqrt(8 - 576 * loss / 8**3) / 7.691246


#: An inequality, and the values of a signed x for which it holds at y = 2.
REGIONS = [
    ("abs(x - 0.01) <= y", "-1.99 ≤ x ≤ 2.01"),
    ("x^2 > y + 2", "x < -2 or x > 2"),
    ("x^2 + x <= y", "-2 ≤ x ≤ 1"),
    ("1 / x <= y", "x < 0 or x ≥ 0.5"),
    ("(x - 1) / (x - 1.0001) <= y - 2", "1 ≤ x < 1.0001"),
    ("x / (x + 1) >= y / 2", "x < -1"),
    ("sqrt(x) <= y", "0 ≤ x ≤ 4"),
    ("ln(x) < y - 2", "0 < x < 1"),
    ("floor(x) <= y", "x < 3"),
    ("floor(x / 1000) >= 500 * y", "x ≥ 1000000"),
    ("max(x, 2) <= y", "x ≤ 2"),
    ("abs(x - 1) + abs(x - 3) <= y", "1 ≤ x ≤ 3"),
    ("abs(x - 2.9) + abs(x + 0.7) <= y + 1.6", "-0.7 ≤ x ≤ 2.9"),
    ("abs(x - 1) <= abs(x - 3) * y / 2", "x ≤ 2"),
    ("1 + x + x^3 < y / 2", "x < 0"),
    ("(x - 1)^2 <= y - 2", "x = 1"),
    ("(x - 1)^2 > y - 2", "x < 1 or x > 1"),
    ("x^2 >= -y", "holds for every x"),
    ("x^2 <= -y", "holds for no x"),
]

#: An inequality, values of a, b and c that put it on its limit in decimals, and whether it then holds.
ON_THE_LIMIT = [
    ("abs(a - b) <= 2 * c", (1.1, 1, 0.05), True),
    ("abs(a - b) < 2 * c", (1.2, 1.1, 0.05), False),
    ("abs(a - b) <= 2 * c", (1.1000000001, 1, 0.05), False),
    ("a + b <= c", (0.1, 0.2, 0.3), True),
    ("a + b > c", (0.1, 0.2, 0.3), False),
    ("a * b >= c", (0.7, 0.1, 0.07), True),
    ("a / b < c", (0.3, 0.1, 3), False),
]
#: The same, where terms cancel to a small part of their size, or the last of fourteen digits decides.
FINELY_ON_THE_LIMIT = [
    ("abs(a - b) <= 2 * c", (1000000.3, 1000000, 0.15), True),
    ("sqrt((a - b)^2) < c", (1000000.1, 1000000, 0.1), False),
    ("abs((1 + a)^2 - b) <= c", (0.000003, 1, 0.000006000009), True),
    ("abs(a - b) <= 2 * c", (1.1000000000001, 1, 0.05), False),
    ("a + b < c", (0.1, 0.2, 0.30000000000001), True),
]
