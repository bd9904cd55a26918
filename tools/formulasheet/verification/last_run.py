"""The little that a calculator needs of `build/results.json`, read without the rest."""

from pathlib import Path
from typing import NamedTuple

from pydantic import BaseModel, Field, ValidationError

from formulasheet.loading.layout import RESULTS_FILE, SHEET_FILE
from formulasheet.quantities.arrays import Span
from formulasheet.records.formula import Formula
from formulasheet.records.models import Status


class StoredVerdict(BaseModel):
    """A part of a `FormulaResult`."""

    id: str
    file: str
    status: Status
    tested_by_equation: list[dict[str, Span]] = []


class _StoredRun(BaseModel):
    schema_version: int = Field(default=1, alias="schema", le=1)
    formulas: list[StoredVerdict]


class LastRun(NamedTuple):
    """The verdicts of the last `verify`, by ID, and when they were written."""

    root: Path
    verdicts: dict[str, StoredVerdict]
    written: int

    def tested(self, formula: Formula) -> list[dict[str, Span]]:
        """For each equation, the span of each input in the evidence; none if the record has been saved since."""
        verdict = self.verdicts.get(formula.id)
        if verdict is None or verdict.file != formula.file:
            return []
        files = [formula.file, SHEET_FILE] if formula.shared_symbols else [formula.file]
        is_current = all((self.root / file).stat().st_mtime_ns <= self.written for file in files)
        return verdict.tested_by_equation if is_current else []

    def has_failed(self, id_: str) -> bool:
        """Whether it did so then. `freshness.py` tells whether that still holds."""
        return id_ in self.verdicts and self.verdicts[id_].status == "failed"


def last_run(root: Path) -> LastRun:
    path = root / RESULTS_FILE
    try:
        written, run = path.stat().st_mtime_ns, _StoredRun.model_validate_json(path.read_bytes())
    except (OSError, ValidationError):  # Calculating needs no results.
        return LastRun(root, {}, 0)
    return LastRun(root, {verdict.id: verdict for verdict in run.formulas}, written)
