"""LaTeX as a tree of MathML Core. What cannot be shown as it is meant is a fault, and nothing is passed over.

Every element and attribute is made here, so no author's markup passes through.
"""

import itertools
import re
import unicodedata
from collections.abc import Container, Iterator
from dataclasses import replace
from functools import lru_cache
from typing import cast
from xml.etree.ElementTree import Element

from formulasheet.errors import suggest
from formulasheet.markup import signs
from formulasheet.markup.alphabets import ALPHABETS, HEAVY, SWITCHES, Alphabet
from formulasheet.markup.builtin_macros import MACROS, expansion
from formulasheet.markup.constructs import (
    as_one,
    bracket,
    fraction,
    function,
    negated,
    scripted,
    spaced,
    unstretched,
)
from formulasheet.markup.elements import TIGHT, branch, core, drawn, fenced, leaf, row_of, space
from formulasheet.markup.grids import LatexRow, columns_of, grid
from formulasheet.markup.scanner import LatexFault, LatexScanner, lacking_argument, unclosed
from formulasheet.markup.spacing import finished

_NEW_ROW = ("\\\\", r"\cr", r"\newline")
_ENDS_A_ROW = {"", "}", "&", r"\end", r"\right", r"\middle", *_NEW_ROW}
_STRAY = {"}": "{", "&": r"\begin{aligned}", r"\end": r"\begin", r"\right": r"\left", r"\middle": r"\left"}
_INFIX = {r"\over": None, r"\atop": "  ", r"\choose": "()", r"\brack": "[]", r"\brace": "{}"}
_RULES = {r"\hline": "rule", r"\hdashline": "dashes"}
_SPACED = {
    r"\mathrel": ("0.278em", "0.278em"),
    r"\mathbin": ("0.222em", "0.222em"),
    r"\mathpunct": ("0", "0.167em"),
}
_PHANTOMS = {r"\phantom": {}, r"\hphantom": {"height": "0", "depth": "0"}, r"\vphantom": {"width": "0"}}
_SKIPS = (r"\hspace", r"\mspace", r"\kern", r"\mkern", r"\hskip", r"\mskip")
_DEFINING = re.compile(r"\\((re)?new(command|environment)|providecommand|def|let|DeclareMathOperator)")
_LENGTH = rf"\s*([-+]?(?:\d{{1,3}}\.?\d*|\.\d+))\s*({'|'.join(signs.EMS_IN)})\s*"
_DECLARE_IT = "Write out what it stands for, or declare it under [macros] in sheet.toml"
_NUMBER = re.compile(r"[0-9]*(?:\.[0-9]+)?")


class UnknownCommand(LatexFault):
    """A command that has no meaning here."""


@lru_cache(maxsize=8192)
def read_latex(latex: str) -> Element | LatexFault:
    """The tree, which must not be changed; or why there is none."""
    try:
        return finished(_LatexReader(latex).whole())
    except LatexFault as fault:
        return fault.with_traceback(None)
    except RecursionError:
        return LatexFault("it nests too deeply", "Split it")


def fault_in(latex: str) -> LatexFault | None:
    found = read_latex(latex)
    return found if isinstance(found, LatexFault) else None


