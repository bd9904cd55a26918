"""One record file to one formula, with all its problems found in one pass."""

from collections.abc import Callable, Collection
from dataclasses import replace
from pathlib import Path, PurePosixPath
from typing import Annotated, Any, TypeVar

import numpy as np
from pydantic import AfterValidator, ConfigDict, Field

from formulasheet import limits
from formulasheet.equations.symbol_names import find_name
from formulasheet.errors import SheetError, nearest_word, suggest
from formulasheet.evidence import MEASURING, METHODS, CheckRecord
from formulasheet.evidence.function import Arguments, SheetFunction
from formulasheet.evidence.sampling import Sampling
from formulasheet.loading.claims import Claim, entries_of, read_claims, read_condition
from formulasheet.loading.shared_symbols import SharedSymbols
from formulasheet.loading.sheet_macros import shown_written_out
from formulasheet.quantities.arrays import spread_over
from formulasheet.quantities.mixed import MixedUnit, units_in
from formulasheet.quantities.reading import read_quantity, split_quantity
from formulasheet.quantities.unit import accepting, declared_unit, parse_unit, require_convertible
from formulasheet.records.document import Document, Model
from formulasheet.records.formula import Check, CheckTable, Formula, Method, Sweep
from formulasheet.records.models import (
    Citation,
    EquationNumbers,
    Equations,
    Excuse,
    FigureRecord,
    FilledTexts,
    Range,
    SymbolKeys,
    Text,
    TextOrWhole,
    Texts,
    Timeout,
    require_id,
)
from formulasheet.records.symbols import definition_of, read_point, read_span

_KEYS_OF_METHODS = {key for method in (*METHODS, *MEASURING) for key in method.keys.model_fields}
_KEYS_OF_MEASURING = _KEYS_OF_METHODS.difference(*(method.keys.model_fields for method in METHODS))
T = TypeVar("T")


class SweepRecord(Model):
    """One [[sweeps]] table."""

    title: Text
    run: Text = Field(description='A function in checks/, as "file.py:function".')
    over: Text = Field(description="The input to sweep.")
    range: Range
    unit: TextOrWhole = Field("", description="The unit of the range and the plot; by default the symbol's.")
    meaning: str = Field("", description="What the input is, if it is no symbol.")
    steps: int = Field(24, ge=2, le=limits.POINTS)
    at: dict[str, Any] = Field({}, description="Values of the other inputs; by default their examples.")
    equations: EquationNumbers = []
    settings: Arguments = {}
    timeout: Timeout = 60


def read_check(table: CheckTable, typed: Any, number: int, equation_count: int) -> Check | None:
    """The check, or None if it is too faulty to build. Every problem is noted in the document."""
    document = table.document
    earlier_problems = len(document.problems)
    record = document.salvage(CheckRecord, typed, *table.path)
    has_faulty_keys = len(document.problems) > earlier_problems
    if record is None and isinstance(typed, dict):
        # Look for more problems, as if its title and kind were right.
        known = {key: typed[key] for key in typed.keys() & CheckRecord.model_fields.keys()}
        kind = "measurement" if known.keys() & _KEYS_OF_MEASURING else "reference"
        record = document.salvage(CheckRecord, known | {"title": "-", "kind": kind}, *table.path)
    if record is None:
        return None
    tolerance = _read_tolerance(table, "tolerance", record.tolerance, _relative)
    absolute = _read_tolerance(table, "absolute", record.absolute, _absolute)
    equations = _equation_numbers(table, record.equations, equation_count)
    chosen = _chosen_method(table, record, has_faulty_keys)
    if chosen is None:
        return None
    with document.reading(*table.path, chosen.key):
        method = chosen.read(record, table)
        return Check(
            number=number,
            title=record.title,
            kind=record.kind,
            method=method,
            tolerance=tolerance,
            absolute=absolute,
            why=record.why,
            goal=record.goal,
            limits=record.limits,
            equations=equations,
            timeout=record.timeout,
        )
    return None


def read_sweep(table: CheckTable, typed: Any, number: int, equation_count: int) -> Sweep | None:
    record = table.document.salvage(SweepRecord, typed, *table.path)
    if record is None:
        return None
    with table.document.reading(*table.path):
        over = find_name(record.over, table.symbols) or record.over
        symbol = table.symbols.get(over)
        unit = declared_unit(record.unit or (units_in(symbol.unit)[0].text if symbol else "1"))
        if symbol:
            if isinstance(symbol.unit, MixedUnit):
                raise SheetError(f"{over} has mixed units, so no one range can sweep it", "Sweep a scalar")
            require_convertible(unit, symbol.unit)
            unit = replace(unit, is_difference=symbol.unit.is_difference)
        steps = spread_over(read_span(record.range, unit), np.linspace(0, 1, record.steps))
        if symbol and symbol.integer:
            steps = np.unique(steps.round())
        others = read_point(record.at, table.symbols)
        sampling = Sampling({}, tuple({**others, over: float(step)} for step in steps), 0, only_points=True)
        method = SheetFunction.named(record.run, sampling, record.settings, table)
        equations = _equation_numbers(table, record.equations, equation_count)
        title, timeout = record.title, record.timeout
        check = Check(
            number, title, "consistency", method, equations=equations, timeout=timeout, is_sweep=True
        )
        return Sweep(over, unit, record.meaning or (symbol.meaning if symbol else over), check)
    return None


