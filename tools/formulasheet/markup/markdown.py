"""Authors' Markdown with $math$ as tokens, and what in them would not be shown as it is meant."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache
from urllib.parse import urlsplit

from markdown_it import MarkdownIt, rules_inline
from markdown_it.rules_block import StateBlock
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

from formulasheet.markup.definitions import Macros, expanded
from formulasheet.markup.latex import fault_in
from formulasheet.markup.scanner import LatexFault
from formulasheet.naming import unused_name

_SCHEMES = ("http", "https", "mailto")
#: A dollar ends the math, unless it stands in words, as in \text{if $x > 0$}.
_INSIDE = r"(?:\\(?:text[a-z]*|[mhf]box)\s*\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*+\}|\\.|[^\\$])++"
# Pandoc's rule, by which "$5 or $6" is no math: no space inside either dollar, and no digit after.
_MATH = re.compile(rf"\$\$({_INSIDE})\$\$|\$(?!\s)({_INSIDE})(?<!\s)\$(?!\d)", re.DOTALL)
#: Settings for a site builder, with which a page from elsewhere may begin.
_FRONT_MATTER = re.compile(r"\A---[ \t]*\n[\w-]+:.*?\n---[ \t]*$", re.DOTALL | re.MULTILINE)
_COMMAND = re.compile(r"(?<![\w:.\\])\\[A-Za-z]{2,}")  # Not a folder of C:\data\runs.
_OPENS_MATH = re.compile(r"(?<!\\)\$|\\[(\[]|\\begin\{")
_LINK = re.compile(
    r"!\[[^\[\]]*\]\([^()]+\)|\[[^\[\]]+\]\((?:[A-Za-z]+:[/\\]|//)[^()]*\)|\[[^\[\]]+\]\([^()]+\.[A-Za-z]{2,4}\)"
    r"|<img\s[^<>]*src=[^<>]*\.[^<>]*>"
)


@dataclass(frozen=True)
class Misprint:
    """Text that would not be shown as it is meant. The `culprit` is on or after `line`, counted from 0."""

    cause: str
    remedy: str
    line: int
    culprit: str


def new_parser() -> MarkdownIt:
    """A parser whose math is empty inline HTML, with `latex` and `block` in its meta.

    With {"macros": ...} as the second argument of `parse`, they are written out in `latex`, and not in `typed`.
    Math, links and pictures have `lines_before` in their meta, which counts from the start of their block.
    """
    parser = _SafeMarkdown("commonmark", {"html": False}).enable("table")
    parser.inline.ruler.before("escape", "math", _read_math)
    parser.block.ruler.before("table", "display", _read_display, {"alt": ["paragraph"]})
    parser.inline.ruler.at("link", _with_line(rules_inline.link))
    parser.inline.ruler.at("image", _with_line(rules_inline.image))
    return parser


shared_parser = cache(new_parser)


def parsed(text: str, macros: Macros) -> list[Token]:
    return shared_parser().parse(text, {"macros": macros})


def with_macros_written_out(text: str, macros: Macros) -> str:
    """The Markdown itself, for a reader that does not know these macros."""
    if not macros:
        return text
    lines = text.split("\n")
    changes: dict[tuple[int, int], dict[str, str]] = {}
    for block in parsed(text, macros):
        for meta in (part.meta for part in block.children or ()):
            if block.map and meta.get("latex") != meta.get("typed"):
                changes.setdefault((block.map[0], block.map[1]), {})[_bare(meta["typed"])] = meta["latex"]
    for (start, end), written in reversed(changes.items()):
        is_table_row = lines[start].lstrip().startswith("|")
        lines[start:end] = [_with_math_replaced("\n".join(lines[start:end]), written, is_table_row)]
    return "\n".join(lines)


def _bare(latex: str) -> str:
    """Without what a list, a quote or a table around it adds."""
    return re.sub(r"\s*\n[\s>]*", " ", latex).replace("\\|", "|")


def _with_math_replaced(block: str, written: dict[str, str], is_table_row: bool) -> str:
    def replaced(found: re.Match[str]) -> str:
        latex = written.get(_bare(found[1] or found[2] or ""))
        if latex is None:
            return found[0]
        dollars = "$$" if found[1] else "$"
        latex = " ".join(re.sub(r"(\\.)|%.*", r"\1", latex).split())
        return dollars + (latex.replace("|", "\\|") if is_table_row else latex) + dollars

    return re.sub(rf"(?s){_MATH.pattern}|(`+).*?\3|\\.", replaced, block)


def without_front_matter(text: str) -> str:
    """With empty lines in its place."""
    return _FRONT_MATTER.sub(lambda found: "\n" * found[0].count("\n"), text)


def is_relative(address: str) -> bool:
    return not re.match(r"[^/?#]*:|[/\\]{2}", address)


def take_title(tokens: list[Token]) -> Token | None:
    """Remove the first top-level heading, and give its content. Any further one ranks below it."""
    places = [index for index, token in enumerate(tokens) if token.tag == "h1" and token.level == 0]
    for index in places:
        tokens[index].tag = "h2"
    if not places:
        return None
    content = tokens[places[0] + 1]
    del tokens[places[0] : places[0] + 3]
    return content


def headings(tokens: list[Token]) -> Iterator[tuple[Token, str]]:
    """The opening of each heading that enters a page's contents, with its anchor."""
    anchors: set[str] = set()
    for index, token in enumerate(tokens):
        if token.type == "heading_open" and token.level == 0:
            words = re.findall(r"[^\W_]+", tokens[index + 1].content.lower())
            anchor = unused_name("-".join(words) or "section", anchors)
            anchors.add(anchor)
            yield token, anchor


