"""The evidence overview and the reports, as a reader meets them in a browser."""

import json
import re
from functools import cache

import pytest

from formulasheet.publish.site.content import site_files
from sheets import OHM, OHM_ROWS, check, record

A4_TEXT_WIDTH = 688  # In CSS pixels, inside margins of 14 mm.


@pytest.fixture(scope="module")
def checks(frozen_site):
    """The address of each check's report, with its entry in sheet.json."""
    sheet = json.loads((frozen_site / "sheet.json").read_text(encoding="utf-8"))
    return {
        f"reports/{formula['id']}.html#check-{number}": each
        for formula in sheet["formulas"]
        for number, each in enumerate(formula["checks"], 1)
    }


def listed(page):
    return page.locator("[data-ran-on]:visible a").evaluate_all("all => all.map(a => a.getAttribute('href'))")


def words(locator):
    return " ".join(locator.inner_text().split())


def fact(page, name, number=1):
    """What a check's report says under a heading."""
    return page.locator(".fs-report").nth(number - 1).locator(f"> dt:text-is('{name}') + dd")


def test_the_filter_picks_checks_by_what_they_ran_on_and_by_kind(frozen_site, visit, checks):
    drawing = [address for address, each in checks.items() if "random draws" in each["ran_on"]]
    assert {"monte-carlo", "derivation"} <= {checks[address]["kind"] for address in drawing}
    page = visit(frozen_site / "evidence.html")
    assert listed(page) == list(checks)
    page.get_by_label("Ran on").select_option("random draws")
    assert listed(page) == drawing
    assert page.locator(".fs-overview-row:visible").count() == len({each.split("#")[0] for each in drawing})
    assert words(page.locator("article output")).startswith(f"{len(drawing)} of {len(checks)} checks")
    assert "and 1 other check" in words(page.locator(".fs-overview-row", has_text="F9.07"))
    page.get_by_label("Kind").select_option("monte-carlo")
    assert listed(page) == [address for address in drawing if checks[address]["kind"] == "monte-carlo"]


def test_the_filter_follows_the_address_after_reload_and_back(frozen_site, visit):
    page = visit(frozen_site / "evidence.html")
    ran_on = page.get_by_label("Ran on")
    ran_on.select_option("SymPy")
    on_sympy = listed(page)

    def is_as_it_was():
        page.wait_for_function("document.querySelector('[name=ran_on]')?.value === 'SymPy'")
        return "?ran_on=SymPy" in page.url and listed(page) == on_sympy

    page.reload()
    assert is_as_it_was()
    page.locator("[data-ran-on]:visible a").first.click()
    page.wait_for_url("**/reports/*")
    page.go_back()
    assert is_as_it_was()
    page.get_by_role("link", name="ran on", exact=True).click()
    ran_on.select_option("known values")
    assert listed(page) != on_sympy
    page.go_back()
    assert is_as_it_was()


def test_a_row_has_the_resolution_and_the_span_of_the_formulas_report(frozen_site, visit):
    page = visit(frozen_site / "reports" / "F6.07.html")
    resolution, spans = words(page.locator(".fs-parts b").first), words(page.locator(".fs-tested"))
    page.goto((frozen_site / "evidence.html").as_uri())
    row = page.locator(".fs-overview-row", has_text="F6.07")
    assert words(row.locator("[data-name=Resolution]")) == resolution
    assert words(row.locator("[data-name='Tested span']")) == spans.replace("tested ", "").replace(";", "")


@pytest.mark.parametrize("width", [375, 800, 1280])
def test_the_names_of_a_row_and_of_its_cells_are_in_view(frozen_site, visit, width):
    page = visit(frozen_site / "evidence.html", width=width)
    row = page.locator(".fs-overview-row", has_text="F9.04")
    row.evaluate("row => scrollTo(0, scrollY + row.getBoundingClientRect().top - 200)")
    is_seen = """element => {
        const box = element.getBoundingClientRect();
        return box.right <= innerWidth && element.contains(document.elementFromPoint(box.left + 4, box.top + 8));
    }"""
    assert all(cell.evaluate(is_seen) for cell in row.locator("> *").all())
    if width == 375:
        labels = row.locator("td").evaluate_all(
            "all => all.map(td => getComputedStyle(td, ':before').content)"
        )
        assert labels == ['"Resolution"', '"Tested span"', '"Checks"', '"Errors caught"']
        page.evaluate("scrollBy(0, 240)")  # The row's top is now above the screen.
        assert row.locator("th").evaluate(is_seen)
    else:
        assert all(heading.evaluate(is_seen) for heading in page.locator(".fs-overview thead th").all())


def test_on_a4_every_column_is_whole_and_a_filter_is_declared(frozen_site, visit):
    page = visit(frozen_site / "evidence.html", width=A4_TEXT_WIDTH)
    page.emulate_media(media="print")
    assert page.locator(".fs-overview thead th:visible").count() == 5
    overflowing = """cells => cells.filter(
        cell => cell.getBoundingClientRect().right > innerWidth || cell.scrollWidth > cell.clientWidth + 1
    ).map(cell => cell.textContent)"""
    assert page.locator(".fs-overview :is(th, td)").evaluate_all(overflowing) == []
    assert not page.locator(".fs-overview-filter").is_visible()
    page.goto(f"{page.url}?ran_on=SymPy")
    assert page.get_by_label("Ran on").is_visible()


