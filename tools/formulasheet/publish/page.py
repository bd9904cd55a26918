"""A page, and the Markdown file from which a site builder, MkDocs or Zensical, makes it."""

import json
import re
from dataclasses import dataclass

from markupsafe import escape

from formulasheet.publish.reference import CitationPlace

# A heading marked `data-toc` in a page's HTML. It is rewritten as Markdown, from which the builder makes the contents.
_HEADING = re.compile(
    r'<h([1-6]) id="([\w-]+)" data-toc(?:="")?( data-search-exclude)?>(.*?)</h\1>', re.DOTALL
)
_TAG_OR_TEXT = re.compile(r"(<[^>]*>|&#?\w+;)|[^\w ]|_")
# Even in raw HTML, the builders act on ```, ~~~, the snippet mark --8<-- and tabs. These become character references.
_NOT_LEFT_ALONE = re.compile(r"`(?=``)|~(?=~~)|-(?=-8&lt;)|\t")
#: In a page's Markdown, one of the blocks of HTML that stand between its headings.
RAW_BLOCK = re.compile(r"(?<=\n\n)<div>\n.*?\n</div>(?=\n\n#{1,6} [^\n]* }\n|\n?\Z)", re.DOTALL)


@dataclass(frozen=True)
class Page:
    """One page. `title` and `summary` are plain text, and `body` is HTML whose `data-toc` headings make the contents.

    `uses` has the IDs of the formulas that it rests on, and `cites` a lesson's citations.
    """

    path: str
    title: str
    body: str
    uses: tuple[str, ...] = ()
    summary: str = ""
    searchable: bool = True
    cites: tuple[CitationPlace, ...] = ()

    @property
    def address(self) -> str:
        """From the top of the site."""
        return self.path.removesuffix(".md") + ".html"


def to_markdown(page: Page) -> str:
    """The page's file. Only its headings are Markdown, so a builder interprets none of an author's text."""
    body = _NOT_LEFT_ALONE.sub(lambda found: f"&#{ord(found[0])};", str(page.body))
    parts, start = [f"# {_literal(escape(page.title))}"], 0
    for heading in _HEADING.finditer(body):
        level, anchor, unsearched, content = heading.groups("")
        parts.append(_raw(body[start : heading.start()]))
        parts.append(f"{'#' * int(level)} {_literal(content)} {{ #{anchor}{unsearched} }}")
        start = heading.end()
    parts.append(_raw(body[start:]))
    return "\n\n".join(filter(None, [_front_matter(page, has_contents=start > 0), *parts])) + "\n"


def _front_matter(page: Page, has_contents: bool) -> str:
    # The themes put these into the page's head unescaped.
    fields = {
        "title": theme_text(page.title),
        "description": theme_text(page.summary),
        "hide": ["navigation"] if has_contents else ["navigation", "toc"],
        "search": None if page.searchable else {"exclude": True},
    }
    lines = (f"{key}: {json.dumps(value)}" for key, value in fields.items() if value)
    return "\n".join(["---", *lines, "---"])


def theme_text(text: str) -> str:
    """Plain text as one line of ASCII HTML."""
    return str(escape(" ".join(text.split()))).encode("ascii", "xmlcharrefreplace").decode()


def _raw(html: str) -> str:
    return f"<div>\n{html.strip()}\n</div>" if html.strip() else ""


def _literal(html: str) -> str:
    """Inline HTML in which Markdown finds no punctuation to act on."""
    return _TAG_OR_TEXT.sub(lambda found: found[1] or f"&#{ord(found[0])};", " ".join(str(html).split()))
