"""Markup of every kind, typed into every field, stays text in the site of either builder."""

import json

import pytest

from formulasheet.publish.site.publishing import publish

MARKUP = """<script>alert(1)</script><img src=x onerror=alert(2)>"'|{{ 7*7 }}{: #z }\\n\\ &amp;*e*[l](javascript:x)"""
FENCES = '\n\n```\n</div>\n--8<-- "mkdocs.yml"\n```\n# x\n[TOC]\n'
FIELDS = {
    "index.html": ["sheet", "description", "module", "title"],
    "reports/H1.html": ["title", "check", "goal", "limits", "why", "setting", "docstring", "excuse"],
    "evidence.html": ["title"],
    "symbols.html": ["meaning"],
    "sources.html": ["source", "author", "note", "url", "doi", "where", "claim"],
    "formulas/H1.html": [
        *("title", "module", "meaning", "check", "why", "excuse", "sweep", "swept", "where", "sources_note"),
        *("source", "author", "container", "publisher", "year", "url", "claim"),
    ],
}


def typed(field):
    return f"{field}:{MARKUP}"


def quoted(field):
    return json.dumps(typed(field) + FENCES)


FILES = {
    "formulas/sheet.toml": f"""
title = {quoted("sheet")}
description = {quoted("description")}
sources_note = {quoted("sources_note")}
modules = {{ "a & b" = {quoted("module")} }}
""",
    "formulas/sources.toml": f"""
[k]
title = {quoted("source")}
authors = [{quoted("author")}]
container = {quoted("container")}
publisher = {quoted("publisher")}
year = {quoted("year")}
note = {quoted("note")}
url = {json.dumps("javascript:" + typed("url"))}
doi = {quoted("doi")}
""",
    "formulas/a & b/h.toml": f"""
id = "H1"
title = {quoted("title")}
equations = ["y = 3 * x"]
notes = {json.dumps(f"{MARKUP} $" + chr(92) + f"text{{<script>alert(3)</script>}}$ {FENCES}")}
sources = [{{ key = "k", where = {quoted("where")}, claim = {quoted("claim")} }}]
excused = [{{ error = "1.1 * y = 3 * x", why = {quoted("excuse")} }}]
[symbols]
y = {{ unit = "m", meaning = {quoted("meaning")}, latex = '\\text{{</math><script>alert(4)</script>}}' }}
x = {{ unit = "m", meaning = "x", example = 2, range = [1, 5], latex = '\\href{{javascript:alert(5)}}{{x}}' }}
[[checks]]
title = {quoted("check")}
kind = "simulation"
run = "h.py:triple"
tolerance = 0.15
settings = {{ label = {quoted("setting")} }}
why = {quoted("why")}
goal = {quoted("goal")}
limits = {quoted("limits")}
[[sweeps]]
title = {quoted("sweep")}
run = "h.py:bend"
over = "k"
unit = "1"
meaning = {quoted("swept")}
range = [0.0001, 0.1]
""",
    "checks/h.py": f'''
def triple(x, label):
    r"""{typed("docstring")}{FENCES}"""
    return {{"y": x + x + x}}

def bend(x, k):
    return {{"y": 3 * x * (1 + k)}}
''',
}


@pytest.fixture(scope="module", params=["mkdocs", "zensical"])
def site(request, published, zensical_site, tmp_path_factory, repository):
    if request.param == "mkdocs":
        return published
    settings = (repository / "mkdocs.yml").read_text(encoding="utf-8")
    (published.parents[1] / "mkdocs.yml").write_text(
        settings.replace("  - Lessons: lessons.md\n", ""), encoding="utf-8"
    )
    return zensical_site(published.parents[1], tmp_path_factory.mktemp("zensical"))


@pytest.fixture(scope="module")
def published(make_sheet):
    return publish(*make_sheet(FILES))


def test_every_field_is_shown_as_it_was_typed(site, visit):
    page = visit("about:blank", width=375)
    for address, fields in FIELDS.items():
        page.goto((site / address).as_uri())
        text = page.locator("article").text_content()
        assert [field for field in fields if typed(field) not in text] == [], address
        scripts = "article script:not([type], [src^='assets/'])"
        assert page.locator(f"article img, #z, [href^='javascript'], {scripts}").count() == 0
        assert page.evaluate("document.documentElement.scrollWidth") <= 375
    assert typed("title") in page.title()
    assert page.locator("article p", has_text="<script>alert(1)</script><img").first.is_visible()
    assert "<script>alert(3)</script>" in page.locator("mtext").all_text_contents()
    assert "</math><script>alert(4)</script>" in page.locator(".fs-statement").text_content()


def test_search_results_stay_text(published, visit):
    page = visit(published / "index.html")
    page.get_by_role("textbox", name="Search").press_sequentially("H1")
    result = page.locator(".md-search-result__item", has_text="<script>alert(1)</script>").first
    result.wait_for()
    assert result.locator("img, script").count() == 0


def test_no_link_is_broken_or_unsafe(site, broken_links):
    assert broken_links(site) == []


def test_the_json_gives_the_text_back(published):
    text = (published / "sheet.json").read_text(encoding="utf-8")
    assert json.loads(text)["formulas"][0]["title"] == typed("title") + FENCES
    assert "<" not in text
