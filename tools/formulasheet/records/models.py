"""The files of `formulas/`, key by key, as authors type them. The JSON Schema is made from these."""

from __future__ import annotations

import math
import re
from typing import Annotated, Any, Literal, TypeAlias

from pydantic import AfterValidator, BeforeValidator, Field, WithJsonSchema

from formulasheet import limits
from formulasheet.records.document import Model

Kind: TypeAlias = Literal["simulation", "monte-carlo", "reference", "derivation", "consistency"]
SourceStatus: TypeAlias = Literal["read", "listed", "derived"]

ID_PATTERN = r"[A-Za-z0-9](?:[A-Za-z0-9._-]{0,62}[A-Za-z0-9])?"


def _identifier(text: str) -> str:
    if not re.fullmatch(ID_PATTERN, text):
        raise ValueError(
            "An ID is a page address: use up to 64 letters and digits, with . _ or - between them"
        )
    return text


def _quantity(value: Any) -> Any:
    is_number = type(value) is int or (type(value) is float and math.isfinite(value))
    if not is_number and not isinstance(value, str):
        raise ValueError('Give a finite number, or a quantity in quotes such as "168 mm"')
    return value


def _size(value: Any) -> Any:
    if not (isinstance(value, str) and value.isidentifier()) and not (
        type(value) is int and 1 <= value <= limits.MATRIX_SIDE
    ):
        raise ValueError(f'A size is a whole number from 1 to {limits.MATRIX_SIDE}, or a name such as "n"')
    return value


def _filled(text: str) -> str:
    if not text.strip():
        raise ValueError("Fill it in")
    return text


def _listed(value: Any) -> Any:
    return [value] if isinstance(value, str) else value


def _as_text(value: Any) -> Any:
    return str(value) if type(value) is int else value


def _rows(value: Any) -> Any:
    is_rows = isinstance(value, list) and value and all(isinstance(row, dict) for row in value)
    if not is_rows and not isinstance(value, str):
        raise ValueError('Give a list of rows, as in [{ x = 1, y = 2 }], or a file, as in "table.csv"')
    return value


Text = Annotated[str, AfterValidator(_filled)]
Texts = Annotated[list[str], BeforeValidator(_listed, json_schema_input_type=list[str] | str)]
TextOrWhole = Annotated[str, BeforeValidator(_as_text, json_schema_input_type=str | int)]
TypedQuantity = Annotated[Any, AfterValidator(_quantity), WithJsonSchema({"type": ["number", "string"]})]
Range = Annotated[list[TypedQuantity], Field(min_length=2, max_length=2)]
Size = Annotated[Any, AfterValidator(_size), WithJsonSchema({"type": ["integer", "string"]})]
TypedRows = Annotated[
    Any, AfterValidator(_rows), WithJsonSchema({"type": ["array", "string"], "items": {"type": "object"}})
]
Timeout = Annotated[
    float, Field(gt=0, le=limits.TIMEOUT_SECONDS, description="Seconds allowed for each point.")
]
TypedSettings = Annotated[
    dict[str, Any], Field(description="Fixed arguments of the function, such as a model file.")
]
EquationNumbers = Annotated[list[int], Field(description="Judge only these equations, counted from 1.")]


class SymbolRecord(Model):
    unit: TextOrWhole = Field(description='Such as "kg m^2"; "1" for a pure number.')
    meaning: Text
    latex: str = Field(default="", description="Its sign, in single quotes; by default made from its name.")
    example: Any = Field(
        default=None, description="A typical value: a number in the unit, or a quantity in quotes."
    )
    range: Range | None = Field(
        default=None, description="Where the formula is meant to hold, and where checks sample."
    )
    value: TypedQuantity = Field(default=None, description="Makes the symbol a constant.")
    difference: bool | None = Field(
        default=None,
        description="Whether a symbol in K is a temperature difference; by default as its name says.",
    )
    integer: bool = Field(default=False, description="Sample whole numbers only.")
    shape: list[Size] = Field(
        default=[], max_length=2, description='[3] for a vector; ["n", "n"] for a square matrix.'
    )
    rate_of: str = Field(default="", description="The symbol whose time derivative this one is.")


