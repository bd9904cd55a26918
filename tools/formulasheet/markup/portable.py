"""Authors' LaTeX and text, written anew in commands that need no package but amsmath and amssymb.

Math is written from the tree that `latex.py` reads, which is also what the site shows. So every command comes from
this module or from `characters.py`, and none of an author's passes through.
"""

import itertools
import re
import unicodedata
from collections.abc import Iterable, Iterator
from xml.etree.ElementTree import Element

from formulasheet.markup import signs
from formulasheet.markup.characters import COMMANDS, TEXT_COMMANDS, unstyled
from formulasheet.markup.elements import core, looks_of, space
from formulasheet.markup.latex import read_latex
from formulasheet.markup.scanner import LatexFault

_WORD_CHARACTER = re.compile(r"[A-Za-z0-9 .,;:!?()\[\]/+=*@'-]")
_SPACES = {0.167: r"\,", 0.222: r"\:", 0.278: r"\;", -0.167: r"\!", 1.0: r"\quad", 2.0: r"\qquad"}
_ACCENTS = {sign: command for command, sign in signs.ACCENTS.items()}
_TEXT_ACCENTS = {sign: command for command, sign in signs.TEXT_ACCENTS.items()}
_COMBINING = {signs.COMBINING[sign]: command for sign, command in _ACCENTS.items()}
_WIDE = {
    "mover": {
        "\u0302": r"\widehat",
        "˜": r"\widetilde",
        "ˇ": r"\check",
        "‾": r"\overline",
        "⏞": r"\overbrace",
    }
    | {"→": r"\overrightarrow", "←": r"\overleftarrow", "↔": r"\overleftrightarrow"}
    | {"⎴": r"\overbrace", "⏜": r"\overset{\frown}"},
    "munder": {"→": r"\underrightarrow", "←": r"\underleftarrow", "↔": r"\underleftrightarrow"}
    | {"⏟": r"\underbrace", "⎵": r"\underbrace", "⏝": r"\underset{\smile}", "\u0330": r"\underset{\sim}"},
}
_STYLES = {(each["displaystyle"], each["scriptlevel"]): name for name, each in signs.STYLES.items()}
_STRUCK = r"{\not\mathrel{%s}}"
_LOOKS = {"boxed": r"\boxed{%s}", "underline": r"\underline{%s}", "bold": r"\boldsymbol{%s}"}
_LOOKS |= dict.fromkeys(("not", "cancel", "bcancel", "xcancel", "sout"), _STRUCK)
_FAMILIES = {"SCRIPT": r"\mathcal", "FRAKTUR": r"\mathfrak", "DOUBLE-STRUCK": r"\mathbb"}
_FAMILIES |= {"SANS-SERIF": r"\mathsf", "MONOSPACE": r"\mathtt"}
_GROWING = set("()[]{}|‖⟨⟩⌊⌋⌈⌉⟮⟯⎰⎱/\\↑↓↕⇑⇓⇕")
_DOUBLED = {"⟦": "[", "⟧": "]", "⦃": "{", "⦄": "}"}
_MATRIX_COLUMNS = 10  # The most that amsmath allows.
_CLASSES = {"0.278em": r"\mathrel", "0.222em": r"\mathbin", "0.167em": r"\mathpunct"}


