"""Finding a check's function in its Python file, without running any of it."""

from __future__ import annotations

import ast
import importlib.util
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from formulasheet.errors import SheetError, suggest


@dataclass(frozen=True)
class FoundFunction:
    """`parameters` tells for each whether it is required; it is None where only running the file can tell."""

    line: int = 1
    code: str = ""
    docstring: str = ""
    parameters: dict[str, bool] | None = None


def find_function(root: Path, run: str) -> tuple[str, str, FoundFunction]:
    """The file (from the root), the name and the description of the function that `run` names."""
    written, _, name = run.strip().replace("\\", "/").replace("::", ":").rpartition(":")
    if not written or not name.isidentifier():
        raise SheetError(
            f"'{run}' names no function", 'Write run = "file.py:function", for a file in checks/'
        )
    relative = Path(written.removeprefix("checks/").removesuffix(".py") + ".py")
    if relative.is_absolute() or ".." in relative.parts:
        raise SheetError(f"'{written}' lies outside checks/", "Move the file into checks/")
    file = f"checks/{relative.as_posix()}"
    try:
        source = (root / file).read_bytes()
    except (OSError, ValueError):
        present = [path.relative_to(root / "checks").as_posix() for path in (root / "checks").rglob("*.py")]
        raise SheetError(
            f"there is no file {file} for the check function '{name}'",
            suggest(str(relative), present, "Create it"),
        ) from None
    functions = _functions(source)
    if functions is None or (name not in functions and "*" in functions):
        return file, name, FoundFunction()
    if name not in functions:
        defined = [
            known for known, function in functions.items() if function.docstring or function.parameters
        ]
        raise SheetError(
            f"{file} has no function '{name}'", suggest(name, defined, f"Add 'def {name}(...)' to it")
        )
    return file, name, functions[name]


@lru_cache(maxsize=256)
def _functions(source: bytes) -> dict[str, FoundFunction] | None:
    """Everything that the file names at its top level; None if it is no valid Python, which fails the check."""
    try:
        lines = importlib.util.decode_source(source).split("\n")
        module = ast.parse(source)
    except (SyntaxError, ValueError, RecursionError):
        return None
    found = {}
    for statement in module.body:
        first = min(node.lineno for node in (statement, *getattr(statement, "decorator_list", ())))
        code = "\n".join(lines[first - 1 : statement.end_lineno])
        if isinstance(statement, ast.FunctionDef):
            parameters = None if statement.decorator_list else _parameters(statement.args)
            found[statement.name] = FoundFunction(first, code, ast.get_docstring(statement) or "", parameters)
        else:
            found.update(dict.fromkeys(_bound_names(statement), FoundFunction(first, code)))
    return found


def _parameters(arguments: ast.arguments) -> dict[str, bool] | None:
    if arguments.kwarg or arguments.posonlyargs:
        return None
    required = len(arguments.args) - len(arguments.defaults)
    by_keyword = zip(arguments.kwonlyargs, arguments.kw_defaults, strict=True)
    return {
        **{argument.arg: index < required for index, argument in enumerate(arguments.args)},
        **{argument.arg: default is None for argument, default in by_keyword},
    }


def _bound_names(node: ast.AST) -> Iterator[str]:
    match node:
        case ast.FunctionDef(name=name) | ast.AsyncFunctionDef(name=name) | ast.ClassDef(name=name):
            yield name
        case ast.alias(name=name, asname=asname):
            yield asname or name
        case ast.Name(id=name, ctx=ast.Store()):
            yield name
        case _:
            for child in ast.iter_child_nodes(node):
                yield from _bound_names(child)