class CheckRecord(Model):
    title: Text
    kind: Kind
    tolerance: TypedQuantity = Field(
        default=0, description='Allowed error relative to the larger side: 1e-6 or "0.1 %".'
    )
    absolute: TypedQuantity = Field(
        default=0, description="Allowed error for sides near zero, in coherent SI."
    )
    why: str = Field(default="", description="How the tolerance follows from the method's error.")
    goal: str = Field(default="", description="What the check sets out to show, for its report.")
    limits: str = Field(default="", description="What the check does not show, for its report.")
    equations: EquationNumbers = []
    timeout: Timeout = 60
    run: str = Field(default="", description='A function in checks/, as "file.py:function".')
    vary: dict[str, Range] = Field(
        default={}, description="Ranges of other inputs, or narrower ranges of symbols."
    )
    points: list[dict[str, Any]] = Field(
        default=[], description="Points to try besides the example and the samples."
    )
    samples: int = Field(default=8, ge=0, description="How many seeded points to spread over the ranges.")
    settings: TypedSettings = {}
    rows: TypedRows = Field(default=None, description="Known values of the symbols, inline or in a CSV file.")
    call: str = Field(default="", description='A library\'s function or constant, as "package.module:name".')
    arguments: list[Any] = Field(
        default=[], description='What `call` is given: numbers, and symbols as "phi in deg".'
    )
    keywords: dict[str, Any] = Field(
        default={}, description="Keyword arguments of `call`, written like `arguments`."
    )
    returns: Texts = Field(
        default=[], description='The symbol that `call` gives, as "g in mGal"; a list for a tuple.'
    )
    given: dict[str, TypedQuantity] = Field(
        default={}, description="A special case: values or expressions for symbols."
    )
    limit: dict[str, TypedQuantity] = Field(
        default={}, description='A limit: what symbols tend to; "inf" for infinity.'
    )
    gives: Texts = Field(default=[], description='What is known of that case or limit, as "x = v * t".')
    follows_from: Texts = Field(
        default=[], description="IDs of the formulas of which this one is a consequence."
    )
    substitute: dict[str, TypedQuantity] = Field(
        default={}, description="Their symbols, as expressions in this record's."
    )


class SweepRecord(Model):
    title: Text
    run: Text = Field(description='A function in checks/, as "file.py:function".')
    over: Text = Field(description="The input to sweep.")
    range: Range
    unit: TextOrWhole = Field(
        default="", description="The unit of the range and the plot; by default the symbol's."
    )
    meaning: str = Field(default="", description="What the input is, if it is no symbol.")
    steps: int = Field(default=24, ge=2, le=limits.POINTS)
    at: dict[str, Any] = Field(
        default={}, description="Values of the other inputs; by default their examples."
    )
    equations: EquationNumbers = []
    settings: TypedSettings = {}
    timeout: Timeout = 60


class Citation(Model):
    key: Text = Field(description="A table of formulas/sources.toml.")
    where: TextOrWhole = Field(default="", description="The section, page or equation.")
    status: SourceStatus = Field(
        default="listed", description="read: opened and compared. derived: worked out here."
    )


class Excuse(Model):
    error: Text = Field(description="A surviving planted error, as verify prints it.")
    why: Text


class Record(Model):
    """One formula."""

    id: Annotated[str, AfterValidator(_identifier)] = Field(description="Permanent, and the page's address.")
    title: Text
    equations: Texts = Field(max_length=limits.EQUATIONS, description='Such as "T = 2 * pi * sqrt(I / k)".')
    notes: str = Field(
        default="", description="Markdown with $math$: conditions, and where it stops holding."
    )
    sources: list[Citation] = []
    excused: list[Excuse] = []
    symbols: dict[str, SymbolRecord] = Field(min_length=1, max_length=limits.SYMBOLS)
    checks: list[CheckRecord] = []
    sweeps: list[SweepRecord] = []


class Source(Model):
    """One table of `formulas/sources.toml`."""

    title: Text
    kind: str = Field(default="", description="article, book, report, web, video, or any BibTeX entry type.")
    authors: Texts = []
    year: TextOrWhole = ""
    container: str = Field(default="", description="The journal, book or site that holds it.")
    publisher: str = ""
    edition: TextOrWhole = ""
    volume: TextOrWhole = ""
    number: TextOrWhole = ""
    pages: TextOrWhole = ""
    doi: str = ""
    isbn: TextOrWhole = ""
    url: str = ""
    note: str = ""
    extra: dict[str, str] = Field(default={}, description="Any further BibTeX fields.")


class SheetRecord(Model):
    """The optional `formulas/sheet.toml`."""

    title: Text = "Formula sheet"
    description: str = ""
    sources_note: str = Field(
        default="", description="Shown with every list of sources: who assigned their statuses."
    )
    modules: dict[str, str] = Field(default={}, description="Each folder's title, in the order of the sheet.")
