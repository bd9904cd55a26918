"""What a record states: all of it but its checks and sweeps."""

from collections.abc import Callable, Collection
from pathlib import PurePosixPath
from typing import Annotated, Any, TypeAlias

from pydantic import AfterValidator, ConfigDict, Field

from formulasheet import limits
from formulasheet.errors import nearest_word, suggest
from formulasheet.loading.claims import Claim, entries_of, read_claims, read_condition
from formulasheet.loading.shared_symbols import SharedSymbols
from formulasheet.loading.sheet_macros import shown_written_out
from formulasheet.quantities.mixed import units_in
from formulasheet.quantities.unit import accepting
from formulasheet.records.document import Document, Model
from formulasheet.records.formula import Check, Formula, Sweep
from formulasheet.records.models import (
    Citation,
    Equations,
    Excuse,
    FigureRecord,
    FilledTexts,
    SymbolKeys,
    Text,
    Texts,
    require_id,
)
from formulasheet.records.symbols import Declared, definition_of

#: From a record's symbols and the number of its equations, to its checks and sweeps.
CheckReader: TypeAlias = Callable[[Declared, int], tuple[tuple[Check, ...], tuple[Sweep, ...]]]


class StatementRecord(Model):
    """A record's keys, but for its checks and sweeps."""

    model_config = ConfigDict(
        json_schema_extra={"anyOf": [{"required": ["equations"]}, {"required": ["shown"]}]}
    )

    id: Annotated[str, AfterValidator(require_id)] = Field(description="Permanent, and the page's address.")
    title: Text
    draft: bool = Field(
        False, description="It is verified and reported, but fails no run and is not published."
    )
    equations: Equations = Field(
        [], description='Such as "T = 2 * pi * sqrt(I / k)", or { is, when, title }.'
    )
    shown: FilledTexts = Field(
        [],
        max_length=limits.EQUATIONS,
        description="LaTeX, in single quotes, that is displayed and not tested. The record is then at best weak.",
    )
    assumes: Texts = Field([], description='Relations that the inputs obey, such as "norm(k) = 1".')
    notes: str = Field("", description="Markdown with $math$: conditions, and where it stops holding.")
    keywords: Texts = Field([], description="Other names for it, and words by which readers look for it.")
    figure: FigureRecord | None = None
    sources: list[Citation] = []
    excused: list[Excuse] = []
    symbols: dict[str, SymbolKeys] = Field({}, max_length=limits.SYMBOLS)


_KEYS = (*StatementRecord.model_fields, "checks", "sweeps")


def read_statement(
    document: Document,
    record: StatementRecord | None,
    source_keys: Collection[str] | None,
    shared: SharedSymbols,
    read_checks: CheckReader = lambda declared, equation_count: ((), ()),
) -> Formula | None:
    """The formula, or None if the document has problems. `record` is what could be salvaged of it."""
    own = part_of(document, "symbols", dict)
    if len(own) > limits.SYMBOLS or len(part_of(document, "equations", list)) > limits.EQUATIONS:
        return None  # `salvage` has reported that there are too many.
    declared, taken, is_usable = shared.for_record(document, own)
    texts = entries_of(document.data.get("equations"))
    shows = bool(document.data.get("shown"))
    needs_symbols = bool(texts or document.data.get("assumes")) or not shows
    if "equations" not in document.data and not shows and not _has_typo_of("equations", document):
        document.report(("equations",), "the key 'equations' is missing", "Add equations = ...")
    if needs_symbols and not declared and isinstance(document.data.get("symbols", {}), dict):
        remedy = "Add a table [symbols], or declare them for the whole sheet in sheet.toml"
        document.report(("symbols",), "the record has no symbols", remedy)
    symbols = {name: symbol for name, symbol in declared.items() if symbol}
    units = [unit for symbol in symbols.values() for unit in units_in(symbol.unit)]
    with accepting(units):
        stated = read_claims(document, declared) if declared else []
        assumes = (
            read_condition(document, ("assumes",), document.data.get("assumes"), declared) if declared else ()
        )
    definitions = [Claim(definition_of(symbol)) for symbol in symbols.values() if symbol.value is not None]
    if not texts and not definitions and not document.problems:
        _check_only_shown(document, shows)
    count = len(texts) or len(definitions) or limits.EQUATIONS  # With neither, accept any equation number.
    with accepting(units):
        checks, sweeps = read_checks(declared, count)
    _check_citations(document, source_keys)
    shown = shown_written_out(record.shown if record else [], shared.macros, document)
    if record is None or document.problems or not is_usable:
        return None
    claims = stated or definitions
    return Formula(
        id=record.id,
        title=record.title,
        file=document.file,
        module="/".join(PurePosixPath(document.file).parts[1:-1]),
        notes=record.notes,
        keywords=tuple(record.keywords),
        figure=record.figure,
        symbols=symbols,
        equations=tuple(claim.equation for claim in claims),
        captions=tuple(claim.caption for claim in claims),
        whens=tuple(claim.when for claim in claims),
        assumes=assumes,
        is_definition=not stated and bool(definitions),
        sources=tuple(record.sources),
        checks=checks,
        sweeps=sweeps,
        excused=tuple(record.excused),
        document=document,
        shared_symbols=taken,
        is_draft=record.draft,
        shown=shown,
        macros=shared.macros,
    )


def _has_typo_of(key: str, document: Document) -> bool:
    """A key that is only misspelt is reported once, as unknown."""
    return any(nearest_word(typed, _KEYS) == key for typed in document.data)


def _check_only_shown(document: Document, shows: bool) -> None:
    """A record without equations must show something, and can have nothing that needs one."""
    if not shows:
        document.report(("equations",), "the record has no equation", "Add one, or give a symbol a value")
        return
    for key in ("checks", "sweeps", "excused"):
        if document.data.get(key):
            cause = f"'{key}' needs an equation, and what is only shown cannot be tested"
            document.report((key, 0), cause, f"Add equations = [...], or remove '{key}'")


def part_of(document: Document, key: str, kind: type) -> Any:
    """One key's value, or an empty one if it has the wrong type, which has been reported."""
    value = document.data.get(key)
    return value if isinstance(value, kind) else kind()


def _check_citations(document: Document, source_keys: Collection[str] | None) -> None:
    for index, table in enumerate(part_of(document, "sources", list)):
        citation = document.salvage(Citation, table, "sources", index)
        if citation and source_keys is not None and citation.key not in source_keys:
            otherwise = f"Add a table [{citation.key}] to formulas/sources.toml"
            remedy = suggest(citation.key, source_keys, otherwise)
            document.report(("sources", index, "key"), f"unknown source '{citation.key}'", remedy)
