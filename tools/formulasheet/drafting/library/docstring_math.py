"""All the math of a docstring, read with its function's parameters as known names."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from formulasheet.drafting.documents import Findings
from formulasheet.drafting.library.claims import Equality, equalities_of
from formulasheet.drafting.library.docstrings import Description
from formulasheet.drafting.notes import likely_words, rows_of
from formulasheet.drafting.reader.letters import defined_words
from formulasheet.drafting.reader.lines import has_relation
from formulasheet.drafting.reader.scope import Vocabulary
from formulasheet.drafting.reader.statements import ReadLine, Statement
from formulasheet.drafting.reader.transcripts import Transcript, transcribe
from formulasheet.equations import tree
from formulasheet.markup.scanner import LatexFault


@dataclass(frozen=True)
class DocstringMath:
    """A docstring's math. The first `displayed` lines are its displays, and the rest are equations in its prose."""

    transcript: Transcript
    displayed: int

    @property
    def lines(self) -> tuple[ReadLine, ...]:
        return self.transcript.lines[: self.displayed]

    @property
    def equalities(self) -> list[Equality]:
        inline = [each for line in self.transcript.lines[self.displayed :] for each in line.stated]
        return equalities_of([each for line in self.lines for each in line.stated], inline)


def reading_of(
    findings: Findings, description: Description, names: Sequence[str], otherwise: Sequence[str] = ()
) -> DocstringMath:
    lines: list[str] = []
    for display in findings.displays:
        try:
            lines += [row.latex for row in rows_of(display)]
        except LatexFault:
            lines.append(display.latex)
    if len(lines) == 1 and not has_relation(lines[0]):  # "Computes ...", and an expression.
        lines[0] = rf"\mathrm{{result}} = {lines[0]}"
    words = {
        word
        for name in (*names, *(each.name for each in description.results))
        for word in re.findall(r"[^\W_]+", name)[:1]
    }
    defined = {word for word in defined_words(lines) if not words.issuperset(word)}
    likely = defined | likely_words(findings.inline)
    inline = [latex for latex in findings.inline if "=" in latex]
    transcript = transcribe(
        [*lines, *inline], Vocabulary(words=words, likely_words=likely, otherwise=otherwise)
    )
    return DocstringMath(_with_plain_functions(_without_recurrences(transcript)), len(lines))


def _without_recurrences(transcript: Transcript) -> Transcript:
    """Beside f(x) = ..., a line such as f(0) = 1 or f(x + 1) = x f(x) is only shown. One call cannot test it."""
    defined = {found[0] for each in transcript.stated if (found := each.equation.definition)}

    def kept(line: ReadLine) -> ReadLine:
        for left in (each.equation.sides[0] for each in line.stated):
            if isinstance(left, tree.Applied) and left.name in defined:
                return ReadLine(line.latex, obstacle=f"it takes {left.name} at other arguments")
        return line

    return transcript.of_lines(map(kept, transcript.lines))


def _with_plain_functions(transcript: Transcript) -> Transcript:
    """An f(x) that is only ever taken at its own x is a plain value, which a call can give."""
    nodes = [node for each in transcript.stated for node in tree.walk(each.equation)]
    applied = {node.name for node in nodes if isinstance(node, tree.Applied)}

    def plain(node: tree.Node) -> tree.Node:
        return tree.Name(node.name) if isinstance(node, tree.Name) and node.name not in applied else node

    def of(stated: Statement) -> Statement:
        return replace(stated, equation=stated.equation.map(lambda side: tree.transform(side, plain)))

    symbols = {
        name: each if name in applied else replace(each, of=()) for name, each in transcript.symbols.items()
    }
    lines = (replace(line, stated=tuple(map(of, line.stated))) for line in transcript.lines)
    return replace(transcript, symbols=symbols).of_lines(lines)
