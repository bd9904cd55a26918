"""One record file to one formula, with all its problems found in one pass."""

from __future__ import annotations

from collections.abc import Collection
from pathlib import Path, PurePosixPath
from typing import Any

from formulasheet import limits
from formulasheet.equations.meaning import check_shapes
from formulasheet.equations.parser import parse_equation
from formulasheet.equations.tree import Equation
from formulasheet.errors import suggest
from formulasheet.loading.checks import CheckReader
from formulasheet.records.document import Document
from formulasheet.records.formula import Formula
from formulasheet.records.models import Citation, Record
from formulasheet.records.symbols import Declared, definition_of, read_symbols


def read_formula(document: Document, root: Path, source_keys: Collection[str] | None) -> Formula | None:
    """The formula, or None if the document has problems. `source_keys` is None if the sources are unreadable."""
    record = document.salvage(Record, document.data)
    tables = _part(document, "symbols", dict)
    if len(tables) > limits.SYMBOLS or len(_part(document, "equations", list)) > limits.EQUATIONS:
        return None
    declared = read_symbols(document, tables)
    symbols = {name: symbol for name, symbol in declared.items() if symbol}
    texts = _part(document, "equations", list) or [
        text for text in [_part(document, "equations", str)] if text
    ]
    equations = _read_equations(document, texts, declared) if tables else []
    definitions = [definition_of(symbol) for symbol in symbols.values() if symbol.value is not None]
    if not texts and not definitions and not document.problems:
        document.report(("equations",), "the record has no equation", "Add one, or give a symbol a value")
    reader = CheckReader(document, root, declared, len(texts) or len(definitions) or limits.EQUATIONS)
    checks = [reader.check(*entry) for entry in enumerate(_part(document, "checks", list))] if tables else []
    sweeps = [reader.sweep(*entry) for entry in enumerate(_part(document, "sweeps", list))] if tables else []
    _check_citations(document, source_keys)
    if record is None or document.problems:
        return None
    return Formula(
        id=record.id,
        title=record.title,
        file=document.file,
        module="/".join(PurePosixPath(document.file).parts[1:-1]),
        notes=record.notes,
        symbols=symbols,
        equations=tuple(equations or definitions),
        is_definition=not equations,
        sources=tuple(record.sources),
        checks=tuple(filter(None, checks)),
        sweeps=tuple(filter(None, sweeps)),
        excused=tuple(record.excused),
        document=document,
    )


def _part(document: Document, key: str, kind: type) -> Any:
    """One key's value, or an empty one if it has the wrong type, which has been reported."""
    value = document.data.get(key)
    return value if isinstance(value, kind) else kind()


def _read_equations(document: Document, texts: list[Any], declared: Declared) -> list[Equation]:
    equations = []
    shapes = {name: symbol.shape for name, symbol in declared.items() if symbol}
    for index, text in enumerate(texts):
        if isinstance(text, str):
            with document.reading("equations", index):
                equations.append(parse_equation(text, declared))
                if len(shapes) == len(declared):
                    check_shapes(equations[-1], shapes)
    return equations


def _check_citations(document: Document, source_keys: Collection[str] | None) -> None:
    for index, table in enumerate(_part(document, "sources", list)):
        citation = document.salvage(Citation, table, "sources", index)
        if citation and source_keys is not None and citation.key not in source_keys:
            remedy = suggest(
                citation.key, source_keys, f"Add a table [{citation.key}] to formulas/sources.toml"
            )
            document.report(("sources", index, "key"), f"unknown source '{citation.key}'", remedy)