def links(tokens: list[Token]) -> Iterator[tuple[Token, str, int]]:
    """Each link and picture, with the name of the attribute that has its address, and its line from 0."""
    for block in tokens:
        for part in block.children or ():
            if part.type in ("link_open", "image"):
                yield part, "src" if part.type == "image" else "href", _line(block, part)


def misprints(tokens: list[Token]) -> Iterator[Misprint]:
    for block in tokens:
        for part in block.children or ():
            if "latex" in part.meta:
                fault = part.meta.get("fault") or fault_in(part.meta["latex"])
                yield from _misprints_for(fault, part.meta["typed"], _line(block, part))
        yield from _left_as_text(block)


def misprints_of_latex(latex: str, macros: Macros) -> Iterator[Misprint]:
    """The misprints of math whose macros are known to write out without a fault."""
    return _misprints_for(fault_in(expanded(latex, macros)), latex, 0)


def _misprints_for(fault: LatexFault | None, latex: str, first_line: int) -> Iterator[Misprint]:
    if fault:
        typed = " ".join(latex.split())
        cause = f"cannot typeset ${typed if len(typed) <= 60 else typed[:57] + '...'}$: {fault.cause}"
        place = fault.place_in(latex)
        line = first_line + latex.count("\n", 0, place)
        yield Misprint(cause, fault.remedy, line, fault.culprit or latex[place:].partition("\n")[0])


def misprints_of_plain_text(text: str, key: str) -> Iterator[Misprint]:
    """LaTeX, links and pictures in a field that is shown as it is typed."""
    for found in (_MATH.search(text) or _COMMAND.search(text), _LINK.search(text)):
        if found:
            cause = f"'{key}' is plain text, so {' '.join(found[0].split())} is shown as it is typed"
            remedy = "Type signs such as ω and ² themselves, or move it into a record's notes"
            yield Misprint(cause, remedy, text.count("\n", 0, found.start()), found[0].partition("\n")[0])


def _left_as_text(block: Token) -> Iterator[Misprint]:
    """What was surely meant as math, a link or a picture, and was not read as one."""
    text = "".join(part.content if part.type == "text" else " " for part in block.children or ())

    def misprint(found: re.Match[str], cause: str, remedy: str) -> Misprint:
        return Misprint(cause, remedy, _line(block) + block.content.count("\n", 0, found.start()), found[0])

    outside = re.sub(rf"(?s)(`+).*?\1|{_MATH.pattern}", lambda found: " " * len(found[0]), block.content)
    if _OPENS_MATH.search(outside) and (found := _COMMAND.search(outside)) and found[0] in text:
        remedy = "Put math between $ and $ with no space inside them, or between $$ and $$; put code in `...`"
        yield misprint(found, f"{found[0]} is outside math, and is shown as it is typed", remedy)
    for found in _LINK.finditer(outside):
        if found[0] in text:
            remedy = (
                "Write [text](address) or ![text](file), with a relative or https address and %20 for a space"
            )
            yield misprint(found, f"{found[0]} is shown as it is typed", remedy)


def _line(block: Token, part: Token | None = None) -> int:
    return (block.map[0] if block.map else 0) + (int(part.meta.get("lines_before", 0)) if part else 0)


class _SafeMarkdown(MarkdownIt):
    """A parser that takes only relative addresses and those of `_SCHEMES` for links."""

    def validateLink(self, url: str) -> bool:
        try:
            return urlsplit(url).scheme in _SCHEMES or is_relative(url)
        except ValueError:
            return False


def _with_line(rule: Callable[[StateInline, bool], bool]) -> Callable[[StateInline, bool], bool]:
    """The rule for a link or a picture, noting the line on which it ends, where its address is."""

    def read(state: StateInline, silent: bool) -> bool:
        count = len(state.tokens)
        is_read = rule(state, silent)
        for token in state.tokens[count:]:
            if token.type in ("link_open", "image"):
                token.meta.setdefault("lines_before", state.src.count("\n", 0, state.pos))
        return is_read

    return read


def _read_display(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """Math from a line that opens with $$ to one that ends with it. Between them, '+ x' starts no list."""

    def line(number: int) -> str:
        return state.src[state.bMarks[number] + state.tShift[number] : state.eMarks[number]].rstrip()

    if state.is_code_block(start) or not line(start).startswith("$$") or line(start).count("$$") > 1:
        return False
    stops = (number for number in range(start + 1, end) if "$$" in line(number) or not line(number))
    last = next(stops, start)
    if last == start or not line(last).endswith("$$"):
        return False
    if not silent:
        state.push("paragraph_open", "p", 1)
        token = state.push("inline", "", 0)
        token.content, token.children = "\n".join(map(line, range(start, last + 1))), []
        token.map, state.line = [start, last + 1], last + 1
        state.push("paragraph_close", "p", -1)
    return True


def _read_math(state: StateInline, silent: bool) -> bool:
    found = _MATH.match(state.src, state.pos, state.posMax)
    if not found:
        return False
    if not silent:
        lines_before = state.src.count("\n", 0, state.pos)
        typed = found[1] or found[2]
        meta = {"latex": typed, "typed": typed, "block": bool(found[1]), "lines_before": lines_before}
        try:
            meta["latex"] = expanded(typed, state.env.get("macros", {}))
        except LatexFault as fault:
            meta["fault"] = fault
        state.push("html_inline", "", 0).meta = meta
    state.pos = found.end()
    return True
