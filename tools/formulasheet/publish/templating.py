"""Rendering the templates that each part of `publish` keeps. Every value is escaped unless it is Markup."""

from __future__ import annotations

from functools import cache
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from formulasheet.publish.mathml import mathml
from formulasheet.publish.numbers import number, quantity, share, with_unit


def render(template: str, /, **context: object) -> Markup:
    return Markup(_environment().get_template(template).render(context))


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=FileSystemLoader(sorted(Path(__file__).parent.glob("*/templates"))),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.filters |= {"math": mathml, "number": number, "quantity": quantity, "with_unit": with_unit}
    environment.filters |= {"share": share, "thousands": "{:,}".format}
    return environment
