"""The calculators, driven in a browser and held against the Python API."""

import json
import math
import random

import pytest

import random_equations
from calculator_forms import part
from formulasheet import SheetError
from formulasheet.calculate.calculator import Calculator
from formulasheet.calculate.solver import Solver
from formulasheet.equations.derivative import ONE, ZERO, derivative
from formulasheet.equations.printers.browser import to_data
from formulasheet.equations.tree import names
from formulasheet.equations.values import evaluate
from formulasheet.loading.sheet import load_sheet
from formulasheet.publish.calculator.exports import exports, exports_html
from formulasheet.publish.calculator.fields import unit_choices
from formulasheet.publish.calculator.form import calculator_html
from formulasheet.publish.calculator.ways import HOLDS, ways
from formulasheet.quantities.formatting import PLAIN
from formulasheet.quantities.reading import split_quantity
from regime_records import formula_of
from typed_numbers import NO_NUMBERS, NUMBERS

TRANSPLANT = """(html) => document.body.replaceChildren(
  new DOMParser().parseFromString(html, "text/html").querySelector(".calculator"))"""

# For each way: start afresh, choose it in the symbol's own unit, put a ± on every input, and report the form.
DRIVE = """(ways) => ways.map(([target, key]) => {
  const part = (name, parent = document) => parent.querySelector(`[data-part="${name}"]`);
  const set = (input, value) => {
    input.value = value;
    for (const type of ["input", "change"]) input.dispatchEvent(new Event(type, { bubbles: true }));
  };
  part("reset").click();
  set(part("target"), target);
  if (part("way").value !== key) set(part("way"), key);
  if (target !== "?") set(part("answer-unit"), part("answer-unit").options[0].value);
  const rows = [...document.querySelectorAll(".calculator-field:not([hidden])")];
  const inputs = rows.map((row, index) => {
    const value = part("value", row).value;
    if (target !== "?") part("u", row).value = ((Math.abs(value) || 1) * 1e-5 * (index + 1)).toPrecision(3);
    return [row.dataset.symbol, `${value} ± ${part("u", row).value || 0} ${part("unit", row).value}`];
  });
  set(part("value", rows[0]), part("value", rows[0]).value);
  const budget = [...document.querySelectorAll(".calculator-budget:not([hidden]) [data-input]")];
  return { ...part("answer").dataset, inputs: Object.fromEntries(inputs), budget: budget.length };
})"""


@pytest.fixture(scope="module")
def sheet(frozen_sheet):
    return load_sheet(frozen_sheet)


def compare_every_way(page, formula):
    """Returns how many ways gave a single number."""
    offered = ways(Solver.of(formula))
    python, numbers = Calculator(formula), 0
    for way, shown in zip(offered, page.evaluate(DRIVE, [(w.target, w.key) for w in offered]), strict=True):
        where, inputs = f"{formula.id} {way.target} {way.key} {shown}", shown["inputs"]
        assert tuple(inputs) == way.inputs, where
        equation = way.equations[0] if len(way.equations) == 1 else None
        if way.target == HOLDS:
            assert json.loads(shown["holds"]) is python.holds(equation, **inputs), where
            continue
        roots = json.loads(shown.get("roots") or f"[{shown['value']}]")
        if len(roots) != 1:
            with pytest.raises(SheetError, match="several roots" if roots else "no root|no finite value"):
                python.solve(way.target, inputs, equation=equation, draws=0)
        for root in roots[:3]:
            # The page may answer outside the range, with a warning, where Python must be told to look.
            near = (root - 1e-3 * (abs(root) or 1), root + 1e-3 * (abs(root) or 1))
            result = python.solve(way.target, inputs, equation=equation, within=near, draws=0)
            assert root == pytest.approx(result.value, rel=1e-12, abs=0), where
        if "value" in shown:
            assert float(shown["u"]) == pytest.approx(result.u, rel=1e-6, abs=0), where
            assert shown["budget"] == len(result.budget), where
            numbers += 1
    return numbers


@pytest.fixture
def period(bare_page, sheet):
    return bare_page(calculator_html(sheet["F6.07"]) + exports_html(sheet["F6.07"]))


def test_every_calculator_on_the_built_site_matches_python(sheet, frozen_site, bare_page):
    page = bare_page()
    # The address would be rewritten thousands of times. Other tests look at it.
    page.evaluate("void (history.replaceState = () => {})")
    for formula in sheet.formulas.values():
        if formula.shapes or formula.is_definition:
            continue
        built = (frozen_site / "formulas" / f"{formula.id}.html").read_text(encoding="utf-8")
        page.evaluate(TRANSPLANT, built)
        page.add_script_tag(path=frozen_site / "assets" / "calculator.js")
        assert page.locator("output[data-value], output[data-holds]").count() == 1, formula.id
        assert compare_every_way(page, formula), formula.id


