"""The tables of `formulas/`, key by key, as authors type them. The JSON Schema is made from these."""

import math
import re
from typing import Annotated, Any, Literal, TypeAlias

from pydantic import AfterValidator, BeforeValidator, Field, WithJsonSchema

from formulasheet import limits
from formulasheet.records.document import Model

Kind: TypeAlias = Literal[
    "simulation", "monte-carlo", "reference", "derivation", "consistency", "measurement"
]
Status: TypeAlias = Literal["checked", "weak", "unchecked", "failed"]
#: The kinds that earn nothing towards the ✓. A measurement has a mark of its own.
UNCOUNTED_KINDS: tuple[Kind, ...] = ("consistency", "measurement")
SourceStatus: TypeAlias = Literal["read", "listed", "derived"]

ID_PATTERN = r"[A-Za-z0-9](?:[A-Za-z0-9._-]{0,62}[A-Za-z0-9])?"


def require_id(text: str) -> str:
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


def _closed(ends: Any) -> Any:
    if isinstance(ends, list) and any(str(end).lstrip("+-") in ("inf", "∞") for end in ends):
        raise ValueError(
            'A range has two finite ends. For every positive m, give none, and state assumes = ["m > 0"]. '
            "For any value of either sign, give signed = true"
        )
    return ends


def _size(value: Any) -> Any:
    is_name = isinstance(value, str) and value.isidentifier()
    is_number = type(value) is int and 1 <= value <= limits.MATRIX_SIDE
    if not is_name and not is_number:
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


def _unit(value: Any) -> Any:
    """Text, a list of texts, a list of such lists, or a table of `rows` and `columns`."""

    def texts(given: Any, depth: int) -> Any:
        if isinstance(given, list) and given and depth:
            found = [texts(entry, depth - 1) for entry in given]
            if len({len(entry) if isinstance(entry, list) else None for entry in found}) == 1:
                return found
        elif isinstance(_as_text(given), str):
            return _as_text(given)
        raise ValueError(
            'Give a unit in quotes, a list such as ["m", "m/s"], or { rows = [...], columns = [...] }'
        )

    if isinstance(value, dict) and value and value.keys() <= {"rows", "columns"}:
        return {key: _listed(texts(value.get(key, "1"), 1)) for key in ("rows", "columns")}
    return texts(value, 2)


Text = Annotated[str, AfterValidator(_filled)]
Texts = Annotated[list[str], BeforeValidator(_listed, json_schema_input_type=list[str] | str)]
FilledTexts = Annotated[list[Text], BeforeValidator(_listed, json_schema_input_type=list[str] | str)]
TextOrWhole = Annotated[str, BeforeValidator(_as_text, json_schema_input_type=str | int)]
TypedQuantity = Annotated[Any, AfterValidator(_quantity), WithJsonSchema({"type": ["number", "string"]})]
Range = Annotated[list[TypedQuantity], Field(min_length=2, max_length=2), BeforeValidator(_closed)]
Size = Annotated[Any, AfterValidator(_size), WithJsonSchema({"type": ["integer", "string"]})]
TypedUnit = Annotated[
    Any, AfterValidator(_unit), WithJsonSchema({"type": ["string", "integer", "array", "object"]})
]
Timeout = Annotated[
    float, Field(gt=0, le=limits.TIMEOUT_SECONDS, description="Seconds allowed for each point.")
]
EquationNumbers = Annotated[list[int], Field(description="Judge only these equations, counted from 1.")]


_UNIT = (
    'Such as "kg m^2"; "1" for a pure number; "?" if it is not known yet; '
    '["m", "m/s"] or { rows, columns } for mixed units.'
)


class SymbolKeys(Model):
    """One entry of a record's [symbols]. Without both a unit and a meaning, it takes the rest from sheet.toml."""

    unit: TypedUnit = Field(default=None, description=_UNIT)
    meaning: Text = ""
    latex: str = Field(default="", description="Its LaTeX, in single quotes; by default made from its name.")
    example: Any = Field(
        default=None, description="A typical value: a number in the unit, or a quantity in quotes."
    )
    range: Range | None = Field(
        default=None, description="Where the formula holds. Checks sample it, unless they have a vary."
    )
    signed: bool = Field(
        default=False, description="In place of a range: it holds for any value of either sign."
    )
    value: Any = Field(
        default=None, description='Makes the symbol a constant; "codata:G" names a published one.'
    )
    difference: bool | None = Field(
        default=None,
        description="Whether a symbol in K is a temperature difference; by default as its name says.",
    )
    integer: bool = Field(default=False, description="Sample whole numbers only.")
    shape: list[Size] = Field(
        default=[], max_length=2, description='[3] for a vector; ["n", "n"] for a square matrix.'
    )
    rate_of: str = Field(default="", description="The symbol whose time derivative this one is.")
    complex: bool = Field(default=False, description='Its values are complex numbers, such as "3+4j ohm".')
    of: Texts = Field(default=[], description='Makes it a function of these symbols, such as ["t", "x"].')