class LatexWriter:
    """Writes for a notebook, whose MathJax or KaTeX takes any character in a text."""

    def math(self, latex: str) -> str:
        """The same math. LaTeX that has a fault raises it."""
        element = read_latex(latex)
        if isinstance(element, LatexFault):
            raise LatexFault(element.cause, element.remedy)
        return self._element(element)

    def text(self, words: str) -> str:
        """Plain text, to stand in math. Signs such as % go between the words, where all dialects read them alike."""
        words = unicodedata.normalize("NFC", re.sub(r"\s", " ", words))
        shown = (each for each in words if unicodedata.category(each) not in ("Cc", "Cf", "Cs"))
        pieces: list[str] = []
        for is_sign, run in itertools.groupby(shown, self._is_sign):
            if is_sign:
                pieces += (f"{{{self._sign_in_text(each)}}}" for each in run)
            else:
                pieces.append(rf"\text{{{''.join(map(self._in_text, run))}}}")
        return "".join(pieces)

    def _is_sign(self, character: str) -> bool:
        if _WORD_CHARACTER.fullmatch(character):
            return False
        return character in COMMANDS or bool(unstyled(character)[1]) or _script_of(character) is not None

    def _sign_in_text(self, character: str) -> str:
        if script := _script_of(character):
            return f"{{}}{script[0]}{{{self._character(script[1], is_upright=True)}}}"
        return self._character(character, is_upright=True)

    def _in_text(self, character: str) -> str:
        return "‘" if character == "`" else character

    def _in_family(self, family: str, letter: str) -> str:
        """A letter or a digit in an alphabet such as SCRIPT, or in 'ROUNDHAND'."""
        if family == "DOUBLE-STRUCK" and letter == "1":
            # The font has only capitals, and would give another sign.
            return r"{1\mkern-4.5mu\mathrm{l}}"
        command = _FAMILIES.get(family, r"\mathscr")
        return f"{command}{{{letter if letter.isascii() else self._character(letter, is_upright=True)}}}"

    def _element(self, element: Element) -> str:
        written = self._bare(element)
        for look in looks_of(element):
            written = _LOOKS.get(look, "%s") % written
        if style := _STYLES.get((element.get("displaystyle", ""), element.get("scriptlevel", ""))):
            return f"{{{style} {written}}}"
        return written

    def _bare(self, element: Element) -> str:
        match element.tag:
            case "mi" | "mn":
                return self._token(element)
            case "mo":
                return self._operator(element)
            case "mtext":
                return self.text(element.text or "")
            case "mspace":
                ems = float(element.get("width", "0").removesuffix("em"))
                return _SPACES.get(ems, rf"\hspace{{{ems:.3f}em}}")
            case "mrow" | "mstyle" | "mtd":
                return self._row(element)
            case "msqrt":
                return rf"\sqrt{{{self._row(element)}}}"
            case "mroot":
                return rf"\sqrt[{{{self._element(element[1])}}}]{{{self._element(element[0])}}}"
            case "mfrac":
                command = r"\genfrac{}{}{0pt}{}" if element.get("linethickness") == "0" else r"\frac"
                return command + "".join(f"{{{self._element(part)}}}" for part in element)
            case "msub" | "msup" | "msubsup":
                return self._scripted(element)
            case "munder" | "mover" | "munderover":
                return self._stacked(element)
            case "mpadded":
                direction = "v" if element.get("width") else "h" if element.get("height") else ""
                return rf"\{direction}phantom{{{self._row(element[0])}}}"
            case "mtable":
                return self._table(element)
        raise TypeError(f"no LaTeX is known for <{element.tag}>")

    def _row(self, row: Element) -> str:
        parts = list(_spaced_after_roots(row))
        if row.tag == "mrow" and len(parts) == 1 and parts[0].tag == "mo":  # As in 1{,}000.
            return f"{{{self._element(parts[0])}}}"
        if not any(map(_grows, parts)):
            return _joined(map(self._element, parts))
        opener = parts.pop(0).text if _grows(parts[0]) and parts[0].get("form") != "postfix" else None
        closer = (
            parts.pop().text if parts and _grows(parts[-1]) and "lspace" not in parts[-1].attrib else None
        )
        inside = (rf"\middle{_bracket(part.text)}" if _grows(part) else self._element(part) for part in parts)
        written = _joined([rf"\left{_bracket(opener)}", *inside, rf"\right{_bracket(closer)}"])
        if opener in _DOUBLED or closer in _DOUBLED:
            first, last = (_bracket(each if each in _DOUBLED else None) for each in (opener, closer))
            return rf"\left{first}\!\!{written}\!\!\right{last}"
        return written

    def _token(self, token: Element) -> str:
        text = (token.text or "").translate(signs.INVISIBLE)
        if "prime" in looks_of(token):
            return r"\prime" * sum("′″‴⁗".index(each) + 1 for each in text)
        letters = re.findall(r".[\u0300-\u036f\u20d0-\u20ff]*", text, re.DOTALL)
        is_upright = token.tag != "mi" or "mathvariant" in token.attrib or len(letters) > 1
        if text.isascii() and text.isalpha():
            return rf"\mathrm{{{text}}}" if is_upright else text
        if re.fullmatch(r"[0-9.]+", text):
            return text
        is_roundhand = "roundhand" in looks_of(token)
        return _joined(self._character(each, is_upright, is_roundhand) for each in letters)

    def _operator(self, token: Element) -> str:
        written = self._token(token)
        if token.get("stretchy") == "false" and token.text in ("|", "‖") and token.get("form"):
            return rf"\math{'open' if token.get('form') == 'prefix' else 'close'}{{{written}}}"
        if command := _CLASSES.get(token.get("rspace", "")):
            return f"{command}{{{written}}}"
        return written

    def _character(self, character: str, is_upright: bool, is_roundhand: bool = False) -> str:
        """One character in math, with any accents that combine with it."""
        if character in COMMANDS:
            return COMMANDS[character]
        base, *marks = list(unicodedata.normalize("NFD", character))
        if marks == ["\u0338"]:
            return rf"\mathrel{{\not{self._character(base, is_upright)}}}"
        if marks and _COMBINING.keys() >= set(marks):
            inner = self._character("".join([base, *marks[:-1]]), is_upright, is_roundhand)
            return f"{_COMBINING[marks[-1]]}{{{inner}}}"
        letter, style = (character, set[str]()) if marks else unstyled(base)
        if not style:
            if letter.isascii() and letter.isalnum():
                return rf"\mathrm{{{letter}}}" if is_upright and letter.isalpha() else letter
            return self._unlisted(letter)
        if family := next(iter(style & _FAMILIES.keys()), None):
            written = self._in_family("ROUNDHAND" if is_roundhand else family, letter)
        elif style == {"BOLD"} and letter.isascii():
            return rf"\mathbf{{{letter}}}"
        else:
            written = self._character(letter, is_upright="ITALIC" not in style)
            if "ITALIC" in style and letter.isupper() and re.fullmatch(r"\\[A-Z][a-z]+", written):
                written = rf"\var{written[1:]}"
        return rf"\boldsymbol{{{written}}}" if "BOLD" in style else written

    def _unlisted(self, character: str) -> str:
        """A character that has no command in math."""
        if len(character) == 1 and _script_of(character):
            return self._sign_in_text(character)
        return rf"\text{{{''.join(self._in_text(each) for each in character if each not in COMMANDS)}}}"

    def _base(self, base: Element) -> str:
        """In braces, unless it is one thing to TeX."""
        written = self._element(base)
        is_one = re.fullmatch(r"[^{}\\]|\\[A-Za-z]+|\\[a-z]+\{[^{}]*\}|[0-9.]+", written)
        is_accented = base.tag == "mover" and base.get("accent") and base[1].text not in signs.BRACES
        if (is_one and base.tag != "mspace") or (is_accented and len(core(base[0])) == 0):
            return written
        return f"{{{written}}}"

    def _scripts(self, element: Element) -> str:
        marks = {"msub": "_", "munder": "_", "msup": "^", "mover": "^"}.get(element.tag, "_^")
        return "".join(
            f"{mark}{{{self._element(script)}}}" for mark, script in zip(marks, element[1:], strict=True)
        )

    def _scripted(self, element: Element) -> str:
        placing = r"\nolimits" if element[0].text in signs.BIG_OPERATORS and not element[0].attrib else ""
        return self._base(element[0]) + placing + self._scripts(element)

    def _stacked(self, element: Element) -> str:
        base, last = element[0], element[-1]
        written = self._element(base)
        if element.get("accent") or element.get("accentunder"):
            accents = _WIDE[element.tag] if last.get("stretchy") == "true" else _ACCENTS
            return f"{accents[last.text or '']}{{{written}}}"
        if base.get("movablelimits") == "true":
            return (
                written if base.text in signs.BIG_OPERATORS else rf"\mathop{{{written}}}"
            ) + self._scripts(element)
        if base.get("stretchy") == "true" and base.text in ("→", "←"):
            below = f"[{{{self._element(element[1])}}}]" if len(element) == 3 else ""
            return rf"\x{written[1:]}{below}{{{self._element(last)}}}"
        if element.tag != "mover":
            written = rf"\underset{{{self._element(element[1])}}}{{{written}}}"
        return written if element.tag == "munder" else rf"\overset{{{self._element(last)}}}{{{written}}}"

    def _table(self, table: Element) -> str:
        looks, widest = looks_of(table), max(table, key=len)
        style = r"\displaystyle " if table.get("displaystyle") == "true" and "aligned" not in looks else ""
        rows = [
            _rule(row[0], "above", r"\hline ")
            + " & ".join(at_row_start(style + self._row(cell)) for cell in row)
            for row in table
        ]
        body = r" \\ ".join(rows) + _rule(table[-1][0], "below", r" \\ \hline")
        columns = "".join(
            _rule(cell, "left", "|") + cell.get("columnalign", "c")[0] + _rule(cell, "right", "|")
            for cell in widest
        )
        if "aligned" in looks or "small-grid" in looks:
            name = "aligned" if "aligned" in looks else "smallmatrix"
        elif set(columns) == {"c"} and len(columns) <= _MATRIX_COLUMNS and r"\hline" not in body:
            name = "matrix"
        else:
            return rf"\begin{{array}}{{{columns}}} {body} \end{{array}}"
        return rf"\begin{{{name}}} {body} \end{{{name}}}"


