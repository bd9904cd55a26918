"""Every page by keyboard alone."""

import re
import shutil

import pytest

from formulasheet.publish.mathml import mathml
from formulasheet.publish.site.page_assets import asset_files
from tabbing import faults_of_tabbing

# The theme has one layout below 960 px, one below 1220 px and one above.
PAGES = [
    ("index.html", 375),
    ("formulas/F6.09.html", 375),
    ("formulas/F6.07.html", 1280),
    ("reports/F6.03.html", 1000),
    ("evidence.html", 375),
    ("symbols.html", 1200),
    ("sources.html", 1000),
    ("lessons/validation.html", 375),
    ("lessons.html", 1280),
]


@pytest.fixture(scope="module", params=["mkdocs", "zensical"])
def site(request, frozen_site, zensical_site, tmp_path_factory):
    if request.param == "mkdocs":
        return frozen_site
    return zensical_site(frozen_site.parents[1], tmp_path_factory.mktemp("zensical"))


def has_focus(page, selector):
    return page.evaluate("(selector) => document.activeElement.matches(selector)", selector)


def tab_to(page, selector):
    for _ in range(20):
        page.keyboard.press("Tab")
        if has_focus(page, selector):
            return
    pytest.fail(f"Tab does not reach {selector}")


def focused_text(page):
    return page.evaluate("() => document.activeElement.textContent.trim()")


@pytest.mark.parametrize(("address", "width"), PAGES)
def test_tab_reaches_every_control_and_every_stop_is_seen(frozen_site, visit, address, width):
    assert faults_of_tabbing(visit(frozen_site / address, width=width)) == []


@pytest.mark.parametrize("width", [375, 1000, 1280])
def test_so_it_does_in_the_theme_of_either_builder(site, visit, width):
    assert faults_of_tabbing(visit(site / "lessons.html", width=width, scheme="dark")) == []


@pytest.mark.parametrize(("width", "key"), [(375, "Enter"), (1200, "Space")])
def test_the_menu_takes_the_focus_and_escape_gives_it_back(site, visit, width, key):
    page = visit(site / "formulas" / "F6.07.html", width=width)
    button = page.get_by_role("button", name="Navigation")
    tab_to(page, "[for=__drawer]")
    page.keyboard.press(key)
    assert button.get_attribute("aria-expanded") == "true"
    names = []
    for _ in range(7):
        names.append(focused_text(page))
        page.keyboard.press("Tab")
    assert names == [
        "Sheet",
        "Lessons",
        "Evidence",
        "Symbols",
        "Sources",
        "",
        "Sheet",
    ]  # The logo has no text.
    page.keyboard.press("Escape")
    assert has_focus(page, "[for=__drawer]") and button.get_attribute("aria-expanded") == "false"
    for press in (key, "Shift+Tab", "Shift+Tab", "Enter"):
        page.keyboard.press(press)
    page.wait_for_url("**/sources.html")


def test_a_sheets_own_menu_leads_into_its_sections_and_back(frozen_site, zensical_site, visit, tmp_path):
    root = frozen_site.parents[1]
    shutil.copytree(root / "build" / "pages", tmp_path / "own" / "build" / "pages")
    settings = (root / "mkdocs.yml").read_text(encoding="utf-8")
    settings = settings.replace("Lessons: lessons.md", "Course: [Validation: lessons/validation.md]")
    (tmp_path / "own" / "mkdocs.yml").write_text(settings, encoding="utf-8")
    page = visit(
        zensical_site(tmp_path / "own", tmp_path / "built") / "lessons" / "validation.html", width=375
    )
    tab_to(page, "[for=__drawer]")
    for keys, name in (
        (["Enter"], "Validation"),
        (["Shift+Tab", "Enter"], "Sheet"),
        (["Tab"], "Course"),
        (["Tab"], "Evidence"),
        (["Shift+Tab", "Enter"], "Validation"),
    ):
        for key in keys:
            page.keyboard.press(key)
        assert focused_text(page) == name
    page.keyboard.press("Enter")
    assert has_focus(page, ".md-nav--secondary a")
    anchor = page.evaluate("document.activeElement.hash")
    page.keyboard.press("Enter")
    page.locator(".md-sidebar--primary").wait_for(state="hidden")
    page.keyboard.press("Tab")
    assert page.url.endswith(anchor) and has_focus(page, "article *")


