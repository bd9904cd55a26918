"""What would be worked out in another way than it reads is refused as the record loads."""

import math

import pytest

from formulasheet import SheetError
from formulasheet.equations.printers.text import to_text
from formulasheet.equations.values import evaluate
from regime_records import formula_of
from sheets import record

GAS = {"W": "J", "V": "m^3", "V_1": "m^3", "V_2": "m^3", "E": "J", "p": "Pa"}
CONE = {"V": "m^3", "x": "m", "L": "m", "a": "1", "r": "m", "A": "m^2"}
ANGLE = {"y": "1", "a": "deg", "b": "deg", "f": '1; of = ["a"]', "T": "degC", "U": "degC", "z": "K"}


@pytest.fixture
def load(write_sheet):
    def loaded(equations, symbols):
        text = record(equations, **symbols).replace("'ON'", "true")
        return formula_of(write_sheet, text)

    return loaded


@pytest.mark.parametrize(
    ("equations", "symbols", "words"),
    [
        (["p * V = E", "W = integral(p, V, V_1, V_2)"], GAS, "ties p to V"),
        (["V = E / p", "W = integral(p, V, V_1, V_2)"], GAS, "ties p to V|p changes"),
        (["r = a * x", "A = pi * r^2", "V = integral(A, x, 0, L)"], CONE, "A changes with x"),
        (
            ["r = a * x", "A = pi * r^2", "V = integral(A, x, 0, L)"],
            CONE | {"A": 'm^2; of = ["x"]'},
            "r changes with x",
        ),
        ("y = integral(cos(a), a, 0, 90)", ANGLE, "'90 deg'"),
        ("y = integral(cases(1, a < 30, 0), a, 0, b)", ANGLE, "'30 deg'"),
        ("y = f(45)", ANGLE, "'45 deg'"),
        ("z = integral(y, T, 0, U)", ANGLE, "'0 degC'"),
        ("z = integral(y, s, 0, U)", ANGLE, "'0 degC'"),
        ([{"is": "y = 2 * sin(a)", "in_units": "ON"}], ANGLE, "sin takes radians"),
        ([{"is": "a = atan(y)", "in_units": "ON"}], ANGLE, "atan gives radians"),
    ],
)
def test_it_is_refused(load, equations, symbols, words):
    with pytest.raises(SheetError, match=words):
        load(equations, symbols)


@pytest.mark.parametrize(
    ("equations", "symbols"),
    [
        (["p * V = E", "W = integral(E / V, V, V_1, V_2)"], GAS | {"p": 'Pa; of = ["V"]'}),
        (["r = a * x", "V = integral(pi * (a * x)^2, x, 0, L)"], CONE),
        ([{"is": "y = 2 * sin(a * pi / 180)", "in_units": "ON"}], ANGLE),
    ],
)
def test_its_plain_form_loads(load, equations, symbols):
    assert len(load(equations, symbols).equations) == len(equations)


def test_a_limit_may_be_a_quantity(load):
    texts = ["y = integral(cos(a), a, 0, '30 deg')", "z = integral(y, T, '0 degC', U)"]
    equations = load(texts, ANGLE).equations
    assert list(map(to_text, equations)) == texts
    values = [evaluate(each.sides[1], {"y": 2, "U": 293.15}) for each in equations]
    assert values == pytest.approx([math.sin(math.pi / 6), 40], rel=1e-11)
