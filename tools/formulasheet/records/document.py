"""One TOML file, checked against a pydantic model, with a line for every problem."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar, get_args, get_origin

from pydantic import BaseModel, ConfigDict, ValidationError
from pydantic_core import ErrorDetails

from formulasheet import limits
from formulasheet.errors import Problem, SheetError, in_order, nearest_word, suggest
from formulasheet.files import read_text
from formulasheet.interruption import give_way
from formulasheet.records.toml import KeyPath, key_lines, parse_toml, swallowed_backslash


class Model(BaseModel):
    """What an author types: frozen, with no unknown keys, and no true for 1 or NaN for a number."""

    model_config = ConfigDict(frozen=True, extra="forbid", strict=True, allow_inf_nan=False, defer_build=True)


M = TypeVar("M", bound=BaseModel)

_WANTED = {
    "string_type": "text in quotes",
    "float_type": "a number",
    "finite_number": "a finite number",
    "int_type": "a whole number",
    "bool_type": "true or false",
    "list_type": "a list in [ ]",
    "dict_type": "a table",
    "model_type": "a table",
}


class Document:
    """A TOML file and the problems found in it so far."""

    def __init__(self, path: Path, shown_as: str, max_bytes: int = limits.RECORD_BYTES) -> None:
        give_way()
        self.file = shown_as
        self.data, self.text = parse_toml(read_text(path, shown_as, max_bytes), shown_as)
        self.problems: list[Problem] = []
        if "\\" in self.text:
            self._find_swallowed_backslashes((), self.data)

    @cached_property
    def _lines(self) -> dict[KeyPath, int]:
        return key_lines(self.text)

    def line(self, *path: str | int) -> int:
        """The line of a key, or else of the nearest table that holds it."""
        return next((self._lines[path[:n]] for n in range(len(path), 0, -1) if path[:n] in self._lines), 1)

    def table_text(self, *path: str | int) -> str:
        """A [[table]] as it was typed; the whole file if the table is written inline."""
        lines, first = self.text.split("\n"), self.line(*path)
        if not lines[first - 1].lstrip().startswith("[["):
            return self.text.strip()
        later = (line for other, line in self._lines.items() if line > first and other[: len(path)] != path)
        return "\n".join(lines[first - 1 : min(later, default=len(lines) + 1) - 1]).strip()

    def report(self, path: KeyPath, cause: str, remedy: str) -> None:
        self.problems.append(Problem(cause, remedy, self.file, self.line(*path)))

    @contextmanager
    def reading(self, *path: str | int) -> Iterator[None]:
        """Note a `SheetError` of the block as a problem at this key, and carry on after the block."""
        try:
            yield
        except SheetError as error:
            self.problems.extend(error.at(self.file, self.line(*path)).problems)

    def raise_problems(self) -> None:
        if self.problems:
            raise SheetError.of(in_order(self.problems))

    def validate(self, model: type[M]) -> M:
        """The whole file as a model; raises with every problem."""
        valid = self.salvage(model, self.data)
        self.raise_problems()
        assert valid is not None
        return valid

    def salvage(self, model: type[M], data: object, *path: str | int) -> M | None:
        """Note the problems in one table, and return it without its faulty keys if they are optional."""
        try:
            return model.model_validate(data)
        except ValidationError as error:
            details = error.errors()
        for detail in details:
            self._explain(model, detail, path, details)
        if not isinstance(data, dict):
            return None
        faulty = {detail["loc"][0] for detail in details if detail["loc"]}
        try:
            return model.model_validate({key: value for key, value in data.items() if key not in faulty})
        except ValidationError:
            return None

    def _explain(
        self, model: type[BaseModel], detail: ErrorDetails, start: KeyPath, every: list[ErrorDetails]
    ) -> None:
        kind, inside, given = detail["type"], detail["loc"], detail["input"]
        path = start + inside
        key = next((part for part in reversed(path) if isinstance(part, str)), "the file")
        if kind == "extra_forbidden":
            known = _keys_at(model, inside[:-1])
            remedy = suggest(key, known, f"The keys here are {', '.join(known)}")
            if len(path) > 1 and key in TOP_LEVEL_KEYS and key not in known:
                remedy = _MOVE_UP
            self.report(path, f"unknown key '{key}'", remedy)
        elif kind == "missing":
            siblings = (other for other in every if other["loc"][:-1] == inside[:-1])
            unknown = [other["loc"][-1] for other in siblings if other["type"] == "extra_forbidden"]
            # A key that is only misspelt is reported once, as unknown.
            if not any(nearest_word(str(typo), _keys_at(model, inside[:-1])) == key for typo in unknown):
                fields = _fields(_type_at(model, inside[:-1]))
                literal = fields[key].annotation if key in fields else None
                options = get_args(literal) if get_origin(literal) is Literal else ()
                choices = " or ".join(f'"{option}"' for option in options)
                owner = f" of '{path[-2]}'" if len(path) > 1 and isinstance(path[-2], str) else ""
                self.report(path, f"the key '{key}'{owner} is missing", f"Add {key} = {choices or '...'}")
        elif kind == "model_type" and path[:-1] == ("symbols",) and key in TOP_LEVEL_KEYS:
            self.report(path, f"'{key}' stands among the symbols", _MOVE_UP)
        elif kind == "literal_error":
            allowed = map(str, get_args(_type_at(model, inside)))
            nearest = suggest(str(given), allowed, f"Use {detail['ctx']['expected']}")
            self.report(path, f"{_shown(given)} is no choice for '{key}'", nearest)
        else:
            rule = detail["msg"].removeprefix("Value error, ").replace("Input should", "It should")
            remedy = f"Give {_WANTED[kind]}" if kind in _WANTED else rule
            self.report(path, f"'{key}' cannot be {_shown(given)}", remedy)

    def _find_swallowed_backslashes(self, path: KeyPath, value: object) -> None:
        if isinstance(value, str):
            if error := swallowed_backslash(value, self.text):
                self.problems.extend(error.at(self.file, self.line(*path)).problems)
        elif isinstance(value, dict | list):
            for key, item in value.items() if isinstance(value, dict) else enumerate(value):
                self._find_swallowed_backslashes((*path, key), item)


TOP_LEVEL_KEYS = ("id", "draft", "equations", "shown", "assumes", "notes", "sources", "excused")
_MOVE_UP = "Move it above the first [table] header: below one, it belongs to that table"


def _shown(value: object) -> str:
    text = str(value).lower() if isinstance(value, bool) else repr(value)
    return text if len(text) <= 60 else f"{text[:57]}..."


def _keys_at(model: type[BaseModel], path: KeyPath) -> list[str]:
    return list(_fields(_type_at(model, path)))


def _fields(model: type[BaseModel]) -> dict[str, Any]:
    """Its fields, by the keys that authors type."""
    return {field.alias or name: field for name, field in model.model_fields.items()}


def _type_at(model: type[BaseModel], path: KeyPath) -> Any:
    """The type that stands at `path` inside `model`."""
    current: Any = model
    for part in path:
        is_model = isinstance(current, type) and issubclass(current, BaseModel)
        current = _bare(_fields(current)[str(part)].annotation if is_model else get_args(current)[-1])
    return current


def _bare(annotation: Any) -> Any:
    """The type without `Annotated` and `| None`."""
    while get_origin(annotation) is Annotated or type(None) in get_args(annotation):
        annotation = get_args(annotation)[0]
    return annotation
