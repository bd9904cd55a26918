"""LaTeX's environments as tables: matrices, cases, arrays and aligned equations."""

import itertools
import re
from dataclasses import dataclass, field
from xml.etree.ElementTree import Element

from formulasheet.errors import suggest
from formulasheet.markup.elements import branch, drawn, fenced, leaf
from formulasheet.markup.scanner import LatexFault, LatexScanner

_ALIGNED = ("aligned", "align", "split", "alignat", "alignedat", "flalign")
_GATHERED = ("gathered", "gather", "multline", "multlined", "equation", "displaymath")
_CASES = {"cases": "{ ", "dcases": "{ ", "rcases": " }", "drcases": " }"}
_MATRICES = {
    f"{letter}{size}matrix": brackets
    for letter, brackets in {"": "  ", "p": "()", "b": "[]", "B": "{}", "v": "||", "V": "‖‖"}.items()
    for size in ("", "small")
}
_BRACKETS = _CASES | _MATRICES
_KNOWN = (*_ALIGNED, *_GATHERED, *_BRACKETS, "array", "subarray", "eqnarray")
_SIDES = {"l": "left", "r": "right"}


@dataclass
class LatexRow:
    """One row of a table. `rule` is the kind of line above it, if any."""

    cells: list[Element] = field(default_factory=list)
    rule: str = ""
    is_numbered: bool = True


def columns_of(environment: str, scanner: LatexScanner) -> str:
    """Take what follows \\begin{...}, and give the columns as an array has them: 'rl', or 'cc|c'."""
    name, opening = environment.removesuffix("*"), f"\\begin{{{environment}}}"
    if name not in _KNOWN:
        remedy = suggest(name, _KNOWN, "Use aligned, cases, array or a matrix")
        raise LatexFault(f"the environment {environment} is not known", remedy, opening)
    if name.endswith(("ed", "edat", "array")):
        scanner.match(r"\s*\[[tcb]\]")
    if name.endswith("at"):
        scanner.argument(opening)  # The number of pairs of columns.
    if name in ("array", "subarray"):
        typed = re.sub(r"\s|@\{(\\[,;:! ]|\\q?quad)*\}", "", scanner.argument(opening))
        typed = re.sub(r"\*\{(\d\d?)\}\{([lcr|:]+)\}", lambda repeat: int(repeat[1]) * repeat[2], typed)
        if not re.fullmatch("[|:]*([lcr][|:]*)+", typed):
            raise LatexFault(f"an array cannot have the columns {{{typed}}}", "Use l, c, r and |", opening)
        return typed
    if name in _MATRICES and name != environment and (side := scanner.match(r"\s*\[([lcr])\]")):
        return side[1]
    return "rl" if name in _ALIGNED else "l" if name in _CASES else "rcl" if name == "eqnarray" else "c"


def grid(environment: str, columns: str, rows: list[LatexRow]) -> Element:
    name = environment.removesuffix("*")
    rule_below = ""
    if len(rows) > 1 and not any(map(len, rows[-1].cells)):  # What follows a last \\.
        rule_below = rows.pop().rule
    table = branch("mtable", *(_row(row, columns, name) for row in rows))
    if rule_below:
        for cell in table[-1]:
            drawn(f"{rule_below}-below", cell)
    if environment == "align":
        width = max(map(len, table))
        for number, line in enumerate(itertools.compress(table, (row.is_numbered for row in rows)), 1):
            line.extend(Element("mtd") for _ in range(width - len(line)))
            line.append(branch("mtd", leaf("mtext", f"\u2003({number})")))
    if name in (*_ALIGNED, *_GATHERED, "eqnarray", "dcases", "drcases"):
        table.set("displaystyle", "true")
    if name in _ALIGNED:
        drawn("aligned", table)
    if name == "subarray" or "small" in name:
        drawn("small-grid", table).set("scriptlevel", "1")
    opener, closer = list(_BRACKETS.get(name, "  "))
    return fenced(opener.strip(), table, closer.strip())


def _row(row: LatexRow, columns: str, name: str) -> Element:
    line = Element("mtr")
    kinds = re.findall("([|:]*)([lcr])([|:]*$)?", columns)
    for place, (content, (before, side, after)) in enumerate(zip(row.cells, itertools.cycle(kinds))):
        # An operator after the & of aligned equations has its left side in the cell before.
        lead = [leaf("mi", "")] if name in _ALIGNED and place % 2 else []
        cell = branch("mtd", *lead, *content)
        if side in _SIDES:
            cell.set("columnalign", _SIDES[side])
        for edge, rule in (("left", before), ("right", after)):
            if rule:
                drawn(f"{'rule' if '|' in rule else 'dashes'}-{edge}", cell)
        if row.rule:
            drawn(f"{row.rule}-above", cell)
        line.append(cell)
    return line
