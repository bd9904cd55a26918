"""What a reader is shown of a formula: the units that it needs, what its mark leaves out, and its checks."""

import math

import pytest
from playwright.sync_api import expect

from formulasheet.publish.calculator.exports import exports
from formulasheet.publish.site.publishing import preview
from formulasheet.publish.symbol_view import symbol_views
from regime_records import formula_of
from sheets import OHM, OHM_ROWS, check, record, rows

SWING = record(
    "T = T_0 * (1 + A^2 / 16)",
    rows(
        lambda T_0, A: T_0 / 1000 * (1 + math.radians(A) ** 2 / 16),
        *({"T_0": period, "A": angle} for period, angle in ((800, 30), (500, 5), (2000, 40))),
        gives="T",
    ),
    id="P1",
    top="notes = 'Roughly, $$T = 2 T_0$$ and $A > 0$.'",
    T="s",
    T_0="ms; example = 800",
    A="deg; example = 30; range = [0, 40]",
)
POSE = """
id = "M1"
title = "Poses"
equations = ["C = A @ B"]
[symbols]
""" + "".join(
    f'{name} = {{ meaning = "pose of one frame in another", signed = true, '
    'unit = { rows = ["m", "m", "m", "1"], columns = ["m", "m", "m", "1"] } }\n'
    for name in "ABC"
)
FILES = {
    "formulas/swing.toml": SWING,
    "formulas/pose.toml": POSE,
    "formulas/wrong.toml": OHM.replace("I * R", "2 * I * R") + check(OHM_ROWS),
    "site/swing.md": "# Swings\n\nSome say that\n\n$$T = 3 T_0$$\n\n@formula(P1)\n",
    "site/deep/plain.md": "# Plain\n\n@formula(P1)\n",
}


@pytest.fixture(scope="module")
def site(make_sheet, tmp_path_factory):
    """A preview, since a sheet with a failed formula is not published."""
    folder = tmp_path_factory.mktemp("entries") / "preview"
    preview(*make_sheet(FILES), folder)
    return folder


@pytest.fixture
def view_of(write_sheet):
    def view(equations, x, y="1"):
        return symbol_views(formula_of(write_sheet, record(equations, x=x, y=y)))[0]

    return view


@pytest.mark.parametrize(
    ("declared", "unit", "example"),
    [
        ("m", "m", "30"),
        ("Hz", "Hz", "30"),
        ("1", "1", "30"),
        ("deg", "rad", "0.5235988 (30°)"),
        ("rpm", "rad/s", "3.141593 (30 rpm)"),
        ("rpm/V", "rad/(s V)", "3.141593 (30 rpm/V)"),
        ("kHz", "Hz", "30000 (30 kHz)"),
        ("kΩ", "Ω", "30000 (30 kΩ)"),
        ("%", "pure number, not %", "0.3 (30 %)"),
        ("g/kg", "pure number, not g/kg", "0.03 (30 g/kg)"),
        ("degC", "K", "303.15 (30 °C)"),
        ("degF/km", "K/m", "0.01666667 (30 °F/km)"),
        ("kcal", "J", "125520 (30 kcal)"),
        ("kB/s", "bit/s", "240000 (30 kB/s)"),
    ],
)
def test_a_symbol_has_the_unit_that_its_equation_needs(view_of, declared, unit, example):
    view = view_of("y = x", f"{declared}; example = 30", declared)
    assert (view.unit, " ".join(view.example.striptags().split())) == (unit, example)


def test_constants_and_ranges_are_in_that_unit_too(view_of):
    def words(markup):
        return " ".join(markup.striptags().split())

    assert (
        words(view_of("y = x", "degC; range = [-40, 155]", "K").range) == "233.15 to 428.15 (−40 to 155 °C)"
    )
    constant = view_of("y = x", "hPa; value = 1013.25", "Pa")
    assert words(constant.constant()) == "101325 Pa (1013.25 hPa)"
    assert constant.unit_latex == r"101325\;\mathrm{Pa} = 1013.25\;\mathrm{hPa}"


def test_mixed_units_are_converted_entry_by_entry(write_sheet):
    text = record("y = x", x="m; example = [5, 90]", y="m").replace('"m"', '["mm", "deg"]')
    view, _ = symbol_views(formula_of(write_sheet, text))
    assert view.unit.striptags() == "[m, rad]"
    assert " ".join(view.example.striptags().split()) == "[0.005, 1.570796] ([5 mm, 90°])"


@pytest.mark.parametrize(
    ("others", "unit", "example"),
    [
        ([], "km", "2"),
        (["z = 2 * y"], "km", "2"),
        (["z = x / x"], "m, or km where the equation says so", "2000 (2 km)"),
    ],
)
def test_an_equation_in_units_needs_the_declared_unit(write_sheet, others, unit, example):
    text = record(["y = 3 * x", *others], x="km; example = 2", y="1", **({"z": "1"} if others else {}))
    formula = formula_of(write_sheet, text.replace("'y = 3 * x'", "{ is = 'y = 3 * x', in_units = true }"))
    view = symbol_views(formula)[0]
    assert (view.unit, " ".join(view.example.striptags().split())) == (unit, example)
    assert r"y = 3 \, x \quad \text{with } x \text{ in } \mathrm{km}" in exports(formula)["LaTeX"]


