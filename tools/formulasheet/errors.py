"""The one error type for unusable input, and the record of an author's code that failed."""

from __future__ import annotations

import difflib
import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any


@dataclass(frozen=True)
class Problem:
    """What is wrong, how to mend it, and where it is, if that is known."""

    cause: str
    remedy: str = ""
    file: str | None = None
    line: int | None = None

    def at(self, file: str | Path | None, line: int | None = None) -> Problem:
        """Give the problem a place, unless it has one."""
        if self.file is not None or file is None:
            return self
        return replace(self, file=str(file), line=self.line or line)

    def __str__(self) -> str:
        place = "".join(f"{part}:" for part in (self.file, self.line) if part is not None)
        texts = filter(None, (self.cause, self.remedy))
        sentences = (text if text.endswith(("?", ".")) else f"{text}." for text in texts)
        return " ".join(filter(None, (place, *sentences)))


class SheetError(ValueError):
    """Input that cannot be used. It holds every problem that was found, and prints one on each line."""

    problems: tuple[Problem, ...]

    def __init__(
        self, cause: str, remedy: str = "", file: str | Path | None = None, line: int | None = None
    ) -> None:
        super().__init__(cause)
        self.problems = (Problem(cause, remedy, None if file is None else str(file), line),)

    @classmethod
    def of(cls, problems: Iterable[Problem]) -> SheetError:
        """Gather several problems into one error."""
        found = tuple(dict.fromkeys(problems))
        error = cls(found[0].cause)
        error.problems = found
        return error

    def at(self, file: str | Path | None, line: int | None = None) -> SheetError:
        """The same error, with a place for each problem that had none."""
        return self.of(problem.at(file, line) for problem in self.problems)

    def __str__(self) -> str:
        return "\n".join(map(str, self.problems))


@contextmanager
def located(file: str | Path | None, line: int | None = None) -> Iterator[None]:
    """Give this place to any problem of the block that has none."""
    try:
        yield
    except SheetError as error:
        raise error.at(file, line) from None


@contextmanager
def noting(problems: list[Problem], file: str | None = None, line: int | None = None) -> Iterator[None]:
    """Add any problem of the block to the list and carry on after it, so that one run finds them all."""
    try:
        yield
    except SheetError as error:
        problems += error.at(file, line).problems


@contextmanager
def about(subject: str, joiner: str = ": ") -> Iterator[None]:
    """Say what any problem of the block is about, before its cause."""
    try:
        yield
    except SheetError as error:
        raise SheetError.of(replace(p, cause=subject + joiner + p.cause) for p in error.problems) from None


def legible(text: str) -> str:
    """Text that can be written as UTF-8. In a file's name, a byte of another encoding becomes an escape: caf\\xe9."""
    return re.sub("[\udc80-\udcff]", lambda byte: f"\\x{ord(byte[0]) & 0xFF:x}", text)


def require_legible(file: str | Path) -> None:
    """Refuse a path that must become text, as in a page or for MuJoCo, and whose letters can only be guessed."""
    if (shown := legible(str(file))) != str(file):
        raise SheetError("this name is not in UTF-8", "Rename it, typing the name anew", shown, 1)


def in_order(problems: Iterable[Problem]) -> list[Problem]:
    """Each problem once, by file and line."""
    return sorted(dict.fromkeys(problems), key=lambda problem: (problem.file or "", problem.line or 0))


def suggest(word: str, known: Iterable[str], otherwise: str = "") -> str:
    """A remedy that names the known word nearest to a mistyped one."""
    meant = nearest_word(word, known)
    return otherwise if meant is None else f"Did you mean '{meant}'?"


def nearest_word(word: str, known: Iterable[str]) -> str | None:
    """The known word that was probably meant, whatever its case and underscores; None if none is near."""

    def plain(text: str) -> str:
        return unicodedata.normalize("NFKC", text).lower().replace("_", "")

    by_plain_form = {plain(name): name for name in known}
    nearest = difflib.get_close_matches(plain(word), by_plain_form, n=1)
    return by_plain_form[nearest[0]] if nearest else None


@dataclass(frozen=True)
class Failure:
    """Why an author's code gave no result, and the point at which it did not.

    `error` completes "the check ...", as in 'timed out'. If `is_sentence` is true, it stands alone.
    `problems` are those of a `SheetError`, with which the code refused its input.
    """

    error: str
    traceback: str = ""
    point: Mapping[str, Any] = field(default_factory=dict)
    label: str = ""
    is_sentence: bool = False
    problems: tuple[Problem, ...] = ()

    def __post_init__(self) -> None:
        for name in ("error", "traceback"):  # They quote paths, and go into the results.
            object.__setattr__(self, name, legible(getattr(self, name)))
