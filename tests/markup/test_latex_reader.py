"""LaTeX is shown with its meaning, or reported."""

import itertools
import string
import unicodedata
from xml.etree.ElementTree import Element, tostring

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from formulasheet.markup import signs
from formulasheet.markup.alphabets import ALPHABETS
from formulasheet.markup.builtin_macros import MACROS
from formulasheet.markup.latex import fault_in, read_latex


def tree(latex):
    assert fault_in(latex) is None
    return tostring(read_latex(latex), "unicode")


def letters(latex):
    return "".join(read_latex(latex).itertext()).replace("\u00a0", " ")


@pytest.mark.parametrize(
    ("latex", "shown"),
    [
        (r"\mathscr{E} \mathscr E \mathcal{E}", "ℰℰℰ"),
        (r"\mathbb{R1k} \mathfrak{Hg} \mathsf{A1} \mathtt{x0} \mathit{h}", "ℝ𝟙𝕜ℌ𝔤𝖠𝟣𝚡𝟶ℎ"),
        (r"\mathbf{v1\Gamma\epsilon\lambda}", "𝐯𝟏𝚪𝛜𝛌"),
        (r"\bm{v1\Gamma\phi\nabla\partial}", "𝒗𝟏𝚪𝝓𝛁𝝏"),
        (r"\bm{\mathcal{E}} \boldsymbol{\mathrm{x}} \bm{\mathsf{T}} \bm{\mathfrak{g}}", "𝓔𝐱𝗧𝖌"),
        (r"\mathbf{a \mathrm{b} c} {\bf d} e \mathbf12", "𝐚b𝐜𝐝e𝟏2"),
        (r"\not= \not\in \not\equiv \not< \not\subset \not\approx \not\mid \not\to", "≠∉≢≮⊄≉∤↛"),
        (r"\text{if $x \le 1$ or \textbf{so}, 5\% of Schr\"odinger}", "if x≤1 or 𝐬𝐨, 5% of Schrödinger"),
        (r"f' f'' f'''", "f′f″f‴"),
        ("a % a remark\n+ b", "a+b"),
    ],
)
def test_letters_and_signs(latex, shown):
    assert letters(latex) == shown


@pytest.mark.parametrize("letter", string.ascii_letters)
def test_every_alphabet_has_every_letter_and_no_two_look_alike(letter):
    commands = {family: command for command, family in ALPHABETS.items()}.values()
    assert len({tree(f"{command}{{{letter}}}") for command in commands}) == len(commands)
    assert {unicodedata.normalize("NFKC", letters(f"{command} {letter}")) for command in commands} == {letter}


def test_no_mark_is_lost_or_taken_for_another():
    marks = [*signs.ACCENTS, *signs.OVER, *signs.UNDER, *signs.LOOKS, *signs.ARROWS, r"\not", r"\bm", ""]
    for base in ("x", r"\mathbb{R}", r"\propto"):
        assert len({tree(f"{mark}{{{base}}}") for mark in marks}) == len(marks)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (r"\upmu", r"\mu"),
        (r"\varDelta", r"\Delta"),
        (r"\textcolor{red}{x}", "x"),
        (r"a \\ b", "a b"),
        (r"\cancelto{0}{x}", r"\cancel{x}"),
        (r"\overset{a}{b}", r"\underset{a}{b}"),
        (r"\begin{array}{c|c} a & b \end{array}", r"\begin{array}{cc} a & b \end{array}"),
        (r"\begin{array}{c} a \\ \hline b \end{array}", r"\begin{array}{c} a \\ b \end{array}"),
    ],
)
def test_what_differs_in_print_differs_here(one, other):
    assert tree(one) != tree(other)


