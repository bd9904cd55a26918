"""The LaTeX file that defines \\formula{ID} for a paper."""

import textwrap
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from formulasheet import __version__
from formulasheet.calculate.statement import PortableStatement, gathered
from formulasheet.errors import Problem, about, located
from formulasheet.markup.portable import AsciiLatexWriter, at_row_start
from formulasheet.quantities.formatting import first_few
from formulasheet.records.formula import Formula
from formulasheet.records.models import Status

#: What follows a formula's ID in a warning, by its status. One that is checked draws none.
_DOUBTS: dict[Status | None, str] = {
    "failed": "failed its checks",
    "weak": "is only weakly checked",
    "unchecked": "is not checked",
    None: "has not been verified as it stands now",
}
_MOST_NAMED = 12
_WIDTH = 110
_WRAPPER = textwrap.TextWrapper(_WIDTH, break_long_words=False, break_on_hyphens=False)

_COMMANDS = r"""% \input this file in the preamble.
% \formula{ID} gives a whole formula, and \formula[2]{ID} its second equation.
% Do not edit it: edit the records, verify them, and export again.
\RequirePackage{amsmath}
% Packages of math fonts define these signs themselves, and clash with amssymb.
\ifdefined\lesssim\else\ifcsname ver@unicode-math.sty\endcsname\else\RequirePackage{amssymb}\fi\fi
\begingroup\catcode`\@=11
\gdef\formulasheet@define#1#2#3{\expandafter\gdef\csname formulasheet@#2@\detokenize{#1}\endcsname{#3}}
% An equation and a remark, side by side if they fit the line. The rest of the line is for the equation's number.
\gdef\formulasheet@beside#1#2{\begingroup
  \setbox0\hbox{$\displaystyle#1\quad#2$}%
  \ifdim\wd0>\dimexpr\linewidth-3em\relax\expandafter\@firstoftwo\else\expandafter\@secondoftwo\fi
  {\begin{gathered}#1\\#2\end{gathered}}{#1\quad#2}\endgroup}
\gdef\formulasheet@use#1#2{%
  \ifcsname formulasheet@count@#2\endcsname
    \ifcsname formulasheet@equation#1@#2\endcsname
      \ifcsname formulasheet@doubt@#2\endcsname
        \PackageWarning{formulasheet}{Formula #2 \csname formulasheet@doubt@#2\endcsname}%
      \fi
      \formulasheet@set{\csname formulasheet@equation#1@#2\endcsname}{\ifcsname formulasheet@tall#1@#2\endcsname1\fi}%
    \else
      \formulasheet@refuse{Formula #2 has no equation\ifcsname formulasheet@equation@#2\endcsname\space#1\fi}%
        {It has \csname formulasheet@count@#2\endcsname, counted from 1.}%
    \fi
  \else
    \formulasheet@refuse{No formula has the ID '#2'}{Check the ID, or run 'formulasheet export --latex' again.}%
  \fi}
\gdef\formulasheet@refuse#1#2{\PackageError{formulasheet}{#1}{#2}\mbox{\bfseries??}}
% In a paragraph, a formula of several lines is displayed.
\gdef\formulasheet@set#1#2{%
  \ifmmode#1\else\leavevmode\ifnum0\ifinner\else#2\fi>0 \[#1\]\else$\formulasheet@inline#1$\fi\fi}
\gdef\formulasheet@inline{\def\formulasheet@beside##1##2{##1\penalty0\quad##2}}
\endgroup
% The file of another sheet may have come first. Any other \formula is a clash, which LaTeX reports.
\ifcsname formulasheet@ready\endcsname\else
  \expandafter\def\csname formulasheet@ready\endcsname{}
  \NewDocumentCommand\formula{O{}m}{\expanded{\expandafter\noexpand\csname formulasheet@use\endcsname
    {\detokenize{#1}}{\detokenize\expandafter{#2}}}}
\fi
"""


