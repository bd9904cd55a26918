"""What the prose beside a display plainly says that its symbols are. In doubt, it says nothing."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from formulasheet.drafting.documents.stated_units import split_off_unit
from formulasheet.markup.definitions import Macros, expanded
from formulasheet.markup.plain_text import plain_text
from formulasheet.markup.scanner import LatexFault

#: Stands in the prose for a heading or for code, across which nothing is said of a display.
INTERRUPTION = "\n\n.\n\n"
_REACH = 1_500  # Characters of prose on each side.
_MOST_WORDS = 12

_SCRIPT = r"(?:\{[^=<>]{1,30}\}|\\[A-Za-z]+(?:\{[^{}]*\})?|\w)"
#: One letter or name, with its accents, typeface and scripts, and the variables that it depends on.
_SYMBOL = re.compile(
    r"\{?(?:\\(?!frac|sqrt|sum|int|partial|nabla|sin|cos|tan|exp|ln|log)[A-Za-z]++[ {]*){0,3}[^\W\d_]{0,3}\}*'*"
    rf"(?:_{_SCRIPT})?(?:\^\{{?(?:\*|\\ast|\\star|\\prime)\}}?)?(?P<variables>\([\w\\, {{}}]{{1,20}}\))?"
)
_SYMBOL_AND_UNIT = r"\$(?P<symbol>[^$]+)\$[ \t]*(?P<unit>\([^()\n]*\)|\[[^\[\]\n]*\])?[ \t]*"
_ARTICLE = r"(?:the|an?)"
#: After any other word, the symbol may be part of a phrase: "the slope of $x$ is the speed".
_CLAUSE = re.compile(
    rf"(?P<lead>^|[,;.:]|\b(?:[Ww]here|[Hh]ere|and|[Ll]et|with|in which|while))\s*{_SYMBOL_AND_UNIT}"
    rf"(?P<verb>(?:is|denotes?|represents?|stands for|being|be) )?(?P<article>{_ARTICLE} )?"
)
#: An item of a list, or a row of a table.
_ITEM = re.compile(
    rf"(?:^[ \t]*(?:[-*+|]|\d+\.)?|\\item\s*\[?)[ \t]*{_SYMBOL_AND_UNIT}"
    r"(?:\]?[ \t]*(?:[:=–—|&]|-{1,3}\s)|\])(?P<rest>(?:(?!\\item).)+)",
    re.MULTILINE,
)
_END_OF_NAME = re.compile(
    r"[;:—]|\.(?!\w)|\s-+\s|,(?!\s*(?:(?:measured |expressed |given )?in\s|\[))|\sand\s*(?:$|\$)|\swith\s+\$"
    r"|\s(?:and|with)\s(?:the|let|has|can|depends)\b"
    r"|\s(?:which|that|where|while|whose|so|such|then|given by|defined|equal|as|if|when|because|since|but|we|is|are)\b"
)
#: Without an article, only a noun names a symbol: "$m$ is mass", but "$m$ is fixed".
_NOUN = re.compile(
    r"(?i)(?:\w+['’]s|mass|time|speed|force|length|power|work|heat|energy|charge|current|radius|area|volume|"
    r"height|depth|width|\w+(?:ion|ity|ure|ance|ence|age|ency|ness|tum))\b(?![-'’])"
)
#: A claim about the symbol, a phrase that leans on another sentence, or one that breaks off.
_NO_NAME = re.compile(
    r"(?i)^(?:not|no|same|only|very|zero|one|small|large|positive|negative|following|above|case|result|other|"
    r"former|latter|function of|(?:constant|function|number|scalar|vector|matrix|integer|parameter|solution)$)\b"
    r"|\b(?:respectively|of|to|by|in|on|at|for|from|between|and|or|the|an?|than|with|taken|given|"
    r"(?!speed|squared)\w{3,}ed)$|\band \S+ the\b|\bbetween (?!.* and |.*s$)"
)


@dataclass(frozen=True)
class Gloss:
    """What a symbol is. `latex` has its macros written out; `unit` is empty unless the prose states one."""

    latex: str
    meaning: str
    unit: str


def glosses_of(latex: str, macros: Macros, before: str, after: str) -> tuple[Gloss, ...]:
    """What the prose on each side of a display says of its symbols. The prose has its inline math between dollars."""
    found = [*_glosses_in(_following(after)), *_glosses_in(_preceding(before))]
    if not found:
        return ()
    try:
        signs = _signs(expanded(latex, macros))
    except LatexFault:
        return ()
    by_symbol: dict[str, Gloss] = {}
    for gloss in found:
        if _signs(gloss.latex) in signs:
            by_symbol.setdefault(_signs(gloss.latex), gloss)
    return tuple(by_symbol.values())


def _signs(latex: str) -> str:
    """The commands and characters, each between spaces, so that T_0 is found in T_{0}."""
    return " " + " ".join(re.findall(r"\\[A-Za-z]+|[^\s{}]", latex)) + " "


def _paragraphs(prose: str) -> list[str]:
    """Without the > of Markdown's quotes. A \\v is where TeX had a comment, which ends no paragraph."""
    parts = re.split(r"[\n\v][ \t]*\n", re.sub(r"\n[ \t]*>[ >]*", "\n", prose))
    return [part.replace("\v", "\n") for part in parts if part.strip()]


