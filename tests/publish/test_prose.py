import pytest

from formulasheet.markup.markdown import new_parser
from formulasheet.publish.prose import mentions, rendered

IDS = {"F6.07", "F6.09", "energy"}


def prose(text, ids, top="../"):
    return rendered(new_parser().parse(text), ids, top, headings=False)


def test_markdown_and_math_do_not_disturb_each_other():
    html = prose(r"*Both* $a_1 * b_1$ and $a_2 * b_2$", IDS)
    assert html.count("<em>") == 1
    assert html.count("<msub>") == 4


@pytest.mark.parametrize("text", ["costs $5 or $6", r"\$x\$", "`$x$`", "a lone $"])
def test_dollars_that_are_no_math_stay(text):
    assert "<math" not in prose(text, IDS)
    assert "$" in prose(text, IDS)


def test_display_math_scrolls_in_its_own_box():
    assert 'fs-display"><math display="block"' in prose("$$\nx = 1\n$$", IDS)


def test_raw_html_is_text():
    assert prose("<script>x</script> <b onclick='y'>", IDS) == (
        "<p>&lt;script&gt;x&lt;/script&gt; &lt;b onclick='y'&gt;</p>\n"
    )


@pytest.mark.parametrize(
    "address",
    ["javascript:alert(1)", "JaVaScRiPt:x", "java&#115;cript:x", "data:image/png,x", "file:///x", "//host/x"],
)
def test_an_unsafe_link_is_not_made(address):
    assert "<a" not in prose(f"[a]({address}) <{address}> ![b]({address})", IDS)


@pytest.mark.parametrize(
    ("typed", "address"),
    [
        ("https://example.org/a.md", "https://example.org/a.md"),
        ("mailto:a@example.org", "mailto:a@example.org"),
        ("../lessons/one.md#part", "../lessons/one.html#part"),
        ("energy", "../formulas/energy.html"),
    ],
)
def test_safe_links_are_kept(typed, address):
    assert f'<a href="{address}">' in prose(f"[a]({typed})", IDS)


def test_a_picture_on_another_host_becomes_a_link():
    html = prose("![the rig](https://example.org/rig.png)", IDS)
    assert html == '<p><a href="https://example.org/rig.png">the rig</a></p>\n'


def test_ids_become_links_except_in_code_links_and_longer_words():
    text = "Use F6.09. Not F6.071, `F6.07`, [F6.07](https://example.org) or energy."
    assert mentions(text, IDS) == ("F6.09",)
    assert '<a href="formulas/F6.09.html">F6.09</a>. Not' in prose(text, IDS, top="")


def test_headings_in_notes_rank_below_those_of_the_page():
    assert prose("# Big", IDS).strip() == "<h4>Big</h4>"


def test_equal_headings_get_different_anchors():
    html = rendered(new_parser().parse("## Same\n\n## Same"), IDS, "", headings=True)
    assert 'id="same"' in html
    assert 'id="same-2"' in html
