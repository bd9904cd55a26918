"""One record file to one formula, with all its problems found in one pass."""

from __future__ import annotations

from collections.abc import Callable, Collection
from pathlib import Path, PurePosixPath
from typing import Annotated, Any, TypeVar

from pydantic import AfterValidator, Field

from formulasheet import limits
from formulasheet.equations.meaning import check_shapes
from formulasheet.equations.parser import parse_equation
from formulasheet.equations.tree import Equation
from formulasheet.errors import suggest
from formulasheet.evidence import CheckRecord
from formulasheet.loading.checks import SweepRecord, read_check, read_sweep
from formulasheet.records.document import Document, Model
from formulasheet.records.formula import Formula
from formulasheet.records.method import CheckTable
from formulasheet.records.models import Citation, Excuse, SymbolRecord, Text, Texts, require_id
from formulasheet.records.symbols import Declared, definition_of, read_symbols

T = TypeVar("T")


class Record(Model):
    """One formula."""

    id: Annotated[str, AfterValidator(require_id)] = Field(description="Permanent, and the page's address.")
    title: Text
    equations: Texts = Field(max_length=limits.EQUATIONS, description='Such as "T = 2 * pi * sqrt(I / k)".')
    notes: str = Field(
        default="", description="Markdown with $math$: conditions, and where it stops holding."
    )
    sources: list[Citation] = []
    excused: list[Excuse] = []
    symbols: dict[str, SymbolRecord] = Field(min_length=1, max_length=limits.SYMBOLS)
    checks: list[CheckRecord] = []
    sweeps: list[SweepRecord] = []


def read_formula(document: Document, root: Path, source_keys: Collection[str] | None) -> Formula | None:
    """The formula, or None if the document has problems. `source_keys` is None if the sources are unreadable."""
    record = document.salvage(Record, document.data)
    tables = _part(document, "symbols", dict)
    if len(tables) > limits.SYMBOLS or len(_part(document, "equations", list)) > limits.EQUATIONS:
        return None
    declared = read_symbols(document, tables)
    symbols = {name: symbol for name, symbol in declared.items() if symbol}
    texts = _equation_texts(document)
    equations = _read_equations(document, texts, declared) if tables else []
    definitions = [definition_of(symbol) for symbol in symbols.values() if symbol.value is not None]
    if not texts and not definitions and not document.problems:
        document.report(("equations",), "the record has no equation", "Add one, or give a symbol a value")
    count = len(texts) or len(definitions) or limits.EQUATIONS  # With neither, any number is let pass.

    def read_each(key: str, read: Callable[[CheckTable, Any, int, int], T | None]) -> tuple[T, ...]:
        typed = _part(document, key, list) if tables else []
        found = (
            read(CheckTable(document, (key, i), declared, root), each, i + 1, count)
            for i, each in enumerate(typed)
        )
        return tuple(filter(None, found))

    checks, sweeps = read_each("checks", read_check), read_each("sweeps", read_sweep)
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
        checks=checks,
        sweeps=sweeps,
        excused=tuple(record.excused),
        document=document,
    )


def _part(document: Document, key: str, kind: type) -> Any:
    """One key's value, or an empty one if it has the wrong type, which has been reported."""
    value = document.data.get(key)
    return value if isinstance(value, kind) else kind()


def _equation_texts(document: Document) -> list[Any]:
    """The list of equations, which may be typed as a single text."""
    single = _part(document, "equations", str)
    return [single] if single else _part(document, "equations", list)


def _read_equations(document: Document, texts: list[Any], declared: Declared) -> list[Equation]:
    equations = []
    shapes = {name: symbol.shape for name, symbol in declared.items() if symbol}
    for index, text in enumerate(texts):
        if isinstance(text, str):
            with document.reading("equations", index):
                equations.append(parse_equation(text, declared))
                if len(shapes) == len(declared):  # The shape of a faulty symbol is not known.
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
