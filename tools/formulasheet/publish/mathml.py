"""LaTeX as MathML in a page."""

from functools import lru_cache
from xml.etree.ElementTree import Element

from markupsafe import Markup, escape

from formulasheet.markup.latex import read_latex
from formulasheet.publish.math_text import math_text


@lru_cache(maxsize=8192)
def mathml(latex: str, block: bool = False) -> Markup:
    """Typeset LaTeX. What cannot be typeset is shown as it was typed."""
    element = read_latex(latex)
    if not isinstance(element, Element):
        return Markup("<code>{}</code>").format(latex.strip())
    display = ' display="block"' if block else ""
    return Markup(f"<math{display} data-search-exclude>{_written(element)}</math>")


def searchable_math(latex: str, block: bool = False) -> Markup:
    """Typeset LaTeX, and the same as hidden text. A site builder's index reads that, and leaves out the MathML."""
    if not can_typeset(latex):
        return mathml(latex)
    return mathml(latex, block) + Markup("<span hidden>{}</span>").format(math_text(latex))


def can_typeset(latex: str) -> bool:
    return isinstance(read_latex(latex), Element)


def _written(element: Element) -> str:
    attributes = "".join(f' {name}="{escape(value)}"' for name, value in element.items())
    content = str(escape(element.text or "")) + "".join(map(_written, element))
    return f"<{element.tag}{attributes}>{content}</{element.tag}>"