@pytest.mark.parametrize(
    ("short", "long"),
    [
        (r"\frac12 x^23", r"\frac{1}{2} x^{2} 3"),
        (r"x_\mathrm{a}'^2", r"x_{\mathrm{a}}^{\prime 2}"),
        (r"{a \over b}", r"\frac{a}{b}"),
        (
            r"\begin{aligned} a &= b \\[2pt] c &= d \\ \end{aligned}",
            r"\begin{split} a &= b \\ c &= d \end{split}",
        ),
        (r"\sum_{\substack{i \\ j}}", r"\sum_{\begin{subarray}{c} i \\ j \end{subarray}}"),
        (r"\operatorname{sin} x", r"\sin x"),
        (r"\operatorname*{max}_i x", r"\max_i x"),
        (r"\dv[2]{x}{t}", r"\frac{\mathrm{d}^2 x}{\mathrm{d} t^2}"),
        (r"\pdv{f}{x}{y}", r"\frac{\partial^2 f}{\partial x \partial y}"),
        (r"\abs{x} \vb*{v} \qty(a)", r"\left|x\right| \bm{v} \left(a\right)"),
        (r"\braket{a}{b}", r"\left\langle a \middle| b \right\rangle"),
        (r"\SI{9.81}{\metre\per\second\squared}", r"9.81\,\mathrm{m}\,\mathrm{s}^{-2}"),
        (r"\qty{1,5e-03}{\kilo\ohm}", r"1.5 \times 10^{-3}\,\mathrm{kΩ}"),
        (r"\SI{2 +- 0.1}{kg.m}", r"(2 \pm 0.1)\,\mathrm{kg\,m}"),
        (r"\si{\per\cubic\milli\metre}", r"\mathrm{mm}^{-3}"),
    ],
)
def test_two_spellings_of_one_thing(short, long):
    assert tree(short) == tree(long)


@pytest.mark.parametrize(
    ("latex", "cause"),
    [
        (r"\vect{v}", r"\vect is not known"),
        (r"\text{a \mine b}", r"\mine is not known"),
        (r"\mathbf{\mine}", r"\mine is not known"),
        (r"\mathfoo{x}", r"\mathfoo is not known"),
        (r"\href{a}{b}", r"\href is not known"),
        (r"\def\a{b}", "defines a macro"),
        (r"\begin{tikzcd} a \end{tikzcd}", "tikzcd is not known"),
        (r"\begin{cases} a \end{matrix}", "is not closed"),
        (r"\mathbb{\alpha}", "no double-struck α"),
        (r"\frac{a}", "lacks an argument"),
        (r"\frac{a}{b", "is not closed"),
        ("a} + b", "has no {"),
        (r"\left( a", "is not closed"),
        ("a & b", "& has no"),
        ("x^a^b", "two superscripts"),
        ("5% of x", "comment"),
        ("5% of x\n+ y", "comment"),
        (r"\div\vb{E} = 0", "nothing to divide"),
        (r"\si{\furlong}", "no unit"),
        (r"\num[round-precision=1]{1.26}", "not carried out"),
        (r"\expval{" * 40 + "a" + "}" * 40 + r"\mine", "not known"),
        (r"\dyad{" * 40 + "a" + "}" * 40, "too long"),
    ],
)
def test_what_cannot_be_shown_is_named(latex, cause):
    assert cause in fault_in(latex).cause


CORE = {
    "mrow",
    "mi",
    "mn",
    "mo",
    "mtext",
    "mspace",
    "mfrac",
    "msqrt",
    "mroot",
    "mstyle",
    "mpadded",
    "mphantom",
}
CORE |= {"msub", "msup", "msubsup", "munder", "mover", "munderover", "mtable", "mtr", "mtd"}
PIECES = [*sorted(MACROS), *ALPHABETS, *signs.TEXT_FAMILIES, r"\not", r"\left", r"\right", r"\sqrt", r"\bf"]
PIECES += [
    r"\begin{array}",
    r"\end{array}",
    r"\mathrel",
    r"\mathop",
    r"\genfrac",
    r"\color",
    r"\hspace",
    "\\\\",
]


@settings(max_examples=500)
@given(st.lists(st.sampled_from(PIECES) | st.sampled_from([*"{}[]^_&$'*( x1", "{x}", "{}"]), max_size=8))
def test_any_latex_is_a_fault_or_mathml_core(pieces):
    found = read_latex(" ".join(pieces))
    for element in found.iter() if isinstance(found, Element) else ():
        assert element.tag in CORE and element.get("mathvariant", "normal") == "normal"
    assert isinstance(found, Element) or found.remedy


def test_every_sign_and_function_can_be_shown():
    assert not [name for name in itertools.chain(signs.SIGNS, signs.FUNCTIONS) if fault_in(f"a {name}{{x}}")]