class AsciiLatexWriter(LatexWriter):
    """Writes for TeX itself, in ASCII, which every engine and encoding reads alike. It needs the `DEFINITIONS`.

    `lacking` gathers the characters that TeX's own fonts lack. Each shows as its code, unless the paper's font has it.
    """

    DEFINITIONS = r"""\providecommand*\formulasheetcharacter[1]{%
  \ifnum0\ifdefined\Umathcode\ifnum"#1>255 \iffontchar\font"#1 1\fi\fi\fi>0 \char"#1\relax\else[U+#1]\fi}
"""

    def __init__(self) -> None:
        self.lacking: dict[str, None] = {}

    def _in_text(self, character: str) -> str:
        if _WORD_CHARACTER.fullmatch(character) or character == "`":
            return character
        if character in TEXT_COMMANDS:
            return TEXT_COMMANDS[character]
        base, *marks = list(unicodedata.normalize("NFD", character))
        if base.isascii() and base.isalpha() and len(marks) == 1 and marks[0] in _TEXT_ACCENTS:
            return f"{_TEXT_ACCENTS[marks[0]]}{{{base}}}"
        self.lacking[character] = None
        return rf"\formulasheetcharacter{{{ord(character):04X}}}"

    def _in_family(self, family: str, letter: str) -> str:
        if family == "DOUBLE-STRUCK" and not re.fullmatch("[A-Z1]", letter):
            plain = self._character(letter, is_upright=True)
            return rf"\text{{\rlap{{$\mkern2mu{plain}$}}${plain}$}}"
        if family not in ("SCRIPT", "ROUNDHAND") or (family == "SCRIPT" and letter.isupper()):
            return super()._in_family(family, letter)
        # \mathcal has only capitals, and \mathscr needs a package. These fonts keep the letters apart from others.
        font = "{U}{eus}{m}{n}" if letter.isupper() else "{OT1}{cmr}{m}{ui}"
        return rf"\text{{\usefont{font}{letter}}}"


