"""Batches, vectors and matrices as people type them: '[1, 2] mm', '[1, 2] ± 0.1 mm', '[1, 2] ± [0.1, 0.2] mm'."""

import json
import re
from contextlib import suppress
from typing import Any

from formulasheet.errors import SheetError
from formulasheet.quantities.reading import scan_number

_LIST = re.compile(r"\s*(\[.*\])([^\[\]]*)", re.DOTALL)
#: A ± between a list and the list of its uncertainties. Each may have a unit after it.
_PAIR = re.compile(r"\s*(\[.*\])([^\[\]]*?)(?:±|\+/?-)\s*(\[.*\])([^\[\]]*)", re.DOTALL)
#: A list and its uncertainty in brackets, before what they share.
_BRACKETED = re.compile(r"\s*\(\s*(\[.*\][^\[\]()]*)\)([^\[\]]*)", re.DOTALL)


def cells_of(text: str) -> list[Any] | None:
    """Nested lists with a quantity's text for each entry; None if the text is no list."""
    if bracketed := _BRACKETED.fullmatch(text):
        inner = cells_of(bracketed[1])
        return inner and list(_in_brackets(inner, bracketed[2]))
    if pair := _PAIR.fullmatch(text):
        return list(_paired(_cells(pair[1], pair[2].strip()), _cells(pair[3], pair[4].strip())))
    listed = _LIST.fullmatch(text)
    return _cells(listed[1], listed[2].strip()) if listed else None


def _in_brackets(cells: Any, shared: str) -> Any:
    return [_in_brackets(cell, shared) for cell in cells] if isinstance(cells, list) else f"({cells}){shared}"


def _paired(values: Any, us: Any) -> Any:
    if isinstance(values, str) and isinstance(us, str):
        return f"{values.strip()} ± {us}"
    if isinstance(values, str) or isinstance(us, str) or len(values) != len(us):
        remedy = "Give one ± for all, as in '[1, 2] ± 0.1', or one for each, as in '[1, 2] ± [0.1, 0.2]'"
        raise SheetError("the values and their uncertainties differ in shape", remedy)
    return [_paired(value, u) for value, u in zip(values, us, strict=True)]


def _cells(brackets: str, unit: str) -> list[Any]:
    """'[1, 2]' and 'mm' as ['1 mm', '2 mm']. Lists nest up to three deep."""
    shown, remedy = " ".join(brackets.split())[:60], "Write it like '[1.5, 2, 3] mm'"
    if any(map(_is_ambiguous, re.findall(r"\[([^\[\]]*)\]", brackets))):
        raise SheetError(f"the list {shown} is ambiguous: where does each number end?", remedy)
    # With each cell in quotes, the list is JSON.
    quoted = re.sub(r"[^\[\],\s][^\[\],]*", lambda cell: json.dumps(f"{cell[0]} {unit}"), brackets)
    is_too_deep = "[[[[" in "".join(brackets.split())
    with suppress(ValueError, RecursionError):
        if not is_too_deep and (cells := json.loads(quoted)):
            return list(cells)
    raise SheetError(f"cannot read the list {shown}", remedy)


def _is_ambiguous(row: str) -> bool:
    """Whether a space in the row may separate numbers, or a comma may lie inside one."""
    if "," not in row:  # '100 200' may be two numbers. '1 000' and '2 1/s' cannot be.
        return bool(re.search(r"\d (?!0\d|1 ?/)\d", row))
    parts = re.split(r",\s+", row.strip())
    with_commas = [part for part in parts if re.search(r"\d,\d", part)]
    if len(parts) == 1 or not all(map(_could_be_one_number, with_commas)):
        return False
    # One such comma, as in '1,2, 3', is a forgotten space, unless it looks like that of '1,500' or '1,05'.
    return len(with_commas) > 1 or any(re.search(r",(0\d|\d{3}\b)", part) for part in with_commas)


def _could_be_one_number(text: str) -> bool:
    number = scan_number(text, ",")
    return number is not None and not number.rest.startswith(",")
