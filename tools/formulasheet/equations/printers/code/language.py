"""What the printers of source code share."""

import math
import re
import unicodedata
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import ClassVar, assert_never

import numpy as np

from formulasheet.equations import tree
from formulasheet.equations.complex_numbers import is_complex
from formulasheet.equations.conditions import links_of
from formulasheet.equations.functions import ALL_FUNCTIONS
from formulasheet.equations.functions.row import Function
from formulasheet.equations.printers.code import analysis
from formulasheet.equations.shapes import Shape, shape_of, summands
from formulasheet.equations.symbol_names import spelled_out
from formulasheet.equations.tree import Link, Node
from formulasheet.naming import unused_name
from formulasheet.quantities.arrays import Value

_LONGEST_NAME = 60  # MATLAB and C keep 63 characters.
_UNDEFINED = tree.Number(math.nan, "NaN")


class Language(ABC):
    """A printer of one formula's expressions. Each language overrides what it writes differently.

    `wanted` lists the names to be given identifiers, and `shapes` has those of vectors and matrices. No identifier
    is one of `reserved`. To keep clear of helpers, write the code once, and reserve the names that it `called`.
    """

    title: ClassVar[str]
    #: How it writes pi, j, inf and nan.
    constants: ClassVar[Mapping[str, str]]
    #: The operators that it does not write as an equation does.
    operators: ClassVar[Mapping[str, str]] = {}
    keywords: ClassVar[Collection[str]]
    #: Its 'and', 'or' and 'not' of single truth values.
    logic: ClassVar[tuple[str, str, str]]

    def __init__(
        self,
        wanted: Iterable[str],
        shapes: Mapping[str, Shape] | None = None,
        complex_names: Collection[str] = (),
        reserved: Collection[str] = (),
    ) -> None:
        self.shapes, self.complex_names = shapes or {}, complex_names
        self._reserved = {*self.keywords, *reserved}
        self._size_names = [size for shape in self.shapes.values() for size in shape if isinstance(size, str)]
        self.identifiers = self._identifiers([*wanted, *self._size_names])
        #: The functions, helpers and modules that the code has named so far.
        self.called: set[str] = set()
        #: The named sizes that the function at hand needs.
        self.sizes: dict[str, tree.Length] = {}
        #: For the variable of each sum or integral around the part at hand, its identifier.
        self._bound: dict[str, str] = {}
        #: For each index among those, the least that it can be.
        self._indices: dict[str, float] = {}

    @abstractmethod
    def function_name(self, function: Function) -> str | None: ...

    @abstractmethod
    def module(self, definitions: Sequence[str]) -> str:
        """The definitions of functions, with the imports and helpers that they have `called`."""

    def lack(self, node: Node) -> str:
        """Why it cannot write this node, as a sentence. It is empty if it can."""
        return ""

    def start_function(self) -> None:
        self.sizes = {}

    def take_statements(self) -> list[str]:
        """The lines that must stand before what was written since the last call."""
        return []

    def use(self, name: str) -> str:
        """Note that the code names a function or a helper, and give the name as it is written."""
        self.called.add(name)
        return name

    def code(self, node: Node) -> str:
        return self._written(tree.ungrouped(node))

    def literal(self, value: float) -> str:
        """A number, to its last bit."""
        return repr(float(value)).removesuffix(".0")

    def value(self, value: Value) -> str:
        """A constant, which may be complex or an array."""
        return self.code(_as_tree(value))

    def relation(self, link: Link) -> str:
        """The test of a relation, entry by entry. Sides that differ only by rounding count as equal."""
        if not self._is_complex(link.difference) and (sides := analysis.rounded_sides(link, self._indices)):
            return f"{self.use('compare')}({self._listed(sides)}) {self._comparison(link)} 0"
        left, right = (self._held(tree.ungrouped(side), tree.SUM) for side in link.sides)
        return f"{left} {self._comparison(link)} {right}"

    def condition(self, links: Sequence[Link]) -> str:
        """One truth value. A relation between vectors or matrices must hold in every entry."""
        return self.logic[0].join(map(self._test, links))

    def branches(self, node: tree.Cases) -> Iterator[tuple[str, Node]]:
        """The test of each case in turn, and its value. The last test is empty.

        A condition that is undefined gives NaN, where a bare comparison would pass on to the next case.
        """
        undefined = tree.Binary("*", _UNDEFINED, self._zeros(node)) if self._rank(node) else _UNDEFINED
        values = [self._zeros(node) if self._rank(node) and tree.is_zero(v) else v for v in node.values]
        for value, chains in zip(values, node.conditions, strict=False):
            links = list(links_of(chains))
            if any(analysis.can_be_undefined(link.difference) for link in links):
                yield self._is_undecided(links), undefined
            yield self.condition(links), value
        yield "", values[-1] if len(values) > len(node.conditions) else undefined

    def _written(self, node: Node) -> str:
        if self.lack(node):
            raise tree.unsupported(self.title, node)
        match node:
            case tree.Number():
                return self._constant("nan") if node is _UNDEFINED else self.literal(node.value)
            case tree.Constant():
                return self._constant(node.name)
            case tree.Name():
                return self.identifiers[node.name]
            case tree.BoundName() if node.name in self._bound:
                return self._bound[node.name]
            case tree.Length():
                self.sizes.setdefault(node.name, node)
                return self.identifiers[node.name]
            case tree.Group():
                return f"({self._written(node.inner)})"
            case tree.Negative():
                return f"-{self._held(node.operand, tree.POWER)}"
            case tree.Binary():
                if node.operator != "^":
                    return self._operation(node)
                is_on_cut = self._is_complex(node.left) and self._least(node.right) is None
                return self._power(_off_the_cut(node.left) if is_on_cut else node.left, node.right)
            case tree.Call():
                return self._call(node)
            case tree.Applied():
                return f"{self.identifiers[node.name]}({self._listed(node.arguments)})"
            case tree.Rescaled():
                return self._written(tree.converted(node))
            case tree.Cases():
                return self._cases(node)
            case tree.Iterated():
                return self._series(node) if tree.is_endless(node) else self._iterated(node)
            case tree.Evaluated():
                return self._written(tree.put_in(node))
            case tree.Integral():
                return self._integral(replace(node, body=tree.without_bars(node.body)))
            case tree.Array() | tree.Block() | tree.Filled() | tree.Entry():
                return self._of_arrays(node)
            case tree.Derivative() | tree.BoundName():
                raise tree.unsupported(self.title, node)
        assert_never(node)

    @abstractmethod
    def _cases(self, node: tree.Cases) -> str: ...

    @abstractmethod
    def _iterated(self, node: tree.Iterated) -> str: ...

    @abstractmethod
    def _series(self, node: tree.Iterated) -> str: ...

    @abstractmethod
    def _is_undefined(self, node: Node) -> str:
        """The test of whether it, or any entry of it, has no real value."""

    def _integral(self, node: tree.Integral) -> str:
        raise tree.unsupported(self.title, node)

    def _of_arrays(self, node: tree.Array | tree.Block | tree.Filled | tree.Entry) -> str:
        raise tree.unsupported(self.title, node)

    def _in_every_entry(self, test: str) -> str:
        return test

    def _constant(self, name: str) -> str:
        return self.use(self.constants[name])

    def _binding(self, node: Node) -> int:
        return self._binding(tree.converted(node)) if isinstance(node, tree.Rescaled) else tree.binding(node)

    def _held(self, node: Node, needed: int) -> str:
        return self._written(node) if self._binding(node) >= needed else f"({self._written(node)})"

    def _listed(self, nodes: Iterable[Node]) -> str:
        return ", ".join(map(self.code, nodes))

    def _rank(self, node: Node) -> int:
        return len(shape_of(node, self.shapes))

    def _is_complex(self, node: Node) -> bool:
        return is_complex(node, self.complex_names)

    def _operation(self, node: tree.Binary) -> str:
        sign, own = self.operators.get(node.operator, node.operator), tree.binding(node)
        return f"{self._held(node.left, own)} {sign} {self._held(node.right, own + 1)}"

    def _power(self, base: Node, exponent: Node) -> str:
        # Both sides are bracketed unless they are atoms, since MATLAB's powers group from the left.
        return f"{self._held(base, tree.ATOM)}{self.operators['^']}{self._held(exponent, tree.ATOM)}"

    def _call(self, node: tree.Call) -> str:
        name = self.function_name(ALL_FUNCTIONS[node.function])
        if name is None:
            raise tree.unsupported(self.title, node)
        if node.function == "transpose" and self._rank(node) == 1:
            # A row differs from a column only in print.
            return self._held(node.arguments[0], tree.ATOM)
        if node.function == "matrix_power":
            return f"{self.use(name)}({self.code(node.arguments[0])}, {self._whole(node.arguments[1])})"
        return f"{self.use(name)}({self._listed(node.arguments)})"

    def _least(self, node: Node) -> float | None:
        return analysis.least_whole(node, self._indices)

    def _whole(self, node: Node) -> str:
        """The code for a value that must be a whole number. Unless it surely is one, a helper checks it."""
        return self.code(node) if self._least(node) is not None else f"{self.use('whole')}({self.code(node)})"

    def _comparison(self, link: Link) -> str:
        return self.operators.get(link.relation, link.relation) if link.is_bound else "=="

    def _test(self, link: Link) -> str:
        if link.relation == "!=" and self._rank(link.difference):  # One entry that differs is enough.
            return f"{self.logic[2]}({self._test(Link(link.sides, ('=',)))})"
        test = self.relation(link)
        return self._in_every_entry(test) if self._rank(link.difference) else test

    def _is_undecided(self, links: Sequence[Link]) -> str:
        """The test of whether some of these relations are undefined, and none of the others fails."""
        both, either, _ = self.logic
        doubts = [
            [self._is_undefined(side) for side in link.sides if analysis.can_be_undefined(side)]
            for link in links
        ]
        groups = [list(dict.fromkeys(doubt for own in doubts for doubt in own))]
        if any(own != groups[0] for own in doubts):
            groups = [*([*own, self._test(link)] for own, link in zip(doubts, links, strict=True)), *groups]
        if len(groups) == 1:
            return either.join(groups[0])
        return both.join(f"({either.join(group)})" if len(group) > 1 else group[0] for group in groups)

    def _zeros(self, like: Node) -> tree.Filled:
        """Zeros in the shape of a vector or a matrix."""

        def length(size: int | str) -> Node:
            if isinstance(size, int):
                return tree.number(size)
            owner = next(name for name in tree.names(like) if size in self.shapes.get(name, ()))
            return tree.Length(tree.Name(owner), self.shapes[owner].index(size), size)

        sizes = (tree.sum_of(map(length, summands(size))) for size in shape_of(like, self.shapes))
        return tree.Filled("zeros", tuple(sizes))

    @contextmanager
    def _inside(self, node: tree.Iterated | tree.Integral) -> Iterator[str]:
        """Give the node's variable an identifier while its body is written. That hides no name that the node needs."""
        needed = {self.identifiers[name] for name in (*tree.names(node), *self._size_names)}
        outer = self._bound, self._indices
        identifier = self._unused(node.variable, {*needed, *self._bound.values(), *self._locals()})
        least = self._least(node.limits[0])
        self._bound = self._bound | {node.variable: identifier}
        self._indices = {name: low for name, low in self._indices.items() if name != node.variable}
        if isinstance(node, tree.Iterated) and not tree.is_endless(node):
            self._indices[node.variable] = -math.inf if least is None else least
        yield identifier
        self._bound, self._indices = outer

    def _locals(self) -> Collection[str]:
        """The variables that its statements have declared in the function at hand."""
        return ()

    def _is_free(self, identifier: str) -> bool:
        return identifier not in self._reserved

    def _unused(self, name: str, taken: Collection[str]) -> str:
        stem = _ascii(name)
        return unused_name(stem if self._is_free(stem) else f"{stem}_", {*taken, *self._reserved}, "")

    def _identifiers(self, wanted: Sequence[str]) -> dict[str, str]:
        """A distinct, legal, ASCII identifier for each name. One that is legal already is kept."""
        chosen = {name: name for name in wanted if _ascii(name) == name and self._is_free(name)}
        for name in wanted:
            if name not in chosen:
                chosen[name] = self._unused(name, chosen.values())
        return {name: chosen[name] for name in wanted}


def _off_the_cut(base: Node) -> Node:
    """Adding 0j turns an imaginary part of −0 into +0, so that a negative base always has the angle π."""
    return tree.Binary("+", tree.ungrouped(base), tree.Binary("*", tree.number(0), tree.IMAGINARY))


def _as_tree(value: Value) -> Node:
    if np.ndim(value):
        return tree.Array(tuple(map(_as_tree, np.asarray(value))))
    whole = complex(value)
    if not np.iscomplexobj(value):
        return tree.number(whole.real)
    imaginary = tree.Binary("*", tree.number(abs(whole.imag)), tree.IMAGINARY)
    return tree.Binary("-" if whole.imag < 0 else "+", tree.number(whole.real), imaginary)


def _ascii(text: str) -> str:
    decomposed = unicodedata.normalize("NFKD", spelled_out(text))
    letters = "".join(letter for letter in decomposed if not unicodedata.combining(letter))
    name = re.sub(r"\W", "_", letters, flags=re.ASCII)[:_LONGEST_NAME]
    return name if name[:1].isalpha() else f"x{name}"[:_LONGEST_NAME]
