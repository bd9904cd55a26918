"""The displays of reStructuredText and of docstrings."""

import pytest

from formulasheet.drafting.documents import displays_in_docstring


@pytest.mark.parametrize(
    ("text", "found"),
    [
        (".. math:: a = b", [("a = b", 10)]),
        ("Sum.\n\n.. math:: a\n    + b\n\nText", [("a\n   + b", 12)]),
        ("Sum.\n.. math::\n    a\nText", [("a", 12)]),
        ("Sum.\n\n.. math ::\n\n    a\n    + b\n\n    c\n", [("a\n+ b", 14), ("c", 17)]),
        (".. math::\na\n\nText", [("a", 11)]),
        (".. math::\n  \\begin{align}\n  a\n\n  \\end{align}", [("\\begin{align}\na\n\n\\end{align}", 11)]),
        ("- .. math:: a\n\n  Text", [("a", 10)]),
        (".. note::\n\n   .. math:: a\n\n   Text", [("a", 12)]),
        ("Args:\n    x: so\n        $$a$$\n\n\\[ b = c \\]", [("a", 12), ("b = c", 14)]),
        ("```math\na\n```\n```python\n$$x$$\n```", [("a", 11)]),
        ("Sum \\f$x\\f$.\n\\f[ a \\f]", [("a", 11)]),
        ("Use::\n\n  .. math:: x\n\n.. code:: tex\n\n  $$y$$\n\n..\n  .. math:: z\n\n>>> '$$w$$'", []),
    ],
)
def test_the_displays_of_a_docstring(text, found):
    findings = displays_in_docstring(text, "m.py", 10, {})
    assert [(each.latex, each.line) for each in findings.displays] == found
    assert not findings.problems


def test_math_that_python_has_read_escapes_in_is_passed_over():
    findings = displays_in_docstring("Sum.\n\n.. math:: a = \frac{b}{c} + \beta", "m.py", 10, {})
    assert not findings.displays
    assert [(each.line, "control character" in each.cause) for each in findings.problems] == [(12, True)]


def test_labels_headings_and_inline_math(find):
    findings = find(
        "a.rst",
        """
        ======
        Fluids
        ======

        .. math:: a
           :label: first

        The number :math:`Re`
        ---------------------

        .. math::
           :name: second
           :nowrap:

           b
        """,
    )
    found = [(each.latex, each.label, each.heading) for each in findings.displays]
    assert found == [("a", "first", "Fluids"), ("b", "second", "The number Re")]
    assert findings.inline == ("Re",)
