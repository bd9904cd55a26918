"""The displays of TeX documents."""

from pathlib import Path

import pytest

from formulasheet.errors import SheetError
from formulasheet.markup.definitions import expanded
from formulasheet.markup.scanner import LatexFault


def written(findings):
    return [" ".join(expanded(each.latex, each.macros).split()) for each in findings.displays]


@pytest.mark.parametrize(
    ("text", "latex", "environment"),
    [
        (r"\[ a = b \]", "a = b", ""),
        (r"$x$$y$ $$a = \text{if $b$}$$", r"a = \text{if $b$}", ""),
        (r"\begin{equation*}a\label{e}\end{equation*}", r"a\label{e}", "equation"),
        (r"\begin {align} a &= b \\[2pt] &= c \end{align}", r"a &= b \\[2pt] &= c", "align"),
        (r"\begin{alignat*}{2} a &= b \end{alignat*}", "a &= b", "alignat"),
        (r"\begin{IEEEeqnarray}{rCl} a &=& b \end{IEEEeqnarray}", "a &=& b", "IEEEeqnarray"),
        (r"\begin{empheq}[box=\fbox]{align*} a \end{empheq}", "a", "align"),
        (r"\begin{equation} [a] = b \end{equation}", "[a] = b", "equation"),
        (r"\begin{subequations}\begin{gather} a \end{gather}\end{subequations}", "a", "gather"),
        ("\\[ a % \\] $$\n% b\n= 5\\% \\]", "a \n= 5\\%", ""),
        ("$$\\alpha%\n%\nx$$", "\\alpha\nx", ""),
        (r"\def\be{\begin{equation}}\def\ee{\end{equation}} \be \beta \ee", r"\beta", "equation"),
        (r"\def\be{\begin{equation}}\let\b\be \b a \end{equation}", "a", "equation"),
        (r"\def\be#1\ee{\begin{align}#1\end{align}} \be a \ee", "a", "align"),
        (r"\newcommand{\eq}[2][x]{\[#2\label{#1}\]} \eq{a}", r"a\label{x}", ""),
        (r"\newenvironment{e}{\begin{gather}}{\end{gather}} \begin{e} a \end{e}", "a", "gather"),
        (r"\newenvironment{e}{\align}{\endalign} \begin{e} a \end{e}", "a", "align"),
        (r"\NewEnviron{e}{\[\BODY\]} \begin{e} a \end{e}", "a", ""),
        (r"\renewenvironment{equation}{\old}{\oldend} \begin{equation}a\end{equation}", "a", "equation"),
        (r"\def\[{\left[}\def\]{\right]} $$ \[ a \] $$", r"\[ a \]", ""),
        (r"\[ \renewcommand{\arraystretch}{2} a \]", "a", ""),
        (r"\iffalse \[x\] \ifx ab \fi \[y\] \else \[a\] \fi", "a", ""),
        (r"\newcommand{\unused}{\[ x \]} \verb|$$| \url{a%b} \$ \[a\] \end{document} \[y\]", "a", ""),
        (
            "\\begin{lstlisting}\n$$x$$ %\n\\end{lstlisting}\\begin{comment}\\[y\\]\\end{comment}\\[a\\]",
            "a",
            "",
        ),
    ],
)
def test_the_one_display_is_found(find, text, latex, environment):
    findings = find("a.tex", text)
    assert [(each.latex, each.environment) for each in findings.displays] == [(latex, environment)]
    assert not findings.problems


def test_each_display_has_its_line_and_heading(find):
    findings = find(
        "a.tex",
        r"""
        \newtheorem{satz}{Satz} \newcommand{\eq}[1]{\[
          #1 \]}
        \section*[Short]{Ohm's \emph{law} f\"ur $\alpha$\label{s}} % a comment
        \begin{verbatim}
        \end{verbatim}
        \eq{a}
        \begin{satz}[Power] \[ b \] \end{satz}
        \[ c \]
        \begin{frame}[t]{Heat} \[ d \] \end{frame}
        \begin{frame} \frametitle{Work} \[ e \] \end{frame}
        """,
    )
    places = [(each.line, each.heading) for each in findings.displays]
    section = "Ohm's law für α"
    assert places == [(6, section), (7, "Power"), (8, section), (9, "Heat"), (10, "Work")]