def test_typing_gives_a_rounded_result_a_budget_and_an_address_to_share(frozen_site, visit):
    period = visit(frozen_site / "formulas" / "F6.07.html", width=375)
    assert "0.8169268027 s" in part(period, "answer").inner_text()
    part(period, "value", "I").fill("58.208")
    part(period, "unit", "I").select_option("kg cm^2")  # A typed number is kept,
    part(period, "unit", "k").select_option("mN m/rad")  # and an example is converted.
    assert [part(period, "value", name).input_value() for name in "Ik"] == ["58.208", "344.331"]
    part(period, "u", "I").fill("0,2")
    part(period, "u", "k").fill("1 %")
    part(period, "answer-unit").select_option("ms")
    for shared in (False, True):
        if shared:
            period.reload()
        assert "816.9 ± 4.3 ms" in part(period, "answer").inner_text()
        rows = period.locator(".calculator-budget tbody tr").all()
        assert [(row.get_attribute("data-input"), row.inner_text()[-6:]) for row in rows] == [
            ("k", "89.4 %"),
            ("I", "10.6 %"),
        ]
    assert period.evaluate("document.documentElement.scrollWidth") <= 375
    part(period, "reset").click()
    assert "0.8169268027 s" in part(period, "answer").inner_text()
    assert "?" not in period.url


def test_solving_for_another_symbol_starts_from_the_last_result(period):
    part(period, "value", "I").fill("0.02")
    part(period, "target").select_option("k")
    assert float(part(period, "answer").get_attribute("data-value")) == pytest.approx(0.344331)
    assert not part(period, "value", "k").is_visible()


def test_doubtful_entries_are_explained_beside_the_field(period):
    for name, text, note, answers in [
        ("value", "5", "Outside the stated range, 0.001 to 0.1 kg m²", True),
        ("value", "", "Enter a number", False),
        ("value", "0x10", "Enter a number", False),
        ("value", "1,500", "ambiguous", False),
        ("value", "5.8 × 10^−3", "", True),
        ("u", "-1", "cannot be negative", False),
    ]:
        part(period, name, "I").fill(text)
        assert note in part(period, "note", "I").text_content()
        assert (part(period, "answer").get_attribute("data-value") is not None) is answers
        assert part(period, name, "I").get_attribute("aria-invalid") == json.dumps(not answers)
    part(period, "u", "I").fill("0.002")
    assert "far from linear" in part(period, "remarks").inner_text()
    part(period, "value", "I").fill("-1")
    assert "No real value" in part(period, "answer").inner_text()


def test_a_damaged_address_gives_no_wrong_number(period):
    period.goto(f"{period.url}?for=<b>&from=9&v.I=58&unit.I=furlong&v.k=<img src=x>")
    assert "not offered" in part(period, "note", "I").inner_text()
    assert part(period, "value", "k").input_value() == "<img src=x>"
    part(period, "value", "k").fill("0.344331")
    assert part(period, "answer").get_attribute("data-value") is None
    part(period, "unit", "I").select_option("kg cm^2")
    assert "0.815" in part(period, "answer").inner_text()


def test_the_buttons_copy_the_exports(period, sheet):
    period.evaluate("void (navigator.clipboard.writeText = async (text) => { window.copied = text; })")
    for language, code in exports(sheet["F6.07"]).items():
        period.get_by_role("button", name=f"Copy as {language}", exact=True).click()
        assert period.evaluate("copied") == code
    period.evaluate("void (navigator.clipboard.writeText = () => Promise.reject(new Error('denied')))")
    period.get_by_role("button", name="Copy as C", exact=True).click()
    assert "double F6_07_T(" in period.evaluate("getSelection().toString()")


def test_without_javascript_there_is_no_dead_form(frozen_site, visit):
    page = visit(frozen_site / "formulas" / "F6.07.html", javascript=False)
    assert not page.locator(".calculator form").is_visible()
    assert "def F6_07_T" in page.locator('[data-language="Python"] pre').text_content()


AWKWARD = """
    id = "X1"
    title = "Awkward"
    equations = [
      "constructor = length * T",
      "y = x * exp(x)",
      "w = (x - 1.0001) * (x - 1.0002)",
      "z = sin(x) / (x - 0.3)",
      "y <= length < 2 * w",
    ]
    [symbols]
    constructor = { unit = "K", meaning = '</script><img src=x> "quoted" {{ 1 }}' }
    length = { unit = "1", meaning = "a property of arrays", example = 2 }
    T = { unit = "degC", meaning = "temperature", example = 20, range = [0, 100] }
    x = { unit = "1", meaning = "x", example = 1.5, range = [-5, 5] }
    y = { unit = "1", meaning = "y" }
    z = { unit = "1", meaning = "z" }
    w = { unit = "1", meaning = "w" }
"""


