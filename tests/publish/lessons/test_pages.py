"""Pages with no worked example: text, IDs, citations and links."""

import re
import string

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from formulasheet import SheetError
from formulasheet.publish.lessons.lesson import LessonReader
from sheets import OHM, check


@pytest.fixture
def page(circuits, pages_of):
    return lambda text: pages_of(circuits({"site/a.md": text}))[0]["lessons/a.md"]


@pytest.fixture
def problems(circuits, pages_of):
    def found(files):
        with pytest.raises(SheetError) as caught:
            pages_of(circuits(files))
        return str(caught.value).splitlines()

    return found


def test_a_sheet_needs_no_pages(circuits, pages_of):
    assert pages_of(circuits()) == ({}, {})


def test_the_first_heading_is_the_title_and_the_first_paragraph_the_summary(page):
    lesson = page("# On *Ohm* & `co`\n\nFirst\nwords.\n\n# Another\n")
    assert (lesson.title, lesson.summary) == ("On Ohm & co", "First words.")
    assert "<h1" not in lesson.body and '<h2 id="another"' in lesson.body
    assert page("No heading.").title == "a"


def test_an_id_in_prose_becomes_a_link_and_a_use(page):
    lesson = page("See E1.02. Or [the law](E1.01).")
    assert '<a href="../formulas/E1.02.html">E1.02</a>.' in lesson.body
    assert '<a href="../formulas/E1.01.html">the law</a>' in lesson.body
    assert lesson.uses == ("E1.02", "E1.01")


@pytest.mark.parametrize(
    ("typed", "seen"),
    [
        (r"\@value(x)", "@value(x)"),
        ("`@value(x) E1.01 E9.99`", "@value(x) E1.01 E9.99"),
        ("```\n@formula(E1.01)\n```", "@formula(E1.01)"),
        ("~~~\n@step(x)\n~~~", "@step(x)"),
        ("Code:\n\n    @budget(x)", "Code: @budget(x)"),
        (r"$\text{@value(x)}$", "@value(x)"),
        ("{{ x }} {% if %} {#a} ${7*7} {{{", "{{ x }} {% if %} {#a} ${7*7} {{{"),
        (r"\frac{{a}}{b} outside math", r"\frac{{a}}{b} outside math"),
        ("ann@example(org) and A@B(x)", "ann@example(org) and A@B(x)"),
        (r"E1\.01 and E9\.99", "E1.01 and E9.99"),
        ("<script>alert(1)</script>", "<script>alert(1)</script>"),
        ("[x](javascript:alert(1))", "[x](javascript:alert(1))"),
        ("$5 or $6", "$5 or $6"),
    ],
)
def test_what_only_looks_like_a_directive_stays_text(page, text_of, typed, seen):
    body = page(typed).body
    assert text_of(body) == seen
    assert "<a " not in body and "<script" not in body


def test_braces_in_math_are_typeset(page):
    assert "<mfrac>" in page(r"So $\frac{{a}}{x^{{2}}}$.").body


def test_display_math_may_have_lines_that_look_like_markdown(page, text_of):
    body = page("So\n$$\na\n=\n+ b\n- c\n$$\nand on.").body
    assert text_of(body) == "So a=+b−c not tested and on." and '<math display="block"' in body


def test_front_matter_is_left_out_and_keeps_the_line_numbers(page, problems):
    assert page("---\ntitle: Old\n---\n# New\nText").body.strip() == "<p>Text</p>"
    assert problems({"site/a.md": "---\ntitle: Old\n---\n@cite(x)"})[0].startswith("site/a.md:4:")


def test_escaped_text_is_shown_as_it_was_typed(circuits, text_of):
    sheet = circuits()
    pieces = st.sampled_from(
        [*string.punctuation, "@value(x)", "E1.01", "E7.7", "a", " ", "&amp;", "<b>", "$x$"]
    )

    @settings(max_examples=150)
    @given(st.lists(pieces, max_size=12).map("".join))
    def check(text):
        escaped = re.sub(f"[{re.escape(string.punctuation)}]", r"\\\g<0>", text)
        lesson = LessonReader(sheet, {}, "a.md", None).read(f"Text {escaped}")
        assert (text_of(lesson.page.body), lesson.problems) == (" ".join(f"Text {text}".split()), ())

    check()


def test_citations_are_numbered_by_first_use_on_each_page(circuits, pages_of, text_of):
    first = 'A @cite(gum, §5.1, status=read), b@cite(film).\n@formula(E1.01)\nC @cite(gum, "§7, eq. (2)").'
    pages, _ = pages_of(circuits({"site/a.md": first, "site/b.md": "@cite(ohm, eq. (4))"}))
    a, b = (text_of(pages[f"lessons/{name}.md"].body) for name in "ab")
    assert re.findall(r"\[\d.*?\]", a) == ["[1, §5.1]", "[2]", "[3, p. 36]", "[1, §7, eq. (2)]"]
    assert re.search(
        r"Sources The Guide\. §5\.1 read ↑ text §7, eq\. \(2\) listed ↑ text A <b>film</b>"
        r".* Ohm, Georg.*p\. 36 read ↑ E1",
        a,
    )
    assert b.startswith("[1, eq. (4)] Sources Ohm") and "Guide" not in b
    body = pages["lessons/a.md"].body
    assert set(re.findall(r'href="#([^"]*)', body)) == set(re.findall(r'<(?:li|a) [^>]*id="([^"]*)', body))