def test_a_display_has_the_macros_of_its_place(find):
    findings = find(
        "a.tex",
        r"""
        \def\k{1} \[\k\] \renewcommand{\k}{2} \[\k\] {\def\k{3} \[\k\]} \[\k\]
        \begin{example} \def\k{4} \[\k\] \end{example} \[\def\k{5}\k\] \[\k\]
        {\gdef\k{6}} \[\k\] \AtBeginDocument{\def\k{7}} \[\k\] $\k x$
        """,
    )
    assert "".join(written(findings)) == "123245267"
    assert findings.inline == ("7 x",)
    assert findings.macros[r"\k"].body == "7"


@pytest.mark.parametrize(
    "preamble",
    [
        r"\newif\ifsi \ifsi \def\vec{1} \else \def\vec{2} \fi",
        r"\ifthenelse{\boolean{si}}{\renewcommand{\vec}{1}}{}",
        r"\ifdefined\x \iftrue \fi \renewcommand{\vec}{1} \fi",
    ],
)
def test_a_meaning_that_hangs_on_a_condition_is_not_guessed(find, preamble):
    (display,) = find("a.tex", preamble + r"\def\k{1}\def\k{2} \[ a \]").displays
    assert expanded(r"\k", display.macros) == "2"
    with pytest.raises(LatexFault, match="under a condition"):
        expanded(r"\vec", display.macros)


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        ("$$ x\n\n", "$$ is not closed"),
        ("costs $5\n\n", "$ is not closed"),
        ("\\begin{align} x\n", r"\begin{align} is not closed"),
        ("\\[ {x \\section{A}", r"\[ is not closed"),
        ("\\newcommand{\\x}{{\n", "{ is not closed"),
        (r"\def\x{\[\]\x} \x", "does not end"),
        (r"\input{absent}", "'absent' is missing"),
        (r"\input{a}", "takes itself in"),
    ],
)
def test_a_bad_block_is_reported_and_loses_nothing_else(find, bad, cause):
    findings = find("a.tex", f"\\[ a \\]\n{bad}\\[ b \\]")
    assert written(findings) == ["a", "b"]
    ((line, reported),) = [(each.line, each.cause) for each in findings.problems]
    assert line == 2 and cause in reported


def test_the_files_that_a_document_takes_in(find):
    findings = find(
        "a.tex",
        r"""
        \usepackage[x]{amsmath, own} \input ../macros
        \include{parts/one} \[ \k \]
        \input{../../far} \input{data.csv}
        """,
        {
            "own.sty": r"\RequirePackage{own} \newcommand{\k}{1} \endinput \def\k{0}",
            "../macros.tex": r"\def\m{2}",
            "parts/one.tex": "One\n\\[ \\m \\] \\input{parts/two}",
            "parts/two.tex": r"\[ 3 \]",
            "../../far.tex": r"\[ 4 \]",
            "data.csv": r"\[ 5 \]",
        },
    )
    assert written(findings) == ["2", "3", "1"]
    places = [(Path(each.file).name, each.line) for each in findings.displays]
    assert places == [("one.tex", 2), ("two.tex", 1), ("a.tex", 2)]
    far, data = findings.problems
    assert "far from the document" in far.cause and "no TeX file" in data.cause and far.line == 3


def test_a_condition_reaches_into_the_files_that_it_takes_in(find):
    text = r"\ifsi \input{si} \else \input{cgs} \fi"
    findings = find("a.tex", text, {"si.tex": r"\def\k{1}", "cgs.tex": r"\def\k{2}"})
    with pytest.raises(LatexFault, match="under a condition"):
        expanded(r"\k", findings.macros)


@pytest.mark.parametrize("environment", [r"{\def\k{2}\[}{\]} \begin{e}\k", r"{\def\k{2}}{} \begin{e}\[\k\]"])
def test_what_an_authors_environment_defines_ends_with_it(find, environment):
    text = r"\def\k{1} \newenvironment{e}" + environment + r"\end{e} \[\k\]"
    assert written(find("a.tex", text)) == ["2", "1"]


def test_files_that_each_take_in_the_next_many_times_come_to_an_end(find):
    files = {f"f{n}.tex": rf"\input{{f{n + 1}}}" * 9 for n in range(12)} | {"f12.tex": ""}
    findings = find("a.tex", r"\input{f0} \[ a \]", files)
    assert written(findings) == ["a"] and "takes in too much" in findings.problems[0].cause


def test_another_kind_of_file_is_refused(find):
    with pytest.raises(SheetError, match=r"a\.docx:1: .* Give a \.tex"):
        find("a.docx", "$$a$$")
