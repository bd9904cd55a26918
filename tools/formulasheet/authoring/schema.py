"""JSON Schemas of the files in formulas/, for completion and checking in editors."""

from __future__ import annotations

import json
from typing import Any

from pydantic import TypeAdapter

from formulasheet.loading.record import Record
from formulasheet.records.models import ID_PATTERN, SheetRecord, Source

FILES: dict[str, Any] = {"record": Record, "sources": dict[str, Source], "sheet": SheetRecord}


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
