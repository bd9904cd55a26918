"""Citations and their claims, and the ways between a citation and its source."""

import shutil

import pytest

from formulasheet.publish.site.publishing import publish

FILLER = "A line between two citations.\n\n" * 40
FILES = {
    "formulas/sources.toml": """
        ohm = { title = "Die galvanische Kette", authors = ["Ohm, Georg"], year = 1827 }
        film = { title = "Sparks", container = "Evening Lectures", url = "https://example.org/sparks" }
        table = { title = "Wire tables" }
        spare = { title = "Never cited" }
    """,
    "formulas/ohm.toml": """
        id = "E1.01"
        title = "Ohm's law"
        equations = ["V = I * R"]
        notes = "See [the table](#citation-2)."
        sources = [
          { key = "ohm", where = "p. 36", status = "read", claim = "Current grows with voltage." },
          { key = "table", claim = "Copper conducts well." },
        ]
        [symbols]
        V = { unit = "V", meaning = "voltage" }
        I = { unit = "A", meaning = "current" }
        R = { unit = "ohm", meaning = "resistance" }
    """,
    "site/deep/a wire.md": f"""# Wires

First @cite(ohm, p. 2, claim="Long, thin wires resist <b>more</b>.").

{FILLER}
@formula(E1.01)

{FILLER}
Again @cite(ohm, p. 2, claim="Long, thin wires resist <b>more</b>.").

{FILLER}
- @source(film, part 2, status=read) Worth an evening.
""",
    "site/odd.md": """# In a title @cite(film)

## In a heading @cite(film, part 3)

![In a picture's text @cite(film, part 4)](https://example.org/a.png) @cite(film, claim="")
""",
}
LESSON = "lessons/deep/a wire.html"
FOCUS_IS_IN_VIEW = """() => {
    const focused = document.activeElement, box = focused.getClientRects()[0];
    return focused.contains(document.elementFromPoint(box.left + 3, box.top + 8));
}"""


@pytest.fixture(scope="module")
def verified(make_sheet):
    return make_sheet(FILES)


@pytest.fixture(scope="module")
def site(verified):
    return publish(*verified)


def texts(locator):
    return [" ".join(text.split()) for text in locator.all_inner_texts()]


def press_enter_to_reach(page, anchor):
    page.keyboard.press("Enter")
    page.wait_for_function("(id) => document.activeElement?.id === id", arg=anchor)
    page.wait_for_function(FOCUS_IS_IN_VIEW)


def test_a_formulas_page_says_what_each_source_is_cited_for(site, visit):
    assert texts(visit(site / "formulas/E1.01.html").locator(".fs-sources > li")) == [
        "Ohm, Georg. Die galvanische Kette. 1827. Cited for: Current grows with voltage. (p. 36) read",
        "Wire tables. Cited for: Copper conducts well. listed",
    ]


def test_a_lessons_list_gives_each_claim_once_with_all_its_places(site, visit):
    assert texts(visit(site / LESSON).locator("[id='source.1'] .fs-use")) == [
        "Cited for: Long, thin wires resist <b>more</b>. (p. 2) listed ↑ text ↑ text",
        "Cited for: Current grows with voltage. (p. 36) read ↑ E1.01",
    ]


def test_an_item_to_watch_has_its_number_venue_and_status(site, visit):
    page = visit(site / LESSON)
    assert texts(page.locator("article li", has_text="Worth an evening")) == [
        "[3] Sparks. Evening Lectures. Part 2. read Worth an evening."
    ]
    assert texts(page.locator("[id='source.3']")) == ["Sparks. Evening Lectures. part 2 read ↑ text"]


def test_the_index_lists_what_cites_each_source_and_what_for(site, visit):
    page = visit(site / "sources.html")
    assert texts(page.locator("#source-ohm dd")) == [
        "E1.01 (p. 36, read): Current grows with voltage.",
        "Wires (p. 2, listed): Long, thin wires resist <b>more</b>.",
    ]
    assert texts(page.locator("#source-table dd"))[1] == "Wires, in the entry of E1.01"
    assert "Wires (part 2, read)" in texts(page.locator("#source-film dd"))
    assert texts(page.locator("#source-spare")) == ["Never cited."]


@pytest.mark.parametrize("width", [375, 1280])
def test_the_keyboard_goes_from_each_citation_to_its_source_and_back(site, visit, width):
    page = visit(site / LESSON, width=width)
    # Each line of the source has its status, and then its ways back.
    for anchor, tabs in (("citation.1.1", 2), ("citation.1.3", 3), ("citation.1.2", 5)):
        page.locator(f"[id='{anchor}']").focus()
        press_enter_to_reach(page, "source.1")
        for _ in range(tabs):
            page.keyboard.press("Tab")
        press_enter_to_reach(page, anchor)


@pytest.mark.parametrize(
    ("source", "name", "anchor", "text"),
    [
        ("table", "E1.01", "citation-2", "Copper conducts well."),
        ("table", "Wires", "citation.2.1", "[2]"),
        ("ohm", "Wires", "citation.1.1", "p. 2"),
        ("film", "Wires", "citation.3.1", "[3]"),
    ],
)
def test_cited_by_leads_the_keyboard_to_the_citation_itself(site, visit, source, name, anchor, text):
    page = visit(site / "sources.html")
    page.locator(f"#source-{source}").get_by_role("link", name=name).focus()
    press_enter_to_reach(page, anchor)
    assert text in texts(page.locator(":focus"))[0]


def test_no_link_leads_to_a_citation_that_has_no_place(verified, site, broken_links):
    assert not verified[1].formulas[0].misprints
    assert broken_links(site) == []
    assert (site / "lessons/odd.html").read_text(encoding="utf-8").count('id="citation.1.2"') == 1


def test_zensical_keeps_the_ways_back(verified, site, zensical_site, repository, broken_links, tmp_path):
    shutil.copy(repository / "mkdocs.yml", verified[0].root)
    built = zensical_site(verified[0].root, tmp_path)
    assert broken_links(built) == []
    assert (built / "lessons/odd.html").read_text(encoding="utf-8").count('id="citation.1.2"') == 1
