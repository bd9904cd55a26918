"""The math of Markdown, with the additions of MyST, Quarto, pandoc and MkDocs."""

import re

from markdown_it import MarkdownIt
from markdown_it.token import Token

from formulasheet import limits
from formulasheet.drafting.documents.directives import read_math_directive
from formulasheet.drafting.documents.findings import FindingsCollector
from formulasheet.drafting.documents.prose import read_prose
from formulasheet.drafting.documents.rst import read_rst
from formulasheet.drafting.documents.tex import read_tex
from formulasheet.markup.markdown import without_front_matter

_BLOCK_PARSER = MarkdownIt("commonmark", {"html": False}).disable(["inline", "text_join", "reference"])
#: MyST's directives whose content is more Markdown.
_WITH_PROSE = re.compile(
    r"\{(?:admonition|attention|caution|danger|error|hint|important|note|seealso|tip|warning|margin|sidebar|"
    r"topic|dropdown|toggle|card|div|grid\S*|tab\S*|exercise\S*|solution\S*|prf:\w+|proof|figure|only)\}"
)
_COLON_FENCE = re.compile(
    r"^([ \t]*):{3,}[ \t]*\{math\}(.*\n(?:(?![ \t]*:::).*\n){0,500})[ \t]*:{3,}", re.MULTILINE
)
#: What MkDocs and HTML indent is no code.
_INDENTS_PROSE = re.compile(r"""\s*(?:!!!|\?\?\?|=== ["']|<\w)""")


def read_markdown(text: str, first_line: int, collector: FindingsCollector, depth: int = 0) -> None:
    text = _COLON_FENCE.sub(r"\1```{math}\2\1```", text.replace("\r\n", "\n").replace("\r", "\n"))
    tokens = _BLOCK_PARSER.parse(without_front_matter(text))
    lines = text.split("\n")
    code: set[int] = set()
    done = 0
    for index, token in enumerate(tokens):
        start, end = token.map or (0, 0)
        if token.type == "code_block" and not _is_indented_prose(lines, start):
            code.update(range(first_line + start, first_line + end))
        elif token.type == "fence" or (
            token.type == "heading_open" and _is_heading(token, tokens[index + 1])
        ):
            read_prose("\n".join(lines[done:start]) + "\n", first_line + done, collector, code)
            done = end
            if token.type == "fence":
                _read_fence(token, first_line + start, collector, depth)
            else:
                collector.set_heading(_title(tokens[index + 1].content))
                read_prose(tokens[index + 1].content + "\n\n", first_line + start, collector)
    read_prose("\n".join(lines[done:]), first_line + done, collector, code)


def _is_indented_prose(lines: list[str], start: int) -> bool:
    above = (lines[number] for number in range(start - 1, -1, -1))
    return bool(_INDENTS_PROSE.match(next((line for line in above if line[:4].strip()), "")))


def _is_heading(opening: Token, content: Token) -> bool:
    """A line with only = or - also occurs inside math, where it underlines nothing."""
    return opening.markup.startswith("#") or not re.search(r"\$\$|[\\\n]", content.content)


def _title(markdown: str) -> str:
    text = re.sub(r"\[([^\[\]]*)\]\([^()]*\)", r"\1", markdown)
    return re.sub(r"\{[#.-][^{}]*\}\s*$|</?[A-Za-z][^<>]*>|\*+|`|(?<!\S)_+|_+(?!\S)", "", text)


def _read_fence(fence: Token, line: int, collector: FindingsCollector, depth: int) -> None:
    kind, _, argument = fence.info.strip().partition(" ")
    if kind in ("math", "{math}"):
        read_math_directive([argument, *fence.content.split("\n")], line, collector, split=kind == "{math}")
    elif kind in ("{=latex}", "{=tex}"):
        read_tex(fence.content, line + 1, collector)
    elif kind == "{eval-rst}":
        read_rst(fence.content, line + 1, collector)
    elif _WITH_PROSE.fullmatch(kind) and depth < limits.DOCUMENT_NESTING:
        outer_heading = collector.heading
        if argument and kind.startswith(("{prf:", "{admonition")):
            collector.set_heading(_title(argument))
        read_markdown(fence.content, line + 1, collector, depth + 1)
        collector.set_heading(outer_heading)
    else:
        collector.interrupt_prose()
