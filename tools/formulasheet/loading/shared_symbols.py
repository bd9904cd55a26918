"""The symbols that `sheet.toml` declares once, and which of them a record takes."""

import itertools
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from formulasheet.equations import tree
from formulasheet.equations.parser import parse_condition, parse_equation
from formulasheet.equations.symbol_names import find_name
from formulasheet.equations.tokens import Token, tokenize
from formulasheet.errors import SheetError
from formulasheet.loading.claims import entries_of
from formulasheet.loading.layout import SHEET_FILE
from formulasheet.loading.sheet_macros import read_macros, symbols_written_out
from formulasheet.quantities.mixed import is_unknown, units_in
from formulasheet.quantities.unit import require_convertible
from formulasheet.records.document import Document
from formulasheet.records.models import SheetRecord
from formulasheet.records.symbols import Declared, Symbol, read_symbols

if TYPE_CHECKING:
    from formulasheet.markup.definitions import Macros

#: Each key that a record may give, and those of the sheet's that no longer fit once it does.
_DISPLACES = {
    "range": ("signed", "value"),
    "signed": ("range", "value"),
    "example": ("value",),
    "value": ("signed", "range", "example"),
    "shape": ("example", "value"),
}
_NUMBERS = ("example", "range", "value")


class RecordSymbols(NamedTuple):
    """A record's symbols, and the tables that it took from the sheet. `is_usable` unless one of those is faulty."""

    declared: Declared
    taken: Mapping[str, Any]
    is_usable: bool


@dataclass(frozen=True)
class SharedSymbols:
    """`tables` are as they were typed. If one is faulty, all are None, so that no record repeats the fault."""

    tables: Mapping[str, Any] = field(default_factory=dict)
    declared: Declared = field(default_factory=dict)
    macros: "Macros" = field(default_factory=dict)

    @classmethod
    def read(cls, document: Document | None) -> "SharedSymbols":
        tables = document.data.get("symbols") if document else None
        macros = read_macros(document)
        if not document or not isinstance(tables, dict):
            return cls(macros=macros)
        earlier = len(document.problems)
        declared = symbols_written_out(read_symbols(document, tables), tables, macros, document)
        return cls(tables, declared if len(document.problems) == earlier else dict.fromkeys(tables), macros)

    def for_record(self, document: Document, own: Mapping[str, Any]) -> RecordSymbols:
        """Those that it lists come first, in its order. One with a unit and a meaning takes nothing from the sheet."""
        listed = {**own, **{name: {} for name in self._used(document, own)}}
        sources = {name: source for name, table in listed.items() if (source := self._source(name, table))}
        faulty = {name for name, source in sources.items() if self.declared[source] is None}
        tables = {name: self._merged(name, table) for name, table in listed.items() if name not in faulty}
        read = symbols_written_out(read_symbols(document, tables, faulty), tables, self.macros, document)
        declared = {name: read[name] for name in listed}
        for name, source in sources.items():
            symbol, shared = declared[name], self.declared[source]
            if "unit" in listed[name] and symbol and shared and not is_unknown(shared.unit):
                with document.reading("symbols", name, "unit"):
                    declared[name] = _in_another_unit(
                        symbol, shared, _kept(self.tables[source], listed[name])
                    )
        return RecordSymbols(
            declared, {name: self.tables[each] for name, each in sources.items()}, not faulty
        )

    def _source(self, name: str, table: Any) -> str | None:
        """The sheet's name for the symbol from which this table takes its other keys, if there is one."""
        is_partial = isinstance(table, dict) and not table.keys() >= {"unit", "meaning"}
        return find_name(name, self.tables) if is_partial else None

    def _merged(self, name: str, table: Any) -> Any:
        source = self._source(name, table)
        if not source or (shared := self.declared[source]) is None:
            return table
        kept = _kept(self.tables[source], table)
        if is_unknown(shared.unit):  # Its numbers are bare, so they are read in the record's unit.
            return kept | dict(table)
        return {
            key: value for key, value in kept.items() if key not in _NUMBERS or "unit" not in table
        } | table

    def _used(self, document: Document, own: Mapping[str, Any]) -> list[str]:
        """The sheet's symbols that the record's relations name, and all of which those are functions or rates."""
        if not self.tables:
            return []
        tables = {name: self._merged(name, table) for name, table in own.items()}
        texts = list(_relations(document.data))
        typed = (name for text, _ in texts for name in self._candidates(text, own))
        tables |= {name: self.tables[name] for name in typed}
        sizes = {size for table in tables.values() for size in _listed(table, "shape")}
        vocabulary = [*tables, *(size for size in sizes if isinstance(size, str))]
        parameters = {name: tuple(of) for name, table in tables.items() if (of := _listed(table, "of"))}
        free: list[str] = []
        for text, is_condition in texts:
            try:
                if is_condition:
                    chains = parse_condition(text, vocabulary)
                else:
                    chains = (parse_equation(text, vocabulary, parameters),)
                free += (name for chain in chains for name in tree.names(chain))
            except SheetError:  # It is reported when the record is read.
                free += self._candidates(text, own)
        used = [name for name in dict.fromkeys((*own, *free)) if name in own or name in tables.keys() - sizes]
        for name in used:  # The list grows as it is read.
            table = tables.get(name) or self.tables.get(name)
            for other in (*_listed(table, "of"), *_listed(table, "rate_of")):
                if (
                    isinstance(other, str)
                    and not find_name(other, used)
                    and (found := find_name(other, self.tables))
                ):
                    used.append(found)
        return [name for name in used if name not in own]

    def _candidates(self, text: str, own: Mapping[str, Any]) -> list[str]:
        """The sheet's symbols in a text, but for any that is an index there, or is called and is no function."""
        found, indices, brackets = [], set(), list[bool]()
        with suppress(SheetError):
            for before, token, after in _with_neighbours(tokenize(text)):
                if token.text == "[":
                    brackets.append(before.kind == "name" or before.text in (")", "]"))
                elif token.text == "]":
                    del brackets[-1:]
                elif token.kind == "name" and before.text != "." and not find_name(token.text, own):
                    name = find_name(token.text, self.tables)
                    if any(brackets):
                        indices.add(name)
                    elif name and (after.text != "(" or _listed(self.tables[name], "of")):
                        found.append(name)
        return [name for name in found if name not in indices]


