"""What a page's calculator shows: the sides of an inequality, units, signs, and a result that stays in view."""

import json
import re

import pytest

from calculator_forms import AGREEMENT, PASTE, record
from formulasheet import SheetError
from formulasheet.calculate.answer import answer
from formulasheet.calculate.inputs import read_inputs
from formulasheet.publish.calculator.fields import unit_choices
from formulasheet.publish.calculator.form import calculator_html
from formulasheet.quantities.formatting import TEXT
from regime_records import formula_of

POSE = record(
    "T = [[cos(a), -sin(a), x], [sin(a), cos(a), 0], [0, 0, 1]]",
    T='{ rows = ["m", "m", "1"], columns = ["m", "m", "1"] }',
    a='"deg", example = 30',
    x='"m", example = 2',
)
BUDGET = record(
    f"y = {' + '.join(f'b_{n}' for n in range(14))}",
    y='"N m s/rad"',
    **{f"b_{n}": '"N m s/rad", example = 0.001234567, range = [0, 1]' for n in range(14)},
)


def sides(form):
    return [
        text.removeprefix("= ")
        for text in form.page.locator(".calculator-sides:not([hidden]) dd").all_inner_texts()
    ]


def test_a_verdict_shows_the_sides_that_python_finds_and_offers_no_plus_minus(form_of):
    form = form_of(AGREEMENT)
    for value, brief in [
        ("5.842", "✓ It holds. 0.021 < 0.04294"),
        ("5.9", "✗ It does not hold. 0.079 > 0.04294"),
    ]:
        form.part("value", "x").fill(value)
        inputs = read_inputs(form.python.formula, {"x": value, "y": 5.821, "u_x": 0.019, "u_y": 0.01})
        [verdict] = answer(form.python.formula, None, inputs, None).verdicts
        assert list(map(float, sides(form))) == pytest.approx([verdict.left, verdict.right], rel=1e-9)
        assert form.part("answer").inner_text() == brief
    assert form.page.locator('[data-part="u"]:visible').count() == 0
    form.part("target").select_option("u_x")
    form.part("u", "x").fill("oops")
    assert not sides(form)
    form.part("target").select_option("?")
    assert "does not hold" in form.text() and "is kept" in form.text()


@pytest.mark.parametrize(
    ("bound", "symbols", "shown", "brief"),
    [
        (
            "f > 2 * g",
            {"f": '"Hz", example = "3 kHz"', "g": '"Hz", example = 200'},
            ["3 kHz", "0.4 kHz"],
            "3 kHz > 0.4 kHz",
        ),
        (
            "T < U",
            {"T": '"degC", example = -5', "U": '"K", example = 300'},
            ["−5 °C", "26.85 °C"],
            "−5 °C < 26.85 °C",
        ),
        (
            "F * r < 2 * F * r",
            {"F": '"kN", example = 1', "r": '"m", example = 2'},
            ["2000 N m", "4000 N m"],
            "2000 N m < 4000 N m",
        ),
        (
            "0 < a < b",
            {"a": '"m", example = 3', "b": '"m", example = 2'},
            ["0 m", "3 m", "3 m", "2 m"],
            "3 m > 2 m",
        ),
        ("a < b", {"a": '"1", example = 1', "b": '"1", example = 1.00001'}, ["1", "1.00001"], "1 < 1.00001"),
        ("3 * a <= 0.3", {"a": '"1", example = 0.1'}, ["0.3", "0.3"], "0.3 = 0.3"),
        ("abs(v) < 2 * v", {"v": '"m", shape = [2], example = [1, -2]'}, ["[1, 2] m", "[2, −4] m"], ""),
    ],
)
def test_any_inequality_shows_both_sides(form_of, bound, symbols, shown, brief):
    form = form_of(record(bound, **symbols))
    assert sides(form) == shown
    assert form.part("answer").inner_text().partition(". ")[2] == brief


@pytest.mark.parametrize(("equation", "roots"), [("y = (x - c)^2", [1, 5]), ("(x - c)^2 <= y", [1, 5])])
def test_each_of_several_roots_and_boundaries_has_its_uncertainty(form_of, equation, roots):
    form = form_of(record(equation, y='"1", example = 4', x='"1", signed = true', c='"1", example = 3'))
    form.page.goto(f"{form.page.url}?for=x&v.y=4&u.y=0.04&v.c=3&u.c=0.02")
    inputs = {"y": "4 ± 0.04", "c": "3 ± 0.02"}
    expected = [form.python.solve("x", inputs, within=(x - 1, x + 1), draws=0).u for x in roots]
    assert json.loads(form.part("answer").get_attribute("data-us")) == pytest.approx(expected)
    assert re.search(r"1\.000 ± 0\.022.*5\.000 ± 0\.022", form.part("answer").inner_text(), re.DOTALL)


