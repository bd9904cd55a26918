from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st

from formulasheet.equations.functions import FUNCTIONS
from formulasheet.equations.printers.latex import latex as to_latex
from formulasheet.equations.tree import Call, Name
from formulasheet.publish.mathml import can_typeset, mathml


def parsed(latex):
    return ElementTree.fromstring(str(mathml(latex)).replace(" data-search-exclude", ""))


def shown(latex):
    return "".join(parsed(latex).itertext())


def test_a_fraction_under_a_root_keeps_its_structure():
    assert "<msqrt><mfrac><mi>I</mi><mi>k</mi></mfrac></msqrt>" in mathml(r"\sqrt{\frac{I}{k}}")


@pytest.mark.parametrize(
    ("latex", "letters"), [(r"\Delta", "Δ"), (r"\mathrm{d}", "d"), (r"\mathrm{kg}", "kg")]
)
def test_capital_greek_and_roman_letters_are_upright(latex, letters):
    assert f'<mi mathvariant="normal">{letters}</mi>' in mathml(latex)


def test_bold_symbols_use_the_letters_that_every_browser_draws_bold():
    assert shown(r"\boldsymbol{q} \boldsymbol{\tau} \boldsymbol{M}") == "𝒒𝝉𝑴"


@pytest.mark.parametrize(
    ("latex", "spaces"), [(r"k \sin \theta", 2), (r"\sin^{2} \theta", 1), (r"x = \sin\left(a + b\right)", 0)]
)
def test_a_function_is_set_apart_from_its_neighbours(latex, spaces):
    assert len(list(parsed(latex).iter("mspace"))) == spaces


def test_every_letter_of_a_styled_word_has_its_style():
    assert shown(r"\mathcal{LT} \mathbb{RN} \mathfrak{Re}") == "ℒ𝒯ℝℕℜ𝔢"


def test_brackets_stretch_only_around_something_tall():
    assert 'stretchy="true"' in mathml(r"\left(\frac{a}{b}\right)")
    assert 'stretchy="true"' not in mathml(r"\left(a + b\right)")


def test_aligned_equations_make_a_table():
    latex = r"\begin{aligned} a &= b \\ c &= d \end{aligned}"
    assert len(list(parsed(latex).iter("mtr"))) == 2
    assert "&" not in shown(latex)


def test_markup_inside_text_stays_text():
    assert shown(r"\text{<script>alert(1)</script>}") == "<script>alert(1)</script>"


@pytest.mark.parametrize(
    "latex", [r"\href{javascript:x}{y}", r"\style{position:fixed}{y}", r"\class{a}{y}", r'\color{a" b="c}y']
)
def test_commands_set_no_link_style_or_class(latex):
    assert not any(element.attrib for element in parsed(latex).iter())


@pytest.mark.parametrize("latex", [r"\frac{", "x^", r"\newcommand{\a}{\a\a}\a", "{" * 5000])
def test_what_cannot_be_typeset_is_shown_as_typed(latex):
    assert mathml(latex) == f"<code>{latex}</code>"


PIECES = [
    "\\text",
    "\\mathrm",
    "\\hspace",
    "\\href",
    "\\left(",
    "\\right)",
    "\\frac",
    "&#x3C;",
    "<b>",
    "\\\\",
]


@given(st.lists(st.sampled_from([*PIECES, *"{}^_&<>\"' x1"]), max_size=12).map("".join))
def test_any_latex_gives_well_formed_math_and_nothing_else(latex):
    for element in parsed(latex).iter():
        assert element.tag == "code" or element.tag.startswith("m")
        assert not {"href", "style", "id"} & set(element.attrib)
        assert element.get("class") in (None, "fs-prime")


@pytest.mark.parametrize("base", [r"\begin{bmatrix} a \\ b \end{bmatrix}", r"\binom{a}{b}"])
@pytest.mark.parametrize("script", ["^{2}", "_{2}"])
def test_a_script_stands_on_the_whole_of_a_matrix_or_a_binomial(base, script):
    whole, two = parsed(base + script)[0]
    assert "".join(whole.itertext())[1:-1] == "ab" and two.text == "2"


def test_a_sum_has_its_limits_above_and_below_and_an_integral_beside_it():
    assert [part.tag for part in parsed(r"\sum_{a}^{b} \int_{a}^{b}")[0]] == ["munderover", "msubsup"]


def test_a_bar_is_as_wide_as_what_it_is_over():
    assert '<mo stretchy="true" lspace="0" rspace="0">‾</mo>' in mathml(r"\overline{a + b}")


@pytest.mark.parametrize("name", FUNCTIONS)
def test_every_function_is_typeset_with_commands_that_are_known(name):
    arguments = tuple(map(Name, "xy"[: len(FUNCTIONS[name].slopes)]))
    assert can_typeset(to_latex(Call(name, arguments)))
