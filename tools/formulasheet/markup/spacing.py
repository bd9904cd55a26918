"""Making browsers space a tree of MathML as TeX would, and leaving out what it does not need."""

from itertools import pairwise
from xml.etree.ElementTree import Element

from formulasheet.markup.elements import TIGHT, core, space

#: Our own attribute for the name of a function. `finished` takes it off.
FUNCTION = "function"
_ROWS = {"mrow", "mstyle", "msqrt", "mtd", "mphantom"}
_SCRIPTS = {"msub", "msup", "msubsup", "munder", "mover", "munderover"}
_TALL = {"mfrac", "mtable", "msqrt", "mroot", "munderover", "msubsup"}
_OPENERS = {"(", "[", "{", "|", "‖"}
_CLOSERS = {")", "]", "}", "|", "‖", "!", "⟩", "⌋", "⌉"}


def finished(root: Element) -> Element:
    _mend(root)
    for element in root.iter():
        element.attrib.pop(FUNCTION, None)
        element.attrib.pop("fence", None)
    return _unwrapped(root)


def _mend(element: Element) -> None:
    for child in element:
        _mend(child)
    element[:] = map(_unwrapped, element)
    if element.tag in _ROWS:
        _join_upright_letters(element)
        _space(element)
        _keep_brackets_small(element)
    elif element.tag in _SCRIPTS:
        for operator in (token for script in element[1:] for token in script.iter("mo")):
            operator.attrib |= TIGHT


def _unwrapped(element: Element) -> Element:
    """The element without its braces. An operator keeps them, since they take away its spacing."""
    return element if core(element).tag == "mo" else core(element)


def _join_upright_letters(row: Element) -> None:
    kept: list[Element] = []
    for child in row:
        if kept and _is_upright_word(kept[-1]) and _is_upright_word(child):
            kept[-1].text = f"{kept[-1].text}{child.text}"
        else:
            kept.append(child)
    row[:] = kept


def _is_upright_word(element: Element) -> bool:
    return element.attrib == {"mathvariant": "normal"} and (element.text or "").isascii()


def _space(row: Element) -> None:
    """Put thin spaces around a function such as 'sin', and none after the minus in '= −x'."""
    spaced = list(row)[:1]
    if row.tag == "mrow" and len(row) == 1 and row[0].tag == "mo":  # As in 1{,}000.
        row[0].attrib |= TIGHT
    for before, after in pairwise(row):
        if after.text in ("−", "+", "±", "∓") and before.tag == "mo" and before.text not in _CLOSERS:
            after.set("form", "prefix")
        opens = _first_token(after).text in _OPENERS
        is_empty = before.tag == "mrow" and not len(before)
        if (_is_function(before) and not is_empty and not opens and _is_operand(after)) or (
            _is_function(after) and (_is_operand(before) or before.text == ")")
        ):
            spaced.append(space(0.167))
        if not (before.tag == "msqrt" and after.get("width") == "0.167em"):  # A root brings its own.
            spaced.append(after)
    row[:] = spaced


def _keep_brackets_small(row: Element) -> None:
    """Keep brackets from stretching around what is not tall. Browsers leave room for the widest size otherwise."""
    fences = [child for child in row if child.get("fence") == "true"]
    if fences and not any(part.tag in _TALL or part.text in ("∑", "∫", "∏") for part in row.iter()):
        for fence in fences:
            fence.set("stretchy", "false")


def _first_token(element: Element) -> Element:
    while len(element) and element.tag in {"mrow", *_SCRIPTS}:
        element = element[0]
    return element


def _is_function(element: Element) -> bool:
    return FUNCTION in (element[0] if element.tag in _SCRIPTS else element).attrib


def _is_operand(element: Element) -> bool:
    return element.tag not in ("mo", "mspace")
