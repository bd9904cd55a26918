"""What is found in a document, and the collector that the reader of each format fills."""

import re
from contextlib import suppress
from dataclasses import dataclass, replace

from formulasheet.drafting.documents.glosses import INTERRUPTION, Gloss, glosses_of
from formulasheet.errors import Problem
from formulasheet.markup.definitions import Macro, Macros, expanded
from formulasheet.markup.plain_text import plain_text
from formulasheet.markup.scanner import LatexFault

#: What is left of a display that only defines macros or loads an extension.
_NOTHING = re.compile(r"(?:[\s{}&]|\\[\\,;! ]|\\no(?:number|tag)|\\(?:require|label|begin|end)\{[^{}]*\})*+")
_LONGEST_HEADING = 500


@dataclass(frozen=True)
class Display:
    """One piece of displayed math.

    `latex` is its inside as typed, without comments and definitions. `environment` has no star, and is empty
    for $$, \\[ and directives. `label` is one that is given outside the LaTeX. In a notebook, `line` counts
    within the `cell`; both count from 1.
    """

    latex: str
    environment: str
    file: str
    line: int
    label: str
    heading: str
    macros: Macros
    glosses: tuple[Gloss, ...] = ()
    cell: int | None = None


@dataclass(frozen=True)
class Findings:
    """A document's math. `inline` has its macros written out, and `problems` tell what was passed over."""

    displays: tuple[Display, ...]
    inline: tuple[str, ...]
    macros: Macros
    problems: tuple[Problem, ...]


class FindingsCollector:
    """Takes the parts of a document in their order. Its reader keeps `file` and `cell` up to date."""

    def __init__(self, file: str, macros: Macros) -> None:
        self.file = file
        self.cell: int | None = None
        self._macros = dict(macros)
        self._are_macros_shared = False
        self._heading = ""
        self._displays: list[Display] = []
        self._prose: list[list[str]] = [[]]  # Before each display, and after the last.
        self._inline: list[str] = []
        self._problems: list[Problem] = []

    @property
    def macros(self) -> Macros:
        """The macros in force now."""
        return self._macros

    def define(self, name: str, macro: Macro | None) -> None:
        """None takes a definition back. Displays that were found earlier keep their macros."""
        if self._macros.get(name) == macro:
            return
        if self._are_macros_shared:
            self._macros, self._are_macros_shared = dict(self._macros), False
        if macro is None:
            del self._macros[name]
        else:
            self._macros[name] = macro

    @property
    def heading(self) -> str:
        """The title that holds now, as LaTeX."""
        return self._heading

    def set_heading(self, latex: str) -> None:
        self._heading = self._written_out(latex[:_LONGEST_HEADING]) or ""
        self.interrupt_prose()

    def interrupt_prose(self) -> None:
        """Keep what comes next from being read as the end of the sentence before."""
        self.add_prose(INTERRUPTION)

    def add_prose(self, text: str) -> None:
        self._prose[-1].append(text)

    def add_inline(self, latex: str) -> None:
        written = "" if _NOTHING.fullmatch(latex) else self._written_out(latex)
        if written:
            self._inline.append(written)
        if written != "":
            self.add_prose("$?$" if written is None or "$" in written else f"${' '.join(written.split())}$")

    def add_display(self, latex: str, line: int, environment: str = "", label: str = "") -> None:
        if _NOTHING.fullmatch(latex):
            return
        if re.search("[\a\b\f\r\v][a-z]", latex):
            cause = "the math holds a control character where a command such as \\frac was meant"
            self.add_problem(cause, 'Type the command again; in Python, start the text with r"""', line)
            return
        self._are_macros_shared = True
        heading, macros = self._heading, self._macros
        display = Display(
            _trimmed(latex), environment, self.file, line, label, heading, macros, cell=self.cell
        )
        self._displays.append(display)
        self._prose.append([])

    def add_problem(self, cause: str, remedy: str, line: int) -> None:
        place = "" if self.cell is None else f"in cell {self.cell}, "
        self._problems.append(Problem(place + cause, remedy, self.file, line))

    def add_unclosed(self, opener: str, closer: str, line: int) -> None:
        self.add_problem(f"{opener} is not closed, so its math is passed over", f"Add its {closer}", line)

    def findings(self) -> Findings:
        prose = ["".join(pieces) for pieces in self._prose]
        headings = {latex: plain_text(latex) for latex in {display.heading for display in self._displays}}
        displays = []
        for display, before, after in zip(self._displays, prose, prose[1:], strict=False):
            glosses = glosses_of(display.latex, display.macros, before, after)
            displays.append(replace(display, heading=headings[display.heading], glosses=glosses))
        return Findings(tuple(displays), tuple(self._inline), self._macros, tuple(self._problems))

    def _written_out(self, latex: str) -> str | None:
        with suppress(LatexFault):
            return _trimmed(expanded(latex, self._macros))
        return None


def _trimmed(latex: str) -> str:
    """Without the space around it. A last '\\ ' goes too, as its backslash alone would mean nothing."""
    latex = latex.strip()
    backslashes = len(latex) - len(latex.rstrip("\\"))
    return latex[:-1].rstrip() if backslashes % 2 else latex