def _chosen_method(table: CheckTable, record: CheckRecord, has_faulty_keys: bool) -> type[Method] | None:
    """The one method whose key the check uses; None, with a problem noted, if there is not just one."""
    document, used = table.document, record.model_fields_set & _KEYS_OF_METHODS
    if record.kind != "measurement" and (misplaced := used & _KEYS_OF_MEASURING):
        remedy = 'Remove it, or set kind = "measurement"'
        document.report(
            (*table.path, min(misplaced)), f"'{min(misplaced)}' is only for a measurement", remedy
        )
        return None
    if record.kind == "measurement" and "rows" not in used:
        if not has_faulty_keys:
            document.report(table.path, "the measurement has no rows", "Add rows, or choose another kind")
        return None
    methods = MEASURING if record.kind == "measurement" else METHODS
    remedy = f"Give it exactly one of {', '.join(method.key for method in METHODS)}"
    chosen = [method for method in methods if method.key in used]
    if len(chosen) > 1:
        document.report(table.path, f"the check has both {' and '.join(each.key for each in chosen)}", remedy)
        return None
    if not chosen:
        fitting = [method for method in METHODS if used <= method.keys.model_fields.keys()]
        if len(fitting) == 1:
            remedy = f"Add '{fitting[0].key}' beside '{min(used)}'"
        if not has_faulty_keys:  # A misspelt key is the likely cause, and has been reported.
            document.report(table.path, "the check has no evidence", remedy)
        return None
    (method,) = chosen
    for key in sorted(used - method.keys.model_fields.keys()):
        document.report((*table.path, key), f"'{key}' has no effect beside '{method.key}'", "Remove it")
    return method


def _read_tolerance(
    table: CheckTable, key: str, given: str | float, read: Callable[[str | float], float]
) -> float:
    with table.document.reading(*table.path, key):
        value = read(given)
        if value < 0:
            raise SheetError(f"'{key}' cannot be negative", "Give 0 or more")
        return value
    return 0.0


def _relative(given: str | float) -> float:
    return read_quantity(given, parse_unit("1"))


def _absolute(given: str | float) -> float:
    """An absolute tolerance is a difference, so the offset of a temperature scale does not apply."""
    unit = split_quantity(given)[1] if isinstance(given, str) else None
    return read_quantity(given, None) - (unit.offset if unit else 0)


def _equation_numbers(table: CheckTable, numbers: list[int], count: int) -> tuple[int, ...]:
    for number in numbers:
        if not 1 <= number <= count:
            cause = f"there is no equation {number}"
            table.document.report((*table.path, "equations"), cause, f"Count from 1 to {count}")
    return tuple(numbers)


class Record(Model):
    """One formula."""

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
    checks: list[CheckRecord] = []
    sweeps: list[SweepRecord] = []


def read_formula(
    document: Document, root: Path, source_keys: Collection[str] | None, shared: SharedSymbols
) -> Formula | None:
    """The formula, or None if the document has problems. `source_keys` is None if the sources are unreadable."""
    record = document.salvage(Record, document.data)
    own = _part(document, "symbols", dict)
    if len(own) > limits.SYMBOLS or len(_part(document, "equations", list)) > limits.EQUATIONS:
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

    def read_each(key: str, read: Callable[[CheckTable, Any, int, int], T | None]) -> tuple[T, ...]:
        typed = _part(document, key, list) if declared else []
        found = (
            read(CheckTable(document, (key, i), declared, root), each, i + 1, count)
            for i, each in enumerate(typed)
        )
        return tuple(filter(None, found))

    with accepting(units):
        checks, sweeps = read_each("checks", read_check), read_each("sweeps", read_sweep)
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
    return any(nearest_word(typed, Record.model_fields) == key for typed in document.data)


def _check_only_shown(document: Document, shows: bool) -> None:
    """A record without equations must show something, and can have nothing that needs one."""
    if not shows:
        document.report(("equations",), "the record has no equation", "Add one, or give a symbol a value")
        return
    for key in ("checks", "sweeps", "excused"):
        if document.data.get(key):
            cause = f"'{key}' needs an equation, and what is only shown cannot be tested"
            document.report((key, 0), cause, f"Add equations = [...], or remove '{key}'")


def _part(document: Document, key: str, kind: type) -> Any:
    """One key's value, or an empty one if it has the wrong type, which has been reported."""
    value = document.data.get(key)
    return value if isinstance(value, kind) else kind()


def _check_citations(document: Document, source_keys: Collection[str] | None) -> None:
    for index, table in enumerate(_part(document, "sources", list)):
        citation = document.salvage(Citation, table, "sources", index)
        if citation and source_keys is not None and citation.key not in source_keys:
            otherwise = f"Add a table [{citation.key}] to formulas/sources.toml"
            remedy = suggest(citation.key, source_keys, otherwise)
            document.report(("sources", index, "key"), f"unknown source '{citation.key}'", remedy)
