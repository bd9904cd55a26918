"""The text of a TeX file, token by token, without what TeX itself does not read."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from formulasheet import limits
from formulasheet.markup.definitions import COMMAND, command_name, endless
from formulasheet.markup.scanner import LatexScanner, ended

PARAGRAPH = "\n\n"
#: Stands for a comment with its line end. It is a space that counts as a line, but makes no line empty.
_COMMENT = "\v"
_VERBATIM = r"[BL]?[Vv]erbatim|lstlisting|minted|comment|alltt|filecontents|pycode|python|asy|sage\w+"
_UNREAD = re.compile(
    r"%[^\n]*\n?"
    rf"|(?<!\{{)\\begin\s*\{{(?P<environment>(?:{_VERBATIM})\*?)\}}"
    r"|\\(?:verb\*?|lstinline(?:\[[^\]\n]*\])?|mintinline\{\w+\})(?P<mark>[^\sA-Za-z{}\\])[^\n]{0,500}?(?P=mark)"
    r"|\\(?:url|href|lstinline|mintinline\{\w+\})\{[^{}\n#]*\}"
    r"|(?P<escaped>\\[\\%])"
)
_TOKEN = re.compile(rf"{COMMAND.pattern}|\$\$?|[{{}}]|(?P<paragraph>[\n\v][ \t]*\n)", re.DOTALL)


def without_comments(latex: str) -> str:
    """Text from a `TexSource`, with a plain line end where there was a comment."""
    return re.sub(r"(?:\n[ \t]*)?\v(?:[ \t]*\v)*", "\n", latex)


def _readable(text: str) -> str:
    """Without comments and verbatim text, but with as many lines."""
    pieces, position = [], 0
    unclosed: set[str] = set()
    while found := _UNREAD.search(text, position):
        pieces.append(text[position : found.start()])
        position, name = found.end(), found["environment"]
        if name and name not in unclosed:
            end = text.find(rf"\end{{{name}}}", position)
            if end < 0:
                unclosed.add(name)
            else:
                position = end + len(rf"\end{{{name}}}")
        pieces.append(found["escaped"] or _COMMENT * text.count("\n", found.start(), position) or " ")
    return "".join(pieces) + text[position:]


@dataclass
class _UnreadText:
    """A file's text or a macro's, and how far it has been read."""

    text: str
    position: int = 0


class TexSource:
    """What is left of a file, and before that of the macros that are being written out."""

    def __init__(self, text: str, first_line: int) -> None:
        self._texts = [_UnreadText(_readable(text.replace(_COMMENT, " ")))]
        self._line, self._counted = first_line, 0
        self._token_start = 0
        self._uses = self._inserted = 0

    @property
    def line(self) -> int:
        """That of the last token of the file itself."""
        passed = self._texts[0].text[self._counted : self._token_start]
        self._line += passed.count("\n") + passed.count(_COMMENT)
        self._counted = self._token_start
        return self._line

    @property
    def is_in_macro(self) -> bool:
        """Whether the last token came from a macro."""
        return len(self._texts) > 1

    def take(self) -> tuple[str, str]:
        """The next command, brace, dollar or `PARAGRAPH`, after the plain text before it. At the end it is ''."""
        before = ""
        while True:
            unread = self._texts[-1]
            found = _TOKEN.search(unread.text, unread.position)
            end = found.start() if found else len(unread.text)
            before += unread.text[unread.position : end]
            unread.position = found.end() if found else end
            if len(self._texts) == 1:
                self._token_start, self._uses, self._inserted = end, 0, 0
            elif not found:
                self._texts.pop()
                continue
            if not found:
                return before, ""
            return before, PARAGRAPH if found["paragraph"] else command_name(found[0])

    def give_back(self, characters: int) -> None:
        """Have the end of the last token read again."""
        self._texts[-1].position -= characters

    def match(self, pattern: str) -> re.Match[str] | None:
        """Take what stands here, if it matches."""
        unread = self._current()
        found = re.compile(pattern).match(unread.text, unread.position)
        if found:
            unread.position = found.end()
        return found

    @contextmanager
    def arguments(self) -> Iterator[LatexScanner]:
        """A scanner of what follows. What it takes is taken here too, unless the block fails."""
        unread = self._current()
        scanner = LatexScanner(unread.text[unread.position : unread.position + limits.DISPLAY_LENGTH])
        yield scanner
        unread.position += scanner.position

    def insert(self, name: str, latex: str) -> None:
        """Have what a macro stands for read next."""
        self._uses += 1
        self._inserted += len(latex)
        if self._uses > limits.MACRO_USES or self._inserted > limits.MACRO_TEXT:
            del self._texts[1:]
            raise endless(name)
        self._texts.append(_UnreadText(ended(latex)))

    def _current(self) -> _UnreadText:
        while len(self._texts) > 1 and not self._texts[-1].text[self._texts[-1].position :].strip():
            self._texts.pop()
        return self._texts[-1]
