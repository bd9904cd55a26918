"""The files that authors start from, and the preview's own HTML."""

from __future__ import annotations

from pathlib import Path

import jinja2

from formulasheet.records.toml_text import toml_value

TEMPLATES = Path(__file__).parent / "templates"

_ENVIRONMENT = jinja2.Environment(
    loader=jinja2.FileSystemLoader(TEMPLATES),
    autoescape=jinja2.select_autoescape(),
    undefined=jinja2.StrictUndefined,
    keep_trailing_newline=True,
    trim_blocks=True,
)
_ENVIRONMENT.filters["toml"] = toml_value


def render(name: str, **context: object) -> str:
    return _ENVIRONMENT.get_template(name).render(context)
