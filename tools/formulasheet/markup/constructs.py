"""TeX's constructs as MathML, once their parts are read: scripts, fractions, functions and negations."""

import unicodedata
from xml.etree.ElementTree import Element

from formulasheet.markup.elements import TIGHT, branch, core, drawn, fenced, leaf, row_of
from formulasheet.markup.scanner import LatexFault
from formulasheet.markup.signs import BIG_OPERATORS, BRACES, SIGNS
from formulasheet.markup.spacing import FUNCTION

_BRACKETS = set("()[]{}|‖⟨⟩⌊⌋⌈⌉⟦⟧⟮⟯⦃⦄⌜⌝⌞⌟⎰⎱/\\↑↓↕⇑⇓⇕")
_AS_BRACKETS = {".": "", "<": "⟨", ">": "⟩", "∣": "|", "∥": "‖"}
_PRIMES = set("′″‴⁗")
_STROKE = "\u0338"


def scripted(base: Element, below: list[Element], above: list[Element], placing: str) -> Element:
    """The base with its subscripts and superscripts. `placing` is \\limits, \\nolimits or ''."""
    if not below and not above:
        return base
    for token in (token for script in above for token in script.iter("mi") if token.text in _PRIMES):
        token.set("class", "fs-prime")  # The font's usual prime is raised already.
    scripts = [row_of(script) for script in (below, above) if script]
    is_braced = base.tag in ("mover", "munder") and base[1].text in BRACES
    takes_limits = base.text in BIG_OPERATORS or base.get(FUNCTION) == "with limits"
    if placing == r"\nolimits" or not (placing or is_braced or takes_limits):
        return branch("msubsup" if below and above else "msub" if below else "msup", base, *scripts)
    if base.tag == "mi" and FUNCTION in base.attrib and base.get("mathvariant", len(base.text or "") > 1):
        base.tag, base.attrib = "mo", base.attrib | TIGHT  # Only an operator's limits can move beside it.
        base.attrib.pop("mathvariant", None)
    if base.tag == "mo":
        base.set("movablelimits", "false" if placing else "true")
    return branch("munderover" if below and above else "munder" if below else "mover", base, *scripts)


def fraction(above: Element, below: Element, brackets: str | None) -> Element:
    """A fraction. With `brackets`, such as '()' or two spaces, it has no bar."""
    if brackets is None:
        return branch("mfrac", above, below)
    return fenced(brackets[0].strip(), branch("mfrac", above, below, linethickness="0"), brackets[1].strip())


def bracket(typed: str, command: str) -> str:
    """The sign after \\left or its kin; '' for none."""
    sign = SIGNS.get(typed, typed)
    if typed in ("{", "}") or (sign not in _BRACKETS and sign not in _AS_BRACKETS):
        remedy = "Follow it with one such as ( or \\{, or with . for none"
        raise LatexFault(f"{command} lacks its bracket", remedy, command)
    return _AS_BRACKETS.get(sign, sign)


def as_one(group: Element) -> Element:
    """Upright letters as one word. Anything else stays as it is."""
    group = core(group)
    is_word = group.tag == "mrow" and len(group) > 1 and not group.attrib
    if is_word and all(part.attrib == {"mathvariant": "normal"} for part in group):
        return leaf("mi", "".join(group.itertext()))
    return group


def function(name: Element, has_limits: bool) -> Element:
    name.set(FUNCTION, "with limits" if has_limits else "")
    if name.tag == "mi" and len(name.text or "") > 1:
        name.attrib.pop("mathvariant", None)
    return name


def spaced(sign: Element, before: str, after: str) -> Element:
    """The element with this much space on each side, as \\mathrel gives it."""
    if sign.tag == "mo" or (sign.tag == "mi" and len(sign.text or "") > 1):
        sign.tag = "mo"
        sign.attrib |= {"lspace": before, "rspace": after}
        return sign
    if len(sign) and sign.tag != "mrow" and sign[0].tag == "mo":  # It has the spacing of that operator.
        return sign
    return row_of([Element("mspace", width=before), sign, Element("mspace", width=after)])


def unstretched(base: Element) -> Element:
    if base.tag == "mo":
        base.attrib |= {"stretchy": "false", "movablelimits": "false"}
    return base


def negated(typed: Element) -> Element:
    """Unicode's own struck sign, such as ≠, if there is one; otherwise a stroke is drawn."""
    sign = core(typed)
    struck = unicodedata.normalize("NFC", (sign.text or "").replace("|", "∣").replace("‖", "∥") + _STROKE)
    if len(struck) == 1 and sign.text:
        return leaf("mo", struck)
    if sign.tag != "mo":
        return drawn("not", row_of([sign]))
    return spaced(drawn("not", row_of([sign])), "0.278em", "0.278em")
