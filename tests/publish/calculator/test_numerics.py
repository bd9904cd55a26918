"""The calculator's scripts give the values and the slopes that Python gives."""

import itertools

import numpy as np
import pytest

import random_equations
from browser_values import in_browser
from formulasheet.equations.derivative import derivative
from formulasheet.equations.functions import ALL_FUNCTIONS
from formulasheet.equations.tree import Applied, Call, Name, substitute
from formulasheet.equations.values import evaluate
from formulasheet.quantities.unit import parse_unit
from formulasheet.records.meaning import read_expression
from formulasheet.records.symbols import Symbol
from random_equations import RANKS, VALUES
from random_texts import GIVEN_FUNCTIONS

EPSILON = np.finfo(float).eps
RNG = np.random.default_rng(0)


def decades(low, high, count=60):
    return 10 ** RNG.uniform(low, high, count)


def both_signs(*sizes):
    return np.concatenate([*sizes, *(-np.array(each) for each in sizes)])


def pairs(first, second):
    return np.array(list(itertools.product(first, second))).T


HALVES = np.arange(0, 6, 0.5)
REALS = both_signs(
    HALVES, decades(-300, 300), decades(-3, 3), RNG.uniform(0, 40, 60), 1 - decades(-15, -1, 20)
)
FEW = both_signs(HALVES[:6], [0.1, 0.3], decades(-5, 5, 8))
PROBABILITIES = np.concatenate([[-1, 0, 0.25, 0.5, 1, 2], decades(-100, 0, 12), 1 - decades(-15, 0, 8)])
FREEDOMS = np.concatenate([[-1, 0, 0.7, 1, 2, 3, 9e4, 2e5], decades(0, 12, 14)])
#: The arguments of each function whose domain is not like that of the others.
ARGUMENTS = {
    "gamma": [np.concatenate([REALS, RNG.uniform(-170, 175, 80), np.arange(175)])],
    "binomial": np.hstack(
        [
            pairs(np.arange(-4, 60, 7), np.arange(-2, 40, 3)),
            pairs([1000, 1e6, 1e12], [0, 2, 25, 500, 999]),
            pairs([*RNG.uniform(-30, 30, 12), -3, 5, 900.5], [*RNG.uniform(-30, 30, 12), 0, 3, 400.25]),
        ]
    ),
    "polygamma": pairs(range(4), [*decades(-8, 12, 30), *RNG.uniform(-20, 20, 30)]),
    "lambertw": [np.concatenate([REALS, decades(-16, -1) - np.exp(-1), [-np.exp(-1)]])],
    "besselj": pairs(
        [*both_signs([0, 0.5, 1, 2, 7, 50], RNG.uniform(0, 30, 5)), 300, 1000.5],
        [0, -3, *decades(-12, 0, 8), *RNG.uniform(0, 60, 14), *decades(2, 7, 8)],
    ),
    "normal_quantile": [
        np.concatenate([PROBABILITIES, decades(-300, 0), 0.5 + both_signs(decades(-15, -1, 9))])
    ],
    "student_pdf": pairs(both_signs([0, 1, 1.8, 5, 30], decades(-8, 40, 8)), FREEDOMS),
    "student_cdf": pairs(both_signs([0, 1, 1.8, 5, 30], decades(-8, 40, 8)), FREEDOMS),
    "student_quantile": pairs(PROBABILITIES, FREEDOMS),
}
#: A method may be off by so many roundings of its result and of each argument. Most take some tens of steps.
#: An exponential of a logarithm of up to 700 magnifies that one's few roundings. The continued fraction of
#: Student's tail loses as many as there are degrees of freedom, and serves up to 1e5 of them.
ROUNDINGS = {
    "binomial": 4096,
    "besselj": 4096,
    "student_pdf": 4096,
    "student_cdf": 1e5,
    "student_quantile": 1e5,
}
USUAL_ROUNDINGS = 128
OF_SCALARS = {name: row for name, row in ALL_FUNCTIONS.items() if row.shape == "entrywise"}


