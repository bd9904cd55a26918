import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from formulasheet import SheetError
from formulasheet.quantities.reading import read_measurement, read_quantity
from formulasheet.quantities.unit import parse_unit


@pytest.mark.parametrize(
    ("text", "unit", "si"),
    [
        ("0,5 mm", "m", 0.0005),
        ("1,5 mm", "m", 0.0015),
        ("1 000 mm", "m", 1.0),
        ("1,234,567 mm", "m", 1234.567),
        ("−3 mm", "m", -0.003),
        ("2 m^−1", "1/m", 2.0),
        ("3.086e−6 m", "m", 3.086e-6),
        ("3 × 10⁸ m/s", "m/s", 3e8),
        ("3.086e-6 1/s^2", "s^-2", 3.086e-6),
        ("2 Nm", "N m", 2.0),
        ("2 mNm", "N m", 0.002),
        ("2 Nms", "N m s/rad", 2.0),
        ("2 N-m", "N m", 2.0),
        ("2 N.m", "N m", 2.0),
        ("2 kg·m²", "kg m^2", 2.0),
        ("58.208 kg cm^2", "kg m^2", 0.0058208),
        ("2 m/s2", "m/s²", 2.0),
        ("2 m s-2", "m s⁻²", 2.0),
        ("816.9268 ms", "s", 0.8169268),
        ("2 us", "s", 2e-6),
        ("2 µm", "m", 2e-6),
        ("2 μm", "m", 2e-6),
        ("2 kΩ", "ohm", 2000.0),
        ("100 mGal", "m/s^2", 0.001),
        ("36 km/h", "m/s", 10.0),
        ("5 %", "1", 0.05),
        ("180°", "rad", math.pi),
        ("1 rev", "deg", math.tau),
        ("60 rpm", "rad/s", math.tau),
        ("50 Hz", "1/s", 50.0),
        ("20 °C", "K", 293.15),
        ("68 degF", "degC", 293.15),
        ("4186 J/(kg °C)", "J/(kg K)", 4186.0),
        ("2\u00a0mm", "m", 0.002),
        ("168", "mm", 0.168),
    ],
)
def test_a_quantity_as_people_type_it_has_the_right_value(text, unit, si):
    assert read_quantity(text, parse_unit(unit)) == pytest.approx(si, rel=3e-16)


def test_decimal_units_convert_without_rounding():
    assert read_quantity("58.208 kg cm^2", parse_unit("kg m^2")) == 0.0058208
    assert read_quantity(208.9, parse_unit("g")) == 0.2089


@pytest.mark.parametrize(
    ("text", "unit", "cause"),
    [
        ("1,500 mm", "m", "thousands or decimals"),
        ("2 ± 0.1 m", "m", "has an uncertainty"),
        ("1.5(2) mm", "m", "has an uncertainty"),
        ("1 J/kg·K", "J/(kg K)", "Use brackets"),
        ("1 J/kg K", "J/(kg K)", r"J/\(kg K\)"),
        ("1 g", "m/s^2", "'g' is the gram"),
        ("28 g/mol", "kg", "Use a unit like 'kg'"),
        ("4k7", "ohm", "prefix"),
        ("1 G", "m/s^2", "ambiguous"),
        ("1 gal", "m/s^2", "gallon"),
        ("1 mil", "m", "ambiguous"),
        ("20 C", "K", "coulomb"),
        ("1 ms", "m s", "millisecond"),
        ("1 Hz", "rad/s", "2π"),
        ("1 rad/s", "Hz", "holds an angle"),
        ("60 rpm", "Hz", "holds an angle"),
        ("1 count", "deg", "holds an angle"),
        ("1 N m/rad", "J", "holds an angle"),
        ("3 dB", "1", "logarithmic"),
        ("1 m**9**9**9", "m", "cannot read the unit"),
        ("1 m^999", "m", "power"),
        ("1e999 m", "m", "range of floating point"),
        ("1/2 m", "m", "cannot read"),
        ("nan", "m", "cannot read"),
        ("2 metr", "m", "Did you mean 'meter'"),
    ],
)
def test_a_doubtful_quantity_is_refused_with_its_cause(text, unit, cause):
    with pytest.raises(SheetError, match=cause):
        read_quantity(text, parse_unit(unit))


@pytest.mark.parametrize(
    ("text", "unit", "expected"),
    [
        ("168 ± 0.5 mm", "m", (0.168, 0.0005)),
        ("168 +- 0.5", "mm", (0.168, 0.0005)),
        ("(168 +/- 0.5) mm", "m", (0.168, 0.0005)),
        ("0.168 m ± 0.5 mm", "m", (0.168, 0.0005)),
        ("200 mm ± 1 %", "m", (0.2, 0.002)),
        ("(5.8 ± 0.2) × 10⁻³ m", "m", (5.8e-3, 2e-4)),
        ("(5.8 +- 0.2)e-3", "m", (5.8e-3, 2e-4)),
        ("1.5(2) mm", "m", (0.0015, 0.0002)),
        ("20 ± 0.5 degC", "K", (293.15, 0.5)),
    ],
)
def test_an_uncertainty_is_a_difference_in_the_values_unit(text, unit, expected):
    assert read_measurement(text, parse_unit(unit)) == pytest.approx(expected, rel=1e-15)


def test_a_negative_uncertainty_is_refused():
    with pytest.raises(SheetError, match="negative"):
        read_measurement("168 ± -0.5 mm", parse_unit("m"))


@given(st.text("0123456789 .,eE+-−±()/*^²·%°mskgNKC", max_size=24) | st.text(max_size=12))
def test_any_text_is_a_finite_measurement_or_a_clear_error(text):
    try:
        value, u = read_measurement(text, parse_unit("m"))
    except SheetError as error:
        assert error.problems[0].remedy
    else:
        assert math.isfinite(value) and 0 <= u < math.inf


def test_a_unit_after_brackets_is_for_both_numbers():
    assert read_measurement("(5 ± 1) %", parse_unit("1")) == (0.05, 0.01)
    assert read_measurement("(100 ± 5 %) ohm", parse_unit("ohm")) == (100, 5)
    with pytest.raises(SheetError, match="does not convert"):
        read_measurement("(5 ± 1) %", parse_unit("m"))


def test_a_unit_beyond_floating_point_is_refused():
    with pytest.raises(SheetError, match="too far"):
        parse_unit("Ym^19.5")
