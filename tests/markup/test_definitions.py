"""Authors' macros, from their definitions to the math with them written out."""

from xml.etree.ElementTree import tostring

import pytest
from hypothesis import given
from hypothesis import strategies as st

from formulasheet.markup.definition_reader import DEFINING, read_definition
from formulasheet.markup.definitions import COMMAND, expanded
from formulasheet.markup.latex import read_latex
from formulasheet.markup.scanner import LatexFault, LatexScanner


def defined(preamble):
    macros, scanner = {}, LatexScanner(preamble)
    while scanner.peek():
        macros |= read_definition(scanner.match(COMMAND)[0], scanner, macros)
    return macros


@pytest.mark.parametrize(
    ("preamble", "typed", "written"),
    [
        (r"\newcommand{\R}{\mathbb{R}}", r"\R^2 \Re", r"\mathbb{R}^2 \Re"),
        (r"\newcommand*\pd[2]{\frac{d#1}{d#2}}", r"\pd{x^2} t", r"\frac{dx^2}{dt}"),
        (r"\newcommand{\p}[2][2]{#2^{#1}}", r"\p{x} \p[n]{y} \p [{]}] z", r"x^{2} y^{n} z^{]}"),
        (r"\newcommand{\p}[1][0]{x_#1}", r"\p + 1", "x_0 + 1"),
        (r"\newcommand{\f}[1]{\alpha#1b}", r"\f{x} \f\pi", r"\alpha xb \alpha \pi b"),
        (r"\newcommand{\f}[1]{#1}", r"\pi\f{r} \f{\pi}r", r"\pi r \pi r"),
        (r"\newcommand{\n}{}", r"\pi\n{}r", r"\pi{}r"),
        (r"\def\s{a+b}", r"\frac\s\s \s", r"\frac{a+b}{a+b} a+b"),
        (r"\def\s{a+b}", r"\frac{\s}\s\frac1\s", r"\frac{a+b}{a+b}\frac1{a+b}"),
        (r"\def\s{a+b}", r"x^\s_\s \sqrt[3]\s \dot\s", r"x^{a+b}_{a+b} \sqrt[3]{a+b} \dot{a+b}"),
        (r"\def\s{a+b}", r"x^*\s x_1\s \frac12\s", r"x^*a+b x_1a+b \frac12a+b"),
        (r"\def\s{a+b}\def\t{\s}", r"x^\t", "x^{a+b}"),
        (r"\def\r{\mathrm}", r"x_\r{eff}", r"x_\mathrm{eff}"),
        (r"\def\v#1{\mathbf{#1}}", r"\dot\v x", r"\dot{\mathbf{x}}"),
        (r"\def\l{\langle}", r"\left\l x\right.", r"\left\langle x\right."),
        (r"\newcommand{\k}{\ensuremath{k_B}\xspace}", r"\k T", "k_BT"),
        (r"\newcommand{\k}{\ensuremath{k_B}}", r"\text{per \k}", r"\text{per \ensuremath{k_B}}"),
        (r"\def\w{wall\xspace}", r"\text{\w side, \w.}", r"\text{wall\ side, wall.}"),
        (r"\def\f(#1,#2){#1/#2}", r"\f(a+1,{b,c})", "a+1/b,c"),
        (r"\let\old\vec \renewcommand{\vec}[1]{\old{\mathbf{#1}}}", r"\vec x", r"\vec{\mathbf{x}}"),
        (r"\def\a{1}\let\b=\a\def\a{2}", r"\a\b", "21"),
        (r"\let\t\phi\let\phi\varphi\let\varphi\t", r"\phi\varphi", r"\varphi\phi"),
        (r"\let\div\relax\DeclareMathOperator{\div}{div}", r"\div", r"\operatorname{div}"),
        (r"\DeclareMathOperator*{\best}{arg\,max}", r"\best_x", r"\operatorname*{arg\,max}_x"),
        (r"\DeclarePairedDelimiter\n\lVert\rVert", r"\n*{x}", r"\left\lVert x\right\rVert"),
        (r"\DeclarePairedDelimiter{\p}{(}{)}", r"\p[\big]{x}", r"\left(x\right)"),
        (r"\DeclareRobustCommand{\abs}[1]{A(#1)}", r"\abs{x}", "A(x)"),
        (r"\NewDocumentCommand{\p}{O{2} m}{#2^#1}", r"\p{x}\p[3]y", "x^2y^3"),
        (r"\def\a{1}\providecommand{\a}{2}\providecommand{\b}{3}", r"\a\b", "13"),
        (r"\providecommand{\vec}[1]{#1}", r"\vec x", r"\vec x"),
        (r"\def\d{\ifmmode^\circ\else$^\circ$\fi}", r"90\d", r"90^\circ"),
        (r"\def\my@x{y}\def\x{\my@x}", r"\x", "y"),
        (
            r"\newenvironment{m}{\begin{matrix}}{\end{matrix}}",
            r"\begin{m}1\end{m}",
            r"\begin{matrix}1\end{matrix}",
        ),
        (r"\def\a{\# 1\iff}", r"x\\a \a", r"x\\a \# 1\iff"),
        (r"\def\a{\a}", "x % \\a\n+ 1", "x % \\a\n+ 1"),
    ],
)
def test_a_macro_is_written_out(preamble, typed, written):
    assert " ".join(expanded(typed, defined(preamble)).split()) == " ".join(written.split())