def load_shared(root: Path) -> SharedSymbols:
    """The symbols and the macros of sheet.toml, or its problems. The sheet needs no record, nor that file."""
    if not (root / SHEET_FILE).exists():
        return SharedSymbols()
    document = Document(root / SHEET_FILE, SHEET_FILE)
    document.salvage(SheetRecord, document.data)
    shared = SharedSymbols.read(document)
    document.raise_problems()
    return shared


def _with_neighbours(tokens: list[Token]) -> Iterator[tuple[Token, Token, Token]]:
    return zip([tokens[-1], *tokens], tokens, tokens[1:], strict=False)


def _relations(data: Mapping[str, Any]) -> Iterator[tuple[str, bool]]:
    """The text of each equation and condition, and whether it is a condition."""
    entries = [each if isinstance(each, dict) else {"is": each} for each in entries_of(data.get("equations"))]
    conditions = itertools.chain(*(_listed(entry, "when") for entry in entries), _listed(data, "assumes"))
    texts = [*((entry.get("is"), False) for entry in entries), *((text, True) for text in conditions)]
    return ((text, is_condition) for text, is_condition in texts if isinstance(text, str))


def _listed(table: Any, key: str) -> list[Any]:
    entries = entries_of(table.get(key)) if isinstance(table, Mapping) else []
    return [entry for entry in entries if isinstance(entry, str | int)]


def _kept(shared: Mapping[str, Any], own: Mapping[str, Any]) -> dict[str, Any]:
    displaced = {*own, *(key for given in own for key in _DISPLACES.get(given, ()))}
    return {key: value for key, value in shared.items() if key not in displaced}


def _in_another_unit(symbol: Symbol, shared: Symbol, kept: Mapping[str, Any]) -> Symbol:
    """The sheet's numbers are in the sheet's unit, so they are taken over in SI."""
    try:
        for own, theirs in itertools.product(units_in(symbol.unit), units_in(shared.unit)):
            require_convertible(own, theirs)
    except SheetError:
        cause = f"{symbol.name} is in {shared.unit} in sheet.toml, which does not convert to {symbol.unit}"
        raise SheetError(cause, "If it is another quantity, give it its own meaning too") from None
    fields = [key for key in _NUMBERS if key in kept] + (["codata"] if "value" in kept else [])
    return replace(symbol, **{key: getattr(shared, key) for key in fields})