class _LatexReader:
    """A reader of one piece of math, by recursive descent."""

    def __init__(self, latex: str) -> None:
        self.scanner = LatexScanner(unicodedata.normalize("NFC", latex))
        self.is_numbered = True  # Whether the cell that is being read leaves its row a number.

    def whole(self) -> Element:
        rows = self.rows(Alphabet())
        self.close("", "")
        if any(len(row.cells) > 1 for row in rows):
            raise _stray("&")
        return rows[0].cells[0] if len(rows) == 1 else grid("gathered", "c", rows)

    def close(self, opener: str, closer: str) -> None:
        token = self.scanner.take()
        if token != closer:
            raise _stray(token) if token else unclosed(opener, closer)

    def rows(self, alphabet: Alphabet) -> list[LatexRow]:
        rows = [LatexRow()]
        while True:
            while self.scanner.peek() in _RULES:
                rows[-1].rule = _RULES[self.scanner.take()]
            self.is_numbered = True
            rows[-1].cells.append(row_of(self.row(alphabet)))
            rows[-1].is_numbered &= self.is_numbered
            if self.scanner.peek() in _NEW_ROW:
                self.scanner.take()
                self.scanner.match(rf"\*?(\[{_LENGTH}\])?")
                rows.append(LatexRow())
            elif not self.scanner.accept("&"):
                return rows

    def row(self, alphabet: Alphabet, ends: Container[str] = _ENDS_A_ROW) -> list[Element]:
        """Up to the end of the group or the cell, which is left to be taken."""
        parts: list[Element] = []
        while (token := self.next_token()) not in ends:
            if token in SWITCHES:
                alphabet = alphabet.with_family(SWITCHES[self.scanner.take()])
            elif token in signs.STYLES or token == r"\color":
                attributes = signs.STYLES.get(self.scanner.take()) or self.colour()
                parts.append(branch("mstyle", *self.row(alphabet, ends), **attributes))
            elif token in _INFIX:
                brackets = _INFIX[self.scanner.take()]
                parts = [fraction(row_of(parts), row_of(self.row(alphabet, ends)), brackets)]
            elif token == r"\div" and (not parts or parts[-1].text in ("=", "+", "−", "(")):
                parts.append(self.lone_division(alphabet))
            else:
                base = row_of([]) if token in ("^", "_", "'") else self.atom(alphabet, whole_number=True)
                parts.append(self.with_scripts(base, alphabet))
        return parts

    def next_token(self) -> str:
        """Look at the next token that is no macro and that shows."""
        while (token := self.scanner.peek()) in MACROS or token in signs.IGNORED:
            self.scanner.take()
            if token in (r"\nonumber", r"\notag", r"\tag"):
                self.is_numbered = False
            if token in MACROS:
                self.scanner.insert(expansion(token, self.scanner))
            elif signs.IGNORED[token]:
                self.scanner.argument(token)
        return token

    def lone_division(self, alphabet: Alphabet) -> Element:
        sign = self.atom(alphabet)
        if self.next_token() not in _ENDS_A_ROW and not self.scanner.peek().isdigit():
            cause = "\\div is ÷, and has nothing to divide here"
            raise LatexFault(cause, "For a divergence, write \\nabla \\cdot", r"\div")
        return sign

    def colour(self) -> dict[str, str]:
        name = self.scanner.argument(r"\color").strip()
        if re.fullmatch("#([0-9A-Fa-f]{3}){1,2}", name):
            return {"mathcolor": name}
        if name.lower() not in signs.COLOURS:
            raise LatexFault(f"the colour '{name}' is not known", f"Use {', '.join(signs.COLOURS)}", name)
        return {"mathcolor": signs.COLOURS[name.lower()]}

    def with_scripts(self, base: Element, alphabet: Alphabet) -> Element:
        placing = ""
        scripts: dict[str, list[Element]] = {"_": [], "^": []}
        primes = 0
        while (token := self.scanner.peek()) in ("_", "^", "'", r"\limits", r"\nolimits"):
            self.scanner.take()
            if token.endswith("limits"):
                placing = token
            elif scripts["_" if token == "_" else "^"]:
                cause = f"one sign has two {'subscripts' if token == '_' else 'superscripts'}"
                raise LatexFault(cause, "Put braces around the sign and its first one")
            elif token == "'":
                primes += 1
            else:
                scripts[token].append(self.argument(token, alphabet))
        if primes:
            scripts["^"].insert(0, leaf("mi", "′″‴⁗"[primes - 1] if primes < 5 else "′" * primes))
        return scripted(base, scripts["_"], scripts["^"], placing)

    def argument(self, command: str, alphabet: Alphabet) -> Element:
        if self.scanner.peek() in MACROS:  # In braces, as it may stand for several things.
            self.scanner.insert(f"{{{expansion(self.scanner.take(), self.scanner)}}}")
        if self.next_token() in (*_ENDS_A_ROW, "^", "_"):
            raise lacking_argument(command)
        return self.atom(alphabet)

    def optional(self, alphabet: Alphabet) -> Element | None:
        typed = self.scanner.optional()
        if not typed:
            return None
        self.scanner.insert(f"{{{typed}}}")
        return self.atom(alphabet)

    def atom(self, alphabet: Alphabet, whole_number: bool = False) -> Element:
        token = self.scanner.take()
        if token == "{":
            group = row_of(self.row(alphabet))
            self.close("{", "}")
            return group
        if token in "0123456789":
            rest = self.scanner.match(_NUMBER) if whole_number else None
            return alphabet.token("mn", token + (rest[0] if rest else ""))
        if token in signs.WORD_SPACES:
            return leaf("mtext", "\u00a0")
        if token.startswith("\\"):
            return self.command(token, alphabet)
        if token in "$#" or unicodedata.category(token)[0] == "C":
            remedy = f"Remove it, or write \\{token} for the sign" if token in "$#" else "Remove it"
            raise LatexFault(f"{token!r} has no place inside math", remedy)
        return signs.sign_token("′" if token == "'" else token, alphabet)

    def command(self, name: str, alphabet: Alphabet) -> Element:
        if name in ALPHABETS:
            return row_of([self.argument(name, alphabet.with_family(ALPHABETS[name]))])
        if name in HEAVY:
            return row_of([self.argument(name, replace(alphabet, is_heavy=True))])
        if name in signs.TEXT_FAMILIES:
            return self.text(name, alphabet, "")
        if name in signs.SPACES:
            return space(signs.SPACES[name])
        if name in signs.FUNCTIONS:
            name_sign = alphabet.with_family("upright").token("mi", signs.FUNCTIONS[name])
            return function(name_sign, name in signs.WITH_LIMITS)
        for read in (self.decoration, self.construction):
            if (element := read(name, alphabet)) is not None:
                return element
        if name in signs.SIGNS:
            return signs.sign_token(name, alphabet)
        raise _unknown(name)

    def decoration(self, name: str, alphabet: Alphabet) -> Element | None:
        """What is drawn over, under, through or around an argument."""
        if name in signs.ACCENTS:
            accent = leaf("mo", signs.ACCENTS[name], stretchy="false")
            return branch("mover", self.argument(name, alphabet), accent, accent="true")
        if name in signs.OVER:
            sign = leaf("mo", signs.OVER[name], stretchy="true")
            return branch("mover", self.argument(name, alphabet), sign, accent="true")
        if name in signs.UNDER:
            sign = leaf("mo", signs.UNDER[name], stretchy="true")
            return branch("munder", self.argument(name, alphabet), sign, accentunder="true")
        if name in signs.LOOKS:
            return drawn(signs.LOOKS[name], row_of([self.argument(name, alphabet)]))
        if name == r"\not":
            return negated(self.argument(name, alphabet))
        if name in (r"\overset", r"\underset"):
            label, base = self.argument(name, alphabet), self.argument(name, alphabet)
            return branch("mover" if name == r"\overset" else "munder", unstretched(core(base)), label)
        if name in signs.ARROWS:
            below, above = self.optional(alphabet), self.argument(name, alphabet)
            labels = [
                row_of([space(0.4), label, space(0.4)]) for label in (below, above) if label is not None
            ]
            arrow = leaf("mo", signs.ARROWS[name], stretchy="true")
            return branch("mover" if below is None else "munderover", arrow, *labels)
        if name in _PHANTOMS:
            return branch("mpadded", branch("mphantom", self.argument(name, alphabet)), **_PHANTOMS[name])
        return None

    def construction(self, name: str, alphabet: Alphabet) -> Element | None:
        if name == r"\frac":
            return fraction(self.argument(name, alphabet), self.argument(name, alphabet), None)
        if name == r"\genfrac":
            opener, closer, bar, _ = (self.scanner.argument(name).strip() for _ in range(4))
            parts = (self.argument(name, alphabet), self.argument(name, alphabet))
            inside = fraction(*parts, "  " if re.fullmatch(r"0[.0]*[a-z]*", bar) else None)
            return fenced(bracket(opener or ".", name), inside, bracket(closer or ".", name))
        if name == r"\sqrt":
            index, radicand = self.optional(alphabet), self.argument(name, alphabet)
            return branch("msqrt", radicand) if index is None else branch("mroot", radicand, index)
        if name == r"\left":
            return self.between_brackets(alphabet)
        if name in signs.SIZED_BRACKETS:
            # \Big( and \Big)^2 would come out in two sizes, so all have the usual one.
            return leaf("mo", bracket(self.scanner.take(), name), stretchy="false", **TIGHT)
        if name == r"\begin":
            return self.environment(alphabet)
        if name in (r"\operatorname", r"\operatornamewithlimits"):
            has_limits = self.scanner.accept("*") or name.endswith("limits")
            return function(as_one(self.argument(name, alphabet.with_family("upright"))), has_limits)
        if name == r"\mathop":
            return function(as_one(self.argument(name, alphabet)), has_limits=True)
        if name in _SPACED:
            return spaced(as_one(self.argument(name, alphabet)), *_SPACED[name])
        if name in _SKIPS:
            return self.skip(name)
        if name == r"\verb" and (typed := self.scanner.match(r"(\S)(.*?)\1")):
            return Alphabet("monospace").token("mtext", typed[2].replace(" ", "\u00a0"))
        return None

    def skip(self, name: str) -> Element:
        self.scanner.accept("*")
        typed = self.scanner.optional("{", "}")
        length = self.scanner.match(_LENGTH) if typed is None else re.fullmatch(_LENGTH, typed)
        if not length:
            raise LatexFault(f"{name} lacks a length", "Give one such as 1em", name)
        return space(max(-1, min(float(length[1]) * signs.EMS_IN[length[2]], 20)))

    def between_brackets(self, alphabet: Alphabet) -> Element:
        group, command = Element("mrow"), r"\left"
        while True:
            if sign := bracket(self.scanner.take(), command):
                form = {r"\left": {"form": "prefix"}, r"\right": {"form": "postfix"}}.get(command, TIGHT)
                group.append(leaf("mo", sign, stretchy="true", fence="true", **form))
            if command == r"\right":
                return group
            group.extend(self.row(alphabet))
            if (command := self.scanner.take()) not in (r"\middle", r"\right"):
                raise unclosed(r"\left", r"\right")

    def environment(self, alphabet: Alphabet) -> Element:
        name = self.scanner.argument(r"\begin").strip()
        columns, rows = columns_of(name, self.scanner), self.rows(alphabet)
        if self.scanner.take() != r"\end" or self.scanner.argument(r"\end").strip() != name:
            raise unclosed(f"\\begin{{{name}}}", f"\\end{{{name}}}")
        return grid(name, columns, rows)

    def text(self, command: str, around: Alphabet, outer_family: str) -> Element:
        """Words, with any math between them."""
        family = signs.TEXT_FAMILIES[command]
        if {family, outer_family} == {"bold", "italic"}:
            family = "bold italic"
        elif command in (r"\text", r"\textrm", r"\mbox") and outer_family:
            family = outer_family
        self.scanner.insert(f"{{{self.scanner.argument(command)}}}")
        self.scanner.take()
        parts: list[Element] = []
        for is_words, pieces in itertools.groupby(self.pieces_of_text(around, family), _is_words):
            if is_words:
                words = re.sub(r"\s+", "\u00a0", "".join(map(str, pieces)))
                words = words.replace("---", "—").replace("--", "–")
                parts.append(around.with_family(family).token("mtext", unicodedata.normalize("NFC", words)))
            else:
                parts += cast(Iterator[Element], pieces)
        return row_of(parts)

    def pieces_of_text(self, around: Alphabet, family: str) -> Iterator[str | Element]:
        while (token := self.scanner.take_as_typed()) != "}":
            if not token:
                raise unclosed("{", "}")
            if token == "{":
                yield from self.pieces_of_text(around, family)
            elif token in ("$", r"\("):
                closer = "$" if token == "$" else r"\)"
                yield row_of(self.row(around.with_family(""), {*_ENDS_A_ROW, closer}))
                if self.scanner.take() != closer:
                    raise unclosed(token, closer)
            elif token in signs.TEXT_ACCENTS:
                yield self.scanner.argument(token).replace(r"\i", "i") + signs.TEXT_ACCENTS[token]
            elif token in signs.TEXT_FAMILIES:
                yield self.text(token, around, family)
            elif token in SWITCHES:
                self.scanner.insert(f"\\text{token[1:]}{{{self.scanner.until('}', '{').lstrip()}}}}}")
            elif token == r"\boldmath":
                self.scanner.match(r"\s*")
                around = replace(around, is_heavy=True)
            elif token in signs.WORD_SPACES:
                yield " "
            elif token in signs.SIGNS and token not in MACROS and token.startswith("\\"):
                self.scanner.match(r" *" if token[-1].isalpha() else "")
                yield signs.SIGNS[token]
            elif token.startswith("\\"):
                self.scanner.insert(token)
                yield self.argument(token, around.with_family(""))
            else:
                yield token


def _is_words(piece: str | Element) -> bool:
    return isinstance(piece, str)


def _stray(token: str) -> LatexFault:
    opener = _STRAY.get(token, r"\begin{aligned}")
    return LatexFault(f"{token} has no {opener} that it belongs to", "Add that, or remove it", token)


def _unknown(name: str) -> LatexFault:
    if _DEFINING.fullmatch(name):  # A few nested macros expand to gigabytes.
        return LatexFault(f"{name} defines a macro, which is not carried out", _DECLARE_IT, name)
    known = (*ALPHABETS, *HEAVY, *MACROS, *signs.ACCENTS, *signs.FUNCTIONS, *signs.SIGNS, r"\frac", r"\text")
    guess = suggest(name, sorted(known))
    remedy = f"{guess} If not, declare it under [macros] in sheet.toml" if guess else _DECLARE_IT
    return UnknownCommand(f"the macro {name} is not known", remedy, name)
