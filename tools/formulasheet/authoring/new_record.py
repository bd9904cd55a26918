"""Writing a commented record for an author to fill in."""

from __future__ import annotations

import re
from collections.abc import Mapping
from pathlib import Path, PurePosixPath

from formulasheet.authoring.schema import schema_file
from formulasheet.authoring.templating import render
from formulasheet.errors import SheetError
from formulasheet.files import write_atomically
from formulasheet.loading.sheet import SHEET_FILE, SOURCES_FILE, record_files
from formulasheet.naming import numbered
from formulasheet.records.models import ID_PATTERN
from formulasheet.records.recognition import claimed_id


def write_record(root: Path, id_: str, title: str = "", module: str | None = None) -> Path:
    """Write the record into the module's folder; by default beside the formulas whose IDs start alike."""
    if not re.fullmatch(ID_PATTERN, id_):
        remedy = "Use up to 64 letters and digits, with . _ or - between them, as in F1.03"
        raise SheetError(f"'{id_}' cannot be an ID, which is a page's address", remedy)
    files = {(claimed_id(root / file) or "").lower(): file for file in record_files(root)}
    if id_.lower() in files:
        raise SheetError(f"the ID '{id_}' is taken", "Choose another", files[id_.lower()])
    folder = _folder_of_kin(id_, files) if module is None else _folder(module)
    names = (f"{stem}.toml" for stem in numbered(id_))
    file = next(
        folder / name
        for name in names
        if str(folder / name).lower() not in (SOURCES_FILE, SHEET_FILE)
        and not (root / folder / name).exists()
    )
    schema = (
        "../" * len(folder.parts) + schema_file("record") if (root / schema_file("record")).exists() else ""
    )
    title = " ".join(re.sub(r"[\x00-\x1f\x7f\ud800-\udfff]", " ", title).split()) or "What the formula gives"
    write_atomically(root / file, render("record.toml", id=id_, title=title, schema=schema))
    return root / file


def _folder_of_kin(id_: str, files: Mapping[str, str]) -> PurePosixPath:
    """The folder of IDs that start alike: A6.11 belongs with A6.10, and optics-3 with optics-2."""
    family = _family(id_)
    kin = (PurePosixPath(file).parent for other, file in files.items() if family and _family(other) == family)
    return next(kin, PurePosixPath("formulas"))


def _family(id_: str) -> str:
    """The ID without its last part or its closing number; empty for one that is a plain word."""
    return re.sub(r"(?<=[._-])[^._-]+$|(?<![\d._-])\d+$|^[a-z]+$", "", id_.lower())


def _folder(module: str) -> PurePosixPath:
    path = PurePosixPath(module.replace("\\", "/"))
    parts = path.parts[1:] if path.parts[:1] == ("formulas",) else path.parts
    if path.is_absolute() or any(part.startswith(".") or ":" in part for part in parts):
        raise SheetError(f"'{module}' is no module", "Name a folder inside formulas/, such as optics")
    return PurePosixPath("formulas", *parts)
