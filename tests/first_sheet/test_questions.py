"""A student's own words lead to the right formula, in the sheet's filter and in the search box."""

import tomllib
from pathlib import Path

import pytest

SETS = tomllib.loads(Path(__file__).with_name("questions.toml").read_text(encoding="utf-8"))
ASK = """async ([questions, box, results]) => {
    const field = document.querySelector(box), port = formulasheetSearch.port1, found = {};
    for (const question of questions) {
        const answered = new Promise((done) => port.addEventListener("message", done, { once: true }));
        field.value = question;
        field.dispatchEvent(new Event("input", { bubbles: true }));
        if (field.matches(".md-search__input")) await answered;
        found[question] = [...document.querySelectorAll(results)].slice(0, 3).map((link) => link.pathname);
    }
    return found;
}"""
WAYS = {
    "filter": (".fs-filter [type=search]", ".fs-found .fs-entry-name > a"),
    "search": (".md-search__input", ".md-search-result__item > a:first-child"),
}


@pytest.mark.parametrize("way", WAYS)
def test_27_of_each_30_questions_find_their_formula_among_the_first_three(first_site, visit, way):
    page = visit(first_site / "index.html")
    page.get_by_role("textbox", name="Search").fill("pendulum")
    page.locator(".md-search-result__item").first.wait_for()
    for questions in SETS.values():
        found = page.evaluate(ASK, [list(questions), *WAYS[way]])
        missed = [
            question
            for question, ids in questions.items()
            if not {Path(path).stem for path in found[question]} & set(ids)
        ]
        assert len(questions) == 30
        assert len(missed) <= 3, missed
