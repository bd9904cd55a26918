"""The rows of a display, joined into lines that each state something whole."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from formulasheet.markup.scanner import LatexFault, LatexScanner

_RELATION = r"[=<>≈≤≥≡]|:=|\\(?:approx|simeq|cong|equiv|sim|propto|leq?|geq?|lt|gt|neq?|coloneqq|triangleq)(?![A-Za-z])"
_OPERATOR = r"[-+*/±]|\\(?:times|cdot|pm|mp|div)(?![A-Za-z])"
_FILLER = r"(?:[\s&~]|\{\}|\\(?:[,;:! ]|q?quad|displaystyle|(?:left|right)\s*\.|[hv]?(?:phantom|space\*?)\{[^{}]*\}))*+"
_STARTS = re.compile(rf"{_FILLER}\{{?(?:(?P<relation>{_RELATION})|(?P<operator>{_OPERATOR}))")
_ENDS_OPEN = re.compile(rf"(?<![_^])(?:{_RELATION}|{_OPERATOR})\}}?{_FILLER}$")
_ALIGNING = r"(?:align|alignat|aligned|alignedat|flalign|eqnarray|equation|split|gather|gathered|multline|multlined)\*?"
#: What only lays rows out, and so is taken off. A lone brace before equations makes a system of them.
_WRAPPERS = (
    re.compile(
        rf"\\begin\{{({_ALIGNING})\}}(?:\[[tcb]\])?(?:\{{\d+\}})?(?P<rows>.*)\\end\{{\1\}}", re.DOTALL
    ),
    re.compile(
        r"\\begin\{(array)\}\s*\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*\}(?P<rows>.*)\\end\{array\}", re.DOTALL
    ),
    re.compile(r"\\begin\{(d?cases)\}(?P<rows>.*)\\end\{\1\}", re.DOTALL),
    re.compile(r"\\left\s*\\(?:\{|lbrace)(?P<rows>\s*\\begin.*\})\s*\\right\s*\.", re.DOTALL),
    re.compile(r"\\(?:boxed|displaylines|eqalign)\s*\{(?P<rows>.*)\}", re.DOTALL),
)
_NUMBERING = {r"\label": 1, r"\tag": 1, r"\nonumber": 0, r"\notag": 0, r"\qedhere": 0}
_BETWEEN_ROWS = (r"\intertext", r"\shortintertext")
_OPENERS, _CLOSERS = ("{", r"\begin"), ("}", r"\end")


class DisplayLine(NamedTuple):
    """One line of a display, without its alignment marks. `labels` are those that stood in it."""

    latex: str
    labels: tuple[str, ...] = ()


def lines_of(display: str, environment: str = "") -> list[DisplayLine]:
    """A row continues the one before if it starts with a relation or an operator, or states nothing by itself."""
    try:
        rows = list(_rows(re.sub(r"\\l?eqno(?![A-Za-z]).*", "", display)))
    except LatexFault:
        return [DisplayLine(display.strip())]
    lines: list[DisplayLine] = []
    for latex, labels in rows:
        if lines and (subject := _subject_to_repeat(lines[-1].latex, latex)):
            lines.append(DisplayLine(f"{subject} {latex}", labels))
        elif lines and (not latex or environment == "multline" or _continues(lines[-1].latex, latex)):
            lines[-1] = DisplayLine(_joined(lines[-1].latex, latex), lines[-1].labels + labels)
        elif latex or labels:
            lines.append(DisplayLine(latex, labels))
    return [line for line in lines if line.latex]


def has_relation(latex: str) -> bool:
    return bool(re.search(_RELATION, re.sub(r"_\{[^{}]*\}", "", latex)))


def _rows(latex: str) -> Iterator[DisplayLine]:
    """Each row, and in place of one that only wraps others, those."""
    for text, labels in _split(latex):
        plain = re.sub(r"(?<!\\right)(?<!\\right )[.,;]$", "", text.strip()).strip()
        inside = next((found["rows"] for each in _WRAPPERS if (found := each.fullmatch(plain))), None)
        if inside is not None and _is_balanced(inside) and (inner := list(_rows(inside))):
            yield inner[0]._replace(labels=labels + inner[0].labels)
            yield from inner[1:]
        else:
            yield DisplayLine(text.strip(), labels)


def _is_balanced(latex: str) -> bool:
    scanner, depth = LatexScanner(latex), 0
    while depth >= 0 and (token := scanner.take_as_typed()):
        depth += (token in _OPENERS) - (token in _CLOSERS)
    return depth == 0


def _split(latex: str) -> Iterator[DisplayLine]:
    """Row by row. Where chains run down in pairs of columns, pair by pair."""
    rows = list(_cells(latex))
    goes_on_below = any(
        len(cells) > 3 and not cells[2].strip() and _starts_with_relation(cells[3]) for cells, _ in rows
    )
    width = 2 if goes_on_below else max(len(cells) for cells, _ in rows)
    for start in range(0, max(len(cells) for cells, _ in rows), width):
        for cells, labels in rows:
            yield DisplayLine(_without_columns(cells[start : start + width] or [""]), () if start else labels)


def _starts_with_relation(latex: str) -> bool:
    start = _STARTS.match(latex)
    return bool(start and start["relation"])


def _cells(latex: str) -> Iterator[tuple[list[str], tuple[str, ...]]]:
    """Each row's cells and labels."""
    scanner, depth = LatexScanner(latex), 0
    cells, labels = [""], list[str]()
    while token := scanner.take_as_typed():
        depth += (token in _OPENERS) - (token in _CLOSERS)
        if token in _NUMBERING or token in _BETWEEN_ROWS:
            scanner.match(r"\*")
            argument = scanner.argument(token) if _NUMBERING.get(token, 1) else ""
            labels += [argument.strip()] if token == r"\label" else []
        elif token in ("\\\\", r"\cr") and not depth:
            scanner.match(r"\*?\s*(\[\s*-?[\d.]+\s*[a-z]+\s*\])?")
            yield cells, tuple(labels)
            cells, labels = [""], []
        elif token == "&" and not depth:
            cells.append("")
        else:
            cells[-1] += token
    yield cells, tuple(labels)


