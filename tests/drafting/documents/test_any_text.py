"""No text makes a reader fail."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from formulasheet.drafting.documents.findings import FindingsCollector
from formulasheet.drafting.documents.markdown import read_markdown
from formulasheet.drafting.documents.rst import read_rst
from formulasheet.drafting.documents.tex import read_tex

PIECES = [
    *"{}[]()$%#`>|\n\\",
    "$$",
    "\n\n",
    "    ",
    "- ",
    "```",
    "{math}",
    ".. math::",
    ":label: x",
    "===",
    "x",
]
PIECES += [r"\[", r"\]", r"\def\a", r"\let\a", r"\a", "#1", r"\begin{alignat}", r"\end{alignat}", r"\section"]
PIECES += [r"\iffalse", r"\fi", r"\begin{frame}", r"\input", "$$x$$ where $x$ is the ", " in ", r"\si", "\0"]


@pytest.mark.parametrize("read", [read_tex, read_markdown, read_rst])
@given(st.lists(st.sampled_from(PIECES), max_size=25).map("".join))
def test_all_that_is_found_lies_in_the_text(read, text):
    collector = FindingsCollector("absent/folder/a.tex", {})
    read(text, 1, collector)
    findings = collector.findings()
    assert all(1 <= each.line <= text.count("\n") + 1 for each in (*findings.displays, *findings.problems))
