"""A page's calculator picks the equation that Python picks, and warns where Python does."""

import json
import re

import pytest

from formulasheet import SheetError
from formulasheet.calculate.calculator import Calculator
from formulasheet.calculate.solver import Solver
from formulasheet.publish.calculator.form import calculator_html
from formulasheet.publish.calculator.starting import starting_values
from regime_records import BUCKLING, FRICTION, LAMINAR, PIPE, TURBULENT, claimed, formula_of, record_of
from solved_cases import FINELY_ON_THE_LIMIT, ON_THE_LIMIT, REGIONS, ROOTS_BESIDE_NOISE, SIGNED, rk4_steps

# Choose a target and a way, type the inputs, and report what the form shows.
ASK = """([target, key, inputs]) => {
  const part = (name, parent = document) => parent.querySelector(`[data-part="${name}"]`);
  const set = (input, value) => {
    input.value = value;
    for (const type of ["input", "change"]) input.dispatchEvent(new Event(type, { bubbles: true }));
  };
  set(part("target"), target);
  set(part("way"), key ?? part("way").options[0].value);
  const rows = [...document.querySelectorAll(".calculator-field:not([hidden])")];
  for (const row of rows) {
    const [value, u = ""] = String(inputs[row.dataset.symbol]).split(" ± ");
    part("u", row).value = u;
    set(part("value", row), value);
  }
  const notes = [...rows.map((row) => part("note", row)), ...part("remarks").children];
  const texts = (isAside) =>
    notes.filter((note) => note.matches(".calculator-aside") === isAside).map((note) => note.textContent);
  return {
    ...part("answer").dataset,
    text: part("answer").textContent,
    asked: rows.map((row) => row.dataset.symbol),
    warnings: texts(false).join(""),
    asides: texts(true).join(""),
  };
}"""
WATER = {"D": 0.01, "mu": 0.001, "rho": 1000}
SIZE = record_of(claimed("y = x", "x >= 0"), claimed("y = -x", "x <= 0"), y="1", x="1")
RAMP = record_of(claimed("y = sqrt(x)", "x > 0"), claimed("y = 0", "x <= 0"), y="1", x="1")
WAVE = record_of(claimed("y = sin(x)", "x > '90 deg'"), y="1", x='unit = "deg", range = [0, 180]')
INTEREST = record_of("y = (1 + x)^(1 / x)", y="1", x="1")
LOSS = record_of(LAMINAR, TURBULENT, "h = f * L", f="1", Re="1", h="m", L="m")
SWITCHED = record_of(claimed("y = x", "t < 1"), claimed("y = 2 * x", "t >= 1"), y="1", x="1", t="1")
RING = record_of("w = R - r", assumes=["r < R", "R = 2 * q"], w="m", R="m", r="m", q="m")
SQUARE = record_of("y = x^2", assumes=["x < 0"], y="1", x="1")
CIRCLE = record_of("t = y / x", assumes=["x^2 + y^2 = 1"], t="1", x="1", y="1")


@pytest.fixture
def calculators(write_sheet, bare_page):
    """A function that asks the page of a record, and the same formula in Python."""

    def load(record, tested=()):
        formula = formula_of(write_sheet, record)
        page = bare_page(calculator_html(formula, tested))

        def ask(target, inputs, key=None):
            return page.evaluate(ASK, [target, key, inputs])

        return ask, Calculator(formula)

    return load


