"""Making MathML elements. What MathML Core lacks, such as a stroke, is a class that the site and the PDF draw."""

from collections.abc import Iterable
from xml.etree.ElementTree import Element

TIGHT = {"lspace": "0", "rspace": "0"}


def leaf(tag: str, text: str, **attributes: str) -> Element:
    element = Element(tag, attributes)
    element.text = text
    return element


def branch(tag: str, *children: Element, **attributes: str) -> Element:
    element = Element(tag, attributes)
    element.extend(children)
    return element


def row_of(children: Iterable[Element]) -> Element:
    return branch("mrow", *children)


def space(ems: float) -> Element:
    return Element("mspace", width=f"{round(ems, 3):g}em")


def drawn(look: str, element: Element) -> Element:
    """The element with one more look, such as 'cancel'."""
    element.set("class", f"{element.get('class', '')} fs-{look}".strip())
    return element


def looks_of(element: Element) -> list[str]:
    return [name.removeprefix("fs-") for name in element.get("class", "").split()]


def fenced(opener: str, inside: Element, closer: str) -> Element:
    """Between brackets that grow with it. Either may be ''."""
    before, after = ([leaf("mo", sign, stretchy="true")] if sign else [] for sign in (opener, closer))
    return row_of([*before, inside, *after])


def core(element: Element) -> Element:
    """What is left without the braces around it."""
    while element.tag == "mrow" and len(element) == 1 and not element.attrib:
        element = element[0]
    return element
