"""What every way of getting evidence has in common. Each way is one module of `evidence`."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar, NamedTuple, Protocol, Self

from formulasheet.equations.tree import Node
from formulasheet.quantities.arrays import Span
from formulasheet.records.document import Document, Model
from formulasheet.records.symbols import Declared
from formulasheet.records.toml import KeyPath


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


class Report(Protocol):
    """How a method writes the lines of a check's report. Each part is safe to put into `line`."""

    @property
    def timeout(self) -> float: ...

    @property
    def points(self) -> int:
        """How many points of evidence were judged."""

    def line(self, wording: str, *parts: object) -> str:
        """Our own wording, with a part in place of each {}."""

    def listed(self, parts: Iterable[str], separator: str) -> str: ...

    def code(self, text: str) -> str: ...

    def number(self, value: float) -> str: ...

    def symbol(self, name: str) -> str: ...

    def amount(self, name: str, value: Any) -> str:
        """An input's SI value, in its symbol's unit."""

    def point(self, values: Mapping[str, Any]) -> str: ...

    def spans(self, spans: Mapping[str, Span]) -> str: ...

    def math(self, tree: Node) -> str: ...

    def formula_link(self, id_: str) -> str: ...


class Method(ABC):
    """One way of getting evidence, as one check uses it."""

    #: The key of a check that chooses this way.
    key: ClassVar[str]
    #: That key and all the others that this way reads.
    keys: ClassVar[type[Model]]
    #: What its author calls one piece of evidence.
    point_noun: ClassVar[str] = "point"
    #: Whether its evidence takes work to get, and so is cached.
    is_costly: ClassVar[bool] = True

    @classmethod
    @abstractmethod
    def read(cls, keys: Any, table: CheckTable) -> Self:
        """Make it from a check's validated `keys`. It may raise a `SheetError`, or note problems in the document."""

    @abstractmethod
    def procedure(self) -> list[str]:
        """For the report: how the evidence is got, in paragraphs of plain text."""

    @abstractmethod
    def configuration(self, report: Report) -> Iterator[str]:
        """For the report: what a reader must know to repeat the check, line by line."""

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
    def settings(self) -> Mapping[str, Any]:
        """What `verify --set` can override."""
        return {}

    def with_settings(self, settings: Mapping[str, Any]) -> Self:
        """A copy with some of its `settings` changed."""
        raise NotImplementedError

    def notices(self) -> list[str]:
        """Doubts about the check as it is written. Each continues the check's title."""
        return []
