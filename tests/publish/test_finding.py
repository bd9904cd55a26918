"""Finding a formula: the sheet's filter, its list of modules, the index of symbols and the search box."""

import json
import re

import pytest
from playwright.sync_api import expect

from formulasheet.publish.site.publishing import publish


def record(id_, title, symbols, notes="", keywords=()):
    """Three symbols, as {name: meaning}, of which the first is the product of the others."""
    tables = "".join(
        f'{name} = {{ unit = "1", meaning = "{meaning}" }}\n' for name, meaning in symbols.items()
    )
    return (
        f'id = "{id_}"\ntitle = "{title}"\nequations = ["{"{} = {} * {}".format(*symbols)}"]\n'
        f"notes = '''{notes}'''\nkeywords = {json.dumps(keywords)}\n[symbols]\n{tables}"
    )


FILES = {
    "formulas/sheet.toml": '[modules]\nswings = "Swings"\nsolids = "Solids"\n',
    "formulas/swings/a.toml": record(
        "F1.01",
        "Period of a swing",
        {"T": "period", "T_0": "small swing's period", "c": "correction"},
        r"At large amplitudes it grows as $1 + \frac{A^2}{16}$, more slowly than one might fear.",
    ),
    "formulas/swings/b.toml": record(
        "F1.02",
        "Four stages",
        {"t": "time", "N": "number of steps", "h": "time step"},
        "Its accuracy hardly depends on the period.",
        ["Runge-Kutta", "Ångström", "Gauß"],
    ),
    "formulas/solids/a.toml": record(
        "F10.01", "Hooke's law", {"sigma": "stress", "E": "modulus", "epsilon": "strain"}, "胡克定律"
    ),
    "formulas/solids/b.toml": record(
        "ideal-spin",
        "Spin about the centre of mass",
        {"L": "angular momentum", "I": "moment of inertia", "omega_n": "rate"},
        "The acceleration is nil.",
    ),
    "formulas/solids/c.toml": record(
        "F10.03", "Precession", {"M": "torque", "Omega": "rate of precession", "T_s": "spin"}
    ),
    "site/rig.md": "# The rig\n\nA bench.\n\n## Bearings\n\nGrease adds a drag of $b \\dot\\theta$ to the swing.\n",
}
ALL = ["F1.01", "F1.02", "F10.01", "F10.03", "ideal-spin"]
FOUND = {
    "large amplitude": ["F1.01"],
    "moment of inertia": ["ideal-spin"],
    "Runge-Kutta": ["F1.02"],
    "runge–kutta": ["F1.02"],
    "period,": ["F1.01", "F1.02"],
    "Why does my swing's period grow?": ["F1.01"],
    "center": ["ideal-spin"],
    "angstrom": ["F1.02"],
    "GAUSS": ["F1.02"],
    "timestep": ["F1.02"],
    "定律": ["F10.01"],
    "ratio": [],  # It is only a part of "acceleration".
    "iner": ["ideal-spin"],
    "modullus ": ["F10.01"],
    "T": ["F1.01", "F10.03"],
    "t": ["F1.02"],
    "I": ["ideal-spin"],
    "T₀": ["F1.01"],
    "σ": ["F10.01"],
    "sigma": ["F10.01"],
    r"$\omega_{n}$": ["ideal-spin"],
    "Ω": ["F10.03"],
    "F1": ["F1.01", "F1.02"],
    "f10.03.": ["F10.03"],
    "ideal-spin": ["ideal-spin"],
    "t = hN": ["F1.02"],
    "constructor": [],
    "(*": [],
    " ": ALL,
}


@pytest.fixture(scope="module")
def site(make_sheet):
    return publish(*make_sheet(FILES))


def shown_ids(page):
    return page.locator(".fs-entry:visible").evaluate_all("(all) => all.map((entry) => entry.dataset.id)")


def test_the_filter_ranks_whole_words_symbols_and_ids(site, visit):
    page = visit(site / "index.html")
    found = {}
    for query in FOUND:
        page.get_by_label("Filter by text").fill(query)
        found[query] = shown_ids(page)
    assert found == FOUND


def test_the_filter_names_an_unknown_word_and_offers_the_search(site, visit):
    page = visit(site / "index.html", width=375)
    page.get_by_label("Filter by text").fill("stress o")
    expect(page.locator(".fs-advice")).to_be_hidden()
    page.get_by_label("Filter by text").fill("hot stress")
    assert shown_ids(page) == ["F10.01"]
    expect(page.locator(".fs-advice")).to_contain_text("No formula mentions “hot”.")
    page.get_by_label("Filter by mark").select_option("checked")
    expect(page.locator(".fs-advice")).to_contain_text("Only formulas with another mark fit.")
    page.get_by_label("Filter by text").fill("grease")
    page.get_by_role("button", name="Search the lessons").click()
    expect(page.locator(".md-search-result__link[href$='rig.html#bearings']")).to_be_visible()


