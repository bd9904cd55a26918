"""What is known while LaTeX is read, and what the reading finds: symbols, and doubts."""

from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

from formulasheet.drafting.reader.atoms import Atoms, Unreadable, atoms_of
from formulasheet.drafting.reader.spelling import is_capital, key_of, latex_of, name_of
from formulasheet.equations import tree
from formulasheet.equations.notation import appearance, without_bold
from formulasheet.equations.shapes import Shape, has_arrays, is_row, shape_of
from formulasheet.equations.sizing import size_names, sized
from formulasheet.equations.symbol_names import spelled_out, symbol_latex
from formulasheet.equations.tree import Node
from formulasheet.errors import SheetError
from formulasheet.naming import unused_name
from formulasheet.quantities.unit import UNKNOWN_UNIT
from formulasheet.records.symbols import Symbol

UNKNOWN_MEANING = "?"
#: Before the number that tells apart two symbols of one name. A bare x_2 would look like a subscript.
_OTHER = "_other"
_NO_NAMES = ("pi", "inf", "eye", "and", "holds", "rng")


class Doubt(NamedTuple):
    """A reading that could be otherwise. If it has a `key`, the reader can be asked for the other one."""

    text: str
    key: str = ""


@dataclass(frozen=True)
class Vocabulary:
    """What is known before the reading starts."""

    symbols: Mapping[str, Symbol] = field(default_factory=dict)
    #: Letters and runs of letters that are known to name one quantity, as a function's parameters do.
    words: Collection[str] = ()
    #: Runs of letters that probably do, such as a KE that stands by itself in the prose.
    likely_words: Collection[str] = ()
    #: Whether `symbols` has all that there are, so that any other sign has its usual meaning, as Φ(z) has.
    #: `import` never knows that. The tests that read our own typeset equations back set it.
    is_complete: bool = False
    #: The keys of the doubts for which to take the other reading.
    otherwise: Collection[str] = ()

    @cached_property
    def by_key(self) -> dict[str, Symbol]:
        return {key_of(row): symbol for symbol, row in self._shown(lambda symbol: symbol.latex)}

    @cached_property
    def entries(self) -> list[tuple[Symbol, Atoms]]:
        """Each vector or matrix, with the signs to which an entry or a row of it adds an index."""
        bold, light = self._shown(lambda s: s.latex), self._shown(lambda s: without_bold(s.latex))
        return [(symbol, row) for symbol, row in (*light, *bold) if symbol.shape]

    @cached_property
    def sizes(self) -> set[str]:
        """Those that the shapes of the symbols name."""
        return size_names({name: symbol.shape for name, symbol in self.symbols.items()})

    def _shown(self, latex: Callable[[Symbol], str]) -> Iterator[tuple[Symbol, Atoms]]:
        for symbol in self.symbols.values():
            with suppress(Unreadable):
                yield symbol, atoms_of(latex(symbol))


class Habits(NamedTuple):
    """How the lines that are being read use some letters."""

    #: Which of i and j they use as they would the imaginary unit.
    imaginary: Collection[str]
    #: Whether they use a slanted d as they would a differential.
    has_differentials: bool
    #: Whether they have matrices that are not bold, so that a plain I may be an identity.
    has_plain_matrices: bool = False


