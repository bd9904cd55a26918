"""A record as the engine uses it: equations parsed, units read, and every number in coherent SI."""

from __future__ import annotations

import re
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, Self

from formulasheet.equations.conditions import Condition
from formulasheet.equations.dimensions import Dimensions
from formulasheet.equations.printers.latex import latex
from formulasheet.equations.printers.typeset_symbols import TypesetSymbols
from formulasheet.equations.shapes import Shape
from formulasheet.equations.tree import (
    Applied,
    Binder,
    Block,
    Call,
    Entry,
    Equation,
    Filled,
    Node,
    has_derivative,
    names,
    walk,
)
from formulasheet.errors import Problem, SheetError, suggest
from formulasheet.points import Provenance
from formulasheet.quantities.arrays import Value
from formulasheet.quantities.unit import Unit
from formulasheet.records.document import Document, Model
from formulasheet.records.meaning import dimensions_of
from formulasheet.records.models import UNCOUNTED_KINDS, Citation, Excuse, FigureRecord, Kind, Source
from formulasheet.records.symbols import Declared, Symbol
from formulasheet.records.toml import KeyPath

if TYPE_CHECKING:
    from formulasheet.markup.definitions import Macros


@dataclass(frozen=True)
class CheckTable:
    """Where a check stands in its record, and what it may refer to."""

    document: Document
    path: KeyPath
    symbols: Declared
    root: Path


class PythonSource(NamedTuple):
    """A function of the sheet, to be shown with its check."""

    file: str
    code: str
    docstring: str


class Method(ABC):
    """One way of getting evidence, as one check uses it."""

    #: The key of a check that chooses this way.
    key: ClassVar[str]
    #: That key and all the others that this way reads.
    keys: ClassVar[type[Model]]
    #: For the report: the steps by which the evidence is got. It is a template of list items, which is given
    #: the `method` and the check's `view`, a `publish.pages.check_view.CheckView`.
    procedure: ClassVar[str]
    #: For the report: what a reader must know to repeat the check, in a template of the same sort.
    configuration: ClassVar[str]
    #: What its author calls one piece of evidence.
    point_noun: ClassVar[str] = "point"
    #: Whether its evidence takes work to get, and so is cached.
    is_costly: ClassVar[bool] = True

    @classmethod
    @abstractmethod
    def read(cls, keys: Any, table: CheckTable) -> Self:
        """Make it from a check's validated `keys`. It may raise a `SheetError`, or note problems in the document."""

    @abstractmethod
    def ran_on(self, provenance: Provenance | None) -> list[str]:
        """What gave its evidence, in the words of `evidence/means.py`. Only a function that ran has a provenance."""

    @property
    def premises(self) -> tuple[str, ...]:
        """The IDs of the formulas on which it rests."""
        return ()

    @property
    def library(self) -> str | None:
        """The library whose version the results must name."""
        return None

    @property
    def python(self) -> PythonSource | None:
        """The code to show in place of the check's table."""
        return None

    @property
    def closed_form(self) -> frozenset[str] | None:
        """If its code is plain arithmetic, the transcendental functions that it calls; otherwise None."""
        return None

    @property
    def settings(self) -> Mapping[str, Any]:
        """What `verify --set` can override."""
        return {}

    def with_settings(self, settings: Mapping[str, Any]) -> Self:
        """A copy with some of its `settings` changed."""
        raise NotImplementedError

    def notices(self) -> list[str]:
        """Doubts about the check as it is written. Each continues the check's title."""
        return []


@dataclass(frozen=True)
class Check:
    """One check of a formula. `number` and `equations` count from 1."""

    number: int
    title: str
    kind: Kind
    method: Method
    tolerance: float = 0.0
    absolute: float = 0.0
    why: str = ""
    goal: str = ""
    limits: str = ""
    equations: tuple[int, ...] = ()
    timeout: float = 60.0
    #: A sweep goes past what is claimed, so `when` and `assumes` do not confine it.
    is_sweep: bool = False

    @property
    def is_independent(self) -> bool:
        """Whether it can catch planted errors, and so earn the mark."""
        return self.kind not in UNCOUNTED_KINDS


