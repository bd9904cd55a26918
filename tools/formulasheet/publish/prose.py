"""Authors' Markdown with $math$ as HTML. Raw HTML stays text, and a formula's ID becomes a link."""

import itertools
import re
from collections.abc import Container, Iterator, Sequence
from functools import cache
from urllib.parse import unquote

from markdown_it import MarkdownIt
from markdown_it.common.utils import escapeHtml
from markdown_it.token import Token
from markupsafe import Markup, escape

from formulasheet.markup import markdown
from formulasheet.markup.markdown import is_relative, new_parser
from formulasheet.publish.mathml import searchable_math
from formulasheet.publish.pictures import destination_of, parsed_notes
from formulasheet.records.formula import Formula, Sheet
from formulasheet.records.models import ID_PATTERN

ID_LIKE = re.compile(rf"(?<![\w.]){ID_PATTERN}(?!\w)")
_PUNCTUATION = re.compile(r"[.,;:?!)]+")
#: Set apart like this, an author's math would pass for one of the sheet's equations.
_DISPLAYED = Markup(
    '<span class="fs-aside"><span class="fs-scroll fs-display">{}</span> '
    '<span class="fs-untested" data-search-exclude>not tested</span></span>'
)
_TABLE = {
    "table_open": '<div class="fs-scroll"><table class="fs-table">\n',
    "table_close": "</table></div>\n",
}


def notes_html(sheet: Sheet, formula: Formula, top: str = "../") -> Markup:
    """A record's notes, for a page from which `top` leads to the top of the site."""
    tokens = parsed_notes(sheet, formula)
    for token, attribute, _ in markdown.links(tokens):
        if found := destination_of(token):
            token.attrs[attribute] = top + found.address
        elif token.type == "image" and is_relative(address := str(token.attrs["src"])):
            token.type, token.content = "text", token.content or unquote(address)  # It is missing.
    return rendered(tokens, sheet.formulas, top, headings=False)


def rendered(tokens: list[Token], ids: Container[str], top: str, headings: bool) -> Markup:
    """Render the tokens of `new_parser`, and make the IDs in them links.

    With `headings`, their headings enter the page's contents. Without, they rank below the page's own.
    """
    parser = _parser()
    for heading, anchor in markdown.headings(tokens) if headings else ():
        heading.attrs = {"id": anchor, "data-toc": ""}
    for token in tokens:
        if token.children:
            token.children = list(_linked(_with_math_unbroken(list(map(_typeset, token.children))), ids, top))
        elif token.type in ("heading_open", "heading_close") and not headings:
            token.tag = "h4"
    html: str = parser.renderer.render(tokens, parser.options, {})
    return Markup(html)


def has_math(tokens: Sequence[Token]) -> bool:
    return any("latex" in part.meta for token in tokens for part in token.children or ())


def mentions(text: str, ids: Container[str]) -> tuple[str, ...]:
    """The IDs that `rendered` would link, each once."""
    linked = (_linked(token.children, ids, "") for token in _parser().parse(text) if token.children)
    return tuple(dict.fromkeys(part.meta["id"] for parts in linked for part in parts if "id" in part.meta))


def becomes_a_link(word: str, ids: Container[str]) -> bool:
    """An ID does, unless it is also an ordinary word, as "energy" and "2" are. Those need [text](ID)."""
    return word in ids and not re.fullmatch(r"[A-Za-z]+|[\d.]+", word)


def is_web_address(address: str) -> bool:
    return bool(re.fullmatch(r"https?://[^\x00-\x1f]+", address, re.IGNORECASE))


@cache
def _parser() -> MarkdownIt:
    parser = new_parser()
    for kind, html in _TABLE.items():
        parser.add_render_rule(kind, lambda *_, html=html: html)
    parser.add_render_rule("code_block", _render_code_block)
    return parser


def _render_code_block(_renderer: object, tokens: Sequence[Token], index: int, *_: object) -> str:
    return f"<pre><code>{escapeHtml(tokens[index].content)}</code></pre>\n"


def _typeset(token: Token) -> Token:
    if "latex" in token.meta:
        typeset = searchable_math(token.meta["latex"], block=token.meta["block"])
        if token.meta["block"]:
            typeset = _DISPLAYED.format(typeset)
        token.content = str(typeset)
    return token


def _with_math_unbroken(tokens: list[Token]) -> list[Token]:
    """Tie inline math to the punctuation after it, and to a bracket before. Browsers would break the line there."""
    for index, (token, after) in enumerate(itertools.pairwise(tokens)):
        closing = _PUNCTUATION.match(after.content) if after.type == "text" else None
        if closing and "latex" in token.meta and not token.meta["block"]:
            opening = ""
            if index > 0 and (before := tokens[index - 1]).type == "text" and before.content.endswith("("):
                opening, before.content = "(", before.content.removesuffix("(")
            after.content = after.content[closing.end() :]
            token.content = f'<span class="fs-unbroken">{opening}{token.content}{closing[0]}</span>'
    return tokens


def _linked(tokens: list[Token], ids: Container[str], top: str) -> Iterator[Token]:
    in_link = False
    for token in tokens:
        if token.type == "link_open":
            in_link, address = True, str(token.attrs["href"])
            if address in ids:
                token.meta["id"], token.attrs["href"] = address, f"{top}formulas/{address}.html"
            elif is_relative(address):
                token.attrs["href"] = re.sub(r"^([^?#]*)\.md(?=$|[?#])", r"\1.html", address)
        elif token.type == "link_close":
            in_link = False
        elif token.type == "image" and not is_relative(address := str(token.attrs["src"])):
            # Showing it would send every reader to another host.
            label = escape(token.content or address)
            token = _html(label if in_link else Markup('<a href="{}">{}</a>').format(address, label))
        if token.type == "text" and not in_link:
            yield from _with_ids_linked(token.content, ids, top)
        else:
            yield token


def _with_ids_linked(text: str, ids: Container[str], top: str) -> Iterator[Token]:
    start = 0
    for word in ID_LIKE.finditer(text):
        if becomes_a_link(word[0], ids):
            yield _html(escape(text[start : word.start()]))
            link = _html(Markup('<a href="{0}formulas/{1}.html">{1}</a>').format(top, word[0]))
            link.meta["id"] = word[0]
            yield link
            start = word.end()
    yield Token("text", "", 0, content=text[start:])


def _html(markup: Markup) -> Token:
    return Token("html_inline", "", 0, content=str(markup))
