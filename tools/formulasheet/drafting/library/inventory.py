"""Finding a library's public functions that have displayed math. This imports it, so it runs in a worker."""

import importlib
import inspect
import pkgutil
import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType
from typing import Any

from formulasheet.drafting.documents import displays_in_docstring
from formulasheet.errors import SheetError
from formulasheet.running.importing import inside_sheet
from formulasheet.running.process import Progress

#: Importing these would run a program or a test suite.
_NOT_LIBRARY = re.compile(r"_.*|tests?|test_.*|testing|conftest|setup|examples?|benchmarks?")
_MAY_HAVE_MATH = re.compile(r"math\s*(::|\}|\n)|\$\$|\\f?\[|\\begin")


@dataclass(frozen=True)
class Documented:
    """A function, by the `path` with which a check calls it. `file` starts with the name of its package."""

    name: str
    path: str
    docstring: str
    file: str
    line: int


@dataclass(frozen=True)
class Inventory:
    """A library's functions that have displayed math.

    `unimported` has each module of the library that could not be imported, with the reason.
    """

    functions: tuple[Documented, ...]
    unimported: tuple[str, ...]


def take_inventory(progress: Progress, root: Path, name: str) -> Inventory:
    unimported: list[str] = []
    found: dict[int, Documented] = {}
    with inside_sheet(root):
        progress.at(name, {})
        try:
            top = importlib.import_module(name)
        except ImportError as error:
            remedy = "Install it where formulasheet is installed, or put it in the sheet's root"
            raise SheetError(f"cannot import '{name}': {error}", remedy) from None
        for module_name, module in list(_modules(progress, name, top, unimported)):
            for attribute, function in _public_functions(module_name, module):
                key = id(inspect.unwrap(function))
                home = getattr(function, "__module__", "")
                is_at_home = home == module_name and function.__name__ == attribute
                if key in found and not is_at_home:
                    continue
                if documented := _documented(module_name, attribute, function):
                    found[key] = documented
    # Vectorised and compiled copies of a function share its name and its docstring.
    distinct = {(each.name, each.docstring): each for each in reversed(found.values())}
    return Inventory(tuple(sorted(distinct.values(), key=lambda each: each.path)), tuple(unimported))


def _modules(
    progress: Progress, name: str, module: ModuleType, unimported: list[str]
) -> Iterator[tuple[str, ModuleType]]:
    """A package and its public modules, by the names that import them."""
    yield name, module
    # A module that copies all the names of a package has that package's path too.
    folders = [
        each for each in vars(module).get("__path__", ()) if Path(each).name == name.rpartition(".")[2]
    ]
    for inner in pkgutil.iter_modules(folders, f"{name}."):
        if not _NOT_LIBRARY.fullmatch(inner.name.rpartition(".")[2]):
            progress.at(inner.name, {})
            try:
                imported = importlib.import_module(inner.name)
            except (Exception, SystemExit) as error:
                unimported.append(f"{inner.name} ({type(error).__name__}: {error})")
            else:
                yield from _modules(progress, inner.name, imported, unimported)


def _public_functions(module_name: str, module: ModuleType) -> Iterator[tuple[str, Any]]:
    """Those that it defines, and those of the same package that it offers."""
    offered = vars(module).get("__all__", ())
    for name in dict.fromkeys((*vars(module), *offered)):
        value = getattr(module, name, None)
        if (
            name.startswith("_")
            or inspect.isclass(value)
            or not callable(value)
            or not hasattr(value, "__name__")
        ):
            continue
        home = getattr(value, "__module__", None) or module_name
        is_of_the_package = home.partition(".")[0] == module_name.partition(".")[0]
        is_offered = name in offered or "._" in home or "__path__" in vars(module)
        if home == module_name or (is_of_the_package and is_offered):
            yield name, value


def _documented(module_name: str, name: str, function: Any) -> Documented | None:
    typed = function.__doc__
    if not isinstance(typed, str) or not _MAY_HAVE_MATH.search(typed):
        return None
    file, line = _place(getattr(function, "__module__", None) or module_name, function)
    docstring = _cleaned(typed)
    if not displays_in_docstring(docstring, file, line, {}).displays:
        return None
    return Documented(name, f"{module_name}:{name}", docstring, file, line)


def _cleaned(docstring: str) -> str:
    """Without its indentation. Where it lacks the r before its quotes, Python has made a tab of the \\t of \\theta."""
    commands = {"\t": "t", "\f": "f", "\b": "b", "\a": "a", "\v": "v", "\r": "r", "\n": "n"}
    swallowed = r"(?<=[^\n\t])\t(?=[a-z])|[\f\b\a\v\r](?=[a-z])|\n(?=(?:u|abla|eq)(?![A-Za-z])[^\n]*[}=+-])"
    restored = re.sub(swallowed, lambda found: "\\" + commands[found[0]], docstring)
    leading = len(restored) - len(restored.lstrip("\n"))
    return "\n" * leading + inspect.cleandoc(restored)


def _place(home: str, function: Any) -> tuple[str, int]:
    """The file from the folder that holds the package, and the line on which the docstring starts."""
    file = home.replace(".", "/") + ("/__init__.py" if hasattr(sys.modules.get(home), "__path__") else ".py")
    with suppress(OSError, TypeError):
        lines, first = inspect.getsourcelines(function)
        return file, first + next(
            (n for n, text in enumerate(lines) if re.match(r"\s*[ru]?(\"\"\"|''')", text)), 0
        )
    return file, 1
