"""A BibTeX file as bibtexparser's blocks. What the library would pass over without a word is mended or named."""

import logging
import re
from collections.abc import Iterator

from bibtexparser import model
from bibtexparser.entrypoint import parse_string

from formulasheet.errors import Problem

BROKEN = "Check its braces, its quotes and the comma after each field"
_OPENING = re.compile(r"(?m)^([ \t]*)@[ \t]*([A-Za-z]+)(\s*)([{(])")
#: An escaped opening brace; or a backslash before a brace or a quote after which the value seems to have ended.
_BACKSLASH = re.compile(r'\\\{|\\+[}"](?P<ends>(?=\s*(?:,\s*[\w-]+\s*=|,?\s*[})]\s*(?:@|%|\Z))))?')
_FIELD = re.compile(r'[ \t,]*[\w-]+\s*=\s*[{"\w]')
_WITHOUT_AT = re.compile(r"\s*[A-Za-z]+\s*\{[^\s,{}]*,")

# The library logs each block that it cannot read; here those become problems with their lines.
logging.getLogger("bibtexparser").addHandler(logging.NullHandler())


def blocks_of(text: str) -> list[model.Block]:
    """The blocks, after mending what only BibTeX allows: a line break before an entry's brace, or a final backslash."""
    text = _OPENING.sub(r"\1@\2\4\3", text)
    escaped = 0  # Braces that were opened with a backslash, and so are closed with one.

    def mended(found: re.Match[str]) -> str:
        nonlocal escaped
        if found[0] == r"\{" or (escaped and found[0] == r"\}"):
            escaped += 1 if found[0] == r"\{" else -1
        elif found["ends"] is not None:
            return found[0][:-2] + r"\textbackslash " + found[0][-1]
        return found[0]

    return list(parse_string(_BACKSLASH.sub(mended, text), parse_stack=[]).blocks)


def passed_over(comment: model.ImplicitComment) -> Iterator[tuple[Problem, bool]]:
    """What looks like part of an entry in the text between entries, and whether that is an error."""
    for line, text in enumerate((comment.raw or "").split("\n"), (comment.start_line or 0) + 1):
        if _WITHOUT_AT.match(text):  # That is the old way to comment an entry out.
            yield Problem(f"'{text.strip()[:60]}' has no @, so it is no entry", "", line=line), False
            return
        if _FIELD.match(text) or re.match(r"\s*@(?!(?i:comment)\b)", text):
            yield Problem(f"'{text.strip()[:60]}' stands outside any entry", BROKEN, line=line), True
            return
