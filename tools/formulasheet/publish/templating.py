"""Rendering the templates that each part of `publish` keeps. Every value is escaped unless it is Markup."""

import inspect
from functools import cache
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined, Template
from markupsafe import Markup

from formulasheet.calculate.statement import counted_in
from formulasheet.interruption import give_way
from formulasheet.judge.measured.mark import Phrase, second_marks
from formulasheet.judge.results import SECOND_MARK, resolution_text
from formulasheet.publish.marks import extents, is_uncrossed_bound, planted_counts
from formulasheet.publish.math_text import math_text
from formulasheet.publish.mathml import mathml, searchable_math
from formulasheet.publish.reading_aids import easily_mistaken, explained_signs
from formulasheet.publish.symbol_view import symbol_views, unit_grids
from formulasheet.quantities.arrays import Value
from formulasheet.quantities.formatting import HTML, TEXT, USUAL_DIGITS, counted
from formulasheet.quantities.mixed import AnyUnit
from formulasheet.quantities.unit import declared_unit
from formulasheet.verification.addresses import citation_anchor


def render(template: str | Template, /, **context: object) -> Markup:
    give_way()
    return Markup(_environment().get_template(template).render(context))


@cache
def template_of(text: str) -> Template:
    """A template made from a string, such as a check method's `configuration`."""
    return _environment().from_string(inspect.cleandoc(text) + "\n\n")


def number(value: Value | None, digits: int = USUAL_DIGITS, unit: str = "") -> Markup:
    """A number or an array that is in the unit of this name."""
    return Markup(HTML.value(value, digits, declared_unit(unit) if unit else None))


def quantity(si: Value, unit: AnyUnit | None, digits: int = USUAL_DIGITS) -> Markup:
    """An SI value, shown in the given unit."""
    return Markup(HTML.si_value(si, unit, digits))


def share(value: float | None, digits: int = 2, beside: float | None = None) -> Markup:
    """A relative error or a rate, in percent unless it is tiny. With `beside`, it takes the same form as that."""
    if value is None or abs(beside or value) < 1e-4:
        return number(value, digits)
    return Markup(HTML.share(value, digits))


def phrase(pieces: Phrase) -> Markup:
    """Words, with symbols among them."""
    return Markup().join(piece if isinstance(piece, str) else mathml(piece.latex) for piece in pieces)


def resolution(value: float) -> Markup:
    return Markup(resolution_text(value, HTML))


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
    environment.filters |= {"number": number, "quantity": quantity, "share": share, "math": mathml}
    environment.filters |= {"math_text": math_text, "searchable_math": searchable_math}
    environment.filters |= {"counted": counted, "thousands": "{:,}".format, "resolution": resolution}
    environment.globals |= {
        "citation_anchor": citation_anchor,
        "counted_in": counted_in,
        "easily_mistaken": easily_mistaken,
        "explained_signs": explained_signs,
        "extents": extents,
        "is_uncrossed_bound": is_uncrossed_bound,
        "second_mark": SECOND_MARK,
        "second_marks": lambda formula, result: list(map(phrase, second_marks(formula, result, TEXT))),
        "planted_counts": planted_counts,
        "symbol_views": symbol_views,
        "unit_grids": unit_grids,
    }
    return environment
