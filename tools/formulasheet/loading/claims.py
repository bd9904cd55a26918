"""What a record claims: its equations, with their captions and conditions, and what it assumes."""

from typing import Any, NamedTuple

from formulasheet.equations import tree
from formulasheet.equations.conditions import Condition, links_of
from formulasheet.equations.dimensions import UnitMismatch
from formulasheet.equations.printers.text import to_text
from formulasheet.equations.tree import Equation, Link
from formulasheet.errors import SheetError
from formulasheet.loading import ambiguities
from formulasheet.records.document import Document
from formulasheet.records.meaning import dimensions_of, read_equation, read_relations
from formulasheet.records.symbols import Declared, Symbol
from formulasheet.records.toml import KeyPath


class Claim(NamedTuple):
    """One entry of `equations`."""

    equation: Equation
    caption: str = ""
    when: Condition = ()


def entries_of(value: Any) -> list[Any]:
    """A list that may be typed as a single text. It is empty if the type is wrong, which has been reported."""
    if isinstance(value, str):
        return [value] if value else []
    return value if isinstance(value, list) else []


def read_claims(document: Document, declared: Declared) -> list[Claim]:
    claims = []
    for index, entry in enumerate(entries_of(document.data.get("equations"))):
        table = entry if isinstance(entry, dict) else {"is": entry}
        when = read_condition(document, ("equations", index, "when"), table.get("when"), declared)
        if isinstance(table.get("is"), str):
            with document.reading("equations", index, "is"):
                in_units = table.get("in_units") is True
                equation = read_equation(table["is"], declared, in_units)
                claims.append(Claim(equation, str(table.get("title", "")).strip(), when))
                if in_units:
                    ambiguities.refuse_degrees_as_radians(equation)
                else:
                    ambiguities.refuse_bare_numbers(equation, declared)
                    ambiguities.refuse_unknown_time(equation, declared)
    for index, claim in enumerate(claims):
        with document.reading("equations", index):
            ambiguities.refuse_held_fixed(claim.equation, [each.equation for each in claims], declared)
    return claims


def read_condition(document: Document, path: KeyPath, typed: Any, declared: Declared) -> Condition:
    """A `when` or an `assumes`. Every problem is noted in the document."""
    chains: list[Equation] = []
    symbols = {name: symbol for name, symbol in declared.items() if symbol}
    for index, text in enumerate(entries_of(typed)):
        if isinstance(text, str):
            with document.reading(*path, index):
                condition = read_relations(text, declared)
                if len(symbols) == len(declared):
                    for link in links_of(condition):
                        _check_meaning(link, symbols)
                chains += condition
    return tuple(chains)


def _check_meaning(link: Link, symbols: dict[str, Symbol]) -> None:
    if tree.has_derivative(link):
        raise SheetError("a condition cannot hold a derivative", "Give the derivative a symbol of its own")
    ambiguities.refuse_bare_bounds(link, symbols)
    try:
        dimensions_of(symbols).of_equation(link)
    except UnitMismatch as mismatch:
        remedy = "Write a bound with its unit, in quotes, as in \"L < '2 m'\""
        raise SheetError(f"units disagree in {to_text(link)}: {mismatch}", remedy) from None