def test_a_symbol_that_is_an_uncertainty_cannot_be_negative_on_the_page_or_in_python(form_of):
    form = form_of(AGREEMENT)
    form.part("value", "u_x").fill("-0.019")
    assert form.part("note", "u_x").inner_text() == "An uncertainty cannot be negative."
    assert form.part("answer").get_attribute("data-holds") is None
    with pytest.raises(SheetError, match=r"u_x.*cannot be negative"):
        form.python.holds(x=1, y=1, u_x=-0.019, u_y=0.01)


@pytest.mark.parametrize(
    ("keys", "is_uncertainty"),
    [
        ('meaning = "Combined standard uncertainty"', True),
        ('meaning = "their standard deviations", shape = ["n"]', True),
        ('meaning = "variance of the noise"', True),
        ('meaning = "change in variance"', False),
        ('meaning = "variance ratio, in dB"', False),
        ('meaning = "contribution to the uncertainty"', False),
        ('meaning = "variance of the budget", signed = true', False),
        ('meaning = "variances, with covariances beside them", shape = [2, 2]', False),
    ],
)
def test_a_meaning_tells_an_uncertainty(write_sheet, keys, is_uncertainty):
    text = f'id = "X1"\ntitle = "Any"\nequations = ["x = 2 * x"]\n[symbols]\nx = {{ unit = "1", {keys} }}'
    assert formula_of(write_sheet, text).symbols["x"].is_uncertainty is is_uncertainty


@pytest.mark.parametrize(
    ("unit", "expected"),
    [
        ("kohm", "Ω, mΩ, kΩ, MΩ"),
        ("Ω", "Ω, mΩ, kΩ, MΩ"),
        ("mV", "V, μV, kV"),
        ("mA", "A, μA"),
        ("mH", "H, μH"),
        ("uF", "μF, nF, pF"),
        ("mm^4", "m⁴, cm⁴, in⁴"),
        ("mPa s", "Pa s"),
        ("rpm/V", "rad/(V s)"),
        ("deg/s^0.5", "deg/h^(1/2)"),
        ("mT", "T, μT"),
        ("kJ/(kg K)", "J/(kg K)"),
    ],
)
def test_the_usual_units_are_offered_as_signs(write_sheet, unit, expected):
    symbol = formula_of(write_sheet, record("y = x", y=f'"{unit}"', x=f'"{unit}"')).symbols["x"]
    assert set(expected.split(", ")) <= {each.pretty for each in unit_choices(symbol)}


@pytest.mark.parametrize(
    ("keys", "texts", "label", "si"),
    [
        ('"m", example = "168 mm"', ["168"], "mm", 0.168),
        ('"m", example = "2 yd"', ["2"], "yd", 1.8288),
        ('"ohm", example = "4.7 kΩ"', ["4.7"], "kΩ", 4700),
        ('"ohm", complex = true, example = "3+4j kohm"', ["3+4j"], "kΩ", 3000 + 4000j),
        ('"m", shape = [2], example = [0, "3 cm"]', ["0", "3"], "cm", [0, 0.03]),
    ],
)
def test_an_example_is_shown_in_the_unit_that_its_author_typed(form_of, keys, texts, label, si):
    form = form_of(record("y = x", y=keys.partition(", example")[0], x=keys))
    assert (form.entries("x") or [form.part("value", "x").input_value()]) == texts
    assert form.part("unit", "x").locator("option:checked").inner_text() == label
    assert form.answer() == pytest.approx(si)


def test_a_result_has_minus_signs_and_pastes_back_in(form_of):
    form = form_of(record("y = -x", y='"1", signed = true', x='"1", example = 2.5e-7, signed = true'))
    shown = form.part("answer").inner_text().rpartition("= ")[2]
    assert shown == "−2.5e−7"
    copied = form.part("answer").evaluate(
        """(output) => {
          getSelection().selectAllChildren(output);
          const clipboardData = new DataTransfer();
          output.dispatchEvent(new ClipboardEvent("copy", { clipboardData, bubbles: true, cancelable: true }));
          return clipboardData.getData("text");
        }"""
    )
    assert copied.endswith("= -2.5e-7")
    form.part("value", "x").fill(shown)
    assert form.answer() == 2.5e-7
    keys = '"1", shape = [2], complex = true'
    form = form_of(record("y = -x", y=keys, x=f'{keys}, example = ["1+2j", "3-4j"]'))
    cells = form.part("answer").get_by_role("cell").all_inner_texts()
    assert cells == ["−1 − 2j", "−3 + 4j"]
    form.entry("x[1]").evaluate(PASTE, "\n".join(cells))
    assert form.answer().tolist() == [1 + 2j, 3 - 4j]