class SymbolRecord(SymbolKeys):
    """A symbol, declared in full."""

    unit: TypedUnit = Field(description=_UNIT)
    meaning: Text = Field()


class EquationRecord(Model):
    """One entry of `equations`, written as a table."""

    text: str = Field(alias="is", description='The equation, such as "f = 64 / Re".')
    title: str = Field(default="", description="A caption.")
    when: Texts = Field(default=[], description="""Where it is claimed, as "Re < 2300" or "A < '10 deg'".""")
    in_units: bool = Field(
        default=False, description="Each symbol stands for its number in its declared unit."
    )


def _as_equation_table(value: Any) -> Any:
    if not isinstance(value, str | dict):
        raise ValueError('Give text in quotes, or a table such as { is = "f = 64 / Re", when = "Re < 2300" }')
    return {"is": value} if isinstance(value, str) else value


_TypedEquation = Annotated[
    EquationRecord, BeforeValidator(_as_equation_table, json_schema_input_type=str | EquationRecord)
]
Equations = Annotated[
    list[_TypedEquation],
    Field(max_length=limits.EQUATIONS),
    BeforeValidator(_listed, json_schema_input_type=list[str | EquationRecord] | str),
]


class CheckKeys(Model):
    """The keys that every check has, whichever way it gets its evidence."""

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


class Citation(Model):
    """One entry of a record's sources."""

    key: Text = Field(description="A table of formulas/sources.toml.")
    where: TextOrWhole = Field(default="", description="The section, page or equation.")
    claim: str = Field(default="", description="One plain sentence: what the source is cited for.")
    status: SourceStatus = Field(
        default="listed", description="read: opened and compared. derived: worked out here."
    )


class FigureRecord(Model):
    """A record's drawing or photograph."""

    file: Text = Field(description="A picture, by its path from the record's folder.")
    caption: Text = Field(description="Plain text, shown under the picture and read out in its place.")


class Excuse(Model):
    """A planted error that the author sets aside."""

    error: Text = Field(description="A surviving planted error, as verify prints it.")
    why: Text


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


def macro_parts(typed: Any) -> tuple[str, int | None, str | None]:
    """A macro's LaTeX; and if they are given, its number of arguments and the default of the first."""
    match typed:
        case str(body) | [str(body)]:
            return body, None, None
        case [str(body), count] if type(count) is int and 0 <= count <= 9:
            return body, count, None
        case [str(body), count, str(default)] if type(count) is int and 1 <= count <= 9:
            return body, count, default
    raise ValueError(r"Give LaTeX in single quotes, such as '\boldsymbol{#1}'")


def _macro(typed: Any) -> Any:
    macro_parts(typed)
    return typed


_MACRO_PARTS = [{"type": "string"}, {"type": "integer", "minimum": 0, "maximum": 9}, {"type": "string"}]
_MACRO_LIST = {"type": "array", "prefixItems": _MACRO_PARTS, "minItems": 1, "maxItems": 3}
TypedMacro = Annotated[
    Any, AfterValidator(_macro), WithJsonSchema({"anyOf": [{"type": "string"}, _MACRO_LIST]})
]


class SheetRecord(Model):
    """The optional `formulas/sheet.toml`."""

    title: Text = "Formula sheet"
    description: str = ""
    sources_note: str = Field(
        default="", description="Shown with every list of sources: who assigned their statuses."
    )
    modules: dict[str, str] = Field(default={}, description="Each folder's title, in the order of the sheet.")
    symbols: dict[str, SymbolRecord] = Field(default={}, description="Declared once, for all the records.")
    macros: dict[str, TypedMacro] = Field(
        default={}, description=r"For all LaTeX of the records and lessons, such as vect = '\boldsymbol{#1}'."
    )
