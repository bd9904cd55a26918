"""A place in a row of atoms, and what each part of the reader may ask of the whole."""

from abc import ABC, abstractmethod
from collections.abc import Callable

from formulasheet.drafting.reader.atoms import Atom, Atoms
from formulasheet.drafting.reader.scope import Scope
from formulasheet.equations.tree import Equation, Node

END = Atom("sign", "the end")


class Cursor(ABC):
    """A place in a row of atoms. `Expression` supplies the abstract methods, so that its parts need not import it."""

    def __init__(self, row: Atoms, scope: Scope, is_side: bool = False) -> None:
        self.row, self.scope, self.is_side, self.place = row, scope, is_side, 0

    @property
    def next(self) -> Atom:
        return self.ahead(0)

    @property
    def rest(self) -> Atoms:
        return self.row[self.place :]

    @property
    def previous(self) -> Atom:
        return self.row[self.place - 1] if self.place else END

    def ahead(self, steps: int) -> Atom:
        return self.row[self.place + steps] if self.place + steps < len(self.row) else END

    def take(self, count: int = 1) -> Atoms:
        self.place += count
        return self.row[self.place - count : self.place]

    def since(self, start: int) -> Atoms:
        return self.row[start : self.place]

    @abstractmethod
    def value_of(self, row: Atoms) -> Node:
        """Another row, read to its end as one expression."""

    @abstractmethod
    def condition_of(self, row: Atoms) -> tuple[Equation, ...]: ...

    @abstractmethod
    def term(self, stops_at: Callable[[Atom], bool] = ...) -> Node:
        """Products and quotients, up to a plus, a minus or a factor at which it is to stop."""

    @abstractmethod
    def factor(self) -> Node: ...

    @abstractmethod
    def starts_factor(self) -> bool: ...

    @abstractmethod
    def raised(self, base: Node, above: Atoms) -> Node:
        """The base with its superscript, if it has one."""
