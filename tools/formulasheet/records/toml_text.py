"""Writing keys and text as TOML."""

from __future__ import annotations

import json
import re
from collections.abc import Mapping


def toml_value(value: str | list[str]) -> str:
    """JSON's escapes are TOML's, but TOML escapes one more character."""
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")


def toml_key(name: str) -> str:
    return name if re.fullmatch(r"[A-Za-z0-9_-]+", name) else toml_value(name)


def toml_pairs(values: Mapping[tuple[str, ...], str | list[str]]) -> list[str]:
    """A line for each dotted key."""
    return [f"{'.'.join(map(toml_key, path))} = {toml_value(value)}" for path, value in values.items()]