@pytest.mark.parametrize(
    ("record", "target", "key", "points"),
    [
        (
            FRICTION,
            "f",
            None,
            [{"Re": each} for each in ("1000 ± 1", 2300, 3000, "50000 ± 9", 1e5, "2290 ± 9")],
        ),
        (FRICTION, "Re", None, [{"f": each} for each in (0.064, 0.03, "0.02 ± 1e-5", 0.01)]),
        (PIPE, "p", None, [{"v": each, **WATER} for each in (0.1, 0.3, "1 ± 0.001", "0.229 ± 0.001")]),
        (PIPE, "v", None, [{"p": each, **WATER} for each in (32, 150, 1582)]),
        (SIZE, "x", None, [{"y": each} for each in (0, 2, -2)]),
        (RAMP, "y", None, [{"x": each} for each in ("-4 ± 0.1", 0, 4)]),
        (INTEREST, "x", None, [{"y": each} for each in (2.5, 2.7, 2.718)]),
        (WAVE, "x", None, [{"y": 0.5}]),
        (WAVE, "y", None, [{"x": each} for each in (30, 90, 150)]),
        (LOSS, "h", "any-Re.L", [{"Re": each, "L": "10 ± 0.1"} for each in (1000, 3000, 10000)]),
        (SWITCHED, "y", None, [{"x": 3, "t": each} for each in (0, 1)]),
        (BUCKLING, "F", None, [{"a": 1, "L": each} for each in (5, 20, 300)]),
        (RING, "w", None, [{"R": 2, "r": each} for each in (1, 3)]),
        (SQUARE, "x", None, [{"y": each} for each in (4, "9 ± 0.1")]),
        (CIRCLE, "t", None, [{"x": 0.707, "y": each} for each in (0.707, 0.75)]),
    ],
    ids=lambda value: value if value in ("f", "Re", "p", "v", "x", "y", "h", "F", "w", "t") else "",
)
def test_the_page_answers_warns_and_refuses_as_python_does(calculators, record, target, key, points):
    ask, python = calculators(record)
    for inputs in points:
        shown = ask(target, inputs, key)
        assert set(shown["asked"]) == set(inputs)
        try:
            result = python.solve(target, inputs, draws=0)
        except SheetError as error:
            assert "value" not in shown, inputs
            listed = re.search(r"several roots: (.*)\. Choose", str(error))
            roots = list(map(float, listed[1].split(", "))) if listed else []
            assert json.loads(shown.get("roots", "[]")) == pytest.approx(roots, rel=1e-6), inputs
            assert listed or shown["text"] == "No equation applies here.", inputs
            continue
        assert float(shown["value"]) == pytest.approx(result.value, rel=1e-12), inputs
        assert float(shown["u"]) == pytest.approx(result.u, rel=1e-9), inputs
        assert ("≈" in shown["text"]) is (result.relation == "~="), inputs
        assert bool(re.search("claimed only|assumes", shown["warnings"])) is bool(result.warnings), inputs


def test_the_page_says_which_regime_it_used_or_names_them_all(calculators):
    ask, _ = calculators(FRICTION)
    assert ask("f", {"Re": 1000})["asides"] == "By equation 1 (Laminar), where Re < 2300."
    assert re.search(r"Laminar.*Re < 2300.*turbulent.*4000 < Re < 1e5", ask("f", {"Re": 3000})["warnings"])


def test_an_equation_from_the_menu_answers_with_a_warning(calculators):
    shown = calculators(FRICTION)[0]("f", {"Re": 50000}, "1-Re")
    assert float(shown["value"]) == 64 / 50000
    assert "claimed only where Re < 2300, which does not hold here" in shown["warnings"]
    assert "these inputs cannot tell" in calculators(SWITCHED)[0]("y", {"x": 1}, "1-x")["warnings"]


def test_an_inequality_is_judged_in_its_regime(calculators):
    ask, python = calculators(BUCKLING)
    for force, length in [(50, 5), (200, 5), (50, 12), (50, 20)]:
        inputs = {"F": force, "a": 1, "L": length}
        assert json.loads(ask("?", inputs)["holds"]) is python.holds(**inputs)
    assert "holds" not in ask("?", {"F": 50, "a": 1, "L": 300})


def test_the_page_warns_of_a_conversion_that_is_typed_into_the_equation(calculators):
    ask, _ = calculators(record_of("P = 2 * pi * n * M", P="W", n="rpm", M="N m"))
    assert "If the 2π there converts it, that is done twice" in ask("P", {"n": 600, "M": 2})["warnings"]


