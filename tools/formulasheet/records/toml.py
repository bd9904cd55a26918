"""TOML as people type it: a mistake with one clear meaning is repaired, and any other gets a remedy.

It also finds the line on which each key stands, which TOML libraries do not keep, and writes keys and text.
"""

from __future__ import annotations

import bisect
import functools
import json
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeAlias

import tomli

from formulasheet import limits
from formulasheet.errors import SheetError
from formulasheet.files import read_text

_MOST_REPAIRS = 1_000
_MOST_REREAD = 10_000_000  # Characters. Each repair parses the whole text again.
_PLAIN = {"−": "-", "\u00a0": " ", "\u202f": " ", "\ufeff": " "}
_QUOTES = "Put LaTeX in single quotes, as in '\\omega', where a backslash is a backslash"

_REMEDIES = (
    (r"^\s*(```|~~~)", "Remove the lines of the Markdown code fence, above and below the text"),
    (r"[“”‘’„]", "Replace the curly quotes with straight ones"),
    (r'"[^"]*\\[A-Za-z]', _QUOTES),
    (r"=\s*[-+]?\d+,\d", "Write decimals with a point, as in 0.5"),
    (r"[=\[,]\s*[-+]?(\.\d|\d+\.(?!\d))", "Put a digit on each side of the point, as in 0.5 or 5.0"),
    (r"[=\[,]\s*[-+]?\d[\d.eE+-]*\s*[^\d\s,.\]}#eE+-]", 'Put a quantity in quotes, as in "168 mm"'),
    (r"^\s*[\w.-]+\s*:", "Write 'key = value', with = for the colon"),
    (r"=\s*(?!true|false)[^\W\d]", "Put text in quotes"),
)
_ESCAPES = {"\b": "b", "\f": "f", "\r": "r", "\x1b": "e", "\t": "t", "\n": "n"}
_SWALLOWED = re.compile(
    r"[\x00-\x08\x0b-\x1f\x7f][A-Za-z]*"
    r"|\t(?:heta|au|imes|ext[a-z]*|anh?|ilde|frac|o|op|riangle)(?![A-Za-z])"
    r"|\n(?:u|abla|e|eq|eg|ot)(?![A-Za-z])"
)
KeyPath: TypeAlias = tuple[str | int, ...]
#: A string in any of TOML's four kinds of quotes, a comment, a punctuation mark or line end, or a bare word.
_TOKEN = re.compile(
    r'''"""(?:\\.|[^\\])*?"{3,5}|\'\'\'.*?'{3,5}|"(?:\\.|[^"\\])*"|'[^']*'|\#[^\n]*|[\[\]{}=,\n]|[^\s\[\]{}=,"'\#]+''',
    re.DOTALL,
)


def parse_toml(text: str, file: str) -> tuple[dict[str, Any], str]:
    """The data, and the text as it was read: Greek keys quoted and Unicode minus signs made plain."""
    for attempt in range(_MOST_REPAIRS + 1):
        try:
            return tomli.loads(text), text
        except tomli.TOMLDecodeError as error:
            repaired = _repair(text, error.pos) if attempt * len(text) < _MOST_REREAD else None
            if repaired is None or attempt == _MOST_REPAIRS:
                raise _explain(error, text, file) from None
            text = repaired
        except (RecursionError, ValueError):
            break
    raise SheetError("the TOML nests too deeply, or holds too long a number", "Simplify it", file, 1)


def _repair(text: str, position: int) -> str | None:
    """The text with the character at the error made plain, or its non-ASCII key quoted; None if neither fits."""
    for index in (position, position + 1):  # In "1e−3" the error points at the "e".
        if text[index : index + 1] in _PLAIN:
            return text[:index] + _PLAIN[text[index]] + text[index + 1 :]
    start = position
    while start and (text[start - 1].isalnum() or text[start - 1] in "_-"):
        start -= 1
    key = re.compile(r"[\w-]+(?=[ \t]*[=.\]])").match(text, start)
    in_key_position = re.search(r"(^|[{,.]|^\s*\[)\s*$", text[text.rfind("\n", 0, start) + 1 : start][-80:])
    if key is None or key.group().isascii() or not in_key_position:
        return None
    return f'{text[:start]}"{key.group()}"{text[key.end() :]}'


def _explain(error: tomli.TOMLDecodeError, text: str, file: str) -> SheetError:
    lines = text.split("\n")
    number = min(error.lineno, len(text.rstrip("\n").split("\n")))
    cause = f"invalid TOML: {error.msg[0].lower()}{error.msg[1:]} (column {error.colno})"
    if re.search("overwrite|twice|[Dd]uplicate", error.msg):
        return SheetError(cause, "Give each key and each [table] once; checks are [[checks]]", file, number)
    near = lines[number - 1][max(0, error.colno - 200) : error.colno + 200]
    without_text = re.sub(r'"[^"\\]*"|\'[^\']*\'', '""', near)
    fallback = "Check the quotes, commas and brackets on this line and the one before"
    remedy = next((remedy for pattern, remedy in _REMEDIES if re.search(pattern, without_text)), fallback)
    return SheetError(cause, remedy, file, number)


def swallowed_backslash(value: str, source: str) -> SheetError | None:
    """In double quotes, TOML silently turns the start of \\theta, \\nu or \\frac into a control character."""
    for found in dict.fromkeys(_SWALLOWED.findall(value)):
        typed = f"\\{_ESCAPES.get(found[0], f'x{ord(found[0]):02x}')}{found[1:]}"
        in_double_quotes = (token for token in _TOKEN.findall(source) if token.startswith('"'))
        # A tab or a line break may be just that, unless it was typed with a backslash.
        if found[0] not in "\t\n" or any(typed in token for token in in_double_quotes):
            return SheetError(f"'{typed}' in double quotes is read as a control character", _QUOTES)
    return None


