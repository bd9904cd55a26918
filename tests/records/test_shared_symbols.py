"""Symbols that sheet.toml declares once, and constants that CODATA publishes."""

import math
import os
import subprocess
import sys
from pathlib import Path

import pytest
from scipy import constants

import formulasheet
from formulasheet import SheetError
from formulasheet.loading.sheet import load_sheet
from formulasheet.publish.calculator.form import calculator_html
from formulasheet.publish.symbol_view import SymbolView
from formulasheet.quantities.constants import SHORT_NAMES, named_constant
from formulasheet.quantities.unit import parse_unit
from sheets import check, result_of

SHEET = """\
[symbols]
F = { unit = "N", meaning = "force", signed = true }
m = { unit = "kg", meaning = "mass", example = 2, range = [1, 5] }
a = { unit = "m/s^2", meaning = "acceleration" }
θ = { unit = "deg", meaning = "angle", example = 30 }
t = { unit = "s", meaning = "time" }
v = { unit = "m/s", meaning = "speed", of = ["t"] }
x = { unit = "m", meaning = "position" }
x_dot = { unit = "m/s", meaning = "its rate", rate_of = "x" }
i = { unit = "A", meaning = "current" }
k = { unit = "N/m", meaning = "stiffness" }
n = { unit = "1", meaning = "gear ratio" }
gamma = { unit = "1", meaning = "ratio of heat capacities" }
G = { unit = "m^3/(kg s^2)", meaning = "constant of gravitation", value = "codata:G" }
r = { unit = "m", meaning = "distance" }
"""
NUMBER = '{ unit = "1", meaning = "a number" }'
VECTOR = '{ unit = "1", meaning = "numbers", shape = ["n"] }'


@pytest.fixture
def written(write_sheet):
    def write(equation, symbols="", sheet=SHEET, rest=""):
        record = (
            f'id = "X1"\ntitle = "A test"\nequations = ["{equation}"]\n{symbols and "[symbols]"}\n{symbols}\n'
        )
        return write_sheet({"formulas/x.toml": record + rest, "formulas/sheet.toml": sheet})

    return write


@pytest.mark.parametrize(
    ("equation", "own", "names"),
    [
        ("F = m * a", "", "F m a"),
        ("F = m * a", "a = {}\nt = {}", "a t F m"),
        ("F = m * a * sin(theta)", "", "F m a θ"),
        ("a = diff(v, t)", "", "a t v"),
        ("F = k * x_dot * t", "", "F k x_dot t x"),
        ("y = sum(k^2, k, 1, 3) * gamma(2)", f"y = {NUMBER}", "y"),
        ("y = sum(z[i], i) / n", f"y = {NUMBER}\nz = {VECTOR}", "y z"),
        ("w[i] = i * z[i]", f"w = {VECTOR}\nz = {VECTOR}", "w z"),
        ("y = integral(x, x, 0, 1)", f"y = {NUMBER}", "y"),
        ("y = gamma - 1", f"y = {NUMBER}", "y gamma"),
    ],
)
def test_a_record_takes_the_symbols_that_it_uses(written, equation, own, names):
    assert list(load_sheet(written(equation, own))["X1"].symbols) == names.split()


@pytest.mark.parametrize(
    ("table", "wanted"),
    [
        ("{ example = 3 }", ("kg", "mass", 3, (1, 5), False)),
        ('{ meaning = "the load" }', ("kg", "the load", 2, (1, 5), False)),
        ('{ unit = "g" }', ("g", "mass", 2, (1, 5), False)),
        ('{ unit = "g", example = 1500 }', ("g", "mass", 1.5, (1, 5), False)),
        ("{ signed = true }", ("kg", "mass", 2, None, True)),
        ('{ unit = "kg", meaning = "the load" }', ("kg", "the load", None, None, False)),
    ],
)
def test_a_record_overrides_keys_or_declares_its_own(written, table, wanted):
    m = load_sheet(written("F = m * a", f"m = {table}"))["X1"].symbols["m"]
    assert (m.unit.text, m.meaning, m.example, m.range, m.signed) == wanted


@pytest.mark.parametrize(
    ("own", "sheet", "message"),
    [
        ('m = { unit = "s" }', SHEET, r"x.toml:5: m is in kg in sheet.toml.*its own meaning"),
        ("z = { example = 1 }", SHEET, r"x.toml:5: the key 'unit' of 'z' is missing"),
        ("", SHEET.replace("example = 2", 'example = "2 s"'), r"^formulas/sheet.toml:3: [^\n]*$"),
        ("", SHEET.replace('unit = "kg", ', ""), r"^formulas/sheet.toml:3: the key 'unit' of 'm'[^\n]*$"),
        ("", SHEET.replace("codata:G", "codata:hbarr"), r"sheet.toml:14: .*no constant 'hbarr'.*'hbar'"),
        ("", SHEET.replace("codata:G", "codata:g"), r"sheet.toml:14: the standard acceleration.*not convert"),
        ("", "", "x.toml:1: the record has no symbols"),
    ],
)
def test_a_fault_is_reported_where_it_was_typed(written, own, sheet, message):
    with pytest.raises(SheetError, match=message):
        load_sheet(written("F = m * a", own, sheet))