def test_with_no_script_the_menu_shows_while_it_has_the_focus(frozen_site, visit):
    page = visit(frozen_site / "lessons.html", width=375, javascript=False)
    tab_to(page, ".md-sidebar--primary .md-nav__link")
    assert page.locator(":focus").bounding_box()["x"] >= 0


def test_on_a_phone_the_search_opens_closes_and_leads_to_a_result(frozen_site, visit):
    page = visit(frozen_site / "lessons.html", width=375)
    tab_to(page, "[for=__search]")
    page.keyboard.press("Space")
    assert has_focus(page, ".md-search__input")
    page.keyboard.press("Escape")
    assert has_focus(page, "[for=__search]") and not page.locator("#__search").is_checked()
    page.keyboard.press("Enter")
    page.keyboard.type("F9.04")
    page.locator(".md-search a[href*='formulas/F9.04.html']").first.wait_for()
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    page.wait_for_url("**/formulas/F9.04.html*")


def test_the_search_button_gets_the_focus_back(site, visit):
    page = visit(site / "lessons.html", width=375)
    tab_to(page, "[for=__search]")
    page.get_by_role("button", name="Search", exact=True).press("Enter")
    page.locator("input[aria-label=Search]:focus").wait_for()
    page.keyboard.press("Escape")
    page.locator("[for=__search]:focus").wait_for()


def test_the_colours_are_switched_and_switched_back(site, visit):
    page = visit(site / "lessons.html", scheme="dark")
    tab_to(page, "[aria-label='Switch to light']")
    for key, scheme in (("Enter", "default"), ("Space", "slate")):
        page.keyboard.press(key)
        assert page.locator("body").get_attribute("data-md-color-scheme") == scheme


def test_the_first_stop_skips_to_the_content(site, visit):
    page = visit(site / "formulas" / "F6.07.html")
    for key in ("Tab", "Enter", "Tab"):
        page.keyboard.press(key)
    assert has_focus(page, "article *")


def test_going_backwards_the_focus_does_not_hide_under_the_header(frozen_site, visit):
    page = visit(frozen_site / "index.html")
    page.locator("[data-id='F9.04'] a").first.focus()
    page.keyboard.press("Shift+Tab")
    page.evaluate("scrollBy(0, document.activeElement.getBoundingClientRect().top - 10)")
    page.locator("[data-id='F9.04'] a").first.evaluate("(link) => link.focus({ preventScroll: true })")
    page.keyboard.press("Shift+Tab")
    assert page.locator(":focus").bounding_box()["y"] > page.locator(".md-header").bounding_box()["height"]


def test_a_box_is_a_stop_only_while_it_overflows(visit_in_each_browser, tmp_path):
    wide, tall = (
        mathml(r"a \hspace{20em} \hspace{20em} \hspace{20em} b"),
        mathml(r"\dot{\frac{A}{\frac{B}{C}}}"),
    )
    html = f"""<!doctype html><meta charset="utf-8"><style>{asset_files()["assets/sheet.css"].decode()}</style>
        <div class="md-content md-typeset"><button id="start">Start</button>
        <div class="fs-scroll" id="tall" style="height: 1em">{tall}</div>
        <div class="fs-scroll" id="equation">{wide}</div><p id="paragraph" style="overflow: auto hidden">{wide}</p>
        <details><summary id="summary">More</summary><div class="fs-scroll" id="inside">{wide}</div></details>
        <button id="end">End</button></div><script>{asset_files()["assets/sheet.js"].decode()}</script>"""
    (tmp_path / "boxes.html").write_text(
        re.sub(r"@font-face {.*?}", "", html, flags=re.DOTALL), encoding="utf-8"
    )
    page = visit_in_each_browser(tmp_path / "boxes.html", width=600)

    def stops():
        page.evaluate("() => start.focus()")
        met = []
        while met[-1:] != ["end"] and len(met) < 10:
            page.keyboard.press("Tab")
            met.append(page.evaluate("() => document.activeElement.id"))
        return met

    def roles():
        return page.evaluate("() => [equation, paragraph].map((box) => [box.role, box.ariaLabel])")

    assert stops() == ["equation", "paragraph", "summary", "end"]
    assert roles() == [["group", "Scrolling math"], [None, None]]
    page.evaluate("() => summary.click()")
    assert stops() == ["equation", "paragraph", "summary", "inside", "end"]
    page.set_viewport_size({"width": 1280, "height": 900})
    page.evaluate("async () => { while (innerWidth < 1000) await new Promise(requestAnimationFrame); }")
    assert stops() == ["summary", "end"]
    assert roles() == [[None, None], [None, None]]