def test_an_input_beyond_the_evidence_for_the_equation_in_use_gets_an_aside(calculators):
    spans = [{"Re": (128, 1600)}, {"Re": (1e4, 65536)}]
    ask, _ = calculators(FRICTION, spans)
    assert "tested" not in ask("f", {"Re": 1600})["asides"]
    shown = ask("f", {"Re": 5000})
    assert "Equation 2 (Smooth pipe, turbulent) was tested only from 10000 to 65540." in shown["asides"]
    assert not shown["warnings"]
    assert "was tested only from 128 to 1600, not at Re = 64." in ask("Re", {"f": 1})["asides"]


@pytest.mark.parametrize(
    ("table", "when", "tested", "start"),
    [
        ('unit = "K", example = 7', "", (100, 200), 7),
        ('unit = "K", range = [100, 300]', "", (150, 250), 200),
        ('unit = "K", range = [0, 1e9]', "", (10, 1000), 100),
        ('unit = "degC"', "", (283.15, 333.15), 313.15),
        ('unit = "K"', "'40 K' < x < '80 K'", None, 60),
        ('unit = "K"', "x > '40 K'", None, None),
    ],
)
def test_the_calculator_opens_inside_what_was_tested_or_claimed(write_sheet, table, when, tested, start):
    formula = formula_of(write_sheet, record_of(claimed("y = x", when), y="K", x=table))
    values = starting_values(Solver.of(formula), [{"x": tested}] if tested else ())
    assert values.get("x") == pytest.approx(start)


def test_the_calculator_does_not_open_between_two_regimes(write_sheet):
    formula = formula_of(write_sheet, record_of(LAMINAR, TURBULENT, "Re = 100 * v", f="1", Re="1", v="1"))
    values = starting_values(Solver.of(formula), [{"Re": (100, 2000)}, {"Re": (1e4, 8e4)}, {"v": (1, 800)}])
    assert values == pytest.approx({"Re": 400, "v": 4, "f": 0.16})


@pytest.mark.parametrize(("side", "y", "roots"), ROOTS_BESIDE_NOISE)
def test_rounding_makes_no_roots_on_the_page(calculators, side, y, roots):
    ask, _ = calculators(record_of(f"y = {side}", x=SIGNED, y=SIGNED))
    shown = ask("x", {"y": y})
    assert json.loads(shown.get("roots") or f"[{shown['value']}]") == pytest.approx(roots, rel=1e-13, abs=0)


def test_a_large_power_hides_no_root_on_the_page(calculators):
    ask, _ = calculators(
        record_of("E = (1 - (w * h)^6 / 72 + (w * h)^8 / 576)^N", E="1", w="1", h="1", N="1")
    )
    for count in (1e6, 1e10):
        roots = json.loads(ask("h", {"E": 0.999, "w": 7.691246, "N": count})["roots"])
        # The base is off by up to 2.2e-16, beside a loss of 1e-3 / N in which h has the sixth power.
        assert roots == pytest.approx(rk4_steps(count), rel=2.2e-16 * count / 1e-3 / 6)


@pytest.mark.parametrize(("bound", "region"), REGIONS)
def test_the_page_gives_every_boundary_with_its_side(calculators, bound, region):
    ask, _ = calculators(record_of(bound, x=SIGNED, y="1"))
    assert ask("x", {"y": 2})["text"].removeprefix("It ").removesuffix(".") == region.replace("-", "−")


@pytest.mark.parametrize(("bound", "values", "holds"), ON_THE_LIMIT + FINELY_ON_THE_LIMIT)
def test_the_page_judges_a_bound_on_its_limit(calculators, bound, values, holds):
    ask, _ = calculators(record_of(bound, a="1", b="1", c="1"))
    assert json.loads(ask("?", dict(zip("abc", values, strict=True)))["holds"]) is holds


def test_the_page_warns_of_a_negative_root(calculators):
    ask, _ = calculators(record_of("y = 2 * x", x="1", y=SIGNED))
    shown = ask("x", {"y": -6})
    assert (shown["value"], shown["warnings"]) == (
        "-3",
        "x is negative, though the record does not mark it as signed.",
    )