def test_an_edit_to_the_sheet_reaches_the_verdict_and_the_tested_spans(written):
    rows = "rows = [{ F = 6, m = 2, a = 3 }, { F = -35, m = 5, a = -7 }, { F = 4, m = 1, a = 4 }]"
    root = written("F = m * a", rest=check(rows))
    assert result_of(root).status == "checked"
    (root / "formulas/sheet.toml").write_text(
        SHEET.replace('"kg", meaning', '"g", meaning'), encoding="utf-8"
    )
    assert result_of(root).status == "failed"


def test_the_short_names_are_scipys():
    for name, shorts in SHORT_NAMES.items():
        assert {getattr(constants, short) for short in shorts} == {constants.value(name)}, name


@pytest.mark.parametrize(
    ("name", "unit", "value"),
    [
        ("h", "J s", 6.62607015e-34),
        ("hbar", "J s", 6.62607015e-34 / math.tau),
        ("k", "eV/K", 1.380649e-23),
        ("bohr radius", "pm", 5.29177e-11),
        ("electron mass in u", "kg", 9.10938e-31),
        ("alpha", "%", 1 / 137.036),
    ],
)
def test_a_constant_is_read_in_si(name, unit, value):
    assert named_constant(name, parse_unit(unit)).value == pytest.approx(value, rel=1e-6, abs=0)


def test_a_published_constant_counts_as_tested_and_brings_its_uncertainty(written, bare_page):
    bodies = [(5.972e24, 6.371e6), (7.342e22, 1.7374e6), (6.417e23, 3.3895e6)]
    rows = ", ".join(f"{{ M = {M}, r = {r}, a = {6.674e-11 * M / r**2} }}" for M, r in bodies)
    mass = 'M = { unit = "kg", meaning = "mass", example = 5.972e24 }\nr = { example = 6.371e6 }'
    root = written("a = G * M / r^2", mass, rest=check(f"rows = [{rows}]\ntolerance = 1e-4"))
    result = result_of(root)
    assert (result.status, list(result.notices)) == ("checked", [])
    law, share = formulasheet.load(root)["X1"], constants.precision("Newtonian constant of gravitation")
    found = law.solve("a", {"M": 5.972e24, "r": 6.371e6}, draws=0)
    assert (found.u / found.value, [term.symbol for term in found.budget]) == (pytest.approx(share), ["G"])
    assert law.solve("M", {"a": found, "r": 6.371e6}, draws=0).u == pytest.approx(0, abs=1e10)  # G cancels.
    assert law.evaluate("G", a=found.value, M=5.972e24, r=6.371e6).u == 0
    assert "CODATA: Newtonian constant" in SymbolView(law.formula, law.formula.symbols["G"]).published
    page = bare_page(calculator_html(law.formula))
    assert float(page.locator("output").get_attribute("data-u")) == pytest.approx(found.u)


def test_a_cached_run_needs_no_scipy_for_a_constant(written):
    code = "import sys; from formulasheet.cli import main; main(sys.argv[1:]); print('scipy' in sys.modules)"
    command = [sys.executable, "-c", code, "verify", "--no-site", "--root", str(written("F = G * m^2 / r^2"))]
    environment = os.environ | {"PYTHONPATH": str(Path(formulasheet.__file__).parents[1])}
    runs = (subprocess.run(command, env=environment, capture_output=True, check=True) for _ in range(2))
    assert [run.stdout.split()[-1] for run in runs] == [b"True", b"False"]


def test_a_gyromagnetic_ratio_is_not_taken_for_its_value_in_hertz():
    angular = named_constant("proton gyromag. ratio", parse_unit("1/(s T)")).value
    in_hertz = named_constant("proton gyromag. ratio in MHz/T", parse_unit("MHz/T")).value
    assert angular == pytest.approx(math.tau * in_hertz)
    with pytest.raises(SheetError, match="2π"):
        named_constant("proton gyromag. ratio", parse_unit("MHz/T"))


@pytest.mark.parametrize("keys", ["example = 2", "range = [1, 3]", "signed = true"])
def test_the_keys_of_an_input_take_the_value_from_a_shared_constant(written, keys):
    attraction = formulasheet.load(written("a = G * m / r^2", f"G = {{ {keys} }}"))["X1"]
    assert attraction.evaluate("a", G=2, m=3, r=1).value == 6
    with pytest.raises(SheetError, match="needs G"):
        attraction.evaluate("a", m=3, r=1)
