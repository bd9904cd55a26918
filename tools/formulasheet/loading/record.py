"""One record file to one formula, with all its problems found in one pass."""

from collections.abc import Callable, Collection
from pathlib import Path
from typing import Any, TypeVar

from formulasheet.evidence import CheckRecord
from formulasheet.interruption import give_way
from formulasheet.loading.checks import SweepRecord, read_check, read_sweep
from formulasheet.loading.shared_symbols import SharedSymbols
from formulasheet.loading.statement import StatementRecord, part_of, read_statement
from formulasheet.records.document import Document
from formulasheet.records.formula import Check, CheckTable, Formula, Sweep
from formulasheet.records.symbols import Declared

T = TypeVar("T")


class Record(StatementRecord):
    """One formula."""

    checks: list[CheckRecord] = []
    sweeps: list[SweepRecord] = []


def read_formula(
    document: Document, root: Path, source_keys: Collection[str] | None, shared: SharedSymbols
) -> Formula | None:
    """The formula, or None if the document has problems. `source_keys` is None if the sources are unreadable."""

    def read_checks(declared: Declared, equation_count: int) -> tuple[tuple[Check, ...], tuple[Sweep, ...]]:
        def read_each(key: str, read: Callable[[CheckTable, Any, int, int], T | None]) -> tuple[T, ...]:
            typed = part_of(document, key, list) if declared else []
            found = (
                read(CheckTable(document, (key, index), declared, root), each, index + 1, equation_count)
                for index, each in enumerate(typed)
            )
            return tuple(filter(None, found))

        return read_each("checks", read_check), read_each("sweeps", read_sweep)

    give_way()
    return read_statement(document, document.salvage(Record, document.data), source_keys, shared, read_checks)
