"""`run`: evidence from a function in checks/. Reading a record finds the function without running its file."""

import ast
import importlib.util
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import Field

from formulasheet.equations.symbol_names import find_name
from formulasheet.errors import SheetError, suggest
from formulasheet.evidence.closed_form import closed_form
from formulasheet.evidence.sampling import Calling, Sampling, SamplingKeys, Task, check_inputs, read_sampling
from formulasheet.files import announce_read
from formulasheet.records.formula import CheckTable, PythonSource
from formulasheet.records.symbols import Declared, read_point
from formulasheet.running.calls import Parameters, run_function

Arguments = Annotated[
    dict[str, Any], Field(description="Fixed arguments of the function, such as a model file.")
]


class FunctionKeys(SamplingKeys):
    run: str = Field("", description='A function in checks/, as "file.py:function".')
    settings: Arguments = {}


@dataclass(frozen=True)
class FoundFunction:
    """A function as its file shows it. `parameters` is None where only running the file could tell them."""

    line: int = 1
    code: str = ""
    docstring: str = ""
    parameters: Parameters | None = None
    closed_form: frozenset[str] | None = None


@dataclass(frozen=True)
class SheetFunction(Calling):
    """A function in checks/, with the arguments that are `fixed` by the check's settings.

    `file` is relative to the sheet. `unused` names what the check gives and the function does not take.
    """

    file: str
    name: str
    found: FoundFunction
    fixed: Mapping[str, Any]
    unused: tuple[str, ...]

    key = "run"
    keys = FunctionKeys
    procedure = """
        <li>Call <code>{{ method.name }}</code> at each point, without showing it the equation.
        {% if method.found.docstring %}
        By its own account:
        <ol>{% for step in method.found.docstring.split("\\n\\n") | select %}<li>{{ step }}</li> {% endfor %}</ol>
        {% endif %}</li>
        <li>Put what it was given and what it returned into both sides.</li>
    """
    configuration = """
        <li>Function: <code>{{ method.name }}</code> in <code>{{ method.file }}</code>, line {{ method.found.line }},
        with {{ view.check.timeout | number }} s for each point</li>
        {% for name, value in method.fixed.items() %}
        <li>Setting: {{ view.symbol(name) }} = {{ value if value is string else view.amount(name, value) }}</li>
        {% endfor %}
        {% include "provenance.html" %}
        {% include "sampling.html" %}
    """

    @classmethod
    def read(cls, keys: FunctionKeys, table: CheckTable) -> Self:
        return cls.named(keys.run, read_sampling(keys, table), keys.settings, table)

    @classmethod
    def named(cls, run: str, sampling: Sampling, settings: Mapping[str, Any], table: CheckTable) -> Self:
        """The function that a check or a sweep names."""
        file, name, found = _find_function(table.root, run)
        fixed = read_settings(settings, table.symbols)
        unused: tuple[str, ...] = ()
        if found.parameters is not None:
            unused = check_inputs(found.parameters, sampling, fixed, table.symbols, name)
        return cls(sampling, file, name, found, fixed, unused)

    def task(self) -> Task:
        return Task(f"{self.file}:{self.name}", run_function, (self.file, self.name))

    @property
    def python(self) -> PythonSource:
        return PythonSource(self.file, self.found.code, self.found.docstring)

    @property
    def closed_form(self) -> frozenset[str] | None:
        return self.found.closed_form

    @property
    def settings(self) -> Mapping[str, Any]:
        return self.fixed

    def with_settings(self, settings: Mapping[str, Any]) -> Self:
        return replace(self, fixed={**self.fixed, **settings})

    def notices(self) -> list[str]:
        return [f"gives '{name}', which its function does not take" for name in self.unused]


def read_settings(settings: Mapping[str, Any], symbols: Declared) -> dict[str, Any]:
    """Settings as the function gets them: as they are typed, except that one which fixes a symbol is in SI."""
    of_symbols = {name: value for name, value in settings.items() if find_name(name, symbols)}
    others = {name: value for name, value in settings.items() if name not in of_symbols}
    # A symbol whose declaration is faulty cannot be read. A 0 stands in, so that it raises no further problem.
    stand_ins = {name: 0.0 for name in of_symbols if name in symbols}
    return others | stand_ins | read_point(of_symbols, symbols)


def _find_function(root: Path, run: str) -> tuple[str, str, FoundFunction]:
    """The file (from the root), the name and the description of the function that `run` names."""
    written, _, name = run.strip().replace("\\", "/").replace("::", ":").rpartition(":")
    if not written or not name.isidentifier():
        remedy = 'Write run = "file.py:function", for a file in checks/'
        raise SheetError(f"'{run}' names no function", remedy)
    relative = Path(written.removeprefix("checks/").removesuffix(".py") + ".py")
    if relative.is_absolute() or ".." in relative.parts:
        raise SheetError(f"'{written}' lies outside checks/", "Move the file into checks/")
    file = f"checks/{relative.as_posix()}"
    announce_read(root / file)
    try:
        source = (root / file).read_bytes()
    except (OSError, ValueError):
        present = [path.relative_to(root / "checks").as_posix() for path in (root / "checks").rglob("*.py")]
        remedy = suggest(str(relative), present, "Create it")
        raise SheetError(f"there is no file {file} for the check function '{name}'", remedy) from None
    functions = _functions(source)
    if functions is None or (name not in functions and "*" in functions):  # Running the check will tell.
        return file, name, FoundFunction()
    if name not in functions:
        defined = [known for known, found in functions.items() if found.docstring or found.parameters]
        remedy = suggest(name, defined, f"Add 'def {name}(...)' to it")
        raise SheetError(f"{file} has no function '{name}'", remedy)
    return file, name, functions[name]


@lru_cache(maxsize=256)
def _functions(source: bytes) -> dict[str, FoundFunction] | None:
    """Everything that the file names at its top level, with '*' for a star import; None if it is no valid Python."""
    try:
        lines = importlib.util.decode_source(source).split("\n")
        module = ast.parse(source)
    except (SyntaxError, ValueError, RecursionError):
        return None
    found = {}
    defined = {
        statement.name: statement for statement in module.body if isinstance(statement, ast.FunctionDef)
    }
    for statement in module.body:
        first = min(node.lineno for node in (statement, *getattr(statement, "decorator_list", ())))
        code = "\n".join(lines[first - 1 : statement.end_lineno])
        if isinstance(statement, ast.FunctionDef):
            parameters = None if statement.decorator_list else _parameters(statement.args)
            docstring, form = ast.get_docstring(statement) or "", closed_form(statement.name, defined)
            found[statement.name] = FoundFunction(first, code, docstring, parameters, form)
        else:
            found.update(dict.fromkeys(_bound_names(statement), FoundFunction(first, code)))
    return found


def _parameters(arguments: ast.arguments) -> dict[str, bool] | None:
    if arguments.kwarg or arguments.posonlyargs:
        return None
    required = len(arguments.args) - len(arguments.defaults)
    by_keyword = zip(arguments.kwonlyargs, arguments.kw_defaults, strict=True)
    by_position = {argument.arg: index < required for index, argument in enumerate(arguments.args)}
    return by_position | {argument.arg: default is None for argument, default in by_keyword}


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
