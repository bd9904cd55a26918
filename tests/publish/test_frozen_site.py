"""The frozen sheet's site, as a reader meets it."""

import json
import re
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from axe_playwright_python.sync_playwright import Axe

from formulasheet.judge.results import FormulaResult


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


@pytest.fixture(scope="module")
def under_a_sub_path(frozen_site):
    server = ThreadingHTTPServer(("127.0.0.1", 0), partial(QuietHandler, directory=frozen_site.parents[1]))
    threading.Thread(target=server.serve_forever, daemon=True).start()
    yield f"http://127.0.0.1:{server.server_port}/build/html/"
    server.shutdown()
    server.server_close()


@pytest.fixture(params=["file", "sub-path"])
def top(request, frozen_site, under_a_sub_path):
    return f"{frozen_site.as_uri()}/" if request.param == "file" else under_a_sub_path


@pytest.fixture(scope="module")
def formulas(frozen_site):
    return json.loads((frozen_site.parent / "results.json").read_bytes())["formulas"]


def shown_ids(page):
    return page.locator(".fs-entry:visible .fs-id").all_text_contents()


def serious_violations(page):
    found = (
        Axe().run(page, "article", {"resultTypes": ["violations"], "preload": False}).response["violations"]
    )
    return [
        (each["id"], each["nodes"][0]["html"]) for each in found if each["impact"] in ("serious", "critical")
    ]


def test_the_sheet_shows_typeset_math_and_marks(under_a_sub_path, visit, formulas):
    page = visit(under_a_sub_path)
    assert shown_ids(page) == [formula["id"] for formula in formulas]
    marks = page.locator(".fs-entry .fs-mark").all_text_contents()
    assert marks == [FormulaResult.model_validate(formula).mark for formula in formulas]
    assert "✓ 1/1 checked, to " in "".join(marks)
    assert page.evaluate("document.fonts.ready.then((fonts) => [...fonts].map((font) => font.status))") == [
        "loaded",
        "loaded",
    ]
    root = page.locator("[data-id='F6.07'] msqrt").first
    above, below = (part.bounding_box() for part in root.locator("mfrac > *").all())
    assert above["y"] + above["height"] < below["y"]


def test_search_finds_an_id_a_title_and_a_meaning(top, visit):
    page = visit(top + "formulas/F6.07.html")
    box = page.get_by_role("textbox", name="Search")
    for query, id_ in [("F9.04", "F9.04"), ("parallel axes", "F6.04"), ("geodetic latitude", "F9.04")]:
        box.clear()
        box.press_sequentially(query)
        page.locator(f".md-search-result__item:first-child a[href*='formulas/{id_}.html']").first.wait_for()
    page.locator(".md-search-result__link").first.click()
    page.wait_for_url(re.compile("formulas/F9.04.html"))
    assert page.locator("article h1").text_content().startswith("F9.04")


def test_the_sheet_is_filtered_by_text_and_mark_and_keeps_the_filter_in_its_address(frozen_site, visit):
    page = visit(frozen_site / "index.html")
    page.get_by_label("Filter by text").fill("Sphere INERTIA")
    assert shown_ids(page) == ["F6.03"]
    assert page.locator(".fs-module:visible").count() == 1
    page.reload()
    assert shown_ids(page) == ["F6.03"]
    page.get_by_label("Filter by mark").select_option("weak")
    assert shown_ids(page) == []
    assert page.locator(".fs-filter output").text_content().startswith("0 of ")


def test_math_and_evidence_need_no_javascript(frozen_site, visit):
    page = visit(frozen_site / "index.html", width=375, javascript=False)
    assert not page.locator(".fs-filter").is_visible()
    page.get_by_role("link", name="F6.09").click()
    page.wait_for_url("**/formulas/F6.09.html")
    assert page.locator(".fs-equation math:visible").count() == 3
    assert page.locator(".fs-check [role=img]:visible").count() >= 4
    page.locator(".fs-check summary").first.click()
    assert page.locator(".fs-check pre").first.is_visible()
    assert page.evaluate("document.documentElement.scrollWidth") == 375


def test_every_page_fits_a_phone(frozen_site, overflows_on_a_phone):
    pages = overflows_on_a_phone(frozen_site)
    assert len(pages) > 28
    assert [address for address, overflows in pages.items() if overflows] == []


def test_axe_finds_nothing_serious_in_our_markup(frozen_site, visit):
    page = visit("about:blank")
    for address in (
        "index.html",
        "formulas/F6.07.html",
        "reports/F6.03.html",
        "evidence.html",
        "sources.html",
    ):
        page.goto((frozen_site / address).as_uri())
        assert serious_violations(page) == [], address


def test_the_dark_scheme_follows_the_system_and_has_enough_contrast(frozen_site, visit):
    page = visit(f"{frozen_site.as_uri()}/formulas/F6.07.html?u.I=0.0001", width=375, scheme="dark")
    assert page.locator(".calculator-budget").is_visible()
    assert page.locator("body").get_attribute("data-md-color-scheme") == "slate"
    assert serious_violations(page) == []


def test_on_paper_the_sheet_has_its_symbols_and_no_controls(frozen_site, visit):
    page = visit(frozen_site / "index.html", scheme="dark")
    page.emulate_media(media="print")
    assert page.locator(".fs-entry-symbols").first.is_visible()
    assert not page.locator(".fs-filter").is_visible()
    assert (
        page.locator(".fs-mark.fs-checked").first.evaluate("(mark) => getComputedStyle(mark).color")
        == "rgb(19, 108, 55)"
    )


def test_every_check_has_a_plot_or_a_proof_and_a_linked_report(frozen_site, formulas):
    for formula in formulas:
        page = (frozen_site / "formulas" / f"{formula['id']}.html").read_text(encoding="utf-8")
        sections = page.split('<section class="fs-check"')[1:]
        assert len(sections) == len(formula["checks"])
        for number, section in enumerate(sections, 1):
            assert f'href="../reports/{formula["id"]}.html#check-{number}"' in section
            assert 'class="fs-band"' in section or "Proved symbolically" in section


def test_formulas_and_sources_link_to_the_lessons_that_use_them(frozen_site):
    for address in ("formulas/F9.01.html", "sources.html", "index.html"):
        assert b"lessons/validation.html" in (frozen_site / address).read_bytes(), address


def test_no_link_is_broken(frozen_site, broken_links):
    assert broken_links(frozen_site) == []


def test_zensical_builds_the_same_pages(frozen_site, zensical_site, broken_links, visit, formulas, tmp_path):
    site = zensical_site(frozen_site.parents[1], tmp_path)
    assert {file.relative_to(site) for file in site.rglob("*.html")} == {
        file.relative_to(frozen_site) for file in frozen_site.rglob("*.html")
    }
    assert broken_links(site) == []
    page = visit(site / "index.html")
    assert shown_ids(page) == [formula["id"] for formula in formulas]
    page.get_by_role("link", name="F6.09").click()
    page.wait_for_url("**/formulas/F6.09.html")
    assert page.locator(".fs-equation math:visible").count() == 3


def test_a_report_gives_a_seed_with_all_its_digits(frozen_site):
    assert "<code>seed</code> = 20260430" in (frozen_site / "reports/F10.02.html").read_text(encoding="utf-8")
