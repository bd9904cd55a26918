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
    """`unimported` has each module of the library that could not be imported, with the reason."""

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
        for module in list(_modules(progress, top, unimported)):
            for attribute, function in _public_functions(module, name.partition(".")[0]):
                original = inspect.unwrap(function)
                is_at_home = (getattr(function, "__module__", ""), function.__name__) == (module.__name__, attribute)
                is_first = id(original) not in found or (is_at_home and not module.__name__.startswith(name + "._"))
                if is_first and (documented := _documented(module, attribute, function)):
                    found[id(original)] = documented
    # Vectorised and compiled copies of a function share its name and its docstring.
    distinct = {(each.name, each.docstring): each for each in reversed(found.values())}
    return Inventory(tuple(sorted(distinct.values(), key=lambda each: each.path)), tuple(unimported))


def _modules(progress: Progress, module: ModuleType, unimported: list[str]) -> Iterator[ModuleType]:
    yield module
    for inner in pkgutil.iter_modules(getattr(module, "__path__", ())):
        if not _NOT_LIBRARY.fullmatch(inner.name):
            name = f"{module.__name__}.{inner.name}"
            progress.at(name, {})
            try:
                imported = importlib.import_module(name)
            except (Exception, SystemExit) as error:
                unimported.append(f"{name} ({type(error).__name__}: {error})")
            else:
                yield from _modules(progress, imported, unimported)


def _public_functions(module: ModuleType, package: str) -> Iterator[tuple[str, Any]]:
    """Those that it defines, and those of the same package that it offers."""
    offered = getattr(module, "__all__", ())
    for name in dict.fromkeys((*vars(module), *offered)):
        value = getattr(module, name, None) if name in offered else vars(module)[name]
        if name.startswith("_") or inspect.isclass(value) or not callable(value) or not hasattr(value, "__name__"):
            continue
        home = getattr(value, "__module__", None) or module.__name__
        is_own = home == module.__name__ or (home.partition(".")[0] == package and (name in offered or "._" in home))
        if is_own:
            yield name, value


def _documented(module: ModuleType, name: str, function: Any) -> Documented | None:
    typed = function.__doc__
    if not isinstance(typed, str) or not _MAY_HAVE_MATH.search(typed):
        return None
    file, line = _place(module, function)
    docstring = _cleaned(typed)
    if not displays_in_docstring(docstring, file, line, {}).displays:
        return None
    return Documented(name, f"{module.__name__}:{name}", docstring, file, line)


def _cleaned(docstring: str) -> str:
    """Without its indentation. Where it lacks the r before its quotes, Python has made a tab of the \\t of \\theta."""
    commands = {"\t": "t", "\f": "f", "\b": "b", "\a": "a", "\v": "v", "\r": "r"}
    restored = re.sub(r"(?<=\S)\t(?=[a-z])|(?<= )\t(?=[a-z])|[\f\b\a\v\r](?=[a-z])", lambda found: "\\" + commands[found[0]], docstring)
    leading = len(restored) - len(restored.lstrip("\n"))
    return "\n" * leading + inspect.cleandoc(restored)


def _place(module: ModuleType, function: Any) -> tuple[str, int]:
    """The file from the folder that holds the package, and the line on which the docstring starts."""
    home = sys.modules.get(getattr(function, "__module__", None) or "", module)
    file = home.__name__.replace(".", "/") + ("/__init__.py" if hasattr(home, "__path__") else ".py")
    with suppress(OSError, TypeError):
        lines, first = inspect.getsourcelines(function)
        return file, first + next((n for n, text in enumerate(lines) if re.match(r"\s*[ru]?(\"\"\"|''')", text)), 0)
    return file, 1