def key_lines(text: str) -> dict[KeyPath, int]:
    """The first line of every table, key and array item."""
    return _Scanner(text).scan()


def line_within(text: str, first_line: int, value: str, place: int) -> int:
    """The line of the character at `place` in a string that starts on `first_line`, and may run over several."""
    for token, line in _Scanner(text).tokens:
        if line == first_line and token[:3] in ('"""', "'''") and tomli.loads(f"v = {token}")["v"] == value:
            starts = [end.end() for end in re.finditer("\n", token)]
            # A line's text starts where the string would end if it were closed there.
            lengths = functools.partial(_length_if_closed, token)
            return line + bisect.bisect_right(starts, place, key=lengths)
    return first_line


def _length_if_closed(token: str, end: int) -> int:
    return len(tomli.loads(f"v = {token[:end]}{token[:3]}")["v"])


class _Scanner:
    """Goes through the tokens of valid TOML, and notes the line on which each path first appears."""

    def __init__(self, text: str) -> None:
        self.tokens: list[tuple[str, int]] = []
        line = 1
        for token in _TOKEN.findall(text + "\n"):
            if not token.startswith("#"):
                self.tokens.append((token, line))
            line += token.count("\n")
        self.tokens.reverse()
        self.lines: dict[KeyPath, int] = {}
        self.table_counts: dict[KeyPath, int] = {}  # How often each [[header]] has appeared.

    def accept(self, *wanted: str) -> bool:
        found = bool(self.tokens) and self.tokens[-1][0] in wanted
        if found:
            self.tokens.pop()
        return found

    def note(self, path: KeyPath, line: int) -> None:
        for length in range(1, len(path) + 1):
            self.lines.setdefault(path[:length], line)

    def scan(self) -> dict[KeyPath, int]:
        table: KeyPath = ()
        while self.tokens:
            if self.accept("["):
                table = self.header()
            elif not self.accept("\n"):
                self.value(table + self.key("="))
        return self.lines

    def header(self) -> KeyPath:
        line = self.tokens[-1][1]
        repeated = self.accept("[")
        *parents, last = self.key("]")
        path: KeyPath = ()
        for parent in parents:
            path += (parent,)
            if path in self.table_counts:
                path += (self.table_counts[path] - 1,)
        path += (last,)
        if repeated:
            self.accept("]")
            self.table_counts[path] = self.table_counts.get(path, 0) + 1
            path += (self.table_counts[path] - 1,)
        self.note(path, line)
        return path

    def key(self, closing: str) -> KeyPath:
        text = ""
        while not self.accept(closing):
            text += self.tokens.pop()[0]
        path, nested = [], tomli.loads(f"{text} = 0")  # The key a."b" gives {"a": {"b": 0}}.
        while nested:
            name, nested = nested.popitem()
            path.append(name)
        return tuple(path)

    def value(self, path: KeyPath) -> None:
        self.note(path, self.tokens[-1][1])
        if self.accept("["):
            index = 0
            while not self.accept("]"):
                if not self.accept(",", "\n"):
                    self.value((*path, index))
                    index += 1
        elif self.accept("{"):
            while not self.accept("}"):
                if not self.accept(",", "\n"):
                    self.value(path + self.key("="))
        else:
            while self.tokens[-1][0] not in (",", "\n", "]", "}"):
                self.tokens.pop()


def toml_value(value: str | list[str]) -> str:
    """A text or a list of texts as TOML. That is its JSON, with the DEL character escaped too."""
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")


def toml_key(name: str) -> str:
    return name if re.fullmatch(r"[A-Za-z0-9_-]+", name) else toml_value(name)


def toml_pairs(values: Mapping[tuple[str, ...], str | list[str]]) -> list[str]:
    """A line for each dotted key."""
    return [f"{'.'.join(map(toml_key, path))} = {toml_value(value)}" for path, value in values.items()]


def claimed_id(path: Path) -> str | None:
    """The ID that a record gives itself. It is searched for, so that a file of invalid TOML has one too."""
    found = re.search(r"""(?m)^[ \t]*["']?id["']?[ \t]*=[ \t]*["'“‘]*([\w.-]+)""", _text(path))
    return found[1] if found else None


def claims_to_be_draft(path: Path) -> bool:
    """For a file of invalid TOML: whether it is valid as far as a `draft = true` among the record's own keys."""
    text = _text(path)
    found = re.search(r"""(?m)^[ \t]*["']?draft["']?[ \t]*=.*""", text)
    try:
        return found is not None and parse_toml(text[: found.end()], path.name)[0].get("draft") is True
    except SheetError:
        return False


def looks_like_record(path: Path) -> bool:
    """Whether it has two of the three things that every record has and other TOML files seldom do."""
    text = _text(path)
    patterns = [r"^[ \t]*equations[ \t]*=", r"^[ \t]*(\[[ \t]*)?symbols[ \t]*[].=]", r"\bmeaning[ \t]*="]
    if re.search(r"(?m)^[ \t]*shown[ \t]*=", text):  # Such a record needs none of the three.
        patterns += [r"^[ \t]*id[ \t]*=", r"^[ \t]*title[ \t]*="]
    return sum(bool(re.search(pattern, text, re.MULTILINE)) for pattern in patterns) >= 2


def _text(path: Path) -> str:
    try:
        return read_text(path, path.name, limits.RECORD_BYTES)
    except SheetError:
        return ""