@pytest.mark.parametrize(
    ("address", "counted"), [("index.html", "1 of 5 formulas"), ("symbols.html", "1 of 15")]
)
def test_after_back_a_filter_shows_what_its_address_says(site, visit, address, counted):
    page = visit(site / address)
    box = page.get_by_label("Filter by text")

    def expect_stress():
        expect(page).to_have_url(re.compile(r"\?text=stress$"))
        expect(box).to_have_value("stress")
        expect(page.locator(".fs-filter output")).to_have_text(counted)

    box.fill("stress")
    page.evaluate("location.hash = 'elsewhere'")
    box.fill("period")
    page.go_back()
    expect_stress()
    page.locator("article a[href*='formulas/F10.01']:visible").first.click()
    page.wait_for_url("**/F10.01.html")
    page.go_back()
    expect_stress()


@pytest.mark.parametrize("width", [375, 1000, 1280])
def test_the_modules_stay_in_reach(frozen_site, visit, width):
    page = visit(frozen_site / "index.html", width=width)
    page.locator(".fs-entry").last.scroll_into_view_if_needed()
    if width < 1280:
        expect(page.get_by_role("button", name="Modules")).to_be_in_viewport()
        page.get_by_role("button", name="Modules").press("Enter")
    link = page.get_by_role("navigation", name="Modules").get_by_role("link").nth(1)
    expect(link).to_be_in_viewport()
    heading = page.get_by_role("heading", name=link.text_content())
    link.press("Enter")
    expect(heading).to_be_in_viewport()
    assert heading.evaluate(
        "(h) => h === document.elementFromPoint(h.getBoundingClientRect().x + 2, h.getBoundingClientRect().y + 2)"
    )
    assert page.locator(".fs-jump").is_visible() == (width == 1280)


def test_a_module_s_link_leaves_the_text_and_back_restores_it(site, visit):
    page = visit(f"{(site / 'index.html').as_uri()}?text=stress&symbols=on")
    page.get_by_role("link", name="Swings").click()
    expect(page.locator(".fs-entry.fs-full:visible")).to_have_count(len(ALL))
    page.go_back()
    expect(page.locator(".fs-entry:visible")).to_have_count(1)


def test_the_first_screen_says_what_the_mark_means(frozen_site, visit):
    page = visit(frozen_site / "index.html", width=375)
    expect(page.get_by_text("✓ checked means that the equation")).to_be_in_viewport(ratio=1)
    assert "\n“To 1" in page.locator(".fs-legend").inner_text()  # It is not said of the last mark alone.


def test_the_index_of_symbols_is_filtered_by_sign_meaning_and_id(site, visit):
    page = visit(site / "symbols.html")
    names = page.locator("tbody tr:visible code")
    every = names.all_text_contents()
    wanted = {
        "σ": ["sigma"],
        "T": ["T", "T_0", "T_s"],
        "time step": ["h"],
        "F10.03": ["M", "Omega", "T_s"],
        "": every,
    }
    for query, found in wanted.items():
        page.get_by_label("Filter by text").fill(query)
        assert names.all_text_contents() == found, query


def test_search_takes_pasted_text_finds_symbols_and_quotes_math(site, visit):
    page = visit(site / "sources.html")
    first = page.locator(".md-search-result__item").first
    for query, text in [
        ("σ", "F10.01 Hooke's law"),
        ("large amplitude", "it grows as 1 + A²/16, more slowly"),
        ("sigma", "σ: stress"),
        ("grease", "a drag of b θ\u0307 to the swing"),
        ("Runge-Kutta", "F1.02 Four stages"),
    ]:
        page.get_by_role("textbox", name="Search").fill(query)  # As in pasting, no key goes up.
        expect(first).to_contain_text(text)
    assert first.locator("mark").all_text_contents() == ["Runge", "Kutta"]
    page.keyboard.press("Enter")
    page.wait_for_url("**/formulas/F1.02.html")


def test_zensical_s_index_has_the_keywords_and_the_math(site, zensical_site, repository, tmp_path):
    (site.parents[1] / "mkdocs.yml").write_bytes((repository / "mkdocs.yml").read_bytes())
    index = json.loads((zensical_site(site.parents[1], tmp_path) / "search.json").read_bytes())
    text = json.dumps(index, ensure_ascii=False)
    assert [words for words in ("Runge-Kutta", "grows as 1 + A²/16", "σ") if words not in text] == []