@dataclass(frozen=True)
class Sweep:
    """A run past the range of an approximation. `check` gathers its evidence."""

    over: str
    unit: Unit
    meaning: str
    check: Check


@dataclass(frozen=True)
class Formula:
    """One record. `file` is relative to the sheet, and `module` is its folder inside formulas/.

    A record with no equations has the definitions of its constants as `equations`, and `is_definition` set.
    If it has no constants either, then all that it has is `shown`: LaTeX that is not tested.
    `captions` and `whens` have one entry for each equation, which is empty where the record gives none.
    """

    id: str
    title: str
    file: str
    module: str
    notes: str
    keywords: tuple[str, ...]
    figure: FigureRecord | None
    symbols: Mapping[str, Symbol]
    equations: tuple[Equation, ...]
    captions: tuple[str, ...]
    whens: tuple[Condition, ...]
    assumes: Condition
    is_definition: bool
    sources: tuple[Citation, ...]
    checks: tuple[Check, ...]
    sweeps: tuple[Sweep, ...]
    excused: tuple[Excuse, ...]
    document: Document = field(repr=False, compare=False)
    #: The tables of sheet.toml from which it takes symbols, as they were typed.
    shared_symbols: Mapping[str, Any] = field(default_factory=dict, repr=False, compare=False)
    is_draft: bool = False
    shown: tuple[str, ...] = ()
    #: The sheet's. They are written out in `shown` and the symbols, but not in `notes`.
    macros: Macros = field(default_factory=dict, repr=False, compare=False)

    @property
    def as_typed(self) -> str:
        """It changes with all that the author typed of this formula."""
        return self.document.text + repr(self.shared_symbols) + repr(self.macros)

    @cached_property
    def constants(self) -> dict[str, Value]:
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
        return dimensions_of(self.symbols)

    @property
    def unknown_units(self) -> tuple[str, ...]:
        """The symbols whose unit is "?"."""
        return self.dimensions.unknown

    @cached_property
    def complex_names(self) -> frozenset[str]:
        return frozenset(name for name, symbol in self.symbols.items() if symbol.is_complex)

    @cached_property
    def function_definitions(self) -> dict[str, Node]:
        """What the record's own equations, such as `f(t) = k * t`, say that its function symbols are."""
        found: dict[str, Node] = {}
        for equation, when in zip(self.equations, self.whens, strict=True):
            if equation.definition and not when:
                name, side = equation.definition
                if self.symbols[name].of and name not in found:
                    found[name] = side
        return found

    @cached_property
    def has_inner_scopes(self) -> bool:
        """Whether a part of an equation is taken away from the point: in a sum, an integral or a function."""
        nodes = (node for equation in self.equations for node in walk(equation))
        return any(isinstance(node, Binder | Applied) for node in nodes)

    @cached_property
    def lengths(self) -> dict[str, list[tuple[str, int]]]:
        """For each declared pure number that a shape names, such as n, the arrays and axes whose length it is.

        That holds only in a record that goes through entries. In any other, the two names may have nothing in common.
        """
        found: dict[str, list[tuple[str, int]]] = {}
        nodes = (node for equation in self.equations for node in walk(equation)) if self.shapes else ()
        counts = any(
            isinstance(node, Entry | Filled) or (isinstance(node, Call) and node.function == "mean")
            for node in nodes
        )
        for name, shape in self.shapes.items() if counts else ():
            for axis, size in enumerate(shape):
                count = self.symbols.get(str(size))
                if count and not count.shape and count.value is None and not count.unit.pretty:
                    found.setdefault(count.name, []).append((name, axis))
        return found

    @property
    def premises(self) -> tuple[str, ...]:
        """The IDs of the formulas from which a check derives this one."""
        return tuple(id_ for check in self.checks for id_ in check.method.premises)

    def is_scalar(self, equation: Equation) -> bool:
        """Whether it holds no derivative, and no symbol with a shape."""
        return not has_derivative(equation) and self.shapes.keys().isdisjoint(names(equation))

    def can_be_proved(self, equation: Equation) -> bool:
        """Whether SymPy can be given it: it is scalar, and takes no entry and applies no function symbol."""
        beyond = (isinstance(node, Applied | Block | Entry | Filled) for node in walk(equation))
        return self.is_scalar(equation) and not any(beyond)

    def when(self, number: int) -> Condition:
        """Where the equation of this number is claimed."""
        return self.whens[number - 1]

    def equations_for(self, check: Check) -> dict[int, Equation]:
        """The equations that a check is about, by their numbers: all of them, unless it names some."""
        numbered = enumerate(self.equations, 1)
        return {n: equation for n, equation in numbered if n in check.equations or not check.equations}

    @cached_property
    def typeset_symbols(self) -> TypesetSymbols:
        functions = {name for name, symbol in self.symbols.items() if symbol.of}
        return TypesetSymbols(
            {name: s.latex for name, s in self.symbols.items()}, self.shapes, functions, self.lengths
        )

    def latex(self, tree: Equation | Node) -> str:
        """Typeset one of its equations, or a part of one, with its symbols as the record shows them."""
        return latex(tree, self.typeset_symbols)

    def condition_latex(self, condition: Condition) -> str:
        return r",\; ".join(map(self.latex, condition))


