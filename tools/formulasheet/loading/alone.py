"""Reading one record to calculate with. That needs neither its checks nor the other records."""

import re
from collections.abc import Collection
from pathlib import Path

from formulasheet import limits
from formulasheet.errors import SheetError
from formulasheet.files import read_bytes
from formulasheet.loading.layout import record_files
from formulasheet.loading.shared_symbols import load_shared
from formulasheet.loading.statement import StatementRecord, read_statement
from formulasheet.records.document import Document
from formulasheet.records.formula import Formula

#: The keys of each kind of table. The models that declare them are slow to import; a test holds the two together.
KEYS_OF_EVIDENCE = {
    "checks": {
        "title", "kind", "tolerance", "absolute", "why", "goal", "limits", "equations", "timeout",
        "vary", "points", "samples", "run", "settings", "call", "arguments", "keywords", "returns", "entries",
        "rows", "table", "uncertainty", "shared_uncertainty", "common", "fit", "model_error", "rivals",
        "simulated", "given", "limit", "gives", "follows_from", "substitute",
    },
    "sweeps": {
        "title", "run", "over", "range", "unit", "meaning", "steps", "at", "equations", "settings", "timeout",
    },
}  # fmt: skip
#: Below a header such as [checks.settings] or [[checks.rows]], any key may be meant to stand there.
_INNER_HEADER = re.compile(r"""^[ \t]*\[+[ \t"']*(checks|sweeps)[ \t"']*\.""", re.MULTILINE)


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
    if len(claims) != 1 or claims[0].data["id"] != id_:
        return None
    (document,) = claims
    stated = {key: value for key, value in document.data.items() if key not in KEYS_OF_EVIDENCE}
    formula = read_statement(document, document.salvage(StatementRecord, stated), None, shared)
    return None if formula is None or _may_have_misplaced_key(document, formula.symbols) else formula


def _mentions(root: Path, file: str, id_: str) -> bool:
    """An ID is ASCII, which every encoding of a record writes as it is, but for zero bytes."""
    content = read_bytes(root / file, file, limits.RECORD_BYTES)
    return id_.isascii() and id_.lower().encode() in content.replace(b"\0", b"").lower()


def _may_have_misplaced_key(document: Document, symbols: Collection[str]) -> bool:
    """Such as an `assumes` or a symbol that was typed below [[checks]], where it would go unheeded."""
    for name, known in KEYS_OF_EVIDENCE.items():
        tables = document.data.get(name, [])
        if not isinstance(tables, list) or not all(_is_plain(each, known - {*symbols}) for each in tables):
            return True
    return bool(_INNER_HEADER.search(document.text))


def _is_plain(table: object, known: set[str]) -> bool:
    """Whether it has only known keys, and gives its `equations` by number."""
    if not isinstance(table, dict) or not table.keys() <= known:
        return False
    numbers = table.get("equations", [])
    return all(isinstance(each, int) for each in (numbers if isinstance(numbers, list) else [numbers]))
