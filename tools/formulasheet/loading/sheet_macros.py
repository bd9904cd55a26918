"""The macros that `sheet.toml` declares once, and a record's LaTeX with them written out.

The readers of LaTeX are imported only for a sheet that has macros, since a cached run needs them for nothing else.
"""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from formulasheet.errors import SheetError
from formulasheet.records.document import Document
from formulasheet.records.models import macro_parts
from formulasheet.records.symbols import Declared

if TYPE_CHECKING:
    from formulasheet.markup.definitions import Macro, Macros


def read_macros(document: Document | None) -> "Macros":
    """A faulty one is noted in the document, and is refused wherever it is used."""
    table = document.data.get("macros") if document else None
    if not document or not isinstance(table, dict) or not table:
        return {}
    from formulasheet.markup.definitions import Macro

    faulty = Macro("", refusal="is faulty in sheet.toml")
    commands = {key: "\\" + key.removeprefix("\\") for key in table}
    macros: dict[str, Macro] = {}
    for key, command in commands.items():
        is_repeated, macros[command] = command in macros, faulty
        with document.reading("macros", key):
            if is_repeated:
                raise SheetError(f"the macro {command} is declared twice", "Remove one")
            macros[command] = _macro(command, table[key]) or faulty
    usable = dict.fromkeys(macros, faulty)
    for key, command in commands.items():
        with document.reading("macros", key):
            if macros[command] is not faulty:
                _try_out(command, macros)
            usable[command] = macros[command]
    return usable


def written_out(latex: str, macros: "Macros") -> str:
    if not macros:
        return latex
    from formulasheet.markup.definitions import expanded

    return expanded(latex, macros)


def symbols_written_out(
    declared: Declared, tables: Mapping[str, Any], macros: "Macros", document: Document
) -> Declared:
    """With the macros written out in each `latex` that was typed. One that is made from a name holds none."""
    symbols = dict(declared)
    for name, symbol in declared.items():
        if symbol and macros and tables[name].get("latex"):
            with document.reading("symbols", name, "latex"):
                symbols[name] = replace(symbol, latex=written_out(symbol.latex, macros).strip())
    return symbols


def shown_written_out(shown: list[str], macros: "Macros", document: Document) -> tuple[str, ...]:
    written = []
    for index, latex in enumerate(shown):
        with document.reading("shown", index):
            written.append(written_out(latex, macros).strip())
    return tuple(written)


def _macro(command: str, typed: Any) -> "Macro | None":
    """None if what is typed has the wrong type, which is reported with the file's other keys."""
    from formulasheet.markup.builtin_macros import highest_parameter
    from formulasheet.markup.definitions import Macro, MacroParameter

    if not re.fullmatch(r"\\[A-Za-z]+", command):
        raise SheetError(f"{command} cannot be the name of a macro", "Use only the letters a to z and A to Z")
    try:
        body, count, default = macro_parts(typed)
    except ValueError:
        return None
    _require_whole(command, body)
    highest = highest_parameter(body)
    if count is not None and count < highest:
        cause = f"the macro {command} uses #{highest}, but its number of arguments is {count}"
        raise SheetError(cause, f"Give {highest} for that number")
    parameters = [MacroParameter()] * (highest if count is None else count)
    if default is not None:
        parameters[0] = MacroParameter("[", "]", default)
    return Macro(" ".join(body.splitlines()), tuple(parameters))


def _require_whole(command: str, body: str) -> None:
    """Refuse a body that would change how the LaTeX around its use is read."""
    bare = re.sub(r"(?s)\\.|#[1-9]", "", body)
    if stray := re.search(r"[%#\\]", bare):
        remedy = (
            "Remove it" if stray[0] == "\\" else f"Write \\{stray[0]} for the sign, or #1 for an argument"
        )
        raise SheetError(f"the macro {command} has a stray {stray[0]}", remedy)
    depth = 0
    for brace in re.findall("[{}]", bare):
        depth += 1 if brace == "{" else -1
        if depth < 0:
            break
    if depth:
        raise SheetError(f"the braces of the macro {command} do not pair", "Give each { its }")


def _try_out(command: str, macros: "Macros") -> None:
    """Raise if it does not end, or holds an unknown command. It may be only a part, such as '\\left('."""
    from formulasheet.markup.latex import UnknownCommand, fault_in

    fault = fault_in(written_out(command + "{1}" * 9, macros))
    if isinstance(fault, UnknownCommand):
        raise SheetError(f"in the macro {command}, {fault.cause}", fault.remedy)