def test_the_zeros_of_a_pose_have_no_unit(form_of):
    form = form_of(POSE)
    cells = form.part("answer").get_by_role("cell").all_inner_texts()
    assert (cells[2], cells[-3:]) == ("2 m", ["0", "0", "1"])
    assert TEXT.value(form.answer(), unit=form.python.formula.symbols["T"].unit).endswith("[0, 0, 1]]")


@pytest.fixture
def long_form(frozen_site, visit, write_sheet):
    """A form of fourteen rows, in a page of the site at this width."""

    def open_at(width):
        page = visit(frozen_site / "formulas" / "F6.07.html", width=width)
        page.set_viewport_size({"width": width, "height": 600})
        html = str(calculator_html(formula_of(write_sheet, BUDGET)))
        page.locator(".calculator").evaluate("(old, html) => { old.outerHTML = html; }", html)
        page.add_script_tag(path=frozen_site / "assets" / "calculator.js")
        return page

    return open_at


# Where the focus is, once the browser has scrolled to it.
FOCUS = """async () => {
  for (const _ of [1, 2]) await new Promise(requestAnimationFrame);
  const focused = document.activeElement;
  const [own, bar] = [focused, document.querySelector('[data-part="bar"]')].map((each) => each.getBoundingClientRect());
  const isOnTop = (y) => document.elementFromPoint(own.left + own.width / 2, y) === focused;
  return {
    part: focused.dataset.part,
    isClear: isOnTop(own.top + 2) && isOnTop(own.bottom - 2),
    isOutlined: getComputedStyle(focused).outlineStyle !== "none",
    seesResult: bar.top >= 0 && bar.bottom <= innerHeight + 1,
  };
}"""


@pytest.mark.parametrize("width", [375, 1280])
def test_the_keyboard_reaches_every_control_and_the_result_hides_none(long_form, width):
    page = long_form(width)
    page.locator('[data-part="target"]').focus()
    stops = []
    while not stops or stops[-1]["part"] != "reset":
        page.keyboard.press("Tab")
        stops.append(page.evaluate(FOCUS))
        if len(stops) == 1:
            page.keyboard.type("2")
            assert page.locator('[data-part="flag"]').inner_text() == "⚠ Read the warning."
    assert [stop["part"] for stop in stops] == [*["value", "u", "unit"] * 14, "answer-unit", "share", "reset"]
    assert [stop for stop in stops if not all(stop.values())] == []
    page.keyboard.press("Enter")
    assert page.locator('[data-part="value"]').nth(1).input_value() == "0.001234567"
    for _ in stops[1:]:
        page.keyboard.press("Shift+Tab")
        assert page.evaluate(FOCUS)["isClear"]


def test_the_result_rises_above_a_phones_keyboard(long_form):
    page = long_form(375)
    page.locator('[data-symbol="b_6"] [data-part="value"]').focus()
    page.evaluate(
        """() => {
          Object.defineProperty(visualViewport, "height", { value: 350 });
          visualViewport.dispatchEvent(new Event("resize"));
        }"""
    )
    assert page.evaluate(FOCUS)["isClear"]
    bar = page.locator('[data-part="bar"]').bounding_box()
    assert bar["y"] + bar["height"] == pytest.approx(350, abs=1)


def test_on_a_phone_no_unit_is_cut_off_and_a_row_is_compact(long_form):
    page = long_form(375)
    assert page.locator('[data-symbol="b_0"]').bounding_box()["height"] < 64
    page.set_viewport_size({"width": 320, "height": 600})
    page.add_style_tag(content="article * { letter-spacing: 0.2em !important; }")
    shortfalls = page.locator('[data-part$="unit"]:visible').evaluate_all(
        """(selects) => selects.map((select) => {
          const whole = document.body.appendChild(select.cloneNode(true));
          const { font, letterSpacing, padding } = getComputedStyle(select);
          Object.assign(whole.style, { font, letterSpacing, padding, position: "absolute" });
          return whole.clientWidth - select.clientWidth;
        })"""
    )
    assert len(shortfalls) == 15 and max(shortfalls) <= 1
    assert page.evaluate("document.documentElement.scrollWidth") <= 320