def test_awkward_names_temperatures_and_roots_match_python(write_sheet, bare_page):
    formula = formula_of(write_sheet, AWKWARD)
    page = bare_page(calculator_html(formula))
    assert page.locator("img").count() == 0
    assert '</script><img src=x> "quoted" {{ 1 }}' in part(page, "target").inner_text()
    part(page, "unit", "T").select_option("degF")
    assert (part(page, "value", "T").input_value(), part(page, "answer").inner_text()[-7:]) == (
        "68",
        "586.3 K",
    )
    assert compare_every_way(page, formula)


def test_random_equations_match_python_and_their_derivatives_match_sympy(bare_page):
    point, trees = random_equations.POINT, random_equations.expressions(60)
    slopes = [
        {name: derivative(tree, {name: ONE}) or ZERO for name in names(tree)} for tree in trees.values()
    ]
    found = bare_page().evaluate(
        """([rows, point]) => rows.map((row) =>
          row.map((tree) => formulasheetMath.evaluate(tree, new Map(Object.entries(point)))))""",
        [
            [
                list(map(to_data, [tree, *own.values()]))
                for tree, own in zip(trees.values(), slopes, strict=True)
            ],
            point,
        ],
    )
    for (text, tree), (value, *derivatives) in zip(trees.items(), found, strict=True):
        assert abs(value - evaluate(tree, point)) <= random_equations.rounding_error(tree, point), text
        assert derivatives == pytest.approx(random_equations.exact_slopes(tree), rel=1e-6), text


def test_the_page_rounds_as_python_does(bare_page):
    pairs = [
        (sign * math.pi * 10.0**a, u * 10.0**b)
        for sign, u in [(1, 1.234), (-1, 9.97)]
        for a in range(-9, 9)
        for b in range(a - 7, a + 3)
    ]
    pairs += [(2.125, 0.25), (2.135, 0.25), (-0.001, 0.25), (1.0, 0.125), (1250.0, 2500.0)]  # Ties, and -0.
    shown = bare_page().evaluate("(pairs) => pairs.map((pair) => formulasheetMath.plusMinus(...pair))", pairs)
    assert shown == [PLAIN.measurement(*pair) for pair in pairs]


def test_the_page_reads_numbers_as_python_does(bare_page):
    texts = [*NUMBERS, *NO_NUMBERS, "1,500"]
    read = bare_page().evaluate("(texts) => texts.map((text) => formulasheetMath.readNumber(text))", texts)
    assert {
        text: each for text, each in zip(texts, read, strict=True) if not isinstance(each, str)
    } == NUMBERS


def test_the_page_and_python_agree_on_every_scramble_of_digits_and_marks(bare_page):
    def in_python(text):
        try:
            number, unit = split_quantity(text)
            return None if unit else float(number)
        except (SheetError, OverflowError):
            return None

    pieces = ["0", "1", "25", "500", "007", "1234", *"..,,  '’\u202f−+", "e3", "E-2", " × 10⁻³", "x10^2"]
    rng = random.Random(0)
    texts = ["".join(rng.choices(pieces, k=rng.randint(1, 7))) for _ in range(20_000)]
    read = bare_page().evaluate("(texts) => texts.map((text) => formulasheetMath.readNumber(text))", texts)
    on_page = {text: each for text, each in zip(texts, read, strict=True) if not isinstance(each, str)}
    assert len(on_page) > 1000
    assert on_page == {text: in_python(text) for text in on_page}


def test_units_on_offer_never_mix_kinds_of_quantity(write_sheet):
    units = {
        "f": "Hz",
        "w": "rad/s",
        "E": "J",
        "M": "N m",
        "T": "K",
        "Delta_T": "K",
        "R": "ohm",
        "a": "1/s^2",
    }
    symbols = "\n".join(f'{name} = {{ unit = "{unit}", meaning = "it" }}' for name, unit in units.items())
    equation = "f + w = sqrt(a) * E / M * T / Delta_T * R / R"
    record = f'id = "X1"\ntitle = "Units"\nequations = ["{equation}"]\n[symbols]\n{symbols}'
    formula = formula_of(write_sheet, record)
    offered = {name: {unit.text for unit in unit_choices(symbol)} for name, symbol in formula.symbols.items()}
    assert not offered["f"] & offered["w"] and not offered["E"] & offered["M"]
    assert {"kHz", "rpm", "kJ", "lbf ft", "degC", "kohm"} <= set.union(*offered.values())
    assert (offered["Delta_T"], offered["a"]) == ({"K"}, {"1/s^2"})
