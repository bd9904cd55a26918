"""Putting together, in a worker, what a check's function was seen to use: libraries, files, constants and chance."""

import inspect
import os
import random
import sys
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from types import FunctionType
from typing import Any

import numpy as np

from formulasheet.errors import legible
from formulasheet.points import Provenance
from formulasheet.running.lookups import Lookup
from formulasheet.running.reads import Reads
from formulasheet.running.uses import OWN_GENERATOR, Uses

_MOST_ENTRIES = 16
_LONGEST_TEXT = 120


class Witness:
    """Watches the calls of one check. Make it before the check's file is imported."""

    def __init__(self, root: Path) -> None:
        self.seeded_points = 0
        self._root = root
        self._uses = Uses(root)
        self._has_drawn = False
        self._has_drawn_globally = False

    @contextmanager
    def watching(self, rng: np.random.Generator) -> Iterator[None]:
        """One call, which may have been handed this generator."""
        own, shared = _state_of(rng), _global_states()
        with self._uses.running():
            yield
        self._has_drawn |= _state_of(rng) != own
        self._has_drawn_globally |= _global_states() != shared

    def provenance(
        self,
        reads: Reads,
        function: Callable[..., Any] | None = None,
        given: Collection[str] = (),
        called: str | None = None,
    ) -> Provenance:
        """`given` names the parameters of `function` that got a value. `called` is a library that the record names."""
        defaults = {name: value for name, value in _defaults(function).items() if name not in given}
        for value in defaults.values():
            self._uses.note_default(value)
        libraries = self._uses.libraries | ({called} if called else set())
        has_own_generator = OWN_GENERATOR in libraries or (self._uses.has_sampled and not self._has_drawn)
        # The watcher keeps no answer for a library's file, nor for one that the check made itself.
        opened = [path for path in reads.opened if reads.answers.get(Lookup("content", path))]
        paths = sorted({self._place(path) for path in opened if Path(path).is_file()})
        return Provenance(
            libraries={name: _version(name) for name in sorted(libraries - {OWN_GENERATOR})},
            files=[path for path in paths if not path.endswith(".py")],
            modules=self._modules(),
            defaults={
                name: _literal(value, _file_of(function)) or f"a {type(value).__name__}"
                for name, value in defaults.items()
            },
            constants=self._constants(),
            helpers=self._helpers(function),
            seeded_points=self.seeded_points,
            seeded_draws=self._has_drawn or (self._has_drawn_globally and not has_own_generator),
            own_generator=has_own_generator,
        )

    def _constants(self) -> dict[str, dict[str, str]]:
        found: dict[str, dict[str, str]] = {}
        for (file, name), value in sorted(self._uses.globals.items()):
            if text := _literal(value, file):
                found.setdefault(self._place(file), {})[name] = text
        return found

    def _helpers(self, check: object) -> dict[str, dict[str, str]]:
        found = {}
        for _, value in sorted(self._uses.globals.items()):
            if (
                isinstance(value, FunctionType)
                and value is not check
                and self._uses.is_in_sheet(_file_of(value))
            ):
                file = _file_of(value)
                texts = {name: _literal(each, file) for name, each in _defaults(value).items()}
                if shown := {name: text for name, text in texts.items() if text not in ("", "None")}:
                    found[f"{self._place(file)}:{value.__name__}"] = shown
        return found

    def _modules(self) -> list[str]:
        """The files whose globals it looked up, and those from which they were imported."""
        files = {file for file, _ in self._uses.globals} | set(map(_file_of, self._uses.globals.values()))
        return sorted(self._place(file) for file in files if self._uses.is_in_sheet(file))

    def _place(self, path: str) -> str:
        """Reports are published, so they say nothing of the folders of the machine that made them."""
        place = Path(os.path.normpath(path))
        is_inside = place.is_relative_to(self._root)
        return legible(place.relative_to(self._root).as_posix() if is_inside else f"…/{place.name}")


def _state_of(rng: np.random.Generator) -> object:
    """Sobol sequences spawn generators of their own from it, and leave its state as it is."""
    return rng.bit_generator.state, getattr(rng.bit_generator.seed_seq, "n_children_spawned", 0)


def _global_states() -> object:
    _, keys, *position = np.random.get_state()
    return random.getstate(), np.asarray(keys).tobytes(), position


def _version(library: str) -> str:
    version = getattr(sys.modules.get(library), "__version__", "")
    return version if isinstance(version, str) else ""


def _file_of(function: object) -> str:
    """Empty for what is no Python function."""
    inner = inspect.getattr_static(function, "__wrapped__", function)  # As under functools.cache.
    return inner.__code__.co_filename if isinstance(inner, FunctionType) else ""


def _defaults(function: Callable[..., Any] | None) -> dict[str, Any]:
    parameters = inspect.signature(function).parameters.values() if function else ()
    return {each.name: each.default for each in parameters if each.default is not each.empty}


def _literal(value: Any, file: str) -> str:
    """A short value as Python writes it, or else "". A text must stand in the file: any other may be a secret."""

    def is_plain(part: Any) -> bool:
        if type(part) in (list, tuple):
            return 0 < len(part) <= _MOST_ENTRIES and all(map(is_plain, part))
        if type(part) is dict:
            return is_plain(list(part.items()))
        if type(part) is str:
            return part in _source(file)
        return part is None or type(part) in (bool, int, float, complex)

    if isinstance(value, np.ndarray | np.generic) and value.size <= _MOST_ENTRIES:
        value = value.tolist()
    try:
        text = repr(value) if is_plain(value) else ""
    except (RecursionError, ValueError):  # A list that holds itself, or a whole number with too many digits.
        return ""
    return text if len(text) <= _LONGEST_TEXT else ""


@cache
def _source(file: str) -> str:
    return Path(file).read_text("utf-8", "replace") if Path(file).is_file() else ""
