"""LaTeX token by token, as TeX takes it: an argument is a group in braces, or else one token."""

import re
from collections.abc import Iterable
from functools import cached_property

from formulasheet.errors import Problem, SheetError

_TOKEN = re.compile(r"\\[A-Za-z]+|\\.|.", re.DOTALL)
_BLANK = re.compile(r"(?:\s|%[^\n]*)*")
_PERCENT_SIGN = re.compile(r"(?:\d|\\[,; ])%")
_LONGEST = 1_000_000  # Characters put in by macros, which can double with each level.


class LatexFault(SheetError):
    """LaTeX that cannot be shown as it is meant. `culprit` is the text at fault, by which its line is found."""

    def __init__(self, cause: str, remedy: str, culprit: str = "") -> None:
        super().__init__(cause, remedy)
        self.cause, self.remedy, self.culprit = cause, remedy, culprit

    @classmethod
    def of(cls, problems: Iterable[Problem]) -> SheetError:
        """Once it is given a place or a subject, it is an ordinary error."""
        return SheetError.of(problems)

    def place_in(self, latex: str) -> int:
        """Where the culprit first stands; without one, where the LaTeX starts."""
        whole = r"(?![A-Za-z])" if self.culprit[-1:].isalpha() else ""
        found = re.search(rf"(?<!\\){re.escape(self.culprit)}{whole}" if self.culprit else r"\S", latex)
        return found.start() if found else 0


class LatexScanner:
    """A cursor over LaTeX, which takes it token by token. At the end, every token is ''."""

    def __init__(self, text: str) -> None:
        self._text, self._position, self._inserted = text, 0, 0
        self._typed = text

    @cached_property
    def _may_have_comments(self) -> bool:
        return "\n" in self._typed and not _PERCENT_SIGN.search(self._typed)

    @property
    def position(self) -> int:
        """How many characters have been taken since the start, or since the last `insert`."""
        return self._position

    def peek(self) -> str:
        """The next token after any spaces and comments."""
        blank = self.match(_BLANK)
        if blank and "%" in blank[0] and not self._may_have_comments:
            raise LatexFault("% starts a comment, which hides what follows", "Write \\% for percent", "%")
        found = _TOKEN.match(self._text, self._position)
        return found[0] if found else ""

    def take(self) -> str:
        self.peek()
        return self.take_as_typed()

    def take_as_typed(self) -> str:
        """The next token, even if it is a space."""
        found = self.match(_TOKEN)
        return found[0] if found else ""

    def accept(self, token: str) -> bool:
        return self.peek() == token and bool(self.take())

    def match(self, pattern: re.Pattern[str] | str) -> re.Match[str] | None:
        """Take what stands here, if it matches."""
        found = re.compile(pattern).match(self._text, self._position)
        if found:
            self._position = found.end()
        return found

    def argument(self, command: str) -> str:
        """An argument as it was typed, without its braces."""
        token = self.take()
        if token in ("", "}", "&", "^", "_"):
            raise lacking_argument(command)
        return self.until("}", "{") if token == "{" else token

    def optional(self, opener: str = "[", closer: str = "]") -> str | None:
        """An argument that may be left out, as it was typed."""
        return self.until(closer, opener) if self.accept(opener) else None

    def until(self, closer: str, opener: str) -> str:
        """The text up to the closer that pairs with an opener just taken. Braces hide both."""
        start, braces, depth = self._position, 0, 0
        while (token := self.take_as_typed()) and braces >= 0:
            if token == closer and not braces and not depth:
                return self._text[start : self._position - len(closer)]
            if token in ("{", "}"):
                braces += 1 if token == "{" else -1
            elif not braces:
                depth += (token == opener) - (token == closer)
        raise unclosed(opener, closer)

    def insert(self, latex: str) -> None:
        """Put this before what is left."""
        self._inserted += len(latex)
        if self._inserted > _LONGEST:
            raise LatexFault("it is too long once its commands are written out", "Split it")
        self._text, self._position = latex + self._text[self._position :], 0


def ended(latex: str) -> str:
    """With a space after a last command, lest a letter run into its name."""
    return f"{latex} " if re.search(r"\\[A-Za-z]+$", latex) else latex


def lacking_argument(command: str) -> LatexFault:
    return LatexFault(f"{command} lacks an argument", "Give each argument in braces", command)


def unclosed(opener: str, closer: str) -> LatexFault:
    culprit = opener if len(opener) > 1 else ""
    return LatexFault(f"{opener} is not closed", f"Add its {closer}", culprit)
