"""A record as the engine uses it: equations parsed, units read, and every number in coherent SI."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, TypeAlias

from formulasheet.equations.meaning import Dimensions, Shape, with_rows_marked
from formulasheet.equations.printers.latex import latex
from formulasheet.equations.tree import Equation, Node
from formulasheet.errors import SheetError, suggest
from formulasheet.quantities.arrays import Span, Value
from formulasheet.quantities.unit import Unit
from formulasheet.records.document import Document
from formulasheet.records.models import Citation, Excuse, Kind, Source


@dataclass(frozen=True)
class Symbol:
    """`latex` is the author's sign, or the default one for the name."""

    name: str
    unit: Unit
    meaning: str
    latex: str
    example: Value | None = None
    range: Span | None = None
    value: float | None = None
    integer: bool = False
    shape: Shape = ()
    rate_of: str = ""


@dataclass(frozen=True)
class Sampling:
    """Where a function is called. A sweep has `only_points`, so the example is not among them."""

    vary: Mapping[str, Span]
    points: tuple[Mapping[str, Value], ...]
    samples: int
    only_points: bool = False


@dataclass(frozen=True)
class Run:
    """A function in checks/. `file` is relative to the sheet; `procedure` is the function's docstring.

    `unused` names the entries of vary, points and settings that the function does not take.
    """

    file: str
    function: str
    line: int
    procedure: str
    sampling: Sampling
    settings: Mapping[str, Any]
    unused: tuple[str, ...] = ()


@dataclass(frozen=True)
class Row:
    values: Mapping[str, Value]
    holds: bool | None
    label: str


@dataclass(frozen=True)
class Rows:
    """Known values. `file` is empty where the rows stand in the record."""

    rows: tuple[Row, ...]
    file: str = ""


@dataclass(frozen=True)
class InUnit:
    """A symbol as a library takes or gives it: its SI value is `number * scale + offset`."""

    name: str
    scale: float = 1.0
    offset: float = 0.0


@dataclass(frozen=True)
class LibraryCall:
    """A library's function. Its arguments are numbers, booleans, `InUnit`s and tuples of these."""

    target: str
    arguments: tuple[Any, ...]
    keywords: Mapping[str, Any]
    returns: tuple[InUnit | None, ...]
    inputs: tuple[str, ...]
    sampling: Sampling


@dataclass(frozen=True)
class SpecialCase:
    """Where the symbols of `given` take those values and those of `limit` tend to theirs, `gives` is known."""

    given: Mapping[str, Node]
    limit: Mapping[str, Node]
    gives: Mapping[str, Node]


@dataclass(frozen=True)
class Consequence:
    """The formula follows from others, whose symbols are this one's by name unless `substitute` says more."""

    premises: tuple[str, ...]
    substitute: Mapping[str, Node]


Method: TypeAlias = Run | Rows | LibraryCall | SpecialCase | Consequence


@dataclass(frozen=True)
class Check:
    """`number` and `equations` count from 1. `code` is the function's source, or else the check as typed."""

    number: int
    title: str
    kind: Kind
    method: Method
    code: str = ""
    tolerance: float = 0.0
    absolute: float = 0.0
    why: str = ""
    goal: str = ""
    limits: str = ""
    equations: tuple[int, ...] = ()
    timeout: float = 60.0

    @property
    def is_independent(self) -> bool:
        """Whether it can catch planted errors, and so earn the mark."""
        return self.kind != "consistency"


@dataclass(frozen=True)
class Sweep:
    """A run past the range of an approximation. `check` gathers its evidence."""

    over: str
    unit: Unit
    meaning: str
    check: Check


@dataclass(frozen=True)
class Formula:
    """`file` is relative to the sheet, and `module` is its folder inside formulas/.

    A record with no equations has the definitions of its constants as `equations`, and `is_definition` set.
    """

    id: str
    title: str
    file: str
    module: str
    notes: str
    symbols: Mapping[str, Symbol]
    equations: tuple[Equation, ...]
    is_definition: bool
    sources: tuple[Citation, ...]
    checks: tuple[Check, ...]
    sweeps: tuple[Sweep, ...]
    excused: tuple[Excuse, ...]
    document: Document = field(repr=False, compare=False)

    @cached_property
    def constants(self) -> dict[str, float]:
        return {name: symbol.value for name, symbol in self.symbols.items() if symbol.value is not None}

    @cached_property
    def shapes(self) -> dict[str, Shape]:
        return {name: symbol.shape for name, symbol in self.symbols.items() if symbol.shape}

    @cached_property
    def ranks(self) -> dict[str, int]:
        return {name: len(shape) for name, shape in self.shapes.items()}

    @cached_property
    def rates(self) -> dict[str, str]:
        """For each symbol that has one, the symbol that is its time derivative."""
        return {symbol.rate_of: name for name, symbol in self.symbols.items() if symbol.rate_of}

    @cached_property
    def dimensions(self) -> Dimensions:
        by_name = {name: symbol.unit.dimension for name, symbol in self.symbols.items()}
        return Dimensions(by_name, self.shapes, self.constants)

    @property
    def premises(self) -> tuple[str, ...]:
        """The IDs of the formulas from which a check derives this one."""
        methods = (check.method for check in self.checks)
        return tuple(id_ for method in methods if isinstance(method, Consequence) for id_ in method.premises)

    def equations_for(self, check: Check) -> dict[int, Equation]:
        """The equations that a check is about, by their numbers: all of them, unless it names some."""
        numbered = enumerate(self.equations, 1)
        return {n: equation for n, equation in numbered if n in check.equations or not check.equations}

    def latex(self, tree: Equation | Node) -> str:
        """Typeset one of its equations, a part of one or a planted error, with its own signs."""
        if isinstance(tree, Equation):
            tree = Equation(
                tuple(with_rows_marked(member, self.shapes) for member in tree.members), tree.relations
            )
        else:
            tree = with_rows_marked(tree, self.shapes)
        return latex(tree, {name: symbol.latex for name, symbol in self.symbols.items()})


@dataclass(frozen=True)
class Sheet:
    """`formulas` is in the order of the sheet; `modules` gives each folder that has formulas its title."""

    root: Path
    title: str
    description: str
    sources_note: str
    modules: Mapping[str, str]
    formulas: Mapping[str, Formula]
    sources: Mapping[str, Source]

    def __getitem__(self, id_: str) -> Formula:
        if id_ not in self.formulas:
            remedy = suggest(id_, self.formulas, "Use the id of a record in formulas/")
            raise SheetError(f"no formula has the ID '{id_}'", remedy)
        return self.formulas[id_]


def id_order(id_: str) -> list[str | int]:
    """Sorts F9.01 before F10.01."""
    return [int(part) if index % 2 else part for index, part in enumerate(re.split("([0-9]+)", id_))]
