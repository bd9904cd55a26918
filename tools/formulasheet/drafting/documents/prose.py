"""The math between the words of Markdown, reStructuredText and docstrings, as MathJax would find it."""

import itertools
import re
from collections.abc import Container

from formulasheet import limits
from formulasheet.drafting.documents.environments import DISPLAY_ENVIRONMENT, take_arguments
from formulasheet.drafting.documents.findings import FindingsCollector
from formulasheet.markup.definition_reader import DEFINING, read_definition
from formulasheet.markup.definitions import COMMAND
from formulasheet.markup.scanner import LatexFault, LatexScanner

#: These belong inside other math, but MathJax displays them where they stand alone.
_INNER_ENVIRONMENT = "aligned|gathered|split"
_SAME_PARAGRAPH = r"(?!\n[ \t]*\n)"
_START = re.compile(
    r"(?::math:|\{math\})`(?P<role>[^`]+)`|\$`(?P<quoted>[^`]+)`\$"
    rf"|(?<!`)(?P<ticks>`++)(?:{_SAME_PARAGRAPH}.){{1,1000}}?(?<!`)(?P=ticks)(?!`)"
    rf"|(?P<display>\$\$|\\\\\[(?=\s)|\\\[|[\\@]f\[|\\begin\{{(?P<environment>{DISPLAY_ENVIRONMENT}|{_INNER_ENVIRONMENT})\}})"
    r"|[\\@]f\$(?P<doxygen>[^$]+?)[\\@]f\$"
    rf"|\\\((?P<round>(?:{_SAME_PARAGRAPH}.){{1,1000}}?)\\\)"
    r"|(?P<hidden><!--|<(?:pre|code|script|style)\b)|(?P<dollar>\$)|(?P<command>\\[A-Za-z]+|\\.)",
    re.DOTALL,
)
#: Notebooks allow spaces inside the dollars. A digit after the second one makes them prices.
_INLINE = re.compile(rf"((?:\\text\{{[^{{}}]*\}}|\\.|{_SAME_PARAGRAPH}[^\\$`])++)\$(?!\d)", re.DOTALL)
_LINE_MARKS = re.compile(r"(?:[ \t>]|[-*+] |\d+\. )*")
_LABEL = re.compile(r"[ \t]*\(([\w:.-]+)\)[ \t]*$|\s*\{#([^\s{}]+)[^{}]*\}", re.MULTILINE)
#: A % after a digit is kept. It was meant as percent, and to drop the rest would change the formula.
_COMMENT = re.compile(r"(\\.|(?:\d|\\[,; ]) ?%(?=[^\n]))|^[ \t]*%.*\n?|%.*", re.MULTILINE)
_WORDS = re.compile(r"[*_\s-]*(?:[^\W\d_]{2,}[,.:;*_]*(?:\s+|$)(?:[aAI]\s+)?)+")


def read_prose(text: str, first_line: int, collector: FindingsCollector, code: Container[int] = ()) -> None:
    """Read text that has no block of another kind. Math does not start on the lines that are `code`."""
    _ProseReader(text, first_line, collector).read(code)


def add_math(
    latex: str, line: int, collector: FindingsCollector, environment: str = "", label: str = ""
) -> None:
    """Take a display. What it defines holds for the rest of the document."""
    latex = _without_definitions(latex, line, collector)
    scanner = LatexScanner(latex)
    try:
        environment = take_arguments(environment, scanner)
    except LatexFault as fault:
        collector.add_problem(fault.cause, fault.remedy, line)
    else:
        collector.add_display(latex[scanner.position :], line, environment, label)


def _without_definitions(latex: str, line: int, collector: FindingsCollector) -> str:
    latex = _COMMENT.sub(lambda found: found[1] or "", latex)
    pieces, position = [], 0
    for found in COMMAND.finditer(latex):
        if found[0] in DEFINING and found.start() >= position:
            pieces.append(latex[position : found.start()].removesuffix(r"\global"))
            position = _define(latex, found, line, collector)
    return " ".join([*pieces, latex[position:]])


def _define(text: str, command: re.Match[str], line: int, collector: FindingsCollector) -> int:
    """Carry out the definition that starts with this command, and give the place where it ends."""
    scanner = LatexScanner(text[command.end() : command.end() + limits.DISPLAY_LENGTH])
    try:
        for name, macro in read_definition(command[0], scanner, collector.macros).items():
            collector.define(name, macro)
    except LatexFault as fault:
        collector.add_problem(fault.cause, fault.remedy, line)
        return command.end()
    return command.end() + scanner.position


