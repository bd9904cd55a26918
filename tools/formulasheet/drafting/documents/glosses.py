"""What the prose beside a display plainly says that its symbols are. In doubt, it says nothing."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from formulasheet.bibliography.plain_text import plain_text
from formulasheet.drafting.documents.stated_units import split_off_unit
from formulasheet.markup.definitions import Macros, expanded
from formulasheet.markup.scanner import LatexFault

_REACH = 1_500  # Characters of prose on each side.
_MOST_WORDS = 12
_SCRIPT = r"(?:\{[^=<>]{1,30}\}|\\[A-Za-z]+(?:\{[^{}]*\})?|\w)"
#: One letter or name, with its accents, typeface and scripts, and the variables that it depends on.
_SYMBOL = re.compile(
    r"\{?(?:\\(?!frac|sqrt|sum|int|partial|nabla|sin|cos|tan|exp|ln|log)[A-Za-z]+[ {]*){0,3}(?:[^\W\d_]{1,3})?\}*'*"
    rf"(?:_{_SCRIPT})?(?:\^\{{?(?:\*|\\ast|\\star|\\prime)\}}?)?(?P<variables>\([\w\\, {{}}]{{1,20}}\))?"
)
_MATH = r"\$[^$]+\$"
_VERB = r"(?:is|denotes|represents|stands for|being|be|denote|represent)"
_ARTICLE = r"(?:the|an?|its)"
#: What comes before the symbol of a gloss. After any other word it may be part of a phrase: "the slope of $x$ is".
_LEAD = r"(?:^|[,;.:]|\b(?:[Ww]here|[Hh]ere|and|[Ll]et|with|which|[Ii]f|while))"
_CLAUSE = re.compile(
    rf"{_LEAD}\s*\$(?P<symbol>[^$]+)\$\s*(?P<unit>\([^()]*\)|\[[^\[\]]*\])?\s*(?P<verb>{_VERB}\s+)?"
    rf"(?P<article>{_ARTICLE}\s+)?(?=[^\W\d_])"
)
_LIST_ITEM = re.compile(
    r"(?:^[ \t]*(?:[-*+|]|\d+\.)?|\\item\s*\[?)[ \t]*\$(?P<symbol>[^$]+)\$\]?[ \t]*"
    r"(?P<unit>\([^()\n]*\)|\[[^\[\]\n]*\])?[ \t]*(?P<mark>:|=|--?-?\s|[–—|&]|(?<=\]\s)|is\s)(?P<rest>(?:(?!\\item).)+)",
    re.MULTILINE,
)
_END_OF_MEANING = re.compile(
    r"[;:]|\.(?!\w)|,(?!\s*(?:(?:measured |expressed |given )?in\s|\[))|\s(?:and|while|with)\s+(?:\$|the\b|let\b)|\sand\s*$|"
    r"\s(?:which|that|where|so|such|then|given by|defined|as|if|when|because|since|but|we|is|are)\b"
)
#: Words that make a claim about the symbol, or lean on another sentence, and do not name it.
_NO_NAME = re.compile(
    r"(?i)^(?:not|no|same|only|very|now|also|then|still|just|simply|thus|always|zero|one|two|small|large|equal|"
    r"positive|negative|following|above|below|case|result|first|second|last|former|latter|other|"
    r"(?:constant|function|number|scalar|vector|matrix|integer|parameter|solution|real number)$|function of)\b"
    r"|\b(?:respectively|of|to|by|in|on|at|for|from|between|and|or|the|an?|than|with)$"
)


@dataclass(frozen=True)
class Gloss:
    """What a symbol is. `latex` has its macros written out; `unit` is empty unless the prose states one."""

    latex: str
    meaning: str
    unit: str


def glosses_of(latex: str, macros: Macros, before: str, after: str) -> tuple[Gloss, ...]:
    """From the prose on each side of a display, whose inline math is between dollars, for the symbols in it."""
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
    return [part for part in re.split(r"\n[ \t]*\n", prose.replace("\v", "\n")) if part.strip()]


def _following(prose: str) -> str:
    """The first paragraph, with a list that follows it."""
    paragraphs = _paragraphs(prose if len(prose) <= _REACH else prose[:_REACH].rpartition(".")[0])
    count = 1
    while count < len(paragraphs) and re.match(r"\s*(?:[-*+|$]|\\item)", paragraphs[count]):
        count += 1
    return "\n".join(paragraphs[:count])


def _preceding(prose: str) -> str:
    """The last paragraph, or as many of its sentences as are in reach."""
    paragraphs = _paragraphs(prose if len(prose) <= _REACH else prose[-_REACH:].partition(". ")[2])
    return paragraphs[-1] if paragraphs else ""


def _glosses_in(prose: str) -> Iterator[Gloss]:
    if "$" not in prose or prose.count("$") % 2:
        return
    prose = re.sub(r"\\(?:noindent|label\{[^{}]*\}|index\{[^{}]*\})|\*\*", "", prose).replace("~", " ")
    for item in _LIST_ITEM.finditer(prose):
        if item["mark"].strip() != "is" or item[0].lstrip()[0] != "$":
            cells = [
                cell.strip() for cell in re.split(r"[|&]", item["rest"].replace("\\\\", "")) if cell.strip()
            ]
            if item["mark"].strip() != "is" and cells:
                unit = item["unit"] or (f"[{cells[1].strip('[]')}]" if len(cells) == 2 else "")
                yield from _gloss(item["symbol"], cells[0], unit)
    text = " ".join(re.sub(r"(?m)^[ \t]*[-*+] |\\item\b|\\\\", "; ", prose).split())
    has_verb_before = False
    for clause in _CLAUSE.finditer(text):
        is_one_of_several = re.search(rf"{_MATH}\s*$", text[: clause.start()].rstrip(", "))
        is_named = clause["article"] or (clause["verb"] and _is_after_where(text, clause))
        has_verb = clause["verb"] or has_verb_before or clause[0].startswith("with")
        if is_named and has_verb and not (is_one_of_several and not has_verb_before):
            has_verb_before = True
            yield from _gloss(clause["symbol"], text[clause.end() :], clause["unit"] or "")


def _is_after_where(text: str, clause: re.Match[str]) -> bool:
    """Whether this is 'where $m$ is mass': a short name without an article, which is no adjective or participle."""
    words = _END_OF_MEANING.split(text[clause.end() :], maxsplit=1)[0].split()
    is_noun = re.compile(
        r"(?i)\w+'s|mass|time|speed|force|length|power|work|heat|energy|charge|current|radius|"
        r"area|volume|height|depth|width|\w+(?:ion|ity|ure|ance|ence|age|ency|ness|tum)"
    )
    return bool(words and is_noun.fullmatch(words[0]))


def _gloss(symbol: str, rest: str, unit_before: str) -> Iterator[Gloss]:
    """The gloss, if this is one symbol and `rest` starts with a name for it."""
    found = _SYMBOL.fullmatch(symbol.strip())
    if not found:
        return
    masked = re.sub(rf"{_MATH}|\([^()]*\)|\[[^\[\]]*\]|\{{[^{{}}]*\}}", lambda part: "#" * len(part[0]), rest)
    end = _END_OF_MEANING.search(masked)
    phrase, unit = split_off_unit(f"{rest[: end.start() if end else None].strip()} {unit_before}".strip())
    meaning = re.sub(rf"(?i)^{_ARTICLE} ", "", plain_text(re.sub(r"[*`]|(?<!\S)_|_(?!\S)", "", phrase)))
    is_plain = re.fullmatch(r"[^\W\d_][^\\{}$=<>\[\]]+", meaning) and meaning.count("(") == meaning.count(")")
    if is_plain and len(meaning.split()) <= _MOST_WORDS and not _NO_NAME.search(meaning):
        yield Gloss(found[0].removesuffix(found["variables"] or ""), meaning, unit)
