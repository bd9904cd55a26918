"""A folder of records to a sheet."""

import graphlib
import os
from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from pathlib import Path

from formulasheet import limits
from formulasheet.errors import Problem, SheetError, in_order, noting, require_legible, suggest
from formulasheet.loading.drafts import (
    is_draft,
    refuse_drafts_as_premises,
    unreadable_drafts,
    unusable_drafts,
)
from formulasheet.loading.layout import SHEET_FILE, SOURCES_FILE, record_files, sheet_root
from formulasheet.loading.record import read_formula
from formulasheet.loading.shared_symbols import SharedSymbols
from formulasheet.records.document import Document
from formulasheet.records.formula import Formula, Sheet, id_order
from formulasheet.records.models import SheetRecord, Source


def load_sheet(root: os.PathLike[str] | str | None) -> Sheet:
    """Read a sheet, or raise with every problem in it. None of the author's code runs."""
    sheet, problems = load_usable_part(root)
    if problems:
        raise SheetError.of(problems)
    return sheet


def load_for(root: Path, ids: Collection[str]) -> Sheet:
    """A sheet in which these formulas are usable, whatever is wrong with others. With no IDs, all must be."""
    sheet, problems = load_usable_part(root)
    if problems and not (ids and sheet.formulas.keys() >= set(ids)):
        raise SheetError.of(problems)
    return sheet


def load_usable_part(
    root: os.PathLike[str] | str | None, unchanged: Iterable[Formula] = ()
) -> tuple[Sheet, list[Problem]]:
    """The sheet without its faulty records, and their problems. Those of drafts are in its `faulty_drafts` instead.

    The records of the formulas that are `unchanged` since the last load are not read again.
    """
    root, kept = sheet_root(root), {formula.file: formula for formula in unchanged}
    problems: list[Problem] = []
    documents = {}
    optional = [name for name in (SOURCES_FILE, SHEET_FILE) if (root / name).exists()]
    files = record_files(root)
    for file in [*files, *optional]:
        with noting(problems):
            require_legible(file)
            size = limits.SOURCES_BYTES if file == SOURCES_FILE else limits.RECORD_BYTES
            document = kept[file].document if file in kept else Document(root / file, file, size)
            if (
                file not in optional
                and file.lower() in (SOURCES_FILE, SHEET_FILE)
                and "id" not in document.data
            ):
                raise SheetError("this file's name has capitals", f"Rename it to {file.lower()}", file, 1)
            documents[file] = document
    records = [document for file, document in documents.items() if file not in (SOURCES_FILE, SHEET_FILE)]
    if not records and not problems:
        raise SheetError(f"{root / 'formulas'} holds no record", "Write one with 'formulasheet new ID'")
    sheet_file = documents.get(SHEET_FILE)
    typed_header = sheet_file.salvage(SheetRecord, sheet_file.data) if sheet_file else None
    header = typed_header or SheetRecord()
    sources, keys = _read_sources(documents.get(SOURCES_FILE))
    unreadable_sources = any(problem.file == SOURCES_FILE for problem in problems)
    faulty = unreadable_drafts(root, files, problems)
    problems = [problem for problem in problems if not any(problem.file == draft.file for draft in faulty)]
    records.sort(key=is_draft)  # Of two that claim one ID, the draft gives way.
    ids = _claim_ids(records)
    shared = SharedSymbols.read(sheet_file)
    read = [
        kept.get(each.file) or read_formula(each, root, None if unreadable_sources else keys, shared)
        for each in records
    ]
    claimed = Counter((str(document.data.get("id")).lower(), is_draft(document)) for document in records)
    formulas = {each.id: each for each in read if each and claimed[each.id.lower(), each.is_draft] == 1}
    drafts = {draft.id for draft in faulty} - ids.keys() | {id_ for id_ in ids if is_draft(ids[id_])}
    _check_premises(formulas, ids.keys() | drafts)
    refuse_drafts_as_premises(formulas, drafts)
    draft_files = {document.file for document in records if is_draft(document)}
    problems += [each for file in documents if file not in draft_files for each in documents[file].problems]
    usable = sorted(_usable(formulas), key=lambda formula: id_order(formula.id))
    modules = _modules(usable, header)
    place = {folder: index for index, folder in enumerate(modules)}
    ordered = {formula.id: formula for formula in sorted(usable, key=lambda formula: place[formula.module])}
    sheet = Sheet(root, header.title, header.description, header.sources_note, modules, ordered, sources)
    faulty += unusable_drafts(root, records, usable)
    faulty.sort(key=lambda draft: id_order(draft.id))
    return replace(sheet, faulty_drafts=tuple(faulty), macros=shared.macros), in_order(problems)


def _read_sources(document: Document | None) -> tuple[dict[str, Source], set[str]]:
    """The usable sources, and the keys of all of them."""
    if document is None:
        return {}, set()
    read = {key: document.salvage(Source, table, key) for key, table in document.data.items()}
    return {key: source for key, source in read.items() if source}, set(read)


def _claim_ids(records: list[Document]) -> dict[str, Document]:
    """The records by ID. Duplicates are reported, ignoring case: some file systems would give them one page."""
    first: dict[str, Document] = {}
    for document in records:
        id_ = document.data.get("id")
        if isinstance(id_, str) and (other := first.setdefault(id_.lower(), document)) is not document:
            cause = f"duplicate ID '{id_}': {other.file}:{other.line('id')} has it too"
            document.report(("id",), cause, "Give each formula an ID of its own")
    return {document.data["id"]: document for document in first.values()}


def _check_premises(formulas: Mapping[str, Formula], ids: set[str]) -> None:
    for formula in formulas.values():
        for check in formula.checks:
            for premise in check.method.premises:
                if premise not in ids:
                    path = ("checks", check.number - 1, check.method.key)
                    remedy = suggest(premise, ids, "Add it")
                    formula.document.report(path, f"no formula has the ID '{premise}'", remedy)
    graph = {id_: formula.premises for id_, formula in formulas.items() if formula.premises}
    while circle := _circle_in(graph):
        cause = f"formulas follow from each other in a circle: {', '.join(circle)}"
        formulas[circle[0]].document.report(("checks",), cause, "Check one of them in another way")
        del graph[circle[0]]


def _circle_in(graph: Mapping[str, tuple[str, ...]]) -> list[str]:
    try:
        graphlib.TopologicalSorter(graph).prepare()
    except graphlib.CycleError as error:
        return list(error.args[1])
    return []


def _usable(formulas: Mapping[str, Formula]) -> list[Formula]:
    """The formulas that have no problem and rest on none that has."""
    usable = {id_: formula for id_, formula in formulas.items() if not formula.document.problems}
    while unfounded := [id_ for id_, formula in usable.items() if not set(formula.premises) <= usable.keys()]:
        usable = {id_: formula for id_, formula in usable.items() if id_ not in unfounded}
    return list(usable.values())


def _modules(formulas: list[Formula], header: SheetRecord) -> dict[str, str]:
    """The title of each folder that has formulas: first those that sheet.toml lists, in its order."""
    present = dict.fromkeys(formula.module for formula in formulas)
    folders = [folder for folder in {**header.modules, **present} if folder in present]
    return {folder: header.modules.get(folder) or _title(folder) for folder in folders}


def _title(folder: str) -> str:
    words = folder.replace("-", " ").replace("_", " ").replace("/", ": ")
    return words[:1].upper() + words[1:] or "Formulas"