class FaultyDraft(NamedTuple):
    """A draft that does not load. `id` is the one that it claims, or else its file's name."""

    id: str
    file: str
    problems: tuple[Problem, ...]


@dataclass(frozen=True)
class Sheet:
    """A folder of records. `formulas` is in the sheet's order, and `modules` has the title of each folder."""

    root: Path
    title: str
    description: str
    sources_note: str
    modules: Mapping[str, str]
    formulas: Mapping[str, Formula]
    sources: Mapping[str, Source]
    faulty_drafts: tuple[FaultyDraft, ...] = ()
    #: The file of each draft that has been left out for publishing, by its ID.
    unpublished: Mapping[str, str] = field(default_factory=dict)
    macros: Macros = field(default_factory=dict)

    def without_drafts(self) -> Sheet:
        """The sheet as it is published."""
        formulas = {id_: formula for id_, formula in self.formulas.items() if not formula.is_draft}
        folders = {formula.module for formula in formulas.values()}
        drafts = {draft.id: draft.file for draft in self.faulty_drafts if draft.id not in formulas}
        drafts |= {id_: formula.file for id_, formula in self.formulas.items() if formula.is_draft}
        return replace(
            self,
            formulas=formulas,
            modules={folder: title for folder, title in self.modules.items() if folder in folders},
            faulty_drafts=(),
            unpublished={**self.unpublished, **drafts},
        )

    def refuse_unpublished(self, id_: str) -> None:
        if id_ in self.unpublished:
            remedy = f"Remove draft = true from {self.unpublished[id_]}, or leave it out here"
            raise SheetError(f"{id_} is a draft, so it is not published", remedy)

    def __getitem__(self, id_: str) -> Formula:
        if id_ not in self.formulas:
            self.refuse_unpublished(id_)
            if problems := [
                each for draft in self.faulty_drafts if draft.id == id_ for each in draft.problems
            ]:
                raise SheetError.of(problems)
            remedy = suggest(id_, self.formulas, "Use the id of a record in formulas/")
            raise SheetError(f"no formula has the ID '{id_}'", remedy)
        return self.formulas[id_]


def id_order(id_: str) -> list[str | int]:
    """A key that sorts the numbers in an ID by value, so that A9 comes before A10."""
    return [int(part) if index % 2 else part for index, part in enumerate(re.split("([0-9]+)", id_))]
