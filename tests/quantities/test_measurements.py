"""Quantities in several parts, and the ways to write an uncertainty."""

import pytest

from formulasheet import SheetError
from formulasheet.quantities.reading import read_measurement
from formulasheet.quantities.unit import parse_unit


def read(text, unit):
    unit = parse_unit(unit)
    value, u = read_measurement(text, unit)
    return unit.from_si(value), u / unit.scale


@pytest.mark.parametrize(
    ("texts", "unit", "value", "u"),
    [
        (["12°15'", "12°15", "12° 15′", "12º15’", "12 deg 15 min", "12°15'00"], "deg", 12.25, 0),
        (["12°15′36″", "12°15'36''", "12°15’36”", "12°15'36", "12°15,6'", "12°-15'-36\""], "deg", 12.26, 0),
        (["−0°30′", "-0° 30'", "-0 deg 30 arcmin"], "deg", -0.5, 0),
        (["12°15' ± 3'", "(12°15′ ± 3′)", "12.25° ± 180″"], "deg", 12.25, 0.05),
        (["5 ft 11 in", "5ft11in", "5 ft. 11 in.", '5 feet 11"'], "in", 71, 0),
        (["1:30:00", "1 h 30 min", "1h30min"], "s", 5400, 0),
        (["2 lb 4 oz"], "oz", 36, 0),
        (["3 ft2 in"], "in^3", 432, 0),
        (["9.806 1/s", "9806 × 10⁻³1/s"], "1/s", 9.806, 0),
        (
            ["100.02147(0.00035) g", "100,021 47(35) g", "100,021 47(0,000 35) g", "100.02147 (35) g"],
            "g",
            100.02147,
            0.00035,
        ),
        (["12.3(1.2)e3", "12.3(12) × 10³", "(12.3 ± 1.2) × 10³", "12.3e3 ± 1200"], "m", 12300, 1200),
        (["1.5 (1) mm", "1.5 mm (±0.1)", "1.5 + / - 0.1 mm"], "mm", 1.5, 0.1),
        (
            ["4.7 ± 5 % kΩ", "4.7 ± 5%kohm", "4.7 ± 5 percent kΩ", "4.7 kΩ ± 5 %", "4.7 kΩ (±5 %)"],
            "ohm",
            4700,
            235,
        ),
        (["10 V ± 50 ppm", "10 ± 50 ppm"], "V", 10, 5e-4),
        (["400 ± 5 ppm"], "1", 4e-4, 5e-6),
        (["5 ± 1 %/K", "5 ± 1 % K^-1"], "%/K", 5, 1),
        (["9.81 ± 2e-3", "9.81 m ± 2 × 10⁻³", "9.81 m ± 0.02e-1 m", "9.81e0 ± 0.02e-1"], "m", 9.81, 0.002),
    ],
)
def test_each_way_to_write_a_measurement_gives_its_value(texts, unit, value, u):
    expected = pytest.approx((value, u), rel=1e-14, abs=0)
    assert {text: read(text, unit) for text in texts} == dict.fromkeys(texts, expected)


@pytest.mark.parametrize(
    ("texts", "unit", "message"),
    [
        (["12°75'", "12.5°15'", "12°15°"], "deg", "no part of the number before it"),
        (["12°5", "10°-20", "12°.5", "0°-30'"], "deg", "as degrees and minutes"),
        (["12°15'S", "12.5° W"], "deg", "compass direction"),
        (["5'11\"", "6'", '12"'], "m", "'ft' and 'in'"),
        (["5 ft 1", "1m80", "5.678(1.2)", "1.5e3(1)"], "m", "cannot read"),
        (["1:30", "1:30 h"], "s", "colon"),
        (["12°15' ± 2", "1:30:00 ± 5", "5 ft 11 in ± 1"], "1", "several units"),
        (["12.5 ± 2 × 10⁻³", "1.23 × 10⁻³ ± 0.1"], "m", "for one number, or for both"),
        (["0.125 1"], "1", "a digit or the unit"),
        (["1.500 ± 0,5"], "m", "thousands"),
        (["50 ± 2 % s^-1", "50 ± 2 % 1/s"], "Hz", "is the uncertainty relative"),
        (
            ["1.23 ± 0.05 × 10^-3 m", "1.23 ± 0.05e-3", "123 ± 5 × 10⁻³", "1.23 × 10³ ± 0.05", "5.97 ± 1e24"],
            "m",
            "for one number, or for both",
        ),
    ],
)
def test_a_measurement_with_two_readings_is_refused(texts, unit, message):
    for text in texts:
        with pytest.raises(SheetError, match=message):
            read(text, unit)
