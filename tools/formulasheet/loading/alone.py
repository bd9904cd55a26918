"""Reading one record to calculate with. That needs neither its checks nor the other records."""

from pathlib import Path

from formulasheet import limits
from formulasheet.errors import SheetError
from formulasheet.files import read_bytes
from formulasheet.loading.layout import record_files
from formulasheet.loading.shared_symbols import load_shared
from formulasheet.loading.statement import StatementRecord, part_of, read_statement
from formulasheet.records.document import TOP_LEVEL_KEYS, Document
from formulasheet.records.formula import Formula

_OF_EVIDENCE = ("checks", "sweeps")


def load_alone(root: Path, id_: str) -> Formula:
    """The formula, which may lack its checks. Whatever is amiss is explained by reading the whole sheet."""
    if formula := _plainly_usable(root, id_):
        return formula
    from formulasheet.loading.sheet import load_for

    return load_for(root, [id_])[id_]


def _plainly_usable(root: Path, id_: str) -> Formula | None:
    try:
        mentions = [Document(root / file, file) for file in record_files(root) if _mentions(root, file, id_)]
        shared = load_shared(root)
    except SheetError:
        return None
    claims = [document for document in mentions if str(document.data.get("id")).lower() == id_.lower()]
    if len(claims) != 1 or claims[0].data["id"] != id_ or _has_misplaced_key(claims[0]):
        return None
    (document,) = claims
    stated = {key: value for key, value in document.data.items() if key not in _OF_EVIDENCE}
    return read_statement(document, document.salvage(StatementRecord, stated), None, shared)


def _mentions(root: Path, file: str, id_: str) -> bool:
    """An ID is ASCII, which every encoding of a record writes as it is, but for zero bytes."""
    content = read_bytes(root / file, file, limits.RECORD_BYTES)
    return id_.isascii() and id_.lower().encode() in content.replace(b"\0", b"").lower()


def _has_misplaced_key(document: Document) -> bool:
    """Such as an `assumes` that was typed below [[checks]], where it would go unheeded."""
    tables = [table for key in _OF_EVIDENCE for table in part_of(document, key, list)]
    keys = {key for table in tables if isinstance(table, dict) for key in table}
    return not keys.isdisjoint({*TOP_LEVEL_KEYS} - {"equations"})