def _script_of(character: str) -> tuple[str, str] | None:
    """For a character such as ², the mark ^ and the 2."""
    kind, *codes = unicodedata.decomposition(character).split() or [""]
    mark = {"<super>": "^", "<sub>": "_"}.get(kind)
    return (mark, chr(int(codes[0], 16))) if mark and len(codes) == 1 else None


def _spaced_after_roots(row: Element) -> Iterator[Element]:
    """A browser leaves room after a root. TeX does not, and the next factor would seem to be under it."""
    for before, part in itertools.pairwise([Element("mrow"), *row]):
        if before.tag == "msqrt" and part.tag not in ("mo", "mspace"):
            yield space(0.167)
        yield part


def _grows(element: Element) -> bool:
    return (
        element.tag == "mo" and element.get("stretchy") == "true" and element.text in {*_GROWING, *_DOUBLED}
    )


def _bracket(sign: str | None) -> str:
    return COMMANDS[_DOUBLED.get(sign, sign)] if sign else "."


def _rule(cell: Element, edge: str, written: str) -> str:
    return written if any(look.endswith(f"-{edge}") for look in looks_of(cell)) else ""


def _joined(pieces: Iterable[str]) -> str:
    """With spaces, which math ignores, so that no letter runs into a command."""
    return " ".join(filter(None, pieces))


def at_row_start(latex: str) -> str:
    """After \\begin or \\\\, a bracket or a star would be read as an option."""
    return f"{{}}{latex}" if latex.startswith(("[", "*")) else latex
