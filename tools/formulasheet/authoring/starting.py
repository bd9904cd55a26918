"""The files that an author starts from: a sheet, a commented record, and the JSON Schemas for editors."""

import json
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path, PurePosixPath
from typing import Any

import jinja2
from pydantic import TypeAdapter

from formulasheet.errors import SheetError, require_legible
from formulasheet.files import FIRST_SHEET_PARTS, first_sheet, write_atomically
from formulasheet.loading.layout import SHEET_FILE, SOURCES_FILE, record_files
from formulasheet.loading.record import Record
from formulasheet.naming import is_portable, numbered
from formulasheet.records.models import ID_PATTERN, SheetRecord, Source
from formulasheet.records.toml import claimed_id, toml_value

TEMPLATES = Path(__file__).parent / "templates"

_ENVIRONMENT = jinja2.Environment(
    loader=jinja2.FileSystemLoader(TEMPLATES),
    autoescape=jinja2.select_autoescape(),
    undefined=jinja2.StrictUndefined,
    keep_trailing_newline=True,
    trim_blocks=True,
)
_ENVIRONMENT.filters["toml"] = toml_value
FILES: dict[str, Any] = {"record": Record, "sources": dict[str, Source], "sheet": SheetRecord}
WORKFLOW = ".github/workflows/pages.yml"
SOURCE_VARIABLE = "FORMULASHEET_SOURCE"


def render_template(name: str, **context: object) -> str:
    return _ENVIRONMENT.get_template(name).render(context)


def schema_file(name: str) -> str:
    """Where `init` puts a schema, from the sheet's root."""
    return f"schemas/{name}.json"


def schema_text(name: str) -> str:
    """The schema, in draft 7, which is the newest that all TOML editors read."""
    schema = TypeAdapter(FILES[name]).json_schema(ref_template="#/definitions/{model}")
    schema["definitions"] = schema.pop("$defs", {})
    for table in (schema, *schema["definitions"].values()):
        for entry in table.get("properties", {}).values():
            entry.pop("title", None)
            if entry.get("default", "") is None:  # TOML has no null for an editor to offer.
                del entry["default"]
    if name == "record":
        schema["properties"]["id"]["pattern"] = f"^{ID_PATTERN}$"
    return json.dumps({"$schema": "http://json-schema.org/draft-07/schema#", **schema}, indent=2) + "\n"


@dataclass(frozen=True)
class Started:
    """What `init` did."""

    written: list[str]
    kept: list[str]  # Files that were there already, with other content.
    source: str | None  # Where the workflow gets the engine, if known.


def start_sheet(root: Path, example: bool = False) -> Started:
    """Write a sheet into a folder, which may hold a project. No file is ever replaced.

    A file that already has the right content is skipped, so an interrupted `init` can be run again.
    """
    origin, parts = (first_sheet(), FIRST_SHEET_PARTS) if example else (TEMPLATES / "sheet", (".",))
    sheet = _read_files(origin, parts)
    source = engine_source(_direct_url())
    files = sheet | {name: text.encode() for name, text in _companions(source).items()}
    missing = [name for name in files if not _is_taken(root / name)]
    differing = [name for name in files if name not in missing and not _holds(root / name, files[name])]
    if not missing or set(record_files(root)) - sheet.keys():
        remedy = "Add a formula to it with 'formulasheet new ID', or name another folder"
        raise SheetError(f"{root} is a sheet already", remedy)
    folders = {folder for name in missing for folder in (root / name).parents}
    obstacles = [root / name for name in differing if name in sheet]
    obstacles += sorted(folder for folder in folders if _is_taken(folder) and not folder.is_dir())
    if obstacles:
        cause = f"the sheet would replace {', '.join(map(str, obstacles))}"
        raise SheetError(cause, "Move what is in the way, or name another folder")
    for name in missing:
        write_atomically(root / name, files[name])
    return Started(missing, differing, source)


def engine_source(direct_url: str | None) -> str | None:
    """A requirement's URL for this very installation, if it came from git and anyone can fetch it from there.

    The engine is not on PyPI, where its name may be a stranger's. A URL with a login is private.
    """
    try:
        origin = json.loads(direct_url or "")
        url, system, commit = origin["url"], origin["vcs_info"]["vcs"], origin["vcs_info"]["commit_id"]
    except (ValueError, KeyError, TypeError):
        return None
    folder = f"#subdirectory={origin['subdirectory']}" if origin.get("subdirectory") else ""
    source = f"{system}+{url}@{commit}{folder}"
    public = r"git\+https://(?:[\w-]+\.)+[A-Za-z]+(?::\d+)?/[\w.~%/-]+@[0-9a-f]+(?:#subdirectory=[\w./-]+)?"
    return source if re.fullmatch(public, source) else None


