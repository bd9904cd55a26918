"""Complex quantities and mixed units, as they are typed and as they are shown."""

import cmath

import numpy as np
import pytest

from formulasheet import SheetError
from formulasheet.quantities.arrays import for_json, from_json
from formulasheet.quantities.complex_reading import read_complex
from formulasheet.quantities.formatting import PLAIN
from formulasheet.quantities.mixed import parse_any_unit
from formulasheet.quantities.unit import parse_unit
from regime_records import formula_of
from sheets import record

OHM = parse_unit("ohm")


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("3+4j ohm", 3 + 4j),
        ("(3 − j4) kΩ", 3000 - 4000j),
        ("3 + 4i", 3 + 4j),
        ("-1.5e3-2e-1j mohm", -1.5 - 2e-4j),
        ("0,5+0,25j", 0.5 + 0.25j),
        ("-j", -1j),
        ("12j ohm", 12j),
        ("1e+3j", 1000j),
        ("5 kohm", 5000),
        (7, 7),
        (3 - 4j, 3 - 4j),
        ({"re": 3, "im": "4 kohm"}, 3 + 4000j),
        ("2 kohm ∠ 90°", cmath.rect(2000, cmath.pi / 2)),
    ],
)
def test_a_complex_quantity_is_read_as_it_is_typed(typed, expected):
    assert read_complex(typed, OHM) == expected


@pytest.mark.parametrize("typed", ["3+4j V", "3+4", "3j+4j", "2 ∠ 30", {"re": 3}, [3, 4], True])
def test_anything_else_is_refused(typed):
    with pytest.raises(SheetError):
        read_complex(typed, OHM)


def test_inches_and_joules_are_no_imaginary_parts():
    assert read_complex("4in", parse_unit("m")) == 0.1016
    assert read_complex("4 joule", parse_unit("J")) == 4


def test_what_is_shown_can_be_typed_and_stored():
    assert read_complex(PLAIN.value(np.array(3 - 4j), unit=OHM), OHM) == 3 - 4j
    np.testing.assert_array_equal(from_json(for_json(np.array([[1j, 2]]))), [[1j, 2]])
    assert PLAIN.si_value(np.array([0.002, 300]), parse_any_unit("[mm, degC]")) == "[2 mm, 26.85 °C]"


def symbol(write_sheet, unit, more=""):
    text = record("y = 1", y="1", A="UNIT" + more).replace('"UNIT"', unit)
    return formula_of(write_sheet, text).symbols["A"]


def test_an_entry_has_its_rows_unit_over_its_columns(write_sheet):
    found = symbol(
        write_sheet,
        '{ rows = ["mm", "m/s"], columns = ["mm", "s"] }',
        '; example = [[1, 2], [3, "4 km/s^2"]]',
    )
    assert (found.shape, found.unit.text) == ((2, 2), "[[1, mm/s], [m/(s mm), m/s^2]]")
    np.testing.assert_array_equal(found.example, [[1, 0.002], [3000, 4000]])
    assert parse_any_unit(found.unit.text) == found.unit


def test_in_a_ratio_a_temperature_is_a_step(write_sheet):
    unit = symbol(write_sheet, '{ rows = ["degC", "m"], columns = ["1", "degF"] }').unit
    assert not unit.offset.any()
    np.testing.assert_allclose(unit.scale, [[1, 1.8], [1, 1.8]], rtol=1e-15)


@pytest.mark.parametrize(
    ("unit", "more", "words"),
    [
        ('["m", "s"]', "; shape = [3]", r"the units have the shape \[2\], and the symbol \[3\]"),
        ('["m", "s"]', "; shape = [2, 2]", "For a matrix, write"),
        ('{ rows = ["m", "s"] }', "", "Add its shape"),
        ('{ row = ["m", "s"] }', "", "rows = "),
        ('["m", "blip"]', "", "unknown unit 'blip'"),
        ('["m", "mm"]', "; range = [0, 1]", "one range cannot serve"),
        ('"ohm"', '; example = "3+4j"', "complex = true"),
        ('"m"', '; of = ["t"]', "undeclared symbol 't'"),
    ],
)
def test_a_faulty_declaration_is_refused(write_sheet, unit, more, words):
    with pytest.raises(SheetError, match=words):
        symbol(write_sheet, unit, more)
