"""How formulas, results and sheets are shown in a notebook. Authors' text is written as text in each form."""

import html
import re
import textwrap
from collections.abc import Iterator, Sequence

import numpy as np

from formulasheet.calculate.budget_table import budget_rows
from formulasheet.calculate.result import Result
from formulasheet.calculate.statement import PortableStatement, gathered
from formulasheet.equations.printers.latex import RELATIONS
from formulasheet.equations.printers.typeset import Typeset
from formulasheet.markup.latex import fault_in
from formulasheet.markup.portable import LatexWriter, at_row_start
from formulasheet.quantities.formatting import LATEX, UNIT_NOT_KNOWN, counted
from formulasheet.quantities.mixed import MixedUnit, is_unknown, parse_any_unit, unit_at
from formulasheet.records.formula import Formula
from formulasheet.records.models import Status

_WRITER = LatexWriter()
_NO_STATUS = "not verified"
_LINE = 80  # Characters of a text, which math does not wrap.
_MATRIX_SIDE = 12
_LISTED_FORMULAS = 20


def formula_latex(formula: Formula) -> str:
    return gathered(PortableStatement(formula, _WRITER).lines())


def formula_display(formula: Formula, status: Status | None) -> str:
    standing = ("draft, " if formula.is_draft else "") + (status or _NO_STATUS)
    lines = [
        *_text_lines(f"{formula.id} {formula.title} ({standing})"),
        *PortableStatement(formula, _WRITER).lines(),
    ]
    for latex in formula.shown:
        shown = _WRITER.text(latex) if fault_in(latex) else _WRITER.math(latex)
        lines.append(rf"{shown} \quad \text{{(not tested)}}")
    return _display(lines)


def result_display(result: Result) -> str:
    statement = PortableStatement(result.formula, _WRITER)
    lines = [f"{statement.sign(result.symbol)} {RELATIONS[result.relation]} {_WRITER.math(_value(result))}"]
    if is_unknown(parse_any_unit(result.unit)):
        lines[0] += _WRITER.text(f" ({UNIT_NOT_KNOWN})")
    if result.budget and not result.is_batch:
        lines.append(_budget(result, statement))
    for warning in result.warnings:
        lines += _text_lines(f"Warning: {warning}.")
    return _display(lines)


def sheet_display(title: str, rows: Sequence[tuple[str, str, Status | None]]) -> str:
    """An HTML table of the first formulas, each with its ID, its title and its status."""

    def row(tag: str, *cells: str) -> str:
        return (
            "<tr>" + "".join(f'<{tag} style="text-align: left">{_html(c)}</{tag}>' for c in cells) + "</tr>"
        )

    body = [row("td", id_, name, status or _NO_STATUS) for id_, name, status in rows[:_LISTED_FORMULAS]]
    if rest := rows[_LISTED_FORMULAS:]:
        body.append(row("td", "…", f"and {len(rest):,} more", ""))
    heading = _html(f"{title}: {counted(len(rows), 'formula')}")
    head = row("th", "ID", "Title", "Status")
    return f"<table><caption>{heading}</caption><thead>{head}</thead><tbody>{''.join(body)}</tbody></table>"


def _html(text: str) -> str:
    """A notebook looks for math in HTML too, but takes no delimiter that stands in an element of its own."""
    return re.sub(r"[$\\]", r"<span>\g<0></span>", html.escape(text))


def _display(lines: Sequence[str]) -> str:
    body = r" \\[4pt] ".join(rf"\displaystyle {line}" for line in lines)
    return rf"$\begin{{array}}{{l}} {body} \end{{array}}$"


def _text_lines(text: str) -> Iterator[str]:
    return map(_WRITER.text, textwrap.wrap(text, _LINE))


def _value(result: Result) -> str:
    """A small vector or matrix is set as one, and a batch as a list."""
    value, u = np.broadcast_arrays(result.shown_value, result.u)
    unit = parse_any_unit(result.unit)
    if result.is_batch or not value.ndim or max(value.shape) > _MATRIX_SIDE:
        return LATEX.measurement(value, u, unit)
    shared = None if isinstance(unit, MixedUnit) else unit
    entries = [
        LATEX.measurement(value[at], u[at], None if shared else unit_at(unit, at))
        for at in np.ndindex(value.shape)
    ]
    return Typeset.of_matrix(np.reshape(entries, (len(value), -1)).tolist(), shared).latex


def _budget(result: Result, statement: PortableStatement) -> str:
    """That of a vector, a matrix or a complex value lists only the inputs, as each entry has its own shares."""
    head, *rows = budget_rows(result, LATEX)

    def cells(name: str, value: str, distribution: str, *figures: str) -> list[str]:
        sign = statement.sign(name) if name in result.formula.symbols else _WRITER.text(name)
        return [sign, _WRITER.math(value), _WRITER.text(distribution), *map(_WRITER.math, figures)]

    body = r" \\ ".join(at_row_start(" & ".join(cells(*row))) for row in rows)
    top = " & ".join(map(_WRITER.text, head))
    return rf"\begin{{array}}{{{'lllrrr'[: len(head)]}}} {top} \\ \hline {body} \end{{array}}"
