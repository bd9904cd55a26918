"""A draft, and its text as a record."""

import re
import tempfile
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from formulasheet.drafting.reader.scope import has_default_latex
from formulasheet.drafting.reader.statements import Statement
from formulasheet.equations.printers.text import condition_as_typed, to_text
from formulasheet.errors import SheetError, legible
from formulasheet.loading.record import read_formula
from formulasheet.loading.shared_symbols import SharedSymbols
from formulasheet.records.document import Document
from formulasheet.records.symbols import Symbol
from formulasheet.records.toml import toml_key, toml_value

_UNPRINTABLE = re.compile(r"[\x00-\x08\x0a-\x1f\x7f]")


@dataclass(frozen=True)
class Draft:
    """A record that is yet to be written. Its equations, symbols and checks are tables with a record's keys."""

    #: The ID that it would like. The one that it gets may have a number added.
    id: str
    #: Its folder in formulas/.
    module: str
    title: str
    #: Its source's file, from the sheet's root or from a library's.
    file: str
    #: That file with the line, and in a notebook the cell.
    place: str
    #: The LaTeX as it was typed, for each display.
    source: tuple[str, ...]
    #: Its source's label, if it has one, or its function's name.
    label: str = ""
    is_function: bool = False
    equations: tuple[Mapping[str, Any], ...] = ()
    shown: tuple[str, ...] = ()
    symbols: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    checks: tuple[Mapping[str, Any], ...] = ()
    doubts: tuple[str, ...] = ()
    #: Why what is `shown` is not among the equations.
    obstacles: tuple[str, ...] = ()
    #: What else its author should know.
    remarks: tuple[str, ...] = ()


def equation_table(stated: Statement, in_units: bool = False) -> dict[str, Any]:
    when = " and ".join(map(condition_as_typed, stated.when))
    table = {"is": to_text(stated.equation), "when": when, "title": stated.remark, "in_units": in_units}
    return {key: value for key, value in table.items() if value}


def symbol_table(symbol: Symbol) -> dict[str, Any]:
    table = {
        "unit": symbol.unit.text,
        "meaning": symbol.meaning,
        "latex": "" if has_default_latex(symbol) else symbol.latex,
        "shape": list(symbol.shape),
        "of": list(symbol.of),
        "complex": symbol.is_complex,
        "integer": symbol.integer,
    }
    return {key: value for key, value in table.items() if value}


def record_text(draft: Draft, id_: str, is_draft: bool = True) -> str:
    lines = [*_comment(draft), "", f"id = {_typed(id_)}", f"title = {_typed(draft.title)}"]
    lines += ["draft = true"] if is_draft else []
    equations = [table["is"] if table.keys() == {"is"} else table for table in draft.equations]
    for key, entries in (("equations", equations), ("shown", draft.shown)):
        if entries:
            lines += [f"{key} = [", *(f"    {_typed(entry)}," for entry in entries), "]"]
        elif key == "equations" and not draft.shown:
            lines.append("equations = []")
    if draft.symbols:
        lines += ["", "[symbols]", *_pairs(draft.symbols)]
    for check in draft.checks:
        lines += ["", "[[checks]]", *_pairs(check)]
    return legible("\n".join(lines)) + "\n"


def fault_of(draft: Draft, root: Path, shared: SharedSymbols) -> str:
    """Why its record would not load in this sheet; empty if it would."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "draft.toml")
        path.write_text(record_text(draft, "draft"), encoding="utf-8")
        try:
            document = Document(path, path.name)
        except SheetError as error:
            return error.problems[0].cause
    read_formula(document, root, (), shared)
    return next((problem.cause for problem in document.problems), "")


def _comment(draft: Draft) -> Iterator[str]:
    source = (line.strip() for latex in draft.source for line in latex.split("\n"))
    lines = [f"From {draft.place}:", *(f"    {line}" for line in source)]
    sections = (("Readings to confirm:", draft.doubts), ("Only shown, and not tested:", draft.obstacles))
    for heading, items in (*sections, ("Also:", draft.remarks)):
        if items:
            lines += [heading, *(f"  - {item}" for item in dict.fromkeys(items))]
    return (f"# {_UNPRINTABLE.sub(' ', line)}".rstrip() for line in lines)


def _pairs(table: Mapping[str, Any]) -> list[str]:
    return [f"{toml_key(key)} = {_typed(value)}" for key, value in table.items()]


def _typed(value: Any) -> str:
    """A value as an author would type it, with LaTeX in single quotes."""
    match value:
        case bool():
            return str(value).lower()
        case int() | float():
            return repr(value)
        case str():
            is_literal = "\\" in value and "'" not in value and not _UNPRINTABLE.search(value)
            return f"'{value}'" if is_literal else toml_value(value)
        case Mapping():
            return f"{{ {', '.join(_pairs(value))} }}" if value else "{}"
    return f"[{', '.join(map(_typed, value))}]"