ROUND_TRIP = '''
from pathlib import Path
import mujoco
import numpy as np

GRAVITY = 9.80665

def round_trip(seed, poses=5):
    """Draw currents.

    Find the voltage for each."""
    I = np.random.default_rng(seed).uniform(0.1, 5, poses)
    R = float(Path("checks/arm.urdf").read_text()) * GRAVITY
    return {"I": I, "R": R, "V": I * R}

def sampled(I, R, rng):
    mujoco.mju_normalize3(rng.random(3))
    return {"V": I * R}
'''


@pytest.fixture(scope="module")
def small_sheet(make_sheet):
    floor = check(OHM_ROWS + "\ntolerance = 1e-13\nabsolute = 1e-12")
    functions = check('run = "a.py:round_trip"\nsettings = { seed = 77 }', "Round trip", "simulation")
    functions += check('run = "a.py:sampled"\ntolerance = 1e-9')
    bound = check("rows = [{ x = 1, y = 2 }, { x = 2, y = 2 }, { x = -3, y = 1 }]")
    return make_sheet(
        {
            "formulas/a.toml": OHM + floor + functions,
            "formulas/b.toml": record("x * y <= (x^2 + y^2) / 2", bound, x="m; signed = true", y="m"),
            "formulas/c.toml": record("x = y", id="X2", x="m", y="m"),
            "checks/a.py": ROUND_TRIP,
            "checks/arm.urdf": "2",
        }
    )


@pytest.fixture(scope="module")
def files_of(small_sheet):
    """The files of the small sheet's site, with some fields of its run replaced."""
    sheet, results = small_sheet
    return cache(lambda **run: site_files(sheet, results.model_copy(update=run)))


@pytest.fixture
def open_page(files_of, bare_page):
    return lambda path, **run: bare_page(files_of(**run)[path].decode())


@pytest.mark.parametrize(
    ("path", "section"),
    [("evidence.md", "[data-ran-on]"), ("formulas/E1.md", ".fs-check"), ("reports/E1.md", ".fs-report")],
)
def test_mujoco_is_named_for_the_check_that_used_it_and_not_for_the_simulation(open_page, path, section):
    sections = open_page(path).locator(section).all()[:3]
    assert [each.locator(".fs-means").all_inner_texts() for each in sections] == [
        ["known values"],
        ["own code", "random draws"],
        ["MuJoCo", "random draws"],
    ]


def test_a_formula_without_a_resolution_says_why(open_page):
    cells = open_page("evidence.md").locator("[data-name=Resolution]")
    assert [words(cell) for cell in cells.all()[1:]] == [
        "None. The evidence never crosses this bound, so a looser bound would pass too.",
        "None. No independent check has pinned its numbers and terms.",
    ]


def test_an_allowance_that_differs_from_point_to_point_is_not_shown_as_the_checks(open_page):
    with_floor, _, uniform = map(words, open_page("formulas/E1.md").locator(".fs-check").all())
    assert "Allowed error at this point ±1 × 10−12 V" in with_floor
    assert "from ±1 × 10−12 V to ±4.5 × 10−12 V" in with_floor
    assert "Allowed error 1 × 10−9" in uniform and "Each point is allowed" not in uniform


def test_a_report_names_the_check_and_what_is_under_test_and_numbers_its_steps(open_page):
    page = open_page("reports/E1.md")
    assert words(fact(page, "Check", 2)) == "E1, check 2 of 3: Round trip"
    assert words(fact(page, "Under test", 2)).endswith("formulas/a.toml: V = I * R")
    steps = fact(page, "Procedure", 2).locator("> ol > li")
    assert steps.count() == 4
    assert words(steps.first).endswith("Draw currents. Find the voltage for each.")


def test_a_procedure_does_not_put_si_into_an_equation_in_units(make_sheet, bare_page):
    rows = "rows = [{ x = 2, y = 6, z = 6 }]\nequations = "
    text = record(["y = 3 * x", "y = z"], check(rows + "[1]"), check(rows + "[2]"), x="degC", y="mm", z="mm")
    text = text.replace("'y = 3 * x'", "{ is = 'y = 3 * x', in_units = true }")
    page = bare_page(site_files(*make_sheet({"formulas/a.toml": text}))["reports/X1.md"].decode())
    assert ["not in SI" in words(fact(page, "Procedure", number)) for number in (1, 2)] == [True, False]


def test_a_configuration_has_files_constants_and_defaults_and_only_the_seed_that_matters(open_page):
    page = open_page("reports/E1.md", seed=31)
    own = words(fact(page, "Configuration", 2))
    assert [text for text in ("checks/arm.urdf", "GRAVITY = 9.80665", "poses = 5") if text not in own] == []
    assert "seeded sample" not in own
    seeds = [
        re.findall(r"(?i)seed\b[^.\d]{0,14}(\d+)", words(each)) for each in page.locator(".fs-report").all()
    ]
    assert list(map(set, seeds)) == [set(), {"77"}, {"31"}]
    assert "places the samples and decides the function's random draws" in words(
        fact(page, "Configuration", 3)
    )


@pytest.mark.parametrize(
    ("commit", "said"),
    [
        ("ab" * 20, "2024-02-29, the date of commit abababababab.$"),
        ("ab" * 20 + "-dirty", "2024-02-29, the date of commit abababababab. .* not committed"),
        (None, "None. .* no Git commit"),
    ],
)
def test_a_report_is_dated_by_its_commit(open_page, commit, said):
    page = open_page("reports/E1.md", commit=commit, commit_date=commit and "2024-02-29")
    assert re.match(said, words(fact(page, "Date")))
