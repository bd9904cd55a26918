"""The little that a calculator needs of `build/results.json`, read without the rest."""

from pathlib import Path
from typing import NamedTuple

from pydantic import BaseModel, Field, ValidationError

from formulasheet.loading.layout import RESULTS_FILE
from formulasheet.quantities.arrays import Span
from formulasheet.records.formula import Formula
from formulasheet.records.models import Status
from formulasheet.running.fingerprints import digest


class StoredVerdict(BaseModel):
    """A part of a `FormulaResult`."""

    id: str
    status: Status
    tested_by_equation: list[dict[str, Span]] = []


class _StoredBasis(BaseModel):
    record: str = ""


class _StoredRun(BaseModel):
    schema_version: int = Field(default=1, alias="schema", le=1)
    formulas: list[StoredVerdict]
    bases: dict[str, _StoredBasis] = {}


class LastRun(NamedTuple):
    """The verdicts of the last `verify`, and the digests of the records that it judged, by ID."""

    verdicts: dict[str, StoredVerdict]
    records: dict[str, str]

    def tested(self, formula: Formula) -> list[dict[str, Span]]:
        """For each equation, the span of each input in the evidence; none if the record has changed since."""
        verdict = self.verdicts.get(formula.id)
        if verdict is None or self.records.get(formula.id) != record_digest(formula):
            return []
        return verdict.tested_by_equation

    def has_failed(self, id_: str) -> bool:
        """Whether it did so then. `freshness.py` tells whether that still holds."""
        return id_ in self.verdicts and self.verdicts[id_].status == "failed"


def record_digest(formula: Formula) -> str:
    """What a run stores of a record, to tell later whether it has changed."""
    return digest(formula.as_typed)


def last_run(root: Path) -> LastRun:
    try:
        run = _StoredRun.model_validate_json((root / RESULTS_FILE).read_bytes())
    except (OSError, ValidationError):  # Calculating needs no results.
        return LastRun({}, {})
    records = {id_: basis.record for id_, basis in run.bases.items()}
    return LastRun({verdict.id: verdict for verdict in run.formulas}, records)