def _runs_into_prose(latex: str) -> bool:
    """Whether a later line of this is words, so that what seemed to close the math opens other math."""
    lines = re.sub(r"\\(?:text[a-z]*|mbox|intertext)\s*\{[^{}]*\}|%.*", r"\\,", latex).split("\n")
    for earlier, line in itertools.pairwise(lines):
        words, inline_count = re.subn(r"\$[^$]+\$[,.:;]?", "", line)
        if _WORDS.fullmatch(words) and (inline_count or len(words.split()) > 2 or not earlier.strip()):
            return True
    return False


class _ProseReader:
    """Goes through one text, and hands its prose, math and definitions to the collector."""

    def __init__(self, text: str, first_line: int, collector: FindingsCollector) -> None:
        self.text, self.line, self.collector = text, first_line, collector
        self.position = 0
        self.absent: set[str] = set()  # Closers that the rest of the text is known to lack.

    def read(self, code: Container[int]) -> None:
        counted = 0
        while found := _START.search(self.text, self.position):
            self.collector.add_prose(self.text[self.position : found.start()])
            self.line += self.text.count("\n", counted, found.start())
            counted, self.position = found.start(), found.end()
            if self.line in code:
                self.position = found.start() + 1
            else:
                self.act_on(found)
        self.collector.add_prose(self.text[self.position :])

    def act_on(self, found: re.Match[str]) -> None:
        if latex := found["role"] or found["quoted"] or found["doxygen"] or found["round"]:
            self.add_inline(latex)
        elif found["display"]:
            self.read_display(found["display"], found["environment"] or "")
        elif found["dollar"] and (inline := self.inline()):
            self.add_inline(inline[1])
            self.position = inline.end()
        elif found["hidden"]:
            self.skip_to("-->" if found[0] == "<!--" else f"</{found[0][1:]}>")
        elif found[0] in DEFINING:
            self.position = _define(self.text, found, self.line, self.collector)
        else:
            self.collector.add_prose(found[0].replace("$", ""))

    def inline(self) -> re.Match[str] | None:
        """The math that the dollar just taken opens, unless that is money and the next one opens math."""
        found = _INLINE.match(self.text, self.position)
        if (
            found
            and found[1][-1].isspace()
            and (found[1][0].isdigit() or self.text.startswith("$", found.end()))
        ):
            return None
        return found

    def add_inline(self, latex: str) -> None:
        self.collector.add_inline(_without_definitions(latex, self.line, self.collector))

    def skip_to(self, closer: str) -> None:
        end = -1 if closer in self.absent else self.text.find(closer, self.position)
        if end < 0:
            self.absent.add(closer)
        else:
            self.position = end + len(closer)

    def read_display(self, opener: str, environment: str) -> None:
        closer = opener.replace("[", "]").replace(r"\begin", r"\end")
        end = self.text.find(closer, self.position, self.position + limits.DISPLAY_LENGTH)
        latex = self.unquoted(self.text[self.position : max(end, 0)])
        if opener == r"\[" and end >= 0 and not re.search(r"[=<>^\\\n]", latex):
            return  # Markdown's way to write [1].
        if end < 0 or opener in latex or (opener == "$$" and not self.closes(latex, end)):
            self.collector.add_unclosed(opener, closer, self.line)
            return
        self.position, label = end + len(closer), ""
        if opener == r"\\[":  # Where Markdown takes one backslash off each pair, a new row has four.
            latex = latex.replace("\\" * 4, "\\" * 2)
        if found := _LABEL.match(self.text, self.position):
            self.position, label = found.end(), found[1] or found[2]
        if re.fullmatch(_INNER_ENVIRONMENT, environment):
            latex, environment = opener + latex + closer, ""
        add_math(latex, self.line, self.collector, environment, label)

    def unquoted(self, latex: str) -> str:
        """Without the > of the quotes in which it starts. Any further > is a sign."""
        if ">" not in latex:
            return latex
        marks = _LINE_MARKS.match(self.text, self.text.rfind("\n", 0, self.position) + 1)
        depth = marks[0].count(">") if marks else 0
        return re.sub(rf"\n(?:[ \t]*> ?){{0,{depth}}}", "\n", latex)

    def closes(self, latex: str, end: int) -> bool:
        """Whether the $$ at `end` closes this math, and does not open the next."""
        if "\n" not in latex:
            return True
        rest_of_line = self.text[end + 2 : end + limits.DISPLAY_LENGTH].partition("\n")[0]
        starts_a_line = not latex.rpartition("\n")[2].strip()
        return not (starts_a_line and rest_of_line.count("$$") % 2) and not _runs_into_prose(latex)