@dataclass(frozen=True)
class PaperFile:
    """Its text, which is all ASCII, and what its user must be told."""

    text: str
    warnings: tuple[str, ...]


def paper_file(formulas: Sequence[Formula], statuses: Mapping[str, Status]) -> PaperFile:
    """A formula that is not in `statuses` has no current result."""
    entries, warnings = [], list(_status_warnings(formulas, statuses))
    for formula in formulas:
        writer = AsciiLatexWriter()
        statement = PortableStatement(formula, writer)
        with (
            located(formula.file, formula.document.line("equations")),
            about(f"{formula.id} cannot be typeset"),
        ):
            entries.append("\n".join(_entry(formula, statement, statuses.get(formula.id))))
        warnings += map(str, _losses(formula, statement, writer))
    text = (
        f"% Written by 'formulasheet export --latex', version {__version__}.\n"
        f"{_COMMANDS}{AsciiLatexWriter.DEFINITIONS}\\begingroup\\catcode`\\@=11\n\n"
        + "\n\n".join(entries)
        + "\n\n\\endgroup\n"
    )
    return PaperFile(text, tuple(warnings))


def _entry(formula: Formula, statement: PortableStatement, status: Status | None) -> Iterator[str]:
    def define(part: str, latex: str) -> str:
        # TeX reads lines of a limited length, and takes a line's end for a space.
        lines = map(_WRAPPER.fill, latex.split("\n"))
        return rf"\formulasheet@define{{{formula.id}}}{{{part}}}{{" + "\n".join(lines) + "}"

    title = " ".join(formula.title.split()).encode("ascii", "backslashreplace").decode()
    yield f"% {formula.id}: {''.join(filter(str.isprintable, title))[:_WIDTH]}"
    yield f"% Status: {status or 'not verified as it stands now'}"
    numbers = range(1, len(formula.equations) + 1)
    if formula.shown:
        yield "% Its 'shown' LaTeX is not tested, and is left out."
    yield define("count", str(len(numbers)))
    if not numbers:
        return
    if status != "checked":
        yield define("doubt", _DOUBTS[status])
    lines = [_beside(statement.equation(number), statement.remarks(number)) for number in numbers]
    if formula.assumes:
        lines.append(statement.assumption())
    if len(lines) > 1:
        yield define("tall", "")
    yield define("equation", gathered(lines))
    for number in numbers:
        yield define(f"equation{number}", _beside(statement.equation(number), statement.provisos(number)))


def _beside(line: str, remarks: Sequence[str]) -> str:
    for remark in remarks:
        line = rf"\formulasheet@beside{{{at_row_start(line)}}}{{{remark}}}"
    return line


def _status_warnings(formulas: Sequence[Formula], statuses: Mapping[str, Status]) -> Iterator[str]:
    for status, doubt in _DOUBTS.items():
        if ids := [formula.id for formula in formulas if statuses.get(formula.id) == status]:
            subject = ids[0] if len(ids) == 1 else f"each of {first_few(ids, _MOST_NAMED)}"
            remedy = "Run 'formulasheet verify', and export again" if status is None else ""
            yield str(Problem(f"{subject} {doubt}", remedy))


def _losses(formula: Formula, statement: PortableStatement, writer: AsciiLatexWriter) -> Iterator[Problem]:
    if formula.shown:
        cause = f"the LaTeX that {formula.id} only shows is not tested, and is left out"
        yield Problem(cause, "Write it in 'equations'", formula.file, formula.document.line("shown"))
    for name in statement.replaced:
        cause = f"the latex of {name} is not plain math, so {formula.id} shows its name in a box"
        yield Problem(cause, "Mend it", formula.file, formula.document.line("symbols", name))
    if writer.lacking:
        listed = first_few([f"{each} (U+{ord(each):04X})" for each in writer.lacking], _MOST_NAMED)
        cause = f"TeX's own fonts lack {listed}, so {formula.id} shows such codes"
        yield Problem(cause, "Reword it, or use XeLaTeX or LuaLaTeX with a font that has them", formula.file)
