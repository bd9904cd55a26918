"""The displays of Markdown and of notebooks."""

import json

import pytest

from formulasheet.errors import SheetError
from formulasheet.markup.definitions import expanded


@pytest.mark.parametrize(
    ("text", "latex", "line", "label"),
    [
        ("So $$a = b$$ holds.", "a = b", 1, ""),
        ("$$\na\n=\nb\n+ c\n> d\n$$ (eq:one)", "a\n=\nb\n+ c\n> d", 1, "eq:one"),
        ("$$\na\n\n    + b\n$$ {#eq-two}", "a\n\n    + b", 1, "eq-two"),
        ("> > Quoted\n> > $$\n> > a\n> > $$", "a", 2, ""),
        ("1. Item\n\n    $$a$$", "a", 3, ""),
        ("!!! note\n\n    $$a$$", "a", 3, ""),
        ("Text\n\n    $$x$$\n\n`$$y$$` <!-- $$z$$ -->\n~~~\n$$w$$\n~~~\n$$a$$", "a", 9, ""),
        (r"It costs $5 or \$6 \[1\]. $x$$y$ $$a$$", "a", 1, ""),
        ("\\begin{alignat}{2}\na &= b\n\\end{alignat}", "a &= b", 1, ""),
        ("$$\\begin{align}a\\end{align}$$", r"\begin{align}a\end{align}", 1, ""),
        ("\\[ a = b \\]", "a = b", 1, ""),
        ("- ```math\n  a\n  ```", "a", 2, ""),
        ("```{math}\n:label: one\n\na\n```", "a", 4, "one"),
        ("```{math}\n---\nlabel: one\n---\na\n```", "a", 5, "one"),
        (":::{math}\n:name: one\na\n:::", "a", 3, "one"),
        ("````{note}\n```{code-cell}\n$$x$$\n```\n$$a$$\n````", "a", 5, ""),
        ("```{=latex}\n\\[a\\]\n```", "a", 2, ""),
        ("$$\na % why\n% b\n+ 5% c\n$$", "a \n+ 5% c", 1, ""),
    ],
)
def test_the_one_display_is_found(find, text, latex, line, label):
    findings = find("a.md", text)
    assert [(each.latex, each.line, each.label) for each in findings.displays] == [(latex, line, label)]
    assert not findings.problems


def test_headings_are_plain_text(find):
    text = "---\ntitle: x\n---\n$$a$$\n\n# **Ohm's** [law](x.md) & $\\pi$ {#s}\n$$b$$\n\nHeat\n----\n$$c$$"
    assert [each.heading for each in find("a.qmd", text).displays] == ["", "Ohm's law & π", "Heat"]


def test_definitions_hold_for_what_follows(find):
    text = r"""
        $$\newcommand{\a}{1}$$ $\def\b{2}$
        \newcommand{\c}{3}
        $$\a\b\c$$ $$\renewcommand{\a}{4} \a$$ $ \a x $
        """
    findings = find("a.Rmd", text)
    assert [expanded(each.latex, each.macros) for each in findings.displays] == ["123", "4"]
    assert findings.inline == ("4 x",)


@pytest.mark.parametrize(
    "bad",
    ["$$ x\n\nThen\n\n", "$$ x\nand so we have\n", "$$ x\n\n", "$$ x\n# Next\n", "\\begin{align} x\n\n"],
)
def test_unclosed_math_is_reported_and_loses_nothing_else(find, bad):
    findings = find("a.md", f"$$a$$\n\n{bad}$$ b $$\n\n$$\nc\n$$")
    assert [each.latex for each in findings.displays] == ["a", "b", "c"]
    assert [each.line for each in findings.problems] == [3]


def test_a_notebook_is_read_cell_by_cell(find):
    cells = [
        {"cell_type": "markdown", "source": ["# Fall\n", "$\\def\\g{9}$ $$ x"]},
        {"cell_type": "code", "source": "print('$$y$$')"},
        {"cell_type": "markdown", "source": "Then\n$$\\g$$"},
        7,
        {"cell_type": "code", "source": ["%%latex\n", "\\begin{align}b\\end{align}"]},
    ]
    findings = find("a.ipynb", json.dumps({"cells": cells}))
    found = [
        (expanded(each.latex, each.macros), each.cell, each.line, each.heading) for each in findings.displays
    ]
    assert found == [("9", 3, 2, "Fall"), ("b", 5, 2, "Fall")]
    assert [(each.cause[:9], each.line) for each in findings.problems] == [("in cell 1", 2), ("in cell 4", 1)]


@pytest.mark.parametrize("text", ["", "{\n,", "[]", '{"cells": 1}', "[" * 100_000], ids=range(5))
def test_what_is_no_notebook_is_refused(find, text):
    with pytest.raises(SheetError, match=r"a\.ipynb:\d: this is no notebook"):
        find("a.ipynb", text)