def _without_columns(cells: list[str]) -> str:
    """An & beside a relation or an operator only aligns. Any other parts two things, as a wide gap does."""
    latex = cells[0]
    for cell in cells[1:]:
        start = _STARTS.match(cell)
        is_new = (
            start and start["operator"] == "-" and re.search(_RELATION, cell) and re.search(_RELATION, latex)
        )
        only_aligns = not latex.strip() or _ENDS_OPEN.search(latex) or (start and not is_new)
        latex += f" {cell}" if only_aligns else rf" \qquad {cell}"
    return latex


def _subject_to_repeat(before: str, row: str) -> str:
    """The left side of a line that ends in a remark or a condition, if this row goes on with its chain."""
    start, relation = _STARTS.match(row), re.search(_RELATION, before)
    if not (start and start["relation"] and relation):
        return ""
    subject, rest = before[: relation.start()], before[relation.end() :]
    has_remark = re.search(
        rf"\\q?quad(?![A-Za-z]){_FILLER}(?!{_OPERATOR})[^\s&]|\\(?:text|mbox)\{{[ (]", rest
    )
    return subject.strip() if has_remark and _is_balanced(subject) else ""


def _continues(before: str, row: str) -> bool:
    start = _STARTS.match(row)
    if _ENDS_OPEN.search(before) or (start and start["relation"]):
        return True
    if not re.search(_RELATION, before) or not re.search(_RELATION, row):
        return True
    return start is not None and start["operator"] != "-"


def _joined(before: str, row: str) -> str:
    """An operator that is repeated after the break counts once."""
    end, start = re.search(rf"({_RELATION}|{_OPERATOR})\s*$", before), _STARTS.match(row)
    if end and start and end[1] == (start["relation"] or start["operator"]):
        before = before[: end.start()]
    indent = re.match(r"(?:\s|\\q?quad(?![A-Za-z])|\\hspace\*?\{[^{}]*\})*", row)
    assert indent
    rest = row[indent.end() :]
    is_words = rest.startswith((r"\text", r"\mbox")) and not end
    return rf"{before} \qquad {rest}" if is_words else f"{before} {rest}".strip()
