"""Keeping the faults of drafts apart from those of the sheet, so that they stop nothing."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from pathlib import Path

from formulasheet.errors import Problem, in_order, legible
from formulasheet.records.document import Document
from formulasheet.records.formula import FaultyDraft, Formula
from formulasheet.records.toml import claimed_id, claims_to_be_draft


def is_draft(document: Document) -> bool:
    return document.data.get("draft") is True


def unreadable_drafts(root: Path, files: Collection[str], problems: Iterable[Problem]) -> list[FaultyDraft]:
    """The drafts among the records that are no valid TOML. `problems` are those of reading the files."""
    found: dict[str, list[Problem]] = {}
    for problem in problems:
        if problem.file is not None and problem.file in files:
            found.setdefault(problem.file, []).append(problem)
    return [_faulty(root, file, own) for file, own in found.items() if claims_to_be_draft(root / file)]


def unusable_drafts(
    root: Path, records: Iterable[Document], usable: Iterable[Formula]
) -> Iterator[FaultyDraft]:
    files = {formula.file for formula in usable}
    for document in records:
        if is_draft(document) and document.file not in files:
            cause = "the draft rests on a record, or on a part of sheet.toml, that cannot be used"
            problems = document.problems or [Problem(cause, "Mend that", document.file, 1)]
            yield _faulty(root, document.file, problems)


def refuse_drafts_as_premises(formulas: Mapping[str, Formula], drafts: Collection[str]) -> None:
    """A reader could not see what such a proof starts from."""
    for formula in formulas.values():
        for check in () if formula.is_draft else formula.checks:
            for premise in check.method.premises:
                if premise in drafts:
                    cause = f"{premise} is a draft, so a published formula cannot follow from it"
                    remedy = f"Remove draft = true from {premise}, or add it to this record"
                    formula.document.report(("checks", check.number - 1, check.method.key), cause, remedy)


def _faulty(root: Path, file: str, problems: Iterable[Problem]) -> FaultyDraft:
    return FaultyDraft(claimed_id(root / file) or legible(Path(file).stem), file, tuple(in_order(problems)))