def test_the_numbers_in_the_table_give_the_period_on_a_pocket_calculator(site, visit):
    page = visit(site / "formulas/P1.html")
    _, small, amplitude = (
        row.locator("td").all_inner_texts() for row in page.locator(".fs-symbols tbody tr").all()
    )
    assert (small[2], amplitude[2]) == ("s", "rad")
    period, angle = (float(cells[3].split()[0]) for cells in (small, amplitude))
    assert period * (1 + angle**2 / 16) == pytest.approx(0.8137, abs=1e-4)
    assert amplitude[4] == "0 to\u00a00.6981 (0° to 40°)"
    expect(page.locator(".fs-statement")).to_contain_text("with A in rad")


@pytest.mark.parametrize("address", ["index.html", "lessons/swing.html"])
def test_a_printed_entry_lists_the_needed_units(site, visit, address):
    page = visit(site / address)
    page.emulate_media(media="print")
    symbols = page.locator('[data-id="P1"] .fs-entry-symbols')
    expect(symbols).to_be_visible()
    expect(symbols).to_contain_text("T_0 (s); A A (rad)")
    expect(page.locator(".fs-entry-details")).not_to_be_visible()


def test_the_index_of_symbols_lists_the_needed_units(site, visit):
    table = visit(site / "symbols.html").locator("article table")
    expect(table).to_contain_text("rad")
    expect(table).not_to_contain_text("deg")


def test_a_grid_of_units_is_shown_once_and_leaves_the_table_its_width_on_a_phone(site, visit):
    page = visit(site / "formulas/M1.html", width=375)
    expect(page.locator(".fs-symbols mtable")).to_have_count(0)
    expect(page.locator(".fs-sign:has(mtable)")).to_contain_text("Units of the entries of 𝑨, 𝑩, 𝑪:")
    _, meaning, unit, _ = (cell.bounding_box()["width"] for cell in page.locator(".fs-symbols th").all())
    assert meaning > unit


@pytest.mark.parametrize("address", ["formulas/P1.html", "lessons/swing.html"])
def test_notes_and_their_math_are_set_apart_as_not_tested(site, visit, address):
    page = visit(site / address)
    notes = page.locator(".fs-notes")
    expect(notes.get_by_text("Notes, not tested")).to_be_visible()
    expect(notes.locator(".fs-aside :is(math, .fs-untested)")).to_have_text(["T=2T0", "not tested"])
    expect(page.locator(".fs-claimed .fs-untested")).to_have_count(0)


def test_a_formula_without_notes_has_no_label_for_them(site, visit):
    expect(visit(site / "formulas/M1.html").locator(".fs-untested")).to_have_count(0)


def test_a_lesson_says_that_the_math_in_its_text_is_not_tested(site, visit):
    page = visit(site / "lessons/swing.html")
    expect(page.get_by_text("Math in the text is not tested")).to_be_visible()
    expect(page.locator(".fs-aside").first.locator("math, .fs-untested")).to_have_text(
        ["T=3T0", "not tested"]
    )
    page.goto((site / "lessons/deep/plain.html").as_uri())
    expect(page.get_by_text("Math in the text is not tested")).to_have_count(0)


def test_a_failed_formula_offers_nothing_to_copy_or_to_calculate_with(site, visit):
    offers = "article :is(#copy, .exports, #calculate, form)"
    page = visit(site / "formulas/P1.html")
    expect(page.locator(offers)).to_have_count(4)
    page.goto((site / "formulas/E1.html").as_uri())
    expect(page.get_by_text("Do not use this formula")).to_be_visible()
    expect(page.locator(offers)).to_have_count(0)


def test_a_lessons_entry_opens_by_keyboard_without_scripts_and_prints_as_it_stands(site, visit):
    page = visit(site / "lessons/deep/plain.html", javascript=False)
    entry = page.locator(".fs-entry")
    expect(entry.locator(".fs-outcome")).to_be_hidden()
    entry.get_by_text("Symbols and checks").press("Enter")
    for media in ("print", "screen"):
        page.emulate_media(media=media)
        expect(entry.locator(".fs-symbols")).to_be_visible()
        expect(entry.locator(".fs-entry-symbols")).to_be_hidden()
        for term in ("Expected", "Got", "Relative error"):
            expect(entry.locator(f".fs-outcome dt:has-text('{term}') + dd")).to_be_visible()
    entry.get_by_role("link", name="A check").press("Enter")
    expect(page).to_have_url((site / "reports/P1.html").as_uri() + "#check-1")