def disagreements(page, name, arguments):
    """The points at which the browser is further from Python than the method's roundings can take it."""
    given = dict(zip("xy", arguments, strict=False))
    call, share = Call(name, tuple(map(Name, given))), ROUNDINGS.get(name, USUAL_ROUNDINGS) * EPSILON
    points = [dict(zip(given, point, strict=True)) for point in zip(*arguments, strict=True)]
    found = np.array([value for value, _ in in_browser(page, [(call, point) for point in points])])
    wanted, has_steps = evaluate(call, given), ALL_FUNCTIONS[name].slopes == ["0"]
    with np.errstate(all="ignore"):
        allowed = share * np.abs(wanted) + 1e-290  # Below that, the steps on the way underflow.
        for own, value in () if has_steps else given.items():
            moved = [evaluate(call, given | {own: value * (1 + step)}) - wanted for step in (-share, share)]
            allowed += np.nan_to_num(np.abs(moved), posinf=0).max(axis=0)
        agrees = np.where(np.isfinite(wanted), np.abs(found - wanted) <= allowed, ~np.isfinite(found))
    return [(name, points[place], found[place], wanted[place]) for place in np.flatnonzero(~agrees)]


def test_every_function_agrees_with_python_over_its_domain(bare_page):
    page, wrong = bare_page(), []
    for name, row in OF_SCALARS.items():
        usual = [REALS] if len(row.slopes) == 1 else pairs(FEW, FEW)
        wrong += disagreements(page, name, ARGUMENTS.get(name, usual))
    assert not wrong


def test_every_function_of_a_complex_number_agrees_with_python_on_both_sides_of_its_cuts(bare_page):
    real, imaginary = pairs(*[both_signs([0, 1e-9, 0.3, 1.7, 25])] * 2)
    numbers = np.array(list(map(complex, real, imaginary)))
    taken = [name for name, row in OF_SCALARS.items() if row.of_complex != "refused" and row.planted]
    page = bare_page()
    assert not [each for name in (*taken, "sign") for each in disagreements(page, name, [numbers])]


def test_random_equations_and_their_slopes_agree_with_python(bare_page):
    equations = random_equations.drawn()
    # A function that stands alone is taken at its own parameters, as the page's form has it.
    at_the_point = {
        name: Applied(name, of, tuple(map(Name, of))) for name, (of, _) in GIVEN_FUNCTIONS.items()
    }
    trees = [substitute(each.tree, at_the_point) for each in equations]
    page, wrong = bare_page(), []
    found = in_browser(page, [(tree, {}) for tree in trees], VALUES, GIVEN_FUNCTIONS)
    for each, (value, _) in zip(equations, found, strict=True):
        if value.shape != each.value.shape or not np.abs(value - each.value).max() <= each.allowance(1e-11):
            wrong.append((each.text, value, each.value))

    # Every symbol moves at once, each entry at a rate of its own.
    rng = np.random.default_rng(1)
    rates = {f"d {name}": value * rng.uniform(0.5, 1, np.shape(value)) for name, value in VALUES.items()}
    values, ranks = VALUES | rates, RANKS | {f"d {name}": rank for name, rank in RANKS.items()}
    moving = {name: Name(f"d {name}") for name in VALUES if name != "N"}
    slopes = {each.text: slope for each in equations if (slope := derivative(each.plain, moving))}
    found = in_browser(page, [(slope, {}) for slope in slopes.values()], values)
    for (text, slope), (value, _) in zip(slopes.items(), found, strict=True):
        wanted = evaluate(slope, values, ranks)
        # Where a slope is a difference over 1e-4 of a symbol, it magnifies an integral's 1e-11 to 1e-7.
        if not np.allclose(value, wanted, rtol=0, atol=1e-7 * max(np.abs(wanted).max(), 1), equal_nan=True):
            wrong.append((f"the slope of {text}", value, wanted))
    assert not wrong
    assert len(slopes) > 0.8 * len(equations)


POINT = {
    "a": 0.6,
    "x": np.array([1.0, 2, 4]),
    "S": np.array([[1.0, 2], [2, 4]]),
    "N": np.arange(1, 10).reshape(3, 3) / 10,
    "K": np.array([[0, 1], [-1e12, -2e5]]),
    "D": np.array([[-1e9, 0], [1e9, -1]]),
    "z": -4 + 0j,
}
SYMBOLS = {
    name: Symbol(name, parse_unit("1"), "any", name, shape=np.shape(value), is_complex=np.iscomplexobj(value))
    for name, value in POINT.items()
}


def results(page, texts):
    return in_browser(page, [(read_expression(text, SYMBOLS), {}) for text in texts], POINT)