def _following(prose: str) -> str:
    """The first paragraph, with a list that follows it."""
    paragraphs = _paragraphs(prose if len(prose) <= _REACH else prose[:_REACH].rpartition(". ")[0])
    count = 1
    while count < len(paragraphs) and re.match(r"\s*(?:[-*+|$]|\\item)", paragraphs[count]):
        count += 1
    return "" if paragraphs[:1] == [INTERRUPTION.strip()] else "\n".join(paragraphs[:count])


def _preceding(prose: str) -> str:
    """The last paragraph, or as many of its sentences as are in reach, without one that ends the display before."""
    paragraphs = _paragraphs(prose if len(prose) <= _REACH else prose[-_REACH:].partition(". ")[2])
    return (
        re.sub(r"(?s)\A[\s,]*(?:where|with|in which)\b.*?(?:\.\s|\Z)", "", paragraphs[-1])
        if paragraphs
        else ""
    )


def _glosses_in(prose: str) -> Iterator[Gloss]:
    if "$" not in prose or prose.count("$") % 2:
        return
    prose = re.sub(r"\\(?:noindent|label\{[^{}]*\}|index\{[^{}]*\})|\*\*", "", prose)
    prose = re.sub(r"~|[^\S\n]", " ", prose)
    yield from _in_items(prose)
    text = " ".join(re.sub(r"(?m)^[ \t]*[-*+] |\\item\b|\\\\", "; ", prose).split())
    starts = [0, *(stop.end() for stop in re.finditer(r"\. (?=[A-Z$])", _masked(text)))]
    for start, end in zip(starts, [*starts[1:], None], strict=True):
        yield from _in_sentence(text[start:end])


def _in_items(prose: str) -> Iterator[Gloss]:
    for item in _ITEM.finditer(prose):
        name, *others = re.split(r"[|&]", item["rest"].replace("\\\\", "").strip(" |"))
        unit = item["unit"] or (f"[{others[0].strip(' []')}]" if len(others) == 1 else "")
        yield from _gloss(item["symbol"], name.strip(), unit)


def _in_sentence(sentence: str) -> Iterator[Gloss]:
    """A later clause may leave out the verb: "$m$ is the mass, and $g$ the gravity"."""
    is_first = True
    for clause in _CLAUSE.finditer(sentence):
        before, rest = sentence[: clause.start()].rstrip(), sentence[clause.end() :]
        # As in "the product of $m$ and $v$ is the momentum".
        is_one_of_several = clause["lead"] == "and" and not before.endswith(",")
        is_one_of_several |= clause["lead"] == "," and before.endswith("$")
        if is_first and is_one_of_several:
            continue
        has_verb = clause["verb"] or not is_first or clause["lead"] == "with"
        if has_verb and (clause["article"] or (clause["verb"] and _NOUN.match(rest))):
            is_first = False
            yield from _gloss(clause["symbol"], rest, clause["unit"] or "")


def _masked(text: str) -> str:
    """With # for all that is inside math or brackets."""
    enclosed = r"\$[^$]+\$|\([^()]*\)|\[[^\[\]]*\]|\{[^{}]*\}"
    return re.sub(enclosed, lambda part: part[0][0] + "#" * (len(part[0]) - 1), text)


def _gloss(symbol: str, rest: str, unit_before: str) -> Iterator[Gloss]:
    """The gloss, if this is one symbol and `rest` starts with a name for it."""
    found = _SYMBOL.fullmatch(symbol.strip())
    latex = found[0].removesuffix(found["variables"] or "") if found else ""
    if not re.search(r"[^\W\d_]", latex):
        return
    end = _END_OF_NAME.search(_masked(rest))
    phrase, unit = split_off_unit(
        f"{rest[: end.start() if end else None].strip()} {unit_before}".strip(), latex
    )
    phrase = phrase[: len(_masked(phrase).partition(",")[0])]
    meaning = re.sub(rf"(?i)^{_ARTICLE} ", "", plain_text(re.sub(r"[*`]|(?<!\S)_|_(?!\S)", "", phrase)))
    is_balanced = meaning.count("(") == meaning.count(")")
    is_plain = is_balanced and re.fullmatch(r"[^\W\d_][^\\{}$=<>?\[\]]+", meaning)
    if is_plain and len(meaning.split()) <= _MOST_WORDS and not _NO_NAME.search(meaning):
        yield Gloss(latex, meaning, unit)
