"""Typed quantities on their way through a formula, and the warnings about their units."""

import math

import pytest

from formulasheet.cli import main
from regime_records import record_of


def test_a_temperature_in_words_reaches_the_equation_in_kelvin(formula):
    gas = formula("p = n * k * T", p="Pa", n="1/m^3", k='unit = "J/K", value = 1.380649e-23', T="degC")
    assert gas.evaluate(n=2.5e25, T="20 degrees Celsius").value == pytest.approx(101184.3136)


def test_degrees_with_minutes_can_be_listed(formula):
    found = formula("h = L * sin(phi)", h="m", L="m", phi="deg").evaluate(L=1, phi="[12°15', −0°30′]")
    assert found.value == pytest.approx([0.2121776722, -0.008726535498])


def test_a_unit_after_a_percentage_is_that_of_a_complex_value_too(formula):
    same = formula("y = x", y='unit = "ohm", complex = true', x='unit = "ohm", complex = true')
    for text in ("3+4j ± 1 % kohm", "3+4j kohm ± 10000 ppm"):
        found = same.evaluate(x=text)
        assert (found.value, found.u) == pytest.approx((3000 + 4000j, 50 + 50j))


def test_a_whole_number_beyond_64_bits_takes_part_in_an_uncertainty(formula):
    found = formula("y = x * ln(1e20)", y="1", x="1").evaluate(x="1.5 ± 0.1")
    assert (found.value, found.u) == pytest.approx((30 * math.log(10), 2 * math.log(10)))


@pytest.mark.parametrize(
    ("equation", "unit", "factor"),
    [
        ("y = 2 * pi * x", "rpm", "2π"),
        ("y = x / 60", "rpm", "60"),
        ("y = 2 * pi * x / 60", "1/min", "60"),
        ("y = x * pi / 180", "deg/s", "180"),
        ("y = x / 100", "%/s", "100"),
    ],
)
def test_a_conversion_typed_into_the_equation_draws_a_warning(formula, equation, unit, factor):
    with pytest.warns(UserWarning, match=f"If the {factor} there converts it"):
        formula(equation, y="1/s", x=unit).evaluate(x=600)


def test_an_inequality_with_a_typed_conversion_draws_it_too(formula):
    with pytest.warns(UserWarning, match="done twice"):
        formula("2 * pi * n < w", n="rpm", w="rad/s").holds(n=600, w=100)


def test_revolutions_counted_per_minute_need_their_two_pi(formula):
    found = formula("P = 2 * pi * n * M", P="W", n="1/min", M="N m").evaluate(n=600, M=2)
    assert (found.value, found.warnings) == (pytest.approx(40 * math.pi), ())


def test_eval_prints_both_kinds_of_warning(write_sheet, capsys):
    record = record_of("P = 2 * pi * n * m * c", P="W", n="rpm", m="kg", c="J/kg")
    root = write_sheet({"formulas/x.toml": record})
    inputs = ["n=600", "m=2 ± 0.1 tons", "c=1", "--rectangular", "m", "--draws", "0"]
    assert main(["eval", "X1", *inputs, "--root", str(root)]) == 0
    printed = capsys.readouterr().err
    assert "gets it in rad/s already" in printed and "'tons' is read as the US short ton" in printed


@pytest.mark.parametrize(
    ("unit", "text", "warning"),
    [
        ("kg", "2 ton", "907 kg"),
        ("kg", "[2gr, 3gr]", "the grain"),
        ("L", "2 Gallons", "US gallon"),
        ("deg", "90 grad", "400th"),
        ("MPa", "200 mPa", "from 'MPa'"),
        ("L", "5 ML", "from 'mL'"),
    ],
)
def test_a_name_with_a_second_meaning_of_its_dimension_draws_a_warning(formula, unit, text, warning):
    with pytest.warns(UserWarning, match=warning):
        formula("y = x", y=unit, x=unit).evaluate(x=text)


@pytest.mark.parametrize(
    ("unit", "text"),
    [
        ("ton", "2 ton"),
        ("kg", "2 short tons"),
        ("L", "2 US gal"),
        ("K", "20 Grad Celsius"),
        ("mGal", "2 Gal"),
    ],
)
def test_a_name_whose_meaning_is_settled_draws_none(formula, unit, text):
    assert formula("y = x", y=unit, x=unit).evaluate(x=text).warnings == ()