@pytest.mark.parametrize(
    ("preamble", "cause"),
    [
        (r"\def\a{\a}", "does not end"),
        (r"\def\a{x\b}\def\b{\a y}", "does not end"),
        (r"\def\a#1{\a{#1#1}}", "does not end"),
        (
            "".join(
                rf"\def\{a}{{\{b}\{b}}}"
                for a, b in zip("abcdefghijklmnopqrst", "bcdefghijklmnopqrstu", strict=True)
            ),
            "does not end",
        ),
        (r"\newcommand{\a}[1]{\ifx#1x 1\else 2\fi}", r"uses \ifx"),
        (r"\newcommand{\a}[1]{\csname #1\endcsname}", r"uses \csname"),
        (r"\newcommand{\a}{\@ifstar\b\c}", r"uses \@ifstar"),
        (r"\NewDocumentCommand{\a}{s m}{#2}", "kind 's'"),
        (r"\def\a#1 to#2{#1}", "set off"),
        (r"\edef\a{\b}", r"defined by \edef"),
        (r"\newcommand{\a}[2]{#1#2}", "lacks an argument"),
    ],
)
def test_what_cannot_be_written_out_is_refused_only_where_it_is_used(preamble, cause):
    macros = defined(preamble)
    assert expanded("x + 1", macros) == "x + 1"
    with pytest.raises(LatexFault) as raised:
        expanded(r"\a{x}", macros)
    assert cause in raised.value.cause


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (r"\mbox{\boldmath $\omega$}", r"\boldsymbol{\omega}"),
        (r"\arrowvert x \qedhere", "| x"),
        (r"a \\ \intertext{so} b", r"a \\ \text{so} \\ b"),
    ],
)
def test_commands_that_authors_macros_are_made_of(one, other):
    assert tostring(read_latex(one)) == tostring(read_latex(other))


PIECES = st.sampled_from([*"{}[]^_$*# x1%\n\\", r"\a", r"\b", "#1", "{#1}", "[1]", r"\frac", r"\text", "{m}"])


@given(st.sampled_from(sorted(DEFINING)), st.lists(PIECES, max_size=8), st.lists(PIECES, max_size=8))
def test_any_definition_gives_text_or_a_fault(command, definition, use):
    try:
        macros = read_definition(command, LatexScanner(r"\a" + "".join(definition)), {})
        assert isinstance(expanded(r"\a " + "".join(use), macros), str)
    except LatexFault as fault:
        assert fault.remedy
