"""The directives of a page, `@name(argument, option=value)`. Their arguments are text, and never evaluated.

They are read by rules of the Markdown parser, so an `@name(` in code, in math or after a backslash stays text.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

from formulasheet.errors import SheetError, suggest
from formulasheet.markup.definitions import Macros
from formulasheet.markup.markdown import new_parser, without_front_matter
from formulasheet.quantities.formatting import FLOAT_DIGITS


@dataclass(frozen=True)
class Signature:
    """What a directive takes. Its first parameter is required, and the first `positional` may go unnamed."""

    parameters: tuple[str, ...]
    example: str
    positional: int = 1
    is_block: bool = False


SIGNATURES = {
    "value": Signature(("name", "unit", "digits"), "@value(period, unit=ms, digits=3)"),
    "cite": Signature(("key", "where", "status", "claim"), "@cite(key, §2.1, status=read)", positional=2),
    "source": Signature(("key", "where", "status", "claim"), "@source(key, chapter 3)", positional=2),
    "formula": Signature(("id",), "@formula(F1.01)", is_block=True),
    "step": Signature(("name", "unit", "digits"), "@step(period, digits=5)", is_block=True),
    "budget": Signature(("name",), "@budget(inertia)", is_block=True),
    "plot": Signature(("name",), "@plot(energy)", is_block=True),
}

#: A one-letter name is left alone, since `A@B(x)` and `@f(x)` are more likely mathematics than a slip.
OPENING = re.compile(r"@([A-Za-z]{2,20})\(")
_PIECE = re.compile(r'"[^"]*"|“[^”]*”|[(),]|[^(),"“]+|.', re.DOTALL)
_OPTION = re.compile(r"(\w+)\s*=\s*(.*)", re.DOTALL)
_LONGEST = 1_000


@dataclass(frozen=True)
class Directive:
    name: str
    arguments: Mapping[str, str]

    @property
    def subject(self) -> str:
        """Its first argument: the value, formula or source that it shows."""
        return self.arguments[SIGNATURES[self.name].parameters[0]]

    @property
    def is_block(self) -> bool:
        return SIGNATURES[self.name].is_block


def read_directive(text: str, start: int) -> tuple[Directive, int]:
    """The directive whose `OPENING` is at `start`, and where it ends."""
    opening = OPENING.match(text, start)
    assert opening is not None
    name = opening[1]
    if name not in SIGNATURES:
        known = f"Use {', '.join('@' + known for known in SIGNATURES)}; write \\@ for a plain @"
        raise SheetError(f"'@{name}' is no directive", suggest(name, SIGNATURES, known))
    typed, end = _split(text, opening.end(), name)
    return Directive(name, _bind(name, typed)), end


def read_digits(text: str | None) -> int | None:
    if text is None:
        return None
    if not (re.fullmatch("[0-9]{1,2}", text) and 1 <= int(text) <= FLOAT_DIGITS):
        remedy = f"Give one from 1 to {FLOAT_DIGITS}"
        raise SheetError(f"digits={text} is no number of significant digits", remedy)
    return int(text)


def _split(text: str, start: int, name: str) -> tuple[list[str], int]:
    arguments, depth = [""], 0
    for piece in _PIECE.finditer(text, start, start + _LONGEST):
        if depth == 0 and piece[0] == ")":
            return [" ".join(argument.split()) for argument in arguments], piece.end()
        if depth == 0 and piece[0] == ",":
            arguments.append("")
        else:
            depth += {"(": 1, ")": -1}.get(piece[0], 0)
            arguments[-1] += piece[0]
    raise SheetError(f"the bracket of '@{name}(' is not closed", f"Write it like {SIGNATURES[name].example}")


def _bind(name: str, typed: list[str]) -> dict[str, str]:
    signature = SIGNATURES[name]
    like = f"Write it like {signature.example}"
    arguments: dict[str, str] = {}
    for index, argument in enumerate(filter(None, typed)):
        if option := _OPTION.fullmatch(argument):
            parameter, argument = option.groups()
        elif index < signature.positional:
            parameter = signature.parameters[index]
        else:
            remedy = f"{like}, with double quotes around text that holds a comma"
            raise SheetError(f"@{name} has no place for '{argument}'", remedy)
        if parameter not in signature.parameters:
            remedy = suggest(parameter, signature.parameters, like)
            raise SheetError(f"@{name} has no option '{parameter}'", remedy)
        if parameter in arguments:
            raise SheetError(f"@{name} is given '{parameter}' twice", "Remove one")
        arguments[parameter] = _unquoted(argument)
    if not arguments.get(signature.parameters[0]):
        raise SheetError(f"@{name} lacks its {signature.parameters[0]}", like)
    return arguments


def _unquoted(argument: str) -> str:
    is_quoted = len(argument) > 1 and argument[0] + argument[-1] in ('""', "“”", "''")
    return argument[1:-1] if is_quoted else argument


def read_page(text: str, macros: Macros | None = None) -> list[Token]:
    """A token of type "directive" has a `directive` or an `error` in its meta."""
    return _parser().parse(without_front_matter(text), {"macros": macros or {}})


def line_of(block: Token, part: Token | None = None, text: str = "") -> int:
    """The line of a block, of a directive or a link within it, or of the first place in it that reads `text`."""
    first = block.map[0] + 1 if block.map else 1
    if part is not None and "lines_before" in part.meta:
        return first + int(part.meta["lines_before"])
    return first + block.content.count("\n", 0, max(block.content.find(text), 0))


@cache
def _parser() -> MarkdownIt:
    parser = new_parser()
    parser.block.ruler.before("lheading", "directive", _read_block, {"alt": ["paragraph", "blockquote"]})
    parser.inline.ruler.before("escape", "directive", _read_inline)
    # An escaped character then stays a token of its own, which is how 'F6\.07' is kept from being an ID.
    return parser.disable("text_join")


def _read_block(state: StateBlock, line: int, _end: int, silent: bool) -> bool:
    text = state.src[state.bMarks[line] + state.tShift[line] : state.eMarks[line]].rstrip()
    if state.is_code_block(line) or not OPENING.match(text):
        return False
    try:
        directive, end = read_directive(text, 0)
    except SheetError:
        return False  # The inline rule reports it.
    if not directive.is_block or end < len(text):
        return False
    if not silent:
        token = state.push("directive", "", 0)
        token.map, token.meta = [line, line + 1], {"directive": directive}
        state.line = line + 1
    return True


def _read_inline(state: StateInline, silent: bool) -> bool:
    start = state.pos
    opening = OPENING.match(state.src, start, state.posMax)
    follows_word = start > 0 and state.src[start - 1].isalnum()  # As the product in `J@inv(M)` does.
    if not opening or (follows_word and opening[1] not in SIGNATURES):
        return False
    meta: dict[str, object] = {"lines_before": state.src.count("\n", 0, start)}
    try:
        directive, state.pos = read_directive(state.src[: state.posMax], start)
        if directive.is_block:
            raise SheetError(f"@{directive.name} cannot stand in a sentence", "Put it alone on a line")
        meta["directive"] = directive
    except SheetError as error:
        meta["error"], state.pos = error, opening.end()
    if not silent:
        state.push("directive", "", 0).meta = meta
    return True