def test_hard_cases_have_their_known_values(bare_page):
    ring = np.sqrt(1e12 - 1e10)
    known = {
        "sum(1 / k^2, k, 1, inf)": np.pi**2 / 6,
        "sum((-1)^(k + 1) / k, k, 1, inf)": np.log(2),
        "sum(a^-k, k, -inf, 0)": 2.5,
        "sum(k * x, k, 3, 2)": [0, 0, 0],
        "product(k * S, k, 3, 2)": np.eye(2),
        "sum(sum(i * k, k, 1, i), i, 1, 4)": 65,
        "integral(exp(-(t - 1000)^2 * 1e4), t, -inf, inf)": np.sqrt(np.pi) / 100,
        "integral(t^3 / (exp(t) - 1), t, 0, inf)": np.pi**4 / 15,
        "integral(exp(-t * 1e20), t, 0, inf)": 1e-20,
        "integral(1 / sqrt(t), t, 4, 0)": -4,
        "integral(floor(t^2), t, 0, 1.5)": 2 - np.sqrt(2),
        "integral(cases(1, t < a, 0), t, 0, 2)": 0.6,
        "integral(integral(integral(p * q * w, w, 0, q), q, 0, p), p, 0, a)": 0.6**6 / 48,
        "N @ cases(x, a > 1, 0)": [0, 0, 0],
        "cases(1, 0.1 + 0.2 <= 0.3, 2) + floor(0.3 / 0.1) + mod(0.3, 0.1)": 4,
        "cases(sum(1 / k, k, 1, inf), a > 1, 2)": 2,
        "at(t^2 / a, t, 3) + at(4 * t, t, 1, a)": 13.4,
        "cases(1, x != [1, 2, 5], 2) + cases(10, z != -4, 20)": 21,
        "pinv(S)": POINT["S"] / 25,
        "pinv(0 * S)": np.zeros((2, 2)),
        "inv([[1e-30, 1], [2e-30, 1]])": [[-1e30, 1e30], [2, -1]],
        "exp(K * 1e-5)[1, 2]": np.exp(-1) * np.sin(ring * 1e-5) / ring,
        "exp(D)[2, 2]": np.exp(-1),
        "exp(D * 50)[2, 2]": np.exp(-50),
        "sqrt(-z - 8) + ln(conj(z) / 4)": (2 + np.pi) * 1j,
        "z^0.5 + z^-2": 2j + 1 / 16,
    }
    for (text, wanted), (value, _) in zip(known.items(), results(bare_page(), known), strict=True):
        assert value.shape == np.shape(wanted), text
        assert value == pytest.approx(np.array(wanted), rel=1e-11, abs=0), text  # What the methods aim at.


def test_where_there_is_no_value_it_says_why(bare_page):
    causes = {
        "sum(1 / k, k, 1, inf)": "does not settle",
        "sum((-1)^k, k, 1, inf)": "does not settle",
        "sum(x / a^k, k, 1, inf)": "does not settle",
        "sum((-50 * a)^k / factorial(k), k, 0, inf)": "only rounding is left",
        "sum(k, k, 1, a)": "no whole number",
        "sum(k, k, 1, 1e7 * a)": "more than 1,000,000 terms",
        "sum(sum(k * i, k, 1, 1e4 * a), i, 1, 1000)": "more than 1,000,000 terms",
        "integral(1 / t, t, 0, 1)": "does not converge",
        "integral(1 / t, t, -1, 1)": "does not converge",
        "integral(1 / (t^2 - a), t, 0, 1)": "does not converge",
        "integral(x / t, t, 1, inf)": "does not converge",
        "integral(sin(t), t, 0, inf)": "does not converge",
        "integral(sqrt(t), t, -1, 1)": "does not converge",
        "cases(x, a > 1)": "No case applies",
        "cases(1, a > 1)^0": "No case applies",
        "x[4 * a / a]": "no entry number 4",
        "inv(S)": "singular",
        "solve(N, x)": "singular",
        "S^-2": "singular",
        "S^a": "only whole powers",
    }
    for (text, wanted), (value, cause) in zip(causes.items(), results(bare_page(), causes), strict=True):
        assert np.isnan(value).all() and wanted in cause, (text, value, cause)


def test_typed_expressions_mean_what_they_mean_in_a_record(bare_page):
    point, trees = random_equations.POINT, random_equations.expressions(60)
    typed = {f"f{number}": (tuple(point), text) for number, text in enumerate(trees)}
    jobs = [(Applied(name, tuple(point), tuple(map(Name, point))), {}) for name in typed]
    for (text, tree), (value, _) in zip(
        trees.items(), in_browser(bare_page(), jobs, point, typed), strict=True
    ):
        assert abs(value - evaluate(tree, point)) <= random_equations.rounding_error(tree, point), text