def test_an_entry_shows_the_equation_and_the_mark(page, text_of):
    lesson = page("- In a list:\n  @formula(E1.01)\n")
    assert re.search("E1.01 Ohm's law.*V=IR.*○ unchecked", text_of(lesson.body))
    assert lesson.uses == ("E1.01",)


def test_a_list_to_read_gives_each_source_its_number_link_and_status(page, text_of):
    body = page("- @source(ohm, chapter 2, status=read) Hard going.\n- @source(film)").body
    assert text_of(body).startswith(
        "[1] Ohm, Georg. Die galvanische Kette. 1827. Chapter 2. read Hard going. [2] A <b>film</b>."
    )
    assert set(re.findall('href="([^"]*:[^"]*)', body)) == {"https://example.org"}


def test_every_problem_of_every_page_is_named_with_its_line(problems):
    text = """\
        # Title

        Fine so far,
        but E1.03 is unknown,
        and so is @cite(gun).

        @formula(E1.1)

        | a | b |
        |---|---|
        | 1 | @value(x) |

        > @valeu(x)
        > @cite(gum, status=seen)
        - @step(x) in a sentence
        - @value(x, digits=many)
        - $\\fracc{1}{2}$

        [gone](other.md) and
        ![gone](figure.png) and
        [wrong](b.md#nowhere)
        @value(x
    """
    expected = {
        4: "no formula has the ID 'E1.03'",
        5: "no source has the key 'gun'. Did you mean 'gum'?",
        7: "no formula has the ID 'E1.1'. Did you mean 'E1.01'?",
        11: "the page has no worked example to give 'x'. Write one in site/a.py.",
        13: "'@valeu' is no directive. Did you mean 'value'?",
        14: "'seen' is no status",
        15: "@step cannot stand in a sentence",
        16: "digits=many is no number",
        19: "the link to 'other.md' leads nowhere",
        20: "the link to 'figure.png' leads nowhere",
        21: "'b' has no heading '#nowhere'",
        22: "the bracket of '@value(' is not closed",
    }
    starts = [f"site/a.md:{line}: {cause}" for line, cause in expected.items()] + ["site/b.md:1: no source"]
    found = problems({"site/a.md": text, "site/b.md": "@source(x)"})
    assert [line[: len(start)] for line, start in zip(found, starts, strict=True)] == starts


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ("@value()", "lacks its name"),
        ("@value(x, mm)", "no place for 'mm'"),
        ("@value(x, units=mm)", "Did you mean 'unit'?"),
        ("@value(x, digits=2, digits=3)", "given 'digits' twice"),
        ("@value(x, digits=0)", "from 1 to 17"),
        ("@cite(gum, §5, eq. 2)", "double quotes"),
        ("@formula(__import__('os').getcwd())", "no formula has the ID '__import__('os').getcwd()'"),
    ],
)
def test_a_faulty_directive_says_what_is_wrong(problems, typed, cause):
    (found,) = problems({"site/a.md": typed})
    assert found.startswith("site/a.md:1: ") and cause in found


def test_images_and_linked_files_are_published_and_drafts_are_not(circuits, pages_of):
    files = {
        "site/a.md": "# A\n## The end\n[log](my%20log.csv) [run](runs/one.md) [all](../evidence.html)",
        "site/runs/one.md": "![the fit](fit.png) E1.01 [back](../a.md#the-end)",
        **{f"site/{name}": b"data" for name in ("my log.csv", "runs/fit.png", "spare.svg", "private.txt")},
        **{f"site/{name}": "@oops(" for name in ("_draft.md", ".#a.md", "README.md", "_old/b.md")},
    }
    pages, published = pages_of(circuits(files))
    assert list(pages) == ["lessons/a.md", "lessons/runs/one.md"]
    assert published.pop("lessons/spare.svg").startswith(b"<svg")
    assert published == {f"lessons/{name}": b"data" for name in ("my log.csv", "runs/fit.png")}
    addresses = re.findall('(?:href|src)="([^"]*)', pages["lessons/runs/one.md"].body)
    assert addresses == ["fit.png", "../../formulas/E1.01.html", "../a.html#the-end"]


def test_no_file_from_outside_the_folder_is_published(circuits, problems, tmp_path):
    (tmp_path / "outside.png").write_bytes(b"not the sheet's")
    root = circuits({"site/a.md": "[record](../formulas/ohm.toml)"}).root
    try:
        (root / "site" / "figure.png").symlink_to(tmp_path / "outside.png")
    except OSError:
        pytest.skip("this account cannot make symbolic links")
    first, second = problems({})
    assert "leads nowhere" in first and second.startswith(
        "site/figure.png:1: this is a link to a file outside"
    )


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_page_saved_on_windows_reads_the_same(page, encoding):
    text = "# Größe\n\n@formula(E1.01)\n\nSee @cite(gum, “§5, 6”).\n"
    assert page(text.replace("\n", "\r\n").encode(encoding)) == page(text)


def test_an_id_with_no_digit_is_a_use_too(circuits, pages_of):
    sheet = circuits({"formulas/o.toml": OHM.replace("E1", "ohms-law"), "site/a.md": "See ohms-law."})
    assert pages_of(sheet)[0]["lessons/a.md"].uses == ("ohms-law",)


def test_a_page_may_link_to_whatever_the_site_always_has(problems):
    checked = OHM + check("rows = [{ V = 6, I = 2, R = 3 }]")
    text = "[a](../reports/E1.html) [b](../sheet.json) [c](../sources.bib) [d](../reports/E1.01.html)"
    (found,) = problems({"formulas/o.toml": checked, "site/a.md": text})
    assert "'../reports/E1.01.html' leads nowhere" in found
