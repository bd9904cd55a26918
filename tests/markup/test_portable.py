"""Authors' LaTeX and text, written anew in plain commands."""

import re
import string
from xml.etree.ElementTree import Element

import pytest

from formulasheet.markup import signs
from formulasheet.markup.alphabets import ALPHABETS
from formulasheet.markup.characters import COMMANDS
from formulasheet.markup.latex import fault_in, read_latex
from formulasheet.markup.portable import AsciiLatexWriter, LatexWriter
from formulasheet.markup.scanner import LatexFault
from papers import compiled

CONSTRUCTS = [
    r"\dv[2]{x}{t} + \pdv{f}{x}{y} + \abs{x}^2 + \norm{\vb{v}} + \braket{a}{b} + \expval{\frac{H}{2}}",
    r"\SI{9.81}{\metre\per\second\squared} + \qty{5}{\micro\ohm} + \ang{30} + \si{\celsius}",
    r"\binom{n}{k} \bmod 3 \pmod{7} \sqrt[3]{x} \sqrt[{[a]}]{x}",
    r"\lim_{x \to 0} \sum_{\substack{i \\ j}}^{n} \int\limits_0^1 \sum\nolimits_i \operatorname*{arg\,max}_x f''(x)",
    r"\begin{cases} [a] & \text{if } x \\ {*} & \text{else} \end{cases} \begin{pmatrix} [1] \\ [2] \end{pmatrix}",
    r"\begin{array}{l|r} \hline a & b \\ \hline c & d \\ \hline \end{array} \begin{aligned} a &= b \end{aligned}",
    r"\begin{matrix}" + " & ".join("abcdefghijkl") + r"\end{matrix}",
    r"\left\llbracket \frac ab \right\rrbracket \left. \frac ab \middle/ c \right| \left\{ \frac ab \right.",
    r"\overbrace{a + b}^{c} \underbrace{a}_{c} \overset{!}{=} \not\equiv \not{p} \textcolor{red}{x} {}^{14}_{6}C",
    r"\dot{x}_1^2 \hat{\dot{x}}^2 \dddot{x}^2 {x^2}^3 °^2 x^{°} \phantom{x} \hspace{3mm} \scriptstyle y",
    r"\text{Größe é ñ ç Å ß ½ m² & \% \# \_ \$ \textbf{bold} \textit{it}} é ä x² \verb|\input{x}|",
]


def outline(element):
    """The structure and the signs, without spaces and groups."""
    parts = [part for child in element for part in outline(child)]
    if element.tag in ("mrow", "mstyle", "mspace"):
        return parts
    if element.tag in ("mi", "mn", "mo", "mtext"):
        return [each for each in (element.text or "").replace("∗", "*").replace("µ", "μ") if each.strip()]
    is_one_row = element.tag in ("msqrt", "mtd")
    return [(element.tag, parts if is_one_row else [outline(child) for child in element])]


def test_every_equation_reads_back_as_the_same_math(our_sheet):
    compared = 0
    for formula in our_sheet.formulas.values():
        for latex in map(formula.latex, formula.equations):
            if "°" not in latex and r"\mathbb{1}" not in latex:  # These are drawn from other signs.
                assert outline(read_latex(LatexWriter().math(latex))) == outline(read_latex(latex)), latex
                compared += 1
    assert compared > 20


@pytest.mark.parametrize(
    ("latex", "written"),
    [
        (r"\dv{x}{t}", r"\frac{\mathrm{d} x}{\mathrm{d} t}"),
        (r"ω_0 \bm{Ω} \mathbf{v}", r"\omega_{0} \boldsymbol{\Omega} \mathbf{v}"),
        (r"\mathrm{µΩ}", r"\mu \Omega"),
        (r"\epsilon \varepsilon \phi \varphi", r"\epsilon \varepsilon \phi \varphi"),
        (r"\sqrt{2}\,s", r"\sqrt{2} \, s"),
        (r"{a + b}^2", r"{a + b}^{2}"),
        (r"\mathbb{R} \mathbb{1}", r"\mathbb{R} {1\mkern-4.5mu\mathrm{l}}"),
        (r"\mathcal{L} \mathscr{L}", r"\mathcal{L} \text{\usefont{U}{eus}{m}{n}L}"),
        (r"1{,}000", r"1 {,} 000"),
    ],
)
def test_math_is_written_in_plain_commands(latex, written):
    assert AsciiLatexWriter().math(latex) == written


@pytest.mark.parametrize(
    "latex", [r"\input{x}", r"\write18{x}", r"\href{x}{y}", r"\def\a{b}", "x$", "^^5cinput x"]
)
def test_what_is_no_plain_math_is_refused(latex):
    with pytest.raises(LatexFault):
        LatexWriter().math(latex)


@pytest.mark.parametrize("writer", [LatexWriter, AsciiLatexWriter])
def test_text_holds_no_command_of_its_author(writer):
    written = writer().text(r"\input{x} $y$ ^^5crelax <b> ＼＄" + string.punctuation)
    assert not re.search(r"\\input|\\relax|\^\^|(?<!\\)[$%#&]|<b", written)


def test_every_sign_alphabet_and_construct_compiles(tmp_path):
    pieces = [
        *CONSTRUCTS,
        *(f"{name} x" for name in signs.FUNCTIONS),
        *(f"a {name} b" for name in signs.SIGNS),
    ]
    decorations = (*signs.ACCENTS, *signs.OVER, *signs.UNDER, *signs.LOOKS, *signs.ARROWS)
    pieces += [f"{name}{{x}}_1^2" for name in decorations]
    styled = (
        rf"{name}{{{letter}}}" for name in ALPHABETS for letter in ("A", "h", "k", "1", r"\alpha", r"\Gamma")
    )
    pieces += [form for each in styled for form in (each, rf"x_{{\bm{{{each}}}}}") if not fault_in(form)]
    assert all(isinstance(read_latex(each), Element) for each in CONSTRUCTS)
    writer = AsciiLatexWriter()
    lines = [writer.math(each) for each in pieces if not fault_in(each)]
    lines += [writer.text(each) for each in (*COMMANDS, *string.printable, *map(chr, range(0xA0, 0x180)))]
    body = "\n\n".join(f"${line}{{}}$" for line in lines)
    paper = compiled(tmp_path, body, r"\usepackage{amsmath,amssymb}" + writer.DEFINITIONS)
    assert len(lines) > 2000 and not paper.faults