def _direct_url() -> str | None:
    try:
        return metadata.distribution("formulasheet").read_text("direct_url.json")
    except metadata.PackageNotFoundError:
        return None


def _read_files(origin: Path, parts: Iterable[str]) -> dict[str, bytes]:
    paths = sorted(path for part in parts for path in (origin / part, *(origin / part).rglob("*")))
    return {
        path.relative_to(origin).as_posix(): path.read_bytes()
        for path in paths
        if path.is_file()
        and not any(name.startswith((".", "__pycache__")) for name in path.relative_to(origin).parts)
    }


def _companions(source: str | None) -> dict[str, str]:
    """What is useful beside a sheet. Where a project has its own, that is kept."""
    return {
        "README.md": render_template("README.md", source=source, variable=SOURCE_VARIABLE),
        ".gitignore": render_template("gitignore"),
        ".taplo.toml": render_template("taplo.toml"),
        WORKFLOW: render_template("pages.yml", source=source, variable=SOURCE_VARIABLE),
        **{schema_file(name): schema_text(name) for name in FILES},
    }


def _is_taken(path: Path) -> bool:
    return path.exists() or path.is_symlink()


def _holds(path: Path, content: bytes) -> bool:
    return path.is_file() and path.read_bytes() == content


def write_record(root: Path, id_: str, title: str = "", module: str | None = None) -> Path:
    """Write the record into the module's folder; by default beside the formulas whose IDs start alike."""
    if not re.fullmatch(ID_PATTERN, id_):
        remedy = "Use up to 64 letters and digits, with . _ or - between them, as in F1.03"
        raise SheetError(f"'{id_}' cannot be an ID, which is a page's address", remedy)
    if not is_portable(id_):
        remedy = f"Choose another, such as {id_.replace('.', '-') if '.' in id_ else f'{id_}-1'}"
        raise SheetError(f"'{id_}' cannot be an ID: on Windows, its page would be a device", remedy)
    files = {(claimed_id(root / file) or "").lower(): file for file in record_files(root)}
    if id_.lower() in files:
        raise SheetError(f"the ID '{id_}' is taken", "Choose another", files[id_.lower()])
    folder = _folder_of_kin(id_, files) if module is None else _folder(module)
    files_to_try = (folder / f"{stem}.toml" for stem in numbered(id_))
    allowed = (file for file in files_to_try if str(file).lower() not in (SOURCES_FILE, SHEET_FILE))
    file = next(file for file in allowed if not (root / file).exists())
    has_schema = (root / schema_file("record")).exists()
    schema = "../" * len(folder.parts) + schema_file("record") if has_schema else ""
    title = " ".join(re.sub(r"[\x00-\x1f\x7f\ud800-\udfff]", " ", title).split()) or "What the formula gives"
    write_atomically(root / file, render_template("record.toml", id=id_, title=title, schema=schema))
    return root / file


def _folder_of_kin(id_: str, files: Mapping[str, str]) -> PurePosixPath:
    """The folder of IDs that start alike: A6.11 belongs with A6.10, and optics-3 with optics-2."""
    family = _family(id_)
    kin = (PurePosixPath(file).parent for other, file in files.items() if family and _family(other) == family)
    return next(kin, PurePosixPath("formulas"))


def _family(id_: str) -> str:
    """The start that related IDs share: 'f6.' for F6.07, 'optics-' for optics-3, 'eq' for eq12, '' for ohm."""
    return re.sub(r"(?<=[._-])[^._-]+$|(?<![\d._-])\d+$|^[a-z]+$", "", id_.lower())


def _folder(module: str) -> PurePosixPath:
    path = PurePosixPath(module.replace("\\", "/"))
    parts = path.parts[1:] if path.parts[:1] == ("formulas",) else path.parts
    if path.is_absolute() or any(part.startswith(".") or not is_portable(part) for part in parts):
        remedy = "Name a folder inside formulas/ that every system can have, such as optics"
        raise SheetError(f"'{module}' is no module", remedy)
    require_legible(module)
    return PurePosixPath("formulas", *parts)
