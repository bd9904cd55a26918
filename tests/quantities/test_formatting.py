"""The one formatter of numbers."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from formulasheet.quantities.formatting import (
    COMPACT,
    HTML,
    LATEX,
    PLAIN,
    TEXT,
    to_at_most,
    to_decimals,
    to_digits,
    to_fewest,
    to_place_of,
    to_uncertainty,
)
from formulasheet.quantities.reading import read_quantity
from formulasheet.quantities.unit import parse_unit


@pytest.mark.parametrize(
    ("value", "u", "text"),
    [
        (0.8169268, 0.0014035, "0.8169 ± 0.0014"),
        (1.0, 0.0996, "1.00 ± 0.10"),
        (50000838.2, 31.66, "50000838 ± 32"),
        (12345.6, 234, "12350 ± 230"),
        (1234567, 23456, "(1.235 ± 0.023)e6"),
        (6.6743e-11, 1.5e-15, "(6.67430 ± 0.00015)e-11"),
        (-0.0001, 0.5, "0.00 ± 0.50"),
        (0.0, 3e-9, "(0.0 ± 3.0)e-9"),
        (-273.149, 0.25, "-273.15 ± 0.25"),
        (9.80665, 0, "9.80665"),
        (0.1 + 0.2, 0, "0.3"),
        (1.5, 1e-300, "1.5 ± 1.0e-300"),
    ],
)
def test_a_value_keeps_the_digits_that_its_uncertainty_supports(value, u, text):
    assert PLAIN.measurement(value, u) == text


def test_a_value_alone_is_rounded_alike():
    assert PLAIN.number(to_place_of(0.81692, 0.0014)) == "0.8169"
    assert PLAIN.number(to_place_of(6.6743e-11, 1.5e-13)) == "6.674e-11"


@pytest.mark.parametrize(
    ("rounded", "unit", "plain", "text", "html", "latex"),
    [
        (to_at_most(2.5), "1/s", "2.5 s⁻¹", "2.5 s⁻¹", "2.5~s⁻¹", r"2.5\;\mathrm{s^{-1}}"),
        (to_digits(0.3, 2), "kg m^2", "0.30 kg m²", "0.30 kg m²", "0.30~kg m²", r"0.30\;\mathrm{kg\,m^{2}}"),
        (
            to_at_most(-1.5e-7),
            "1",
            "-1.5e-7",
            "−1.5 × 10⁻⁷",
            "−1.5~×~10<sup>−7</sup>",
            r"-1.5 \times 10^{-7}",
        ),
        (to_at_most(30), "deg", "30 deg", "30°", "30°", r"30\mathrm{°}"),
        (
            to_uncertainty(5, 1),
            "deg",
            "5.0 ± 1.0 deg",
            "(5.0 ± 1.0)°",
            "(5.0 ± 1.0)°",
            r"(5.0 \pm 1.0)\mathrm{°}",
        ),
        (to_at_most(4), "J/(kg K)", "4 J/(kg K)", "4 J/(kg K)", "4~J/(kg K)", r"4\;\mathrm{J/(kg\,K)}"),
        (to_at_most(20), "degC", "20 °C", "20 °C", "20~°C", r"20\;\mathrm{°C}"),
        (to_at_most(5), "%", "5 %", "5 %", "5~%", r"5\;\mathrm{\%}"),
        (
            to_uncertainty(5.821e-6, 1.9e-8),
            "m",
            "(5.821 ± 0.019)e-6 m",
            "(5.821 ± 0.019) × 10⁻⁶ m",
            "(5.821 ± 0.019)~×~10<sup>−6</sup>~m",
            r"(5.821 \pm 0.019) \times 10^{-6}\;\mathrm{m}",
        ),
    ],
)
def test_each_notation_writes_the_same_digits_and_unit(rounded, unit, plain, text, html, latex):
    written = [notation.quantity(rounded, parse_unit(unit)) for notation in (PLAIN, TEXT, HTML, LATEX)]
    assert written == [plain, text, html.replace("~", "\u00a0"), latex]


@pytest.mark.parametrize(
    ("rounded", "text"),
    [
        (to_digits(1234.5, 2), "1200"),
        (to_digits(999_999, 2), "1.0e6"),
        (to_digits(1e-4, 2), "0.00010"),
        (to_at_most(1e6, 10), "1000000"),
        (to_at_most(-0.0), "0"),
        (to_at_most(float("inf")), "inf"),
        (to_fewest(1e6), "1e6"),
        (to_fewest(0.1 + 0.2), "0.3"),
        (to_fewest(0.1 + 0.2, 17), "0.30000000000000004"),
    ],
)
def test_zeros_give_way_to_a_power_of_ten(rounded, text):
    assert PLAIN.number(rounded) == text


@given(
    st.floats(-1e30, 1e30).filter(lambda value: abs(value) > 1e-30),
    st.sampled_from(["1/s", "deg", "kg m^2", "J/(kg K)", "1/(m s^2)", "ohm", "%"]),
    st.sampled_from([PLAIN, COMPACT, TEXT]),
)
def test_what_is_written_as_text_reads_back(value, name, notation):
    unit = parse_unit(name)
    assert unit.from_si(read_quantity(notation.value(value, 12, unit), unit)) == pytest.approx(
        value, rel=1e-11
    )


def test_zero_has_no_sign_and_infinity_can_be_shortened():
    assert PLAIN.number(to_decimals(-0.001, 2)) == "0.00"
    assert PLAIN.number(to_fewest(float("inf"))) == "inf"