@dataclass
class Scope:
    """The state of one pass over some statements, which share their symbols.

    `shapes` and `functions` are what this pass takes the new symbols for, by their keys.
    """

    vocabulary: Vocabulary
    habits: Habits
    shapes: dict[str, Shape] = field(default_factory=dict)
    #: The parameters of each.
    functions: dict[str, tuple[Atoms, ...]] = field(default_factory=dict)
    symbols: dict[str, Symbol] = field(default_factory=dict)
    #: The name of each new symbol, by its key.
    names: dict[str, str] = field(default_factory=dict)
    #: The keys of the new symbols that are marked or used as vectors and matrices are.
    arrays: dict[str, None] = field(default_factory=dict)
    #: The variables of the sums and integrals that are open, by their keys.
    bound: dict[str, str] = field(default_factory=dict)
    #: For the index of each open sum, the size of what it runs over.
    indices: dict[str, int | str] = field(default_factory=dict)
    doubts: list[Doubt] = field(default_factory=list)
    #: Which sign of ± is read, and whether one has been met.
    takes_upper: bool = True
    met_either: bool = False

    @property
    def open_size(self) -> str:
        """The name for a size that nothing tells."""
        return unused_name("length", self.symbols, "_")

    def doubt(self, text: str) -> None:
        self.doubts.append(Doubt(text))

    def takes(self, shown: Atoms | str, usual: str, other: str) -> bool:
        """Whether to take the usual of two readings. Either way, the one that is not taken is noted."""
        subject = shown if isinstance(shown, str) else latex_of(shown)
        key = f"{subject}: {usual}"
        is_usual = key not in self.vocabulary.otherwise
        taken, left = (usual, other) if is_usual else (other, usual)
        self.doubts.append(Doubt(f"{subject} is read as {taken}; it could be {left}", key))
        return is_usual

    def chooses(self, shown: Atoms | str, first: str, second: str, is_first_usual: bool) -> bool:
        """Whether to take the first of two readings, where the place decides which is the usual one."""
        return self.takes(shown, first, second) if is_first_usual else not self.takes(shown, second, first)

    def known(self, symbol: Symbol) -> tree.Name:
        self.symbols[symbol.name] = symbol
        for name in (*symbol.of, *filter(None, [symbol.rate_of])):
            if name in self.vocabulary.symbols:
                self.known(self.vocabulary.symbols[name])
        return tree.Name(symbol.name)

    def symbol(self, row: Atoms, shape: Shape = ()) -> tree.Name:
        """The symbol that these atoms show, which is declared if it is new. `shape` is that of an indexed one."""
        key = key_of(row) + ("[]" if shape else "")
        if key in self.vocabulary.by_key:
            return self.known(self.vocabulary.by_key[key])
        if key not in self.names:
            taken = {
                *map(spelled_out, self.vocabulary.symbols),
                *self.symbols,
                *self.bound.values(),
                *_NO_NAMES,
            }
            self.names[key] = name = self.bound.get(key) or unused_name(name_of(row), taken, _OTHER)
            latex = symbol_latex(name, bold=True) if shape else latex_of(row)
            shape += self.shapes.get(key, ())
            self.symbols[name] = symbol = Symbol(name, UNKNOWN_UNIT, UNKNOWN_MEANING, latex, shape=shape)
            parameters = tuple(self.symbol(each).name for each in self.functions.get(key, ()))
            self.symbols[name] = replace(symbol, of=parameters)
        return tree.Name(self.names[key])

    def mark_as_array(self, node: Node) -> None:
        self.arrays |= {key: None for key, name in self.names.items() if node == tree.Name(name)}

    def is_unmarked_array(self, node: Node) -> bool:
        """Whether it is used as a vector or a matrix is, though nothing in its letter shows that."""
        if isinstance(node, tree.Call) and node.function == "transpose":
            (node,) = node.arguments
        return any(node == tree.Name(self.names.get(key, "")) for key in self._unmarked_arrays)

    @property
    def has_plain_matrix(self) -> bool:
        return any(map(is_capital, self._unmarked_arrays))

    @property
    def _unmarked_arrays(self) -> list[str]:
        return [key for key in self.arrays if "<bold>" not in key and "→" not in key and "_{" not in key]

    @contextmanager
    def binding(self, row: Atoms, size: int | str | None = None) -> Iterator[str]:
        """Read the body of a sum or an integral over this variable. A sum gives the `size` that it runs over."""
        key = key_of(row)
        if key in self.bound:
            raise Unreadable(f"{latex_of(row)} is the variable of two sums or integrals inside each other")
        if known := self.vocabulary.by_key.get(key):
            name = self.known(known).name
        else:
            name = self.names.get(key) or unused_name(
                name_of(row), {*self.vocabulary.symbols, *self.symbols}, _OTHER
            )
        self.bound[key] = name
        if size is not None:
            self.indices[key] = size
        try:
            yield name
        finally:
            del self.bound[key]
            self.indices.pop(key, None)

    def shape(self, node: Node) -> Shape:
        """An identity, whose size is not known yet, is taken for a square matrix."""
        shapes = self._shapes()
        if not has_arrays(node, shapes):
            return ()
        try:
            return shape_of(self._sized(node, shapes), shapes)
        except SheetError:
            if any(isinstance(part, tree.Filled) for part in tree.walk(node)):
                return ("?", "?")
            raise

    def is_row(self, node: Node) -> bool:
        return len(self.shape(node)) == 1 and is_row(self._sized(node, self._shapes()), self._shapes())

    def _shapes(self) -> dict[str, Shape]:
        return {name: symbol.shape for name, symbol in self.symbols.items() if symbol.shape}

    def _sized(self, node: Node, shapes: Mapping[str, Shape]) -> Node:
        return sized(tree.Equation((node,), ()), shapes, {*self.symbols, *tree.names(node)}).sides[0]


def has_default_latex(symbol: Symbol) -> bool:
    return appearance(symbol.latex) in ("", appearance(symbol_latex(symbol.name, bold=bool(symbol.shape))))
